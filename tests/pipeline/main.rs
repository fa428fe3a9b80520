//! The frame pipeline, through its public interface.
#![cfg(not(loom))]

mod acts;
mod determinism;
mod faults;
mod ordering;
mod sharding;
mod threads;

use cuetree::pipeline::{BuildError, Builder, NodeCx, Pool, Spread};
use cuetree::prelude::*;

const DT: Duration = Duration::from_millis(16);
const THREADS: [usize; 3] = [1, 2, 8];

/// Built so that every frame is offered to `threads` threads, however light it is.
fn on<W: Sync + 'static>(threads: usize, builder: Builder<W>) -> Pipeline<W> {
    let mut pipeline = builder.build_on(&Pool::new(threads)).unwrap();
    pipeline.set_spread(Spread::Always);
    pipeline
}

/// A node that posts its name.
fn says(name: &'static str) -> impl Fn(NodeCx) + Clone + Send {
    move |cx| cx.post(name)
}

/// Runs a frame that must succeed, and gives the names that were posted.
fn said(pipeline: &mut Pipeline) -> Vec<&'static str> {
    pipeline.run(&(), DT).unwrap();
    pipeline.take_posted().collect()
}

fn refusal(declare: impl FnOnce(&mut Builder)) -> BuildError {
    let mut builder = Pipeline::builder();
    declare(&mut builder);
    builder.build().unwrap_err()
}
