//! The act that runs an `async` block and the jobs that it asks for.
//!
//! The block is polled when a job ends or its waker is woken. If a poll leaves just one of those to
//! wait for, nothing can cause another before that ends, so it runs in the host's own place. Only
//! several at once need a crew.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::Poll;

use futures_lite::FutureExt;
use futures_lite::future::BoxedLocal;

use super::Host;
use super::desk::{Desk, Job};
use super::waking::{self, Waking};
use crate::act::{Act, Crew, Cx, Halt, Progress, Seat, Stage, Step, Walk};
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
pub fn script<W: 'static, F: AsyncFnOnce(&Host<W>) -> Result<(), Error> + 'static>(body: F) -> Script<W, F> {
    Script { body: Some(body), playing: None }
}

/// The act that [`script`] gives.
#[must_use = "an act does nothing until it is spawned"]
pub struct Script<W: 'static, F> {
    body: Option<F>,
    playing: Option<Playing<W>>,
}
opaque_debug!(Script<W, F>);

impl<W, F: Clone> Clone for Script<W, F> {
    fn clone(&self) -> Self {
        Self { body: self.body.clone(), playing: None }
    }
}

impl<W, F: AsyncFnOnce(&Host<W>) -> Result<(), Error> + 'static> Leaf<W> for Script<W, F> {
    #[inline]
    fn step(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if cx.scope.depth >= BOX_DEPTH {
            return cx.fail(Fault::TooDeep);
        }
        if let Some(body) = self.body.take() {
            self.playing = Some(Playing::new(body));
        }
        let Some(playing) = &mut self.playing else { return cx.fail(Fault::CopiedFuture) };
        cx.scope.depth += 1;
        let step = playing.run(world, cx);
        cx.scope.depth -= 1;
        if step.outcome().is_some() {
            self.stop(world, cx);
        }
        step
    }

    #[inline]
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

impl<W, F: AsyncFnOnce(&Host<W>) -> Result<(), Error> + Clone + 'static> Act<W> for Script<W, F> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.step(world, cx)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.stop(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.look(walk)
    }
}

/// Something that a script waits for.
enum Errand<W> {
    /// The job of the desk's entry with this number.
    Job(u32, Box<dyn Job<W>>),
    Wake {
        waking: Waking,
        is_alone: bool,
    },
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
            // A waker may be kept by a wait that the script has long left, so beside a job it holds up no skip.
            Self::Wake { waking, is_alone } => waking.run(*is_alone, cx),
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
            Self::Wake { .. } => Progress::UNSTARTED,
        }
    }
}

/// The waker's seat in a crew. The jobs' seats follow.
const WAKER_SEAT: usize = 0;

fn seat_of(number: u32) -> usize {
    WAKER_SEAT + 1 + number as usize
}

struct Playing<W: 'static> {
    future: BoxedLocal<Result<(), Error>>,
    desk: Rc<RefCell<Desk<W>>>,
    /// The only errand, if there is just one.
    lone: Seat<Errand<W>>,
    stage: Stage,
    crew: Option<Box<Crew<Errand<W>>>>,
    /// Errands that have ended since one let time pass.
    steps: u32,
    is_new: bool,
}

