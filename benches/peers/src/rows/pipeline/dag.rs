//! The graphs, and the work that their nodes do.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;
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
        let left = |node: usize| (!node.is_multiple_of(SIDE)).then(|| node - 1);
        let after = |node: usize| node.checked_sub(SIDE).into_iter().chain(left(node));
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

/// The runs on one thread.
#[derive(Default)]
#[repr(align(128))]
struct Runs(AtomicU64);

/// What every contender's nodes do: spin for their cost, and count the run. The count is the
/// thread's own, so that a node costs the same on any thread, as the bound assumes.
pub struct Workload {
    pub dag: Dag,
    /// In a checked frame, which is not timed, each node also adds up its predecessors' values.
    is_checked: AtomicBool,
    values: Vec<AtomicU64>,
    runs: Mutex<Vec<&'static Runs>>,
}

thread_local! {
    /// The workload that this thread last ran, and its count there.
    static RUNS: Cell<Option<(&'static Workload, &'static Runs)>> = const { Cell::new(None) };
}

impl Workload {
    pub fn leak(dag: Dag) -> &'static Self {
        let values = dag.costs.iter().map(|_| AtomicU64::new(0)).collect();
        Box::leak(Box::new(Self { dag, is_checked: false.into(), values, runs: Mutex::default() }))
    }

    /// A real graph's nodes are of many types, so no contender gets to inline them all into one loop.
    pub fn boxed_nodes(&'static self) -> Vec<Box<dyn Fn() + Send + Sync>> {
        std::hint::black_box((0..self.dag.len()).map(|node| Box::new(move || self.run(node)) as _).collect())
    }

    #[inline]
    pub fn run(&'static self, node: usize) {
        // `get` was inlined for some contenders and not for others; `try_with` is for all.
        match RUNS.try_with(Cell::get).ok().flatten() {
            Some((work, runs)) if std::ptr::eq(work, self) => runs.0.store(runs.0.load(Relaxed) + 1, Relaxed),
            _ => return self.run_on_new_thread(node),
        }
        if self.is_checked.load(Relaxed) || self.dag.costs[node] > 0 {
            self.toil(node);
        }
    }

    #[cold]
    fn run_on_new_thread(&'static self, node: usize) {
        let runs = Box::leak(Box::default());
        self.runs.lock().expect("no node panics").push(runs);
        RUNS.set(Some((self, runs)));
        self.run(node);
    }

    #[inline(never)]
    fn toil(&self, node: usize) {
        let end = Instant::now() + Duration::from_nanos(self.dag.costs[node]);
        while Instant::now() < end {}
        if self.is_checked.load(Relaxed) {
            let inputs = self.dag.after[node].iter().map(|&earlier| self.values[earlier].load(Relaxed));
            self.values[node].store(inputs.fold(1, u64::wrapping_add), Relaxed);
        }
    }

    /// Runs a frame in which a wrong order changes the checksum.
    pub fn check(&self, frame: impl FnOnce()) {
        self.is_checked.store(true, Relaxed);
        frame();
        self.is_checked.store(false, Relaxed);
    }

    pub fn checksum(&self) -> u64 {
        let runs = self.runs.lock().expect("no node panics").iter().map(|runs| runs.0.load(Relaxed)).sum();
        self.values.iter().fold(runs, |sum: u64, value| sum.wrapping_mul(31).wrapping_add(value.load(Relaxed)))
    }
}
