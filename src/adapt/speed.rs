//! A subtree with a clock of its own.

use crate::act::{Act, Cx, Persist, Persisted, Progress, Step, Walk, clone_in_place};
use crate::runtime::ClockId;
use crate::time::Speed;

pub(super) struct AtSpeed<A> {
    act: A,
    speed: Speed,
    clock: Option<ClockId>,
}
clone_in_place!([A: Clone] AtSpeed<A> { act, speed, clock });

impl<A> AtSpeed<A> {
    pub(super) fn new(act: A, speed: Speed) -> Self {
        Self { act, speed, clock: None }
    }

    fn on_own_clock<W, T>(&mut self, cx: &mut Cx<'_, W>, inside: impl FnOnce(&mut A, &mut Cx<'_, W>) -> T) -> T {
        let outer = cx.scope;
        cx.scope.clock = *self.clock.get_or_insert_with(|| cx.rt.open_clock(cx.position, outer.clock, self.speed));
        cx.scope.span = cx.rt.local_span(cx.position, cx.scope.clock);
        let result = inside(&mut self.act, cx);
        cx.scope = outer;
        result
    }

    fn close<W>(&mut self, cx: &mut Cx<'_, W>) {
        if let Some(clock) = self.clock.take() {
            // An alarm may still be set on it.
            cx.rt.end_wait(cx.strand);
            cx.rt.close_clock(clock);
        }
    }
}

impl<W, A: Act<W>> Act<W> for AtSpeed<A> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let step = self.on_own_clock(cx, |act, cx| act.run(world, cx));
        if step.outcome().is_some() {
            self.close(cx);
        }
        step
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.on_own_clock(cx, |act, cx| cx.stop(|cx| act.cancel(world, cx)));
        self.close(cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        walk.opened.iter_mut().for_each(|opened| opened.clocks.extend(self.clock));
        let outer = walk.clock;
        walk.clock = self.clock.unwrap_or(outer);
        let progress = self.act.walk(walk);
        walk.clock = outer;
        progress
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.wrapper("at_speed")?;
        if place.transfers() {
            let own = self.clock.and_then(|clock| place.rt.subtree_clock(clock));
            if let Some(saved) = place.registered(own.as_ref())? {
                self.clock = Some(place.rt.reopen_clock(saved, place.tip.clock));
            }
            place.tip.clock = self.clock.unwrap_or(place.tip.clock);
            if let Some(handover) = &mut place.handover {
                handover.clocks.extend(self.clock.take());
            }
        }
        self.act.persist(place)
    }
}
