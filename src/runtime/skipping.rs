//! Moving a task and its descendants onto a timeline of their own, and back.
//!
//! A skip runs ordinary ticks there, so it follows every rule that play does. The scheduler's own
//! timeline is set aside meanwhile, and the tasks on it are bystanders.

use std::time::Duration;

use super::timeline::Timeline;
use super::{Flags, Pass, Runtime, Skipped};
use crate::error::Outcome;
use crate::id::{Target, TaskId};
use crate::store::{IndexSet, State, clone_in_place};
use crate::time::{Clock, Timers};

#[derive(Clone)]
pub(super) struct Skip {
    /// The task being skipped, then its descendants. Some may have ended.
    pub(super) family: Vec<TaskId>,
    /// The pauses, and the speeds of zero, that held the task when the skip was asked for.
    pub(super) overridden: Vec<Target>,
    /// Why it is waiting, or was before it went on.
    pub(super) report: Option<Skipped>,
    pub(super) outcome: Option<Outcome>,
    /// An act has begun a wait that time must not outrun, since that was last looked into.
    pub(super) may_be_held_up: bool,
    /// In this tick, an act has been busy only to look on. See `Runtime::note_onlooker`.
    pub(super) has_onlooker: bool,
    /// An act has begun to wait for a message, and so after the input that is still to be delivered.
    pub(super) has_new_listener: bool,
}

#[derive(Default)]
pub(super) struct Skips {
    pub(super) current: Option<Skip>,
    /// The timeline that is not in use: during a skip, mostly the scheduler's.
    other: Option<Box<Timeline>>,
    /// The timeline in use is the skip's.
    on_skip_line: bool,
    pub(super) waiting: Vec<Skip>,
    /// The tick in which all the waiting ones were last looked into.
    pub(super) looked_in: u64,
    frames: u64,
}
clone_in_place!([] Skips { current, other, on_skip_line, waiting, looked_in, frames });

impl Skips {
    #[inline]
    pub(super) fn next_frame(&mut self) -> u64 {
        self.frames += 1;
        self.frames
    }

    /// A wait for a task of the skip itself holds nothing up, so a queue of them is not searched at each step.
    #[inline]
    pub(super) fn note_wait_for(&mut self, task: TaskId) {
        if self.current.as_ref().is_some_and(|skip| skip.family.binary_search(&task).is_err()) {
            self.note_hold_up();
        }
    }

    #[inline]
    pub(super) fn note_hold_up(&mut self) {
        if let Some(skip) = &mut self.current {
            skip.may_be_held_up = true;
        }
    }

    #[inline]
    pub(super) fn note_listener(&mut self) {
        if let Some(skip) = &mut self.current {
            skip.has_new_listener = true;
        }
    }
}

/// The runtime, or what owns it.
pub(crate) trait OnLines: Sized {
    fn runtime(&mut self) -> &mut Runtime;

    /// Runs `code` with the timeline of the task at `position` in use.
    fn on_line_of(&mut self, position: usize, code: impl FnOnce(&mut Self)) {
        let is_elsewhere = self.runtime().is_bystander(position);
        let swap = |this: &mut Self| is_elsewhere.then(|| this.runtime().swap_lines());
        swap(self);
        code(self);
        swap(self);
    }
}

impl OnLines for Runtime {
    fn runtime(&mut self) -> &mut Runtime {
        self
    }
}

impl Runtime {
    /// Whether the act that is being called is being skipped.
    #[inline]
    pub(crate) fn is_skipping(&self) -> bool {
        self.skips.on_skip_line
    }

    /// Whether a skip is going on, even if it is dealing with a bystander just now.
    #[inline]
    pub(crate) fn is_in_skip(&self) -> bool {
        self.skips.current.is_some()
    }

    /// Whether a task is on the timeline that is not in use.
    #[inline]
    pub(crate) fn is_bystander(&self, position: usize) -> bool {
        self.is_in_skip() && self.tasks[position].flags.has(Flags::SKIPPED) != self.skips.on_skip_line
    }

