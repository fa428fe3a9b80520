//! Running children side by side, and calling only those that are due.

use std::ops::{ControlFlow, Range};

use super::{Acts, Children, Cx, Progress, Step, Walk};
use crate::error::Error;
use crate::runtime::{Cause, Pass, Rest};
use crate::store::{IndexSet, StrandId};

/// The children of a combinator that runs them side by side, as `para` and `race` do.
///
/// A fork remembers what each child waits for, and calls only those that are due, in order. Its
/// owner decides what a child's end means, and returns the fork's step unchanged.
///
/// ```
/// use cuetree::prelude::*;
/// use cuetree::Acts;
///
/// /// Done when enough of its children are.
/// #[derive(Clone)]
/// struct Quorum<C: cuetree::Children>(Fork<C>, usize);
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
/// }
///
/// let votes = [1, 2, 9].map(|seconds| wait(Duration::from_secs(seconds)));
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn(Quorum(Fork::new(votes), 2));
/// scheduler.tick(&mut (), Duration::from_secs(2))?;
/// assert!(scheduler.is_empty());
/// # Ok::<(), TickError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fork<C: Children> {
    children: C,
    /// Started and not ended.
    running: C::Set,
    /// To be called in every tick.
    busy: C::Set,
    /// To be called now: new, woken, or stopped by a request.
    owed: Owed<C::Set>,
    /// A child has suspended, and the loops around the fork have not heard so.
    has_waited: bool,
}

/// Lets the owner of a fork start more children when one ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Owed<S>(S);

impl<S: IndexSet> Owed<S> {
    #[inline]
    pub(crate) fn start(&mut self, index: usize) {
        self.0.insert(index);
    }
}

/// What a child said, and its strand if the call gave it one.
struct Answer {
    index: usize,
    step: Step,
    new_strand: Option<StrandId>,
}

impl<C: Children> Fork<C> {
    /// Holds children that have not started. The first `run` starts them, in order.
    #[inline]
    pub fn new(children: C) -> Self {
        let mut fork = Self::idle(children);
        fork.owed.0.insert_range(0..fork.len());
        fork
    }

    /// A fork whose children start only when its owner says so.
    #[inline]
    pub(crate) fn idle(children: C) -> Self {
        Self { children, running: C::Set::default(), busy: C::Set::default(), owed: Owed::default(), has_waited: false }
    }

    pub(crate) fn owed(&mut self) -> &mut Owed<C::Set> {
        &mut self.owed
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
        self.drive(world, cx, |index, result, _| ended(index, result))
    }

    #[inline]
    pub(crate) fn drive<W>(
        &mut self,
        world: &mut W,
        cx: &mut Cx<'_, W>,
        mut ended: impl FnMut(usize, Result<(), Error>, &mut Owed<C::Set>) -> Option<Result<(), Error>>,
    ) -> Step
    where
        C: Acts<W>,
    {
        // Busy children before this index have had their call in this tick.
        let mut passed = if cx.rt.line.pass == Pass::Frame { 0 } else { self.len() };
        if !cx.strand.is_none() {
            if let Some(index) = cx.rt.route.pop() {
                return self.visit(index as usize, world, cx);
            }
            let woken = |index| {
                if self.running.contains(index) {
                    self.owed.start(index);
                }
            };
            passed = passed.max(cx.rt.enter_fork(cx.strand, woken));
        }
        loop {
            let owed = self.owed.0.first_from(0);
            if cx.requests.is_pending() && (owed.is_some() || self.busy.first_from(passed).is_some()) {
                cx.strand = cx.rt.strands.set_bookmark(cx.strand, cx.rt.line.frame, passed);
                return Step::YIELD;
            }
            let Answer { index, step, new_strand } =
                match (self.sweep(passed..owed.unwrap_or(self.len()), world, cx), owed) {
                    (ControlFlow::Break(answer), _) => answer,
                    (_, Some(index)) => {
                        let is_busy_now = index >= passed && self.busy.contains(index);
                        passed = passed.max(index + 1);
                        let Some(answer) = self.call_owed(index, is_busy_now, world, cx) else { continue };
                        answer
                    }
                    (_, None) => return self.rest(cx),
                };
            passed = passed.max(index + 1);
            if let Some(result) = self.settle(index, step, new_strand, cx)
                && let Some(verdict) = ended(index, result, &mut self.owed)
            {
                self.cancel(world, cx);
                return verdict.into();
            }
        }
    }

