//! Reading one file, as RON or as JSON.
//!
//! Built-in steps and the game's verbs share one namespace, and a block takes any number of steps.
//! Neither can be derived, so the readers here are written against serde's traits.

mod block;
mod condition;
mod own;
mod phrase;
mod step;
mod syntax;
mod words;

use std::collections::HashMap;

use cuetree::Name;
use serde::de::Error;

use crate::error::{ErrorKind, Problem, ScriptError};
use crate::source::Source;
use crate::tree::{Call, File, Word};
use crate::vocabulary::Vocabulary;
use crate::{limits, measure};
use words::{CLEANUP, CONDITION, Lexicon, Role, STEP};

pub(crate) fn file<V: Vocabulary>(source: Source) -> Result<File<V>, ScriptError> {
    let unusable = |message| ScriptError::of_file(ErrorKind::Vocabulary, &source.name, message);
    let mut reader = Reader {
        source: &source,
        steps: Lexicon::of::<V::Verb>(&STEP).map_err(unusable)?,
        conditions: Lexicon::of::<V::Condition>(&CONDITION).map_err(unusable)?,
        cleanups: Lexicon::of::<V::Cleanup>(&CLEANUP).map_err(unusable)?,
        wanted: &STEP,
        latest: Word::START,
        open: None,
        depth: 0,
        names: HashMap::new(),
        calls: Vec::new(),
        problem: None,
    };
    let is_json = source.name.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("json"));
    let body = if is_json { syntax::json(&mut reader) } else { syntax::ron(&mut reader) };
    match body {
        Ok(body) => Ok(File { body, calls: reader.calls, source }),
        Err(problem) => Err(reader.problem.unwrap_or(*problem).within(&source)),
    }
}

/// What is known of the file so far.
struct Reader<'a> {
    source: &'a Source,
    steps: Lexicon,
    conditions: Lexicon,
    cleanups: Lexicon,
    /// The kind of word that was looked for last.
    wanted: &'static Role,
    /// The word that was read last.
    latest: Word,
    /// The innermost word whose arguments are being read.
    open: Option<Word>,
    depth: u32,
    names: HashMap<Name, Word>,
    calls: Vec<Call>,
    /// A format's own error type cannot carry it.
    problem: Option<Problem>,
}

impl Reader<'_> {
    #[cold]
    fn refuse<E: Error>(&mut self, problem: Problem) -> E {
        self.problem = Some(problem);
        E::custom("refused")
    }

    #[cold]
    fn misuse<E: Error>(&mut self, word: Word, message: impl Into<String>) -> E {
        self.refuse(Problem::new(ErrorKind::Syntax, word.span(), message))
    }

    /// Reads the arguments of `word`. After an error, `open` is left at the innermost word.
    #[inline]
    fn within<T, E>(&mut self, word: Word, read: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let outer = self.open.replace(word);
        read(self).inspect(|_| self.open = outer)
    }

    /// Bounds the recursion. Nesting is counted in full when all files are there.
    fn deeper<T, E: Error>(&mut self, word: Word, read: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        if self.depth >= limits::NESTING {
            return Err(self.refuse(measure::too_deep(word)));
        }
        self.depth += 1;
        read(self).inspect(|_| self.depth -= 1)
    }
}
