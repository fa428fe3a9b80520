//! Posting a message to one task.

use std::hint::black_box;

use super::Scheduler;
use super::pass::{WARMED_AT_ONCE, warm};
use crate::act::{Cx, Pools, Remote};
use crate::bus::Origin;
use crate::id::TaskId;
use crate::runtime::{Command, Requests, Runtime};

/// Messages for one task.
impl<W: 'static> Scheduler<W> {
    /// As [`post`](Self::post), but only the acts of `task` hear it, and no other task is looked at.
    ///
    /// It keeps its place in the posting order, and a [`Reader`](crate::Reader) sees it as any other.
    /// If the task has ended by its turn, nobody hears it.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// let (mut scheduler, mut health) = (Scheduler::new(), [9, 9]);
    /// let guard = |id: usize| each_event(move |health: &mut [u32; 2], hit: &u32| health[id] -= hit);
    /// let guards = [0, 1].map(|id| scheduler.spawn(guard(id)));
    /// scheduler.post_to(guards[1], 4_u32);
    /// scheduler.tick(&mut health, Duration::ZERO)?;
    /// assert_eq!(health, [9, 5]);
    /// # Ok::<(), TickError>(())
    /// ```
    #[inline]
    pub fn post_to<E: Clone + 'static>(&mut self, task: TaskId, event: E) {
        self.rt.post_to(task, event, Origin::Outside);
    }

    /// As [`post_input`](Self::post_input), for one task.
    #[inline]
    pub fn post_input_to<E: Clone + 'static>(&mut self, task: TaskId, event: E) {
        self.rt.post_to(task, event, Origin::Input);
    }
}

/// Warms the tasks that the next messages are for.
#[inline(never)]
pub(super) fn warm_addressees<W: 'static>(pools: &Pools<W>, rt: &Runtime) {
    let positions = || rt.addresses().take(WARMED_AT_ONCE).filter_map(|task| rt.tasks.entry_of(task));
    warm(pools, rt, positions());
    let roots = positions().map(|position| rt.tasks[position].strand);
    black_box(roots.fold(0, |read, root| read ^ rt.strands.touch_neighbours(root)));
}

impl<W> Cx<'_, W> {
    /// Posts a message for one task, as [`Scheduler::post_to`] does.
    #[inline]
    pub fn post_to<E: Clone + 'static>(&mut self, task: TaskId, event: E) {
        if self.requests.is_pending() {
            // A remote may have posted first.
            request_post_to(self.requests, task, event);
        } else {
            self.rt.post_to(task, event, Origin::Act);
        }
    }
}

impl<W: 'static> Remote<W> {
    /// Posts a message for one task, as [`Scheduler::post_to`] does.
    pub fn post_to<E: Clone + 'static>(&self, task: TaskId, event: E) {
        request_post_to(self.requests(), task, event);
    }
}

fn request_post_to<E: Clone + 'static>(requests: &Requests, task: TaskId, event: E) {
    requests.push(Command::AddressNext(task));
    requests.post(event);
}
