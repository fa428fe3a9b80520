//! Reads an XML tile set, and solves a tiny map with it. An error must name a line of the file, and a map be legal.

#![no_main]

use cuetree_wfc::{Grid, Problem, Square, TileSet, Wrap};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let variation = file.len();
    match TileSet::from_xml(file, variation.is_multiple_of(3).then_some("few")) {
        Ok(set) => solve(&set, variation),
        Err(error) => {
            let lines = 1 + file.iter().filter(|byte| b"\r\n".contains(byte)).count() as u32;
            let message = error.to_string();
            assert!(error.line().is_none_or(|line| (1..=lines).contains(&line)), "{message}");
        }
    }
});

fn solve(set: &TileSet<Square>, variation: usize) {
    let wrap = if variation.is_multiple_of(2) { Wrap::NONE } else { Wrap::X | Wrap::Y };
    let grid = Grid::square(1 + variation as u32 % 5, 3, wrap).unwrap();
    let mut problem = Problem::new(&grid, set).unwrap();
    problem.set_effort_limit(5_000);
    match problem.solve(variation as u64) {
        Ok(map) => {
            assert!(grid.edges().all(|edge| set.allows(map[edge.from], edge.direction, map[edge.to])), "{map}");
            assert_eq!(map.to_string().lines().count(), 3);
        }
        Err(error) => drop(error.to_string()),
    }
}
