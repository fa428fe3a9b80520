//! Loading a script again when one of its files is saved.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::error::{ErrorKind, ScriptError};
use crate::folder;
use crate::loader::Loader;
use crate::script::Script;
use crate::vocabulary::Vocabulary;

/// An editor saves in several steps, and this lets most finish.
const SETTLING: Duration = Duration::from_millis(50);

/// Links may go round. Linux follows no more than this many.
const LINKS: usize = 40;

/// Watches a script's files, and loads it again when one changes.
///
/// It watches folders, not files, so a save by rename is seen like any other.
pub struct Watcher {
    folder: PathBuf,
    name: String,
    /// What the latest load read, whether or not it succeeded.
    seen: Vec<(String, Contents)>,
    alarm: Alarm,
}

type Contents = Result<Vec<u8>, String>;

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").field("folder", &self.folder).field("name", &self.name).finish_non_exhaustive()
    }
}

impl Watcher {
    /// Loads a script as [`Script::open`] does, and starts to watch it.
    pub fn open<V: Vocabulary>(folder: impl AsRef<Path>, name: &str) -> Result<(Self, Script<V>), ScriptError> {
        let mut watcher =
            Self { folder: folder.as_ref().into(), name: name.into(), seen: Vec::new(), alarm: Alarm::new(name)? };
        watcher.load().map(|script| (watcher, script))
    }

    /// The edited script, or what is wrong with it, once for each change. Call it once a frame.
    ///
    /// It never waits, and reads nothing until something has happened in a folder of the script.
    pub fn poll<V: Vocabulary>(&mut self) -> Option<Result<Script<V>, ScriptError>> {
        self.alarm.rang.get().filter(|rang| rang.elapsed() >= SETTLING)?;
        // A folder may have been replaced, so the watches are made anew.
        self.alarm = match Alarm::new(&self.name) {
            Ok(alarm) => alarm,
            Err(error) => return Some(Err(error)),
        };
        let is_same = self.seen.iter().all(|(name, contents)| self.alarm.read(&self.folder, name) == *contents);
        (!is_same).then(|| self.load())
    }

    fn load<V: Vocabulary>(&mut self) -> Result<Script<V>, ScriptError> {
        self.seen.clear();
        Loader::in_folder(&self.folder, &self.name)?.read_all(|name| {
            let contents = self.alarm.read(&self.folder, name);
            self.seen.push((name.into(), contents.clone()));
            contents
        })
    }
}

/// Notes when something first happens near the files that it has read.
struct Alarm {
    watcher: RecommendedWatcher,
    watched: HashSet<PathBuf>,
    rang: Arc<OnceLock<Instant>>,
}

impl Alarm {
    fn new(name: &str) -> Result<Self, ScriptError> {
        let rang = Arc::new(OnceLock::new());
        let bell = rang.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Our own reads are events too. An error may mean that some were lost.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                bell.get_or_init(Instant::now);
            }
        });
        match watcher {
            Ok(watcher) => Ok(Self { watcher, watched: HashSet::new(), rang }),
            Err(error) => {
                Err(ScriptError::of_file(ErrorKind::Unreadable, name, format!("cannot watch files: {error}")))
            }
        }
    }

    /// Watches before it reads, so that no change falls between the two.
    fn read(&mut self, folder: &Path, name: &str) -> Contents {
        let folder = std::path::absolute(Path::new(".").join(folder)).map_err(|error| error.to_string())?;
        // A link's target may be in another folder, and be missing for the moment.
        let target = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        for path in std::iter::successors(Some(folder.join(name)), target).take(LINKS) {
            self.watch_way(&folder, &path)?;
        }
        folder::read(&folder, name).map_err(|error| error.to_string())
    }

    /// Every folder on the way to the file; and if the script folder has gone, the nearest that is left.
    fn watch_way(&mut self, folder: &Path, path: &Path) -> Result<(), String> {
        let mut way = Vec::new();
        for parent in path.ancestors().skip(1) {
            way.push(parent);
            if folder.starts_with(parent) && parent.is_dir() {
                break;
            }
        }
        way.into_iter().rev().try_for_each(|parent| self.watch(parent))
    }

    fn watch(&mut self, folder: &Path) -> Result<(), String> {
        if !self.watched.insert(folder.into()) {
            return Ok(());
        }
        match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
            Err(error) if folder.is_dir() => Err(format!("its folder cannot be watched: {error}")),
            _ => Ok(()),
        }
    }
}
