//! Naming a task from a system, and asking how it stands.

use std::cell::Ref;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock, Weak};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use cuetree::{Act, BoxAct, Cx, Group, Persist, Persisted, Progress, Scheduler, Step, Target, TaskId, Walk};

use crate::owner;
use crate::stage::Stage;

/// Names a task from the moment its start is queued. Dropping it does not cancel the task.
#[derive(Clone, Debug)]
pub struct TaskHandle(Arc<Known>);

/// What can be said of a task while its scheduler is running acts.
#[derive(Debug, Default)]
struct Known {
    /// Is set when the start is applied.
    id: OnceLock<Option<TaskId>>,
    /// Held by the task's act, if a command started it.
    life: OnceLock<Weak<()>>,
    /// The bits of the latest reading.
    progress: AtomicU32,
    was_seen_ended: AtomicBool,
    is_followed: AtomicBool,
}

impl TaskHandle {
    pub(crate) fn queued() -> Self {
        Self(Arc::default())
    }

    /// With `None`, the task will never start.
    pub(crate) fn applied(&self, id: Option<TaskId>) {
        self.0.id.get_or_init(|| id);
    }

    /// The task's id, once the command that starts it has been applied. It has none if its entity
    /// was gone by then.
    pub fn id(&self) -> Option<TaskId> {
        *self.0.id.get()?
    }

    fn is_queued(&self) -> bool {
        self.0.id.get().is_none()
    }

    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Makes `act` the one whose end is the task's. The one that it replaces in a reload must still be there.
    pub(crate) fn track(&self, act: BoxAct<World>) -> Tracked {
        let life = self.0.life.get().and_then(Weak::upgrade).unwrap_or_default();
        self.0.life.get_or_init(|| Arc::downgrade(&life));
        Tracked { act, _life: life }
    }

    /// The task's progress, which is then remembered.
    pub(crate) fn read(&self, scheduler: &Scheduler<World>) -> Option<f32> {
        let progress = scheduler.progress(self.id()?);
        self.0.progress.store(progress.unwrap_or(0.0).to_bits(), Relaxed);
        self.0.was_seen_ended.store(progress.is_none(), Relaxed);
        progress
    }

    /// As `read`, without the scheduler.
    fn recall(&self, stage: &Stage) -> Option<f32> {
        let has_ended = self.0.life.get().is_some_and(|life| life.strong_count() == 0);
        if has_ended || self.id().is_none() || self.0.was_seen_ended.load(Relaxed) {
            return None;
        }
        if !self.0.is_followed.swap(true, Relaxed) {
            stage.follow(self.clone());
        }
        Some(f32::from_bits(self.0.progress.load(Relaxed)))
    }
}

/// The scheduler drops a task's act when the task ends, in whatever way.
#[derive(Clone)]
pub(crate) struct Tracked {
    act: BoxAct<World>,
    _life: Arc<()>,
}

impl Act<World> for Tracked {
    fn run(&mut self, world: &mut World, cx: &mut Cx<'_, World>) -> Step {
        self.act.run(world, cx)
    }

    fn cancel(&mut self, world: &mut World, cx: &mut Cx<'_, World>) {
        self.act.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, World>) -> Progress {
        self.act.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        self.act.persist(place)
    }
}

impl From<TaskId> for TaskHandle {
    fn from(id: TaskId) -> Self {
        Self(Arc::new(Known { id: Some(id).into(), ..Known::default() }))
    }
}

impl From<&Self> for TaskHandle {
    fn from(handle: &Self) -> Self {
        handle.clone()
    }
}

/// What a command is for. It is made from a [`TaskHandle`], a [`TaskId`], a [`Group`], or an `Entity`,
/// which stands for all the tasks that belong to it.
#[derive(Clone, Debug)]
pub struct TaskTarget(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Handle(TaskHandle),
    Entity(Entity),
    Plain(Target),
}

