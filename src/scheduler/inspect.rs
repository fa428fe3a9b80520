//! Looking at every task without running any.

use super::Scheduler;
use crate::act::{Progress, Survey, Walk};
use crate::id::TaskId;
use crate::inspect::{LiveTree, grow};
use crate::runtime::Flags;

/// Inspection.
impl<W: 'static> Scheduler<W> {
    /// Every task and named step, and what each waits for. Print it to see why something is stuck.
    ///
    /// This walks every tree. See [`inspect`](crate::inspect) for an example.
    pub fn inspect(&self) -> LiveTree {
        grow(&self.rt, self.positions().into_iter().map(|position| (position, self.survey(position))))
    }

    /// Whether time alone would move on this task, or with `None` any task, other than by a timeout.
    pub(crate) fn can_move(&self, task: Option<TaskId>) -> bool {
        let tasks = task.map_or_else(|| self.positions(), |id| self.rt.tasks.position(id).into_iter().collect());
        tasks.into_iter().filter(|&position| !self.rt.is_paused(self.rt.tasks[position].id.into())).any(|position| {
            let task = &self.rt.tasks[position];
            let root = |walk: &mut Walk<'_, W>| self.pools[task.pool].walk(task.key, walk);
            match task.flags.has(Flags::STARTED) {
                true => Walk::new(&self.rt, position).finds_leaf_that_can_succeed(root),
                false => self.can_any_move(&[position]),
            }
        })
    }

    /// Of the tasks that have not ended, in spawn order.
    pub(super) fn positions(&self) -> Vec<usize> {
        self.rt.tasks.ids().filter_map(|id| self.rt.tasks.position(id)).collect()
    }

    pub(super) fn survey(&self, position: usize) -> (Survey, Progress) {
        let task = &self.rt.tasks[position];
        Walk::new(&self.rt, position).survey(|walk| self.pools[task.pool].walk(task.key, walk))
    }
}
