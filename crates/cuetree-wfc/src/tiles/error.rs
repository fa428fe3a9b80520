//! Why a tile set cannot be built.

use super::TileId;
use crate::DirectionError;
use crate::limits::MAX_TILES;

/// Why a tile set cannot be built or changed as asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum TileError {
    /// There are no tiles.
    #[error("a tile set needs at least one tile")]
    Empty,
    /// There would be more than [`MAX_TILES`] tiles.
    #[error("tile `{tile}` takes the set past the limit of {MAX_TILES} tiles, counting rotations and reflections")]
    TooManyTiles { tile: String },
    /// Two tiles have one name.
    #[error("there are two tiles named `{tile}`")]
    DuplicateName { tile: String },
    /// A weight is negative, infinite or not a number.
    #[error("tile `{tile}` has the weight {weight}; a weight is a finite number, zero or more")]
    BadWeight { tile: String, weight: f64 },
    /// A symmetry class is for another shape of cell.
    #[error(
        "the symmetry of tile `{tile}` repeats after {period} turns, which does not divide the {turns} of a full circle"
    )]
    WrongSymmetry { tile: String, period: u8, turns: u8 },
    /// A tile does not have one side for each direction.
    #[error("tile `{tile}` has {found} sides; give {expected}, in the order of `Direction::ALL`")]
    WrongSideCount { tile: String, found: usize, expected: usize },
    /// A tile's sides do not have the symmetry that it claims.
    #[error("by its symmetry, tile `{tile}` should look the same {change}, but its {direction} side differs")]
    NotSymmetric { tile: String, change: String, direction: &'static str },
    /// A tile is not in the set.
    #[error("there is no {tile} in a set of {tiles} tiles")]
    UnknownTile { tile: TileId, tiles: usize },
    /// The direction type contradicts itself.
    #[error(transparent)]
    Direction(#[from] DirectionError),
}
