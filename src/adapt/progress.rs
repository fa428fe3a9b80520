//! Weights, and progress pushed into the world.

use crate::act::{Act, Cx, Fork, Progress, Step, Walk};

#[derive(Clone)]
pub(super) struct Weighted<A> {
    act: A,
    weight: f64,
}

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
}

#[derive(Clone)]
pub(super) struct Reporting<A: 'static, F> {
    /// A fork, so that the reports of each tick do not call an act that waits.
    act: Fork<(A,)>,
    report: F,
    reported: Option<f32>,
    /// The tick of the last look. A look walks the whole act, so there is only one a tick.
    frame: u64,
}

impl<A, F> Reporting<A, F> {
    pub(super) fn new(act: A, report: F) -> Self {
        Self { act: Fork::new((act,)), report, reported: None, frame: 0 }
    }
}

impl<W, A: Act<W>, F: FnMut(&mut W, f32) + Clone + 'static> Act<W> for Reporting<A, F> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let step = self.act.run(world, cx, |_, result| Some(result));
        let frame = cx.rt.line.frame;
        let reading = match step {
            Step::Done => Some(1.0),
            Step::Failed(_) => None,
            _ if step.is_yield() || std::mem::replace(&mut self.frame, frame) == frame => None,
            _ => Some(self.walk(&mut Walk::within(cx)).reading()),
        };
        if let Some(reading) = reading.filter(|_| reading > self.reported) {
            self.reported = Some(reading);
            (self.report)(world, reading);
        }
        step.and_each_tick()
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.act.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.act.walk(walk).sum()
    }
}
