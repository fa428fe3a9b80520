//! How long a scheduler has nothing to do.

use std::time::Duration;

use super::Runtime;
use crate::store::IndexSet;
use crate::time::nanos;

impl Runtime {
    /// Whether a tick of no length would move something on.
    pub(crate) fn has_work_now(&self) -> bool {
        let line = &self.line;
        let has_tasks = !line.due.is_empty() || !line.fresh.is_empty() || !line.recalled.is_empty();
        let has_messages = self.bus.front().is_some() || !line.replay.is_empty() || self.ports.has_messages();
        has_tasks
            || has_messages
            || self.requests.is_pending()
            || self.watches.has_letters()
            || !self.strands.first(line.released).is_none()
    }

    /// Whether an act is to be called in every tick, counts ticks, or waits for a turn in a bucket.
    pub(crate) fn needs_ticks(&self) -> bool {
        !self.line.busy.is_empty() || self.line.tick_waits > 0 || self.has_queued_turns()
    }

    /// Moves the clock on between ticks. No act may need ticks, and no deadline may fall in `time`.
    pub(crate) fn pass_idle_time(&mut self, time: Duration) {
        let clock = &mut self.line.clock;
        clock.now = clock.now.saturating_add(nanos(time));
        clock.end = clock.now;
    }

    /// Nanoseconds from now in which no timer fires and no timed pause ends, unless there are none.
    pub(crate) fn time_to_deadline(&mut self) -> Option<u64> {
        let deadline = self.next_deadline(u64::MAX).into_iter().chain(self.line.timers.soonest_filed(&self.strands));
        Some(deadline.min()?.saturating_sub(self.line.clock.now))
    }
}
