//! Containers that the rest is built from.

mod index_set;
mod reuse;
mod strands;
mod type_map;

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
