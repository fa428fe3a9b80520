//! Leaves that do one thing and are done.

use super::{Leaf, opaque_debug};
use crate::act::{Act, Cx, Persist, Persisted, Progress, Step, Walk};
use crate::error::{BoxError, Error};
use crate::id::Name;

/// Defines a leaf that calls its closure once. It is a `Leaf` always, and an `Act` if it is `Clone`.
macro_rules! once {
    ($(#[$doc:meta])* $name:ident [$($extra:tt)*] [$($bound:tt)*] |$effect:ident, $world:ident, $cx:ident| $body:expr) => {
        $(#[$doc])*
        #[derive(Clone)]
        #[must_use = "an act does nothing until it is spawned"]
        pub struct $name<F>(Option<F>);
        opaque_debug!($name<F>);

        impl<W, F: $($bound)* + 'static, $($extra)*> Leaf<W> for $name<F> {
            #[inline]
            fn step(&mut self, $world: &mut W, $cx: &mut Cx<'_, W>) -> Step {
                $cx.wait_for_turn().unwrap_or_else(|| self.0.take().map_or(Step::Done, |$effect| $body))
            }
        }

        impl<W, F: $($bound)* + Clone + 'static, $($extra)*> Act<W> for $name<F> {
            #[inline]
            fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
                self.step(world, cx)
            }

            fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
                place.step("call").and_then(|()| place.audit(self))
            }
        }
    };
}

once! {
    /// The act that [`call`] gives.
    Call [] [FnOnce(&mut W)] |effect, world, cx| {
        effect(world);
        Step::Done
    }
}

once! {
    /// The act that [`call_cx`] gives.
    CallCx [] [FnOnce(&mut W, &mut Cx<'_, W>)] |effect, world, cx| {
        effect(world, cx);
        Step::Done
    }
}

once! {
    /// The act that [`try_call`] gives.
    TryCall [E: Into<BoxError>] [FnOnce(&mut W) -> Result<(), E>] |effect, world, cx| {
        effect(world).map_err(Error::new).into()
    }
}

/// Calls `effect` once, and is done at the same instant.
///
/// ```
/// use cuetree::prelude::*;
///
/// let (mut scheduler, mut gold) = (Scheduler::new(), 0);
/// scheduler.spawn(call(|gold: &mut u32| *gold += 5));
/// scheduler.tick(&mut gold, Duration::ZERO)?;
/// assert_eq!(gold, 5);
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn call<W, F: FnOnce(&mut W)>(effect: F) -> Call<F> {
    Call(Some(effect))
}

/// As [`call`], with the context too: to spawn, cancel, post, or read the clock.
#[inline]
pub fn call_cx<W, F: FnOnce(&mut W, &mut Cx<'_, W>)>(effect: F) -> CallCx<F> {
    CallCx(Some(effect))
}

/// As [`call`], and fails if `effect` gives an error.
#[inline]
pub fn try_call<W, E: Into<BoxError>, F: FnOnce(&mut W) -> Result<(), E>>(effect: F) -> TryCall<F> {
    TryCall(Some(effect))
}

/// Posts `event`, and is done at the same instant.
#[inline]
pub fn emit<W, E: Clone + 'static>(event: E) -> impl Act<W> {
    Emit(Some(event))
}

#[derive(Clone)]
struct Emit<E>(Option<E>);

impl<W, E: Clone + 'static> Act<W> for Emit<E> {
    #[inline]
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if let Some(event) = self.0.take() {
            cx.post(event);
        }
        Step::Done
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("emit")
    }
}

/// Is done at once, and has no weight. It fills a branch in which nothing is to happen.
#[inline]
pub fn nothing<W>() -> impl Act<W> {
    Nothing
}

#[derive(Clone)]
struct Nothing;

impl<W> Act<W> for Nothing {
    #[inline]
    fn run(&mut self, _: &mut W, _: &mut Cx<'_, W>) -> Step {
        Step::Done
    }

    fn walk(&self, _: &mut Walk<'_, W>) -> Progress {
        Progress::WEIGHTLESS
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("nothing")
    }
}

/// Is done at once, and marks a place in a [`seq`](crate::seq) from which a saved task can start over
/// when an edit has hidden the step that it was at. It also anchors the unnamed steps beside it.
pub fn checkpoint<W>(name: &str) -> impl Act<W> + use<W> {
    Checkpoint(Name::new(name))
}

#[derive(Clone)]
struct Checkpoint(Name);

impl<W> Act<W> for Checkpoint {
    #[inline]
    fn run(&mut self, _: &mut W, _: &mut Cx<'_, W>) -> Step {
        Step::Done
    }

    fn walk(&self, _: &mut Walk<'_, W>) -> Progress {
        Progress::WEIGHTLESS
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.checkpoint(&self.0)
    }
}
