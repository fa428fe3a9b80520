//! Kahn levels and cycles, by index and without recursion.

use super::NodeId;

/// A list of nodes for each node, all in one buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edges {
    pub(super) starts: Vec<u32>,
    pub(super) targets: Vec<u32>,
}

impl Edges {
    #[inline]
    pub(crate) fn nodes(&self) -> usize {
        self.starts.len()
    }

    #[inline]
    pub(crate) fn of(&self, node: usize) -> &[u32] {
        let end = self.starts.get(node + 1).map_or(self.targets.len(), |&end| end as usize);
        &self.targets[self.starts[node] as usize..end]
    }

    pub(crate) fn of_mut(&mut self, node: usize) -> &mut [u32] {
        let (start, len) = (self.starts[node] as usize, self.of(node).len());
        &mut self.targets[start..start + len]
    }

    /// The nodes by level and then by index, given what each comes after. `None` if there is a cycle.
    pub(crate) fn sorted(&self) -> Option<Vec<NodeId>> {
        Some(sort(&levels(self).ok()?).0)
    }

    /// The same edges the other way, each list in ascending order.
    pub(crate) fn reversed(&self) -> Self {
        let mut starts = bucket_ends(&self.targets, self.nodes());
        let mut targets = vec![0; self.targets.len()];
        for node in (0..self.nodes()).rev() {
            for &target in self.of(node) {
                starts[target as usize] -= 1;
                targets[starts[target as usize] as usize] = node as u32;
            }
        }
        Self { starts, targets }
    }
}

impl<L: IntoIterator<Item = u32>> FromIterator<L> for Edges {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut edges = Self::default();
        for list in lists {
            edges.starts.push(u32::try_from(edges.targets.len()).expect("a graph has at most 2^32 edges"));
            edges.targets.extend(list);
        }
        edges
    }
}

/// Where each bucket would end if `keys` were sorted.
fn bucket_ends(keys: &[u32], buckets: usize) -> Vec<u32> {
    let mut ends = vec![0; buckets];
    keys.iter().for_each(|&key| ends[key as usize] += 1);
    let mut total = 0;
    for end in &mut ends {
        total += *end;
        *end = total;
    }
    ends
}

/// The level of a node that has none, or none yet.
const STUCK: u32 = u32::MAX;

/// One cycle, and the other nodes that can never start.
pub(super) struct Deadlock {
    pub(super) cycle: Vec<usize>,
    pub(super) stuck: Vec<usize>,
}

/// Each node's level, given what each comes after.
pub(super) fn levels(after: &Edges) -> Result<Vec<u32>, Deadlock> {
    let mut levels = vec![STUCK; after.nodes()];
    let level_of = |levels: &[u32], node| {
        after.of(node).iter().map(|&earlier| levels[earlier as usize].saturating_add(1)).max().unwrap_or(0)
    };
    // Most graphs are declared in an order that works, and need only this sweep.
    let mut complete = true;
    for node in 0..after.nodes() {
        levels[node] = level_of(&levels, node);
        complete &= levels[node] != STUCK;
    }
    if complete {
        return Ok(levels);
    }

    // Depth first, from the last node back, so that a graph declared in reverse needs no stack.
    let mut entered = vec![false; after.nodes()];
    let mut path = Vec::new();
    for root in (0..after.nodes()).rev() {
        path.push((root, 0));
        while let Some((node, looked_at)) = path.pop() {
            entered[node] = true;
            let unvisited = |&earlier: &u32| levels[earlier as usize] == STUCK && !entered[earlier as usize];
            match after.of(node)[looked_at..].iter().position(unvisited) {
                Some(offset) => {
                    let edge = looked_at + offset;
                    path.extend([(node, edge + 1), (after.of(node)[edge] as usize, 0)]);
                }
                None => levels[node] = level_of(&levels, node),
            }
        }
    }
    match levels.iter().position(|&level| level == STUCK) {
        None => Ok(levels),
        Some(first) => Err(deadlock(after, &levels, first)),
    }
}

/// Every stuck node comes after a stuck node, so following them from `first` must close a ring.
fn deadlock(after: &Edges, levels: &[u32], first: usize) -> Deadlock {
    let is_stuck = |node: &usize| levels[*node] == STUCK;
    let next = |node| after.of(node).iter().map(|&earlier| earlier as usize).find(is_stuck).unwrap_or(node);
    let mut seen = vec![false; levels.len()];
    let mut node = first;
    while !std::mem::replace(&mut seen[node], true) {
        node = next(node);
    }
    seen.fill(false);
    let mut cycle = Vec::new();
    while !std::mem::replace(&mut seen[node], true) {
        cycle.push(node);
        node = next(node);
    }
    Deadlock { cycle, stuck: (0..levels.len()).filter(is_stuck).filter(|&node| !seen[node]).collect() }
}

/// The nodes by level and then by index, and the bounds of each level among them.
pub(super) fn sort(levels: &[u32]) -> (Vec<NodeId>, Vec<u32>) {
    let depth = levels.iter().max().map_or(0, |&deepest| deepest as usize + 1);
    let mut bounds = bucket_ends(levels, depth + 1);
    let mut order = vec![NodeId(0); levels.len()];
    for (node, &level) in levels.iter().enumerate().rev() {
        bounds[level as usize] -= 1;
        order[bounds[level as usize] as usize] = NodeId(node as u32);
    }
    (order, bounds)
}
