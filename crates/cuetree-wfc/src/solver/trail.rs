//! The way back: each loss of tiles, with the set that the cell had before it.
//!
//! One pick can cost each cell several losses, so no size is sure to be enough. The trail grows by whole
//! segments, because moving it to a larger vector would be a single step of many milliseconds.

use super::wave::Width;
use crate::CellId;

/// Spares a small grid a new segment every few losses.
const MIN_SEGMENT: usize = 256;

#[derive(Clone)]
struct Segment {
    cells: Vec<CellId>,
    sets: Vec<u64>,
}

impl Segment {
    fn with_capacity(losses: usize, words: usize) -> Self {
        Self { cells: Vec::with_capacity(losses), sets: Vec::with_capacity(losses * words) }
    }

    fn clear(&mut self) {
        self.cells.clear();
        self.sets.clear();
    }
}

#[derive(Clone)]
pub(super) struct Trail {
    full: Vec<Segment>,
    latest: Segment,
    /// Empty segments, kept because freeing one is a long step too.
    spare: Vec<Segment>,
    segment_len: usize,
}

impl Trail {
    pub(super) fn new(cells: usize, words: usize) -> Self {
        let segment_len = cells.max(MIN_SEGMENT);
        Self { full: Vec::new(), latest: Segment::with_capacity(segment_len, words), spare: Vec::new(), segment_len }
    }

    pub(super) fn len(&self) -> usize {
        self.full.len() * self.segment_len + self.latest.cells.len()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, cell: CellId, former_set: &[u64]) {
        if self.latest.cells.len() == self.segment_len {
            self.begin_segment(former_set.len());
        }
        self.latest.cells.push(cell);
        self.latest.sets.extend_from_slice(former_set);
    }

    #[cold]
    fn begin_segment(&mut self, words: usize) {
        let next = self.spare.pop().unwrap_or_else(|| Segment::with_capacity(self.segment_len, words));
        self.full.push(std::mem::replace(&mut self.latest, next));
    }

    /// Takes back the last loss, in `sets`.
    #[inline(always)]
    pub(super) fn undo(&mut self, width: impl Width, sets: &mut [u64]) -> Option<CellId> {
        if self.latest.cells.is_empty() {
            self.spare.push(std::mem::replace(&mut self.latest, self.full.pop()?));
        }
        let cell = self.latest.cells.pop()?;
        let last = self.latest.cells.len();
        width.of_mut(sets, cell.index()).copy_from_slice(width.of(&self.latest.sets, last));
        self.latest.sets.truncate(last * width.words());
        Some(cell)
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.latest.clear();
        while let Some(mut segment) = self.full.pop() {
            segment.clear();
            self.spare.push(segment);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_grows_without_moving_and_gives_losses_back_last_first() {
        let (mut trail, mut sets) = (Trail::new(3, 2), [0; 6]);
        let first = trail.latest.sets.as_ptr();
        (0..1000).for_each(|loss| trail.push(CellId(loss % 3), &[loss.into(), 7]));
        assert_eq!((trail.len(), trail.full[0].sets.as_ptr()), (1000, first));
        for loss in (300..1000).rev() {
            assert_eq!(trail.undo(2, &mut sets), Some(CellId(loss % 3)));
            assert_eq!((2.of(&sets, loss as usize % 3), trail.len()), (&[loss.into(), 7][..], loss as usize));
        }
        trail.clear();
        assert_eq!(trail.undo(2, &mut sets), None);
        let again = allocation_counter::measure(|| (0..1000).for_each(|_| trail.push(CellId(0), &[1, 1])));
        assert_eq!((again.count_total, trail.len()), (0, 1000));
    }
}
