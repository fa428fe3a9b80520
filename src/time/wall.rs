//! The wall clock, which the standard library does not have in a browser.

use std::time::Duration;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) use std::time::Instant;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) use browser::Instant;

/// Gives time buckets a clock on `wasm32-unknown-unknown`. `now` counts from any fixed moment.
///
/// Until it is called there, each look at the clock counts as 25 µs, so a budget still runs out. On other
/// targets it does nothing, and so needs no `cfg`.
pub fn set_wall_clock(now: fn() -> Duration) {
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    browser::CLOCK.set(now);
    let _ = now;
}

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod browser {
    use std::cell::Cell;
    use std::time::Duration;

    thread_local! {
        pub(super) static CLOCK: Cell<fn() -> Duration> = const { Cell::new(count_looks) };
        static LOOKED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    }

    fn count_looks() -> Duration {
        LOOKED.replace(LOOKED.get() + Duration::from_micros(25))
    }

    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Instant(Duration);

    impl Instant {
        pub(crate) fn now() -> Self {
            Self(CLOCK.get()())
        }

        pub(crate) fn elapsed(&self) -> Duration {
            Self::now().0.saturating_sub(self.0)
        }
    }
}
