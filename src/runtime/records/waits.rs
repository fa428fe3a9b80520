//! The wait of one strand.

use std::any::Any;
use std::collections::BTreeSet;

use super::{Codecs, Rewatch, Trouble, Value, record};
use crate::bus::{FilterId, Origin};
use crate::error::{Error, Outcome};
use crate::id::{Name, TaskId};
use crate::runtime::{Cause, ClockId, LaneId, Ranks, Runtime};
use crate::store::{Manner, State, StrandId};

record! {
    enum Wait {
        /// Nothing, or the strands below it.
        None,
        /// A deadline on the act's own clock.
        Timer(u64, Manner),
        Ticks(u64),
        /// The type's name, unless the act gives the type; and what a pause has kept, with its serials.
        Message(Option<Name>, Manner, Vec<(u64, Origin, Value)>),
        /// A handle, unless the act gives it.
        Resource(Option<Value>),
        Join(TaskId),
        Joined(Outcome),
        Skip(Manner),
        Claim(u64),
        Granted,
        /// Its rank in its lane.
        Turn(u64),
        Served,
        Held,
    }

    pub(crate) struct WaitRecord {
        wait: Wait,
        woken: bool,
        /// It is to be woken after the tasks that are due.
        released: bool,
        /// A failure that has yet to travel up.
        error: Option<Value>,
    }
}

/// How a loaded act listens for messages.
#[derive(Clone, Copy)]
pub(crate) enum Listener {
    To(u32, FilterId),
    /// It has armed the strand by itself.
    Already,
}

/// A strand, and what the acts on it have said of its wait.
#[derive(Default)]
pub(crate) struct Tip {
    pub(crate) strand: StrandId,
    pub(crate) clock: ClockId,
    pub(crate) lane: Option<LaneId>,
    /// How much longer the act's span is than it was.
    pub(crate) shift: i128,
    pub(crate) listener: Option<Listener>,
    pub(crate) resource: Option<Rewatch>,
    /// The act is to be called afresh, whatever it waited for.
    pub(crate) starts_over: bool,
    /// It can wait for nothing but a deadline.
    pub(crate) is_timer: bool,
}

/// What can be linked up only once every task is there.
#[derive(Default)]
pub(crate) struct Arrivals {
    joins: Vec<(StrandId, TaskId)>,
    watches: Vec<(StrandId, Rewatch)>,
    turns: Vec<(u64, StrandId)>,
    pub(crate) lanes: Vec<((u64, u64), LaneId)>,
    /// Each thing, whether the ticket only waits for it, the ticket, and its strand.
    pub(crate) claims: Vec<(Name, bool, u64, StrandId)>,
}

impl Arrivals {
    /// Whether each ticket could have been given out, and just once, and each thing has at most one holder.
    pub(crate) fn check_claims(&self) -> Result<(), Trouble> {
        let (mut tickets, mut held) = (BTreeSet::new(), BTreeSet::new());
        let is_sound = self.claims.iter().all(|(thing, waits, ticket, _)| {
            *ticket < u64::MAX / 2 && tickets.insert(ticket) && (*waits || held.insert(thing))
        });
        is_sound.then_some(()).ok_or(Trouble::Damaged("its lines for exclusive things make no sense"))
    }
}

impl Runtime {
    /// Adds the name of a resource that it waits for to `resources`.
    pub(crate) fn record_wait(
        &self,
        tip: &Tip,
        codecs: &Codecs,
        ranks: &Ranks,
        resources: &mut Vec<Name>,
    ) -> Result<WaitRecord, Trouble> {
        let (id, strand) = (tip.strand, self.strands[tip.strand]);
        if id.is_none() || tip.starts_over {
            return Ok(WaitRecord { wait: Wait::None, woken: tip.starts_over, released: false, error: None });
        }
        let wait = match strand.state {
            State::Idle | State::Forked => Wait::None,
            State::Timer | State::TimerSoon | State::TimerLast => Wait::Timer(self.local_deadline(id).1, strand.manner),
            State::Ticks => Wait::Ticks(strand.key - if strand.paused { 0 } else { self.line.clock.ticks }),
            State::Listening | State::Heard => self.record_listener(tip, codecs)?,
            State::Watching => {
                let resource = self.watches.name(strand.subject).zip(self.watches.handle_type(strand.subject));
                let (name, handle) = resource.ok_or_else(|| {
                    Trouble::Refused("it waits for a future; put that in a `.transient()` task".into())
                })?;
                resources.push(name.clone());
                let codec =
                    tip.resource.is_none().then(|| codecs.of_value((handle, ""))).transpose().map_err(|_| {
                        Trouble::Refused(format!("it waits for `{name}`; register its type with `Catalog::resource`"))
                    })?;
                Wait::Resource(codec.map(|codec| Value(codec.name.clone(), name.to_string())))
            }
            State::Joining => Wait::Join(TaskId(strand.key)),
            State::Joined => self.joined(id).map_or(Wait::None, Wait::Joined),
            State::SkipSignal => Wait::Skip(strand.manner),
            State::Claiming => Wait::Claim(strand.key),
            State::Granted => Wait::Granted,
            State::Queued => Wait::Turn(ranks.leaves.get(&id).copied().unwrap_or(0)),
            State::Served => Wait::Served,
            State::Held => Wait::Held,
        };
        let may_be_released = matches!(strand.state, State::Joined | State::Granted | State::Held | State::Forked);
        Ok(WaitRecord {
            wait,
            woken: strand.woken && strand.state != State::Forked,
            released: may_be_released && self.strands.is_linked(id),
            error: self.waits.held.get(&id).map(|(_, error)| codecs.write_error(error)).transpose()?,
        })
    }

