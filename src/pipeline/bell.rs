//! How idle threads wait: a bounded spin, and then sleep.
//!
//! A sleeper counts itself, fences, and looks for work once more. Whoever makes work publishes it,
//! fences, and reads the count. One of the two fences comes first, so the sleeper sees the work or
//! the ringer sees the sleeper, and no wake-up is lost.
//!
//! The ringer takes sleepers off the count and leaves a permit for each. A thread that is slow to
//! wake is therefore rung once, and not by every push until it is up.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use crate::sync::stealing::{CachePadded, IS_MODELLED};
use crate::sync::{AtomicU32, Condvar, Mutex, Ordering, fence, lock, thread};

/// How long a worker stays up after a frame, for one that follows at once. At 60 Hz this is 0.2% of
/// a core (row 15).
pub(super) const LINGER: Duration = Duration::from_micros(30);
/// How long a thread waits for work within a frame, where sleeping would put a wake-up of some
/// 70 µs on the critical path (row 14).
const PATIENCE: Duration = Duration::from_micros(200);
/// After this long a spinner yields between looks, in case the thread that it waits for needs its core.
const POLITE_AFTER: Duration = Duration::from_micros(5);

pub(super) struct Bell {
    /// The sleepers that have no permit. Written only under the lock.
    asleep: CachePadded<AtomicU32>,
    permits: Mutex<u32>,
    rung: Condvar,
}

impl Bell {
    pub(super) fn new() -> Self {
        Self { asleep: AtomicU32::new(0).into(), permits: Mutex::new(0), rung: Condvar::new() }
    }

    pub(super) fn sleep_unless(&self, has_work: impl FnOnce() -> bool) {
        let mut permits = lock(&self.permits);
        self.asleep.fetch_add(1, Ordering::Relaxed);
        // Pairs with the fence that a ringer makes before `ring`.
        fence(Ordering::SeqCst);
        if has_work() {
            self.asleep.fetch_sub(1, Ordering::Relaxed);
            return;
        }
        while *permits == 0 {
            permits = self.rung.wait(permits).unwrap_or_else(PoisonError::into_inner);
        }
        *permits -= 1;
    }

    /// Wakes at most `threads` sleepers, and says how many. It is sure to see a sleeper only after a
    /// `SeqCst` fence.
    #[inline]
    pub(super) fn ring(&self, threads: u32) -> u32 {
        if threads == 0 || self.asleep.load(Ordering::Relaxed) == 0 { 0 } else { self.wake(threads) }
    }

    #[cold]
    fn wake(&self, threads: u32) -> u32 {
        let mut permits = lock(&self.permits);
        let asleep = self.asleep.load(Ordering::Relaxed);
        let woken = asleep.min(threads);
        self.asleep.store(asleep - woken, Ordering::Relaxed);
        *permits += woken;
        drop(permits);
        if woken > 1 && woken == asleep {
            self.rung.notify_all();
        } else {
            (0..woken).for_each(|_| self.rung.notify_one());
        }
        woken
    }
}

/// One spell of waiting: when it began, and whether that was within a frame.
#[derive(Default)]
pub(super) struct Patience(Option<(Instant, bool)>);

impl Patience {
    /// Waits a moment, or says `false` if it is time to sleep. The next call then starts a new spell.
    pub(super) fn spin(&mut self, in_frame: impl FnOnce() -> bool) -> bool {
        if IS_MODELLED {
            return false;
        }
        let (now, in_frame) = (Instant::now(), in_frame());
        let (since, _) = self.0.filter(|&(_, was_in_frame)| was_in_frame == in_frame).unwrap_or((now, in_frame));
        let waited = now - since;
        if waited < POLITE_AFTER {
            std::hint::spin_loop();
        } else {
            thread::yield_now();
        }
        self.0 = (waited < if in_frame { PATIENCE } else { LINGER }).then_some((since, in_frame));
        self.0.is_some()
    }
}
