//! Holding a child that runs in its parent's place.

use super::persist::{Inside, Mode};
use super::{Act, Cx, Persist, Persisted, Progress, Step, Walk, clone_in_place};
use crate::error::Error;
use crate::runtime::Runtime;
use crate::store::StrandId;

/// How far a child has come. It is all that a parent needs beside the child, and takes one byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    #[default]
    New,
    Running,
    /// It has ended, and the parent is to hear so once the scheduler has served a request.
    HeldDone,
    /// The same, and the runtime has its error.
    HeldFailed,
    Ended,
}

impl Stage {
    #[inline(always)]
    pub(crate) fn run<W>(&mut self, cx: &mut Cx<'_, W>, child: impl FnOnce(&mut Cx<'_, W>) -> Step) -> Step {
        if *self != Self::Running {
            if cx.requests.is_pending() && *self != Self::Ended {
                return Step::YIELD;
            }
            if *self != Self::New {
                return self.release(cx.rt, cx.strand).into();
            }
            // What woke the act before this one is not for it.
            cx.rt.end_wait(cx.strand);
            *self = Self::Running;
        }
        match child(cx) {
            Step::Continue => Step::Continue,
            Step::Done if cx.requests.is_pending() => {
                *self = Self::HeldDone;
                cx.rt.end_wait(cx.strand);
                Step::YIELD
            }
            Step::Failed(error) if cx.requests.is_pending() => {
                *self = Self::HeldFailed;
                cx.strand = cx.rt.hold(cx.position, cx.strand, Err(error));
                Step::YIELD
            }
            // Made anew, because copying a step stalls on the store of its tag.
            Step::Done => {
                *self = Self::Ended;
                Step::Done
            }
            Step::Failed(error) => {
                *self = Self::Ended;
                Step::Failed(error)
            }
            step => step,
        }
    }

    /// The result of a child that has ended.
    #[cold]
    fn release(&mut self, rt: &mut Runtime, strand: StrandId) -> Result<(), Error> {
        if std::mem::replace(self, Self::Ended) == Self::HeldFailed { rt.take_held(strand) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn cancel<W>(&mut self, cx: &mut Cx<'_, W>, child: impl FnOnce(&mut Cx<'_, W>)) {
        match std::mem::replace(self, Self::Ended) {
            Self::Running => cx.stop(child),
            Self::HeldFailed => cx.rt.report_held(cx.strand),
            Self::New | Self::HeldDone | Self::Ended => {}
        }
    }

    pub(crate) fn walk<W>(self, walk: &mut Walk<'_, W>, child: impl FnOnce(&mut Walk<'_, W>) -> Progress) -> Progress {
        match self {
            Self::Running => child(walk),
            Self::New => walk.off_strand(child),
            Self::HeldDone | Self::HeldFailed | Self::Ended => walk.after_end(child),
        }
    }

    pub(crate) fn persist(&mut self, place: &mut Persist<'_>, child: Inside<'_>) -> Persisted {
        match place.mode {
            Mode::Save | Mode::Load => {
                place.one_of(&[Self::New, Self::Running, Self::HeldDone, Self::HeldFailed, Self::Ended], self)?;
                if *self == Self::Running && place.is_handed_over(child)? {
                    *self = Self::Ended;
                }
                Ok(())
            }
            Mode::Seek => {
                *self = Self::Running;
                child(place)
            }
            Mode::Audit if *self == Self::Ended => Ok(()),
            Mode::Identify | Mode::Outline | Mode::Check | Mode::Audit => child(place),
        }
    }
}

/// The child of a combinator that runs one child at a time.
///
/// A slot cancels its act only if that has started and not ended, never runs it after its end, and
/// lets the scheduler serve a leaf's requests before the parent hears of that end. While the child
/// runs, the parent returns the child's step unchanged. To run children side by side, use a
/// [`Fork`](super::Fork).
///
/// ```
/// use cuetree::prelude::*;
/// use cuetree::{Persist, Persisted, Progress, Slot, Walk};
///
/// /// Fails if its child succeeds, and the other way round.
/// #[derive(Clone)]
/// struct Not<A>(Slot<A>);
///
/// impl<W, A: Act<W>> Act<W> for Not<A> {
///     fn run(&mut self, world: &mut W, cx: &mut Cx<W>) -> Step {
///         match self.0.run(world, cx) {
///             Step::Done => cx.fail("it succeeded"),
///             Step::Failed(_) => Step::Done,
///             running => running,
///         }
///     }
///
///     fn cancel(&mut self, world: &mut W, cx: &mut Cx<W>) {
///         self.0.cancel(world, cx);
///     }
///
///     fn walk(&self, walk: &mut Walk<W>) -> Progress {
///         self.0.walk(walk)
///     }
///
///     fn persist(&mut self, place: &mut Persist) -> Persisted {
///         place.step("not")?;
///         self.0.persist(place)
///     }
/// }
///
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn(Not(Slot::new(wait(Duration::from_secs(1)))));
/// assert!(scheduler.tick(&mut (), Duration::from_secs(1)).is_err());
/// ```
#[derive(Debug)]
pub struct Slot<A> {
    act: A,
    stage: Stage,
}
clone_in_place!([A: Clone] Slot<A> { act, stage });

impl<A> Slot<A> {
    /// Holds an act that has not started.
    #[inline]
    pub fn new(act: A) -> Self {
        Self { act, stage: Stage::New }
    }

    /// The act.
    #[inline]
    pub fn act(&self) -> &A {
        &self.act
    }

    /// Runs the act. After its end, says `Done`.
    #[inline]
    pub fn run<W>(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step
    where
        A: Act<W>,
    {
        self.stage.run(cx, |cx| self.act.run(world, cx))
    }

    /// Cancels the act if it is running, and ends it either way.
    #[inline]
    pub fn cancel<W>(&mut self, world: &mut W, cx: &mut Cx<'_, W>)
    where
        A: Act<W>,
    {
        self.stage.cancel(cx, |cx| self.act.cancel(world, cx));
    }

    /// The act's progress, which is complete once it has ended.
    pub fn walk<W>(&self, walk: &mut Walk<'_, W>) -> Progress
    where
        A: Act<W>,
    {
        self.stage.walk(walk, |walk| self.act.walk(walk))
    }

    /// Saves or loads how far the act has come.
    pub fn persist<W>(&mut self, place: &mut Persist<'_>) -> Persisted
    where
        A: Act<W>,
    {
        self.stage.persist(place, &mut |place| self.act.persist(place))
    }

    pub(crate) fn act_mut(&mut self) -> &mut A {
        &mut self.act
    }

    pub(crate) fn is_done(&self) -> bool {
        matches!(self.stage, Stage::HeldDone | Stage::Ended)
    }
}
