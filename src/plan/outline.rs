//! Nodes and edges as the user declares them, by name or by id, in any order.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::levels::{self, Edges};
use super::{NodeId, Plan, PlanError};

/// A way to say which node: its name (`&str`, `String`) or its [`NodeId`].
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a node's name nor a `NodeId`")]
pub trait NodeRef {
    #[doc(hidden)]
    fn id_or_name(&self) -> Result<NodeId, &str>;
}

impl<T: AsRef<str>> NodeRef for T {
    #[inline]
    fn id_or_name(&self) -> Result<NodeId, &str> {
        Err(self.as_ref())
    }
}

impl NodeRef for NodeId {
    #[inline]
    fn id_or_name(&self) -> Result<NodeId, &str> {
        Ok(*self)
    }
}

/// Numbered strings in one buffer. Numbers that were passed over read as empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    text: String,
    /// Where each starts, and last where the text ends. Empty if there are none.
    bounds: Vec<u32>,
}

impl Names {
    /// `number` must be above all that were set before.
    #[inline]
    fn set(&mut self, number: usize, name: &str) {
        if self.bounds.len() <= number {
            self.bounds.resize(number + 1, self.text.len() as u32);
        }
        self.text.push_str(name);
        self.bounds.push(u32::try_from(self.text.len()).expect("a graph has at most 4 GiB of names"));
    }

    #[inline]
    fn span(&self, number: usize) -> std::ops::Range<usize> {
        self.bounds.get(number..number + 2).map_or(0..0, |ends| ends[0] as usize..ends[1] as usize)
    }

    #[inline(always)]
    fn is(&self, number: usize, name: &str) -> bool {
        let (own, name) = (&self.text.as_bytes()[self.span(number)], name.as_bytes());
        // Most names are two words that overlap, and `==` would be a call (the graph row).
        match name.len() {
            length if length != own.len() => false,
            8..=16 => ends::<8>(own) == ends(name),
            4..8 => ends::<4>(own) == ends(name),
            _ => own == name,
        }
    }

    pub(crate) fn get(&self, number: usize) -> &str {
        &self.text[self.span(number)]
    }

    /// What errors call a node.
    pub(crate) fn label(&self, node: usize) -> String {
        match self.get(node) {
            "" => format!("#{node}"),
            name => name.to_owned(),
        }
    }
}

#[inline(always)]
fn ends<const N: usize>(bytes: &[u8]) -> Option<([u8; N], [u8; N])> {
    Some((*bytes.first_chunk()?, *bytes.last_chunk()?))
}

/// A named node in the index. Keeping part of the hash lets the table grow without reading names.
#[derive(Clone, Copy, Debug)]
struct Named {
    hash: u32,
    node: u32,
}

#[inline(always)]
fn short_hash(name: &str) -> u32 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(name.as_bytes());
    hasher.finish() as u32
}

/// The table wants good bits at both ends.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    pub(crate) names: Names,
    index: HashTable<Named>,
    after: Edges,
    /// The edges that named a node before it was added, and under the same numbers those names.
    forward: Vec<u32>,
    forward_names: Names,
    duplicate: Option<usize>,
    /// The highest id given as a dependency, which may come from another graph.
    highest_id: Option<NodeId>,
}

impl Outline {
    pub(crate) fn with_capacity(nodes: usize, edges: usize) -> Self {
        let after = Edges { starts: Vec::with_capacity(nodes), targets: Vec::with_capacity(edges) };
        Self { after, ..Self::default() }
    }

    #[inline]
    pub(crate) fn add_unnamed(&mut self) -> NodeId {
        let start = u32::try_from(self.after.targets.len()).expect("a graph has at most 2^32 edges");
        self.after.starts.push(start);
        NodeId(self.after.nodes() as u32 - 1)
    }

