//! Acts with dependencies between them.

mod nodes;
mod picture;

use std::fmt;
use std::rc::Rc;

use self::nodes::Nodes;
use crate::act::{Act, BoxAct, Cx, Ends, Fork, Persist, Persisted, Progress, Step, Walk, clone_in_place};
use crate::error::Error;
use crate::plan::{Edges, Names, NodeId, NodeRef, Outline, Plan, PlanError};
use crate::store::{IndexSet, WideSet};

/// Named acts, each to run after some others. They can be added in any order.
///
/// Once built, it is an act. A node starts the instant its own dependencies are done, and ties go in
/// the order added. If a node fails, the running ones are cancelled, last to first, and the graph
/// fails with the node's name in the error's path. An empty graph is done at once.
///
/// ```
/// use cuetree::prelude::*;
///
/// let step = |name| call(move |log: &mut Vec<&str>| log.push(name));
/// let mut graph = Graph::new();
/// graph.add("level", step("level")).after(["textures", "sounds"]);
/// graph.add("textures", step("textures"));
/// graph.add("sounds", step("sounds"));
/// assert_eq!(graph.plan()?.levels(), [vec!["textures", "sounds"], vec!["level"]]);
///
/// let (mut scheduler, mut log) = (Scheduler::new(), Vec::new());
/// scheduler.spawn(graph.build()?);
/// scheduler.tick(&mut log, Duration::ZERO)?;
/// assert_eq!(log, ["textures", "sounds", "level"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Graph<W: 'static> {
    outline: Outline,
    acts: Vec<BoxAct<W>>,
    limit: usize,
}

/// The node that was just added to a [`Graph`].
#[derive(Debug)]
pub struct NewNode<'a> {
    outline: &'a mut Outline,
    id: NodeId,
}

impl NewNode<'_> {
    /// Makes the node wait for these others, given by name or by [`NodeId`].
    #[inline]
    pub fn after(self, dependencies: impl IntoIterator<Item: NodeRef>) -> Self {
        dependencies.into_iter().for_each(|dependency| self.outline.after(&dependency));
        self
    }

    /// The node's id.
    #[inline]
    pub fn id(&self) -> NodeId {
        self.id
    }
}

impl<W> Graph<W> {
    /// An empty graph.
    pub fn new() -> Self {
        Self::with_capacity(0, 0)
    }

    /// An empty graph with room for this many nodes and edges.
    pub fn with_capacity(nodes: usize, edges: usize) -> Self {
        Self { outline: Outline::with_capacity(nodes, edges), acts: Vec::with_capacity(nodes), limit: usize::MAX }
    }

    /// Adds a node.
    #[inline]
    pub fn add(&mut self, name: impl AsRef<str>, act: impl Act<W>) -> NewNode<'_> {
        self.acts.push(BoxAct::new(act));
        NewNode { id: self.outline.add(name.as_ref()), outline: &mut self.outline }
    }

    /// Adds a node that others refer to by its [`id`](NewNode::id). Errors call it `#` and its index.
    #[inline]
    pub fn add_unnamed(&mut self, act: impl Act<W>) -> NewNode<'_> {
        self.acts.push(BoxAct::new(act));
        NewNode { id: self.outline.add_unnamed(), outline: &mut self.outline }
    }

    /// Lets at most `nodes` run at once, counting those that wait. The rest start in the order added.
    ///
    /// # Panics
    ///
    /// If `nodes` is zero.
    pub fn limit(&mut self, nodes: usize) -> &mut Self {
        assert!(nodes > 0, "a graph that may run no node could never finish");
        self.limit = nodes;
        self
    }

    /// The order and the levels of the nodes.
    ///
    /// # Errors
    ///
    /// If two nodes have one name, a dependency is unknown, or there is a cycle.
    pub fn plan(&self) -> Result<Plan, PlanError> {
        self.outline.plan()
    }

    /// The graph as an act. Its copies share the edges.
    ///
    /// # Errors
    ///
    /// As for [`plan`](Self::plan).
    pub fn build(self) -> Result<impl Act<W>, PlanError> {
        let (after, _) = self.outline.check()?;
        let missing: Vec<_> = (0..after.nodes()).map(|node| after.of(node).len() as u32).collect();
        let dependents = after.reversed();
        drop(after);
        let mut gate = Gate { missing, ready: WideSet::default(), free_places: self.limit };
        (0..self.acts.len()).filter(|&node| gate.missing[node] == 0).for_each(|node| gate.ready.insert(node));
        let shape = Rc::new(Shape { dependents, names: self.outline.names });
        let mut nodes = Fork::idle(Nodes { acts: self.acts, shape: shape.clone() });
        gate.start_ready(nodes.owed());
        Ok(Running { nodes, gate, shape })
    }
}

