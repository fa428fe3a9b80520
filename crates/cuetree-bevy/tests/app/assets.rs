//! The real asset server, on real files.

use std::time::Instant;

use bevy::asset::io::Reader as FileReader;
use bevy::asset::{AssetLoader, LoadContext};
use tempfile::TempDir;

use crate::*;

/// A file whose lines name the files that it depends on. A line `#name` adds an empty labelled asset.
#[derive(Asset, TypePath)]
struct List(#[dependency] Vec<Handle<List>>);

#[derive(Default, TypePath)]
struct ListLoader;

impl AssetLoader for ListLoader {
    type Asset = List;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, file: &mut dyn FileReader, (): &(), context: &mut LoadContext<'_>) -> Result<List> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).await?;
        let handles = str::from_utf8(&bytes)?.lines().map(|line| match line.strip_prefix('#') {
            Some(label) => context.add_labeled_asset(label.to_owned(), List(Vec::new())),
            None if line == "panic" => panic!("in a loader"),
            None => context.load(line.to_owned()),
        });
        Ok(List(handles.collect()))
    }

    fn extensions(&self) -> &[&str] {
        &["list"]
    }
}

pub fn game_on(files: &[(&str, &[u8])], set_up: impl FnOnce(&mut App)) -> (Game, TempDir) {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let game = Game::with(CuetreePlugin::default(), |app| {
        let file_path = folder.path().canonicalize().unwrap().to_str().unwrap().to_owned();
        app.add_plugins(AssetPlugin { file_path, watch_for_changes_override: Some(true), ..AssetPlugin::default() });
        set_up(app);
    });
    (game, folder)
}

fn game(files: &[(&str, &[u8])]) -> (Game, TempDir) {
    game_on(files, |app| _ = app.init_asset::<List>().init_asset_loader::<ListLoader>())
}

impl Game {
    /// Files are read on other threads, so the number of frames varies.
    pub fn play_until(&mut self, mut is_over: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let start = Instant::now();
        while !is_over(self.frames(1)) {
            assert!(start.elapsed() < Duration::from_secs(60), "it hangs");
            std::thread::yield_now();
        }
        self
    }

    pub fn play_out(&mut self) -> &mut Self {
        self.play_until(|game| game.tasks() == 0)
    }
}

fn depth(world: &World, list: &Handle<List>) -> usize {
    let lists = world.resource::<Assets<List>>();
    1 + lists.get(list).expect("it is loaded").0.iter().map(|list| depth(world, list)).max().unwrap_or(0)
}

fn log_depth(path: &'static str) -> impl Act<World> {
    load_asset(path).store(|world, list| log(world, depth(world, &list)))
}

const CHAIN: [(&str, &[u8]); 3] = [("a.list", b"b.list"), ("b.list", b"c.list"), ("c.list", b"#part")];

#[test]
fn an_asset_is_ready_only_with_all_its_dependencies() {
    let (mut game, _folder) = game(&CHAIN);
    game.start(log_depth("a.list"));
    game.start(log_depth("a.list"));
    assert_eq!(game.play_out().log(), ["4", "4"]);
    game.start(log_depth("c.list#part"));
    assert_eq!(game.play_out().log(), ["1"]);
}

#[test]
fn an_asset_is_a_resource_handle_and_a_loaded_one_takes_no_time() {
    let (mut game, _folder) = game(&CHAIN);
    let list = game.world().resource::<AssetServer>().load::<List>("a.list");
    let resource = asset_resource(game.world(), list.clone());
    assert_eq!((resource.name(), resource.state()), ("a.list", ResourceState::Pending));
    game.start(wait_for(resource.clone()));
    game.play_out().start(seq((wait_asset(list.clone()), note("at once"))));
    assert_eq!(resource.get(), Some(&list));
    assert_eq!(game.frames(1).log(), ["at once"]);
}

