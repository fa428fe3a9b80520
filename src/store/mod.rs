//! Containers that the rest is built from.

mod index_set;
mod reuse;
mod strands;
mod type_map;

use std::num::NonZeroU32;

pub use index_set::{IndexSet, WideSet};
pub(crate) use index_set::{TaskSet, WORD, try_each_bit};
pub(crate) use reuse::clone_in_place;
pub(crate) use strands::{ListId, Manner, State, StrandId, Strands};
pub(crate) use type_map::{TypeMap, counterpart};

/// A hash map with a fast, unseeded hasher. Nothing may iterate one in an order that shows.
pub(crate) type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;

/// How many more entries a full per-task table reserves. An eighth, because doubling would leave
/// up to half of the memory per task unused (the script row's heap target).
#[inline]
pub(crate) fn growth(len: usize) -> usize {
    (len / 8).max(16)
}

/// `Vec::push` with the growth of a per-task table.
#[inline]
pub(crate) fn push_tight<T>(table: &mut Vec<T>, value: T) {
    if table.len() == table.capacity() {
        table.reserve_exact(growth(table.len()));
    }
    table.push(value);
}

/// A key of a slab, in a form whose `Option` takes four bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SlabKey(NonZeroU32);

impl SlabKey {
    #[inline]
    pub(crate) fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}
