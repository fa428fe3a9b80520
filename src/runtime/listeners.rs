//! Delivering messages to the acts that wait for them, and keeping them for paused ones.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Cause, Flags, Runtime, Task};
use crate::bus::{FilterId, Origin, Stored, Turn};
use crate::id::TaskId;
use crate::store::{IndexSet, ListId, Manner, Map, State, StrandId, clone_in_place};

/// Fewer messages in a row than this are not worth listing their listeners for.
const SHORTEST_RUN: usize = 3;

/// Undelivered messages that a task is not to hear.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Deafness {
    pub(super) serials: Range<u64>,
    /// Whether it is deaf to the input among them, or to all else.
    pub(super) to_input: bool,
}

#[derive(Default)]
pub(super) struct Listeners {
    /// By channel.
    pub(super) lists: Vec<ListId>,
    /// What each paused listener is still to hear, oldest first. Never empty.
    pub(super) kept: Map<StrandId, VecDeque<Turn>>,
    pub(super) deaf: Map<TaskId, Vec<Deafness>>,
    /// Nobody is deaf to a message from this serial on.
    pub(super) deaf_until: u64,
}
clone_in_place!([] Listeners { lists, kept, deaf, deaf_until });

impl Listeners {
    pub(super) fn forget(&mut self, task: TaskId) {
        self.deaf.remove(&task);
    }

    pub(super) fn has_kept(&self, id: StrandId) -> bool {
        self.kept.contains_key(&id)
    }
}

impl Runtime {
    #[inline]
    pub(super) fn listen(&mut self, id: StrandId, channel: u32, filter: FilterId, manner: Manner) {
        let strand = &mut self.strands[id];
        let again =
            (strand.state, strand.subject, strand.key, strand.manner) == (State::Heard, channel, filter.0, manner);
        if again {
            (strand.state, strand.woken) = (State::Listening, false);
        } else {
            self.start_listening(id, channel, filter, manner);
        }
    }

    fn start_listening(&mut self, id: StrandId, channel: u32, filter: FilterId, manner: Manner) {
        self.end_wait(id);
        self.skips.note_listener();
        self.note_wait_start(id);
        let mut keyed = None;
        if filter != FilterId::NONE {
            self.mark_used(Cause::Message { channel, filter, manner });
            keyed = self.keyed_list(filter);
        }
        while self.listeners.lists.len() <= channel as usize {
            self.listeners.lists.push(self.strands.new_list());
        }
        let strand = &mut self.strands[id];
        (strand.state, strand.subject, strand.key, strand.manner) = (State::Listening, channel, filter.0, manner);
        self.strands.link(keyed.unwrap_or(self.listeners.lists[channel as usize]), id);
    }

    pub(super) fn stop_listening(&mut self, id: StrandId) {
        let filter = FilterId(self.strands[id].key);
        if filter != FilterId::NONE {
            self.drop_filter(filter);
        }
        if !self.listeners.kept.is_empty() {
            self.listeners.kept.remove(&id).into_iter().flatten().for_each(|turn| self.let_go(turn));
        }
    }

