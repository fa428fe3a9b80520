//! Asking things of a scheduler from code that cannot borrow it.

use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;
use std::time::Duration;

use super::{Act, Pools};
use crate::id::{Group, Target, TaskId};
use crate::runtime::{Change, Command, Requests, Terms};
use crate::time::{Speed, nanos};

/// The requests that `Cx` and `Remote` share. Each supplies `requests` and `spawn_on`.
macro_rules! request_methods {
    () => {
        /// Starts a task, as [`Scheduler::spawn`](crate::Scheduler::spawn) does.
        #[track_caller]
        pub fn spawn(&self, act: impl Act<W>) -> TaskId {
            self.spawn_on(act, Terms::default())
        }

        /// Starts a task in a group, as [`Scheduler::spawn_in`](crate::Scheduler::spawn_in) does.
        #[track_caller]
        pub fn spawn_in(&self, group: Group, act: impl Act<W>) -> TaskId {
            self.spawn_on(act, Terms::in_group(group))
        }

        /// Starts a task after others, as [`Scheduler::spawn_after`](crate::Scheduler::spawn_after) does.
        #[track_caller]
        pub fn spawn_after(&self, tasks: impl IntoIterator<Item = TaskId>, act: impl Act<W>) -> TaskId {
            self.spawn_on(act, Terms::after(tasks))
        }

        /// Adds a task to a group.
        pub fn add_to_group(&self, group: Group, id: TaskId) {
            self.requests().push(Command::AddToGroup(group, id));
        }

        /// Cancels a task or a group, as [`Scheduler::cancel`](crate::Scheduler::cancel) does.
        pub fn cancel(&self, target: impl Into<Target>) {
            self.requests().push(Command::Cancel(target.into()));
        }

        /// Pauses a task or a group, as [`Scheduler::pause`](crate::Scheduler::pause) does.
        pub fn pause(&self, target: impl Into<Target>) {
            self.requests().push(Command::Change(target.into(), Change::Pause));
        }

        /// Ends a [`pause`](Self::pause).
        pub fn resume(&self, target: impl Into<Target>) {
            self.requests().push(Command::Change(target.into(), Change::Resume));
        }

        /// Pauses for a time, as [`Scheduler::pause_for`](crate::Scheduler::pause_for) does.
        pub fn pause_for(&self, target: impl Into<Target>, duration: Duration) {
            self.requests().push(Command::Change(target.into(), Change::Hold(nanos(duration))));
        }

        /// Sets a clock's speed, as [`Scheduler::set_speed`](crate::Scheduler::set_speed) does.
        pub fn set_speed(&self, target: impl Into<Target>, speed: Speed) {
            self.requests().push(Command::Change(target.into(), Change::Speed(speed)));
        }

        /// Skips a task, as [`Scheduler::skip`](crate::Scheduler::skip) does. A
        /// [`SkipReport`](crate::SkipReport) message says how that went.
        pub fn skip(&self, id: TaskId) {
            self.requests().push(Command::Skip(id));
        }
    };
}
pub(super) use request_methods;

/// A handle to a scheduler that can live in the world, for game code that has only `&mut W`.
///
/// Requests are served in the order asked: when the current leaf or cleanup returns, or else at the
/// start of the next tick. Once the scheduler has been dropped, they are ignored.
///
/// ```
/// use cuetree::prelude::*;
///
/// struct Game { remote: Remote<Game>, sparks: u32 }
///
/// impl Game {
///     fn explode(&mut self) -> TaskId {
///         self.remote.spawn(call(|game: &mut Game| game.sparks += 10))
///     }
/// }
///
/// let mut scheduler = Scheduler::new();
/// let mut game = Game { remote: scheduler.remote(), sparks: 0 };
/// game.explode();
/// scheduler.tick(&mut game, Duration::ZERO)?;
/// assert_eq!(game.sparks, 10);
/// # Ok::<(), TickError>(())
/// ```
pub struct Remote<W> {
    requests: Rc<Requests>,
    world: PhantomData<fn(&mut W)>,
}

impl<W: 'static> Remote<W> {
    pub(crate) fn new(requests: Rc<Requests>) -> Self {
        Self { requests, world: PhantomData }
    }

    request_methods!();

    /// Posts a message.
    pub fn post<E: Clone + 'static>(&self, event: E) {
        self.requests.post(event);
    }

    /// As [`Scheduler::is_paused`](crate::Scheduler::is_paused), by the requests that have been served.
    pub fn is_paused(&self, target: impl Into<Target>) -> bool {
        self.requests.is_paused(target.into())
    }

    pub(crate) fn requests(&self) -> &Requests {
        &self.requests
    }

    fn spawn_on(&self, act: impl Act<W>, terms: Terms) -> TaskId {
        Pools::request(&self.requests, act, terms)
    }
}

impl<W> Clone for Remote<W> {
    fn clone(&self) -> Self {
        Self { requests: self.requests.clone(), world: PhantomData }
    }
}

impl<W> fmt::Debug for Remote<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remote").finish_non_exhaustive()
    }
}
