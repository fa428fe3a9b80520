//! Bevy's assets as resources.

use std::any::{Any, type_name};
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use bevy_asset::{
    Asset, AssetId, AssetLoadError, AssetPath, AssetServer, Assets, Handle, LoadState, RecursiveDependencyLoadState,
    UntypedAssetId,
};
use bevy_ecs::prelude::*;
use cuetree::{Act, BoxError, Cx, Persist, Persisted, Resolver, ResourceHandle, Step, wait_for};

/// A resource that is ready when an asset and all that it depends on have loaded, and that fails if one of
/// them does. It is named by the asset's path, and keeps the asset alive.
///
/// A handle that the asset server does not track, such as one from `Assets::add` or `Handle::default`,
/// settles at once: it is ready if `Assets<A>` has it, and otherwise fails.
pub fn asset_resource<A: Asset>(world: &mut World, handle: Handle<A>) -> ResourceHandle<Handle<A>> {
    let id = handle.id().untyped();
    if let Some(watch) = world.get_resource::<Watches>().and_then(|watches| watches.0.get(&id))
        && let Some(watch) = (&**watch as &dyn Any).downcast_ref::<Watch<A>>()
    {
        return watch.resource.clone();
    }
    let name = handle.path().map_or_else(|| format!("a `{}` with no path", type_name::<A>()), AssetPath::to_string);
    let (resource, resolver) = ResourceHandle::pending(name);
    let mut watch = Watch { handle, resource: resource.clone(), resolver: Some(resolver) };
    if !watch.settle(world) {
        world.get_resource_or_init::<Watches>().0.insert(id, Box::new(watch));
    }
    resource
}

/// The assets that are still loading.
#[derive(Resource, Default)]
struct Watches(BTreeMap<UntypedAssetId, Box<dyn Settle>>);

trait Settle: Any + Send + Sync {
    /// Says whether it has settled.
    fn settle(&mut self, world: &World) -> bool;
}

struct Watch<A: Asset> {
    handle: Handle<A>,
    resource: ResourceHandle<Handle<A>>,
    resolver: Option<Resolver<Handle<A>>>,
}

impl<A: Asset> Settle for Watch<A> {
    fn settle(&mut self, world: &World) -> bool {
        let Some(result) = standing(world, &self.handle) else { return false };
        match (result, self.resolver.take()) {
            (Ok(()), Some(resolver)) => resolver.resolve(self.handle.clone()),
            (Err(error), Some(resolver)) => resolver.fail(error),
            (_, None) => {}
        }
        true
    }
}

/// Asks, because Bevy sends no message for an asset whose dependency has failed.
pub(crate) fn settle(world: &mut World) {
    let Some(mut watches) = world.get_resource_mut::<Watches>() else { return };
    let mut pending = std::mem::take(&mut watches.0);
    pending.retain(|_, watch| !watch.settle(world));
    world.resource_mut::<Watches>().0 = pending;
}

/// `None` while it is loading.
fn standing<A: Asset>(world: &World, handle: &Handle<A>) -> Option<Result<(), BoxError>> {
    let Some((server, assets)) = world.get_resource::<AssetServer>().zip(world.get_resource::<Assets<A>>()) else {
        return Some(Err(not_added::<A>().into()));
    };
    let mut survey = Survey { server, assets, open: HashMap::new(), failure: None, is_loading: false, is_stuck: false };
    match server.get_load_states(handle) {
        Some((LoadState::Failed(error), ..) | (.., RecursiveDependencyLoadState::Failed(error))) => {
            Some(Err(error.as_ref().clone().into()))
        }
        Some((LoadState::Loaded, _, RecursiveDependencyLoadState::Loaded)) => Some(Ok(())),
        Some((LoadState::Loaded, ..)) => {
            survey.visit(handle.id());
            survey.standing().filter(|_| survey.is_stuck)
        }
        Some((LoadState::Loading, ..)) => None,
        // The server has only given out the handle, as for a label. Asking for it loads it or fails.
        Some((LoadState::NotLoaded, ..)) if let Some(path) = handle.path() => {
            drop(server.load::<A>(path));
            None
        }
        _ if assets.contains(handle) => {
            survey.visit(handle.id());
            survey.standing()
        }
        _ => Some(Err("it is not in `Assets`, and the asset server is not loading it".into())),
    }
}

/// A look through an asset's dependencies, as deep as they have its own type, for when Bevy cannot say.
struct Survey<'a, A: Asset> {
    server: &'a AssetServer,
    assets: &'a Assets<A>,
    /// For each asset met, whether the look is still inside it.
    open: HashMap<AssetId<A>, bool>,
    failure: Option<Arc<AssetLoadError>>,
    is_loading: bool,
    /// There is a cycle or an untracked dependency, which Bevy counts as loading for ever.
    is_stuck: bool,
}