    /// This instant on the scheduler's own clock, which stands still in a skip.
    #[inline]
    pub(crate) fn scheduler_now(&self) -> u64 {
        match &self.skips.other {
            Some(main) if self.skips.on_skip_line => main.clock.now,
            _ => self.line.clock.now,
        }
    }

    fn swap_lines(&mut self) {
        let other = self.skips.other.get_or_insert_with(|| Box::new(Timeline::new(&mut self.strands)));
        std::mem::swap(&mut self.line, other);
        self.skips.on_skip_line ^= true;
    }

    /// Whether the pause or the speed of `target` does not hold for a task, because that is being skipped.
    pub(super) fn overrides(&self, position: usize, target: Target) -> bool {
        self.tasks[position].flags.has(Flags::SKIPPED)
            && self.skips.current.as_ref().is_some_and(|skip| skip.overridden.contains(&target))
    }

    pub(super) fn note_skipped_spawn(&mut self, parent: TaskId, child: TaskId) {
        for Skip { family, .. } in self.skips.current.iter_mut().chain(&mut self.skips.waiting) {
            if family.binary_search(&parent).is_ok() {
                if family.len() == family.capacity() {
                    let root = family[0];
                    family.retain(|&id| id == root || self.tasks.position(id).is_some());
                    family.reserve(family.len());
                }
                family.push(child);
            }
        }
    }

    pub(super) fn note_skipped_end(&mut self, id: TaskId, outcome: Outcome) {
        self.end_waiting_skips(Skipped::Ended(outcome), |family| family[0] == id);
        if let Some(skip) = self.skips.current.as_mut().filter(|skip| skip.family[0] == id) {
            skip.outcome = Some(outcome);
            // The pass stops here, as it does for a request.
            self.requests.set_pending(true);
        }
    }

    pub(crate) fn skipped_task(&self) -> Option<TaskId> {
        self.skips.current.as_ref().map(|skip| skip.family[0])
    }

    /// How the task being skipped ended, once it has.
    #[inline]
    pub(crate) fn skipped_outcome(&self) -> Option<Outcome> {
        self.skips.current.as_ref()?.outcome
    }

    pub(super) fn positions(&self, family: &[TaskId]) -> Vec<usize> {
        family.iter().filter_map(|&id| self.tasks.position(id)).collect()
    }

    /// Takes tasks off the timeline in use, puts them on the other, and leaves that in use.
    fn cross_over(&mut self, positions: &[usize], keep_input: bool, prepare: impl FnOnce(&mut Self, &Timeline)) {
        // Only a bystander may still hear the message that is being delivered.
        let bystanders_unheard = std::mem::take(&mut self.line.unheard);
        for &position in positions {
            self.freeze(position);
            self.for_each_strand(position, |runtime, id| match runtime.strands[id].state {
                State::Heard => runtime.line.unheard.push(id),
                State::Joined | State::Granted => {
                    runtime.strands.unlink(id);
                    runtime.strands.wake(id);
                }
                _ => {}
            });
        }
        self.keep_unheard(keep_input);
        self.line.unheard = bystanders_unheard;

        self.swap_lines();
        let left = self.skips.other.take().expect("the lines were just swapped");
        prepare(self, &left);
        self.skips.other = Some(left);
        for &position in positions {
            self.tasks[position].flags.set(Flags::SKIPPED, self.skips.on_skip_line);
            self.apply_settings(position);
        }
    }

