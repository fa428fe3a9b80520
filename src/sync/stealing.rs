//! What the pipeline's executor is made from, and versions of it that loom can see.

pub(crate) use crossbeam_deque::Steal;
pub(crate) use crossbeam_utils::CachePadded;
#[cfg(all(loom, feature = "loom"))]
pub(crate) use modelled::*;
#[cfg(not(all(loom, feature = "loom")))]
pub(crate) use real::*;

/// Loom has no clock and explores every spin, so under it nothing is timed and nothing spins.
pub(crate) const IS_MODELLED: bool = cfg!(all(loom, feature = "loom"));

#[cfg(not(all(loom, feature = "loom")))]
mod real {
    pub(crate) use std::sync::atomic::AtomicU8;

    pub(crate) use crossbeam_deque::{Stealer, Worker};

    /// How many threads can run at once.
    pub(crate) fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    /// Has the interface of loom's.
    pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

    impl<T> UnsafeCell<T> {
        pub(crate) fn new(value: T) -> Self {
            Self(std::cell::UnsafeCell::new(value))
        }

        #[inline]
        pub(crate) fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
            read(self.0.get())
        }

        #[inline]
        pub(crate) fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
            write(self.0.get())
        }
    }
}

#[cfg(all(loom, feature = "loom"))]
mod modelled {
    use std::cell::Cell;
    use std::collections::VecDeque;
    use std::sync::{Arc, Mutex};

    pub(crate) use loom::cell::UnsafeCell;
    pub(crate) use loom::sync::atomic::AtomicU8;
    use loom::sync::atomic::AtomicU32;
    use loom::sync::atomic::Ordering::{Acquire, Relaxed, Release};

    use super::Steal;

    pub(crate) fn cores() -> usize {
        2
    }

    /// As in the real deque, a push releases, a thief acquires, and a thief may not yet see the latest
    /// pushes. The real one's fences are left out, so no model can come to rely on them.
    struct Deque<T> {
        /// Each item with the number of its push. Loom does not see this lock.
        items: Mutex<VecDeque<(u32, T)>>,
        pushes: AtomicU32,
        /// Only makes loom try every order of the takers.
        takes: AtomicU32,
    }

    pub(crate) struct Worker<T>(Arc<Deque<T>>, Cell<u32>);
    pub(crate) struct Stealer<T>(Arc<Deque<T>>);

    impl<T> Worker<T> {
        pub(crate) fn new_lifo() -> Self {
            let deque = Deque { items: Mutex::default(), pushes: AtomicU32::new(0), takes: AtomicU32::new(0) };
            Self(Arc::new(deque), Cell::new(0))
        }

        pub(crate) fn stealer(&self) -> Stealer<T> {
            Stealer(self.0.clone())
        }

        pub(crate) fn len(&self) -> usize {
            self.0.items.lock().unwrap().len()
        }

        pub(crate) fn push(&self, item: T) {
            self.1.update(|pushes| pushes + 1);
            self.0.items.lock().unwrap().push_back((self.1.get(), item));
            self.0.pushes.store(self.1.get(), Release);
        }

        pub(crate) fn pop(&self) -> Option<T> {
            self.0.takes.fetch_add(1, Relaxed);
            self.0.items.lock().unwrap().pop_back().map(|(_, item)| item)
        }
    }

    impl<T> Stealer<T> {
        fn visible(&self, pushes: u32) -> usize {
            self.0.items.lock().unwrap().partition_point(|&(push, _)| push <= pushes)
        }

        pub(crate) fn is_empty(&self) -> bool {
            self.visible(self.0.pushes.load(Acquire)) == 0
        }

        /// Takes half, rounded up.
        pub(crate) fn steal_batch_with_limit_and_pop(&self, into: &Worker<T>, limit: usize) -> Steal<T> {
            let pushes = self.0.pushes.load(Acquire);
            self.0.takes.fetch_add(1, Relaxed);
            let count = self.visible(pushes).div_ceil(2).min(limit);
            let mut taken: Vec<_> = self.0.items.lock().unwrap().drain(..count).map(|(_, item)| item).collect();
            let last = taken.pop();
            taken.into_iter().for_each(|item| into.push(item));
            last.map_or(Steal::Empty, Steal::Success)
        }
    }
}
