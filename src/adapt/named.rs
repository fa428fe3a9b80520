//! Names for the paths in errors.

use std::fmt;
use std::marker::PhantomData;

use crate::act::{Act, Began, Cx, Persist, Persisted, Progress, Step, Walk, clone_in_place};
use crate::error::Outcome;
use crate::id::Name;

/// The act that [`named`](super::ActExt::named) gives.
#[must_use = "an act does nothing until it is spawned"]
pub struct Named<W, A> {
    act: A,
    name: Name,
    began: Began,
    world: PhantomData<fn(&mut W)>,
}

impl<W, A> Named<W, A> {
    pub(super) fn new(act: A, name: Name) -> Self {
        Self { act, name, began: Began::NOT_YET, world: PhantomData }
    }
}

clone_in_place!([W, A: Clone] Named<W, A> { act, name, began, world });

impl<W, A> fmt::Debug for Named<W, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Named").field(&self.name).finish_non_exhaustive()
    }
}

impl<W: 'static, A: Act<W>> Act<W> for Named<W, A> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.began.mark(&self.name, cx);
        match self.act.run(world, cx) {
            Step::Done => {
                cx.trace_end(&self.name, Outcome::Done);
                Step::Done
            }
            Step::Failed(error) => {
                cx.trace_end(&self.name, Outcome::Failed);
                Step::Failed(error.within(&self.name))
            }
            step => step,
        }
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        let before = cx.rt.errors.len();
        self.act.cancel(world, cx);
        cx.trace_cancel(&self.name);
        // A failure that a cancellation overtakes is reported from where it stands.
        cx.rt.errors[before..].iter_mut().for_each(|error| *error = error.clone().within(&self.name));
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        walk.named_since(&self.name, self.began, |walk| self.act.walk(walk))
    }

    crate::act::hear_through!(act);

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.named(&self.name, |place| self.act.persist(place))
    }
}
