//! Sleeping between ticks, for programs that have no frames.

use std::time::{Duration, Instant};

use super::Scheduler;

/// Programs without a frame loop.
impl<W: 'static> Scheduler<W> {
    /// Blocks until the next tick has something to do, and gives the time to tick.
    ///
    /// It wakes for a [`Sender`](crate::Sender), a resource, a future's waker and the next timer. While
    /// an act is busy or counts ticks, it also wakes after `frame`. With no tasks it returns at once;
    /// with tasks that nothing ever wakes, never.
    ///
    /// While no act is busy or counts ticks, the scheduler's clock runs on in the sleep, so a wait that
    /// a message starts counts from its arrival. The time given is the part of the sleep that is not
    /// yet on the clock. The time that ticks take is not counted: to keep to the wall clock, tick by
    /// `start.elapsed().saturating_sub(scheduler.now())` instead.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// let (mut scheduler, mut order) = (Scheduler::new(), 0);
    /// scheduler.spawn(wait_event::<u32>().then(|&n| call(move |order: &mut u32| *order = n)));
    /// let sender = scheduler.sender::<u32>();
    /// std::thread::spawn(move || sender.send(66));
    ///
    /// while !scheduler.is_empty() {
    ///     let dt = scheduler.wait_for_work(Duration::from_millis(16));
    ///     scheduler.tick(&mut order, dt)?;
    /// }
    /// assert_eq!(order, 66);
    /// # Ok::<(), TickError>(())
    /// ```
    ///
    /// WebAssembly cannot block, so there it returns at once with the time that it would have waited. To
    /// keep to real time there, use [`idle_time`](Self::idle_time) with the host's own timer.
    pub fn wait_for_work(&mut self, frame: Duration) -> Duration {
        let limit = if self.is_empty() { Some(Duration::ZERO) } else { self.idle_time(frame) };
        if cfg!(target_family = "wasm") {
            return limit.unwrap_or(frame);
        }
        let start = Instant::now();
        let mut waited = Duration::ZERO;
        while limit.is_none_or(|limit| waited < limit) && !self.rt.has_work_now() {
            self.rt.mailbox.sleep(limit.map(|limit| limit - waited), || self.rt.ports.has_messages());
            waited = start.elapsed();
        }
        if self.rt.needs_ticks() {
            return waited;
        }
        // A tick takes in the outside at its first instant. A deadline is left for the tick to reach.
        let idle = limit.map_or(waited, |limit| waited.min(limit.saturating_sub(Duration::from_nanos(1))));
        self.rt.pass_idle_time(idle);
        waited - idle
    }

    /// How long the next tick can be put off, unless something comes from outside. `None` if only
    /// that can give it work.
    ///
    /// It is at most `frame` while an act is busy or counts ticks. A timer that is more than 17 s away
    /// is reached in steps of up to that length. A tick delivers posts at its first instant, so when
    /// input ends a long wait, tick the time that has passed first, and then post.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// let (mut scheduler, frame) = (Scheduler::new(), Duration::from_millis(16));
    /// scheduler.spawn(wait(Duration::from_secs(5)));
    /// scheduler.tick(&mut (), Duration::from_secs(2))?;
    /// assert_eq!(scheduler.idle_time(frame), Some(Duration::from_secs(3)));
    /// # Ok::<(), TickError>(())
    /// ```
    pub fn idle_time(&mut self, frame: Duration) -> Option<Duration> {
        let has_skips =
            !self.later_skips.is_empty() || self.rt.unblocked_skips().iter().any(|skip| self.can_any_move(&skip.1));
        if has_skips || self.rt.has_work_now() || !self.rt.errors.is_empty() {
            return Some(Duration::ZERO);
        }
        let timer = self.rt.time_to_deadline().map(Duration::from_nanos);
        timer.into_iter().chain(self.rt.needs_ticks().then_some(frame)).min()
    }
}
