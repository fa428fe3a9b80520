//! Cleanup that runs however an act ends.

use crate::act::{Act, Cx, Persist, Persisted, Progress, Slot, Step, Walk, clone_in_place};
use crate::error::Outcome;

pub(super) struct Finally<A, F> {
    act: Slot<A>,
    cleanup: Option<F>,
}
clone_in_place!([A: Clone, F: Clone] Finally<A, F> { act, cleanup });

impl<A, F> Finally<A, F> {
    #[inline]
    pub(super) fn new(act: A, cleanup: F) -> Self {
        Self { act: Slot::new(act), cleanup: Some(cleanup) }
    }
}

impl<W, A: Act<W>, F: FnOnce(&mut W, Outcome, &mut Cx<'_, W>) + Clone + 'static> Act<W> for Finally<A, F> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let step = self.act.run(world, cx);
        if let Some(outcome) = step.outcome()
            && let Some(cleanup) = self.cleanup.take()
        {
            cleanup(world, outcome, cx);
        }
        step
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.act.cancel(world, cx);
        if let Some(cleanup) = self.cleanup.take() {
            cleanup(world, if cx.has_panicked() { Outcome::Failed } else { Outcome::Cancelled }, cx);
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.act.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.wrapper("finally")?;
        self.cleanup.take_if(|_| place.is_handing_over());
        self.act.persist(place)
    }
}
