//! Clocks and timers. Time is whole nanoseconds in a `u64`, and arithmetic saturates.

mod speed;
mod timers;
mod wall;
mod wheel;

use std::time::Duration;

pub(crate) use speed::LocalClock;
pub use speed::Speed;
pub(crate) use timers::Timers;
pub(crate) use wall::Instant;
pub use wall::set_wall_clock;
pub(crate) use wheel::Wheel;

#[inline]
pub(crate) fn nanos(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}

/// Where the scheduler stands in time.
#[derive(Clone, Copy, Debug, Default)]
// `now` and `end` are apart so that they are not read as one, which stalls on the stores to each.
#[repr(C)]
pub(crate) struct Clock {
    /// The instant being run.
    pub(crate) now: u64,
    /// Ticks begun.
    pub(crate) ticks: u64,
    /// The last instant of this tick; between ticks, `now`.
    pub(crate) end: u64,
}

impl Clock {
    #[inline]
    pub(crate) fn begin_tick(&mut self, dt: Duration) {
        self.ticks += 1;
        self.end = self.now.saturating_add(nanos(dt));
    }
}
