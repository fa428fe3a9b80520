//! Who spawned whom, so that a skip can take a task's descendants along.
//!
//! The family trees are written as one list of brackets: a task's descendants lie between its two. A task that
//! ends just takes its own out, which leaves its children to their grandparent.

use slab::Slab;

use super::Runtime;
use crate::id::TaskId;
use crate::store::{Map, SlabKey, clone_in_place};

#[derive(Clone, Copy)]
enum Bracket {
    /// With the one that closes it, once it has spawned.
    Opening(TaskId, Option<SlabKey>),
    Closing,
}

#[derive(Clone, Copy)]
struct Link {
    bracket: Bracket,
    previous: Option<SlabKey>,
    next: Option<SlabKey>,
}

#[derive(Default)]
pub(super) struct Kin {
    links: Slab<Link>,
    first: Option<SlabKey>,
}
clone_in_place!([] Kin { links, first });

impl Kin {
    /// Where the list goes on after `key`, or starts.
    #[inline]
    fn after(&mut self, key: Option<SlabKey>) -> &mut Option<SlabKey> {
        key.map_or(&mut self.first, |key| &mut self.links[key.index()].next)
    }

    #[inline]
    fn insert_after(&mut self, previous: Option<SlabKey>, bracket: Bracket) -> SlabKey {
        let key = SlabKey::new(self.links.vacant_key());
        let next = self.after(previous).replace(key);
        self.links.insert(Link { bracket, previous, next });
        if let Some(next) = next {
            self.links[next.index()].previous = Some(key);
        }
        key
    }

    /// Takes out a bracket, and the one that closes it.
    pub(super) fn forget(&mut self, key: SlabKey) {
        let Link { bracket, previous, next } = self.links.remove(key.index());
        *self.after(previous) = next;
        if let Some(next) = next {
            self.links[next.index()].previous = previous;
        }
        if let Bracket::Opening(_, Some(closing)) = bracket {
            self.forget(closing);
        }
    }

    fn from(&self, key: Option<SlabKey>) -> impl Iterator<Item = (SlabKey, Bracket)> {
        let keys = std::iter::successors(key, |key| self.links[key.index()].next);
        keys.map(|key| (key, self.links[key.index()].bracket))
    }
}

impl Runtime {
    /// Records that the task at `spawner` spawned the new one at `position`.
    #[inline]
    pub(super) fn adopt(&mut self, spawner: usize, position: usize) {
        let (parent, child, kin) = (self.tasks[spawner].id, self.tasks[position].id, &mut self.kin);
        let known = &mut self.tasks.ties_mut(spawner).kin;
        let opening = *known.get_or_insert_with(|| kin.insert_after(None, Bracket::Opening(parent, None)));
        if let Bracket::Opening(_, None) = kin.links[opening.index()].bracket {
            let closing = kin.insert_after(Some(opening), Bracket::Closing);
            kin.links[opening.index()].bracket = Bracket::Opening(parent, Some(closing));
        }
        self.tasks.ties_mut(position).kin = Some(kin.insert_after(Some(opening), Bracket::Opening(child, None)));
    }

    /// The nearest living ancestor of each task that has one.
    #[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only a save file needs it"))]
    pub(crate) fn parents(&self) -> Map<TaskId, TaskId> {
        let (mut parents, mut open) = (Map::default(), Vec::new());
        for (_, bracket) in self.kin.from(self.kin.first) {
            match bracket {
                Bracket::Opening(task, closing) => {
                    parents.extend(open.last().map(|&parent| (task, parent)));
                    open.extend(closing.map(|_| task));
                }
                Bracket::Closing => _ = open.pop(),
            }
        }
        parents
    }

    /// `root` and, unless it has ended, its living descendants, in spawn order.
    pub(super) fn family(&self, root: TaskId) -> Vec<TaskId> {
        let mut family = vec![root];
        let mut brackets = self.kin.from(self.tasks.position(root).and_then(|position| self.tasks.ties(position).kin));
        if let Some((_, Bracket::Opening(_, Some(closing)))) = brackets.next() {
            family.extend(brackets.take_while(|&(key, _)| key != closing).filter_map(|(_, bracket)| match bracket {
                Bracket::Opening(task, _) => Some(task),
                Bracket::Closing => None,
            }));
            family.sort_unstable();
        }
        family
    }
}
