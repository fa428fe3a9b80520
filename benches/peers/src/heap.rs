//! A counting global allocator: the only `unsafe` in this package.
//!
//! The crates that do this (allocation-counter, dhat, tracking-allocator) count, lock or add a
//! header on every call, which would slow the peers that allocate. This one tests a flag.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize, Ordering::Relaxed};

// Relaxed throughout: the measured code runs on the thread that reads the counts.
static COUNTING: AtomicBool = AtomicBool::new(false);
static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);
static CALLS: AtomicUsize = AtomicUsize::new(0);

pub struct Usage {
    /// The most requested bytes live at once, above those live at the start.
    pub peak_bytes: usize,
    /// Allocations and reallocations.
    pub allocations: usize,
}

pub fn count<T>(work: impl FnOnce() -> T) -> (Usage, T) {
    LIVE.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    CALLS.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    let result = work();
    COUNTING.store(false, Relaxed);
    let usage = Usage { peak_bytes: PEAK.load(Relaxed).unsigned_abs(), allocations: CALLS.load(Relaxed) };
    (usage, result)
}

#[inline]
fn note(old_size: usize, new_size: usize) {
    #[cold]
    fn record(old_size: usize, new_size: usize) {
        let growth = new_size as isize - old_size as isize;
        PEAK.fetch_max(LIVE.fetch_add(growth, Relaxed) + growth, Relaxed);
        CALLS.fetch_add(usize::from(new_size > 0), Relaxed);
    }
    if COUNTING.load(Relaxed) {
        record(old_size, new_size);
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every method hands its arguments unchanged to `System`, whose contract is the same,
// and `note` neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        note(layout.size(), new_size);
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(layout.size(), 0);
        unsafe { System.dealloc(block, layout) }
    }
}
