//! Graphs of cells, whose edges have directions.

mod error;
#[cfg(feature = "petgraph")]
mod import;
mod lattice;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub use error::GridError;
use lattice::Lattice;
pub use lattice::Wrap;

use crate::direction::{Direction, check_laws, index_of};
use crate::limits::MAX_CELLS;

/// A cell's number. Cells count from zero, in the order added, or row by row in a built-in grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(pub u32);

impl CellId {
    /// The number, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for CellId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cell {}", self.0)
    }
}

/// A neighbour or its absence, in half the space of an `Option<CellId>`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Link(u32);

impl Link {
    const NONE: Self = Self(u32::MAX);

    #[inline]
    pub(crate) fn new(cell: Option<CellId>) -> Self {
        cell.map_or(Self::NONE, |cell| Self(cell.0))
    }

    #[inline]
    pub(crate) fn get(self) -> Option<CellId> {
        (self != Self::NONE).then_some(CellId(self.0))
    }
}

/// Says that `to` lies in `direction` from `from`. Two neighbours have an edge each way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge<D> {
    /// The cell that it leaves.
    pub from: CellId,
    /// The side by which it leaves.
    pub direction: D,
    /// The neighbour on that side.
    pub to: CellId,
}

impl<D: Direction> Edge<D> {
    /// The way back.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self { from: self.to, direction: self.direction.opposite(), to: self.from }
    }
}

#[derive(Clone, Default)]
struct Names {
    by_cell: BTreeMap<CellId, Arc<str>>,
    cells: BTreeMap<Arc<str>, CellId>,
}

/// The cells of a map, each with at most one neighbour in each direction.
///
/// Start from [`square`](Grid::square), [`hex`](Grid::hex), [`triangle`](Grid::triangle),
/// [`cube`](Grid::cube) or [`new`](Grid::new); any of them can be changed. Clones share their storage.
///
/// ```
/// use cuetree_wfc::{Grid, Square, Wrap};
///
/// let mut grid = Grid::square(4, 3, Wrap::X)?;
/// let corner = grid.cell_at([0, 0, 0]).unwrap();
/// assert_eq!(grid.neighbor(corner, Square::West), grid.cell_at([3, 0, 0]));
/// assert_eq!(grid.neighbor(corner, Square::North), None);
///
/// let porch = grid.add_cell()?;
/// grid.set_name(porch, "porch")?;
/// grid.connect(corner, Square::North, porch)?;
/// assert_eq!(grid.neighbor(corner, Square::North), grid.cell_named("porch"));
/// # Ok::<(), cuetree_wfc::GridError>(())
/// ```
#[derive(Clone)]
pub struct Grid<D> {
    cells: u32,
    lattice: Option<Lattice<D>>,
    /// A slot for each cell and direction. A built-in grid has none until it is changed.
    table: Option<Arc<Vec<Link>>>,
    /// How many edges lack a way back, so that a sound grid is validated without a search.
    one_way_edges: usize,
    names: Arc<Names>,
}

fn checked_count(cells: u128) -> Result<u32, GridError> {
    if cells <= MAX_CELLS as u128 { Ok(cells as u32) } else { Err(GridError::TooManyCells { cells }) }
}

/// Building.
impl<D: Direction> Grid<D> {
    /// A grid with no cells.
    ///
    /// # Errors
    ///
    /// [`GridError::Direction`].
    pub fn new() -> Result<Self, GridError> {
        Self::with_cells(0)
    }

    /// A grid of `cells` cells and no edges.
    ///
    /// # Errors
    ///
    /// [`GridError::TooManyCells`] or [`GridError::Direction`].
    pub fn with_cells(cells: usize) -> Result<Self, GridError> {
        check_laws::<D>()?;
        let cells = checked_count(cells as u128)?;
        Ok(Self { cells, lattice: None, table: None, one_way_edges: 0, names: Arc::default() })
    }

