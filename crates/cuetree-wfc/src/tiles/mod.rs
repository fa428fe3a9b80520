//! Tiles, and which of them may be neighbours.

mod error;
mod rule;
mod sides;
mod symmetry;
mod tile;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Index, Range};
use std::sync::Arc;

pub use error::TileError;
use rule::Rule;
pub use rule::{Candidates, Surroundings};
pub use sides::Side;
pub use symmetry::Symmetry;
pub use tile::{Tile, TileId, Variant};

use crate::bits;
use crate::direction::{Direction, check_laws, index_of};
use crate::limits::MAX_TILES;

/// Stands for a weight of zero: it loses to any real weight, and still has a logarithm.
const LEAST_SHARE: f64 = 1e-200;

/// A weight as a share of the greatest, so that sums cannot overflow.
#[derive(Clone, Copy)]
pub(crate) struct Odds {
    pub(crate) share: f64,
    pub(crate) share_log_share: f64,
}

#[derive(Default)]
struct Catalog {
    variants: Vec<Variant>,
    by_name: BTreeMap<Arc<str>, Range<u16>>,
    odds: Vec<Odds>,
}

impl Catalog {
    fn add(&mut self, tile: Tile) -> Result<(), TileError> {
        let (first, count) = (self.variants.len(), tile.class().variant_count());
        if first + count > MAX_TILES {
            return Err(TileError::TooManyTiles { tile: tile.name.to_string() });
        }
        if self.by_name.insert(tile.name.clone(), first as u16..(first + count) as u16).is_some() {
            return Err(TileError::DuplicateName { tile: tile.name.to_string() });
        }
        self.variants.extend((0..count).map(|index| Variant { tile: tile.clone(), index }));
        Ok(())
    }

    fn work_out_odds(&mut self) {
        let weights = self.variants.iter().map(Variant::weight);
        let greatest = weights.clone().fold(f64::MIN_POSITIVE, f64::max);
        let shares = weights.map(|weight| (weight / greatest).max(LEAST_SHARE));
        // The platform's own logarithm may differ in the last bit, which would change the map.
        self.odds = shares.map(|share| Odds { share, share_log_share: share * libm::log(share) }).collect();
    }
}

/// Weighted tiles, and the rules for which may be neighbours.
///
/// Say that with [sides that must fit](Self::from_sides), with [explicit pairs](Self::allow), with
/// [a rule of your own](Self::from_rule), or with several of these. Clones share their storage.
///
/// ```
/// use cuetree_wfc::{Direction, Square, Tile, TileSet};
///
/// let mut terrain = TileSet::new([Tile::new("sea").weight(3.0), Tile::new("sand"), Tile::new("grass")])?;
/// let [sea, sand, grass] = ["sea", "sand", "grass"].map(|name| terrain.id(name, 0).unwrap());
/// for (one, other) in [(sea, sea), (sea, sand), (sand, sand), (sand, grass), (grass, grass)] {
///     terrain.allow_symmetric(one, Square::East, other)?;
/// }
/// assert!(terrain.allows(sand, Square::North, sea));
/// assert!(!terrain.allows(grass, Square::North, sea));
/// # Ok::<(), cuetree_wfc::TileError>(())
/// ```
#[derive(Clone)]
pub struct TileSet<D> {
    catalog: Arc<Catalog>,
    /// For each tile and then each direction, the set of tiles that may lie there.
    pairs: Arc<Vec<u64>>,
    rules: Vec<Arc<Rule<D>>>,
}

/// Building.
impl<D: Direction> TileSet<D> {
    /// A set in which no two tiles may be neighbours until they are [allowed](Self::allow).
    ///
    /// # Errors
    ///
    /// If there are no tiles or too many, two share a name, or a weight or a symmetry is unusable.
    pub fn new(tiles: impl IntoIterator<Item = impl Into<Tile>>) -> Result<Self, TileError> {
        check_laws::<D>()?;
        let mut catalog = Catalog::default();
        for tile in tiles {
            let tile = tile.into();
            tile.check::<D>()?;
            catalog.add(tile)?;
        }
        let count = catalog.variants.len();
        if count == 0 {
            return Err(TileError::Empty);
        }
        catalog.work_out_odds();
        let pairs = vec![0; count * D::ALL.len() * bits::words_for(count)];
        Ok(Self { catalog: Arc::new(catalog), pairs: Arc::new(pairs), rules: Vec::new() })
    }

