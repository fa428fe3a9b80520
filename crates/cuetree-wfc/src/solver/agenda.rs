//! Which cell to decide next.

use super::scramble;
use crate::CellId;
use crate::limits::MAX_CELLS;

/// Eight ranks fill a cache line.
const FAN_OUT: usize = 8;
const CELL_BITS: u32 = MAX_CELLS.ilog2();
const LOT_BITS: u32 = 7;
const AGE_BITS: u32 = 12;
pub(super) const ENTROPY_BITS: u32 = 20;

/// How a cell is ranked.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Order {
    /// By entropy.
    #[default]
    Usual,
    /// By entropy, ahead of the usual cells: its part of the grid has been begun again.
    Urgent,
    /// Urgent, and by number rather than entropy.
    Swept,
}

/// An undecided cell's place in line: urgent cells first, then by entropy, then the longest unchanged, then
/// by lot. Going by age keeps the decided area round, so it encloses few holes and favours no direction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u64);

impl Rank {
    const DECIDED: Self = Self(u64::MAX);
}

/// A tournament tree over the cells. Unlike a heap it keeps no stale entries, so its size is fixed and
/// no operation takes longer than one walk to the top.
#[derive(Clone)]
pub(super) struct Agenda {
    /// The first level has each cell's rank. Each later one has the least of each group below it.
    levels: Vec<Vec<[Rank; FAN_OUT]>>,
    first: Rank,
    undecided: usize,
    salt: u64,
    /// How far the map has grown, in `AGE_BITS` bits, and what one decided cell adds to that, times 2³².
    age: u64,
    age_per_cell: u64,
}

impl Agenda {
    pub(super) fn with_capacity(cells: usize, salt: u64) -> Self {
        let sizes =
            std::iter::successors(Some(cells.div_ceil(FAN_OUT)), |&size| (size > 1).then(|| size.div_ceil(FAN_OUT)));
        let (levels, age_per_cell) =
            (sizes.map(Vec::with_capacity).collect(), (1 << (AGE_BITS + 32)) / (cells as u64 + 1));
        Self { levels, first: Rank::DECIDED, undecided: 0, salt, age: 0, age_per_cell }
    }

    pub(super) fn set_age(&mut self, decided: usize) {
        self.age = (decided as u64 * self.age_per_cell) >> 32;
    }

    /// Makes room for the next cell, which counts as decided until it is ranked.
    #[inline]
    pub(super) fn add(&mut self, cell: CellId) {
        let mut place = cell.index();
        for level in self.levels.iter_mut() {
            if !place.is_multiple_of(FAN_OUT) {
                break;
            }
            level.push([Rank::DECIDED; FAN_OUT]);
            place /= FAN_OUT;
        }
    }

    /// Ranks a cell, which has an entropy unless it is decided.
    #[inline]
    pub(super) fn rank(&mut self, cell: CellId, entropy: Option<u32>, order: Order) {
        let mut new = entropy.map_or(Rank::DECIDED, |entropy| {
            if order == Order::Swept {
                return Rank(cell.0.into());
            }
            let need = u64::from(order == Order::Usual) << ENTROPY_BITS | u64::from(entropy);
            let lot = scramble(scramble(u64::from(cell.0) ^ self.salt)) >> (64 - LOT_BITS);
            Rank(((need << AGE_BITS | self.age) << LOT_BITS | lot) << CELL_BITS | u64::from(cell.0))
        });
        let mut place = cell.index();
        let was_undecided = self.levels[0][place / FAN_OUT][place % FAN_OUT] != Rank::DECIDED;
        self.undecided = self.undecided + usize::from(entropy.is_some()) - usize::from(was_undecided);
        for level in &mut self.levels {
            let group = &mut level[place / FAN_OUT];
            if std::mem::replace(&mut group[place % FAN_OUT], new) == new {
                return;
            }
            new = group.iter().copied().fold(new, Rank::min);
            place /= FAN_OUT;
        }
        self.first = new;
    }

    /// The undecided cell that is first in line.
    pub(super) fn first(&self) -> Option<CellId> {
        (self.first != Rank::DECIDED).then_some(CellId(self.first.0 as u32 % (1 << CELL_BITS)))
    }

    pub(super) fn undecided(&self) -> usize {
        self.undecided
    }
}
