//! The latest events of a recording. Times are in nanoseconds.

use std::collections::VecDeque;
use std::panic::Location;

use crate::error::Outcome;
use crate::id::{Name, TaskId};

/// A line of execution, on which spans nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Lane {
    /// A task's id plus one, or a thread's number.
    pub(crate) owner: u64,
    /// Zero is the owner's own.
    pub(crate) strand: u32,
}

impl Lane {
    /// Where messages and resources come from that no task is the cause of.
    pub(crate) const OUTSIDE: Self = Self { owner: 0, strand: 0 };

    pub(crate) fn of_task(task: TaskId, strand: u32) -> Self {
        Self { owner: task.0 + 1, strand }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Point {
    pub(crate) lane: Lane,
    pub(crate) at: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Task(Option<&'static Location<'static>>),
    Step,
    Wait,
    /// The two ends of an arrow.
    Cause,
    WakeUp,
    Mark,
    /// A pipeline's frame, with its number.
    Frame(u64),
    Node,
}

#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub(crate) lane: Lane,
    pub(crate) kind: Kind,
    pub(crate) name: Name,
    pub(crate) start: u64,
    pub(crate) end: u64,
    /// Orders the spans that start at one instant.
    pub(crate) order: u64,
    pub(crate) outcome: Option<Outcome>,
}

#[derive(Clone)]
pub(crate) struct Event {
    pub(crate) span: Span,
    /// Where an arrow to it starts.
    pub(crate) cause: Option<Point>,
}

#[derive(Clone)]
pub(crate) struct Events {
    /// In the order that they ended.
    latest: VecDeque<Event>,
    limit: usize,
    opened: u64,
    dropped: u64,
}

impl Events {
    pub(crate) fn new(limit: usize) -> Self {
        assert!(limit > 0, "a trace needs room for at least one event");
        Self { latest: VecDeque::new(), limit, opened: 0, dropped: 0 }
    }

    pub(crate) fn open(&mut self, lane: Lane, kind: Kind, name: Name, start: u64) -> Span {
        self.opened += 1;
        Span { lane, kind, name, start, end: start, order: self.opened, outcome: None }
    }

    pub(crate) fn close(&mut self, span: Span, end: u64, outcome: Option<Outcome>) {
        self.push(Event { span: Span { end, outcome, ..span }, cause: None });
    }

    pub(crate) fn push(&mut self, event: Event) {
        let len = self.len();
        if len == self.limit {
            self.latest.pop_front();
            self.dropped += 1;
        } else if len == self.latest.capacity() {
            self.latest.reserve_exact(len.max(64).min(self.limit - len));
        }
        self.latest.push_back(event);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Event> {
        self.latest.iter()
    }

    pub(super) fn len(&self) -> usize {
        self.latest.len()
    }

    pub(super) fn dropped(&self) -> u64 {
        self.dropped
    }
}
