//! A running graph's acts, which the live tree and the trace know by their names.

use std::rc::Rc;

use super::Shape;
use crate::act::{
    Act, Acts, Children, Cx, Persist, Persisted, Progress, Step, Walk, children_themselves, clone_in_place,
};
use crate::store::WideSet;

pub(super) struct Nodes<A> {
    pub(super) acts: Vec<A>,
    pub(super) shape: Rc<Shape>,
}
clone_in_place!([A: Clone] Nodes<A> { acts, shape });
children_themselves!([A] Nodes<A>);

impl<A: Clone + 'static> Children for Nodes<A> {
    type Set = WideSet;
    type Index = usize;

    #[inline]
    fn index(index: usize) -> usize {
        index
    }

    #[inline]
    fn count(&self) -> usize {
        self.acts.len()
    }
}

impl<A> Nodes<A> {
    #[cold]
    #[inline(never)]
    fn run_traced<W>(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>) -> Step
    where
        A: Act<W>,
    {
        let name = &self.shape.names.get(index);
        // A node is the outermost step on its strand, so it is new if no step is open there.
        if !cx.rt.has_traced_step(cx.position, cx.strand) {
            cx.trace_begin(name);
        }
        let step = self.acts[index].run(world, cx);
        step.outcome().inspect(|&outcome| cx.trace_end(name, outcome));
        step
    }
}

impl<W, A: Act<W>> Acts<W> for Nodes<A> {
    #[inline(always)]
    fn run_at(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if cx.rt.is_tracing() { self.run_traced(index, world, cx) } else { self.acts[index].run(world, cx) }
    }

    fn cancel_at(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>) {
        self.acts[index].cancel(world, cx);
        cx.trace_cancel(&self.shape.names.get(index));
    }

    fn walk_at(&self, index: usize, walk: &mut Walk<'_, W>) -> Progress {
        walk.named(self.shape.names.get(index), |walk| self.acts[index].walk(walk))
    }

    fn persist_at(&mut self, index: usize, place: &mut Persist<'_>) -> Persisted {
        match self.shape.names.get(index) {
            "" => self.acts[index].persist(place),
            name => place.named(name, |place| self.acts[index].persist(place)),
        }
    }
}
