//! A pipeline as a diagram.

use std::collections::HashSet;

use super::{Pipeline, Reason};
use crate::diagram::{Diagram, Link, Look};
use crate::plan::NodeId;
use crate::text::short_type_name;

impl<W> Pipeline<W> {
    /// A picture of the plan. The shards of a node share a frame, an edge that a conflict added is dashed
    /// and names the data, and the [critical path](Self::critical_path) is red.
    pub fn diagram(&self) -> Diagram {
        let (order, mut diagram) = (self.plan.order_ids(), Diagram::new());
        let mut shards = vec![(0, 1); order.len()];
        order.iter().zip(self.engine.shards()).for_each(|(node, &shard)| shards[node.index()] = shard);
        let mut on_path = vec![None; order.len()];
        self.engine.critical_path().zip(0_usize..).for_each(|(place, step)| on_path[order[place].index()] = Some(step));

        let (mut figures, mut frame) = (Vec::new(), None);
        for (node, &(shard, count)) in shards.iter().enumerate() {
            let name = self.plan.name(NodeId::new(node));
            if shard == 0 {
                let stage = name.strip_suffix("[0]").filter(|_| count > 1);
                frame = stage.map(|stage| diagram.add(stage, Look::Frame, None));
            }
            let look = if on_path[node].is_some() { Look::Critical } else { Look::Plain };
            figures.push(diagram.add(frame.map_or_else(|| name.to_owned(), |_| format!("shard {shard}")), look, frame));
        }

        let mut labelled = HashSet::new();
        for edge in self.plan.edges() {
            let (from, to) = (edge.from.index(), edge.to.index());
            let stages = [from, to].map(|node| node - shards[node].0 as usize);
            // The other shards have the same reason.
            let label = match edge.reason {
                Reason::Conflict { data, .. } if labelled.insert((stages, data)) => short_type_name(data),
                _ => String::new(),
            };
            let is_critical = on_path[from].is_some_and(|step| on_path[to] == Some(step + 1));
            let is_dashed = edge.reason != Reason::Declared;
            diagram.link(Link { from: figures[from], to: figures[to], label, is_dashed, is_critical });
        }
        diagram
    }
}
