//! Script files as assets, edited on disk under Bevy's own watcher.

use cuetree_bevy::cuetree_script::{Never, Seconds, Signal, Vocabulary};
use tempfile::TempDir;

use crate::assets::game_on;
use crate::*;

#[derive(serde::Deserialize)]
enum Verb {
    Say(String),
    Fade(f32, Seconds),
    WaitKey,
    Spin,
}

#[derive(Resource)]
struct Light(f32);

#[derive(Message, Clone)]
struct Key;

#[derive(Clone)]
struct Stage;

impl Vocabulary for Stage {
    type World = World;
    type Verb = Verb;
    type Condition = Never;
    type Cleanup = Never;
    type Act = BoxAct<World>;

    fn act(&self, verb: &Verb) -> Result<BoxAct<World>, BoxError> {
        Ok(match verb {
            Verb::Say(line) if line.is_empty() => return Err("there is nothing to say".into()),
            Verb::Say(line) => {
                let line = line.clone();
                call(|world: &mut World| log(world, line)).boxed()
            }
            Verb::Fade(to, time) => tween_resource(|it: &mut Light| &mut it.0, *to, time.0).ease(ease::in_quad).boxed(),
            Verb::WaitKey => wait_message::<Key>().boxed(),
            Verb::Spin => run_system_until(|| false).finally(|world, _| log(world, "stopped")).boxed(),
        })
    }

    fn holds(&self, never: &Never, _: &World) -> bool {
        match *never {}
    }

    fn clean_up(&self, never: &Never, _: &mut World) {
        match *never {}
    }
}

#[derive(Resource, Default)]
struct Edits(usize);

fn game(files: &[(&str, &str)]) -> (Game, TempDir) {
    let files: Vec<_> = files.iter().map(|&(name, text)| (name, text.as_bytes())).collect();
    game_on(&files, |app| {
        let count = |mut events: MessageReader<AssetEvent<ScriptAsset<Stage>>>, mut edits: ResMut<Edits>| {
            edits.0 += events.read().filter(|event| matches!(event, AssetEvent::Modified { .. })).count();
        };
        app.add_plugins(ScriptPlugin::<Stage>::default()).forward_message::<Key>().add_systems(Last, count);
        app.insert_resource(Light(0.0)).init_resource::<Edits>();
    })
}

/// Starts the script between two other steps, and stops the clock at its first instant.
fn begin(game: &mut Game) -> Vec<String> {
    game.virtual_time().pause();
    let act = || seq((note("before"), play_script("scene.ron", Stage), note("after")));
    game.order(|commands| _ = commands.start(act).hot_reload());
    game.play_until(|game| game.world().resource::<Log>().0.len() > 1).log()
}

fn play(game: &mut Game, frames: u32) -> Vec<String> {
    game.virtual_time().unpause();
    game.frames(frames).virtual_time().pause();
    game.log()
}

/// Saves by rename, so that no half-written file is seen.
fn save(folder: &TempDir, name: &str, text: &str) {
    let draft = tempfile::NamedTempFile::new_in(folder.path().parent().unwrap()).unwrap();
    std::fs::write(&draft, text).unwrap();
    draft.persist(folder.path().join(name)).unwrap();
}

fn edit(game: &mut Game, folder: &TempDir, name: &str, text: &str) {
    game.world().resource_mut::<Edits>().0 = 0;
    save(folder, name, text);
    game.play_until(|game| game.world().resource::<Edits>().0 > 0);
}

