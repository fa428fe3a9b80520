//! Acts whose type is hidden, and the limit on how deeply they nest.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt;

use super::{Act, Cx, Persist, Persisted, Progress, Step, Walk, hear_through};
use crate::bus::Burst;
use crate::error::Fault;
use crate::limits::BOX_DEPTH;

/// Any act for the world `W`, for a `Vec` of different acts, or a tree that is built at run time.
///
/// Boxes nest up to [`BOX_DEPTH`] deep. One that is deeper fails when it is reached.
///
/// ```
/// use cuetree::prelude::*;
///
/// let mut steps: Vec<BoxAct<u32>> = vec![wait_ticks(1).boxed()];
/// steps.extend((1..=3).map(|n| call(move |sum: &mut u32| *sum += n).boxed()));
///
/// let (mut scheduler, mut sum) = (Scheduler::new(), 0);
/// scheduler.spawn(seq(steps));
/// while !scheduler.is_empty() {
///     scheduler.tick(&mut sum, Duration::ZERO)?;
/// }
/// assert_eq!(sum, 6);
/// # Ok::<(), TickError>(())
/// ```
#[must_use = "an act does nothing until it is spawned"]
pub struct BoxAct<W: 'static>(Box<dyn AnyAct<W>>);

trait AnyAct<W>: Any {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step;
    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>);
    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress;
    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted;
    fn pick<'a>(&self, messages: Burst<'a>, index: usize) -> Option<&'a dyn Any>;
    fn hear(&mut self, world: &mut W, message: &dyn Any);
    fn copy(&self) -> Box<dyn AnyAct<W>>;
    /// Says `false` if `source` is of another type.
    fn copy_from(&mut self, source: &dyn Any) -> bool;
    fn may_hold_boxes(&self) -> bool;
}

/// Keeps `AnyAct`'s methods from competing with `Act`'s.
struct Hidden<A>(A);

impl<W: 'static, A: Act<W>> AnyAct<W> for Hidden<A> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if !std::mem::needs_drop::<A>() {
            return self.0.run(world, cx);
        }
        if cx.scope.depth >= BOX_DEPTH {
            return cx.fail(Fault::TooDeep);
        }
        cx.scope.depth += 1;
        let step = with_room(cx.scope.depth, || self.0.run(world, cx));
        cx.scope.depth -= 1;
        step
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        if cx.scope.depth <= BOX_DEPTH {
            cx.scope.depth += 1;
            with_room(cx.scope.depth, || self.0.cancel(world, cx));
            cx.scope.depth -= 1;
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        if walk.depth > BOX_DEPTH {
            return Progress::UNSTARTED;
        }
        walk.depth += 1;
        let progress = with_room(walk.depth, || self.0.walk(walk));
        walk.depth -= 1;
        progress
    }

    hear_through!(0);

    fn copy(&self) -> Box<dyn AnyAct<W>> {
        match Nesting::enter() {
            Some(nesting) => Box::new(Self(with_room(nesting.outer + 1, || self.0.clone()))),
            None => too_deep(),
        }
    }

    fn copy_from(&mut self, source: &dyn Any) -> bool {
        let Some((source, nesting)) = source.downcast_ref::<Self>().zip(Nesting::enter()) else { return false };
        with_room(nesting.outer + 1, || self.0.clone_from(&source.0));
        true
    }

    fn may_hold_boxes(&self) -> bool {
        std::mem::needs_drop::<A>()
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        if place.depth > BOX_DEPTH {
            return place.step("too deep");
        }
        place.depth += 1;
        let result = with_room(place.depth, || self.0.persist(place));
        place.depth -= 1;
        result
    }
}

/// Goes one box deeper, on a new stack if this one is running out. A level can take kilobytes in a
/// debug build, so the limit on depth alone would not do for a small thread.
#[inline]
fn with_room<T>(depth: u16, deeper: impl FnOnce() -> T) -> T {
    const LEVELS_A_LOOK: u16 = 4;
    const ROOM: usize = 96 * 1024;
    if depth.is_multiple_of(LEVELS_A_LOOK) { stacker::maybe_grow(ROOM, 16 * ROOM, deeper) } else { deeper() }
}

/// Stands in for a box that could never run. It has no size, so it allocates nothing.
fn too_deep<W: 'static>() -> Box<dyn AnyAct<W>> {
    Box::new(Hidden(|_: &mut W, cx: &mut Cx<'_, W>| cx.fail(Fault::TooDeep)))
}

thread_local! {
    /// How many boxes are being cloned or dropped, one inside another. Neither takes an argument.
    static NESTING: Cell<u16> = const { Cell::new(0) };
    /// Boxes too deep to drop in place, which the outermost drop deals with.
    static POSTPONED: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

struct Nesting {
    outer: u16,
}

impl Nesting {
    fn enter() -> Option<Self> {
        let outer = NESTING.get();
        (outer <= BOX_DEPTH).then(|| {
            NESTING.set(outer + 1);
            Self { outer }
        })
    }
}

impl Drop for Nesting {
    fn drop(&mut self) {
        NESTING.set(self.outer);
    }
}

impl<W> BoxAct<W> {
    /// Boxes `act`, as [`ActExt::boxed`](crate::ActExt::boxed) does.
    #[inline]
    pub fn new(act: impl Act<W>) -> Self {
        // A box of a box would only use up depth.
        let mut act = Some(act);
        match (&mut act as &mut dyn Any).downcast_mut::<Option<Self>>().and_then(Option::take) {
            Some(boxed) => boxed,
            None => Self(Box::new(Hidden(act.expect("it is taken only if it is a box")))),
        }
    }

    fn drop_nested(&mut self) {
        let act = std::mem::replace(&mut self.0, too_deep()) as Box<dyn Any>;
        let Some(nesting) = Nesting::enter() else {
            let mut act = Some(act);
            // While the thread is ending the list may be gone, and a leak is better than an overflow.
            let _ = POSTPONED.try_with(|postponed| postponed.borrow_mut().extend(act.take()));
            return std::mem::forget(act);
        };
        with_room(nesting.outer + 1, || drop(act));
        while nesting.outer == 0
            && let Ok(Some(act)) = POSTPONED.try_with(|postponed| postponed.borrow_mut().pop())
        {
            drop(act);
        }
    }
}

impl<W> Drop for BoxAct<W> {
    #[inline]
    fn drop(&mut self) {
        if self.0.may_hold_boxes() {
            self.drop_nested();
        }
    }
}

impl<W> Clone for BoxAct<W> {
    fn clone(&self) -> Self {
        Self(self.0.copy())
    }

    fn clone_from(&mut self, source: &Self) {
        if !self.0.copy_from(&*source.0) {
            *self = source.clone();
        }
    }
}

impl<W> fmt::Debug for BoxAct<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoxAct").finish_non_exhaustive()
    }
}

impl<W> Act<W> for BoxAct<W> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0.run(world, cx)
    }

    #[inline]
    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.0.walk(walk)
    }

    hear_through!(0);

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        self.0.persist(place)
    }
}
