//! Playing on virtual time, and printing one `seconds<TAB>effect` line for each effect.

use std::io::Write;

use cuetree::BoxError;

use crate::loading;
use crate::options::Options;
use crate::play::Play;

pub fn run(options: &Options, out: &mut impl Write) -> Result<(), BoxError> {
    let mut play = Play::new(&loading::finish(&options.assets, options.frame)?, options.skip_at);
    while !play.is_over() {
        play.tick(options.frame)?;
    }
    Ok(play.game.write_effects(out)?)
}