impl<A: Asset> Survey<'_, A> {
    fn visit(&mut self, id: AssetId<A>) {
        if let Some(&is_cycle) = self.open.get(&id) {
            self.is_stuck |= is_cycle;
        } else if let Some(asset) = self.assets.get(id) {
            self.open.insert(id, true);
            asset.visit_dependencies(&mut |dependency| self.meet(dependency));
            self.open.insert(id, false);
        }
    }

    fn meet(&mut self, id: UntypedAssetId) {
        let state = self.server.get_recursive_dependency_load_state(id);
        self.is_stuck |= state.is_none() && !matches!(id, UntypedAssetId::Uuid { .. });
        match (state, id.try_typed().ok().filter(|&id| self.assets.contains(id))) {
            (Some(RecursiveDependencyLoadState::Loaded), _) | (None, None) => {}
            (Some(RecursiveDependencyLoadState::Failed(error)), _) => _ = self.failure.get_or_insert(error),
            (_, Some(id)) => self.visit(id),
            (Some(state), None) => self.is_loading |= state.is_loading(),
        }
    }

    fn standing(&self) -> Option<Result<(), BoxError>> {
        let failure = self.failure.as_deref().map(|error| Err(error.clone().into()));
        failure.or((!self.is_loading).then_some(Ok(())))
    }
}

fn not_added<A>() -> String {
    format!(
        "the app has no assets of type `{0}`: add `AssetPlugin`, and call `app.init_asset::<{0}>()`",
        type_name::<A>()
    )
}

/// Is done when an asset has loaded with its dependencies, and fails as its [`asset_resource`] does.
pub fn wait_asset<A: Asset>(handle: Handle<A>) -> WaitAsset<A> {
    WaitAsset { source: Source::Handle(handle), resource: None }
}

/// As [`wait_asset`], and asks the asset server for `path` when it is reached.
///
/// Bevy unloads an asset when its last handle is dropped, so keep one with [`store`](WaitAsset::store).
///
/// ```
/// use bevy::prelude::*;
/// use cuetree_bevy::prelude::*;
///
/// #[derive(Asset, TypePath)]
/// struct Map;
///
/// #[derive(Resource)]
/// struct Level(Handle<Map>);
///
/// fn load_level() -> impl Act<World> {
///     load_asset("castle.map").store(|world, map| world.insert_resource(Level(map)))
/// }
/// ```
pub fn load_asset<A: Asset>(path: impl Into<AssetPath<'static>>) -> WaitAsset<A> {
    WaitAsset { source: Source::Path(path.into()), resource: None }
}

/// The act that [`wait_asset`] and [`load_asset`] give.
#[must_use = "an act does nothing until it is started"]
pub struct WaitAsset<A: Asset> {
    source: Source<A>,
    resource: Option<ResourceHandle<Handle<A>>>,
}

enum Source<A: Asset> {
    Handle(Handle<A>),
    Path(AssetPath<'static>),
}

impl<A: Asset> WaitAsset<A> {
    /// Hands the loaded asset's handle to `store`, with the world.
    pub fn store(self, store: impl FnOnce(&mut World, Handle<A>) + Clone + 'static) -> impl Act<World> {
        self.then(move |handle| {
            let handle = handle.clone();
            cuetree::call(move |world| store(world, handle))
        })
    }

    /// Goes on with an act built from the loaded asset's handle. The asset stays loaded while that runs.
    pub fn then<B: Act<World>>(self, build: impl FnOnce(&Handle<A>) -> B + Clone + 'static) -> impl Act<World> {
        cuetree::with(move |world| self.watch(world), |resource| wait_for(resource.clone()).then(build))
    }

    #[cfg(feature = "script")]
    pub(crate) fn loaded(&self) -> Option<&Handle<A>> {
        self.resource.as_ref()?.get()
    }

    fn watch(&self, world: &mut World) -> ResourceHandle<Handle<A>> {
        let handle = match (&self.source, world.get_resource::<AssetServer>()) {
            (Source::Handle(handle), _) => handle.clone(),
            (Source::Path(path), Some(server)) if world.contains_resource::<Assets<A>>() => server.load(path),
            (Source::Path(path), _) => return failed(path, not_added::<A>()),
        };
        match &self.source {
            // The server gives a handle without a path when it refuses one.
            Source::Path(path) if handle.path().is_none() => failed(path, "the asset server refuses this path"),
            _ => asset_resource(world, handle),
        }
    }
}

fn failed<T>(path: &AssetPath<'_>, error: impl Into<BoxError>) -> ResourceHandle<T> {
    let (resource, resolver) = ResourceHandle::pending(path.to_string());
    resolver.fail(error);
    resource
}

impl<A: Asset> Act<World> for WaitAsset<A> {
    fn run(&mut self, world: &mut World, cx: &mut Cx<'_, World>) -> Step {
        let resource = self.resource.take().unwrap_or_else(|| self.watch(world));
        wait_for(self.resource.insert(resource).clone()).run(world, cx)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("wait_asset")?;
        place.starts_over();
        Ok(())
    }
}

impl<A: Asset> Clone for WaitAsset<A> {
    fn clone(&self) -> Self {
        let source = match &self.source {
            Source::Handle(handle) => Source::Handle(handle.clone()),
            Source::Path(path) => Source::Path(path.clone()),
        };
        Self { source, resource: self.resource.clone() }
    }
}

impl<A: Asset> fmt::Debug for WaitAsset<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WaitAsset").field("resource", &self.resource).finish_non_exhaustive()
    }
}
