//! The solver's working state, and the order of its phases.
//!
//! Every phase works in steps of about one cell, and keeps its place in this state. So the search can stop
//! after any step, and where it stops has no effect on what it does.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::Effort;
use super::agenda::Agenda;
use super::corridor::Scout;
use super::decide::{History, Pick};
use super::digest::Digests;
use super::repair::Patch;
use super::restart::Attempt;
use super::wave::{Wave, Width};
use crate::grid::Link;
use crate::{CellId, Direction, Problem, TileId, bits};

#[derive(Clone, Copy)]
pub(super) enum Phase {
    /// Giving each cell its neighbours and every tile.
    AddCells,
    /// Applying the preset or ban with this index.
    Demand(usize),
    Propagate,
    /// Copying what each cell can take before any pick.
    KeepStart,
    Decide,
    UndoPick(Pick),
    UndoForRepair {
        losses: usize,
        around: CellId,
    },
    /// Looking around from the sighting with this index.
    Scout(usize),
    /// Following the way back from the sighting with this index.
    Retrace(usize),
    Clear,
    Unmark,
    /// Reading each cell's one tile.
    Collect,
    Solved,
    Impossible(CellId),
}

#[derive(Clone)]
pub(super) struct Search<D> {
    pub(super) problem: Problem<D>,
    pub(super) phase: Phase,
    pub(super) effort: Effort,
    pub(super) rng: Xoshiro256PlusPlus,
    /// A slot for each cell and direction.
    pub(super) links: Vec<Link>,
    pub(super) wave: Wave,
    pub(super) start_sets: Vec<u64>,
    pub(super) agenda: Agenda,
    pub(super) digests: Digests,
    pub(super) history: History,
    pub(super) attempt: Attempt,
    pub(super) patch: Patch,
    pub(super) scout: Scout,
    pub(super) most_decided: usize,
    pub(super) every_tile: Vec<u64>,
    /// Room for one set of tiles.
    pub(super) mask: Vec<u64>,
    pub(super) placed: Vec<TileId>,
}

#[inline(always)]
pub(super) fn links_of<D: Direction>(links: &[Link], cell: CellId) -> &[Link] {
    &links[cell.index() * D::ALL.len()..][..D::ALL.len()]
}

#[inline(always)]
pub(super) fn neighbors_of<D: Direction>(links: &[Link], cell: CellId) -> impl Iterator<Item = CellId> {
    links_of::<D>(links, cell).iter().filter_map(|link| link.get())
}

impl<D: Direction> Search<D> {
    /// Reserves the tables but does not touch them: the first write to each page is what takes the time.
    /// Even those that seldom fill are reserved in full, since growing one would be a single long step.
    pub(super) fn new(problem: &Problem<D>, seed: u64) -> Self {
        let (cells, words) = (problem.grid.cell_count(), problem.tiles.words());
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut every_tile = vec![0; words];
        problem.tiles.ids().for_each(|tile| bits::put(&mut every_tile, tile, true));
        Self {
            problem: problem.clone(),
            phase: Phase::AddCells,
            effort: Effort::default(),
            links: Vec::with_capacity(cells * D::ALL.len()),
            wave: Wave::with_capacity(cells, words),
            start_sets: Vec::with_capacity(cells * words),
            agenda: Agenda::with_capacity(cells, rng.next_u64()),
            digests: Digests::new(cells, &problem.tiles),
            history: History::default(),
            attempt: Attempt::default(),
            patch: Patch::with_capacity(cells),
            scout: Scout::with_capacity(cells),
            most_decided: 0,
            every_tile,
            mask: vec![0; words],
            placed: Vec::with_capacity(cells),
            rng,
        }
    }

    /// Works until it has taken `until` steps in all, or has ended.
    pub(super) fn run(&mut self, width: impl Width, until: u64) {
        while self.effort.steps < until && !matches!(self.phase, Phase::Solved | Phase::Impossible(_)) {
            self.effort.steps += 1;
            let phase = self.phase;
            self.phase = match phase {
                Phase::AddCells => self.add_cell(width),
                Phase::Demand(index) => self.apply_demand(width, index),
                Phase::Propagate => self.propagate(width, until),
                Phase::KeepStart => self.keep_start(width),
                Phase::Decide => self.decide(width),
                Phase::UndoPick(pick) => self.undo_pick(width, pick),
                Phase::UndoForRepair { losses, .. } if self.undo(width, losses) => phase,
                Phase::UndoForRepair { around, .. } => self.begin_repair(around),
                Phase::Scout(index) => self.scout(width, index),
                Phase::Retrace(way) => self.retrace(way),
                Phase::Clear => self.clear(width),
                Phase::Unmark => self.unmark(),
                Phase::Collect => self.collect(width),
                Phase::Solved | Phase::Impossible(_) => phase,
            };
        }
    }

    /// How many cells have one tile left. Exact while the wave is at rest.
    pub(super) fn decided(&self) -> usize {
        self.wave.marks.len() - self.agenda.undecided()
    }

    fn add_cell(&mut self, width: impl Width) -> Phase {
        let cell = CellId(self.wave.marks.len() as u32);
        if cell.index() == self.problem.grid.cell_count() {
            return Phase::Demand(0);
        }
        self.links.extend(self.problem.grid.links(cell));
        self.wave.add(cell, width.of(&self.every_tile, 0));
        self.agenda.add(cell);
        Phase::AddCells
    }

    fn apply_demand(&mut self, width: impl Width, index: usize) -> Phase {
        let Some(&demand) = self.problem.demands.get(index) else { return Phase::Propagate };
        match self.impose(width, demand.cell, demand.tile, demand.wanted) {
            Ok(()) => Phase::Demand(index + 1),
            Err(contradiction) => self.recover(contradiction),
        }
    }

    fn keep_start(&mut self, width: impl Width) -> Phase {
        let Some(set) = self.wave.sets.get(self.start_sets.len()..self.start_sets.len() + width.words()) else {
            return Phase::Decide;
        };
        self.start_sets.extend_from_slice(set);
        Phase::KeepStart
    }

    fn collect(&mut self, width: impl Width) -> Phase {
        if self.placed.len() == self.wave.marks.len() {
            return Phase::Solved;
        }
        let tile = bits::only(width.of(&self.wave.sets, self.placed.len()));
        self.placed.push(tile.expect("the agenda is empty only when every cell has one tile"));
        Phase::Collect
    }
}
