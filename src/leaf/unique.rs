//! Admitting a leaf that cannot be cloned.

use crate::act::persist::note_loss;
use crate::act::{Act, Cx, IntoStep, Persist, Persisted, Progress, Step, Walk, of_closure};
use crate::error::Fault;
use crate::runtime::records::Trouble;

/// What [`unique`] takes: a closure of the kind that is an act, a `call`, `call_cx`, `try_call`,
/// `load` or `script`, none of which then has to be `Clone`.
#[diagnostic::on_unimplemented(
    message = "`unique` takes a closure, a `call`, a `load` or a `script`, not `{Self}`",
    note = "put `unique` around the leaf that cannot be cloned, not around the tree"
)]
pub trait Leaf<W>: 'static {
    /// As [`Act::run`].
    fn step(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step;

    /// As [`Act::cancel`].
    fn stop(&mut self, _: &mut W, _: &mut Cx<'_, W>) {}

    /// As [`Act::walk`].
    fn look(&self, _: &mut Walk<'_, W>) -> Progress {
        Progress::UNSTARTED
    }
}

impl<W, R: IntoStep, F: FnMut(&mut W, &mut Cx<'_, W>) -> R + 'static> Leaf<W> for F {
    #[inline]
    fn step(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        of_closure(self, world, cx)
    }
}

/// Makes an act of a leaf that owns something which cannot be cloned, such as a [`Resolver`](crate::Resolver).
///
/// The leaf is dropped as soon as it ends or is cancelled. A copy of the act fails with
/// [`Fault::CopiedUnique`] when it is run. Each round of a loop is a copy, so in a loop build the
/// act inside [`with`](crate::with).
///
/// ```
/// use cuetree::prelude::*;
///
/// let (answer, resolver) = ResourceHandle::pending("answer");
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn(unique(call(|world: &mut u32| resolver.resolve(*world))));
/// scheduler.tick(&mut 42, Duration::ZERO)?;
/// assert_eq!(answer.get(), Some(&42));
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn unique<W>(leaf: impl Leaf<W>) -> impl Act<W> {
    Unique(Some(leaf))
}

struct Unique<L>(Option<L>);

impl<L> Clone for Unique<L> {
    fn clone(&self) -> Self {
        let why = "a `unique` act cannot be copied; make it `Clone`, or run it on a scheduler that is not rolled back";
        note_loss(|| self.0.is_some().then(|| Trouble::Refused(why.into())));
        Self(None)
    }
}

impl<W, L: Leaf<W>> Act<W> for Unique<L> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let Some(leaf) = &mut self.0 else { return cx.fail(Fault::CopiedUnique) };
        let step = leaf.step(world, cx);
        if step.outcome().is_some() {
            self.0 = None;
        }
        step
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        if let Some(mut leaf) = self.0.take() {
            leaf.stop(world, cx);
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.0.as_ref().map_or(Progress::UNSTARTED, |leaf| leaf.look(walk))
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("unique")?;
        place.audit(self)?;
        place.refuse("a `unique` act cannot be saved while it runs; put it in a `.transient()` task")
    }
}
