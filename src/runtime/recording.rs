//! The points at which a runtime tells its trace what happens.
//!
//! While a trace is recorded, tasks are called one at a time. What woke a task is read off its strands
//! before the call, and what it has begun to wait for after it, so the hot paths need no more than this.

mod book;

use std::collections::VecDeque;
use std::ops::Range;

pub(crate) use self::book::Book;
use super::{Change, Flags, Runtime, WaitingFor};
use crate::bus::Origin;
use crate::error::Outcome;
use crate::id::{Name, TaskId};
use crate::store::{Map, State, StrandId};
use crate::text::short_type_name;
use crate::trace::{Lane, Point, Trace};

/// How many calls that posted are remembered after delivery, for the tasks that a pause keeps messages for.
const OLD_POSTERS: usize = 1024;

pub(super) struct Recorder {
    book: Book,
    /// The trace's time at the scheduler's `since`. They differ once the scheduler has been put back.
    base: u64,
    since: u64,
    /// The children of forks that this call has called.
    called: Vec<StrandId>,
    /// The latest call of a task.
    caller: Option<Point>,
    /// The calls that posted, with the serials of their messages.
    posters: VecDeque<(Range<u64>, Point)>,
    /// The serial of the first message that `posters` does not cover.
    posted: u64,
    /// For tasks that have not started.
    spawners: Map<TaskId, Point>,
    /// For strands that have been handed an exclusive thing.
    givers: Map<StrandId, Point>,
}

impl Recorder {
    fn credit_posts(&mut self, undelivered: Range<u64>) {
        let serials = std::mem::replace(&mut self.posted, undelivered.end)..undelivered.end;
        self.posters.extend(self.caller.filter(|_| !serials.is_empty()).map(|caller| (serials, caller)));
        while self.posters.len() > OLD_POSTERS && self.posters[OLD_POSTERS].0.end <= undelivered.start {
            self.posters.pop_front();
        }
    }

    fn poster_of(&self, serial: u64) -> Option<Point> {
        let (serials, poster) = self.posters.get(self.posters.partition_point(|(serials, _)| serials.end <= serial))?;
        serials.contains(&serial).then_some(*poster)
    }
}

/// Starting and stopping.
impl Runtime {
    #[inline]
    pub(crate) fn is_tracing(&self) -> bool {
        self.recorder.is_some()
    }

    /// The caller then has to tell of the tasks that are running.
    pub(crate) fn start_recording(&mut self, events: usize) {
        self.resume_recording(Book::new(events, self.scheduler_now()));
    }

    /// The trace's time goes on from where it was, whatever the scheduler's clock now says.
    pub(crate) fn resume_recording(&mut self, book: Book) {
        self.recorder = Some(Box::new(Recorder {
            base: book.now,
            book,
            since: self.scheduler_now(),
            called: Vec::new(),
            caller: None,
            posters: VecDeque::new(),
            posted: self.bus.undelivered().end,
            spawners: Map::default(),
            givers: Map::default(),
        }));
    }

    /// Closes every span, because the tasks are about to be exchanged. Nothing is recorded until `resume_recording`.
    pub(crate) fn break_recording(&mut self, why: &str) -> Option<Book> {
        self.record(|recorder, _| {
            recorder.book.close_all();
            recorder.book.mark(Lane::OUTSIDE, why);
        });
        self.recorder.take().map(|recorder| recorder.book)
    }

    pub(crate) fn stop_recording(&mut self) {
        self.recorder = None;
    }

    /// What has been recorded, with what is running cut off at this instant.
    pub(crate) fn recorded(&self) -> Trace {
        self.recorder.as_ref().map_or_else(Trace::default, |recorder| {
            let mut book = recorder.book.clone();
            book.now = self.trace_time(recorder);
            book.into_trace()
        })
    }

    fn trace_time(&self, recorder: &Recorder) -> u64 {
        recorder.base.saturating_add(self.scheduler_now().saturating_sub(recorder.since))
    }

    /// All that a trace point costs while there is no trace.
    #[inline(always)]
    fn record(&mut self, entry: impl FnOnce(&mut Recorder, &Self)) {
        #[cold]
        #[inline(never)]
        fn apart(runtime: &mut Runtime, entry: impl FnOnce(&mut Recorder, &Runtime)) {
            let Some(mut recorder) = runtime.recorder.take() else { return };
            recorder.book.now = runtime.trace_time(&recorder);
            entry(&mut recorder, runtime);
            runtime.recorder = Some(recorder);
        }
        if self.is_tracing() {
            apart(self, entry);
        }
    }

