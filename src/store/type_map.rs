//! One boxed value per type, numbered in the order the types were first used.

use std::any::{Any, TypeId};
use std::ops::{Index, IndexMut};

use super::Map;

/// `T` is a trait object with `Any` as a supertrait.
pub(crate) struct TypeMap<T: ?Sized> {
    values: Vec<Box<T>>,
    keys: Vec<TypeId>,
    numbers: Map<TypeId, u32>,
    /// Spawns and posts come in runs of one type, which this spares the hash.
    latest: (TypeId, u32),
}

impl<T: ?Sized> Default for TypeMap<T> {
    fn default() -> Self {
        struct Nothing;
        Self { values: Vec::new(), keys: Vec::new(), numbers: Map::default(), latest: (TypeId::of::<Nothing>(), 0) }
    }
}

impl<T: ?Sized> TypeMap<T> {
    /// The number of the value of type `V`, which `create` makes if there is none.
    #[inline]
    pub(crate) fn number<V: Any>(&mut self, create: fn() -> Box<T>) -> u32 {
        if self.latest.0 != TypeId::of::<V>() {
            self.look_up(TypeId::of::<V>(), create);
        }
        self.latest.1
    }

    #[inline(never)]
    fn look_up(&mut self, key: TypeId, create: impl FnOnce() -> Box<T>) {
        let number = *self.numbers.entry(key).or_insert_with(|| {
            self.values.push(create());
            self.keys.push(key);
            self.values.len() as u32 - 1
        });
        self.latest = (key, number);
    }

    /// Numbers the types as `source` does, and pairs each value with the one there, if there is one.
    /// Values are kept for their buffers, unless the two disagree on a number.
    pub(crate) fn align<'a>(
        &'a mut self,
        source: &'a Self,
        blank: fn(&T) -> Box<T>,
    ) -> impl Iterator<Item = (&'a mut T, Option<&'a T>)> {
        if self.keys.iter().zip(&source.keys).any(|(own, other)| own != other) {
            *self = Self::default();
        }
        for (&key, value) in source.keys.iter().zip(&source.values).skip(self.keys.len()) {
            self.look_up(key, || blank(value));
        }
        self.values_mut().enumerate().map(|(number, value)| (value, source.values.get(number).map(|value| &**value)))
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, number: u32) -> Option<&mut T> {
        self.values.get_mut(number as usize).map(|value| &mut **value)
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.values.iter_mut().map(|value| &mut **value)
    }
}

/// The counterpart that [`TypeMap::align`] gave, as its own type.
pub(crate) fn counterpart<V: Any>(value: Option<&dyn Any>) -> Option<&V> {
    value.map(|value| value.downcast_ref().expect("values are filed by type"))
}

impl<T: ?Sized> Index<u32> for TypeMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, number: u32) -> &T {
        &self.values[number as usize]
    }
}

impl<T: ?Sized> IndexMut<u32> for TypeMap<T> {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut T {
        &mut self.values[number as usize]
    }
}
