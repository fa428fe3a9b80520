//! The act that runs one agent's machine.
//!
//! The states' acts are a crew on the machine's own strand. Two more strands wait beside that: an ear,
//! which listens for every type of message in the chart, and a timer for the soonest deadline.

mod persist;

use std::fmt;
use std::rc::Rc;

use super::agent::Signal;
use super::definition::{Definition, ROOT, StateId, Trigger};
use super::transit::{Position, SPENT};
use crate::act::{Act, BoxAct, Cx, Halt, Persist, Persisted, Progress, Seat, Step, Walk};
use crate::error::{Error, Fault};
use crate::limits::STEPS_PER_INSTANT;
use crate::runtime::{Cause, Channels, Pass, Runtime};
use crate::store::StrandId;

/// A checked [`Chart`](super::Chart), which any number of agents share. Clones are cheap.
pub struct Machine<W: 'static, D = ()>(Rc<Definition<W, D>>);

impl<W, D: Clone + 'static> Machine<W, D> {
    pub(super) fn new(definition: Definition<W, D>) -> Self {
        Self(Rc::new(definition))
    }

    /// The act that runs the machine for one agent, whose guards and actions get `data`.
    ///
    /// It is done when a final state at the top level is complete, and fails when a state's act does
    /// and no transition handles that. However it ends, the active states are left, innermost first.
    /// It is called only when a message of one of its types, a deadline or one of its acts is due, and
    /// once a tick while an active state has a transition on a condition.
    pub fn start(&self, data: D) -> impl Act<W> + use<W, D> {
        let run = Run {
            position: Position::new(data),
            ear: StrandId::NONE,
            timer: StrandId::NONE,
            steps: 0,
            phase: Phase::New,
            has_told_of_wait: false,
        };
        Running { machine: self.clone(), run }
    }
}

impl<W, D> Machine<W, D> {
    pub(super) fn definition(&self) -> &Definition<W, D> {
        &self.0
    }
}

impl<W, D> Clone for Machine<W, D> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<W, D> fmt::Debug for Machine<W, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let states: Vec<_> = self.0.nodes[1..].iter().map(|node| &node.name).collect();
        f.debug_struct("Machine").field("states", &states).finish_non_exhaustive()
    }
}

struct Running<W: 'static, D> {
    machine: Machine<W, D>,
    run: Run<W, D>,
}

impl<W, D: Clone> Clone for Running<W, D> {
    fn clone(&self) -> Self {
        Self { machine: self.machine.clone(), run: Run { position: self.run.position.clone(), ..self.run } }
    }
}

impl<W, D: Clone + 'static> Act<W> for Running<W, D> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        self.run.run(&self.machine.0, world, cx)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        match (self.run.phase, &mut self.run.position.extras) {
            (Phase::HandedOver, extras) => extras.iter_mut().for_each(|extras| extras.crew.cancel(world, cx)),
            _ => self.run.stop(&self.machine.0, world, cx),
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        walk.with_names(|walk| self.run.walk(&self.machine.0, walk));
        Progress::UNSTARTED
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        self.run.persist(&self.machine.0, place)
    }

    #[inline]
    fn touch(&self) -> usize {
        Rc::as_ptr(&self.machine.0).addr() ^ usize::from(self.run.position.active)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    New,
    AtRest,
    /// It has stopped for a request, and the next call carries on.
    Interrupted,
    /// Another tree has taken over its states, so cancelling it does not leave them.
    HandedOver,
}

struct Run<W: 'static, D> {
    position: Position<W, D>,
    ear: StrandId,
    timer: StrandId,
    /// Steps taken since a tick, a message, a timer or an act that had waited moved it on.
    steps: u32,
    phase: Phase,
    /// The loops around the machine have heard that it has suspended.
    has_told_of_wait: bool,
}

impl<W, D: Clone> Run<W, D> {
    fn run(&mut self, chart: &Definition<W, D>, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if let Some(extras) = self.position.extras.as_mut().filter(|_| cx.rt.is_visiting()) {
            return extras.crew.visit(world, cx);
        }
        match std::mem::replace(&mut self.phase, Phase::Interrupted) {
            Phase::New => self.begin(chart, world, cx),
            Phase::AtRest if cx.rt.line.pass == Pass::Frame => (self.position.is_stirred, self.steps) = (true, 0),
            Phase::AtRest if cx.rt.strands[self.timer].woken => self.steps = 0,
            Phase::AtRest | Phase::Interrupted | Phase::HandedOver => {}
        }
        let mut has_stepped = false;
        let result = loop {
            self.steps += u32::from(std::mem::replace(&mut has_stepped, true));
            if cx.requests.is_pending() {
                return Step::YIELD;
            }
            if self.position.is_over {
                break Ok(());
            }
            if self.steps > STEPS_PER_INSTANT {
                break Err(Fault::RunawayMachine(chart[self.position.active].name.clone()).into());
            }
            if self.follow_condition(chart, world, cx) || self.follow_signal(chart, world, cx) {
                continue;
            }
            let mut is_busy = false;
            if chart.has_acts {
                match self.advance_acts(chart, world, cx) {
                    Halt::Rest { busy } => is_busy = busy,
                    Halt::Yield => return Step::YIELD,
                    Halt::Ended(index, seat, result) => {
                        match self.follow_end(chart, (index, seat), result, world, cx) {
                            Ok(()) => continue,
                            unhandled => break unhandled,
                        }
                    }
                }
            }
            if !self.follow_message(chart, world, cx) && !self.follow_timer(chart, world, cx) {
                match self.set_timer(cx) {
                    Ok(()) => return self.rest(chart, is_busy, cx),
                    refused => break refused,
                }
            }
        };
        self.stop(chart, world, cx);
        result.into()
    }

