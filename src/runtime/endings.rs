//! A task's start and end, and the tasks that wait for that end.

use std::cell::RefCell;
use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::{Command, Flags, OnLines, Pass, Place, Runtime, Terms};
use crate::error::Outcome;
use crate::id::{Group, TaskId};
use crate::store::{IndexSet, ListId, Map, State, StrandId, clone_in_place};

type Groups = SmallVec<[Group; 1]>;

const OUTCOMES: [Outcome; 3] = [Outcome::Done, Outcome::Failed, Outcome::Cancelled];

#[derive(Default)]
pub(super) struct Endings {
    pub(super) joiners: Map<TaskId, ListId>,
    /// Each pair is a task, and one that was spawned to start after it.
    pub(super) followers: BTreeSet<(TaskId, TaskId)>,
    /// The same pairs the other way round.
    pub(super) leaders: BTreeSet<(TaskId, TaskId)>,
    /// For `join_groups`: each task's spawner, and the groups known so far.
    pub(super) to_join: Map<TaskId, (Option<TaskId>, Groups)>,
    /// The highest progress that has been read of each task.
    pub(super) progress: RefCell<Map<TaskId, f32>>,
}
clone_in_place!([] Endings { joiners, followers, leaders, to_join, progress });

impl Endings {
    /// Whether any task is joined, or has had its progress read.
    #[inline]
    fn may_be_watched(&mut self) -> bool {
        !self.joiners.is_empty() || !self.progress.get_mut().is_empty()
    }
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
    #[inline]
    pub(crate) fn admit(&mut self, id: TaskId, place: Place, terms: Terms, spawner: Option<usize>) {
        let position = self.tasks.push(id, place);
        self.sites.note(place, terms.site);
        let is_skipping = self.is_skipping();
        let flags = &mut self.tasks[position].flags;
        flags.set(Flags::LATE, true);
        flags.set(Flags::SKIPPED | Flags::NOTED, is_skipping);
        if terms.after.is_empty() || !self.follow(position, terms.after) {
            self.line_up(position);
        }
        spawner.inspect(|&spawner| self.inherit(spawner, position));
        let parent = spawner.filter(|_| terms.inherits_groups);
        if terms.follows_commands || parent.is_some_and(|parent| self.tasks.ties(parent).groups.is_some()) {
            self.inherit_groups(position, parent, terms.group, terms.follows_commands);
        } else if let Some(group) = terms.group {
            self.join_group(group, position);
        }
    }

    /// Has a new task wait for `leaders`. Says whether any of them is alive.
    #[inline(never)]
    fn follow(&mut self, position: usize, leaders: Vec<TaskId>) -> bool {
        let id = self.tasks[position].id;
        for leader in leaders {
            if let Some(leading) = self.tasks.position(leader).filter(|&leading| leading != position) {
                self.endings.followers.insert((leader, id));
                self.endings.leaders.insert((id, leader));
                self.tasks[leading].flags.set(Flags::NOTED, true);
                self.tasks[position].flags.set(Flags::NOTED | Flags::GATED, true);
            }
        }
        self.tasks[position].flags.has(Flags::GATED)
    }

    /// Adds a new task to the groups of `parent` and to its `own`: now, or in `join_groups`.
    #[inline(never)]
    fn inherit_groups(&mut self, position: usize, parent: Option<usize>, own: Option<Group>, is_for_later: bool) {
        let groups: Groups = parent.into_iter().flat_map(|parent| self.groups_at(parent)).chain(own).collect();
        if is_for_later {
            self.endings.to_join.insert(self.tasks[position].id, (parent.map(|parent| self.tasks[parent].id), groups));
        } else {
            groups.into_iter().for_each(|group| self.join_group(group, position));
        }
    }

    /// Adds a task to its groups, now that the commands asked before it have been served.
    pub(crate) fn join_groups(&mut self, id: TaskId) {
        let Some((parent, mut groups)) = self.endings.to_join.remove(&id) else { return };
        groups.extend(parent.into_iter().flat_map(|parent| self.groups_of(parent)));
        groups.into_iter().for_each(|group| self.add_to_group(group, id));
    }

    #[inline]
    fn inherit(&mut self, spawner: usize, position: usize) {
        let (parent, id) = (self.tasks[spawner], self.tasks[position].id);
        // A spawner that a message or a join woke answers for the timer that began the instant;
        // otherwise a chain through messages would start its count afresh at every link.
        let behind = if self.line.pass == Pass::Timers { 0 } else { self.line.instant_wakes };
        if self.line.pass != Pass::Between {
            self.count_timer_wakes(position, parent.timer_wakes.max(behind));
        }
        self.adopt(spawner, position);
        self.trace_spawn(spawner, id);
        self.note_skipped_spawn(parent.id, id);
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
        if task.flags.has(Flags::NOTED | Flags::TIED) || self.endings.may_be_watched() {
            self.note_end(position, task.flags, outcome);
        }
    }

    #[inline(never)]
    fn note_end(&mut self, position: usize, flags: Flags, outcome: Outcome) {
        if flags.only(Flags::STARTED | Flags::LATE) == Flags::LATE && outcome == Outcome::Cancelled {
            // It was spawned and will never start, which is where spawns are counted.
            self.line.allows();
        }
        if flags.has(Flags::TIED) {
            let ties = self.tasks.take_ties(position);
            ties.clock.inspect(|key| _ = self.clocks.tasks.remove(key.index()));
            self.members.leave(ties.groups);
            ties.kin.inspect(|&key| self.kin.forget(key));
        }
        if flags.has(Flags::NOTED) || self.endings.may_be_watched() {
            self.announce_end(position, flags, outcome);
        }
    }

    #[inline(never)]
    fn announce_end(&mut self, position: usize, flags: Flags, outcome: Outcome) {
        let id = self.tasks[position].id;
        self.endings.progress.get_mut().remove(&id);
        if let Some(joiners) = self.endings.joiners.remove(&id) {
            self.strands.drain(joiners, |strands, joiner| {
                (strands[joiner].state, strands[joiner].subject) = (State::Joined, outcome as u32);
                strands.link(self.line.released, joiner);
            });
            self.strands.free_list(joiners);
        }
        if flags.has(Flags::NOTED) {
            self.line.behind.remove(position);
            if flags.has(Flags::FROZEN | Flags::SKIPPED) {
                self.requests.show_pause(id.into(), false);
            }
            self.controls.forget(id);
            self.listeners.forget(id);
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

    /// The tasks that `id` is still to start after.
    pub(crate) fn leaders_of(&self, id: TaskId) -> impl Iterator<Item = TaskId> {
        self.endings.leaders.range((id, TaskId(0))..=(id, TaskId(u64::MAX))).map(|pair| pair.1)
    }

    /// Whether `id` has been spawned, or asked for, and has not ended.
    pub(crate) fn is_alive(&self, id: TaskId) -> bool {
        self.tasks.position(id).is_some() || self.requests.will_spawn(id)
    }

    pub(super) fn join(&mut self, id: StrandId, task: TaskId) {
        self.skips.note_wait_for(task);
        self.note_wait_start(id);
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
