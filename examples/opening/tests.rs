//! The opening as a user meets it: from arguments and files to the lines it prints.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use cuetree::testing::{Failure, Rehearsal};
use textwrap::core::display_width;

use crate::cutscene::cutscene;
use crate::draw::{self, Size};
use crate::game::Game;
use crate::headless;
use crate::loading::{self, Loading};
use crate::options::{self, Request, SHIPPED_ASSETS};
use crate::play::{Play, start_patrols};

const FILES: [&str; 4] = ["title.txt", "map.txt", "patrols.txt", "dialogue.txt"];

/// What the opening prints, or its error.
fn run(arguments: &[&str]) -> Result<String, String> {
    let Request::Play(options) = options::parse(arguments).map_err(|error| error.to_string())? else {
        panic!("{arguments:?} asks for help");
    };
    let mut out = Vec::new();
    headless::run(&options, &mut out).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap())
}

/// A scratch copy of the shipped assets.
struct Folder(PathBuf);

impl Folder {
    fn new(test: &str) -> Self {
        let folder = Self(std::env::temp_dir().join(format!("cuetree-opening-{}-{test}", std::process::id())));
        fs::create_dir_all(&folder.0).unwrap();
        FILES.iter().for_each(|file| folder.rewrite(file, |text| text));
        folder
    }

    fn rewrite<T: AsRef<[u8]>>(&self, file: &str, change: impl FnOnce(String) -> T) {
        let shipped = fs::read_to_string(format!("{SHIPPED_ASSETS}/{file}")).unwrap().replace('\r', "");
        fs::write(self.0.join(file), change(shipped)).unwrap();
    }

    fn load(&self) -> Loading {
        let (mut scheduler, mut loading) = (loading::start(&self.0).unwrap(), Loading::default());
        while !scheduler.is_empty() {
            scheduler.tick(&mut loading, Duration::ZERO).unwrap();
        }
        loading
    }

