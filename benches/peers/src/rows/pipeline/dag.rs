//! The graphs, and the work that their nodes do.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use cuetree::prelude::*;

use crate::world::seeded;

/// Nodes are numbered so that each comes after lower numbers only.
#[derive(Clone)]
pub struct Dag {
    pub title: String,
    pub after: Vec<Vec<usize>>,
    /// In nanoseconds.
    pub costs: Vec<u64>,
}

impl Dag {
    fn of_empty_nodes(title: &str, after: Vec<Vec<usize>>) -> Self {
        Self { title: title.to_owned(), costs: vec![0; after.len()], after }
    }

    pub fn wavefront() -> Self {
        const SIDE: usize = 32;
        let after = |node: usize| node.checked_sub(SIDE).into_iter().chain((node % SIDE > 0).then(|| node - 1));
        Self::of_empty_nodes("32x32 wavefront", (0..SIDE * SIDE).map(|node| after(node).collect()).collect())
    }

    /// 20 layers of 50. Each node follows three random ones of the layer before.
    pub fn layered() -> Self {
        const WIDTH: usize = 50;
        let mut random = seeded();
        let after = |node: usize| match node / WIDTH * WIDTH {
            0 => Vec::new(),
            layer => random.choose_multiple(layer - WIDTH..layer, 3),
        };
        Self::of_empty_nodes("1,000 layered nodes", (0..1000).map(after).collect())
    }

    /// Input; AI and physics; animation, particles and audio; rendering.
    pub fn frame() -> Self {
        Self::of_empty_nodes("7-node frame", vec![vec![], vec![0], vec![0], vec![1, 2], vec![2], vec![2], vec![3, 4]])
    }

    pub fn chain() -> Self {
        let after = (0..1000).map(|node: usize| node.checked_sub(1).into_iter().collect());
        Self::of_empty_nodes("chain of 1,000", after.collect())
    }

    pub fn with_cost(self, micros: u64) -> Self {
        Self { title: format!("{}, {micros} µs each", self.title), costs: vec![micros * 1000; self.len()], ..self }
    }

    /// Reads lines of `name<TAB>cost in µs<TAB>predecessors`. `None` if the graph has a cycle.
    pub fn read(path: &Path) -> Result<Option<Self>, Box<dyn std::error::Error>> {
        let text = std::fs::read_to_string(path)?;
        let (mut graph, mut lines) = (Graph::<()>::new(), HashMap::new());
        for line in text.lines() {
            let [name, cost, after] = line.split('\t').collect::<Vec<_>>()[..] else {
                return Err(format!("`{line}` does not have three fields").into());
            };
            let after: Vec<_> = after.split_terminator(',').collect();
            graph.add(name, nothing()).after(&after);
            lines.insert(name, (cost.parse::<u64>()? * 1000, after));
        }
        let plan = match graph.plan() {
            Err(PlanError::Cycle { .. }) => return Ok(None),
            plan => plan?,
        };
        let order = plan.order();
        let numbers: HashMap<_, _> = order.iter().copied().zip(0..).collect();
        Ok(Some(Self {
            title: path.file_stem().unwrap_or_default().display().to_string(),
            after: order.iter().map(|name| lines[name].1.iter().map(|name| numbers[name]).collect()).collect(),
            costs: order.iter().map(|name| lines[name].0).collect(),
        }))
    }

    pub fn len(&self) -> usize {
        self.after.len()
    }

    pub fn successors(&self) -> Vec<Vec<u32>> {
        let mut next = vec![Vec::new(); self.len()];
        for (node, after) in (0..).zip(&self.after) {
            after.iter().for_each(|&earlier| next[earlier].push(node));
        }
        next
    }

    /// For each node, the heaviest path that ends with it.
    pub fn depths(&self, weight: impl Fn(usize) -> u64) -> Vec<u64> {
        let mut depths: Vec<u64> = Vec::new();
        for (node, after) in self.after.iter().enumerate() {
            depths.push(weight(node) + after.iter().map(|&earlier| depths[earlier]).max().unwrap_or(0));
        }
        depths
    }

    pub fn work(&self) -> u64 {
        self.costs.iter().sum()
    }

    /// No schedule is shorter: the greater of each thread's share and the critical path.
    pub fn bound(&self, threads: usize) -> u64 {
        self.depths(|node| self.costs[node]).into_iter().fold(self.work() / threads as u64, u64::max)
    }
}

#[repr(align(64))]
struct Slot {
    cost: Duration,
    value: AtomicU64,
}

/// What every contender's nodes do: spin for their cost, and count the run in a slot of their own.
pub struct Workload {
    pub dag: Dag,
    slots: Vec<Slot>,
    /// In a checked frame, which is not timed, a node also adds its predecessors' slots.
    is_checked: AtomicBool,
}

impl Workload {
    pub fn leak(dag: Dag) -> &'static Self {
        let slot = |&cost| Slot { cost: Duration::from_nanos(cost), value: AtomicU64::new(0) };
        Box::leak(Box::new(Self { slots: dag.costs.iter().map(slot).collect(), dag, is_checked: false.into() }))
    }

    #[inline]
    pub fn run(&self, node: usize) {
        let slot = &self.slots[node];
        if !slot.cost.is_zero() {
            spin(slot.cost);
        }
        let gain = if self.is_checked.load(Relaxed) { self.inputs(node) } else { 1 };
        slot.value.store(slot.value.load(Relaxed).wrapping_add(gain), Relaxed);
    }

    #[cold]
    fn inputs(&self, node: usize) -> u64 {
        self.dag.after[node].iter().map(|&earlier| self.slots[earlier].value.load(Relaxed)).fold(1, u64::wrapping_add)
    }

    /// Runs a frame in which a wrong order changes the checksum.
    pub fn check(&self, frame: impl FnOnce()) {
        self.is_checked.store(true, Relaxed);
        frame();
        self.is_checked.store(false, Relaxed);
    }

    pub fn checksum(&self) -> u64 {
        self.slots.iter().fold(0, |sum, slot| sum.wrapping_mul(31).wrapping_add(slot.value.load(Relaxed)))
    }
}

#[inline(never)]
fn spin(cost: Duration) {
    let end = Instant::now() + cost;
    while Instant::now() < end {}
}
