//! Playing one task to its end at once.

use std::time::Duration;

use super::Scheduler;
use crate::act::Walk;
use crate::bus::Origin;
use crate::error::{Outcome, TickError};
use crate::id::{Name, TaskId};
use crate::limits::{NESTED_SKIPS, SKIPPED_TIME};
use crate::runtime::{Flags, Obstacle};

pub(super) const DEFAULT_STEP: Duration = Duration::from_nanos(16_666_667);

/// How far a skip came.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Skipped {
    /// The task ended in this way.
    Ended(Outcome),
    /// The task had ended before.
    Gone,
    /// It reached an act that [`stops_skip`](crate::ActExt::stops_skip). The task plays on from there.
    Stopped,
    /// Only the outside can move the task on. It plays normally meanwhile, and the skip goes on by
    /// itself when that wait ends.
    Waiting {
        /// The names of the steps around the wait, outermost first.
        path: Vec<Name>,
        /// The pending resource, if that is what it waits for.
        resource: Option<Name>,
    },
    /// It passed over [`SKIPPED_TIME`], or met [`CAUSED_PER_INSTANT`](crate::limits::CAUSED_PER_INSTANT),
    /// and the task has not ended. The task plays on from there.
    GaveUp,
}

/// The message that a scheduler posts after a skip which an act or a remote asked for, or which went
/// on by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkipReport {
    /// The task that was skipped.
    pub task: TaskId,
    /// How far the skip came.
    pub skipped: Skipped,
}

/// Skipping.
impl<W: 'static> Scheduler<W> {
    /// Plays a task to its end now, with the tasks that it spawned, as if the player had watched and
    /// touched nothing. No other task's clock moves. A paused task is skipped too.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// struct Game { x: f32, has_key: bool }
    ///
    /// let (mut scheduler, mut game) = (Scheduler::new(), Game { x: 0.0, has_key: false });
    /// let scene = scheduler.spawn(seq((
    ///     tween(|game: &mut Game| &mut game.x, 80.0, Duration::from_secs(20)),
    ///     wait_event::<char>().omit_on_skip(),
    ///     call(|game: &mut Game| game.has_key = true),
    /// )));
    /// assert_eq!(scheduler.skip(scene, &mut game)?, Skipped::Ended(Outcome::Done));
    /// assert!(game.x == 80.0 && game.has_key);
    /// # Ok::<(), TickError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Every failure in the skip that nothing handled.
    ///
    /// # Panics
    ///
    /// If an act does, as for [`tick`](Self::tick).
    pub fn skip(&mut self, id: TaskId, world: &mut W) -> Result<Skipped, TickError> {
        self.admit_asked();
        let skipped = self.skip_now(id, None, world);
        self.skip_later_ones(world);
        self.report().map(|()| skipped)
    }

    /// Whether a skip of this task is [waiting](Skipped::Waiting).
    pub fn is_skip_waiting(&self, id: TaskId) -> bool {
        self.rt.is_skip_waiting(id)
    }

    /// Sets the length of the ticks that a skip uses while an act is busy. The default is 1/60 s.
    ///
    /// # Panics
    ///
    /// If `step` is zero.
    pub fn set_skip_step(&mut self, step: Duration) {
        assert!(!step.is_zero(), "a skip whose ticks take no time could never end");
        self.skip_step = step;
    }

    pub(super) fn skip_as_asked(&mut self, id: TaskId, caller: Option<usize>, world: &mut W) {
        if !self.rt.is_in_skip() {
            self.skip_and_tell(id, caller, world);
            self.skip_later_ones(world);
        } else if self.rt.skipped_task() != Some(id) && !self.later_skips.contains(&id) {
            self.later_skips.push_back(id);
        }
    }

    pub(super) fn skip_later_ones(&mut self, world: &mut W) {
        for _ in 0..NESTED_SKIPS {
            let Some(id) = self.later_skips.pop_front() else { return };
            self.skip_and_tell(id, None, world);
        }
    }

    /// Takes up the skips whose waits have ended, before their tasks can play on normally.
    #[cold]
    pub(super) fn resume_skips(&mut self, caller: Option<usize>, world: &mut W) {
        if !self.rt.is_in_skip() {
            for (id, tasks) in self.rt.unblocked_skips() {
                if self.rt.is_skip_waiting(id) && self.can_any_move(&tasks) {
                    self.skip_as_asked(id, caller, world);
                }
            }
        }
    }

    /// Whether any of these tasks would do more than look on, if nothing came from outside.
    fn can_any_move(&self, tasks: &[usize]) -> bool {
        tasks.iter().filter(|&&position| self.rt.tasks.is_live(position)).any(|&position| {
            let task = &self.rt.tasks[position];
            let root = |walk: &mut Walk<'_, W>| self.pools[task.pool].walk(task.key, walk);
            match task.flags.has(Flags::STARTED) {
                true => Walk::new(&self.rt, position).finds_leaf_that_can_move(root),
                false => !task.flags.has(Flags::GATED),
            }
        })
    }

    fn skip_and_tell(&mut self, task: TaskId, caller: Option<usize>, world: &mut W) {
        let skipped = self.skip_now(task, caller, world);
        self.rt.bus.post(SkipReport { task, skipped }, Origin::Act);
    }

    fn skip_now(&mut self, id: TaskId, caller: Option<usize>, world: &mut W) -> Skipped {
        if self.rt.tasks.position(id).is_none() {
            return Skipped::Gone;
        }
        let asked_after = self.requests.set_aside();
        self.rt.begin_skip(id);
        if let Some(position) = caller {
            self.rt.carry_on(position);
        }
        let skipped = self.play_skip(id, world);
        self.is_skip_stopped = false;
        self.rt.end_skip(matches!(skipped, Skipped::Waiting { .. }));
        self.admit(None);
        self.requests.restore(asked_after);
        skipped
    }

    fn play_skip(&mut self, id: TaskId, world: &mut W) -> Skipped {
        let (mut time_left, mut was_stuck) = (SKIPPED_TIME, false);
        loop {
            if self.rt.is_in_tick() {
                if !self.play_instant(world) {
                    return self.rt.skipped_outcome().map_or(Skipped::Stopped, Skipped::Ended);
                }
                if self.rt.is_stalled() {
                    return Skipped::GaveUp;
                }
            }
            if let Some(obstacle) = self.rt.blocking_resource() {
                return self.waiting(obstacle);
            }
            if self.rt.is_in_tick() && self.rt.next_instant() {
                continue;
            }
            self.rt.end_skip_tick();
            // Onlookers get one more tick, to see the last thing that happened.
            let is_stuck = self.rt.take_suspects().is_some_and(|tasks| !self.can_any_move(&tasks));
            let stays_stuck = std::mem::replace(&mut was_stuck, is_stuck) && is_stuck;
            match self.rt.next_skip_tick(self.skip_step).filter(|_| !stays_stuck) {
                None => return self.waiting(self.rt.outside_obstacle(id)),
                Some(dt) if time_left.is_zero() && !dt.is_zero() => return Skipped::GaveUp,
                Some(dt) => {
                    let dt = dt.min(time_left);
                    time_left -= dt;
                    self.rt.begin_tick(dt);
                }
            }
        }
    }

    fn waiting(&self, Obstacle { task, strand, resource }: Obstacle) -> Skipped {
        let path = self.rt.tasks.position(task).map(|position| {
            let task = &self.rt.tasks[position];
            Walk::new(&self.rt, position).path_to(strand, |walk| self.pools[task.pool].walk(task.key, walk))
        });
        Skipped::Waiting { path: path.unwrap_or_default(), resource }
    }
}