    /// A set in which any tiles may be neighbours, if `rule` agrees. See [`with_rule`](Self::with_rule).
    ///
    /// ```
    /// use cuetree_wfc::{Grid, Problem, Square, TileId, TileSet, Wrap};
    ///
    /// const WELL: TileId = TileId(0);
    /// const HOUSE: TileId = TileId(1);
    ///
    /// // Every house is next to a well.
    /// let village = TileSet::<Square>::from_rule(["well", "house"], |tile, around| {
    ///     tile != HOUSE || around.neighbors().any(|(_, tiles)| tiles.contains(WELL))
    /// })?;
    /// let grid = Grid::square(8, 8, Wrap::NONE)?;
    /// let map = Problem::new(&grid, &village)?.solve(1)?;
    /// for house in grid.cells().filter(|&cell| map[cell] == HOUSE) {
    ///     assert!(grid.edges_from(house).any(|edge| map[edge.to] == WELL));
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn from_rule(
        tiles: impl IntoIterator<Item = impl Into<Tile>>,
        rule: impl Fn(TileId, &Surroundings<'_, D>) -> bool + Send + Sync + 'static,
    ) -> Result<Self, TileError> {
        let mut set = Self::new(tiles)?;
        set.allow_where(|_, _, _| true);
        Ok(set.with_rule(rule))
    }

    /// Adds a rule that every placed tile must pass, besides the allowed pairs and any earlier rule.
    ///
    /// The rule is asked whether a cell can still take a tile, whenever the cell or a neighbour loses
    /// one. It should say `false` only if no choice among the neighbours' remaining tiles would do. One
    /// that says so sooner still gets only maps that pass it, but may have a problem called impossible
    /// that is not. The same question must always get the same answer.
    #[must_use]
    pub fn with_rule(mut self, rule: impl Fn(TileId, &Surroundings<'_, D>) -> bool + Send + Sync + 'static) -> Self {
        self.rules.push(Arc::new(rule));
        self
    }

    /// Lets `neighbor` lie in `direction` from `tile`, and so `tile` in the opposite direction from it.
    ///
    /// # Errors
    ///
    /// [`TileError::UnknownTile`].
    pub fn allow(&mut self, tile: TileId, direction: D, neighbor: TileId) -> Result<(), TileError> {
        self.set_pair(tile, direction, neighbor, true)
    }

    /// Takes back a pair that was allowed, by hand or by its sides.
    ///
    /// # Errors
    ///
    /// [`TileError::UnknownTile`].
    pub fn forbid(&mut self, tile: TileId, direction: D, neighbor: TileId) -> Result<(), TileError> {
        self.set_pair(tile, direction, neighbor, false)
    }

    /// Allows a pair, and each rotation and reflection of the two together. A tile with no symmetry
    /// class counts as looking the same in all of them.
    ///
    /// # Errors
    ///
    /// [`TileError::UnknownTile`].
    pub fn allow_symmetric(
        &mut self,
        mut tile: TileId,
        mut direction: D,
        mut neighbor: TileId,
    ) -> Result<(), TileError> {
        for _ in 0..D::TURNS {
            self.allow(tile, direction, neighbor)?;
            if let Some((tile, neighbor)) = self.mirrored(tile).zip(self.mirrored(neighbor)) {
                self.allow(tile, direction.mirrored(), neighbor)?;
            }
            (tile, direction, neighbor) = (self.turned(tile), direction.turned(), self.turned(neighbor));
        }
        Ok(())
    }

    fn set_pair(&mut self, tile: TileId, direction: D, neighbor: TileId, allowed: bool) -> Result<(), TileError> {
        self.check_tile(tile)?;
        self.check_tile(neighbor)?;
        let (there, back) = (self.row(tile, index_of(direction)), self.row(neighbor, index_of(direction.opposite())));
        let pairs = Arc::make_mut(&mut self.pairs);
        bits::put(&mut pairs[there], neighbor, allowed);
        bits::put(&mut pairs[back], tile, allowed);
        Ok(())
    }

    /// Sets every pair. `allowed` gets a direction's index, and must say the same from either end.
    fn allow_where(&mut self, allowed: impl Fn(TileId, usize, TileId) -> bool) {
        for tile in self.ids() {
            for side in 0..D::ALL.len() {
                let (row, neighbors) = (self.row(tile, side), self.ids());
                let row = &mut Arc::make_mut(&mut self.pairs)[row];
                neighbors.for_each(|neighbor| bits::put(row, neighbor, allowed(tile, side, neighbor)));
            }
        }
    }
}

/// Looking things up. Indexing by a [`TileId`] gives its [`Variant`].
impl<D: Direction> TileSet<D> {
    /// The number of tiles, counting each variant.
    pub fn tile_count(&self) -> usize {
        self.catalog.variants.len()
    }

    /// Every variant of every tile, in order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = TileId> + use<D> {
        (0..self.tile_count() as u16).map(TileId)
    }

    /// The variants of the tile that has this name, if any.
    pub fn variants_of(&self, name: &str) -> impl ExactSizeIterator<Item = TileId> + use<D> {
        self.catalog.by_name.get(name).cloned().unwrap_or_default().map(TileId)
    }

    /// One variant of the tile that has this name.
    pub fn id(&self, name: &str, variant: usize) -> Option<TileId> {
        self.variants_of(name).nth(variant)
    }

    /// Whether `neighbor` may lie in `direction` from `tile`, as far as pairs go. Rules are not asked.
    pub fn allows(&self, tile: TileId, direction: D, neighbor: TileId) -> bool {
        self.check_tile(tile).is_ok() && bits::contains(&self.pairs[self.row(tile, index_of(direction))], neighbor)
    }

    pub(crate) fn turned(&self, tile: TileId) -> TileId {
        self.sibling(tile, self[tile].tile.class().turned(self[tile].index))
    }

    pub(crate) fn mirrored(&self, tile: TileId) -> Option<TileId> {
        Some(self.sibling(tile, self[tile].tile.class().mirrored(self[tile].index)?))
    }

    fn sibling(&self, tile: TileId, variant: usize) -> TileId {
        TileId((tile.index() - self[tile].index + variant) as u16)
    }

    pub(crate) fn check_tile(&self, tile: TileId) -> Result<(), TileError> {
        let tiles = self.tile_count();
        if tile.index() < tiles { Ok(()) } else { Err(TileError::UnknownTile { tile, tiles }) }
    }

    pub(crate) fn words(&self) -> usize {
        bits::words_for(self.tile_count())
    }

    fn row(&self, tile: TileId, side: usize) -> Range<usize> {
        let start = (tile.index() * D::ALL.len() + side) * self.words();
        start..start + self.words()
    }

    /// The tiles that may lie beside `tile`: a set for each direction, one after another.
    pub(crate) fn partners(&self, tile: TileId) -> &[u64] {
        &self.pairs[self.row(tile, 0).start..self.row(tile, D::ALL.len()).start]
    }

    pub(crate) fn odds(&self, tile: TileId) -> Odds {
        self.catalog.odds[tile.index()]
    }

    pub(crate) fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    pub(crate) fn passes_rules(&self, tile: TileId, around: &Surroundings<'_, D>) -> bool {
        self.rules.iter().all(|rule| rule(tile, around))
    }
}

impl<D> Index<TileId> for TileSet<D> {
    type Output = Variant;

    /// # Panics
    ///
    /// If the tile is not in the set.
    fn index(&self, tile: TileId) -> &Variant {
        let variants = &self.catalog.variants;
        variants
            .get(tile.index())
            .unwrap_or_else(|| panic!("{}", TileError::UnknownTile { tile, tiles: variants.len() }))
    }
}

impl<D> fmt::Debug for TileSet<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TileSet")
            .field("tiles", &self.catalog.by_name)
            .field("rules", &self.rules.len())
            .finish_non_exhaustive()
    }
}
