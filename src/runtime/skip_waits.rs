//! What keeps a skip from going on, and when it may go on again.

use super::{Flags, Runtime, SkipReport, Skipped};
use crate::bus::Origin;
use crate::id::{Name, TaskId};
use crate::store::{IndexSet, Manner, State, StrandId};

/// Why a skip cannot go on for now.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub(crate) task: TaskId,
    /// The wait, or none if the task is paused or has not started.
    pub(crate) strand: StrandId,
    pub(crate) resource: Option<Name>,
}

enum HoldUp {
    None,
    /// Some wait would hold the skip up, if what its task or another does next depended on it.
    NotYet,
    By(Obstacle),
}

impl Runtime {
    /// Notes that an act, such as a guard, is busy only to look at what others do.
    #[inline]
    pub(crate) fn note_onlooker(&mut self) {
        if let Some(skip) = &mut self.skips.current {
            skip.has_onlooker = true;
        }
    }

    /// The tasks of the skip, if onlookers may be all that keeps it ticking.
    #[inline]
    pub(crate) fn take_suspects(&mut self) -> Option<Vec<usize>> {
        let has_onlooker = std::mem::take(&mut self.skips.current.as_mut()?.has_onlooker);
        let is_quiet = has_onlooker && self.bus.front().is_none() && self.next_deadline(u64::MAX).is_none();
        let mut family = is_quiet.then(|| Some(self.positions(&self.skips.current.as_ref()?.family)))??;
        family.retain(|&position| !self.tasks[position].flags.has(Flags::FROZEN));
        Some(family)
    }

    /// Whether only the outside can end the wait of the leaf on `id`.
    pub(crate) fn is_stuck(&self, id: StrandId) -> bool {
        let strand = &self.strands[id];
        let is_for_outside = strand.state.is_for_outside() || strand.state == State::SkipSignal;
        is_for_outside && !strand.woken && !self.listeners.has_kept(id)
    }

    fn strands_of(&self, position: usize) -> Vec<StrandId> {
        let mut found = Vec::new();
        self.strands.collect(self.tasks[position].strand, &mut found);
        found
    }

    /// Whether an act that stops skips is running in `root` or a descendant, other than in one that a
    /// skip replaces. That has its wait for a skip as the first child of a fork.
    pub(crate) fn refuses_skip(&self, root: TaskId) -> bool {
        let is_signal =
            |id: StrandId, manner| (self.strands[id].state, self.strands[id].manner) == (State::SkipSignal, manner);
        let mut strands: Vec<_> =
            self.positions(&self.family(root)).into_iter().map(|position| self.tasks[position].strand).collect();
        while let Some(id) = strands.pop() {
            if is_signal(id, Manner::StopsSkip) {
                return true;
            }
            if !is_signal(self.strands.branch(id, 0), Manner::Plain) {
                strands.extend(self.strands.branches(id));
            }
        }
        false
    }

    /// Whether time alone would move the task on.
    fn is_timed(&self, position: usize, strands: &[StrandId]) -> bool {
        let timed = |&id: &StrandId| {
            matches!(
                self.strands[id].state,
                State::Timer | State::TimerSoon | State::TimerLast | State::Ticks | State::Queued
            )
        };
        self.tasks[position].flags.has(Flags::BUSY) || strands.iter().any(timed)
    }

