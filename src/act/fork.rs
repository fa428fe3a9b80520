//! Running children side by side, and calling only those that are due.

pub(super) mod crew;

use std::ops::{ControlFlow, Range};

use super::roll::{Decide, Roll, Stop};
use super::{Acts, Children, Cx, Persist, Persisted, Progress, Step, Walk, clone_in_place};
use crate::error::Error;
use crate::runtime::Pass;
use crate::store::{IndexSet, State, StrandId, WideSet};

/// The children of a combinator that runs them side by side, as `para` and `race` do.
///
/// A fork remembers what each child waits for, and calls only those that are due, in order. Its
/// owner decides what a child's end means, and returns the fork's step unchanged.
///
/// ```
/// use cuetree::prelude::*;
/// use cuetree::{Acts, Children, Fork, Persist, Persisted};
///
/// /// Done when enough of its children are.
/// #[derive(Clone)]
/// struct Quorum<C: Children>(Fork<C>, usize);
///
/// impl<W, C: Acts<W>> Act<W> for Quorum<C> {
///     fn run(&mut self, world: &mut W, cx: &mut Cx<W>) -> Step {
///         self.0.run(world, cx, |_, result| {
///             self.1 -= 1;
///             (self.1 == 0 || result.is_err()).then_some(result)
///         })
///     }
///
///     fn cancel(&mut self, world: &mut W, cx: &mut Cx<W>) {
///         self.0.cancel(world, cx);
///     }
///
///     fn persist(&mut self, place: &mut Persist) -> Persisted {
///         place.step("quorum")?;
///         place.number(&mut self.1)?;
///         self.0.persist(place)
///     }
/// }
///
/// let votes = [1, 2, 9].map(|seconds| wait(Duration::from_secs(seconds)));
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn(Quorum(Fork::new(votes), 2));
/// scheduler.tick(&mut (), Duration::from_secs(2))?;
/// assert!(scheduler.is_empty());
/// # Ok::<(), TickError>(())
/// ```
#[derive(Debug)]
pub struct Fork<C: Children> {
    children: C,
    roll: Roll<C::Set, C::Index>,
}
clone_in_place!([C: Children] Fork<C> { roll; children });

impl<C: Children> Fork<C> {
    /// Holds children that have not started. The first `run` starts them, in order.
    #[inline]
    pub fn new(children: C) -> Self {
        let mut fork = Self::idle(children);
        fork.roll.owed.insert_range(0..fork.len());
        fork
    }

    /// A fork whose children start only when its owner adds them to those that are owed a call.
    #[inline]
    pub(crate) fn idle(children: C) -> Self {
        Self { children, roll: Roll::new(C::index(0)) }
    }

    pub(crate) fn children_mut(&mut self) -> &mut C {
        &mut self.children
    }

    pub(crate) fn owed(&mut self) -> &mut C::Set {
        &mut self.roll.owed
    }

    /// How many children there are, whether running or not.
    #[inline]
    pub fn len(&self) -> usize {
        self.children.count()
    }

    /// Whether there are no children.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Calls the children that are due, and tells `ended` the index and result of each that ends.
    ///
    /// If `ended` gives a result, the other children are cancelled and the fork ends with it.
    /// Otherwise the fork is done when all children have ended.
    #[inline]
    pub fn run<W>(
        &mut self,
        world: &mut W,
        cx: &mut Cx<'_, W>,
        mut ended: impl FnMut(usize, Result<(), Error>) -> Option<Result<(), Error>>,
    ) -> Step
    where
        C: Acts<W>,
    {
        self.drive(world, cx, |index, result, _: &mut _| ended(index, result))
    }

