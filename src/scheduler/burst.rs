//! Delivering a run of messages to plain `each_event` tasks, with no pass for each.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Scheduler;
use crate::act::Hearing;

impl<W: 'static> Scheduler<W> {
    /// If the current message and the next few are all for the same such tasks, delivers them. Says
    /// whether it did.
    #[inline(never)]
    pub(super) fn deliver_run(&mut self, world: &mut W) -> bool {
        let Self { pools, rt, requests, hearers, .. } = self;
        let count = rt.messages_alike(hearers);
        let Some(turn) = rt.line.turn.filter(|_| count > 0) else { return false };
        let messages = rt.bus.burst(turn, count + 1);
        if !hearers.iter().all(|(_, task)| pools[task.pool].pick(task.key, messages, 0).is_some()) {
            return false;
        }
        let mut hearing = Hearing { messages, hearers, requests, message: 0, heard: 0 };
        let panic = catch_unwind(AssertUnwindSafe(|| pools.hear(world, &mut hearing))).err();
        let Hearing { message, heard, .. } = hearing;
        rt.turn_past(message);
        for &(position, _) in &hearers[..heard] {
            rt.has_heard(position);
            rt.line.passed = position + 1;
        }
        if let Some(panic) = panic {
            rt.unwound(rt.line.passed - 1, panic);
        }
        true
    }
}
