//! Running the nodes of a frame: in plan order on one thread, or by their counters on many.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use super::cell::Guarded;
use super::{Body, Data, Seat};
use crate::pipeline::cx::{Frame, NodeCx};
use crate::pipeline::journal::{Journal, Setback};
use crate::pipeline::priority::Priorities;
use crate::pipeline::recording::Stamp;
use crate::plan::Edges;
use crate::sync::stealing::IS_MODELLED;
use crate::sync::{AtomicU32, AtomicU64, Ordering};
use crate::time::nanos;

/// The graph, with its nodes numbered in plan order.
pub(crate) struct Shape {
    /// Every node that waits directly for this one, once each.
    pub(crate) next: Edges,
    /// Those among them that the user declared.
    pub(crate) dependents: Edges,
    /// Each node's shard, and how many its stage has.
    pub(crate) shards: Vec<(u32, u32)>,
}

/// What a frame only reads of a node, so that every core can keep a copy.
#[derive(Clone, Copy)]
struct Gate {
    needs: u32,
    band: u8,
}

/// What a frame writes of a node. It has a cache line to itself, so threads meet only where their nodes do.
#[repr(align(64))]
struct Tally {
    /// The predecessors that have not finished. The last one sets it back for the next frame.
    waiting: AtomicU32,
    /// In nanoseconds, from the latest profiled frame.
    cost: AtomicU64,
}

impl Tally {
    /// Counts one of `needs` predecessors as finished, and says whether it was the last.
    #[inline]
    fn count_down(&self, needs: u32) -> bool {
        // Each predecessor releases what it did, and the last acquires it all.
        let is_last = self.waiting.fetch_sub(1, Ordering::AcqRel) == 1;
        if is_last {
            // The end of the frame orders this before the next decrement.
            self.waiting.store(needs, Ordering::Relaxed);
        }
        is_last
    }

    /// Fetches the line for writing, so that a miss passes while a node runs and not after it.
    /// That saves 5% of row 14's layered graph on cores that share no cache.
    #[inline]
    fn prefetch(&self) {
        #[cfg(all(target_arch = "x86_64", not(miri)))]
        // SAFETY: a hint, which changes no memory, register or flag.
        unsafe {
            std::arch::asm!("prefetchw [{}]", in(reg) self, options(nostack, preserves_flags, readonly));
        }
    }
}

struct Nodes<W> {
    bodies: Vec<Guarded<Box<dyn Body<W>>>>,
    gates: Vec<Gate>,
    tallies: Vec<Tally>,
    /// Empty unless a trace is being recorded.
    stamps: Vec<Stamp>,
    /// This and each list in `shape.next` end with the most urgent node.
    roots: Vec<u32>,
    shape: Shape,
}

pub(crate) struct Engine<W> {
    nodes: Nodes<W>,
    pub(crate) data: Data,
    pub(crate) journal: Journal,
    priorities: Priorities,
    /// `None` if there is only the calling thread.
    seat: Option<Seat>,
}

impl<W: Sync> Engine<W> {
    /// `bodies` were bound to `data`, and `shape` has a path between any two whose claims conflict.
    /// `seat` is the first of a new crew.
    pub(crate) fn new(bodies: Vec<Box<dyn Body<W>>>, data: Data, shape: Shape, seat: Option<Seat>) -> Self {
        let count = bodies.len();
        let earlier = shape.next.reversed();
        let gates: Vec<_> = (0..count).map(|node| Gate { needs: earlier.of(node).len() as u32, band: 0 }).collect();
        let tally = |gate: &Gate| Tally { waiting: AtomicU32::new(gate.needs), cost: AtomicU64::new(0) };
        let tallies = gates.iter().map(tally).collect();
        let roots = (0..count as u32).filter(|&node| gates[node as usize].needs == 0).collect();
        let bodies = bodies.into_iter().map(Guarded::new).collect();
        let nodes = Nodes { bodies, gates, tallies, stamps: Vec::new(), roots, shape };
        let mut engine = Self { nodes, data, journal: Journal::new(count), priorities: Priorities::new(count), seat };
        engine.rank();
        engine
    }

    /// Runs a frame on this thread.
    #[inline]
    pub(crate) fn run_alone<const PROFILED: bool>(&mut self, world: &W, dt: Duration) {
        let frame = Frame { world, dt, journal: &self.journal, shape: &self.nodes.shape };
        let mut rest = self.nodes.bodies.iter().enumerate();
        // Until something happens no node has a mark, and the frame is a bare loop of calls (row 13).
        if !PROFILED && !self.journal.has_waits() {
            // SAFETY: `&mut self` keeps out every other user of the data, and one node runs at a time.
            rest.all(|(node, body)| unsafe { call(body, node, &frame) });
        }
        // SAFETY: the same.
        rest.for_each(|(node, _)| unsafe { self.nodes.run::<PROFILED>(node, &frame) });
    }

