//! Leaves whose closures may capture and still be saved, because they cannot change what they capture.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::act::{Act, Cx, IntoStep, Persist, Persisted, Progress, Step, Walk, forward_to, of_closure};

/// A leaf whose closure is `Fn`.
#[derive(Clone)]
struct Stateless<A>(A);

impl<W, A: Act<W>> Act<W> for Stateless<A> {
    forward_to!(0);

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.is_vouched_for = true;
        let result = self.0.persist(place);
        place.is_vouched_for = false;
        result
    }
}

/// A closure as an act that can be saved. What it has captured is built again, not saved, so it must
/// not keep state in a `Cell` or the like.
pub fn closure<W, R: IntoStep>(each: impl Fn(&mut W, &mut Cx<'_, W>) -> R + Clone + 'static) -> impl Act<W> {
    Stateless(each)
}

/// [`until`](crate::until), for a condition that captures.
pub fn until<W>(condition: impl Fn(&W) -> bool + Clone + 'static) -> impl Act<W> {
    Stateless(crate::until(condition))
}

/// [`each_event`](crate::each_event), for a handler that captures.
pub fn each_event<W, E: Clone + 'static>(handler: impl Fn(&mut W, &E) + Clone + 'static) -> impl Act<W> {
    Stateless(crate::each_event(handler))
}

/// [`each_event_cx`](crate::each_event_cx), for a handler that captures.
pub fn each_event_cx<W, E: Clone + 'static>(
    handler: impl Fn(&mut W, &E, &mut Cx<'_, W>) + Clone + 'static,
) -> impl Act<W> {
    Stateless(crate::each_event_cx(handler))
}

/// [`during`](crate::during), for a closure that captures.
pub fn during<W>(duration: Duration, each: impl Fn(&mut W, Duration) + Clone + 'static) -> impl Act<W> {
    Stateless(crate::during(duration, each))
}

/// A closure as an act, with state of its own that is saved.
///
/// ```
/// use cuetree::prelude::*;
/// use cuetree::save::{Catalog, stateful};
///
/// let type_out = stateful(0, |typed: &mut usize, screen: &mut String, _| {
///     screen.extend("Hello".chars().nth(*typed));
///     *typed += 1;
///     if *typed < 5 { Step::Continue } else { Step::Done }
/// });
/// assert!(Catalog::new().check(type_out).is_empty());
/// ```
pub fn stateful<W, S: Serialize + DeserializeOwned + Clone + 'static, R: IntoStep>(
    state: S,
    each: impl Fn(&mut S, &mut W, &mut Cx<'_, W>) -> R + Clone + 'static,
) -> impl Act<W> {
    Stateful { state, each }
}

#[derive(Clone)]
struct Stateful<S, F> {
    state: S,
    each: F,
}

impl<W, S, R, F> Act<W> for Stateful<S, F>
where
    S: Serialize + DeserializeOwned + Clone + 'static,
    R: IntoStep,
    F: Fn(&mut S, &mut W, &mut Cx<'_, W>) -> R + Clone + 'static,
{
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        of_closure(&mut |world: &mut W, cx: &mut Cx<'_, W>| (self.each)(&mut self.state, world, cx), world, cx)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("stateful")?;
        place.data(&mut self.state)
    }
}