    fn lane(&self, position: usize, strand: StrandId) -> Lane {
        let task = &self.tasks[position];
        Lane::of_task(task.id, if strand == task.strand { 0 } else { strand.number() })
    }

    /// Tells of a task that was running before the trace began, and of its running steps, outermost first.
    pub(crate) fn trace_running(&mut self, position: usize, steps: impl Iterator<Item = (Name, StrandId, bool)>) {
        self.record(|recorder, runtime| {
            let task = &runtime.tasks[position];
            recorder.book.open_task(task.id, runtime.sites.of(task));
            for (name, strand, may_begin_again) in steps {
                let lane = (!strand.is_none()).then(|| runtime.lane(position, strand));
                recorder.book.open_running_step(task.id, lane, name, may_begin_again);
            }
            let mut strands = vec![task.strand];
            while let Some(id) = strands.pop() {
                strands.extend(runtime.strands.branches(id).iter().rev());
                runtime.follow_wait(recorder, position, id);
            }
        });
    }
}

/// Calls of tasks.
impl Runtime {
    pub(crate) fn trace_before_call(&mut self, position: usize) {
        let root = self.strands.ensure(&mut self.tasks[position].strand);
        self.strands.make_root(root, position);
        self.record(|recorder, runtime| {
            let task = &runtime.tasks[position];
            let here = recorder.book.point(Lane::of_task(task.id, 0));
            recorder.credit_posts(runtime.bus.undelivered());
            recorder.caller = Some(here);
            recorder.called.clear();
            if !task.flags.has(Flags::STARTED) {
                recorder.book.open_task(task.id, runtime.sites.of(task));
                if let Some(spawner) = recorder.spawners.remove(&task.id) {
                    recorder.book.arrow(spawner, here.lane, &format!("spawn {}", task.id));
                }
            }
            if runtime.is_skipping() {
                recorder.book.note_skip(task.id);
            }
            let mut woken = vec![root];
            while let Some(id) = woken.pop() {
                woken.extend(runtime.strands.woken_branches(id).filter(|child| !child.is_none()));
                runtime.follow_wake(recorder, runtime.lane(position, id), id);
            }
        });
    }

    /// Ends the wait on `id` if it has been woken, and draws an arrow from the cause.
    fn follow_wake(&self, recorder: &mut Recorder, lane: Lane, id: StrandId) {
        let outside = recorder.book.point(Lane::OUTSIDE);
        let ended = if self.strands[id].woken { recorder.book.close_wait(lane) } else { None };
        let giver = recorder.givers.remove(&id);
        let cause = match ended {
            Some(WaitingFor::Resource(name)) => Some((outside, format!("resource `{name}`"))),
            Some(WaitingFor::Future) => Some((outside, "waker".to_owned())),
            Some(WaitingFor::Task(task)) => Some((recorder.book.end_of(task), format!("end of {task}"))),
            Some(WaitingFor::Exclusive { thing, .. }) => giver.map(|giver| (giver, format!("hand over `{thing}`"))),
            _ => None,
        };
        if let Some((from, name)) = cause {
            recorder.book.arrow(from, lane, &name);
        }

        let mut chain =
            std::iter::successors(Some(id), |&id| Some(self.strands.next_beside(id)).filter(|id| !id.is_none()));
        if let Some(turn) = self.line.turn
            && chain.any(|id| self.strands[id].state == State::Heard)
            && recorder.book.hears_first_of(lane, turn.serial)
        {
            let poster = recorder.poster_of(turn.serial).filter(|_| turn.origin == Origin::Act);
            let name = format!("message `{}`", short_type_name(self.bus.type_name(turn.channel)));
            recorder.book.arrow(poster.unwrap_or(outside), lane, &name);
        }
    }

    #[inline(always)]
    pub(crate) fn trace_call_of(&mut self, child: StrandId) {
        self.record(move |recorder, _| recorder.called.push(child));
    }

