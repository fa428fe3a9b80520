//! How each child of a fork stands. None of this depends on the children's types.

use std::ops::ControlFlow;

use super::persist::{Child, Inside};
use super::{Cx, Persist, Persisted, Step, clone_in_place};
use crate::error::Error;
use crate::runtime::{Cause, Rest, Runtime};
use crate::store::{IndexSet, StrandId, WideSet};

/// Is told of a child's end. It may start more children, or give the result of the whole fork.
pub(crate) trait Decide<S>: FnMut(usize, Result<(), Error>, &mut S) -> Option<Result<(), Error>> {}
impl<S, F: FnMut(usize, Result<(), Error>, &mut S) -> Option<Result<(), Error>>> Decide<S> for F {}

/// Why a fork calls no more children for now.
pub(super) enum Stop {
    Decided(Result<(), Error>),
    /// A request is to be served. Busy children before `passed` have had their call in this tick.
    Interrupted {
        passed: usize,
    },
}

#[derive(Debug)]
pub(super) struct Roll<S, I> {
    /// Started and not ended.
    pub(super) running: S,
    /// To be called in every tick.
    pub(super) busy: S,
    /// To be called now: new, woken, or stopped by a request.
    pub(super) owed: S,
    /// The child that was called last, which is where a panic came from.
    pub(super) latest: I,
    entry: Entry,
}
clone_in_place!([S: Clone, I: Clone] Roll<S, I> { running, busy, owed, latest, entry });

/// What the runtime knows of a fork.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Entry {
    /// Nothing, so no child has a strand.
    None,
    Made,
    /// A child has suspended, and the loops around the fork have not heard so.
    UntoldWait,
}

impl<S: IndexSet, I> Roll<S, I> {
    #[inline]
    pub(super) fn new(latest: I) -> Self {
        Self { running: S::default(), busy: S::default(), owed: S::default(), latest, entry: Entry::None }
    }

    #[inline]
    pub(super) fn has_entry(&self) -> bool {
        self.entry != Entry::None
    }

    /// The strand of a child of the fork that `cx` is calling.
    #[inline(always)]
    pub(super) fn branch<W>(&self, index: usize, cx: &Cx<'_, W>) -> StrandId {
        if self.has_entry() { cx.rt.strands.branch(cx.strand, index) } else { StrandId::NONE }
    }

    fn prepare_entry<W>(&mut self, cx: &mut Cx<'_, W>) {
        if !self.has_entry() {
            cx.rt.end_wait(cx.strand);
            self.entry = Entry::Made;
        }
    }

    /// Notes which children have been woken. Gives how many had their call before a request came between.
    pub(super) fn enter(&mut self, rt: &mut Runtime, strand: StrandId) -> usize {
        rt.strands.enter(strand, rt.line.frame, |index| {
            if self.running.contains(index) {
                self.owed.insert(index);
            }
        })
    }

    /// Records how a child stands after a call.
    #[inline]
    pub(super) fn record<W>(
        &mut self,
        index: usize,
        passed: usize,
        step: Step,
        strand: StrandId,
        cx: &mut Cx<'_, W>,
        ended: &mut impl Decide<S>,
    ) -> ControlFlow<Stop> {
        if let Some(result) = self.settle(index, step, strand, cx) {
            self.end(index, result, ended)?;
        }
        match cx.requests.is_pending() {
            true => ControlFlow::Break(Stop::Interrupted { passed: passed.max(index + 1) }),
            false => ControlFlow::Continue(()),
        }
    }

    /// Gives the child's result if it has ended.
    #[inline(never)]
    fn settle<W>(
        &mut self,
        index: usize,
        step: Step,
        mut strand: StrandId,
        cx: &mut Cx<'_, W>,
    ) -> Option<Result<(), Error>> {
        let rest = cx.rt.rest(cx.position, &mut strand, step, cx.requests.is_pending());
        cx.rt.trace_call_of(strand);
        if strand != self.branch(index, cx) {
            self.prepare_entry(cx);
            cx.strand = cx.rt.strands.set_branch(cx.strand, index, strand);
        }
        match rest {
            Rest::Running { busy, waiting } => {
                self.busy.set(index, busy);
                if waiting {
                    self.entry = Entry::UntoldWait;
                }
            }
            Rest::Yielded => self.owed.insert(index),
            Rest::Ended(result) => {
                if !strand.is_none() {
                    cx.rt.free_branch(cx.strand, index);
                }
                return Some(result);
            }
        }
        None
    }

    #[inline(always)]
    pub(super) fn end(
        &mut self,
        index: usize,
        result: Result<(), Error>,
        ended: &mut impl Decide<S>,
    ) -> ControlFlow<Stop> {
        self.running.remove(index);
        self.busy.remove(index);
        ended(index, result, &mut self.owed)
            .map_or(ControlFlow::Continue(()), |verdict| ControlFlow::Break(Stop::Decided(verdict)))
    }

