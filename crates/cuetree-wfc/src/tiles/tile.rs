//! One tile as its author describes it, and the variants made from it.

use std::fmt;
use std::sync::Arc;

use super::{Symmetry, TileError};
use crate::Direction;

/// The number of one variant of one tile. They count from zero, by tile and then by variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileId(pub u16);

impl TileId {
    /// The number, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for TileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tile {}", self.0)
    }
}

/// A tile to put in a [`TileSet`](super::TileSet). A `&str` converts to one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Tile {
    pub(super) name: Arc<str>,
    weight: f64,
    pub(super) symmetry: Option<Symmetry>,
}

impl Tile {
    /// A tile of weight 1, with one variant.
    pub fn new(name: impl AsRef<str>) -> Self {
        Self { name: name.as_ref().into(), weight: 1.0, symmetry: None }
    }

    /// How likely each of its variants is to be picked, beside the others that a cell can still take.
    /// A tile of weight zero is placed only where nothing else is left.
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Gives it the rotations and reflections of a symmetry class.
    pub fn symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry: Some(symmetry), ..self }
    }

    pub(super) fn class(&self) -> Symmetry {
        self.symmetry.unwrap_or(Symmetry::X)
    }

    pub(crate) fn check<D: Direction>(&self) -> Result<(), TileError> {
        let period = self.class().period();
        if !(self.weight.is_finite() && self.weight >= 0.0) {
            Err(TileError::BadWeight { tile: self.name.to_string(), weight: self.weight })
        } else if !D::TURNS.is_multiple_of(period) {
            Err(TileError::WrongSymmetry { tile: self.name.to_string(), period, turns: D::TURNS })
        } else {
            Ok(())
        }
    }
}

impl From<&str> for Tile {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

/// One rotation or reflection of a tile: what the solver places. It displays as `name index`.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub(super) tile: Tile,
    pub(super) index: usize,
}

impl Variant {
    /// The tile's name.
    pub fn name(&self) -> &str {
        &self.tile.name
    }

    /// Which of the tile's variants this is.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The tile's weight, which each variant has in full.
    pub fn weight(&self) -> f64 {
        self.tile.weight
    }

    /// How many steps counter-clockwise to turn the tile's picture.
    pub fn turns(&self) -> usize {
        self.tile.class().pose(self.index).0
    }

    /// Whether to swap the picture's left and right, after turning it.
    pub fn is_mirrored(&self) -> bool {
        self.tile.class().pose(self.index).1
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name(), self.index)
    }
}
