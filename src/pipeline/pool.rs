//! The worker threads.
//!
//! A worker has a seat in the crew of each pipeline on its pool. New seats reach it through a locked
//! noticeboard, whose version it compares before it looks for work and before it sleeps.

use std::fmt;

use super::bell::{Bell, Patience};
use super::raw::Seat;
use crate::sync::stealing::{IS_MODELLED, cores};
use crate::sync::{Arc, AtomicU32, Mutex, Ordering, fence, lock, thread};

/// As large as a main thread's, so that a node does not overflow only in the frames in which a worker
/// takes it. Loom maps a new stack in every run.
const STACK: usize = if IS_MODELLED { 64 << 10 } else { 8 << 20 };

struct Notices {
    /// For each worker, the seats that it has not yet taken.
    seats: Vec<Vec<Seat>>,
    is_closed: bool,
}

struct Shared {
    notices: Mutex<Notices>,
    /// Changes with the notices. Written only under the lock, which orders them.
    version: AtomicU32,
    bell: Arc<Bell>,
}

impl Shared {
    fn post(&self, change: impl FnOnce(&mut Notices)) {
        let mut notices = lock(&self.notices);
        change(&mut notices);
        self.version.fetch_add(1, Ordering::Relaxed);
    }

    fn work(&self, worker: usize) {
        let (mut seats, mut version, mut patience) = (Vec::<Seat>::new(), 0, Patience::default());
        let has_news = |version| self.version.load(Ordering::Relaxed) != version;
        loop {
            if has_news(version) {
                let mut notices = lock(&self.notices);
                if notices.is_closed {
                    return;
                }
                version = self.version.load(Ordering::Relaxed);
                seats.append(&mut notices.seats[worker]);
                seats.retain(|seat| !seat.is_disbanded());
            }
            // Every pipeline gets its turn, so that a busy one cannot starve the others.
            if seats.iter_mut().fold(false, |helped, seat| seat.help() | helped) {
                patience = Patience::default();
            } else if !patience.spin(|| seats.iter().any(Seat::is_in_frame)) {
                self.bell.sleep_unless(|| has_news(version) || seats.iter().any(Seat::sees_work));
            }
        }
    }
}

struct Workers {
    shared: Arc<Shared>,
    threads: Vec<thread::JoinHandle<()>>,
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.shared.post(|notices| notices.is_closed = true);
        // Pairs with the fence in `Bell::sleep_unless`.
        fence(Ordering::SeqCst);
        self.shared.bell.ring(u32::MAX);
        // No pipeline is left, so no worker is in user code, and none can have panicked.
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

/// Threads that run the nodes of one or more pipelines. Clones share them.
///
/// The workers sleep while there is nothing to do, and end when the last clone and the last pipeline
/// that uses them are dropped. Pipelines on one pool may run at the same time, from different threads
/// or one inside a node of another. A calling thread works only on its own pipeline.
///
/// ```
/// use cuetree::pipeline::{Pipeline, Pool};
///
/// let pool = Pool::new(4);
/// let simulation = Pipeline::<()>::builder().build_on(&pool)?;
/// let rendering = Pipeline::<()>::builder().build_on(&pool)?;
/// assert_eq!(simulation.pool().threads(), rendering.pool().threads());
/// # Ok::<(), cuetree::pipeline::BuildError>(())
/// ```
#[derive(Clone)]
pub struct Pool(Arc<Workers>);

impl Pool {
    /// A pool in which `threads` threads work on a frame: the caller, and the rest started here.
    ///
    /// With one thread, or on wasm, none is started. If the system refuses a thread, the pool makes
    /// do with fewer, as [`threads`](Self::threads) then shows. Results never depend on the number.
    /// Each worker has a stack of 8 MiB.
    ///
    /// # Panics
    ///
    /// If `threads` is zero.
    pub fn new(threads: usize) -> Self {
        assert!(threads > 0, "a pool needs at least the calling thread");
        let workers = if cfg!(target_family = "wasm") { 0 } else { threads - 1 };
        let notices = Notices { seats: (0..workers).map(|_| Vec::new()).collect(), is_closed: false };
        let shared =
            Arc::new(Shared { notices: Mutex::new(notices), version: AtomicU32::new(0), bell: Arc::new(Bell::new()) });
        let start = |worker| {
            let shared = shared.clone();
            thread::Builder::new()
                .name("cuetree worker".to_owned())
                .stack_size(STACK)
                .spawn(move || shared.work(worker))
                .ok()
        };
        let threads = (0..workers).map_while(start).collect();
        Self(Arc::new(Workers { shared, threads }))
    }

    /// How many threads work on a frame, the caller included.
    pub fn threads(&self) -> usize {
        self.0.threads.len() + 1
    }

    /// Seats the workers in a new crew, and gives the caller's seat. `None` if there are no workers.
    pub(super) fn enlist(&self, nodes: usize) -> Option<Seat> {
        self.0.threads.first()?;
        let mut seats = Seat::crew(self.threads(), nodes, self.0.shared.bell.clone()).into_iter();
        let callers = seats.next();
        self.0.shared.post(|notices| notices.seats.iter_mut().zip(seats).for_each(|(new, seat)| new.push(seat)));
        callers
    }

    pub(super) fn dismiss(&self, callers: &Seat) {
        callers.disband();
        self.0.shared.post(|notices| notices.seats.iter_mut().for_each(|new| new.retain(|seat| !seat.is_disbanded())));
    }
}

impl Default for Pool {
    /// One thread for each core.
    fn default() -> Self {
        Self::new(cores())
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("threads", &self.threads()).finish()
    }
}
