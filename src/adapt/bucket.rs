//! Subtrees that share a budget for each tick.

use std::time::Duration;

use crate::act::{Act, Cx, Persist, Persisted, Progress, Step, Walk, clone_in_place};
use crate::id::Name;
use crate::runtime::{Budget, LaneId};

/// A budget for each tick, which the subtrees put [`in_bucket`](super::ActExt::in_bucket) share.
///
/// Each call of a closure or a `call` in them is one turn. The subtrees take turns in rotation,
/// after every other act that is due at that instant, and at least one turn is taken in each tick.
/// Waits, tweens and handlers of messages take none. A long job asks
/// [`cx.is_slice_spent()`](Cx::is_slice_spent). In a skip, nothing waits for a turn.
///
/// A bucket is known by its name, so it needs no setting up, and two with one name are one.
///
/// ```
/// use cuetree::prelude::*;
///
/// let uploads = Bucket::count("uploads", 4);
/// let (mut scheduler, mut uploaded) = (Scheduler::new(), 0);
/// scheduler.spawn(repeat(200, call(|uploaded: &mut u32| *uploaded += 1)).in_bucket(&uploads));
/// scheduler.tick(&mut uploaded, Duration::ZERO)?;
/// scheduler.tick(&mut uploaded, Duration::ZERO)?;
/// assert_eq!(uploaded, 8);
/// # Ok::<(), TickError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bucket {
    name: Name,
    budget: Budget,
}

impl Bucket {
    /// A bucket of `turns` turns a tick.
    pub fn count(name: impl AsRef<str>, turns: u32) -> Self {
        Self { name: Name::new(name), budget: Budget::Count(turns) }
    }

    /// A bucket of `time` a tick on the wall clock. How much gets done in a tick then differs from run to run.
    pub fn time(name: impl AsRef<str>, time: Duration) -> Self {
        Self { name: Name::new(name), budget: Budget::Time(time) }
    }
}

pub(super) struct InBucket<A> {
    act: A,
    bucket: Bucket,
    lane: Option<LaneId>,
}
clone_in_place!([A: Clone] InBucket<A> { act, bucket, lane });

impl<A> InBucket<A> {
    pub(super) fn new(act: A, bucket: &Bucket) -> Self {
        Self { act, bucket: bucket.clone(), lane: None }
    }

    fn close<W>(&mut self, cx: &mut Cx<'_, W>) {
        if let Some(lane) = self.lane.take() {
            cx.rt.close_lane(lane);
        }
    }
}

impl<W, A: Act<W>> Act<W> for InBucket<A> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let lane = *self.lane.get_or_insert_with(|| cx.rt.open_lane(&self.bucket.name, self.bucket.budget));
        let outer = cx.scope.lane.replace(lane);
        let step = self.act.run(world, cx);
        cx.scope.lane = outer;
        if step.outcome().is_some() {
            self.close(cx);
        }
        step
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        cx.stop(|cx| self.act.cancel(world, cx));
        self.close(cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        walk.opened.iter_mut().for_each(|opened| opened.lanes.extend(self.lane));
        self.act.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.wrapper("in_bucket")?;
        if place.transfers() && place.flag(self.lane.is_some())? {
            let mut rank = self.lane.map_or((0, 0), |lane| place.rt.rank(lane, &mut place.ranks));
            place.number(&mut rank.0)?;
            place.number(&mut rank.1)?;
            if place.is_loading() {
                let lane = *self.lane.insert(place.rt.open_lane(&self.bucket.name, self.bucket.budget));
                place.arrivals.lanes.push((rank, lane));
            }
            place.tip.lane = self.lane;
            if let Some(handover) = &mut place.handover {
                handover.lanes.extend(self.lane.take());
            }
        }
        self.act.persist(place)
    }
}
