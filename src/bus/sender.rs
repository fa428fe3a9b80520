//! Messages from other threads.
//!
//! Each port is a channel of its own, so the order across ports comes from stamps. A sender takes
//! the next stamp and then sends. A tick reads the counter first, then takes what each port holds,
//! and posts in stamp order only what was stamped before that reading.
//!
//! If one thread sent `a` and then `b`, and `b` was stamped before the reading, then `a` was in its
//! port by then, and is taken too. Whatever was stamped later stays staged for the next tick, so
//! nothing is lost and no thread's messages are reordered.

use std::any::Any;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;

use super::channel::Queue;
use super::{Bus, Origin};
use crate::limits::INTAKE_PER_TICK;
use crate::sync::{Arc, AtomicU64, Mailbox, Ordering, TrySendError, channel};

/// Posts messages to a scheduler from any thread. The next tick takes them in.
///
/// What one thread sends arrives in the order sent, also across senders and types.
///
/// ```
/// use cuetree::prelude::*;
///
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn(each_event(|total: &mut u32, score: &u32| *total += score));
///
/// let sender = scheduler.sender::<u32>();
/// std::thread::spawn(move || sender.send(7)).join().unwrap()?;
///
/// let mut total = 0;
/// scheduler.tick(&mut total, Duration::ZERO)?;
/// assert_eq!(total, 7);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Sender<E> {
    channel: channel::Sender<(u64, E)>,
    stamps: Arc<AtomicU64>,
    mailbox: Arc<Mailbox>,
}

impl<E> Sender<E> {
    /// Queues `event`, and never blocks.
    ///
    /// # Errors
    ///
    /// Gives `event` back if a bounded sender is full, or the scheduler has been dropped.
    pub fn send(&self, event: E) -> Result<(), SendError<E>> {
        // Releases this thread's earlier sends to the Acquire in `Ports::take_in`.
        let stamp = self.stamps.fetch_add(1, Ordering::Release);
        self.channel.try_send((stamp, event)).map_err(|refused| match refused {
            TrySendError::Full((_, event)) => SendError::Full(event),
            TrySendError::Disconnected((_, event)) => SendError::Closed(event),
        })?;
        self.mailbox.nudge();
        Ok(())
    }
}

impl<E> Clone for Sender<E> {
    fn clone(&self) -> Self {
        Self { channel: self.channel.clone(), stamps: self.stamps.clone(), mailbox: self.mailbox.clone() }
    }
}

impl<E> fmt::Debug for Sender<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sender<{}>", std::any::type_name::<E>())
    }
}

/// A message that could not be sent, handed back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SendError<E> {
    /// A bounded sender holds as many messages as it can. A tick makes room.
    Full(E),
    /// The scheduler has been dropped.
    Closed(E),
}

impl<E> SendError<E> {
    /// The message.
    pub fn into_inner(self) -> E {
        let (Self::Full(event) | Self::Closed(event)) = self;
        event
    }
}

impl<E> fmt::Display for SendError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self {
            Self::Full(_) => "its queue is full until the next tick",
            Self::Closed(_) => "the scheduler has been dropped",
        };
        write!(f, "cannot send `{}`: {cause}", std::any::type_name::<E>())
    }
}

impl<E> fmt::Debug for SendError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<E> std::error::Error for SendError<E> {}

struct Port<E> {
    receiver: channel::Receiver<(u64, E)>,
    staged: Queue<(u64, E)>,
    /// An unbounded port is shared by all senders of its type, and never closes.
    shared: Option<channel::Sender<(u64, E)>>,
    closed: bool,
}

trait AnyPort: Any {
    /// Stages what has been sent. If it had to leave some, gives the stamp from which on messages
    /// of other ports may have been sent after those.
    fn stage(&mut self) -> Option<u64>;
    fn next_stamp(&self) -> Option<u64>;
    /// Posts the staged messages that are stamped before `stamp`.
    fn post_before(&mut self, stamp: u64, bus: &mut Bus);
    fn has_messages(&self) -> bool;
    fn is_spent(&self) -> bool;
    fn shrink(&mut self);
}

