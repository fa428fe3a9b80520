//! Playing a script, on virtual time or in the terminal.

use std::io::Write;
use std::time::Duration;

use cuetree::BoxError;
use cuetree_script::Script;

use crate::draw;
use crate::play::Play;
use crate::request::Request;
use crate::stage::Stage;
use crate::terminal::{LINGER, Next, Screen};

/// A script may loop for ever, or wait for a signal that nothing here sends.
const LONGEST_HEADLESS: Duration = Duration::from_secs(60 * 60);

pub fn run(request: &Request, stage: &Stage, out: &mut impl Write) -> Result<(), BoxError> {
    let (folder, name) = request.locate(&request.files[0])?;
    let mut play = Play::of(Script::open(folder, &name)?.act(stage)?, &stage.0, request.skip_at);
    if request.headless {
        let result = headless(&mut play, request.frame);
        play.game.write_effects(out)?;
        return result;
    }
    in_terminal(&mut play, Screen::open(request.frame)?)?;
    if play.is_over() {
        writeln!(out, "{}", play.game.summary())?;
    }
    Ok(())
}

fn headless(play: &mut Play, frame: Duration) -> Result<(), BoxError> {
    while !play.is_over() {
        if play.scheduler.now() >= LONGEST_HEADLESS {
            return Err("the script has not ended after an hour of game time".into());
        }
        play.tick(frame)?;
    }
    Ok(())
}

fn in_terminal(play: &mut Play, mut screen: Screen) -> Result<(), BoxError> {
    let mut lingered = Duration::ZERO;
    while lingered < LINGER {
        let next = screen.frame(|size| draw::scene(&play.game, play.progress(), size))?;
        if let Next::Tick(dt) = next {
            if play.is_over() { lingered += dt } else { play.tick(dt)? }
        } else if let Next::Skip = next {
            play.skip()?;
        } else if let Next::Quit = next {
            break;
        }
    }
    Ok(())
}