    #[inline(always)]
    fn call<W>(children: &mut C, index: usize, world: &mut W, cx: &mut Cx<'_, W>) -> Answer
    where
        C: Acts<W>,
    {
        let strand = cx.rt.strands.branch(cx.strand, index);
        let mut cx = cx.on_strand(strand);
        let step = cx.call(|cx| children.run_at(index, world, cx));
        Answer { index, step, new_strand: (cx.strand != strand).then_some(cx.strand) }
    }

    /// Calls the busy children in `range`, and stops at one that does more than stay busy.
    #[inline(always)]
    fn sweep<W>(&mut self, range: Range<usize>, world: &mut W, cx: &mut Cx<'_, W>) -> ControlFlow<Answer>
    where
        C: Acts<W>,
    {
        self.busy.try_each(range, |index| match Self::call(&mut self.children, index, world, cx) {
            Answer { step: Step::Continue, new_strand: None, .. } if !cx.requests.is_pending() => {
                ControlFlow::Continue(())
            }
            answer => ControlFlow::Break(answer),
        })
    }

    #[inline(always)]
    fn call_owed<W>(&mut self, index: usize, is_busy_now: bool, world: &mut W, cx: &mut Cx<'_, W>) -> Option<Answer>
    where
        C: Acts<W>,
    {
        self.owed.0.remove(index);
        let strand = cx.rt.strands.branch(cx.strand, index);
        if cx.rt.is_held(strand) {
            return Some(Answer { index, step: cx.rt.take_held(strand).into(), new_strand: None });
        }
        // A pause can take back the message that woke a child.
        if !strand.is_none() && !is_busy_now && cx.rt.strands[strand].is_waiting() {
            return None;
        }
        self.running.insert(index);
        Some(Self::call(&mut self.children, index, world, cx))
    }

    /// Records how a child stands after a call, and gives its result if it has ended.
    #[inline(always)]
    fn settle<W>(
        &mut self,
        index: usize,
        step: Step,
        new_strand: Option<StrandId>,
        cx: &mut Cx<'_, W>,
    ) -> Option<Result<(), Error>> {
        let known = cx.rt.strands.branch(cx.strand, index);
        let mut strand = new_strand.unwrap_or(known);
        let rest = cx.rt.rest(cx.position, &mut strand, step, cx.requests.is_pending());
        if strand != known {
            cx.strand = cx.rt.strands.set_branch(cx.strand, index, strand);
        }
        match rest {
            Rest::Running { busy, waiting } => {
                self.busy.set(index, busy);
                self.has_waited |= waiting;
            }
            Rest::Yielded => self.owed.start(index),
            Rest::Ended(result) => {
                self.running.remove(index);
                self.busy.remove(index);
                if !strand.is_none() {
                    cx.rt.free_branch(cx.strand, index);
                }
                return Some(result);
            }
        }
        None
    }

    /// The fork's own step once no child is due.
    #[inline(always)]
    fn rest<W>(&mut self, cx: &mut Cx<'_, W>) -> Step {
        if self.running.is_empty() {
            cx.rt.end_wait(cx.strand);
            return Step::Done;
        }
        match (!self.busy.is_empty(), std::mem::take(&mut self.has_waited)) {
            (true, false) => Step::Continue,
            (busy, waiting) => Step::on(Cause::Branches { busy, waiting }),
        }
    }

    /// Passes on a call that comes out of turn. See `Runtime::end_visit`.
    #[inline]
    fn visit<W>(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>) -> Step
    where
        C: Acts<W>,
    {
        let strand = cx.rt.strands.branch(cx.strand, index);
        let step = visit_child(&mut self.children, index, world, cx.on_strand(strand));
        cx.rt.end_visit(strand, step);
        Step::YIELD
    }

    /// Cancels the running children, last to first. Those that have not started never will.
    #[inline]
    pub fn cancel<W>(&mut self, world: &mut W, cx: &mut Cx<'_, W>)
    where
        C: Acts<W>,
    {
        // A panic is answered like a request, so the child that it came from is the first one owed.
        let mut panicked = self.owed.0.first_from(0).filter(|&index| cx.scope.panicked && self.running.contains(index));
        let mut end = self.len();
        while let Some(index) = panicked.or_else(|| self.running.last_below(end)) {
            self.running.remove(index);
            let strand = cx.rt.strands.branch(cx.strand, index);
            let mut cx = cx.on_strand(strand);
            cx.scope.panicked = panicked.take().is_some();
            if !cx.scope.panicked {
                end = index;
            }
            if !cx.rt.is_held(strand) {
                cx.stop(|cx| self.children.cancel_at(index, world, cx));
            }
        }
        (self.busy, self.owed) = Default::default();
        cx.rt.end_wait(cx.strand);
    }

    /// The progress of each child.
    pub fn walk<'a, 'b, W>(&'a self, walk: &'a mut Walk<'b, W>) -> impl Iterator<Item = Progress> + use<'a, 'b, C, W>
    where
        C: Acts<W>,
    {
        (0..self.len()).map(|index| self.walk_child(index, false, walk))
    }

    /// `is_held_back` says that the owner has yet to start the child.
    pub(crate) fn walk_child<W>(&self, index: usize, is_held_back: bool, walk: &mut Walk<'_, W>) -> Progress
    where
        C: Acts<W>,
    {
        let child = |walk: &mut Walk<'_, W>| self.children.walk_at(index, walk);
        if self.running.contains(index) {
            walk.on_branch(index, child)
        } else if is_held_back || self.owed.0.contains(index) {
            walk.off_strand(child)
        } else {
            walk.off_strand(child).completed()
        }
    }
}

impl<A: 'static> Fork<Vec<A>> {
    /// Adds a child, which starts at the next call.
    pub(crate) fn push(&mut self, child: A) {
        self.owed.start(self.children.len());
        self.children.push(child);
    }
}

/// Takes the context by value, so that the rare path does not force the usual one's into memory.
#[cold]
#[inline(never)]
fn visit_child<W>(children: &mut impl Acts<W>, index: usize, world: &mut W, mut cx: Cx<'_, W>) -> Step {
    cx.call(|cx| children.run_at(index, world, cx))
}
