//! The clocks of tasks and subtrees, and timers set on them.
//!
//! Most tasks read the timeline's clock. One that has been paused, sped up or skipped has its own,
//! measured against that; a subtree's is measured against the clock around it.

use slab::Slab;

use super::{Flags, Runtime};
use crate::store::{Manner, SlabKey, State, StrandId, clone_in_place};
use crate::time::{LocalClock, Speed};

/// A subtree's clock, or the task's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ClockId(u32);

impl ClockId {
    pub(crate) const TASK: Self = Self(0);

    fn subtree(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

#[derive(Default)]
pub(super) struct Clocks {
    pub(super) tasks: Slab<LocalClock>,
    /// Each with the clock around it.
    pub(super) subtrees: Slab<(LocalClock, ClockId)>,
    /// The deadlines, on their own clocks, of timers that are paused or run at another speed. A
    /// timer's `subject` is its key here plus one.
    pub(super) deadlines: Slab<(ClockId, u64)>,
}
clone_in_place!([] Clocks { tasks, subtrees, deadlines });

impl Runtime {
    #[inline]
    fn is_on_timeline(&self, position: usize, clock: ClockId) -> bool {
        clock == ClockId::TASK && !self.tasks.flags(position).has(Flags::CLOCKED)
    }

    /// What a clock reads now, and at the end of the tick.
    pub(crate) fn local_span(&self, position: usize, clock: ClockId) -> (u64, u64) {
        match clock.subtree().and_then(|key| self.clocks.subtrees.get(key)) {
            Some((own, outer)) => own.span(self.local_span(position, *outer)),
            None => self.task_span(position),
        }
    }

    /// The same for a task's clock.
    #[inline(always)]
    pub(crate) fn task_span(&self, position: usize) -> (u64, u64) {
        let span = (self.line.clock.now, self.line.clock.end);
        self.own_clock(position).map_or(span, |own| own.span(span))
    }

    #[inline(always)]
    pub(super) fn own_clock(&self, position: usize) -> Option<&LocalClock> {
        self.clocks.tasks.get(self.tasks.ties(position).clock?.index())
    }

    #[inline]
    fn task_clock(&self, position: usize) -> LocalClock {
        self.own_clock(position).copied().unwrap_or_default()
    }

    pub(super) fn set_task_clock(&mut self, position: usize, clock: LocalClock) {
        self.tasks[position].flags.set(Flags::CLOCKED | Flags::NOTED, true);
        match &mut self.tasks.ties_mut(position).clock {
            Some(key) => self.clocks.tasks[key.index()] = clock,
            none => *none = Some(SlabKey::new(self.clocks.tasks.insert(clock))),
        }
    }

    /// The instant of the timeline, not before now, at which a clock reaches `deadline`.
    pub(crate) fn instant_of(&self, position: usize, clock: ClockId, deadline: u64) -> u64 {
        match clock.subtree().and_then(|key| self.clocks.subtrees.get(key)) {
            Some((own, outer)) => self.instant_of(position, *outer, own.reaches(deadline)),
            None => self.task_clock(position).reaches(deadline).max(self.line.clock.now),
        }
    }

    pub(crate) fn open_clock(&mut self, position: usize, outer: ClockId, speed: Speed) -> ClockId {
        let now = self.local_span(position, outer).0;
        self.reopen_clock(LocalClock::new(now, now, speed), outer)
    }

    /// How a subtree's clock stands, for `reopen_clock`.
    pub(crate) fn subtree_clock(&self, clock: ClockId) -> Option<LocalClock> {
        Some(self.clocks.subtrees.get(clock.subtree()?)?.0)
    }

    pub(crate) fn reopen_clock(&mut self, own: LocalClock, outer: ClockId) -> ClockId {
        ClockId(self.clocks.subtrees.insert((own, outer)) as u32 + 1)
    }

    pub(crate) fn close_clock(&mut self, clock: ClockId) {
        if let Some(key) = clock.subtree() {
            self.clocks.subtrees.try_remove(key);
        }
    }

    pub(crate) fn task_speed(&self, position: usize) -> Speed {
        self.task_clock(position).speed()
    }

    /// Lets a task's clock run on from where it stands, at `speed`.
    pub(super) fn set_task_speed(&mut self, position: usize, speed: Speed) {
        let now = self.line.clock.now;
        self.set_task_clock(position, LocalClock::new(now, self.task_clock(position).read(now), speed));
    }

    #[inline(always)]
    pub(super) fn set_timer(&mut self, position: usize, id: StrandId, nanos: u64, clock: ClockId, manner: Manner) {
        let (is_on_timeline, now) = (self.is_on_timeline(position, clock), self.line.clock.now);
        let strand = &mut self.strands[id];
        (strand.manner, strand.subject) = (manner, 0);
        if is_on_timeline {
            self.line.timers.insert(&mut self.strands, id, now.saturating_add(nanos));
        } else {
            self.set_local_timer(position, id, nanos, clock);
        }
    }

    #[inline(never)]
    fn set_local_timer(&mut self, position: usize, id: StrandId, nanos: u64, clock: ClockId) {
        let deadline = self.local_span(position, clock).0.saturating_add(nanos);
        self.strands[id].subject = self.clocks.deadlines.insert((clock, deadline)) as u32 + 1;
        self.restart_timer(position, id);
    }

    /// A timer's clock, and its deadline there.
    #[inline]
    pub(crate) fn local_deadline(&self, id: StrandId) -> (ClockId, u64) {
        match self.strands[id].subject {
            0 => (ClockId::TASK, self.strands[id].key),
            subject => self.clocks.deadlines[subject as usize - 1],
        }
    }

    /// Takes a timer off the timeline, before its task's clock changes.
    pub(super) fn stop_timer(&mut self, id: StrandId) {
        if self.strands[id].subject == 0 {
            self.strands[id].subject = self.clocks.deadlines.insert(self.local_deadline(id)) as u32 + 1;
        }
        self.strands.unlink(id);
        self.strands[id].state = State::Timer;
    }

    pub(super) fn restart_timer(&mut self, position: usize, id: StrandId) {
        let (clock, deadline) = self.local_deadline(id);
        let instant = self.instant_of(position, clock, deadline);
        self.line.timers.insert(&mut self.strands, id, instant);
    }

    #[inline]
    pub(super) fn forget_local_deadline(&mut self, id: StrandId) {
        if let Some(key) = std::mem::take(&mut self.strands[id].subject).checked_sub(1) {
            self.clocks.deadlines.remove(key as usize);
        }
    }

    /// A timer with a local deadline has fired. If nothing has read its clocks at this instant yet,
    /// they are held to that deadline.
    pub(super) fn reach_local_deadline(&mut self, id: StrandId, first_at_instant: bool) {
        let (mut clock, mut deadline) = self.local_deadline(id);
        self.forget_local_deadline(id);
        if !first_at_instant {
            return;
        }
        while let Some((own, outer)) = clock.subtree().and_then(|key| self.clocks.subtrees.get_mut(key)) {
            (clock, deadline) = (*outer, own.pin(deadline));
        }
        if let Some(key) = self.tasks.ties(self.strands.task_position(id)).clock {
            self.clocks.tasks[key.index()].pin(deadline);
        }
    }
}
