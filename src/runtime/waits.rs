//! Starting and stopping the wait of one strand.

use super::{ClockId, Flags, Key, LaneId, Runtime};
use crate::bus::FilterId;
use crate::error::{Error, Outcome};
use crate::id::TaskId;
use crate::resource::ResourceHandle;
use crate::store::{IndexSet, Manner, Map, State, StrandId, clone_in_place};

/// What a suspended act waits for. It is only a description until the act's holder arms it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Sleep {
        nanos: u64,
        clock: ClockId,
        manner: Manner,
    },
    Ticks(u32),
    Message {
        channel: u32,
        filter: FilterId,
        manner: Manner,
    },
    Resource(u32),
    Join(TaskId),
    SkipSignal(Manner),
    Claim(u64),
    Bucket(LaneId),
    /// A fork's children have armed their own waits.
    Branches {
        busy: bool,
        waiting: bool,
    },
    /// Nothing: the scheduler is to serve a request and then call again.
    Yield,
}

impl Cause {
    /// Whether this makes a loop's round one that suspended. Waiting in line does not, or two loops
    /// could hand a thing back and forth for ever at one instant.
    #[inline]
    pub(crate) fn is_wait(&self) -> bool {
        !matches!(
            self,
            Self::Yield
                | Self::SkipSignal(_)
                | Self::Sleep { manner: Manner::Onlooking, .. }
                | Self::Claim(_)
                | Self::Branches { waiting: false, .. }
        )
    }
}

/// How a strand stands after a call.
pub(crate) enum Rest {
    Running { busy: bool, waiting: bool },
    Yielded,
    Ended(Result<(), Error>),
}

#[derive(Default)]
pub(super) struct Waits {
    /// Causes that hold a watch or a filter, and that an act made but may never return.
    pub(super) unused: Vec<Cause>,
    /// Failures that wait for a request to be served before they travel on.
    pub(super) held: Map<StrandId, (TaskId, Error)>,
    pub(super) scratch: Vec<StrandId>,
}
clone_in_place!([] Waits { unused, held, scratch });

