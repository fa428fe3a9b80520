//! A schedule, and its text: `arrive map; fail title + send back; pause for a frame`.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

use super::Failure;
use crate::id::Name;
use crate::text::is_unprintable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    Arrive,
    Fail,
    Send,
    /// The pauses, in which nothing comes.
    Frame,
    Timer,
    Change,
}

const VERBS: [(Verb, &str); 6] = [
    (Verb::Arrive, "arrive"),
    (Verb::Fail, "fail"),
    (Verb::Send, "send"),
    (Verb::Frame, "pause for a frame"),
    (Verb::Timer, "pause until a timer"),
    (Verb::Change, "pause until a change"),
];

/// What a first move that comes before the first tick is joined to.
const START: &str = "start";

impl Verb {
    pub(super) fn is_pause(self) -> bool {
        matches!(self, Self::Frame | Self::Timer | Self::Change)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Move {
    pub(super) verb: Verb,
    pub(super) name: Name,
    /// How many things of that name, that are still to come, are older.
    pub(super) namesakes: usize,
    /// There is no tick between the move before and this one.
    pub(super) is_joined: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Schedule(pub(super) Vec<Move>);

impl Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        VERBS.iter().filter(|(verb, _)| *verb == self.verb).try_for_each(|(_, words)| f.write_str(words))?;
        if !self.name.is_empty() {
            f.write_char(' ')?;
        }
        for (place, letter) in self.name.char_indices() {
            let is_at_edge = place == 0 || place + letter.len_utf8() == self.name.len();
            if ";+#%".contains(letter) || is_unprintable(letter) || (is_at_edge && letter.is_whitespace()) {
                letter.encode_utf8(&mut [0; 4]).bytes().try_for_each(|byte| write!(f, "%{byte:02X}"))?;
            } else {
                f.write_char(letter)?;
            }
        }
        if self.namesakes == 0 { Ok(()) } else { write!(f, " #{}", self.namesakes + 1) }
    }
}

impl Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(place, next)| match (place, next.is_joined) {
            (0, false) => write!(f, "{next}"),
            (0, true) => write!(f, "{START} + {next}"),
            (_, false) => write!(f, "; {next}"),
            (_, true) => write!(f, " + {next}"),
        })
    }
}

fn unescape(text: &str) -> Option<Name> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (code, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok().map(Name::new)
}

fn parse_move(text: &str, is_joined: bool) -> Option<Move> {
    let (text, namesakes) = match text.split_once('#') {
        Some((text, number)) => (text, number.parse::<usize>().ok()?.checked_sub(1)?),
        None => (text, 0),
    };
    let (verb, name) = VERBS.iter().find_map(|&(verb, words)| Some((verb, text.strip_prefix(words)?)))?;
    let is_well_formed =
        if verb.is_pause() { name.is_empty() && !is_joined } else { name.is_empty() || name.starts_with(' ') };
    Some(Move { verb, name: unescape(name.trim())?, namesakes, is_joined }).filter(|_| is_well_formed)
}

impl FromStr for Schedule {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        let frames = text.split(';').filter(|frame| !frame.trim().is_empty());
        let moves = frames.flat_map(|frame| frame.split('+').map(str::trim).enumerate()).enumerate();
        let parsed = moves.filter(|&(number, (_, text))| number > 0 || text != START).map(|(_, (place, text))| {
            parse_move(text, place > 0).ok_or_else(|| {
                let verbs =
                    VERBS.map(|(verb, words)| format!("`{words}{}`", if verb.is_pause() { "" } else { " NAME" }));
                Failure::new(format!("{text:?} is not a move of a schedule; those are {}", verbs.join(", ")))
            })
        });
        parsed.collect::<Result<_, _>>().map(Self)
    }
}
