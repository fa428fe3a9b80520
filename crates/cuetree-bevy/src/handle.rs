//! Naming a task from a system, and asking how it stands.

use std::cell::Ref;
use std::fmt;
use std::sync::{Arc, OnceLock};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use cuetree::{Group, Scheduler, Target, TaskId};

use crate::owner;
use crate::stage::Stage;

/// Names a task from the moment its start is queued. Dropping it does not cancel the task.
#[derive(Clone, Debug)]
pub struct TaskHandle(Arc<OnceLock<Option<TaskId>>>);

impl TaskHandle {
    pub(crate) fn queued() -> Self {
        Self(Arc::default())
    }

    /// With `None`, the task will never start.
    pub(crate) fn applied(&self, id: Option<TaskId>) {
        self.0.get_or_init(|| id);
    }

    /// The task's id, once the command that starts it has been applied. It has none if its entity
    /// was gone by then.
    pub fn id(&self) -> Option<TaskId> {
        *self.0.get()?
    }

    fn is_queued(&self) -> bool {
        self.0.get().is_none()
    }
}

impl From<TaskId> for TaskHandle {
    fn from(id: TaskId) -> Self {
        Self(Arc::new(Some(id).into()))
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
            Kind::Entity(entity) => owner::tie(world, entity).map(Target::Group),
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
/// # Panics
///
/// Each method does in an observer that an act has set off, or in a system that a closure runs, since Bevy runs
/// those at once.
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
    /// Whether the task has yet to end.
    pub fn is_alive(&self, task: &TaskHandle) -> bool {
        task.is_queued() || task.id().is_some_and(|id| self.scheduler().is_alive(id))
    }

    /// How far the task has come, from 0 to just under 1, or `None` once it has ended. It never falls.
    pub fn progress(&self, task: &TaskHandle) -> Option<f32> {
        if task.is_queued() { Some(0.0) } else { self.scheduler().progress(task.id()?) }
    }

    /// Whether a task is paused, by itself or through a group, or a group or an entity is.
    pub fn is_paused(&self, target: impl Into<TaskTarget>) -> bool {
        target.into().resolve().is_some_and(|target| self.scheduler().is_paused(target))
    }

    /// The scheduler, for all else that it can tell.
    pub fn scheduler(&self) -> Ref<'_, Scheduler<World>> {
        self.stage.view().expect(
            "`Tasks` cannot be read by an observer that an act has set off, or by a system that a closure runs; \
             read it in `run_system`, or in a system of a schedule",
        )
    }
}

impl fmt::Debug for Tasks<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tasks").field(&self.stage.view()).finish()
    }
}
