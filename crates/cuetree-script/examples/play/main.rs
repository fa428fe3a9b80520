//! Plays a script file in the `opening` example's game, or checks some.
//!
//! ```text
//! cargo run --release -p cuetree-script --all-features --example play
//! cargo run --release -p cuetree-script --all-features --example play -- --watch my.ron
//! cargo run --release -p cuetree-script --all-features --example play -- --check my.ron
//! ```
//!
//! The game's verbs are in `stage.rs`, and the cutscene is `scripts/opening.ron`. `show.rs` reloads it.

mod request;
mod show;
mod stage;
#[cfg(test)]
mod tests;

/// The game is the `opening` example's own, of which this uses only a part.
#[allow(dead_code)]
#[path = "../../../../examples/opening"]
mod opening {
    pub mod assets;
    pub mod cutscene;
    pub mod draw;
    pub mod game;
    pub mod loading;
    pub mod options;
    pub mod patrol;
    pub mod play;
    pub mod terminal;
}

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use cuetree::BoxError;
use cuetree_script::ScriptError;

use opening::*;
use request::{Request, USAGE};

fn main() -> ExitCode {
    let mut request = match request::parse(std::env::args_os().skip(1)) {
        Ok(request) => request,
        Err(error) => {
            eprintln!("error: {error}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    request.headless |= !io::stdout().is_terminal() || !io::stdin().is_terminal();
    match run(&request, &mut io::stdout()) {
        Ok(()) => ExitCode::SUCCESS,
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}", report(&error));
            ExitCode::FAILURE
        }
    }
}

fn report(error: &BoxError) -> String {
    if error.is::<ScriptError>() { error.to_string() } else { format!("error: {error}") }
}

fn run(request: &Request, out: &mut impl Write) -> Result<(), BoxError> {
    if request.help {
        return Ok(writeln!(out, "{USAGE}")?);
    }
    let stage = stage::Stage(loading::finish(&request.assets, request.frame)?.into());
    if request.check { check(request, &stage) } else { show::run(request, &stage, out) }
}

/// Reports on every file, not only the first that is wrong.
fn check(request: &Request, stage: &stage::Stage) -> Result<(), BoxError> {
    let mut wrong = 0;
    for file in &request.files {
        let check = || -> Result<(), BoxError> {
            let (folder, name) = request.locate(file)?;
            Ok(cuetree_script::Script::open(folder, &name)?.act(stage).map(drop)?)
        };
        match check() {
            Ok(()) => eprintln!("ok: {}", file.display()),
            Err(error) => {
                wrong += 1;
                eprintln!("{}\n", report(&error));
            }
        }
    }
    if wrong == 0 { Ok(()) } else { Err(format!("{wrong} of {} files refused", request.files.len()).into()) }
}
