//! Tile sets in which each side must fit the side that it touches.

use super::{Tile, TileError, TileId, TileSet};
use crate::direction::{Direction, index_of};

/// What is on one side of a tile.
///
/// Numbers, characters and strings fit their equals, and so does any type with an empty `impl Side`.
/// An array lists what lies along the side, clockwise round its tile, so it fits its reverse. `None` fits
/// nothing: it is a side that the tile does not have, or that must face the border.
///
/// ```
/// use cuetree_wfc::Side;
///
/// #[derive(Clone, PartialEq)]
/// enum Joint { Plug, Socket }
///
/// impl Side for Joint {
///     fn fits(&self, other: &Self) -> bool {
///         self != other
///     }
/// }
///
/// assert!(Joint::Plug.fits(&Joint::Socket));
/// assert!(["sea", "sand"].fits(&["sand", "sea"]));
/// ```
pub trait Side: Clone + PartialEq {
    /// Whether this side may touch `other`. Two sides touch only if each says so.
    fn fits(&self, other: &Self) -> bool {
        self == other
    }

    /// The side after its tile is turned one step about it, as the top and bottom of a cube are. Implement
    /// this for a face that points somewhere. A side that a turn moves elsewhere is not asked.
    fn turned(&self) -> Self {
        self.clone()
    }

    /// The side as it is on the tile's mirror image.
    fn mirrored(&self) -> Self {
        self.clone()
    }
}

macro_rules! plain_sides {
    ($($type:ty),*) => { $(impl Side for $type {})* };
}

plain_sides!(bool, char, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, &str, String);

impl<S: Side> Side for Option<S> {
    fn fits(&self, other: &Self) -> bool {
        matches!((self, other), (Some(this), Some(other)) if this.fits(other))
    }

    fn turned(&self) -> Self {
        self.as_ref().map(S::turned)
    }

    fn mirrored(&self) -> Self {
        self.as_ref().map(S::mirrored)
    }
}

impl<S: Side, const N: usize> Side for [S; N] {
    fn fits(&self, other: &Self) -> bool {
        self.iter().zip(other.iter().rev()).all(|(this, other)| this.fits(other))
    }

    fn turned(&self) -> Self {
        self.each_ref().map(S::turned)
    }

    fn mirrored(&self) -> Self {
        std::array::from_fn(|place| self[N - 1 - place].mirrored())
    }
}

/// The sides of a tile that is turned `turns` times, and then perhaps mirrored.
fn posed<D: Direction, S: Side>(sides: &[S], turns: usize, mirrored: bool) -> Vec<S> {
    let mut moved = sides.to_vec();
    for (&direction, side) in D::ALL.iter().zip(sides) {
        let (direction, side) = (0..turns).fold((direction, side.clone()), |(direction, side), _| {
            let is_on_axis = direction.turned() == direction;
            (direction.turned(), if is_on_axis { side.turned() } else { side })
        });
        let (direction, side) = if mirrored { (direction.mirrored(), side.mirrored()) } else { (direction, side) };
        moved[index_of(direction)] = side;
    }
    moved
}

fn check_sides<D: Direction, S: Side>(tile: &Tile, sides: &[S]) -> Result<(), TileError> {
    let name = || tile.name.to_string();
    if sides.len() != D::ALL.len() {
        return Err(TileError::WrongSideCount { tile: name(), found: sides.len(), expected: D::ALL.len() });
    }
    let Some(symmetry) = tile.symmetry else { return Ok(()) };
    let expect_same = |one: &[S], other: &[S], change| match (0..one.len()).find(|&side| one[side] != other[side]) {
        Some(side) => Err(TileError::NotSymmetric { tile: name(), change, direction: D::ALL[side].name() }),
        None => Ok(()),
    };
    let period = symmetry.period().into();
    expect_same(sides, &posed::<D, S>(sides, period, false), format!("after {period} turn(s)"))?;
    match symmetry.mirrored(0).map(|image| symmetry.pose(image)) {
        Some((turns, false)) => {
            let change = format!("mirrored as after {turns} turn(s)");
            expect_same(&posed::<D, S>(sides, 0, true), &posed::<D, S>(sides, turns, false), change)
        }
        _ => Ok(()),
    }
}

impl<D: Direction> TileSet<D> {
    /// A set in which two tiles may be neighbours if the sides that touch [fit](Side::fits).
    ///
    /// Each tile comes with the sides of its variant 0, in the order of [`Direction::ALL`].
    ///
    /// ```
    /// use cuetree_wfc::{Square, Symmetry, Tile, TileSet};
    ///
    /// let pipes = TileSet::<Square>::from_sides([
    ///     (Tile::new("straight").symmetry(Symmetry::I), [0, 1, 0, 1]),
    ///     (Tile::new("bend").symmetry(Symmetry::L), [1, 1, 0, 0]),
    /// ])?;
    /// let (straight, north_west) = (pipes.id("straight", 0).unwrap(), pipes.id("bend", 1).unwrap());
    /// assert!(pipes.allows(straight, Square::East, north_west));
    /// assert!(!pipes.allows(straight, Square::West, north_west));
    /// # Ok::<(), cuetree_wfc::TileError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), and [`TileError::WrongSideCount`] or [`TileError::NotSymmetric`].
    pub fn from_sides<S: Side>(
        tiles: impl IntoIterator<Item = (impl Into<Tile>, impl IntoIterator<Item = S>)>,
    ) -> Result<Self, TileError> {
        let mut given: Vec<Vec<S>> = Vec::new();
        let mut set = Self::new(tiles.into_iter().map(|(tile, sides)| {
            given.push(sides.into_iter().collect());
            tile
        }))?;
        let mut all: Vec<Vec<S>> = Vec::with_capacity(set.tile_count());
        for sides in &given {
            let variants = &set.catalog.variants[all.len()..];
            check_sides::<D, S>(&variants[0].tile, sides)?;
            let variants = &variants[..variants[0].tile.class().variant_count()];
            all.extend(variants.iter().map(|variant| posed::<D, S>(sides, variant.turns(), variant.is_mirrored())));
        }
        let opposites: Vec<usize> = D::ALL.iter().map(|direction| index_of(direction.opposite())).collect();
        set.allow_where(|TileId(tile), side, TileId(neighbor)| {
            let (near, far) = (&all[usize::from(tile)][side], &all[usize::from(neighbor)][opposites[side]]);
            near.fits(far) && far.fits(near)
        });
        Ok(set)
    }
}
