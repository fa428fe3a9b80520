//! What an act can see and ask for while it is being called.

use std::fmt;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::remote::request_methods;
use super::{Act, BoxAct, Pools, Step, Suspension};
use crate::bus::{FilterId, Origin, Reader};
use crate::error::{BoxError, Error, Fault, Outcome};
use crate::id::{Group, Target, TaskId};
use crate::limits::TIMER_WAKES_PER_TICK;
use crate::resource::ResourceHandle;
use crate::runtime::{Cause, Change, ClockId, Command, Flags, LaneId, Requests, Rest, Runtime, Terms};
use crate::store::{Manner, StrandId};
use crate::time::{Speed, nanos};

/// Spawns an act on one part of the world as a task on the whole.
pub(crate) trait Lift<W> {
    fn spawn(&self, act: BoxAct<W>, terms: Terms, requests: &Requests) -> TaskId;
}

pub(crate) fn request_spawn<W: 'static>(
    requests: &Requests,
    lift: Option<&dyn Lift<W>>,
    act: impl Act<W>,
    terms: Terms,
) -> TaskId {
    match lift {
        Some(lift) => lift.spawn(BoxAct::new(act), terms, requests),
        None => Pools::request(requests, act, terms),
    }
}

/// What the adapters around an act have set for it.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub(crate) clock: ClockId,
    /// What that clock reads now, and at the end of the tick.
    pub(crate) span: (u64, u64),
    pub(crate) lane: Option<LaneId>,
    /// How many boxes are around the act.
    pub(crate) depth: u16,
    /// The act is being cancelled because it, or an act inside it, panicked.
    pub(crate) panicked: bool,
}

/// An act's link to its scheduler: the clock, the messages, the other tasks, and the ways to wait.
///
/// ```
/// use cuetree::prelude::*;
///
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn(|chimes: &mut Vec<Duration>, cx: &mut Cx<_>| {
///     chimes.push(cx.now());
///     cx.sleep(Duration::from_millis(400))
/// });
///
/// let mut chimes = Vec::new();
/// scheduler.tick(&mut chimes, Duration::from_secs(1))?;
/// assert_eq!(chimes, [0, 400, 800].map(Duration::from_millis));
/// # Ok::<(), TickError>(())
/// ```
pub struct Cx<'a, W> {
    pub(crate) rt: &'a mut Runtime,
    pub(crate) requests: &'a Requests,
    pub(crate) position: usize,
    pub(crate) strand: StrandId,
    pub(crate) scope: Scope,
    pub(crate) lift: Option<&'a dyn Lift<W>>,
}

impl<W> fmt::Debug for Cx<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cx").field("id", &self.id()).field("now", &self.now()).field("dt", &self.dt()).finish()
    }
}

impl<'a, W> Cx<'a, W> {
    /// The context of a task that has no entry among the strands, and no clock of its own.
    #[inline]
    pub(crate) fn plain(rt: &'a mut Runtime, requests: &'a Requests, position: usize) -> Self {
        let span = (rt.line.clock.now, rt.line.clock.end);
        let scope = Scope { clock: ClockId::TASK, span, lane: None, depth: 0, panicked: false };
        Self { rt, requests, position, strand: StrandId::NONE, scope, lift: None }
    }

    #[inline]
    pub(crate) fn new(rt: &'a mut Runtime, requests: &'a Requests, position: usize) -> Self {
        let mut cx = Self { strand: rt.tasks[position].strand, ..Self::plain(rt, requests, position) };
        if cx.rt.tasks[position].flags.has(Flags::CLOCKED) {
            cx.scope.span = cx.rt.task_span(position);
        }
        cx
    }

    /// A copy, which unlike the original can be kept in registers.
    #[inline]
    pub(crate) fn on_strand(&mut self, strand: StrandId) -> Cx<'_, W> {
        Cx { rt: self.rt, strand, ..*self }
    }

    #[inline]
    pub(crate) fn for_part<'b, P>(&'b mut self, lift: &'b dyn Lift<P>) -> Cx<'b, P> {
        let Self { requests, position, strand, scope, .. } = *self;
        Cx { rt: self.rt, requests, position, strand, scope, lift: Some(lift) }
    }

    /// Cancels an act that has started, on this strand. If its cleanup panics, the others still run.
    #[inline]
    pub(crate) fn stop(&mut self, cancel: impl FnOnce(&mut Self)) {
        self.rt.trace_wait_end(self.position, self.strand);
        self.rt.end_leaf_wait(self.strand);
        let scope = self.scope;
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| cancel(self))) {
            self.scope = scope;
            self.rt.contained(self.position, panic);
        }
    }
}

