//! The owner of all tasks, and what a game asks of it between ticks.

mod addressed;
mod burst;
mod commands;
mod idle;
mod inspect;
mod messages;
mod pass;
mod save_error;
mod singly;
mod skip;
mod snapshot;
mod tick;
mod trace;

use std::collections::VecDeque;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

pub use save_error::SaveError;
pub use snapshot::Snapshot;

use crate::act::{Act, Pools, Remote, Walk};
use crate::id::{Group, Target, TaskId};
use crate::runtime::{Change, Requests, Runtime, Task, Terms};
use crate::time::{Speed, nanos};

/// Owns tasks and runs them on the time that [`tick`](Self::tick) is given.
///
/// Dropping it runs no cleanup, because that needs the world: call [`shutdown`](Self::shutdown) first.
///
/// ```
/// use cuetree::prelude::*;
///
/// let (mut scheduler, mut door_open) = (Scheduler::new(), false);
/// scheduler.spawn(seq((wait(Duration::from_secs(1)), call(|open: &mut bool| *open = true))));
/// while !scheduler.is_empty() {
///     scheduler.tick(&mut door_open, Duration::from_millis(16))?;
/// }
/// assert!(door_open);
/// # Ok::<(), TickError>(())
/// ```
pub struct Scheduler<W> {
    pub(crate) pools: Pools<W>,
    /// Boxed, because a few moves of it would fill the 32 KiB stack of a loom model.
    pub(crate) rt: Box<Runtime>,
    /// The runtime's, apart from it so that it can be read while that is borrowed.
    pub(crate) requests: Rc<Requests>,
    /// The tasks that a run of messages is being delivered to.
    hearers: Vec<(usize, Task)>,
    skip_step: Duration,
    /// Skips that were asked for during another.
    pub(crate) later_skips: VecDeque<TaskId>,
    /// An act has ended the skip that is going on.
    is_skip_stopped: bool,
}

/// Tasks.
impl<W: 'static> Scheduler<W> {
    /// A scheduler at time zero, with no tasks.
    pub fn new() -> Self {
        let requests = Rc::<Requests>::default();
        Self {
            pools: Pools::new(),
            rt: Box::new(Runtime::new(requests.clone())),
            requests,
            hearers: Vec::new(),
            skip_step: skip::DEFAULT_STEP,
            later_skips: VecDeque::new(),
            is_skip_stopped: false,
        }
    }

    /// Makes `act` a task, which starts at the first instant of the next tick. One that an act spawns
    /// starts at that very instant, after the tasks already due, and outlives its spawner.
    #[inline]
    #[track_caller]
    pub fn spawn(&mut self, act: impl Act<W>) -> TaskId {
        self.admit_asked();
        let id = self.requests.next_id();
        let place = self.pools.insert(act);
        self.rt.sites.note(place, std::panic::Location::caller());
        self.rt.add_task(id, place);
        id
    }

    /// As [`spawn`](Self::spawn), as a member of `group`.
    #[track_caller]
    pub fn spawn_in(&mut self, group: Group, act: impl Act<W>) -> TaskId {
        self.spawn_on(act, Terms::in_group(group))
    }

    /// Spawns a task that starts at the instant when all of `tasks` are done. If one of them fails or
    /// is cancelled, it is dropped unstarted. Those that are already gone count as done.
    #[track_caller]
    pub fn spawn_after(&mut self, tasks: impl IntoIterator<Item = TaskId>, act: impl Act<W>) -> TaskId {
        self.spawn_on(act, Terms::after(tasks))
    }

    pub(crate) fn spawn_on(&mut self, act: impl Act<W>, terms: Terms) -> TaskId {
        self.admit_asked();
        let id = self.requests.next_id();
        self.rt.admit(id, self.pools.insert(act), terms, None);
        id
    }

    /// How many tasks have been spawned and have not ended.
    pub fn len(&self) -> usize {
        self.rt.tasks.len() + self.requests.spawns()
    }

    /// Whether every task has ended.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether a task has been spawned and has not ended.
    pub fn is_alive(&self, id: TaskId) -> bool {
        self.rt.is_alive(id)
    }

    /// How far a task has come, from 0 to just under 1, or `None` once it has ended. It never falls.
    ///
    /// This walks the task's whole tree.
    pub fn progress(&self, id: TaskId) -> Option<f32> {
        let Some(position) = self.rt.tasks.position(id) else { return self.is_alive(id).then_some(0.0) };
        let task = &self.rt.tasks[position];
        let progress = self.pools[task.pool].walk(task.key, &mut Walk::new(&self.rt, position));
        Some(self.rt.highest_progress(id, progress.reading()))
    }

    /// The sum of all ticks so far.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.rt.line.clock.now)
    }

    /// A handle through which game code can reach this scheduler.
    pub fn remote(&self) -> Remote<W> {
        Remote::new(self.requests.clone())
    }

    /// Serves what remotes have asked for now, and not at the start of the next tick.
    ///
    /// # Errors
    ///
    /// Every failure that nothing handled, such as one in a skip.
    ///
    /// # Panics
    ///
    /// If an act does, as for [`tick`](Self::tick).
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// let mut scheduler = Scheduler::new();
    /// let remote = scheduler.remote();
    /// remote.skip(remote.spawn(wait(Duration::from_secs(9))));
    /// scheduler.serve_remotes(&mut ())?;
    /// assert!(scheduler.is_empty());
    /// # Ok::<(), TickError>(())
    /// ```
    pub fn serve_remotes(&mut self, world: &mut W) -> Result<(), crate::TickError> {
        self.serve(world, None);
        self.skip_later_ones(world);
        self.report()
    }

    /// Sets how many threads may run the loaders of [`load`](crate::load). The default is 4. Threads
    /// that have started stay, so set it before the first load.
    ///
    /// # Panics
    ///
    /// If `threads` is zero.
    pub fn set_loader_threads(&mut self, threads: usize) {
        assert!(threads > 0, "loaders need at least one thread");
        self.rt.loaders.max_threads = threads;
    }
}

