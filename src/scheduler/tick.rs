//! One tick: calling the tasks that the runtime says are due, pass by pass.

use std::time::Duration;

use super::Scheduler;
use super::addressed::warm_addressees;
use super::pass::TOO_MANY_TO_CACHE;
use crate::error::TickError;
use crate::store::IndexSet;

impl<W: 'static> Scheduler<W> {
    /// Runs everything that happens from now until `dt` later, each thing at its own instant.
    ///
    /// # Errors
    ///
    /// Every failure that nothing handled. The tick has finished for all other tasks.
    ///
    /// # Panics
    ///
    /// If an act does. Its task is cleaned up and gone, the tick has finished for the others, and the
    /// scheduler stays usable. The next tick returns this one's failures.
    pub fn tick(&mut self, world: &mut W, dt: Duration) -> Result<(), TickError> {
        if self.requests.is_pending() || !self.later_skips.is_empty() {
            self.serve(world, None);
            self.skip_later_ones(world);
        }
        if !self.rt.ports.is_empty() {
            self.rt.ports.take_in(&mut self.rt.bus, self.rt.line.clock.ticks);
        }
        if self.rt.has_addresses() && self.rt.tasks.len() >= TOO_MANY_TO_CACHE {
            warm_addressees(&self.pools, &self.rt);
        }
        self.rt.begin_tick(dt);
        loop {
            self.play_instant(world);
            if !self.rt.next_instant() {
                break;
            }
        }
        self.rt.end_tick();
        self.rt.tidy();
        self.report()
    }

    /// Runs the pass that is prepared and all that follow at this instant. Says `false` if the skip
    /// that is going on ended on the way. Outside a skip, it may go on to later instants of the tick.
    #[inline]
    pub(super) fn play_instant(&mut self, world: &mut W) -> bool {
        loop {
            if self.rt.has_waiting_skips() {
                self.resume_skips(None, world);
            }
            if self.requests.is_pending() && !self.serve(world, None) {
                return false;
            }
            loop {
                if !self.rt.line.due.is_empty() {
                    self.call_due(world);
                } else if !self.call_singly(world) {
                    break;
                }
                if self.requests.is_pending() {
                    let caller = Some(self.rt.line.passed - 1);
                    if !self.serve(world, caller) {
                        return false;
                    }
                    if self.rt.has_waiting_skips() {
                        self.resume_skips(caller, world);
                    }
                }
            }
            if !self.rt.next_pass() {
                return true;
            }
        }
    }

    #[inline]
    pub(crate) fn pass_on_panic(&mut self) {
        if let Some(panic) = self.rt.panic.take() {
            std::panic::resume_unwind(panic);
        }
    }

    #[inline]
    pub(super) fn report(&mut self) -> Result<(), TickError> {
        self.pass_on_panic();
        if self.rt.errors.is_empty() { Ok(()) } else { Err(TickError(std::mem::take(&mut self.rt.errors))) }
    }
}