impl<W> Playing<W> {
    #[inline]
    fn new(body: impl AsyncFnOnce(&Host<W>) -> Result<(), Error> + 'static) -> Self {
        let desk = Rc::new(RefCell::new(Desk::new()));
        let host = Host(desk.clone());
        let future = async move { body(&host).await }.boxed_local();
        Self { future, desk, lone: Seat::default(), stage: Stage::New, crew: None, steps: 0, is_new: true }
    }

    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if std::mem::take(&mut self.is_new)
            && let Poll::Ready(result) = self.poll(None, world, cx)
        {
            return result.into();
        }
        loop {
            let (seat, result) = if self.lone.act.is_some() {
                match self.stage.run(cx, |cx| self.lone.run(world, cx)) {
                    Step::Done => (std::mem::take(&mut self.lone), Ok(())),
                    Step::Failed(error) => (std::mem::take(&mut self.lone), Err(error)),
                    step => return step,
                }
            } else {
                match self.run_crew(world, cx) {
                    Ok(ended) => ended,
                    Err(step) => return step,
                }
            };
            if let Poll::Ready(result) = self.carry_on(seat, result, world, cx) {
                return result.into();
            }
        }
    }

    /// The next errand that ends, or else the step to return.
    #[inline(never)]
    fn run_crew(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Result<Ended<W>, Step> {
        let Some(crew) = self.crew.as_mut().filter(|crew| !crew.is_empty()) else { return Err(waking::never(cx)) };
        if cx.rt.is_visiting() {
            return Err(crew.visit(world, cx));
        }
        match crew.advance(world, cx) {
            Halt::Ended(_, seat, result) => Ok((seat, result)),
            Halt::Yield => Err(Step::YIELD),
            Halt::Rest { busy } => Err(Step::on(Cause::Branches { busy, waiting: crew.has_waited })),
        }
    }

    /// Tells the script how an errand ended.
    #[inline(never)]
    fn carry_on(
        &mut self,
        seat: Seat<Errand<W>>,
        result: Result<(), Error>,
        world: &mut W,
        cx: &mut Cx<'_, W>,
    ) -> Poll<Result<(), Error>> {
        self.steps = if seat.has_suspended || seat.has_continued { 0 } else { self.steps + 1 };
        let wake = match seat.act {
            Some(Errand::Job(number, job)) => {
                let waker = self.desk.borrow_mut().answer(number, job, result);
                waker.into_iter().for_each(|waker| waker.wake());
                self.crew.as_mut().and_then(|crew| crew.dismiss(WAKER_SEAT, world, cx))
            }
            wake => wake,
        };
        self.poll(if let Some(Errand::Wake { waking, .. }) = wake { Some(waking) } else { None }, world, cx)
    }

    /// Polls the script, and brings the errands in line with what it then waits for.
    fn poll(&mut self, mut waking: Option<Waking>, world: &mut W, cx: &mut Cx<'_, W>) -> Poll<Result<(), Error>> {
        let poll = waking::poll(&mut self.future, &mut waking, cx, |context| {
            self.desk.borrow_mut().own_waker = context.waker().data().addr();
        });
        if poll.is_ready() {
            return poll;
        }
        // Cleanups cannot reach the desk, so it may stay borrowed.
        let desk = &mut *self.desk.borrow_mut();
        while let Some((number, crew)) = desk.next_abandoned().zip(self.crew.as_mut()) {
            crew.dismiss(seat_of(number), world, cx);
        }

        let is_deferred = self.steps >= STEPS_PER_INSTANT;
        if is_deferred {
            cx.rt.stall_skip();
        }
        let has_no_crew = self.crew.as_ref().is_none_or(|crew| crew.is_empty());
        let is_alone = has_no_crew && desk.asked.len() + usize::from(waking.is_some()) == 1;
        let mut send = |index, seat| match is_alone {
            true => (self.lone, self.stage) = (seat, Stage::New),
            false => self.crew.get_or_insert_default().seat(index, seat),
        };
        let mut has_jobs = !has_no_crew;
        while let Some(number) = desk.asked.pop() {
            if let Some(job) = desk.begin(number) {
                send(seat_of(number), Seat::new(Errand::Job(number, job), is_deferred));
                has_jobs = true;
            }
        }
        if let Some(waking) = waking {
            send(WAKER_SEAT, Seat::new(Errand::Wake { waking, is_alone: !has_jobs }, false));
        }
        Poll::Pending
    }

    #[inline]
    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.stage.cancel(cx, |cx| self.lone.cancel(world, cx));
        if let Some(crew) = &mut self.crew {
            crew.cancel(world, cx);
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) {
        if self.lone.act.is_some() {
            self.stage.walk(walk, |walk| self.lone.walk(walk));
            return;
        }
        if let Some(crew) = &self.crew {
            crew.walk(walk);
        }
        walk.pass_over();
    }
}

type Ended<W> = (Seat<Errand<W>>, Result<(), Error>);
