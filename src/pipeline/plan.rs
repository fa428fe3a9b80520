//! A pipeline's order, and the reason for each part of it.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Deref;

use crate::plan::{NodeId, Plan};

/// Why one node waits for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// An `after` or a `before`, by name or by type.
    Declared,
    /// Both use the same data, at least one writes it, and nothing else put them in order.
    Conflict {
        /// The data's type.
        data: &'static str,
        /// Whether the earlier node writes it.
        from_writes: bool,
        /// Whether the later node does.
        to_writes: bool,
    },
}

/// `to` waits for `from`. [`Plan::name`] gives their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// The earlier node.
    pub from: NodeId,
    /// The later node.
    pub to: NodeId,
    /// Why.
    pub reason: Reason,
}

impl Edge {
    pub(super) fn new((from, to): (usize, usize), reason: Reason) -> Self {
        Self { from: NodeId::new(from), to: NodeId::new(to), reason }
    }
}

pub(super) fn shard_name(stage: &str, shard: usize) -> String {
    format!("{stage}[{shard}]")
}

/// The order of a pipeline's nodes, with one node for each shard.
///
/// It dereferences to a [`Plan`], whose order is the *plan order*. Ids count through the closures in
/// the order added, and then the systems by name. `Display` prints the levels and the conflicts.
///
/// ```
/// use cuetree::prelude::*;
///
/// let mut builder = Pipeline::<()>::builder();
/// builder.insert(0_u32);
/// builder.add("score", |score: &mut u32| *score += 1);
/// builder.add("hud", |score: &u32| println!("{score}"));
/// let pipeline = builder.build()?;
///
/// assert_eq!(pipeline.plan().levels(), [["score"], ["hud"]]);
/// assert_eq!(pipeline.plan().why("hud", "score").unwrap(), "`hud` reads `u32` after `score` writes it");
/// # Ok::<(), cuetree::pipeline::BuildError>(())
/// ```
#[derive(Clone, Debug)]
pub struct PipelinePlan {
    plan: Plan,
    edges: Vec<Edge>,
}

impl PipelinePlan {
    pub(super) fn new(plan: Plan, edges: Vec<Edge>) -> Self {
        Self { plan, edges }
    }

    /// Every edge, sorted by its later node and then by its earlier one.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The node with this name. A shard is called `name[0]` and so on.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.order_ids().iter().copied().find(|&node| self.name(node) == name)
    }

    /// The node with this name, or else all the shards that were added under it. In the order of their ids.
    fn find_all(&self, name: &str) -> Vec<NodeId> {
        let shards = |first: NodeId| {
            let is_shard = |&(node, shard): &(NodeId, usize)| self.name(node) == shard_name(name, shard);
            let later = (first.index()..self.order_ids().len()).map(NodeId::new);
            later.zip(0..).take_while(is_shard).map(|(node, _)| node).collect()
        };
        let whole = self.find(name).map(|node| vec![node]);
        whole.or_else(|| self.find(&shard_name(name, 0)).map(shards)).unwrap_or_default()
    }

    /// A shortest chain of edges that makes `to` wait for `from`, if there is one.
    pub fn path(&self, from: NodeId, to: NodeId) -> Option<Vec<Edge>> {
        self.path_between(&[from], &[to])
    }

    /// Both lists are sorted.
    fn path_between(&self, from: &[NodeId], to: &[NodeId]) -> Option<Vec<Edge>> {
        let mut onward: Vec<Option<Edge>> = vec![None; self.order_ids().len()];
        let mut frontier = VecDeque::from_iter(to.iter().copied());
        while let Some(node) = frontier.pop_front() {
            let first = self.edges.partition_point(|edge| edge.to < node);
            for &edge in self.edges[first..].iter().take_while(|edge| edge.to == node) {
                if from.binary_search(&edge.from).is_ok() {
                    return Some(std::iter::successors(Some(edge), |edge| onward[edge.to.index()]).collect());
                }
                if onward[edge.from.index()].is_none() && to.binary_search(&edge.from).is_err() {
                    onward[edge.from.index()] = Some(edge);
                    frontier.push_back(edge.from);
                }
            }
        }
        None
    }

    /// In words, why one of two nodes waits for the other: a line for each edge of the chain. The
    /// name of a sharded node, without a number, stands for any of its shards.
    ///
    /// `None` if they may run at the same time, or if one is not in the plan.
    pub fn why(&self, one: &str, other: &str) -> Option<String> {
        let (one, other) = (self.find_all(one), self.find_all(other));
        let path = self.path_between(&one, &other).or_else(|| self.path_between(&other, &one))?;
        Some(path.iter().map(|edge| self.describe(edge)).collect::<Vec<_>>().join("\n"))
    }

    fn describe(&self, edge: &Edge) -> String {
        let (from, to) = (self.name(edge.from), self.name(edge.to));
        let verb = |writes| if writes { "writes" } else { "reads" };
        match edge.reason {
            Reason::Declared => format!("`{to}` is declared to run after `{from}`"),
            Reason::Conflict { data, from_writes, to_writes } => {
                format!("`{to}` {} `{data}` after `{from}` {} it", verb(to_writes), verb(from_writes))
            }
        }
    }

    /// The name of the node at this place in the plan order.
    pub(super) fn name_at(&self, place: usize) -> &str {
        self.name(self.order_ids()[place])
    }
}

impl Deref for PipelinePlan {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        &self.plan
    }
}

impl fmt::Display for PipelinePlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, level) in self.levels().iter().enumerate() {
            writeln!(f, "level {number}: {}", level.join(", "))?;
        }
        let mut conflicts = self.edges.iter().filter(|edge| edge.reason != Reason::Declared);
        conflicts.try_for_each(|edge| writeln!(f, "{}", self.describe(edge)))
    }
}
