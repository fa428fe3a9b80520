//! Running fresh copies of an act, round after round.

use std::time::Duration;

use super::seq::{Delayed, delayed};
use crate::act::{Act, Cx, Progress, Slot, Step, Suspension, Walk};
use crate::error::Error;

/// What follows a round.
enum Next {
    End(Result<(), Error>),
    AtOnce,
    /// At once if the round suspended, and otherwise in the next tick, so that the tick can end.
    Paced,
}

/// What sets one kind of loop apart.
trait Rounds<W>: Clone + 'static {
    type Round: Act<W>;

    fn begin(&mut self, world: &W) -> Option<Self::Round>;
    fn ended(&mut self, result: Result<(), Error>, world: &W) -> Next;
    fn progress(&self, round: Option<Progress>, walk: &mut Walk<'_, W>) -> Progress;
}

#[derive(Clone)]
struct Loop<R, A> {
    rounds: R,
    round: Option<Slot<A>>,
    has_suspended: bool,
}

fn looping<W, R: Rounds<W>>(rounds: R) -> impl Act<W> {
    Loop::<R, R::Round> { rounds, round: None, has_suspended: false }
}

impl<W, A: Act<W>, R: Rounds<W, Round = A>> Act<W> for Loop<R, A> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        loop {
            if self.round.is_none() {
                self.round = self.rounds.begin(world).map(Slot::new);
            }
            let Some(round) = &mut self.round else { return Step::Done };
            let result = match round.run(world, cx) {
                Step::Done => Ok(()),
                Step::Failed(error) => Err(error),
                step => {
                    self.has_suspended |= matches!(&step, Step::Suspended(Suspension(cause)) if cause.is_wait());
                    return step;
                }
            };
            self.round = None;
            match (self.rounds.ended(result, world), std::mem::take(&mut self.has_suspended)) {
                (Next::End(result), _) => return result.into(),
                (Next::Paced, false) => return Step::Continue,
                _ => {}
            }
        }
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        if let Some(round) = &mut self.round {
            round.cancel(world, cx);
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.rounds.progress(self.round.as_ref().map(|round| round.walk(walk)), walk)
    }
}

/// Runs `count` fresh copies of `act` as a [`seq`](super::seq) would: with no tick between them, and failing as
/// soon as one does. With a count of zero, it is done at once.
///
/// ```
/// use cuetree::prelude::*;
///
/// let (mut scheduler, mut blinks) = (Scheduler::new(), 0);
/// scheduler.spawn(repeat(3, seq((call(|blinks: &mut u32| *blinks += 1), wait(Duration::from_millis(100))))));
/// scheduler.tick(&mut blinks, Duration::from_secs(1))?;
/// assert_eq!(blinks, 3);
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn repeat<W>(count: u32, act: impl Act<W>) -> impl Act<W> {
    looping(Repeat { act, done: 0, count })
}

#[derive(Clone)]
struct Repeat<A> {
    act: A,
    done: u32,
    count: u32,
}

impl<W, A: Act<W>> Rounds<W> for Repeat<A> {
    type Round = A;

    #[inline]
    fn begin(&mut self, _: &W) -> Option<A> {
        (self.done < self.count).then(|| self.act.clone())
    }

    #[inline]
    fn ended(&mut self, result: Result<(), Error>, _: &W) -> Next {
        self.done += 1;
        if result.is_ok() { Next::AtOnce } else { Next::End(result) }
    }

    fn progress(&self, round: Option<Progress>, walk: &mut Walk<'_, W>) -> Progress {
        let round = round.unwrap_or_else(|| walk.off_strand(|walk| self.act.walk(walk)));
        let count = f64::from(self.count);
        Progress::of(f64::from(self.done) + round.fraction(), count).weighted(count * round.weight())
    }
}