impl Runtime {
    /// Acts on what the act at the top of `strand` said.
    #[inline(always)]
    pub(crate) fn rest(&mut self, position: usize, strand: &mut StrandId, step: Step, interrupted: bool) -> Rest {
        match step {
            Step::Continue => self.keep_busy(*strand),
            Step::Done => self.conclude(position, strand, Ok(()), interrupted),
            Step::Failed(error) => self.conclude(position, strand, Err(error), interrupted),
            Step::Suspended(Suspension(cause)) => self.suspend(position, strand, cause),
        }
    }

    /// The same after a visit, which leaves the tree's schedule alone. See `Runtime::take_over`.
    #[cold]
    pub(crate) fn end_visit(&mut self, position: usize, mut strand: StrandId, step: Step) {
        if step.outcome().is_some() {
            self.rest(position, &mut strand, step, true);
        }
        self.call_back(strand);
    }
}

/// Time.
impl<W> Cx<'_, W> {
    /// The task that this act is part of.
    #[inline]
    pub fn id(&self) -> TaskId {
        self.rt.tasks[self.position].id
    }

    /// This instant, on the act's clock.
    #[inline]
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.scope.span.0)
    }

    /// What is left of this tick, on the act's clock.
    #[inline]
    pub fn dt(&self) -> Duration {
        Duration::from_nanos(self.scope.span.1 - self.scope.span.0)
    }

    /// From `now()` to `now() + dt()` in nanoseconds, for leaves that do sums with time in every tick.
    #[inline]
    pub fn span(&self) -> Range<u64> {
        self.scope.span.0..self.scope.span.1
    }

    /// Whether this call is part of a skip.
    #[inline]
    pub fn is_skipping(&self) -> bool {
        self.rt.is_skipping()
    }

    /// Waits for `duration`, and is called again at that very instant.
    #[inline(always)]
    pub fn sleep(&mut self, duration: Duration) -> Step {
        self.timer(duration, Manner::Plain)
    }

    /// As [`sleep`](Self::sleep), but is called after everything else at that instant, as a timeout is.
    #[inline]
    pub fn sleep_last(&mut self, duration: Duration) -> Step {
        self.timer(duration, Manner::Last)
    }

    /// As `Step::Continue`, and sets an alarm that also calls the act when `duration` has passed.
    /// Later `Continue`s leave it set. An act that takes time, such as a tween, ends on its alarm.
    #[inline(always)]
    pub fn continue_for(&mut self, duration: Duration) -> Step {
        self.timer(duration, Manner::Alarm)
    }

    #[inline(always)]
    pub(crate) fn timer(&mut self, duration: Duration, manner: Manner) -> Step {
        match self.refuse_runaway(nanos(duration)) {
            Ok(()) => Step::on(Cause::Sleep { nanos: nanos(duration), clock: self.scope.clock, manner }),
            Err(refusal) => Step::Failed(refusal),
        }
    }

    /// Sets the timer of a strand beside this one, which is idle or has a timer already.
    #[inline(always)]
    pub(crate) fn reset_timer(&mut self, id: StrandId, nanos: u64) -> Result<(), Error> {
        self.refuse_runaway(nanos)?;
        self.rt.reset_timer(self.position, id, nanos, self.scope.clock);
        Ok(())
    }

    #[inline(always)]
    fn refuse_runaway(&self, nanos: u64) -> Result<(), Error> {
        let (now, end) = self.scope.span;
        // At the end of time, every deadline falls within the tick.
        let is_in_tick = || nanos <= end - now || end == u64::MAX || self.rt.line.clock.end == u64::MAX;
        if self.rt.tasks[self.position].timer_wakes >= TIMER_WAKES_PER_TICK && is_in_tick() {
            return Err(Error::new(Fault::RunawayTimers));
        }
        Ok(())
    }

    /// Waits for the first instant of the tick that is `count` ticks on. Zero is `sleep(ZERO)`.
    #[inline(always)]
    pub fn sleep_ticks(&mut self, count: u32) -> Step {
        if count == 0 { self.sleep(Duration::ZERO) } else { Step::on(Cause::Ticks(count)) }
    }
}

