//! Why an XML tile set cannot be read.

use std::fmt;

use crate::TileError;
use crate::limits::{MAX_XML_ATTRIBUTES, MAX_XML_BYTES, MAX_XML_NAMESPACES};

/// Why an XML tile set cannot be read, and where.
#[derive(Debug)]
pub struct XmlError {
    pub(super) line: Option<u32>,
    pub(super) kind: XmlErrorKind,
}

impl XmlError {
    /// The line, counted from 1, unless the fault is with the file as a whole.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// What is wrong.
    pub fn kind(&self) -> &XmlErrorKind {
        &self.kind
    }
}

impl From<XmlErrorKind> for XmlError {
    fn from(kind: XmlErrorKind) -> Self {
        Self { line: None, kind }
    }
}

impl fmt::Display for XmlError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.kind),
            None => self.kind.fmt(f),
        }
    }
}

impl std::error::Error for XmlError {}

/// What is wrong with an XML tile set.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum XmlErrorKind {
    /// Reading failed.
    #[error("the tile set cannot be read: {0}")]
    Io(std::io::Error),
    /// It is longer than [`MAX_XML_BYTES`].
    #[error("the tile set is longer than the limit of {MAX_XML_BYTES} bytes")]
    TooLong,
    /// It has `xmlns` more than [`MAX_XML_NAMESPACES`] times.
    #[error("the tile set has `xmlns` more than {MAX_XML_NAMESPACES} times; the format needs no namespaces")]
    TooManyNamespaces,
    /// An element has more than [`MAX_XML_ATTRIBUTES`] attributes.
    #[error("an element has more than {MAX_XML_ATTRIBUTES} attributes")]
    TooManyAttributes,
    /// It has a document type, whose entities could make it any length.
    #[error("the tile set has a <!DOCTYPE>, which the format does not use; remove it")]
    Doctype,
    /// It is neither UTF-8, nor UTF-16 with a byte order mark.
    #[error("this is not UTF-8 text; save the file as UTF-8")]
    Encoding,
    /// It is not well-formed XML.
    #[error("this is not well-formed XML: {0}")]
    Syntax(String),
    /// An element is where the format has no such element.
    #[error("<{found}> does not belong here; expected {expected}")]
    UnexpectedElement { found: String, expected: String },
    /// Text between elements looks like an element that has lost its `<`.
    #[error("`{found}` is not an element; begin it with `<`, or put it in a comment")]
    StrayText { found: String },
    /// An element lacks an attribute that it needs.
    #[error("{element} needs a `{attribute}` attribute")]
    MissingAttribute { element: String, attribute: &'static str },
    /// A tile has an attribute that the format does not have.
    #[error("tile `{tile}` has the attribute `{found}`; a tile has only `name`, `symmetry` and `weight`")]
    UnknownAttribute { tile: String, found: String },
    /// A tile's name could not be told from the text around it, in a reference or a printed map.
    #[error("the tile name `{tile}` is empty, or has a space or a comma in it")]
    BadName { tile: String },
    /// A symmetry is not one of the six letters.
    #[error("tile `{tile}` has the symmetry `{found}`; use X, I, \\, T, L or F")]
    BadSymmetry { tile: String, found: String },
    /// A weight is not a number.
    #[error("tile `{tile}` has the weight `{found}`; write a number such as 0.5")]
    BadWeight { tile: String, found: String },
    /// A reference is not `name` or `name k`.
    #[error("`{found}` does not refer to a tile; write its name, and perhaps a number from 0 to 7")]
    BadReference { found: String },
    /// A neighbour or a subset names a tile that is not in `<tiles>`.
    #[error("there is no tile `{tile}` in <tiles>")]
    UnknownTile { tile: String },
    /// The subset that was asked for is not there.
    #[error("there is no subset `{name}`; the file has {}", list(known))]
    UnknownSubset { name: String, known: Vec<String> },
    /// The tiles do not make a set.
    #[error(transparent)]
    Tile(TileError),
}

fn list(names: &[String]) -> String {
    if names.is_empty() { "none".to_owned() } else { format!("`{}`", names.join("`, `")) }
}
