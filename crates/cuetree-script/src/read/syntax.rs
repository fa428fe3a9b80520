//! Running each format's parser, and putting its errors in a script writer's terms.

use std::marker::PhantomData;
use std::ops::Range;

use ron::Error as Ron;
use ron::extensions::Extensions;
use serde::de::DeserializeSeed;

use super::Reader;
use super::block::ReadFile;
use crate::error::{ErrorKind, Problem};
use crate::limits;
use crate::tree::{Block, Word};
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
            message => match reader.open {
                // serde's terms for a word with arguments that it should not have, or the reverse.
                Some(word) if message.starts_with("invalid type: unit variant") => {
                    Problem::new(ErrorKind::Syntax, word.span(), format!("`{}` needs arguments", word.text))
                        .help(format!("write `{{\"{}\": arguments}}`", word.text))
                }
                Some(word) if message.ends_with("expected unit") => takes_none(word),
                _ => Problem::new(ErrorKind::Syntax, at..at, message),
            },
        })
    })
}

fn takes_none(word: Word) -> Problem {
    Problem::new(ErrorKind::Syntax, word.span(), format!("`{}` takes no arguments", word.text))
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
    let (before, after) = text.split_at(at);
    let wants_end = matches!(error, Ron::ExpectedComma | Ron::ExpectedStructLikeEnd);
    let wants_word = matches!(error, Ron::ExpectedIdentifier | Ron::SuggestRawIdentifier(_));
    if wants_end && let Some(quote) = runaway_string(before) {
        return Problem::new(ErrorKind::Syntax, quote..quote + 1, "this string is not closed on its line")
            .also(at..at, "so it runs on to here");
    }
    let message = match error {
        Ron::Message(message) => return about_token(message.clone()),
        Ron::IntegerOutOfBounds => return about_token("this number is negative or too large".into()),
        Ron::ExpectedStringEnd => return about_token("this string is not closed".into()),
        Ron::InvalidValueForType { .. }
        | Ron::NoSuchEnumVariant { .. }
        | Ron::NoSuchStructField { .. }
        | Ron::DuplicateStructField { .. } => return about_token(in_lower_case(error)),
        Ron::ExceededRecursionLimit => return Problem::new(ErrorKind::Limit, at..at, TOO_DEEP),
        Ron::UnclosedBlockComment => return cut_short(reader).help("a comment that starts with `/*` has no `*/`"),
        _ if at == text.len() => return cut_short(reader),

        // The parser stops at the point of `1.5`, and then wants a comma.
        _ if wants_end && after.starts_with('.') && before.ends_with(|c: char| c.is_ascii_digit()) => {
            let start = before.trim_end_matches(|c: char| c.is_ascii_digit()).len();
            return Problem::new(ErrorKind::Syntax, start..at + 1, "expected a whole number");
        }
        Ron::ExpectedComma if before.trim_end().len() == latest.span().end && after.starts_with('(') => {
            return takes_none(latest);
        }
        _ if (wants_word || wants_end) && after.starts_with(']') && reader.open.is_some() => "a `)` is missing".into(),
        _ if (wants_word || wants_end) && after.starts_with(')') && reader.open.is_none() => {
            "this `)` closes nothing".into()
        }
        Ron::MissingStructField { field, .. } => format!("the field `{field}` is missing"),
        Ron::ExpectedArray if latest.text.is_empty() => A_LIST.into(),
        Ron::TrailingCharacters => "there is more after the `]` that ends the script".into(),
        Ron::ExpectedComma => "expected a comma or a closing bracket".into(),
        Ron::ExpectedFloat => "expected a number".into(),
        Ron::ExpectedInteger | Ron::InvalidIntegerDigit { .. } => "expected a whole number".into(),
        Ron::ExpectedChar => "expected one character in single quotes".into(),
        Ron::ExpectedString => "expected a string in double quotes".into(),
        _ if wants_word && reader.open.is_some_and(|word| reader.is_own(word)) => "expected a name".into(),
        _ if wants_word => format!("expected a {}", reader.wanted.noun),
        _ => in_lower_case(error),
    };

    let problem =
        habit(error, before, after).into_iter().fold(Problem::new(ErrorKind::Syntax, at..at, message), Problem::help);
    match reader.open {
        Some(word) => problem.also(word.span(), "inside this").help(reader.usage(word)),
        None => problem,
    }
}

/// Where a string of several lines starts, if `before` ends with one. It has taken the next string's opening quote.
fn runaway_string(before: &str) -> Option<usize> {
    let inside = before.trim_end_matches(' ').strip_suffix('"')?;
    inside.rfind('"').filter(|&quote| inside[quote..].contains('\n'))
}

/// Advice on a habit from prose or from another language, if the text around the error shows one.
fn habit(error: &Ron, before: &str, after: &str) -> Option<String> {
    let next = after.chars().next()?;
    let ends_in_digit = |text: &str| text.ends_with(|c: char| c.is_ascii_digit());
    let advice = match next {
        _ if matches!(error, Ron::InvalidEscape(_)) => r"write `\\` for a backslash, or `/` between folders",
        _ if !next.is_ascii() && !next.is_alphabetic() => {
            return Some(format!(
                "U+{:04X} is here; outside strings, use plain quotes, commas and spaces",
                u32::from(next)
            ));
        }
        _ if next == '#' || after.starts_with("--") => "a comment starts with `//`",
        '!' | '&' | '|' => "conditions are combined with `Not(a)`, `All(a, b)` and `Any(a, b)`",
        '0'..='9' if before.strip_suffix(',').is_some_and(ends_in_digit) => "write a fraction with a point, as in 1.5",
        'a'..='z' | ':' if ends_in_digit(before) => "a time is a plain number of seconds, such as 0.5 or 90",
        _ if next.is_alphanumeric() && before.ends_with('"') => r#"write `\"` for a quote inside a string"#,
        _ => return None,
    };
    Some(advice.into())
}

fn in_lower_case(error: &Ron) -> String {
    let message = error.to_string();
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    first.to_lowercase() + rest
}