impl<E: Clone + 'static> AnyPort for Port<E> {
    fn stage(&mut self) -> Option<u64> {
        let room = INTAKE_PER_TICK - self.staged.items.len();
        let sent = self.receiver.len();
        // Trying once more than was counted notices that the senders are gone.
        for _ in 0..room.min(sent + 1) {
            match self.receiver.try_recv() {
                Ok(message) => self.staged.push(message),
                Err(missing) => {
                    self.closed = missing.is_disconnected();
                    break;
                }
            }
        }
        let staged = self.staged.items.make_contiguous();
        staged.sort_unstable_by_key(|(stamp, _)| *stamp);
        staged.last().filter(|_| sent > room).map(|(stamp, _)| stamp + 1)
    }

    fn next_stamp(&self) -> Option<u64> {
        self.staged.items.front().map(|(stamp, _)| *stamp)
    }

    fn post_before(&mut self, stamp: u64, bus: &mut Bus) {
        let earlier = std::iter::from_fn(|| self.staged.items.pop_front_if(|message| message.0 < stamp));
        bus.post_all(earlier.map(|(_, event)| event), Origin::Outside);
    }

    fn has_messages(&self) -> bool {
        !self.receiver.is_empty() || !self.staged.items.is_empty()
    }

    fn is_spent(&self) -> bool {
        self.closed && self.staged.items.is_empty()
    }

    fn shrink(&mut self) {
        self.staged.shrink();
    }
}

pub(crate) struct Ports {
    ports: Vec<Box<dyn AnyPort>>,
    stamps: Arc<AtomicU64>,
    mailbox: Arc<Mailbox>,
    /// The next stamp of each port that has one, and the port.
    merge: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Ports {
    pub(crate) fn new(mailbox: Arc<Mailbox>) -> Self {
        Self { ports: Vec::new(), stamps: Arc::new(AtomicU64::new(0)), mailbox, merge: BinaryHeap::new() }
    }

    pub(crate) fn sender<E: Clone + 'static>(&mut self, capacity: Option<usize>) -> Sender<E> {
        let mut shared = self.ports.iter().filter(|_| capacity.is_none()).filter_map(|port| {
            let port: &dyn Any = &**port;
            port.downcast_ref::<Port<E>>()?.shared.clone()
        });
        let channel = shared.next().unwrap_or_else(|| {
            let (sender, receiver) = capacity.map_or_else(channel::unbounded, channel::bounded);
            let shared = capacity.is_none().then(|| sender.clone());
            self.ports.push(Box::new(Port { receiver, staged: Queue::default(), shared, closed: false }));
            sender
        });
        Sender { channel, stamps: self.stamps.clone(), mailbox: self.mailbox.clone() }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.ports.is_empty()
    }

    pub(crate) fn has_messages(&self) -> bool {
        self.ports.iter().any(|port| port.has_messages())
    }

    /// Posts what other threads have sent so far.
    pub(crate) fn take_in(&mut self, bus: &mut Bus, tick: u64) {
        // Acquires, from the Release in `Sender::send`, every send made before a counted stamp.
        let stamped = self.stamps.load(Ordering::Acquire);
        let cut = self.ports.iter_mut().filter_map(|port| port.stage()).fold(stamped, u64::min);
        let entry = |number: usize, port: &dyn AnyPort| {
            port.next_stamp().filter(|&stamp| stamp < cut).map(|stamp| Reverse((stamp, number)))
        };
        self.merge.extend(self.ports.iter().enumerate().filter_map(|(number, port)| entry(number, &**port)));
        while let Some(Reverse((_, number))) = self.merge.pop() {
            let port = &mut *self.ports[number];
            port.post_before(self.merge.peek().map_or(cut, |next| next.0.0), bus);
            self.merge.extend(entry(number, port));
        }
        self.ports.retain(|port| !port.is_spent());
        if tick.is_multiple_of(super::SHRINK_PERIOD) {
            self.ports.iter_mut().for_each(|port| port.shrink());
        }
    }
}
