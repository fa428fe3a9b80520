//! A small game's opening in the terminal: a graph loads the assets on worker threads, and then a
//! cutscene plays while guards patrol.
//!
//! ```text
//! cargo run --release --example opening
//! cargo run --release --example opening -- --headless --fps 7 --skip-at 12.5
//! cargo run --release --example opening -- --headless --trace opening.json
//! ```
//!
//! The acts are in `loading.rs`, `cutscene.rs` and `patrol.rs`, and `play.rs` runs and skips them.
//! `saving.rs` saves and loads them.

mod assets;
mod cutscene;
mod draw;
mod game;
mod headless;
mod loading;
mod options;
mod patrol;
mod play;
#[cfg(feature = "serde")]
mod saving;
mod terminal;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use cuetree::BoxError;

use options::{Options, Request, USAGE};

fn main() -> ExitCode {
    let result = match options::parse(std::env::args_os().skip(1)) {
        Ok(Request::Play(options)) => play(&options),
        Ok(Request::Help) => writeln!(io::stdout(), "{USAGE}").map_err(BoxError::from),
        Err(error) => {
            eprintln!("error: {error}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    match result {
        Err(error) if !is_closed_pipe(&error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn play(options: &Options) -> Result<(), BoxError> {
    let is_headless = options.headless || !io::stdout().is_terminal() || !io::stdin().is_terminal();
    if options.save_at.is_some() || options.load.is_some() {
        #[cfg(feature = "serde")]
        return saving::run(
            options,
            (!is_headless).then(|| terminal::Screen::open(options.frame)).transpose()?,
            &mut io::stdout(),
        );
        #[cfg(not(feature = "serde"))]
        return Err("saves need the `serde` feature: run with --all-features".into());
    }
    if is_headless { headless::run(options, &mut io::stdout().lock()) } else { terminal::run(options) }
}

/// A reader such as `head` has seen all that it wants, which is no failure.
fn is_closed_pipe(error: &BoxError) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
