//! Deadlines in exact order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::Wheel;
use crate::store::{Manner, State, StrandId, Strands, clone_in_place};

/// A slot is 2^24 ns: about one frame at 60 Hz, so a tick sorts little more than it fires.
const SLOT_SHIFT: u32 = 24;
/// The queues are cleared of cancelled timers when they have grown by this much plus their size.
const PRUNE_SLACK: usize = 256;

type Entry = Reverse<(u64, StrandId)>;
/// A task's position, then the branch at each fork: spawn order, then child order.
type Place = SmallVec<[u32; 4]>;

/// Far timers sit on a wheel, and move to ordered queues when their slot comes. A cancelled timer's
/// queue entry stays until it surfaces, and is then told by its strand's state.
#[derive(Default)]
pub(crate) struct Timers {
    wheel: Wheel<SLOT_SHIFT>,
    /// Taken from the wheel, soonest last.
    sorted: Vec<Entry>,
    /// How many of those have not been looked ahead at.
    unseen: usize,
    /// Set after their slot was taken.
    added: BinaryHeap<Entry>,
    prune_at: usize,
    /// Due now, to fire one at a time once nothing else is left at this instant.
    last: BinaryHeap<Reverse<(Place, StrandId)>>,
}
clone_in_place!([] Timers { wheel, sorted, unseen, added, prune_at, last });

#[inline]
fn is_live(strands: &Strands, Reverse((deadline, id)): Entry) -> bool {
    strands[id].state == State::TimerSoon && strands[id].key == deadline
}

#[inline]
fn goes_last(strands: &Strands, id: StrandId) -> bool {
    matches!(strands[id].manner, Manner::Last | Manner::Onlooking)
}

fn place(strands: &Strands, id: StrandId) -> Place {
    let mut place: Place = strands.ancestry(id).collect();
    place.reverse();
    place
}

impl Timers {
    /// Timers that are all queued in order, so that the next deadline is known however far it is.
    pub(crate) fn without_wheel() -> Self {
        Self { wheel: Wheel::spent(), ..Self::default() }
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, strands: &mut Strands, id: StrandId, deadline: u64) {
        let strand = &mut strands[id];
        (strand.state, strand.key) = (State::Timer, deadline);
        if !self.wheel.insert(strands, id) {
            self.insert_soon(strands, id, deadline);
        }
    }

    #[inline(never)]
    fn insert_soon(&mut self, strands: &mut Strands, id: StrandId, deadline: u64) {
        strands[id].state = State::TimerSoon;
        self.added.push(Reverse((deadline, id)));
        if self.added.len() > self.prune_at {
            self.prune(strands);
        }
    }

    #[cold]
    fn prune(&mut self, strands: &Strands) {
        let mut entries = std::mem::take(&mut self.added).into_vec();
        entries.retain(|&entry| is_live(strands, entry));
        entries.sort_unstable();
        entries.dedup();
        self.prune_at = 2 * entries.len() + PRUNE_SLACK;
        self.added = entries.into();
    }

    /// Readies every timer up to `end`.
    #[inline]
    pub(crate) fn begin_tick(&mut self, strands: &mut Strands, end: u64) {
        let before = self.sorted.len();
        self.wheel.advance(strands, end, |strands, id| {
            strands[id].state = State::TimerSoon;
            self.sorted.push(Reverse((strands[id].key, id)));
        });
        if self.sorted.len() > before {
            self.unseen = self.sorted.len();
            self.sorted.sort_unstable_by_key(|&Reverse((deadline, _))| Reverse(deadline));
        }
    }

    #[inline]
    fn peek(&self) -> Option<Entry> {
        self.sorted.last().copied().max(self.added.peek().copied())
    }

    #[inline]
    fn discard(&mut self, entry: Entry) {
        if self.sorted.pop_if(|soonest| *soonest == entry).is_none() {
            self.added.pop();
        }
    }

