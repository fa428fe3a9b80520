//! Why a save cannot be loaded.

use std::fmt;

use crate::act::persist::{Problem, Resumption};
use crate::id::{Name, TaskId};
use crate::runtime::records::Trouble;

/// Why a save was not loaded. The scheduler is as it was.
#[derive(Clone)]
#[non_exhaustive]
pub enum LoadError {
    /// The file has changed since it was written.
    Damaged(String),
    /// It names a recipe or a type that the catalog lacks, or has arguments or messages that no
    /// longer fit their types.
    Unfit(String),
    /// A running step was built from the value of this resource, which is not ready.
    NotReady(Name),
    /// Edits have hidden these places. [`load_or_restart`](crate::Scheduler::load_or_restart) takes what they offer.
    Misplaced(Vec<Misplaced>),
}

impl From<Trouble> for LoadError {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Damaged(why) => Self::Damaged(why.into()),
            Trouble::NotReady(name) => Self::NotReady(name),
            other => Self::Unfit(other.to_string()),
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged(why) => write!(f, "the save is damaged: {why}"),
            Self::Unfit(why) => write!(f, "the save does not fit this game: {why}"),
            Self::NotReady(name) => Trouble::NotReady(name.clone()).fmt(f),
            Self::Misplaced(places) => {
                f.write_str("the save's place cannot be found for certain:")?;
                places.iter().try_for_each(|place| write!(f, "\n  {place}"))
            }
        }
    }
}

impl std::error::Error for LoadError {}

/// A saved place that cannot be found for certain, and where its task can start over instead.
#[derive(Clone)]
pub struct Misplaced {
    pub(super) task: TaskId,
    pub(super) key: Option<Name>,
    pub(super) problem: Problem,
    pub(super) from: Option<Resumption>,
}

impl Misplaced {
    /// The task.
    pub fn task(&self) -> TaskId {
        self.task
    }

    /// The names around the step that was lost, outermost first.
    pub fn path(&self) -> &[Name] {
        &self.problem.path
    }

    /// The checkpoint to start over from, or after a [`replace`](crate::Scheduler::replace) perhaps a
    /// named step. With none, it is the task's start.
    pub fn restart(&self) -> Option<&str> {
        self.from.as_ref().map(|(Resumption::Checkpoint(name) | Resumption::Step(name))| name.as_str())
    }
}

impl fmt::Display for Misplaced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.task)?;
        self.key.iter().try_for_each(|key| write!(f, " (`{key}`)"))?;
        if !self.problem.step.is_empty() {
            write!(f, " at {}", self.problem.step)?;
        }
        write!(f, ": {}; its restart is from ", self.problem.trouble)?;
        match &self.from {
            Some(Resumption::Checkpoint(name)) => write!(f, "checkpoint `{name}`"),
            Some(Resumption::Step(name)) => write!(f, "the start of `{name}`"),
            None => f.write_str("its beginning"),
        }
    }
}

crate::error::debug_as_display!(LoadError, Misplaced);
