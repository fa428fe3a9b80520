//! Leaves that wait for resources, and that load them.

use std::fmt;
use std::rc::Rc;

use super::{Leaf, opaque_debug};
use crate::act::persist::{note_loss, note_possible_loss};
use crate::act::{Act, Cx, Persist, Persisted, Step};
use crate::compose::{Source, then};
use crate::error::BoxError;
use crate::id::Name;
use crate::resource::{Loading, ResourceHandle, ResourceState, Ticket};
use crate::runtime::records::Trouble;

/// Is done when a resource is ready, and fails if that fails. On a settled one, it ends at once.
#[inline]
pub fn wait_for<T: 'static>(handle: ResourceHandle<T>) -> WaitFor<T> {
    WaitFor(handle)
}

/// The act that [`wait_for`] gives.
#[must_use = "an act does nothing until it is spawned"]
pub struct WaitFor<T>(ResourceHandle<T>);
opaque_debug!(WaitFor<T>);

impl<T: 'static> WaitFor<T> {
    /// Goes on with an act built from the value.
    pub fn then<W, A: Act<W>>(self, build: impl FnOnce(&T) -> A + Clone + 'static) -> impl Act<W> {
        then(self, build)
    }
}

impl<T> Clone for WaitFor<T> {
    fn clone(&self) -> Self {
        note_possible_loss(|| {
            (self.0.state() == ResourceState::Pending).then(|| Trouble::Pending(Name::new(self.0.name())))
        });
        Self(self.0.clone())
    }
}

impl<W, T: 'static> Act<W> for WaitFor<T> {
    #[inline]
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        match self.0.get().map_or_else(|| cx.suspend_on(&self.0), |_| Step::Done) {
            // It became ready between the two looks.
            Step::Continue => Step::Done,
            step => step,
        }
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("wait_for")?;
        place.waits_for(&self.0);
        place.audit(self)
    }
}

impl<T> Source for WaitFor<T> {
    type Value = T;

    fn value(&self) -> Option<&T> {
        self.0.get()
    }

    fn persist_value(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.needs_ready(&self.0)
    }
}

/// Runs a blocking `loader` on a worker thread when it is reached, and is done when that returns.
///
/// Take the value with [`store`](Load::store) or [`then`](Load::then). If the loader fails or
/// panics, the act fails with an error that gives `name`. Cancelling withdraws a loader that has
/// not begun, and one that has can ask [`Loading::is_wanted`]. Each copy of the act loads afresh.
/// WebAssembly has no threads, so there the loader runs within the tick.
///
/// ```
/// use cuetree::prelude::*;
///
/// let (mut scheduler, mut manifest) = (Scheduler::new(), String::new());
/// let read = load("Cargo.toml", |_| std::fs::read_to_string("Cargo.toml"));
/// scheduler.spawn(read.store(|manifest: &mut String, text| *manifest = text));
/// while !scheduler.is_empty() {
///     scheduler.tick(&mut manifest, Duration::from_millis(16))?;
/// }
/// assert!(manifest.contains("[package]"));
/// # Ok::<(), TickError>(())
/// ```
pub fn load<T, E, F>(name: impl AsRef<str>, loader: F) -> Load<T, F>
where
    T: Send + 'static,
    E: Into<BoxError>,
    F: FnOnce(&Loading) -> Result<T, E> + Send + 'static,
{
    Load { name: Name::new(name), loader: Some(loader), ticket: None, store: Some(Discard) }
}

/// The act that [`load`] gives. `S` says what becomes of the value.
#[must_use = "an act does nothing until it is spawned"]
pub struct Load<T, F, S = Discard> {
    name: Name,
    loader: Option<F>,
    ticket: Option<Ticket<T>>,
    store: Option<S>,
}

/// The value of a plain [`Load`] is dropped.
#[derive(Clone, Copy, Debug)]
pub struct Discard;

pub trait Store<W, T>: 'static {
    fn store(self, world: &mut W, value: T);
}

impl<W, T> Store<W, T> for Discard {
    fn store(self, _: &mut W, _: T) {}
}

impl<W, T, S: FnOnce(&mut W, T) + 'static> Store<W, T> for S {
    fn store(self, world: &mut W, value: T) {
        self(world, value);
    }
}