    #[inline]
    pub(crate) fn drive<W>(&mut self, world: &mut W, cx: &mut Cx<'_, W>, mut ended: impl Decide<C::Set>) -> Step
    where
        C: Acts<W>,
    {
        // Busy children before this index have had their call in this tick.
        let mut passed = if cx.rt.line.pass == Pass::Frame { 0 } else { self.len() };
        if self.roll.has_entry() || cx.requests.is_pending() {
            if let Some(index) = cx.rt.route.pop() {
                return self.visit(index as usize, world, cx);
            }
            passed = passed.max(self.roll.enter(cx.rt, cx.strand));
            if cx.requests.is_pending() {
                return self.roll.interrupted(passed, cx);
            }
        }
        let flow = if C::IS_TUPLE {
            C::unroll(
                #[inline(always)]
                |index| match self.roll.owed.contains(index) || (self.roll.busy.contains(index) && index >= passed) {
                    true => self.take_turn(index, passed, world, cx, &mut ended),
                    false => ControlFlow::Continue(()),
                },
            )
        } else {
            self.take_turns(passed, world, cx, &mut ended)
        };
        match flow {
            ControlFlow::Continue(()) => self.roll.rest(cx),
            ControlFlow::Break(Stop::Interrupted { passed }) => self.roll.interrupted(passed, cx),
            ControlFlow::Break(Stop::Decided(result)) => {
                self.cancel(world, cx);
                result.into()
            }
        }
    }

    /// Calls the due children of an array or a `Vec`. One that `ended` starts may be before `passed`.
    #[inline]
    fn take_turns<W>(
        &mut self,
        mut passed: usize,
        world: &mut W,
        cx: &mut Cx<'_, W>,
        ended: &mut impl Decide<C::Set>,
    ) -> ControlFlow<Stop>
    where
        C: Acts<W>,
    {
        loop {
            let owed = self.roll.owed.first_from(0);
            let end = owed.unwrap_or(self.len());
            let busy = if passed < end { self.roll.busy.first_from(passed).filter(|&busy| busy < end) } else { None };
            let index = match (busy, owed) {
                (Some(first), _) if cx.scope.lane.is_none() => match self.sweep(first..end, world, cx) {
                    Some((index, step, strand)) => {
                        self.roll.record(index, passed, step, strand, cx, ended)?;
                        index
                    }
                    None => end - 1,
                },
                (Some(index), _) | (None, Some(index)) => {
                    self.take_turn(index, passed, world, cx, ended)?;
                    index
                }
                (None, None) => return ControlFlow::Continue(()),
            };
            passed = passed.max(index + 1);
        }
    }

    // A debug build would compile it again for each child of a tuple.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_turn<W>(
        &mut self,
        index: usize,
        passed: usize,
        world: &mut W,
        cx: &mut Cx<'_, W>,
        ended: &mut impl Decide<C::Set>,
    ) -> ControlFlow<Stop>
    where
        C: Acts<W>,
    {
        let (own, roll) = (cx.strand, &mut self.roll);
        let (known, was_owed) = (roll.branch(index, cx), roll.owed.contains(index));
        if was_owed {
            roll.owed.remove(index);
            roll.running.insert(index);
            if !known.is_none() && cx.rt.strands[known].state != State::Idle {
                if cx.rt.is_held(known) {
                    return roll.record(index, passed, cx.rt.take_held(known).into(), known, cx, ended);
                }
                // A pause can take back the message that woke a child.
                if cx.rt.strands[known].is_waiting() && (index < passed || !roll.busy.contains(index)) {
                    return ControlFlow::Continue(());
                }
            }
        }
        (roll.latest, cx.strand) = (C::index(index), known);
        let step = self.children.run_at(index, world, cx);
        let strand = std::mem::replace(&mut cx.strand, own);
        // Most calls need nothing of the runtime.
        match step {
            Step::Continue if !was_owed && strand == known && !cx.requests.is_pending() => ControlFlow::Continue(()),
            Step::Continue if strand.is_none() && !cx.requests.is_pending() => {
                roll.busy.insert(index);
                ControlFlow::Continue(())
            }
            Step::Done if strand.is_none() && !cx.requests.is_pending() => roll.end(index, Ok(()), ended),
            step => roll.record(index, passed, step, strand, cx, ended),
        }
    }

