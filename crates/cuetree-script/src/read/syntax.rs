//! Running each format's parser, and putting its errors in a script writer's terms.

use std::marker::PhantomData;
use std::ops::Range;

use ron::Error as Ron;
use ron::extensions::Extensions;
use serde::de::DeserializeSeed;

use super::Reader;
use super::block::ReadFile;
use super::words::usage;
use crate::error::{ErrorKind, Problem};
use crate::limits;
use crate::tree::Block;
use crate::vocabulary::Vocabulary;

const A_LIST: &str = "a script is a list of steps between `[` and `]`";
const TOO_DEEP: &str = "this value is nested too deeply";

pub(super) fn ron<V: Vocabulary>(reader: &mut Reader<'_>) -> Result<Block<V>, Box<Problem>> {
    // `ron` counts three for each of our levels. The rest is for the arguments of verbs.
    let recursion = 3 * limits::NESTING as usize + 100;
    let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    let text = &reader.source.text;
    options.with_recursion_limit(recursion).from_str_seed(text, ReadFile(reader, PhantomData)).map_err(|error| {
        let [start, end] = [error.span.start, error.span.end].map(|position| {
            let line = line_start(text, position.line);
            text[line..].char_indices().nth(position.col - 1).map_or(text.len(), |(offset, _)| line + offset)
        });
        Box::new(explain(reader, &error.code, start..end))
    })
}

pub(super) fn json<V: Vocabulary>(reader: &mut Reader<'_>) -> Result<Block<V>, Box<Problem>> {
    let text = &reader.source.text;
    let mut parser = serde_json::Deserializer::from_str(text);
    let body = ReadFile(reader, PhantomData).deserialize(&mut parser);
    body.and_then(|body| parser.end().map(|()| body)).map_err(|error| {
        if error.is_eof() {
            return Box::new(cut_short(reader));
        }
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let at = line_start(text, line) + column.saturating_sub(1);
        Box::new(match message.trim_end_matches(&format!(" at line {line} column {column}")) {
            "recursion limit exceeded" => Problem::new(ErrorKind::Limit, at..at, TOO_DEEP),
            message => Problem::new(ErrorKind::Syntax, at..at, message),
        })
    })
}

fn line_start(text: &str, line: usize) -> usize {
    text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum()
}

fn cut_short(reader: &Reader<'_>) -> Problem {
    let end = reader.source.text.trim_end().len();
    let message = if end == 0 { "the file is empty" } else { "the file ends too soon" };
    let problem = Problem::new(ErrorKind::Syntax, end..end, message);
    match reader.open {
        Some(word) => problem.also(word.span(), "this is not closed"),
        None => problem.help(A_LIST),
    }
}

/// `token` is what the parser took last.
fn explain(reader: &Reader<'_>, error: &Ron, token: Range<usize>) -> Problem {
    let (text, latest, at) = (&reader.source.text, reader.latest, token.end);
    // It takes an opening quote or a sign apart from the rest.
    let start = text[..token.start].strip_suffix(['"', '-']).map_or(token.start, str::len);
    let about_token = |message| Problem::new(ErrorKind::Syntax, start..at, message);
    let message = match error {
        Ron::Message(message) => return about_token(message.clone()),
        Ron::IntegerOutOfBounds => return about_token("this number is negative or too large".into()),
        Ron::ExpectedStringEnd => return about_token("this string is not closed".into()),
        Ron::InvalidValueForType { .. }
        | Ron::NoSuchEnumVariant { .. }
        | Ron::NoSuchStructField { .. }
        | Ron::DuplicateStructField { .. } => return about_token(in_lower_case(error)),
        Ron::ExceededRecursionLimit => return Problem::new(ErrorKind::Limit, at..at, TOO_DEEP),
        _ if at == text.len() => return cut_short(reader),

        // The parser stops at the point of `1.5`, and then wants a comma.
        Ron::ExpectedComma | Ron::ExpectedStructLikeEnd if text[at..].starts_with('.') => {
            let start = text[..at].trim_end_matches(|c: char| c.is_ascii_digit()).len();
            return Problem::new(ErrorKind::Syntax, start..at + 1, "expected a whole number");
        }
        Ron::ExpectedComma if at == latest.span().end && text[at..].starts_with('(') => {
            format!("`{}` takes no arguments", latest.text)
        }
        Ron::ExpectedArray if latest.text.is_empty() => A_LIST.into(),
        Ron::TrailingCharacters => "there is more after the `]` that ends the script".into(),
        Ron::ExpectedComma => "expected a comma or a closing bracket".into(),
        Ron::ExpectedFloat => "expected a number".into(),
        Ron::ExpectedInteger => "expected a whole number".into(),
        Ron::ExpectedChar => "expected one character in single quotes".into(),
        Ron::ExpectedString => "expected a string in double quotes".into(),
        Ron::ExpectedIdentifier | Ron::SuggestRawIdentifier(_) => "expected a word".into(),
        _ => in_lower_case(error),
    };

    let mut problem = Problem::new(ErrorKind::Syntax, at..at, message);
    if let Some(stray) = text[at..].chars().next().filter(|c| !c.is_ascii() && !c.is_alphabetic()) {
        let code = u32::from(stray);
        problem = problem.help(format!("U+{code:04X} is here; outside strings, use plain quotes, commas and spaces"));
    }
    match reader.open {
        Some(word) => usage(word.text).into_iter().fold(problem.also(word.span(), "inside this"), Problem::help),
        None => problem,
    }
}

fn in_lower_case(error: &Ron) -> String {
    let message = error.to_string();
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    first.to_lowercase() + rest
}
