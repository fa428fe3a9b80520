//! Times scripts, sleepers and churn as whole frames of a Bevy `App`, and prints a Markdown table.
//!
//! `cargo run --release --ignore-rust-version -- [script] [sleepers] [churn] [TASKS]...`
//!
//! `alone [TASKS]...` times larger loads, with no peers.

mod alone;
mod cuetree;
mod flurx;
mod runner;
mod sequential;
mod work;

use std::time::{Duration, Instant};

use cuetree::Cuetree;
use runner::Runner;
use sequential::Sequential;
use work::{EmptyApp, Workload};

const WORKLOADS: [(&str, Workload); 3] =
    [("script", Workload::Script), ("sleepers", Workload::Sleepers), ("churn", Workload::Churn)];
const SIZES: [u32; 2] = [1_000, 100_000];
/// Starting a reactor looks through all the others, so bevy_flurx is left out above this.
const MOST_REACTORS: u32 = 10_000;
/// A case takes samples for this long, and at least `MIN_ROUNDS` of them.
const BUDGET: Duration = Duration::from_secs(2);
const MIN_ROUNDS: usize = 7;

const NAMES: [&str; 7] =
    ["cuetree", "owned", "batched", "sequential-actions", "the same, batched", "bevy_flurx", "empty `App`"];
type Each<T> = [Option<T>; NAMES.len()];

fn runners(workload: Workload, tasks: u32) -> Each<Runner> {
    [
        Some(Runner::new(Cuetree::Free, workload, tasks)),
        Some(Runner::new(Cuetree::Owned, workload, tasks)),
        Some(Runner::new(Cuetree::Batched, workload, tasks)),
        Some(Runner::new(Sequential::Each, workload, tasks)),
        Some(Runner::new(Sequential::Batched, workload, tasks)),
        (tasks <= MOST_REACTORS).then(|| Runner::new(flurx::Flurx, workload, tasks)),
        Some(Runner::new(EmptyApp, workload, tasks)),
    ]
}

fn main() -> Result<(), String> {
    let (mut workloads, mut sizes) = (Vec::new(), Vec::new());
    let mut arguments = std::env::args().skip(1).peekable();
    let is_alone = arguments.next_if_eq("alone").is_some();
    for argument in arguments {
        match (WORKLOADS.iter().find(|(name, _)| *name == argument), argument.parse()) {
            (Some(&workload), _) if !is_alone => workloads.push(workload),
            (None, Ok(tasks @ 1..)) => sizes.push(tasks),
            _ => return Err(format!("`{argument}` is not script, sleepers, churn or a number of tasks")),
        }
    }
    if is_alone {
        alone::print(if sizes.is_empty() { &alone::SIZES } else { &sizes });
        return Ok(());
    }
    println!("| Workload | Tasks | {} |\n|---|--:|{}", NAMES.join(" | "), "--:|".repeat(NAMES.len()));
    for &(name, workload) in if workloads.is_empty() { &WORKLOADS[..] } else { &workloads } {
        for &tasks in if sizes.is_empty() { &SIZES[..] } else { &sizes } {
            let times = measure(workload, tasks).map_err(|error| format!("{name}, {tasks} tasks: {error}"))?;
            let unit = if workload == Workload::Sleepers { "µs a frame" } else { "ns a task" };
            println!("| {name}, {unit} | {tasks} | {} |", cells(times).join(" | "));
        }
    }
    Ok(())
}

/// Each form of cuetree is followed by its ratio to the best peer that starts its tasks in the same way.
fn cells(times: Each<f64>) -> [String; NAMES.len()] {
    let [_, _, _, each, batched, flurx, _] = times.map(|time| time.unwrap_or(f64::INFINITY));
    let peers = [each.min(flurx), each.min(flurx), each.min(flurx).min(batched)];
    std::array::from_fn(|index| match (times[index], peers.get(index)) {
        (Some(time), Some(peer)) => format!("{time:.1} ({:.1}x)", peer / time),
        (Some(time), None) => format!("{time:.1}"),
        (None, _) => "not run".into(),
    })
}

/// The median of each contender, in the workload's unit.
fn measure(workload: Workload, tasks: u32) -> Result<Each<f64>, String> {
    let runners = runners(workload, tasks);
    // The warm-up of the sleepers spreads out their first wakes.
    let (warm_up, frames, per_sample) = match workload {
        Workload::Script => (18, 18, f64::from(tasks)),
        Workload::Sleepers => (600, 100, 100.0 * 1e3),
        Workload::Churn => (1, 1, f64::from(tasks)),
    };
    round(&runners, true, warm_up)?;
    let (start, mut rounds) = (Instant::now(), Vec::new());
    while rounds.len() < MIN_ROUNDS || start.elapsed() < BUDGET {
        rounds.push(round(&runners, workload != Workload::Sleepers, frames)?);
    }
    Ok(std::array::from_fn(|contender| {
        rounds.sort_by_key(|round| round[contender]);
        rounds[rounds.len() / 2][contender].map(|time| time.as_nanos() as f64 / per_sample)
    }))
}

/// One sample of each contender, so that a slow spell of the machine falls on all of them.
fn round(runners: &Each<Runner>, starts_tasks: bool, frames: u32) -> Result<Each<Duration>, String> {
    let samples = runners.each_ref().map(|runner| Some(runner.as_ref()?.sample(starts_tasks, frames)));
    let times = samples.map(|sample| Some(sample?.time));
    let checksums = samples.map(|sample| Some(sample?.checksum));
    let [ours, others @ .., empty] = checksums;
    match others.iter().position(|&other| other.is_some() && other != ours) {
        Some(other) => Err(format!("`{}` did different work from cuetree", NAMES[other + 1])),
        None if ours == empty => Err("no work was done".into()),
        None => Ok(times),
    }
}