    /// Calls the busy children in `range`, none of which is in a bucket. Stops at one that does more
    /// than stay busy, and gives its index, step and strand. It stands alone so that a crowd compiles
    /// to a plain loop.
    #[inline(never)]
    fn sweep<W>(&mut self, range: Range<usize>, world: &mut W, cx: &mut Cx<'_, W>) -> Option<(usize, Step, StrandId)>
    where
        C: Acts<W>,
    {
        let (own, requests) = (cx.strand, cx.requests);
        let record = cx.rt.strands.record(own);
        let mut cx = cx.on_strand(own);
        cx.scope.lane = None;
        let stop = self.roll.busy.try_each(
            // The compiler then sees that no index needs checking.
            range.start..range.end.min(self.children.count()),
            #[inline(always)]
            |index| {
                let known = cx.rt.strands.branch_in(record, index);
                (self.roll.latest, cx.strand) = (C::index(index), known);
                match self.children.run_at(index, world, &mut cx) {
                    Step::Continue if cx.strand == known && !requests.is_pending() => ControlFlow::Continue(()),
                    step => ControlFlow::Break((index, step, (cx.strand != known).then_some(cx.strand))),
                }
            },
        );
        let (index, step, new_strand) = stop.break_value()?;
        Some((index, step, new_strand.unwrap_or_else(|| cx.rt.strands.branch(own, index))))
    }

    /// Passes on a call that comes out of turn. See `Runtime::end_visit`.
    #[cold]
    #[inline(never)]
    fn visit<W>(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>) -> Step
    where
        C: Acts<W>,
    {
        let strand = cx.rt.strands.branch(cx.strand, index);
        self.roll.latest = C::index(index);
        let step = self.children.run_at(index, world, &mut cx.on_strand(strand));
        cx.rt.end_visit(cx.position, strand, step);
        Step::YIELD
    }

    /// Cancels the running children, last to first. Those that have not started never will.
    #[inline]
    pub fn cancel<W>(&mut self, world: &mut W, cx: &mut Cx<'_, W>)
    where
        C: Acts<W>,
    {
        let (own, panicked) = (cx.strand, cx.scope.panicked);
        let mut first = Some(self.roll.latest.into()).filter(|&index| panicked && self.roll.running.contains(index));
        let mut end = self.len();
        while let Some(index) = first.or_else(|| self.roll.running.last_below(end)) {
            self.roll.running.remove(index);
            (cx.strand, cx.scope.panicked) = (cx.rt.strands.branch(own, index), first.take().is_some());
            if !cx.scope.panicked {
                end = index;
            }
            if !cx.rt.is_held(cx.strand) {
                cx.stop(|cx| self.children.cancel_at(index, world, cx));
            }
        }
        (cx.strand, cx.scope.panicked) = (own, panicked);
        self.roll.busy.clone_from(&C::Set::default());
        self.roll.owed.clone_from(&C::Set::default());
        cx.rt.end_wait(cx.strand);
    }

    /// The progress of each child.
    pub fn walk<'a, 'b, W>(&'a self, walk: &'a mut Walk<'b, W>) -> impl Iterator<Item = Progress> + use<'a, 'b, C, W>
    where
        C: Acts<W>,
    {
        (0..self.len()).map(|index| self.walk_child(index, false, walk))
    }

    /// Saves or loads how far each child has come. A save is refused a place in a fork to which an edit
    /// has added a child.
    pub fn persist<W>(&mut self, place: &mut Persist<'_>) -> Persisted
    where
        C: Acts<W>,
    {
        self.persist_gated(None, place)
    }

    /// The same for an owner that starts the children itself. `held_back` has those that it has not,
    /// and gains those that are new.
    pub(crate) fn persist_gated<W>(&mut self, held_back: Option<&mut WideSet>, place: &mut Persist<'_>) -> Persisted
    where
        C: Acts<W>,
    {
        self.roll.persist(self.len(), held_back, place, &mut |index, place| self.children.persist_at(index, place))
    }

    /// Whether a child is running or about to start.
    pub(crate) fn is_active(&self, index: usize) -> bool {
        self.roll.is_active(index)
    }

    /// `is_held_back` says that the owner has yet to start the child.
    pub(crate) fn walk_child<W>(&self, index: usize, is_held_back: bool, walk: &mut Walk<'_, W>) -> Progress
    where
        C: Acts<W>,
    {
        let child = |walk: &mut Walk<'_, W>| self.children.walk_at(index, walk);
        if self.roll.running.contains(index) {
            walk.on_branch(index, child)
        } else if self.roll.owed.contains(index) {
            walk.before_start(child)
        } else if is_held_back {
            walk.off_strand(child)
        } else {
            walk.after_end(child)
        }
    }
}
