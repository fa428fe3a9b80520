//! Gathering a script's files.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use cuetree::BoxError;

use crate::error::{ErrorKind, Problem, ScriptError};
use crate::script::Script;
use crate::source::Source;
use crate::tree::{File, Word};
use crate::vocabulary::Vocabulary;
use crate::{limits, measure, path, read};

/// Loads a script one file at a time, and leaves the reading to you, so that it may be async.
///
/// ```
/// use cuetree::BoxError;
/// use cuetree_script::{Loader, Script, ScriptError, Vocabulary};
///
/// async fn fetch(name: &str) -> Result<Vec<u8>, BoxError> { Err(format!("no route to {name}").into()) }
///
/// async fn load<V: Vocabulary>(name: &str) -> Result<Script<V>, ScriptError> {
///     let mut loader = Loader::new(name)?;
///     while let Some(name) = loader.wanted() {
///         let bytes = fetch(name).await;
///         loader = loader.supply(bytes)?;
///     }
///     loader.finish()
/// }
/// ```
pub struct Loader<V: Vocabulary> {
    /// Only for the paths that errors show.
    folder: PathBuf,
    /// Every file known so far. The first ones have been read, and are in `files`.
    known: Vec<Known>,
    numbers: HashMap<String, usize>,
    files: Vec<File<V>>,
    bytes: usize,
}

struct Known {
    name: String,
    /// The first call to it, and the file that the call is in.
    call: Option<(usize, Word)>,
}

impl<V: Vocabulary> fmt::Debug for Loader<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("wanted", &self.wanted()).finish_non_exhaustive()
    }
}

impl<V: Vocabulary> Loader<V> {
    /// Starts on the file `name`, which is a path from the script folder.
    pub fn new(name: &str) -> Result<Self, ScriptError> {
        Self::in_folder(Path::new(""), name)
    }

    pub(crate) fn in_folder(folder: &Path, name: &str) -> Result<Self, ScriptError> {
        let name = path::resolve("", name).map_err(|fault| ScriptError::of_file(ErrorKind::BadPath, name, fault))?;
        let numbers = HashMap::from([(name.clone(), 0)]);
        Ok(Self {
            folder: folder.into(),
            known: vec![Known { name, call: None }],
            numbers,
            files: Vec::new(),
            bytes: 0,
        })
    }

    /// The next file to read, or `None` when there are no more. Each is asked for once.
    ///
    /// It is a path from the script folder with `/` between its parts, none of which is `.` or `..`.
    pub fn wanted(&self) -> Option<&str> {
        self.known.get(self.files.len()).map(|known| &*known.name)
    }

    /// Takes the bytes of the [`wanted`](Self::wanted) file, or the reason that there are none.
    ///
    /// # Panics
    ///
    /// If no file is wanted.
    pub fn supply(mut self, bytes: Result<impl AsRef<[u8]>, impl Into<BoxError>>) -> Result<Self, ScriptError> {
        let name = self.wanted().expect("a loader takes only the files that it wants").to_owned();
        let path = self.folder.join(&name).display().to_string();
        let bytes = bytes
            .map_err(|error| self.refuse(ErrorKind::Unreadable, format!("cannot read `{path}`: {}", error.into())))?;

        self.bytes += bytes.as_ref().len();
        if self.bytes > limits::BYTES {
            let message = format!("`{path}` takes the script past the limit of {} MiB", limits::BYTES >> 20);
            return Err(self.refuse(ErrorKind::Limit, message));
        }

        let mut file = read::file(Source::decode(name, path, bytes.as_ref())?)?;
        for call in &mut file.calls {
            call.file = *self.numbers.entry(call.name.clone()).or_insert_with(|| {
                self.known.push(Known { name: call.name.clone(), call: Some((self.files.len(), call.word)) });
                self.known.len() - 1
            });
            if self.known.len() > limits::FILES {
                let message = format!("this call takes the script past the limit of {} files", limits::FILES);
                return Err(Problem::new(ErrorKind::Limit, call.word.span(), message).within(&file.source));
            }
        }
        self.files.push(file);
        Ok(self)
    }

    /// Checks the script as a whole: for cycles of calls, and against the limits.
    ///
    /// # Panics
    ///
    /// If a file is still wanted.
    pub fn finish(self) -> Result<Script<V>, ScriptError> {
        assert!(self.wanted().is_none(), "a loader needs every file that it wants");
        measure::check(&self.files)?;
        Ok(Script::new(self.files))
    }

    pub(crate) fn read_all<B: AsRef<[u8]>, E: Into<BoxError>>(
        mut self,
        mut read: impl FnMut(&str) -> Result<B, E>,
    ) -> Result<Script<V>, ScriptError> {
        while let Some(bytes) = self.wanted().map(&mut read) {
            self = self.supply(bytes)?;
        }
        self.finish()
    }

    /// An error about the wanted file, at the call to it.
    fn refuse(&self, kind: ErrorKind, message: String) -> ScriptError {
        let Known { name, call } = &self.known[self.files.len()];
        match *call {
            Some((caller, word)) => Problem::new(kind, word.span(), message).within(&self.files[caller].source),
            None => ScriptError::of_file(kind, name, message),
        }
    }
}
