//! The example as a user meets it: from arguments and files to the lines it prints.

use std::fs;
use std::time::Duration;

use crate::play::Play;
use crate::show::Show;
use crate::{loading, request};

const TICK: Duration = Duration::from_secs(1);

fn run(arguments: &[&str]) -> Result<String, String> {
    let request = request::parse(arguments.iter().chain(&["--headless"])).map_err(|error| error.to_string())?;
    let mut out = Vec::new();
    crate::run(&request, &mut out).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap())
}

/// What the `opening` example prints, whose cutscene is written in Rust.
fn compiled(arguments: &[&str]) -> String {
    let request = request::parse(arguments).unwrap();
    let mut play = Play::new(&loading::finish(&request.assets, request.frame).unwrap(), request.skip_at);
    while !play.is_over() {
        play.tick(request.frame).unwrap();
    }
    let mut out = Vec::new();
    play.game.write_effects(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn the_file_prints_what_the_compiled_cutscene_does_at_any_frame_rate() {
    let expected = compiled(&[]);
    assert!(expected.contains("31.000\tthe cutscene ends"), "{expected}");
    for fps in ["0.1", "7", "60", "144"] {
        assert_eq!(run(&["--fps", fps]).unwrap(), expected);
    }
}

#[test]
fn the_file_skips_as_the_compiled_cutscene_does() {
    for time in ["0", "4.5", "10.9", "22", "25.25"] {
        assert_eq!(run(&["--skip-at", time]).unwrap(), compiled(&["--skip-at", time]));
    }
}

#[test]
fn a_check_counts_every_wrong_file() {
    let folder = tempfile::tempdir().unwrap();
    let [good, unknown_cue, missing] = ["good", "cue", "missing"].map(|name| folder.path().join(name));
    fs::write(&good, "[FadeIn]").unwrap();
    fs::write(&unknown_cue, r#"[Say("hello")]"#).unwrap();
    let [good, unknown_cue, missing] = [&good, &unknown_cue, &missing].map(|path| path.to_str().unwrap());

    assert_eq!(run(&["--check", good, request::OPENING]), Ok(String::new()));
    assert_eq!(run(&["--check", unknown_cue, good, missing]), Err("2 of 3 files refused".into()));
    assert!(run(&[unknown_cue]).unwrap_err().contains(r#"the dialogue has no cue "hello""#));
}

#[test]
fn a_call_reaches_a_parent_folder_only_inside_the_script_folder() {
    let folder = tempfile::tempdir().unwrap();
    let scene = folder.path().join("act1/scene.ron");
    fs::create_dir(scene.parent().unwrap()).unwrap();
    fs::write(&scene, r#"[Call("../bow.ron")]"#).unwrap();
    fs::write(folder.path().join("bow.ron"), r#"[Note("a bow")]"#).unwrap();

    let (scene, folder) = (scene.to_str().unwrap(), folder.path().to_str().unwrap());
    assert!(run(&[scene]).unwrap_err().contains("leaves the script folder"));
    assert!(run(&[scene, "--folder", folder]).unwrap().starts_with("0.000\ta bow\n"));
    assert!(run(&[scene, "--folder", &format!("{folder}/act1/..")]).unwrap().starts_with("0.000\ta bow\n"));
}

#[test]
fn a_script_that_never_ends_is_stopped() {
    let file = tempfile::Builder::new().tempfile().unwrap();
    fs::write(&file, r#"[WaitSignal("never")]"#).unwrap();
    assert!(run(&[file.path().to_str().unwrap(), "--fps", "0.1"]).unwrap_err().contains("has not ended"));
}

#[test]
fn a_watched_script_outlives_a_broken_edit_and_goes_on_in_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("scene.ron");
    let scene = |pause: u32, end: &str| format!(r#"[Note("start"), Step("pause", Wait({pause})), Note({end:?})]"#);
    fs::write(&file, scene(30, "old end")).unwrap();

    let request = request::parse([file.to_str().unwrap(), "--watch"]).unwrap();
    let stage = crate::stage::Stage(loading::finish(&request.assets, TICK).unwrap().into());
    let mut show = Show::open(&request, &stage).unwrap();
    let mut save = |text: &str| {
        show.play.tick(TICK).unwrap();
        fs::write(&file, text).unwrap();
        let polls = (0..2000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
        polls.filter_map(|_| show.reload().transpose()).next().expect("the edit was not noticed")
    };
    assert!(save("[Note(").is_err());
    assert!(save(r#"[Say("no such cue")]"#).is_err());
    assert_eq!(save(&scene(4, "new end")).unwrap(), "reloaded");
    show.play.tick(TICK).unwrap();

    let story = show.play.game.effects.iter().filter(|effect| !effect.1.contains("looks round"));
    assert!(story.eq(&[(Duration::ZERO, "start".into()), (4 * TICK, "new end".into())]));
}

#[test]
fn the_guide_shows_the_file_as_it_is() {
    let [guide, file] = [include_str!("../../../../docs/scripts.md"), include_str!("scripts/opening.ron")];
    assert!(guide.contains(file));
}
