//! The live tree, traces and diagrams.

mod deadlocks;
mod diagrams;
mod live_tree;
mod pipeline_traces;
mod traces;

use cuetree::prelude::*;

const SECOND: Duration = Duration::from_secs(1);

#[derive(Clone)]
struct Knock;

fn pause(seconds: u32) -> impl Act<()> {
    wait(seconds * SECOND)
}

fn play(scheduler: &mut Scheduler<()>, seconds: u32) {
    scheduler.tick(&mut (), seconds * SECOND).unwrap();
}
