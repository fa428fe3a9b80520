//! Built-in and hand-made grids have the edges that they should, and refuse those that they should not.

use cuetree_wfc::limits::MAX_CELLS;
use cuetree_wfc::{CellId, Cube, Direction, Edge, Grid, GridError, Hex, Square, Triangle, Wrap};

const WRAPS: [Wrap; 4] = [Wrap::NONE, Wrap::X, Wrap::Y, Wrap::ALL];

fn sizes() -> impl Iterator<Item = (u32, u32)> {
    (1..=5).flat_map(|width| (1..=5).map(move |height| (width, height)))
}

fn around<D: Direction>(grid: &Grid<D>, position: [u32; 3]) -> Vec<(D, [u32; 3])> {
    let edges = grid.edges_from(grid.cell_at(position).unwrap());
    edges.map(|edge| (edge.direction, grid.position(edge.to).unwrap())).collect()
}

fn assert_two_way<D: Direction>(grid: &Grid<D>) {
    grid.edges().for_each(|edge| assert!(grid.has_edge(edge.reversed()), "{edge:?} in {grid:?}"));
}

/// Walks in each direction in turn, which must lead round one corner and back to the start.
fn assert_closes<D: Direction>(grid: &Grid<D>, walk: &[D]) {
    for start in grid.cells().filter(|&cell| grid.neighbor(cell, walk[0]).is_some()) {
        let end = walk.iter().try_fold(start, |cell, &direction| grid.neighbor(cell, direction));
        assert_eq!(end, Some(start), "in {grid:?}");
    }
}

#[test]
fn a_border_cell_keeps_the_direction_of_each_edge() {
    let grid = Grid::square(3, 3, Wrap::NONE).unwrap();
    assert_eq!(around(&grid, [0, 0, 0]), [(Square::East, [1, 0, 0]), (Square::South, [0, 1, 0])]);
    assert_eq!(around(&grid, [2, 2, 0]), [(Square::North, [2, 1, 0]), (Square::West, [1, 2, 0])]);
    assert_eq!((grid.cell_count(), grid.edge_count()), (9, 24));
}

#[test]
fn odd_rows_of_hexagons_lie_to_the_east() {
    let grid = Grid::hex(4, 4, Wrap::NONE).unwrap();
    let places = |position| around(&grid, position).into_iter().map(|(_, [x, y, _])| (x, y)).collect::<Vec<_>>();
    assert_eq!(places([1, 1, 0]), [(2, 0), (2, 1), (2, 2), (1, 2), (0, 1), (1, 0)]);
    assert_eq!(places([1, 2, 0]), [(1, 1), (2, 2), (1, 3), (0, 3), (0, 2), (0, 1)]);
}

#[test]
fn triangles_point_up_and_down_in_turn() {
    use Triangle::*;
    let grid = Grid::triangle(4, 3, Wrap::NONE).unwrap();
    assert_eq!(around(&grid, [1, 1, 0]), [(NorthEast, [2, 1, 0]), (South, [1, 2, 0]), (NorthWest, [0, 1, 0])]);
    assert_eq!(around(&grid, [2, 1, 0]), [(North, [2, 0, 0]), (SouthEast, [3, 1, 0]), (SouthWest, [1, 1, 0])]);
    assert_eq!(Grid::triangle(3, 2, Wrap::X).unwrap_err(), GridError::OddTriangleWrap { width: 3 });
}

#[test]
fn each_axis_wraps_by_itself() {
    let corner = |wrap| around(&Grid::cube(3, 4, 5, wrap).unwrap(), [0, 0, 0]);
    let added = |wrap| corner(wrap).into_iter().filter(|edge| !corner(Wrap::NONE).contains(edge)).collect::<Vec<_>>();
    assert_eq!(added(Wrap::X), [(Cube::West, [2, 0, 0])]);
    assert_eq!(added(Wrap::Y | Wrap::Z), [(Cube::North, [0, 3, 0]), (Cube::Down, [0, 0, 4])]);
}

#[test]
fn every_edge_has_a_way_back_at_every_small_size() {
    for ((width, height), wrap) in sizes().flat_map(|size| WRAPS.map(|wrap| (size, wrap))) {
        assert_two_way(&Grid::square(width, height, wrap).unwrap());
        assert_two_way(&Grid::hex(width, height, wrap).unwrap());
        assert_two_way(&Grid::triangle(width * 2, height, wrap).unwrap());
        assert_two_way(&Grid::triangle(width, height, Wrap::Y).unwrap());
        assert_two_way(&Grid::cube(width, 2, height, wrap).unwrap());
    }
}

#[test]
fn a_wrapped_grid_has_no_seam() {
    use Triangle::*;
    for (width, height) in sizes() {
        let cells = (width * height) as usize;
        let hex = Grid::hex(width, height, Wrap::ALL).unwrap();
        let triangle = Grid::triangle(width * 2, height, Wrap::ALL).unwrap();
        assert_eq!((hex.edge_count(), triangle.edge_count()), (6 * cells, 6 * cells));
        assert_closes(&hex, &[Hex::East, Hex::SouthWest, Hex::NorthWest]);
        assert_closes(&triangle, &[NorthEast, SouthEast, South, SouthWest, NorthWest, North]);
        assert_closes(&Grid::square(width, height, Wrap::ALL).unwrap(), Square::ALL);
    }
}

