//! Acting on what a task said. The commonest answers have copies of their own, in which the rest folds away.

use super::{Step, Suspension};
use crate::error::Outcome;
use crate::runtime::{Cause, Runtime};
use crate::store::{Manner, StrandId};

impl Runtime {
    /// `strand` is the task's root after the call. Says whether it has ended.
    #[inline(always)]
    pub(crate) fn take_answer(&mut self, position: usize, strand: StrandId, step: Step) -> bool {
        let task = self.tasks[position];
        let rests_again = || strand == task.strand && task.is_at_rest() && !strand.is_none();
        match step {
            Step::Done if strand == task.strand && !self.requests.is_pending() => self.finish_done(position),
            Step::Continue => self.answer_apart(position, strand, || (Step::Continue, false)),
            Step::Suspended(Suspension(Cause::Branches { busy: false, .. })) if rests_again() => false,
            Step::Suspended(Suspension(Cause::Ticks(count))) if rests_again() => {
                self.rest_again(position, strand, move || Cause::Ticks(count))
            }
            Step::Suspended(Suspension(Cause::Ticks(count))) => {
                self.answer_apart(position, strand, move || (Step::on(Cause::Ticks(count)), false))
            }
            Step::Suspended(Suspension(Cause::Sleep { nanos, clock, manner: Manner::Plain })) if rests_again() => {
                self.rest_again(position, strand, move || Cause::Sleep { nanos, clock, manner: Manner::Plain })
            }
            step => {
                let interrupted = self.requests.is_pending();
                self.answer_apart(position, strand, || (step, interrupted))
            }
        }
    }

    #[inline(never)]
    fn finish_done(&mut self, position: usize) -> bool {
        self.finish(position, Outcome::Done);
        true
    }

    /// For a task that went from one wait to the next, which leaves its flags as they are.
    #[inline(never)]
    fn rest_again(&mut self, position: usize, strand: StrandId, cause: impl FnOnce() -> Cause) -> bool {
        self.end_wait(strand);
        self.arm(position, strand, cause());
        false
    }

    #[inline(never)]
    fn answer_apart(&mut self, position: usize, mut strand: StrandId, answer: impl FnOnce() -> (Step, bool)) -> bool {
        let (step, interrupted) = answer();
        let rest = self.rest(position, &mut strand, step, interrupted);
        self.settle(position, strand, rest)
    }
}
