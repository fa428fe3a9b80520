//! Weights, and progress pushed into the world.

use super::lead::Lead;
use crate::act::{Act, Cx, Persist, Persisted, Progress, Step, Walk, clone_in_place};
use crate::store::Manner;

pub(super) struct Weighted<A> {
    act: A,
    weight: f64,
}
clone_in_place!([A: Clone] Weighted<A> { act, weight });

impl<A> Weighted<A> {
    pub(super) fn new(act: A, weight: f64) -> Self {
        assert!(weight.is_finite() && weight >= 0.0, "a weight must be finite and not negative, but is {weight}");
        Self { act, weight }
    }
}

impl<W, A: Act<W>> Act<W> for Weighted<A> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.act.run(world, cx)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.act.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.act.walk(walk).weighted(self.weight)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        self.act.persist(place)
    }
}

pub(super) struct Reporting<A: Clone + 'static, F> {
    act: Lead<(A, TickEnd), 0>,
    report: F,
    reported: Option<f32>,
}
clone_in_place!([A: Clone, F: Clone] Reporting<A, F> { act, report, reported });

/// Is called last in every tick. A look walks the whole act, so there is only one a tick.
#[derive(Clone, Copy, PartialEq)]
enum TickEnd {
    Ahead,
    Awaited,
    Reached,
}

impl<W> Act<W> for TickEnd {
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        cx.rt.note_onlooker();
        *self = if *self == Self::Awaited { Self::Reached } else { Self::Awaited };
        if *self == Self::Reached { Step::Continue } else { cx.timer(cx.dt(), Manner::Onlooking) }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        walk.pass_over();
        Progress::WEIGHTLESS
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("tick_end")?;
        place.one_of(&[Self::Ahead, Self::Awaited, Self::Reached], self)
    }
}

impl<A: Clone, F> Reporting<A, F> {
    pub(super) fn new(act: A, report: F) -> Self {
        Self { act: Lead::new((act, TickEnd::Ahead)), report, reported: None }
    }
}

impl<W, A: Act<W>, F: Fn(&mut W, f32) + Clone + 'static> Act<W> for Reporting<A, F> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let step = self.act.run(world, cx);
        let tick_end = &mut self.act.children_mut().1;
        let reading = match step {
            Step::Done => Some(1.0),
            Step::Continue | Step::Suspended(_) if *tick_end == TickEnd::Reached => {
                *tick_end = TickEnd::Ahead;
                Some(self.walk(&mut Walk::within(cx)).reading())
            }
            _ => None,
        };
        if let Some(reading) = reading.filter(|_| reading > self.reported) {
            self.reported = Some(reading);
            (self.report)(world, reading);
        }
        step
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.act.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.act.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        let mut reported = self.reported.map(f32::to_bits);
        place.step("report_progress")?;
        place.optional(&mut reported)?;
        self.reported = reported.map(f32::from_bits);
        self.act.persist(place)
    }
}
