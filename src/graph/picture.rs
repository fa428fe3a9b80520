//! A graph as a diagram.

use super::Graph;
use crate::diagram::{Diagram, Link, Look};
use crate::plan::PlanError;

impl<W> Graph<W> {
    /// A picture of the nodes, with an arrow to each from those that it comes after.
    ///
    /// # Errors
    ///
    /// As for [`plan`](Self::plan).
    pub fn diagram(&self) -> Result<Diagram, PlanError> {
        let ((after, _), mut diagram) = (self.outline.check()?, Diagram::new());
        for node in 0..after.nodes() {
            diagram.add(self.outline.names.label(node), Look::Plain, None);
            let mut earlier = after.of(node).to_vec();
            earlier.sort_unstable();
            earlier.dedup();
            earlier
                .into_iter()
                .for_each(|from| diagram.link(Link { from: from as usize, to: node, ..Link::default() }));
        }
        Ok(diagram)
    }
}
