//! Why an act failed, and where.

use std::error::Error as StdError;
use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::id::{Name, TaskId};
use crate::limits;

/// What `try_call`, `cx.fail` and `resolver.fail` accept: any std error, a string, or an [`Error`].
pub type BoxError = Box<dyn StdError + Send + Sync>;

/// A failure on its way up a tree: the cause, and the names of the steps that it has left.
///
/// `?` turns any std error into an `Error`, which for that reason is not itself a std error. It
/// converts into a [`BoxError`] and back without loss.
///
/// ```
/// use cuetree::prelude::*;
///
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn(try_call(|_: &mut ()| "x".parse::<u8>().map(drop)).named("read").named("setup"));
///
/// let failed = scheduler.tick(&mut (), Duration::ZERO).unwrap_err();
/// let error = &failed.errors()[0];
/// assert_eq!(error.to_string(), "setup > read: invalid digit found in string");
/// assert!(error.downcast_ref::<std::num::ParseIntError>().is_some());
/// ```
#[derive(Clone)]
pub struct Error(Box<Report>);

#[derive(Clone)]
struct Report {
    cause: Arc<dyn StdError + Send + Sync>,
    /// Outermost first.
    path: Vec<Name>,
    task: Option<TaskId>,
    /// A type that someone has found in it, and that a save file would lose.
    found: OnceLock<&'static str>,
}

impl Error {
    /// Wraps a std error or a message.
    #[cold]
    pub fn new(cause: impl Into<BoxError>) -> Self {
        match cause.into().downcast::<Report>() {
            Ok(report) => Self(report),
            Err(cause) => {
                Self(Box::new(Report { cause: cause.into(), path: Vec::new(), task: None, found: OnceLock::new() }))
            }
        }
    }

    /// The names of the steps around the one that failed, outermost first.
    pub fn path(&self) -> &[Name] {
        &self.0.path
    }

    /// The task that this error ended. `None` while it can still be handled.
    pub fn task(&self) -> Option<TaskId> {
        self.0.task
    }

    /// The error that the act gave.
    pub fn cause(&self) -> &(dyn StdError + Send + Sync + 'static) {
        &*self.0.cause
    }

    /// The first error of type `E` among the cause and its sources.
    pub fn downcast_ref<E: StdError + 'static>(&self) -> Option<&E> {
        let cause: &(dyn StdError + 'static) = self.cause();
        let mut is_kept = true;
        let found = std::iter::successors(Some(cause), |&error| error.source()).find_map(|error| {
            is_kept &= error.is::<Fault>();
            error.downcast_ref()
        });
        if found.is_some() && !is_kept {
            self.0.found.get_or_init(std::any::type_name::<E>);
        }
        found
    }

    /// A type that [`downcast_ref`](Self::downcast_ref) has found, and would not in a saved copy.
    #[cfg(feature = "serde")]
    pub(crate) fn found_type(&self) -> Option<&'static str> {
        self.0.found.get().copied()
    }

    /// Adds the name of a step that the failure is leaving to the front of the path.
    #[cold]
    #[must_use]
    pub fn within(mut self, name: impl AsRef<str>) -> Self {
        self.0.path.insert(0, Name::new(name));
        self
    }

    pub(crate) fn ending(mut self, task: TaskId) -> Self {
        self.0.task = Some(task);
        self
    }
}

impl<E: StdError + Send + Sync + 'static> From<E> for Error {
    fn from(cause: E) -> Self {
        Self::new(cause)
    }
}

impl From<Error> for BoxError {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<Error> for Box<dyn StdError> {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.task {
            _ if !self.path.is_empty() => write!(f, "{}: ", self.path.join(" > "))?,
            Some(task) => write!(f, "{task}: ")?,
            None => {}
        }
        write!(f, "{}", self.cause)
    }
}

impl StdError for Report {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&*self.cause)
    }
}

/// A failure that the library itself raised. Find it with [`Error::downcast_ref`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Fault {
    /// A `timeout` of this length ran out.
    TimedOut(Duration),
    /// A `race` had no children, so nothing could win.
    EmptyRace,
    /// A resource failed.
    Resource {
        /// The resource's name.
        name: Name,
        /// What its resolver or loader gave.
        cause: Error,
    },
    /// A resource's `Resolver` was dropped unused. This is the `cause` of a [`Fault::Resource`].
    Abandoned,
    /// A loader panicked with this message. This is the `cause` of a [`Fault::Resource`].
    LoaderPanicked(String),
    /// A copy of a `unique` act was run.
    CopiedUnique,
    /// Boxed acts were nested deeper than [`limits::BOX_DEPTH`].
    TooDeep,
    /// Timers would have woken a task more than [`limits::TIMER_WAKES_PER_TICK`] times in a tick.
    RunawayTimers,
    /// A copy of a future, or of a script that had started, was run.
    CopiedFuture,
    /// A machine took [`limits::STEPS_PER_INSTANT`] steps without coming to rest, and was last in this state.
    RunawayMachine(Name),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut(limit) => write!(f, "timed out after {limit:?}"),
            Self::EmptyRace => f.write_str("a race with no children has no winner"),
            Self::Resource { name, cause } => write!(f, "resource `{name}` failed: {cause}"),
            Self::Abandoned => f.write_str("its resolver was dropped unused"),
            Self::LoaderPanicked(message) => write!(f, "its loader panicked: {message}"),
            Self::CopiedUnique => {
                f.write_str("a copy of a `unique` act cannot run; to repeat one, build it afresh inside `with`")
            }
            Self::CopiedFuture => {
                f.write_str("a copy of a future cannot run; to repeat one, make it afresh inside `with` or `script`")
            }
            Self::RunawayMachine(state) => write!(
                f,
                "a machine never comes to rest: its transitions go round through state `{state}`; \
                 make one of their conditions stop holding"
            ),
            Self::TooDeep => write!(
                f,
                "boxed acts are nested more than {} deep; collect them in a `Vec` and pass that \
                 to `seq`, `para` or `race`",
                limits::BOX_DEPTH
            ),
            Self::RunawayTimers => write!(
                f,
                "timers woke the task {} times in one tick; use a longer period or shorter ticks",
                limits::TIMER_WAKES_PER_TICK
            ),
        }
    }
}

impl StdError for Fault {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        match self {
            Self::Resource { cause, .. } => Some(cause.cause()),
            _ => None,
        }
    }
}

/// Every failure that nothing handled in one tick, in the order they happened. Never empty.
#[derive(Clone)]
pub struct TickError(pub(crate) Vec<Error>);

impl TickError {
    /// The failures, each with its task and its path of names.
    pub fn errors(&self) -> &[Error] {
        &self.0
    }
}

impl fmt::Display for TickError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [only] = self.errors() {
            return only.fmt(f);
        }
        write!(f, "{} tasks failed:", self.0.len())?;
        self.0.iter().try_for_each(|error| write!(f, "\n  {error}"))
    }
}

impl StdError for TickError {}

/// `unwrap` and `main` print `Debug`, so it reads like the message.
macro_rules! debug_as_display {
    ($($error:ty),*) => {$(
        impl std::fmt::Debug for $error {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    )*};
}
pub(crate) use debug_as_display;
debug_as_display!(Error, Report, TickError);

/// How an act or a task ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Outcome {
    /// It ran to its end.
    Done,
    /// It failed or panicked.
    Failed,
    /// It was stopped from outside.
    Cancelled,
}