    #[cold]
    fn begin(&mut self, chart: &Definition<W, D>, world: &mut W, cx: &mut Cx<'_, W>) {
        cx.rt.end_wait(cx.strand);
        cx.strand = cx.rt.strands.ensure_early(cx.strand);
        self.open_strands(chart, cx.rt, cx.strand);
        self.position.is_stirred = true;
        self.position.begin(chart, world, cx);
    }

    fn open_strands(&mut self, chart: &Definition<W, D>, rt: &mut Runtime, host: StrandId) {
        if chart.has_timers {
            self.timer = rt.strands.open_beside(host);
        }
        // Opened last, so that a message finds it first.
        if !chart.channels.is_empty() {
            let channels: Channels = chart.channels.iter().map(|channel_of| channel_of(&mut rt.bus)).collect();
            self.ear = rt.strands.open_beside(host);
            rt.listen_to_all(self.ear, channels);
        }
    }

    #[inline]
    fn follow_condition(&mut self, chart: &Definition<W, D>, world: &mut W, cx: &mut Cx<'_, W>) -> bool {
        let position = &mut self.position;
        if !std::mem::take(&mut position.is_stirred) || !chart[position.active].has_conditions {
            return false;
        }
        let choice = position.choose(chart, position.active, |trigger| trigger == Trigger::Condition, world, &());
        let Some(choice) = choice else { return false };
        position.take(chart, choice, Some(&()), world, cx);
        if cx.rt.has_waiting_skips() {
            // A skip may have been waiting for this, and is to go on before the machine takes another step.
            cx.requests.set_pending(true);
        }
        true
    }

    #[inline]
    fn follow_signal(&mut self, chart: &Definition<W, D>, world: &mut W, cx: &mut Cx<'_, W>) -> bool {
        let position = &mut self.position;
        match position.extras.as_mut().and_then(|extras| extras.signals.pop_front()) {
            None => return false,
            Some(Signal::Raised(event)) => {
                if let Some(choice) = position.choose_for_event(chart, position.active, world, &*event) {
                    position.take(chart, choice, Some(&*event), world, cx);
                }
            }
            Some(Signal::Completed(state)) if state == position.active => {
                self.follow_done(chart, chart[state].parent, world, cx);
            }
            Some(Signal::Completed(_)) => {}
        }
        true
    }

    fn follow_done(&mut self, chart: &Definition<W, D>, state: StateId, world: &mut W, cx: &mut Cx<'_, W>) {
        let choose = |state| self.position.choose_in(chart, state, |trigger| trigger == Trigger::Done, world, &());
        if let Some(choice) = choose(state).or_else(|| choose(ROOT)) {
            self.position.take(chart, choice, Some(&()), world, cx);
        }
    }

    /// Starts the acts of the states that are new, and calls those that are due.
    fn advance_acts(&mut self, chart: &Definition<W, D>, world: &mut W, cx: &mut Cx<'_, W>) -> Halt<BoxAct<W>> {
        let position = &mut self.position;
        let extras = position.extras.get_or_insert_default();
        for state in chart.up_to(position.active, std::mem::replace(&mut position.started, position.active)) {
            if let Some(build) = &chart[state].conduct.act {
                // As in a loop, a round that never suspended is followed in the next tick.
                let seat = Seat::new(build(&position.data), extras.hasty.contains(&state));
                extras.crew.seat(chart[state].seat.into(), seat);
                if cfg!(feature = "serde") && chart[state].conduct.reads_data {
                    extras.set_seed(chart[state].seat.into(), position.data.clone());
                }
            }
        }
        extras.crew.advance(world, cx)
    }

