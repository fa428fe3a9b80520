//! Awaiting a resource, on any executor.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::ResourceHandle;
use crate::error::Error;
use crate::sync::lock;

/// The future that awaiting a `&ResourceHandle` gives, which borrows the value. It needs no scheduler.
///
/// ```
/// use cuetree::prelude::*;
///
/// let (level, resolver) = ResourceHandle::pending("level");
/// std::thread::spawn(move || resolver.resolve("castle"));
/// assert_eq!(futures_lite::future::block_on(level.settled())?, &"castle");
/// # Ok::<(), Error>(())
/// ```
#[must_use = "a future does nothing until it is awaited"]
pub struct Settled<'a, T> {
    handle: &'a ResourceHandle<T>,
    key: WakerKey,
}

/// The future that awaiting a `ResourceHandle` gives, which clones the value. It needs no scheduler.
#[must_use = "a future does nothing until it is awaited"]
pub struct SettledClone<T> {
    handle: ResourceHandle<T>,
    key: WakerKey,
}

/// Where a future's waker is among its resource's watchers.
type WakerKey = Option<usize>;

impl<T> ResourceHandle<T> {
    /// Waits, on any executor, for the value or for why there is none. `(&handle).await` is the same.
    pub fn settled(&self) -> Settled<'_, T> {
        Settled { handle: self, key: None }
    }

    fn poll(&self, key: &mut WakerKey, context: &Context<'_>) -> Poll<Result<&T, Error>> {
        let resource = &*self.0;
        if resource.result.get().is_none() {
            // A waker is user code, so it is cloned before the lock and dropped after it.
            let mut waker = context.waker().clone();
            let mut watchers = lock(&resource.watchers);
            if resource.result.get().is_none() {
                let wakers = &mut watchers.others.get_or_insert_default().wakers;
                match *key {
                    Some(key) => std::mem::swap(&mut wakers[key], &mut waker),
                    None => *key = Some(wakers.insert(waker)),
                }
                return Poll::Pending;
            }
        }
        *key = None;
        resource.result.get().map_or(Poll::Pending, |result| Poll::Ready(result.as_ref().map_err(Error::clone)))
    }

    fn forget(&self, key: WakerKey) {
        // Bound to a name, so that it is dropped after the lock is released.
        let _waker = key.and_then(|key| lock(&self.0.watchers).others.as_mut().map(|all| all.wakers.remove(key)));
    }
}

impl<'a, T> IntoFuture for &'a ResourceHandle<T> {
    type Output = Result<&'a T, Error>;
    type IntoFuture = Settled<'a, T>;

    fn into_future(self) -> Settled<'a, T> {
        self.settled()
    }
}

impl<T: Clone> IntoFuture for ResourceHandle<T> {
    type Output = Result<T, Error>;
    type IntoFuture = SettledClone<T>;

    fn into_future(self) -> SettledClone<T> {
        SettledClone { handle: self, key: None }
    }
}

impl<'a, T> Future for Settled<'a, T> {
    type Output = Result<&'a T, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.handle.poll(&mut self.key, context)
    }
}

impl<T: Clone> Future for SettledClone<T> {
    type Output = Result<T, Error>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { handle, key } = self.get_mut();
        handle.poll(key, context).map(Result::<&T, _>::cloned)
    }
}

impl<T> Drop for Settled<'_, T> {
    fn drop(&mut self) {
        self.handle.forget(self.key);
    }
}

impl<T> Drop for SettledClone<T> {
    fn drop(&mut self) {
        self.handle.forget(self.key);
    }
}

impl<T> fmt::Debug for Settled<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Settled").field(self.handle).finish()
    }
}

impl<T> fmt::Debug for SettledClone<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SettledClone").field(&self.handle).finish()
    }
}
