//! Script files as assets, and the act that plays one.

use std::any::type_name;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::rc::Rc;

use bevy_app::{App, Plugin, PostUpdate};
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetEvent, AssetEventSystems, AssetLoader, AssetPath, Assets, AsyncReadExt, Handle, LoadContext,
    UntypedAssetId, VisitAssetDependencies,
};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use cuetree::{Act, ActExt, BoxAct, BoxError, Cx, Persist, Persisted, Progress, Slot, Step, Walk};
use cuetree_script::{Loader, Script, ScriptError, Vocabulary, limits};

use crate::asset::{WaitAsset, load_asset};
use crate::reload;

/// A [`Vocabulary`] for Bevy's `World` whose scripts can be loaded on another thread. It implements itself.
pub trait BevyVocabulary:
    Vocabulary<World = World, Verb: Send + Sync, Condition: Send + Sync, Cleanup: Send + Sync>
{
}

impl<V> BevyVocabulary for V where
    V: Vocabulary<World = World, Verb: Send + Sync, Condition: Send + Sync, Cleanup: Send + Sync>
{
}

/// Makes the script files of the vocabulary `V` assets. Add it after `AssetPlugin`.
pub struct ScriptPlugin<V>(PhantomData<fn() -> V>);

impl<V> Default for ScriptPlugin<V> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<V: BevyVocabulary> Plugin for ScriptPlugin<V> {
    fn build(&self, app: &mut App) {
        app.init_asset::<ScriptAsset<V>>()
            .register_asset_loader(ScriptLoader::<V>(PhantomData))
            .add_systems(PostUpdate, notice_edits::<V>.after(AssetEventSystems));
    }
}

fn notice_edits<V: BevyVocabulary>(mut events: MessageReader<AssetEvent<ScriptAsset<V>>>, mut commands: Commands) {
    for event in events.read() {
        if let &AssetEvent::Modified { id } = event {
            commands.queue(move |world: &mut World| reload::take_up(world, id.untyped()));
        }
    }
}

/// A script file and all that it calls. Bevy loads it again when any of them changes.
pub struct ScriptAsset<V: Vocabulary>(pub Script<V>);

impl<V: BevyVocabulary> Asset for ScriptAsset<V> {}

impl<V: Vocabulary> VisitAssetDependencies for ScriptAsset<V> {
    fn visit_dependencies(&self, _: &mut impl FnMut(UntypedAssetId)) {}
}

struct ScriptLoader<V>(PhantomData<fn() -> V>);

/// The derives would ask the same of the vocabulary.
macro_rules! named_by_type {
    ($($name:ident),*) => {$(
        impl<V: Vocabulary> TypePath for $name<V> {
            fn type_path() -> &'static str {
                type_name::<Self>()
            }

            fn short_type_path() -> &'static str {
                type_name::<Self>()
            }
        }

        impl<V: Vocabulary> fmt::Debug for $name<V> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(type_name::<Self>())
            }
        }
    )*};
}
named_by_type!(ScriptPlugin, ScriptAsset, ScriptLoader);

impl<V: BevyVocabulary> AssetLoader for ScriptLoader<V> {
    type Asset = ScriptAsset<V>;
    type Settings = ();
    type Error = ScriptError;

    async fn load(
        &self,
        file: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Self::Asset, ScriptError> {
        let own = context.path().clone_owned();
        // Stops just past the limit on size, which the loader then reports.
        let mut bytes = Vec::new();
        let read = file.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes).await;
        let mut loader = Loader::new(&own.path().to_string_lossy())?.supply(read.map(|_| bytes))?;
        while let Some(name) = loader.wanted() {
            // Not parsed as an asset path, in which `#` would begin a label.
            let called = AssetPath::from(PathBuf::from(name)).with_source(own.source().clone_owned());
            loader = loader.supply(context.read_asset_bytes(called).await)?;
        }
        loader.finish().map(ScriptAsset)
    }

    fn extensions(&self) -> &[&str] {
        &["cue.ron", "cue.json"]
    }
}

/// Loads the script file at `path` when it is reached, unless that is loaded already, and plays it.
///
/// It fails with the script's error if the file is refused. It is not `Send`, so start it in a closure. In a
/// task started with [`hot_reload`](crate::Start::hot_reload), it goes on in the edited file.
pub fn play_script<V: BevyVocabulary>(path: impl Into<AssetPath<'static>>, vocabulary: V) -> impl Act<World> {
    let path = path.into();
    let (name, load) = (path.to_string(), load_asset(path));
    let shared = Shared { name, vocabulary, newest: RefCell::new(None), edits: Cell::new(0), players: Rc::new(()) };
    PlayScript { shared: Rc::new(shared), load, act: None, edits: 0, playing: None }
}

