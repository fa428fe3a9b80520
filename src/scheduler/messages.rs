//! Posting and reading messages from outside the acts.

use super::Scheduler;
use crate::bus::{Origin, Reader, Sender};

/// Messages.
impl<W: 'static> Scheduler<W> {
    /// Posts a message. The next tick delivers it, once the tasks due at its first instant have run.
    #[inline]
    pub fn post<E: Clone + 'static>(&mut self, event: E) {
        self.rt.bus.post(event, Origin::Outside);
    }

    /// As [`post`](Self::post) for each of `events`, and faster.
    #[inline]
    pub fn post_all<E: Clone + 'static>(&mut self, events: impl IntoIterator<Item = E>) {
        self.rt.bus.post_all(events, Origin::Outside);
    }

    /// As [`post`](Self::post), for what the player does: a task that is paused or being skipped never
    /// hears it, so the key that closes the pause menu answers no dialogue.
    #[inline]
    pub fn post_input<E: Clone + 'static>(&mut self, event: E) {
        self.rt.bus.post(event, Origin::Input);
    }

    /// A handle that posts from any thread.
    pub fn sender<E: Clone + Send + 'static>(&mut self) -> Sender<E> {
        self.rt.ports.sender(None)
    }

    /// A sender that, with its clones, holds at most `capacity` messages between ticks, and then
    /// reports that it is full. The room is allocated at once.
    ///
    /// # Panics
    ///
    /// If `capacity` is zero, or too large to allocate.
    pub fn bounded_sender<E: Clone + Send + 'static>(&mut self, capacity: usize) -> Sender<E> {
        assert!(capacity > 0, "a sender with no room could never send");
        self.rt.ports.sender(Some(capacity))
    }

    /// A cursor over the messages of type `E`.
    pub fn reader<E: Clone + 'static>(&mut self) -> Reader<E> {
        self.rt.bus.reader()
    }

    /// The messages that `reader` has not yet read.
    ///
    /// # Panics
    ///
    /// If the reader belongs to another scheduler.
    #[inline]
    pub fn read<E: Clone + 'static>(&mut self, reader: &Reader<E>) -> &[E] {
        self.rt.bus.read(reader)
    }
}