#[test]
fn narrow_wrapped_grids_join_cells_more_than_once() {
    let grid = Grid::square(2, 1, Wrap::ALL).unwrap();
    let between = |to| grid.edges_between(CellId(0), CellId(to)).map(|edge| edge.direction).collect::<Vec<_>>();
    assert_eq!(between(1), [Square::East, Square::West]);
    assert_eq!(between(0), [Square::North, Square::South]);
}

#[test]
fn bad_edges_are_refused_and_change_nothing() {
    let mut grid = Grid::with_cells(3).unwrap();
    let [a, b, c, stranger] = [0, 1, 2, 3].map(CellId);
    grid.connect(a, Square::East, b).unwrap();
    let second_edge = |cell, direction, neighbor| Err(GridError::SecondEdge { cell, direction, neighbor });
    assert_eq!(grid.connect(c, Square::East, c), Err(GridError::SelfLoop { cell: c, direction: "east" }));
    assert_eq!(grid.connect(a, Square::East, c), second_edge(a, "east", b));
    assert_eq!(grid.connect(c, Square::East, b), second_edge(b, "west", a));
    assert_eq!(grid.connect(a, Square::North, stranger), Err(GridError::UnknownCell { cell: stranger, cells: 3 }));
    assert_eq!((grid.edge_count(), grid.validate()), (2, Ok(())));
    assert_eq!(grid.neighbor(stranger, Square::East), None);
}

#[test]
fn an_edge_needs_its_way_back() {
    let mut grid = Grid::with_cells(2).unwrap();
    let edge = Edge { from: CellId(1), direction: Hex::NorthEast, to: CellId(0) };
    grid.add_edge(edge).unwrap();
    assert_eq!(grid.validate(), Err(GridError::NoWayBack { from: edge.from, direction: "north-east", to: edge.to }));
    let mut without = grid.clone();
    without.disconnect(edge.from, edge.direction);
    grid.add_edge(edge.reversed()).unwrap();
    assert_eq!((grid.validate(), without.validate()), (Ok(()), Ok(())));
}

#[test]
fn changing_a_built_in_grid_keeps_its_other_edges_and_spares_its_clones() {
    let original = Grid::square(3, 1, Wrap::ALL).unwrap();
    let mut grid = original.clone();
    assert_eq!(grid.disconnect(CellId(0), Square::East), Some(CellId(1)));
    assert_eq!(grid.disconnect(CellId(2), Square::North), Some(CellId(2)));
    let added = grid.add_cell().unwrap();
    grid.connect(added, Square::East, CellId(1)).unwrap();
    assert_two_way(&grid);
    assert_eq!((original.edge_count(), grid.edge_count(), grid.position(added)), (12, 10, None));
}

#[test]
fn a_name_belongs_to_one_cell() {
    let mut grid = Grid::<Square>::with_cells(2).unwrap();
    grid.set_name(CellId(0), "hall").unwrap();
    assert_eq!(grid.set_name(CellId(1), "hall"), Err(GridError::NameTaken { name: "hall".into(), cell: CellId(0) }));
    grid.set_name(CellId(0), "crypt").unwrap();
    assert_eq!((grid.cell_named("hall"), grid.cell_named("crypt")), (None, Some(CellId(0))));
    assert_eq!((grid.name(CellId(0)), grid.name(CellId(1))), (Some("crypt"), None));
}

#[test]
fn too_many_cells_are_refused_without_overflow() {
    let cells = u128::from(u32::MAX).pow(3);
    assert_eq!(Grid::cube(u32::MAX, u32::MAX, u32::MAX, Wrap::NONE).unwrap_err(), GridError::TooManyCells { cells });
    let mut full = Grid::<Square>::with_cells(MAX_CELLS).unwrap();
    assert_eq!(full.add_cell(), Err(GridError::TooManyCells { cells: MAX_CELLS as u128 + 1 }));
}

#[test]
fn a_direction_type_that_contradicts_itself_is_refused() {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    struct Third(usize);

    impl Direction for Third {
        const ALL: &[Self] = &[Self(0), Self(1), Self(2)];

        fn opposite(self) -> Self {
            Self((self.0 + 1) % 3)
        }

        fn name(self) -> &'static str {
            ["a", "b", "c"][self.0]
        }
    }

    let message = Grid::<Third>::new().unwrap_err().to_string();
    assert!(message.starts_with("the direction `a` is not the opposite of its opposite"), "{message}");
}

#[cfg(feature = "petgraph")]
#[test]
fn a_petgraph_graph_may_list_an_edge_one_way_or_both() {
    let import = |edges: &[(u32, u32, Square)]| {
        Grid::from_petgraph(&petgraph::Graph::<(), Square>::from_edges(edges), |edge| *edge.weight())
    };
    let grid = import(&[(0, 1, Square::East), (1, 0, Square::West), (2, 1, Square::South)]).unwrap();
    assert_two_way(&grid);
    assert_eq!((grid.edge_count(), grid.neighbor(CellId(1), Square::North)), (4, Some(CellId(2))));
    assert!(matches!(import(&[(0, 2, Square::East), (1, 2, Square::East)]), Err(GridError::SecondEdge { .. })));
    assert!(matches!(import(&[(0, 0, Square::East)]), Err(GridError::SelfLoop { .. })));
}
