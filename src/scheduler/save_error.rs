//! Why a tree cannot be saved or copied.

use std::fmt;

use crate::act::persist::Problem;
use crate::id::{Name, TaskId};
use crate::runtime::records::Trouble;

/// A step that cannot be copied into a snapshot or written to a save. Its text gives the fix.
#[derive(Clone)]
pub struct SaveError {
    task: Option<TaskId>,
    problem: Box<Problem>,
}

impl SaveError {
    pub(crate) fn new(task: Option<TaskId>, problem: impl Into<Problem>) -> Self {
        Self { task, problem: Box::new(problem.into()) }
    }

    /// The task that the step is in, if the trouble is with one step.
    pub fn task(&self) -> Option<TaskId> {
        self.task
    }

    /// The names around the step, outermost first.
    pub fn path(&self) -> &[Name] {
        &self.problem.path
    }

    /// The pending resource, if that is what stands in the way.
    pub fn resource(&self) -> Option<&str> {
        if let Trouble::Pending(name) = &self.problem.trouble { Some(name) } else { None }
    }
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.task, self.problem.step.as_str()) {
            (None, "") => {}
            (None, step) => write!(f, "{step}: ")?,
            (Some(task), "") => write!(f, "{task}: ")?,
            (Some(task), step) => write!(f, "{task} at {step}: ")?,
        }
        self.problem.trouble.fmt(f)
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(why) | Self::Lost(why) | Self::Unfit(why) => f.write_str(why),
            Self::Damaged(why) => f.write_str(why),
            Self::Pending(name) => write!(
                f,
                "resource `{name}` is pending, and cannot be rolled back; take the snapshot once a tick has seen it settle"
            ),
            Self::NotReady(name) => write!(f, "a step was built from resource `{name}`, which must be ready first"),
        }
    }
}

crate::error::debug_as_display!(SaveError);

impl std::error::Error for SaveError {}
