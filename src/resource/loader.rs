//! The worker threads that run blocking loaders.
//!
//! All state is under one lock. A worker sleeps only after finding the queue empty and open under
//! that lock, and every change to either is followed by a notification, so no wake-up is lost.

mod by_hand;

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::PoisonError;

use super::ResourceHandle;
use crate::error::{BoxError, Error, Fault};
use crate::id::Name;
use crate::sync::{Arc, AtomicBool, Condvar, Mutex, Ordering, lock, thread};

/// Loaders mostly wait for a disk or a network, so this does not follow the number of cores.
const DEFAULT_THREADS: usize = 4;

/// What a running loader can ask.
pub struct Loading {
    /// Publishes nothing else, so it is `Relaxed`.
    wanted: AtomicBool,
}

impl Loading {
    /// `false` once the `load` has been cancelled or dropped. A long loader can then stop early.
    pub fn is_wanted(&self) -> bool {
        self.wanted.load(Ordering::Relaxed)
    }
}

impl fmt::Debug for Loading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loading").field("wanted", &self.is_wanted()).finish()
    }
}

/// Given an error, it fails its resource with that instead of loading.
type Job = Box<dyn FnOnce(Option<Error>) + Send>;

#[derive(Default)]
struct Queue {
    /// By ticket number, so that jobs start in order and a cancelled one leaves at once.
    jobs: BTreeMap<u64, (Name, Job)>,
    idle: usize,
    closed: bool,
}

struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
}

impl Shared {
    fn next_job(&self) -> Option<Job> {
        let mut queue = lock(&self.queue);
        while !queue.closed {
            if let Some((_, (_, job))) = queue.jobs.pop_first() {
                return Some(job);
            }
            queue.idle += 1;
            queue = self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.idle -= 1;
        }
        None
    }
}

/// One load. Dropping it withdraws a job that has not begun, and tells one that has.
pub(crate) struct Ticket<T> {
    /// The lock lets the value be moved out, and asks only `Send` of it.
    pub(crate) handle: ResourceHandle<Mutex<Option<T>>>,
    loading: Arc<Loading>,
    shared: Arc<Shared>,
    number: u64,
}

impl<T> Ticket<T> {
    /// The value, once.
    pub(crate) fn take(&self) -> Option<T> {
        lock(self.handle.get()?).take()
    }
}

impl<T> Drop for Ticket<T> {
    fn drop(&mut self) {
        self.loading.wanted.store(false, Ordering::Relaxed);
        // Bound to a name, so that the job's captures are dropped after the lock is released.
        let _unstarted = lock(&self.shared.queue).jobs.remove(&self.number);
    }
}

/// A scheduler's pool. Threads start when loads need them, and end after the scheduler is dropped.
pub(crate) struct Loaders {
    shared: Arc<Shared>,
    threads: usize,
    pub(crate) max_threads: usize,
    tickets: u64,
}

impl Default for Loaders {
    fn default() -> Self {
        let shared = Shared { queue: Mutex::new(Queue::default()), changed: Condvar::new() };
        Self { shared: Arc::new(shared), threads: 0, max_threads: DEFAULT_THREADS, tickets: 0 }
    }
}

impl Loaders {
    /// Makes a ticket and the job for `submit`. Between the two, the resource is surely pending.
    pub(crate) fn prepare<T: Send + 'static, E: Into<BoxError>>(
        &mut self,
        name: &str,
        loader: impl FnOnce(&Loading) -> Result<T, E> + Send + 'static,
    ) -> (Ticket<T>, Job) {
        let (handle, resolver) = ResourceHandle::pending(name);
        let loading = Arc::new(Loading { wanted: AtomicBool::new(true) });
        self.tickets += 1;
        let ticket = Ticket { handle, loading: loading.clone(), shared: self.shared.clone(), number: self.tickets };
        let load = move |failure: Option<Error>| failure.map_or_else(|| loader(&loading).map_err(Error::new), Err);
        let job = move |failure| match catch_unwind(AssertUnwindSafe(|| load(failure))) {
            Ok(Ok(value)) => resolver.resolve(Mutex::new(Some(value))),
            Ok(Err(error)) => resolver.fail(error),
            Err(panic) => resolver.fail(Fault::LoaderPanicked(panic_message(&*panic).to_owned())),
        };
        (ticket, Box::new(job))
    }

    /// Queues `job`, or runs it on a target without threads. Fails if there is no thread and none can be started.
    pub(crate) fn submit<T>(&mut self, ticket: &Ticket<T>, job: Job) -> Result<(), Error> {
        if cfg!(target_family = "wasm") && self.max_threads > 0 {
            job(None);
            return Ok(());
        }
        let short_handed = {
            let mut queue = lock(&self.shared.queue);
            queue.jobs.insert(ticket.number, (Name::new(ticket.handle.name()), job));
            queue.jobs.len() > queue.idle
        };
        self.shared.changed.notify_one();
        if short_handed && self.threads < self.max_threads {
            let shared = self.shared.clone();
            let work = move || {
                while let Some(job) = shared.next_job() {
                    // An unwanted value is dropped here, and a panic in that must not cost a worker.
                    let _ = catch_unwind(AssertUnwindSafe(|| job(None)));
                }
            };
            match thread::Builder::new().name("cuetree loader".to_owned()).spawn(work) {
                Ok(_) => self.threads += 1,
                Err(error) if self.threads == 0 => {
                    let cause = Error::new(format!("no loader thread could be started: {error}"));
                    return Err(Fault::Resource { name: Name::new(ticket.handle.name()), cause }.into());
                }
                Err(_) => {}
            }
        }
        Ok(())
    }
}

impl Drop for Loaders {
    fn drop(&mut self) {
        // The threads are not joined: a loader that is stuck must not hang the game.
        lock(&self.shared.queue).closed = true;
        self.shared.changed.notify_all();
    }
}

pub(crate) fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
