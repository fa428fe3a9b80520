//! A pipeline's typed data, and the handles by which nodes reach it.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::ops::{Index, IndexMut, Range};

use super::cell::Guarded;
use crate::store::Map;
use crate::sync::Arc;
use crate::sync::stealing::CachePadded;

/// One value, or one shard. Padded, because neighbouring shards are written by different threads.
pub type Datum<T> = Arc<CachePadded<Guarded<T>>>;

struct Entry {
    /// A `Vec<Datum<T>>`.
    values: Box<dyn Any + Send + Sync>,
    is_sharded: bool,
    /// The number of the first datum. The other shards follow.
    first: usize,
}

/// Nodes run only while the `Engine` that owns this is borrowed mutably, so never during a borrow of it.
#[derive(Default)]
pub(crate) struct Data {
    entries: Map<TypeId, Entry>,
    len: usize,
}

impl Data {
    /// Says `false` if there already is data of this type.
    pub(crate) fn insert<T: Send + 'static>(&mut self, values: Vec<T>, is_sharded: bool) -> bool {
        let values: Vec<Datum<T>> = values.into_iter().map(|value| Arc::new(Guarded::new(value).into())).collect();
        let first = self.len;
        self.len += values.len();
        self.entries.insert(TypeId::of::<T>(), Entry { values: Box::new(values), is_sharded, first }).is_none()
    }

    /// How many values and shards there are.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    fn find<T: 'static>(&self) -> Option<(&Entry, &[Datum<T>])> {
        let entry = self.entries.get(&TypeId::of::<T>())?;
        Some((entry, entry.values.downcast_ref::<Vec<Datum<T>>>()?))
    }

    fn whole<T: 'static>(&self) -> Option<&Datum<T>> {
        self.find().filter(|(entry, _)| !entry.is_sharded)?.1.first()
    }

    pub(crate) fn get<T: Sync + 'static>(&self) -> Option<&T> {
        // SAFETY: no node runs, and `&self` rules out `get_mut`.
        self.whole().map(|datum| unsafe { datum.read() })
    }

    pub(crate) fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        // SAFETY: no node runs, and `&mut self` rules out every other borrow.
        self.whole().map(|datum| unsafe { datum.write() })
    }

    pub(crate) fn shards<T: Sync + 'static>(&self) -> Option<Shards<'_, T>> {
        self.find().map(|(_, values)| Shards(values))
    }

    pub(crate) fn shards_mut<T: 'static>(&mut self) -> Option<ShardsMut<'_, T>> {
        self.find().map(|(_, values)| ShardsMut(values))
    }
}

/// A node's use of one type.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub(crate) type_name: &'static str,
    /// The numbers of the value or the shards.
    pub(crate) data: Range<usize>,
    pub(crate) writes: bool,
}

/// Why a parameter cannot be given to a node.
#[derive(Debug)]
pub enum Misfit {
    Missing(&'static str),
    /// One shard was asked for by a node that has none.
    Sharded(&'static str),
    Aliased(&'static str),
    /// The type, its number of shards, and the node's.
    Count(&'static str, usize, usize),
}

/// Finds the data for one node's parameters, and records what it hands out.
pub struct Binder<'a> {
    data: &'a Data,
    shard: Option<usize>,
    /// The node's number of shards. If it is not given, the first sharded parameter sets it.
    pub(crate) shards: Option<usize>,
    pub(crate) claims: Vec<Claim>,
}

impl fmt::Debug for Binder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Binder").field("claims", &self.claims).finish_non_exhaustive()
    }
}

impl<'a> Binder<'a> {
    pub(crate) fn new(data: &'a Data, shard: Option<usize>, shards: Option<usize>) -> Self {
        Self { data, shard, shards, claims: Vec::new() }
    }

