//! Plays the opening's script file without a screen, and then tries all that uses a thread or a clock on
//! other targets. The report is the same natively and as WebAssembly.
//!
//! ```text
//! cargo run --bin native
//! cargo build --lib --target wasm32-unknown-unknown
//! node run.mjs target/wasm32-unknown-unknown/debug/cuetree_browser.wasm
//! ```

#[cfg(target_family = "wasm")]
mod host;
mod platform;
#[path = "../../../crates/cuetree-script/examples/play/stage.rs"]
mod stage;

/// The game is the `opening` example's own, of which this uses only a part.
#[allow(dead_code)]
#[path = "../../opening"]
mod opening {
    pub mod assets;
    pub mod cutscene;
    pub mod game;
    pub mod patrol;
    pub mod play;
}

use std::io::Write;

use cuetree::prelude::*;
use cuetree_script::Script;

use opening::assets::{Assets, Lines};
use opening::*;

const SCRIPT: &str = include_str!("../../../crates/cuetree-script/examples/play/scripts/opening.ron");

pub fn report(out: &mut impl Write) -> Result<(), BoxError> {
    let stage = stage::Stage(built_in_assets()?.into());
    let script = Script::parse("opening.ron", SCRIPT)?;
    for (fps, skip_at) in [(60, None), (7, None), (60, Some(Duration::from_secs(9)))] {
        writeln!(out, "# {fps} frames a second, skipped at {skip_at:?}")?;
        let mut play = play::Play::of(script.act(&stage)?, &stage.0, skip_at);
        while !play.is_over() {
            play.tick(Duration::from_secs(1) / fps)?;
            // Where the eased tweens stand, to the last bit.
            if fps == 7 {
                writeln!(out, "{:?} {}", play.game.camera, play.game.light)?;
            }
        }
        play.game.write_effects(out)?;
    }
    look_inside(play::Play::of(script.act(&stage)?, &stage.0, None), out)?;
    platform::report(out)
}

/// The live tree and the trace, across a rollback.
fn look_inside(mut play: play::Play, out: &mut impl Write) -> Result<(), BoxError> {
    play.scheduler.start_trace(1000);
    play.tick(Duration::from_secs(6))?;
    let (snapshot, game) = (play.scheduler.snapshot()?, play.game.clone());
    play.tick(Duration::from_secs(9))?;
    play.scheduler.restore(&snapshot);
    play.game = game;
    play.tick(Duration::from_secs(1))?;
    writeln!(out, "# after a rollback\n{}", play.scheduler.inspect())?;
    play.scheduler.trace().write_json(&mut *out)?;
    Ok(writeln!(out)?)
}

/// A browser has no files.
fn built_in_assets() -> Result<Assets, assets::AssetError> {
    let lines = |text: &str| -> Lines { (1..).zip(text.lines().map(String::from)).collect() };
    let map = assets::map(&lines(include_str!("../../opening/assets/map.txt")))?;
    Ok(Assets {
        title: Vec::new(),
        routes: assets::routes(&lines(include_str!("../../opening/assets/patrols.txt")), &map)?,
        dialogue: assets::dialogue(&lines(include_str!("../../opening/assets/dialogue.txt")))?,
        map,
    })
}
