//! What is due, and when. The scheduler has one timeline, and a skip plays on a second.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::{Flags, OnLines, Runtime};
use crate::bus::{Origin, SHRINK_PERIOD, Turn};
use crate::id::{Target, TaskId};
use crate::limits::CAUSED_PER_INSTANT;
use crate::store::{IndexSet, ListId, State, StrandId, Strands, TaskSet, clone_in_place};
use crate::time::{Clock, Timers, Wheel};

/// Why the due tasks are being called. A pass calls each of them once, in spawn order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    /// No tick is running.
    Between,
    /// The only kind in which busy acts are called: the first of a tick, or one for tasks that a
    /// pause kept from that.
    Frame,
    Timers,
    Other,
}

pub(crate) struct Timeline {
    pub(crate) clock: Clock,
    pub(crate) pass: Pass,
    /// Tells this tick from every other of any timeline.
    pub(crate) frame: u64,
    /// Tasks before this position have had their turn in this pass.
    pub(crate) passed: usize,
    pub(crate) due: TaskSet,
    pub(crate) busy: TaskSet,
    /// Busy, and resumed after their turn in this tick. They are called for what is left of it.
    pub(super) behind: TaskSet,
    /// Spawned in this tick and not yet started.
    pub(crate) fresh: TaskSet,
    /// The message being delivered.
    pub(crate) turn: Option<Turn>,
    /// Strands to wake once the tasks now due have run.
    pub(super) released: ListId,
    /// Tasks to call then, which missed their turn.
    pub(super) recalled: Vec<TaskId>,
    pub(crate) timers: Timers,
    pub(super) tick_wheel: Wheel<0>,
    pub(super) tick_waits: usize,
    /// Timed pauses, by when they end and then in the order asked.
    pub(super) holds: BTreeMap<(u64, u64), Target>,
    /// Kept messages that may now be delivered, oldest first.
    pub(super) replay: BTreeSet<(u64, StrandId)>,
    /// Listeners that were paused after the current message had reached them.
    pub(super) unheard: Vec<StrandId>,
    /// Messages and spawns that this instant may still cause. Once zero, it stays so for the tick.
    pub(super) allowance: u32,
    /// Tasks that timers have just woken, and that are still to be counted.
    rung: Vec<u32>,
    /// Tasks whose `timer_wakes` is not zero.
    pub(super) counted: Vec<u32>,
    /// The highest `timer_wakes` among the tasks that timers woke at this instant.
    pub(super) instant_wakes: u32,
}
clone_in_place!([] Timeline {
    clock, pass, frame, passed, due, busy, behind, fresh, turn, released, recalled, timers, tick_wheel, tick_waits,
    holds, replay, unheard, allowance, rung, counted, instant_wakes
});

impl Timeline {
    pub(super) fn new(strands: &mut Strands) -> Self {
        Self {
            clock: Clock::default(),
            pass: Pass::Between,
            frame: 0,
            passed: 0,
            due: TaskSet::default(),
            busy: TaskSet::default(),
            behind: TaskSet::default(),
            fresh: TaskSet::default(),
            turn: None,
            released: strands.new_list(),
            recalled: Vec::new(),
            timers: Timers::default(),
            tick_wheel: Wheel::default(),
            tick_waits: 0,
            holds: BTreeMap::new(),
            replay: BTreeSet::new(),
            unheard: Vec::new(),
            allowance: CAUSED_PER_INSTANT,
            rung: Vec::new(),
            counted: Vec::new(),
            instant_wakes: 0,
        }
    }

    #[inline]
    pub(super) fn begin_pass(&mut self, pass: Pass) {
        (self.pass, self.passed) = (pass, 0);
    }

    /// Whether any timer may be due in this tick.
    #[inline]
    fn has_timers(&self) -> bool {
        self.timers.has_any_by(self.clock.end) || !self.holds.is_empty()
    }

    /// Takes the next task to start, if the allowance has room for it.
    #[inline]
    pub(super) fn take_fresh(&mut self) -> Option<usize> {
        let (base, word) = self.fresh.first_word().filter(|_| self.allows())?;
        self.fresh.remove_word(base, word & word.wrapping_neg());
        Some(base + word.trailing_zeros() as usize)
    }

    #[inline]
    pub(super) fn move_to(&mut self, instant: u64) {
        (self.clock.now, self.instant_wakes) = (instant, 0);
        if self.allowance > 0 {
            self.allowance = CAUSED_PER_INSTANT;
        }
    }

    /// Takes one from the allowance, if any is left.
    #[inline]
    pub(super) fn allows(&mut self) -> bool {
        self.allowance.checked_sub(1).inspect(|&left| self.allowance = left).is_some()
    }
}

