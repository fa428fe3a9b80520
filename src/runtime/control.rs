//! Pauses, speeds and groups.
//!
//! All three work by freezing a task, which takes its waits off the timeline and stops its clock,
//! and thawing it again under the new settings.

use smallvec::SmallVec;

use super::{Flags, OnLines, Pass, Runtime};
use crate::id::{Group, Target, TaskId};
use crate::store::{IndexSet, Map, State, StrandId, clone_in_place};
use crate::time::Speed;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Change {
    Pause,
    Resume,
    /// A pause that ends by itself after this many nanoseconds.
    Hold(u64),
    Release,
    Speed(Speed),
}

#[derive(Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Setting {
    paused: bool,
    pub(super) holds: u32,
    speed: Speed,
}

impl Setting {
    fn is_paused(&self) -> bool {
        self.paused || self.holds > 0
    }
}

#[derive(Default)]
pub(crate) struct Controls {
    /// Only those that differ from the default.
    pub(super) settings: Map<Target, Setting>,
    /// For each paused task, the serial of the first message posted in its pause.
    pub(super) paused_since: Map<TaskId, u64>,
    /// For each frozen task, the tick in which it last had its call as a busy one.
    pub(super) called_in: Map<TaskId, u64>,
    pub(super) holds_asked: u64,
    /// When there are this many timed pauses, those of tasks that have ended are dropped.
    pub(super) prune_holds_at: usize,
}
clone_in_place!([] Controls { settings, paused_since, called_in, holds_asked, prune_holds_at });

impl Controls {
    pub(super) fn forget(&mut self, task: TaskId) {
        self.settings.remove(&task.into());
        self.paused_since.remove(&task);
        self.called_in.remove(&task);
    }
}

impl Runtime {
    /// The settings of a task's groups and of the task itself, where they differ from the default.
    fn settings_of(&self, task: TaskId) -> impl Iterator<Item = (Target, &Setting)> {
        let targets = self.groups_of(task).map(Target::from).chain([task.into()]);
        targets.filter_map(|target| Some((target, self.controls.settings.get(&target)?)))
    }

    /// The targets whose pause keeps `task` from running.
    pub(super) fn pausers_of(&self, task: TaskId) -> impl Iterator<Item = Target> {
        self.settings_of(task).filter(|(_, setting)| setting.is_paused()).map(|(target, _)| target)
    }

    /// The targets that a skip of `task` must override. Its own timed pause is played through instead.
    pub(super) fn obstacles_of(&self, task: TaskId) -> impl Iterator<Item = Target> {
        self.settings_of(task).filter_map(move |(target, own)| {
            (own.paused || own.speed == Speed::times(0) || (own.holds > 0 && target != task.into())).then_some(target)
        })
    }

    /// The live tasks that `target` names, in spawn order.
    pub(crate) fn tasks_of(&self, target: Target) -> SmallVec<[TaskId; 4]> {
        let mut tasks = SmallVec::new();
        match target {
            Target::Task(id) => tasks.extend(self.tasks.position(id).map(|_| id)),
            Target::Group(group) => tasks.extend(self.members.of(group)),
        }
        tasks.sort_unstable();
        tasks
    }

    pub(crate) fn is_paused(&self, target: Target) -> bool {
        match target {
            Target::Task(id) => self.pausers_of(id).next().is_some(),
            Target::Group(_) => self.controls.settings.get(&target).is_some_and(Setting::is_paused),
        }
    }

    pub(crate) fn add_to_group(&mut self, group: Group, id: TaskId) {
        if let Some(position) = self.tasks.position(id) {
            self.join_group(group, position);
        }
    }

    #[inline]
    pub(super) fn join_group(&mut self, group: Group, position: usize) {
        if self.enrol(group, position) && self.controls.settings.contains_key(&group.into()) {
            self.on_line_of(position, |runtime| runtime.apply_settings(position));
        }
    }

    pub(crate) fn change(&mut self, target: Target, change: Change) {
        if let Target::Task(id) = target {
            let Some(position) = self.tasks.position(id) else { return };
            self.tasks[position].flags.set(Flags::NOTED, true);
        }
        let setting = self.controls.settings.entry(target).or_default();
        let before = (setting.is_paused(), setting.speed);
        match change {
            Change::Pause => setting.paused = true,
            Change::Resume => setting.paused = false,
            Change::Speed(speed) => setting.speed = speed,
            Change::Release => setting.holds = setting.holds.saturating_sub(1),
            Change::Hold(0) => {}
            Change::Hold(nanos) => {
                setting.holds += 1;
                self.controls.holds_asked += 1;
                if self.line.holds.len() > self.controls.prune_holds_at {
                    let has_ended = |target| matches!(target, Target::Task(id) if self.tasks.position(id).is_none());
                    self.line.holds.retain(|_, target| !has_ended(*target));
                    self.controls.prune_holds_at = 2 * self.line.holds.len();
                }
                self.line.holds.insert((self.line.clock.now.saturating_add(nanos), self.controls.holds_asked), target);
            }
        }
        let has_effect = (setting.is_paused(), setting.speed) != before;
        if has_effect && matches!(target, Target::Group(_)) {
            self.requests.show_pause(target, setting.is_paused());
        }
        if *setting == Setting::default() {
            self.controls.settings.remove(&target);
        }
        for id in has_effect.then(|| self.tasks_of(target)).into_iter().flatten() {
            if let Some(position) = self.tasks.position(id) {
                self.on_line_of(position, |runtime| runtime.apply_settings(position));
                self.trace_change(position, change);
            }
        }
    }