    /// Looks for a wait that the passing of time must not outrun, because it would end by itself in play: for a
    /// pending resource, or for a task outside the skip. It counts if it is the skipped task's, if other parts of
    /// a descendant would go on without it, or if such a task waits for that descendant.
    fn hold_up(&self, family: &[TaskId]) -> HoldUp {
        let (mut obstacles, mut awaited, mut pressing) = (Vec::new(), Vec::new(), Vec::new());
        for (member, &task) in family.iter().enumerate() {
            let Some(position) = self.tasks.position(task) else { continue };
            let strands = self.strands_of(position);
            for &strand in &strands {
                let wait = &self.strands[strand];
                let (other, resource) = match wait.state {
                    State::Watching => (None, self.watches.pending_name(wait.subject)),
                    State::Joining => (Some(TaskId(wait.key)), None),
                    State::Claiming => (self.task_ahead_of(wait.key), None),
                    _ => continue,
                };
                match other.map(|other| family.binary_search(&other)) {
                    Some(Ok(other)) => awaited.push((member, other)),
                    None if resource.is_none() => {}
                    _ => obstacles.push((member, Obstacle { task, strand, resource })),
                }
            }
            pressing.extend((member == 0 || self.is_timed(position, &strands)).then_some(member));
        }
        if obstacles.is_empty() {
            return HoldUp::None;
        }
        let mut counts = vec![false; family.len()];
        while let Some(member) = pressing.pop() {
            if !std::mem::replace(&mut counts[member], true) {
                let own = &awaited[awaited.partition_point(|pair| pair.0 < member)..];
                pressing.extend(own.iter().take_while(|pair| pair.0 == member).map(|pair| pair.1));
            }
        }
        let first = obstacles.into_iter().find(|&(member, _)| counts[member]);
        first.map_or(HoldUp::NotYet, |(_, obstacle)| HoldUp::By(obstacle))
    }

    /// What holds the current skip up here, if anything.
    #[inline]
    pub(crate) fn skip_hold_up(&mut self) -> Option<Obstacle> {
        let found = self.hold_up(&self.skips.current.as_ref().filter(|skip| skip.may_be_held_up)?.family);
        self.skips.current.as_mut()?.may_be_held_up = matches!(found, HoldUp::NotYet);
        if let HoldUp::By(obstacle) = found { Some(obstacle) } else { None }
    }

    /// Where the task being skipped stands, when only the outside can move it on.
    pub(crate) fn outside_obstacle(&self, task: TaskId) -> Obstacle {
        let strands = self.tasks.position(task).map(|position| self.strands_of(position)).unwrap_or_default();
        let waits = |&id: &StrandId| self.strands[id].is_waiting() && self.strands[id].state != State::SkipSignal;
        // A machine that only looks at conditions has no wait.
        let idle = || strands.iter().copied().find(|&id| self.strands[id].state == State::Idle);
        Obstacle { task, strand: strands.iter().copied().find(waits).or_else(idle).unwrap_or_default(), resource: None }
    }

    #[inline]
    pub(crate) fn has_waiting_skips(&self) -> bool {
        !self.skips.waiting.is_empty()
    }

    pub(crate) fn is_skip_waiting(&self, root: TaskId) -> bool {
        self.skips.waiting.iter().any(|skip| skip.family[0] == root)
    }

    /// Ends the waiting skips whose families pass `test`, and reports that.
    pub(crate) fn end_waiting_skips(&mut self, skipped: Skipped, test: impl Fn(&[TaskId]) -> bool) {
        for skip in self.skips.waiting.extract_if(.., |skip| test(&skip.family)) {
            self.bus.post(SkipReport { task: skip.family[0], skipped: skipped.clone() }, Origin::Act);
        }
    }

    /// Each waiting skip that nothing holds up, and the tasks that it could call. After the first time
    /// in a tick, only those of which a task is about to be called are looked into.
    pub(crate) fn unblocked_skips(&mut self) -> Vec<(TaskId, Vec<usize>)> {
        let is_first_look = std::mem::replace(&mut self.skips.looked_in, self.line.frame) != self.line.frame;
        let is_due = |&id: &TaskId| self.tasks.position(id).is_some_and(|position| self.line.due.contains(position));
        let mut unblocked = Vec::new();
        for skip in self.skips.waiting.iter().filter(|skip| is_first_look || skip.family.iter().any(is_due)) {
            let may_run = |&position: &usize| {
                self.pausers_of(self.tasks[position].id).all(|pauser| skip.overridden.contains(&pauser))
            };
            if self.tasks.position(skip.family[0]).iter().all(may_run)
                && !matches!(self.hold_up(&skip.family), HoldUp::By(_))
            {
                unblocked.push((skip.family[0], self.positions(&skip.family).into_iter().filter(may_run).collect()));
            }
        }
        unblocked
    }
}
