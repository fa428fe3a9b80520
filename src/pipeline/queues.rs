//! The ready nodes: for each thread, one deque for each band of urgency.
//!
//! An owner takes the newest entry of its highest band, and a thief the oldest entries of the
//! highest band that anyone has. Each owner publishes a mask of the bands that may hold something.
//!
//! A crossbeam deque allocates when it outgrows its first buffer, and again when it drains. So none
//! is let grow: beyond that size, nodes are chained behind one entry, and whoever takes the entry
//! spreads the chain out again.

use super::priority::{BANDS, STOLEN_AT_ONCE};
use crate::sync::stealing::{CachePadded, IS_MODELLED, Steal, Stealer, Worker};
use crate::sync::{AtomicU32, Ordering};

/// The size of a crossbeam deque's first buffer. The allocation test fails if that shrinks.
const CAPACITY: usize = if IS_MODELLED { 2 } else { 64 };

/// `len` ready nodes: `head`, and those that `Queues::chains` leads to from it.
#[derive(Clone, Copy)]
struct Entry {
    head: u32,
    len: u32,
}

/// What thieves see of one thread.
struct Shelf {
    /// Only a hint, so `Relaxed`. It never lacks the bit of a band with an announced entry.
    mask: CachePadded<AtomicU32>,
    bands: [Stealer<Entry>; BANDS],
}

impl Shelf {
    /// The highest band that holds something, from `lowest` up.
    fn highest(&self, lowest: u32) -> Option<u32> {
        let mut mask = self.mask.load(Ordering::Relaxed) >> lowest << lowest;
        while let Some(band) = mask.checked_ilog2() {
            if !self.bands[band as usize].is_empty() {
                return Some(band);
            }
            mask ^= 1 << band;
        }
        None
    }
}

pub(super) struct Queues {
    shelves: Vec<Shelf>,
    /// The node behind each chained one. The deque that carries the entry orders these.
    chains: Vec<AtomicU32>,
}

impl Queues {
    pub(super) fn new(threads: usize, nodes: usize) -> (Self, Vec<Own>) {
        let own = |seat| Own { seat, bands: std::array::from_fn(|_| Worker::new_lifo()), mask: 0, news: 0 };
        let owners: Vec<_> = (0..threads).map(own).collect();
        let shelf =
            |own: &Own| Shelf { mask: AtomicU32::new(0).into(), bands: own.bands.each_ref().map(Worker::stealer) };
        let chains = (0..nodes).map(|_| AtomicU32::new(0)).collect();
        (Self { shelves: owners.iter().map(shelf).collect(), chains }, owners)
    }

    pub(super) fn has_work(&self) -> bool {
        self.shelves.iter().any(|shelf| shelf.highest(0).is_some())
    }
}

/// One thread's own end of its deques.
pub(super) struct Own {
    seat: usize,
    bands: [Worker<Entry>; BANDS],
    mask: u32,
    /// Entries that sleepers have not been told of.
    news: u32,
}

impl Own {
    #[inline]
    pub(super) fn take_news(&mut self) -> u32 {
        std::mem::take(&mut self.news)
    }

    #[inline]
    pub(super) fn holds_above(&self, band: u8) -> bool {
        self.mask >> band > 1
    }

    #[inline]
    fn set_mask(&mut self, queues: &Queues, mask: u32) {
        if mask != self.mask {
            self.mask = mask;
            queues.shelves[self.seat].mask.store(mask, Ordering::Relaxed);
        }
    }

    #[inline]
    pub(super) fn push(&mut self, queues: &Queues, node: u32, band: u8) {
        let deque = &self.bands[usize::from(band)];
        let mut entry = Entry { head: node, len: 1 };
        if deque.len() >= CAPACITY
            && let Some(top) = deque.pop()
        {
            queues.chains[node as usize].store(top.head, Ordering::Relaxed);
            entry.len += top.len;
        }
        deque.push(entry);
        self.news += 1;
        self.set_mask(queues, self.mask | 1 << band);
    }

    #[inline]
    pub(super) fn pop(&mut self, queues: &Queues) -> Option<u32> {
        while let Some(band) = self.mask.checked_ilog2() {
            match self.bands[band as usize].pop() {
                Some(entry) => return Some(self.unpack(queues, entry, band)),
                None => self.set_mask(queues, self.mask ^ 1 << band),
            }
        }
        None
    }

    /// This thread's own deques must be empty.
    pub(super) fn steal(&mut self, queues: &Queues) -> Option<u32> {
        loop {
            // Each thief starts behind its own seat, so that they spread over the victims.
            let (before, after) = queues.shelves.split_at(self.seat);
            let mut best = None;
            for shelf in after[1..].iter().chain(before) {
                let higher = shelf.highest(best.map_or(0, |(_, band)| band + 1));
                best = higher.map(|band| (shelf, band)).or(best);
            }
            let (victim, band) = best?;
            let into = &self.bands[band as usize];
            // A failure means that another thread took something, so this ends.
            if let Steal::Success(entry) =
                victim.bands[band as usize].steal_batch_with_limit_and_pop(into, STOLEN_AT_ONCE)
            {
                self.news += into.len() as u32;
                if self.news > 0 {
                    self.set_mask(queues, self.mask | 1 << band);
                }
                return Some(self.unpack(queues, entry, band));
            }
        }
    }

    #[inline]
    fn unpack(&mut self, queues: &Queues, entry: Entry, band: u32) -> u32 {
        if entry.len > 1 {
            self.spread_chain(queues, entry, band);
        }
        entry.head
    }

    /// Queues what is behind the head: the next nodes singly, and under them the rest as one entry,
    /// which is then the first that a thief finds.
    #[cold]
    fn spread_chain(&mut self, queues: &Queues, entry: Entry, band: u32) {
        let deque = &self.bands[band as usize];
        let behind = |node: u32| queues.chains[node as usize].load(Ordering::Relaxed);
        let mut rest = Entry { head: behind(entry.head), len: entry.len - 1 };
        let mut singles = [0; CAPACITY / 2];
        let count = singles.len().min(CAPACITY.saturating_sub(deque.len() + 1)).min(rest.len as usize - 1);
        for single in &mut singles[..count] {
            *single = rest.head;
            rest = Entry { head: behind(rest.head), len: rest.len - 1 };
        }
        deque.push(rest);
        singles[..count].iter().rev().for_each(|&head| deque.push(Entry { head, len: 1 }));
        self.news += count as u32 + 1;
        self.set_mask(queues, self.mask | 1 << band);
    }
}
