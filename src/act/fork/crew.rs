//! Children that come and go, for an owner that decides after each end what runs next.

use std::ops::ControlFlow;

use super::Fork;
use crate::act::roll::Stop;
use crate::act::{Act, Cx, Persist, Persisted, Progress, Step, Suspension, Walk};
use crate::error::Error;
use crate::runtime::{Cause, Pass};
use crate::store::IndexSet;

/// A place for one child, which notes whether that ever let time pass.
#[derive(Clone)]
pub(crate) struct Seat<A> {
    pub(crate) act: Option<A>,
    /// The act is not to start before the next tick.
    is_deferred: bool,
    has_begun: bool,
    pub(crate) has_suspended: bool,
    pub(crate) has_continued: bool,
}

impl<A> Seat<A> {
    #[inline]
    pub(crate) fn new(act: A, is_deferred: bool) -> Self {
        Self { act: Some(act), is_deferred, ..Self::default() }
    }
}

impl<A> Default for Seat<A> {
    #[inline]
    fn default() -> Self {
        Self { act: None, is_deferred: false, has_begun: false, has_suspended: false, has_continued: false }
    }
}

impl<W, A: Act<W>> Act<W> for Seat<A> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let step = match &mut self.act {
            Some(_) if self.is_deferred => Step::Continue,
            Some(act) => {
                self.has_begun = true;
                act.run(world, cx)
            }
            None => Step::Done,
        };
        self.is_deferred = false;
        match &step {
            Step::Suspended(Suspension(cause)) => self.has_suspended |= cause.is_wait(),
            Step::Continue => self.has_continued = true,
            Step::Done | Step::Failed(_) => {}
        }
        step
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        if let Some(act) = self.act.as_mut().filter(|_| self.has_begun) {
            act.cancel(world, cx);
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.act.as_ref().map_or(Progress::WEIGHTLESS, |act| act.walk(walk))
    }
}

/// Why [`Crew::advance`] stopped.
pub(crate) enum Halt<A> {
    /// The child in this seat has ended.
    Ended(usize, Seat<A>, Result<(), Error>),
    /// The owner is to return `Step::YIELD`.
    Yield,
    /// No child is due.
    Rest { busy: bool },
}

/// A fork whose seats are filled and emptied one by one. Children are called in the order of their seats.
#[derive(Clone)]
pub(crate) struct Crew<A: Clone + 'static> {
    fork: Fork<Vec<Seat<A>>>,
    seated: usize,
    /// A tick, and the seat before which busy children have had their call in it.
    bookmark: (u64, usize),
    /// Some child has suspended.
    pub(crate) has_waited: bool,
}

impl<A: Clone> Default for Crew<A> {
    fn default() -> Self {
        Self { fork: Fork::idle(Vec::new()), seated: 0, bookmark: (0, 0), has_waited: false }
    }
}

