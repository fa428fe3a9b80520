//! How an asset stands, also where Bevy would call it loading for ever.

use std::any::{TypeId, type_name};
use std::collections::HashMap;
use std::sync::Arc;

use bevy_asset::{
    Asset, AssetServer, Assets, Handle, LoadState, LoadedFolder, LoadedUntypedAsset, RecursiveDependencyLoadState,
    ReflectAsset, StrongHandle, UntypedAssetId, UntypedHandle,
};
use bevy_ecs::prelude::*;
use bevy_reflect::{PartialReflect, ReflectRef};
use cuetree::BoxError;

pub(crate) enum Standing {
    Ready,
    Failed(BoxError),
    Loading,
    /// Bevy says that what this asset depends on is loading, and there is no way to check.
    Behind(UntypedAssetId),
}

/// `None` if the asset is not there.
type ListDependencies = fn(&World, UntypedAssetId) -> Option<Vec<UntypedAssetId>>;

/// Bevy lists an asset's dependencies only for a caller that names its type.
#[derive(Resource)]
pub(crate) struct KnownTypes(HashMap<TypeId, ListDependencies>);

impl Default for KnownTypes {
    fn default() -> Self {
        let mut types = Self(HashMap::new());
        types.learn::<LoadedFolder>();
        types.learn::<LoadedUntypedAsset>();
        types
    }
}

impl KnownTypes {
    pub(crate) fn learn<A: Asset>(&mut self) {
        self.0.insert(TypeId::of::<A>(), |world, id| {
            let mut found = Vec::new();
            world.get_resource::<Assets<A>>()?.get(id.typed::<A>())?.visit_dependencies(&mut |id| found.push(id));
            Some(found)
        });
    }
}

/// `A` must be one of the [`KnownTypes`].
pub(crate) fn standing<A: Asset>(world: &World, handle: &Handle<A>) -> Standing {
    let Some((server, assets)) = world.get_resource::<AssetServer>().zip(world.get_resource::<Assets<A>>()) else {
        return Standing::Failed(not_added::<A>().into());
    };
    match (server.get_load_state(handle), handle.path()) {
        // The server has only given out the handle, as for a label. Asking for it loads it or fails.
        (Some(LoadState::NotLoaded), Some(path)) => {
            drop(server.load::<A>(path));
            Standing::Loading
        }
        (None | Some(LoadState::NotLoaded), _) if !assets.contains(handle) => {
            Standing::Failed("it is not in `Assets`, and the asset server is not loading it".into())
        }
        _ => survey(world, server, handle.id().untyped()),
    }
}

pub(crate) fn not_added<A>() -> String {
    format!(
        "the app has no assets of type `{0}`: add `AssetPlugin`, and call `app.init_asset::<{0}>()`",
        type_name::<A>()
    )
}

/// Looks through all that `root` depends on, depth first.
fn survey(world: &World, server: &AssetServer, root: UntypedAssetId) -> Standing {
    let mut standing = Standing::Ready;
    // A loader can have dependencies that no field shows, so Bevy's word counts unless it can never come.
    let mut is_stuck = false;
    // For each asset met, whether the look is still inside it.
    let mut open = HashMap::new();
    let mut stack = vec![(root, true)];
    while let Some((id, is_entering)) = stack.pop() {
        if !is_entering {
            open.insert(id, false);
            continue;
        }
        if let Some(&is_cycle) = open.get(&id) {
            is_stuck |= is_cycle;
            continue;
        }
        open.insert(id, true);
        stack.push((id, false));
        let state = match server.get_load_states(id) {
            Some((LoadState::Failed(error), ..) | (.., RecursiveDependencyLoadState::Failed(error))) => {
                return Standing::Failed(error.as_ref().clone().into());
            }
            Some((LoadState::Loaded, _, RecursiveDependencyLoadState::Loaded)) => {
                is_stuck |= id == root;
                continue;
            }
            states => states.map(|(own, ..)| own),
        };
        let found = dependencies(world, id);
        match (state, &found) {
            (Some(LoadState::Loading), None) => match missing_source(server, id) {
                Some(error) => return Standing::Failed(error),
                None => standing = Standing::Loading,
            },
            (Some(LoadState::Loaded), None) if matches!(standing, Standing::Ready) => standing = Standing::Behind(id),
            (Some(LoadState::Loaded), _) => {}
            // Asking for a label that a file lacks leaves the file itself loading, though it is there.
            (Some(LoadState::Loading), Some(_)) => is_stuck = true,
            _ => is_stuck |= id == root || matches!(id, UntypedAssetId::Index { .. }),
        }
        stack.extend(found.into_iter().flatten().map(|id| (id, true)));
    }
    if matches!(standing, Standing::Ready) && !is_stuck { Standing::Loading } else { standing }
}

/// Bevy gives up a folder of an unknown source with no more than a line in its log.
fn missing_source(server: &AssetServer, id: UntypedAssetId) -> Option<BoxError> {
    let path = server.get_path(id.try_typed::<LoadedFolder>().ok()?)?;
    server.get_source(path.source()).err().map(Into::into)
}

/// `None` if the asset is not there, or cannot be looked into.
fn dependencies(world: &World, id: UntypedAssetId) -> Option<Vec<UntypedAssetId>> {
    if let Some(list) = world.resource::<KnownTypes>().0.get(&id.type_id()) {
        return list(world, id);
    }
    let registry = world.get_resource::<AppTypeRegistry>()?.read();
    let mut found = Vec::new();
    find_handles(registry.get_type_data::<ReflectAsset>(id.type_id())?.get(world, id)?, &mut found);
    Some(found)
}

fn find_handles(value: &dyn PartialReflect, found: &mut Vec<UntypedAssetId>) {
    let mut look = |part: &dyn PartialReflect| find_handles(part, found);
    match value.reflect_ref() {
        ReflectRef::Struct(it) => (0..it.field_len()).filter_map(|index| it.field_at(index)).for_each(look),
        ReflectRef::TupleStruct(it) => it.iter_fields().for_each(look),
        ReflectRef::Tuple(it) => it.iter_fields().for_each(look),
        ReflectRef::List(it) => it.iter().for_each(look),
        ReflectRef::Array(it) => it.iter().for_each(look),
        ReflectRef::Set(it) => it.iter().for_each(look),
        ReflectRef::Map(it) => it.iter().flat_map(|(key, value)| [key, value]).for_each(look),
        ReflectRef::Enum(it) => it.iter_fields().for_each(|field| look(field.value())),
        _ => {
            let strong = value.try_downcast_ref::<Arc<StrongHandle>>();
            found.extend(strong.map(|strong| UntypedHandle::Strong(strong.clone()).id()));
        }
    }
}