/// Control. Each of these takes a [`TaskId`] or a [`Group`], and ignores a task that has ended.
impl<W: 'static> Scheduler<W> {
    /// Ends a task now, and runs the cleanups of the acts that had started. A group's members are
    /// cancelled last to first; a task that their cleanups spawn lives on.
    ///
    /// # Panics
    ///
    /// If a cleanup does, once all the others have run.
    pub fn cancel(&mut self, target: impl Into<Target>, world: &mut W) {
        self.admit_asked();
        let asked_before = self.requests.commands();
        self.cancel_all(target.into(), world);
        if self.requests.commands() > asked_before {
            self.serve(world, None);
        }
        self.pass_on_panic();
    }

    /// Cancels every task, last to first, and those that their cleanups spawn.
    ///
    /// # Panics
    ///
    /// If a cleanup does, once all the others have run.
    pub fn shutdown(&mut self, world: &mut W) {
        while !self.is_empty() {
            self.admit_asked();
            for id in self.rt.tasks.ids().rev().collect::<Vec<_>>() {
                self.cancel_all(id.into(), world);
            }
            self.serve(world, None);
        }
        self.pass_on_panic();
    }

    /// Stops a task's clock and its calls until [`resume`](Self::resume). It runs only while neither
    /// it nor any of its groups is paused. A group's pause also holds for members that join later.
    pub fn pause(&mut self, target: impl Into<Target>) {
        self.change(target.into(), Change::Pause);
    }

    /// Ends a [`pause`](Self::pause).
    pub fn resume(&mut self, target: impl Into<Target>) {
        self.change(target.into(), Change::Resume);
    }

    /// Pauses for `duration` on the scheduler's clock, as for hit-stop. It is apart from
    /// [`pause`](Self::pause): its end does not resume that, nor does `resume` end it.
    pub fn pause_for(&mut self, target: impl Into<Target>, duration: Duration) {
        self.change(target.into(), Change::Hold(nanos(duration)));
    }

    /// Whether a task is paused, by itself or through a group, or a group is.
    pub fn is_paused(&self, target: impl Into<Target>) -> bool {
        self.rt.is_paused(target.into())
    }

    /// Sets how fast a clock runs from this instant on. A task runs at the product of its own speed
    /// and those of its groups.
    pub fn set_speed(&mut self, target: impl Into<Target>, speed: Speed) {
        self.change(target.into(), Change::Speed(speed));
    }

    /// Adds a task to a group, whose pause and speed then hold for it.
    pub fn add_to_group(&mut self, group: Group, id: TaskId) {
        self.admit_asked();
        self.rt.add_to_group(group, id);
    }

    fn change(&mut self, target: Target, change: Change) {
        self.admit_asked();
        self.rt.change(target, change);
    }
}

impl<W: 'static> Default for Scheduler<W> {
    fn default() -> Self {
        Self::new()
    }
}

impl<W: 'static> fmt::Debug for Scheduler<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler").field("now", &self.now()).field("tasks", &self.len()).finish_non_exhaustive()
    }
}

impl<W> Drop for Scheduler<W> {
    fn drop(&mut self) {
        self.requests.close();
    }
}