impl<A: Clone> Crew<A> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.seated == 0
    }

    /// Fills an empty seat. The child starts in the next `advance`.
    pub(crate) fn seat(&mut self, index: usize, seat: Seat<A>) {
        let seats = self.fork.children_mut();
        if seats.len() <= index {
            // Most crews are of one or two, so the usual four seats would be waste.
            seats.reserve_exact(if index < 4 { index + 1 - seats.len() } else { 0 });
            seats.resize_with(index + 1, Seat::default);
        }
        seats[index] = seat;
        self.seated += 1;
        self.fork.owed().insert(index);
    }

    fn vacate(&mut self, index: usize) -> Seat<A> {
        let seat = self.fork.children_mut().get_mut(index).map(std::mem::take).unwrap_or_default();
        self.seated -= usize::from(seat.act.is_some());
        seat
    }

    /// Cancels the child in a seat, if there is one and it has started, and gives it.
    pub(crate) fn dismiss<W>(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>) -> Option<A>
    where
        A: Act<W>,
    {
        let Fork { children, roll } = &mut self.fork;
        let (strand, was_running) = (roll.branch(index, cx), roll.running.contains(index));
        [&mut roll.running, &mut roll.busy, &mut roll.owed].into_iter().for_each(|set| set.remove(index));
        if was_running && !cx.rt.is_held(strand) {
            let mut cx = cx.on_strand(strand);
            cx.scope.panicked &= roll.latest == index;
            cx.stop(|cx| children[index].cancel(world, cx));
        }
        if !strand.is_none() {
            cx.rt.free_branch(cx.strand, index);
        }
        self.vacate(index).act
    }

    /// Calls the children that are due, until one ends.
    pub(crate) fn advance<W>(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Halt<A>
    where
        A: Act<W>,
    {
        cx.rt.end_leaf_wait(cx.strand);
        self.fork.roll.enter(cx.rt, cx.strand);
        if cx.requests.is_pending() {
            return Halt::Yield;
        }
        let (frame, is_first_pass) = (cx.rt.line.frame, cx.rt.line.pass == Pass::Frame);
        let passed = match self.bookmark {
            _ if !is_first_pass => usize::MAX,
            (marked, passed) if marked == frame => passed,
            _ => 0,
        };
        let mut ended = 0;
        let stop = self.fork.take_turns(passed, world, cx, &mut |index, result, _: &mut _| {
            ended = index;
            Some(result)
        });
        let (passed, halt) = match stop {
            ControlFlow::Break(Stop::Decided(result)) => {
                (passed.max(ended + 1), Halt::Ended(ended, self.vacate(ended), result))
            }
            ControlFlow::Break(Stop::Interrupted { passed }) => (passed, Halt::Yield),
            ControlFlow::Continue(()) => {
                let step = self.fork.roll.rest(cx);
                self.has_waited |= matches!(step, Step::Suspended(Suspension(Cause::Branches { waiting: true, .. })));
                (usize::MAX, Halt::Rest { busy: !self.fork.roll.busy.is_empty() })
            }
        };
        if is_first_pass {
            self.bookmark = (frame, passed);
        }
        halt
    }

    /// Passes on a call that comes out of turn.
    pub(crate) fn visit<W>(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step
    where
        A: Act<W>,
    {
        self.fork.run(world, cx, |_, _| None)
    }

    /// Cancels every child, last to first.
    pub(crate) fn cancel<W>(&mut self, world: &mut W, cx: &mut Cx<'_, W>)
    where
        A: Act<W>,
    {
        self.fork.cancel(world, cx);
    }

    pub(crate) fn is_seated(&self, index: usize) -> bool {
        self.fork.children.get(index).is_some_and(|seat| seat.act.is_some())
    }

    /// Saves, loads or audits the child in a seat, which must be filled.
    pub(crate) fn persist_seat<W>(&mut self, index: usize, place: &mut Persist<'_>) -> Persisted
    where
        A: Act<W>,
    {
        let Fork { children, roll } = &mut self.fork;
        let Seat { act, is_deferred, has_begun, has_suspended, has_continued } = &mut children[index];
        let act = act.as_mut().expect("the seat is filled");
        if !place.transfers() {
            return act.persist(place);
        }
        [is_deferred, &mut *has_begun, has_suspended, has_continued]
            .into_iter()
            .try_for_each(|flag| place.number(flag))?;
        roll.persist_child(index, place, &mut |place| if *has_begun { act.persist(place) } else { Ok(()) })
    }

    /// Comes after the seats.
    pub(crate) fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.number(&mut self.has_waited)?;
        self.fork.roll.persist_entry(place)
    }

    /// Walks the child in a seat, if there is one.
    pub(crate) fn walk_seat<W>(&self, index: usize, walk: &mut Walk<'_, W>)
    where
        A: Act<W>,
    {
        if index < self.fork.len() {
            self.fork.walk_child(index, false, walk);
        }
    }

    pub(crate) fn walk<W>(&self, walk: &mut Walk<'_, W>)
    where
        A: Act<W>,
    {
        self.fork.walk(walk).for_each(drop);
    }
}
