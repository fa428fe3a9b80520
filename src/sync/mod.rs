//! The only module that names atomics, locks, channels and threads.
//!
//! Under `--cfg loom` with the `loom` feature it swaps in loom's, so models run the shipped code.

use std::sync::PoisonError;
pub(crate) use std::sync::atomic::Ordering;
// No protocol here depends on the order of reference counts, and loom's `Arc` cannot hold `dyn`.
pub(crate) use std::sync::Arc;

pub(crate) use crossbeam_channel::TrySendError;

mod mailbox;
pub(crate) mod stealing;

#[cfg(all(loom, feature = "loom"))]
mod stand_ins;

pub(crate) use mailbox::Mailbox;

#[cfg(all(loom, feature = "loom"))]
pub(crate) use {
    loom::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, fence},
    loom::sync::{Condvar, Mutex, MutexGuard},
    loom::thread,
    stand_ins::{OnceLock, channel, load_after_drop},
};

#[cfg(not(all(loom, feature = "loom")))]
pub(crate) use {
    crossbeam_channel as channel,
    std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, fence},
    std::sync::{Condvar, Mutex, MutexGuard, OnceLock},
    std::thread,
};

/// Reads what was last written through an `Arc`'s other clones, once its count shows that they are gone.
#[cfg(not(all(loom, feature = "loom")))]
#[inline]
pub(crate) fn load_after_drop(word: &AtomicU32) -> u32 {
    // Acquires from the Release with which a clone is dropped.
    fence(Ordering::Acquire);
    word.load(Ordering::Relaxed)
}

/// No user code runs under our locks, so poison only means that a `Drop` took one while unwinding.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
