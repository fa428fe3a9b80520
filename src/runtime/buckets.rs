//! Turns under a budget for each tick.
//!
//! Each running subtree in a bucket has a lane, in which its leaves queue. A bucket goes round its
//! lanes, and serves one leaf of each in turn.

use std::collections::VecDeque;
use std::time::Duration;

use slab::Slab;

use super::Runtime;
use crate::id::Name;
use crate::store::{ListId, Map, State, StrandId, clone_in_place};
use crate::time::{Instant, nanos};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Budget {
    Count(u32),
    Time(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LaneId(pub(super) u32);

/// A queue made of two lists, each of which gives back first what went in last.
#[derive(Clone)]
struct Lane {
    bucket: usize,
    arriving: ListId,
    leaving: ListId,
    in_round: bool,
    closed: bool,
}

#[derive(Clone)]
struct Bucket {
    name: Name,
    budget: Budget,
    /// The lanes that may have a leaf waiting, next first.
    round: VecDeque<usize>,
    lanes: usize,
    /// The tick that `left` is for.
    frame: u64,
    /// Units or nanoseconds.
    left: u64,
}

/// The turn that is being taken.
#[derive(Clone)]
struct Slice {
    bucket: usize,
    /// Units or nanoseconds.
    size: u64,
    /// How often the leaf has asked whether the slice is used up, and been told it is not.
    asked: u64,
    began: Option<Instant>,
}

impl Budget {
    /// Units or nanoseconds.
    fn size(self) -> u64 {
        match self {
            Self::Count(units) => u64::from(units).max(1),
            Self::Time(time) => nanos(time).max(1),
        }
    }
}

impl Slice {
    fn new(bucket: usize, budget: Budget, size: u64) -> Self {
        Self { bucket, size, asked: 0, began: matches!(budget, Budget::Time(_)).then(Instant::now) }
    }

    fn spent(&self) -> u64 {
        self.began.map_or(self.asked, |began| nanos(began.elapsed()))
    }
}

#[derive(Default)]
pub(super) struct Buckets {
    buckets: Slab<Bucket>,
    /// Their keys, in the order they came into use.
    order: Vec<usize>,
    lanes: Slab<Lane>,
    slice: Option<Slice>,
    /// That of a leaf which runs without a turn. It is a whole budget, and is not charged.
    free_slice: Option<Slice>,
}
clone_in_place!([] Buckets { buckets, order, lanes, slice, free_slice });

/// Who goes before whom: in each round, and in each lane.
#[derive(Default)]
pub(crate) struct Ranks {
    lanes: Map<usize, u64>,
    pub(super) leaves: Map<StrandId, u64>,
}

impl Runtime {
    pub(crate) fn open_lane(&mut self, name: &Name, budget: Budget) -> LaneId {
        let Buckets { buckets, order, lanes, .. } = &mut self.buckets;
        let bucket = order.iter().copied().find(|&key| buckets[key].name == *name).unwrap_or_else(|| {
            order.push(buckets.vacant_key());
            buckets.insert(Bucket { name: name.clone(), budget, round: VecDeque::new(), lanes: 0, frame: 0, left: 0 })
        });
        buckets[bucket].budget = budget;
        buckets[bucket].lanes += 1;
        let (arriving, leaving) = (self.strands.new_list(), self.strands.new_list());
        LaneId(lanes.insert(Lane { bucket, arriving, leaving, in_round: false, closed: false }) as u32)
    }

    /// The lane's leaves must have stopped waiting.
    pub(crate) fn close_lane(&mut self, LaneId(lane): LaneId) {
        self.buckets.lanes[lane as usize].closed = true;
        self.drop_if_closed(lane as usize);
    }

    fn drop_if_closed(&mut self, key: usize) {
        let Lane { bucket, arriving, leaving, in_round, closed } = self.buckets.lanes[key];
        if closed && !in_round {
            self.buckets.lanes.remove(key);
            self.buckets.buckets[bucket].lanes -= 1;
            self.strands.free_list(arriving);
            self.strands.free_list(leaving);
        }
    }

    /// Whether the leaf on `id` may run now. One that is being skipped may, and one that a message, a
    /// join or an alarm woke, because its news would not keep.
    pub(crate) fn has_turn(&mut self, id: StrandId) -> bool {
        self.buckets.free_slice = None;
        self.is_skipping() || self.strands[id].state != State::Idle
    }

    pub(super) fn queue_for_turn(&mut self, id: StrandId, LaneId(key): LaneId) {
        (self.strands[id].state, self.strands[id].subject) = (State::Queued, key);
        let lane = &mut self.buckets.lanes[key as usize];
        self.strands.link(lane.arriving, id);
        if !std::mem::replace(&mut lane.in_round, true) {
            self.buckets.buckets[lane.bucket].round.push_back(key as usize);
        }
    }

    /// Puts a leaf back in its lane after a pause. In a skip, nothing waits for a turn.
    pub(super) fn requeue(&mut self, id: StrandId) {
        if self.is_skipping() {
            self.strands[id].state = State::Served;
            self.strands.wake(id);
        } else {
            self.queue_for_turn(id, LaneId(self.strands[id].subject));
        }
    }

    /// Ranks the lanes of every round.
    #[cfg(feature = "serde")]
    pub(crate) fn lane_ranks(&self) -> Ranks {
        let lanes = self.buckets.buckets.iter().flat_map(|(_, bucket)| bucket.round.iter().copied().zip(1..));
        Ranks { lanes: lanes.collect(), leaves: Map::default() }
    }

    /// Ranks a lane's leaves. Gives the rank of its bucket, and its own in the round, or zero. Lanes that
    /// `ranks` lacks are all level.
    pub(crate) fn rank(&self, LaneId(key): LaneId, ranks: &mut Ranks) -> (u64, u64) {
        let Lane { bucket, arriving, leaving, in_round, .. } = self.buckets.lanes[key as usize];
        let arrived: Vec<_> = self.strands.on_list(arriving).collect();
        ranks.leaves.extend(self.strands.on_list(leaving).chain(arrived.into_iter().rev()).zip(0..));
        let before = self.buckets.order.iter().take_while(|&&other| other != bucket).count();
        (before as u64, ranks.lanes.get(&(key as usize)).copied().unwrap_or(in_round.into()))
    }

    /// Puts loaded lanes, given in the order of their ranks, in their rounds, and their buckets in order.
    pub(super) fn rank_lanes(&mut self, ranked: &[((u64, u64), LaneId)]) {
        let Buckets { buckets, order, lanes, .. } = &mut self.buckets;
        for &((_, place), LaneId(key)) in ranked {
            let lane = &mut lanes[key as usize];
            if order.last() != Some(&lane.bucket) {
                order.retain(|&bucket| bucket != lane.bucket);
                order.push(lane.bucket);
            }
            if place > 0 && !std::mem::replace(&mut lane.in_round, true) {
                buckets[lane.bucket].round.push_back(key as usize);
            }
        }
    }

    pub(super) fn bucket_of(&self, queued: StrandId) -> &Name {
        &self.buckets.buckets[self.buckets.lanes[self.strands[queued].subject as usize].bucket].name
    }

    pub(super) fn has_queued_turns(&self) -> bool {
        self.buckets.buckets.iter().any(|(_, bucket)| !bucket.round.is_empty())
    }

    /// Each `false` under a counted budget spends one unit. The first answer of a turn is `false`.
    pub(crate) fn is_slice_spent(&mut self, id: StrandId, LaneId(lane): LaneId) -> bool {
        let is_served = self.strands[id].state == State::Served && !self.is_skipping();
        let Buckets { buckets, lanes, slice, free_slice, .. } = &mut self.buckets;
        let slice = slice.as_mut().filter(|_| is_served).unwrap_or_else(|| {
            let bucket = lanes[lane as usize].bucket;
            free_slice.get_or_insert_with(|| Slice::new(bucket, buckets[bucket].budget, buckets[bucket].budget.size()))
        });
        let spent = slice.asked > 0 && slice.spent() >= slice.size;
        slice.asked += u64::from(!spent);
        spent
    }

    /// Charges the turn that has just been taken to its bucket.
    #[inline]
    pub(super) fn end_slice(&mut self) {
        if self.buckets.slice.is_some()
            && !self.is_skipping()
            && let Some(slice) = self.buckets.slice.take()
        {
            let left = &mut self.buckets.buckets[slice.bucket].left;
            *left = left.saturating_sub(slice.spent().max(1));
        }
    }

    #[inline]
    pub(super) fn has_buckets(&self) -> bool {
        !self.buckets.order.is_empty()
    }

    /// Prepares a pass for the next turn in a bucket that has budget left. Says whether there is one.
    #[inline]
    pub(super) fn serve_bucket(&mut self) -> bool {
        self.has_buckets() && !self.is_skipping() && self.serve_any_bucket()
    }

    fn serve_any_bucket(&mut self) -> bool {
        let frame = self.line.frame;
        let Buckets { buckets, order, .. } = &mut self.buckets;
        // An unused bucket stays for the rest of the tick, or a new lane would renew its budget.
        order.retain(|&key| buckets[key].lanes > 0 || buckets[key].frame == frame || buckets.try_remove(key).is_none());
        (0..order.len()).any(|index| self.serve(self.buckets.order[index], frame))
    }

    fn serve(&mut self, key: usize, frame: u64) -> bool {
        let bucket = &mut self.buckets.buckets[key];
        if bucket.round.is_empty() {
            return false;
        }
        if std::mem::replace(&mut bucket.frame, frame) != frame {
            bucket.left = bucket.budget.size();
        }
        if bucket.left == 0 {
            return false;
        }
        let Some(id) = self.next_in_round(key) else { return false };
        let bucket = &self.buckets.buckets[key];
        let size = bucket.left.div_ceil(bucket.round.len() as u64 + 1);
        self.buckets.slice = Some(Slice::new(key, bucket.budget, size));
        self.strands[id].state = State::Served;
        self.wake(id);
        true
    }

    /// Takes the first leaf of the next lane that has one, and sends that lane to the back if it has more.
    fn next_in_round(&mut self, bucket: usize) -> Option<StrandId> {
        loop {
            let key = self.buckets.buckets[bucket].round.pop_front()?;
            let Lane { arriving, leaving, .. } = self.buckets.lanes[key];
            if self.strands.first(leaving).is_none() {
                self.strands.drain(arriving, |strands, id| strands.link(leaving, id));
            }
            let id = self.strands.first(leaving);
            if !id.is_none() {
                self.strands.unlink(id);
            }
            if self.strands.first(leaving).is_none() && self.strands.first(arriving).is_none() {
                self.buckets.lanes[key].in_round = false;
                self.drop_if_closed(key);
            } else {
                self.buckets.buckets[bucket].round.push_back(key);
            }
            if !id.is_none() {
                return Some(id);
            }
        }
    }
}
