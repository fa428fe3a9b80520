//! Who holds each exclusive thing, and who is in line for it.

use std::collections::VecDeque;

use super::Runtime;
use crate::id::{Name, TaskId};
use crate::store::{Map, State, StrandId, clone_in_place};

#[derive(Clone, Copy)]
struct Claim {
    ticket: u64,
    task: TaskId,
    strand: StrandId,
}

#[derive(Default)]
pub(super) struct Claims {
    /// The holder first, then the waiters in the order they came. Never empty.
    lines: Map<Name, VecDeque<Claim>>,
    /// Emptied lines, for their buffers.
    spare: Vec<VecDeque<Claim>>,
    tickets: u64,
    /// By ticket, what it is for, unless it got that at once. A waiting strand has only its ticket.
    wanted: Map<u64, Name>,
    /// The tickets of the holders around the act that is being called.
    entered: Vec<u64>,
    is_visiting: bool,
}
clone_in_place!([] Claims { lines, spare, tickets, wanted, entered, is_visiting });

impl Claims {
    pub(super) fn leave_all(&mut self) {
        self.entered.clear();
    }
}

impl Runtime {
    /// Joins the line for `thing`, and gives the ticket.
    pub(crate) fn claim(&mut self, thing: &Name, task: TaskId, strand: StrandId) -> u64 {
        let Claims { lines, spare, tickets, wanted, .. } = &mut self.claims;
        *tickets += 1;
        let claim = Claim { ticket: *tickets, task, strand };
        let line = lines.entry(thing.clone()).or_insert_with(|| spare.pop().unwrap_or_default());
        if !line.is_empty() {
            wanted.insert(claim.ticket, thing.clone());
        }
        line.push_back(claim);
        claim.ticket
    }

    /// Puts a displaced ticket back among the waiters, in its old place.
    pub(crate) fn return_to_line(&mut self, thing: &str, ticket: u64, task: TaskId, strand: StrandId) {
        if let Some(line) = self.claims.lines.get_mut(thing) {
            let place = 1 + line.iter().skip(1).take_while(|claim| claim.ticket < ticket).count();
            line.insert(place, Claim { ticket, task, strand });
        }
    }

    /// Puts a ticket of a loaded tree in line, or points it at its new strand if it is there.
    pub(super) fn reclaim(&mut self, thing: Name, ticket: u64, holds: bool, strand: StrandId) {
        let task = self.tasks[self.strands.task_position(strand)].id;
        self.claims.wanted.insert(ticket, thing.clone());
        let line = self.claims.lines.entry(thing).or_default();
        self.claims.tickets = self.claims.tickets.max(ticket);
        match Self::place_in(line, ticket) {
            Some(place) => line[place].strand = strand,
            None if holds => line.push_front(Claim { ticket, task, strand }),
            None => line.push_back(Claim { ticket, task, strand }),
        }
    }

    /// Hands `thing` to the first in line, in case its holder was not loaded.
    pub(super) fn grant_first(&mut self, thing: &str) {
        self.holder(thing).inspect(|&first| self.grant(first));
    }

    fn holder(&self, thing: &str) -> Option<Claim> {
        self.claims.lines.get(thing)?.front().copied()
    }

    pub(crate) fn holds(&self, thing: &str, ticket: u64) -> bool {
        self.holder(thing).is_some_and(|holder| holder.ticket == ticket)
    }

    /// The task that holds the thing which `ticket` waits for.
    pub(super) fn task_ahead_of(&self, ticket: u64) -> Option<TaskId> {
        Some(self.holder(self.thing_of(ticket)?)?.task)
    }

    /// What a ticket that is waiting waits for.
    pub(super) fn thing_of(&self, ticket: u64) -> Option<&Name> {
        self.claims.wanted.get(&ticket)
    }

    pub(crate) fn holder_strand(&self, thing: &str) -> Option<StrandId> {
        self.holder(thing).map(|holder| holder.strand)
    }

