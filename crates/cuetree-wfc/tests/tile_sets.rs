//! Sides, pairs and symmetry classes allow exactly the neighbours that they should.

mod common;

use common::{assert_legal, plain_tiles};
use cuetree_wfc::limits::MAX_TILES;
use cuetree_wfc::{
    Cube, Direction, Grid, Hex, Problem, Side, Square, Symmetry, Tile, TileError, TileId, TileSet, Triangle, Variant,
    Wrap,
};

type Picture = [[u8; 4]; 4];

fn turn(picture: Picture) -> Picture {
    std::array::from_fn(|y| std::array::from_fn(|x| picture[x][3 - y]))
}

fn mirror(picture: Picture) -> Picture {
    picture.map(|[a, b, c, d]| [d, c, b, a])
}

fn drawn(picture: Picture, variant: &Variant) -> Picture {
    let turned = (0..variant.turns()).fold(picture, |picture, _| turn(picture));
    if variant.is_mirrored() { mirror(turned) } else { turned }
}

/// A picture of each class, which has that symmetry and no more.
const PICTURES: [(Symmetry, Picture); 6] = [
    (Symmetry::X, [[0, 1, 1, 0], [1, 0, 0, 1], [1, 0, 0, 1], [0, 1, 1, 0]]),
    (Symmetry::I, [[0, 0, 0, 0], [1, 1, 1, 1], [1, 1, 1, 1], [0, 0, 0, 0]]),
    (Symmetry::DIAGONAL, [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]]),
    (Symmetry::T, [[0, 0, 0, 0], [1, 1, 1, 1], [0, 0, 0, 0], [0, 1, 1, 0]]),
    (Symmetry::L, [[0, 1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1], [0, 0, 0, 0]]),
    (Symmetry::F, [[0, 1, 0, 0], [0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 0, 0]]),
];

fn pictured_tiles() -> impl Iterator<Item = Tile> {
    PICTURES.iter().enumerate().map(|(number, &(symmetry, _))| Tile::new(number.to_string()).symmetry(symmetry))
}

fn picture_of(set: &TileSet<Square>, tile: TileId) -> Picture {
    drawn(PICTURES[set[tile].name().parse::<usize>().unwrap()].1, &set[tile])
}

fn pairs(set: &TileSet<Square>) -> impl Iterator<Item = (TileId, TileId)> {
    set.ids().flat_map(|one| set.ids().map(move |other| (one, other)))
}

#[test]
fn variants_fit_where_their_pictures_do() {
    // Turning a picture brings each side to the top, where clockwise is left to right.
    let sides = |picture| [picture, turn(picture), turn(turn(picture)), turn(turn(turn(picture)))].map(|rows| rows[0]);
    let set = TileSet::from_sides(pictured_tiles().zip(PICTURES.map(|(_, picture)| sides(picture)))).unwrap();
    assert_eq!(set.tile_count(), 1 + 2 + 2 + 4 + 4 + 8);
    for (one, other) in pairs(&set) {
        let (first, second) = (picture_of(&set, one), picture_of(&set, other));
        assert_eq!(first == second, one == other);
        assert_eq!(set.allows(one, Square::South, other), first[3] == second[0]);
        assert_eq!(set.allows(one, Square::East, other), first.map(|row| row[3]) == second.map(|row| row[0]));
    }
}

#[test]
fn a_symmetric_pair_allows_the_eight_images_of_its_two_pictures() {
    let blank = TileSet::new(pictured_tiles()).unwrap();
    for (left, right) in pairs(&blank).step_by(7) {
        let mut set = blank.clone();
        set.allow_symmetric(left, Square::East, right).unwrap();
        let (mut across, mut down) = (Vec::new(), Vec::new());
        let (left, right) = (picture_of(&set, left), picture_of(&set, right));
        for (left, right) in [(left, right), (mirror(right), mirror(left))] {
            let half = |picture| turn(turn(picture));
            across.extend([(left, right), (half(right), half(left))]);
            down.extend([(turn(right), turn(left)), (turn(half(left)), turn(half(right)))]);
        }
        for (one, other) in pairs(&set) {
            let pictures = (picture_of(&set, one), picture_of(&set, other));
            assert_eq!(set.allows(one, Square::East, other), across.contains(&pictures));
            assert_eq!(set.allows(other, Square::North, one), down.contains(&pictures));
        }
    }
}

#[test]
fn a_pair_holds_from_both_ends_but_not_both_ways_round() {
    let (a, b) = (TileId(0), TileId(69));
    let mut set = plain_tiles(70);
    set.allow(a, Square::East, b).unwrap();
    assert!(set.allows(b, Square::West, a) && !set.allows(b, Square::East, a));
    set.forbid(b, Square::West, a).unwrap();
    assert!(!set.allows(a, Square::East, b));
    assert_eq!(set.allow(a, Square::East, TileId(70)), Err(TileError::UnknownTile { tile: TileId(70), tiles: 70 }));
}

