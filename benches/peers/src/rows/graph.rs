//! Row 8: build a graph and put it in order. Each node follows three random ones among the
//! thousand before it.
//!
//! Both sides are told the size beforehand, and neither is timed while it drops.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use cuetree::prelude::*;
use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use super::busy::act;
use super::grouped;
use crate::harness::{Case, Contender, Stopwatch, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{CUETREE, LIBRARIES};
use crate::world::{World, seeded};

const NODES: [u32; 2] = [10_000, 1_000_000];
const FAN_IN: usize = 3;
const REACH: u32 = 1_000;

const STD_MAP: &str = "petgraph, std HashMap";

pub fn cases() -> Vec<Case> {
    NODES.into_iter().flat_map(cases_of).collect()
}

fn cases_of(nodes: u32) -> [Case; 2] {
    let twice = || Target::Time(CUETREE, Goal::Faster(2.0), LIBRARIES);
    let case = |variant, contenders, targets| Case {
        title: format!("graph by {variant}, {} nodes", grouped(nodes)),
        slots: nodes,
        unit: Unit::ms("graph", 1),
        contenders,
        targets,
        count_heap: false,
    };
    let cue = |sample| contender(CUETREE, CUETREE, sample);
    let peer = |name, sample: Sample| contender(LIBRARIES, name, sample);
    let by_index = vec![cue(cue_by_index), peer("petgraph", petgraph_by_index)];
    let by_name = vec![
        cue(cue_by_name),
        peer(STD_MAP, petgraph_by_name::<RandomState>),
        peer("petgraph, foldhash HashMap", petgraph_by_name::<foldhash::fast::RandomState>),
    ];
    let against_std = Target::Time(CUETREE, Goal::Unset, STD_MAP);
    [case("index", by_index, vec![twice()]), case("name", by_name, vec![twice(), against_std])]
}

/// Builds and plans on the clock, and returns the nodes in their planned order.
type Sample = fn(&Input, &mut Stopwatch) -> Vec<usize>;

fn contender(group: &'static str, name: &str, sample: Sample) -> Contender {
    Contender::new(group, name, move |mut world| {
        let input = Input::new(world.slots.len() as u32);
        move |watch: &mut Stopwatch| input.checksum(&mut world, &sample(&input, watch))
    })
}

struct Input {
    names: Vec<String>,
    /// Distinct, so that neither side meets a repeated edge. The first nodes have none.
    after: Vec<Option<[u32; FAN_IN]>>,
}

impl Input {
    fn new(nodes: u32) -> Self {
        let mut random = seeded();
        let mut earlier = |node: u32| loop {
            let picks: [u32; FAN_IN] = std::array::from_fn(|_| random.u32(node.saturating_sub(REACH)..node));
            if (1..FAN_IN).all(|i| !picks[..i].contains(&picks[i])) {
                break picks;
            }
        };
        let after = (0..nodes).map(|node| (node as usize >= FAN_IN).then(|| earlier(node)));
        Self { after: after.collect(), names: (0..nodes).map(|node| format!("task-{node}")).collect() }
    }

    fn nodes(&self) -> usize {
        self.after.len()
    }

    fn edges(&self) -> usize {
        self.nodes() * FAN_IN
    }

    fn after(&self, node: usize) -> impl Iterator<Item = usize> {
        let earlier = self.after[node].as_ref().map_or(&[][..], |nodes| nodes);
        earlier.iter().map(|&node| node as usize)
    }

    /// Writes each node's depth, which comes out the same for every valid order and only those.
    fn checksum(&self, world: &mut World, order: &[usize]) -> u64 {
        const UNSEEN: u32 = u32::MAX;
        world.slots.fill(UNSEEN);
        for &node in order {
            let depths = self.after(node).map(|earlier| world.slots[earlier]);
            world.slots[node] = depths.max().unwrap_or(0).saturating_add(1);
        }
        world.checksum()
    }
}

fn cue_plan(input: &Input, watch: &mut Stopwatch, fill: impl FnOnce(&mut Graph<World>)) -> Vec<usize> {
    let mut graph = watch.time(|| Graph::with_capacity(input.nodes(), input.edges()));
    watch.time(|| fill(&mut graph));
    let plan = watch.time(|| graph.plan().expect("edges only point back"));
    plan.order_ids().iter().map(|id| id.index()).collect()
}

fn cue_by_index(input: &Input, watch: &mut Stopwatch) -> Vec<usize> {
    let mut ids = Vec::with_capacity(input.nodes());
    cue_plan(input, watch, |graph| {
        for node in 0..input.nodes() {
            let after = input.after(node).map(|earlier| ids[earlier]);
            let id = graph.add_unnamed(act::<0>(node as u32)).after(after).id();
            ids.push(id);
        }
    })
}

fn cue_by_name(input: &Input, watch: &mut Stopwatch) -> Vec<usize> {
    cue_plan(input, watch, |graph| {
        for (node, name) in input.names.iter().enumerate() {
            let after = input.after(node).map(|node| input.names[node].as_str());
            graph.add(name.as_str(), act::<0>(node as u32)).after(after);
        }
    })
}

/// A node's weight is the slot that cuetree's act captures.
fn petgraph_plan(input: &Input, watch: &mut Stopwatch, fill: impl FnOnce(&mut DiGraph<u32, ()>)) -> Vec<usize> {
    let mut graph = watch.time(|| DiGraph::with_capacity(input.nodes(), input.edges()));
    watch.time(|| fill(&mut graph));
    let order = watch.time(|| toposort(&graph, None).expect("edges only point back"));
    order.into_iter().map(NodeIndex::index).collect()
}

fn petgraph_by_index(input: &Input, watch: &mut Stopwatch) -> Vec<usize> {
    petgraph_plan(input, watch, |graph| {
        for node in 0..input.nodes() {
            let id = graph.add_node(node as u32);
            for earlier in input.after(node) {
                graph.add_edge(NodeIndex::new(earlier), id, ());
            }
        }
    })
}

/// The map borrows the names, and relies on a node being declared before it is named.
fn petgraph_by_name<H: BuildHasher + Default>(input: &Input, watch: &mut Stopwatch) -> Vec<usize> {
    let mut ids = watch.time(|| HashMap::with_capacity_and_hasher(input.nodes(), H::default()));
    petgraph_plan(input, watch, |graph| {
        for (node, name) in input.names.iter().enumerate() {
            let id = graph.add_node(node as u32);
            ids.insert(name.as_str(), id);
            for earlier in input.after(node) {
                graph.add_edge(ids[input.names[earlier].as_str()], id, ());
            }
        }
    })
}
