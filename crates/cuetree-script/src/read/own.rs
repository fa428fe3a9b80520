//! Reading the game's own enums, whose word has been read already.

use serde::de::value::{self, StrDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error, VariantAccess, Visitor};

use super::Reader;
use crate::error::{ErrorKind, Problem};
use crate::tree::Word;

/// Implements every method of `Deserializer` but `deserialize_enum`, as an error.
macro_rules! only_enums {
    () => {
        fn deserialize_any<T: Visitor<'de>>(self, _: T) -> Result<T::Value, Self::Error> {
            Err(Error::custom("expected an enum"))
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
            unit_struct newtype_struct seq tuple tuple_struct map struct identifier ignored_any
        }
    };
}

/// The words of an enum, which it tells to a deserializer.
pub(super) fn variants<T: DeserializeOwned>() -> Option<&'static [&'static str]> {
    struct Ask<'a>(&'a mut Option<&'static [&'static str]>);

    impl<'de> Deserializer<'de> for Ask<'_> {
        type Error = value::Error;
        only_enums!();

        fn deserialize_enum<T: Visitor<'de>>(
            self,
            _: &'static str,
            variants: &'static [&'static str],
            visitor: T,
        ) -> Result<T::Value, Self::Error> {
            *self.0 = Some(variants);
            self.deserialize_any(visitor)
        }
    }

    let mut variants = None;
    let _ = T::deserialize(Ask(&mut variants));
    variants
}

/// How `word` is written in RON.
pub(super) fn form<T: DeserializeOwned>(word: &'static str) -> String {
    /// Gives the form as its error.
    struct Ask(&'static str);

    impl<'de> VariantAccess<'de> for Ask {
        type Error = value::Error;

        fn unit_variant(self) -> Result<(), Self::Error> {
            Err(Error::custom(self.0))
        }

        fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, _: S) -> Result<S::Value, Self::Error> {
            Err(Error::custom(format_args!("{}(value)", self.0)))
        }

        fn tuple_variant<T: Visitor<'de>>(self, length: usize, _: T) -> Result<T::Value, Self::Error> {
            Err(Error::custom(format_args!("{}({})", self.0, vec!["value"; length].join(", "))))
        }

        fn struct_variant<T: Visitor<'de>>(self, fields: &[&str], _: T) -> Result<T::Value, Self::Error> {
            let fields: Vec<_> = fields.iter().map(|field| format!("{field}: value")).collect();
            Err(Error::custom(format_args!("{}({})", self.0, fields.join(", "))))
        }
    }

    T::deserialize(Begun { word, arguments: Ask(word) }).map_or_else(|form| form.to_string(), |_| word.into())
}

/// Refuses an unknown field at any depth. serde passes over it, so a misspelt one would silently get its default.
#[inline]
pub(super) fn read<'de, T: DeserializeOwned, A: VariantAccess<'de>>(
    reader: &mut Reader<'_>,
    word: Word,
    arguments: A,
) -> Result<T, A::Error> {
    let mut unknown = None;
    let value = serde_ignored::deserialize(Begun { word: word.text, arguments }, |path| {
        if let serde_ignored::Path::Map { key, .. } = path {
            unknown.get_or_insert(key);
        }
    });
    unknown.map_or(value, |field| Err(reader.refuse(unknown_field(reader, word, &field))))
}

#[cold]
fn unknown_field(reader: &Reader<'_>, word: Word, field: &str) -> Problem {
    let (text, from) = (&reader.source.text, word.span().end);
    let mut places =
        text.get(from..).unwrap_or("").match_indices(field).map(|(at, _)| from + at..from + at + field.len());
    let key = places.find(|place| {
        !text[..place.start].ends_with(char::is_alphanumeric)
            && text[place.end..].trim_start_matches(['"', ' ']).starts_with(':')
    });
    let message = format!("`{}` has no field `{field}`", word.text);
    Problem::new(ErrorKind::Syntax, key.unwrap_or(word.span()), message).help(reader.usage(word))
}

/// An enum of which the word has been read, and the arguments have not.
struct Begun<A> {
    word: &'static str,
    arguments: A,
}

impl<'de, A: VariantAccess<'de>> Deserializer<'de> for Begun<A> {
    type Error = A::Error;
    only_enums!();

    #[inline]
    fn deserialize_enum<T: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: T,
    ) -> Result<T::Value, A::Error> {
        visitor.visit_enum(self)
    }
}

impl<'de, A: VariantAccess<'de>> EnumAccess<'de> for Begun<A> {
    type Error = A::Error;
    type Variant = A;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, A), A::Error> {
        Ok((seed.deserialize(StrDeserializer::new(self.word))?, self.arguments))
    }
}
