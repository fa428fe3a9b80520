//! What an act says after each call.

use super::Cx;
use crate::error::{Error, Outcome};
use crate::runtime::Cause;

/// When an act is to be called next.
#[derive(Debug)]
#[must_use = "a step has no effect unless the act returns it"]
// A tag of its own is quicker to test than one folded into the cause's, and a wide one leaves no padding to
// copy (the script row).
#[repr(u64)]
pub enum Step {
    /// In the next tick.
    Continue,
    /// Never: it has finished.
    Done,
    /// Never: it has failed. [`Cx::fail`](super::Cx::fail) makes this from any error.
    Failed(Error),
    /// When its cause arrives. The methods of [`Cx`](super::Cx) make this.
    Suspended(Suspension),
}

/// What a suspended act waits for. It holds only for the call that made it, and a combinator
/// returns its child's unchanged.
#[derive(Debug)]
pub struct Suspension(pub(crate) Cause);

impl Step {
    /// Asks the scheduler to serve a request and then call again.
    pub(crate) const YIELD: Self = Self::on(Cause::Yield);

    #[inline]
    pub(crate) const fn on(cause: Cause) -> Self {
        Self::Suspended(Suspension(cause))
    }

    /// How the act ended, if it has.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        match self {
            Self::Done => Some(Outcome::Done),
            Self::Failed(_) => Some(Outcome::Failed),
            Self::Continue | Self::Suspended(_) => None,
        }
    }

    /// The same, but also called in every tick. `self` must come from a fork, which passes on only
    /// the calls that its children are due.
    #[inline]
    pub(crate) fn and_each_tick(self) -> Self {
        match self {
            Self::Suspended(Suspension(Cause::Branches { waiting, .. })) => {
                Self::on(Cause::Branches { busy: true, waiting })
            }
            other => other,
        }
    }
}

impl From<Result<(), Error>> for Step {
    #[inline]
    fn from(result: Result<(), Error>) -> Self {
        result.map_or_else(Self::Failed, |()| Self::Done)
    }
}

/// What a closure that is an act may return: [`Step`] or `Result<Step, Error>`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "an act returns `Step` or `Result<Step, cuetree::Error>`, not `{Self}`",
    note = "end it with `Step::Done`, or use `call(..)` for a closure that runs once"
)]
pub trait IntoStep: Sealed {
    #[doc(hidden)]
    fn into_step(self) -> Step;
}

pub trait Sealed {}
impl Sealed for Step {}
impl Sealed for Result<Step, Error> {}

impl IntoStep for Step {
    #[inline]
    fn into_step(self) -> Step {
        self
    }
}

impl IntoStep for Result<Step, Error> {
    #[inline]
    fn into_step(self) -> Step {
        self.unwrap_or_else(Step::Failed)
    }
}

/// Calls a closure that is a leaf, if it is its turn.
#[inline(always)]
pub(crate) fn of_closure<W, R: IntoStep>(
    closure: &mut impl FnMut(&mut W, &mut Cx<'_, W>) -> R,
    world: &mut W,
    cx: &mut Cx<'_, W>,
) -> Step {
    match cx.wait_for_turn() {
        Some(step) => step,
        None => closure(world, cx).into_step(),
    }
}
