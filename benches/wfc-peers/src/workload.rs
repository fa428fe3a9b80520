//! A tile set and a size, and the check that every contender's maps must pass.

use std::fmt;
use std::fs::File;
use std::path::Path;

use cuetree_wfc::{Grid, Problem, Square, TileId, TileSet, Wrap};

use crate::Result;

#[derive(Clone)]
pub struct Workload {
    /// The file's name, and then perhaps a subset's.
    name: &'static str,
    pub tiles: TileSet<Square>,
    pub side: u32,
    pub wraps: bool,
}

impl Workload {
    pub fn load(folder: &Path, name: &'static str, side: u32, wraps: bool) -> Result<Self> {
        let (file, subset) = name.split_once(' ').map_or((name, None), |(file, subset)| (file, Some(subset)));
        let path = folder.join(file).with_extension("xml");
        let read = || -> Result<_> { Ok(TileSet::from_xml(File::open(&path)?, subset)?) };
        let tiles = read().map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(Self { name, tiles, side, wraps })
    }

    pub fn problem(&self) -> Result<Problem<Square>> {
        let grid = Grid::square(self.side, self.side, if self.wraps { Wrap::ALL } else { Wrap::NONE })?;
        Ok(Problem::new(&grid, &self.tiles)?)
    }

    /// The tiles that may lie in `direction` from `tile`.
    pub fn partners(&self, tile: TileId, direction: Square) -> impl Iterator<Item = TileId> {
        self.tiles.ids().filter(move |&other| self.tiles.allows(tile, direction, other))
    }

    /// Checks every pair in a map, with arithmetic of its own rather than the grid under test.
    pub fn check(&self, solver: &str, map: &[TileId]) -> Result<()> {
        let side = self.side as usize;
        let fits = |x: usize, y: usize, direction, (to_x, to_y): (usize, usize)| {
            !self.wraps && to_x.max(to_y) == side
                || self.tiles.allows(map[y * side + x], direction, map[to_y % side * side + to_x % side])
        };
        let is_legal = |(x, y)| fits(x, y, Square::East, (x + 1, y)) && fits(x, y, Square::South, (x, y + 1));
        if map.len() == side * side && (0..map.len()).map(|cell| (cell % side, cell / side)).all(is_legal) {
            Ok(())
        } else {
            Err(format!("{solver} made an illegal map of {self}").into())
        }
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}²{}", self.name, self.side, if self.wraps { ", wrapped" } else { "" })
    }
}
