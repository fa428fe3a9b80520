//! The message arena: a contiguous buffer for each type, and one posting order across them all.

mod channel;
mod copy;
mod filters;
mod sender;

use std::any::Any;
use std::hint::cold_path;

pub use channel::Reader;
pub(crate) use channel::is_oversized;
use channel::{AnyChannel, Channel, Queue};
pub(crate) use copy::Backlog;
pub(crate) use filters::{FilterId, Filters};
pub(crate) use sender::Ports;
pub use sender::{SendError, Sender};

use crate::store::TypeMap;

/// Every this many ticks, a buffer far larger than it has lately needed is shrunk. About a second,
/// so traffic that comes every few frames keeps its buffer.
pub(crate) const SHRINK_PERIOD: u64 = 64;

/// Where a message came from, which decides the rules that apply to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Origin {
    #[default]
    Outside,
    /// From outside, and never heard by a paused task.
    Input,
    /// From an act, so it counts towards the limit for one instant.
    Act,
}

/// Messages that were posted one after another to one channel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub(crate) channel: u32,
    pub(crate) origin: Origin,
    pub(crate) len: usize,
}

/// Of no channel, so that the next message opens a run of its own.
impl Default for Run {
    fn default() -> Self {
        Self { channel: u32::MAX, origin: Origin::Outside, len: 0 }
    }
}

/// Where a message is stored in its channel.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stored {
    /// At this index of the arena, which holds until the end of the tick.
    Arena(usize),
    /// Under this key, among the copies kept for paused tasks.
    Kept(usize),
}

/// The message whose turn it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    pub(crate) channel: u32,
    pub(crate) stored: Stored,
    /// Its place in the posting order.
    pub(crate) serial: u64,
    pub(crate) origin: Origin,
}

/// Messages of one type that are delivered one straight after another.
#[derive(Clone, Copy, Debug)]
pub struct Burst<'a> {
    channel: &'a dyn Any,
    first: usize,
    pub(crate) len: usize,
}

impl<'a> Burst<'a> {
    /// The message at `index`, if it is an `E`.
    #[inline]
    pub(crate) fn get<E: 'static>(self, index: usize) -> Option<&'a E> {
        self.channel.downcast_ref::<Channel<E>>()?.messages.get(self.first + index)
    }
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    /// The index in the arena of the next message to deliver.
    next: usize,
    /// Listed in `Bus::holding`.
    listed: bool,
}

#[derive(Default)]
pub(crate) struct Bus {
    channels: TypeMap<dyn AnyChannel>,
    cursors: Vec<Cursor>,
    /// Undelivered runs, oldest first, and after them `open`.
    runs: Queue<Run>,
    open: Run,
    /// Messages in `runs`.
    queued: usize,
    /// The serial of the next message to deliver.
    delivered: u64,
    /// Channels that hold messages.
    holding: Vec<u32>,
    /// While a skip hears messages ahead of everyone else, the runs that it has been through.
    previewed: Option<Vec<Run>>,
}

