//! Playing on virtual time, and printing one `seconds<TAB>effect` line for each effect.

use std::io::Write;
use std::time::Duration;

use cuetree::BoxError;

use crate::loading::{self, Loading};
use crate::options::Options;
use crate::play::Play;

pub fn run(options: &Options, out: &mut impl Write) -> Result<(), BoxError> {
    let (mut scheduler, mut loading) = (loading::start(&options.assets)?, Loading::default());
    while !scheduler.is_empty() {
        scheduler.tick(&mut loading, options.frame)?;
        // Files take real time, and their workers need the core more than this loop does.
        std::thread::yield_now();
    }

    let mut play = Play::new(&loading.assets, options.skip_at);
    while !play.is_over() {
        play.tick(options.frame)?;
    }

    let end = play.game.effects.last().map_or(Duration::ZERO, |&(time, _)| time);
    for (time, effect) in play.game.effects.iter().chain([&(end, play.game.summary())]) {
        writeln!(out, "{:.3}\t{effect}", time.as_secs_f64())?;
    }
    Ok(out.flush()?)
}
