//! Recording what the tasks do.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Scheduler;
use super::pass::call_unusual;
use crate::act::StepState;
use crate::runtime::{Book, Flags};
use crate::store::IndexSet;
use crate::trace::Trace;

/// Tracing.
impl<W: 'static> Scheduler<W> {
    /// Starts to record tasks, named steps and waits as spans on this scheduler's clock, with an arrow
    /// from each cause to what it woke. An earlier recording is dropped. See [`Trace`] for an example.
    ///
    /// Only the latest `events` are kept, of about 120 bytes each. Recording changes nothing that acts do.
    ///
    /// # Panics
    ///
    /// If `events` is zero.
    pub fn start_trace(&mut self, events: usize) {
        self.rt.start_recording(events);
        self.trace_running_tasks();
    }

    /// Takes what `Runtime::break_recording` gave.
    pub(crate) fn resume_trace(&mut self, book: Option<Book>) {
        if let Some(book) = book {
            self.rt.resume_recording(book);
            self.trace_running_tasks();
        }
    }

    fn trace_running_tasks(&mut self) {
        for position in self.positions() {
            if self.rt.tasks[position].flags.has(Flags::STARTED) {
                let steps = self.survey(position).0.steps.into_iter().filter(|step| step.state == StepState::Running);
                self.rt.trace_running(
                    position,
                    steps.map(|step| (step.name, step.strand, step.began.instant().is_none())),
                );
            }
        }
    }

    /// What has been recorded, with what is still running cut off at this instant. Recording goes on.
    pub fn trace(&self) -> Trace {
        self.rt.recorded()
    }

    /// Stops recording, and gives the trace.
    pub fn stop_trace(&mut self) -> Trace {
        let trace = self.trace();
        self.rt.stop_recording();
        trace
    }

    /// As `call_due`, with no short cuts.
    #[cold]
    #[inline(never)]
    pub(super) fn call_due_traced(&mut self, world: &mut W) {
        let Self { pools, rt, requests, .. } = self;
        while let Some(position) = rt.line.due.first_from(0) {
            let errors = rt.errors.len();
            rt.line.passed = position + 1;
            rt.trace_before_call(position);
            let called = catch_unwind(AssertUnwindSafe(|| call_unusual(pools, world, rt, requests, position)));
            rt.line.due.remove(position);
            if let Err(panic) = called {
                rt.unwound(position, panic);
            }
            rt.trace_after_call(position, errors);
            if requests.is_pending() {
                return;
            }
        }
    }
}
