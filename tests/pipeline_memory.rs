//! A warm frame allocates nothing.
//!
//! It has a process to itself: when other tests' threads end, crossbeam's clean-up after them can
//! allocate on any thread that steals.
#![cfg(not(loom))]

use cuetree::pipeline::{NodeCx, Pool, Spread, run_pipeline};
use cuetree::prelude::*;

#[test]
fn a_warm_frame_allocates_nothing() {
    // A thread's first steal registers it with crossbeam, and might otherwise come in any frame.
    assert!(crossbeam_deque::Worker::<()>::new_lifo().stealer().steal().is_empty());
    for threads in [1, 2] {
        let (mesh, _resolver) = ResourceHandle::<()>::pending("mesh");
        let mut builder = Pipeline::builder();
        // Far wider than a deque.
        builder.insert_shards(vec![0_u32; 1000]);
        builder.add_sharded("count", |count: &mut u32| *count += 1);
        builder.add("post", |cx: NodeCx| cx.post("hello")).after(["count"]);
        builder.add_sharded("again", |count: &mut u32| *count += 1).after(["post"]);
        builder.add("wait", move |cx: NodeCx| cx.suspend_on(&mesh));
        let mut pipeline = builder.build_on(&Pool::new(threads)).unwrap();
        pipeline.set_spread(Spread::Always);

        let mut scheduler = Scheduler::new();
        scheduler.spawn(forever(run_pipeline(|pipeline: &mut Pipeline| (pipeline, &()))));
        let mut frames = |count| (0..count).for_each(|_| scheduler.tick(&mut pipeline, Duration::ZERO).unwrap());
        frames(5);
        assert_eq!(allocation_counter::measure(|| frames(50)).count_total, 0, "{threads} threads");
        assert!(pipeline.shards::<u32>().unwrap().iter().all(|&count| count == 2 * 55));
    }
}
