//! Picking tiles, and taking picks back.

use rand_xoshiro::rand_core::Rng;

use super::agenda::Order;
use super::restart::favour;
use super::wave::{Contradiction, Width};
use super::{Phase, Search};
use crate::{CellId, Direction, TileId, bits};

/// How many dead ends a search in full may meet, doubled for each time that it has begun.
const PATIENCE: u64 = 8;
/// How many cells can be suspects at once. Each pick looks through them.
const MAX_SUSPECTS: usize = 64;
/// A search in full that is this many picks deep goes on by repairs. It would run out of patience long before
/// it got back, and its way back would outgrow the rest of the solver.
const MAX_DEPTH: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Pick {
    cell: CellId,
    tile: TileId,
    /// The wave's count of losses before it.
    losses: usize,
}

/// The picks that can still be taken back: the last one, or all those of a search in full.
///
/// The picks before the last are mostly far away, so going further back costs more than a repair.
#[derive(Clone, Default)]
pub(super) struct History {
    picks: Vec<Pick>,
    /// Cells whose picks failed, latest last. They are decided first, which finds the pick that is to
    /// blame without trying every combination of those that came after it.
    suspects: Vec<CellId>,
    /// Whether the wave's latest change ruled out a failed pick, rather than made a new one.
    ruling_out: bool,
    dead_ends: u64,
    /// Whether some pick that can no longer be taken back bears on the cells now being decided.
    /// If none does, running out of picks proves that there is no map.
    has_forgotten: bool,
    /// How often a search in full of the urgent cells has begun in this attempt.
    pub(super) searches: u32,
}

impl History {
    fn forget(&mut self) {
        self.picks.clear();
        self.suspects.clear();
        self.has_forgotten = true;
    }

    /// Begins anew after a repair around `trouble`. One that left no rim begins a search in full.
    pub(super) fn begin_again(&mut self, trouble: CellId, in_full: bool) {
        if in_full {
            self.picks.clear();
            self.suspect(trouble);
            (self.dead_ends, self.has_forgotten) = (0, false);
            self.searches += 1;
        } else {
            self.forget();
        }
    }

    fn is_searching_in_full(&self) -> bool {
        self.searches > 0 && !self.has_forgotten
    }

    /// Starting afresh escapes an unlucky early pick. Growing patience lets some search run to its end.
    fn is_out_of_patience(&self, has_stalled: bool) -> bool {
        self.is_searching_in_full() && (has_stalled || self.dead_ends > PATIENCE << self.searches.min(48))
    }

    fn suspect(&mut self, cell: CellId) {
        self.suspects.retain(|&other| other != cell);
        if self.suspects.len() == MAX_SUSPECTS {
            self.suspects.remove(0);
        }
        self.suspects.push(cell);
    }
}

impl<D: Direction> Search<D> {
    /// With the wave at rest, gives the next cell a tile.
    pub(super) fn decide(&mut self, width: impl Width) -> Phase {
        self.most_decided = self.most_decided.max(self.decided());
        self.agenda.set_age(self.most_decided);
        let Some(first) = self.agenda.first() else { return Phase::Collect };

        let urgent = self.wave.marks[first.index()].order != Order::Usual;
        let history = &mut self.history;
        let moves_on = if history.is_searching_in_full() {
            !urgent || history.picks.len() == MAX_DEPTH
        } else {
            !history.picks.is_empty()
        };
        if moves_on {
            history.forget();
            if !urgent {
                history.searches = 0;
                self.attempt.move_on();
            }
            self.wave.forget_losses(true);
        } else if !self.wave.is_settled() {
            self.wave.forget_losses(true);
        }

        let is_undecided = |cell: &CellId| bits::only(width.of(&self.wave.sets, cell.index())).is_none();
        let cell = history.suspects.iter().copied().rfind(is_undecided).unwrap_or(first);
        let tile = self.draw(width, cell);
        self.history.picks.push(Pick { cell, tile, losses: self.wave.loss_count() });
        self.history.ruling_out = false;
        self.effort.picks += 1;
        self.attempt.note_pick(self.effort.steps);
        self.impose(width, cell, tile, true).map_or_else(|clash| self.recover(clash), |()| Phase::Propagate)
    }

    /// One of the cell's tiles, by weight.
    #[inline(always)]
    fn draw(&mut self, width: impl Width, cell: CellId) -> TileId {
        let tiles = bits::iter(width.of(&self.wave.sets, cell.index()));
        let (set, lean) = (&self.problem.tiles, self.wave.marks[cell.index()].lean);
        self.effort.leaning_picks += u64::from(lean > 0);
        let shares =
            tiles.map(|tile| (tile, set.odds(tile).share * if lean > 0 { favour(set, tile, lean) } else { 1.0 }));
        let fraction = (self.rng.next_u64() >> 11) as f64 / (1_u64 << 53) as f64;
        let target = fraction * shares.clone().map(|(_, share)| share).sum::<f64>();
        let mut reached = 0.0;
        // The fraction is below 1, and the shares are added in the same order again, so one passes the target.
        let drawn = shares.into_iter().find(|(_, share)| {
            reached += share;
            reached > target
        });
        drawn.expect("a cell always has a tile").0
    }

    /// Leaves the cell only `tile`, or all but `tile`.
    #[inline(always)]
    pub(super) fn impose(
        &mut self,
        width: impl Width,
        cell: CellId,
        tile: TileId,
        wanted: bool,
    ) -> Result<(), Contradiction> {
        let mask = width.of_mut(&mut self.mask, 0);
        mask.fill(if wanted { 0 } else { u64::MAX });
        bits::put(mask, tile, wanted);
        self.wave.narrow(width, cell, mask)
    }

    /// Chooses between taking back a pick, repairing, and declaring the problem impossible.
    #[cold]
    pub(super) fn recover(&mut self, Contradiction(cell): Contradiction) -> Phase {
        self.effort.contradictions += 1;
        let has_stalled = self.has_stalled();
        let history = &mut self.history;
        history.dead_ends += u64::from(history.ruling_out);
        match history.picks.pop() {
            None if !history.has_forgotten => Phase::Impossible(cell),
            // Only a rule that refuses too soon can object to a cleared patch.
            None if !self.wave.is_settled() => self.begin_repair(cell),
            None => Phase::UndoForRepair { losses: 0, around: cell },
            Some(pick) if history.is_out_of_patience(has_stalled) => {
                Phase::UndoForRepair { losses: pick.losses, around: cell }
            }
            Some(pick) => {
                if !history.ruling_out {
                    history.suspect(pick.cell);
                }
                Phase::UndoPick(pick)
            }
        }
    }

    pub(super) fn undo_pick(&mut self, width: impl Width, pick: Pick) -> Phase {
        if self.undo(width, pick.losses) {
            return Phase::UndoPick(pick);
        }
        self.history.ruling_out = true;
        self.impose(width, pick.cell, pick.tile, false).map_or_else(|clash| self.recover(clash), |()| Phase::Propagate)
    }

    /// Takes a step back towards the wave at rest with `losses` losses. Says `false` once it is there.
    #[inline(always)]
    pub(super) fn undo(&mut self, width: impl Width, losses: usize) -> bool {
        if self.wave.dequeue().is_some() {
            return true;
        }
        let Some(cell) = self.wave.undo_loss(width, losses) else { return false };
        let digest = self.digests.of(width.of(&self.wave.sets, cell.index()), &self.problem.tiles);
        self.agenda.rank(cell, digest.entropy, self.wave.marks[cell.index()].order);
        true
    }
}
