//! Leaves that notice a skip.

use crate::act::{Act, Cx, Persist, Persisted, Progress, Step, Walk};
use crate::runtime::{Cause, Command, Skipped};
use crate::store::Manner;

/// Is done as soon as its task is being skipped.
#[derive(Clone)]
pub(super) struct UntilSkipped;

impl<W> Act<W> for UntilSkipped {
    #[inline]
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if cx.is_skipping() { Step::Done } else { Step::on(Cause::SkipSignal(Manner::Plain)) }
    }

    fn walk(&self, _: &mut Walk<'_, W>) -> Progress {
        Progress::WEIGHTLESS
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("on_skip")
    }
}

/// Ends every skip that reaches it or is waiting when it starts, and is never done.
#[derive(Clone)]
pub(super) struct StopSkips;

impl<W> Act<W> for StopSkips {
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if cx.is_skipping() {
            cx.requests.push(Command::EndSkip);
        } else {
            let task = cx.id();
            cx.rt.end_waiting_skips(Skipped::Stopped, |family| family.binary_search(&task).is_ok());
        }
        Step::on(Cause::SkipSignal(Manner::StopsSkip))
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("stops_skip")
    }
}