    /// Adds a cell that has no edges.
    ///
    /// # Errors
    ///
    /// [`GridError::TooManyCells`].
    pub fn add_cell(&mut self) -> Result<CellId, GridError> {
        let cell = CellId(self.cells);
        self.cells = checked_count(u128::from(self.cells) + 1)?;
        if let Some(table) = &mut self.table {
            Arc::make_mut(table).extend(D::ALL.iter().map(|_| Link::NONE));
        }
        Ok(cell)
    }

    /// Makes `to` the neighbour of `from` in `direction`, with an edge each way.
    ///
    /// # Errors
    ///
    /// [`GridError::UnknownCell`], [`GridError::SelfLoop`] or [`GridError::SecondEdge`].
    pub fn connect(&mut self, from: CellId, direction: D, to: CellId) -> Result<(), GridError> {
        let edge = Edge { from, direction, to };
        self.check_new(edge)?;
        self.add_edge(edge.reversed())?;
        self.add_edge(edge)
    }

    /// Adds one edge, for data that lists both ways. The grid is not valid until the way back is added too.
    ///
    /// # Errors
    ///
    /// As for [`connect`](Self::connect).
    pub fn add_edge(&mut self, edge: Edge<D>) -> Result<(), GridError> {
        self.check_new(edge)?;
        *self.slot(edge.from, edge.direction) = Link::new(Some(edge.to));
        self.one_way_edges =
            if self.has_edge(edge.reversed()) { self.one_way_edges - 1 } else { self.one_way_edges + 1 };
        Ok(())
    }

    /// Removes the edge from `from` in `direction` and its way back. Returns the former neighbour.
    pub fn disconnect(&mut self, from: CellId, direction: D) -> Option<CellId> {
        let to = self.neighbor(from, direction)?;
        if self.has_edge(Edge { from, direction, to }.reversed()) {
            *self.slot(to, direction.opposite()) = Link::NONE;
        } else {
            self.one_way_edges -= 1;
        }
        *self.slot(from, direction) = Link::NONE;
        Some(to)
    }

    /// Names a cell, in place of any name that it had.
    ///
    /// # Errors
    ///
    /// [`GridError::UnknownCell`] or [`GridError::NameTaken`].
    pub fn set_name(&mut self, cell: CellId, name: &str) -> Result<(), GridError> {
        self.check_cell(cell)?;
        if let Some(owner) = self.cell_named(name).filter(|&owner| owner != cell) {
            return Err(GridError::NameTaken { name: name.to_owned(), cell: owner });
        }
        let (names, name) = (Arc::make_mut(&mut self.names), Arc::<str>::from(name));
        if let Some(former) = names.by_cell.insert(cell, name.clone()) {
            names.cells.remove(&former);
        }
        names.cells.insert(name, cell);
        Ok(())
    }

    /// Checks that every edge has a way back. All other faults are refused as they are made.
    ///
    /// # Errors
    ///
    /// [`GridError::NoWayBack`], for the first such edge.
    pub fn validate(&self) -> Result<(), GridError> {
        match self.one_way_edges().next() {
            Some(Edge { from, direction, to }) => Err(GridError::NoWayBack { from, direction: direction.name(), to }),
            None => Ok(()),
        }
    }

    fn one_way_edges(&self) -> impl Iterator<Item = Edge<D>> {
        self.edges().filter(|edge| !self.has_edge(edge.reversed())).take(self.one_way_edges)
    }

    pub(crate) fn check_cell(&self, cell: CellId) -> Result<(), GridError> {
        if cell.0 < self.cells { Ok(()) } else { Err(GridError::UnknownCell { cell, cells: self.cell_count() }) }
    }

    fn check_new(&self, Edge { from, direction, to }: Edge<D>) -> Result<(), GridError> {
        self.check_cell(from)?;
        self.check_cell(to)?;
        if from == to {
            return Err(GridError::SelfLoop { cell: from, direction: direction.name() });
        }
        match self.neighbor(from, direction) {
            Some(neighbor) => Err(GridError::SecondEdge { cell: from, direction: direction.name(), neighbor }),
            None => Ok(()),
        }
    }

    fn slot(&mut self, cell: CellId, direction: D) -> &mut Link {
        let table =
            self.table.take().unwrap_or_else(|| Arc::new(self.cells().flat_map(|cell| self.links(cell)).collect()));
        &mut Arc::make_mut(self.table.insert(table))[cell.index() * D::ALL.len() + index_of(direction)]
    }
}

