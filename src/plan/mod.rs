//! Planning a graph of named nodes: who comes after whom, in what levels, or why there is no order.

mod error;
mod levels;
mod outline;

use std::fmt;

pub use error::PlanError;
pub(crate) use levels::Edges;
pub use outline::NodeRef;
pub(crate) use outline::{Names, Outline};

/// A node of one graph. Ids count up from zero in the order added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    pub(crate) fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// How many nodes were added before this one.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The order of a graph's nodes.
///
/// Level 0 holds the nodes with no dependencies, and each later level those whose dependencies are
/// all in earlier ones. Within a level, nodes stand in the order added. A node that has no name
/// appears as `""`.
#[derive(Clone)]
pub struct Plan {
    names: Names,
    order: Vec<NodeId>,
    /// Where in `order` each level starts, and last its length.
    bounds: Vec<u32>,
}

impl Plan {
    /// Every node's name, level by level.
    pub fn order(&self) -> Vec<&str> {
        self.named(&self.order)
    }

    /// The names in each level.
    pub fn levels(&self) -> Vec<Vec<&str>> {
        self.level_ids().map(|level| self.named(level)).collect()
    }

    /// The size of the largest level.
    pub fn max_parallelism(&self) -> usize {
        self.level_ids().map(<[NodeId]>::len).max().unwrap_or(0)
    }

    /// As [`order`](Self::order), by id.
    pub fn order_ids(&self) -> &[NodeId] {
        &self.order
    }

    /// As [`levels`](Self::levels), by id.
    pub fn level_ids(&self) -> impl ExactSizeIterator<Item = &[NodeId]> {
        self.bounds.windows(2).map(|level| &self.order[level[0] as usize..level[1] as usize])
    }

    /// The name of one node.
    pub fn name(&self, node: NodeId) -> &str {
        self.names.get(node.index())
    }

    fn named(&self, nodes: &[NodeId]) -> Vec<&str> {
        nodes.iter().map(|&node| self.name(node)).collect()
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("levels", &self.levels()).finish()
    }
}
