//! Reading one entry of a block.

use std::fmt;
use std::sync::Arc;

use cuetree::Name;
use serde::de::{Deserialize, Deserializer, EnumAccess, Error, VariantAccess, Visitor};

use super::block::ReadBlock;
use super::condition::Cleanup;
use super::phrase::Phrase;
use super::words::{KEYWORDS, Keyword, ReadWord};
use super::{Reader, own};
use crate::error::{ErrorKind, Problem};
use crate::path;
use crate::seconds::{Number, Seconds};
use crate::tree::{Block, Call, Clause, Kind, Step, Word};
use crate::vocabulary::Vocabulary;

/// All but steps are rare, and so boxed.
pub(super) enum Entry<V: Vocabulary> {
    Step(Step<V>),
    Else(Word, Box<Block<V>>),
    Clause(Word, Box<Clause<V>>),
}

impl<V: Vocabulary> Phrase for Entry<V> {
    #[inline]
    fn read<'de, A: EnumAccess<'de>>(reader: &mut Reader<'_>, phrase: A) -> Result<Self, A::Error> {
        let lexicon = reader.steps;
        let ((word, built_in), arguments) = phrase.variant_seed(ReadWord(reader, lexicon))?;
        reader.within(word, |reader| match built_in {
            None => Ok(Self::Step(Step { word, kind: Kind::Verb(own::read(reader, word, arguments)?) })),
            Some(index) => Self::built_in(reader, word, KEYWORDS[index], arguments),
        })
    }
}

impl<V: Vocabulary> Entry<V> {
    fn built_in<'de, A: VariantAccess<'de>>(
        reader: &mut Reader<'_>,
        word: Word,
        keyword: Keyword,
        arguments: A,
    ) -> Result<Self, A::Error> {
        let kind = match keyword {
            Keyword::Wait => Kind::Wait(arguments.newtype_variant::<Seconds>()?.0),
            Keyword::WaitTicks => Kind::WaitTicks(arguments.newtype_variant()?),
            Keyword::WaitUntil => Kind::WaitUntil(Arc::new(arguments.newtype_variant_seed(reader.one())?)),
            Keyword::Signal => Kind::Signal(arguments.newtype_variant::<Text>()?.0),
            Keyword::WaitSignal => Kind::WaitSignal(arguments.newtype_variant::<Text>()?.0),
            Keyword::Fail => Kind::Fail(arguments.newtype_variant::<Text>()?.0),
            Keyword::Call => {
                let name = path::resolve(&reader.source.name, &arguments.newtype_variant::<Text>()?.0)
                    .map_err(|fault| reader.refuse(Problem::new(ErrorKind::BadPath, word.span(), fault)))?;
                reader.calls.push(Call { name, word, file: 0 });
                Kind::Call(reader.calls.len() - 1)
            }
            Keyword::Weight => {
                let weight = arguments.newtype_variant_seed(Number { what: "a weight", max: 1e10 })?;
                return Ok(Self::Clause(word, Box::new(Clause::Weight(weight))));
            }
            Keyword::Finally => {
                let cleanups = arguments.tuple_variant(0, reader.many::<Cleanup<V>>())?;
                let cleanups = cleanups.into_iter().map(|cleanup| cleanup.0).collect();
                return Ok(Self::Clause(word, Box::new(Clause::Finally(cleanups))));
            }
            _ => {
                return reader.deeper(word, |reader| arguments.tuple_variant(0, ReadBlock::new(reader, word, keyword)));
            }
        };
        Ok(Self::Step(Step { word, kind }))
    }
}

/// A string that is not blank.
pub(super) struct Text(pub(super) Name);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NotBlank;

        impl Visitor<'_> for NotBlank {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Text, E> {
                if text.trim().is_empty() {
                    Err(E::custom("this string cannot be blank"))
                } else {
                    Ok(Text(Name::new(text)))
                }
            }
        }

        deserializer.deserialize_str(NotBlank)
    }
}
