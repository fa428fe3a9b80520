//! Sets of tiles, as slices of words with a bit for each tile.

use crate::TileId;

/// The words in a set that can hold any of `tiles` tiles.
pub(crate) fn words_for(tiles: usize) -> usize {
    tiles.div_ceil(64)
}

#[inline]
pub(crate) fn contains(set: &[u64], tile: TileId) -> bool {
    set.get(tile.index() / 64).is_some_and(|word| word >> (tile.0 % 64) & 1 == 1)
}

#[inline]
pub(crate) fn put(set: &mut [u64], tile: TileId, present: bool) {
    let (word, place) = (&mut set[tile.index() / 64], tile.0 % 64);
    *word = *word & !(1 << place) | u64::from(present) << place;
}

#[inline]
pub(crate) fn iter(set: &[u64]) -> impl Iterator<Item = TileId> + Clone {
    let (mut index, mut word) = (0, set[0]);
    std::iter::from_fn(move || {
        while word == 0 {
            index += 1;
            word = *set.get(index)?;
        }
        let tile = TileId((index * 64) as u16 + word.trailing_zeros() as u16);
        word &= word - 1;
        Some(tile)
    })
}

/// The tile in a set that has exactly one.
#[inline]
pub(crate) fn only(set: &[u64]) -> Option<TileId> {
    let mut tiles = iter(set);
    tiles.next().filter(|_| tiles.next().is_none())
}
