//! Ordering the nodes that use the same data. The crate's memory safety rests on this file.
//!
//! Nodes are taken one by one. Each is put after every earlier node that it conflicts with, unless a
//! path already joins the two in either direction. An edge between nodes that no path joins closes no
//! cycle, and no edge is ever removed, so in the end a path joins every conflicting pair.
//!
//! That is done twice. Whole stages are taken in declaration order, which settles who goes first.
//! Then their shards are taken in the order so found, so that no shard overtakes one of an earlier
//! stage. Safety needs only the second round.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::plan::{Edge, Reason};
use super::raw::Claim;
use crate::plan::Edges;
use crate::store::Map;

#[derive(Clone, Copy)]
struct User {
    node: usize,
    writes: bool,
    /// Every earlier user of the datum has a path to this one, so what follows it follows them all.
    follows_all: bool,
    /// This one has a path to every earlier user, so what precedes it precedes them all.
    precedes_all: bool,
}

/// The nodes so far that use one datum.
#[derive(Clone, Default)]
struct Users {
    all: Vec<User>,
    writers: Vec<User>,
}

/// A search from one node that goes only as far as the questions asked of it need.
struct Search {
    edges: Vec<Vec<usize>>,
    /// For each node, the start of the latest search that reached it.
    reached: Vec<Option<usize>>,
    start: usize,
    /// Reached, and not yet followed.
    frontier: BinaryHeap<usize>,
}

impl Search {
    fn new(edges: &Edges) -> Self {
        let list = |node| edges.of(node).iter().map(|&other| other as usize).collect();
        let nodes = edges.nodes();
        Self {
            edges: (0..nodes).map(list).collect(),
            reached: vec![None; nodes],
            start: 0,
            frontier: BinaryHeap::new(),
        }
    }

    fn start(&mut self, node: usize) {
        self.start = node;
        self.frontier.clear();
        self.reach(node);
    }

    fn reach(&mut self, node: usize) {
        if self.reached[node].replace(self.start) != Some(self.start) {
            self.frontier.push(node);
        }
    }

    /// Whether there is a path to `goal` through nodes from `floor` up.
    fn finds(&mut self, goal: usize, floor: usize) -> bool {
        while self.reached[goal] != Some(self.start)
            && let Some(&node) = self.frontier.peek().filter(|&&node| node >= floor)
        {
            self.frontier.pop();
            (0..self.edges[node].len()).for_each(|edge| self.reach(self.edges[node][edge]));
        }
        self.reached[goal] == Some(self.start)
    }
}

/// For each node, whether some edge leads from it or a later node to an earlier one. Where none does,
/// no path does, and that keeps the searches short in a graph that is mostly declared in order.
fn crossed_backwards(later: &Edges) -> Vec<bool> {
    let mut lowest = u32::MAX;
    let mut crossed = vec![false; later.nodes()];
    for node in (0..later.nodes()).rev() {
        lowest = later.of(node).iter().copied().fold(lowest, u32::min);
        crossed[node] = (lowest as usize) < node;
    }
    crossed
}

/// The edges to add to `declared`, which is `stages` with each stage split into its range of nodes.
pub(super) fn order(
    stages: &Edges,
    of_stage: &[Range<u32>],
    declared: &Edges,
    claims: &[Vec<Claim>],
    data: usize,
) -> Vec<Edge> {
    let claims_of = |node: u32| claims[node as usize].as_slice();
    // Every claim of a first shard starts at its type's first datum, so those shards stand for their stages.
    let stage_claims: Vec<_> = of_stage.iter().map(|nodes| claims_of(nodes.start)).collect();
    let stage_claims = open_claims(stages, &stage_claims, data);
    let stage_claims: Vec<_> = stage_claims.iter().map(Vec::as_slice).collect();
    let mut after: Vec<_> = (0..stages.nodes()).map(|stage| stages.of(stage).to_vec()).collect();
    for edge in separate(stages, &stage_claims, data, true) {
        after[edge.to.index()].push(edge.from.index() as u32);
    }
    let turns = Edges::from_iter(after).sorted().expect("separating closes no cycle");

    let nodes: Vec<_> = turns.iter().flat_map(|stage| of_stage[stage.index()].clone()).collect();
    let places = places(nodes.iter().map(|&node| node as usize));
    let earlier = |&node: &u32| declared.of(node as usize).iter().map(|&earlier| places[earlier as usize]);
    let claims: Vec<_> = nodes.iter().copied().map(claims_of).collect();
    let added = separate(&nodes.iter().map(earlier).collect(), &claims, data, true);
    let restore = |edge: Edge| (nodes[edge.from.index()] as usize, nodes[edge.to.index()] as usize);
    added.into_iter().map(|edge| Edge::new(restore(edge), edge.reason)).collect()
}

