//! Adapters: methods that wrap any act in another.

mod bucket;
mod exclusive;
mod finally;
mod lead;
mod named;
mod part;
mod progress;
mod skip;
mod speed;
mod transient;

use std::time::Duration;

pub use bucket::Bucket;
pub use named::Named;

use crate::act::{Act, BoxAct, Cx};
use crate::compose::{or_else, select};
use crate::error::{Error, Outcome};
use crate::id::Name;
use crate::leaf::nothing;
use crate::time::Speed;

/// The adapters that every act has. Each gives an ordinary act, so they nest in any order.
///
/// Unless it says otherwise, an adapter ends as its act does, and cancelling it cancels its act.
pub trait ActExt<W: 'static>: Act<W> {
    /// Calls `cleanup` exactly once if the act starts: when it is done, fails, panics or is cancelled.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// let (mut scheduler, mut ended) = (Scheduler::new(), None);
    /// let dance = wait(Duration::from_secs(9)).finally(|ended: &mut Option<Outcome>, how| *ended = Some(how));
    /// scheduler.spawn(race((wait(Duration::from_secs(5)), dance)));
    /// scheduler.tick(&mut ended, Duration::from_secs(5))?;
    /// assert_eq!(ended, Some(Outcome::Cancelled));
    /// # Ok::<(), TickError>(())
    /// ```
    #[inline]
    fn finally(self, cleanup: impl FnOnce(&mut W, Outcome) + Clone + 'static) -> impl Act<W> {
        self.finally_cx(move |world, outcome, _| cleanup(world, outcome))
    }

    /// As [`finally`](Self::finally), with the context too. Its requests are served before the
    /// task takes another step.
    #[inline]
    fn finally_cx(self, cleanup: impl FnOnce(&mut W, Outcome, &mut Cx<'_, W>) + Clone + 'static) -> impl Act<W> {
        finally::Finally::new(self, cleanup)
    }

    /// Cancels the act and fails with [`Fault::TimedOut`](crate::Fault::TimedOut) once `limit` has
    /// passed. That comes last at its instant, so an act that ends exactly then is done.
    #[inline]
    fn timeout(self, limit: Duration) -> impl Act<W> {
        lead::timeout(self, limit)
    }

    /// If the act fails, runs one built from the error instead. A panic is not handled.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// let ask = wait_event::<char>().timeout(Duration::from_secs(3)).named("ask");
    /// let (mut scheduler, mut log) = (Scheduler::new(), String::new());
    /// scheduler.spawn(ask.or_else(|error| {
    ///     let text = error.to_string();
    ///     call(|log: &mut String| *log = text)
    /// }));
    /// scheduler.tick(&mut log, Duration::from_secs(3))?;
    /// assert_eq!(log, "ask: timed out after 3s");
    /// # Ok::<(), TickError>(())
    /// ```
    #[inline]
    fn or_else<A: Act<W>>(self, fallback: impl FnOnce(&Error) -> A + Clone + 'static) -> impl Act<W> {
        or_else(self, fallback)
    }

    /// Gives the act a name, for the paths in errors and in reports of a skip.
    #[inline]
    fn named(self, name: impl AsRef<str>) -> Named<W, Self> {
        Named::new(self, Name::new(name))
    }

    /// Hides the act's type.
    #[inline]
    fn boxed(self) -> BoxAct<W> {
        BoxAct::new(self)
    }

    /// Sets how much the act counts in the progress of the tree around it. A leaf counts 1.
    ///
    /// # Panics
    ///
    /// If `weight` is negative, infinite or NaN.
    fn weight(self, weight: impl Into<f64>) -> impl Act<W> {
        progress::Weighted::new(self, weight.into())
    }

    /// Hands the act's progress to `report`: at the end of its first tick and of each in which it has
    /// risen, and 1 when the act is done. It never falls, and is 1 only then.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// let steps = seq((wait_ticks(1), wait_ticks(1).weight(3)));
    /// let (mut scheduler, mut bar) = (Scheduler::new(), Vec::new());
    /// scheduler.spawn(steps.report_progress(|bar: &mut Vec<f32>, done| bar.push(done)));
    /// while !scheduler.is_empty() {
    ///     scheduler.tick(&mut bar, Duration::ZERO)?;
    /// }
    /// assert_eq!(bar, [0.0, 0.25, 1.0]);
    /// # Ok::<(), TickError>(())
    /// ```
    fn report_progress(self, report: impl Fn(&mut W, f32) + Clone + 'static) -> impl Act<W> {
        progress::Reporting::new(self, report)
    }

    /// Runs the act only while `condition` holds, and then cancels it and is done.
    ///
    /// It looks once a tick, and before every call into the act, also the first.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// struct Shop { keeper_alive: bool, sold: u32 }
    ///
    /// let sell = each_event(|shop: &mut Shop, count: &u32| shop.sold += count);
    /// let (mut scheduler, mut shop) = (Scheduler::new(), Shop { keeper_alive: true, sold: 0 });
    /// scheduler.spawn(sell.guard(|shop| shop.keeper_alive));
    /// scheduler.spawn(call(|shop: &mut Shop| shop.keeper_alive = false));
    /// scheduler.post(3_u32);
    /// scheduler.tick(&mut shop, Duration::ZERO)?;
    /// assert_eq!(shop.sold, 0);
    /// # Ok::<(), TickError>(())
    /// ```
    #[inline]
    fn guard(self, condition: impl Fn(&W) -> bool + Clone + 'static) -> impl Act<W> {
        lead::Guard::new(self, condition)
    }

    /// If `trigger` is done before the act, cancels the act and then runs `reaction`. The trigger is
    /// called first, so it wins a tie.
    #[inline]
    fn interrupt(self, trigger: impl Act<W>, reaction: impl Act<W>) -> impl Act<W> {
        select(((trigger, reaction), (self, nothing())))
    }

    /// Runs `background` beside the act, and cancels it when the act ends. If `background` is done
    /// first, the act goes on; if it fails, the whole does.
    #[inline]
    fn with_background(self, background: impl Act<W>) -> impl Act<W> {
        lead::Lead::<_, 0>::new((self, background))
    }

    /// Runs an act for this world inside a larger one, of which `part` picks this.
    ///
    /// A task that the act spawns runs on the same part.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// struct Game { zoom: f32 }
    ///
    /// let (mut scheduler, mut game) = (Scheduler::new(), Game { zoom: 1.0 });
    /// let double = call(|value: &mut f32| *value *= 2.0);
    /// scheduler.spawn(double.on_part(|game: &mut Game| &mut game.zoom));
    /// scheduler.tick(&mut game, Duration::ZERO)?;
    /// assert_eq!(game.zoom, 2.0);
    /// # Ok::<(), TickError>(())
    /// ```
    #[inline]
    fn on_part<Whole: 'static>(self, part: impl Fn(&mut Whole) -> &mut W + Clone + 'static) -> impl Act<Whole> {
        self.try_on_part(move |whole| Some(part(whole)))
    }

    /// As [`on_part`](Self::on_part), for a part that may be gone.
    ///
    /// If it is when the act is called or cancelled, the act's cleanups cannot run. The whole task then fails, with
    /// an error that names the part's type and that no act can handle. The cleanups around the act do run.
    #[inline]
    fn try_on_part<Whole: 'static>(
        self,
        part: impl Fn(&mut Whole) -> Option<&mut W> + Clone + 'static,
    ) -> impl Act<Whole> {
        part::OnPart::new(self, part)
    }

    /// Runs the act on a clock that goes at `speed` times the one around it.
    #[inline]
    fn at_speed(self, speed: Speed) -> impl Act<W> {
        speed::AtSpeed::new(self, speed)
    }

    /// Runs the act while it alone holds `thing`, such as the camera. It waits in line, first come
    /// first served, and gets the thing at the instant that the holder ends.
    ///
    /// Inside an act that holds `thing` already, it just runs.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// let shot = |name| {
    ///     let cut = call_cx(move |cuts: &mut Vec<_>, cx| cuts.push((name, cx.now().as_secs())));
    ///     seq((cut, wait(Duration::from_secs(2)))).exclusive("camera")
    /// };
    /// let (mut scheduler, mut cuts) = (Scheduler::new(), Vec::new());
    /// scheduler.spawn(shot("gate"));
    /// scheduler.spawn(shot("tower"));
    /// scheduler.tick(&mut cuts, Duration::from_secs(9))?;
    /// assert_eq!(cuts, [("gate", 0), ("tower", 2)]);
    /// # Ok::<(), TickError>(())
    /// ```
    fn exclusive(self, thing: &str) -> impl Act<W> + use<Self, W> {
        exclusive::Exclusive::new(self, thing, false)
    }

    /// As [`exclusive`](Self::exclusive), but does not wait. The holder's act is cancelled and
    /// cleaned up first, even in a paused task, and its adapter is then done. The line stays as it is.
    fn take_over(self, thing: &str) -> impl Act<W> + use<Self, W> {
        exclusive::Exclusive::new(self, thing, true)
    }

    /// Makes the closures and `call`s in the act take turns under the budget of a [`Bucket`].
    fn in_bucket(self, bucket: &Bucket) -> impl Act<W> + use<Self, W> {
        bucket::InBucket::new(self, bucket)
    }

    /// In a skip, the act is cancelled or left out, and `other` plays instead. Use it for a step that
    /// the engine or the player drives.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// let walk = until(|x: &u32| *x == 100).on_skip(call(|x: &mut u32| *x = 100));
    /// let (mut scheduler, mut x) = (Scheduler::new(), 0);
    /// let scene = scheduler.spawn(walk);
    /// assert_eq!(scheduler.skip(scene, &mut x)?, Skipped::Ended(Outcome::Done));
    /// assert_eq!(x, 100);
    /// # Ok::<(), TickError>(())
    /// ```
    #[inline]
    fn on_skip(self, other: impl Act<W>) -> impl Act<W> {
        self.interrupt(skip::UntilSkipped, other)
    }

    /// In a skip, the act is cancelled or left out: a sound, or a prompt for a key.
    #[inline]
    fn omit_on_skip(self) -> impl Act<W> {
        self.on_skip(nothing())
    }

    /// A skip ends where it reaches the act, which then plays normally, and cannot be skipped while
    /// it runs. For a choice, put it on a trigger of the [`select`], so that the branch can be.
    #[inline]
    fn stops_skip(self) -> impl Act<W> {
        lead::Lead::<_, 1>::new((skip::StopSkips, self))
    }

    /// Marks the task that this act is as one that save files leave out, such as a sound or a menu.
    /// A snapshot copies it all the same.
    #[inline]
    fn transient(self) -> impl Act<W> {
        transient::Transient(self)
    }
}

impl<W: 'static, A: Act<W>> ActExt<W> for A {}
