//! Running an act on one part of the world.

use std::any::type_name;
use std::marker::PhantomData;

use crate::act::{Act, BoxAct, Cx, Lift, Persist, Persisted, Progress, Step, Walk, clone_in_place, request_spawn};
use crate::error::Error;
use crate::id::TaskId;
use crate::runtime::{Command, Requests, Terms};

pub(super) struct OnPart<P, A, F> {
    act: A,
    part: F,
    world: PhantomData<fn(&mut P)>,
}

impl<P, A, F> OnPart<P, A, F> {
    #[inline]
    pub(super) fn new(act: A, part: F) -> Self {
        Self { act, part, world: PhantomData }
    }
}

clone_in_place!([P, A: Clone, F: Clone] OnPart<P, A, F> { act, part, world });

struct Lifter<'a, W, F> {
    part: &'a F,
    outer: Option<&'a dyn Lift<W>>,
}

impl<W: 'static, P: 'static, F: Fn(&mut W) -> Option<&mut P> + Clone + 'static> Lift<P> for Lifter<'_, W, F> {
    fn spawn(&self, act: BoxAct<P>, terms: Terms, requests: &Requests) -> TaskId {
        request_spawn(requests, self.outer, OnPart::new(act, self.part.clone()), terms)
    }
}

impl<P: 'static, A, F> OnPart<P, A, F> {
    /// `None` if the part is gone.
    #[inline]
    fn enter<W: 'static, T>(
        &mut self,
        world: &mut W,
        cx: &mut Cx<'_, W>,
        inside: impl FnOnce(&mut A, &mut P, &mut Cx<'_, P>) -> T,
    ) -> Option<T>
    where
        F: Fn(&mut W) -> Option<&mut P> + Clone + 'static,
    {
        let part = (self.part)(world)?;
        let lifter = Lifter { part: &self.part, outer: cx.lift };
        let mut inner = cx.for_part(&lifter);
        let result = inside(&mut self.act, part, &mut inner);
        cx.strand = inner.strand;
        Some(result)
    }
}

/// The act cannot be cancelled, so only the end of its whole task can undo its waits.
#[cold]
fn abort<W>(cx: &Cx<'_, W>) -> Step {
    cx.requests.push_urgent(Command::Abort(cx.id()));
    Step::YIELD
}

impl<W: 'static, P: 'static, A: Act<P>, F: Fn(&mut W) -> Option<&mut P> + Clone + 'static> Act<W> for OnPart<P, A, F> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.enter(world, cx, A::run).unwrap_or_else(|| abort(cx))
    }

    /// It reports for `run` too, because the names around it are added to what a cancellation reports.
    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        if self.enter(world, cx, A::cancel).is_none() {
            let error = Error::new(format!("`{}` is gone, and an act on it had not ended", type_name::<P>()));
            cx.rt.errors.push(error.ending(cx.id()));
            let mut walk = Walk::within(cx);
            walk.opened = Some(Default::default());
            self.walk(&mut walk);
            let opened = walk.opened.unwrap_or_default();
            cx.rt.unclaim_below(cx.strand);
            cx.rt.end_wait(cx.strand);
            opened.close(cx.rt);
            let _ = abort(cx);
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        walk.for_part(|walk| self.act.walk(walk))
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        self.act.persist(place)
    }
}
