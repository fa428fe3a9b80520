//! What the runtime knows of each task beside its waits, and of all together.

use std::iter::successors;
use std::time::Duration;

use super::{Arrivals, Codecs, Trouble, Value, record};
use crate::id::{Group, Target, TaskId};
use crate::runtime::control::Setting;
use crate::runtime::listeners::Deafness;
use crate::runtime::skipping::Skip;
use crate::runtime::{Flags, Place, Runtime, Skipped};
use crate::store::{Map, StrandId};
use crate::time::{Clock, LocalClock};

record! {
    pub(crate) struct TaskRecord {
        pub(crate) id: TaskId,
        pub(crate) started: bool,
        busy: bool,
        yielded: bool,
        late: bool,
        clock: Option<LocalClock>,
        groups: Vec<Group>,
        /// The serial of the first message posted in its pause.
        paused_since: Option<u64>,
        deaf: Vec<Deafness>,
        parent: Option<TaskId>,
        after: Vec<TaskId>,
        /// The bits of the highest reading of its progress.
        progress: Option<u32>,
    }

    struct WaitingSkip {
        family: Vec<TaskId>,
        overridden: Vec<Target>,
        report: Option<Skipped>,
    }

    pub(crate) struct Common {
        now: u64,
        ticks: u64,
        next_id: u64,
        settings: Vec<(Target, Setting)>,
        /// When each timed pause ends, in order.
        holds: Vec<(u64, Target)>,
        skips: Vec<WaitingSkip>,
        /// Failures that the next tick is to return.
        errors: Vec<Value>,
    }
}

impl Common {
    pub(crate) fn now(&self) -> Duration {
        Duration::from_nanos(self.now)
    }
}

impl Runtime {
    /// Tasks are recorded in order, and `is_saved` knows those before this one.
    pub(crate) fn record_task(
        &self,
        position: usize,
        parents: &Map<TaskId, TaskId>,
        is_saved: impl Fn(TaskId) -> bool,
    ) -> Result<TaskRecord, Trouble> {
        let (id, flags) = (self.tasks[position].id, self.tasks[position].flags);
        if let Some(leader) = self.leaders_of(id).find(|&leader| !is_saved(leader)) {
            let why = format!("it is to start after {leader}, which is transient; mark both so, or neither");
            return Err(Trouble::Refused(why));
        }
        Ok(TaskRecord {
            id,
            started: flags.has(Flags::STARTED),
            busy: flags.has(Flags::BUSY),
            yielded: flags.has(Flags::YIELDED),
            late: flags.has(Flags::LATE),
            clock: self.own_clock(position).copied(),
            groups: self.groups_at(position).collect(),
            paused_since: self.controls.paused_since.get(&id).copied(),
            deaf: self.listeners.deaf.get(&id).cloned().unwrap_or_default(),
            parent: successors(parents.get(&id), |id| parents.get(id)).copied().find(|&ancestor| is_saved(ancestor)),
            after: self.leaders_of(id).collect(),
            progress: self.endings.progress.borrow().get(&id).map(|reading| reading.to_bits()),
        })
    }

    pub(crate) fn record_common(&self, is_saved: impl Fn(TaskId) -> bool, codecs: &Codecs) -> Result<Common, Trouble> {
        let counts = |target: &Target| !matches!(*target, Target::Task(id) if !is_saved(id));
        let mut settings: Vec<_> = self.controls.settings.iter().map(|(&target, &setting)| (target, setting)).collect();
        settings.retain(|(target, _)| counts(target));
        settings.sort_unstable_by_key(|&(target, _)| target);
        let holds = self.line.holds.iter().filter(|hold| counts(hold.1)).map(|(&(end, _), &target)| (end, target));
        let skips = self.skips.waiting.iter().filter(|skip| is_saved(skip.family[0])).cloned();
        Ok(Common {
            now: self.line.clock.now,
            ticks: self.line.clock.ticks,
            next_id: self.requests.ids().get(),
            settings,
            holds: holds.collect(),
            skips: skips
                .map(|Skip { family, overridden, report, .. }| WaitingSkip { family, overridden, report })
                .collect(),
            errors: self.errors.iter().map(|error| codecs.write_error(error)).collect::<Result<_, _>>()?,
        })
    }

