//! The checks that go back to an earlier tick.

use std::cell::Cell;
use std::fmt::Debug;

use super::failure::compare;
use super::{Failure, Rehearsal};
use crate::scheduler::{SaveError, Scheduler};

/// Saving. Each check copies the world beside the scheduler, and passes over the ticks at which a
/// pending resource stands in the way.
impl<W: Clone> Rehearsal<'_, W> {
    /// Takes a [snapshot](Scheduler::snapshot) before each tick in turn, plays to the end, goes back, and
    /// plays to the end again. Both ends must be that of a plain run. Gives the number of snapshots.
    ///
    /// # Errors
    ///
    /// At the first tick where the views differ or a snapshot is refused, or as for [`run`](Self::run).
    pub fn check_snapshots<T: PartialEq + Debug>(&self, view: impl Fn(&W) -> T) -> Result<u64, Failure> {
        self.check_rewinds("copied", view, Scheduler::snapshot, |scheduler, snapshot| {
            scheduler.restore(&snapshot);
            Ok(())
        })
    }

    /// As [`check_snapshots`](Self::check_snapshots), with a [save](Scheduler::save) that is written to bytes,
    /// read back and loaded. The script must be a [`Recipe`](crate::save::Recipe)'s.
    ///
    /// # Errors
    ///
    /// At the first tick where the views differ, or saving or loading fails, or as for [`run`](Self::run).
    #[cfg(feature = "serde")]
    pub fn check_saves<T: PartialEq + Debug>(
        &self,
        catalog: &crate::save::Catalog<W>,
        view: impl Fn(&W) -> T,
    ) -> Result<u64, Failure> {
        self.check_rewinds(
            "saved",
            view,
            |scheduler| scheduler.save(catalog),
            |scheduler, save| {
                let read = postcard::to_allocvec(&save).and_then(|bytes| postcard::from_bytes(&bytes));
                scheduler.load(&read.map_err(Failure::new)?, catalog).map_err(Failure::new)
            },
        )
    }

    fn check_rewinds<T: PartialEq + Debug, Kept>(
        &self,
        what: &str,
        view: impl Fn(&W) -> T,
        keep: impl Fn(&mut Scheduler<W>) -> Result<Kept, SaveError>,
        go_back: impl Fn(&mut Scheduler<W>, Kept) -> Result<(), Failure>,
    ) -> Result<u64, Failure> {
        let (cut, plain) = self.plain_end(&view)?;
        let passed_over = Cell::new(0);
        let ticks = self.at_every_tick(what, cut, |take| {
            let kept = match keep(&mut take.stage.scheduler) {
                Err(refusal) if refusal.resource().is_none() => return Err(Failure::new(refusal)),
                // A resource that the world has asked for would not be rolled back.
                Ok(kept) if take.stage.supplier.0.borrow().is_empty() => kept,
                _ => {
                    passed_over.update(|count| count + 1);
                    return Ok(());
                }
            };
            let (world, course) = (take.world.clone(), take.course);
            let sent: Vec<_> = take.stage.cues.iter().map(|cue| cue.times_sent).collect();
            take.finish()?;
            compare(&plain, &view(&take.world)).map_err(|failure| failure.when("and played on"))?;

            let again = || {
                go_back(&mut take.stage.scheduler, kept)?;
                (take.world, take.course) = (world, course);
                take.stage.cues.iter_mut().zip(sent).for_each(|(cue, sent)| cue.times_sent = sent);
                take.finish()?;
                compare(&plain, &view(&take.world))
            };
            again().map_err(|failure| failure.when("and brought back"))
        })?;
        match ticks - passed_over.get() {
            0 => Err(Failure::new(format!("the script cannot be {what} at any tick, as a resource is always pending"))),
            checked => Ok(checked),
        }
    }
}
