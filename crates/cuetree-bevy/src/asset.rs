//! Bevy's assets as resources.

use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use bevy_asset::{Asset, AssetPath, AssetServer, Assets, Handle, UntypedAssetId};
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use cuetree::{Act, BoxError, Cx, Persist, Persisted, Resolver, ResourceHandle, Step, wait_for};

use crate::error;
use crate::survey::{KnownTypes, Standing, not_added, standing};

/// How long a wait that may never end goes without a warning. A slow download looks the same, so it cannot fail.
const PATIENCE: Duration = Duration::from_secs(10);

/// A resource that is ready when an asset and all that it depends on have loaded, and that fails if one of
/// them does. It is named by the asset's path, and keeps the asset alive.
///
/// A handle that the asset server does not track, such as one from `Assets::add` or `Handle::default`,
/// fails at once unless `Assets<A>` has it, and then waits only for what it depends on.
pub fn asset_resource<A: Asset>(world: &mut World, handle: Handle<A>) -> ResourceHandle<Handle<A>> {
    let id = handle.id().untyped();
    if let Some(watch) = world.get_resource::<Watches>().and_then(|watches| watches.0.get(&id))
        && let Some(watch) = (&**watch as &dyn Any).downcast_ref::<Watch<A>>()
    {
        return watch.resource.clone();
    }
    let name = handle.path().map_or_else(|| format!("a `{}` with no path", type_name::<A>()), AssetPath::to_string);
    let (resource, resolver) = ResourceHandle::pending(name);
    world.get_resource_or_init::<KnownTypes>().learn::<A>();
    let warns_at = Some(real_time(world) + PATIENCE);
    let mut watch = Watch { handle, resource: resource.clone(), resolver: Some(resolver), warns_at };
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
    /// On Bevy's real clock. `None` once it has warned.
    warns_at: Option<Duration>,
}

impl<A: Asset> Settle for Watch<A> {
    fn settle(&mut self, world: &World) -> bool {
        match standing(world, &self.handle) {
            Standing::Ready => self.finish(Ok(self.handle.clone())),
            Standing::Failed(error) => self.finish(Err(error)),
            Standing::Behind(asset) if self.warns_at.take_if(|at| real_time(world) >= *at).is_some() => {
                let path = world.resource::<AssetServer>().get_path(asset);
                let warning = format!(
                    "`{}` still waits for what `{}` depends on. If that has a cycle or an untracked handle, the wait \
                     ends only if the asset's type is reflected: call `app.register_asset_reflect` for it",
                    self.resource.name(),
                    path.map_or_else(|| asset.to_string(), |path| path.to_string()),
                );
                error::handle(BevyError::warning(warning), world);
            }
            Standing::Behind(_) | Standing::Loading => {}
        }
        self.resolver.is_none()
    }
}

impl<A: Asset> Watch<A> {
    fn finish(&mut self, result: Result<Handle<A>, BoxError>) {
        match (result, self.resolver.take()) {
            (Ok(handle), Some(resolver)) => resolver.resolve(handle),
            (Err(error), Some(resolver)) => resolver.fail(error),
            (_, None) => {}
        }
    }
}

fn real_time(world: &World) -> Duration {
    world.get_resource::<Time<Real>>().map_or(Duration::ZERO, Time::elapsed)
}

/// Asks, because Bevy sends no message for an asset whose dependency has failed.
pub(crate) fn settle(world: &mut World) {
    let Some(mut watches) = world.get_resource_mut::<Watches>() else { return };
    let mut pending = std::mem::take(&mut watches.0);
    pending.retain(|_, watch| !watch.settle(world));
    world.resource_mut::<Watches>().0 = pending;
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