    /// Starts the skip of the live task `root`. In the middle of a tick, the rest of that comes first.
    pub(crate) fn begin_skip(&mut self, root: TaskId, goes_on_by_itself: bool) {
        let earlier =
            self.skips.waiting.extract_if(.., |skip| skip.family[0] == root).next().filter(|_| goes_on_by_itself);
        let (overridden, report) = match earlier {
            Some(skip) => (skip.overridden, skip.report),
            None => (self.obstacles_of(root).collect(), None),
        };
        let family = self.family(root);
        let positions = self.positions(&family);
        let moves = |target: &Target| matches!(target, Target::Task(id) if family.binary_search(id).is_ok());
        let holds = self.line.holds.extract_if(.., |_, target| moves(target)).collect();
        let (outcome, has_onlooker, has_new_listener) = (None, false, false);
        self.skips.current =
            Some(Skip { family, overridden, report, outcome, may_be_held_up: true, has_onlooker, has_new_listener });
        self.bus.begin_preview();
        // The key press that ends a waiting skip's wait must still reach that wait.
        self.cross_over(&positions, goes_on_by_itself, |runtime, main| {
            let line = &mut runtime.line;
            // The tick wheel only goes forward, so this timeline keeps its own count.
            line.clock = Clock { ticks: line.clock.ticks, ..main.clock };
            (line.pass, line.passed, line.frame, line.allowance) = (main.pass, main.passed, main.frame, main.allowance);
            (line.timers, line.holds) = (Timers::without_wheel(), holds);
        });
    }

    /// Ends the skip, or sets it aside if it is waiting. Says whether `skipped` is news.
    pub(crate) fn end_skip(&mut self, skipped: &Skipped) -> bool {
        let Some(positions) = self.skips.current.as_ref().map(|skip| self.positions(&skip.family)) else {
            return false;
        };
        let heard = self.bus.end_preview();
        let now = self.line.clock.now;
        let holds = std::mem::take(&mut self.line.holds);
        self.reset_timer_wakes();
        // What the skip's last step released of the bystanders is still on its list.
        let released = self.line.released;
        self.cross_over(&positions, true, |runtime, _| {
            let line = &mut runtime.line;
            let from = line.clock.now;
            line.holds.extend(
                holds.into_iter().map(|((end, order), target)| ((from.saturating_add(end - now), order), target)),
            );
            runtime.strands.drain(released, |strands, id| strands.link(line.released, id));
        });
        self.swap_lines();
        self.end_turn();
        self.line.replay.clear();
        self.line.recalled.clear();
        self.swap_lines();
        let Some(mut skip) = self.skips.current.take() else { return false };
        for position in positions {
            self.deafen(position, heard.clone(), false);
            // The act that stopped the skip is about to begin its wait.
            if skip.has_new_listener || *skipped == Skipped::Stopped {
                self.deafen(position, self.bus.undelivered(), true);
            }
        }
        let is_news = skip.report.replace(skipped.clone()).as_ref() != Some(skipped);
        if matches!(skipped, Skipped::Waiting { .. }) {
            self.skips.waiting.push(skip);
        }
        is_news
    }

    /// Ends a tick of the skip. If no act needs time any more, the rest of the tick does not pass.
    #[inline]
    pub(crate) fn end_skip_tick(&mut self) {
        if self.line.busy.is_empty() && self.line.tick_waits == 0 && self.next_deadline(u64::MAX).is_none() {
            self.line.clock.end = self.line.clock.now;
        }
        self.end_tick();
    }

    /// How long the skip's next tick is to be, or `None` if only the outside can move it on.
    #[inline]
    pub(crate) fn next_skip_tick(&mut self, step: Duration) -> Option<Duration> {
        let line = &self.line;
        let counts_ticks =
            !line.busy.is_empty() || line.tick_waits > 0 || !line.due.is_empty() || !line.fresh.is_empty();
        if counts_ticks || self.watches.has_letters() {
            return Some(step);
        }
        let heard_all = self.bus.front().is_none() && line.replay.is_empty() && line.recalled.is_empty();
        if !heard_all || !self.strands.first(line.released).is_none() {
            return Some(Duration::ZERO);
        }
        self.next_deadline(u64::MAX).map(|deadline| Duration::from_nanos(deadline - self.line.clock.now))
    }

    /// Whether the limit on what one instant may cause has been reached.
    #[inline]
    pub(crate) fn is_stalled(&self) -> bool {
        self.line.allowance == 0
    }

    /// Makes a skip give up, as it does at that limit.
    pub(crate) fn stall_skip(&mut self) {
        if self.is_skipping() {
            self.line.allowance = 0;
        }
    }

    #[inline]
    pub(crate) fn is_in_tick(&self) -> bool {
        self.line.pass != Pass::Between
    }
}
