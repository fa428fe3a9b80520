//! Waiting for another task.

use crate::act::{Act, Cx, Persist, Persisted, Step};
use crate::compose::{Source, then};
use crate::error::Outcome;
use crate::id::TaskId;

/// Is done at the instant that a task ends, in whatever way, or at once if it is already gone.
///
/// Joining does not handle the task's failure: `tick` still returns it.
///
/// ```
/// use cuetree::prelude::*;
///
/// let (mut scheduler, mut seen) = (Scheduler::new(), None);
/// let walk = scheduler.spawn(wait(Duration::from_secs(9)));
/// scheduler.spawn(join(walk).then(|&outcome| call(move |seen: &mut Option<Outcome>| *seen = outcome)));
/// scheduler.tick(&mut seen, Duration::ZERO)?;
///
/// scheduler.cancel(walk, &mut seen);
/// scheduler.tick(&mut seen, Duration::ZERO)?;
/// assert_eq!(seen, Some(Outcome::Cancelled));
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn join(task: TaskId) -> Join {
    Join { task, outcome: None }
}

/// The act that [`join`] gives.
#[derive(Clone, Copy, Debug)]
#[must_use = "an act does nothing until it is spawned"]
pub struct Join {
    task: TaskId,
    outcome: Option<Outcome>,
}

impl Join {
    /// Goes on with an act built from how the task ended, or from `None` if it was already gone.
    pub fn then<W, A: Act<W>>(self, build: impl FnOnce(&Option<Outcome>) -> A + Clone + 'static) -> impl Act<W> {
        then(self, build)
    }
}

impl<W> Act<W> for Join {
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.outcome = cx.joined();
        if cx.is_alive(self.task) { cx.suspend_on_task(self.task) } else { Step::Done }
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("join")?;
        place.number(&mut self.task.0)
    }
}

impl Source for Join {
    type Value = Option<Outcome>;

    fn value(&self) -> Option<&Self::Value> {
        Some(&self.outcome)
    }

    fn persist_value(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.one_of(&[None, Some(Outcome::Done), Some(Outcome::Failed), Some(Outcome::Cancelled)], &mut self.outcome)
    }
}
