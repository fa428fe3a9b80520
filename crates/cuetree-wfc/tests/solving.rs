//! The solver's maps are legal, weighted and repeatable, and its refusals are true.

mod common;

use common::{assert_legal, bridged_loops, colours, loops, plain_tiles, square_problem};
use cuetree_wfc::limits::MAX_SOLVER_BYTES;
use cuetree_wfc::{
    CellId, Direction, Edge, Grid, Hex, Problem, ProblemError, SolveError, Solver, Square, Tile, TileId, TileSet, Wrap,
};
use fastrand::Rng;

/// Tries every way to go on from `placed`, with none of the solver's code.
fn can_complete<D: Direction>(problem: &Problem<D>, bans: &[(CellId, TileId)], placed: &mut Vec<TileId>) -> bool {
    let (grid, tiles, cell) = (problem.grid(), problem.tile_set(), CellId(placed.len() as u32));
    cell.index() == grid.cell_count()
        || tiles.ids().filter(|&tile| !bans.contains(&(cell, tile))).any(|tile| {
            placed.push(tile);
            let fits =
                |edge: Edge<D>| placed.get(edge.to.index()).is_none_or(|&to| tiles.allows(tile, edge.direction, to));
            let works = grid.edges_from(cell).all(fits) && can_complete(problem, bans, placed);
            placed.pop();
            works
        })
}

fn random_tiles<D: Direction>(rng: &mut Rng, count: u16, density: f64) -> TileSet<D> {
    let mut tiles = plain_tiles(count);
    for (one, &direction) in
        tiles.ids().flat_map(|tile| D::ALL[..D::ALL.len() / 2].iter().map(move |side| (tile, side)))
    {
        tiles.ids().filter(|_| rng.f64() < density).for_each(|other| tiles.allow(one, direction, other).unwrap());
    }
    tiles
}

/// Returns whether a map exists, and whether it took a search to tell.
fn compare_with_brute_force<D: Direction>(grid: &Grid<D>, rng: &mut Rng) -> (bool, bool) {
    let (count, density) = (rng.u16(2..7), 0.3 + 0.25 * rng.f64());
    let mut problem = Problem::new(grid, &random_tiles(rng, count, density)).unwrap();
    let ban = |_| (CellId(rng.u32(..grid.cell_count() as u32)), TileId(rng.u16(..count)));
    let bans: Vec<_> = (0..2).map(ban).collect();
    bans.iter().for_each(|&(cell, tile)| problem.ban(cell, tile).unwrap());

    let exists = can_complete(&problem, &bans, &mut Vec::new());
    let mut solver = Solver::new(&problem, rng.u64(..));
    match solver.advance(u64::MAX) {
        Ok(Some(map)) if exists => {
            assert_legal(&map);
            assert!(bans.iter().all(|&(cell, tile)| map[cell] != tile));
        }
        Err(SolveError::Impossible { .. }) if !exists => {}
        other => panic!("a map exists: {exists}, but got {other:?} for {problem:?}"),
    }
    (exists, solver.effort().repairs > 0)
}

#[test]
fn it_agrees_with_brute_force_on_whether_a_map_exists() {
    let rng = &mut Rng::with_seed(1);
    let mut seen = Vec::new();
    for _ in 0..1500 {
        let (width, height) = (rng.u32(1..=4), rng.u32(1..=4));
        let wrap = [Wrap::NONE, Wrap::X, Wrap::ALL, Wrap::ALL][rng.usize(..4)];
        seen.push(compare_with_brute_force(&Grid::square(width, height, wrap).unwrap(), rng));
        seen.push(compare_with_brute_force(&Grid::hex(width, height, wrap).unwrap(), rng));
        // A random graph, often in several parts.
        let mut graph = Grid::with_cells(10).unwrap();
        for _ in 0..rng.usize(10..40) {
            _ = graph.connect(CellId(rng.u32(..10)), Hex::ALL[rng.usize(..6)], CellId(rng.u32(..10)));
        }
        seen.push(compare_with_brute_force(&graph, rng));
    }
    for kind in [(true, true), (true, false), (false, true), (false, false)] {
        assert!(seen.iter().filter(|&&other| other == kind).count() >= 10, "too few cases of {kind:?}");
    }
}

