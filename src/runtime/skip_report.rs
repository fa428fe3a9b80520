//! What a skip tells its caller.

use crate::error::Outcome;
use crate::id::{Name, TaskId};

/// How far a skip came.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Skipped {
    /// The task ended in this way.
    Ended(Outcome),
    /// The task had ended before.
    Gone,
    /// It reached an act that [`stops_skip`](crate::ActExt::stops_skip). The task plays on from there.
    Stopped,
    /// Only the outside can move the task on. It plays normally meanwhile, and the skip goes on by
    /// itself when that wait ends.
    Waiting {
        /// The names of the steps around the wait, outermost first.
        path: Vec<Name>,
        /// The pending resource, if that is what it waits for.
        resource: Option<Name>,
    },
    /// It passed over [`SKIPPED_TIME`](crate::limits::SKIPPED_TIME), or met [`CAUSED_PER_INSTANT`](crate::limits::CAUSED_PER_INSTANT),
    /// and the task has not ended. The task plays on from there.
    GaveUp,
}

/// The message that a scheduler posts after a skip which an act or a remote asked for, and whenever
/// one that was waiting has come further.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SkipReport {
    /// The task that was skipped.
    pub task: TaskId,
    /// How far the skip came.
    pub skipped: Skipped,
}