impl Runtime {
    /// The cause for `handle`, or `None` if it has settled.
    #[inline]
    pub(crate) fn resource_cause<T: 'static>(&mut self, handle: &ResourceHandle<T>) -> Option<Cause> {
        let cause = Cause::Resource(self.watches.watch(&mut self.strands, handle)?);
        self.waits.unused.push(cause);
        Some(cause)
    }

    /// The cause for a new watch.
    pub(crate) fn watch_cause(&mut self, watch: u32) -> Cause {
        *self.waits.unused.push_mut(Cause::Resource(watch))
    }

    pub(crate) fn filtered_cause<E: Clone + 'static>(
        &mut self,
        filter: impl Fn(&E) -> bool + Clone + 'static,
        key: Option<Key<E>>,
    ) -> Cause {
        let channel = self.bus.channel_of::<E>();
        let filter = match key {
            None => self.filters.insert(filter),
            // An addressed message does not come by its key's list.
            Some((key_of, wanted)) => self.filters.insert(move |event: &E| key_of(event) == wanted && filter(event)),
        };
        key.inspect(|&key| self.routes.keys.insert(channel, filter, key));
        let cause = Cause::Message { channel, filter, manner: Manner::Plain };
        self.waits.unused.push(cause);
        cause
    }

    #[inline]
    pub(super) fn mark_used(&mut self, cause: Cause) {
        if let Some(index) = self.waits.unused.iter().rposition(|&unused| unused == cause) {
            self.waits.unused.swap_remove(index);
        }
    }

    #[inline]
    pub(super) fn drop_unused_causes(&mut self) {
        while let Some(cause) = self.waits.unused.pop() {
            match cause {
                Cause::Resource(watch) => self.watches.release(&mut self.strands, watch),
                Cause::Message { filter, .. } => self.drop_filter(filter),
                _ => {}
            }
        }
    }

    /// Arms what an act of the task at `position` suspended on.
    #[inline(always)]
    pub(crate) fn suspend(&mut self, position: usize, strand: &mut StrandId, cause: Cause) -> Rest {
        let busy = match cause {
            Cause::Yield => {
                self.end_leaf_wait(*strand);
                return Rest::Yielded;
            }
            Cause::Branches { busy, .. } => busy,
            Cause::Message { channel, filter, manner } => {
                let id = self.strands.ensure(strand);
                self.listen(id, channel, filter, manner);
                false
            }
            _ => {
                self.end_wait(*strand);
                let id = self.strands.ensure(strand);
                self.arm(position, id, cause);
                matches!(cause, Cause::Sleep { manner: Manner::Alarm, .. })
            }
        };
        Rest::Running { busy, waiting: cause.is_wait() }
    }

    #[inline(always)]
    pub(crate) fn arm(&mut self, position: usize, id: StrandId, cause: Cause) {
        match cause {
            Cause::Sleep { nanos, clock, manner } => self.set_timer(position, id, nanos, clock, manner),
            Cause::Ticks(count) => self.count_ticks(id, count.into()),
            Cause::Resource(watch) => {
                self.mark_used(cause);
                self.skips.note_hold_up();
                (self.strands[id].state, self.strands[id].subject) = (State::Watching, watch);
                self.strands[id].key = self.scheduler_now();
                self.strands.link(self.watches.waiters(watch), id);
            }
            Cause::Join(task) => self.join(id, task),
            Cause::SkipSignal(manner) => {
                (self.strands[id].state, self.strands[id].manner) = (State::SkipSignal, manner)
            }
            Cause::Claim(ticket) => {
                self.task_ahead_of(ticket).inspect(|&holder| self.skips.note_wait_for(holder));
                self.note_wait_start(id);
                (self.strands[id].state, self.strands[id].key) = (State::Claiming, ticket);
            }
            Cause::Bucket(lane) => self.queue_for_turn(id, lane),
            Cause::Message { .. } | Cause::Branches { .. } | Cause::Yield => {}
        }
    }

    /// `id` must be idle or have a timer.
    #[inline(always)]
    pub(crate) fn reset_timer(&mut self, position: usize, id: StrandId, nanos: u64, clock: ClockId) {
        self.strands[id].woken = false;
        if self.strands[id].state != State::Idle {
            self.strands.unlink(id);
            self.forget_local_deadline(id);
        }
        self.set_timer(position, id, nanos, clock, Manner::Plain);
    }

    /// `count` must not be zero.
    #[inline]
    pub(super) fn count_ticks(&mut self, id: StrandId, count: u64) {
        let strand = &mut self.strands[id];
        (strand.state, strand.key) = (State::Ticks, self.line.clock.ticks + count);
        self.line.tick_waits += 1;
        self.line.tick_wheel.insert(&mut self.strands, id);
    }

    /// Makes `id` idle, and frees the strands below it.
    #[inline(always)]
    pub(crate) fn end_wait(&mut self, id: StrandId) {
        if !id.is_none() {
            let strand = &mut self.strands[id];
            strand.woken = false;
            if strand.state != State::Idle {
                self.disarm(id);
            }
        }
    }

    /// As `end_wait`, but leaves a fork that is still running alone.
    #[inline]
    pub(crate) fn end_leaf_wait(&mut self, id: StrandId) {
        if !id.is_none() && self.strands[id].state != State::Forked {
            self.end_wait(id);
        }
    }

    /// Ends the wait of an act that said `Continue`, unless that is an alarm.
    #[inline]
    pub(crate) fn keep_busy(&mut self, id: StrandId) -> Rest {
        if !id.is_none() && !self.has_alarm(id) {
            self.end_leaf_wait(id);
        }
        Rest::Running { busy: true, waiting: false }
    }

    fn has_alarm(&self, id: StrandId) -> bool {
        let strand = &self.strands[id];
        strand.manner == Manner::Alarm && matches!(strand.state, State::Timer | State::TimerSoon)
    }

    #[inline(never)]
    fn disarm(&mut self, id: StrandId) {
        let strand = self.strands[id];
        self.strands.unlink(id);
        match strand.state {
            State::Timer | State::TimerSoon | State::TimerLast => self.forget_local_deadline(id),
            State::Ticks => self.line.tick_waits -= usize::from(!strand.paused),
            // An act that was called early may be about to wait on it again.
            State::Watching if self.waits.unused.contains(&Cause::Resource(strand.subject)) => {}
            State::Watching => self.watches.release(&mut self.strands, strand.subject),
            State::Joining => self.leave_join(TaskId(strand.key)),
            State::Forked => {
                while let Some(child) = self.strands.dismantle(id) {
                    self.free_strand(child);
                }
            }
            _ => {}
        }
        if self.has_waiting_skips() && strand.state.is_for_outside() {
            // A skip may have been waiting for this, and is to go on before the task takes another step.
            self.requests.set_pending(true);
        }
        self.strands[id].state = State::Idle;
        if matches!(strand.state, State::Listening | State::Heard) {
            self.stop_listening(id);
        }
    }

    #[inline(always)]
    pub(crate) fn free_strand(&mut self, id: StrandId) {
        if !id.is_none() {
            self.end_wait(id);
            if !self.waits.held.is_empty() {
                self.report_held(id);
            }
            if !self.strands.next_beside(id).is_none() {
                self.free_beside(id);
            }
            self.strands.free(id);
        }
    }

    /// Frees the strands that wait beside `host`.
    #[inline(never)]
    pub(crate) fn free_beside(&mut self, host: StrandId) {
        let first = self.strands.take_beside(host);
        self.free_strand(first);
    }

    pub(crate) fn free_branch(&mut self, fork: StrandId, index: usize) {
        let child = self.strands.take_branch(fork, index);
        self.free_strand(child);
    }

    /// Records that a strand's act has ended. With a request to serve first, the result is held.
    #[inline(always)]
    pub(crate) fn conclude(
        &mut self,
        position: usize,
        strand: &mut StrandId,
        result: Result<(), Error>,
        interrupted: bool,
    ) -> Rest {
        if interrupted {
            *strand = self.hold(position, *strand, result);
            self.strands[*strand].state = State::Held;
            return Rest::Yielded;
        }
        self.end_wait(*strand);
        Rest::Ended(result)
    }

    /// Keeps an ended act's failure, if any, for `take_held`. Gives the strand's entry.
    #[cold]
    #[must_use]
    pub(crate) fn hold(&mut self, position: usize, strand: StrandId, result: Result<(), Error>) -> StrandId {
        self.end_wait(strand);
        let strand = self.strands.ensure_early(strand);
        if let Err(error) = result {
            self.waits.held.insert(strand, (self.tasks[position].id, error));
        }
        strand
    }

    #[cold]
    pub(crate) fn take_held(&mut self, id: StrandId) -> Result<(), Error> {
        self.waits.held.remove(&id).map_or(Ok(()), |(_, error)| Err(error))
    }

    /// A failure whose tree was cancelled before it could travel up is reported, not lost.
    #[cold]
    pub(crate) fn report_held(&mut self, id: StrandId) {
        self.errors.extend(self.waits.held.remove(&id).map(|(task, error)| error.ending(task)));
    }

    #[inline]
    pub(crate) fn is_held(&self, id: StrandId) -> bool {
        !id.is_none() && self.strands[id].state == State::Held
    }

    /// Records that a task which has no strand, and was not busy, said `Continue`.
    #[inline]
    pub(crate) fn make_busy(&mut self, position: usize) {
        self.tasks[position].flags.set(Flags::STARTED | Flags::BUSY, true);
        self.line.busy.insert(position);
    }

    /// Records how the task at `position` stands after a call. Says whether it has ended.
    #[inline(always)]
    pub(crate) fn settle(&mut self, position: usize, strand: StrandId, rest: Rest) -> bool {
        let task = &mut self.tasks[position];
        if std::mem::replace(&mut task.strand, strand) != strand {
            self.strands.make_root(strand, position);
        }
        match rest {
            Rest::Running { busy, .. } => {
                if task.flags.has(Flags::BUSY) != busy {
                    if busy { self.line.busy.insert(position) } else { self.line.busy.remove(position) }
                }
                task.flags.set(Flags::STARTED, true);
                task.flags.set(Flags::YIELDED, false);
                task.flags.set(Flags::BUSY, busy);
                false
            }
            Rest::Yielded => {
                task.flags.set(Flags::STARTED | Flags::YIELDED, true);
                false
            }
            Rest::Ended(Ok(())) => {
                self.finish(position, Outcome::Done);
                true
            }
            Rest::Ended(Err(error)) => {
                self.errors.push(error.ending(task.id));
                self.finish(position, Outcome::Failed);
                true
            }
        }
    }
}