/// Leaves out the claims on types whose users the declared edges alone put in order. That is quick to see in
/// sorted order, while in declaration order a shuffled chain has every node search all the others.
fn open_claims(stages: &Edges, claims: &[&[Claim]], data: usize) -> Vec<Vec<Claim>> {
    let turns = stages.sorted().expect("the stages have been checked for cycles");
    let places = places(turns.iter().map(|stage| stage.index()));
    let sorted = turns.iter().map(|stage| stages.of(stage.index()).iter().map(|&earlier| places[earlier as usize]));
    let sorted_claims: Vec<_> = turns.iter().map(|stage| claims[stage.index()]).collect();
    let type_of = |edge: Edge| if let Reason::Conflict { data, .. } = edge.reason { Some((data, ())) } else { None };
    let open: Map<_, _> =
        separate(&sorted.collect(), &sorted_claims, data, false).into_iter().filter_map(type_of).collect();
    claims.iter().map(|own| own.iter().filter(|claim| open.contains_key(claim.type_name)).cloned().collect()).collect()
}

/// For each node, its place in `order`.
pub(super) fn places(order: impl ExactSizeIterator<Item = usize>) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    order.zip(0..).for_each(|(node, place)| places[node] = place);
    places
}

/// The edges to add to `declared`, which says what each node comes after and has no cycle.
///
/// Unless `builds_on_added`, it only finds the types that need an edge: each gets one, which no path then takes.
fn separate(declared: &Edges, claims: &[&[Claim]], data: usize, builds_on_added: bool) -> Vec<Edge> {
    let later = declared.reversed();
    let crossed = crossed_backwards(&later);
    let (mut ancestors, mut descendants) = (Search::new(declared), Search::new(&later));
    let mut users = vec![Users::default(); data];
    let (mut added, mut rivals, mut given_up) = (Vec::new(), Vec::new(), Map::default());

    for (node, &claims) in claims.iter().enumerate() {
        descendants.start(node);
        for claim in claims {
            for users in &mut users[claim.data.clone()] {
                let mut this =
                    User { node, writes: claim.writes, follows_all: claim.writes, precedes_all: claim.writes };
                for &other in if claim.writes { &users.all } else { &users.writers }.iter().rev() {
                    if crossed[node] && crossed[other.node + 1] && descendants.finds(other.node, 0) {
                        this.follows_all = false;
                        if other.precedes_all {
                            break;
                        }
                        continue;
                    }
                    this.precedes_all = false;
                    rivals.push((other, claim));
                    if other.follows_all {
                        break;
                    }
                }
                users.all.push(this);
                users.writers.extend(claim.writes.then_some(this));
            }
        }

        // Latest first, because an edge from a late rival often makes one from an early rival needless.
        ancestors.start(node);
        rivals.sort_by_key(|(other, _)| Reverse(other.node));
        for (other, claim) in rivals.drain(..) {
            if given_up.contains_key(claim.type_name) {
                continue;
            }
            if !ancestors.finds(other.node, if crossed[other.node] { 0 } else { other.node }) {
                let reason =
                    Reason::Conflict { data: claim.type_name, from_writes: other.writes, to_writes: claim.writes };
                added.push(Edge::new((other.node, node), reason));
                if !builds_on_added {
                    given_up.insert(claim.type_name, ());
                    continue;
                }
                ancestors.reach(other.node);
                descendants.edges[other.node].push(node);
            } else if !other.follows_all {
                continue;
            }
            // If there was a path, this short cut saves each later node of a chain from walking all of it.
            ancestors.edges[node].push(other.node);
        }
    }
    added
}
