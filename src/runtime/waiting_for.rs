//! A strand's wait in a user's terms.

use std::fmt;
use std::time::Duration;

use super::Runtime;
use crate::bus::FilterId;
use crate::id::{Name, TaskId};
use crate::store::{Manner, State, StrandId, clone_in_place, growth};
use crate::text::{OneLine, Rounded, short_type_name};

/// What would move an act on. Times are on the act's own clock.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WaitingFor {
    /// The next tick: the act is busy, as an `until` or a closure that says `Continue` is.
    Tick,
    /// A condition that a guard or a machine looks at in each tick.
    Condition,
    /// The end of an act that is busy until then, as a tween is.
    Alarm {
        /// The time until then.
        left: Duration,
    },
    /// A deadline.
    Time {
        /// The time until then.
        left: Duration,
    },
    /// The deadline of a `timeout`.
    Timeout {
        /// The time until then.
        left: Duration,
    },
    /// A number of ticks.
    Ticks {
        /// How many are still to begin.
        left: u64,
    },
    /// A message.
    Message {
        /// The types that it may have, as [`std::any::type_name`] gives them. Only a machine has several.
        types: Vec<&'static str>,
        /// Whether it must also pass a filter.
        is_filtered: bool,
    },
    /// The resource or the `load` with this name.
    Resource(Name),
    /// A future's waker.
    Future,
    /// The end of this task.
    Task(TaskId),
    /// An exclusive thing.
    Exclusive {
        /// Its name.
        thing: Name,
        /// The task that has it.
        holder: TaskId,
    },
    /// A turn in the bucket with this name.
    Bucket(Name),
    /// Only its call: what it waited for has come.
    Call,
    /// Nothing can: it is a future that kept no waker, or a machine in a state with no way out.
    Nothing,
}

impl fmt::Display for WaitingFor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tick => f.write_str("is busy"),
            Self::Condition => f.write_str("looks at a condition in each tick"),
            Self::Alarm { left } => write!(f, "is busy for {}", Rounded(*left)),
            Self::Time { left } => write!(f, "sleeps for {}", Rounded(*left)),
            Self::Timeout { left } => write!(f, "times out in {}", Rounded(*left)),
            Self::Ticks { left: 1 } => f.write_str("sleeps for 1 tick"),
            Self::Ticks { left } => write!(f, "sleeps for {left} ticks"),
            Self::Message { types, is_filtered } => {
                let types: Vec<_> = types.iter().map(|name| short_type_name(name)).collect();
                let filter = if *is_filtered { " that passes a filter" } else { "" };
                write!(f, "waits for message `{}`{filter}", types.join("` or `"))
            }
            Self::Resource(name) => write!(f, "waits for resource `{}`", OneLine(name)),
            Self::Future => f.write_str("waits for a future"),
            Self::Task(task) => write!(f, "waits for {task}"),
            Self::Exclusive { thing, holder } => write!(f, "waits for `{}`, which {holder} holds", OneLine(thing)),
            Self::Bucket(name) => write!(f, "waits for a turn in bucket `{}`", OneLine(name)),
            Self::Call => f.write_str("is due"),
            Self::Nothing => f.write_str("has nothing that could wake it"),
        }
    }
}

/// By strand, when its wait for a message, a task or an exclusive thing began. Those have no room
/// for that in their entries, and other waits never touch this.
#[derive(Default)]
pub(super) struct WaitStarts(Vec<u64>);
clone_in_place!([] WaitStarts { 0 });

impl WaitStarts {
    #[cold]
    fn grow_to_set(&mut self, index: usize, now: u64) {
        let len = index + growth(index);
        self.0.reserve_exact(len - self.0.len());
        self.0.resize(len, now);
    }
}

impl Runtime {
    #[inline]
    pub(super) fn note_wait_start(&mut self, id: StrandId) {
        let (index, now) = (id.number() as usize, self.scheduler_now());
        match self.wait_starts.0.get_mut(index) {
            Some(start) => *start = now,
            None => self.wait_starts.grow_to_set(index, now),
        }
    }

    /// When the wait on `id` began, on the scheduler's clock, if it is one for the outside.
    pub(crate) fn wait_start(&self, id: StrandId) -> Option<u64> {
        match self.strands[id].state {
            State::Watching => Some(self.strands[id].key),
            // A machine listens all its life.
            State::Listening if self.audience_of(id).is_some() => None,
            state if state.is_for_outside() => self.wait_starts.0.get(id.number() as usize).copied(),
            _ => None,
        }
    }

    /// Whether all that `id` waits for is the deadline of a `timeout`.
    pub(crate) fn is_timeout(&self, id: StrandId) -> bool {
        self.has_deadline(id) && self.strands[id].manner == Manner::Last
    }

    fn has_deadline(&self, id: StrandId) -> bool {
        matches!(self.strands[id].state, State::Timer | State::TimerSoon | State::TimerLast) && !self.strands[id].woken
    }

    /// The time to the deadline of the wait on `id`, on the scheduler's clock, unless its own clock stands still.
    pub(crate) fn due_in(&self, position: usize, id: StrandId) -> Option<Duration> {
        let (clock, deadline) = self.has_deadline(id).then(|| self.local_deadline(id))?;
        let instant = Some(self.instant_of(position, clock, deadline)).filter(|&instant| instant != u64::MAX)?;
        Some(Duration::from_nanos(instant - self.line.clock.now))
    }

    /// What the leaf on `id` waits for. A wait for a skip is not worth telling.
    pub(crate) fn waiting_for(&self, position: usize, id: StrandId) -> Option<WaitingFor> {
        let strand = &self.strands[id];
        Some(match strand.state {
            _ if strand.woken => WaitingFor::Call,
            State::Idle | State::Forked => WaitingFor::Tick,
            State::Heard | State::Joined | State::Granted | State::Served | State::Held => WaitingFor::Call,
            State::SkipSignal => return None,
            State::Timer | State::TimerSoon | State::TimerLast => {
                let (clock, deadline) = self.local_deadline(id);
                let left = Duration::from_nanos(deadline.saturating_sub(self.local_span(position, clock).0));
                match strand.manner {
                    Manner::Alarm => WaitingFor::Alarm { left },
                    Manner::Last => WaitingFor::Timeout { left },
                    Manner::Onlooking => return None,
                    _ => WaitingFor::Time { left },
                }
            }
            State::Ticks if strand.paused => WaitingFor::Ticks { left: strand.key },
            State::Ticks => WaitingFor::Ticks { left: strand.key.saturating_sub(self.line.clock.ticks) },
            State::Listening => {
                let channels = self.audience_of(id).unwrap_or(std::slice::from_ref(&strand.subject));
                let types = channels.iter().map(|&channel| self.bus.type_name(channel)).collect();
                WaitingFor::Message { types, is_filtered: strand.key != FilterId::NONE.0 }
            }
            State::Watching => {
                self.watches.name(strand.subject).cloned().map_or(WaitingFor::Future, WaitingFor::Resource)
            }
            State::Joining => WaitingFor::Task(TaskId(strand.key)),
            State::Claiming => {
                match self.thing_of(strand.key).and_then(|thing| Some((thing, self.holder_strand(thing)?))) {
                    Some((thing, holder)) => {
                        let holder = self.tasks[self.strands.task_position(holder)].id;
                        WaitingFor::Exclusive { thing: thing.clone(), holder }
                    }
                    None => WaitingFor::Call,
                }
            }
            State::Queued => WaitingFor::Bucket(self.bucket_of(id).clone()),
        })
    }
}