#[test]
fn each_way_to_fail_gives_the_path() {
    let files: [(&str, &[u8]); 5] = [
        ("top.list", b"middle.list"),
        ("middle.list", b"lost.list"),
        ("garbled.list", b"\xff"),
        ("panics.list", b"panic"),
        ("empty.list", b""),
    ];
    let (mut game, _folder) = game(&files);
    for (path, cause) in [
        ("lost.list", "not found"),
        ("top.list", "lost.list"),
        ("garbled.list", "utf-8"),
        ("panics.list", "panicked"),
        ("empty.list#part", "part"),
        ("nowhere://empty.list", "nowhere"),
        ("../outside.list", "refuses"),
    ] {
        game.start(load_asset::<List>(path));
        game.play_out();
        let error = only_error();
        let reason = error.split_once(&format!("resource `{path}` failed: ")).unwrap_or_else(|| panic!("{error}")).1;
        assert!(reason.contains(cause), "{error}");
    }
}

#[test]
fn a_type_that_was_never_added_is_named() {
    let (mut game, _folder) = game_on(&CHAIN, |_| {});
    game.start(load_asset::<List>("a.list"));
    game.frames(1);
    assert!(only_error().contains("init_asset::<app::assets::List>"));
}

#[test]
fn a_failed_load_succeeds_once_the_files_are_good() {
    let (mut game, folder) = game(&CHAIN[..2]);
    game.start(log_depth("a.list"));
    game.play_out();
    assert!(only_error().contains("c.list"));
    std::fs::write(folder.path().join("c.list"), "").unwrap();
    game.frames(3).start(log_depth("a.list"));
    assert_eq!(game.play_out().log(), ["3"]);
}

#[test]
fn an_untracked_handle_does_not_hang() {
    let (mut game, _folder) = game(&CHAIN);
    let mut lists = game.world().resource_mut::<Assets<List>>();
    let (made, reserved) = (lists.add(List(Vec::new())), lists.reserve_handle());
    game.start(seq((wait_asset(made), note("ready"))));
    assert_eq!(game.frames(1).log(), ["ready"]);
    for handle in [reserved, Handle::default()] {
        game.start(wait_asset(handle));
        game.frames(1);
        assert!(only_error().contains("it is not in `Assets`"));
    }
}

#[test]
fn an_asset_made_in_code_waits_for_the_files_it_names() {
    let (mut game, _folder) = game(&CHAIN);
    let server = game.world().resource::<AssetServer>().clone();
    let mut lists = game.world().resource_mut::<Assets<List>>();
    let made = lists.add(List(vec![server.load("a.list")]));
    let mixed = server.add(List(vec![lists.add(List(Vec::new())), server.load("a.list")]));
    for list in [made, server.add(List(vec![mixed.clone()])), mixed] {
        game.start(wait_asset(list).store(|world, list| log(world, depth(world, &list))));
    }
    let mut depths = game.play_out().log();
    depths.sort();
    assert_eq!(depths, ["5", "5", "6"]);
}

#[test]
fn files_that_name_each_other_do_not_hang() {
    let ring: [(&str, &[u8]); 3] = [("top.list", b"x.list"), ("x.list", b"y.list"), ("y.list", b"x.list\na.list")];
    let (mut game, _folder) = game(&[ring, CHAIN].concat());
    let count = |world: &mut World, _| log(world, world.resource::<Assets<List>>().len());
    game.start(load_asset::<List>("top.list").store(count));
    assert_eq!(game.play_out().log(), ["7"]);
}