impl<T, E, F> Load<T, F>
where
    T: Send + 'static,
    E: Into<BoxError>,
    F: FnOnce(&Loading) -> Result<T, E> + Send + 'static,
{
    /// Hands the value to `store`, with the world. In a bucket, that takes a turn.
    pub fn store<W, S: FnOnce(&mut W, T)>(self, store: S) -> Load<T, F, S> {
        Load { name: self.name, loader: self.loader, ticket: None, store: Some(store) }
    }

    /// Goes on with an act built from the value, such as the loads that a manifest names.
    pub fn then<W, A, B>(self, build: B) -> impl Act<W> + use<T, E, F, W, A, B>
    where
        A: Act<W>,
        B: FnOnce(&T) -> A + Clone + 'static,
        F: Clone,
    {
        then(Keep(self, None), build)
    }
}

impl<T, E, F, S> Load<T, F, S>
where
    T: Send + 'static,
    E: Into<BoxError>,
    F: FnOnce(&Loading) -> Result<T, E> + Send + 'static,
{
    /// The value once it is there, and until then the step to return.
    fn poll<W>(&mut self, cx: &mut Cx<'_, W>) -> Result<T, Step> {
        if let Some(loader) = self.loader.take() {
            let (ticket, job) = cx.rt.loaders.prepare(&self.name, loader);
            // Suspending first makes every load take at least until the next tick, however fast it is.
            let step = cx.suspend_on(&ticket.handle);
            cx.rt.loaders.submit(self.ticket.insert(ticket), job).map_err(Step::Failed)?;
            return Err(step);
        }
        let Some(ticket) = &self.ticket else {
            return Err(cx.fail(format!("the load of `{}` was copied after it had begun", self.name)));
        };
        if ticket.handle.get().is_none() {
            return Err(cx.suspend_on(&ticket.handle));
        }
        cx.wait_for_turn().map_or(Ok(()), Err)?;
        self.ticket.take().and_then(|ticket| ticket.take()).ok_or(Step::Done)
    }
}

impl<T, F: Clone, S: Clone> Clone for Load<T, F, S> {
    fn clone(&self) -> Self {
        note_loss(|| self.ticket.is_some().then(|| Trouble::Pending(self.name.clone())));
        Self { name: self.name.clone(), loader: self.loader.clone(), ticket: None, store: self.store.clone() }
    }
}

impl<T, F, S> fmt::Debug for Load<T, F, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Load").field("name", &self.name).finish_non_exhaustive()
    }
}

impl<W, T, E, F, S> Leaf<W> for Load<T, F, S>
where
    T: Send + 'static,
    E: Into<BoxError>,
    F: FnOnce(&Loading) -> Result<T, E> + Send + 'static,
    S: Store<W, T>,
{
    fn step(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let value = match self.poll(cx) {
            Ok(value) => value,
            Err(step) => return step,
        };
        if let Some(store) = self.store.take() {
            store.store(world, value);
        }
        Step::Done
    }
}

impl<W, T, F, S> Act<W> for Load<T, F, S>
where
    Self: Leaf<W> + Clone,
{
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.step(world, cx)
    }

    fn cancel(&mut self, _: &mut W, _: &mut Cx<'_, W>) {
        self.ticket = None;
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("load")?;
        place.starts_over();
        place.audit(self)
    }
}

/// The value is shared between copies, so that it need not be `Clone`.
struct Keep<T, F>(Load<T, F>, Option<Rc<T>>);

impl<T, F: Clone> Clone for Keep<T, F> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1.clone())
    }
}

impl<W, T, E, F> Act<W> for Keep<T, F>
where
    T: Send + 'static,
    E: Into<BoxError>,
    F: FnOnce(&Loading) -> Result<T, E> + Send + Clone + 'static,
{
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.0.poll(cx).map(|value| self.1 = Some(Rc::new(value))).err().unwrap_or(Step::Done)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.0.cancel(world, cx);
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        Act::<W>::persist(&mut self.0, place)
    }
}

impl<T: 'static, F> Source for Keep<T, F> {
    type Value = T;

    fn value(&self) -> Option<&T> {
        self.1.as_deref()
    }

    fn persist_value(&mut self, place: &mut Persist<'_>) -> Persisted {
        if let Some(loaded) = place.registered(self.1.as_deref())? {
            self.1 = Some(Rc::new(loaded));
        }
        Ok(())
    }
}
