//! The two ends of a resource.

use std::any::TypeId;
use std::fmt;
use std::task::Waker;

use slab::Slab;

use super::watch::Watched;
use crate::error::{BoxError, Error, Fault};
use crate::id::Name;
use crate::sync::{Arc, Mailbox, Mutex, OnceLock, lock};

/// Where a resource stands. Once it is ready or failed, it stays so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResourceState {
    /// Not settled yet.
    Pending,
    /// It has its value.
    Ready,
    /// It will never have one.
    Failed,
}

/// The message that a scheduler posts when a resource that it had a waiter for has settled.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ResourceSettled {
    /// The resource's name.
    pub name: Name,
    /// Whether it is ready, or why it failed.
    pub result: Result<(), Error>,
}

/// A scheduler's mailbox, and the number of its watch on this resource.
type Watcher = (Arc<Mailbox>, u32);

#[derive(Default)]
pub(super) struct Watchers {
    /// Most resources have no other.
    first: Option<Watcher>,
    pub(super) others: Option<Box<OtherWatchers>>,
}

#[derive(Default)]
pub(super) struct OtherWatchers {
    schedulers: Vec<Watcher>,
    pub(super) wakers: Slab<Waker>,
}

impl Watchers {
    #[inline]
    pub(super) fn watch_of(&self, scheduler: &Arc<Mailbox>) -> Option<u32> {
        let mut all = self.first.iter().chain(self.others.iter().flat_map(|others| &others.schedulers));
        all.find(|(mailbox, _)| Arc::ptr_eq(mailbox, scheduler)).map(|&(_, watch)| watch)
    }

    #[inline]
    pub(super) fn add(&mut self, watcher: Watcher) {
        match self.first {
            None => self.first = Some(watcher),
            Some(_) => self.others.get_or_insert_default().schedulers.push(watcher),
        }
    }

    fn remove(&mut self, scheduler: &Arc<Mailbox>) -> Option<Watcher> {
        let is_its = |watcher: &mut Watcher| Arc::ptr_eq(&watcher.0, scheduler);
        self.first.take_if(is_its).or_else(|| self.others.as_mut()?.schedulers.extract_if(.., is_its).next())
    }

    #[inline]
    fn tell(self) {
        if let Some((mailbox, watch)) = self.first {
            mailbox.send(watch);
        }
        if let Some(others) = self.others {
            others.tell();
        }
    }
}

impl OtherWatchers {
    #[inline(never)]
    fn tell(self) {
        self.schedulers.into_iter().for_each(|(mailbox, watch)| mailbox.send(watch));
        self.wakers.into_iter().for_each(|(_, waker)| waker.wake());
    }
}

pub(super) struct Resource<T> {
    name: Name,
    pub(super) result: OnceLock<Result<T, Error>>,
    pub(super) watchers: Mutex<Watchers>,
}

impl<T: 'static> Watched for Resource<T> {
    fn handle_type(&self) -> Option<TypeId> {
        Some(TypeId::of::<ResourceHandle<T>>())
    }

    fn withdraw(&self, mailbox: &Arc<Mailbox>, _: u32) -> bool {
        lock(&self.watchers).remove(mailbox).is_some()
    }

    fn name(&self) -> Option<&Name> {
        Some(&self.name)
    }

    fn name_if_pending(&self) -> Option<Name> {
        self.result.get().is_none().then(|| self.name.clone())
    }

    fn announce(&self, announcements: &mut Vec<ResourceSettled>) {
        let result = self.result.get().expect("a letter is sent only after the result is written");
        let result = result.as_ref().map(drop).map_err(Error::clone);
        // Cloned into its place, because moving a name that has just been written stalls.
        announcements.push_mut(ResourceSettled { name: Name::default(), result }).name.clone_from(&self.name);
    }
}

/// A shared view of a value that may not have arrived yet.
///
/// ```
/// use cuetree::prelude::*;
///
/// let (level, resolver) = ResourceHandle::pending("level");
/// let mut scheduler = Scheduler::<()>::new();
/// scheduler.spawn(wait_for(level.clone()));
/// scheduler.tick(&mut (), Duration::ZERO)?;
/// assert_eq!(level.state(), ResourceState::Pending);
///
/// std::thread::spawn(move || resolver.resolve("castle")).join().unwrap();
/// scheduler.tick(&mut (), Duration::ZERO)?;
/// assert!(scheduler.is_empty());
/// assert_eq!(level.get(), Some(&"castle"));
/// # Ok::<(), TickError>(())
/// ```
pub struct ResourceHandle<T>(pub(super) Arc<Resource<T>>);

impl<T> ResourceHandle<T> {
    /// A pending resource, and the one resolver that can settle it. Errors give `name`.
    pub fn pending(name: impl AsRef<str>) -> (Self, Resolver<T>) {
        let resource = Arc::new(Resource {
            name: Name::new(name),
            result: OnceLock::new(),
            watchers: Mutex::new(Watchers::default()),
        });
        (Self(resource.clone()), Resolver(resource))
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The value, once it is ready.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.0.result.get()?.as_ref().ok()
    }

    /// Why it failed, once it has. The cause is a [`Fault::Resource`].
    #[inline]
    pub fn error(&self) -> Option<&Error> {
        self.0.result.get()?.as_ref().err()
    }

    /// Whether it is pending, ready or failed.
    #[inline]
    pub fn state(&self) -> ResourceState {
        match self.0.result.get() {
            None => ResourceState::Pending,
            Some(Ok(_)) => ResourceState::Ready,
            Some(Err(_)) => ResourceState::Failed,
        }
    }
}

impl<T> Clone for ResourceHandle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> fmt::Debug for ResourceHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResourceHandle").field("name", &self.name()).field("state", &self.state()).finish()
    }
}

/// Settles one resource, from any thread. Dropped unused, it fails the resource.
#[must_use = "a resolver that is dropped fails its resource"]
pub struct Resolver<T>(Arc<Resource<T>>);

impl<T> Resolver<T> {
    /// Makes the resource ready. Its waiters wake at the first instant of the next tick.
    #[inline]
    pub fn resolve(self, value: T) {
        self.settle(Ok(value));
    }

    /// Fails the resource, and with it the acts that wait for it.
    pub fn fail(self, error: impl Into<BoxError>) {
        self.settle_failed(Error::new(error));
    }

    #[cold]
    fn settle_failed(&self, cause: Error) {
        self.settle(Err(Fault::Resource { name: self.0.name.clone(), cause }.into()));
    }

    #[inline]
    fn settle(&self, result: Result<T, Error>) {
        if self.0.result.set(result).is_ok() {
            let watchers = std::mem::take(&mut *lock(&self.0.watchers));
            watchers.tell();
        }
    }
}

impl<T> Drop for Resolver<T> {
    #[inline]
    fn drop(&mut self) {
        if self.0.result.get().is_none() {
            self.settle_failed(Fault::Abandoned.into());
        }
    }
}

impl<T> fmt::Debug for Resolver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resolver").field("name", &self.0.name).finish()
    }
}
