//! A finished map.

use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use crate::{CellId, Direction, Effort, Grid, TileId, TileSet};

/// A tile for every cell, all of them legal. Index it by [`CellId`]. Clones share their storage.
///
/// It displays as a row a line, with cells as `name index` between commas.
#[derive(Clone)]
pub struct Map<D> {
    pub(crate) grid: Grid<D>,
    pub(crate) set: TileSet<D>,
    pub(crate) tiles: Arc<Vec<TileId>>,
    pub(crate) effort: Effort,
}

impl<D: Direction> Map<D> {
    /// Each cell's tile, in the order of the cells.
    pub fn tiles(&self) -> &[TileId] {
        &self.tiles
    }

    /// The rows of a built-in grid, layer by layer. Any other grid is one row.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[TileId]> {
        let width = self.grid.size().map_or(self.tiles.len(), |[width, ..]| width as usize);
        self.tiles.chunks(width.max(1))
    }

    /// The grid that was filled.
    pub fn grid(&self) -> &Grid<D> {
        &self.grid
    }

    /// The set that the tiles are from.
    pub fn tile_set(&self) -> &TileSet<D> {
        &self.set
    }

    /// What it took to find this map.
    pub fn effort(&self) -> Effort {
        self.effort
    }
}

impl<D> Index<CellId> for Map<D> {
    type Output = TileId;

    /// # Panics
    ///
    /// If the cell is not in the grid.
    fn index(&self, cell: CellId) -> &TileId {
        self.tiles
            .get(cell.index())
            .unwrap_or_else(|| panic!("there is no {cell} in a map of {} cells", self.tiles.len()))
    }
}

impl<D: Direction> fmt::Display for Map<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in self.rows() {
            for (column, &tile) in row.iter().enumerate() {
                write!(f, "{}{}", if column == 0 { "" } else { "," }, self.set[tile])?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl<D: Direction> fmt::Debug for Map<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Map").field("grid", &self.grid).field("effort", &self.effort).finish_non_exhaustive()
    }
}