    pub(crate) fn enter_claim(&mut self, ticket: u64) {
        self.claims.entered.push(ticket);
    }

    pub(crate) fn leave_claim(&mut self) {
        self.claims.entered.pop();
    }

    /// Whether an act around the one being called holds `thing`.
    pub(crate) fn is_inside_holder(&self, thing: &str) -> bool {
        self.holder(thing).is_some_and(|holder| self.claims.entered.contains(&holder.ticket))
    }

    /// Where `ticket` stands in `line`, in which the waiters' tickets ascend.
    fn place_in(line: &VecDeque<Claim>, ticket: u64) -> Option<usize> {
        let holder = line.front()?.ticket;
        let place = line.partition_point(|claim| claim.ticket == holder || claim.ticket < ticket);
        if holder == ticket { Some(0) } else { line.get(place).filter(|claim| claim.ticket == ticket).map(|_| place) }
    }

    /// Leaves the line. If `ticket` held the thing, the next in line gets it at this instant.
    pub(crate) fn unclaim(&mut self, thing: &str, ticket: u64) {
        self.claims.wanted.remove(&ticket);
        let Some(line) = self.claims.lines.get_mut(thing) else { return };
        let Some(place) = Self::place_in(line, ticket) else { return };
        line.remove(place);
        match line.front().copied() {
            Some(next) if place == 0 => self.grant(next),
            Some(_) => {}
            None => self.claims.spare.extend(self.claims.lines.remove(thing)),
        }
    }

    /// Leaves every line for the acts on `strand` and below it, which cannot do so themselves.
    #[cold]
    pub(crate) fn unclaim_below(&mut self, strand: StrandId) {
        let mut below = Vec::new();
        self.strands.collect(strand, &mut below);
        let below: Map<_, _> = below.into_iter().map(|id| (id, ())).collect();
        let all = self.claims.lines.iter().flat_map(|(thing, line)| line.iter().map(move |claim| (claim, thing)));
        let own = all.filter(|(claim, _)| below.contains_key(&claim.strand));
        let mut own: Vec<_> = own.map(|(claim, thing)| (claim.ticket, thing.clone())).collect();
        own.sort_unstable();
        own.into_iter().rev().for_each(|(ticket, thing)| self.unclaim(&thing, ticket));
    }

    fn grant(&mut self, claim: Claim) {
        self.skips.note_wait_for(claim.task);
        let strand = &mut self.strands[claim.strand];
        if (strand.state, strand.key) == (State::Claiming, claim.ticket) {
            strand.state = State::Granted;
            self.strands.link(self.line.released, claim.strand);
        }
    }

    /// Puts `ticket` in the holder's place, and lays the route to the act that it displaced. Gives
    /// that act's task, which is then to be visited.
    ///
    /// A visit is a call out of turn, even of a paused task, in which each fork calls only the child
    /// on the route. The displaced act finds that it no longer holds the thing, and cleans up.
    pub(crate) fn take_over(&mut self, thing: &str, ticket: u64) -> Option<usize> {
        let line = self.claims.lines.get_mut(thing)?;
        let place = Self::place_in(line, ticket).filter(|&place| place > 0)?;
        let taker = line.remove(place)?;
        let displaced = std::mem::replace(line.front_mut()?, taker);
        self.route.extend(self.strands.ancestry(displaced.strand));
        self.route.pop().map(|position| position as usize)
    }

    pub(crate) fn is_visiting(&self) -> bool {
        self.claims.is_visiting
    }

    pub(crate) fn set_visiting(&mut self, is_visiting: bool) {
        self.claims.is_visiting = is_visiting;
    }

    /// Has a strand that was visited called again after the tasks that are due, to carry on in turn.
    pub(crate) fn call_back(&mut self, id: StrandId) {
        if self.strands[id].state != State::Held {
            self.end_leaf_wait(id);
        }
        if self.strands[id].state == State::Idle {
            self.strands[id].state = State::Granted;
        }
        self.strands.unlink(id);
        self.strands.link(self.line.released, id);
    }
}