    /// The value, or this node's shard of it.
    pub(super) fn one<T: 'static>(&mut self, writes: bool) -> Result<Datum<T>, Misfit> {
        let name = type_name::<T>();
        let (entry, values) = self.data.find().ok_or(Misfit::Missing(name))?;
        let mut index = 0;
        if entry.is_sharded {
            index = self.shard.ok_or(Misfit::Sharded(name))?;
            let shards = *self.shards.get_or_insert(values.len());
            if shards != values.len() {
                return Err(Misfit::Count(name, values.len(), shards));
            }
        }
        self.claim(name, entry.first + index, 1, writes)?;
        Ok(values[index].clone())
    }

    pub(super) fn all<T: 'static>(&mut self, writes: bool) -> Result<Box<[Datum<T>]>, Misfit> {
        let (entry, values) = self.data.find().ok_or(Misfit::Missing(type_name::<T>()))?;
        self.claim(type_name::<T>(), entry.first, values.len(), writes)?;
        Ok(values.into())
    }

    fn claim(&mut self, type_name: &'static str, first: usize, len: usize, writes: bool) -> Result<(), Misfit> {
        let data = first..first + len;
        let overlaps = |other: &Claim| other.data.start < data.end && data.start < other.data.end;
        if self.claims.iter().any(|other| overlaps(other) && (writes || other.writes)) {
            return Err(Misfit::Aliased(type_name));
        }
        self.claims.push(Claim { type_name, data, writes });
        Ok(())
    }
}

/// Every shard of `T`, to read. A node that takes this waits for all the shards' earlier writers.
pub struct Shards<'a, T>(pub(super) &'a [Datum<T>]);

/// Every shard of `T`, to write: for work that crosses shards, such as moving an entity.
pub struct ShardsMut<'a, T>(pub(super) &'a [Datum<T>]);

#[expect(clippy::len_without_is_empty, reason = "there is always a shard")]
impl<'a, T: Sync> Shards<'a, T> {
    /// How many shards there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// One shard.
    #[inline]
    pub fn get(&self, shard: usize) -> Option<&'a T> {
        // SAFETY: a `Shards` is made only for a lifetime in which nothing writes these.
        self.0.get(shard).map(|datum| unsafe { datum.read() })
    }

    /// The shards in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a T> + use<'a, T> {
        // SAFETY: as in `get`.
        self.0.iter().map(|datum| unsafe { datum.read() })
    }
}

#[expect(clippy::len_without_is_empty, reason = "there is always a shard")]
impl<T> ShardsMut<'_, T> {
    /// How many shards there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// One shard.
    #[inline]
    pub fn get_mut(&mut self, shard: usize) -> Option<&mut T> {
        // SAFETY: a `ShardsMut` is made only for a lifetime in which nothing else borrows these,
        // and `&mut self` keeps its own borrows apart.
        self.0.get(shard).map(|datum| unsafe { datum.write() })
    }

    /// The shards in order.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = &mut T> {
        // SAFETY: as in `get_mut`, and each shard is a cell of its own.
        self.0.iter().map(|datum| unsafe { datum.write() })
    }
}

impl<T: Sync> Index<usize> for Shards<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, shard: usize) -> &T {
        // SAFETY: as in `get`.
        unsafe { self.0[shard].read() }
    }
}

impl<T: Sync> Index<usize> for ShardsMut<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, shard: usize) -> &T {
        // SAFETY: nothing else borrows these, and `&self` rules out `get_mut`.
        unsafe { self.0[shard].read() }
    }
}

impl<T: Sync> IndexMut<usize> for ShardsMut<'_, T> {
    #[inline]
    fn index_mut(&mut self, shard: usize) -> &mut T {
        // SAFETY: as in `get_mut`.
        unsafe { self.0[shard].write() }
    }
}

impl<T> fmt::Debug for Shards<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shards<{}; {}>", type_name::<T>(), self.0.len())
    }
}

impl<T> fmt::Debug for ShardsMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ShardsMut<{}; {}>", type_name::<T>(), self.0.len())
    }
}
