//! What an act is, and the parts that combinators are made from.

mod answer;
mod boxed;
mod children;
mod cx;
mod fork;
pub(crate) mod persist;
mod pool;
mod remote;
mod roll;
mod slot;
mod spans;
mod step;
mod walk;

use std::any::{Any, type_name};

pub use boxed::BoxAct;
pub use children::{Acts, Children, IntoChildren};
pub(crate) use children::{children_themselves, for_each_tuple};
pub use cx::Cx;
pub(crate) use cx::{Lift, request_spawn};
pub use fork::Fork;
pub(crate) use fork::crew::{Crew, Halt, Seat};
pub use persist::{Persist, Persisted, Stopped};
pub(crate) use pool::{Due, Hearing, Pools};
pub use remote::Remote;
pub use slot::Slot;
pub(crate) use slot::Stage;
pub(crate) use spans::Began;
pub(crate) use step::of_closure;
pub use step::{IntoStep, Step, Suspension};
pub use walk::survey::StepState;
pub(crate) use walk::survey::{Ends, SeenStep, SeenStrand, Survey};
pub use walk::{Progress, Walk};

use crate::bus::Burst;
pub(crate) use crate::store::clone_in_place;

/// Work that can stop and go on later, in a world of type `W`.
///
/// Every `FnMut(&mut W, &mut Cx<W>) -> Step` that is `Clone` is an act, and so is one that returns
/// `Result<Step, Error>`. Implement the trait for a leaf that needs [`cancel`](Act::cancel) or
/// [`walk`](Act::walk), or for a combinator, which keeps its children in a [`Slot`] or a [`Fork`].
///
/// ```
/// use cuetree::prelude::*;
/// use cuetree::{Progress, Walk};
///
/// /// Takes one step a tick, and sits down if it is stopped.
/// #[derive(Clone)]
/// struct March { taken: u32, steps: u32 }
///
/// impl Act<Vec<&'static str>> for March {
///     fn run(&mut self, log: &mut Vec<&'static str>, _: &mut Cx<Vec<&'static str>>) -> Step {
///         log.push("step");
///         self.taken += 1;
///         if self.taken == self.steps { Step::Done } else { Step::Continue }
///     }
///
///     fn cancel(&mut self, log: &mut Vec<&'static str>, _: &mut Cx<Vec<&'static str>>) {
///         log.push("sit");
///     }
///
///     fn walk(&self, _: &mut Walk<Vec<&'static str>>) -> Progress {
///         Progress::of(self.taken.into(), self.steps.into())
///     }
/// }
///
/// let (mut scheduler, mut log) = (Scheduler::new(), Vec::new());
/// let march = scheduler.spawn(March { taken: 0, steps: 4 });
/// scheduler.tick(&mut log, Duration::ZERO)?;
/// assert_eq!(scheduler.progress(march), Some(0.25));
/// scheduler.cancel(march, &mut log);
/// assert_eq!(log, ["step", "sit"]);
/// # Ok::<(), TickError>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "this is not an act for the world `{W}`",
    label = "not an act",
    note = "every child of a tree must be an act for the same world, `{W}`",
    note = "a closure needs typed parameters: `|world: &mut {W}, cx: &mut Cx<_>| Step::Done`",
    note = "for a closure that takes only the world, use `call(..)`; for one that is not `Clone`, `unique(..)`"
)]
#[must_use = "an act does nothing until it is spawned"]
pub trait Act<W>: Clone + 'static {
    /// Takes one step, and says when to be called next.
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step;

    /// Called once if the act has been run, has not ended, and never will be run again.
    #[inline]
    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        let _ = (world, cx);
    }

    /// Says how far the act has come. A combinator walks each child and combines their answers.
    ///
    /// The weight must be the same before, while and after the act runs.
    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        let _ = walk;
        Progress::UNSTARTED
    }

    /// Saves the act's state, or loads it into a fresh copy: the same calls do both. A combinator then
    /// visits its children. See `docs/saving.md`.
    ///
    /// Without this, an act that has any fields refuses to be saved while it is running.
    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("custom")?;
        place.audit(self)?;
        if size_of::<Self>() == 0 {
            return Ok(());
        }
        place.refuse(format_args!("`{}` does not say what its state is; implement `Act::persist`", type_name::<Self>()))
    }

    /// If all that the act does with each message is to hand it to a handler, gives the message at `index`.
    /// A burst then needs no `run` for each. Where this is inlined, the message's type is known to `hear`.
    #[doc(hidden)]
    #[inline]
    fn pick<'a>(&self, messages: Burst<'a>, index: usize) -> Option<&'a dyn Any> {
        let _ = (messages, index);
        None
    }

    /// Hands a message that `pick` gave to the handler.
    #[doc(hidden)]
    #[inline]
    fn hear(&mut self, world: &mut W, message: &dyn Any) {
        let _ = (world, message);
    }

    /// Reads what the next call will, so that it is in the cache by then. The answer means nothing.
    #[doc(hidden)]
    #[inline]
    fn touch(&self) -> usize {
        0
    }
}

impl<W, F, R> Act<W> for F
where
    F: FnMut(&mut W, &mut Cx<'_, W>) -> R + Clone + 'static,
    R: IntoStep,
{
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        step::of_closure(self, world, cx)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("closure")?;
        place.audit(self)?;
        place.closure::<F>("`save::closure` or `save::stateful`")
    }
}

/// The methods of an act that is its one child in all but `persist`.
macro_rules! forward_to {
    ($child:tt) => {
        #[inline]
        fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
            self.$child.run(world, cx)
        }

        fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
            self.$child.cancel(world, cx);
        }

        fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
            self.$child.walk(walk)
        }

        $crate::act::hear_through!($child);
    };
}
pub(crate) use forward_to;

/// The methods by which an act lets its one child hear a burst of messages.
macro_rules! hear_through {
    ($child:tt) => {
        #[inline]
        fn pick<'a>(&self, messages: $crate::bus::Burst<'a>, index: usize) -> Option<&'a dyn std::any::Any> {
            self.$child.pick(messages, index)
        }

        #[inline]
        fn hear(&mut self, world: &mut W, message: &dyn std::any::Any) {
            self.$child.hear(world, message);
        }
    };
}
pub(crate) use hear_through;
