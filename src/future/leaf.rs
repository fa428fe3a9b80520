//! Any future as a leaf.

use std::rc::Rc;
use std::task::Poll;

use futures_lite::FutureExt;
use futures_lite::future::BoxedLocal;

use super::waking::{self, Waking};
use super::{note_future, refuse_future};
use crate::act::{Act, Cx, Persist, Persisted, Progress, Step, Walk};
use crate::compose::{Source, then};
use crate::error::{BoxError, Error, Fault};
use crate::leaf::opaque_debug;

/// Runs a future, and is done when that is ready. Cancelling drops it.
///
/// It is polled when it is reached, and then at the first instant of the tick after each wake, from
/// whichever thread. Take its output with [`store`](FutureAct::store) or [`then`](FutureAct::then). A
/// skip waits for it as for a resource.
///
/// A future cannot be copied, so it cannot be saved or rolled back, and a copy of this act fails
/// with [`Fault::CopiedFuture`]. In a loop, make the future inside [`with`](crate::with).
///
/// ```
/// use cuetree::prelude::*;
///
/// let (mut scheduler, mut score) = (Scheduler::new(), 0);
/// scheduler.spawn(future(async { 42 }).store(|score: &mut u32, fetched| *score = fetched));
/// scheduler.tick(&mut score, Duration::ZERO)?;
/// assert_eq!(score, 42);
/// # Ok::<(), TickError>(())
/// ```
pub fn future<F: IntoFuture + 'static>(future: F) -> FutureAct<F::Output> {
    try_future(async { Ok::<_, Error>(future.await) })
}

/// As [`future`], and fails if the future gives an error.
pub fn try_future<T, E: Into<BoxError>>(future: impl IntoFuture<Output = Result<T, E>> + 'static) -> FutureAct<T> {
    FutureAct { future: Some(async { future.await.map_err(Error::new) }.boxed_local()), waking: None }
}

/// The act that [`future`] and [`try_future`] give.
#[must_use = "an act does nothing until it is spawned"]
pub struct FutureAct<T> {
    future: Option<BoxedLocal<Result<T, Error>>>,
    waking: Option<Waking>,
}
opaque_debug!(FutureAct<T>);

impl<T: 'static> FutureAct<T> {
    /// Hands the output to `store`, with the world.
    pub fn store<W, S: FnOnce(&mut W, T) + 'static>(self, store: S) -> impl Act<W> + use<T, W, S> {
        Store(self, Some(store))
    }

    /// Goes on, at the same instant, with an act built from the output.
    pub fn then<W, A: Act<W>>(self, build: impl FnOnce(&T) -> A + Clone + 'static) -> impl Act<W> {
        then(Keep(self, None), build)
    }

    fn step<W>(&mut self, cx: &mut Cx<'_, W>, take: impl FnOnce(T)) -> Step {
        let Some(future) = &mut self.future else { return cx.fail(Fault::CopiedFuture) };
        match (waking::poll(future, &mut self.waking, cx, |_| {}), &mut self.waking) {
            (Poll::Ready(result), _) => {
                self.future = None;
                result.map(take).into()
            }
            (Poll::Pending, Some(waking)) => waking.run(cx),
            (Poll::Pending, None) => waking::never(cx),
        }
    }
}

impl<T> Clone for FutureAct<T> {
    fn clone(&self) -> Self {
        note_future(self.future.is_some());
        Self { future: None, waking: None }
    }
}

impl<W, T: 'static> Act<W> for FutureAct<T> {
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.step(cx, drop)
    }

    fn cancel(&mut self, _: &mut W, _: &mut Cx<'_, W>) {
        (self.future, self.waking) = (None, None);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        if self.waking.is_none() {
            // Nothing can wake it, which a skip would not learn from its strand.
            walk.pass_over();
        }
        Progress::UNSTARTED
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        refuse_future(self, place)
    }
}

struct Store<T, S>(FutureAct<T>, Option<S>);

impl<T, S> Clone for Store<T, S> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), None)
    }
}

impl<W, T: 'static, S: FnOnce(&mut W, T) + 'static> Act<W> for Store<T, S> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0.step(cx, |output| self.1.take().map_or((), |store| store(world, output)))
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0.cancel(world, cx);
        self.1 = None;
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.0.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        refuse_future(self, place)
    }
}

/// The output is shared between copies, so that it need not be `Clone`.
struct Keep<T>(FutureAct<T>, Option<Rc<T>>);

impl<T> Clone for Keep<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1.clone())
    }
}

impl<W, T: 'static> Act<W> for Keep<T> {
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0.step(cx, |output| self.1 = Some(Rc::new(output)))
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.0.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        refuse_future(self, place)
    }
}

impl<T> Source for Keep<T> {
    type Value = T;

    fn value(&self) -> Option<&T> {
        self.1.as_deref()
    }
}
