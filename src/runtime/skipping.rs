//! Moving a task and its descendants onto a timeline of their own, and back.
//!
//! A skip runs ordinary ticks there, so it follows every rule that play does. The scheduler's own
//! timeline is set aside meanwhile, and the tasks on it are bystanders.

use std::time::Duration;

use super::timeline::Timeline;
use super::{Flags, Pass, Runtime};
use crate::error::Outcome;
use crate::id::{Name, Target, TaskId};
use crate::store::{IndexSet, State, StrandId};
use crate::time::{Clock, Timers};

/// Why a skip cannot go on for now.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub(crate) task: TaskId,
    /// The wait, or none if the task is paused or has not started.
    pub(crate) strand: StrandId,
    pub(crate) resource: Option<Name>,
}

struct Skip {
    /// The task being skipped, then its descendants. Some may have ended.
    family: Vec<TaskId>,
    /// The pauses that held the task when the skip began.
    overridden: Vec<Target>,
    outcome: Option<Outcome>,
    /// An act has begun to wait on a resource since that was last looked into.
    watched: bool,
    /// In this tick, an act has been busy only to look on. See `Runtime::note_onlooker`.
    has_onlooker: bool,
}

#[derive(Default)]
pub(super) struct Skips {
    current: Option<Skip>,
    /// The timeline that is not in use: during a skip, mostly the scheduler's.
    other: Option<Box<Timeline>>,
    /// The timeline in use is the skip's.
    on_skip_line: bool,
    /// The families of the skips that wait for something.
    waiting: Vec<Vec<TaskId>>,
    frames: u64,
}

impl Skips {
    #[inline]
    pub(super) fn next_frame(&mut self) -> u64 {
        self.frames += 1;
        self.frames
    }

