//! Side by side.

use std::fmt;
use std::time::Duration;

use super::seq::{Delayed, delayed};
use crate::act::{
    Act, Acts, BoxAct, Children, Cx, Ends, Fork, IntoChildren, Persist, Persisted, Progress, Step, Walk,
    clone_in_place, forward_to,
};
use crate::error::Fault;
use crate::store::IndexSet;

/// Runs the children of a tuple, an array or a `Vec` side by side, and is done when all are.
///
/// Children that are due at one instant are called in order; those that wait cost nothing. If one
/// fails, the others are cancelled, last to first, and so they are when the `para` is. With no
/// children, it is done at once.
///
/// ```
/// use cuetree::prelude::*;
///
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn(para([1, 3, 2].map(|seconds| wait(Duration::from_secs(seconds)))));
/// scheduler.tick(&mut (), Duration::from_secs(2))?;
/// assert!(!scheduler.is_empty());
/// scheduler.tick(&mut (), Duration::from_secs(1))?;
/// assert!(scheduler.is_empty());
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn para<C: Children>(children: impl IntoChildren<C>) -> Para<C> {
    Para(Fork::new(children.into_children()))
}

/// The act that [`para`] gives.
#[derive(Debug)]
#[must_use = "an act does nothing until it is spawned"]
pub struct Para<C: Children>(Fork<C>);
clone_in_place!([C: Children] Para<C> { 0 });

impl<W, C: Acts<W>> Act<W> for Para<C> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0.run(world, cx, |_, result| result.is_err().then_some(result))
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        walk.ends(Ends::WithAll);
        self.0.walk(walk).sum()
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("para")?;
        self.0.persist(place)
    }
}

/// Runs the children of a tuple, an array or a `Vec` side by side, and ends as the first to end does.
///
/// The others are then cancelled, last to first, and one that has not started never does. Of two
/// that would end together, the earlier child wins. With no children, it fails with
/// [`Fault::EmptyRace`].
///
/// ```
/// use cuetree::prelude::*;
///
/// #[derive(Clone)]
/// struct AnyKey;
///
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn(race((wait(Duration::from_secs(3)), wait_event::<AnyKey>())));
/// scheduler.post(AnyKey);
/// scheduler.tick(&mut (), Duration::ZERO)?;
/// assert!(scheduler.is_empty());
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn race<C: Children>(children: impl IntoChildren<C>) -> Race<C> {
    Race(Fork::new(children.into_children()))
}

/// The act that [`race`] gives.
#[derive(Debug)]
#[must_use = "an act does nothing until it is spawned"]
pub struct Race<C: Children>(Fork<C>);
clone_in_place!([C: Children] Race<C> { 0 });

impl<W, C: Acts<W>> Act<W> for Race<C> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if self.0.is_empty() {
            return cx.fail(Fault::EmptyRace);
        }
        self.0.run(world, cx, |_, result| Some(result))
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.0.walk(walk).fold(Progress::WEIGHTLESS, Progress::max)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("race")?;
        self.0.persist(place)
    }
}

/// A [`para`] in which each act starts `gap` after the one before it.
///
/// ```
/// use cuetree::prelude::*;
///
/// let light = |lamp| call(move |lit: &mut Vec<u32>| lit.push(lamp));
/// let (mut scheduler, mut lit) = (Scheduler::new(), Vec::new());
/// scheduler.spawn(stagger(Duration::from_millis(100), (0..5).map(light)));
/// scheduler.tick(&mut lit, Duration::from_millis(250))?;
/// assert_eq!(lit, [0, 1, 2]);
/// # Ok::<(), TickError>(())
/// ```
pub fn stagger<A: Clone + 'static>(gap: Duration, acts: impl IntoIterator<Item = A>) -> Para<Vec<Delayed<A>>> {
    para((0..).zip(acts).map(|(before, act)| delayed(gap.saturating_mul(before), act)).collect::<Vec<_>>())
}

/// Starts a [`Timeline`] that has nothing on it.
pub fn timeline<W>() -> Timeline<W> {
    Timeline(para(Vec::new()))
}

/// A [`para`] whose acts start at given offsets from its own start. Ties go in the order added.
///
/// ```
/// use cuetree::prelude::*;
///
/// let cue = |name| call(move |cues: &mut Vec<&str>| cues.push(name));
/// let storm = timeline().at(Duration::from_millis(900), cue("thunder")).at(Duration::ZERO, cue("flash"));
///
/// let (mut scheduler, mut cues) = (Scheduler::new(), Vec::new());
/// scheduler.spawn(storm);
/// scheduler.tick(&mut cues, Duration::from_secs(1))?;
/// assert_eq!(cues, ["flash", "thunder"]);
/// # Ok::<(), TickError>(())
/// ```
#[must_use = "an act does nothing until it is spawned"]
pub struct Timeline<W: 'static>(Para<Vec<Cue<W>>>);

struct Cue<W: 'static> {
    act: Delayed<BoxAct<W>>,
    /// How many were added before it. A changed offset can move a cue, which a save must not take for another.
    number: u32,
}
clone_in_place!([W] Cue<W> { act, number });

impl<W> Act<W> for Cue<W> {
    forward_to!(act);

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.tell_apart(self.number);
        self.act.persist(place)
    }
}

impl<W> Timeline<W> {
    /// Adds an act that starts at `offset`.
    pub fn at(mut self, offset: Duration, act: impl Act<W>) -> Self {
        // In order of offset, so that a tween which ends at an instant goes before one that starts then.
        let acts = self.0.0.children_mut();
        let cue = Cue { act: delayed(offset, BoxAct::new(act)), number: acts.len() as u32 };
        acts.insert(acts.partition_point(|earlier| earlier.act.delay() <= offset), cue);
        let last = acts.len() - 1;
        self.0.0.owed().insert(last);
        self
    }
}

clone_in_place!([W] Timeline<W> { 0 });

impl<W> fmt::Debug for Timeline<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline").field("acts", &self.0.0.len()).finish()
    }
}

impl<W> Act<W> for Timeline<W> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0.run(world, cx)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.0.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        Act::<W>::persist(&mut self.0, place)
    }
}
