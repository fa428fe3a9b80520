//! Hard problems finish, at a cost in step with their size, and impossible ones are proved so.

mod common;

use common::{assert_legal, bridged_loops, colours, dominoes, loops, square_problem};
use cuetree_wfc::{CellId, Direction, Grid, Problem, SolveError, Solver, Square, TileId, TileSet, Wrap};

fn is_impossible<D: Direction>(problem: &Problem<D>, seed: u64) -> bool {
    matches!(problem.solve(seed), Err(SolveError::Impossible { .. }))
}

#[test]
fn a_hard_set_finishes_for_every_seed_and_keeps_its_presets() {
    let (tiles, mut repairs, mut restarts) = (loops(), 0, 0);
    let mut problem = square_problem(&tiles, 32, Wrap::ALL);
    let (road, grass) = (tiles.id("road", 0).unwrap(), tiles.id("grass", 0).unwrap());
    let presets = || (0..32 * 32).step_by(101).map(CellId);
    presets().for_each(|cell| problem.preset(cell, road).unwrap());
    (0..32).for_each(|x| problem.ban(CellId(64 + x), grass).unwrap());
    for seed in 0..6 {
        let map = problem.solve(seed).unwrap();
        assert_legal(&map);
        assert!(presets().all(|cell| map[cell] == road) && !map.tiles()[64..96].contains(&grass));
        repairs += map.effort().repairs;
        restarts += map.effort().restarts;
    }
    assert!(repairs > 100 && restarts > 0, "only {repairs} repairs and {restarts} restarts, so the set is not hard");
}

/// With wrap, the last holes are far apart and have no border to lose a spare road to.
#[test]
fn ten_times_the_cells_take_about_ten_times_the_steps() {
    let steps_per_cell = |side: u32, seeds: u64| {
        let problem = square_problem(&bridged_loops(), side, Wrap::ALL);
        (0..seeds).map(|seed| problem.solve(seed).unwrap().effort().steps).sum::<u64>() / seeds / u64::from(side * side)
    };
    let (small, large) = (steps_per_cell(64, 6), steps_per_cell(202, 2));
    assert!(large <= small * 3 / 2, "{small} steps a cell, and then {large}");
}

#[test]
fn lines_that_may_not_cross_finish_and_most_of_the_map_keeps_its_weights() {
    for wrap in [Wrap::NONE, Wrap::ALL] {
        let map = square_problem(&loops(), 80, wrap).solve(1).unwrap();
        assert_legal(&map);
        let grass = map.tiles().iter().filter(|&&tile| map.tile_set()[tile].name() == "grass").count();
        assert!(map.effort().restarts == 1 && grass < 80 * 80 / 4, "{grass} cells of grass after {:?}", map.effort());
        assert_eq!(map.effort().leaning_picks > 0, wrap == Wrap::ALL);
    }
}

/// The bans make the set-up as long as a large map's.
#[test]
fn a_long_set_up_is_not_taken_for_a_stall() {
    let solve = |bans| {
        let mut problem = square_problem(&bridged_loops(), 32, Wrap::ALL);
        (0..bans).for_each(|_| problem.ban(CellId(0), TileId(0)).unwrap());
        problem.solve(4).unwrap()
    };
    let (short, long) = (solve(1), solve(1_000_000));
    assert!(long.effort().repairs > 0 && long.effort().restarts == 0, "{:?}", long.effort());
    assert_eq!(short.tiles(), long.tiles());
}

#[test]
fn a_sweep_does_not_remember_the_whole_map() {
    let mut solver = Solver::new(&square_problem(&loops(), 200, Wrap::NONE), 1);
    let used = allocation_counter::measure(|| assert!(solver.advance(u64::MAX).unwrap().is_some()));
    assert!(solver.effort().restarts == 1 && used.bytes_total < 16 * 200 * 200, "{used:?} {:?}", solver.effort());
}

fn all_dominoes(side: u32) -> Problem<Square> {
    let tiles = dominoes();
    let mut problem = square_problem(&tiles, side, Wrap::ALL);
    problem.grid().cells().for_each(|cell| problem.ban(cell, tiles.id("rock", 0).unwrap()).unwrap());
    problem
}

#[test]
fn dominoes_cover_a_wrapped_map() {
    let mut problem = all_dominoes(96);
    problem.set_effort_limit(5_000_000);
    let map = problem.solve(1).unwrap();
    assert_legal(&map);
    assert_eq!(map.effort().restarts, 1);
}

#[test]
fn an_odd_chequerboard_cannot_wrap() {
    assert!(is_impossible(&square_problem(&colours(2), 51, Wrap::ALL), 0));
    assert_legal(&square_problem(&colours(2), 50, Wrap::ALL).solve(0).unwrap());
}

/// A room of `width` by 5 cells that dominoes must cover, walled off in a larger map.
fn walled_room(width: u32) -> Problem<Square> {
    let tiles = dominoes();
    let (mut problem, rock) = (square_problem(&tiles, 40, Wrap::NONE), tiles.id("rock", 0).unwrap());
    for (x, y) in (0..width + 2).flat_map(|x| (0..7).map(move |y| (x, y))) {
        let cell = problem.grid().cell_at([20 + x, 20 + y, 0]).unwrap();
        let is_inside = (1..=width).contains(&x) && (1..=5).contains(&y);
        if is_inside { problem.ban(cell, rock) } else { problem.preset(cell, rock) }.unwrap();
    }
    problem
}

