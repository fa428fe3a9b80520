//! Clearing a patch of the map around a contradiction that ruling out the last pick did not cure.
//!
//! A patch grows only along edges and never through a wall, so it stays within one part of the grid. The proof
//! of a search in full rests on that: no other part is left half decided and urgent.
//!
//! The constants were chosen with `wfc-peers`, on Castle and Summer, with and without wrap.

use std::ops::Range;

use super::agenda::Order;
use super::restart::{band_around, lean_around};
use super::wave::Width;
use super::{Phase, Search, neighbors_of};
use crate::{CellId, Direction, bits};

/// The cells in a patch where there has been no trouble before.
const FIRST_SIZE: usize = 128;
/// The cells nearest to a contradiction that are heated by its repair. If the whole of a large patch
/// were, each small trouble in refilling it would clear a larger one, and the map would never finish.
const HEATED_CELLS: usize = 64;
/// How much heat doubles a patch.
const HEAT_PER_DOUBLING: u8 = 2;
/// The heat from which every other repair is not round: it digs a corridor, or takes back part of a sweep.
const SHAPING_HEAT: u8 = 3;

#[derive(Clone)]
pub(super) struct Patch {
    /// Those that it starts from, and then the others, nearest first.
    pub(super) cells: Vec<CellId>,
    cleared: usize,
    /// How many cells it may grow to.
    pub(super) size: usize,
    /// The numbers of the cells that it may grow into.
    band: Range<usize>,
    /// Whether it stopped short of some cell that bears on it.
    has_rim: bool,
    lean: u8,
    /// If it is a restart, the order that its cells get.
    restart: Option<Order>,
}

impl Patch {
    pub(super) fn with_capacity(cells: usize) -> Self {
        Self {
            cells: Vec::with_capacity(cells),
            cleared: 0,
            size: 0,
            band: 0..0,
            has_rim: false,
            lean: 0,
            restart: None,
        }
    }
}

impl<D: Direction> Search<D> {
    pub(super) fn begin_repair(&mut self, around: CellId) -> Phase {
        self.effort.repairs += 1;
        self.wave.forget_losses(false);
        let has_stalled = self.has_stalled();
        let marks = &mut self.wave.marks[around.index()];
        marks.in_patch = true;
        self.patch.cells.push(around);
        (self.patch.cleared, self.patch.has_rim) = (0, false);
        let cells = self.problem.grid.cell_count();
        self.patch.band = 0..cells;
        self.patch.lean = lean_around(*marks);
        self.patch.restart = has_stalled.then(|| self.attempt.restart());
        if has_stalled {
            self.history.searches = 0;
            self.effort.restarts += 1;
            self.patch.size = cells;
            return Phase::Clear;
        }
        self.patch.size = (0..marks.heat / HEAT_PER_DOUBLING).fold(FIRST_SIZE, |size, _| (size * 2).min(cells));
        match marks.order {
            _ if marks.heat < SHAPING_HEAT || marks.heat.is_multiple_of(2) => Phase::Clear,
            Order::Swept => {
                self.patch.band = band_around(around, self.patch.size);
                Phase::Clear
            }
            Order::Usual | Order::Urgent => self.begin_scouting(around),
        }
    }

    pub(super) fn has_stalled(&self) -> bool {
        self.attempt.has_stalled(self.effort.steps, self.decided())
    }

    /// Nothing spreads through a cell that never had a choice, unless a rule looks across it.
    pub(super) fn is_wall(&self, width: impl Width, cell: CellId) -> bool {
        !self.problem.tiles.has_rules() && bits::only(width.of(&self.start_sets, cell.index())).is_some()
    }

    /// Gives the patch's next cell back the tiles that it had at the start.
    pub(super) fn clear(&mut self, width: impl Width) -> Phase {
        let Some(&cell) = self.patch.cells.get(self.patch.cleared) else {
            self.history.begin_again(self.patch.cells[0], !self.patch.has_rim);
            return Phase::Unmark;
        };
        width.of_mut(&mut self.wave.sets, cell.index()).copy_from_slice(width.of(&self.start_sets, cell.index()));
        self.wave.enqueue(cell);
        let heat = &mut self.wave.marks[cell.index()].heat;
        *heat = heat.saturating_add(u8::from(self.patch.cleared < HEATED_CELLS));
        self.patch.cleared += 1;

        for neighbor in neighbors_of::<D>(&self.links, cell) {
            if self.wave.marks[neighbor.index()].in_patch || self.is_wall(width, neighbor) {
                continue;
            }
            if self.patch.cells.len() < self.patch.size && self.patch.band.contains(&neighbor.index()) {
                self.wave.marks[neighbor.index()].in_patch = true;
                self.patch.cells.push(neighbor);
            } else {
                self.patch.has_rim = true;
                self.wave.enqueue(neighbor);
            }
        }
        Phase::Clear
    }

    pub(super) fn unmark(&mut self) -> Phase {
        let Some(cell) = self.patch.cells.pop() else { return Phase::Propagate };
        let lean = if self.patch.restart == Some(Order::Swept) { self.lean_at_seam(cell) } else { 0 };
        let marks = &mut self.wave.marks[cell.index()];
        marks.in_patch = false;
        marks.lean = marks.lean.max(self.patch.lean);
        match self.patch.restart {
            Some(order) => (marks.order, marks.heat, marks.lean) = (order, 0, lean),
            None if !self.patch.has_rim && marks.order == Order::Usual => marks.order = Order::Urgent,
            None => {}
        }
        Phase::Unmark
    }
}
