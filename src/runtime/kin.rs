//! Who spawned whom, so that a skip can take a task's descendants along.

use slab::Slab;
use smallvec::SmallVec;

use super::Runtime;
use crate::id::TaskId;
use crate::store::{SlabKey, clone_in_place};

#[derive(Clone)]
struct Relative {
    task: TaskId,
    parent: Option<SlabKey>,
    children: u32,
    /// An ended task stays for as long as it links living ones.
    ended: bool,
}

#[derive(Default)]
pub(super) struct Kin(Slab<Relative>);
clone_in_place!([] Kin { 0 });

impl Kin {
    #[inline]
    fn add(&mut self, task: TaskId, parent: Option<SlabKey>) -> SlabKey {
        SlabKey::new(self.0.insert(Relative { task, parent, children: 0, ended: false }))
    }

    /// Points `key`, and the ended tasks above it, at the nearest living ancestor. Otherwise tasks that
    /// each spawn the next would leave an ever longer chain.
    #[cold]
    fn link_past_ended(&mut self, key: SlabKey) {
        let ended: SmallVec<[SlabKey; 4]> = self.above(key).take_while(|above| self.0[above.index()].ended).collect();
        let Some(&highest) = ended.last() else { return };
        let living = self.0[highest.index()].parent;
        for &key in ended.iter().rev().skip(1).chain([&key]) {
            if let Some(living) = living {
                self.0[living.index()].children += 1;
            }
            let parent = std::mem::replace(&mut self.0[key.index()].parent, living);
            self.disown(parent);
        }
    }

    /// Takes one child from `parent`, and drops the ended tasks that then link nobody.
    #[inline]
    fn disown(&mut self, mut parent: Option<SlabKey>) {
        while let Some(key) = parent {
            let relative = &mut self.0[key.index()];
            relative.children -= 1;
            if !relative.ended || relative.children > 0 {
                return;
            }
            parent = self.0.remove(key.index()).parent;
        }
    }

    #[inline]
    pub(super) fn forget(&mut self, key: SlabKey) {
        let relative = &mut self.0[key.index()];
        if relative.children == 0 {
            let parent = self.0.remove(key.index()).parent;
            self.disown(parent);
        } else {
            relative.ended = true;
            self.link_past_ended(key);
        }
    }

    /// The ancestors of `key`, nearest first. Some may have ended.
    fn above(&self, key: SlabKey) -> impl Iterator<Item = SlabKey> {
        std::iter::successors(Some(key), |key| self.0[key.index()].parent).skip(1)
    }
}

impl Runtime {
    /// Records that the task at `spawner` spawned the new one at `position`.
    #[inline]
    pub(super) fn adopt(&mut self, spawner: usize, position: usize) {
        let (parent, child) = (self.tasks[spawner].id, self.tasks[position].id);
        let key = *self.tasks.ties_mut(spawner).kin.get_or_insert_with(|| self.kin.add(parent, None));
        self.tasks.ties_mut(position).kin = Some(self.kin.add(child, Some(key)));
        let relative = &mut self.kin.0[key.index()];
        relative.children += 1;
        if relative.parent.is_some_and(|above| self.kin.0[above.index()].ended) {
            self.kin.link_past_ended(key);
        }
    }

    /// The ancestors of the task at `position`, nearest first. Some may have ended.
    pub(super) fn ancestors(&self, position: usize) -> impl Iterator<Item = TaskId> {
        let above = self.tasks.ties(position).kin.into_iter().flat_map(|key| self.kin.above(key));
        above.map(|key| self.kin.0[key.index()].task)
    }

    /// `root` and, unless it has ended, its descendants, in spawn order. Some of those may have ended.
    pub(super) fn family(&self, root: TaskId) -> Vec<TaskId> {
        let (mut family, relatives) = (vec![root], &self.kin.0);
        let key = self.tasks.position(root).and_then(|position| self.tasks.ties(position).kin);
        if key.is_some_and(|key| relatives[key.index()].children > 0) {
            let younger = relatives.iter().map(|(_, relative)| relative).filter(|relative| relative.task > root);
            let mut younger: Vec<_> =
                younger.filter_map(|child| Some((child.task, relatives[child.parent?.index()].task))).collect();
            younger.sort_unstable();
            // A parent is older than its child, so it has been placed by the time the child is.
            for (id, parent) in younger {
                if family.binary_search(&parent).is_ok() {
                    family.push(id);
                }
            }
        }
        family
    }
}
