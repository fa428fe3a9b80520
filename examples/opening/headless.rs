//! Playing on virtual time, and printing one `seconds<TAB>effect` line for each effect.

use std::io::Write;

use cuetree::BoxError;

use crate::loading;
use crate::options::Options;
use crate::play::{Play, Recording};

pub fn run(options: &Options, out: &mut impl Write) -> Result<(), BoxError> {
    let mut recording = Recording::start(options.trace.as_deref())?;
    let mut scheduler = loading::start(&options.assets)?;
    recording.watch(&mut scheduler);
    let assets = loading::run(&mut scheduler, options.frame);
    recording.write("loading", &scheduler)?;

    let mut play = Play::new(&assets?, options.skip_at);
    recording.watch(&mut play.scheduler);
    let mut played = Ok(());
    while !play.is_over() && played.is_ok() {
        played = play.tick(options.frame);
    }
    recording.write("cutscene", &play.scheduler)?;
    played?;
    Ok(play.game.write_effects(out)?)
}