    fn record_listener(&self, tip: &Tip, codecs: &Codecs) -> Result<Wait, Trouble> {
        let strand = &self.strands[tip.strand];
        let kind = match tip.listener {
            Some(_) => None,
            None if FilterId(strand.key) != FilterId::NONE => {
                return Err(Trouble::Refused("its filter for messages cannot be rebuilt; use `wait_event_if`".into()));
            }
            None => Some(codecs.of_message(self.bus.kind(strand.subject))?.name.clone()),
        };
        let kept = self.listeners.kept.get(&tip.strand).into_iter().flatten().map(|&turn| {
            Ok((
                turn.serial,
                turn.origin,
                codecs.of_message(self.bus.kind(turn.channel))?.write(self.bus.untyped(turn))?,
            ))
        });
        Ok(Wait::Message(kind, strand.manner, kept.collect::<Result<_, _>>()?))
    }

    /// A strand for a task that is being loaded.
    pub(crate) fn paused_strand(&mut self) -> StrandId {
        let id = self.strands.ensure(&mut StrandId::default());
        self.strands[id].paused = true;
        id
    }

    /// Drops the failure that a strand holds, which is to travel on in another tree.
    pub(crate) fn forget_held(&mut self, id: StrandId) {
        self.waits.held.remove(&id);
    }

    /// Arms the strand of a task that is being loaded, as in a pause.
    pub(crate) fn load_wait(
        &mut self,
        task: TaskId,
        tip: Tip,
        record: &WaitRecord,
        codecs: &Codecs,
        arrivals: &mut Arrivals,
    ) -> Result<(), Trouble> {
        let id = tip.strand;
        self.strands[id].paused = true;
        if record.woken || tip.starts_over {
            self.strands.wake(id);
        }
        if tip.starts_over {
            return Ok(());
        }
        let is_armed = matches!(tip.listener, Some(Listener::Already));
        let is_message = matches!(record.wait, Wait::Message(..));
        if self.strands[id].state != State::Idle && !matches!(record.wait, Wait::None) && !(is_armed && is_message) {
            return Err(Trouble::Damaged("a step waits for two things"));
        }
        if tip.is_timer && !matches!(record.wait, Wait::None | Wait::Timer(..)) {
            return Err(Trouble::Damaged("a timer waits for something else"));
        }
        let mut set = |state, key, subject, manner| {
            let strand = &mut self.strands[id];
            (strand.state, strand.key, strand.subject, strand.manner) = (state, key, subject, manner);
        };
        match record.wait {
            Wait::None => {}
            Wait::Timer(deadline, manner) => {
                let key = self.clocks.deadlines.insert((tip.clock, tip.shifted(deadline)));
                set(State::Timer, 0, key as u32 + 1, manner);
            }
            Wait::Ticks(left) => set(State::Ticks, left.clamp(1, u32::MAX.into()), 0, Manner::Plain),
            Wait::Message(ref kind, manner, ref kept) => self.load_listener(&tip, kind, manner, kept, codecs)?,
            Wait::Resource(ref handle) => {
                let asked_again = |handle: &Value| {
                    let watch = codecs.named(&handle.0)?.watch;
                    let unfit = || Trouble::Unfit(format!("`{}` is not registered as a resource", handle.0));
                    Ok(watch.ok_or_else(unfit)?(codecs.decode(handle)?))
                };
                let watch = tip.resource.map(Ok).or_else(|| handle.as_ref().map(asked_again));
                arrivals.watches.push((id, watch.ok_or_else(|| Trouble::Lost("it waited for a resource".into()))??));
            }
            Wait::Join(task) => arrivals.joins.push((id, task)),
            Wait::Joined(outcome) => set(State::Joined, 0, outcome as u32, Manner::Plain),
            Wait::Skip(manner) => set(State::SkipSignal, 0, 0, manner),
            Wait::Claim(ticket) => set(State::Claiming, ticket, 0, Manner::Plain),
            Wait::Granted => set(State::Granted, 0, 0, Manner::Plain),
            Wait::Turn(rank) => {
                let lane = tip.lane.ok_or(Trouble::Damaged("a step waits for a turn outside any bucket"))?;
                set(State::Queued, 0, lane.0, Manner::Plain);
                arrivals.turns.push((rank, id));
            }
            Wait::Served => set(State::Served, 0, 0, Manner::Plain),
            Wait::Held => set(State::Held, 0, 0, Manner::Plain),
        }
        if record.released
            && matches!(self.strands[id].state, State::Joined | State::Granted | State::Held | State::Forked)
        {
            self.strands.link(self.line.released, id);
        }
        if let Some(error) = &record.error {
            self.waits.held.insert(id, (task, codecs.read_error(error)?));
        }
        Ok(())
    }

