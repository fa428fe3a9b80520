//! Running fresh copies of an act, round after round.

use std::time::Duration;

use crate::act::persist::Mode;
use crate::act::{Act, Cx, Persist, Persisted, Progress, Stage, Step, Suspension, Walk};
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
    /// Whether there is to be another round, and after what delay.
    fn next(&mut self, world: &W) -> Option<Duration>;
    fn ended(&mut self, result: Result<(), Error>) -> Next;
    fn progress(&self, round: Progress) -> Progress;
    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted;
}

struct Loop<R, A> {
    rounds: R,
    fresh: A,
    /// The latest round, whose storage the next one reuses.
    round: Option<A>,
    /// `None` between rounds.
    stage: Option<Stage>,
    has_suspended: bool,
}

impl<R: Clone, A: Clone> Clone for Loop<R, A> {
    fn clone(&self) -> Self {
        Self { rounds: self.rounds.clone(), fresh: self.fresh.clone(), round: self.round.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.rounds.clone_from(&source.rounds);
        self.fresh.clone_from(&source.fresh);
        if source.stage.is_some() {
            self.round.clone_from(&source.round);
        }
        (self.stage, self.has_suspended) = (source.stage, source.has_suspended);
    }
}

fn looping<W>(rounds: impl Rounds<W>, act: impl Act<W>) -> impl Act<W> {
    Loop { rounds, fresh: act, round: None, stage: None, has_suspended: false }
}

impl<W, A: Act<W>, R: Rounds<W>> Act<W> for Loop<R, A> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        loop {
            if self.stage.is_none() {
                let Some(delay) = self.rounds.next(world) else { return Step::Done };
                if let Some(round) = &mut self.round {
                    round.clone_from(&self.fresh);
                }
                self.stage = Some(Stage::New);
                if !delay.is_zero() {
                    return cx.sleep(delay);
                }
            }
            let round = self.round.get_or_insert_with(|| self.fresh.clone());
            let result = match self.stage.get_or_insert_default().run(cx, |cx| round.run(world, cx)) {
                Step::Done => Ok(()),
                Step::Failed(error) => Err(error),
                step => {
                    self.has_suspended |= matches!(&step, Step::Suspended(Suspension(cause)) if cause.is_wait());
                    return step;
                }
            };
            self.stage = None;
            match (self.rounds.ended(result), std::mem::take(&mut self.has_suspended)) {
                (Next::End(result), _) => return result.into(),
                (Next::Paced, false) => return Step::Continue,
                _ => {}
            }
        }
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        if let (Some(stage), Some(round)) = (&mut self.stage, &mut self.round) {
            stage.cancel(cx, |cx| round.cancel(world, cx));
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        let (stage, round) = self.stage.zip(self.round.as_ref()).unwrap_or((Stage::New, &self.fresh));
        self.rounds.progress(stage.walk(walk, |walk| round.walk(walk)))
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        self.rounds.persist(place)?;
        if !place.transfers() {
            self.fresh.persist(place)?;
            if place.mode != Mode::Audit {
                return Ok(());
            }
        }
        place.number(&mut self.has_suspended)?;
        if !place.flag(self.stage.is_some())? {
            return Ok(());
        }
        let round = self.round.get_or_insert_with(|| self.fresh.clone());
        self.stage.get_or_insert_default().persist(place, &mut |place| round.persist(place))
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
    looping(Repeat { done: 0, count }, act)
}

#[derive(Clone)]
struct Repeat {
    done: u32,
    count: u32,
}

impl<W> Rounds<W> for Repeat {
    #[inline]
    fn next(&mut self, _: &W) -> Option<Duration> {
        (self.done < self.count).then_some(Duration::ZERO)
    }

    #[inline]
    fn ended(&mut self, result: Result<(), Error>) -> Next {
        self.done = self.done.saturating_add(1);
        if result.is_ok() { Next::AtOnce } else { Next::End(result) }
    }

    fn progress(&self, round: Progress) -> Progress {
        let count = f64::from(self.count);
        Progress::of(f64::from(self.done) + round.fraction(), count).weighted(count * round.weight())
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("repeat")?;
        place.number(&mut self.done)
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

/// As [`forever`], but is done once `condition` does not hold. It looks once before each round.
#[inline]
pub fn repeat_while<W>(condition: impl Fn(&W) -> bool + Clone + 'static, act: impl Act<W>) -> impl Act<W> {
    looping(While(condition), act)
}

#[derive(Clone)]
struct While<F>(F);

impl<W, F: Fn(&W) -> bool + Clone + 'static> Rounds<W> for While<F> {
    #[inline]
    fn next(&mut self, world: &W) -> Option<Duration> {
        (self.0)(world).then_some(Duration::ZERO)
    }

    #[inline]
    fn ended(&mut self, result: Result<(), Error>) -> Next {
        if result.is_ok() { Next::Paced } else { Next::End(result) }
    }

    fn progress(&self, _: Progress) -> Progress {
        Progress::UNSTARTED
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("while")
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
    looping(Retry { delay, has_failed: false, attempts: Some(attempts) }, act)
}

/// As [`retry`], with no limit on the attempts.
pub fn retry_forever<W>(delay: Duration, act: impl Act<W>) -> impl Act<W> {
    looping(Retry { delay, has_failed: false, attempts: None }, act)
}

#[derive(Clone)]
struct Retry {
    delay: Duration,
    has_failed: bool,
    attempts: Option<u32>,
}

impl<W> Rounds<W> for Retry {
    fn next(&mut self, _: &W) -> Option<Duration> {
        Some(if self.has_failed { self.delay } else { Duration::ZERO })
    }

    fn ended(&mut self, result: Result<(), Error>) -> Next {
        self.has_failed = true;
        self.attempts = self.attempts.map(|left| left.saturating_sub(1));
        match result {
            Err(_) if self.attempts != Some(0) && self.delay.is_zero() => Next::Paced,
            Err(_) if self.attempts != Some(0) => Next::AtOnce,
            result => Next::End(result),
        }
    }

    fn progress(&self, round: Progress) -> Progress {
        round
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("retry")?;
        place.number(&mut self.has_failed)?;
        place.optional(&mut self.attempts)
    }
}