    /// The soonest deadline, if it is not after `end`.
    #[inline]
    pub(crate) fn next_deadline(&mut self, strands: &Strands, end: u64) -> Option<u64> {
        loop {
            let entry @ Reverse((deadline, _)) = self.peek().filter(|entry| entry.0.0 <= end)?;
            if is_live(strands, entry) {
                return Some(deadline);
            }
            self.discard(entry);
        }
    }

    /// An instant that no timer on the wheel is before, unless there is none.
    pub(crate) fn soonest_filed(&self, strands: &Strands) -> Option<u64> {
        self.wheel.soonest(strands)
    }

    /// Takes one timer that is due at `now`. Those that go last are set aside for `pop_last`.
    #[inline]
    pub(crate) fn pop_due(&mut self, strands: &mut Strands, now: u64) -> Option<StrandId> {
        loop {
            let entry @ Reverse((_, id)) = match self.added.is_empty() {
                true => self.sorted.pop_if(|entry| entry.0.0 <= now)?,
                false => self.peek().filter(|entry| entry.0.0 <= now).inspect(|&entry| self.discard(entry))?,
            };
            if !is_live(strands, entry) {
                continue;
            }
            if !goes_last(strands, id) {
                strands[id].state = State::Idle;
                return Some(id);
            }
            strands[id].state = State::TimerLast;
            self.last.push(Reverse((place(strands, id), id)));
        }
    }

    /// Takes the soonest timer if it is after `now` and not after `end`, and an ordinary one that has its
    /// instant to itself. Gives its deadline too.
    #[inline(always)]
    pub(crate) fn pop_lone(&mut self, strands: &mut Strands, now: u64, end: u64) -> Option<(u64, StrandId)> {
        loop {
            let (&entry, later) = self.sorted.split_last()?;
            let Reverse((deadline, id)) = entry;
            let is_as_soon = |other: &Entry| other.0.0 <= deadline;
            let has_rival = later.last().is_some_and(is_as_soon) || self.added.peek().is_some_and(is_as_soon);
            if deadline <= now || deadline > end || has_rival || self.has_last() {
                return None;
            }
            let is_live = is_live(strands, entry);
            if is_live && goes_last(strands, id) {
                return None;
            }
            self.sorted.pop();
            if is_live {
                strands[id].state = State::Idle;
                return Some((deadline, id));
            }
        }
    }

    /// Says whether all the timers that were looked ahead at have gone, and then counts the next `count` as such.
    #[inline]
    pub(crate) fn look_ahead(&mut self, count: usize) -> bool {
        let is_time = self.sorted.len() <= self.unseen;
        if is_time {
            self.unseen = self.sorted.len().saturating_sub(count);
        }
        is_time
    }

    /// The timers that were taken from the wheel, soonest first. Some may have been cancelled.
    #[inline]
    pub(crate) fn soonest(&self) -> impl Iterator<Item = StrandId> {
        self.sorted.iter().rev().map(|entry| entry.0.1)
    }

    /// Whether one of those is due by `end`.
    #[inline]
    pub(crate) fn has_sorted_by(&self, end: u64) -> bool {
        self.sorted.last().is_some_and(|entry| entry.0.0 <= end)
    }

    /// Whether a timer may be due by `end`. It is quick, and may say so of a cancelled one.
    #[inline]
    pub(crate) fn has_any_by(&self, end: u64) -> bool {
        self.has_sorted_by(end) || self.added.peek().is_some_and(|entry| entry.0.0 <= end) || self.has_last()
    }

    #[inline]
    pub(crate) fn has_last(&self) -> bool {
        !self.last.is_empty()
    }

    /// Takes the first of the timers that were set aside.
    pub(crate) fn pop_last(&mut self, strands: &mut Strands) -> Option<StrandId> {
        loop {
            let Reverse((queued_at, id)) = self.last.pop()?;
            let is_same = || strands.ancestry(id).eq(queued_at.iter().rev().copied());
            if strands[id].state == State::TimerLast && is_same() {
                strands[id].state = State::Idle;
                return Some(id);
            }
        }
    }
}
