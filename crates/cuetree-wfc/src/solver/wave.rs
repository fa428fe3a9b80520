//! The tiles that each cell can still take, the cells whose loss has yet to spread, and the way back.

use std::collections::VecDeque;

use super::agenda::Order;
use super::trail::Trail;
use crate::CellId;

/// How many words a set of tiles takes. The solver is compiled once for each answer, because with a
/// constant 1 its loops over words vanish.
pub(super) trait Width: Copy {
    fn words(self) -> usize;

    #[inline(always)]
    fn of(self, sets: &[u64], index: usize) -> &[u64] {
        &sets[index * self.words()..][..self.words()]
    }

    #[inline(always)]
    fn of_mut(self, sets: &mut [u64], index: usize) -> &mut [u64] {
        &mut sets[index * self.words()..][..self.words()]
    }
}

/// Up to 64 tiles.
#[derive(Clone, Copy)]
pub(super) struct OneWord;

impl Width for OneWord {
    #[inline(always)]
    fn words(self) -> usize {
        1
    }
}

impl Width for usize {
    #[inline(always)]
    fn words(self) -> usize {
        self
    }
}

/// This cell would have been left with no tile. It keeps those that it had.
#[derive(Clone, Copy)]
pub(super) struct Contradiction(pub(super) CellId);

#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    queued: bool,
    /// The cell is in the patch that is being cleared, or has been scouted for it.
    pub(super) in_patch: bool,
    pub(super) order: Order,
    /// How many repairs have begun close to the cell.
    pub(super) heat: u8,
    /// How far its draws lean towards tiles that ask little of their neighbours. See `restart`.
    pub(super) lean: u8,
}

#[derive(Clone)]
pub(super) struct Wave {
    pub(super) sets: Vec<u64>,
    pub(super) marks: Vec<Marks>,
    queue: VecDeque<CellId>,
    /// Whether the wave has been at rest since it was last widened. Only then is there a state to go back to.
    settled: bool,
    /// Each loss since then.
    trail: Trail,
}

impl Wave {
    pub(super) fn with_capacity(cells: usize, words: usize) -> Self {
        Self {
            sets: Vec::with_capacity(cells * words),
            marks: Vec::with_capacity(cells),
            queue: VecDeque::with_capacity(cells),
            settled: false,
            trail: Trail::new(cells, words),
        }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, cell: CellId, set: &[u64]) {
        self.sets.extend_from_slice(set);
        self.marks.push(Marks::default());
        self.enqueue(cell);
    }

    #[inline(always)]
    pub(super) fn enqueue(&mut self, cell: CellId) {
        if !std::mem::replace(&mut self.marks[cell.index()].queued, true) {
            self.queue.push_back(cell);
        }
    }

    #[inline(always)]
    pub(super) fn dequeue(&mut self) -> Option<CellId> {
        let Some(cell) = self.queue.pop_front() else {
            // Starts the ring again at its front, which is in the processor's cache.
            self.queue.clear();
            return None;
        };
        self.marks[cell.index()].queued = false;
        Some(cell)
    }

    /// Takes from `cell` the tiles that are not in `allowed`.
    #[inline(always)]
    pub(super) fn narrow(&mut self, width: impl Width, cell: CellId, allowed: &[u64]) -> Result<(), Contradiction> {
        let set = width.of_mut(&mut self.sets, cell.index());
        let words = set.iter().zip(allowed);
        let (lost, left) = words.fold((0, 0), |(lost, left), (has, may)| (lost | has & !may, left | has & may));
        if lost == 0 {
            return Ok(());
        }
        if left == 0 {
            return Err(Contradiction(cell));
        }
        if self.settled {
            self.trail.push(cell, set);
        }
        set.iter_mut().zip(allowed).for_each(|(has, may)| *has &= may);
        self.enqueue(cell);
        Ok(())
    }

    pub(super) fn is_settled(&self) -> bool {
        self.settled
    }

    /// Gives up the way back. Says whether the wave is now at rest, and so can be gone back to.
    pub(super) fn forget_losses(&mut self, at_rest: bool) {
        self.trail.clear();
        self.settled = at_rest;
    }

    pub(super) fn loss_count(&self) -> usize {
        self.trail.len()
    }

    /// Takes back the last loss, unless only `keep` are left.
    #[inline(always)]
    pub(super) fn undo_loss(&mut self, width: impl Width, keep: usize) -> Option<CellId> {
        if self.trail.len() > keep { self.trail.undo(width, &mut self.sets) } else { None }
    }
}
