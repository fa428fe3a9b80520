//! Waits for the messages that have one key, which are listed by that key so that no other message looks at them.

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use super::Runtime;
use crate::bus::{FilterId, Turn};
use crate::store::{ListId, Map, clone_in_place};

/// How to read a message's key, and the one that is wanted.
pub(crate) type Key<E> = (fn(&E) -> u64, u64);

/// One way to read the keys of one type of message.
#[derive(Clone)]
struct Reading {
    channel: u32,
    /// Two addresses for one function cost only a second look-up.
    address: usize,
    read: ReadKey,
    waits: usize,
}

type ReadKey = Rc<dyn Fn(&dyn Any) -> Option<u64>>;

#[derive(Default)]
pub(super) struct Keys {
    readings: Vec<Reading>,
    /// For each filter that has a key, the reading and that key.
    wanted: Map<u64, (usize, u64)>,
    /// Never empty.
    lists: Map<(usize, u64), ListId>,
}
clone_in_place!([] Keys { readings, wanted, lists });

impl Keys {
    #[inline]
    pub(super) fn concern(&self, channel: u32) -> bool {
        self.readings.iter().any(|reading| reading.channel == channel && reading.waits > 0)
    }

    pub(super) fn insert<E: 'static>(&mut self, channel: u32, filter: FilterId, (key_of, key): Key<E>) {
        let address = key_of as usize;
        let known = self.readings.iter().position(|other| (other.channel, other.address) == (channel, address));
        let reading = known.unwrap_or_else(|| {
            let read = Rc::new(move |message: &dyn Any| message.downcast_ref().map(key_of));
            self.readings.push(Reading { channel, address, read, waits: 0 });
            self.readings.len() - 1
        });
        self.readings[reading].waits += 1;
        self.wanted.insert(filter.0, (reading, key));
    }
}

impl Runtime {
    /// The list for a wait with this filter, if that has a key.
    #[inline]
    pub(super) fn keyed_list(&mut self, filter: FilterId) -> Option<ListId> {
        let Keys { wanted, lists, .. } = &mut self.routes.keys;
        Some(*lists.entry(*wanted.get(&filter.0)?).or_insert_with(|| self.strands.new_list()))
    }

    /// Its wait, if it had one, must be off its list.
    pub(super) fn drop_filter(&mut self, filter: FilterId) {
        let Keys { readings, wanted, lists } = &mut self.routes.keys;
        if !wanted.is_empty()
            && let Some(key) = wanted.remove(&filter.0)
        {
            readings[key.0].waits -= 1;
            if let Some(&list) = lists.get(&key).filter(|&&list| self.strands.first(list).is_none()) {
                lists.remove(&key);
                self.strands.free_list(list);
            }
        }
        self.discard(|runtime| runtime.filters.remove(filter));
    }

    pub(super) fn offer_by_key(&mut self, turn: Turn) {
        for reading in 0..self.routes.keys.readings.len() {
            let Keys { readings, lists, .. } = &self.routes.keys;
            let Reading { channel, waits, read, .. } = &readings[reading];
            if *channel != turn.channel || *waits == 0 {
                continue;
            }
            if let Ok(key) = catch_unwind(AssertUnwindSafe(|| read(self.bus.untyped(turn)))) {
                key.and_then(|key| lists.get(&(reading, key)).copied()).inspect(|&list| self.offer_to_list(list, turn));
            } else {
                // Each wait's filter reads the key too, so that each task has the panic as its own.
                let all: BTreeMap<_, _> =
                    lists.iter().filter(|(key, _)| key.0 == reading).map(|(key, list)| (key.1, *list)).collect();
                all.into_values().for_each(|list| self.offer_to_list(list, turn));
            }
        }
    }
}
