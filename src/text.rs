//! Names and times as people read them.

use std::fmt::{self, Write};
use std::time::Duration;

/// A user's text on one line. What would move the cursor or turn the text round is spelt out.
pub(crate) struct OneLine<'a>(pub(crate) &'a str);

impl fmt::Display for OneLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match is_unprintable(letter) {
            true => write!(f, "{}", letter.escape_default()),
            false => f.write_char(letter),
        })
    }
}

pub(crate) fn is_unprintable(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// A type's name without its modules: `Option<Door>`.
pub(crate) fn short_type_name(name: &str) -> String {
    let is_in_path = |letter: char| letter.is_alphanumeric() || "_:{}".contains(letter);
    let last_segment = |path| str::rsplit(path, "::").next().unwrap_or(path);
    name.split_inclusive(|letter| !is_in_path(letter)).map(last_segment).collect()
}

/// A duration to the millisecond, unless it is shorter than that.
pub(crate) struct Rounded(pub(crate) Duration);

impl fmt::Display for Rounded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let millis = (self.0.as_micros() + 500) / 1000;
        match millis {
            _ if self.0.is_zero() => f.write_str("0s"),
            0 => write!(f, "{:?}", self.0),
            _ => write!(f, "{:?}", Duration::from_millis(u64::try_from(millis).unwrap_or(u64::MAX))),
        }
    }
}
