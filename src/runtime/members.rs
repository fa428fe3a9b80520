//! The tasks of one group.

use std::collections::BTreeSet;

use crate::id::TaskId;

/// A set in spawn order. One member needs no allocation, and an entity's group seldom has more.
#[derive(Clone, Default)]
pub(super) struct Members {
    /// Comes before all of `later`.
    first: Option<TaskId>,
    later: BTreeSet<TaskId>,
}

impl Members {
    /// Says whether it is new.
    pub(super) fn insert(&mut self, id: TaskId) -> bool {
        match self.first {
            Some(first) if first <= id => first < id && self.later.insert(id),
            _ => {
                self.later.extend(self.first.replace(id));
                true
            }
        }
    }

    /// Says whether any are left.
    pub(super) fn remove(&mut self, id: TaskId) -> bool {
        if self.first == Some(id) {
            self.first = self.later.pop_first();
        } else {
            self.later.remove(&id);
        }
        self.first.is_some()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = TaskId> {
        self.first.into_iter().chain(self.later.iter().copied())
    }
}
