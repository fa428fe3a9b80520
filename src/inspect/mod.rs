//! The live tree: what every task is doing, and what it waits for.
//!
//! ```
//! use cuetree::inspect::WaitingFor;
//! use cuetree::prelude::*;
//!
//! let (map, _resolver) = ResourceHandle::<u32>::pending("map");
//! let mut scheduler = Scheduler::new();
//! let level = scheduler.spawn(seq((wait(Duration::from_secs(1)).named("fade"), wait_for(map).named("load"))));
//! scheduler.tick(&mut (), Duration::from_secs(3))?;
//!
//! let tree = scheduler.inspect();
//! assert!(tree.to_string().ends_with(
//!     "
//!   fade: ended
//!   load: running for 2s
//!     waits for resource `map` (2s so far)"
//! ));
//! let wait = tree.task(level).unwrap().all_waits().next().unwrap();
//! assert!(matches!(&wait.what, WaitingFor::Resource(name) if name == "map"));
//! # Ok::<(), TickError>(())
//! ```

mod deadlock;
mod grow;
mod print;

use std::panic::Location;
use std::time::Duration;

pub(crate) use self::grow::grow;
pub use crate::act::StepState;
use crate::id::{Group, Name, TaskId};
pub use crate::runtime::WaitingFor;
use crate::time::Speed;

/// A scheduler's tasks at one instant, as [`Scheduler::inspect`](crate::Scheduler::inspect) gives them.
///
/// `Display` prints a line for each task, named step and wait.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LiveTree {
    /// The scheduler's clock.
    pub now: Duration,
    /// In spawn order.
    pub tasks: Vec<LiveTask>,
    /// Stuck tasks that wait for one another. In a ring, each waits for the next, and the last for the first.
    pub rings: Vec<Vec<TaskId>>,
}

impl LiveTree {
    /// The task with this id, unless it has ended.
    pub fn task(&self, id: TaskId) -> Option<&LiveTask> {
        self.tasks.binary_search_by_key(&id, |task| task.id).ok().map(|index| &self.tasks[index])
    }

    /// The tasks that [can never finish](LiveTask::is_stuck).
    pub fn stuck(&self) -> impl Iterator<Item = &LiveTask> {
        self.tasks.iter().filter(|task| task.is_stuck)
    }
}

/// One task of a [`LiveTree`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LiveTask {
    /// Its id.
    pub id: TaskId,
    /// The call that spawned it. A task from a save has none.
    pub spawned_at: Option<&'static Location<'static>>,
    /// Whether it has been called.
    pub has_started: bool,
    /// Whether it is paused, by itself or through a group.
    pub is_paused: bool,
    /// Whether a skip of it is [waiting](crate::Skipped::Waiting).
    pub is_skip_waiting: bool,
    /// Whether it can never finish, unless something fails, or is cancelled, taken over or skipped.
    ///
    /// It is in a [ring](LiveTree::rings), needs an act that [nothing](WaitingFor::Nothing) can wake, or needs
    /// such a task. A message, a resource or a condition may always come, so none of those makes it stuck.
    pub is_stuck: bool,
    /// How fast its clock runs, which is not at all in a pause.
    pub speed: Speed,
    /// The groups that it is in.
    pub groups: Vec<Group>,
    /// From 0 to just under 1.
    pub progress: f32,
    /// The waits that are in no named step.
    pub waits: Vec<LiveWait>,
    /// Its named steps, graph nodes and active states, each followed by those inside it. Steps inside one
    /// that is not running are left out.
    pub steps: Vec<LiveStep>,
}

impl LiveTask {
    /// Its own waits, and those of its steps.
    pub fn all_waits(&self) -> impl Iterator<Item = &LiveWait> {
        self.waits.iter().chain(self.steps.iter().flat_map(|step| &step.waits))
    }

    /// The first step with this name.
    pub fn step(&self, name: &str) -> Option<&LiveStep> {
        self.steps.iter().find(|step| step.name == name)
    }
}

/// A named step, a graph's node or a machine's active state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LiveStep {
    /// Its name.
    pub name: Name,
    /// How many steps are around it.
    pub depth: usize,
    /// How far it has come.
    pub state: StepState,
    /// For a running [`named`](crate::ActExt::named) step, how long ago it began on the scheduler's clock.
    /// A save does not have that, so after a load it counts from the step's next call.
    pub running_for: Option<Duration>,
    /// From 0 to 1. A machine's state has none.
    pub progress: Option<f32>,
    /// The waits that are in it, and in no step inside it.
    pub waits: Vec<LiveWait>,
}

/// What one leaf waits for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveWait {
    /// What would move it on.
    pub what: WaitingFor,
    /// How long it has waited for a message, a resource, a future, a task or an exclusive thing, on the
    /// scheduler's clock; or in a [`wait`](crate::wait), on its own.
    pub waited: Option<Duration>,
    /// For a deadline, how far off it is on the scheduler's clock at the present speeds. In a pause there is none.
    pub due_in: Option<Duration>,
}
