//! A resumable Wave Function Collapse tile solver, which works alone or as a [`cuetree`] act.
//!
//! A [`Grid`] says which cells are neighbours, and a [`TileSet`] says which tiles may be. Together they
//! make a [`Problem`], and a seed makes that a [`Map`]: the same one on every platform, however the work is
//! sliced. The solver recovers from contradictions, so hard sets finish.
//!
//! ```
//! use cuetree_wfc::{Grid, Problem, Square, Symmetry, Tile, TileSet, Wrap};
//!
//! // Sides go north, east, south, west. A 1 is a pipe.
//! let pipes = TileSet::<Square>::from_sides([
//!     (Tile::new("floor").weight(4.0), [0, 0, 0, 0]),
//!     (Tile::new("straight").symmetry(Symmetry::I), [0, 1, 0, 1]),
//!     (Tile::new("bend").symmetry(Symmetry::L), [1, 1, 0, 0]),
//! ])?;
//! let grid = Grid::square(16, 12, Wrap::X)?;
//!
//! let mut problem = Problem::new(&grid, &pipes)?;
//! let entrance = grid.cell_at([0, 5, 0]).unwrap();
//! problem.preset(entrance, pipes.id("floor", 0).unwrap())?;
//!
//! let map = problem.solve(7)?;
//! assert_eq!(pipes[map[entrance]].name(), "floor");
//! assert!(grid.edges().all(|edge| pipes.allows(map[edge.from], edge.direction, map[edge.to])));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | lay out cells | [`Grid::square`], [`Grid::hex`], [`Grid::triangle`], [`Grid::cube`]; your own with [`Grid::new`] and [`Direction`] |
//! | say what may touch | [`TileSet::from_sides`], [`TileSet::allow`], [`TileSet::from_rule`] |
//! | turn and mirror tiles | [`Symmetry`] |
//! | fix or forbid a cell's tile | [`Problem::preset`], [`Problem::ban`] |
//! | solve at once, or in slices | [`Problem::solve`], [`Solver`] |
//! | solve behind a loading screen | [`generate`] |
//!
//! The `xml` feature adds `TileSet::from_xml`, and the `petgraph` feature adds `Grid::from_petgraph`.

mod act;
mod bits;
mod direction;
mod grid;
pub mod limits;
mod map;
mod problem;
mod solver;
mod tiles;
#[cfg(feature = "xml")]
mod xml;

pub use act::{Cancelled, Generate, Unwatched, generate};
pub use direction::{Cube, Direction, DirectionError, Hex, Square, Triangle};
pub use grid::{CellId, Edge, Grid, GridError, Wrap};
pub use map::Map;
pub use problem::{Problem, ProblemError};
pub use solver::{Effort, SolveError, Solver};
pub use tiles::{Candidates, Side, Surroundings, Symmetry, Tile, TileError, TileId, TileSet, Variant};
#[cfg(feature = "xml")]
pub use xml::{XmlError, XmlErrorKind};

/// Runs the guide's examples as tests.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Guide;
