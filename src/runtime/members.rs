//! Which tasks are in which groups.
//!
//! Each membership is on two lists, its group's and its task's, so joining and leaving hash only the group.

use std::iter::successors;

use slab::Slab;

use super::Runtime;
use crate::id::{Group, TaskId};
use crate::store::{Map, SlabKey, clone_in_place};

#[derive(Clone)]
struct Membership {
    task: TaskId,
    roster: SlabKey,
    /// Its neighbours on the roster.
    previous: Option<SlabKey>,
    next: Option<SlabKey>,
    /// The one that its task took up after this.
    later: Option<SlabKey>,
}

/// A group that has members.
#[derive(Clone)]
struct Roster {
    group: Group,
    newest: Option<SlabKey>,
}

#[derive(Default)]
pub(super) struct Members {
    memberships: Slab<Membership>,
    rosters: Slab<Roster>,
    by_group: Map<Group, SlabKey>,
}
clone_in_place!([] Members { memberships, rosters, by_group });

impl Members {
    /// One task's memberships, oldest first.
    #[inline]
    fn from(&self, first: Option<SlabKey>) -> impl Iterator<Item = (SlabKey, Group)> {
        successors(first, |key| self.memberships[key.index()].later)
            .map(|key| (key, self.rosters[self.memberships[key.index()].roster.index()].group))
    }

    /// Adds a membership after a task's others, which start at `first`. Says whether it is new.
    #[inline]
    pub(super) fn join(&mut self, group: Group, task: TaskId, first: &mut Option<SlabKey>) -> bool {
        let mut last = None;
        for (key, joined) in self.from(*first) {
            if joined == group {
                return false;
            }
            last = Some(key);
        }
        let open = || SlabKey::new(self.rosters.insert(Roster { group, newest: None }));
        let roster = *self.by_group.entry(group).or_insert_with(open);
        let key = SlabKey::new(self.memberships.vacant_key());
        let next = self.rosters[roster.index()].newest.replace(key);
        self.memberships.insert(Membership { task, roster, previous: None, next, later: None });
        if let Some(next) = next {
            self.memberships[next.index()].previous = Some(key);
        }
        *last.map_or(first, |last| &mut self.memberships[last.index()].later) = Some(key);
        true
    }

    /// Ends all the memberships of one task.
    #[inline]
    pub(super) fn leave(&mut self, mut first: Option<SlabKey>) {
        while let Some(key) = first {
            let Membership { roster, previous, next, later, .. } = self.memberships.remove(key.index());
            if let Some(next) = next {
                self.memberships[next.index()].previous = previous;
            }
            match (previous, next) {
                (Some(previous), _) => self.memberships[previous.index()].next = next,
                (None, Some(_)) => self.rosters[roster.index()].newest = next,
                (None, None) => _ = self.by_group.remove(&self.rosters.remove(roster.index()).group),
            }
            first = later;
        }
    }

    /// The tasks of `group`, from the last to join.
    pub(super) fn of(&self, group: Group) -> impl Iterator<Item = TaskId> {
        let newest = self.by_group.get(&group).and_then(|roster| self.rosters[roster.index()].newest);
        successors(newest, |key| self.memberships[key.index()].next).map(|key| self.memberships[key.index()].task)
    }
}

impl Runtime {
    /// The groups of the task at `position`, in the order that it joined them.
    #[inline]
    pub(crate) fn groups_at(&self, position: usize) -> impl Iterator<Item = Group> {
        self.members.from(self.tasks.ties(position).groups).map(|(_, group)| group)
    }

    /// The same by id. A task that has ended has none.
    pub(crate) fn groups_of(&self, task: TaskId) -> impl Iterator<Item = Group> {
        self.tasks.position(task).into_iter().flat_map(|position| self.groups_at(position))
    }

    /// Lists a task in a group, and applies none of its settings. Says whether that is new.
    #[inline]
    pub(super) fn enrol(&mut self, group: Group, position: usize) -> bool {
        let task = self.tasks[position].id;
        self.members.join(group, task, &mut self.tasks.ties_mut(position).groups)
    }
}