#[test]
fn a_script_plays_with_the_files_that_it_calls() {
    let (mut game, _folder) = game(&[
        ("scene.ron", "\u{feff}[Say(\"héllo\"),\r\n Call(\"part #2.json\"), WaitSignal(\"go\"), Say(\"gone\")]"),
        ("part #2.json", r#"[{"Say": "called"}]"#),
    ]);
    assert_eq!(begin(&mut game), ["before", "héllo", "called"]);
    game.order(|commands| commands.post(Signal::new("go")));
    assert_eq!(game.frames(1).log(), ["gone", "after"]);
    game.play_until(|game| game.world().resource::<Assets<ScriptAsset<Stage>>>().is_empty());
}

#[test]
fn a_refused_file_fails_the_act_at_its_line() {
    let files =
        [("typo.ron", "[\n  Sey(\"x\")]"), ("calls.ron", r#"[Call("lost.ron")]"#), ("mute.ron", r#"[Say("")]"#)];
    let (mut game, _folder) = game(&files);
    for (name, expected) in [("typo.ron", "typo.ron:2:3"), ("calls.ron", "lost.ron"), ("mute.ron", "nothing to say")] {
        game.start(move || play_script(name, Stage));
        game.play_out();
        let error = only_error();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_task_goes_on_where_it_stands_through_several_edits() {
    let (mut game, folder) = game(&[("scene.ron", r#"[Say("one"), Step("pause", Wait(1)), Say("two")]"#)]);
    assert_eq!(begin(&mut game), ["before", "one"]);
    assert!(play(&mut game, 3).is_empty());
    edit(&mut game, &folder, "scene.ron", r#"[Say("zero"), Say("one"), Step("pause", Wait(1)), Say("2")]"#);
    assert!(play(&mut game, 3).is_empty());
    edit(&mut game, &folder, "scene.ron", r#"[Step("pause", Wait(1)), Say("deux")]"#);
    assert!(play(&mut game, 3).is_empty());
    assert_eq!(play(&mut game, 1), ["deux", "after"]);
}

#[test]
fn an_edit_of_a_called_file_is_taken_up_during_a_wait_for_a_message() {
    let (mut game, folder) =
        game(&[("scene.ron", r#"[Call("part.ron")]"#), ("part.ron", r#"[Say("ask"), WaitKey, Say("old")]"#)]);
    begin(&mut game);
    edit(&mut game, &folder, "part.ron", r#"[Say("ask"), WaitKey, Say("new")]"#);
    game.frames(2).world().write_message(Key);
    assert_eq!(game.frames(1).log(), ["new", "after"]);
}

#[test]
fn a_tween_keeps_to_its_curve_and_then_to_its_new_time() {
    let (mut game, folder) = game(&[("scene.ron", r#"[Say("a"), Fade(100, 1), Say("b")]"#)]);
    let light = |game: &mut Game| game.world().resource::<Light>().0.round();
    begin(&mut game);
    play(&mut game, 5);
    edit(&mut game, &folder, "scene.ron", r#"[Say("a"), Fade(100, 1), Say("c")]"#);
    assert_eq!((play(&mut game, 2).len(), light(&mut game)), (0, 49.0));
    edit(&mut game, &folder, "scene.ron", r#"[Say("a"), Fade(60, 0.85), Say("c")]"#);
    assert!(play(&mut game, 1).is_empty());
    assert_eq!(play(&mut game, 1), ["c", "after"]);
    assert_eq!(light(&mut game), 60.0);
}

#[test]
fn a_running_system_starts_its_step_again() {
    let (mut game, folder) = game(&[("scene.ron", r#"[Say("a"), Step("spin", Say("old"), Spin)]"#)]);
    begin(&mut game);
    edit(&mut game, &folder, "scene.ron", r#"[Say("a"), Step("spin", Say("new"), Spin)]"#);
    assert_eq!(game.frames(1).log(), ["stopped", "new"]);
}

#[test]
fn a_step_that_is_gone_restarts_no_more_than_the_script() {
    let (mut game, folder) = game(&[("scene.ron", r#"[Say("a"), Checkpoint("late", Say("b")), Step("x", Wait(9))]"#)]);
    begin(&mut game);
    edit(&mut game, &folder, "scene.ron", r#"[Say("a"), Checkpoint("late", Say("b")), Step("y", Wait(9))]"#);
    assert_eq!(game.frames(1).log(), ["b"]);
    edit(&mut game, &folder, "scene.ron", r#"[Say("anew"), WaitKey]"#);
    assert_eq!(game.frames(1).log(), ["anew"]);
    edit(&mut game, &folder, "scene.ron", r#"[Say("anew"), WaitKey, ]"#);
    game.world().write_message(Key);
    assert_eq!(game.frames(1).log(), ["after"]);
}

#[test]
fn the_old_script_plays_on_after_a_bad_edit_and_a_good_one_mends_it() {
    let (mut game, folder) = game(&[("scene.ron", r#"[Say("a"), WaitKey, Say("old"), WaitKey, Say("old")]"#)]);
    begin(&mut game);
    let asset = game.world().resource::<AssetServer>().load::<ScriptAsset<Stage>>("scene.ron");
    save(&folder, "scene.ron", r#"[Say("a"), Wait"#);
    game.play_until(|game| game.world().resource::<AssetServer>().load_state(&asset).is_failed());
    edit(&mut game, &folder, "scene.ron", r#"[Say("")]"#);
    let errors = take_errors();
    assert!(errors[0].to_string().contains("nothing to say") && errors[0].severity() == Severity::Error);
    game.world().write_message(Key);
    assert_eq!(game.frames(1).log(), ["old"]);
    edit(&mut game, &folder, "scene.ron", r#"[Say("a"), WaitKey, Say("old"), WaitKey, Say("new")]"#);
    take_errors();
    game.world().write_message(Key);
    assert_eq!(game.frames(1).log(), ["new", "after"]);
}

#[test]
fn a_script_is_skipped_before_it_has_loaded() {
    let (mut game, _folder) = game(&[("scene.ron", r#"[Fade(5, 300), Say("end")]"#)]);
    game.virtual_time().pause();
    let task = game.start(|| play_script("scene.ron", Stage));
    game.order(|commands| commands.skip(task));
    assert_eq!(game.play_out().log(), ["end"]);
    assert_eq!(game.world().resource::<Light>().0, 5.0);
}

#[test]
fn an_edit_between_two_rounds_disturbs_nothing_and_shows_in_the_next() {
    let (mut game, folder) = game(&[("scene.ron", r#"[Say("old")]"#)]);
    let rest = || {
        run_system_until(|mut keys: MessageReader<Key>, mut seen: Local<usize>| {
            *seen += keys.read().count();
            *seen > 0
        })
    };
    let rounds = move || seq((note("before"), repeat(2, seq((play_script("scene.ron", Stage), rest())))));
    game.order(|commands| _ = commands.start(rounds).hot_reload());
    assert_eq!(game.play_until(|game| game.world().resource::<Log>().0.len() > 1).log(), ["before", "old"]);
    edit(&mut game, &folder, "scene.ron", r#"[Say("new")]"#);
    assert!(game.frames(2).log().is_empty());
    game.world().write_message(Key);
    assert_eq!(game.frames(1).log(), ["new"]);
}

#[test]
fn an_acts_observer_sees_a_reloaded_task_live_on_and_end() {
    #[derive(Event, Clone)]
    struct Look;
    let (mut game, folder) = game(&[("scene.ron", r#"[Say("a"), WaitKey, Say("old")]"#)]);
    let task = game.order(|commands| commands.start(|| play_script("scene.ron", Stage)).hot_reload().handle());
    game.play_until(|game| !game.log().is_empty());
    game.0.add_observer(move |_: On<Look>, tasks: Tasks, mut log: ResMut<Log>| {
        log.0.push(tasks.is_alive(&task).to_string());
    });
    edit(&mut game, &folder, "scene.ron", r#"[Say("a"), WaitKey, Say("b")]"#);
    game.start(seq((trigger_event(Look), wait_ticks(1), trigger_event(Look))));
    game.world().write_message(Key);
    assert_eq!(game.frames(2).log(), ["true", "b", "false"]);
}