#[derive(Asset, TypePath)]
struct Shelf(#[dependency] Vec<UntypedHandle>);

#[derive(Asset, Reflect)]
struct Crate {
    #[dependency]
    lists: Vec<Handle<List>>,
}

const RING: [(&str, &[u8]); 2] = [("x.list", b"y.list"), ("y.list", b"x.list\na.list")];

fn game_with_shelves() -> (Game, TempDir, AssetServer) {
    let (mut game, folder) = game(&[&RING[..], &CHAIN].concat());
    game.0.init_asset::<Shelf>().init_asset::<Crate>();
    let server = game.world().resource::<AssetServer>().clone();
    (game, folder, server)
}

fn log_lists<A: Asset>(handle: Handle<A>) -> impl Act<World> {
    wait_asset(handle).store(|world, _| log(world, world.resource::<Assets<List>>().len()))
}

#[test]
fn a_cycle_behind_a_type_that_has_been_waited_for_does_not_hang() {
    let (mut game, _folder, server) = game_with_shelves();
    let untyped = server.load_builder().load_untyped("x.list");
    let (shelf, first) = (server.add(Shelf(vec![untyped.untyped()])), server.load::<List>("c.list"));
    game.start(move || seq((wait_asset(first), log_lists(shelf))));
    assert_eq!(game.play_out().log(), ["6"]);
}

#[test]
fn an_untracked_handle_behind_a_reflected_type_does_not_hang() {
    let (mut game, _folder, server) = game_with_shelves();
    game.0.register_asset_reflect::<Crate>();
    let made = game.world().resource_mut::<Assets<List>>().add(List(Vec::new()));
    let inner = server.add(Crate { lists: vec![made, server.load("a.list")] });
    game.start(move || log_lists(server.add(Shelf(vec![inner.untyped()]))));
    assert_eq!(game.play_out().log(), ["5"]);
}

#[test]
fn a_wait_behind_a_type_that_cannot_be_looked_into_warns_once() {
    let (mut game, _folder, server) = game_with_shelves();
    let made = game.world().resource_mut::<Assets<List>>().add(List(Vec::new()));
    game.start(wait_asset(server.add(Shelf(vec![server.add(Crate { lists: vec![made] }).untyped()]))));
    game.frames(90);
    assert!(take_errors().is_empty());
    game.frames(200);
    assert!(only_error().contains("register_asset_reflect"));
    game.0.register_asset_reflect::<Crate>();
    assert_eq!(game.frames(1).tasks(), 0);
}

#[test]
fn a_folder_of_an_unknown_source_fails() {
    let (mut game, _folder, server) = game_with_shelves();
    game.start(wait_asset(server.load_folder("nowhere://lists")));
    game.play_out();
    assert!(only_error().contains("does not exist"));
}

#[test]
fn a_missing_label_does_not_hang_a_wait_for_its_file() {
    let (mut game, _folder, server) = game_with_shelves();
    let list = server.load::<List>("c.list");
    game.start(seq((wait_asset(list.clone()), load_asset::<List>("c.list#lost"))));
    game.play_out();
    assert!(only_error().contains("lost"));
    game.start(log_depth("c.list"));
    assert_eq!(game.play_out().log(), ["2"]);
}

#[test]
fn a_long_chain_of_assets_needs_no_deep_stack() {
    let (mut game, _folder) = game(&[]);
    let mut lists = game.world().resource_mut::<Assets<List>>();
    let chain = (0..50_000).fold(Vec::new(), |next, _| vec![lists.add(List(next))]);
    game.start(seq((wait_asset(chain[0].clone()), note("ready"))));
    assert_eq!(game.frames(1).log(), ["ready"]);
}

#[test]
fn a_cancelled_wait_lets_its_asset_go() {
    let (mut game, _folder) = game(&CHAIN);
    let list = game.world().resource::<AssetServer>().load::<List>("a.list");
    let id = list.id();
    game.start(race((wait_asset(list), nothing())));
    game.play_until(|game| !game.world().resource::<AssetServer>().is_managed(id));
}

#[test]
fn a_skip_waits_for_an_asset_and_goes_on() {
    let (mut game, _folder) = game(&CHAIN);
    let task = game.start(seq((wait(ms(9000)), log_depth("a.list"), wait(ms(9000)), note("end"))));
    game.virtual_time().pause();
    game.order(|commands| commands.skip(task));
    assert_eq!(game.play_out().log(), ["4", "end"]);
}

#[test]
fn a_loading_screen_reads_a_graphs_progress() {
    let (mut game, _folder) = game(&CHAIN);
    let loading = game.start(|| {
        let mut graph = Graph::new();
        graph.add("level", load_asset::<List>("a.list"));
        graph.add("bake", wait_ticks(2).weight(2)).after(["level"]);
        graph.add("warm up", wait_ticks(2)).after(["bake"]);
        graph.build().unwrap()
    });
    let show = move |tasks: Tasks, mut log: ResMut<Log>| log.0.push(format!("{:?}", tasks.progress(&loading)));
    game.0.add_systems(Update, show.after(CuetreeSystems));
    let mut shown = game.play_out().log();
    shown.dedup();
    assert_eq!([shown.remove(0), shown.pop().unwrap()], ["Some(0.0)", "None"]);
    assert!(shown.is_sorted() && shown.contains(&"Some(0.25)".into()) && shown.contains(&"Some(0.75)".into()));
}