    #[inline]
    pub(super) fn note_watch(&mut self) {
        if let Some(skip) = &mut self.current {
            skip.watched = true;
        }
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

    pub(crate) fn swap_lines_if(&mut self, wanted: bool) {
        if wanted {
            self.swap_lines();
        }
    }

    fn swap_lines(&mut self) {
        let other = self.skips.other.get_or_insert_with(|| Box::new(Timeline::new(&mut self.strands)));
        std::mem::swap(&mut self.line, other);
        self.skips.on_skip_line ^= true;
    }

    /// Runs `code` with the timeline of the task at `position` in use.
    pub(super) fn on_line_of(&mut self, position: usize, code: impl FnOnce(&mut Self)) {
        let elsewhere = self.is_bystander(position);
        self.swap_lines_if(elsewhere);
        code(self);
        self.swap_lines_if(elsewhere);
    }

    pub(super) fn overrides_pause(&self, position: usize, pauser: Target) -> bool {
        self.tasks[position].flags.has(Flags::SKIPPED)
            && self.skips.current.as_ref().is_some_and(|skip| skip.overridden.contains(&pauser))
    }

    pub(super) fn note_skipped_spawn(&mut self, parent: TaskId, child: TaskId) {
        let current = self.skips.current.iter_mut().map(|skip| &mut skip.family);
        for family in current.chain(&mut self.skips.waiting) {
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
        self.skips.waiting.retain(|family| family[0] != id);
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

    fn positions(&self, family: &[TaskId]) -> Vec<usize> {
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
    pub(crate) fn begin_skip(&mut self, root: TaskId) {
        // The key press that ends a waiting skip's wait must still reach that wait.
        let keep_input = self.is_skip_waiting(root);
        self.skips.waiting.retain(|family| family[0] != root);
        let family = self.kin.family(root);
        let positions = self.positions(&family);
        // The task's own timed pause is played through, as one that it meets later is.
        let is_not_played = |&pauser: &Target| pauser != root.into() || self.controls.is_paused_for_good(pauser);
        let overridden: Vec<_> = self.controls.pausers_of(root).filter(is_not_played).collect();
        let moves = |target: &Target| matches!(target, Target::Task(id) if family.binary_search(id).is_ok());
        let holds = self.line.holds.extract_if(.., |_, target| moves(target)).collect();
        for &position in &positions {
            self.deafen(position, self.bus.undelivered(), true);
        }
        self.skips.current = Some(Skip { family, overridden, outcome: None, watched: true, has_onlooker: false });
        self.bus.begin_preview();
        self.cross_over(&positions, keep_input, |runtime, main| {
            let line = &mut runtime.line;
            // The tick wheel only goes forward, so this timeline keeps its own count.
            line.clock = Clock { ticks: line.clock.ticks, ..main.clock };
            (line.pass, line.passed, line.frame, line.allowance) = (main.pass, main.passed, main.frame, main.allowance);
            (line.timers, line.holds) = (Timers::without_wheel(), holds);
        });
    }

    /// Ends the skip. With `wait`, it is noted as one to take up again.
    pub(crate) fn end_skip(&mut self, wait: bool) {
        let Some(family) = self.skips.current.as_ref().map(|skip| skip.family.clone()) else { return };
        let positions = self.positions(&family);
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
        self.skips.current = None;
        for position in positions {
            self.deafen(position, heard.clone(), false);
        }
        if wait {
            self.skips.waiting.push(family);
        }
    }

    /// Ends a tick of the skip. If no act needs time any more, the rest of the tick does not pass.
    #[inline]
    pub(crate) fn end_skip_tick(&mut self) {
        if self.line.busy.is_empty() && self.line.tick_waits == 0 && self.next_deadline(u64::MAX).is_none() {
            self.line.clock.end = self.line.clock.now;
        }
        self.end_tick();
    }

    /// Notes that an act, such as a guard, is busy only to look at what others do.
    #[inline]
    pub(crate) fn note_onlooker(&mut self) {
        if let Some(skip) = &mut self.skips.current {
            skip.has_onlooker = true;
        }
    }

    /// The tasks of the skip, if onlookers may be all that keeps it ticking.
    #[inline]
    pub(crate) fn take_suspects(&mut self) -> Option<Vec<usize>> {
        let has_onlooker = std::mem::take(&mut self.skips.current.as_mut()?.has_onlooker);
        let is_quiet = has_onlooker && self.bus.front().is_none() && self.next_deadline(u64::MAX).is_none();
        let mut family = is_quiet.then(|| Some(self.positions(&self.skips.current.as_ref()?.family)))??;
        family.retain(|&position| !self.tasks[position].flags.has(Flags::FROZEN));
        Some(family)
    }

    /// Whether only the outside can end the wait of the leaf on `id`.
    pub(crate) fn is_stuck(&self, id: StrandId) -> bool {
        let strand = &self.strands[id];
        let is_for_outside = strand.state.is_for_outside() || strand.state == State::SkipSignal;
        is_for_outside && !strand.woken && !self.listeners.has_kept(id)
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

    fn strands_of(&self, position: usize) -> Vec<StrandId> {
        let mut found = Vec::new();
        self.strands.collect(self.tasks[position].strand, &mut found);
        found
    }

    /// Whether time alone would move the task on.
    fn is_timed(&self, position: usize, strands: &[StrandId]) -> bool {
        let timed = |&id: &StrandId| {
            matches!(
                self.strands[id].state,
                State::Timer | State::TimerSoon | State::TimerLast | State::Ticks | State::Queued
            )
        };
        self.tasks[position].flags.has(Flags::BUSY) || strands.iter().any(timed)
    }

    /// A pending resource that the passing of time must not outrun: one that the skipped task waits
    /// on, or a descendant whose other parts would go on without it.
    fn pending_resource(&self, family: &[TaskId]) -> Option<Obstacle> {
        family.iter().find_map(|&task| {
            let position = self.tasks.position(task)?;
            let strands = self.strands_of(position);
            let mut watching = strands.iter().filter(|&&id| self.strands[id].state == State::Watching);
            let (strand, name) =
                watching.find_map(|&id| Some((id, self.watches.pending_name(self.strands[id].subject)?)))?;
            (task == family[0] || self.is_timed(position, &strands)).then_some(Obstacle {
                task,
                strand,
                resource: Some(name),
            })
        })
    }

    /// The pending resource that stops the current skip here, if any.
    #[inline]
    pub(crate) fn blocking_resource(&mut self) -> Option<Obstacle> {
        let skip = self.skips.current.as_mut()?;
        std::mem::take(&mut skip.watched).then(|| self.pending_resource(&self.skips.current.as_ref()?.family))?
    }

    /// Where the task being skipped stands, when only the outside can move it on.
    pub(crate) fn outside_obstacle(&self, task: TaskId) -> Obstacle {
        let strands = self.tasks.position(task).map(|position| self.strands_of(position)).unwrap_or_default();
        let waits = |&id: &StrandId| self.strands[id].is_waiting() && self.strands[id].state != State::SkipSignal;
        Obstacle { task, strand: strands.into_iter().find(waits).unwrap_or_default(), resource: None }
    }

    #[inline]
    pub(crate) fn has_waiting_skips(&self) -> bool {
        !self.skips.waiting.is_empty()
    }

    pub(crate) fn is_skip_waiting(&self, root: TaskId) -> bool {
        self.skips.waiting.iter().any(|family| family[0] == root)
    }

    /// Each waiting skip that no pending resource holds up, and the tasks that it could call.
    pub(crate) fn unblocked_skips(&self) -> Vec<(TaskId, Vec<usize>)> {
        let unblocked = self.skips.waiting.iter().filter(|family| self.pending_resource(family).is_none());
        let with_tasks = |family: &Vec<TaskId>| {
            let overridden = |pauser| self.controls.pausers_of(family[0]).any(|own| own == pauser);
            let mut tasks = self.positions(family);
            tasks.retain(|&position| self.controls.pausers_of(self.tasks[position].id).all(overridden));
            (family[0], tasks)
        };
        unblocked.map(with_tasks).collect()
    }

    #[inline]
    pub(crate) fn is_in_tick(&self) -> bool {
        self.line.pass != Pass::Between
    }
}
