//! Looking over a tree without running it.

pub(super) mod survey;

use std::fmt;
use std::iter::Sum;
use std::marker::PhantomData;
use std::time::Duration;

use self::survey::{Ends, StepState, Survey};
use super::persist::Handover;
use super::{Began, Cx};
use crate::id::Name;
use crate::runtime::{ClockId, Flags, Runtime};
use crate::store::StrandId;

/// How far an act has come, and how much it counts beside its siblings.
///
/// A leaf weighs 1, and a sum of parts weighs what they do together.
///
/// ```
/// use cuetree::Progress;
///
/// let both: Progress = [Progress::of(1.0, 2.0), Progress::UNSTARTED.weighted(4.0)].into_iter().sum();
/// assert_eq!((both.fraction(), both.weight()), (0.1, 5.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    done: f64,
    weight: f64,
}

impl Progress {
    /// A leaf that has done nothing yet.
    pub const UNSTARTED: Self = Self { done: 0.0, weight: 1.0 };
    /// An act that does not count.
    pub const WEIGHTLESS: Self = Self { done: 0.0, weight: 0.0 };

    /// A leaf that has done `done` of `total`. The fraction is kept within 0 to 1, and is never NaN.
    pub fn of(done: f64, total: f64) -> Self {
        let fraction = done / total;
        Self { done: if fraction > 0.0 { fraction.min(1.0) } else { 0.0 }, weight: 1.0 }
    }

    /// The share that is done, from 0 to 1.
    pub fn fraction(self) -> f64 {
        Self::of(self.done, self.weight).done
    }

    /// How much the act counts.
    pub fn weight(self) -> f64 {
        self.weight
    }

    /// The same fraction with another weight.
    #[must_use]
    pub fn weighted(self, weight: f64) -> Self {
        Self { done: self.fraction() * weight, weight }
    }

    /// The same weight, all done.
    #[must_use]
    pub fn completed(self) -> Self {
        Self { done: self.weight, ..self }
    }

    /// For alternatives: the greater fraction, and the greater weight.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        let ahead = if other.fraction() > self.fraction() { other } else { self };
        ahead.weighted(self.weight.max(other.weight))
    }

    /// What a user is told of an act that is not done, which is never quite 1.
    pub(crate) fn reading(self) -> f32 {
        (self.fraction() as f32).min(1.0_f32.next_down())
    }
}

impl Sum for Progress {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::WEIGHTLESS, |sum, part| Self { done: sum.done + part.done, weight: sum.weight + part.weight })
    }
}

/// The search for the names around one wait.
#[derive(Default)]
struct Search {
    strand: StrandId,
    around: Vec<Name>,
    found: Vec<Name>,
}

/// The search for a running leaf that time alone would move on.
#[derive(Clone, Copy, Default)]
struct Leaves {
    /// The strand being walked has been found to end in a fork or an onlooker, not in a leaf.
    is_passed_over: bool,
    can_move: bool,
    passes_over_timeouts: bool,
}

/// A visit to every act of a tree. See [`Act::walk`](super::Act::walk).
pub struct Walk<'a, W> {
    rt: &'a Runtime,
    position: usize,
    pub(crate) clock: ClockId,
    pub(crate) depth: u16,
    /// `None` inside an act that is not running.
    strand: Option<StrandId>,
    search: Option<Search>,
    survey: Option<Box<Survey>>,
    /// Set to list the clocks and lanes that the tree has open.
    pub(crate) opened: Option<Handover>,
    leaves: Leaves,
    world: PhantomData<fn(&mut W)>,
}

impl<W> fmt::Debug for Walk<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Walk").field("now", &self.now()).finish_non_exhaustive()
    }
}

impl<'a, W> Walk<'a, W> {
    pub(crate) fn new(rt: &'a Runtime, position: usize) -> Self {
        let strand = Some(rt.tasks[position].strand);
        Self {
            rt,
            position,
            clock: ClockId::TASK,
            depth: 0,
            strand,
            search: None,
            survey: None,
            opened: None,
            leaves: Leaves::default(),
            world: PhantomData,
        }
    }

    /// A walk of the act that is being called.
    pub(crate) fn within(cx: &'a Cx<'_, W>) -> Self {
        Self { clock: cx.scope.clock, depth: cx.scope.depth, strand: Some(cx.strand), ..Self::new(cx.rt, cx.position) }
    }

