//! Leaves that wait for time, ticks or a condition.

use std::time::Duration;

use crate::act::{Act, Cx, Persist, Persisted, Progress, Step, Walk};
use crate::time::nanos;

/// Is done when `duration` has passed on the task's clock, at that very instant. Zero is done at once.
///
/// ```
/// use cuetree::prelude::*;
///
/// let (mut scheduler, mut rang) = (Scheduler::new(), None);
/// let ring = call_cx(|rang: &mut Option<Duration>, cx| *rang = Some(cx.now()));
/// scheduler.spawn(seq((wait(Duration::from_millis(5)), ring)));
/// scheduler.tick(&mut rang, Duration::from_millis(16))?;
/// assert_eq!(rang, Some(Duration::from_millis(5)));
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn wait(duration: Duration) -> Wait {
    Wait { length: nanos(duration), deadline: 0 }
}

/// The act that [`wait`] gives.
#[derive(Clone, Copy, Debug)]
#[must_use = "an act does nothing until it is spawned"]
pub struct Wait {
    length: u64,
    /// Zero until it starts.
    deadline: u64,
}

impl Wait {
    pub(crate) fn duration(&self) -> Duration {
        Duration::from_nanos(self.length)
    }
}

impl<W> Act<W> for Wait {
    #[inline]
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let now = cx.span().start;
        if self.deadline == 0 {
            self.deadline = now.saturating_add(self.length);
        }
        if now >= self.deadline { Step::Done } else { cx.sleep(Duration::from_nanos(self.deadline - now)) }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        match self.deadline {
            0 => Progress::UNSTARTED,
            deadline => {
                let left = deadline.saturating_sub(nanos(walk.now()));
                walk.has_waited(self.length.saturating_sub(left));
                Progress::of(self.length.saturating_sub(left) as f64, self.length as f64)
            }
        }
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("wait")?;
        place.span(self.length, &mut self.deadline)
    }
}

/// Is done at the first instant of the tick that is `count` ticks on. Zero is done at once.
#[inline]
pub fn wait_ticks(count: u32) -> WaitTicks {
    WaitTicks(count)
}

/// The act that [`wait_ticks`] gives.
#[derive(Clone, Copy, Debug)]
#[must_use = "an act does nothing until it is spawned"]
pub struct WaitTicks(u32);

impl<W> Act<W> for WaitTicks {
    #[inline]
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        match std::mem::take(&mut self.0) {
            0 => Step::Done,
            count => cx.sleep_ticks(count),
        }
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("wait_ticks")?;
        place.number(&mut self.0)
    }
}

/// Is done when `condition` holds. It looks when it starts, and then once a tick.
#[inline]
pub fn until<W>(condition: impl FnMut(&W) -> bool + Clone + 'static) -> impl Act<W> {
    Until(condition)
}

#[derive(Clone)]
struct Until<F>(F);

impl<W, F: FnMut(&W) -> bool + Clone + 'static> Act<W> for Until<F> {
    #[inline]
    fn run(&mut self, world: &mut W, _: &mut Cx<'_, W>) -> Step {
        if (self.0)(world) { Step::Done } else { Step::Continue }
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("until")?;
        place.closure::<F>("`save::until`")
    }
}