impl Runtime {
    /// Wakes `strand` for the pass that is being prepared.
    #[inline(always)]
    pub(super) fn wake(&mut self, strand: StrandId) {
        match self.strands.wake(strand) {
            Some(position) if self.is_bystander(position) => self.recall_bystander(position),
            Some(position) => self.line.due.insert(position),
            None => {}
        }
    }

    #[cold]
    fn recall_bystander(&mut self, position: usize) {
        self.on_line_of(position, |runtime| runtime.recall(position));
    }

    /// Has a task that was asked for started as soon as the order allows.
    #[inline]
    pub(super) fn line_up(&mut self, position: usize) {
        let line = &mut self.line;
        if line.pass == Pass::Between { &mut line.due } else { &mut line.fresh }.insert(position);
    }

    /// Has a task called as soon as the order allows.
    #[cold]
    pub(super) fn recall(&mut self, position: usize) {
        let task = self.tasks[position];
        if self.line.pass != Pass::Between && task.flags.only(Flags::STARTED | Flags::LATE) == Flags::LATE {
            self.line.fresh.insert(position);
        } else if position >= self.line.passed {
            self.line.due.insert(position);
        } else {
            self.line.recalled.push(task.id);
        }
    }

    /// Has a task that stopped for a request called again, before any other.
    pub(crate) fn carry_on(&mut self, position: usize) {
        let flags = self.tasks[position].flags;
        if flags.only(Flags::YIELDED | Flags::FROZEN) == Flags::YIELDED
            && !self.is_bystander(position)
            && !self.line.behind.contains(position)
        {
            self.line.due.insert(position);
        }
    }

    /// Counts something towards the limit for one instant, and says whether it is within that.
    pub(crate) fn allows_one_more(&mut self) -> bool {
        self.line.allows()
    }

    /// Whether a task has something to do, other than being busy.
    pub(super) fn is_owed(&self, position: usize) -> bool {
        let task = &self.tasks[position];
        let unstarted = !task.flags.has(Flags::STARTED | Flags::GATED);
        unstarted || task.flags.has(Flags::YIELDED) || (!task.strand.is_none() && self.strands[task.strand].woken)
    }

    /// Starts a tick, and prepares its first pass.
    #[inline]
    pub(crate) fn begin_tick(&mut self, dt: Duration) {
        self.line.frame = self.skips.next_frame();
        self.line.clock.begin_tick(dt);
        self.line.begin_pass(Pass::Frame);
        (self.line.allowance, self.line.instant_wakes) = (CAUSED_PER_INSTANT, 0);
        if self.watches.has_letters() {
            self.take_in_resources();
        }

        let line = &mut self.line;
        line.timers.begin_tick(&mut self.strands, line.clock.end);
        line.tick_wheel.advance(
            &mut self.strands,
            line.clock.ticks,
            #[inline(always)]
            |strands, id| {
                strands[id].state = State::Idle;
                line.tick_waits -= 1;
                if let Some(position) = strands.wake(id) {
                    line.due.insert(position);
                }
            },
        );
        if !line.busy.is_empty() {
            line.due.insert_all(&line.busy);
        }
        if !line.fresh.is_empty() {
            line.due.insert_all(&std::mem::take(&mut line.fresh));
        }
    }

    pub(super) fn take_in_resources(&mut self) {
        let mut woken = std::mem::take(&mut self.waits.scratch);
        self.bus.post_batch(Origin::Outside, |settled| self.watches.take_in(&mut self.strands, &mut woken, settled));
        for id in woken.drain(..) {
            self.strands[id].state = State::Idle;
            self.wake(id);
        }
        self.waits.scratch = woken;
    }

    /// Prepares the next pass of this instant: joiners, then new tasks, then a message, then a turn
    /// in a bucket, then more timers. Says `false` when the instant has nothing left.
    #[inline]
    pub(crate) fn next_pass(&mut self) -> bool {
        if self.line.turn.is_some() {
            self.end_turn();
        }
        self.end_slice();
        self.line.begin_pass(Pass::Other);
        self.catch_up()
            || self.release()
            || self.start_fresh()
            || self.deliver()
            || self.serve_bucket()
            || (self.line.has_timers() && self.fire_timers())
    }

    #[inline]
    fn catch_up(&mut self) -> bool {
        let any = !self.line.behind.is_empty();
        if any {
            self.line.pass = Pass::Frame;
            while let Some(position) = self.line.behind.first_from(0) {
                self.line.behind.remove(position);
                self.line.due.insert(position);
            }
        }
        any
    }

