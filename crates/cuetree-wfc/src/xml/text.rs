//! From bytes to an XML document, within the limits.

use std::io::Read;

use roxmltree::Document;
use roxmltree::Error::{DtdDetected, NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};

use super::{XmlError, XmlErrorKind};
use crate::limits::{MAX_XML_ATTRIBUTES, MAX_XML_BYTES, MAX_XML_NAMESPACES};

/// The text, with every line ended by `\n`.
pub(super) fn read(source: impl Read) -> Result<String, XmlError> {
    let mut bytes = Vec::new();
    source.take(MAX_XML_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(XmlErrorKind::Io)?;
    if bytes.len() > MAX_XML_BYTES {
        return Err(XmlErrorKind::TooLong.into());
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text.find(char::REPLACEMENT_CHARACTER) {
        Some(offset) if is_malformed => Err(error_at(&text, offset, XmlErrorKind::Encoding)),
        _ => Ok(text),
    }
}

pub(super) fn parse(text: &str) -> Result<Document<'_>, XmlError> {
    check_limits(text)?;
    Document::parse(text).map_err(|error| {
        let line = match error {
            DtdDetected => return error_at(text, text.find("<!DOCTYPE").unwrap_or(0), XmlErrorKind::Doctype),
            NoRootNode => None,
            UnclosedRootNode | UnexpectedEndOfStream => Some(text.lines().count() as u32),
            _ => Some(error.pos().row),
        };
        XmlError { line, kind: XmlErrorKind::Syntax(error.to_string()) }
    })
}

/// These limits protect the parser, so they are checked without it.
fn check_limits(text: &str) -> Result<(), XmlError> {
    if text.matches("xmlns").count() > MAX_XML_NAMESPACES {
        return Err(XmlErrorKind::TooManyNamespaces.into());
    }
    let mut offset = 0;
    // A value may hold `>` but never `<`, so all of an element's attributes are in one piece.
    for piece in text.split_inclusive('<') {
        if count_attributes(piece) > MAX_XML_ATTRIBUTES {
            return Err(error_at(text, offset, XmlErrorKind::TooManyAttributes));
        }
        offset += piece.len();
    }
    Ok(())
}

/// How often `=` leads to a quotation mark.
pub(super) fn count_attributes(text: &str) -> usize {
    text.split('=').skip(1).filter(|rest| rest.trim_start().starts_with(['"', '\''])).count()
}

pub(super) fn error_at(text: &str, offset: usize, kind: XmlErrorKind) -> XmlError {
    XmlError { line: Some(text[..offset].matches('\n').count() as u32 + 1), kind }
}
