//! Playing one task to its end at once.

use std::time::Duration;

use super::Scheduler;
use crate::act::Walk;
use crate::bus::Origin;
use crate::error::TickError;
use crate::id::TaskId;
use crate::limits::{NESTED_SKIPS, SKIPPED_TIME};
use crate::runtime::{Flags, Obstacle, SkipReport, Skipped};

pub(super) const DEFAULT_STEP: Duration = Duration::from_nanos(16_666_667);

/// Skipping.
impl<W: 'static> Scheduler<W> {
    /// Plays a task to its end now, with the tasks that it spawned, as if the player had watched and
    /// touched nothing. No other task's clock moves. A paused task is skipped too. What remotes have
    /// asked for is served first.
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
        self.serve(world, None);
        let (skipped, _) = self.skip_now(id, false, None, world);
        self.skip_later_ones(world);
        self.report().map(|()| skipped)
    }

    /// Whether a skip of this task is [waiting](Skipped::Waiting).
    pub fn is_skip_waiting(&self, id: TaskId) -> bool {
        self.rt.is_skip_waiting(id)
    }

    /// Calls off a skip that is [waiting](Skipped::Waiting). It reports that it has stopped.
    pub fn cancel_skip(&mut self, id: TaskId) {
        self.rt.end_waiting_skips(Skipped::Stopped, |family| family[0] == id);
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
            self.skip_and_tell(id, false, caller, world);
            self.skip_later_ones(world);
        } else if self.rt.skipped_task() != Some(id) && !self.later_skips.contains(&id) {
            self.later_skips.push_back(id);
        }
    }

    pub(super) fn skip_later_ones(&mut self, world: &mut W) {
        for _ in 0..NESTED_SKIPS {
            let Some(id) = self.later_skips.pop_front() else { return };
            self.skip_and_tell(id, false, None, world);
        }
    }

    /// Takes up the skips whose waits have ended, before their tasks can play on normally.
    #[cold]
    pub(super) fn resume_skips(&mut self, caller: Option<usize>, world: &mut W) {
        if !self.rt.is_in_skip() {
            for (id, tasks) in self.rt.unblocked_skips() {
                if self.rt.is_skip_waiting(id) && self.can_any_move(&tasks) {
                    self.skip_and_tell(id, true, caller, world);
                    self.skip_later_ones(world);
                }
            }
        }
    }

    /// Whether any of these tasks would do more than look on, if nothing came from outside.
    pub(super) fn can_any_move(&self, tasks: &[usize]) -> bool {
        tasks.iter().filter(|&&position| self.rt.tasks.is_live(position)).any(|&position| {
            let task = &self.rt.tasks[position];
            let root = |walk: &mut Walk<'_, W>| self.pools[task.pool].walk(task.key, walk);
            match task.flags.has(Flags::STARTED) {
                true => Walk::new(&self.rt, position).finds_leaf_that_can_move(root),
                false => !task.flags.has(Flags::GATED),
            }
        })
    }

    fn skip_and_tell(&mut self, task: TaskId, goes_on_by_itself: bool, caller: Option<usize>, world: &mut W) {
        if let (skipped, true) = self.skip_now(task, goes_on_by_itself, caller, world) {
            self.rt.bus.post(SkipReport { task, skipped }, Origin::Act);
        }
    }

    /// Gives how far the skip came, and whether that is news.
    fn skip_now(
        &mut self,
        id: TaskId,
        goes_on_by_itself: bool,
        caller: Option<usize>,
        world: &mut W,
    ) -> (Skipped, bool) {
        if self.rt.tasks.position(id).is_none() {
            return (Skipped::Gone, true);
        }
        if !goes_on_by_itself && self.rt.refuses_skip(id) {
            return (Skipped::Stopped, true);
        }
        let asked_after = self.requests.set_aside();
        self.rt.begin_skip(id, goes_on_by_itself);
        if let Some(position) = caller {
            self.rt.carry_on(position);
        }
        let skipped = self.play_skip(id, world);
        self.is_skip_stopped = false;
        let is_news = self.rt.end_skip(&skipped);
        self.admit(None);
        self.requests.restore(asked_after);
        (skipped, is_news)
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
            if let Some(obstacle) = self.rt.skip_hold_up() {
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
