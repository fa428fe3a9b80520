//! Longest remaining path first.
//!
//! A node's rank is the cost of the longest path that starts with it. Deques cannot be kept sorted,
//! so ranks are cut into a few bands with a deque each.
//!
//! This file uses nothing else of the crate, so that the scaling simulation can run it as it is.

/// In the scaling simulation, 1 or 4 bands lose up to 18%, and 32 gain at most 3%.
pub(crate) const BANDS: usize = 16;
/// The most entries that a thief takes from a deque. It takes no more than half.
pub(crate) const STOLEN_AT_ONCE: usize = 16;
/// In nanoseconds. Paths that differ by less are not worth leaving a warm cache for (row 12).
const NARROWEST_BAND: u64 = 2_000;
/// What each node is taken to cost until it has been measured.
const UNMEASURED: u64 = NARROWEST_BAND;

/// Nodes are numbered so that every edge leads to a higher number. Costs are in nanoseconds.
pub(crate) struct Priorities {
    /// The lesser of the last two measurements, so that one interrupted run misleads nobody.
    costs: Vec<u64>,
    latest: Vec<u64>,
    ranks: Vec<u64>,
    span: u64,
}

impl Priorities {
    pub(crate) fn new(nodes: usize) -> Self {
        Self { costs: vec![UNMEASURED; nodes], latest: vec![u64::MAX; nodes], ranks: vec![0; nodes], span: 0 }
    }

    pub(crate) fn observe(&mut self, measured: impl Iterator<Item = u64>) {
        for ((cost, latest), measured) in self.costs.iter_mut().zip(&mut self.latest).zip(measured) {
            *cost = measured.min(std::mem::replace(latest, measured)).max(1);
        }
    }

    pub(crate) fn rank<'a>(&mut self, next: impl Fn(usize) -> &'a [u32]) {
        for node in (0..self.ranks.len()).rev() {
            let rest = next(node).iter().map(|&later| self.ranks[later as usize]).max();
            self.ranks[node] = self.costs[node] + rest.unwrap_or(0);
        }
        self.span = self.ranks.iter().copied().max().unwrap_or(0);
    }

    /// The cost of all nodes.
    pub(crate) fn work(&self) -> u64 {
        self.costs.iter().sum()
    }

    /// The cost of the critical path.
    pub(crate) fn span(&self) -> u64 {
        self.span
    }

    pub(crate) fn band(&self, node: usize) -> u8 {
        (self.ranks[node] / (self.span / BANDS as u64 + 1).max(NARROWEST_BAND)) as u8
    }

    /// Puts the most urgent node last. Among equals, that is the first in plan order.
    pub(crate) fn sort(&self, nodes: &mut [u32]) {
        nodes.sort_unstable_by_key(|&node| (self.ranks[node as usize], !node));
    }
}