    /// The message that woke `id`, if one did and it is an `E`.
    #[inline]
    pub(crate) fn heard<E: 'static>(&self, id: StrandId) -> Option<&E> {
        self.bus.message(self.line.turn.filter(|_| self.strands[id].state == State::Heard)?)
    }

    /// Prepares a pass for the next message that wakes anyone. Says whether there is one.
    #[inline]
    pub(super) fn deliver(&mut self) -> bool {
        if !self.line.replay.is_empty() && self.replay() {
            return true;
        }
        while let Some(run) = self.bus.front() {
            let list = self.listeners.lists.get(run.channel as usize).copied();
            let is_routed = self.routes.concern(run.channel);
            let is_awaited = is_routed || list.is_some_and(|list| !self.strands.first(list).is_none());
            if run.origin == Origin::Act && (self.line.allowance == 0 || is_awaited && !self.line.allows()) {
                return false;
            }
            let turn = self.bus.advance(if is_awaited { 1 } else { run.len });
            let is_addressed = is_routed && self.offer_routed(turn);
            list.filter(|_| !is_addressed).inspect(|&list| self.offer_to_list(list, turn));
            if !self.line.due.is_empty() || self.requests.is_pending() {
                self.line.turn = Some(turn);
                return true;
            }
        }
        false
    }

    #[inline]
    pub(super) fn offer_to_list(&mut self, list: ListId, turn: Turn) {
        let mut id = self.strands.first(list);
        while !id.is_none() {
            self.offer(id, turn);
            id = self.strands.next(id);
        }
    }

    #[inline]
    pub(super) fn offer(&mut self, id: StrandId, turn: Turn) {
        if (self.hears_plainly(id, turn.serial) && !self.is_skipping()) || self.hears_now(id, turn) {
            self.strands[id].state = State::Heard;
            self.wake(id);
        }
    }

    /// Whether, outside a skip, nothing can stand between the listener `id` and a message.
    #[inline]
    pub(super) fn hears_plainly(&self, id: StrandId, serial: u64) -> bool {
        let strand = &self.strands[id];
        strand.key == FilterId::NONE.0 && !strand.paused && serial >= self.listeners.deaf_until
    }

    /// How many messages straight after the current one would wake just the same listeners, each of
    /// which must be a task's root. Lists those tasks in spawn order, and gives zero if it is not worth it.
    pub(crate) fn messages_alike(&mut self, tasks: &mut Vec<(usize, Task)>) -> usize {
        let Some(turn) = self.line.turn.filter(|turn| turn.serial >= self.listeners.deaf_until) else { return 0 };
        let Some(run) = self.bus.front().filter(|run| run.channel == turn.channel) else { return 0 };
        let count = if run.origin == Origin::Act { run.len.min(self.line.allowance as usize) } else { run.len };
        if count < SHORTEST_RUN || self.is_in_skip() || self.routes.concern(turn.channel) || !self.is_a_message_next() {
            return 0;
        }
        tasks.clear();
        let mut id = self.strands.first(self.listeners.lists[turn.channel as usize]);
        while !id.is_none() {
            let position = self.strands.task_position(id);
            let task = self.tasks[position];
            if self.strands[id].state != State::Heard || task.strand != id || !self.line.due.contains(position) {
                return 0;
            }
            tasks.push((position, task));
            id = self.strands.next(id);
        }
        tasks.sort_unstable_by_key(|&(position, _)| position);
        if self.line.due.holds_only(tasks.len()) { count } else { 0 }
    }

    /// Makes the message that is `count` after the current one current. The listeners stay woken.
    pub(crate) fn turn_past(&mut self, count: usize) {
        if count > 1 {
            self.bus.advance(count - 1);
        }
        if count > 0 {
            let turn = self.bus.advance(1);
            self.line.allowance -= if turn.origin == Origin::Act { count as u32 } else { 0 };
            self.line.turn = Some(turn);
        }
    }

    /// Records that the root of the task at `position` has heard the current message, and listens on.
    pub(crate) fn has_heard(&mut self, position: usize) {
        let strand = &mut self.strands[self.tasks[position].strand];
        (strand.state, strand.woken) = (State::Listening, false);
        self.line.due.remove(position);
    }

    /// Looks at all that can stand between a message and a listener, and keeps it for a paused one.
    fn hears_now(&mut self, id: StrandId, turn: Turn) -> bool {
        let strand = self.strands[id];
        let position = self.strands.task_position(id);
        let has_enough = strand.paused && strand.manner != Manner::KeepsAll && self.listeners.has_kept(id);
        let is_untouched = self.is_skipping() && turn.origin == Origin::Input;
        if has_enough || is_untouched || self.is_bystander(position) || self.is_deaf(position, turn) {
            return false;
        }
        let heard = self.contain(position, |runtime| {
            let filter = FilterId(strand.key);
            let passes = filter == FilterId::NONE || runtime.filters.passes(filter, runtime.bus.untyped(turn));
            if passes && strand.paused && turn.origin != Origin::Input {
                let copy = runtime.bus.keep(turn);
                runtime.listeners.kept.entry(id).or_default().push_back(copy);
            }
            passes && !strand.paused
        });
        heard.unwrap_or(false)
    }

    fn is_deaf(&self, position: usize, turn: Turn) -> bool {
        let covers =
            |deaf: &Deafness| deaf.serials.contains(&turn.serial) && deaf.to_input == (turn.origin == Origin::Input);
        turn.serial < self.listeners.deaf_until
            && self.listeners.deaf.get(&self.tasks[position].id).is_some_and(|spans| spans.iter().any(covers))
    }

    /// Keeps a task from hearing the input among the messages with these serials, or the others.
    pub(super) fn deafen(&mut self, position: usize, serials: Range<u64>, to_input: bool) {
        let delivered = self.bus.undelivered().start;
        if serials.end > serials.start.max(delivered) {
            let skipping = self.is_in_skip();
            self.listeners.deaf_until = self.listeners.deaf_until.max(serials.end);
            self.tasks[position].flags.set(Flags::NOTED, true);
            let spans = self.listeners.deaf.entry(self.tasks[position].id).or_default();
            match spans.last_mut().filter(|last| {
                last.to_input == to_input && (last.serials.start..=last.serials.end).contains(&serials.start)
            }) {
                Some(last) => last.serials.end = last.serials.end.max(serials.end),
                None => {
                    // What a skip has heard is still to be delivered to everyone else.
                    spans.retain(|span| skipping || span.serials.end > delivered);
                    spans.push(Deafness { serials, to_input });
                }
            }
        }
    }

    /// Lines up what `id` kept, now that it is no longer paused.
    pub(super) fn replay_kept(&mut self, id: StrandId) {
        if let Some(oldest) = self.listeners.kept.get(&id).and_then(VecDeque::front) {
            self.line.replay.insert((oldest.serial, id));
        }
    }

    /// Prepares a pass for the oldest kept message, with every listener that kept it.
    fn replay(&mut self) -> bool {
        while let Some(&(serial, id)) = self.line.replay.first()
            && self.line.turn.is_none_or(|turn| turn.serial == serial)
        {
            self.line.replay.pop_first();
            let Some(kept) = self.listeners.kept.get_mut(&id).filter(|_| !self.strands[id].paused) else { continue };
            let Some(turn) = kept.pop_front_if(|turn| turn.serial == serial) else { continue };
            if kept.is_empty() {
                self.listeners.kept.remove(&id);
            }
            self.replay_kept(id);
            if let Some(same) = self.line.turn.replace(turn) {
                self.let_go(same);
            }
            self.strands[id].state = State::Heard;
            self.wake(id);
        }
        self.line.turn.is_some()
    }

    /// Ends the delivery of the current message.
    #[inline]
    pub(super) fn end_turn(&mut self) {
        if !self.line.unheard.is_empty() {
            self.keep_unheard(false);
        }
        if let Some(turn) = self.line.turn.take() {
            self.let_go(turn);
        }
    }

    #[inline]
    fn let_go(&mut self, turn: Turn) {
        if matches!(turn.stored, Stored::Kept(_)) {
            self.discard(|runtime| runtime.bus.release(turn));
        }
    }

    /// Makes the listeners that a pause kept from the current message hear it later, if at all.
    pub(super) fn keep_unheard(&mut self, keep_input: bool) {
        while let Some(id) = self.line.unheard.pop() {
            let Some(turn) = self.line.turn.filter(|_| self.strands[id].state == State::Heard) else { continue };
            (self.strands[id].state, self.strands[id].woken) = (State::Listening, false);
            let position = self.strands.task_position(id);
            if self.tasks[position].strand == id {
                self.tasks[position].flags.set(Flags::YIELDED, false);
                self.line.due.remove(position);
            }
            if (keep_input || turn.origin != Origin::Input)
                && let Some(copy) = self.contain(position, |runtime| runtime.bus.keep(turn))
            {
                self.listeners.kept.entry(id).or_default().push_front(copy);
            }
            self.replay_kept(id);
        }
    }
}
