//! The act that runs an `async` block and the jobs that it asks for.
//!
//! The block is polled when a job ends or its waker is woken. If a poll leaves just one job to wait
//! for, nothing can cause another before that ends, so it runs in the host's own place, and so does
//! a wait for nothing but the waker. Only several at once need a crew.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Poll, Waker};

use futures_lite::future::BoxedLocal;

use super::Host;
use super::desk::{Change, Desk, FIRST, Job, fill};
use super::waking::{self, Waking};
use super::{note_future, refuse_future};
use crate::act::{Act, Crew, Cx, Halt, Persist, Persisted, Progress, Seat, Stage, Step, Suspension, Walk};
use crate::error::{Error, Fault};
use crate::leaf::{Leaf, opaque_debug};
use crate::limits::{BOX_DEPTH, STEPS_PER_INSTANT};
use crate::runtime::Cause;

/// Runs an async closure as a script, in which `if`, `for` and `?` work as usual.
///
/// It reaches the world and runs other acts through its [`Host`], and may await any other future
/// too. The act ends as the closure does. Cancelling it cancels the acts that are being awaited, last
/// to first, and then drops the future.
///
/// **A script cannot be saved or rolled back**, because its position is inside a future. A copy made
/// before it starts runs afresh, so it can be a loop's round; a later one fails with
/// [`Fault::CopiedFuture`]. If the closure is not `Clone`, use `unique(script(..))`.
///
/// ```
/// use cuetree::prelude::*;
///
/// struct Game { gold: u32, arrows: u32 }
///
/// let (mut scheduler, mut game) = (Scheduler::new(), Game { gold: 25, arrows: 0 });
/// scheduler.spawn(script(async |host: &Host<Game>| {
///     while host.call(|game| game.gold >= 10).await {
///         host.run(wait(Duration::from_millis(300))).await?;
///         host.call(|game| (game.gold, game.arrows) = (game.gold - 10, game.arrows + 1)).await;
///     }
///     Ok(())
/// }));
/// scheduler.tick(&mut game, Duration::from_secs(1))?;
/// assert_eq!((game.gold, game.arrows), (5, 2));
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn script<W: 'static, F: AsyncFnOnce(&Host<W>) -> Result<(), Error> + 'static>(body: F) -> ScriptAct<W, F> {
    ScriptAct { body: Some(body), playing: None }
}

/// The act that [`script`] gives.
#[must_use = "an act does nothing until it is spawned"]
pub struct ScriptAct<W: 'static, F> {
    body: Option<F>,
    playing: Option<Playing<W>>,
}
opaque_debug!(ScriptAct<W, F>);

impl<W, F: Clone> Clone for ScriptAct<W, F> {
    fn clone(&self) -> Self {
        note_future(self.playing.is_some());
        Self { body: self.body.clone(), playing: None }
    }
}

impl<W, F: AsyncFnOnce(&Host<W>) -> Result<(), Error> + 'static> Leaf<W> for ScriptAct<W, F> {
    #[inline(always)]
    fn step(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let playing = match (&mut self.playing, &mut self.body) {
            (Some(playing), _) => playing,
            _ if cx.scope.depth >= BOX_DEPTH => return cx.fail(Fault::TooDeep),
            (unstarted, body) => match body.take() {
                Some(body) => Playing::start(body, unstarted),
                None => return cx.fail(Fault::CopiedFuture),
            },
        };
        cx.scope.depth += 1;
        let step = playing.run(world, cx);
        cx.scope.depth -= 1;
        match step {
            Step::Continue => Step::Continue,
            Step::Suspended(suspension) => Step::Suspended(suspension),
            Step::Done => {
                self.stop(world, cx);
                Step::Done
            }
            failed => {
                self.stop(world, cx);
                failed
            }
        }
    }

    #[inline(never)]
    fn stop(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        if let Some(playing) = &mut self.playing {
            playing.cancel(world, cx);
        }
        self.playing = None;
    }

    fn look(&self, walk: &mut Walk<'_, W>) -> Progress {
        if let Some(playing) = &self.playing {
            playing.walk(walk);
        }
        Progress::UNSTARTED
    }
}

impl<W, F: AsyncFnOnce(&Host<W>) -> Result<(), Error> + Clone + 'static> Act<W> for ScriptAct<W, F> {
    #[inline(always)]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.step(world, cx)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.stop(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.look(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        refuse_future(self, place)
    }

    #[inline]
    fn touch(&self) -> usize {
        self.playing.as_ref().map_or(0, |playing| Rc::strong_count(&playing.desk))
    }
}

