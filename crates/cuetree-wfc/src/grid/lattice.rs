//! The built-in grids. They work out each neighbour when asked, so making one costs nothing at any size.

use std::ops::BitOr;

use super::{CellId, Grid, GridError};
use crate::{Cube, Direction, Hex, Square, Triangle};

/// The axes along which the last cell lies beside the first. Combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wrap([bool; 3]);

impl Wrap {
    /// The map has a border all round, which is unconstrained.
    pub const NONE: Self = Self([false; 3]);
    /// East of the last column is the first.
    pub const X: Self = Self([true, false, false]);
    /// South of the last row is the first.
    pub const Y: Self = Self([false, true, false]);
    /// Above the last layer is the first.
    pub const Z: Self = Self([false, false, true]);
    /// Every axis that the grid has.
    pub const ALL: Self = Self([true; 3]);
}

impl BitOr for Wrap {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] | other.0[axis]))
    }
}

/// How far the neighbour of the cell at a position lies, in a grid of some height, if the cell has that side.
type Offset<D> = fn(D, [u32; 3], u32) -> Option<[i32; 3]>;

#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice<D> {
    pub(super) size: [u32; 3],
    wrap: Wrap,
    offset: Offset<D>,
}

impl<D: Direction> Lattice<D> {
    pub(super) fn cell_at(&self, [x, y, z]: [u32; 3]) -> Option<CellId> {
        let [width, height, depth] = self.size;
        (x < width && y < height && z < depth).then(|| CellId((z * height + y) * width + x))
    }

    pub(super) fn position(&self, cell: CellId) -> Option<[u32; 3]> {
        let [width, height, depth] = self.size;
        let row = cell.0.checked_div(width)?;
        let layer = row.checked_div(height)?;
        (layer < depth).then(|| [cell.0 % width, row % height, layer])
    }

    #[inline]
    pub(super) fn neighbor(&self, position: [u32; 3], direction: D) -> Option<CellId> {
        let offset = (self.offset)(direction, position, self.size[1])?;
        self.cell_at([0, 1, 2].map(|axis| match position[axis].wrapping_add_signed(offset[axis]) {
            u32::MAX if self.wrap.0[axis] => self.size[axis] - 1,
            past if self.wrap.0[axis] && past == self.size[axis] => 0,
            other => other,
        }))
    }

    fn grid(size: [u32; 3], wrap: Wrap, offset: Offset<D>) -> Result<Grid<D>, GridError> {
        let cells = super::checked_count(size.iter().map(|&side| u128::from(side)).product())?;
        Ok(Grid { cells, lattice: Some(Self { size, wrap, offset }), ..Grid::new()? })
    }
}

impl Grid<Square> {
    /// Rows of squares, numbered from the top left.
    ///
    /// # Errors
    ///
    /// [`GridError::TooManyCells`].
    pub fn square(width: u32, height: u32, wrap: Wrap) -> Result<Self, GridError> {
        Lattice::grid([width, height, 1], wrap, |direction, _, _| {
            Some(match direction {
                Square::North => [0, -1, 0],
                Square::East => [1, 0, 0],
                Square::South => [0, 1, 0],
                Square::West => [-1, 0, 0],
            })
        })
    }
}

impl Grid<Hex> {
    /// Rows of hexagons, with each odd row half a cell to the east.
    ///
    /// An odd number of rows wraps too: the copy below then lies half a cell to the east.
    ///
    /// # Errors
    ///
    /// [`GridError::TooManyCells`].
    pub fn hex(width: u32, height: u32, wrap: Wrap) -> Result<Self, GridError> {
        Lattice::grid([width, height, 1], wrap, |direction, [_, y, _], height| {
            // Both ends of an edge go by its upper row, so they agree across a seam between two even rows.
            let shift = |row: u32| (row % 2) as i32;
            let above = y.checked_sub(1).unwrap_or(height - 1);
            Some(match direction {
                Hex::NorthEast => [1 - shift(above), -1, 0],
                Hex::East => [1, 0, 0],
                Hex::SouthEast => [shift(y), 1, 0],
                Hex::SouthWest => [shift(y) - 1, 1, 0],
                Hex::West => [-1, 0, 0],
                Hex::NorthWest => [-shift(above), -1, 0],
            })
        })
    }
}

impl Grid<Triangle> {
    /// Rows of triangles. Those where `x + y` is even point up, and the others down.
    ///
    /// An odd number of rows wraps too: the copy below then lies one cell to the west.
    ///
    /// # Errors
    ///
    /// [`GridError::TooManyCells`], or [`GridError::OddTriangleWrap`] if an odd width is to wrap.
    pub fn triangle(width: u32, height: u32, wrap: Wrap) -> Result<Self, GridError> {
        if wrap.0[0] && width % 2 == 1 {
            return Err(GridError::OddTriangleWrap { width });
        }
        Lattice::grid([width, height, 1], wrap, |direction, [x, y, _], height| {
            let points_up = (x + y) % 2 == 0;
            let shift = |at_seam: bool| i32::from(at_seam && height % 2 == 1);
            match (points_up, direction) {
                (true, Triangle::NorthEast) | (false, Triangle::SouthEast) => Some([1, 0, 0]),
                (true, Triangle::NorthWest) | (false, Triangle::SouthWest) => Some([-1, 0, 0]),
                (true, Triangle::South) => Some([shift(y == height - 1), 1, 0]),
                (false, Triangle::North) => Some([-shift(y == 0), -1, 0]),
                _ => None,
            }
        })
    }
}

impl Grid<Cube> {
    /// `layers` square grids, numbered from the lowest.
    ///
    /// # Errors
    ///
    /// [`GridError::TooManyCells`].
    pub fn cube(width: u32, height: u32, layers: u32, wrap: Wrap) -> Result<Self, GridError> {
        Lattice::grid([width, height, layers], wrap, |direction, _, _| {
            Some(match direction {
                Cube::North => [0, -1, 0],
                Cube::East => [1, 0, 0],
                Cube::South => [0, 1, 0],
                Cube::West => [-1, 0, 0],
                Cube::Up => [0, 0, 1],
                Cube::Down => [0, 0, -1],
            })
        })
    }
}
