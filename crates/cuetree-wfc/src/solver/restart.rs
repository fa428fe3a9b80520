//! Beginning again in another style, when repairs cost far more than the map that they have won.
//!
//! With lines that may not cross, lowest entropy first follows each line until it has walled in another,
//! and each repair cuts more lines than it mends. A *sweep* takes the cells in the order of their numbers
//! instead, which encloses nothing. Where even a sweep keeps failing, as at the seam of a wrapped map, it
//! leans towards the tiles that ask least of their neighbours. Restarts take the two styles in turn.

use std::ops::Range;

use super::agenda::Order;
use super::wave::Marks;
use super::{Search, neighbors_of};
use crate::{Candidates, CellId, Direction, TileId, TileSet};

/// An attempt may take this many steps for each decided cell, plus `GRACE`, all doubled for each restart
/// before it. It is five times what Summer takes in `wfc-peers`, so sets that repairs can cure keep their style.
const STEPS_PER_CELL: u64 = 400;
const GRACE: u64 = 500_000;
/// Past this, the tile that asks least is all but certain anyway.
const MAX_LEAN: u8 = 8;

#[derive(Clone, Copy, Default)]
pub(super) struct Attempt {
    /// The step of its first pick. The passes before that take as long as the map is large, and are no stall.
    began: Option<u64>,
    /// The restarts of the part of the grid that is being solved.
    restarts: u32,
}

impl Attempt {
    pub(super) fn note_pick(&mut self, steps: u64) {
        self.began.get_or_insert(steps);
    }

    pub(super) fn has_stalled(self, steps: u64, decided: usize) -> bool {
        self.began.is_some_and(|began| (steps - began) >> self.restarts > GRACE + STEPS_PER_CELL * decided as u64)
    }

    /// Begins the next attempt, and returns its order.
    pub(super) fn restart(&mut self) -> Order {
        *self = Self { began: None, restarts: self.restarts + 1 };
        if self.restarts % 2 == 1 { Order::Swept } else { Order::Urgent }
    }

    /// The part that needed restarts is solved, and the next one is judged afresh.
    pub(super) fn move_on(&mut self) {
        if self.restarts > 0 {
            *self = Self::default();
        }
    }
}

impl<D: Direction> Search<D> {
    /// The first row of a wrapped map leans from the start, so that the last has something easy to meet.
    pub(super) fn lean_at_seam(&self, cell: CellId) -> u8 {
        let mut neighbors = neighbors_of::<D>(&self.links, cell);
        let is_met_late = neighbors.any(|neighbor| neighbor.index() > cell.index() + self.wave.marks.len() / 2);
        if is_met_late { MAX_LEAN } else { 0 }
    }
}

/// The cell numbers to which a patch keeps when it takes back part of a sweep. Those rows can then wind up
/// what they must, and the rest need not lean, as they would under a round patch wide enough to span them.
pub(super) fn band_around(cell: CellId, size: usize) -> Range<usize> {
    let end = cell.index() + size.div_ceil(4);
    end.saturating_sub(size)..end
}

/// How far the patch of a repair around this cell leans.
pub(super) fn lean_around(marks: Marks) -> u8 {
    if marks.order == Order::Swept { marks.heat.min(MAX_LEAN) } else { 0 }
}

/// What a tile's weight is multiplied by in a cell that leans.
#[inline(never)]
pub(super) fn favour<D: Direction>(tiles: &TileSet<D>, tile: TileId, lean: u8) -> f64 {
    /// Keeps the product with the least weight above zero.
    const LEAST: f64 = 1e-100;
    let partners = tiles.partners(tile).chunks(tiles.words()).map(|set| Candidates(set).count());
    let openness: f64 =
        partners.filter(|&count| count > 0).map(|count| count as f64 / tiles.tile_count() as f64).product();
    // Among equals the first variant wins, so that tiles with no blank, such as dominoes, fall into a pattern.
    let ease = openness / (tiles[tile].index() + 1) as f64;
    // `powi` may round differently on another platform.
    (0..lean).map(|_| ease).product::<f64>().max(LEAST)
}
