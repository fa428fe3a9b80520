//! One after another.

use std::time::Duration;

use crate::act::{
    Act, Acts, Children, Cx, IntoChildren, Persist, Persisted, Progress, Stage, Step, Walk, clone_in_place,
};
use crate::leaf::{Wait, wait};

/// Runs the children of a tuple, an array or a `Vec` in order, each the moment the one before is done.
///
/// It fails as soon as a child does. Cancelling it cancels the child that is running. With no
/// children, it is done at once.
///
/// ```
/// use cuetree::prelude::*;
///
/// let say = |line| call(move |lines: &mut Vec<&str>| lines.push(line));
/// let (mut scheduler, mut lines) = (Scheduler::new(), Vec::new());
/// scheduler.spawn(seq((say("knock"), say("knock"), wait_ticks(1), say("who's there?"))));
/// scheduler.tick(&mut lines, Duration::ZERO)?;
/// assert_eq!(lines, ["knock", "knock"]);
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn seq<C: Children>(children: impl IntoChildren<C>) -> Seq<C> {
    Seq { children: children.into_children(), current: C::index(0), stage: Stage::New }
}

/// The act that [`seq`] gives.
#[derive(Debug)]
#[must_use = "an act does nothing until it is spawned"]
pub struct Seq<C: Children> {
    children: C,
    current: C::Index,
    stage: Stage,
}
clone_in_place!([C: Children] Seq<C> { current, stage; children });

impl<W, C: Acts<W>> Act<W> for Seq<C> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        while self.current.into() < self.children.count() {
            match self.stage.run(cx, |cx| self.children.run_at(self.current.into(), world, cx)) {
                Step::Done => (self.current, self.stage) = (C::index(self.current.into() + 1), Stage::New),
                Step::Continue => return Step::Continue,
                step => return step,
            }
        }
        Step::Done
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.stage.cancel(cx, |cx| self.children.cancel_at(self.current.into(), world, cx));
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        let stage = |index: usize| match index.cmp(&self.current.into()) {
            std::cmp::Ordering::Less => Stage::Ended,
            std::cmp::Ordering::Equal => self.stage,
            std::cmp::Ordering::Greater => Stage::New,
        };
        (0..self.children.count()).map(|index| stage(index).walk(walk, |walk| self.children.walk_at(index, walk))).sum()
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        let (count, mut current) = (self.children.count(), self.current.into());
        let result = place
            .sequence(count, &mut current, &mut self.stage, &mut |index, place| self.children.persist_at(index, place));
        self.current = C::index(current);
        result
    }
}

/// An act that starts after a delay.
pub(super) type Delayed<A> = Seq<(Delay, A)>;

pub(super) fn delayed<A: Clone + 'static>(delay: Duration, act: A) -> Delayed<A> {
    seq((Delay(wait(delay)), act))
}

impl<A: Clone + 'static> Delayed<A> {
    pub(super) fn delay(&self) -> Duration {
        self.children.0.0.duration()
    }
}

/// A wait that does not count towards progress.
#[derive(Clone, Debug)]
pub struct Delay(Wait);

impl<W> Act<W> for Delay {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0.run(world, cx)
    }

    fn walk(&self, _: &mut Walk<'_, W>) -> Progress {
        Progress::WEIGHTLESS
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        Act::<W>::persist(&mut self.0, place)
    }
}