    /// `errors` is how many failures there were to report before the call.
    pub(crate) fn trace_after_call(&mut self, position: usize, errors: usize) {
        self.record(|recorder, runtime| {
            recorder.credit_posts(runtime.bus.undelivered());
            let (task, called) = (&runtime.tasks[position], std::mem::take(&mut recorder.called));
            if runtime.tasks.is_live(position) {
                called.iter().chain([&task.strand]).for_each(|&id| runtime.follow_wait(recorder, position, id));
            } else {
                let has_failed = runtime.errors.len() > errors;
                recorder.book.close_task(task.id, Some(if has_failed { Outcome::Failed } else { Outcome::Done }));
            }
            recorder.called = called;
        });
    }

    /// Brings the span of the wait on `id` in line with what that waits for now.
    fn follow_wait(&self, recorder: &mut Recorder, position: usize, id: StrandId) {
        let (strand, lane) = (&self.strands[id], self.lane(position, id));
        let identity = (strand.state == State::Listening, strand.key, strand.subject);
        if !strand.is_waiting() || !recorder.book.has_wait(lane, identity) {
            recorder.book.close_wait(lane);
        }
        if strand.state == State::Claiming {
            // An earlier act on this strand may have been cancelled before it took what it was handed.
            recorder.givers.remove(&id);
        }
        if strand.is_waiting() {
            recorder.book.open_wait(lane, identity, || self.waiting_for(position, id));
        }
    }
}

/// What happens in a call, or between calls.
impl Runtime {
    #[inline(always)]
    pub(crate) fn trace_wait_end(&mut self, position: usize, strand: StrandId) {
        self.record(move |recorder, runtime| drop(recorder.book.close_wait(runtime.lane(position, strand))));
    }

    /// For a task that is cancelled or has panicked, after its cleanups.
    #[inline(always)]
    pub(crate) fn trace_task_end(&mut self, position: usize, outcome: Outcome) {
        self.record(move |recorder, runtime| {
            let task = runtime.tasks[position].id;
            recorder.spawners.remove(&task);
            if runtime.bus.undelivered().end > recorder.posted {
                recorder.caller = Some(recorder.book.point(Lane::of_task(task, 0)));
            }
            recorder.credit_posts(runtime.bus.undelivered());
            recorder.book.close_task(task, Some(outcome));
        });
    }

    #[inline(always)]
    pub(super) fn trace_spawn(&mut self, spawner: usize, child: TaskId) {
        self.record(move |recorder, runtime| {
            recorder.spawners.insert(child, recorder.book.point(Lane::of_task(runtime.tasks[spawner].id, 0)));
        });
    }

    /// An act of the task at `position` has just left the line for `thing`.
    #[inline(always)]
    pub(crate) fn trace_hand_over(&mut self, position: usize, thing: &Name) {
        self.record(move |recorder, runtime| {
            if let Some(next) = runtime.holder_strand(thing).filter(|&id| runtime.strands[id].state == State::Granted) {
                let giver = recorder.book.point(Lane::of_task(runtime.tasks[position].id, 0));
                recorder.givers.entry(next).or_insert(giver);
            }
        });
    }

    #[inline(always)]
    pub(super) fn trace_change(&mut self, position: usize, change: Change) {
        self.record(move |recorder, runtime| {
            let task = runtime.tasks[position].id;
            let name = match change {
                Change::Speed(speed) => format!("speed {speed}"),
                _ if runtime.is_paused(task.into()) => "paused".to_owned(),
                _ => "resumed".to_owned(),
            };
            recorder.book.mark(Lane::of_task(task, 0), &name);
        });
    }

    /// Gives the strand's entry, which is new if it had none.
    #[cold]
    #[inline(never)]
    pub(crate) fn trace_step_begin(&mut self, position: usize, strand: StrandId, name: &dyn AsRef<str>) -> StrandId {
        let strand = self.strands.ensure_early(strand);
        self.record(|recorder, runtime| recorder.book.open_step(runtime.lane(position, strand), Name::new(name)));
        strand
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn trace_step_end(
        &mut self,
        position: usize,
        strand: StrandId,
        name: &dyn AsRef<str>,
        outcome: Option<Outcome>,
    ) {
        self.record(|recorder, runtime| {
            recorder.book.close_step(runtime.lane(position, strand), name.as_ref(), outcome)
        });
    }

    pub(crate) fn has_traced_step(&self, position: usize, strand: StrandId) -> bool {
        let is_open = |recorder: &Recorder| recorder.book.has_step(self.lane(position, strand));
        !strand.is_none() && self.recorder.as_deref().is_some_and(is_open)
    }
}
