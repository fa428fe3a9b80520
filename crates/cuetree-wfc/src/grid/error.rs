//! Why a grid cannot be built.

use super::CellId;
use crate::DirectionError;
use crate::limits::MAX_CELLS;

/// Why a grid cannot be built or changed as asked. The grid is left as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum GridError {
    /// An edge would join a cell to itself.
    #[error("{cell} cannot be its own neighbour to the {direction}; only wrapping joins a cell to itself")]
    SelfLoop { cell: CellId, direction: &'static str },
    /// A cell would have two edges in one direction.
    #[error("{cell} already has {neighbor} to the {direction}, and can have only one neighbour there")]
    SecondEdge { cell: CellId, direction: &'static str, neighbor: CellId },
    /// A cell is not in the grid.
    #[error("there is no {cell} in a grid of {cells} cells")]
    UnknownCell { cell: CellId, cells: usize },
    /// There would be more than [`MAX_CELLS`] cells.
    #[error("a grid of {cells} cells is past the limit of {MAX_CELLS}")]
    TooManyCells { cells: u128 },
    /// An edge has no edge that leads back.
    #[error("{from} has {to} to the {direction}, but no edge leads back; add it, or use `connect`")]
    NoWayBack { from: CellId, direction: &'static str, to: CellId },
    /// Two cells would have one name.
    #[error("{cell} is already named `{name}`")]
    NameTaken { name: String, cell: CellId },
    /// A row of triangles would wrap onto one that points the same way.
    #[error("triangles point up and down in turn, so a row of {width} cannot wrap; use an even width")]
    OddTriangleWrap { width: u32 },
    /// The direction type contradicts itself.
    #[error(transparent)]
    Direction(#[from] DirectionError),
}
