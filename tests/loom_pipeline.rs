//! Loom models of the shipped executor. A pipeline's data lives in cells that loom checks, so a
//! missing ordering between two nodes fails a model even where the values come out right.
//!
//! | Making this `Relaxed`, or removing the fence | fails at least |
//! |---|---|
//! | `Tally::count_down`, or the deque's push | `each_node`, `the_counters`, `two_*`, `nodes_beyond`, `a_failing_node` |
//! | either side of `Crew::left` | `each_node`, `the_counters`, `a_failing_node`, `a_node_that_suspends` |
//! | `Seat::announce`, or the end of `Seat::stint` | `no_wake_up_*` |
//! | `Bell::sleep_unless` | all |
//! | the drop of `Workers` | `shutdown` |
//! | writing a resource's result | `a_node_that_suspends` |
//!
//! `RUSTFLAGS="--cfg loom" cargo test --release --features loom --test loom_pipeline`
#![cfg(all(loom, feature = "loom"))]

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cuetree::pipeline::{Builder, NodeCx, NodeStep, Pool, Shards};
use cuetree::prelude::*;
use loom::sync::atomic::AtomicU32;
use loom::sync::{Condvar, Mutex};
use loom::thread;

const DT: Duration = Duration::ZERO;

/// `LOOM_MAX_PREEMPTIONS` overrides the bound.
fn model(preemptions: usize, test: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(preemptions);
    model.max_branches = 10_000;
    let runs = Arc::new(AtomicUsize::new(0));
    let counted = runs.clone();
    model.check(move || {
        counted.fetch_add(1, Ordering::Relaxed);
        test();
    });
    println!("{runs:?} executions");
}

/// `source`, then `width` shards, then `sink`. Each frame adds `width` times its number to the `u64`.
fn diamond(width: usize) -> Builder {
    let mut builder = Pipeline::builder();
    builder.insert(0_u8).insert_shards(vec![0_u32; width]).insert(0_u64);
    builder.add("source", |frame: &mut u8| *frame += 1);
    builder.add_sharded("side", |frame: &u8, side: &mut u32| *side = u32::from(*frame));
    builder.add("sink", |sides: Shards<u32>, total: &mut u64| *total += u64::from(sides.iter().sum::<u32>()));
    builder
}

fn total_after(frames: usize, threads: usize, builder: Builder) -> u64 {
    let mut pipeline = builder.build_on(&Pool::new(threads)).unwrap();
    (0..frames).for_each(|_| pipeline.run(&(), DT).unwrap());
    *pipeline.get().unwrap()
}

#[test]
fn each_node_runs_once_and_sees_its_predecessors() {
    model(3, || assert_eq!(total_after(1, 2, diamond(2)), 2));
}

#[test]
fn the_counters_and_the_loan_serve_a_second_frame() {
    model(2, || assert_eq!(total_after(2, 2, diamond(2)), 2 + 4));
}

#[test]
fn two_thieves_share_a_frame() {
    model(1, || assert_eq!(total_after(1, 3, diamond(3)), 3));
}

/// Under loom a deque holds two entries, so these are chained.
#[test]
fn nodes_beyond_a_deques_capacity_are_not_lost() {
    model(1, || assert_eq!(total_after(1, 2, diamond(6)), 6));
}

/// Lets nobody through until two have come, so that a thread left asleep is a deadlock.
#[derive(Default)]
struct Meeting(Mutex<u32>, Condvar);

impl Meeting {
    fn attend(&self) {
        let mut arrivals = self.0.lock().unwrap();
        *arrivals += 1;
        let complete = arrivals.next_multiple_of(2);
        self.1.notify_one();
        while *arrivals < complete {
            arrivals = self.1.wait(arrivals).unwrap();
        }
    }
}

fn meet(frames: u32, roots: usize) {
    let mut builder = Pipeline::builder();
    builder.add_sharded("root", || ()).shards(roots);
    builder.add("join", || ()).after(["root"]);
    builder.add_sharded("meet", |cx: NodeCx<Meeting>| cx.world().attend()).shards(2).after(["join"]);
    let (mut pipeline, meeting) = (builder.build_on(&Pool::new(2)).unwrap(), Meeting::default());
    (0..frames).for_each(|_| pipeline.run(&meeting, DT).unwrap());
    assert_eq!(*meeting.0.lock().unwrap(), 2 * frames);
}

#[test]
fn no_wake_up_of_a_worker_is_lost_between_frames() {
    model(2, || meet(2, 1));
}

/// With two roots, the worker may be the one that queues the meeting while the caller sleeps.
#[test]
fn no_wake_up_of_the_caller_is_lost() {
    model(2, || meet(1, 2));
}

/// Loom reports a worker that never ends as a deadlock.
#[test]
fn shutdown_ends_every_worker_whether_or_not_it_has_slept() {
    model(3, || drop(Pool::new(3)));
    model(2, || assert_eq!(total_after(0, 3, diamond(2)), 0));
}

#[test]
fn a_failing_node_stops_its_dependents_and_the_next_frame_works() {
    model(2, || {
        let mut builder = diamond(2);
        let check = |frame: &u8, cx: NodeCx| if *frame == 1 { cx.fail("too early") } else { NodeStep::Done };
        builder.add("check", check).before(["sink"]);
        let mut pipeline = builder.build_on(&Pool::new(2)).unwrap();
        assert_eq!(pipeline.run(&(), DT).unwrap_err().to_string(), "check: too early");
        assert_eq!(pipeline.get::<u64>(), Some(&0));
        pipeline.run(&(), DT).unwrap();
        assert_eq!(pipeline.get::<u64>(), Some(&4));
    });
}

#[test]
fn a_node_that_suspends_as_its_resource_is_resolved_comes_back() {
    model(1, || {
        let (mesh, resolver) = ResourceHandle::<Arc<AtomicU32>>::pending("mesh");
        let mut builder = Pipeline::builder();
        builder.insert(0_u32);
        builder.add("skin", move |skinned: &mut u32, cx: NodeCx| {
            let Some(mesh) = mesh.get() else { return cx.suspend_on(&mesh) };
            *skinned = mesh.load(Ordering::Relaxed);
            NodeStep::Done
        });
        builder.add("hud", || ());
        builder.add("draw", |skinned: &u32, cx: NodeCx| cx.post(*skinned)).after(["skin", "hud"]);
        let mut pipeline = builder.build_on(&Pool::new(2)).unwrap();

        // Only the resolving itself publishes the store.
        let contents = Arc::new(AtomicU32::new(0));
        let loader = thread::spawn(move || {
            contents.store(7, Ordering::Relaxed);
            resolver.resolve(contents);
        });
        pipeline.run(&(), DT).unwrap();
        let drawn: Vec<u32> = pipeline.take_posted().collect();
        assert_eq!(drawn, if pipeline.suspended().count() == 0 { vec![7] } else { vec![] });
        loader.join().unwrap();
        pipeline.run(&(), DT).unwrap();
        assert!(pipeline.take_posted::<u32>().eq([7]));
    });
}

#[test]
fn two_callers_share_one_worker() {
    model(1, || {
        let pool = Pool::new(2);
        let run = move || {
            let mut pipeline = diamond(2).build_on(&pool).unwrap();
            pipeline.run(&(), DT).unwrap();
            assert_eq!(pipeline.get::<u64>(), Some(&2));
        };
        let other = thread::spawn(run.clone());
        run();
        drop(run);
        other.join().unwrap();
    });
}
