//! Messages that do not simply go to the listeners of their type: those addressed to one task, and
//! those that a strand waits for among other types.

use std::any::Any;
use std::collections::VecDeque;

use smallvec::SmallVec;

use super::keys::Keys;
use super::{Pass, Runtime};
use crate::bus::{FilterId, Origin, Turn};
use crate::id::TaskId;
use crate::store::{ListId, Manner, Map, State, StrandId, clone_in_place};

/// Set in a listener's `subject` when the rest of that is the number of an audience, not of a channel.
const AUDIENCE: u32 = 1 << 31;

pub(crate) type Channels = SmallVec<[u32; 4]>;

/// The strands that listen to one set of channels.
#[derive(Clone)]
struct Audience {
    channels: Channels,
    strands: ListId,
}

#[derive(Default)]
pub(super) struct Routes {
    /// The serial and the task of each addressed message that is not yet delivered, oldest first.
    pub(super) addresses: VecDeque<(u64, TaskId)>,
    audiences: Vec<Audience>,
    numbers: Map<Channels, u32>,
    /// For each channel, the lists of its audiences.
    by_channel: Vec<SmallVec<[ListId; 4]>>,
    pub(super) keys: Keys,
}
clone_in_place!([] Routes { addresses, audiences, numbers, by_channel, keys });

impl Routes {
    /// Whether the messages of `channel` must go through `offer_routed`, one at a time.
    #[inline]
    pub(super) fn concern(&self, channel: u32) -> bool {
        !self.addresses.is_empty()
            || self.by_channel.get(channel as usize).is_some_and(|lists| !lists.is_empty())
            || self.keys.concern(channel)
    }
}

impl Runtime {
    /// Makes the next message that is posted one for `task` alone.
    #[inline]
    pub(crate) fn address_next(&mut self, task: TaskId) {
        self.routes.addresses.push_back((self.bus.undelivered().end, task));
    }

    #[inline]
    pub(crate) fn post_to<E: Clone + 'static>(&mut self, task: TaskId, message: E, origin: Origin) {
        self.address_next(task);
        self.bus.post(message, origin);
    }

    #[inline]
    pub(crate) fn has_addresses(&self) -> bool {
        !self.routes.addresses.is_empty()
    }

    /// The tasks that undelivered messages are addressed to, in order.
    #[inline]
    pub(crate) fn addresses(&self) -> impl ExactSizeIterator<Item = TaskId> {
        self.routes.addresses.iter().map(|address| address.1)
    }

    /// If the next pass would be for an addressed message, and a plain listener of a task that has no
    /// fork would hear that, begins the pass and gives the task, which it does not list as due. Must not
    /// be used in a skip.
    #[inline(always)]
    pub(crate) fn turn_to_addressee(&mut self) -> Option<usize> {
        let (&(serial, task), run) = (self.routes.addresses.front()?, self.bus.front()?);
        if serial != self.bus.undelivered().start || !self.is_a_message_next() {
            return None;
        }
        let position = self.tasks.position(task)?;
        let root = self.tasks[position].strand;
        let mut id = root;
        while self.strands[id].state != State::Listening {
            let is_forked = self.strands[id].state == State::Forked;
            id = Some(self.strands.next_beside(id)).filter(|next| !next.is_none() && !is_forked)?;
        }
        let is_plain = self.listens_to(id, run.channel) && self.hears_plainly(id, serial) && !self.strands[root].woken;
        if !is_plain || run.origin == Origin::Act && !self.line.allows() {
            return None;
        }
        self.routes.addresses.pop_front();
        self.line.pass = Pass::Other;
        self.line.turn = Some(self.bus.advance(1));
        (self.strands[id].state, self.strands[id].woken, self.strands[root].woken) = (State::Heard, true, true);
        Some(position)
    }

    /// Has the idle strand `id` listen to all of `channels` until its wait is ended. A pause keeps
    /// every message for it.
    pub(crate) fn listen_to_all(&mut self, id: StrandId, channels: Channels) {
        let Routes { audiences, numbers, by_channel, .. } = &mut self.routes;
        let number = *numbers.entry(channels).or_insert_with_key(|channels| {
            let strands = self.strands.new_list();
            for &channel in channels {
                by_channel.resize_with(by_channel.len().max(channel as usize + 1), SmallVec::new);
                by_channel[channel as usize].push(strands);
            }
            audiences.push(Audience { channels: channels.clone(), strands });
            audiences.len() as u32 - 1
        });
        let strand = &mut self.strands[id];
        (strand.state, strand.manner) = (State::Listening, Manner::KeepsAll);
        (strand.subject, strand.key) = (AUDIENCE | number, FilterId::NONE.0);
        self.strands.link(audiences[number as usize].strands, id);
    }

    /// Whether the listener `id` hears the messages of `channel`.
    #[inline(always)]
    pub(super) fn listens_to(&self, id: StrandId, channel: u32) -> bool {
        self.audience_of(id).map_or(self.strands[id].subject == channel, |channels| channels.contains(&channel))
    }

    /// The channels of a listener that `listen_to_all` made.
    #[inline]
    pub(super) fn audience_of(&self, id: StrandId) -> Option<&[u32]> {
        Some(&self.routes.audiences[self.strands[id].subject.checked_sub(AUDIENCE)? as usize].channels)
    }

    /// The message that `listen_to_all` woke `id` for, once. The strand listens on.
    #[inline]
    pub(crate) fn take_heard(&mut self, id: StrandId) -> Option<&dyn Any> {
        let strand = Some(&mut self.strands[id]).filter(|strand| strand.state == State::Heard)?;
        (strand.state, strand.woken) = (State::Listening, false);
        self.current_message()
    }

    /// The message that is being delivered.
    #[inline]
    pub(crate) fn current_message(&self) -> Option<&dyn Any> {
        self.line.turn.map(|turn| self.bus.untyped(turn))
    }

    /// Offers a message to its task, and says `true`; or, if it has no address, to the audiences and its key's waits.
    #[inline(never)]
    pub(super) fn offer_routed(&mut self, turn: Turn) -> bool {
        if let Some(task) = self.address_of(turn) {
            if let Some(position) = self.tasks.position(task) {
                self.offer_to_task(position, turn);
            }
            return true;
        }
        self.offer_by_key(turn);
        let mut audience = 0;
        while let Some(&list) = self.routes.by_channel.get(turn.channel as usize).and_then(|lists| lists.get(audience))
        {
            self.offer_to_list(list, turn);
            audience += 1;
        }
        false
    }

    #[inline]
    fn address_of(&mut self, turn: Turn) -> Option<TaskId> {
        if self.is_in_skip() {
            // The message is still to be delivered to everyone else, so it keeps its address.
            let addresses = &self.routes.addresses;
            return Some(addresses[addresses.binary_search_by_key(&turn.serial, |address| address.0).ok()?].1);
        }
        self.routes.addresses.pop_front_if(|address| address.0 == turn.serial).map(|address| address.1)
    }

    #[inline]
    fn offer_to_task(&mut self, position: usize, turn: Turn) {
        let mut id = self.tasks[position].strand;
        if self.strands[id].state == State::Forked {
            return self.for_each_strand(position, |runtime, id| runtime.offer_if_listening(id, turn));
        }
        while !id.is_none() {
            self.offer_if_listening(id, turn);
            id = self.strands.next_beside(id);
        }
    }

    #[inline]
    fn offer_if_listening(&mut self, id: StrandId, turn: Turn) {
        if self.strands[id].state == State::Listening && self.listens_to(id, turn.channel) {
            self.offer(id, turn);
        }
    }
}