    pub(crate) fn add(&mut self, name: &str) -> NodeId {
        if self.index.capacity() == 0 {
            self.index = HashTable::with_capacity(self.after.starts.capacity());
            self.names.bounds.reserve(self.after.starts.capacity() + 1);
        }
        let id = self.add_unnamed();
        let hash = short_hash(name);
        let same = |other: &Named| other.hash == hash && self.names.is(other.node as usize, name);
        match self.index.entry(spread(hash), same, |other| spread(other.hash)) {
            Entry::Occupied(_) => _ = self.duplicate.get_or_insert(id.index()),
            Entry::Vacant(vacant) => _ = vacant.insert(Named { hash, node: id.0 }),
        }
        self.names.set(id.index(), name);
        id
    }

    #[inline(always)]
    pub(crate) fn find(&self, name: &str) -> Option<u32> {
        let hash = short_hash(name);
        let same = |other: &Named| other.hash == hash && self.names.is(other.node as usize, name);
        self.index.find(spread(hash), same).map(|named| named.node)
    }

    /// Makes the node that was added last come after `earlier`.
    #[inline]
    pub(crate) fn after(&mut self, earlier: &impl NodeRef) {
        let target = match earlier.id_or_name() {
            Ok(id) => {
                self.highest_id = self.highest_id.max(Some(id));
                id.0
            }
            Err(name) => self.find(name).unwrap_or_else(|| self.put_off(name)),
        };
        self.after.targets.push(target);
    }

    /// Notes that the next edge names a node still to come, and gives a stand-in.
    #[inline(never)]
    fn put_off(&mut self, name: &str) -> u32 {
        self.forward_names.set(self.forward.len(), name);
        self.forward.push(self.after.targets.len() as u32);
        0
    }

    fn unknown(&self, edge: usize, dependency: String) -> PlanError {
        let node = self.after.starts.partition_point(|&start| start as usize <= edge) - 1;
        PlanError::UnknownDependency { wanted_by: self.names.label(node), dependency }
    }

    fn resolve(&self) -> Result<Cow<'_, Edges>, PlanError> {
        if let Some(node) = self.duplicate {
            return Err(PlanError::Duplicate { name: self.names.get(node).to_owned() });
        }
        if let Some(id) = self.highest_id.filter(|id| id.index() >= self.after.nodes()) {
            let edge = self.after.targets.iter().position(|&target| target == id.0).unwrap_or(0);
            return Err(self.unknown(edge, self.names.label(id.index())));
        }
        let mut after = Cow::Borrowed(&self.after);
        for (number, &edge) in self.forward.iter().enumerate() {
            let name = self.forward_names.get(number);
            after.to_mut().targets[edge as usize] =
                self.find(name).ok_or_else(|| self.unknown(edge as usize, name.to_owned()))?;
        }
        Ok(after)
    }

    /// What each node comes after, and its level.
    pub(crate) fn check(&self) -> Result<(Cow<'_, Edges>, Vec<u32>), PlanError> {
        let after = self.resolve()?;
        let labels = |nodes: Vec<usize>| nodes.into_iter().map(|node| self.names.label(node)).collect();
        match levels::levels(&after) {
            Ok(levels) => Ok((after, levels)),
            Err(deadlock) => Err(PlanError::Cycle { cycle: labels(deadlock.cycle), stuck: labels(deadlock.stuck) }),
        }
    }

    pub(crate) fn plan(&self) -> Result<Plan, PlanError> {
        let (order, bounds) = levels::sort(&self.check()?.1);
        Ok(Plan { names: self.names.clone(), order, bounds })
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn names_of_any_length_differ_by_any_byte() {
        for length in 1..40 {
            let (name, mut names) = ("a".repeat(length), Names::default());
            names.set(1, &name);
            assert!(names.is(1, &name) && !names.is(1, &name[1..]) && names.is(0, "") && names.is(2, ""));
            assert!((0..length).all(|at| !names.is(1, &format!("{}b{}", &name[..at], &name[at + 1..]))));
        }
    }
}