#[test]
fn one_impossible_room_is_found_out_in_a_large_map() {
    for seed in 0..5 {
        assert!(is_impossible(&walled_room(5), seed));
        assert_legal(&walled_room(6).solve(seed).unwrap());
    }
}

#[test]
fn a_small_knot_that_is_joined_to_everything_is_found_out_too() {
    // Four cells that all touch need four colours. The rest of the grid is easy.
    let mut grid = Grid::square(30, 30, Wrap::NONE).unwrap();
    let [a, b, c, d] = [(); 4].map(|()| grid.add_cell().unwrap());
    let (east, south) = (Square::East, Square::South);
    for (from, direction, to) in [(a, east, b), (b, east, c), (c, east, d), (d, east, a), (a, south, c), (b, south, d)]
    {
        grid.connect(from, direction, to).unwrap();
    }
    grid.connect(c, south, CellId(15)).unwrap();
    for seed in 0..5 {
        assert!(is_impossible(&Problem::new(&grid, &colours(3)).unwrap(), seed));
        assert_legal(&Problem::new(&grid, &colours(4)).unwrap().solve(seed).unwrap());
    }
}

#[test]
fn a_proof_that_is_out_of_reach_spends_the_effort_limit() {
    let mut problem = all_dominoes(15);
    problem.set_effort_limit(200_000);
    assert_eq!(problem.solve(0).unwrap_err(), SolveError::EffortSpent { limit: 200_000 });
}

const ON: TileId = TileId(1);

/// Every cell must have exactly `wanted` neighbours that are on, which no list of pairs can say.
fn counting(wanted: usize) -> TileSet<Square> {
    let rule = TileSet::from_rule(["off", "on"], move |_, around| {
        let surely = around.neighbors().filter(|(_, tiles)| tiles.only() == Some(ON)).count();
        let perhaps = around.neighbors().filter(|(_, tiles)| tiles.contains(ON)).count();
        (surely..=perhaps).contains(&wanted)
    });
    rule.unwrap()
}

#[test]
fn a_rule_is_obeyed_or_shown_to_be_impossible() {
    for seed in 0..5 {
        let map = square_problem(&counting(2), 8, Wrap::ALL).solve(seed).unwrap();
        let count = |cell| map.grid().edges_from(cell).filter(|edge| map[edge.to] == ON).count();
        assert!(map.grid().cells().all(|cell| count(cell) == 2), "{map}");
        // Each cell that is on is counted four times, and 25 is no multiple of four.
        assert!(is_impossible(&square_problem(&counting(1), 5, Wrap::ALL), seed));
    }
}

#[test]
fn a_rule_sees_its_cell_and_adds_to_the_pairs() {
    let tiles = colours::<Square>(3).with_rule(|tile, around| around.toward(Square::North).is_some() || tile != ON);
    let map =
        square_problem(&tiles.with_rule(|tile, around| around.cell().0 != 17 || tile == ON), 8, Wrap::NONE).solve(0);
    let map = map.unwrap();
    assert_legal(&map);
    assert!(!map.tiles()[..8].contains(&ON) && map[CellId(17)] == ON);
}

#[test]
fn a_rule_that_refuses_too_soon_still_gets_only_legal_maps() {
    // It objects to any tile beside a neighbour that has exactly two left, though that would pass in time.
    let tiles =
        loops().with_rule(|tile, around| tile.0 % 5 != 0 || around.neighbors().all(|(_, tiles)| tiles.count() != 2));
    let mut problem = square_problem(&tiles, 14, Wrap::ALL);
    problem.set_effort_limit(30_000);
    let maps: Vec<_> = (0..8).filter_map(|seed| problem.solve(seed).ok()).collect();
    maps.iter().for_each(assert_legal);
    assert!(maps.iter().any(|map| map.effort().repairs > 0));
}

/// Walls from a map that is known to exist cut the grid into rooms, too large for brute force.
#[test]
fn a_problem_made_from_a_map_is_never_called_impossible() {
    let (rng, mut repairs) = (&mut fastrand::Rng::with_seed(1), 0);
    let blank = square_problem(&loops(), 40, Wrap::NONE);
    let known = blank.solve(0).unwrap();
    for seed in 0..12 {
        let mut problem = blank.clone();
        let (column, row) = (rng.u32(4..36), rng.u32(4..36));
        for cell in problem.grid().cells().filter(|cell| cell.0 % 40 == column || cell.0 / 40 == row) {
            problem.preset(cell, known[cell]).unwrap();
        }
        problem.set_effort_limit(100_000);
        let mut solver = Solver::new(&problem, seed + 100);
        match solver.advance(u64::MAX) {
            Ok(Some(map)) => assert_legal(&map),
            other => assert_eq!(other.unwrap_err(), SolveError::EffortSpent { limit: 100_000 }),
        }
        repairs += solver.effort().repairs;
    }
    assert!(repairs > 100, "only {repairs} repairs");
}
