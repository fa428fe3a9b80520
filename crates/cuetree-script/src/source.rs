//! A file's text.

use crate::error::{ErrorKind, Problem, ScriptError};

pub(crate) struct Source {
    /// From the script folder.
    pub(crate) name: String,
    /// As errors show it.
    pub(crate) path: String,
    /// Every line ends in `\n`, so that a string which spans lines is the same on every system.
    pub(crate) text: String,
}

impl Source {
    pub(crate) fn decode(name: String, path: String, bytes: &[u8]) -> Result<Self, ScriptError> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
        let source = Self { name, path, text };
        if is_malformed {
            let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let problem = Problem::new(ErrorKind::Syntax, at..at, "this is not Unicode text");
            return Err(problem.help("save the file as UTF-8").within(&source));
        }
        Ok(source)
    }
}
