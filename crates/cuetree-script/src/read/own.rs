//! Reading the game's own enums, whose word has been read already.

use std::fmt;

use serde::de::value::{self, StrDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess};
use serde::de::{VariantAccess, Visitor};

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

#[inline]
pub(super) fn read<'de, T: DeserializeOwned, A: VariantAccess<'de>>(word: Word, arguments: A) -> Result<T, A::Error> {
    T::deserialize(Begun { word: word.text, arguments })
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
    type Variant = Self;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), A::Error> {
        Ok((seed.deserialize(StrDeserializer::new(self.word))?, self))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Begun<A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.arguments.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.arguments.newtype_variant_seed(seed)
    }

    fn tuple_variant<T: Visitor<'de>>(self, length: usize, visitor: T) -> Result<T::Value, A::Error> {
        self.arguments.tuple_variant(length, visitor)
    }

    fn struct_variant<T: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: T,
    ) -> Result<T::Value, A::Error> {
        self.arguments.struct_variant(fields, Strict { inner: visitor, fields })
    }
}

/// Refuses unknown fields. serde passes over them, so a misspelt one would silently get its default.
struct Strict<T> {
    inner: T,
    fields: &'static [&'static str],
}

impl<'de, T: Visitor<'de>> Visitor<'de> for Strict<T> {
    type Value = T::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T::Value, A::Error> {
        self.inner.visit_map(Strict { inner: map, fields: self.fields })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, values: A) -> Result<T::Value, A::Error> {
        self.inner.visit_seq(values)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Strict<A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        let field = self.inner.next_key_seed(Field(self.fields))?;
        field.map(|field| seed.deserialize(StrDeserializer::new(field))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(seed)
    }
}

struct Field(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for Field {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<&'static str, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Field {
    type Value = &'static str;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<&'static str, E> {
        self.0.iter().copied().find(|&field| field == name).ok_or_else(|| E::unknown_field(name, self.0))
    }
}
