//! Grids from petgraph graphs.

use petgraph::visit::{EdgeRef, IntoEdgeReferences, NodeCompactIndexable};

use super::{CellId, Edge, Grid, GridError};
use crate::Direction;

impl<D: Direction> Grid<D> {
    /// A grid in which node `n` of `graph` is cell `n`. Needs the `petgraph` feature.
    ///
    /// `direction_of` says where an edge's target lies from its source. The graph may have each edge one
    /// way or both ways.
    ///
    /// ```
    /// use cuetree_wfc::{CellId, Grid, Square};
    ///
    /// let rooms = petgraph::Graph::<(), Square>::from_edges([(0, 1, Square::East), (1, 2, Square::South)]);
    /// let grid = Grid::from_petgraph(&rooms, |edge| *edge.weight())?;
    /// assert_eq!(grid.neighbor(CellId(2), Square::North), Some(CellId(1)));
    /// # Ok::<(), cuetree_wfc::GridError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`with_cells`](Self::with_cells) and [`connect`](Self::connect).
    pub fn from_petgraph<G>(graph: G, mut direction_of: impl FnMut(G::EdgeRef) -> D) -> Result<Self, GridError>
    where
        G: IntoEdgeReferences + NodeCompactIndexable,
    {
        let mut grid = Self::with_cells(graph.node_count())?;
        let cell = |node| CellId(graph.to_index(node) as u32);
        for edge in graph.edge_references() {
            grid.add_edge(Edge { from: cell(edge.source()), direction: direction_of(edge), to: cell(edge.target()) })?;
        }
        let one_way: Vec<_> = grid.one_way_edges().collect();
        one_way.into_iter().try_for_each(|edge| grid.add_edge(edge.reversed()))?;
        Ok(grid)
    }
}