/// One of several things that a script waits for.
enum Errand<W> {
    /// The job of the desk's entry with this number.
    Job(u32, Box<dyn Job<W>>),
    Wake(Waking),
}

impl<W> Clone for Errand<W> {
    fn clone(&self) -> Self {
        unreachable!("a copy of a script leaves out what is playing")
    }
}

impl<W: 'static> Act<W> for Errand<W> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        match self {
            Self::Job(_, job) => job.run(world, cx),
            Self::Wake(waking) => waking.run(cx),
        }
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        if let Self::Job(_, job) = self {
            job.cancel(world, cx);
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        match self {
            Self::Job(_, job) => job.walk(walk),
            Self::Wake(_) => Progress::UNSTARTED,
        }
    }
}

/// The waker's seat in a crew. The jobs' seats follow.
const WAKER_SEAT: usize = 0;

fn seat_of(number: u32) -> usize {
    WAKER_SEAT + 1 + number as usize
}

/// What a script that is not being polled, and has no lone job, waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Awaiting {
    /// It is to be polled.
    Poll,
    /// Only its waker, or nothing if nobody has that.
    Wake,
    Crew,
}

/// What came of a poll. Unlike a step, it fits in registers.
enum Polled {
    Asked,
    /// It has asked for a job, which is to start in the next tick.
    Spent,
    Done,
    Failed(Error),
}

impl From<Result<(), Error>> for Polled {
    #[inline]
    fn from(result: Result<(), Error>) -> Self {
        result.map_or_else(Self::Failed, |()| Self::Done)
    }
}

struct Playing<W: 'static> {
    future: BoxedLocal<Result<(), Error>>,
    desk: Rc<RefCell<Desk<W>>>,
    /// The job of the desk's first entry, if the script waits for nothing else.
    lone: Option<Box<dyn Job<W>>>,
    stage: Stage,
    awaiting: Awaiting,
    /// The wait for its waker, while that has no seat in the crew.
    waking: Option<Waking>,
    crew: Option<Box<Crew<Errand<W>>>>,
    /// Polls since the script last let time pass.
    steps: u32,
}

impl<W> Playing<W> {
    #[inline(never)]
    fn start(body: impl AsyncFnOnce(&Host<W>) -> Result<(), Error> + 'static, place: &mut Option<Self>) -> &mut Self {
        // Allocated first and then written in place, where `Rc::new` would copy it from the stack and stall.
        let desk = Rc::<RefCell<Desk<W>>>::default();
        let host = Host(desk.clone());
        let future = Box::into_pin(Box::write(Box::new_uninit(), async move { body(&host).await }));
        let (stage, awaiting) = (Stage::New, Awaiting::Poll);
        place.get_or_insert(Self { future, desk, lone: None, stage, awaiting, waking: None, crew: None, steps: 0 })
    }

