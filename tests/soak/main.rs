//! A long session at 60 Hz, in which tasks keep starting, failing, panicking and being cancelled.
//! Memory must stay flat, no clock may drift, and every task and message must be accounted for.
//!
//! The whole day: `cargo test --release --test soak -- --ignored --nocapture`.

mod cast;
mod clocks;
mod session;

use allocation_counter::measure;
use session::Session;

/// The run is cut into this many stretches, and the first few are the warm-up.
const STRETCHES: usize = 24;
const WARM_UP: usize = 6;

/// Room for buffers that meet their busiest frame late. In minutes it is under two bytes for each task
/// that comes and goes, and in a day a byte for every 250.
const SLACK: i64 = 32 * 1024;

fn soak(seconds: u64) {
    // The bytes held at the end of each stretch, and the most during it.
    let (mut held, mut peaks, mut session) = ([0; STRETCHES], [0; STRETCHES], None);
    let mut bytes = measure(|| session = Some(Session::new())).bytes_current;
    for stretch in 0..STRETCHES {
        let memory = measure(|| session.as_mut().unwrap().play(seconds / STRETCHES as u64));
        peaks[stretch] = bytes + memory.bytes_max as i64;
        bytes += memory.bytes_current;
        held[stretch] = bytes;
    }
    let mut ledger = None;
    bytes += measure(|| ledger = session.take().map(Session::finish)).bytes_current;
    println!("{:#?}\nbytes held: {held:?}\npeaks: {peaks:?}", ledger.unwrap());

    let (warm, later) = peaks.split_at(WARM_UP);
    let growth = later.iter().max().unwrap() - warm.iter().max().unwrap();
    assert!(growth < SLACK, "the peak grew by {growth} bytes after the warm-up");
    assert_eq!(bytes, 0, "bytes outlived the scheduler");
}

#[test]
fn four_minutes_leave_memory_flat_and_clocks_true() {
    soak(4 * 60);
}

#[test]
#[ignore = "takes minutes, even in release"]
fn a_day_leaves_memory_flat_and_clocks_true() {
    soak(24 * 60 * 60);
}
