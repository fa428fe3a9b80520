//! The opening's game and script file, drawn by macroquad on generated land.

mod land;
mod panels;
mod preparing;
mod scene;
mod session;
#[path = "../../../crates/cuetree-script/examples/play/stage.rs"]
mod stage;

/// The game is the `opening` example's own, of which this uses only a part.
#[allow(dead_code)]
#[path = "../../opening"]
mod opening {
    pub mod assets;
    pub mod cutscene;
    pub mod game;
    pub mod loading;
    pub mod patrol;
    pub mod play;
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engines.md")]
mod manual {}

use std::path::PathBuf;
use std::time::Duration;

use cuetree::BoxError;
use lexopt::prelude::*;
use macroquad::prelude::*;

use opening::*;
use preparing::Preparing;
use session::Session;

pub const USAGE: &str = "\
Plays the opening in a window.

Keys: S skips, P pauses, holding R rewinds, T shows the live tree, Q quits.

Usage: cuetree-window [OPTIONS] [SCRIPT]

  SCRIPT         a script file; the default is the opening's
  --seed N       generates other land
  --skip         skips at once, prints the world, and quits
  -h, --help     prints this";

/// After a hitch, such as a drag of the window, the scene goes on from where it was.
const LONGEST_FRAME: f32 = 0.25;
const REWIND_SPEED: u32 = 3;

pub struct Options {
    pub help: bool,
    script: PathBuf,
    assets: PathBuf,
    seed: u64,
    skip: bool,
}

impl Default for Options {
    fn default() -> Self {
        let root = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
        let script = root.join("crates/cuetree-script/examples/play/scripts/opening.ron");
        Self { help: false, script, assets: root.join("examples/opening/assets"), seed: 1, skip: false }
    }
}

impl Options {
    pub fn parse() -> Result<Self, lexopt::Error> {
        let (mut options, mut parser, mut script) = (Self::default(), lexopt::Parser::from_env(), None);
        while let Some(argument) = parser.next()? {
            match argument {
                Short('h') | Long("help") => options.help = true,
                Long("seed") => options.seed = parser.value()?.parse()?,
                Long("skip") => options.skip = true,
                Value(path) if script.is_none() => script = Some(path.into()),
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(Self { script: script.unwrap_or(options.script), ..options })
    }
}

pub fn window() -> Conf {
    Conf { window_title: "The Letter".into(), window_width: 960, window_height: 540, ..Conf::default() }
}

fn frame_time() -> Duration {
    Duration::from_secs_f32(get_frame_time().clamp(0.0, LONGEST_FRAME))
}

fn wants_to_quit() -> bool {
    is_key_pressed(KeyCode::Q) || is_key_pressed(KeyCode::Escape)
}

pub async fn run(options: Options) -> Result<(), BoxError> {
    let (mut preparing, mut wants_skip) = (Preparing::new(&options)?, options.skip);
    let (play, land) = loop {
        if wants_to_quit() {
            return Ok(());
        }
        // A load cannot be skipped, so the key counts for the cutscene.
        wants_skip |= is_key_pressed(KeyCode::S);
        if let Some(ready) = preparing.tick(frame_time())? {
            break ready;
        }
        panels::loading(preparing.progress(), preparing.land());
        next_frame().await;
    };

    let (mut session, mut is_paused, mut shows_tree) = (Session::new(play), false, false);
    while !wants_to_quit() {
        is_paused ^= is_key_pressed(KeyCode::P) || is_key_pressed(KeyCode::Space);
        shows_tree ^= is_key_pressed(KeyCode::T);
        if std::mem::take(&mut wants_skip) || is_key_pressed(KeyCode::S) {
            session.skip()?;
        }
        let status = if is_key_down(KeyCode::R) || is_key_down(KeyCode::Left) {
            session.rewind(frame_time() * REWIND_SPEED);
            "REWIND"
        } else if is_paused {
            "PAUSED"
        } else if session.play.is_over() {
            "THE END"
        } else {
            session.tick(frame_time())?;
            ""
        };

        scene::draw(&session.play.game, &land);
        panels::dialogue(&session.play.game);
        panels::status(session.play.progress(), status);
        if shows_tree {
            panels::live_tree(&session.play.scheduler.inspect().to_string());
        }
        next_frame().await;
        if options.skip {
            break;
        }
    }
    println!("{}", session.play.game.summary());
    Ok(())
}
