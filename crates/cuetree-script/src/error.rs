//! Why a script was refused, and where.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::Source;

/// Why a script was refused. It prints as a compiler's error does, with the line of source.
///
/// ```text
/// error: a time in seconds cannot be negative
///  --> gate.ron:3:10
///   |
/// 3 |     Wait(-1),
///   |          ^^
/// ```
#[derive(Clone)]
pub struct ScriptError(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    file: String,
    position: Option<(usize, usize)>,
    message: String,
    report: String,
}

/// The kinds of [`ScriptError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file is missing, or cannot be read or watched.
    Unreadable,
    /// The text is not a script, or a step's arguments are wrong.
    Syntax,
    /// The game has no such verb, condition or cleanup.
    UnknownWord,
    /// Two steps of one file have the same name.
    DuplicateName,
    /// A path does not lead to a file in the script folder.
    BadPath,
    /// A file calls itself, directly or through others.
    CallCycle,
    /// The script is beyond one of the [`limits`](crate::limits).
    Limit,
    /// The game's [`Vocabulary`](crate::Vocabulary) refused a verb, or cannot be used.
    Vocabulary,
}

impl ScriptError {
    /// An error about a file as a whole.
    pub(crate) fn of_file(kind: ErrorKind, name: &str, message: String) -> Self {
        let report = Renderer::plain().render(&[Group::with_title(Level::ERROR.primary_title(&message))]);
        Self(Box::new(Details { kind, file: name.into(), position: None, message, report }))
    }

    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that it is in, from the script folder.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The line and the column, in characters, both from 1. `None` if the first file could not be read.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.position
    }

    /// What is wrong, in one line and without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.report)
    }
}

/// `unwrap` and `main` print `Debug`, so it reads like the message.
impl fmt::Debug for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ScriptError {}

/// An error at a place in a file that is not yet named.
pub(crate) struct Problem {
    kind: ErrorKind,
    span: Range<usize>,
    message: String,
    also: Option<(Range<usize>, &'static str)>,
    help: Vec<String>,
}

impl Problem {
    pub(crate) fn new(kind: ErrorKind, span: Range<usize>, message: impl Into<String>) -> Self {
        Self { kind, span, message: message.into(), also: None, help: Vec::new() }
    }

    /// Points at a second place in the same file.
    pub(crate) fn also(self, span: Range<usize>, label: &'static str) -> Self {
        Self { also: Some((span, label)), ..self }
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    #[cold]
    pub(crate) fn within(self, source: &Source) -> ScriptError {
        let Self { kind, span, message, also, help } = self;
        let text = &source.text;
        let fit = |span: Range<usize>| text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
        let (span, message) = (fit(span), shortened(message));

        let (line, line_start) = line_at(text, span.start);
        let column = 1 + text[line_start..span.start].chars().count();

        // The renderer indexes every line that it is given, so two places far apart are shown apart.
        const NEAR: usize = 1 << 16;
        let mut marks = vec![(span, None)];
        marks.extend(also.map(|(span, label)| (fit(span), Some(label))));
        let excerpts = marks.chunk_by(|one, other| one.0.start.abs_diff(other.0.start) < NEAR);
        let group = Group::with_title(Level::ERROR.primary_title(&message))
            .elements(excerpts.map(|marks| excerpt(source, marks)))
            .elements(help.iter().map(|help| Level::HELP.message(help)));
        let report = Renderer::plain().render(&[group]);
        let position = Some((line, column));
        ScriptError(Box::new(Details { kind, file: source.name.clone(), position, message, report }))
    }
}

/// The number of the line that `offset` is in, and where that starts.
fn line_at(text: &str, offset: usize) -> (usize, usize) {
    (1 + text[..offset].matches('\n').count(), text[..offset].rfind('\n').map_or(0, |newline| newline + 1))
}

/// The lines that have `marks`. The one without a label is the error's own place.
fn excerpt<'a>(source: &'a Source, marks: &[(Range<usize>, Option<&'a str>)]) -> Snippet<'a, Annotation<'a>> {
    let (first, last) =
        marks.iter().fold((usize::MAX, 0), |ends, (span, _)| (ends.0.min(span.start), ends.1.max(span.end)));
    let (line, start) = line_at(&source.text, first);
    let end = source.text[last..].find('\n').map_or(source.text.len(), |newline| last + newline + 1);
    let annotations = marks.iter().map(|(span, label)| {
        let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        kind.span(span.start - start..span.end - start).label(*label)
    });
    Snippet::source(&source.text[start..end]).line_start(line).path(&source.path).annotations(annotations)
}

/// A message may quote the file, and so be of any length.
fn shortened(mut message: String) -> String {
    const BYTES: usize = 1000;
    if message.len() > BYTES {
        message.truncate(message.floor_char_boundary(BYTES));
        message.push('…');
    }
    message
}
