//! Calling tasks that are due one at a time, with no pass prepared for each.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Scheduler;
use super::addressed::warm_addressees;
use super::pass::{TOO_MANY_TO_CACHE, WARMED_AT_ONCE, call_one, warm};
use crate::act::{Cx, Pools};
use crate::runtime::{Flags, Runtime};

impl<W: 'static> Scheduler<W> {
    /// While the next pass would be for one task, calls that: for a message addressed to it, to start it,
    /// or at a later instant of this tick for its timer. Says whether it called any. No task may be due.
    #[inline]
    pub(super) fn call_singly(&mut self, world: &mut W) -> bool {
        let is_crowded = self.rt.tasks.len() >= TOO_MANY_TO_CACHE;
        if self.rt.has_fresh() {
            self.call_each(world, |_, rt| rt.turn_to_fresh())
        } else if self.rt.has_addresses() {
            self.call_each(world, |pools, rt| {
                if is_crowded && rt.addresses().len().is_multiple_of(WARMED_AT_ONCE) {
                    warm_addressees(pools, rt);
                }
                rt.turn_to_addressee()
            })
        } else {
            self.rt.line.timers.has_sorted_by(self.rt.line.clock.end)
                && self.call_each(world, |pools, rt| {
                    if is_crowded && rt.line.timers.look_ahead(WARMED_AT_ONCE) {
                        warm(pools, rt, rt.line.timers.soonest().take(WARMED_AT_ONCE).filter_map(|id| rt.sleeper(id)));
                    }
                    rt.turn_to_timer()
                })
        }
    }

    /// Calls the tasks that `next` begins a pass for. Stops at a request or a panic.
    #[inline(never)]
    fn call_each(&mut self, world: &mut W, next: impl Fn(&Pools<W>, &mut Runtime) -> Option<usize>) -> bool {
        let Self { pools, rt, requests, .. } = self;
        if requests.is_pending() || rt.is_in_skip() || rt.is_tracing() {
            return false;
        }
        let mut has_called = false;
        let call = || {
            let mut cx = Cx::plain(rt, requests, 0);
            while let Some(position) = next(pools, cx.rt) {
                has_called = true;
                cx.scope.span.0 = cx.rt.line.clock.now;
                if !call_one(pools, world, &mut cx, position, Flags::NONE) {
                    return;
                }
            }
        };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(call)) {
            rt.unwound(rt.line.passed - 1, panic);
        }
        has_called
    }
}
