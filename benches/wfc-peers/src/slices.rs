//! How far the act overruns its budget.
//!
//! A tick also lasts as long as the system keeps the thread off its core. So each map is made several times,
//! and the target is on the median of each run's longest tick. It is also on the longest piece of work between
//! two looks at the budget in any run, which is all the overrun that the solver causes.
//!
//! The last tick frees the solver. Only a process's first run hands its pages back to the system, as a game's
//! would, so that column shows the longest and not the median.

use std::path::Path;
use std::time::Instant;

use cuetree::prelude::*;
use cuetree_wfc::{Solver, generate};

use crate::workload::Workload;
use crate::{Result, Targets, median, print_heading};

const SETS: [&str; 4] = ["Knots Standard", "Circuit Turnless", "Castle", "Summer"];
const SIDE: u32 = 512;
const RUNS: u64 = 7;
const BUDGET: Duration = Duration::from_millis(2);
/// What the act does for these sets.
const STEPS_PER_PIECE: u64 = 128;
const TARGET_MS: f64 = 2.2;

/// The length of each tick. The first includes making the grid, the problem and the act.
fn ticks(workload: &Workload, seed: u64) -> Result<Vec<f64>> {
    let (mut scheduler, mut lengths) = (Scheduler::new(), Vec::with_capacity(4096));
    let mut began = Instant::now();
    let (act, level) = generate("level", &workload.problem()?, seed);
    scheduler.spawn(act.in_bucket(&Bucket::time("loading", BUDGET)));
    while !scheduler.is_empty() {
        scheduler.tick(&mut (), Duration::from_millis(16))?;
        lengths.push(std::mem::replace(&mut began, Instant::now()).elapsed().as_secs_f64() * 1e3);
    }
    workload.check("the act", level.get().ok_or("the act ended without a map")?.tiles())?;
    Ok(lengths)
}

/// In microseconds. A seed does the same pieces each time, so the lesser of two timings of each is undisturbed.
fn longest_piece(workload: &Workload, seed: u64) -> Result<f64> {
    let (problem, mut least) = (workload.problem()?, Vec::new());
    for _ in 0..2 {
        let mut solver = Solver::new(&problem, seed);
        for piece in 0.. {
            let began = Instant::now();
            let map = solver.advance(STEPS_PER_PIECE)?;
            let time = began.elapsed().as_secs_f64() * 1e6;
            match least.get_mut(piece) {
                Some(least) => *least = time.min(*least),
                None => least.push(time),
            }
            if map.is_some() {
                break;
            }
        }
    }
    Ok(least.into_iter().fold(0.0, f64::max))
}

pub fn measure(folder: &Path, targets: &mut Targets) -> Result<()> {
    print_heading(&[
        "Workload",
        "Ticks",
        "First ms",
        "Longest last ms",
        "A run's longest ms",
        "Longest of all ms",
        "Over 2.2 ms",
        "Longest piece µs",
    ]);
    for name in SETS {
        let workload = Workload::load(folder, name, SIDE, false)?;
        let runs = (0..RUNS).map(|seed| ticks(&workload, seed)).collect::<Result<Vec<_>>>()?;
        let typical = |figure: fn(&[f64]) -> f64| median(runs.iter().map(|run| figure(run)).collect());
        let longest = |ticks: &[f64]| ticks.iter().copied().fold(0.0, f64::max);
        let all = runs.concat();
        let piece = longest(&(0..RUNS).map(|seed| longest_piece(&workload, seed)).collect::<Result<Vec<_>>>()?);
        println!(
            "| {workload} | {} | {:.2} | {:.2} | {:.2}, {} | {:.2} | {} of {} | {piece:.0}, {} |",
            typical(|run| run.len() as f64),
            typical(|run| run[0]),
            runs.iter().map(|run| run[run.len() - 1]).fold(0.0, f64::max),
            typical(longest),
            targets.judge(typical(longest) <= TARGET_MS),
            longest(&all),
            all.iter().filter(|&&tick| tick > TARGET_MS).count(),
            all.len(),
            targets.judge(BUDGET.as_secs_f64() * 1e3 + piece / 1e3 <= TARGET_MS),
        );
    }
    Ok(())
}
