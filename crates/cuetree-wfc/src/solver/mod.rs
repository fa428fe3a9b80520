//! The resumable solver.
//!
//! It picks a tile for the cell of lowest entropy, spreads the consequences, and repeats. A contradiction
//! is met by the cheapest of four means that will do:
//!
//! 1. Take back the last pick and rule it out (`decide`).
//! 2. Clear a patch of cells around the trouble and fill it again. Patches grow where trouble returns
//!    (`repair`), or reach out to another hole (`corridor`). The rest of the map is kept, so the cost does
//!    not depend on the map's size.
//! 3. Once a patch has grown to all the cells that bear on each other, search those in full, by
//!    backtracking. Only such a search, or the very first pick, can prove a problem impossible.
//! 4. If all that stalls, begin again with the cells in another order (`restart`).

mod agenda;
mod corridor;
mod decide;
mod digest;
mod propagate;
mod repair;
mod restart;
mod search;
mod trail;
mod wave;

use std::fmt;
use std::sync::Arc;

use search::{Phase, Search, links_of, neighbors_of};
use wave::{OneWord, Width};

use crate::{Candidates, CellId, Direction, Map, Problem, TileSet};

/// Why there is no map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// It is proved that no map exists. Another seed or more effort will not help.
    #[error("no map obeys the rules, presets and bans: nothing fits {place}")]
    Impossible {
        /// The cell that ran out of tiles last.
        cell: CellId,
        /// That cell's name or position.
        place: String,
    },
    /// The [effort limit](Problem::effort_limit) was reached. A map may or may not exist.
    #[error("no map was found in {limit} steps, though one may exist; try another seed or a higher effort limit")]
    EffortSpent {
        /// The limit, in steps.
        limit: u64,
    },
}

/// What a solver has done. One seed gives the same counts everywhere, however the work is sliced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effort {
    /// The [steps](Solver::advance) taken.
    pub steps: u64,
    /// How often a tile was drawn for a cell.
    pub picks: u64,
    /// How often a cell ran out of tiles.
    pub contradictions: u64,
    /// How often a patch of the map was cleared.
    pub repairs: u64,
    /// How often it stalled and began again. After an odd number of restarts it takes the cells in the order
    /// of their numbers, and not by entropy.
    pub restarts: u64,
    /// The picks that favoured easy tiles over the weights, which happens only after a restart, and only
    /// where repairs keep failing.
    pub leaning_picks: u64,
}

/// Solves a [`Problem`] a slice at a time. A clone goes on from the same point to the same map.
///
/// ```
/// use cuetree_wfc::{Grid, Problem, Solver, Square, Symmetry, Tile, TileSet, Wrap};
///
/// let bends = TileSet::<Square>::from_sides([(Tile::new("bend").symmetry(Symmetry::L), [1, 1, 0, 0])])?;
/// let problem = Problem::new(&Grid::square(32, 32, Wrap::NONE)?, &bends)?;
///
/// let mut solver = Solver::new(&problem, 7);
/// let map = loop {
///     match solver.advance(1_000)? {
///         Some(map) => break map,
///         None => println!("{:.0}%", solver.progress() * 100.0),
///     }
/// };
/// assert_eq!(map.tiles(), problem.solve(7)?.tiles());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use = "a solver does nothing until it is advanced"]
pub struct Solver<D> {
    search: Search<D>,
    map: Option<Map<D>>,
}

impl<D: Direction> Solver<D> {
    /// A solver that has done nothing yet. Setting up the cells is part of the work that is sliced.
    pub fn new(problem: &Problem<D>, seed: u64) -> Self {
        Self { search: Search::new(problem, seed), map: None }
    }

