//! A resolver that the copies of an act can share.

use std::cell::Cell;
use std::rc::Rc;

use cuetree::{BoxError, Resolver, ResourceHandle};

/// What the resource of a [`generate`](crate::generate) fails with when the act is cancelled or dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("generating the map was cancelled")]
pub struct Cancelled;

struct Shared<T>(Cell<Option<Resolver<T>>>);

impl<T> Drop for Shared<T> {
    /// An act that has not begun is not told that its task was cancelled. It is only dropped.
    fn drop(&mut self) {
        if let Some(resolver) = self.0.take() {
            resolver.fail(Cancelled);
        }
    }
}

#[derive(Clone)]
pub(super) struct Delivery<T> {
    name: Rc<str>,
    resolver: Rc<Shared<T>>,
}

impl<T> Delivery<T> {
    pub(super) fn new(name: &str) -> (ResourceHandle<T>, Self) {
        let (handle, resolver) = ResourceHandle::pending(name);
        (handle, Self { name: name.into(), resolver: Rc::new(Shared(Cell::new(Some(resolver)))) })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// Settles the resource, unless another copy has.
    pub(super) fn settle(&self, result: Result<T, impl Into<BoxError>>) {
        match (self.resolver.0.take(), result) {
            (Some(resolver), Ok(value)) => resolver.resolve(value),
            (Some(resolver), Err(error)) => resolver.fail(error),
            (None, _) => {}
        }
    }
}
