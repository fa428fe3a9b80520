//! Joining a hole that cannot be filled to the nearest other open place.
//!
//! Some holes are hopeless however much around them is cleared: an odd number of rivers flows into one,
//! say. The spare river has to reach another hole or the border. Round patches would get it there by a
//! random walk, so a repair that finds the nearest such place far off clears a corridor to it.

use super::wave::Width;
use super::{Phase, Search, neighbors_of};
use crate::{CellId, Direction, bits};

/// A place counts as far off once scouting has seen this many patches' worth of cells, and scouting gives
/// up after `FARTHEST`. These and the width were chosen with `wfc-peers`, on Castle with wrap.
const FAR: usize = 8;
const FARTHEST: usize = 1_000;
/// The cells that a patch gains for each cell of a corridor's length.
const CORRIDOR_WIDTH: usize = 12;

#[derive(Clone, Copy)]
struct Sighting {
    cell: CellId,
    /// The index of the sighting from which this one was made.
    from: u32,
}

/// A breadth-first search from a contradiction.
#[derive(Clone)]
pub(super) struct Scout(Vec<Sighting>);

impl Scout {
    pub(super) fn with_capacity(cells: usize) -> Self {
        Self(Vec::with_capacity(cells))
    }
}

impl<D: Direction> Search<D> {
    pub(super) fn begin_scouting(&mut self, cell: CellId) -> Phase {
        self.scout.0.push(Sighting { cell, from: 0 });
        Phase::Scout(0)
    }

    /// Looks around from the sighting at `index`.
    pub(super) fn scout(&mut self, width: impl Width, index: usize) -> Phase {
        let Some(&Sighting { cell, .. }) = self.scout.0.get(index).filter(|_| index / FARTHEST < self.patch.size)
        else {
            return Phase::Retrace(0);
        };
        let arrival = Phase::Retrace(if index / FAR >= self.patch.size { index } else { 0 });
        let neighbors = |cell| neighbors_of::<D>(&self.links, cell);
        let is_at_border = neighbors(cell).count() < neighbors(self.patch.cells[0]).count();
        if is_at_border {
            return arrival;
        }
        let is_open = |cell: CellId| bits::only(width.of(&self.wave.sets, cell.index())).is_none();
        for neighbor in neighbors(cell) {
            if self.wave.marks[neighbor.index()].in_patch || self.is_wall(width, neighbor) {
                continue;
            }
            // What is open close by, or joined to such a cell, is the hole itself.
            if self.scout.0.len() >= self.patch.size && is_open(neighbor) && !is_open(cell) {
                return arrival;
            }
            self.wave.marks[neighbor.index()].in_patch = true;
            self.scout.0.push(Sighting { cell: neighbor, from: index as u32 });
        }
        Phase::Scout(index + 1)
    }

    /// Drops the last sighting. Those on the way back from the one at `way` stay in the patch.
    pub(super) fn retrace(&mut self, way: usize) -> Phase {
        let Some(Sighting { cell, from }) = self.scout.0.pop().filter(|_| !self.scout.0.is_empty()) else {
            return Phase::Clear;
        };
        if self.scout.0.len() != way {
            self.wave.marks[cell.index()].in_patch = false;
            return Phase::Retrace(way);
        }
        self.patch.cells.push(cell);
        self.patch.size += CORRIDOR_WIDTH;
        Phase::Retrace(from as usize)
    }
}
