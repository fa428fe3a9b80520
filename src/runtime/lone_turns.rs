//! Short cuts to the next pass, for when that would be for one task. None may be used in a skip, or while a task
//! is due.
//!
//! Each begins the pass and gives the task, which it does not list as due. If the next pass is of any other
//! kind, it gives `None`, and leaves that to `next_pass` or `next_instant`.

use super::{Pass, Runtime};
use crate::bus::{Stored, Turn};
use crate::store::{IndexSet, State, StrandId};

impl Runtime {
    #[inline]
    pub(crate) fn has_fresh(&self) -> bool {
        !self.line.fresh.is_empty()
    }

    /// Whether `next_pass` would have nothing to do before it came to the new tasks.
    #[inline(always)]
    fn are_fresh_next(&mut self) -> bool {
        self.end_slice();
        let line = &self.line;
        let has_tasks = !line.behind.is_empty() | !line.recalled.is_empty();
        let has_released = !self.strands.first(line.released).is_none();
        !(has_tasks | has_released | !line.unheard.is_empty() | self.has_waiting_skips())
    }

    /// Whether it would have nothing to do before it came to the next message.
    #[inline(always)]
    pub(super) fn is_a_message_next(&mut self) -> bool {
        let is_replaying = matches!(self.line.turn, Some(Turn { stored: Stored::Kept(_), .. }));
        self.are_fresh_next() & !(self.has_fresh() | is_replaying | !self.line.replay.is_empty())
    }

    /// For a task that was spawned in this tick.
    #[inline(always)]
    pub(crate) fn turn_to_fresh(&mut self) -> Option<usize> {
        if self.line.turn.is_some() || !self.are_fresh_next() {
            return None;
        }
        let position = self.line.take_fresh()?;
        self.line.pass = Pass::Other;
        Some(position)
    }

    /// For a timer that is alone at a later instant, once nothing is left at this one.
    #[inline(always)]
    pub(crate) fn turn_to_timer(&mut self) -> Option<usize> {
        let is_over = self.is_a_message_next() & self.bus.is_delivered() & !self.has_buckets();
        if !is_over || !self.line.holds.is_empty() {
            return None;
        }
        let clock = self.line.clock;
        let (deadline, id) = self.line.timers.pop_lone(&mut self.strands, clock.now, clock.end)?;
        self.line.move_to(deadline);
        (self.line.pass, self.line.turn) = (Pass::Timers, None);
        let position = self.ring(id, true)?;
        self.count_ring(position);
        Some(position)
    }

    /// The task of a timer that is about to fire, unless that has been cancelled.
    #[inline]
    pub(crate) fn sleeper(&self, id: StrandId) -> Option<usize> {
        (self.strands[id].state == State::TimerSoon).then(|| self.strands.task_position(id))
    }
}
