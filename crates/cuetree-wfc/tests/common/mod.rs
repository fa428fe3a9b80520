//! Tile sets and checks that several test files share.

#![allow(dead_code, reason = "each test file uses its own part")]

use cuetree_wfc::{Direction, Grid, Map, Problem, Square, Symmetry, Tile, TileId, TileSet, Wrap};

/// Grass, and the pieces of roads, rivers and walls that never end.
fn line_tiles() -> impl Iterator<Item = (Tile, [u8; 4])> {
    let line = |(name, kind)| {
        [
            (Tile::new(name).symmetry(Symmetry::I), [0, kind, 0, kind]),
            (Tile::new(format!("{name}-bend")).symmetry(Symmetry::L), [kind, kind, 0, 0]),
        ]
    };
    [("road", 1), ("river", 2), ("wall", 3)].into_iter().flat_map(line).chain([(Tile::new("grass"), [0; 4])])
}

/// Lines that may not cross. Hardly any hole that they enclose can be filled.
pub fn loops() -> TileSet<Square> {
    TileSet::from_sides(line_tiles()).unwrap()
}

/// Lines that may cross those of another kind. A hole with an odd number of any kind cannot be filled.
pub fn bridged_loops() -> TileSet<Square> {
    let bridge = |(name, a, b)| (Tile::new(name).symmetry(Symmetry::I), [a, b, a, b]);
    TileSet::from_sides(line_tiles().chain([("bridge", 1, 2), ("gate", 1, 3), ("sluice", 2, 3)].map(bridge))).unwrap()
}

/// Halves of dominoes, which cover only an even number of cells, and a rock that no domino enters.
pub fn dominoes() -> TileSet<Square> {
    let half = (Tile::new("half").symmetry(Symmetry::T), [1, 0, 0, 0]);
    TileSet::from_sides([half, (Tile::new("rock"), [0; 4])]).unwrap()
}

/// `count` colours, of which neighbours must have different ones.
pub fn colours<D: Direction>(count: u16) -> TileSet<D> {
    let mut set = plain_tiles(count);
    for (one, other) in (0..count).flat_map(|one| (0..count).map(move |other| (one, other))).filter(|(a, b)| a != b) {
        D::ALL.iter().for_each(|&direction| set.allow(TileId(one), direction, TileId(other)).unwrap());
    }
    set
}

/// `count` tiles with no pairs allowed yet.
pub fn plain_tiles<D: Direction>(count: u16) -> TileSet<D> {
    TileSet::new((0..count).map(|number| Tile::new(format!("t{number}")))).unwrap()
}

pub fn square_problem(tiles: &TileSet<Square>, side: u32, wrap: Wrap) -> Problem<Square> {
    Problem::new(&Grid::square(side, side, wrap).unwrap(), tiles).unwrap()
}

#[track_caller]
pub fn assert_legal<D: Direction>(map: &Map<D>) {
    assert_eq!(map.tiles().len(), map.grid().cell_count());
    for edge in map.grid().edges() {
        assert!(map.tile_set().allows(map[edge.from], edge.direction, map[edge.to]), "{edge:?} in\n{map}");
    }
}
