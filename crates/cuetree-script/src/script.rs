//! A script that has been read and checked.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use cuetree::{Act, BoxError};

use crate::error::ScriptError;
use crate::loader::Loader;
use crate::tree::File;
use crate::vocabulary::Vocabulary;
use crate::{build, folder};

/// A script file and all that it calls, read and checked. Its clones share one copy.
///
/// A file whose name ends in `.json` is read as JSON, and any other as RON. A script is `Send` and
/// `Sync` if the verbs, conditions and cleanups are.
pub struct Script<V: Vocabulary> {
    /// The script's own comes first.
    files: Arc<[File<V>]>,
}

impl<V: Vocabulary> Clone for Script<V> {
    fn clone(&self) -> Self {
        Self { files: self.files.clone() }
    }
}

impl<V: Vocabulary> fmt::Debug for Script<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Script").field("files", &self.files().collect::<Vec<_>>()).finish()
    }
}

impl<V: Vocabulary> Script<V> {
    pub(crate) fn new(files: Vec<File<V>>) -> Self {
        Self { files: files.into() }
    }

    /// Loads the file `name` from the script folder `folder`, which no call or link can leave.
    pub fn open(folder: impl AsRef<Path>, name: &str) -> Result<Self, ScriptError> {
        Loader::in_folder(folder.as_ref(), name)?.read_all(|name| folder::read(folder.as_ref(), name))
    }

    /// Loads the file `name` from any source of bytes, such as an archive.
    ///
    /// `read` is called once for each file, with a name as [`Loader::wanted`] gives it.
    pub fn load<B: AsRef<[u8]>, E: Into<BoxError>>(
        name: &str,
        read: impl FnMut(&str) -> Result<B, E>,
    ) -> Result<Self, ScriptError> {
        Loader::new(name)?.read_all(read)
    }

    /// Reads a script that calls no other, such as one from `include_str!`.
    pub fn parse(name: &str, text: impl AsRef<[u8]>) -> Result<Self, ScriptError> {
        let mut text = Some(text);
        Self::load(name, |_| text.take().ok_or("`Script::parse` has only one file; use `open` or `load`"))
    }

    /// Builds a copy to run: a tree of ordinary acts, named after the file.
    ///
    /// It fails, at the verb's line, if `vocabulary` refuses a verb.
    #[inline]
    pub fn act(&self, vocabulary: &V) -> Result<impl Act<V::World> + use<V>, ScriptError> {
        build::script(&self.files, vocabulary)
    }

    /// The name of its own file, from the script folder.
    pub fn name(&self) -> &str {
        &self.files[0].source.name
    }

    /// The names of all its files, its own first.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| &*file.source.name)
    }
}