/// Runs fresh copies of `act` until one fails or the loop is cancelled.
///
/// A round that suspended is followed at once, so timed loops do not drift. One that never did is
/// followed in the next tick, so `forever(call(..))` runs once a tick.
///
/// ```
/// use cuetree::prelude::*;
///
/// let (mut scheduler, mut beats) = (Scheduler::new(), 0);
/// scheduler.spawn(forever(seq((wait(Duration::from_millis(125)), call(|beats: &mut u32| *beats += 1)))));
/// scheduler.tick(&mut beats, Duration::from_secs(60))?;
/// assert_eq!(beats, 480);
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn forever<W: 'static>(act: impl Act<W>) -> impl Act<W> {
    repeat_while(|_: &W| true, act)
}

/// As [`forever`], but is done once `condition` does not hold. It looks before the first round,
/// after each, and again before one that had to wait for the next tick.
#[inline]
pub fn repeat_while<W>(condition: impl FnMut(&W) -> bool + Clone + 'static, act: impl Act<W>) -> impl Act<W> {
    looping(While { condition, act })
}

#[derive(Clone)]
struct While<F, A> {
    condition: F,
    act: A,
}

impl<W, F: FnMut(&W) -> bool + Clone + 'static, A: Act<W>> Rounds<W> for While<F, A> {
    type Round = A;

    #[inline]
    fn begin(&mut self, world: &W) -> Option<A> {
        (self.condition)(world).then(|| self.act.clone())
    }

    #[inline]
    fn ended(&mut self, result: Result<(), Error>, world: &W) -> Next {
        if result.is_ok() && (self.condition)(world) { Next::Paced } else { Next::End(result) }
    }

    fn progress(&self, _: Option<Progress>, _: &mut Walk<'_, W>) -> Progress {
        Progress::UNSTARTED
    }
}

/// Runs fresh copies of `act` until one is done, waiting `delay` after each that fails.
///
/// It makes at least one attempt and at most `attempts`, and then fails with the last error. With no
/// delay, an attempt that never suspended is followed in the next tick.
///
/// ```
/// use cuetree::prelude::*;
///
/// let connect = try_call(|tries: &mut u32| {
///     *tries += 1;
///     if *tries < 3 { Err("no answer") } else { Ok(()) }
/// });
/// let (mut scheduler, mut tries) = (Scheduler::new(), 0);
/// scheduler.spawn(retry(5, Duration::from_secs(1), connect));
/// scheduler.tick(&mut tries, Duration::from_secs(10))?;
/// assert_eq!(tries, 3);
/// # Ok::<(), TickError>(())
/// ```
pub fn retry<W>(attempts: u32, delay: Duration, act: impl Act<W>) -> impl Act<W> {
    looping(Retry { act, delay, has_failed: false, attempts: Some(attempts) })
}

/// As [`retry`], with no limit on the attempts.
pub fn retry_forever<W>(delay: Duration, act: impl Act<W>) -> impl Act<W> {
    looping(Retry { act, delay, has_failed: false, attempts: None })
}

#[derive(Clone)]
struct Retry<A> {
    act: A,
    delay: Duration,
    has_failed: bool,
    attempts: Option<u32>,
}

impl<W, A: Act<W>> Rounds<W> for Retry<A> {
    type Round = Delayed<A>;

    fn begin(&mut self, _: &W) -> Option<Self::Round> {
        Some(delayed(if self.has_failed { self.delay } else { Duration::ZERO }, self.act.clone()))
    }

    fn ended(&mut self, result: Result<(), Error>, _: &W) -> Next {
        // Only the first attempt has no delay to suspend on.
        let is_delayed_now = !std::mem::replace(&mut self.has_failed, true) && !self.delay.is_zero();
        self.attempts = self.attempts.map(|left| left.saturating_sub(1));
        match result {
            Err(_) if self.attempts != Some(0) && is_delayed_now => Next::AtOnce,
            Err(_) if self.attempts != Some(0) => Next::Paced,
            result => Next::End(result),
        }
    }

    fn progress(&self, round: Option<Progress>, walk: &mut Walk<'_, W>) -> Progress {
        round.unwrap_or_else(|| walk.off_strand(|walk| self.act.walk(walk)))
    }
}