/// Resources, tasks and failure.
impl<W> Cx<'_, W> {
    /// Waits for a resource to settle. A failed one fails the act, and a ready one gives `Continue`.
    #[inline]
    pub fn suspend_on<T: 'static>(&mut self, handle: &ResourceHandle<T>) -> Step {
        match self.rt.resource_cause(handle) {
            Some(cause) => Step::on(cause),
            None => handle.error().cloned().map_or(Step::Continue, Step::Failed),
        }
    }

    /// Waits for a task to end. One that is already gone gives `Continue`.
    pub fn suspend_on_task(&mut self, id: TaskId) -> Step {
        if self.is_alive(id) { Step::on(Cause::Join(id)) } else { Step::Continue }
    }

    /// How the task that this act waited for ended, in the call that its end brings about.
    pub fn joined(&self) -> Option<Outcome> {
        self.rt.joined(self.strand)
    }

    /// Whether a task has been spawned and has not ended.
    pub fn is_alive(&self, id: TaskId) -> bool {
        self.rt.is_alive(id)
    }

    /// In [`Act::cancel`], whether the cause is a panic in this act or in one inside it.
    pub fn has_panicked(&self) -> bool {
        self.scope.panicked
    }

    /// Fails with a std error, a message, or an [`Error`].
    #[inline]
    pub fn fail(&self, error: impl Into<BoxError>) -> Step {
        Step::Failed(Error::new(error))
    }
}

/// Messages.
impl<W> Cx<'_, W> {
    /// Posts a message. It is delivered at this instant, after the tasks that are due.
    #[inline]
    pub fn post<E: Clone + 'static>(&mut self, event: E) {
        if self.requests.is_pending() {
            // A remote may have posted first.
            self.requests.post(event);
        } else {
            self.rt.bus.post(event, Origin::Act);
        }
    }

    /// Waits for the next message of type `E`, which [`event`](Self::event) then gives.
    #[inline]
    pub fn suspend_on_event<E: Clone + 'static>(&mut self) -> Step {
        self.listen::<E>(Manner::Plain)
    }

    /// As [`suspend_on_event`](Self::suspend_on_event), but a pause keeps every message for the act,
    /// not only the first. It hears them all as long as it answers each in this way.
    #[inline]
    pub fn suspend_on_each_event<E: Clone + 'static>(&mut self) -> Step {
        self.listen::<E>(Manner::KeepsAll)
    }

    #[inline]
    fn listen<E: Clone + 'static>(&mut self, manner: Manner) -> Step {
        Step::on(Cause::Message { channel: self.rt.bus.channel_of::<E>(), filter: FilterId::NONE, manner })
    }

    /// Waits for the next message of type `E` that passes `filter`.
    pub fn suspend_on_event_if<E: Clone + 'static>(&mut self, filter: impl Fn(&E) -> bool + Clone + 'static) -> Step {
        Step::on(self.rt.filtered_cause(filter, None))
    }

    /// The message that this act waited for, in the call that it brings about.
    #[inline]
    pub fn event<E: 'static>(&self) -> Option<&E> {
        self.rt.heard(self.strand)
    }

    /// A cursor over the messages of type `E`.
    pub fn reader<E: Clone + 'static>(&mut self) -> Reader<E> {
        self.rt.bus.reader()
    }

    /// The messages that `reader` has not yet read.
    ///
    /// # Panics
    ///
    /// If the reader belongs to another scheduler.
    #[inline]
    pub fn read<E: Clone + 'static>(&mut self, reader: &Reader<E>) -> &[E] {
        self.rt.bus.read(reader)
    }
}

/// Buckets.
impl<W> Cx<'_, W> {
    /// In a bucket, the step to return if it is not yet this leaf's turn. Closures and `call`s ask
    /// this by themselves; a leaf that implements [`Act`] asks before it does its work.
    #[inline(always)]
    pub fn wait_for_turn(&mut self) -> Option<Step> {
        let lane = self.scope.lane?;
        std::hint::cold_path();
        (!self.rt.has_turn(self.strand)).then_some(Step::on(Cause::Bucket(lane)))
    }

    /// Whether a long job should return `Continue` now, because its share of the bucket's budget is
    /// used up. Ask before each piece of work: under a counted budget, each `false` spends one unit.
    ///
    /// The first answer in a call is `false`. Outside a bucket, every answer is. In a skip, each call has
    /// a whole budget.
    #[inline]
    pub fn is_slice_spent(&mut self) -> bool {
        self.scope.lane.is_some_and(|lane| self.rt.is_slice_spent(self.strand, lane))
    }
}

/// Requests. Each takes effect when the calling leaf returns, in the order asked.
impl<W: 'static> Cx<'_, W> {
    request_methods!();

    #[inline]
    fn requests(&self) -> &Requests {
        self.requests
    }

    fn spawn_on(&self, act: impl Act<W>, terms: Terms) -> TaskId {
        request_spawn(self.requests, self.lift, act, Terms { inherits_groups: true, ..terms })
    }
}