    /// The fork's own step when a request is to be served.
    #[cold]
    pub(super) fn interrupted<W>(&mut self, passed: usize, cx: &mut Cx<'_, W>) -> Step {
        if self.owed.is_empty() && self.busy.first_from(passed).is_none() {
            return self.rest(cx);
        }
        self.prepare_entry(cx);
        cx.strand = cx.rt.strands.set_bookmark(cx.strand, cx.rt.line.frame, passed);
        Step::YIELD
    }

    /// The fork's own step once no child is due.
    #[inline(always)]
    pub(super) fn rest<W>(&mut self, cx: &mut Cx<'_, W>) -> Step {
        if !self.busy.is_empty() && self.entry != Entry::UntoldWait {
            return Step::Continue;
        }
        if self.running.is_empty() {
            cx.rt.end_wait(cx.strand);
            return Step::Done;
        }
        let waiting = self.entry == Entry::UntoldWait;
        if waiting {
            self.entry = Entry::Made;
        }
        Step::on(Cause::Branches { busy: !self.busy.is_empty(), waiting })
    }
}

/// Saving.
impl<S: IndexSet, I> Roll<S, I> {
    pub(super) fn is_active(&self, index: usize) -> bool {
        self.running.contains(index) || self.owed.contains(index)
    }

    pub(super) fn persist(
        &mut self,
        count: usize,
        mut held_back: Option<&mut WideSet>,
        place: &mut Persist<'_>,
        child: Child<'_>,
    ) -> Persisted {
        const ENDED: u8 = 0;
        const HELD_BACK: u8 = 1;
        const ACTIVE: u8 = 2;
        let standing = |roll: &Self, held_back: &Option<&mut WideSet>, index| match roll.is_active(index) {
            true => ACTIVE,
            false if held_back.as_ref().is_some_and(|set| set.contains(index)) => HELD_BACK,
            false => ENDED,
        };
        if !place.transfers() {
            return place.survey(count, &|index| standing(self, &held_back, index) != ENDED, child);
        }
        let pairs = place.pair_children(count, child)?;
        if place.is_loading() {
            self.owed = S::default();
            held_back.iter_mut().for_each(|set| set.insert_range(0..count));
        }
        // A new child beside one that ended and is gone may be that one, and must not run again.
        let mut may_grow = held_back.is_some();
        for (was, &now) in pairs.now.iter().enumerate() {
            let mut standing = now.map_or(ENDED, |now| standing(self, &held_back, now));
            place.number(&mut standing)?;
            match (now, standing) {
                (_, HELD_BACK) => continue,
                (None, ENDED) => may_grow = false,
                (Some(_), ENDED) => {}
                (None, _) => return place.lose_child(&pairs, was),
                (Some(now), _) => {
                    self.persist_child(now, place, &mut |place| place.at_child(was, &mut |place| child(now, place)))?
                }
            }
            held_back.iter_mut().zip(now).for_each(|(set, now)| set.remove(now));
        }
        if !may_grow && pairs.now.iter().flatten().count() < count {
            return place.lose("a step has been added or changed beside those that were running");
        }
        self.persist_entry(place)
    }

    /// In a save or a load, visits a child that is active.
    pub(super) fn persist_child(&mut self, index: usize, place: &mut Persist<'_>, child: Inside<'_>) -> Persisted {
        let mut sets = [&mut self.running, &mut self.busy, &mut self.owed];
        let mut bits = sets.iter().rev().fold(0_u8, |bits, set| bits << 1 | u8::from(set.contains(index)));
        place.number(&mut bits)?;
        sets.iter_mut().enumerate().for_each(|(bit, set)| set.set(index, bits >> bit & 1 != 0));
        if !self.running.contains(index) {
            return if self.busy.contains(index) { place.damaged("a step is busy but not running") } else { Ok(()) };
        }
        let own = place.tip.strand;
        if place.is_loading() {
            let strand = place.rt.paused_strand();
            place.tip.strand = place.rt.strands.set_branch(own, index, strand);
            self.entry = Entry::Made;
        }
        let strand = if self.has_entry() { place.rt.strands.branch(own, index) } else { StrandId::NONE };
        if place.is_handed_over(&mut |place| place.on_strand(strand, child))? {
            self.running.remove(index);
        }
        Ok(())
    }

    /// Comes after the children.
    pub(super) fn persist_entry(&mut self, place: &mut Persist<'_>) -> Persisted {
        if place.flag(self.entry == Entry::UntoldWait)? && place.is_loading() {
            // A fork that has an entry must have a record, even if none of its children is running.
            place.tip.strand = place.rt.strands.set_bookmark(place.tip.strand, 0, 0);
            self.entry = Entry::UntoldWait;
        }
        Ok(())
    }
}
