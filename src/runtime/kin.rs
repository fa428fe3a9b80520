//! Who spawned whom, so that a skip can take a task's descendants along.

use smallvec::SmallVec;

use crate::id::TaskId;
use crate::store::{Map, clone_in_place};

#[derive(Clone, Default)]
struct Relative {
    parent: Option<TaskId>,
    children: usize,
    /// An ended task stays for as long as it links living ones.
    ended: bool,
}

#[derive(Default)]
pub(super) struct Kin(Map<TaskId, Relative>);
clone_in_place!([] Kin { 0 });

impl Kin {
    pub(super) fn adopt(&mut self, parent: TaskId, child: TaskId) {
        self.0.entry(parent).or_default().children += 1;
        self.0.insert(child, Relative { parent: Some(parent), ..Relative::default() });
        self.link_past_ended(parent);
    }

    /// Points `id`, and the ended tasks above it, at the nearest living ancestor. Otherwise tasks that
    /// each spawn the next would leave an ever longer chain.
    fn link_past_ended(&mut self, id: TaskId) {
        let above = || self.ancestors(id);
        let ended: SmallVec<[TaskId; 4]> = above().take_while(|ancestor| self.0[ancestor].ended).collect();
        let living = above().nth(ended.len());
        for &id in ended.iter().rev().skip(1).chain((!ended.is_empty()).then_some(&id)) {
            if let Some(living) = living {
                self.0.entry(living).or_default().children += 1;
            }
            let parent = std::mem::replace(&mut self.0.entry(id).or_default().parent, living);
            self.disown(parent);
        }
    }

    /// Takes one child from `parent`, and drops the ended tasks that then link nobody.
    fn disown(&mut self, mut parent: Option<TaskId>) {
        while let Some(id) = parent
            && let Some(relative) = self.0.get_mut(&id)
        {
            relative.children -= 1;
            if !relative.ended || relative.children > 0 {
                return;
            }
            parent = self.0.remove(&id).and_then(|relative| relative.parent);
        }
    }

    pub(super) fn forget(&mut self, id: TaskId) {
        if let Some(relative) = self.0.get_mut(&id) {
            relative.ended = true;
            relative.children += 1;
            self.link_past_ended(id);
            self.disown(Some(id));
        }
    }

    /// The ancestors of `id`, nearest first. Some may have ended.
    pub(super) fn ancestors(&self, id: TaskId) -> impl Iterator<Item = TaskId> {
        std::iter::successors(Some(id), |id| self.0.get(id)?.parent).skip(1)
    }

    /// `root` and its descendants, some of which may have ended, in spawn order.
    pub(super) fn family(&self, root: TaskId) -> Vec<TaskId> {
        let mut family = vec![root];
        if self.0.get(&root).is_some_and(|relative| relative.children > 0) {
            let younger = self.0.iter().filter(|(id, _)| **id > root);
            let mut younger: Vec<_> = younger.filter_map(|(id, relative)| Some((*id, relative.parent?))).collect();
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