    #[inline]
    fn release(&mut self) -> bool {
        let any = !self.strands.first(self.line.released).is_none() || !self.line.recalled.is_empty();
        let any = any && self.line.allowance > 0;
        if any {
            self.wake_released();
        }
        any
    }

    fn wake_released(&mut self) {
        while let id = self.strands.first(self.line.released)
            && !id.is_none()
        {
            self.strands.unlink(id);
            self.wake(id);
        }
        while let Some(id) = self.line.recalled.pop() {
            if let Some(position) = self.tasks.position(id)
                && !self.tasks[position].flags.has(Flags::FROZEN)
                && self.is_owed(position)
            {
                self.line.due.insert(position);
            }
        }
    }

    #[inline]
    fn start_fresh(&mut self) -> bool {
        self.has_fresh() && self.line.take_fresh().inspect(|&position| self.line.due.insert(position)).is_some()
    }

    #[inline]
    fn fire_timers(&mut self) -> bool {
        let now = self.line.clock.now;
        self.line.pass = Pass::Timers;
        if !self.line.holds.is_empty() && self.end_holds(now) {
            return true;
        }
        let mut fired = false;
        while let Some(id) = self.line.timers.pop_due(&mut self.strands, now) {
            self.ring_for_pass(id, true);
            fired = true;
        }
        if !fired && self.line.timers.has_last() {
            fired = self.line.timers.pop_last(&mut self.strands).inspect(|&id| self.ring_for_pass(id, false)).is_some();
        }
        // A loop of its own, in which the cache misses on the tasks overlap.
        while let Some(position) = self.line.rung.pop() {
            self.count_ring(position as usize);
        }
        fired
    }

    /// Wakes the strand of a timer that has fired. Gives its task, if that is due now and was not before.
    #[inline(always)]
    pub(super) fn ring(&mut self, id: StrandId, first_at_instant: bool) -> Option<usize> {
        if self.strands[id].subject != 0 {
            self.reach_local_deadline(id, first_at_instant);
        }
        self.strands.wake(id)
    }

    #[inline(always)]
    fn ring_for_pass(&mut self, id: StrandId, first_at_instant: bool) {
        if let Some(position) = self.ring(id, first_at_instant) {
            self.line.due.insert(position);
            self.line.rung.push(position as u32);
        }
    }

    #[inline(always)]
    pub(super) fn count_ring(&mut self, position: usize) {
        let wakes = self.tasks[position].timer_wakes.saturating_add(1);
        self.count_timer_wakes(position, wakes);
        self.line.instant_wakes = self.line.instant_wakes.max(wakes);
    }

    #[inline]
    pub(super) fn count_timer_wakes(&mut self, position: usize, wakes: u32) {
        if std::mem::replace(&mut self.tasks[position].timer_wakes, wakes) == 0 && wakes > 0 {
            self.line.counted.push(position as u32);
        }
    }

    /// The soonest deadline that is not after `end`.
    #[inline]
    pub(crate) fn next_deadline(&mut self, end: u64) -> Option<u64> {
        let timer = self.line.timers.next_deadline(&self.strands, end);
        let Some((&(hold, _), _)) = self.line.holds.first_key_value() else { return timer };
        timer.into_iter().chain((hold <= end).then_some(hold)).min()
    }

    /// Moves on to the next deadline of this tick and prepares its timers, if there is one.
    #[inline]
    pub(crate) fn next_instant(&mut self) -> bool {
        self.line.has_timers() && self.move_to_next_instant()
    }

    fn move_to_next_instant(&mut self) -> bool {
        let Some(deadline) = self.next_deadline(self.line.clock.end) else { return false };
        self.line.move_to(deadline);
        self.fire_timers();
        true
    }

    /// Ends a tick of either timeline.
    #[inline]
    pub(crate) fn end_tick(&mut self) {
        let line = &mut self.line;
        line.clock.now = line.clock.end;
        line.begin_pass(Pass::Between);
        self.reset_timer_wakes();
    }

    #[inline]
    pub(super) fn reset_timer_wakes(&mut self) {
        self.line.counted.iter().for_each(|&position| self.tasks[position as usize].timer_wakes = 0);
        self.line.counted.clear();
    }

    /// Gives back what the scheduler's tick no longer needs.
    #[inline]
    pub(crate) fn tidy(&mut self) {
        self.discard(|runtime| runtime.bus.end_tick(runtime.line.clock.ticks));
        if self.line.clock.ticks.is_multiple_of(SHRINK_PERIOD) {
            self.requests.shrink();
        }
        self.drop_unused_causes();
        self.compact();
    }
}
