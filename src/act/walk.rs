//! Looking over a tree without running it.

use std::fmt;
use std::iter::Sum;
use std::marker::PhantomData;
use std::time::Duration;

use super::Cx;
use crate::id::Name;
use crate::runtime::{ClockId, Runtime};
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
        self.on_top_of(self.strand, root);
        self.leaves.can_move
    }

    /// Says that the act being walked is busy only to look at what others do.
    pub(crate) fn pass_over(&mut self) {
        self.leaves.is_passed_over = true;
    }

    /// Walks a child that has a name, which reports of where a task stands then show.
    pub fn named(&mut self, name: &str, child: impl FnOnce(&mut Self) -> Progress) -> Progress {
        let Some(search) = self.search.as_mut().filter(|_| self.strand.is_some() && !name.is_empty()) else {
            return child(self);
        };
        search.around.push(Name::new(name));
        self.look();
        let progress = child(self);
        self.search.as_mut().and_then(|search| search.around.pop());
        progress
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

    /// Walks a child of a fork that is about to start.
    pub(crate) fn before_start(&mut self, child: impl FnOnce(&mut Self) -> Progress) -> Progress {
        self.leaves.can_move |= self.strand.is_some();
        self.off_strand(child)
    }

    /// Walks the waits that an act has beside its own strand, on which it has none.
    pub(crate) fn beside(&mut self, strands: impl IntoIterator<Item = StrandId>) {
        self.look();
        for id in strands.into_iter().filter(|&id| self.rt.strands[id].is_waiting() || self.rt.strands[id].woken) {
            self.on_top_of(self.strand.and(Some(id)), |_| Progress::UNSTARTED);
        }
        self.pass_over();
    }

    /// Walks something that calls `enter_name`, and then leaves those names.
    pub(crate) fn with_names(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.search.as_ref().map_or(0, |search| search.around.len());
        inside(self);
        self.search.iter_mut().for_each(|search| search.around.truncate(outer));
    }

    /// As `named`, for the rest of `with_names`, so that deep nesting needs no recursion.
    pub(crate) fn enter_name(&mut self, name: &Name) {
        self.search.iter_mut().for_each(|search| search.around.push(name.clone()));
    }

    /// Walks a running child of a fork.
    pub(crate) fn on_branch(&mut self, index: usize, child: impl FnOnce(&mut Self) -> Progress) -> Progress {
        let progress = self.on_top_of(self.strand.map(|fork| self.rt.strands.branch(fork, index)), child);
        self.pass_over();
        progress
    }

    fn on_top_of(&mut self, strand: Option<StrandId>, act: impl FnOnce(&mut Self) -> Progress) -> Progress {
        self.leaves.is_passed_over = false;
        let progress = self.on(strand, act);
        self.leaves.can_move |= !self.leaves.is_passed_over && strand.is_some_and(|leaf| !self.rt.is_stuck(leaf));
        progress
    }

    /// Walks a child that runs on a part of the world.
    pub(crate) fn for_part<P>(&mut self, child: impl FnOnce(&mut Walk<'a, P>) -> Progress) -> Progress {
        let Self { rt, position, clock, depth, strand, leaves, .. } = *self;
        let mut walk =
            Walk { rt, position, clock, depth, strand, search: self.search.take(), leaves, world: PhantomData };
        let progress = child(&mut walk);
        (self.search, self.leaves) = (walk.search, walk.leaves);
        progress
    }
}
