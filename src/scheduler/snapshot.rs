//! Copying a scheduler, and going back to the copy.

use std::collections::VecDeque;
use std::fmt;
use std::rc::{Rc, Weak};
use std::time::Duration;

use super::{SaveError, Scheduler};
use crate::act::persist::{Loss, Mode, Problem, watch_for_loss};
use crate::act::{Persist, Pools, Walk};
use crate::id::TaskId;
use crate::runtime::records::{Codecs, Trouble};
use crate::runtime::{Requests, Runtime};

/// All of a scheduler between two ticks, which it can [`restore`](Scheduler::restore) any number of times.
pub struct Snapshot<W> {
    pools: Pools<W>,
    rt: Runtime,
    later_skips: VecDeque<TaskId>,
    /// That of the scheduler, or none if the snapshot could not be taken.
    owner: Weak<Requests>,
}

impl<W> Snapshot<W> {
    /// What [`Scheduler::now`] was.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.rt.line.clock.now)
    }
}

/// An empty one, to fill with [`Scheduler::snapshot_into`].
impl<W: 'static> Default for Snapshot<W> {
    fn default() -> Self {
        Self { pools: Pools::new(), rt: Runtime::new(Rc::default()), later_skips: VecDeque::new(), owner: Weak::new() }
    }
}

impl<W> fmt::Debug for Snapshot<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("now", &self.now()).field("tasks", &self.rt.tasks.len()).finish()
    }
}

/// Rollback.
impl<W: 'static> Scheduler<W> {
    /// Copies every task with its closures' state, and the clocks, timers, pauses, groups, undelivered
    /// messages, readers' positions and remotes' requests. Copy the world beside it.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// let (mut scheduler, mut hits) = (Scheduler::new(), 0);
    /// scheduler.spawn(repeat(3, seq((wait_ticks(1), call(|hits: &mut u32| *hits += 1)))));
    /// scheduler.tick(&mut hits, Duration::ZERO)?;
    ///
    /// let (snapshot, saved_hits) = (scheduler.snapshot()?, hits);
    /// for _ in 0..2 {
    ///     scheduler.restore(&snapshot);
    ///     hits = saved_hits;
    ///     while !scheduler.is_empty() {
    ///         scheduler.tick(&mut hits, Duration::ZERO)?;
    ///     }
    ///     assert_eq!(hits, 3);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a tree holds a `unique` act or a future that has yet to end, or waits or is yet to wait for a
    /// resource that is pending.
    pub fn snapshot(&mut self) -> Result<Snapshot<W>, SaveError> {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot).map(|()| snapshot)
    }

    /// As [`snapshot`](Self::snapshot), in the buffers of an old one.
    ///
    /// # Errors
    ///
    /// The same. `snapshot` then cannot be restored.
    pub fn snapshot_into(&mut self, snapshot: &mut Snapshot<W>) -> Result<(), SaveError> {
        self.admit_asked();
        snapshot.owner = Weak::new();
        if let Some(loss) = watch_for_loss(&mut || snapshot.pools.copy_from(&self.pools)) {
            self.find_loss()?;
            if let Loss::Certain(trouble) = loss {
                return Err(SaveError::new(None, trouble));
            }
        }
        self.refuse_watchers()?;
        snapshot.rt.copy_from(&self.rt);
        snapshot.later_skips.clone_from(&self.later_skips);
        snapshot.owner = Rc::downgrade(&self.requests);
        Ok(())
    }

    /// Goes back to a snapshot. The same inputs then give the same ids, order and effects as before.
    ///
    /// No cleanup or other effect runs: the tasks that there are now are dropped. Remotes, readers and
    /// senders go on working. Resources, and what senders have sent, are not rolled back.
    ///
    /// # Panics
    ///
    /// If this scheduler did not take the snapshot.
    pub fn restore(&mut self, snapshot: &Snapshot<W>) {
        assert!(
            snapshot.owner.as_ptr() == Rc::as_ptr(&self.requests),
            "the snapshot is empty, has failed, or belongs to another scheduler"
        );
        let trace = self.rt.break_recording("restored");
        self.pools.copy_from(&snapshot.pools);
        self.rt.copy_from(&snapshot.rt);
        self.later_skips.clone_from(&snapshot.later_skips);
        self.resume_trace(trace);
    }

    /// Finds the step that a copy left something out of, among those that are yet to end.
    #[cold]
    fn find_loss(&mut self) -> Result<(), SaveError> {
        let (tasks, codecs) = (self.rt.tasks.live().collect::<Vec<_>>(), Codecs::default());
        let mut place = Persist::new(Mode::Audit, &mut self.rt, &codecs);
        tasks.into_iter().try_for_each(|(_, task)| {
            let result = self.pools[task.pool].persist(task.key, &mut place);
            place.conclude(result).map_err(|problem| SaveError::new(Some(task.id), problem))
        })
    }

    fn refuse_watchers(&mut self) -> Result<(), SaveError> {
        let Some((strand, resource)) = self.rt.watcher() else { return Ok(()) };
        let position = self.rt.strands.task_position(strand);
        let task = self.rt.tasks[position];
        let path = Walk::new(&self.rt, position).path_to(strand, |walk| self.pools[task.pool].walk(task.key, walk));
        let trouble = resource.map_or_else(|| Trouble::Refused("it waits for a future".into()), Trouble::Pending);
        Err(SaveError::new(Some(task.id), Problem { step: path.join(" > "), path, trouble }))
    }
}