    fn run(&self) -> Result<String, String> {
        run(&["--assets", self.0.to_str().unwrap()])
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

#[test]
fn a_full_play_takes_half_a_minute_and_ends_in_the_keep() {
    let played = run(&[]).unwrap();
    let times: Vec<f64> = played.lines().map(|line| line.split_once('\t').unwrap().0.parse().unwrap()).collect();
    assert!(times.is_sorted());
    assert!(played.starts_with("0.000\tthe cutscene starts\n"));
    assert!(played.contains("\n3.600\tBrann looks round at [64.0, 1.0]\n"));
    assert_eq!(
        played.lines().last().unwrap(),
        "31.000\tworld: hero [96.0, 5.0], camera [96.0, 5.0], light 1, gate 1, letter delivered, dialogue closed, \
         sound off, input free, Brann [66.0, 3.0], Odile [66.0, 7.0], Tam [77.0, 3.0]"
    );
}

#[test]
fn the_output_is_the_same_at_every_frame_rate() {
    for skip in [&[][..], &["--skip-at", "12.3"]] {
        let at = |fps| run(&[&["--fps", fps], skip].concat()).unwrap();
        let expected = at("60");
        for fps in ["0.01", "1", "7", "30", "59.94", "144", "1000"] {
            assert_eq!(at(fps), expected, "at {fps} fps with {skip:?}");
        }
    }
}

#[test]
fn a_skip_at_any_point_tells_the_same_story_and_ends_in_the_same_world() {
    let story = |output: String| {
        let is_story = |line: &&str| !line.contains("looks round") && !line.contains("\tsound: ");
        output.lines().filter(is_story).collect::<Vec<_>>().join("\n")
    };
    let played = story(run(&[]).unwrap());
    // Every step of the cutscene starts on a half second, so these hit each of them and its middle.
    let quarters = (0..=128).map(|quarter| f64::from(quarter) / 4.0);
    for seconds in quarters.chain([1e-9, 23.499_999_999, 30.999_999_999, 1e30]) {
        assert_eq!(story(run(&["--fps", "7", "--skip-at", &seconds.to_string()]).unwrap()), played, "at {seconds} s");
    }
}

#[test]
fn a_skip_leaves_out_the_sounds_and_does_not_move_the_patrols_on() {
    let (played, skipped) = (run(&[]).unwrap(), run(&["--skip-at", "1"]).unwrap());
    for effect in ["\tsound: ", "looks round"] {
        assert!(played.contains(effect) && !skipped.contains(effect), "{effect}");
    }
}

#[test]
fn a_missing_file_is_named() {
    for file in FILES {
        let folder = Folder::new("missing");
        fs::remove_file(folder.0.join(file)).unwrap();
        let error = folder.run().unwrap_err();
        assert!(error.contains(folder.0.join(file).to_str().unwrap()), "{error}");
    }
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    for (file, from, to, fault) in [
        ("title.txt", "T H E", "T\tH E", "line 4: a tab"),
        ("map.txt", "K", " ", "no mark `K`"),
        ("map.txt", "K", "S", "line 6: the mark `S` is used twice"),
        ("map.txt", "~", "川", "line 1: the tile '川' is not one column wide"),
        ("patrols.txt", "f e", "f z", "line 3: the map has no mark `z`"),
        ("patrols.txt", "f e", "", "line 3: expected `name = value`"),
        ("patrols.txt", "\n", " ", "no guards"),
        ("dialogue.txt", "road =", "# road =", "no line for the cue `road`"),
        ("dialogue.txt", "road =", "raod =", "line 3: `raod` is not one of the cues"),
        ("dialogue.txt", "road =", "night =", "line 3: the cue `night` is used twice"),
        ("dialogue.txt", "Wren:", "Wren", "line 3: expected `speaker: words`"),
        ("dialogue.txt", "Wren", "\x1b[2J", "line 3: '\\u{1b}' cannot be shown"),
    ] {
        let folder = Folder::new("bad");
        folder.rewrite(file, |text| text.replace(from, to));
        let error = folder.run().unwrap_err();
        assert!(error.contains(file) && error.contains(fault), "{error}");
    }

    let folder = Folder::new("latin-1");
    folder.rewrite("patrols.txt", |_| b"Ren\xe9 = a b");
    assert!(folder.run().unwrap_err().contains("save it as UTF-8"));
}

#[test]
fn files_saved_another_way_read_like_clean_ones() {
    let ways: [fn(String) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\n\n{}\n", text.replace('\n', " \t\n")).into(),
        |text| text.trim_end().replace('\n', "\r").into(),
    ];
    for way in ways {
        let folder = Folder::new("saved");
        let clean = folder.load().assets;
        FILES.iter().for_each(|file| folder.rewrite(file, way));
        let saved = folder.load().assets;
        assert_eq!((saved.title, saved.map.tiles), (clean.title, clean.map.tiles));
        assert_eq!(folder.run().unwrap(), run(&[]).unwrap());
    }
}

#[test]
fn other_scripts_come_through_unchanged() {
    let folder = Folder::new("scripts");
    folder.rewrite("dialogue.txt", |text| text.replace("Porter: ", "門番：").replace("Wren", "Рен"));
    folder.rewrite("patrols.txt", |text| text.replace("Odile", "ليلى"));
    let expected = run(&[]).unwrap().replace("Porter", "門番").replace("Wren", "Рен").replace("Odile", "ليلى");
    assert_eq!(folder.run().unwrap(), expected);
}

#[test]
fn a_bad_argument_is_named() {
    let rates = ["0", "-30", "NaN", "inf", "1e9", "fast"].map(|value| ["--fps", value]);
    let times = ["-1", "NaN", "1,5", ""].map(|value| ["--skip-at", value]);
    for [option, value] in rates.into_iter().chain(times) {
        let error = run(&[option, value]).unwrap_err();
        assert!(error.contains(option) && error.contains(&format!("`{value}`")), "{error}");
    }
}

#[test]
fn every_frame_fits_its_window() {
    let folder = Folder::new("windows");
    folder.rewrite("dialogue.txt", |text| text.replace("Stand where you are!", &"止まれ！".repeat(30)));
    folder.rewrite("patrols.txt", |text| text.replace("Brann", &"門番".repeat(30)));
    let loading = folder.load();
    let mut play = Play::new(&loading.assets, None);
    while !play.is_over() {
        play.tick(Duration::from_millis(700)).unwrap();
        for (columns, rows) in [(2, 0), (2, 1), (12, 3), (30, 8), (80, 24), (300, 90)] {
            let size = Size { columns, rows };
            let scene = |size| draw::scene(&play.game, play.progress(), size);
            for frame in
                [draw::loading(&loading, size), scene(size), draw::beside_tree(scene, &play.scheduler.inspect(), size)]
            {
                let widths = frame.iter().map(|row| row.iter().map(|(_, text)| display_width(text)).sum::<usize>());
                assert!(frame.len() == rows && widths.max().unwrap_or(0) <= columns, "{columns}x{rows}: {frame:?}");
            }
        }
    }
}

#[test]
fn the_cutscene_passes_the_test_kit() -> Result<(), Failure> {
    let assets = Folder::new("kit").load().assets;
    let rehearsal = Rehearsal::new(|stage| {
        start_patrols(stage.scheduler(), &assets);
        (Game::new(&assets), cutscene(&assets))
    });
    let rehearsal = rehearsal.frame_rate(4);
    let story = |game: &Game| (game.summary(), game.effects.clone());
    rehearsal.check_frame_rates([0.1, 7.0, 144.0], story)?;
    rehearsal.check_snapshots(story)?;
    rehearsal.check_skips(Game::summary)?;
    rehearsal.check_cancels(|game| !game.input_locked && game.line.is_none() && game.sound.is_none())?;
    Ok(())
}

#[test]
fn the_files_can_arrive_or_fail_in_any_order() -> Result<(), Failure> {
    let rehearsal = Rehearsal::new(|_| (Loading::default(), loading::load_all(SHIPPED_ASSETS.as_ref()).unwrap()));
    let done = rehearsal.explore(|end| match end.errors {
        [] => end.failed.is_empty() && end.world.progress == 1.0 && end.world.assets.routes.len() == 3,
        [error] => end.world.progress < 1.0 && end.failed.iter().any(|file| error.to_string().contains(file.as_str())),
        _ => false,
    })?;
    assert!(done.is_exhaustive, "{done}");
    Ok(())
}

#[test]
fn a_trace_has_the_loads_and_the_cutscene_and_is_written_after_a_failure_too() {
    let folder = Folder::new("trace");
    let file = folder.0.join("trace.json");
    let traced = || {
        let printed = run(&["--assets", folder.0.to_str().unwrap(), "--trace", file.to_str().unwrap()]);
        let trace: serde_json::Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        (printed, trace["traceEvents"].as_array().unwrap().clone())
    };
    let (printed, events) = traced();
    assert_eq!(printed, run(&[]));
    let parley = events.iter().find(|event| event["name"] == "parley").unwrap();
    assert_eq!((parley["ts"].as_f64(), parley["dur"].as_f64()), (Some(10.5e6), Some(11.5e6)));

    fs::remove_file(folder.0.join("map.txt")).unwrap();
    let (printed, events) = traced();
    assert!(
        printed.is_err() && events.iter().any(|event| event["name"] == "map" && event["args"]["outcome"] == "Failed")
    );
    assert!(run(&["--trace", folder.0.to_str().unwrap()]).unwrap_err().starts_with("cannot write the trace to"));
}

#[test]
fn the_live_tree_stands_beside_the_scene() {
    let mut play = Play::new(&Folder::new("tree").load().assets, None);
    play.tick(Duration::from_secs(12)).unwrap();
    let scene = |size| draw::scene(&play.game, play.progress(), size);
    let rows = draw::beside_tree(scene, &play.scheduler.inspect(), Size { columns: 120, rows: 30 });
    let screen: String = rows.iter().flatten().map(|(_, text)| text.as_str()).collect();
    assert!(["@", "parley: running for 1.5s", "Brann: running"].iter().all(|part| screen.contains(part)), "{screen}");
}

#[cfg(feature = "serde")]
#[test]
fn the_halves_around_a_save_join_up_to_the_full_play() {
    let folder = Folder::new("saves");
    let file = folder.0.join("save.json");
    let half = |arguments: &[&str]| {
        let Ok(Request::Play(options)) = options::parse([arguments, &[file.to_str().unwrap()]].concat()) else {
            panic!()
        };
        let mut out = Vec::new();
        crate::saving::run(&options, None, &mut out).map(|()| String::from_utf8(out).unwrap())
    };
    let whole = run(&[]).unwrap();
    for seconds in (0..46).map(|step| (f64::from(step) * 0.75).to_string()) {
        let first = half(&["--fps", "7", "--save-at", &seconds]).unwrap();
        assert_eq!(first + &half(&["--fps", "31", "--load"]).unwrap(), whole, "saved at {seconds}");
    }
    fs::write(&file, &fs::read(&file).unwrap()[..200]).unwrap();
    assert!(half(&["--load"]).unwrap_err().to_string().contains("save.json: EOF while parsing"));
}
