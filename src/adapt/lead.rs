//! One act that leads, and something beside it that can cut it short.

use std::time::Duration;

use crate::act::{Act, Acts, Children, Cx, Ends, Fork, Persist, Persisted, Progress, Step, Walk, clone_in_place};
use crate::error::Fault;
use crate::time::nanos;

/// Runs its children side by side, and ends when child `LEAD` does or any fails.
pub(super) struct Lead<C: Children, const LEAD: usize>(Fork<C>);
clone_in_place!([C: Children, const LEAD: usize] Lead<C, LEAD> { 0 });

impl<C: Children, const LEAD: usize> Lead<C, LEAD> {
    #[inline]
    pub(super) fn new(children: C) -> Self {
        Self(Fork::new(children))
    }

    pub(super) fn children_mut(&mut self) -> &mut C {
        self.0.children_mut()
    }
}

impl<W, C: Acts<W>, const LEAD: usize> Act<W> for Lead<C, LEAD> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0.run(world, cx, |index, result| (index == LEAD || result.is_err()).then_some(result))
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        walk.ends(Ends::With(LEAD));
        let counted = |(index, child): (usize, Progress)| if index == LEAD { child } else { Progress::WEIGHTLESS };
        self.0.walk(walk).enumerate().map(counted).sum()
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("lead")?;
        self.0.persist(place)
    }
}

#[inline]
pub(super) fn timeout<W>(act: impl Act<W>, limit: Duration) -> impl Act<W> {
    Lead::<_, 0>::new((act, Deadline { limit, is_set: false }))
}

#[derive(Clone)]
struct Deadline {
    limit: Duration,
    is_set: bool,
}

impl<W> Act<W> for Deadline {
    #[inline]
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        match std::mem::replace(&mut self.is_set, true) {
            true => cx.fail(Fault::TimedOut(self.limit)),
            false => cx.sleep_last(self.limit),
        }
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("timeout")?;
        place.length(nanos(self.limit))?;
        place.number(&mut self.is_set)
    }
}

pub(super) struct Guard<A: Clone + 'static, F> {
    /// A fork, so that the look of each tick does not call an act that waits.
    act: Lead<(A,), 0>,
    condition: F,
}
clone_in_place!([A: Clone, F: Clone] Guard<A, F> { act, condition });

impl<A: Clone, F> Guard<A, F> {
    #[inline]
    pub(super) fn new(act: A, condition: F) -> Self {
        Self { act: Lead::new((act,)), condition }
    }
}

impl<W, A: Act<W>, F: Fn(&W) -> bool + Clone + 'static> Act<W> for Guard<A, F> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if cx.rt.is_visiting() || (self.condition)(world) {
            cx.rt.note_onlooker();
            return self.act.run(world, cx).and_each_tick();
        }
        self.act.cancel(world, cx);
        Step::Done
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.act.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        walk.looks_at_condition();
        self.act.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("guard")?;
        self.act.persist(place)
    }
}
