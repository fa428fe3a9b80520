//! What the bus keeps, and what it lets go. `memory.rs` has the large bursts.

use allocation_counter::measure;
use cuetree::prelude::*;

#[test]
fn a_small_buffer_is_kept_from_one_rare_burst_to_the_next() {
    let mut scheduler = Scheduler::new();
    let mut burst = || {
        scheduler.post_all(0..1_000_u64);
        (0..300).for_each(|_| scheduler.tick(&mut (), Duration::ZERO).unwrap());
    };
    burst();
    assert_eq!(measure(burst).count_total, 0);
}

#[test]
fn bounded_senders_that_are_dropped_leave_nothing() {
    let mut scheduler = Scheduler::new();
    let mut rounds = |count| {
        for _ in 0..count {
            scheduler.bounded_sender(4).send(1_u8).unwrap();
            scheduler.tick(&mut (), Duration::ZERO).unwrap();
        }
    };
    rounds(10);
    assert_eq!(measure(|| rounds(100)).bytes_current, 0);
}
