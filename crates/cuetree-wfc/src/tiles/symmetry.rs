//! The rotations and reflections of a tile that count as different.

/// What the mirror image of variant 0 is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Mirror {
    /// The same as the tile turned this many times.
    Turned(u8),
    /// A further variant.
    Distinct,
    /// Not in the set.
    Omitted,
}

/// A symmetry class, which says what variants a tile has.
///
/// The first variants are the tile turned counter-clockwise 0, 1, 2, ... times. Any others are those,
/// mirrored afterwards. The constants are for squares and cubes, and are named for letters that have the
/// same symmetry; the functions make a class for any shape.
///
/// ```
/// use cuetree_wfc::Symmetry;
///
/// assert_eq!(Symmetry::L.variant_count(), 4);
/// // A straight road across a hexagon repeats after three turns, and is its own mirror image.
/// assert_eq!(Symmetry::mirror_is_turn(3, 0).variant_count(), 3);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symmetry {
    period: u8,
    mirror: Mirror,
}

impl Symmetry {
    /// One variant: the tile looks the same however it is turned or mirrored. This fits hexagons too.
    pub const X: Self = Self::mirror_is_turn(1, 0);
    /// Two variants: it looks the same after a half turn, or with left and right swapped.
    pub const I: Self = Self::mirror_is_turn(2, 0);
    /// Two variants: it looks the same after a half turn, or flipped in either diagonal. Written `\`.
    pub const DIAGONAL: Self = Self::mirror_is_turn(2, 1);
    /// Four variants: it looks the same with left and right swapped.
    pub const T: Self = Self::mirror_is_turn(4, 0);
    /// Four variants: it looks the same with north swapped for east, and south for west.
    pub const L: Self = Self::mirror_is_turn(4, 1);
    /// Eight variants: it has no symmetry.
    pub const F: Self = Self::turns_and_mirrors(4);

    /// `period` variants, of a tile that repeats after `period` turns, and whose mirror image is the tile
    /// turned `turns` times.
    pub const fn mirror_is_turn(period: u8, turns: u8) -> Self {
        Self { period, mirror: Mirror::Turned(turns) }
    }

    /// Twice `period` variants, of a tile that repeats after `period` turns and differs from its mirror image.
    pub const fn turns_and_mirrors(period: u8) -> Self {
        Self { period, mirror: Mirror::Distinct }
    }

    /// `period` variants, of a tile that repeats after `period` turns and must not be mirrored.
    pub const fn turns_only(period: u8) -> Self {
        Self { period, mirror: Mirror::Omitted }
    }

    /// How many variants a tile of this class has.
    pub fn variant_count(self) -> usize {
        usize::from(self.period) * if self.mirror == Mirror::Distinct { 2 } else { 1 }
    }

    pub(super) fn period(self) -> u8 {
        self.period
    }

    /// How often the tile is turned to make `variant`, and whether it is then mirrored.
    pub(super) fn pose(self, variant: usize) -> (usize, bool) {
        let period = usize::from(self.period);
        (variant % period, variant >= period)
    }

    pub(super) fn turned(self, variant: usize) -> usize {
        let period = usize::from(self.period);
        match self.pose(variant) {
            (turns, false) => (turns + 1) % period,
            // A mirror reverses the sense of a turn.
            (turns, true) => period + (turns + period - 1) % period,
        }
    }

    pub(super) fn mirrored(self, variant: usize) -> Option<usize> {
        let period = usize::from(self.period);
        match self.mirror {
            Mirror::Turned(turns) => Some((usize::from(turns) + period - variant) % period),
            Mirror::Distinct => Some((variant + period) % (2 * period)),
            Mirror::Omitted => None,
        }
    }
}