#[test]
fn sets_of_more_than_one_word_work() {
    let rng = &mut Rng::with_seed(2);
    for count in [64, 65, 200] {
        let map = square_problem(&random_tiles(rng, count, 0.2), 12, Wrap::NONE).solve(1).unwrap();
        assert_legal(&map);
        assert!(map.tiles().iter().any(|tile| tile.0 >= count - 8));
    }
}

#[test]
fn slicing_and_cloning_do_not_change_the_map() {
    let problem = square_problem(&loops(), 40, Wrap::ALL);
    let whole = problem.solve(5).unwrap();
    assert!(whole.effort().restarts > 0 && whole.effort().leaning_picks > 0);
    assert_ne!(whole.tiles(), problem.solve(6).unwrap().tiles());
    for longest in [1, 7, 5000] {
        let (mut solver, mut rng, mut progress) = (Solver::new(&problem, 5), Rng::with_seed(longest), 0.0);
        let map = loop {
            let (before, steps) = (solver.effort().steps, rng.u64(0..=longest));
            if let Some(map) = solver.advance(steps).unwrap() {
                break map;
            }
            assert_eq!(solver.effort().steps, before + steps);
            assert!((progress..1.0).contains(&solver.progress()));
            progress = solver.progress();
            if rng.u16(..2000) == 0 {
                solver = solver.clone();
            }
        };
        assert_eq!((map.tiles(), map.effort()), (whole.tiles(), whole.effort()));
        assert!(progress > 0.8 && solver.progress() == 1.0);
        assert_eq!(solver.finish().unwrap().tiles(), whole.tiles());
    }
}

/// Saved games keep only the seed, so a change to this checksum is a breaking change.
#[test]
fn a_seed_gives_the_map_that_it_always_has() {
    let map = square_problem(&loops(), 48, Wrap::ALL).solve(2024).unwrap();
    let checksum = map.tiles().iter().fold(0_u64, |sum, tile| sum.wrapping_mul(31).wrapping_add(tile.0.into()));
    assert_eq!((checksum, map.effort().repairs), (13_312_449_929_437_179_520, 212));
}

#[test]
fn tiles_are_drawn_in_proportion_to_their_weights() {
    for scale in [1e-300, 1.0, 2e307] {
        let tiles = [("a", 1.0), ("b", 0.0), ("c", 3.0), ("d", 6.0)]
            .map(|(name, weight)| Tile::new(name).weight(weight * scale));
        let free = TileSet::from_sides(tiles.map(|tile| (tile, [0; 4]))).unwrap();
        let map = square_problem(&free, 100, Wrap::NONE).solve(3).unwrap();
        let counts = [0, 1, 2, 3].map(|tile| map.tiles().iter().filter(|placed| placed.0 == tile).count());
        assert_eq!(counts[1], 0);
        assert!(counts.iter().zip([1000, 0, 3000, 6000]).all(|(count, due)| count.abs_diff(due) < 150), "{counts:?}");
    }
}

#[test]
fn a_tile_of_no_weight_is_placed_where_nothing_else_fits() {
    let tiles = [Tile::new("a"), Tile::new("b").weight(0.0), Tile::new("c").weight(0.0)];
    let mut problem = square_problem(&TileSet::from_sides(tiles.map(|tile| (tile, [0; 4]))).unwrap(), 2, Wrap::NONE);
    problem.ban(CellId(3), TileId(0)).unwrap();
    let map = problem.solve(0).unwrap();
    assert!(map.tiles()[..3] == [TileId(0); 3] && map[CellId(3)] != TileId(0));
}

