//! Versions that loom can see of the types it lacks. None orders more strongly than the real one.

use loom::sync::atomic::{AtomicBool, AtomicU32, Ordering};

/// loom cannot see reference counts, and would let a load read an older value. This orders nothing else.
pub(crate) fn load_after_drop(word: &AtomicU32) -> u32 {
    word.fetch_add(0, Ordering::Relaxed)
}

pub(crate) struct OnceLock<T> {
    value: std::sync::OnceLock<T>,
    /// Released by `set`, acquired by `get`.
    published: AtomicBool,
}

impl<T> OnceLock<T> {
    pub(crate) fn new() -> Self {
        Self { value: std::sync::OnceLock::new(), published: AtomicBool::new(false) }
    }

    pub(crate) fn set(&self, value: T) -> Result<(), T> {
        self.value.set(value)?;
        self.published.store(true, Ordering::Release);
        Ok(())
    }

    pub(crate) fn get(&self) -> Option<&T> {
        self.published.load(Ordering::Acquire).then(|| self.value.get()).flatten()
    }
}

/// The real channel, behind counters that give loom its switching points and its orderings.
pub(crate) mod channel {
    use std::sync::Arc;

    use crossbeam_channel as real;
    use loom::sync::atomic::{AtomicUsize, Ordering};

    struct Counts {
        /// Released by each send, acquired by the receiver, which sees no message beyond it.
        sent: AtomicUsize,
        /// Only a switching point: a receive promises a sender nothing.
        received: AtomicUsize,
    }

    pub(crate) struct Sender<T>(real::Sender<T>, Arc<Counts>);
    pub(crate) struct Receiver<T>(real::Receiver<T>, Arc<Counts>);

    fn watched<T>((sender, receiver): (real::Sender<T>, real::Receiver<T>)) -> (Sender<T>, Receiver<T>) {
        let counts = Arc::new(Counts { sent: AtomicUsize::new(0), received: AtomicUsize::new(0) });
        (Sender(sender, counts.clone()), Receiver(receiver, counts))
    }

    pub(crate) fn unbounded<T>() -> (Sender<T>, Receiver<T>) {
        watched(real::unbounded())
    }

    pub(crate) fn bounded<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
        watched(real::bounded(capacity))
    }

    impl<T> Clone for Sender<T> {
        fn clone(&self) -> Self {
            Self(self.0.clone(), self.1.clone())
        }
    }

    impl<T> Sender<T> {
        pub(crate) fn try_send(&self, message: T) -> Result<(), real::TrySendError<T>> {
            self.1.received.load(Ordering::Relaxed);
            self.0.try_send(message)?;
            self.1.sent.fetch_add(1, Ordering::Release);
            Ok(())
        }
    }

    impl<T> Receiver<T> {
        pub(crate) fn len(&self) -> usize {
            self.1.sent.load(Ordering::Acquire) - self.1.received.load(Ordering::Relaxed)
        }

        pub(crate) fn is_empty(&self) -> bool {
            self.len() == 0
        }

        pub(crate) fn try_recv(&self) -> Result<T, real::TryRecvError> {
            if self.is_empty() && !self.0.is_empty() {
                return Err(real::TryRecvError::Empty);
            }
            let message = self.0.try_recv()?;
            self.1.received.fetch_add(1, Ordering::Relaxed);
            Ok(message)
        }
    }
}
