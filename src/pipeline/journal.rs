//! The rare things that happen in a frame: messages, suspensions and failures.
//!
//! A node that suspends or fails marks its successors before it opens their gates, so they see the
//! mark, pass it on and do nothing else. What runs thus depends on the graph and never on timing.
//! A frame in which nothing happens takes none of the locks here.

use std::any::Any;
use std::collections::BTreeMap;

use super::cx::{NodeStep, NodeWait};
use super::outbox::Outbox;
use super::raw::Shape;
use crate::error::Error;
use crate::sync::stealing::AtomicU8;
use crate::sync::{AtomicBool, Mutex, Ordering, lock};

/// Goes along declared edges only: an edge that just keeps two nodes off the same data is no reason to wait.
const SITS_OUT: u8 = 1;
/// Goes along all edges, because the failed node's data may be half written.
const BLOCKED: u8 = 2;

pub(crate) enum Setback {
    Suspended(NodeWait),
    Failed(Error),
    Panicked(Box<dyn Any + Send>),
}

impl Setback {
    /// Boxed, so that the usual answer fits a register. Left as a call, this doubles an empty node's
    /// cost (row 13).
    #[inline(always)]
    pub(super) fn of(step: NodeStep) -> Option<Box<Self>> {
        match step {
            NodeStep::Done => None,
            NodeStep::Failed(error) => Some(Self::Failed(error).boxed()),
            NodeStep::Suspended(wait) => Some(Self::Suspended(wait).boxed()),
        }
    }

    #[cold]
    fn boxed(self) -> Box<Self> {
        Box::new(self)
    }
}

/// The nodes of one frame that failed, and the first that panicked, in plan order.
#[derive(Default)]
pub(super) struct Faults {
    pub(super) errors: Vec<(usize, Error)>,
    pub(super) panic: Option<(usize, Box<dyn Any + Send>)>,
}

/// All atomics here are `Relaxed`: the gates and the end of the frame order them.
pub(crate) struct Journal {
    /// Each node clears its own mark in its turn.
    marks: Vec<AtomicU8>,
    outboxes: Vec<Mutex<Outbox>>,
    setbacks: Mutex<Vec<(usize, Setback)>>,
    has_setbacks: AtomicBool,
    has_posts: AtomicBool,
    waits: BTreeMap<usize, NodeWait>,
}

/// During a frame.
impl Journal {
    /// Whether the node is to be left out.
    #[inline]
    pub(super) fn passes_over(&self, node: usize, shape: &Shape) -> bool {
        let mark = self.marks[node].load(Ordering::Relaxed);
        if mark != 0 {
            self.pass_on(node, mark, shape);
        }
        mark != 0
    }

    #[cold]
    fn pass_on(&self, node: usize, mark: u8, shape: &Shape) {
        self.marks[node].store(0, Ordering::Relaxed);
        let edges = if mark & BLOCKED == 0 { &shape.dependents } else { &shape.next };
        for &later in edges.of(node) {
            self.marks[later as usize].fetch_or(mark, Ordering::Relaxed);
        }
    }

    #[cold]
    pub(super) fn set_back(&self, node: usize, setback: Setback, shape: &Shape) {
        self.pass_on(node, if matches!(setback, Setback::Suspended(_)) { SITS_OUT } else { BLOCKED }, shape);
        lock(&self.setbacks).push((node, setback));
        self.has_setbacks.store(true, Ordering::Relaxed);
    }

    pub(super) fn post<E: Clone + Send + 'static>(&self, node: usize, event: E) {
        lock(&self.outboxes[node]).push(event);
        // Reading first keeps the line shared among the threads that post.
        if !self.has_posts.load(Ordering::Relaxed) {
            self.has_posts.store(true, Ordering::Relaxed);
        }
    }
}

/// Between frames.
impl Journal {
    pub(super) fn new(nodes: usize) -> Self {
        Self {
            marks: (0..nodes).map(|_| AtomicU8::new(0)).collect(),
            outboxes: (0..nodes).map(|_| Mutex::default()).collect(),
            setbacks: Mutex::default(),
            has_setbacks: AtomicBool::new(false),
            has_posts: AtomicBool::new(false),
            waits: BTreeMap::new(),
        }
    }

    /// Drops the last frame's messages, and marks the nodes whose resources are still pending.
    #[inline]
    pub(super) fn open(&mut self) {
        if self.has_posts.load(Ordering::Relaxed) || self.has_waits() {
            self.carry_over();
        }
    }

    #[cold]
    fn carry_over(&mut self) {
        self.outboxes().for_each(Outbox::clear);
        self.has_posts.store(false, Ordering::Relaxed);
        self.waits.retain(|_, wait| wait.is_pending());
        self.waits.keys().for_each(|&node| self.marks[node].store(SITS_OUT, Ordering::Relaxed));
    }

    #[inline]
    pub(super) fn has_waits(&self) -> bool {
        !self.waits.is_empty()
    }

    #[inline]
    pub(super) fn has_setbacks(&self) -> bool {
        self.has_setbacks.load(Ordering::Relaxed)
    }

    /// Files the frame's suspensions, and gives its faults.
    pub(super) fn close(&mut self) -> Faults {
        self.has_setbacks.store(false, Ordering::Relaxed);
        let mut setbacks = std::mem::take(&mut *lock(&self.setbacks));
        setbacks.sort_unstable_by_key(|(node, _)| *node);
        let mut faults = Faults::default();
        for (node, setback) in setbacks {
            match setback {
                Setback::Suspended(wait) => _ = self.waits.insert(node, wait),
                Setback::Failed(error) => faults.errors.push((node, error)),
                Setback::Panicked(panic) => _ = faults.panic.get_or_insert((node, panic)),
            }
        }
        faults
    }

    /// In plan order. None if nothing was posted.
    pub(super) fn outboxes(&mut self) -> impl Iterator<Item = &mut Outbox> {
        let count = if self.has_posts.load(Ordering::Relaxed) { self.outboxes.len() } else { 0 };
        self.outboxes[..count].iter_mut().map(|outbox| outbox.get_mut().unwrap_or_else(|poison| poison.into_inner()))
    }

    pub(super) fn waits(&self) -> impl Iterator<Item = (usize, &str)> {
        self.waits.iter().map(|(&node, wait)| (node, wait.resource.as_str()))
    }
}
