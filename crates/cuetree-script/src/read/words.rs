//! The words that start steps, conditions and cleanups.

use std::fmt;

use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, Error, Visitor};

use super::{Reader, own};
use crate::error::{ErrorKind, Problem};
use crate::tree::Word;

/// Declares the built-in steps, each with the form that errors show.
macro_rules! keywords {
    ($($keyword:ident $arguments:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Keyword { $($keyword),* }

        pub(super) const KEYWORDS: &[Keyword] = &[$(Keyword::$keyword),*];
        const BUILT_IN_STEPS: &[&str] = &[$(stringify!($keyword)),*];

        const STEP_FORMS: &[&str] = &[$(concat!(stringify!($keyword), "(", $arguments, ")")),*];
    };
}

keywords! {
    Wait "seconds",
    Seq "steps...",
    Para "steps...",
    Race "steps...",
    Step "\"name\", steps...",
    Checkpoint "\"name\", steps...",
    WaitTicks "count",
    WaitUntil "condition",
    Signal "\"name\"",
    WaitSignal "\"name\"",
    Call "\"file\"",
    Fail "\"message\"",
    Timeline "At(seconds, steps...), ...",
    At "seconds, steps...",
    Stagger "seconds, steps...",
    Select "On(trigger, steps...), ...",
    On "trigger, steps...",
    If "condition, steps..., Else(steps...)",
    Else "steps...",
    Repeat "count, steps...",
    Forever "steps...",
    While "condition, steps...",
    Retry "attempts, seconds, steps...",
    Guard "condition, steps...",
    Timeout "seconds, steps...",
    OmitOnSkip "steps...",
    StopsSkip "steps...",
    Exclusive "\"thing\", steps...",
    TakeOver "\"thing\", steps...",
    Speed "factor, steps...",
    OnFail "steps...",
    OnSkip "steps...",
    Meanwhile "steps...",
    Interrupt "trigger, steps...",
    Finally "cleanups...",
    Weight "number",
}

/// One kind of place for a word.
pub(super) struct Role {
    pub(super) noun: &'static str,
    own_noun: &'static str,
    /// Where such a word goes.
    place: &'static str,
    built_in: &'static [&'static str],
    forms: &'static [&'static str],
}

pub(super) static STEP: Role = Role {
    noun: "step",
    own_noun: "verbs",
    place: "among a block's steps",
    built_in: BUILT_IN_STEPS,
    forms: STEP_FORMS,
};

pub(super) static CONDITION: Role = Role {
    noun: "condition",
    own_noun: "conditions",
    place: "first in an `If`, a `While`, a `Guard` or a `WaitUntil`",
    built_in: &["Not", "All", "Any"],
    forms: &["Not(condition)", "All(conditions...)", "Any(conditions...)"],
};

pub(super) static CLEANUP: Role =
    Role { noun: "cleanup", own_noun: "cleanups", place: "inside a `Finally`", built_in: &[], forms: &[] };

/// The words that may stand in one kind of place.
#[derive(Clone, Copy)]
pub(super) struct Lexicon {
    role: &'static Role,
    own: &'static [&'static str],
    own_form: fn(&'static str) -> String,
}

impl Lexicon {
    pub(super) fn of<T: DeserializeOwned>(role: &'static Role) -> Result<Self, String> {
        let Role { noun, own_noun, built_in, .. } = role;
        let name = std::any::type_name::<T>();
        let own = own::variants::<T>()
            .ok_or_else(|| format!("the game's {own_noun}, `{name}`, must be an enum with serde's default tagging"))?;
        match own.iter().find(|word| built_in.contains(word)) {
            Some(word) => {
                Err(format!("`{word}` in `{name}` is also a built-in {noun}; rename it, or use `#[serde(rename)]`"))
            }
            None => Ok(Self { role, own, own_form: own::form::<T> }),
        }
    }

    fn words(self) -> impl Iterator<Item = &'static &'static str> {
        self.own.iter().chain(self.role.built_in)
    }

