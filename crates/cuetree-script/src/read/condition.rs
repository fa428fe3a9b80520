//! Reading conditions and cleanups.

use serde::de::{EnumAccess, VariantAccess};

use super::phrase::Phrase;
use super::words::ReadWord;
use super::{Reader, own};
use crate::tree::Test;
use crate::vocabulary::Vocabulary;

impl<V: Vocabulary> Phrase for Test<V> {
    fn read<'de, A: EnumAccess<'de>>(reader: &mut Reader<'_>, phrase: A) -> Result<Self, A::Error> {
        let lexicon = reader.conditions;
        let ((word, built_in), arguments) = phrase.variant_seed(ReadWord(reader, lexicon))?;
        reader.within(word, |reader| match built_in {
            None => own::read(reader, word, arguments).map(Self::Own),
            Some(_) => reader.deeper(word, |reader| match *word.text {
                "Not" => arguments.newtype_variant_seed(reader.one()).map(|test| Self::Not(Box::new(test))),
                "All" => arguments.tuple_variant(0, reader.many()).map(Self::All),
                _ => arguments.tuple_variant(0, reader.many()).map(Self::Any),
            }),
        })
    }
}

pub(super) struct Cleanup<V: Vocabulary>(pub(super) V::Cleanup);

impl<V: Vocabulary> Phrase for Cleanup<V> {
    fn read<'de, A: EnumAccess<'de>>(reader: &mut Reader<'_>, phrase: A) -> Result<Self, A::Error> {
        let lexicon = reader.cleanups;
        let ((word, _), arguments) = phrase.variant_seed(ReadWord(reader, lexicon))?;
        reader.within(word, |reader| own::read(reader, word, arguments).map(Self))
    }
}