    fn load_listener(
        &mut self,
        tip: &Tip,
        kind: &Option<Name>,
        manner: Manner,
        kept: &[(u64, Origin, Value)],
        codecs: &Codecs,
    ) -> Result<(), Trouble> {
        match (tip.listener, kind) {
            (Some(Listener::Already), _) => {}
            (Some(Listener::To(channel, FilterId::NONE)), _) => {
                self.listen(tip.strand, channel, FilterId::NONE, manner)
            }
            (Some(Listener::To(channel, filter)), _) => self.listen(tip.strand, channel, filter, Manner::Plain),
            (None, Some(kind)) => {
                let channel = (codecs.carrier(kind)?.channel)(&mut self.bus);
                self.listen(tip.strand, channel, FilterId::NONE, manner);
            }
            (None, None) => return Err(Trouble::Lost("it waited for a message".into())),
        }
        for (serial, origin, value) in kept {
            let channel = (codecs.carrier(&value.0)?.channel)(&mut self.bus);
            if self.strands[tip.strand].state != State::Listening || !self.listens_to(tip.strand, channel) {
                return Err(Trouble::Lost(format!("it had kept a `{}`, which it no longer waits for", value.0)));
            }
            let turn = self.bus.insert_kept(channel, codecs.decode(value)?, *serial, *origin);
            self.listeners.kept.entry(tip.strand).or_default().push_back(turn);
        }
        Ok(())
    }

    /// Links up the waits that were loaded, and has `resume` put their tasks on the timeline.
    pub(crate) fn take_in_arrivals(&mut self, mut arrivals: Arrivals, resume: impl FnOnce(&mut Self)) {
        for (id, task) in arrivals.joins {
            if self.is_alive(task) {
                self.join(id, task);
            } else {
                (self.strands[id].state, self.strands[id].subject) = (State::Joined, Outcome::Cancelled as u32);
                self.strands.link(self.line.released, id);
            }
        }
        for (mut id, Rewatch(watch)) in arrivals.watches {
            match watch(self) {
                Some(cause @ Cause::Resource(_)) => drop(self.suspend(self.strands.task_position(id), &mut id, cause)),
                _ => drop(self.strands.wake(id)),
            }
        }
        arrivals.claims.sort_unstable();
        for (thing, waits, ticket, strand) in &arrivals.claims {
            self.reclaim(thing.clone(), *ticket, !waits, *strand);
        }
        arrivals.claims.iter().for_each(|(thing, ..)| self.grant_first(thing));
        arrivals.lanes.sort_by_key(|&(rank, _)| rank);
        self.rank_lanes(&arrivals.lanes);
        resume(self);
        arrivals.turns.sort_by_key(|&(rank, _)| rank);
        for (_, id) in arrivals.turns {
            if !self.strands[id].paused {
                self.strands.unlink(id);
                self.requeue(id);
            }
        }
    }
}

impl Tip {
    /// Where a deadline that was saved falls now.
    pub(crate) fn shifted(&self, deadline: u64) -> u64 {
        (i128::from(deadline) + self.shift).clamp(0, u64::MAX.into()) as u64
    }
}

impl Codecs {
    pub(super) fn write_error(&self, error: &Error) -> Result<Value, Trouble> {
        self.of_value((error.type_id(), "Error"))?.write(error)
    }

    pub(super) fn read_error(&self, value: &Value) -> Result<Error, Trouble> {
        self.decode(value)?.downcast().map(|error| *error).map_err(|_| Trouble::Damaged("a failure is not an error"))
    }
}