impl Bus {
    #[inline]
    pub(crate) fn channel_of<E: Clone + 'static>(&mut self) -> u32 {
        self.channels.number::<Channel<E>>(|| Box::new(Channel::<E>::default()))
    }

    #[inline]
    fn typed<E: Clone + 'static>(&mut self) -> (u32, &mut Channel<E>) {
        let number = self.channel_of::<E>();
        let channel: &mut dyn Any = &mut self.channels[number];
        (number, channel.downcast_mut().expect("channels are filed by type"))
    }

    #[inline(always)]
    pub(crate) fn post<E: Clone + 'static>(&mut self, message: E, origin: Origin) {
        // The message goes to no other function, or it would be copied through the stack, and stall.
        loop {
            if self.open.origin == origin
                && let Some(channel) = self.channels.get_mut(self.open.channel)
                && let Some(channel) = (channel as &mut dyn Any).downcast_mut::<Channel<E>>()
            {
                channel.messages.push(message);
                return self.open.len += 1;
            }
            cold_path();
            let channel = self.channel_of::<E>();
            self.open_run(channel, origin);
        }
    }

    #[inline]
    pub(crate) fn post_all<E: Clone + 'static>(&mut self, messages: impl IntoIterator<Item = E>, origin: Origin) {
        self.post_batch(origin, |arena| arena.extend(messages));
    }

    /// Posts what `fill` adds to the end of the arena.
    #[inline]
    pub(crate) fn post_batch<E: Clone + 'static>(&mut self, origin: Origin, fill: impl FnOnce(&mut Vec<E>)) {
        /// Enqueues what was stored even if `fill` panics.
        struct Batch<'a, E: Clone + 'static>(&'a mut Bus, Origin, usize, std::marker::PhantomData<E>);
        impl<E: Clone + 'static> Drop for Batch<'_, E> {
            fn drop(&mut self) {
                let (number, channel) = self.0.typed::<E>();
                let added = channel.messages.len() - self.2;
                self.0.enqueue(number, self.1, added);
            }
        }
        let before = self.typed::<E>().1.messages.len();
        let batch = Batch::<E>(self, origin, before, std::marker::PhantomData);
        fill(&mut batch.0.typed().1.messages);
    }

    #[inline]
    fn enqueue(&mut self, channel: u32, origin: Origin, count: usize) {
        if self.open.channel != channel || self.open.origin != origin {
            self.open_run(channel, origin);
        }
        self.open.len += count;
    }

    #[inline(never)]
    fn open_run(&mut self, channel: u32, origin: Origin) {
        let closed = std::mem::replace(&mut self.open, Run { channel, origin, len: 0 });
        if closed.len > 0 {
            self.queued += closed.len;
            self.runs.push(closed);
        }
        if self.cursors.len() <= channel as usize {
            self.cursors.resize(channel as usize + 1, Cursor::default());
        }
        if !std::mem::replace(&mut self.cursors[channel as usize].listed, true) {
            self.holding.push(channel);
        }
    }

    /// The serials of the messages that are posted and not yet delivered.
    pub(crate) fn undelivered(&self) -> std::ops::Range<u64> {
        self.delivered..self.delivered + (self.queued + self.open.len) as u64
    }

    #[inline]
    pub(crate) fn is_delivered(&self) -> bool {
        self.queued + self.open.len == 0
    }

    /// The oldest undelivered run.
    #[inline]
    pub(crate) fn front(&self) -> Option<Run> {
        self.runs.items.front().copied().or((self.open.len > 0).then_some(self.open))
    }

    /// Counts `count` messages of the front run as delivered, and gives the turn of the first.
    #[inline]
    pub(crate) fn advance(&mut self, count: usize) -> Turn {
        let run = match self.runs.items.front_mut() {
            Some(run) => {
                self.queued -= count;
                run
            }
            None => &mut self.open,
        };
        run.len -= count;
        if let Some(previewed) = &mut self.previewed {
            previewed.push(Run { len: count, ..*run });
        }
        let cursor = &mut self.cursors[run.channel as usize];
        let turn = Turn {
            channel: run.channel,
            stored: Stored::Arena(cursor.next),
            serial: self.delivered,
            origin: run.origin,
        };
        cursor.next += count;
        self.delivered += count as u64;
        self.runs.items.pop_front_if(|run| run.len == 0);
        turn
    }

    /// From here to `end_preview`, delivery uses nothing up.
    pub(crate) fn begin_preview(&mut self) {
        self.previewed = Some(Vec::new());
    }

    /// Puts back what was delivered since `begin_preview`, and gives the serials of that.
    pub(crate) fn end_preview(&mut self) -> std::ops::Range<u64> {
        let end = self.delivered;
        for run in self.previewed.take().into_iter().flatten().rev() {
            self.cursors[run.channel as usize].next -= run.len;
            self.delivered -= run.len as u64;
            self.queued += run.len;
            self.runs.items.push_front(run);
        }
        self.delivered..end
    }

    #[inline]
    pub(crate) fn message<E: 'static>(&self, turn: Turn) -> Option<&E> {
        let channel: &dyn Any = &self.channels[turn.channel];
        Some(channel.downcast_ref::<Channel<E>>()?.get(turn.stored))
    }

    pub(crate) fn type_name(&self, channel: u32) -> &'static str {
        self.channels[channel].type_name()
    }

    pub(crate) fn untyped(&self, turn: Turn) -> &dyn Any {
        self.channels[turn.channel].untyped(turn.stored)
    }

    /// `len` messages of the arena, from that of `turn` on.
    pub(crate) fn burst(&self, turn: Turn, len: usize) -> Burst<'_> {
        let (Stored::Arena(first) | Stored::Kept(first)) = turn.stored;
        Burst { channel: &self.channels[turn.channel], first, len }
    }

    /// Copies a message for a paused task.
    pub(crate) fn keep(&mut self, turn: Turn) -> Turn {
        Turn { stored: Stored::Kept(self.channels[turn.channel].keep(turn.stored)), ..turn }
    }

    /// Drops a copy that `keep` made.
    pub(crate) fn release(&mut self, turn: Turn) {
        if let Stored::Kept(key) = turn.stored {
            self.channels[turn.channel].release(key);
        }
    }

    pub(crate) fn reader<E: Clone + 'static>(&mut self) -> Reader<E> {
        let number = self.channel_of::<E>() as usize;
        let undelivered = self.cursors.get(number).map_or(0, |cursor| cursor.next);
        self.typed().1.reader(undelivered)
    }

    #[inline]
    pub(crate) fn read<E: Clone + 'static>(&mut self, reader: &Reader<E>) -> &[E] {
        self.typed().1.read(reader)
    }

    /// Drops the messages that have been delivered and read.
    #[inline]
    pub(crate) fn end_tick(&mut self, tick: u64) {
        if !self.holding.is_empty() {
            self.trim();
        }
        if tick.is_multiple_of(SHRINK_PERIOD) {
            self.channels.values_mut().for_each(AnyChannel::shrink);
            self.runs.shrink();
        }
    }

    fn trim(&mut self) {
        if self.open.len == 0 {
            // Its channel may leave `holding` now.
            self.open = Run::default();
        }
        self.holding.retain(|&channel| {
            let cursor = &mut self.cursors[channel as usize];
            cursor.listed = self.channels[channel].trim(&mut cursor.next);
            cursor.listed
        });
    }
}
