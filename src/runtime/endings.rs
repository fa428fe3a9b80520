//! A task's start and end, and the tasks that wait for that end.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::{Command, Flags, Pass, Place, Runtime, Terms};
use crate::error::Outcome;
use crate::id::TaskId;
use crate::store::{IndexSet, ListId, Map, State, StrandId};

const OUTCOMES: [Outcome; 3] = [Outcome::Done, Outcome::Failed, Outcome::Cancelled];

#[derive(Default)]
pub(super) struct Endings {
    joiners: Map<TaskId, ListId>,
    /// Each pair is a task, and one that was spawned to start after it.
    followers: BTreeSet<(TaskId, TaskId)>,
    /// The same pairs the other way round.
    leaders: BTreeSet<(TaskId, TaskId)>,
    /// The highest progress that has been read of each task.
    progress: RefCell<Map<TaskId, f32>>,
}

fn first_partner(pairs: &BTreeSet<(TaskId, TaskId)>, id: TaskId) -> Option<TaskId> {
    pairs.range((id, TaskId(0))..).next().filter(|pair| pair.0 == id).map(|pair| pair.1)
}

impl Runtime {
    /// Adds a task from outside a tick.
    #[inline]
    pub(crate) fn add_task(&mut self, id: TaskId, place: Place) -> usize {
        let position = self.tasks.push(id, place);
        self.line.due.insert(position);
        position
    }

    /// Adds a task that was asked for, by the task at `spawner` if an act asked.
    pub(crate) fn admit(&mut self, id: TaskId, place: Place, terms: Terms, spawner: Option<usize>) {
        let position = self.tasks.push(id, place);
        self.tasks[position].flags.set(Flags::LATE, true);
        let is_skipping = self.is_skipping();
        self.tasks[position].flags.set(Flags::SKIPPED, is_skipping);
        for leader in terms.after {
            if let Some(leading) = self.tasks.position(leader).filter(|&leading| leading != position) {
                self.endings.followers.insert((leader, id));
                self.endings.leaders.insert((id, leader));
                self.tasks[leading].flags.set(Flags::NOTED, true);
                self.tasks[position].flags.set(Flags::NOTED | Flags::GATED, true);
            }
        }
        if !self.tasks[position].flags.has(Flags::GATED) {
            self.recall(position);
        }
        if let Some(spawner) = spawner {
            self.inherit(spawner, position, terms.inherits_groups);
        }
        if let Some(group) = terms.group {
            self.add_to_group(group, id);
        }
    }

    fn inherit(&mut self, spawner: usize, position: usize, groups: bool) {
        let (parent, id) = (self.tasks[spawner], self.tasks[position].id);
        // A spawner that a message or a join woke answers for the timer that began the instant;
        // otherwise a chain through messages would start its count afresh at every link.
        let behind = if self.line.pass == Pass::Timers { 0 } else { self.line.instant_wakes };
        if self.line.pass != Pass::Between {
            self.count_timer_wakes(position, parent.timer_wakes.max(behind));
        }
        self.kin.adopt(parent.id, id);
        self.note_skipped_spawn(parent.id, id);
        self.tasks[spawner].flags.set(Flags::NOTED, true);
        self.tasks[position].flags.set(Flags::NOTED, true);
        let mut next = 0;
        while let Some(&group) = self.controls.groups_of(parent.id).get(next).filter(|_| groups) {
            self.add_to_group(group, id);
            next += 1;
        }
    }

    /// Removes a task whose act has ended or been cancelled.
    #[inline(always)]
    pub(crate) fn finish(&mut self, position: usize, outcome: Outcome) {
        let task = self.tasks[position];
        self.free_strand(task.strand);
        if task.flags.has(Flags::BUSY) {
            self.line.busy.remove(position);
        }
        self.tasks.remove(position);
        if task.flags.has(Flags::NOTED)
            || !self.endings.joiners.is_empty()
            || !self.endings.progress.get_mut().is_empty()
        {
            self.announce_end(task.id, task.flags, outcome);
        }
    }

    #[inline(never)]
    fn announce_end(&mut self, id: TaskId, flags: Flags, outcome: Outcome) {
        self.endings.progress.get_mut().remove(&id);
        if let Some(joiners) = self.endings.joiners.remove(&id) {
            self.strands.drain(joiners, |strands, joiner| {
                (strands[joiner].state, strands[joiner].subject) = (State::Joined, outcome as u32);
                strands.link(self.line.released, joiner);
            });
            self.strands.free_list(joiners);
        }
        if flags.has(Flags::NOTED) {
            self.clocks.forget(id);
            self.controls.forget(id);
            self.listeners.forget(id);
            self.kin.forget(id);
            self.note_skipped_end(id, outcome);
            self.tell_followers(id, outcome);
        }
    }

    fn tell_followers(&mut self, id: TaskId, outcome: Outcome) {
        while let Some(leader) = first_partner(&self.endings.leaders, id) {
            self.endings.leaders.remove(&(id, leader));
            self.endings.followers.remove(&(leader, id));
        }
        while let Some(follower) = first_partner(&self.endings.followers, id) {
            self.endings.followers.remove(&(id, follower));
            self.endings.leaders.remove(&(follower, id));
            if outcome != Outcome::Done {
                self.requests.push_urgent(Command::Cancel(follower.into()));
            } else if first_partner(&self.endings.leaders, follower).is_none()
                && let Some(position) = self.tasks.position(follower)
            {
                let flags = &mut self.tasks[position].flags;
                flags.set(Flags::GATED, false);
                flags.set(Flags::LATE, true);
                if !flags.has(Flags::FROZEN) {
                    self.on_line_of(position, |runtime| runtime.recall(position));
                }
            }
        }
    }

    /// Whether `id` has been spawned, or asked for, and has not ended.
    pub(crate) fn is_alive(&self, id: TaskId) -> bool {
        self.tasks.position(id).is_some() || self.requests.will_spawn(id)
    }

    pub(super) fn join(&mut self, id: StrandId, task: TaskId) {
        let joiners = *self.endings.joiners.entry(task).or_insert_with(|| self.strands.new_list());
        (self.strands[id].state, self.strands[id].key) = (State::Joining, task.0);
        self.strands.link(joiners, id);
    }

    pub(super) fn leave_join(&mut self, task: TaskId) {
        if let Some(&joiners) = self.endings.joiners.get(&task)
            && self.strands.first(joiners).is_none()
        {
            self.endings.joiners.remove(&task);
            self.strands.free_list(joiners);
        }
    }

    /// How the task that `id` joined ended, if that is what woke it.
    pub(crate) fn joined(&self, id: StrandId) -> Option<Outcome> {
        (self.strands[id].state == State::Joined).then(|| OUTCOMES[self.strands[id].subject as usize])
    }

    /// Records a reading of a task's progress, and gives the highest so far.
    pub(crate) fn highest_progress(&self, id: TaskId, reading: f32) -> f32 {
        let mut readings = self.endings.progress.borrow_mut();
        *readings.entry(id).and_modify(|highest| *highest = highest.max(reading)).or_insert(reading)
    }
}
