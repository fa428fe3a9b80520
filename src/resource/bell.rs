//! The waker that a scheduler gives to a future.
//!
//! A bell is quiet, rung, or armed with the number of a watch. Any thread rings it, and only the
//! scheduler's thread does the rest. Each change is one read-modify-write of the same word:
//!
//! - Before a poll, the scheduler makes it quiet, and so sees all that came before an earlier ring.
//! - After the poll, it arms the bell only if that is still quiet. Otherwise it sends the letter itself.
//! - A ring that finds it armed sends the watch's letter, as a resource that settles does.
//!
//! So every ring is followed by a poll, and one watch gets at most one letter.

use std::task::{Wake, Waker};

use super::watch::Watched;
use crate::id::Name;
use crate::sync::{Arc, AtomicBool, AtomicU32, Mailbox, Ordering, load_after_drop};

const QUIET: u32 = u32::MAX;
const RUNG: u32 = u32::MAX - 1;

pub(super) struct Clapper {
    state: AtomicU32,
    /// Its act is known to wait for a ring. Only the scheduler's thread uses this.
    holds_up_skips: AtomicBool,
    mailbox: Arc<Mailbox>,
}

impl Clapper {
    fn has_rung(&self) -> bool {
        self.state.load(Ordering::Relaxed) == RUNG
    }
}

impl Wake for Clapper {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        // Releases what the future is to find to the Acquire in `Bell::hush`.
        let watch = self.state.swap(RUNG, Ordering::Release);
        if watch < RUNG {
            self.mailbox.send(watch);
        }
    }
}

impl Watched for Clapper {
    fn withdraw(&self, _: &Arc<Mailbox>, watch: u32) -> bool {
        self.state.compare_exchange(watch, QUIET, Ordering::Relaxed, Ordering::Relaxed).is_ok()
    }

    fn name_if_pending(&self) -> Option<Name> {
        let is_pending = self.holds_up_skips.load(Ordering::Relaxed) && !self.has_rung();
        is_pending.then(|| Name::new("future"))
    }
}

/// The scheduler's end.
pub(crate) struct Bell {
    pub(super) clapper: Arc<Clapper>,
    waker: Waker,
}

impl Bell {
    pub(super) fn new(mailbox: Arc<Mailbox>) -> Self {
        let clapper =
            Arc::new(Clapper { state: AtomicU32::new(QUIET), holds_up_skips: AtomicBool::new(true), mailbox });
        Self { waker: clapper.clone().into(), clapper }
    }

    #[inline]
    pub(crate) fn waker(&self) -> &Waker {
        &self.waker
    }

    /// Forgets the rings so far. A poll must follow, and no watch may be armed.
    #[inline]
    pub(crate) fn hush(&self) {
        // Acquires from the Release in `wake_by_ref`.
        self.clapper.state.swap(QUIET, Ordering::Acquire);
    }

    /// Whether it has rung since `hush`. A ring from another thread may not show yet.
    pub(crate) fn has_rung(&self) -> bool {
        self.clapper.has_rung()
    }

    /// Whether it has not rung and never can, because nobody else has its waker.
    #[inline]
    pub(crate) fn is_unused(&self) -> bool {
        if Arc::strong_count(&self.clapper) > 2 {
            return false;
        }
        load_after_drop(&self.clapper.state) == QUIET
    }

    /// Has the next ring send the letter of `watch`, or sends that now if it has rung since `hush`.
    pub(super) fn arm(&self, watch: u32, holds_up_skips: bool) {
        self.clapper.holds_up_skips.store(holds_up_skips, Ordering::Relaxed);
        if self.clapper.state.compare_exchange(QUIET, watch, Ordering::Relaxed, Ordering::Relaxed).is_err() {
            self.clapper.mailbox.send(watch);
        }
    }
}
