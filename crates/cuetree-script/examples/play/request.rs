//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lexopt::prelude::*;

use crate::options::{frame_length, skip_time};

pub const USAGE: &str = "\
Usage: play [OPTIONS] [FILE]     play a script (default: the opening)
       play --check FILE...      check scripts, and fail if any is wrong

  --watch            go on in the edited script each time that a file of it is saved;
                     with --headless too, it then plays in real time
  --headless         run on virtual time and print the effects, as with no terminal
  --fps N            frames a second, from 0.01 to 100000 (default 60)
  --skip-at SECONDS  skip the cutscene this long after its start
  --folder DIR       the script folder, which calls cannot leave (default: FILE's own)
  --assets DIR       read the map, the patrols and the dialogue from DIR
  -h, --help         print this

Keys: S, Space or Enter skips; T shows the live tree; Q, Esc or Ctrl-C quits.";

pub const OPENING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/play/scripts/opening.ron");
const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/opening/assets");

#[derive(Default)]
pub struct Request {
    /// There is at least one.
    pub files: Vec<PathBuf>,
    pub folder: Option<PathBuf>,
    pub assets: PathBuf,
    pub frame: Duration,
    pub skip_at: Option<Duration>,
    pub headless: bool,
    pub watch: bool,
    pub check: bool,
    pub help: bool,
}

pub fn parse(arguments: impl IntoIterator<Item: Into<OsString>>) -> Result<Request, lexopt::Error> {
    let mut request = Request { assets: ASSETS.into(), frame: Duration::from_secs(1) / 60, ..Request::default() };
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Value(file) => request.files.push(file.into()),
            Long("folder") => request.folder = Some(parser.value()?.into()),
            Long("assets") => request.assets = parser.value()?.into(),
            Long("fps") => request.frame = frame_length(&parser.value()?.string()?)?,
            Long("skip-at") => request.skip_at = Some(skip_time(&parser.value()?.string()?)?),
            Long("headless") => request.headless = true,
            Long("watch") => request.watch = true,
            Long("check") => request.check = true,
            Short('h') | Long("help") => request.help = true,
            _ => return Err(argument.unexpected()),
        }
    }
    match (request.files.len(), request.check) {
        (_, true) if request.watch => return Err("--check and --watch cannot be used together".into()),
        (0, true) => return Err("--check needs a file".into()),
        (0, false) => request.files.push(OPENING.into()),
        (2.., false) => return Err("only one file can be played".into()),
        _ => {}
    }
    Ok(request)
}

impl Request {
    /// The script folder, and the name of `file` in it.
    pub fn locate(&self, file: &Path) -> Result<(PathBuf, String), String> {
        let (Some(parent), Some(name)) = (file.parent(), file.file_name()) else {
            return Err(format!("`{}` is not a file", file.display()));
        };
        let folder = self.folder.as_deref().unwrap_or(parent);
        let real = |path: &Path| {
            Path::new(".")
                .join(path)
                .canonicalize()
                .map_err(|error| format!("cannot read `{}`: {error}", path.display()))
        };
        match real(parent)?.join(name).strip_prefix(real(folder)?).map(Path::to_str) {
            Ok(Some(name)) => Ok((folder.into(), name.into())),
            Ok(None) => Err(format!("the name of `{}` is not Unicode", file.display())),
            Err(_) => Err(format!("`{}` is not in the script folder `{}`", file.display(), folder.display())),
        }
    }
}
