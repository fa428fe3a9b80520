//! The messages of one type, and the readers that keep them alive.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::collections::VecDeque;
use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

use slab::Slab;

use super::Stored;
use crate::store::{clone_in_place, counterpart};

/// A buffer is shrunk when it is this many times larger than it has lately needed.
const OVERSIZE: usize = 4;
/// Buffers this small are not worth giving back, and keeping them spares rare messages an allocation.
const KEPT_BYTES: usize = 16 * 1024;

/// A cursor that reads every message of type `E` once, as slices. It is made for bulk traffic.
///
/// A reader stands outside the delivery order: it sees a message as soon as it is posted, and starts
/// at the oldest one not yet delivered. Messages stay in memory until every reader has read them, so
/// drop a reader that you no longer read. Clones share one position, which lets a loop's rounds
/// carry on from one another.
///
/// ```
/// use cuetree::prelude::*;
///
/// let mut scheduler = Scheduler::<()>::new();
/// let hits = scheduler.reader::<u32>();
/// scheduler.post_all([3_u32, 4]);
/// assert_eq!(scheduler.read(&hits), [3, 4]);
/// assert!(scheduler.read(&hits).is_empty());
/// ```
pub struct Reader<E> {
    position: Rc<Position>,
    message: PhantomData<fn() -> E>,
}

struct Position {
    /// The index in the arena of the first unread message.
    next: Cell<usize>,
    /// Identifies the channel.
    owner: Rc<()>,
    /// Counts up in its channel.
    serial: u64,
}

impl<E> Clone for Reader<E> {
    fn clone(&self) -> Self {
        Self { position: self.position.clone(), message: PhantomData }
    }
}

impl<E> fmt::Debug for Reader<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Reader<{}>", std::any::type_name::<E>())
    }
}

pub(super) struct Channel<E> {
    pub(super) messages: Vec<E>,
    kept: Slab<E>,
    readers: Vec<Rc<Position>>,
    identity: Rc<()>,
    readers_made: u64,
    /// In a copy, which has no readers: the serial and position of each of the original's.
    marks: Vec<(u64, usize)>,
    /// The most messages held since the last `shrink`.
    peak: usize,
}

impl<E> Default for Channel<E> {
    fn default() -> Self {
        Self {
            messages: Vec::new(),
            kept: Slab::new(),
            readers: Vec::new(),
            identity: Rc::new(()),
            readers_made: 0,
            marks: Vec::new(),
            peak: 0,
        }
    }
}

impl<E> Channel<E> {
    #[inline]
    pub(super) fn get(&self, stored: Stored) -> &E {
        match stored {
            Stored::Arena(index) => &self.messages[index],
            Stored::Kept(key) => &self.kept[key],
        }
    }

    pub(super) fn reader(&mut self, start: usize) -> Reader<E> {
        if self.readers.len() == self.readers.capacity() {
            self.forget_dropped_readers();
            self.readers.reserve(self.readers.len());
        }
        self.readers_made += 1;
        let position =
            Rc::new(Position { next: Cell::new(start), owner: self.identity.clone(), serial: self.readers_made });
        self.readers.push(position.clone());
        Reader { position, message: PhantomData }
    }

    #[inline]
    pub(super) fn read(&self, reader: &Reader<E>) -> &[E] {
        assert!(Rc::ptr_eq(&reader.position.owner, &self.identity), "{reader:?} belongs to another scheduler");
        &self.messages[reader.position.next.replace(self.messages.len())..]
    }

    fn forget_dropped_readers(&mut self) {
        self.readers.retain(|position| Rc::strong_count(position) > 1);
    }
}

