//! Leaves that wait for messages.

use std::any::Any;
use std::marker::PhantomData;

use super::opaque_debug;
use crate::act::{Act, Cx, Persist, Persisted, Step};
use crate::bus::Burst;
use crate::compose::{Source, then};
use crate::runtime::Key;

/// Is done when the next message of type `E` is delivered.
///
/// ```
/// use cuetree::prelude::*;
///
/// #[derive(Clone)]
/// struct Chose(u32);
///
/// let (mut scheduler, mut door) = (Scheduler::new(), 0);
/// scheduler.spawn(wait_event::<Chose>().then(|&Chose(n)| call(move |door: &mut u32| *door = n)));
/// scheduler.post(Chose(3));
/// scheduler.tick(&mut door, Duration::ZERO)?;
/// assert_eq!(door, 3);
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn wait_event<E: Clone + 'static>() -> WaitEvent<E> {
    WaitEvent { filter: None, key: None }
}

/// As [`wait_event`], for the next message that passes `filter`. The others do not wake the task.
#[inline]
pub fn wait_event_if<E: Clone + 'static, F: Fn(&E) -> bool + Clone + 'static>(filter: F) -> WaitEvent<E, F> {
    WaitEvent { filter: Some(filter), key: None }
}

/// The act that [`wait_event`] and [`wait_event_if`] give.
#[derive(Clone)]
#[must_use = "an act does nothing until it is spawned"]
pub struct WaitEvent<E, F = fn(&E) -> bool> {
    filter: Option<F>,
    key: Option<Key<E>>,
}
opaque_debug!(WaitEvent<E, F>);

impl<E: Clone + 'static, F: Fn(&E) -> bool + Clone + 'static> WaitEvent<E, F> {
    /// Waits only for a message for which `key_of` gives `key`, such as an entity's number.
    ///
    /// A filter is shown every message of its type, so a crowd of filters and a burst of messages cost their
    /// product. A wait with a key costs nothing for the messages with other keys.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// #[derive(Clone)]
    /// struct Opened { door: u64 }
    ///
    /// let mut scheduler = Scheduler::new();
    /// for door in 0..3 {
    ///     scheduler.spawn(wait_event::<Opened>().keyed(|opened| opened.door, door));
    /// }
    /// scheduler.post(Opened { door: 1 });
    /// scheduler.tick(&mut (), Duration::ZERO)?;
    /// assert_eq!(scheduler.len(), 2);
    /// # Ok::<(), TickError>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the wait has a key already.
    #[inline]
    pub fn keyed(self, key_of: fn(&E) -> u64, key: u64) -> Self {
        assert!(self.key.is_none(), "a wait has one key; test the rest in its filter");
        Self { key: Some((key_of, key)), ..self }
    }

    /// Goes on, at the same instant, with an act built from the message.
    pub fn then<W, A: Act<W>>(self, build: impl FnOnce(&E) -> A + Clone + 'static) -> impl Act<W> {
        then(Keep(self, None), build)
    }

    /// A key is stored with a filter, so a wait that has only a key gets one that passes everything.
    #[inline]
    fn filter_to_store(&self) -> Option<impl Fn(&E) -> bool + Clone + use<E, F>> {
        (self.filter.is_some() || self.key.is_some()).then(|| {
            let filter = self.filter.clone();
            move |event: &E| filter.as_ref().is_none_or(|filter| filter(event))
        })
    }
}

impl<W, E: Clone + 'static, F: Fn(&E) -> bool + Clone + 'static> Act<W> for WaitEvent<E, F> {
    #[inline]
    fn run(&mut self, _: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if cx.event::<E>().is_some() {
            return Step::Done;
        }
        match self.filter_to_store() {
            Some(filter) => Step::on(cx.rt.filtered_cause(filter, self.key)),
            None => cx.suspend_on_event::<E>(),
        }
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("wait_event")?;
        match self.filter_to_store() {
            Some(filter) => place.waits_for_keyed_event(filter, self.key),
            None => place.waits_for_event::<E>(),
        }
    }
}

#[derive(Clone)]
struct Keep<E, F>(WaitEvent<E, F>, Option<E>);

impl<W, E: Clone + 'static, F: Fn(&E) -> bool + Clone + 'static> Act<W> for Keep<E, F> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.1 = cx.event().cloned();
        self.0.run(world, cx)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        Act::<W>::persist(&mut self.0, place)
    }
}

impl<E: 'static, F> Source for Keep<E, F> {
    type Value = E;

    fn value(&self) -> Option<&E> {
        self.1.as_ref()
    }

    fn persist_value(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.optional_value(&mut self.1)
    }
}

/// Calls `handler` for every message of type `E`, and never ends.
///
/// While its task is paused, the messages are kept for it. For bulk traffic, a
/// [`Reader`](crate::Reader) is faster.
#[inline]
pub fn each_event<W, E: Clone + 'static>(handler: impl FnMut(&mut W, &E) + Clone + 'static) -> impl Act<W> {
    EachEvent(handler, PhantomData)
}

#[derive(Clone)]
struct EachEvent<E, F>(F, PhantomData<fn(&E)>);

impl<W, E: Clone + 'static, F: FnMut(&mut W, &E) + Clone + 'static> Act<W> for EachEvent<E, F> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if let Some(event) = cx.event() {
            (self.0)(world, event);
        }
        cx.suspend_on_each_event::<E>()
    }

    #[inline]
    fn pick<'a>(&self, messages: Burst<'a>, index: usize) -> Option<&'a dyn Any> {
        Some(messages.get::<E>(index)?)
    }

    #[inline]
    fn hear(&mut self, world: &mut W, message: &dyn Any) {
        if let Some(event) = message.downcast_ref() {
            (self.0)(world, event);
        }
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("each_event")?;
        place.closure::<F>("`save::each_event`")?;
        place.waits_for_event::<E>()
    }
}

/// As [`each_event`], with the context too. The handler gets a clone of each message.
#[inline]
pub fn each_event_cx<W, E: Clone + 'static>(
    handler: impl FnMut(&mut W, &E, &mut Cx<'_, W>) + Clone + 'static,
) -> impl Act<W> {
    EachEventCx(handler, PhantomData)
}

#[derive(Clone)]
struct EachEventCx<E, F>(F, PhantomData<fn(&E)>);

impl<W, E: Clone + 'static, F: FnMut(&mut W, &E, &mut Cx<'_, W>) + Clone + 'static> Act<W> for EachEventCx<E, F> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if let Some(event) = cx.event().cloned() {
            (self.0)(world, &event, cx);
        }
        cx.suspend_on_each_event::<E>()
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("each_event")?;
        place.closure::<F>("`save::each_event_cx`")?;
        place.waits_for_event::<E>()
    }
}
