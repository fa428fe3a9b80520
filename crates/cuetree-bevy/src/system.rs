//! Acts that run Bevy's systems and observers.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{BoxedSystem, RunSystemError};
use bevy_time::Time;
use cuetree::{Act, Cx, Persist, Persisted, ResourceHandle, ResourceState, Step};

use crate::error::SystemFailed;
use crate::handle::TasksParams;
use crate::stage::Stage;

/// Runs `system` once, applies its commands, and is done at the same instant.
///
/// The system is new each time, as with Bevy's `run_system_once`. It may return `Result`, and an error
/// fails the act with a [`SystemFailed`]. If Bevy would skip it, as for an empty `Single`, the act is done.
///
/// A system that takes [`Tasks`](crate::Tasks) runs at the end of the tick, and the act is done in the next.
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
    /// Shared with an errand, in a way that leaves the act `Send`.
    job: Arc<Mutex<Job<Out>>>,
    /// Bevy's elapsed time and the act's, at the end of its first tick.
    origin: (Duration, Duration),
    reads_tasks: bool,
    /// Is ready when a run that was left for the end of the tick has been made.
    errand: Option<ResourceHandle<()>>,
}

struct Job<Out> {
    system: BoxedSystem<(), Out>,
    /// What the errand gave.
    result: Option<Result<Out, RunSystemError>>,
}

impl<Out: 'static> Running<Out> {
    fn new(mut system: BoxedSystem<(), Out>, world: &mut World, tick_end: Duration) -> Self {
        let params = TasksParams::count(world);
        system.initialize(world);
        Self {
            job: Arc::new(Mutex::new(Job { system, result: None })),
            origin: (world.get_resource::<Time>().map_or(tick_end, Time::elapsed), tick_end),
            reads_tasks: TasksParams::count(world) != params,
            errand: None,
        }
    }

    /// Gives the system's result, or the step that waits for it.
    fn run(&mut self, world: &mut World, cx: &mut Cx<'_, World>) -> Result<Result<Out, RunSystemError>, Step> {
        if let Some(errand) = &self.errand {
            if errand.state() == ResourceState::Pending {
                return Err(cx.suspend_on(errand));
            }
            self.errand = None;
            return lock(&self.job).result.take().ok_or_else(|| cx.fail("a panic kept the system from finishing"));
        }
        let (elapsed, delta) = (self.origin.0.saturating_add(tick_end(cx).saturating_sub(self.origin.1)), cx.dt());
        // Another scheduler than the plugin's may be running this act, and then the plugin's can be read.
        let Some(stage) = Stage::of(world).ok().filter(|stage| self.reads_tasks && stage.view().is_none()) else {
            return Ok(lock(&self.job).run(world, elapsed, delta));
        };
        let (errand, resolver) = ResourceHandle::pending("the end of the tick");
        // Weak, so that a cancelled act's system does not run.
        let job = Arc::downgrade(&self.job);
        stage.when_free(move |world| {
            if let Some(job) = job.upgrade() {
                let mut job = lock(&job);
                job.result = Some(job.run(world, elapsed, delta));
            }
            resolver.resolve(());
        });
        Err(cx.suspend_on(self.errand.insert(errand)))
    }
}

impl<Out: 'static> Job<Out> {
    fn run(&mut self, world: &mut World, elapsed: Duration, delta: Duration) -> Result<Out, RunSystemError> {
        match world.get_resource::<Time>().copied().filter(|time| (time.elapsed(), time.delta()) != (elapsed, delta)) {
            Some(time) => self.system.run((), LentTime::new(world, time, elapsed, delta).world),
            None => self.system.run((), world),
        }
    }
}

fn lock<T>(job: &Mutex<T>) -> MutexGuard<'_, T> {
    job.lock().unwrap_or_else(PoisonError::into_inner)
}

fn tick_end(cx: &Cx<'_, World>) -> Duration {
    cx.now().saturating_add(cx.dt())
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
        let running = self.running.get_or_insert_with(|| {
            Running::new(Box::new(IntoSystem::into_system(self.source.clone())), world, tick_end(cx))
        });
        let is_earlier_run = running.errand.is_some();
        let step = match running.run(world, cx) {
            Ok(Ok(output)) => (self.answer)(Some(output)),
            Ok(Err(RunSystemError::Skipped(_))) => (self.answer)(None),
            Ok(Err(RunSystemError::Failed(error))) => cx.fail(SystemFailed(error)),
            Err(wait) => wait,
        };
        // That was the last tick's answer, and this tick has yet to have its run.
        if is_earlier_run && matches!(step, Step::Continue) { self.run(world, cx) } else { step }
    }

    fn cancel(&mut self, _: &mut World, _: &mut Cx<'_, World>) {
        self.running = None;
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
