//! What a user's own rule gets to see.

use std::fmt;
use std::marker::PhantomData;

use super::TileId;
use crate::bits;
use crate::direction::{Direction, index_of};
use crate::grid::{CellId, Link};

pub(crate) type Rule<D> = dyn Fn(TileId, &Surroundings<'_, D>) -> bool + Send + Sync;

/// The tiles that a cell can still take. There is always at least one.
#[derive(Clone, Copy)]
pub struct Candidates<'a>(pub(crate) &'a [u64]);

impl<'a> Candidates<'a> {
    /// Whether `tile` is one of them.
    pub fn contains(self, tile: TileId) -> bool {
        bits::contains(self.0, tile)
    }

    /// How many there are.
    pub fn count(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The tile, if only one is left.
    pub fn only(self) -> Option<TileId> {
        bits::only(self.0)
    }

    /// All of them, in order.
    pub fn iter(self) -> impl Iterator<Item = TileId> + 'a {
        bits::iter(self.0)
    }
}

impl fmt::Debug for Candidates<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// A cell and its neighbours' remaining tiles. See [`TileSet::with_rule`](super::TileSet::with_rule).
pub struct Surroundings<'a, D> {
    pub(crate) cell: CellId,
    pub(crate) links: &'a [Link],
    /// `words` words for each cell of the grid.
    pub(crate) sets: &'a [u64],
    pub(crate) words: usize,
    pub(crate) direction: PhantomData<D>,
}

impl<'a, D: Direction> Surroundings<'a, D> {
    /// The cell that the candidate is for.
    pub fn cell(&self) -> CellId {
        self.cell
    }

    /// What the neighbour in `direction` can still be, or `None` at a border.
    pub fn toward(&self, direction: D) -> Option<Candidates<'a>> {
        let neighbor = self.links[index_of(direction)].get()?;
        Some(Candidates(&self.sets[neighbor.index() * self.words..][..self.words]))
    }

    /// Each neighbour's direction, and what it can still be.
    pub fn neighbors(&self) -> impl Iterator<Item = (D, Candidates<'a>)> {
        D::ALL.iter().filter_map(|&direction| Some((direction, self.toward(direction)?)))
    }
}

impl<D: Direction> fmt::Debug for Surroundings<'_, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entry(&"cell", &self.cell).entries(self.neighbors()).finish()
    }
}