#[test]
fn the_cell_of_lowest_entropy_goes_first_even_if_it_has_more_tiles() {
    let tiles = [Tile::new("a"), Tile::new("b"), Tile::new("common").weight(100.0)];
    let free = TileSet::<Square>::from_sides(tiles.map(|tile| (tile, [0; 4]))).unwrap();
    let mut problem = Problem::new(&Grid::with_cells(3).unwrap(), &free).unwrap();
    // Cell 0 has an even choice of two, cell 1 a lopsided choice of two, and cell 2 a lopsided choice of three.
    problem.ban(CellId(0), TileId(2)).unwrap();
    problem.ban(CellId(1), TileId(0)).unwrap();
    let (mut solver, mut order) = (Solver::new(&problem, 0), Vec::new());
    while solver.advance(1).unwrap().is_none() {
        order.extend((0..3).find(|cell| !order.contains(cell) && solver.candidates(CellId(*cell)).count() == 1));
    }
    assert_eq!(order, [1, 2, 0]);
}

#[test]
fn a_clash_of_presets_names_the_cell() {
    let mut grid = Grid::square(4, 4, Wrap::NONE).unwrap();
    let message = |grid: &Grid<Square>| {
        let mut problem = Problem::new(grid, &colours(3)).unwrap();
        problem.preset(CellId(6), TileId(0)).unwrap();
        problem.preset(CellId(6), TileId(1)).unwrap();
        problem.solve(0).unwrap_err().to_string()
    };
    assert!(message(&grid).ends_with("nothing fits the cell at x=2 y=1"));
    grid.set_name(CellId(6), "gate").unwrap();
    assert!(message(&grid).ends_with("nothing fits cell `gate`"));
}

#[test]
fn the_effort_limit_is_exact_and_is_not_called_impossible() {
    let mut problem = square_problem(&loops(), 16, Wrap::NONE);
    let map = problem.solve(1).unwrap();
    let limit = map.effort().steps - 1;
    problem.set_effort_limit(limit);
    assert_eq!(problem.solve(1).unwrap_err(), SolveError::EffortSpent { limit });
    problem.set_effort_limit(limit + 1);
    assert_eq!(problem.solve(1).unwrap().tiles(), map.tiles());
}

#[test]
fn an_empty_grid_gives_an_empty_map() {
    for grid in [Grid::square(0, 5, Wrap::ALL).unwrap(), Grid::new().unwrap()] {
        assert_eq!(Problem::new(&grid, &loops()).unwrap().solve(0).unwrap().to_string(), "");
    }
}

#[test]
fn a_problem_refuses_what_it_cannot_use() {
    let mut problem = square_problem(&colours(2), 2, Wrap::NONE);
    assert!(matches!(problem.preset(CellId(4), TileId(0)), Err(ProblemError::Grid(_))));
    assert!(matches!(problem.ban(CellId(0), TileId(2)), Err(ProblemError::Tile(_))));
    let mut one_way = Grid::with_cells(2).unwrap();
    one_way.add_edge(Edge { from: CellId(0), direction: Square::East, to: CellId(1) }).unwrap();
    assert!(matches!(Problem::new(&one_way, &loops()), Err(ProblemError::Grid(_))));
}

#[test]
fn a_problem_too_large_is_refused_before_allocating() {
    let tiles = plain_tiles(1000);
    let used = allocation_counter::measure(|| {
        let error = Problem::new(&Grid::square(4096, 4096, Wrap::NONE).unwrap(), &tiles).unwrap_err();
        assert!(matches!(error, ProblemError::TooLarge { bytes, .. } if bytes > MAX_SOLVER_BYTES));
    });
    assert!(used.bytes_total < 1000, "{used:?}");
}

#[test]
fn a_solver_reserves_what_is_stated_and_allocates_next_to_nothing_afterwards() {
    let (problem, mut solver) = (square_problem(&bridged_loops(), 100, Wrap::ALL), None);
    let reserved = allocation_counter::measure(|| solver = Some(Solver::new(&problem, 1)));
    assert!(reserved.bytes_total <= 77 * 100 * 100 + 200_000, "{reserved:?}");
    let later = allocation_counter::measure(|| assert!(solver.unwrap().finish().unwrap().effort().repairs > 0));
    assert!(later.bytes_total < 2000, "{later:?}");
}
