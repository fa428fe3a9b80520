//! Saving and loading an act's own fields.

use std::any::{Any, TypeId, type_name};

use super::{Mode, Persist, Persisted, Stopped, Token};
use crate::id::Name;
use crate::runtime::records::{Trouble, Value};

/// What [`Persist::number`] takes: `bool`, and the unsigned integers up to 64 bits. It is sealed.
pub trait Number: Copy + TryFrom<u64> + TryInto<u64> {}
impl Number for bool {}
impl Number for u8 {}
impl Number for u16 {}
impl Number for u32 {}
impl Number for u64 {}
impl Number for usize {}

impl<'a> Persist<'a> {
    /// Saves or loads a count, an index or a flag.
    pub fn number<N: Number>(&mut self, number: &mut N) -> Persisted {
        let saved = self.exchange((*number).try_into().unwrap_or(u64::MAX))?;
        *number = N::try_from(saved).or_else(|_| self.changed())?;
        Ok(())
    }

    fn exchange(&mut self, number: u64) -> Result<u64, Stopped> {
        match self.mode {
            Mode::Save => self.written.push(Token::Number(number)),
            Mode::Load => return if let Token::Number(saved) = self.next()? { Ok(*saved) } else { self.changed() },
            _ => {}
        }
        Ok(number)
    }

    /// Saves `is_there`, or gives what was saved for it.
    pub(crate) fn flag(&mut self, mut is_there: bool) -> Result<bool, Stopped> {
        self.number(&mut is_there).map(|()| is_there)
    }

    pub(crate) fn optional<N: Number + Default>(&mut self, number: &mut Option<N>) -> Persisted {
        *number = self.flag(number.is_some())?.then(|| number.unwrap_or_default());
        number.as_mut().map_or(Ok(()), |number| self.number(number))
    }

    /// Saves or loads a value as its index among `all`, whose order is part of the format.
    pub(crate) fn one_of<T: Copy + PartialEq>(&mut self, all: &[T], value: &mut T) -> Persisted {
        let mut index = all.iter().position(|one| one == value).unwrap_or(all.len());
        self.number(&mut index)?;
        if self.is_loading() {
            *value = all.get(index).copied().map_or_else(|| self.changed(), Ok)?;
        }
        Ok(())
    }

    pub(crate) fn text(&mut self, text: &mut Name) -> Persisted {
        match self.mode {
            Mode::Save => self.written.push(Token::Text(text.clone())),
            Mode::Load => *text = if let Token::Text(saved) = self.next()? { saved.clone() } else { self.changed()? },
            _ => {}
        }
        Ok(())
    }

    /// Saves or loads a value of a type that is in the catalog.
    pub fn value<T: 'static>(&mut self, value: &mut T) -> Persisted {
        self.registered(Some(value)).map(|loaded| loaded.into_iter().for_each(|loaded| *value = loaded))
    }

    /// As `value`, for one that an act may not have yet.
    pub(crate) fn optional_value<T: 'static>(&mut self, value: &mut Option<T>) -> Persisted {
        self.registered(value.as_ref()).map(|loaded| *value = loaded.or(value.take()))
    }

    /// Saves `value`, or gives the one that was saved.
    pub(crate) fn registered<T: 'static>(&mut self, value: Option<&T>) -> Result<Option<T>, Stopped> {
        let loaded = self.untyped((TypeId::of::<T>(), type_name::<T>()), value.map(|value| value as _))?;
        loaded.map(|loaded| loaded.downcast().map(|value| *value).or_else(|_| self.changed())).transpose()
    }

    pub(crate) fn untyped(
        &mut self,
        kind: (TypeId, &str),
        value: Option<&dyn Any>,
    ) -> Result<Option<Box<dyn Any>>, Stopped> {
        let is_there = self.flag(value.is_some())?;
        let result = match (self.mode, value) {
            (Mode::Check, _) => self.codecs.of_value(kind).map(|_| None),
            (Mode::Save, Some(value)) => self.codecs.of_value(kind).and_then(|codec| codec.write(value)).map(|value| {
                self.written.push(Token::Value(value));
                None
            }),
            (Mode::Load, _) if is_there => {
                self.codecs.decode(self.saved_value()?).map(Some).map_err(|trouble| match trouble {
                    // A step's own value is part of its place.
                    Trouble::Unfit(why) => Trouble::Lost(why),
                    other => other,
                })
            }
            _ => Ok(None),
        };
        result.or_else(|trouble| self.report(trouble).map(|()| None))
    }

    fn saved_value(&mut self) -> Result<&'a Value, Stopped> {
        if let Token::Value(value) = self.next()? { Ok(value) } else { self.changed() }
    }

    /// Saves or loads any value that serde can, with no need for the catalog.
    #[cfg(feature = "serde")]
    pub fn data<T: serde::Serialize + serde::de::DeserializeOwned>(&mut self, value: &mut T) -> Persisted {
        use crate::runtime::records::text::{read, write};
        match self.mode {
            Mode::Save => match write(value) {
                Ok(text) => self.written.push(Token::Value(Value(Name::default(), text))),
                Err(why) => return self.refuse(format_args!("its state cannot be written: {why}")),
            },
            Mode::Load => match read(&self.saved_value()?.1) {
                Ok(saved) => *value = saved,
                Err(why) => return self.lose(format!("its state cannot be read: {why}")),
            },
            _ => {}
        }
        Ok(())
    }
}