#[test]
fn hexagons_and_cubes_turn_too() {
    let hexes = TileSet::<Hex>::from_sides([
        (Tile::new("straight").symmetry(Symmetry::mirror_is_turn(3, 0)), [0, 1, 0, 0, 1, 0]),
        (Tile::new("bend").symmetry(Symmetry::turns_only(6)), [1, 0, 1, 0, 0, 0]),
    ])
    .unwrap();
    let [flat, rising] = [0, 1].map(|variant| hexes.id("straight", variant).unwrap());
    assert!(!hexes.allows(rising, Hex::NorthEast, flat) && hexes.allows(rising, Hex::SouthEast, flat));
    assert_legal(&Problem::new(&Grid::hex(9, 7, Wrap::ALL).unwrap(), &hexes).unwrap().solve(1).unwrap());

    let elbow = |name, up, down| (Tile::new(name).symmetry(Symmetry::T), [1, 0, 0, 0, up, down]);
    let cubes = TileSet::<Cube>::from_sides([elbow("rise", 1, 0), elbow("fall", 0, 1)]).unwrap();
    assert!(cubes.allows(cubes.id("rise", 1).unwrap(), Cube::West, cubes.id("fall", 3).unwrap()));
    assert_legal(&Problem::new(&Grid::cube(5, 4, 3, Wrap::NONE).unwrap(), &cubes).unwrap().solve(1).unwrap());
}

#[test]
fn the_top_and_bottom_of_a_cube_turn_with_it() {
    #[derive(Clone, PartialEq)]
    struct Arrow(Cube);

    impl Side for Arrow {
        fn turned(&self) -> Self {
            Self(self.0.turned())
        }

        fn mirrored(&self) -> Self {
            Self(self.0.mirrored())
        }
    }

    let [top, bottom] = [Cube::North, Cube::East].map(|way| Some([Arrow(way)]));
    let stair = (Tile::new("stair").symmetry(Symmetry::F), [None, None, None, None, top, bottom]);
    let set = TileSet::<Cube>::from_sides([stair]).unwrap();
    let above = |tile| set.ids().filter(|&other| set.allows(TileId(tile), Cube::Up, other)).collect::<Vec<_>>();
    // One turn makes the bottom point north, and mirroring leaves it so.
    assert_eq!(above(0), [TileId(1), TileId(5)]);
    assert_eq!(above(1), [TileId(2), TileId(4)]);
}

#[test]
fn a_triangular_tile_goes_only_where_it_points_the_right_way() {
    let sides = [None, Some(1), None, Some(0), None, Some(1)];
    let set =
        TileSet::<Triangle>::from_sides([(Tile::new("path").symmetry(Symmetry::mirror_is_turn(6, 0)), sides)]).unwrap();
    let grid = Grid::triangle(10, 5, Wrap::X).unwrap();
    let map = Problem::new(&grid, &set).unwrap().solve(2).unwrap();
    assert_legal(&map);
    for cell in grid.cells() {
        let [x, y, _] = grid.position(cell).unwrap();
        assert_eq!(set[map[cell]].turns() % 2, (x + y) as usize % 2);
    }
}

#[test]
fn errors_name_the_tile() {
    let message = |tiles: &[Tile]| TileSet::<Square>::new(tiles.to_vec()).unwrap_err().to_string();
    assert_eq!(message(&[]), "a tile set needs at least one tile");
    assert_eq!(message(&["a".into(), "a".into()]), "there are two tiles named `a`");
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(message(&[Tile::new("a").weight(weight)]).starts_with(&format!("tile `a` has the weight {weight};")));
    }
    for period in [0, 3] {
        assert!(message(&[Tile::new("a").symmetry(Symmetry::turns_only(period))]).contains("tile `a` repeats after"));
    }
    let endless = (0..).map(|number| Tile::new(format!("{number}")).symmetry(Symmetry::F));
    assert_eq!(
        TileSet::<Square>::new(endless).unwrap_err(),
        TileError::TooManyTiles { tile: (MAX_TILES / 8).to_string() }
    );
}

#[test]
fn sides_must_have_the_symmetry_that_is_claimed() {
    let error = |symmetry, sides: &[u8]| {
        TileSet::<Square>::from_sides([(Tile::new("a").symmetry(symmetry), sides.to_vec())]).unwrap_err().to_string()
    };
    assert!(error(Symmetry::I, &[1, 1, 0, 0]).ends_with("the same after 2 turn(s), but its north side differs"));
    assert!(error(Symmetry::T, &[1, 1, 0, 0]).ends_with("mirrored as after 0 turn(s), but its east side differs"));
    assert!(error(Symmetry::X, &[0; 3]).starts_with(&format!("tile `a` has 3 sides; give {}", Square::ALL.len())));
}
