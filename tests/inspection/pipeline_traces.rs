use std::sync::{Arc, Barrier};

use cuetree::pipeline::{Pool, Spread};
use cuetree::prelude::*;

use crate::traces::read;

#[test]
fn nodes_are_spans_on_the_threads_that_ran_them() {
    let (mut builder, barrier) = (Pipeline::<()>::builder(), Arc::new(Barrier::new(2)));
    for name in ["left", "right"] {
        let barrier = barrier.clone();
        builder.add(name, move || _ = barrier.wait());
    }
    builder.add("last", || {}).after(["left", "right"]);
    let mut pipeline = builder.build_on(&Pool::new(2)).unwrap();
    pipeline.set_spread(Spread::Always);
    pipeline.run(&(), Duration::ZERO).unwrap();
    pipeline.start_trace(8);
    (0..3).for_each(|_| pipeline.run(&(), Duration::ZERO).unwrap());

    let trace = pipeline.stop_trace();
    assert_eq!((trace.len(), trace.dropped()), (8, 4));
    for (frame, number) in read(&trace).chunks(4).zip(1..) {
        let [whole, one, other, last] = frame else { panic!("{frame:?}") };
        let mut rows = [&one.row, &other.row];
        rows.sort();
        assert_eq!(
            (rows.map(String::as_str), whole.event["args"]["frame"].as_u64()),
            (["caller", "worker 1"], Some(number))
        );
        assert!(last.name == "last" && one.end.max(other.end) <= last.start && last.end <= whole.end, "{frame:?}");
    }
    pipeline.run(&(), Duration::ZERO).unwrap();
    assert!(pipeline.trace().is_empty());
}

#[test]
fn a_node_that_was_left_out_has_no_span() {
    let mut builder = Pipeline::<()>::builder();
    builder.add("broken", || Err::<(), _>(Error::new("no")));
    builder.add("after", || {}).after(["broken"]);
    let mut pipeline = builder.build_on(&Pool::new(1)).unwrap();
    pipeline.start_trace(100);
    pipeline.run(&(), Duration::ZERO).unwrap_err();
    assert_eq!(read(&pipeline.trace()).iter().map(|slice| &slice.name).collect::<Vec<_>>(), ["frame", "broken"]);
}