pub(super) trait AnyChannel: Any {
    fn type_name(&self) -> &'static str;
    fn untyped(&self, stored: Stored) -> &dyn Any;
    fn keep(&mut self, stored: Stored) -> usize;
    fn release(&mut self, key: usize);
    /// Drops what is before both `undelivered` and every reader. Says whether any message is left.
    fn trim(&mut self, undelivered: &mut usize) -> bool;
    fn shrink(&mut self);
    fn blank(&self) -> Box<dyn AnyChannel>;
    /// Marks the readers of `source`, and moves its own to the marks there, or else to `undelivered`.
    fn copy_from(&mut self, source: Option<&dyn Any>, undelivered: usize);
    fn marks(&mut self) -> &mut [(u64, usize)];
    /// The type of its messages, and that type's name.
    fn kind(&self) -> (TypeId, &'static str);
    fn clear(&mut self);
    /// Stores a message of its type in the arena.
    fn push(&mut self, message: Box<dyn Any>);
    /// Stores one among those kept, and gives its key.
    fn insert_kept(&mut self, message: Box<dyn Any>) -> usize;
}

impl<E: Clone + 'static> AnyChannel for Channel<E> {
    fn type_name(&self) -> &'static str {
        std::any::type_name::<E>()
    }

    fn untyped(&self, stored: Stored) -> &dyn Any {
        self.get(stored)
    }

    fn keep(&mut self, stored: Stored) -> usize {
        self.kept.insert(self.get(stored).clone())
    }

    fn release(&mut self, key: usize) {
        self.kept.remove(key);
    }

    fn trim(&mut self, undelivered: &mut usize) -> bool {
        self.peak = self.peak.max(self.messages.len());
        self.forget_dropped_readers();
        let spent = self.readers.iter().map(|position| position.next.get()).fold(*undelivered, usize::min);
        // Moving the rest to the front must not cost more than what it frees.
        if 2 * spent >= self.messages.len() {
            *undelivered -= spent;
            self.readers.iter().for_each(|position| position.next.update(|next| next - spent));
            self.messages.drain(..spent);
        }
        !self.messages.is_empty()
    }

    fn shrink(&mut self) {
        let needed = std::mem::take(&mut self.peak).max(self.messages.len());
        if is_oversized::<E>(self.messages.capacity(), needed) {
            self.messages.shrink_to(needed);
        }
        if is_oversized::<E>(self.kept.capacity(), self.kept.len()) {
            self.kept.shrink_to_fit();
        }
    }

    fn blank(&self) -> Box<dyn AnyChannel> {
        Box::new(Self::default())
    }

    fn copy_from(&mut self, source: Option<&dyn Any>, undelivered: usize) {
        let source = counterpart::<Self>(source);
        self.messages.clone_from(source.map_or(&Vec::new(), |source| &source.messages));
        self.kept.clone_from(source.map_or(&Slab::new(), |source| &source.kept));
        let (readers, marks) = source.map_or((&[][..], &[][..]), |source| (&source.readers, &source.marks));
        let in_use = readers.iter().filter(|position| Rc::strong_count(position) > 1);
        self.marks.clear();
        self.marks.extend(in_use.map(|position| (position.serial, position.next.get())));
        for position in &self.readers {
            let mark = marks.binary_search_by_key(&position.serial, |mark| mark.0);
            position.next.set(mark.map_or(undelivered, |mark| marks[mark].1));
        }
    }

    fn marks(&mut self) -> &mut [(u64, usize)] {
        &mut self.marks
    }

    fn kind(&self) -> (TypeId, &'static str) {
        (TypeId::of::<E>(), std::any::type_name::<E>())
    }

    fn clear(&mut self) {
        self.messages.clear();
        self.kept.clear();
        self.marks.iter_mut().for_each(|mark| mark.1 = 0);
    }

    fn push(&mut self, message: Box<dyn Any>) {
        self.messages.push(unboxed(message));
    }

    fn insert_kept(&mut self, message: Box<dyn Any>) -> usize {
        self.kept.insert(unboxed(message))
    }
}

fn unboxed<E: 'static>(message: Box<dyn Any>) -> E {
    *message.downcast().expect("a message is decoded as its channel's type")
}

pub(crate) fn is_oversized<T>(capacity: usize, needed: usize) -> bool {
    capacity / OVERSIZE > needed && capacity.saturating_mul(size_of::<T>()) > KEPT_BYTES
}

/// A queue that remembers how long it has lately been, so that it can give memory back.
pub(super) struct Queue<T> {
    pub(super) items: VecDeque<T>,
    peak: usize,
}

clone_in_place!([T: Clone] Queue<T> { items, peak });

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), peak: 0 }
    }
}

impl<T> Queue<T> {
    #[inline]
    pub(super) fn push(&mut self, item: T) {
        self.items.push_back(item);
        self.peak = self.peak.max(self.items.len());
    }

    pub(super) fn shrink(&mut self) {
        let needed = std::mem::replace(&mut self.peak, self.items.len());
        if is_oversized::<T>(self.items.capacity(), needed) {
            self.items.shrink_to(needed);
        }
    }
}
