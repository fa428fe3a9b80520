//! The ways in which one cell can lie beside another.

use std::fmt::Debug;

/// The sides that the cells of a grid can have.
///
/// ```
/// use cuetree_wfc::{Direction, Grid};
///
/// #[derive(Clone, Copy, Debug, PartialEq, Eq)]
/// enum Track { Ahead, Behind }
///
/// impl Direction for Track {
///     const ALL: &[Self] = &[Self::Ahead, Self::Behind];
///
///     fn opposite(self) -> Self {
///         if self == Self::Ahead { Self::Behind } else { Self::Ahead }
///     }
///
///     fn name(self) -> &'static str {
///         ["ahead", "behind"][self as usize]
///     }
/// }
///
/// let mut track = Grid::new()?;
/// let (start, bend) = (track.add_cell()?, track.add_cell()?);
/// track.connect(start, Track::Ahead, bend)?;
/// assert_eq!(track.neighbor(bend, Track::Behind), Some(start));
/// # Ok::<(), cuetree_wfc::GridError>(())
/// ```
pub trait Direction: Copy + Eq + Debug + Send + Sync + 'static {
    /// Every direction, once.
    const ALL: &'static [Self];

    /// How many times a tile is [`turned`](Self::turned) to come full circle.
    const TURNS: u8 = 1;

    /// The way back. A direction may be its own opposite.
    fn opposite(self) -> Self;

    /// What errors call it.
    fn name(self) -> &'static str;

    /// Where a side ends up when its tile is turned one step counter-clockwise. Only a
    /// [`Symmetry`](crate::Symmetry) needs this.
    fn turned(self) -> Self {
        self
    }

    /// Where a side ends up when its tile's left and right are swapped. Only a
    /// [`Symmetry`](crate::Symmetry) needs this.
    fn mirrored(self) -> Self {
        self
    }
}

/// An implementation of [`Direction`] that contradicts itself.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the direction `{direction}` {flaw}; correct its `Direction` implementation")]
pub struct DirectionError {
    direction: &'static str,
    flaw: &'static str,
}

/// The place of `direction` in [`Direction::ALL`].
#[inline]
pub(crate) fn index_of<D: Direction>(direction: D) -> usize {
    let index = D::ALL.iter().position(|&listed| listed == direction);
    index.unwrap_or_else(|| panic!("the direction `{}` is missing from `Direction::ALL`", direction.name()))
}

pub(crate) fn check_laws<D: Direction>() -> Result<(), DirectionError> {
    for (index, &direction) in D::ALL.iter().enumerate() {
        let flaw = if index_of(direction) != index {
            "is listed twice"
        } else if ![direction.opposite(), direction.turned(), direction.mirrored()].iter().all(|to| D::ALL.contains(to))
        {
            "has an opposite, a turn or a mirror image that is not listed in `ALL`"
        } else if direction.opposite().opposite() != direction {
            "is not the opposite of its opposite"
        } else if direction.mirrored().mirrored() != direction {
            "is not the mirror image of its mirror image"
        } else if D::TURNS == 0 || (0..D::TURNS).fold(direction, |side, _| side.turned()) != direction {
            "does not come full circle in `TURNS` turns"
        } else {
            continue;
        };
        return Err(DirectionError { direction: direction.name(), flaw });
    }
    Ok(())
}

macro_rules! directions {
    ($(#[$doc:meta])* $type:ident, $turns:literal turns:
        $($side:ident $name:literal opposite $opposite:ident turned $turned:ident mirrored $mirrored:ident,)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $(#[doc = concat!("Named \"", $name, "\".")] $side,)*
        }

        impl Direction for $type {
            const ALL: &'static [Self] = &[$(Self::$side),*];
            const TURNS: u8 = $turns;

            fn opposite(self) -> Self {
                match self { $(Self::$side => Self::$opposite,)* }
            }

            fn name(self) -> &'static str {
                match self { $(Self::$side => $name,)* }
            }

            fn turned(self) -> Self {
                match self { $(Self::$side => Self::$turned,)* }
            }

            fn mirrored(self) -> Self {
                match self { $(Self::$side => Self::$mirrored,)* }
            }
        }
    };
}

directions! {
    /// The sides of a square, clockwise from the top. North is the row before.
    Square, 4 turns:
    North "north" opposite South turned West  mirrored North,
    East  "east"  opposite West  turned North mirrored West,
    South "south" opposite North turned East  mirrored South,
    West  "west"  opposite East  turned South mirrored East,
}

directions! {
    /// The sides of a hexagon that stands on a corner, clockwise from the top.
    Hex, 6 turns:
    NorthEast "north-east" opposite SouthWest turned NorthWest mirrored NorthWest,
    East      "east"       opposite West      turned NorthEast mirrored West,
    SouthEast "south-east" opposite NorthWest turned East      mirrored SouthWest,
    SouthWest "south-west" opposite NorthEast turned SouthEast mirrored SouthEast,
    West      "west"       opposite East      turned SouthWest mirrored East,
    NorthWest "north-west" opposite SouthEast turned West      mirrored NorthEast,
}

directions! {
    /// The sides of triangles, clockwise from the top.
    ///
    /// A triangle that points up has the north-east, south and north-west sides, and one that points
    /// down has the other three. One turn makes either into the other.
    Triangle, 6 turns:
    North     "north"      opposite South     turned NorthWest mirrored North,
    NorthEast "north-east" opposite SouthWest turned North     mirrored NorthWest,
    SouthEast "south-east" opposite NorthWest turned NorthEast mirrored SouthWest,
    South     "south"      opposite North     turned SouthEast mirrored South,
    SouthWest "south-west" opposite NorthEast turned South     mirrored SouthEast,
    NorthWest "north-west" opposite SouthEast turned SouthWest mirrored NorthEast,
}

directions! {
    /// The faces of a cube. Up is the next layer, and tiles turn about that axis.
    Cube, 4 turns:
    North "north" opposite South turned West  mirrored North,
    East  "east"  opposite West  turned North mirrored West,
    South "south" opposite North turned East  mirrored South,
    West  "west"  opposite East  turned South mirrored East,
    Up    "up"    opposite Down  turned Up    mirrored Up,
    Down  "down"  opposite Up    turned Down  mirrored Down,
}
