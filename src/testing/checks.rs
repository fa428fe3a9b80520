//! The checks that compare a disturbed run with a plain one.

use std::cell::Cell;
use std::fmt::Debug;
use std::rc::Rc;
use std::time::Duration;

use super::failure::{compare, judge};
use super::{Failure, Rehearsal, Take, Verdict, frame_at};
use crate::compose::seq;
use crate::leaf::{call_cx, join};
use crate::runtime::Skipped;
use crate::text::Rounded;

/// Checks. Those that compare take a `view`, which picks from the world what must come out the same.
/// They look at the instant that the script ends, however far into a tick that is.
impl<W> Rehearsal<'_, W> {
    /// Plays the script at each rate, and compares the end with that at the rehearsal's own rate.
    ///
    /// # Errors
    ///
    /// At the first rate where the views differ, or as for [`run`](Self::run).
    ///
    /// # Panics
    ///
    /// If there is no rate, or as for [`frame_rate`](Self::frame_rate).
    pub fn check_frame_rates<T: PartialEq + Debug>(
        &self,
        rates: impl IntoIterator<Item: Into<f64>>,
        view: impl Fn(&W) -> T,
    ) -> Result<(), Failure> {
        let rates: Vec<f64> = rates.into_iter().map(Into::into).collect();
        assert!(!rates.is_empty(), "with no frame rates there is nothing to compare");
        let (cut, plain) = self.plain_end(&view)?;
        rates.into_iter().try_for_each(|rate| {
            let world = Take { frame: frame_at(rate), cut, ..Take::new(self) }.into_end();
            let compared = world.and_then(|world| compare(&plain, &view(&world)));
            compared.map_err(|failure| failure.when(format_args!("at {rate} frames a second")))
        })
    }

    /// Skips the script before each tick in turn, plays what the skip leaves, and compares the end with
    /// that of a full play. Gives the number of skips.
    ///
    /// # Errors
    ///
    /// At the first tick where the views differ or the skip gives up, or as for [`run`](Self::run).
    pub fn check_skips<T: PartialEq + Debug>(&self, view: impl Fn(&W) -> T) -> Result<u64, Failure> {
        let (cut, plain) = self.plain_end(&view)?;
        self.at_every_tick("skipped", cut, |take| {
            let script = take.script;
            if take.attempt(|scheduler, world| scheduler.skip(script, world))? == Some(Skipped::GaveUp) {
                return Err(Failure::new("the skip gave up before the script ended"));
            }
            take.flush()?;
            take.finish()?;
            compare(&plain, &view(&take.world))
        })
    }

    /// Cancels the script before each tick in turn, and asks `invariant` about the world, as it does
    /// after a full play. Gives the number of cancels.
    ///
    /// # Errors
    ///
    /// At the first tick where the invariant does not hold, or as for [`run`](Self::run).
    pub fn check_cancels<V: Verdict>(&self, invariant: impl Fn(&W) -> V) -> Result<u64, Failure> {
        let world = self.run()?;
        judge(|| invariant(&world)).map_err(|failure| failure.when("played to its end"))?;
        self.at_every_tick("cancelled", None, |take| {
            let script = take.script;
            take.attempt(|scheduler, world| {
                scheduler.cancel(script, world);
                scheduler.tick(world, Duration::ZERO)
            })?;
            take.require_no_errors()?;
            judge(|| invariant(&take.world))
        })
    }

    /// The instant at which the script ends, and the view of a run that stops there.
    pub(super) fn plain_end<T: PartialEq + Debug>(
        &self,
        view: impl Fn(&W) -> T,
    ) -> Result<(Option<Duration>, T), Failure> {
        let (mut probe, ended) = (Take::new(self), Rc::new(Cell::new(None)));
        let note = ended.clone();
        probe.stage.scheduler.spawn(seq((join(probe.script), call_cx(move |_: &mut W, cx| note.set(Some(cx.now()))))));
        probe.finish()?;

        let play = || Take { cut: ended.get(), ..Take::new(self) }.into_end().map(|world| view(&world));
        let plain = play()?;
        compare(&plain, &play()?).map_err(|failure| failure.when("played twice in just the same way"))?;
        Ok((ended.get(), plain))
    }

    /// Hands `check` a fresh run for each number of ticks after which the script has not ended.
    pub(super) fn at_every_tick(
        &self,
        what: &str,
        cut: Option<Duration>,
        check: impl Fn(&mut Take<'_, W>) -> Result<(), Failure>,
    ) -> Result<u64, Failure> {
        let after = |ticks| {
            let mut take = Take { cut, ..Take::new(self) };
            while take.course.ticks < ticks && !take.is_over() {
                take.step()?;
            }
            Ok::<_, Failure>(take)
        };
        let mut ticks = 0;
        while let Some(mut take) = Some(after(ticks)?).filter(|take| !take.is_over()) {
            if let Err(failure) = check(&mut take) {
                let before = after(ticks)?;
                let when = format!("{what} after tick {ticks}, at {}", Rounded(before.now()));
                return Err(failure.when(when).with_tree(before.tree()));
            }
            ticks += 1;
        }
        Ok(ticks)
    }
}