macro_rules! targets {
    ($($source:ty => $kind:ident),*) => {$(
        impl From<$source> for TaskTarget {
            fn from(source: $source) -> Self {
                Self(Kind::$kind(source.into()))
            }
        }
    )*};
}
targets!(TaskHandle => Handle, &TaskHandle => Handle, Entity => Entity, TaskId => Plain, Group => Plain);

impl TaskTarget {
    pub(crate) fn resolve(&self) -> Option<Target> {
        match &self.0 {
            Kind::Handle(handle) => handle.id().map(Target::Task),
            Kind::Entity(entity) => Some(owner::group_of(*entity).into()),
            Kind::Plain(target) => Some(*target),
        }
    }

    /// For a pause or a speed, which must not outlast an entity.
    pub(crate) fn resolve_to_change(&self, world: &mut World) -> Option<Target> {
        match self.0 {
            Kind::Entity(entity) => owner::tie_to_change(world, entity).map(Target::Group),
            _ => self.resolve(),
        }
    }
}

/// A system parameter that reads how tasks stand. The system runs on the main thread.
///
/// ```
/// use bevy::prelude::*;
/// use cuetree_bevy::prelude::*;
///
/// #[derive(Component)]
/// struct Bar(TaskHandle);
///
/// fn stretch_bars(tasks: Tasks, mut bars: Query<(&Bar, &mut Transform)>) {
///     for (bar, mut transform) in &mut bars {
///         transform.scale.x = tasks.progress(&bar.0).unwrap_or(1.0);
///     }
/// }
/// # bevy::ecs::system::assert_is_system(stretch_bars);
/// ```
///
/// A tree cannot be read while it runs. So [`run_system`](crate::run_system) and
/// [`run_system_until`](crate::run_system_until) run a system that takes this at the end of the tick.
///
/// Bevy runs an observer that an act sets off at once. There, [`progress`](Self::progress) is the latest reading,
/// and [`scheduler`](Self::scheduler) gives `None`.
#[derive(SystemParam)]
pub struct Tasks<'w, 's> {
    stage: NonSend<'w, Stage>,
    _counted: Local<'s, Counted>,
}

/// How many [`Tasks`] parameters have been set up. It tells an act whether its system has one.
#[derive(Resource, Default)]
pub(crate) struct TasksParams(u64);

impl TasksParams {
    pub(crate) fn count(world: &World) -> u64 {
        world.get_resource::<Self>().map_or(0, |params| params.0)
    }
}

struct Counted;

impl FromWorld for Counted {
    fn from_world(world: &mut World) -> Self {
        world.get_resource_or_init::<TasksParams>().0 += 1;
        Self
    }
}

impl Tasks<'_, '_> {
    /// Whether the task has yet to end. Within an act, a handle that was made from a [`TaskId`] learns of the end
    /// with the next tick.
    pub fn is_alive(&self, task: &TaskHandle) -> bool {
        let look = |id| match self.scheduler() {
            Some(scheduler) => scheduler.is_alive(id),
            None => {
                task.0.life.get().map_or_else(|| task.recall(&self.stage).is_some(), |life| life.strong_count() > 0)
            }
        };
        task.is_queued() || task.id().is_some_and(look)
    }

    /// How far the task has come, from 0 to just under 1, or `None` once it has ended. It never falls.
    ///
    /// Within an act it is the latest reading, or 0. The task is from then on read before each tick.
    pub fn progress(&self, task: &TaskHandle) -> Option<f32> {
        match self.scheduler() {
            _ if task.is_queued() => Some(0.0),
            Some(scheduler) => task.read(&scheduler),
            None => task.recall(&self.stage),
        }
    }

    /// Whether a task is paused, by itself or through a group, or a group or an entity is.
    pub fn is_paused(&self, target: impl Into<TaskTarget>) -> bool {
        target.into().resolve().is_some_and(|target| self.stage.remote().is_paused(target))
    }

    /// The scheduler, for all else that it can tell. `None` within an act.
    pub fn scheduler(&self) -> Option<Ref<'_, Scheduler<World>>> {
        self.stage.view()
    }
}

impl fmt::Debug for Tasks<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tasks").field(&self.stage.view()).finish()
    }
}
