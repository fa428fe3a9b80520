//! Two ways to deal items out to shards. Both give the same answer on every platform.

use std::ops::Range;

/// Shards by a hash of a key, such as an entity's id. An item keeps its shard as others come and go.
///
/// ```
/// use cuetree::pipeline::ByKey;
///
/// let by_id = ByKey::new(4);
/// let shards = by_id.split(0..1000_u64, |&id| id);
/// assert!(shards[by_id.shard_of(7)].contains(&7));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByKey {
    shards: usize,
}

impl ByKey {
    /// # Panics
    ///
    /// If `shards` is zero.
    pub const fn new(shards: usize) -> Self {
        assert!(shards > 0, "there must be at least one shard");
        Self { shards }
    }

    /// The shard of a key. It is fixed: no release will change it.
    #[inline]
    pub const fn shard_of(self, key: u64) -> usize {
        // SplitMix64's finaliser, so that ids with a stride or a generation still spread evenly.
        let mixed = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (((mixed ^ mixed >> 31) as u128 * self.shards as u128) >> 64) as usize
    }

    /// One `Vec` for each shard, with its items in the order given.
    pub fn split<T>(self, items: impl IntoIterator<Item = T>, mut key: impl FnMut(&T) -> u64) -> Vec<Vec<T>> {
        let mut shards: Vec<_> = (0..self.shards).map(|_| Vec::new()).collect();
        items.into_iter().for_each(|item| shards[self.shard_of(key(&item))].push(item));
        shards
    }
}

/// Shards `0..len` into contiguous ranges whose lengths differ by at most one, the longer first.
///
/// ```
/// use cuetree::pipeline::ByRange;
///
/// let thirds = ByRange::new(3, 7);
/// assert_eq!(thirds.range(1), 3..5);
/// assert_eq!(thirds.locate(4), Some((1, 1)));
/// assert_eq!(thirds.split("pipelin".chars()), [vec!['p', 'i', 'p'], vec!['e', 'l'], vec!['i', 'n']]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByRange {
    shards: usize,
    len: usize,
}

impl ByRange {
    /// # Panics
    ///
    /// If `shards` is zero.
    pub const fn new(shards: usize, len: usize) -> Self {
        assert!(shards > 0, "there must be at least one shard");
        Self { shards, len }
    }

    #[inline]
    fn start(self, shard: usize) -> usize {
        shard * (self.len / self.shards) + shard.min(self.len % self.shards)
    }

    /// The indices of one shard.
    ///
    /// # Panics
    ///
    /// If there is no such shard.
    #[inline]
    pub fn range(self, shard: usize) -> Range<usize> {
        assert!(shard < self.shards, "there is no shard {shard} among {}", self.shards);
        self.start(shard)..self.start(shard + 1)
    }

    /// The shard of an index, and its place in that shard. `None` from `len` on.
    #[inline]
    pub fn locate(self, index: usize) -> Option<(usize, usize)> {
        let (short, longer) = (self.len / self.shards, self.len % self.shards);
        (index < self.len).then(|| {
            let shard = if index < self.start(longer) { index / (short + 1) } else { (index - longer) / short };
            (shard, index - self.start(shard))
        })
    }

    /// One `Vec` for each shard.
    ///
    /// # Panics
    ///
    /// If there are not exactly `len` items.
    pub fn split<T>(self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let mut items = items.into_iter();
        let shards: Vec<Vec<_>> =
            (0..self.shards).map(|shard| items.by_ref().take(self.range(shard).len()).collect()).collect();
        let is_exact = shards.iter().map(Vec::len).sum::<usize>() == self.len && items.next().is_none();
        assert!(is_exact, "these ranges are for exactly {} items", self.len);
        shards
    }
}
