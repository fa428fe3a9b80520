//! The threads that work on one pipeline, and the loan of a frame to them.
//!
//! The caller publishes a job and the number of nodes, and queues the roots. A thread that takes a
//! node works a *stint*: it runs the job until its own deques are empty. Only then does it subtract
//! the nodes that it ran from `left`, so that counter is touched once a steal and not once a node.
//!
//! A queued node always has an owner in mid-stint, so a frame ends even if no worker ever wakes.
//! The caller sleeps only while others hold every remaining node. It is rung for each node that is
//! queued, and by whoever brings `left` to zero.

use super::cell::Guarded;
use crate::pipeline::bell::{Bell, Patience};
use crate::pipeline::queues::{Own, Queues};
use crate::sync::stealing::CachePadded;
use crate::sync::{Arc, AtomicBool, AtomicU32, Ordering, fence};

/// Runs the given node and all that its seat then finds of its own. Says how many that were.
type Job<'a> = dyn Fn(&mut Seat, u32) -> u32 + Sync + 'a;

/// Dangles between frames.
struct Loan(Option<*const Job<'static>>);

// SAFETY: it stands for a shared reference to something that is `Sync`.
unsafe impl Send for Loan {}
// SAFETY: the same.
unsafe impl Sync for Loan {}

struct Crew {
    queues: Queues,
    /// The nodes of this frame that have not been reported as done.
    left: CachePadded<AtomicU32>,
    loan: CachePadded<Guarded<Loan>>,
    caller: Bell,
    /// Shared with the other pipelines of the pool.
    workers: Arc<Bell>,
    is_disbanded: AtomicBool,
}

/// One thread's place in a crew.
pub(crate) struct Seat {
    crew: Arc<Crew>,
    own: Own,
}

/// Unwinding out of a frame would end the loan while others use it, or leave the caller waiting.
struct AbortOnUnwind;

impl Drop for AbortOnUnwind {
    fn drop(&mut self) {
        std::process::abort();
    }
}

impl Seat {
    /// The seats of a new crew. The first is the caller's.
    pub(crate) fn crew(threads: usize, nodes: usize, workers: Arc<Bell>) -> Vec<Self> {
        let (queues, owners) = Queues::new(threads, nodes);
        let crew = Arc::new(Crew {
            queues,
            left: AtomicU32::new(0).into(),
            loan: Guarded::new(Loan(None)).into(),
            caller: Bell::new(),
            workers,
            is_disbanded: AtomicBool::new(false),
        });
        owners.into_iter().map(|own| Self { crew: crew.clone(), own }).collect()
    }

    /// Tells the workers, when they next look, that they can give up their seats.
    pub(crate) fn disband(&self) {
        self.crew.is_disbanded.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_disbanded(&self) -> bool {
        self.crew.is_disbanded.load(Ordering::Relaxed)
    }

    /// A hint that more work may come soon.
    pub(crate) fn is_in_frame(&self) -> bool {
        self.crew.left.load(Ordering::Relaxed) > 0
    }

    pub(crate) fn sees_work(&self) -> bool {
        self.crew.queues.has_work()
    }

    #[inline]
    pub(super) fn push(&mut self, node: u32, band: u8) {
        self.own.push(&self.crew.queues, node, band);
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<u32> {
        self.own.pop(&self.crew.queues)
    }

    #[inline]
    pub(super) fn holds_above(&self, band: u8) -> bool {
        self.own.holds_above(band)
    }

    /// Wakes a sleeper for each entry that was queued since the last call.
    #[inline]
    pub(super) fn announce(&mut self) {
        let queued = self.own.take_news();
        if queued > 0 {
            // Pairs with the fence in `Bell::sleep_unless`.
            fence(Ordering::SeqCst);
            let woken = self.crew.caller.ring(1);
            self.crew.workers.ring(queued - woken);
        }
    }

    /// Steals a node and works a stint. Says `false` if there was none.
    pub(crate) fn help(&mut self) -> bool {
        self.own.steal(&self.crew.queues).map(|node| self.stint(node)).is_some()
    }

    fn stint(&mut self, first: u32) {
        let guard = AbortOnUnwind;
        // SAFETY: `first` was queued after the loan was written. `lead` neither returns nor writes
        // again until `first` is reported below, and by then `job` is no longer in use.
        let job = unsafe { &*self.crew.loan.read().0.expect("nodes are queued only in a frame") };
        let done = job(self, first);
        // Releases what the nodes did to the Acquire in `is_over`.
        if self.crew.left.fetch_sub(done, Ordering::Release) == done {
            // Pairs with the fence in `Bell::sleep_unless`.
            fence(Ordering::SeqCst);
            self.crew.caller.ring(1);
        }
        std::mem::forget(guard);
    }

    fn is_over(&self) -> bool {
        self.crew.left.load(Ordering::Acquire) == 0
    }

    /// Runs a frame, and returns when all of it is done.
    ///
    /// # Safety
    ///
    /// No other seat of the crew may ever lead. Starting from `roots`, which are nodes with their
    /// bands, `job` must run exactly `nodes` nodes and count them truly.
    pub(super) unsafe fn lead(&mut self, nodes: u32, roots: impl Iterator<Item = (u32, u8)>, job: &Job<'_>) {
        let guard = AbortOnUnwind;
        // SAFETY: only the lifetime changes, and `stint` uses the pointer only before this returns.
        let job = unsafe { std::mem::transmute::<*const Job<'_>, *const Job<'static>>(job) };
        // SAFETY: every stint of the last frame was reported, and no node of this one is queued yet.
        unsafe { self.crew.loan.write().0 = Some(job) };
        self.crew.left.store(nodes, Ordering::Relaxed);
        // A worker takes long to wake, so one is called even before there is anything to share.
        // Missing it here would cost only time; the fence spares the models that case.
        fence(Ordering::SeqCst);
        self.crew.workers.ring(1);
        roots.for_each(|(node, band)| self.push(node, band));
        if let Some(first) = self.pop() {
            self.stint(first);
        }
        let mut patience = Patience::default();
        while !self.is_over() {
            if self.help() {
                patience = Patience::default();
            } else if !patience.spin(|| true) {
                self.crew.caller.sleep_unless(|| self.is_over() || self.sees_work());
            }
        }
        std::mem::forget(guard);
    }
}