/// Looking things up. A cell that is not in the grid has no neighbours, name or position.
impl<D: Direction> Grid<D> {
    /// The number of cells.
    pub fn cell_count(&self) -> usize {
        self.cells as usize
    }

    /// The number of edges, of which two neighbours have two. This counts them.
    pub fn edge_count(&self) -> usize {
        self.edges().count()
    }

    /// Every cell, in order.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = CellId> + use<D> {
        (0..self.cells).map(CellId)
    }

    /// The cell in `direction` from `cell`, in constant time.
    pub fn neighbor(&self, cell: CellId, direction: D) -> Option<CellId> {
        self.check_cell(cell).ok()?;
        match &self.table {
            Some(table) => table[cell.index() * D::ALL.len() + index_of(direction)].get(),
            None => self.lattice?.neighbor(self.position(cell)?, direction),
        }
    }

    /// The cell's neighbours in the order of [`Direction::ALL`].
    #[inline]
    pub(crate) fn links(&self, cell: CellId) -> impl Iterator<Item = Link> {
        // The position costs two divisions, so it is found once for all directions.
        let place = self.lattice.filter(|_| self.table.is_none()).zip(self.position(cell));
        D::ALL.iter().map(move |&direction| match place {
            Some((lattice, position)) => Link::new(lattice.neighbor(position, direction)),
            None => Link::new(self.neighbor(cell, direction)),
        })
    }

    /// Every edge, by cell and then by direction.
    pub fn edges(&self) -> impl Iterator<Item = Edge<D>> {
        self.cells().flat_map(|cell| self.edges_from(cell))
    }

    /// The edges that leave `from`.
    pub fn edges_from(&self, from: CellId) -> impl Iterator<Item = Edge<D>> {
        let sides = D::ALL.iter().zip(self.links(from));
        sides.filter_map(move |(&direction, link)| Some(Edge { from, direction, to: link.get()? }))
    }

    /// The edges from `from` to `to`. A wrapped grid that is one or two cells wide has several.
    pub fn edges_between(&self, from: CellId, to: CellId) -> impl Iterator<Item = Edge<D>> {
        self.edges_from(from).filter(move |edge| edge.to == to)
    }

    /// Whether the grid has this edge.
    pub fn has_edge(&self, edge: Edge<D>) -> bool {
        self.neighbor(edge.from, edge.direction) == Some(edge.to)
    }

    /// The name given by [`set_name`](Self::set_name).
    pub fn name(&self, cell: CellId) -> Option<&str> {
        self.names.by_cell.get(&cell).map(|name| &**name)
    }

    /// The cell that has this name.
    pub fn cell_named(&self, name: &str) -> Option<CellId> {
        self.names.cells.get(name).copied()
    }

    /// The columns, rows and layers of a built-in grid. A flat one has one layer.
    pub fn size(&self) -> Option<[u32; 3]> {
        Some(self.lattice?.size)
    }

    /// The cell of a built-in grid at a column, row and layer.
    pub fn cell_at(&self, position: [u32; 3]) -> Option<CellId> {
        self.lattice?.cell_at(position)
    }

    /// The column, row and layer of a cell of a built-in grid.
    pub fn position(&self, cell: CellId) -> Option<[u32; 3]> {
        self.lattice?.position(cell)
    }

    /// The cell as a user would look for it.
    pub(crate) fn describe(&self, cell: CellId) -> String {
        match (self.name(cell), self.position(cell).zip(self.size())) {
            (Some(name), _) => format!("cell `{name}`"),
            (None, Some(([x, y, _], [_, _, 1]))) => format!("the cell at x={x} y={y}"),
            (None, Some(([x, y, z], _))) => format!("the cell at x={x} y={y} z={z}"),
            (None, None) => cell.to_string(),
        }
    }
}

impl<D: Direction> fmt::Debug for Grid<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid").field("cells", &self.cells).field("size", &self.size()).finish_non_exhaustive()
    }
}
