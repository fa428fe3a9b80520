//! Setting states, waiting for them, and tasks that belong to one.

use std::any::type_name;
use std::collections::HashMap;

use bevy_app::App;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_state::prelude::*;
use bevy_state::state::{FreelyMutableState, StateTransitionSystems, setup_state_transitions_in_world};
use cuetree::{Act, Cx, Group, Persist, Persisted, Step, try_call};

use crate::stage::{Stage, ask};
use crate::start::{IntoAct, Start};

pub(crate) fn build(app: &mut App) {
    // `StatesPlugin` would leave its sets unordered if it found the schedule there without them.
    setup_state_transitions_in_world(app.world_mut());
    let before_exits =
        follow_all.after(StateTransitionSystems::DependentTransitions).before(StateTransitionSystems::ExitSchedules);
    app.add_systems(StateTransition, before_exits);
}

/// The state types that tasks have named. They are added while the app runs, when no system can be.
#[derive(Resource, Default)]
struct Followed {
    types: Vec<fn(&mut World) -> Result>,
    groups: u64,
}

#[derive(Resource)]
struct Follower<S: States> {
    cursor: MessageCursor<StateTransitionEvent<S>>,
    /// Each lasts until its state is left.
    groups: HashMap<S, Group>,
    entries: u64,
}

/// Posted to the acts. The number tells a wait whether this came before it began.
#[derive(Clone)]
struct Entered<S>(S, u64);

fn follower<S: States>(world: &mut World) -> Result<&mut Follower<S>, String> {
    if !world.contains_resource::<Follower<S>>() {
        let transitions = world.get_resource::<Messages<StateTransitionEvent<S>>>().ok_or_else(not_added::<S>)?;
        let cursor = transitions.get_cursor_current();
        world.insert_resource(Follower { cursor, groups: HashMap::new(), entries: 0 });
        world.get_resource_or_init::<Followed>().types.push(follow::<S>);
    }
    Ok(world.resource_mut::<Follower<S>>().into_inner())
}

fn not_added<S>() -> String {
    format!("the app has no state `{0}`: call `app.init_state::<{0}>()`", type_name::<S>())
}

fn follow_all(world: &mut World) -> Result {
    let types = world.get_resource::<Followed>().map_or(0, |followed| followed.types.len());
    (0..types).try_for_each(|index| world.resource::<Followed>().types[index](world))
}

fn follow<S: States>(world: &mut World) -> Result {
    let mut cursor = world.resource::<Follower<S>>().cursor.clone();
    let transitions: Vec<_> = cursor.read(world.resource()).cloned().collect();
    follower::<S>(world)?.cursor = cursor;
    for StateTransitionEvent { exited, entered, allow_same_state_transitions } in transitions {
        if exited == entered && !allow_same_state_transitions {
            continue;
        }
        let follower = follower::<S>(world)?;
        follower.entries += 1;
        let (entry, left) = (follower.entries, exited.and_then(|state| follower.groups.remove(&state)));
        if let Some(state) = entered {
            ask!(Stage::of(world)?, post(Entered(state, entry)));
        }
        if let Some(group) = left {
            Stage::cancel(world, group.into())?;
        }
    }
    Ok(())
}

impl<A: IntoAct<M>, M> Start<'_, A, M> {
    /// Cancels the task, and those that it spawns, when `state` is next left.
    ///
    /// Their cleanups run before `OnExit` and `DespawnOnExit`, so they still find the state's entities.
    pub fn cancel_on_exit<S: States>(self, state: S) -> Self {
        self.in_group_found_by(|world| {
            let mut followed = world.get_resource_or_init::<Followed>();
            followed.groups += 1;
            let unused = Group::of("state", followed.groups);
            Ok(*follower(world)?.groups.entry(state).or_insert(unused))
        })
    }
}

/// Sets `NextState`, and is done at the same instant. Bevy makes the change early in its next frame;
/// follow this with [`wait_state`] to wait for that.
pub fn set_state<S: FreelyMutableState>(state: S) -> impl Act<World> {
    try_call(|world: &mut World| {
        world.get_resource_mut::<NextState<S>>().map(|mut next| next.set(state)).ok_or_else(not_added::<S>)
    })
}

/// Is done at once if the app is in `state`, and otherwise once it has entered it, however briefly.
pub fn wait_state<S: States>(state: S) -> impl Act<World> {
    WaitState(state)
}

#[derive(Clone)]
struct WaitState<S>(S);

impl<S: States> Act<World> for WaitState<S> {
    fn run(&mut self, world: &mut World, cx: &mut Cx<'_, World>) -> Step {
        if cx.event::<Entered<S>>().is_some() || world.get_resource::<State<S>>().is_some_and(|now| *now == self.0) {
            return Step::Done;
        }
        match follower::<S>(world) {
            Ok(&mut Follower { entries, .. }) => {
                let state = self.0.clone();
                cx.suspend_on_event_if(move |Entered(entered, entry)| *entry > entries && state == *entered)
            }
            Err(error) => cx.fail(error),
        }
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("wait_state")?;
        place.starts_over();
        Ok(())
    }
}