    /// This instant, on the act's clock.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.rt.local_span(self.position, self.clock).0)
    }

    /// The names of the steps around the wait on `strand`, outermost first.
    pub(crate) fn path_to(mut self, strand: StrandId, root: impl FnOnce(&mut Self) -> Progress) -> Vec<Name> {
        self.search = Some(Search { strand, ..Search::default() });
        root(&mut self);
        self.search.map(|search| search.found).unwrap_or_default()
    }

    pub(crate) fn finds_leaf_that_can_move(mut self, root: impl FnOnce(&mut Self) -> Progress) -> bool {
        self.on_top_of(self.strand, 0, root);
        self.leaves.can_move
    }

    /// As `finds_leaf_that_can_move`, where to time out is not to move.
    pub(crate) fn finds_leaf_that_can_succeed(mut self, root: impl FnOnce(&mut Self) -> Progress) -> bool {
        self.leaves.passes_over_timeouts = true;
        self.finds_leaf_that_can_move(root)
    }

    /// Lists the task's named steps and its running strands.
    pub(crate) fn survey(mut self, root: impl FnOnce(&mut Self) -> Progress) -> (Survey, Progress) {
        self.survey = Some(Box::default());
        let has_started = self.rt.tasks[self.position].flags.has(Flags::STARTED);
        let progress = if has_started { self.on_top_of(self.strand, 0, root) } else { self.off_strand(root) };
        (self.survey.map(|survey| *survey).unwrap_or_default(), progress)
    }

    /// Tells the survey, if this is one, something about the running act that is being walked.
    #[inline]
    fn tell(&mut self, news: impl FnOnce(&mut survey::SeenStrand)) {
        if let Some(survey) = self.survey.as_mut().filter(|_| self.strand.is_some()) {
            news(survey.current());
        }
    }

    /// Says which of its children the fork being walked ends with.
    #[inline]
    pub(crate) fn ends(&mut self, ends: Ends) {
        self.tell(|strand| strand.ends = ends);
    }

    /// Says that the act being walked looks at a condition in each tick, and so may end whatever its children do.
    #[inline]
    pub(crate) fn looks_at_condition(&mut self) {
        self.tell(|strand| strand.is_looking = true);
    }

    /// Says how long the leaf being walked has waited, on its own clock.
    #[inline]
    pub(crate) fn has_waited(&mut self, nanos: u64) {
        self.tell(|strand| strand.waited = Some(nanos));
    }

    /// Says that the act being walked is busy only to look at what others do.
    pub(crate) fn pass_over(&mut self) {
        self.leaves.is_passed_over = true;
    }

    /// Walks a child that has a name, which the live tree and reports of where a task stands then show.
    pub fn named(&mut self, name: &str, child: impl FnOnce(&mut Self) -> Progress) -> Progress {
        self.named_since(name, Began::NOT_YET, child)
    }

    pub(crate) fn named_since(
        &mut self,
        name: &str,
        began: Began,
        child: impl FnOnce(&mut Self) -> Progress,
    ) -> Progress {
        if name.is_empty() || (self.search.is_none() && self.survey.is_none()) {
            return child(self);
        }
        let mut child = Some(child);
        self.within_step(name, began, &mut |walk| child.take().expect("a step is walked once")(walk))
    }

    /// This and the other parts that do not depend on the child's type are compiled once, not for each step.
    fn within_step(&mut self, name: &str, began: Began, child: &mut dyn FnMut(&mut Self) -> Progress) -> Progress {
        let mut progress = Progress::WEIGHTLESS;
        self.with_names(|walk| {
            let step = walk.enter_step(&Name::new(name), began);
            walk.look();
            progress = child(walk);
            walk.survey.as_mut().zip(step).into_iter().for_each(|(survey, step)| survey.measure(step, progress));
        });
        progress
    }

    fn enter_step(&mut self, name: &Name, began: Began) -> Option<usize> {
        self.search.iter_mut().for_each(|search| search.around.push(name.clone()));
        self.survey.as_mut()?.enter_step(name, began, self.strand)
    }

    fn look(&mut self) {
        if let Some(search) = self.search.as_mut().filter(|search| Some(search.strand) == self.strand) {
            search.found.clone_from(&search.around);
        }
    }

    fn on(&mut self, strand: Option<StrandId>, child: impl FnOnce(&mut Self) -> Progress) -> Progress {
        let own = std::mem::replace(&mut self.strand, strand);
        self.look();
        let progress = child(self);
        self.strand = own;
        progress
    }

    /// Walks a child that is not running.
    pub(crate) fn off_strand(&mut self, child: impl FnOnce(&mut Self) -> Progress) -> Progress {
        let leaves = self.leaves;
        let progress = self.on(None, child);
        self.leaves = leaves;
        progress
    }

    /// Walks a child that has ended, and counts it as complete.
    pub(crate) fn after_end(&mut self, child: impl FnOnce(&mut Self) -> Progress) -> Progress {
        let outer = self.list_steps_as(StepState::Ended);
        let progress = self.off_strand(child);
        self.list_steps_as(outer);
        progress.completed()
    }

    /// Sets how a survey lists the steps that are not running, and gives how it did.
    fn list_steps_as(&mut self, state: StepState) -> StepState {
        self.survey.as_mut().map_or(state, |survey| std::mem::replace(&mut survey.off_strand, state))
    }

    /// Walks a child of a fork that is about to start.
    pub(crate) fn before_start(&mut self, child: impl FnOnce(&mut Self) -> Progress) -> Progress {
        self.has_new_child();
        self.off_strand(child)
    }

    fn has_new_child(&mut self) {
        self.leaves.can_move |= self.strand.is_some();
        self.tell(|strand| strand.has_new_child = true);
    }

    /// Walks the waits that an act has beside its own strand, on which it has none.
    pub(crate) fn beside(&mut self, strands: impl IntoIterator<Item = StrandId>) {
        self.look();
        for id in strands.into_iter().filter(|&id| self.rt.strands[id].is_waiting() || self.rt.strands[id].woken) {
            self.on_top_of(self.strand.and(Some(id)), usize::MAX, |_| Progress::UNSTARTED);
        }
        self.pass_over();
    }

    /// Walks something that calls `enter_name`, and then leaves those names.
    pub(crate) fn with_names(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.search.as_ref().map_or(0, |search| search.around.len());
        let outer_step = self.survey.as_ref().map(|survey| survey.step);
        inside(self);
        self.survey.as_mut().zip(outer_step).into_iter().for_each(|(survey, step)| survey.step = step);
        self.search.iter_mut().for_each(|search| search.around.truncate(outer));
    }

    /// As `named`, for the rest of `with_names`, so that deep nesting needs no recursion.
    pub(crate) fn enter_name(&mut self, name: &Name) {
        self.enter_step(name, Began::NOT_YET);
    }

    /// Walks a running child of a fork.
    pub(crate) fn on_branch(&mut self, index: usize, child: impl FnOnce(&mut Self) -> Progress) -> Progress {
        let progress = self.on_top_of(self.strand.map(|fork| self.rt.strands.branch(fork, index)), index, child);
        self.pass_over();
        progress
    }

    fn on_top_of(
        &mut self,
        strand: Option<StrandId>,
        branch: usize,
        act: impl FnOnce(&mut Self) -> Progress,
    ) -> Progress {
        self.enter_strand(strand, branch);
        let progress = self.on(strand, act);
        self.leave_strand(strand);
        progress
    }

    fn enter_strand(&mut self, strand: Option<StrandId>, branch: usize) {
        self.leaves.is_passed_over = false;
        self.survey.as_mut().zip(strand).into_iter().for_each(|(survey, id)| survey.enter_strand(id, branch));
    }

    fn leave_strand(&mut self, strand: Option<StrandId>) {
        if let Some(survey) = self.survey.as_mut().filter(|_| strand.is_some()) {
            survey.leave_strand(self.leaves.is_passed_over);
        }
        let stands = |leaf| self.rt.is_stuck(leaf) || (self.leaves.passes_over_timeouts && self.rt.is_timeout(leaf));
        self.leaves.can_move |= !self.leaves.is_passed_over && !strand.is_none_or(stands);
    }

    /// Walks a child that runs on a part of the world.
    pub(crate) fn for_part<P>(&mut self, child: impl FnOnce(&mut Walk<'a, P>) -> Progress) -> Progress {
        let Self { rt, position, clock, depth, strand, leaves, .. } = *self;
        let (search, survey, opened) = (self.search.take(), self.survey.take(), self.opened.take());
        let mut walk = Walk { rt, position, clock, depth, strand, search, survey, opened, leaves, world: PhantomData };
        let progress = child(&mut walk);
        (self.search, self.survey, self.opened, self.leaves) = (walk.search, walk.survey, walk.opened, walk.leaves);
        progress
    }
}
