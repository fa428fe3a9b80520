//! What is to be solved: a grid, a tile set, and the cells that the designer has a say in.

use std::fmt;
use std::sync::Arc;

use crate::limits::MAX_SOLVER_BYTES;
use crate::{CellId, Direction, Grid, GridError, Map, SolveError, Solver, TileError, TileId, TileSet};

/// The default effort limit is this many steps for each cell, plus `BASE_EFFORT`. That is room for
/// several restarts.
const EFFORT_PER_CELL: u64 = 5_000;
/// A few seconds' work, so that a small problem is searched thoroughly.
const BASE_EFFORT: u64 = 50_000_000;

/// Why a problem cannot be posed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ProblemError {
    /// The grid is not valid, or lacks a cell that was named.
    #[error(transparent)]
    Grid(#[from] GridError),
    /// The set lacks a tile that was named.
    #[error(transparent)]
    Tile(#[from] TileError),
    /// Solving it would take more than [`MAX_SOLVER_BYTES`].
    #[error(
        "{cells} cells of {tiles} tiles need {bytes} bytes, past the limit of {MAX_SOLVER_BYTES}; solve the map in parts"
    )]
    #[allow(missing_docs, reason = "the message says what the fields are")]
    TooLarge { cells: usize, tiles: usize, bytes: u64 },
}

/// A preset or a ban.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    pub(crate) cell: CellId,
    pub(crate) tile: TileId,
    pub(crate) wanted: bool,
}

/// A grid to fill with tiles. Clones share their storage.
///
/// ```
/// use cuetree_wfc::{CellId, Grid, Problem, Square, TileId, TileSet, Wrap};
///
/// let (black, white) = (TileId(0), TileId(1));
/// let mut chequers = TileSet::new(["black", "white"])?;
/// chequers.allow_symmetric(black, Square::East, white)?;
///
/// let mut problem = Problem::new(&Grid::square(3, 2, Wrap::NONE)?, &chequers)?;
/// problem.preset(CellId(0), white)?;
/// assert_eq!(problem.solve(7)?.to_string(), "white 0,black 0,white 0\nblack 0,white 0,black 0\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Problem<D> {
    pub(crate) grid: Grid<D>,
    pub(crate) tiles: TileSet<D>,
    pub(crate) demands: Arc<Vec<Demand>>,
    effort_limit: u64,
}

impl<D: Direction> Problem<D> {
    /// The problem of giving each cell of `grid` one of `tiles`. This takes constant time.
    ///
    /// # Errors
    ///
    /// If the grid is not [valid](Grid::validate), or [`ProblemError::TooLarge`].
    pub fn new(grid: &Grid<D>, tiles: &TileSet<D>) -> Result<Self, ProblemError> {
        grid.validate()?;
        let cells = grid.cell_count();
        let bytes = cells as u64 * Solver::bytes_per_cell(tiles);
        if bytes > MAX_SOLVER_BYTES {
            return Err(ProblemError::TooLarge { cells, tiles: tiles.tile_count(), bytes });
        }
        let effort_limit = BASE_EFFORT + EFFORT_PER_CELL * cells as u64;
        Ok(Self { grid: grid.clone(), tiles: tiles.clone(), demands: Arc::default(), effort_limit })
    }

    /// Fixes a cell's tile. Presets and bans that clash make the problem [impossible](SolveError::Impossible).
    ///
    /// # Errors
    ///
    /// If the cell or the tile is unknown.
    pub fn preset(&mut self, cell: CellId, tile: TileId) -> Result<(), ProblemError> {
        self.demand(Demand { cell, tile, wanted: true })
    }

    /// Keeps a tile out of a cell.
    ///
    /// # Errors
    ///
    /// If the cell or the tile is unknown.
    pub fn ban(&mut self, cell: CellId, tile: TileId) -> Result<(), ProblemError> {
        self.demand(Demand { cell, tile, wanted: false })
    }

    fn demand(&mut self, demand: Demand) -> Result<(), ProblemError> {
        self.grid.check_cell(demand.cell)?;
        self.tiles.check_tile(demand.tile)?;
        Arc::make_mut(&mut self.demands).push(demand);
        Ok(())
    }

    /// The number of [steps](Solver::advance) after which a solver gives up. It starts at 50 million
    /// plus 5,000 for each cell.
    pub fn effort_limit(&self) -> u64 {
        self.effort_limit
    }

    /// Sets the [effort limit](Self::effort_limit). It decides whether a seed gives its map, never which map.
    pub fn set_effort_limit(&mut self, steps: u64) {
        self.effort_limit = steps;
    }

    /// The grid.
    pub fn grid(&self) -> &Grid<D> {
        &self.grid
    }

    /// The tile set.
    pub fn tile_set(&self) -> &TileSet<D> {
        &self.tiles
    }

    /// Solves it in one go. [`Solver`] does the same in slices.
    ///
    /// # Errors
    ///
    /// If no map exists, or none was found within the effort limit.
    pub fn solve(&self, seed: u64) -> Result<Map<D>, SolveError> {
        Solver::new(self, seed).finish()
    }
}

impl<D: Direction> fmt::Debug for Problem<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem")
            .field("grid", &self.grid)
            .field("tiles", &self.tiles)
            .field("presets_and_bans", &self.demands.len())
            .field("effort_limit", &self.effort_limit)
            .finish()
    }
}