    #[inline(always)]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        loop {
            let mut error = None;
            if let Some(job) = &mut self.lone {
                match self.stage.run(cx, |cx| job.run(world, cx)) {
                    Step::Continue => {
                        self.steps = 0;
                        return Step::Continue;
                    }
                    Step::Suspended(Suspension(cause)) => {
                        self.steps = if cause.is_wait() { 0 } else { self.steps };
                        return Step::on(cause);
                    }
                    Step::Done => {}
                    Step::Failed(failure) => error = Some(failure),
                }
            } else if self.awaiting != Awaiting::Poll
                && let Some(step) = self.run_others(world, cx)
            {
                return step;
            }
            match self.poll(error, world, cx) {
                Polled::Asked => {}
                Polled::Spent => return Step::Continue,
                Polled::Done => return Step::Done,
                Polled::Failed(error) => return Step::Failed(error),
            }
        }
    }

    #[inline(always)]
    fn answer(&self, number: u32, job: Box<dyn Job<W>>, error: Option<Error>) {
        let waker = self.desk.borrow_mut().answer(number, job, error);
        if let Some(waker) = waker {
            waker.wake();
        }
    }

    /// Gives the step to return, until the script is to be polled.
    #[inline(never)]
    fn run_others(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Option<Step> {
        let Some(crew) = self.crew.as_mut().filter(|_| self.awaiting == Awaiting::Crew) else {
            self.steps = 0;
            return match self.waking.as_mut().map(|waking| waking.run(cx)) {
                Some(Step::Done) => None,
                step => step.or_else(|| Some(waking::never(cx))),
            };
        };
        if cx.rt.is_visiting() {
            return Some(crew.visit(world, cx));
        }
        let (seat, result) = match crew.advance(world, cx) {
            Halt::Ended(_, seat, result) => (seat, result),
            Halt::Yield => return Some(Step::YIELD),
            Halt::Rest { busy } => return Some(Step::on(Cause::Branches { busy, waiting: crew.has_waited })),
        };
        if seat.has_suspended || seat.has_continued {
            self.steps = 0;
        }
        for errand in [crew.dismiss(WAKER_SEAT, world, cx), seat.act].into_iter().flatten() {
            match errand {
                Errand::Job(number, job) => self.answer(number, job, result.clone().err()),
                Errand::Wake(waking) => self.waking = Some(waking),
            }
        }
        None
    }

    /// Answers the lone job, if there is one, polls the script, and notes what it then waits for.
    #[inline(never)]
    fn poll(&mut self, error: Option<Error>, world: &mut W, cx: &mut Cx<'_, W>) -> Polled {
        if let Some(job) = self.lone.take() {
            self.answer(FIRST, job, error);
        }
        let prepare = |waker: &Waker| self.desk.borrow_mut().set_own_waker(waker);
        if let Poll::Ready(result) = waking::poll(&mut self.future, &mut self.waking, cx, prepare) {
            return result.into();
        }
        self.steps += 1;
        let is_spent = self.steps > STEPS_PER_INSTANT;
        if is_spent {
            cx.rt.stall_skip();
        }
        if self.waking.is_none()
            && !self.has_crew()
            && let Some(job) = self.desk.borrow_mut().only_request()
        {
            fill(&mut self.lone, job);
            (self.stage, self.awaiting) = (Stage::New, Awaiting::Poll);
            if !is_spent {
                return Polled::Asked;
            }
            self.steps = 1;
            cx.rt.end_wait(cx.strand);
            return Polled::Spent;
        }
        self.await_others(is_spent, world, cx)
    }

    /// The rest of `poll`, for a script that has not just asked for one job.
    #[inline(never)]
    fn await_others(&mut self, is_spent: bool, world: &mut W, cx: &mut Cx<'_, W>) -> Polled {
        let mut waking = self.waking.take();
        self.seat_changes(is_spent, world, cx);
        // A skip must not play the jobs past a future, as it would a time limit on a download.
        if let Some(waking) = waking.as_mut().filter(|_| self.has_crew()) {
            if self.desk.borrow().has_foreign_wakers() {
                // Such a combinator keeps the script's waker even if it waits only for jobs.
                waking.holds_up_skips = false;
            } else {
                let probe = waking.probe(&mut self.future, |waker| self.desk.borrow_mut().set_own_waker(waker));
                if let Poll::Ready(result) = probe {
                    return result.into();
                }
                self.seat_changes(is_spent, world, cx);
            }
        }
        match self.crew.as_mut().filter(|crew| !crew.is_empty()) {
            Some(crew) => {
                if let Some(waking) = waking {
                    crew.seat(WAKER_SEAT, Seat::new(Errand::Wake(waking), false));
                }
                self.awaiting = Awaiting::Crew;
            }
            None => (self.awaiting, self.waking) = (Awaiting::Wake, waking),
        }
        Polled::Asked
    }

    #[inline]
    fn has_crew(&self) -> bool {
        self.crew.as_ref().is_some_and(|crew| !crew.is_empty())
    }

    /// Cancels the jobs that the script has dropped, last to first, and seats those that it has asked for.
    fn seat_changes(&mut self, is_spent: bool, world: &mut W, cx: &mut Cx<'_, W>) {
        // Cleanups cannot reach the desk, so it may stay borrowed.
        self.desk.borrow_mut().take_changes(|number, change| {
            let crew = self.crew.get_or_insert_default();
            match change {
                Change::Abandoned => drop(crew.dismiss(seat_of(number), world, cx)),
                Change::Asked(job) => crew.seat(seat_of(number), Seat::new(Errand::Job(number, job), is_spent)),
            }
        });
    }

    #[inline]
    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        if let Some(job) = &mut self.lone {
            self.stage.cancel(cx, |cx| job.cancel(world, cx));
        }
        if let Some(crew) = &mut self.crew {
            crew.cancel(world, cx);
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) {
        match (&self.lone, self.awaiting, &self.crew) {
            (Some(job), ..) => drop(self.stage.walk(walk, |walk| job.walk(walk))),
            (_, Awaiting::Crew, Some(crew)) => crew.walk(walk),
            // Nothing can wake it, which a skip would not learn from its strand.
            (_, Awaiting::Wake, _) if self.waking.is_none() => walk.pass_over(),
            _ => {}
        }
    }
}
