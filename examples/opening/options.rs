//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use lexopt::prelude::*;

pub const USAGE: &str = "\
Usage: opening [--assets DIR] [--headless] [--fps N] [--skip-at SECONDS] [--trace FILE]
               [--save-at SECONDS FILE] [--load FILE]

  --assets DIR       read title.txt, map.txt, patrols.txt and dialogue.txt from DIR
  --headless         run on virtual time and print the effects, as with no terminal
  --fps N            frames a second, from 0.01 to 100000 (default 60)
  --skip-at SECONDS  skip the cutscene this long after its start
  --trace FILE       write a trace of the run, to open in Perfetto
  --save-at SECONDS FILE
                     stop this long after the start, and save there (needs --all-features)
  --load FILE        go on from a save (needs --all-features)
  -h, --help         print this

Keys: S, Space or Enter skips; T shows the live tree; Q, Esc or Ctrl-C quits.";

pub const SHIPPED_ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/opening/assets");

pub enum Request {
    Play(Options),
    Help,
}

pub struct Options {
    pub assets: PathBuf,
    pub headless: bool,
    pub frame: Duration,
    pub skip_at: Option<Duration>,
    pub trace: Option<PathBuf>,
    pub save_at: Option<(Duration, PathBuf)>,
    pub load: Option<PathBuf>,
}

pub fn parse(arguments: impl IntoIterator<Item: Into<OsString>>) -> Result<Request, lexopt::Error> {
    let mut options = Options {
        assets: SHIPPED_ASSETS.into(),
        headless: false,
        frame: Duration::from_secs(1) / 60,
        skip_at: None,
        trace: None,
        save_at: None,
        load: None,
    };
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Long("assets") => options.assets = parser.value()?.into(),
            Long("headless") => options.headless = true,
            Long("fps") => options.frame = frame_length(&parser.value()?.string()?)?,
            Long("skip-at") => options.skip_at = Some(skip_time(&parser.value()?.string()?)?),
            Long("trace") => options.trace = Some(parser.value()?.into()),
            Long("save-at") => {
                options.save_at = Some((time("--save-at", &parser.value()?.string()?)?, parser.value()?.into()))
            }
            Long("load") => options.load = Some(parser.value()?.into()),
            Short('h') | Long("help") => return Ok(Request::Help),
            _ => return Err(argument.unexpected()),
        }
    }
    Ok(Request::Play(options))
}

pub fn frame_length(fps: &str) -> Result<Duration, String> {
    match fps.parse::<f64>() {
        Ok(rate @ 0.01..=100_000.0) => Ok(Duration::from_secs_f64(rate.recip())),
        _ => Err(format!("--fps takes a number from 0.01 to 100000, not `{fps}`")),
    }
}

pub fn skip_time(seconds: &str) -> Result<Duration, String> {
    time("--skip-at", seconds)
}

fn time(option: &str, seconds: &str) -> Result<Duration, String> {
    match seconds.parse::<f64>() {
        // A time too long for a `Duration` is never reached, like any other past the end.
        Ok(time @ 0.0..) => Ok(Duration::try_from_secs_f64(time).unwrap_or(Duration::MAX)),
        _ => Err(format!("{option} takes a number of seconds, 0 or more, not `{seconds}`")),
    }
}
