//! What a script can ask of the act that runs it.

use std::any::Any;
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use super::desk::{Answer, Awaited, Desk, Job};
use crate::act::{Act, Cx, Progress, Step, Walk};
use crate::error::Error;
use crate::leaf::wait_for;
use crate::resource::ResourceHandle;

/// A [`script`](super::script)'s way to the world and to other acts.
///
/// Each method gives a future that does nothing until it is awaited. The script goes on at the
/// instant when the work ends. Several can be awaited side by side, with any crate's combinators,
/// and one that is dropped is cancelled before the script's next piece of work starts.
///
/// ```
/// use cuetree::prelude::*;
/// use futures_lite::future::or;
///
/// let (mut scheduler, mut answer) = (Scheduler::new(), '?');
/// scheduler.spawn(script(async |host: &Host<char>| {
///     let key = async { Ok(host.event::<char>().await) };
///     let silence = async { host.run(wait(Duration::from_secs(5))).await.map(|()| 'n') };
///     let chosen = or(key, silence).await?;
///     host.call(move |answer| *answer = chosen).await;
///     Ok(())
/// }));
/// scheduler.tick(&mut answer, Duration::from_secs(5))?;
/// assert_eq!(answer, 'n');
/// # Ok::<(), TickError>(())
/// ```
pub struct Host<W>(pub(super) Rc<RefCell<Desk<W>>>);

impl<W> fmt::Debug for Host<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host").finish_non_exhaustive()
    }
}

impl<W: 'static> Host<W> {
    /// Runs an act, and gives its error if it fails.
    #[inline]
    pub fn run(&self, act: impl Act<W>) -> impl Future<Output = Result<(), Error>> + Unpin {
        Awaited::new(&self.0, Run(act))
    }

    /// Calls `effect` with the world, and gives its value. Use `move` to take the script's variables along.
    #[inline]
    pub fn call<T: 'static>(&self, effect: impl FnOnce(&mut W) -> T + 'static) -> impl Future<Output = T> + Unpin {
        self.call_cx(|world, _| effect(world))
    }

    /// As [`call`](Self::call), with the context too: to spawn, cancel, post, or read the clock.
    #[inline]
    pub fn call_cx<T: 'static>(
        &self,
        effect: impl FnOnce(&mut W, &mut Cx<'_, W>) -> T + 'static,
    ) -> impl Future<Output = T> + Unpin {
        let mut effect = Some(effect);
        self.value(move |world, cx| match cx.wait_for_turn() {
            Some(step) => Err(step),
            None => effect.take().map(|effect| effect(world, cx)).ok_or(Step::Done),
        })
    }

    /// Waits for the next message of type `E`, and gives it.
    pub fn event<E: Clone + 'static>(&self) -> impl Future<Output = E> + Unpin {
        self.value(|_, cx| cx.event().cloned().ok_or_else(|| cx.suspend_on_event::<E>()))
    }

    /// As [`event`](Self::event), for the next message that passes `filter`.
    pub fn event_if<E: Clone + 'static>(
        &self,
        filter: impl Fn(&E) -> bool + Clone + 'static,
    ) -> impl Future<Output = E> + Unpin {
        self.value(move |_, cx| cx.event().cloned().ok_or_else(|| cx.suspend_on_event_if(filter.clone())))
    }

    /// Waits for a resource as [`wait_for`] does, and gives its value.
    ///
    /// Awaiting the handle itself also works, but the scheduler then sees only a waker: it posts no
    /// [`ResourceSettled`](crate::ResourceSettled), and a skip cannot name what it waits for.
    ///
    /// # Errors
    ///
    /// The resource's, if it fails.
    pub async fn wait_for<'a, T: 'static>(&self, handle: &'a ResourceHandle<T>) -> Result<&'a T, Error> {
        self.run(wait_for(handle.clone())).await?;
        Ok(handle.get().expect("the wait is done only when the resource is ready"))
    }

    /// Calls `step` until that gives a value. It must not end in any other way.
    #[inline]
    fn value<T: 'static>(
        &self,
        step: impl FnMut(&mut W, &mut Cx<'_, W>) -> Result<T, Step> + 'static,
    ) -> impl Future<Output = T> + Unpin {
        Awaited::new(&self.0, Value(step, None))
    }
}

struct Run<A>(A);

impl<W, A: Act<W>> Job<W> for Run<A> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0.run(world, cx)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.0.walk(walk)
    }
}

impl<A> Answer for Run<A> {
    type Output = Result<(), Error>;

    #[inline]
    fn answer(_: Box<dyn Any>, error: Option<Error>) -> Self::Output {
        error.map_or(Ok(()), Err)
    }
}

struct Value<F, T>(F, Option<T>);

impl<W, T: 'static, F: FnMut(&mut W, &mut Cx<'_, W>) -> Result<T, Step> + 'static> Job<W> for Value<F, T> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        (self.0)(world, cx).map(|value| self.1 = Some(value)).err().unwrap_or(Step::Done)
    }
}

impl<F: 'static, T: 'static> Answer for Value<F, T> {
    type Output = T;

    #[inline]
    fn answer(job: Box<dyn Any>, _: Option<Error>) -> T {
        job.downcast::<Self>().ok().and_then(|job| job.1).expect("the job ends only with a value")
    }
}
