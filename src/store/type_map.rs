//! One boxed value per type, numbered in the order the types were first used.

use std::any::{Any, TypeId};
use std::ops::{Index, IndexMut};

use super::Map;

/// `T` is a trait object with `Any` as a supertrait.
pub(crate) struct TypeMap<T: ?Sized> {
    values: Vec<Box<T>>,
    numbers: Map<TypeId, u32>,
    /// Spawns and posts come in runs of one type, which this spares the hash.
    latest: (TypeId, u32),
}

impl<T: ?Sized> Default for TypeMap<T> {
    fn default() -> Self {
        struct Nothing;
        Self { values: Vec::new(), numbers: Map::default(), latest: (TypeId::of::<Nothing>(), 0) }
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
    fn look_up(&mut self, key: TypeId, create: fn() -> Box<T>) {
        let number = *self.numbers.entry(key).or_insert_with(|| {
            self.values.push(create());
            self.values.len() as u32 - 1
        });
        self.latest = (key, number);
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.values.iter_mut().map(|value| &mut **value)
    }
}

impl TypeMap<dyn Any> {
    /// The value of type `V`, created if there is none.
    #[inline]
    pub(crate) fn get<V: Any + Default>(&mut self) -> &mut V {
        let number = self.number::<V>(|| Box::new(V::default()));
        self[number].downcast_mut().expect("values are filed by type")
    }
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
