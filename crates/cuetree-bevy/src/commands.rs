//! Controlling tasks from `Commands`.

use std::time::Duration;

use bevy_ecs::prelude::*;
use cuetree::{Scheduler, Speed, Target};

use crate::forward;
use crate::handle::{TaskHandle, TaskTarget};
use crate::stage::{Stage, ask};
use crate::start::{IntoAct, Start, spawn_all};

/// What `Commands` can ask of the scheduler.
///
/// Each takes effect when the command is applied. If that is within an act, such as [`run_system`](crate::run_system)
/// or [`trigger_event`](crate::trigger_event), it takes effect when the act returns, before its task takes
/// another step. A task that has ended is ignored.
///
/// ```
/// use bevy::prelude::*;
/// use cuetree_bevy::prelude::*;
///
/// #[derive(Resource)]
/// struct Intro(TaskHandle);
///
/// fn play(mut commands: Commands) {
///     let intro = commands.start(wait(Duration::from_secs(20))).handle();
///     commands.insert_resource(Intro(intro));
/// }
///
/// fn skip(mut commands: Commands, intro: Res<Intro>) {
///     commands.skip(&intro.0);
/// }
/// # App::new().add_plugins(CuetreePlugin::default()).add_systems(Startup, (play, skip).chain())
/// #     .add_plugins(MinimalPlugins).update();
/// ```
pub trait TaskCommands {
    /// Makes `act` a task, which starts with the next tick, or at this instant within one.
    fn start<A: IntoAct<M>, M>(&mut self, act: A) -> Start<'_, A, M>;

    /// As [`start`](Self::start) for each of `acts`, and faster, as `spawn_batch` is.
    fn start_batch<M>(&mut self, acts: impl IntoIterator<Item: IntoAct<M>> + Send + 'static);

    /// Ends a task or several, and runs their cleanups.
    fn cancel(&mut self, target: impl Into<TaskTarget>);

    /// Stops a task's clock and its calls. A pause of a group or an entity also holds for later tasks.
    fn pause(&mut self, target: impl Into<TaskTarget>);

    /// Ends a [`pause`](Self::pause).
    fn resume(&mut self, target: impl Into<TaskTarget>);

    /// Pauses for a time, as [`Scheduler::pause_for`] does.
    fn pause_for(&mut self, target: impl Into<TaskTarget>, duration: Duration);

    /// Sets a clock's speed, as [`Scheduler::set_speed`] does.
    fn set_speed(&mut self, target: impl Into<TaskTarget>, speed: Speed);

    /// Plays a task to its end, as [`Scheduler::skip`] does. A [`SkipReported`](crate::SkipReported)
    /// message says how that went.
    fn skip(&mut self, task: impl Into<TaskHandle>);

    /// Posts a message to the acts. It need not be a Bevy message.
    fn post<E: Clone + Send + 'static>(&mut self, event: E);

    /// As [`post`](Self::post), for what the player does: a paused task never hears it, and nor does any
    /// while virtual time is paused.
    fn post_input<E: Clone + Send + 'static>(&mut self, event: E);
}

impl TaskCommands for Commands<'_, '_> {
    #[inline]
    fn start<A: IntoAct<M>, M>(&mut self, act: A) -> Start<'_, A, M> {
        Start::new(self.reborrow(), act, None)
    }

    fn start_batch<M>(&mut self, acts: impl IntoIterator<Item: IntoAct<M>> + Send + 'static) {
        self.queue(|world: &mut World| spawn_all(world, acts));
    }

    fn cancel(&mut self, target: impl Into<TaskTarget>) {
        let target = target.into();
        self.queue(move |world: &mut World| target.resolve().map_or(Ok(()), |target| Stage::cancel(world, target)));
    }

    fn pause(&mut self, target: impl Into<TaskTarget>) {
        change(self, target.into(), |stage, target| ask!(stage, pause(target)));
    }

    fn resume(&mut self, target: impl Into<TaskTarget>) {
        change(self, target.into(), |stage, target| ask!(stage, resume(target)));
    }

    fn pause_for(&mut self, target: impl Into<TaskTarget>, duration: Duration) {
        change(self, target.into(), move |stage, target| ask!(stage, pause_for(target, duration)));
    }

    fn set_speed(&mut self, target: impl Into<TaskTarget>, speed: Speed) {
        change(self, target.into(), move |stage, target| ask!(stage, set_speed(target, speed)));
    }

    fn skip(&mut self, task: impl Into<TaskHandle>) {
        let handle = task.into();
        self.queue(move |world: &mut World| {
            let Some(task) = handle.id() else { return Ok(()) };
            let skip = |scheduler: &mut Scheduler<World>, world: &mut World| {
                // Through the remote, so that the scheduler posts its report.
                scheduler.remote().skip(task);
                scheduler.serve_remotes(world)
            };
            Stage::drive(world, skip, |remote| remote.skip(task))
        });
    }

    fn post<E: Clone + Send + 'static>(&mut self, event: E) {
        self.queue(move |world: &mut World| Stage::of(world).map(|stage| ask!(stage, post(event))));
    }

    fn post_input<E: Clone + Send + 'static>(&mut self, event: E) {
        self.queue(move |world: &mut World| Stage::of(world).map(|stage| forward::post_input(&stage, world, event)));
    }
}

fn change(commands: &mut Commands<'_, '_>, target: TaskTarget, apply: impl FnOnce(&Stage, Target) + Send + 'static) {
    commands.queue(move |world: &mut World| {
        let Some(target) = target.resolve_to_change(world) else { return Ok(()) };
        Stage::of(world).map(|stage| apply(&stage, target))
    });
}

/// Starts tasks that belong to an entity.
pub trait EntityTaskCommands {
    /// As [`TaskCommands::start`]. The task, and those that it spawns, are cancelled when the entity is
    /// despawned. Their cleanups run once it is gone. If it is gone already, the task never starts.
    fn start<A: IntoAct<M>, M>(&mut self, act: A) -> Start<'_, A, M>;
}

impl EntityTaskCommands for EntityCommands<'_> {
    #[inline]
    fn start<A: IntoAct<M>, M>(&mut self, act: A) -> Start<'_, A, M> {
        let entity = self.id();
        Start::new(self.commands(), act, Some(entity))
    }
}
