//! Where other threads tell a scheduler that it has work, and where it sleeps until they do.
//!
//! A letter is the number of a watch. Letters are under the lock that the sleeper waits on, so none
//! is missed. Messages travel apart from that lock, in channels, and are followed by a `nudge`:
//!
//! - The sleeper sets `is_sleeping`, fences, and then looks at the channels, all under the lock.
//! - A sender sends, fences, and then looks at `is_sleeping`.
//!
//! One of the two sees what the other wrote. If that is the sender, it takes the lock, which it gets
//! only once the sleeper waits, and notifies.

use std::sync::PoisonError;
use std::time::Duration;

use super::{AtomicBool, Condvar, Mutex, Ordering, fence, lock};

pub(crate) struct Mailbox {
    letters: Mutex<Vec<u32>>,
    /// Spares a quiet tick the lock. Written only under the lock, which orders the letters.
    has_letters: AtomicBool,
    /// Written only under the lock.
    is_sleeping: AtomicBool,
    news: Condvar,
}

impl Default for Mailbox {
    fn default() -> Self {
        Self {
            letters: Mutex::new(Vec::new()),
            has_letters: AtomicBool::new(false),
            is_sleeping: AtomicBool::new(false),
            news: Condvar::new(),
        }
    }
}

impl Mailbox {
    #[inline]
    pub(crate) fn send(&self, watch: u32) {
        let mut letters = lock(&self.letters);
        letters.push(watch);
        self.has_letters.store(true, Ordering::Relaxed);
        if self.is_sleeping.load(Ordering::Relaxed) {
            self.news.notify_one();
        }
    }

    /// Wakes the scheduler, if it sleeps, for a message that has just been sent.
    #[inline]
    pub(crate) fn nudge(&self) {
        // Pairs with the fence in `sleep`.
        fence(Ordering::SeqCst);
        if self.is_sleeping.load(Ordering::Relaxed) {
            drop(lock(&self.letters));
            self.news.notify_one();
        }
    }

    #[inline]
    pub(crate) fn has_letters(&self) -> bool {
        self.has_letters.load(Ordering::Relaxed)
    }

    /// Exchanges the letters, oldest first, for an empty buffer.
    pub(crate) fn collect(&self, buffer: &mut Vec<u32>) {
        let mut letters = lock(&self.letters);
        std::mem::swap(&mut *letters, buffer);
        self.has_letters.store(false, Ordering::Relaxed);
    }

    /// Sleeps, for at most `limit`, unless there is a letter or a message. It may wake for no reason.
    pub(crate) fn sleep(&self, limit: Option<Duration>, has_messages: impl FnOnce() -> bool) {
        let mut letters = lock(&self.letters);
        self.is_sleeping.store(true, Ordering::Relaxed);
        // Pairs with the fence in `nudge`.
        fence(Ordering::SeqCst);
        if letters.is_empty() && !has_messages() {
            letters = match limit {
                Some(limit) => self.news.wait_timeout(letters, limit).unwrap_or_else(PoisonError::into_inner).0,
                None => self.news.wait(letters).unwrap_or_else(PoisonError::into_inner),
            };
        }
        self.is_sleeping.store(false, Ordering::Relaxed);
        drop(letters);
    }
}
