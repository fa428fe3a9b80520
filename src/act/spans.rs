//! The start and the end of a named step, for the live tree and the trace.
//!
//! Names are taken as they are stored, because even finding their text would show in a profile.

use super::Cx;
use crate::error::Outcome;

/// When a step began, on the scheduler's clock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Began(u64);

impl Began {
    pub(crate) const NOT_YET: Self = Self(u64::MAX);

    /// Notes the step's start, if this is its first call.
    #[inline(always)]
    pub(crate) fn mark<W>(&mut self, name: &impl AsRef<str>, cx: &mut Cx<'_, W>) {
        if *self == Self::NOT_YET {
            self.0 = cx.rt.scheduler_now().min(Self::NOT_YET.0 - 1);
            cx.trace_begin(name);
        }
    }

    pub(crate) fn instant(self) -> Option<u64> {
        (self != Self::NOT_YET).then_some(self.0)
    }
}

impl<W> Cx<'_, W> {
    /// The strand gets an entry, by which the trace tells its steps from those beside it.
    #[inline(always)]
    pub(crate) fn trace_begin(&mut self, name: &impl AsRef<str>) {
        if self.rt.is_tracing() {
            self.strand = self.rt.trace_step_begin(self.position, self.strand, name);
        }
    }

    #[inline(always)]
    pub(crate) fn trace_cancel(&mut self, name: &impl AsRef<str>) {
        self.trace_end(name, if self.has_panicked() { Outcome::Failed } else { Outcome::Cancelled });
    }

    #[inline(always)]
    pub(crate) fn trace_end(&mut self, name: &impl AsRef<str>, outcome: impl Into<Option<Outcome>>) {
        if self.rt.is_tracing() {
            self.rt.trace_step_end(self.position, self.strand, name, outcome.into());
        }
    }
}