    /// Goes by address, because a verb and a cleanup may be spelt alike.
    fn form(self, word: Word) -> Option<String> {
        let index = self.words().position(|known| std::ptr::eq(known, word.text))?;
        Some(match index.checked_sub(self.own.len()) {
            Some(built_in) => self.role.forms[built_in].into(),
            None => (self.own_form)(word.text),
        })
    }
}

impl Reader<'_> {
    fn lexicons(&self) -> impl Iterator<Item = Lexicon> {
        [self.steps, self.conditions, self.cleanups].into_iter()
    }

    pub(super) fn is_own(&self, word: Word) -> bool {
        self.lexicons().flat_map(|lexicon| lexicon.own).any(|own| std::ptr::eq(own, word.text))
    }

    /// How to write `word`, in RON's terms.
    pub(super) fn usage(&self, word: Word) -> String {
        let form = self.lexicons().find_map(|lexicon| lexicon.form(word));
        format!("write `{}`", form.as_deref().unwrap_or(word.text))
    }

    #[cold]
    fn unknown(&self, lexicon: Lexicon, word: &str, offset: usize) -> Problem {
        let Lexicon { role: Role { noun, own_noun, built_in, .. }, own, .. } = lexicon;
        let mut problem =
            Problem::new(ErrorKind::UnknownWord, offset..offset + word.len(), format!("unknown {noun} `{word}`"));
        if let Some(Lexicon { role, .. }) = self.lexicons().find(|other| other.words().any(|&known| known == word)) {
            problem = problem.help(format!("`{word}` is a {}, which goes {}", role.noun, role.place));
        } else if let Some(nearest) = nearest(word, lexicon.words()) {
            problem = problem.help(format!("did you mean `{nearest}`?"));
        }
        problem = problem.help(match own {
            [] => format!("the game has no {own_noun}"),
            _ => format!("the game's {own_noun} are {}", listed(own)),
        });
        if built_in.is_empty() {
            problem
        } else {
            problem.help(format!("the built-in {noun}s are {}", listed(built_in)))
        }
    }
}

fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a &'static str>) -> Option<&'static str> {
    const LONGEST_WORD: usize = 100;
    let word = word.chars().take(LONGEST_WORD).collect::<String>().to_lowercase();
    let (edits, nearest) = known.map(|known| (strsim::osa_distance(&word, &known.to_lowercase()), *known)).min()?;
    (edits <= word.chars().count().div_ceil(3)).then_some(nearest)
}

fn listed(words: &[&str]) -> String {
    words.chunks(9).map(|line| line.join(", ")).collect::<Vec<_>>().join(",\n")
}

/// Reads a word, and gives its index if it is built in.
pub(super) struct ReadWord<'r, 'a>(pub(super) &'r mut Reader<'a>, pub(super) Lexicon);

impl<'de> DeserializeSeed<'de> for ReadWord<'_, '_> {
    type Value = (Word, Option<usize>);

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        self.0.wanted = self.1.role;
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for ReadWord<'_, '_> {
    type Value = (Word, Option<usize>);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a {}", self.1.role.noun)
    }

    #[inline]
    fn visit_str<E: Error>(self, word: &str) -> Result<Self::Value, E> {
        let Self(reader, lexicon) = self;
        let (text, latest) = (reader.source.text.as_bytes(), reader.latest);
        // Both formats lend a word from the text, which gives its place. One that JSON spells with an
        // escape is a copy, and gets the place of the word before.
        let start = latest.offset as usize;
        let offset = word.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        let offset = if (start..text.len()).contains(&offset) { offset } else { start };
        let line = latest.line + text[start..offset].iter().filter(|&&byte| byte == b'\n').count() as u32;

        let (text, built_in) = match lexicon.own.iter().find(|&&own| own == word) {
            Some(own) => (own, None),
            None => match lexicon.role.built_in.iter().position(|&built_in| built_in == word) {
                Some(index) => (&lexicon.role.built_in[index], Some(index)),
                None => return Err(reader.refuse(reader.unknown(lexicon, word, offset))),
            },
        };
        reader.latest = Word { text, offset: offset as u32, line };
        Ok((reader.latest, built_in))
    }
}
