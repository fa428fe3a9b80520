//! Running an act on one part of the world.

use std::marker::PhantomData;

use crate::act::{Act, BoxAct, Cx, Lift, Persist, Persisted, Progress, Step, Walk, clone_in_place, request_spawn};
use crate::id::TaskId;
use crate::runtime::{Requests, Terms};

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

impl<W: 'static, P: 'static, F: Fn(&mut W) -> &mut P + Clone + 'static> Lift<P> for Lifter<'_, W, F> {
    fn spawn(&self, act: BoxAct<P>, terms: Terms, requests: &Requests) -> TaskId {
        request_spawn(requests, self.outer, OnPart::new(act, self.part.clone()), terms)
    }
}

impl<P: 'static, A, F> OnPart<P, A, F> {
    #[inline]
    fn enter<W: 'static, T>(
        &mut self,
        world: &mut W,
        cx: &mut Cx<'_, W>,
        inside: impl FnOnce(&mut A, &mut P, &mut Cx<'_, P>) -> T,
    ) -> T
    where
        F: Fn(&mut W) -> &mut P + Clone + 'static,
    {
        let lifter = Lifter { part: &self.part, outer: cx.lift };
        let mut inner = cx.for_part(&lifter);
        let result = inside(&mut self.act, (self.part)(world), &mut inner);
        cx.strand = inner.strand;
        result
    }
}

impl<W: 'static, P: 'static, A: Act<P>, F: Fn(&mut W) -> &mut P + Clone + 'static> Act<W> for OnPart<P, A, F> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.enter(world, cx, A::run)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.enter(world, cx, A::cancel);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        walk.for_part(|walk| self.act.walk(walk))
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        self.act.persist(place)
    }
}