    /// Shows remotes the pauses, after those have been replaced as a whole.
    pub(super) fn show_pauses(&self) {
        let Controls { settings, paused_since, .. } = &self.controls;
        let by_themselves = settings.iter().filter(|(_, setting)| setting.is_paused()).map(|(&target, _)| target);
        let mut paused = self.requests.paused.borrow_mut();
        paused.clear();
        paused.extend(by_themselves.chain(paused_since.keys().map(|&id| id.into())).map(|target| (target, ())));
    }

    /// Ends the timed pauses that are over at `now`. Says whether there were any.
    pub(super) fn end_holds(&mut self, now: u64) -> bool {
        let before = self.line.holds.len();
        while let Some(hold) = self.line.holds.first_entry().filter(|hold| hold.key().0 <= now) {
            let target = hold.remove();
            self.change(target, Change::Release);
        }
        self.line.holds.len() < before
    }

    /// Brings a task in line with its own and its groups' settings.
    pub(super) fn apply_settings(&mut self, position: usize) {
        let id = self.tasks[position].id;
        let undelivered = self.bus.undelivered();
        let (mut has_pauser, mut paused, mut speed) = (false, false, Speed::NORMAL);
        self.settings_of(id).for_each(|(target, setting)| {
            let holds = !self.overrides(position, target);
            has_pauser |= setting.is_paused();
            paused |= setting.is_paused() && holds;
            if holds || setting.speed != Speed::times(0) {
                speed = speed * setting.speed;
            }
        });
        if has_pauser {
            self.tasks[position].flags.set(Flags::NOTED, true);
            self.controls.paused_since.entry(id).or_insert(undelivered.end);
            self.requests.show_pause(id.into(), true);
        } else if let Some(since) = self.controls.paused_since.remove(&id) {
            self.requests.show_pause(id.into(), false);
            self.deafen(position, since..undelivered.end, true);
        }

        if paused || speed != self.task_speed(position) {
            self.freeze(position);
        }
        if !paused {
            self.thaw(position, speed);
        }
    }

    pub(super) fn for_each_strand(&mut self, position: usize, mut each: impl FnMut(&mut Self, StrandId)) {
        let mut found = std::mem::take(&mut self.waits.scratch);
        self.strands.collect(self.tasks[position].strand, &mut found);
        found.drain(..).for_each(|id| each(self, id));
        self.waits.scratch = found;
    }

    pub(super) fn freeze(&mut self, position: usize) {
        if self.tasks[position].flags.has(Flags::FROZEN) {
            return;
        }
        self.tasks[position].flags.set(Flags::FROZEN, true);
        let line = &self.line;
        let awaits_call = line.behind.contains(position)
            || (line.pass == Pass::Frame && position >= line.passed && line.due.contains(position));
        self.controls.called_in.insert(self.tasks[position].id, if awaits_call { 0 } else { line.frame });
        self.unschedule(position);
        self.for_each_strand(position, |runtime, id| {
            runtime.strands[id].paused = true;
            match runtime.strands[id].state {
                State::Timer | State::TimerSoon | State::TimerLast => runtime.stop_timer(id),
                State::Ticks => {
                    runtime.strands.unlink(id);
                    runtime.strands[id].key -= runtime.line.clock.ticks;
                    runtime.line.tick_waits -= 1;
                }
                State::Queued => runtime.strands.unlink(id),
                State::Heard => runtime.line.unheard.push(id),
                _ => {}
            }
        });
        self.set_task_speed(position, Speed::times(0));
    }

    /// Takes a task out of every set of tasks to call.
    pub(crate) fn unschedule(&mut self, position: usize) {
        for set in [&mut self.line.due, &mut self.line.busy, &mut self.line.fresh, &mut self.line.behind] {
            set.remove(position);
        }
    }

    fn thaw(&mut self, position: usize, speed: Speed) {
        if !self.tasks[position].flags.has(Flags::FROZEN) {
            return;
        }
        self.set_task_speed(position, speed);
        self.reschedule(position);
    }

    /// Puts the waits of a frozen task, whose clock runs again, back on the timeline.
    pub(super) fn reschedule(&mut self, position: usize) {
        self.tasks[position].flags.set(Flags::FROZEN, false);
        self.for_each_strand(position, |runtime, id| {
            runtime.strands[id].paused = false;
            let strand = runtime.strands[id];
            match strand.state {
                State::Timer => runtime.restart_timer(position, id),
                State::Ticks => runtime.count_ticks(id, strand.key),
                State::Queued => runtime.requeue(id),
                State::Listening => runtime.replay_kept(id),
                State::SkipSignal if runtime.is_skipping() => {
                    runtime.strands[id].state = State::Idle;
                    runtime.strands.wake(id);
                }
                _ => {}
            }
        });
        let missed_call = self.controls.called_in.remove(&self.tasks[position].id) != Some(self.line.frame);
        // One that stopped in the middle of a step may have become busy in that.
        if self.tasks[position].flags.has(Flags::BUSY | Flags::YIELDED) {
            let line = &mut self.line;
            line.busy.set(position, self.tasks[position].flags.has(Flags::BUSY));
            if missed_call && line.pass == Pass::Frame && position >= line.passed {
                line.due.insert(position);
            } else if missed_call && line.clock.now < line.clock.end {
                line.behind.insert(position);
            }
        }
        if self.is_owed(position) {
            // Being yielded sends it through the checks that a merely busy task is spared.
            let flags = &mut self.tasks[position].flags;
            flags.set(Flags::YIELDED, flags.has(Flags::STARTED));
            if !self.line.behind.contains(position) {
                self.recall(position);
            }
        }
    }
}