    /// Takes up to `steps` steps, and returns the map if it is finished. A step is one visit to one cell.
    ///
    /// Once it has returned a map or an error, it returns the same again.
    ///
    /// # Errors
    ///
    /// If no map exists, or the effort limit is reached.
    pub fn advance(&mut self, steps: u64) -> Result<Option<Map<D>>, SolveError> {
        let search = &mut self.search;
        let limit = search.problem.effort_limit();
        let until = search.effort.steps.saturating_add(steps).min(limit);
        match search.problem.tiles.words() {
            1 => search.run(OneWord, until),
            words => search.run(words, until),
        }
        let Problem { grid, tiles, .. } = &search.problem;
        match search.phase {
            Phase::Solved => {
                let map = self.map.get_or_insert_with(|| {
                    let placed = Arc::new(std::mem::take(&mut search.placed));
                    Map { grid: grid.clone(), set: tiles.clone(), tiles: placed, effort: search.effort }
                });
                Ok(Some(map.clone()))
            }
            Phase::Impossible(cell) => Err(SolveError::Impossible { cell, place: grid.describe(cell) }),
            _ if search.effort.steps == limit => Err(SolveError::EffortSpent { limit }),
            _ => Ok(None),
        }
    }

    /// Does all the work that is left.
    ///
    /// # Errors
    ///
    /// As for [`advance`](Self::advance).
    pub fn finish(mut self) -> Result<Map<D>, SolveError> {
        Ok(self.advance(u64::MAX)?.expect("the effort limit comes first"))
    }

    /// How far it has come, from 0 to 1. It never falls, and is 1 only when the map is finished.
    pub fn progress(&self) -> f64 {
        /// Deciding a cell counts this many times as much as each of the three plain passes over it.
        const DECIDING: usize = 27;
        if self.map.is_some() {
            return 1.0;
        }
        let Search { problem, wave, start_sets, most_decided, placed, .. } = &self.search;
        let passes = wave.marks.len() + start_sets.len() / problem.tiles.words() + placed.len();
        (passes + DECIDING * most_decided) as f64 / ((3 + DECIDING) * problem.grid.cell_count() + 1) as f64
    }

    /// The tiles that `cell` can take as things stand, for drawing a map as it grows. A repair gives cells
    /// tiles back.
    ///
    /// # Panics
    ///
    /// If the cell is not in the grid.
    pub fn candidates(&self, cell: CellId) -> Candidates<'_> {
        let Search { problem, wave, every_tile, .. } = &self.search;
        problem.grid.check_cell(cell).unwrap_or_else(|error| panic!("{error}"));
        let is_set_up = cell.index() < wave.marks.len();
        Candidates(if is_set_up { problem.tiles.words().of(&wave.sets, cell.index()) } else { every_tile })
    }

    /// What it has done so far.
    pub fn effort(&self) -> Effort {
        self.search.effort
    }

    /// The problem that it solves.
    pub fn problem(&self) -> &Problem<D> {
        &self.search.problem
    }

    /// How many steps take some microseconds, which is how much an act does between looks at its budget.
    pub(crate) fn steps_per_piece(&self) -> u64 {
        /// For up to 64 tiles and no rules. Chosen with the slice table of `wfc-peers`.
        const STEPS: usize = 128;
        // A step that misses the cache reads a set for each tile, and a rule is asked about each tile.
        let tiles = &self.search.problem.tiles;
        let cost = tiles.words().pow(2) * if tiles.has_rules() { tiles.tile_count().min(64) } else { 1 };
        (STEPS / cost).max(1) as u64
    }

    /// The bytes that [`Search::new`] reserves: three sets of tiles, the links, and 37 for the lesser tables.
    pub(crate) fn bytes_per_cell(tiles: &TileSet<D>) -> u64 {
        (3 * 8 * tiles.words() + 4 * D::ALL.len() + 37) as u64
    }
}

impl<D: Direction> fmt::Debug for Solver<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver")
            .field("progress", &self.progress())
            .field("effort", &self.effort())
            .finish_non_exhaustive()
    }
}

/// Makes the high bits depend on all of `value`.
#[inline(always)]
fn scramble(value: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    (value ^ value >> 32).wrapping_mul(GOLDEN_RATIO)
}