impl<W> Default for Graph<W> {
    fn default() -> Self {
        Self::new()
    }
}

impl<W> Clone for Graph<W> {
    fn clone(&self) -> Self {
        Self { outline: self.outline.clone(), acts: self.acts.clone(), limit: self.limit }
    }
}

impl<W> fmt::Debug for Graph<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("nodes", &self.acts.len()).finish_non_exhaustive()
    }
}

struct Shape {
    dependents: Edges,
    names: Names,
}

/// Decides which nodes may start.
struct Gate {
    /// For each node, how many of its dependencies are not done.
    missing: Vec<u32>,
    /// Nodes that only the limit holds back.
    ready: WideSet,
    free_places: usize,
}
clone_in_place!([] Gate { missing, ready, free_places });

impl Gate {
    fn holds_back(&self, node: usize) -> bool {
        self.missing[node] > 0 || self.ready.contains(node)
    }

    fn start_ready(&mut self, owed: &mut WideSet) {
        while self.free_places > 0
            && let Some(node) = self.ready.first_from(0)
        {
            self.ready.remove(node);
            self.free_places -= 1;
            owed.insert(node);
        }
    }

    fn node_done(&mut self, dependents: &[u32], owed: &mut WideSet) {
        self.free_places += 1;
        for &dependent in dependents {
            self.missing[dependent as usize] -= 1;
            if self.missing[dependent as usize] == 0 {
                self.ready.insert(dependent as usize);
            }
        }
        self.start_ready(owed);
    }
}

struct Running<A: Clone + 'static> {
    nodes: Fork<Nodes<A>>,
    gate: Gate,
    shape: Rc<Shape>,
}
clone_in_place!([A: Clone] Running<A> { nodes, gate, shape });

impl<A: Clone> Running<A> {
    /// Works out the gate from which nodes have ended, because an edit may have changed the edges.
    fn rebuild_gate(&mut self, held_back: &WideSet, places: usize, place: &mut Persist<'_>) -> Persisted {
        let (gate, nodes) = (&mut self.gate, 0..self.nodes.len());
        (gate.ready, gate.free_places) = (WideSet::default(), places);
        gate.missing.fill(0);
        for node in nodes.clone().filter(|&node| held_back.contains(node) || self.nodes.is_active(node)) {
            gate.free_places = gate.free_places.saturating_sub(self.nodes.is_active(node).into());
            self.shape.dependents.of(node).iter().for_each(|&dependent| gate.missing[dependent as usize] += 1);
        }
        for node in nodes {
            match (held_back.contains(node), gate.missing[node]) {
                (true, 0) => gate.ready.insert(node),
                (false, 1..) => {
                    let name = self.shape.names.label(node);
                    return place.lose(format!("`{name}` has started, and now depends on a node that is not done"));
                }
                _ => {}
            }
        }
        let is_over = held_back.is_empty() && gate.free_places == places;
        if is_over || (gate.free_places > 0 && !gate.ready.is_empty()) {
            gate.start_ready(self.nodes.owed());
            place.starts_over();
        }
        Ok(())
    }
}

impl<W, A: Act<W>> Act<W> for Running<A> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.nodes.drive(world, cx, |node, result: Result<(), Error>, owed: &mut _| match result {
            Ok(()) => {
                self.gate.node_done(self.shape.dependents.of(node), owed);
                None
            }
            Err(error) => Some(Err(error.within(self.shape.names.label(node)))),
        })
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.nodes.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        walk.ends(Ends::WithAll);
        let node = |node| self.nodes.walk_child(node, self.gate.holds_back(node), walk);
        (0..self.nodes.len()).map(node).sum()
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("graph")?;
        let count = self.nodes.len();
        let places =
            self.gate.free_places.saturating_add((0..count).filter(|&node| self.nodes.is_active(node)).count());
        let mut held_back = WideSet::default();
        (0..count).filter(|&node| self.gate.holds_back(node)).for_each(|node| held_back.insert(node));
        self.nodes.persist_gated(Some(&mut held_back), place)?;
        if place.is_loading() { self.rebuild_gate(&held_back, places, place) } else { Ok(()) }
    }
}
