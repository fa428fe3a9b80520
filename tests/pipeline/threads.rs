//! The pool and the executor.

use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use cuetree::pipeline::{Builder, NodeCx, Pool, Spread};
use cuetree::prelude::*;

use crate::{DT, on, said};

/// A frame ends only if `nodes` nodes run at the same time.
fn meeting(nodes: usize) -> Builder {
    let barrier = Arc::new(Barrier::new(nodes));
    let mut builder = Pipeline::builder();
    builder.add("start", || ());
    builder.add_sharded("meet", move || _ = barrier.wait()).shards(nodes).after(["start"]);
    builder.add("end", crate::says("end")).after(["meet"]);
    builder
}

/// Two stages far wider than a deque. Each shard counts its frames.
fn wide() -> Builder {
    let mut builder = Pipeline::builder();
    builder.insert_shards(vec![0_u32; 1000]);
    builder.add_sharded("count", |count: &mut u32| *count += 1);
    builder.add("middle", || ()).after(["count"]);
    builder.add_sharded("again", |count: &mut u32| *count += 1).after(["middle"]);
    builder
}

fn has_run(pipeline: &Pipeline, frames: u32) -> bool {
    pipeline.shards::<u32>().unwrap().iter().all(|&count| count == 2 * frames)
}

#[test]
fn every_thread_takes_part_in_every_frame_that_needs_it() {
    let mut pipeline = on(8, meeting(8));
    for _ in 0..200 {
        assert_eq!(said(&mut pipeline), ["end"]);
        assert!(pipeline.was_spread());
    }
}

#[test]
fn a_worker_has_the_stack_of_a_main_thread() {
    #[inline(never)]
    fn use_four_mebibytes() {
        std::hint::black_box(&mut [0_u8; 4 << 20]);
    }
    let (caller, barrier) = (thread::current().id(), Arc::new(Barrier::new(2)));
    let dig = move |cx: NodeCx| {
        barrier.wait();
        if thread::current().id() != caller {
            use_four_mebibytes();
            cx.post("dug");
        }
    };
    let mut builder = Pipeline::builder();
    builder.add_sharded("dig", dig).shards(2);
    assert_eq!(said(&mut on(2, builder)), ["dug"]);
}

#[test]
fn one_thread_and_spread_never_stay_on_the_caller() {
    for (threads, spread) in [(1, Spread::Always), (4, Spread::Never)] {
        let mut builder = Pipeline::builder();
        builder.add_sharded("where", |cx: NodeCx| cx.post(thread::current().id())).shards(100);
        let mut pipeline = on(threads, builder);
        pipeline.set_spread(spread);
        pipeline.run(&(), DT).unwrap();
        assert!(pipeline.take_posted::<thread::ThreadId>().eq([thread::current().id(); 100]));
        assert!(!pipeline.was_spread() && pipeline.pool().threads() == threads);
    }
}

/// Runs `test` with a pool whose only worker is busy elsewhere.
fn with_held_worker<T>(test: impl FnOnce(&Pool) -> T) -> T {
    let (pool, hold) = (Pool::new(2), Arc::new(Barrier::new(3)));
    let (mut occupier, held) = (Pipeline::builder(), hold.clone());
    occupier.add_sharded("hold", move || (0..2).for_each(|_| _ = held.wait())).shards(2);
    let mut occupier = occupier.build_on(&pool).unwrap();
    let occupied = thread::spawn(move || occupier.run(&(), DT).unwrap());
    hold.wait();
    let result = test(&pool);
    hold.wait();
    occupied.join().unwrap();
    result
}

#[test]
fn the_longest_remaining_path_goes_first() {
    let (mut builder, log) = (Pipeline::builder(), Mutex::default());
    for (chain, length) in [("a", 1), ("b", 5), ("c", 3)] {
        for left in 1..=length {
            let work = move |cx: NodeCx<Mutex<Vec<u32>>>| cx.world().lock().unwrap().push(left);
            builder.add(format!("{chain}{left}"), work).before((left > 1).then(|| format!("{chain}{}", left - 1)));
        }
    }
    with_held_worker(|pool| builder.build_on(pool).unwrap().run(&log, DT)).unwrap();
    assert_eq!(log.into_inner().unwrap(), [5, 4, 3, 3, 2, 2, 1, 1, 1]);
}

#[test]
fn pipelines_share_a_pool_from_many_threads_and_from_inside_a_node() {
    let pool = Pool::new(3);
    let build = |builder: Builder| {
        let mut pipeline = builder.build_on(&pool).unwrap();
        pipeline.set_spread(Spread::Always);
        pipeline
    };
    let nest = || {
        let mut outer = Pipeline::builder();
        outer.insert_shards([build(wide()), build(wide())]);
        outer.add_sharded("inner", |inner: &mut Pipeline| Ok(inner.run(&(), DT)?));
        let mut outer = build(outer);
        (0..10).for_each(|_| outer.run(&(), DT).unwrap());
        assert!(outer.shards_mut::<Pipeline>().unwrap().iter_mut().all(|inner| has_run(inner, 10)));
    };
    thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(nest)));
}

#[test]
fn a_pipeline_outlives_its_pools_handle_and_drops_all_that_it_owns() {
    let (token, mut builder) = (Arc::new(()), meeting(2));
    let captured = token.clone();
    builder.insert(token.clone()).add("hold", move |_: &Arc<()>| _ = &captured);
    let mut pipeline = on(2, builder);
    assert_eq!(said(&mut pipeline), ["end"]);
    let _pool = pipeline.pool().clone();
    drop(pipeline);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn memory_stays_flat_as_pipelines_come_and_go_on_one_pool() {
    let kept = with_held_worker(|pool| {
        let churn = || (0..100).for_each(|_| drop(meeting(2).build_on(pool).unwrap()));
        churn();
        allocation_counter::measure(churn).bytes_current
    });
    // One pipeline's deques take more than this.
    assert!(kept < 10_000, "{kept} bytes");
}