    /// Runs a frame with the pool's workers, if it has any.
    pub(crate) fn run_spread<const PROFILED: bool>(&mut self, world: &W, dt: Duration) {
        let Some(seat) = &mut self.seat else { return self.run_alone::<PROFILED>(world, dt) };
        let nodes = &self.nodes;
        let frame = Frame { world, dt, journal: &self.journal, shape: &nodes.shape };
        let roots = nodes.roots.iter().map(|&root| (root, nodes.gates[root as usize].band));
        // SAFETY: the crew calls this only with a node that it took from a deque.
        let job = |seat: &mut Seat, first| unsafe { nodes.stint::<PROFILED>(seat, first, &frame) };
        // SAFETY: the graph has no cycle, so every gate opens once, and `stint` counts each node.
        unsafe { seat.lead(nodes.bodies.len() as u32, roots, &job) };
    }

    /// Takes in the costs of a profiled frame, and gives their sum.
    pub(crate) fn learn_costs(&mut self) -> u64 {
        let costs = self.nodes.tallies.iter().map(|tally| tally.cost.load(Ordering::Relaxed));
        self.priorities.observe(costs.clone());
        let work = costs.sum();
        self.rank();
        work
    }

    fn rank(&mut self) {
        let Nodes { gates, roots, shape, .. } = &mut self.nodes;
        self.priorities.rank(|node| shape.next.of(node));
        for (node, gate) in gates.iter_mut().enumerate() {
            // Each change of band multiplies the states of a model, and no ordering depends on it.
            gate.band = if IS_MODELLED { 0 } else { self.priorities.band(node) };
            self.priorities.sort(shape.next.of_mut(node));
        }
        self.priorities.sort(roots);
    }
}

impl<W> Engine<W> {
    pub(crate) fn priorities(&self) -> &Priorities {
        &self.priorities
    }

    /// The nodes of the longest path, by the costs known so far.
    pub(crate) fn critical_path(&self) -> impl Iterator<Item = usize> {
        let most_urgent = |nodes: &[u32]| nodes.last().map(|&node| node as usize);
        std::iter::successors(most_urgent(&self.nodes.roots), move |&node| most_urgent(self.nodes.shape.next.of(node)))
    }

    pub(crate) fn shards(&self) -> &[(u32, u32)] {
        &self.nodes.shape.shards
    }

    pub(crate) fn stamps(&mut self) -> &mut Vec<Stamp> {
        &mut self.nodes.stamps
    }

    pub(crate) fn seat(&self) -> Option<&Seat> {
        self.seat.as_ref()
    }
}

/// Says whether the node got its work done.
///
/// # Safety
///
/// It must be the node's one turn in this frame, and all its predecessors' must have happened before.
#[inline(always)]
unsafe fn call<W>(body: &Guarded<Box<dyn Body<W>>>, node: usize, frame: &Frame<'_, W>) -> bool {
    // SAFETY: points 1 to 3 of the module's argument.
    let outcome = catch_unwind(AssertUnwindSafe(|| unsafe { body.write().run(NodeCx::new(frame, node)) }));
    // No closure here: its captures would be stored for every node, which is a quarter of an empty one (row 13).
    let setback = match outcome {
        Ok(None) => return true,
        Ok(Some(setback)) => *setback,
        Err(panic) => Setback::Panicked(panic),
    };
    frame.journal.set_back(node, setback, frame.shape);
    false
}

impl<W> Nodes<W> {
    /// # Safety
    ///
    /// As for [`call`].
    #[inline(always)]
    unsafe fn run<const PROFILED: bool>(&self, node: usize, frame: &Frame<'_, W>) {
        let start = PROFILED.then(Instant::now);
        if !frame.journal.passes_over(node, &self.shape) {
            // SAFETY: the caller's promise.
            unsafe { call(&self.bodies[node], node, frame) };
            start.zip(self.stamps.get(node)).inspect(|(start, stamp)| stamp.set(*start));
        }
        if let Some(start) = start {
            self.tallies[node].cost.store(nanos(start.elapsed()), Ordering::Relaxed);
        }
    }

    /// # Safety
    ///
    /// `first` must be ready, and this thread's alone.
    unsafe fn stint<const PROFILED: bool>(&self, seat: &mut Seat, first: u32, frame: &Frame<'_, W>) -> u32 {
        let (mut next, mut done) = (Some(first), 0);
        while let Some(node) = next {
            seat.announce();
            let next_nodes = self.shape.next.of(node as usize).iter().map(|&later| later as usize);
            next_nodes.filter(|&later| self.gates[later].needs > 1).for_each(|later| self.tallies[later].prefetch());
            // SAFETY: this thread opened the node's gate, or took the node from one that did.
            unsafe { self.run::<PROFILED>(node as usize, frame) };
            done += 1;
            next = self.release(node as usize, seat);
        }
        done
    }

    /// Queues what `node` makes ready, and picks what to run next. That is mostly the most urgent of
    /// them, which then never touches a deque.
    #[inline]
    fn release(&self, node: usize, seat: &mut Seat) -> Option<u32> {
        let mut best = None;
        for &later in self.shape.next.of(node) {
            let Gate { needs, band } = self.gates[later as usize];
            if (needs == 1 || self.tallies[later as usize].count_down(needs))
                && let Some((second, band)) = best.replace((later, band))
            {
                seat.push(second, band);
            }
        }
        if let Some((best, band)) = best {
            if !seat.holds_above(band) {
                return Some(best);
            }
            seat.push(best, band);
        }
        seat.pop()
    }
}
