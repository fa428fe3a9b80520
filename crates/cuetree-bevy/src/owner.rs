//! Tasks that belong to an entity.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use cuetree::{Group, Speed};

use crate::stage::{Stage, ask};

/// Marks an entity whose group is in use, so that the group goes with it.
#[derive(Component)]
#[component(on_remove = release, clone_behavior = Ignore)]
struct OwnsTasks {
    /// Its group has been paused or given a speed.
    was_changed: bool,
}

#[inline]
pub(crate) fn group_of(entity: Entity) -> Group {
    Group::of("entity", entity.to_bits())
}

/// Ties the entity's group to its life. `None` if that is over.
#[inline]
pub(crate) fn tie(world: &mut World, entity: Entity) -> Option<Group> {
    if !world.get_entity(entity).ok()?.contains::<OwnsTasks>() {
        world.entity_mut(entity).insert(OwnsTasks { was_changed: false });
    }
    Some(group_of(entity))
}

/// The same before a pause or a change of speed.
pub(crate) fn tie_to_change(world: &mut World, entity: Entity) -> Option<Group> {
    let group = tie(world, entity)?;
    world.get_mut::<OwnsTasks>(entity)?.was_changed = true;
    Some(group)
}

fn release(mut world: DeferredWorld<'_>, context: HookContext) {
    let group = group_of(context.entity);
    let was_changed = world.get::<OwnsTasks>(context.entity).is_some_and(|owner| owner.was_changed);
    world.commands().queue(move |world: &mut World| -> Result {
        // First, so that a task which a cleanup spawns is not left paused.
        if was_changed {
            let stage = Stage::of(world)?;
            ask!(stage, resume(group));
            ask!(stage, set_speed(group, Speed::NORMAL));
        }
        Stage::cancel(world, group.into())
    });
}