#[derive(Clone)]
struct PlayScript<V: BevyVocabulary> {
    shared: Rc<Shared<V>>,
    load: WaitAsset<ScriptAsset<V>>,
    /// A reload may build it before it is reached, to move it to a checkpoint.
    act: Option<Slot<BoxAct<World>>>,
    /// How many edits `act` has in it.
    edits: u64,
    /// One of `shared.players`, from the script's start to its end.
    playing: Option<Rc<()>>,
}

/// Through this, the fresh copy that takes over in a reload finds the edited script without a world.
struct Shared<V: BevyVocabulary> {
    name: String,
    vocabulary: V,
    newest: RefCell<Option<Built<V>>>,
    edits: Cell<u64>,
    players: Rc<()>,
}

struct Built<V: BevyVocabulary> {
    /// Bevy watches a file only while it has a handle.
    asset: Handle<ScriptAsset<V>>,
    unstarted: BoxAct<World>,
}

impl<V: BevyVocabulary> Shared<V> {
    fn build(&self, world: &World, asset: Handle<ScriptAsset<V>>) -> Result<(), BoxError> {
        let script =
            world.resource::<Assets<_>>().get(&asset).ok_or_else(|| format!("`{}` has been removed", self.name))?;
        let unstarted = script.0.act(&self.vocabulary)?.boxed();
        self.newest.replace(Some(Built { asset, unstarted }));
        Ok(())
    }
}

impl<V: BevyVocabulary> reload::Rebuild for Shared<V> {
    fn rebuild(&self, world: &World) -> Result<bool, BoxError> {
        let asset = self.newest.borrow().as_ref().map(|built| built.asset.clone());
        asset.map_or(Ok(()), |asset| self.build(world, asset))?;
        self.edits.update(|edits| edits + 1);
        Ok(Rc::strong_count(&self.players) > 1)
    }
}

impl<V: BevyVocabulary> PlayScript<V> {
    fn take_newest(&mut self) {
        if self.act.is_none() || self.edits != self.shared.edits.get() {
            self.act = self.shared.newest.borrow().as_ref().map(|built| Slot::new(built.unstarted.clone()));
            self.edits = self.shared.edits.get();
        }
    }
}

impl<V: BevyVocabulary> Act<World> for PlayScript<V> {
    fn run(&mut self, world: &mut World, cx: &mut Cx<'_, World>) -> Step {
        if self.playing.is_none() {
            let step = self.load.run(world, cx);
            let (Step::Done, Some(asset)) = (&step, self.load.loaded()) else { return step };
            if let Err(error) = self.shared.build(world, asset.clone()) {
                return cx.fail(error);
            }
            reload::follow(world, cx.id(), asset.id().untyped(), self.shared.clone());
            self.take_newest();
            self.playing = Some(self.shared.players.clone());
        }
        let step = self.act.as_mut().map_or(Step::Done, |act| act.run(world, cx));
        self.playing.take_if(|_| step.outcome().is_some());
        step
    }

    fn cancel(&mut self, world: &mut World, cx: &mut Cx<'_, World>) {
        if let (Some(act), Some(_)) = (&mut self.act, self.playing.take()) {
            act.cancel(world, cx);
        }
    }

    fn walk(&self, walk: &mut Walk<'_, World>) -> Progress {
        let act = self.act.as_ref().filter(|_| self.playing.is_some());
        act.map_or(Progress::UNSTARTED, |act| act.walk(walk).weighted(1.0))
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        // The name keeps an edit from changing the shape of the tree around the script.
        let shared = self.shared.clone();
        place.named(&shared.name, |place| {
            let mut is_playing = self.playing.is_some();
            if !is_playing {
                self.take_newest();
            }
            let mut has_act = self.act.is_some();
            place.number(&mut is_playing)?;
            place.number(&mut has_act)?;
            self.playing = is_playing.then(|| shared.players.clone());
            if !is_playing {
                place.starts_over();
            }
            match &mut self.act {
                Some(act) if has_act => act.persist(place),
                None if is_playing => place.refuse("the script has not been loaded"),
                _ => Ok(()),
            }
        })
    }
}
