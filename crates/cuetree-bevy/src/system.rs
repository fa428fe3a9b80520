//! Acts that run Bevy's systems and observers.

use std::marker::PhantomData;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{BoxedSystem, RunSystemError};
use bevy_time::Time;
use cuetree::{Act, Cx, Persist, Persisted, Step};

use crate::error::SystemFailed;

/// Runs `system` once, applies its commands, and is done at the same instant.
///
/// The system is new each time, as with Bevy's `run_system_once`. It may return `Result`, and an error
/// fails the act with a [`SystemFailed`]. If Bevy would skip it, as for an empty `Single`, the act is done.
///
/// ```
/// use bevy::prelude::*;
/// use cuetree_bevy::prelude::*;
///
/// #[derive(Component)]
/// struct Guard;
///
/// fn ambush() -> impl Act<World> {
///     seq((
///         run_system(|mut commands: Commands| commands.spawn_batch([Guard, Guard])),
///         run_system_until(|guards: Query<&Guard>| guards.is_empty()),
///     ))
/// }
/// ```
pub fn run_system<M: 'static>(system: impl IntoSystem<(), (), M> + Clone + 'static) -> impl Act<World> {
    RunSystem::new(system, |_| Step::Done)
}

/// Runs `system` when it starts and then once a tick, until it returns `true`.
///
/// The system keeps its `Local`s and change ticks from call to call; a copy of the act has its own. Its
/// `Res<Time>` is the act's clock, so it follows the task's pauses and speed, and moves in a skip. It may
/// return `Result<bool>`, as for [`run_system`]. If Bevy would skip it, the act goes on waiting.
pub fn run_system_until<M: 'static>(system: impl IntoSystem<(), bool, M> + Clone + 'static) -> impl Act<World> {
    RunSystem::new(system, |is_done| if is_done == Some(true) { Step::Done } else { Step::Continue })
}

/// Triggers `event`, applies its observers' commands, and is done at the same instant.
///
/// `World::trigger` alone leaves those commands for the next `World::flush`, at the latest the tick's end.
pub fn trigger_event<E: for<'a> Event<Trigger<'a>: Default> + Clone>(event: E) -> impl Act<World> {
    cuetree::call(|world: &mut World| {
        world.trigger(event);
        world.flush();
    })
}

struct RunSystem<S, Out, M> {
    source: S,
    /// Gets `None` if the system was skipped.
    answer: fn(Option<Out>) -> Step,
    running: Option<Running<Out>>,
    marker: PhantomData<fn() -> M>,
}

struct Running<Out> {
    system: BoxedSystem<(), Out>,
    /// Bevy's elapsed time and the act's, at the end of its first tick.
    origin: (Duration, Duration),
}

impl<S, Out, M> RunSystem<S, Out, M> {
    fn new(source: S, answer: fn(Option<Out>) -> Step) -> Self {
        Self { source, answer, running: None, marker: PhantomData }
    }
}

impl<S: Clone, Out, M> Clone for RunSystem<S, Out, M> {
    fn clone(&self) -> Self {
        Self::new(self.source.clone(), self.answer)
    }
}

impl<S: IntoSystem<(), Out, M> + Clone + 'static, Out: 'static, M: 'static> Act<World> for RunSystem<S, Out, M> {
    fn run(&mut self, world: &mut World, cx: &mut Cx<'_, World>) -> Step {
        if let Some(step) = cx.wait_for_turn() {
            return step;
        }
        let (bevy_time, tick_end) = (world.get_resource::<Time>().copied(), cx.now().saturating_add(cx.dt()));
        let Running { system, origin } = self.running.get_or_insert_with(|| {
            let mut system: BoxedSystem<(), Out> = Box::new(IntoSystem::into_system(self.source.clone()));
            system.initialize(world);
            Running { system, origin: (bevy_time.map_or(tick_end, |time| time.elapsed()), tick_end) }
        });
        let elapsed = origin.0.saturating_add(tick_end.saturating_sub(origin.1));
        let result = match bevy_time.filter(|time| (time.elapsed(), time.delta()) != (elapsed, cx.dt())) {
            Some(time) => system.run((), LentTime::new(world, time, elapsed, cx.dt()).world),
            None => system.run((), world),
        };
        match result {
            Ok(output) => (self.answer)(Some(output)),
            Err(RunSystemError::Skipped(_)) => (self.answer)(None),
            Err(RunSystemError::Failed(error)) => cx.fail(SystemFailed(error)),
        }
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("run_system")?;
        place.refuse("a running system keeps its state to itself")
    }
}

/// Shows an act's clock as `Time`, and puts Bevy's back even if the system panics.
struct LentTime<'w> {
    world: &'w mut World,
    bevy_time: Time,
}

impl<'w> LentTime<'w> {
    fn new(world: &'w mut World, bevy_time: Time, elapsed: Duration, delta: Duration) -> Self {
        let mut time = Time::default();
        time.set_wrap_period(bevy_time.wrap_period());
        time.advance_to(elapsed.saturating_sub(delta));
        time.advance_by(delta);
        set_time(world, time);
        Self { world, bevy_time }
    }
}

impl Drop for LentTime<'_> {
    fn drop(&mut self) {
        set_time(self.world, self.bevy_time);
    }
}

fn set_time(world: &mut World, time: Time) {
    if let Some(mut shown) = world.get_resource_mut::<Time>() {
        *shown.bypass_change_detection() = time;
    }
}
