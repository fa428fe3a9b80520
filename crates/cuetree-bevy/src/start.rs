//! The command that starts a task.

use std::fmt;
use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use cuetree::{Act, BoxAct, Group, TaskId};

use crate::handle::TaskHandle;
use crate::owner;
use crate::stage::{Stage, ask};

/// What a command can carry to the main thread: an act that is `Send`, or a closure that builds any act.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither an act on Bevy's `World` that is `Send`, nor a closure that builds an act",
    note = "an act that is not `Send`, such as a graph or a boxed act, is built in a closure: `start(move || act)`"
)]
pub trait IntoAct<Marker>: Send + 'static {
    /// Gives the act.
    fn into_act(self) -> impl Act<World>;
}

impl<A: Act<World> + Send> IntoAct<()> for A {
    #[inline]
    fn into_act(self) -> impl Act<World> {
        self
    }
}

impl<A: Act<World>, F: FnOnce() -> A + Send + 'static> IntoAct<fn() -> A> for F {
    #[inline]
    fn into_act(self) -> impl Act<World> {
        self()
    }
}

type FindGroup = Box<dyn FnOnce(&mut World) -> Result<Group> + Send>;

/// Boxes the act and starts it. As a pointer, so that only the acts that need one are compiled twice.
type Spawner<A> = fn(A, &mut World, Terms) -> Started;

/// Whom a task belongs to, and who asks after it.
pub(crate) struct Terms {
    entity: Option<Entity>,
    groups: Vec<FindGroup>,
    pub(crate) handle: Option<TaskHandle>,
}

impl Terms {
    pub(crate) fn spawn_boxed(self, world: &mut World, act: BoxAct<World>) -> Started {
        match &self.handle {
            Some(handle) => spawn_in_groups(world, handle.track(act), self.entity, self.groups),
            None => spawn_in_groups(world, act, self.entity, self.groups),
        }
    }
}

/// `None` if the entity is gone, which would have cancelled the task.
type Started = Result<Option<TaskId>>;

/// What most starts do not have.
struct Extras<A> {
    groups: Vec<FindGroup>,
    handle: Option<TaskHandle>,
    spawner: Option<Spawner<A>>,
}

/// A start that can still be given owners. It is queued when this is dropped, at the end of the statement.
pub struct Start<'a, A: IntoAct<M>, M> {
    commands: Commands<'a, 'a>,
    act: Option<A>,
    entity: Option<Entity>,
    extras: Option<Extras<A>>,
    marker: PhantomData<fn() -> M>,
}

impl<'a, A: IntoAct<M>, M> Start<'a, A, M> {
    #[inline]
    pub(crate) fn new(commands: Commands<'a, 'a>, act: A, entity: Option<Entity>) -> Self {
        Self { commands, act: Some(act), entity, extras: None, marker: PhantomData }
    }

    fn extras(&mut self) -> &mut Extras<A> {
        self.extras.get_or_insert(Extras { groups: Vec::new(), handle: None, spawner: None })
    }

    #[cfg(feature = "script")]
    pub(crate) fn spawned_by(mut self, spawner: Spawner<A>) -> Self {
        self.extras().spawner = Some(spawner);
        self
    }

    /// Makes the task a member of `group`.
    pub fn in_group(self, group: Group) -> Self {
        self.in_group_found_by(move |_| Ok(group))
    }

    pub(crate) fn in_group_found_by(mut self, find: impl FnOnce(&mut World) -> Result<Group> + Send + 'static) -> Self {
        self.extras().groups.push(Box::new(find));
        self
    }

    /// Queues the start, and gives a handle to the task.
    #[must_use = "without `handle()` the task starts all the same"]
    pub fn handle(mut self) -> TaskHandle {
        self.extras().spawner.get_or_insert(|act, world, terms| terms.spawn_boxed(world, BoxAct::new(act.into_act())));
        self.extras().handle.insert(TaskHandle::queued()).clone()
    }
}

impl<A: IntoAct<M>, M> Drop for Start<'_, A, M> {
    #[inline]
    fn drop(&mut self) {
        let Some(act) = self.act.take() else { return };
        // The commonest starts are commands of their own, which carry and do no more than they need.
        match (self.entity, self.extras.take()) {
            (None, None) => {
                self.commands.queue(|world: &mut World| spawn_all(world, [act]));
            }
            (entity, None) => {
                self.commands.queue(move |world: &mut World| spawn(world, act.into_act(), entity).map(drop));
            }
            (entity, Some(Extras { groups, handle, spawner })) => {
                self.commands.queue(move |world: &mut World| -> Result {
                    let started = match spawner {
                        Some(spawner) => spawner(act, world, Terms { entity, groups, handle: handle.clone() }),
                        None => spawn_in_groups(world, act.into_act(), entity, groups),
                    };
                    if let Some(handle) = handle {
                        handle.applied(started.as_ref().ok().copied().flatten());
                    }
                    started.map(drop)
                })
            }
        }
    }
}

impl<A: IntoAct<M>, M> fmt::Debug for Start<'_, A, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Start").field("entity", &self.entity).finish_non_exhaustive()
    }
}

#[inline]
pub(crate) fn spawn_all<M>(world: &World, acts: impl IntoIterator<Item: IntoAct<M>>) -> Result {
    let (stage, acts) = (Stage::of(world)?, acts.into_iter().map(IntoAct::into_act));
    match stage.free_scheduler() {
        Ok(mut scheduler) => acts.for_each(|act| _ = scheduler.spawn(act)),
        Err(remote) => acts.for_each(|act| _ = remote.spawn(act)),
    }
    Ok(())
}

#[inline]
fn spawn(world: &mut World, act: impl Act<World>, entity: Option<Entity>) -> Started {
    let Some(entity) = entity else { return Ok(Some(ask!(Stage::of(world)?, spawn(act)))) };
    let Some(owner) = owner::tie(world, entity) else { return Ok(None) };
    Ok(Some(ask!(Stage::of(world)?, spawn_in(owner, act))))
}

fn spawn_in_groups(world: &mut World, act: impl Act<World>, entity: Option<Entity>, groups: Vec<FindGroup>) -> Started {
    let groups = groups.into_iter().map(|find| find(world)).collect::<Result<Vec<_>>>()?;
    let Some(id) = spawn(world, act, entity)? else { return Ok(None) };
    for group in groups {
        ask!(Stage::of(world)?, add_to_group(group, id));
    }
    Ok(Some(id))
}