    /// Acts on the end of the act in a seat. Gives a failure that no transition handles.
    fn follow_end(
        &mut self,
        chart: &Definition<W, D>,
        (index, seat): (usize, Seat<BoxAct<W>>),
        result: Result<(), Error>,
        world: &mut W,
        cx: &mut Cx<'_, W>,
    ) -> Result<(), Error> {
        let position = &mut self.position;
        let owns_seat =
            |&state: &StateId| chart[state].conduct.act.is_some() && usize::from(chart[state].seat) == index;
        let state = chart.up_to(position.active, ROOT).find(owns_seat).expect("leaving a state empties its seat");
        if seat.has_suspended {
            self.steps = 0;
        } else {
            position.extras.get_or_insert_default().hasty.push(state);
        }
        drop(seat);
        match result {
            Ok(()) if chart[state].conduct.is_final => position.complete(chart),
            Ok(()) => self.follow_done(chart, state, world, cx),
            Err(error) => {
                let error: Error =
                    chart.up_to(state, ROOT).fold(error, |error, state| error.within(&chart[state].name));
                match position.choose(chart, state, |trigger| trigger == Trigger::Failure, world, &error) {
                    Some(choice) => position.take(chart, choice, Some(&error), world, cx),
                    None => return Err(error),
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn follow_message(&mut self, chart: &Definition<W, D>, world: &mut W, cx: &mut Cx<'_, W>) -> bool {
        let Some(message) = cx.rt.take_heard(self.ear) else { return false };
        self.steps = 0;
        let choice = self.position.choose_for_event(chart, self.position.settled, world, message);
        choice.map(|choice| self.position.take(chart, choice, None, world, cx)).is_some()
    }

    #[inline]
    fn follow_timer(&mut self, chart: &Definition<W, D>, world: &mut W, cx: &mut Cx<'_, W>) -> bool {
        if !cx.rt.strands[self.timer].woken {
            return false;
        }
        let Some((state, index)) = self.position.next_due(chart, cx.span().start) else { return false };
        let choice = self.position.choose_in(chart, state, |trigger| trigger == Trigger::Timer(index), world, &());
        if let Some(choice) = choice {
            self.position.take(chart, choice, Some(&()), world, cx);
        }
        true
    }

    /// Sets the timer for the soonest deadline, unless it is set for that.
    #[inline]
    fn set_timer(&mut self, cx: &mut Cx<'_, W>) -> Result<(), Error> {
        let deadline = self.position.deadlines.iter().copied().min().unwrap_or(SPENT);
        if deadline == SPENT {
            cx.rt.end_wait(self.timer);
        } else if !cx.rt.strands[self.timer].is_waiting() || cx.rt.local_deadline(self.timer).1 != deadline {
            cx.reset_timer(self.timer, deadline.saturating_sub(cx.span().start))?;
        }
        Ok(())
    }

    /// Says what the machine waits for.
    #[inline]
    fn rest(&mut self, chart: &Definition<W, D>, has_busy_acts: bool, cx: &mut Cx<'_, W>) -> Step {
        let position = &mut self.position;
        (self.phase, position.settled) = (Phase::AtRest, position.active);
        let mut waiting = !self.ear.is_none() || cx.rt.strands[self.timer].is_waiting();
        if let Some(extras) = &mut position.extras {
            extras.hasty.clear();
            waiting |= extras.crew.has_waited;
        }
        // A crew has done this by itself.
        cx.rt.end_leaf_wait(cx.strand);
        let is_looking = chart[position.active].has_conditions;
        if is_looking {
            cx.rt.note_onlooker();
        }
        let busy = has_busy_acts || is_looking;
        let is_news = waiting && !std::mem::replace(&mut self.has_told_of_wait, true);
        if busy && !is_news { Step::Continue } else { Step::on(Cause::Branches { busy, waiting }) }
    }

    /// Leaves every state, and gives back the strands.
    fn stop(&mut self, chart: &Definition<W, D>, world: &mut W, cx: &mut Cx<'_, W>) {
        let innermost = self.position.active;
        while self.position.active != ROOT {
            cx.stop(|cx| self.position.leave(chart, innermost, world, cx));
        }
        (self.ear, self.timer) = Default::default();
        cx.rt.free_beside(cx.strand);
        cx.rt.end_wait(cx.strand);
    }

    /// Walks the acts, each under the names of its state and those around that.
    fn walk(&self, chart: &Definition<W, D>, walk: &mut Walk<'_, W>) {
        let active: Vec<_> = chart.up_to(self.position.active, ROOT).map(|state| &chart[state]).collect();
        for node in active.iter().rev() {
            walk.enter_name(&node.name);
            if let Some(extras) = self.position.extras.as_ref().filter(|_| node.conduct.act.is_some()) {
                extras.crew.walk_seat(node.seat.into(), walk);
            }
        }
        if chart[self.position.active].has_conditions {
            walk.looks_at_condition();
        }
        walk.beside([self.ear, self.timer]);
        if self.phase == Phase::Interrupted {
            walk.before_start(|_| Progress::UNSTARTED);
        }
    }
}
