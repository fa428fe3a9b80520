//! The timing wheel lent to peers that have no frame timers of their own.

use std::mem;

/// More than the longest sleep in any workload, so that an entry needs no deadline.
const BUCKETS: usize = 1024;

pub struct Wheel<T> {
    buckets: Vec<Vec<T>>,
    /// Drained buffers. Reusing the latest keeps next-frame waits in two warm buffers, where
    /// leaving each in its bucket would walk through a thousand cold ones.
    spare: Vec<Vec<T>>,
    now: usize,
}

impl<T> Wheel<T> {
    /// A placeholder that takes no entries.
    pub const EMPTY: Self = Self { buckets: Vec::new(), spare: Vec::new(), now: 0 };

    pub fn new() -> Self {
        let buckets = (0..BUCKETS).map(|_| Vec::new()).collect();
        Self { buckets, ..Self::EMPTY }
    }

    #[inline]
    pub fn insert(&mut self, frames: u32, entry: T) {
        debug_assert!((1..BUCKETS).contains(&(frames as usize)));
        let bucket = &mut self.buckets[(self.now + frames as usize) % BUCKETS];
        if bucket.capacity() == 0 {
            *bucket = self.spare.pop().unwrap_or_default();
        }
        bucket.push(entry);
    }

    /// Moves on one frame and hands over each entry that is due.
    #[inline]
    pub fn advance(&mut self, mut fire: impl FnMut(&mut Self, T)) {
        self.now = (self.now + 1) % BUCKETS;
        if self.buckets[self.now].is_empty() {
            return;
        }
        let mut due = mem::take(&mut self.buckets[self.now]);
        for entry in due.drain(..) {
            fire(self, entry);
        }
        self.spare.push(due);
    }
}