    /// Fills a new runtime.
    pub(crate) fn load_common(&mut self, record: &Common, codecs: &Codecs) -> Result<(), Trouble> {
        let &Common { now, ticks, next_id, .. } = record;
        let is_sound = ticks.max(next_id) < u64::MAX / 2
            && record.holds.iter().all(|&(end, _)| end >= now)
            && record.skips.iter().all(|skip| !skip.family.is_empty() && skip.family.is_sorted_by(|a, b| a < b))
            && record.settings.iter().all(|(_, setting)| setting.holds < u32::MAX / 2);
        if !is_sound {
            return Err(Trouble::Damaged("its clock, pauses or skips make no sense"));
        }
        self.line.clock = Clock { now, ticks, end: now };
        self.line.timers.begin_tick(&mut self.strands, now);
        self.line.tick_wheel.advance(&mut self.strands, ticks, |_, _| {});
        self.requests.ids().set(next_id);
        self.controls.settings.extend(record.settings.iter().copied());
        self.line.holds.extend(record.holds.iter().zip(0..).map(|(&(end, target), order)| ((end, order), target)));
        self.controls.holds_asked = record.holds.len() as u64;
        self.skips.waiting.extend(record.skips.iter().cloned().map(|WaitingSkip { family, overridden, report }| {
            Skip {
                family,
                overridden,
                report,
                outcome: None,
                may_be_held_up: true,
                has_onlooker: false,
                has_new_listener: false,
            }
        }));
        self.errors = record.errors.iter().map(|error| codecs.read_error(error)).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Adds a frozen task. With no `root`, it is to start afresh.
    pub(crate) fn load_task(&mut self, record: &TaskRecord, place: Place, root: StrandId) -> Result<(), Trouble> {
        let (id, goes_on) = (record.id, !root.is_none());
        let is_in_order = self.tasks.ids().next_back() < Some(id) && id.0 < self.requests.ids().get();
        if !is_in_order || record.parent.iter().chain(&record.after).any(|&other| !self.is_alive(other)) {
            return Err(Trouble::Damaged("its tasks are out of order"));
        }
        let position = self.tasks.push(id, place);
        for (flag, is_set) in [
            (Flags::STARTED, record.started && goes_on),
            (Flags::BUSY, record.busy && goes_on),
            (Flags::YIELDED, record.yielded && goes_on),
            (Flags::LATE, record.late),
            (Flags::GATED, !record.after.is_empty()),
            (Flags::FROZEN, true),
        ] {
            self.tasks[position].flags.set(flag, is_set);
        }
        record.clock.inspect(|&clock| self.set_task_clock(position, clock));
        for &group in &record.groups {
            self.enrol(group, position);
        }
        self.controls.paused_since.extend(record.paused_since.map(|serial| (id, serial)));
        for deafness in &record.deaf {
            self.listeners.deaf_until = self.listeners.deaf_until.max(deafness.serials.end);
            self.listeners.deaf.entry(id).or_default().push(deafness.clone());
        }
        if let Some(spawner) = record.parent.and_then(|parent| self.tasks.position(parent)) {
            self.adopt(spawner, position);
        }
        self.endings.leaders.extend(record.after.iter().map(|&leader| (id, leader)));
        self.endings.followers.extend(record.after.iter().map(|&leader| (leader, id)));
        self.endings.progress.get_mut().extend(record.progress.map(|bits| (id, f32::from_bits(bits))));
        // A later task may yet name it as its leader.
        self.tasks[position].flags.set(Flags::NOTED, true);
        self.tasks[position].strand = root;
        Ok(())
    }

    /// A new root strand for the task at `position`, as in a pause.
    pub(crate) fn open_root(&mut self, position: usize) -> StrandId {
        let id = self.paused_strand();
        self.strands.make_root(id, position);
        id
    }

    /// Puts the tasks that were loaded on the timeline, but for those that are paused.
    pub(crate) fn resume_loaded(&mut self, arrivals: Arrivals) {
        self.take_in_arrivals(arrivals, |runtime| {
            for position in 0..runtime.tasks.len() {
                if !runtime.is_paused(runtime.tasks[position].id.into()) {
                    runtime.reschedule(position);
                }
            }
        });
    }

    /// Takes a task off the timeline, so that its tree can be exchanged.
    pub(crate) fn set_task_aside(&mut self, position: usize) {
        self.freeze(position);
    }

    /// Puts it back with another tree. With no `root`, that is to start afresh.
    pub(crate) fn bring_task_back(&mut self, position: usize, place: Place, root: StrandId, arrivals: Arrivals) {
        let task = &mut self.tasks[position];
        (task.pool, task.key, task.strand) = (place.pool, place.key, root);
        if root.is_none() {
            task.flags.set(Flags::STARTED | Flags::BUSY | Flags::YIELDED, false);
        }
        self.take_in_arrivals(arrivals, |runtime| runtime.apply_settings(position));
    }
}
