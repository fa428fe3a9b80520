//! Lets whatever starts with a word be read with the reader's state at hand.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeSeed, Deserializer, EnumAccess, SeqAccess, Visitor};

use super::Reader;

/// What a script writes as a word, perhaps with arguments.
pub(super) trait Phrase: Sized {
    fn read<'de, A: EnumAccess<'de>>(reader: &mut Reader<'_>, phrase: A) -> Result<Self, A::Error>;
}

pub(super) struct Read<'r, 'a, T>(&'r mut Reader<'a>, PhantomData<T>);

impl<'a> Reader<'a> {
    pub(super) fn one<T: Phrase>(&mut self) -> Read<'_, 'a, T> {
        Read(self, PhantomData)
    }

    pub(super) fn many<T: Phrase>(&mut self) -> ReadMany<'_, 'a, T> {
        ReadMany(self, PhantomData)
    }
}

impl<'de, T: Phrase> DeserializeSeed<'de> for Read<'_, '_, T> {
    type Value = T;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_enum("", &[], self)
    }
}

impl<'de, T: Phrase> Visitor<'de> for Read<'_, '_, T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a word")
    }

    #[inline]
    fn visit_enum<A: EnumAccess<'de>>(self, phrase: A) -> Result<T, A::Error> {
        T::read(self.0, phrase)
    }
}

pub(super) struct ReadMany<'r, 'a, T>(&'r mut Reader<'a>, PhantomData<T>);

impl<'de, T: Phrase> Visitor<'de> for ReadMany<'_, '_, T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        std::iter::from_fn(|| list.next_element_seed(self.0.one()).transpose()).collect()
    }
}
