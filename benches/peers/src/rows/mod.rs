//! The workloads, one file a row.

mod async_scripts;
mod busy;
mod churn;
mod crowd;
mod events;
mod graph;
mod machines;
pub mod pipeline;
mod rollback;
mod script;
mod script_files;
mod sleepers;
mod tweens;
mod wake;

use crate::harness::{Case, Contender, Stopwatch};
use crate::runtimes::Runtime;

type Cases = fn() -> Vec<Case>;

/// Each row's number, in ascending order, and its cases.
pub const ROWS: &[(usize, Cases)] = &[
    (1, busy::cases),
    (2, crowd::cases),
    (3, script::cases),
    (4, sleepers::cases),
    (5, churn::cases),
    (6, wake::cases),
    (7, events::cases),
    (8, graph::cases),
    (9, machines::cases),
    (10, tweens::cases),
    (11, async_scripts::cases),
    (12, pipeline::overhead),
    (13, pipeline::narrow),
    (14, pipeline::loaded),
    (15, pipeline::paced),
    (16, rollback::cases),
    (17, script_files::cases),
];

/// Task counts: one that fits in the cache and one that does not.
const SIZES: [u32; 2] = [1_000, 100_000];

/// A sample in which tasks end spawns this many in all, so that small sizes run long enough to
/// outweigh the cold cache left by the contender before.
fn lives_a_sample(tasks: u32) -> u32 {
    tasks.max(20_000)
}

/// Times spawning a task for each slot and running the `frames` that end them all.
fn whole_life<R: Runtime>(tasks: u32, frames: u32, spawn: impl Fn(&mut R, u32) + Copy + 'static) -> Contender {
    R::contender(move |_| {
        move |runtime: &mut R, watch: &mut Stopwatch| {
            watch.time(|| {
                for _ in 0..lives_a_sample(tasks) / tasks {
                    (0..tasks).for_each(|slot| spawn(runtime, slot));
                    runtime.frames(frames);
                }
            });
        }
    })
}

/// Writes 100000 as "100,000".
fn grouped(number: u32) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
