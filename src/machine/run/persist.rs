//! Saving where an agent stands. States are known by their names, so a chart may gain others.

use std::rc::Rc;

use super::{Phase, Run};
use crate::act::persist::Mode;
use crate::act::{Act, Persist, Persisted, Seat, Stopped};
use crate::id::Name;
use crate::limits::STEPS_PER_INSTANT;
use crate::machine::agent::{Extras, Signal};
use crate::machine::definition::{Definition, ROOT, StateId, Trigger};
use crate::runtime::records::Listener;
use crate::store::StrandId;

impl<W, D: Clone + 'static> Run<W, D> {
    pub(super) fn persist(&mut self, chart: &Definition<W, D>, place: &mut Persist<'_>) -> Persisted {
        place.step("machine")?;
        match place.mode {
            Mode::Save | Mode::Load => self.transfer(chart, place),
            Mode::Check => check(chart, &mut self.position.data, place),
            Mode::Audit => {
                place.audit(&self.position.data)?;
                let Some(extras) = &mut self.position.extras else { return Ok(()) };
                audit_seats(chart, &active_states(chart, self.position.active), extras, place)
            }
            Mode::Identify | Mode::Outline | Mode::Seek => Ok(()),
        }
    }

    fn transfer(&mut self, chart: &Definition<W, D>, place: &mut Persist<'_>) -> Persisted {
        let position = &mut self.position;
        state(chart, &mut position.active, place)?;
        let active = active_states(chart, position.active);
        let mut delays = 0;
        for &state in [ROOT].iter().chain(&active) {
            let node = &chart[state];
            place.label(&node.name)?;
            let parts = node.delays.len() * 2 + usize::from(node.conduct.act.is_some());
            let mut saved = parts;
            place.number(&mut saved)?;
            if saved != parts {
                return place.lose(format!("state `{}` has gained or lost an act or a delay", node.name));
            }
            delay_order(chart, state, place)?;
            delays += node.delays.len();
        }
        if chart[position.active].initial.is_some() {
            return place.lose(format!("state `{}` now has others inside it", chart[position.active].name));
        }
        // A machine that slept must now look at its conditions in every tick.
        let looks = chart[position.active].has_conditions;
        if place.flag(looks)? != looks {
            place.starts_over();
        }
        let marks: Vec<_> = [ROOT].into_iter().chain(active.iter().copied()).collect();
        place.one_of(&marks, &mut position.started)?;
        place.one_of(&marks, &mut position.settled)?;
        position.deadlines.resize(delays, 0);
        position.deadlines.iter_mut().try_for_each(|deadline| place.number(deadline))?;
        place.value(&mut position.data)?;
        place.one_of(&[Phase::AtRest, Phase::Interrupted], &mut self.phase)?;
        place.number(&mut self.steps)?;
        self.steps = self.steps.min(STEPS_PER_INSTANT + 1);
        [&mut position.is_stirred, &mut position.is_over, &mut self.has_told_of_wait]
            .into_iter()
            .try_for_each(|flag| place.number(flag))?;

        if place.flag(position.extras.is_some())? || chart.histories > 0 && place.is_loading() {
            let extras = position.extras.get_or_insert_default();
            extras.history.resize(chart.histories.into(), ROOT);
        }
        let mut none = Extras::default();
        let extras = position.extras.as_deref_mut().unwrap_or(&mut none);
        history(chart, &mut extras.history, place)?;
        signals(chart, extras, place)?;
        for &state in &active {
            place.enter_name(&chart[state].name);
            seat(chart, state, chart.is_within(position.started, state), extras, &position.data, place)?;
        }
        extras.crew.persist(place)?;

        if place.is_loading() {
            self.open_strands(chart, place.rt, place.tip.strand);
        }
        beside(self.ear, Some(Listener::Already), place)?;
        beside(self.timer, None, place)?;
        if place.is_handing_over() {
            self.phase = Phase::HandedOver;
        }
        Ok(())
    }
}

/// Outermost first.
fn active_states<W, D>(chart: &Definition<W, D>, innermost: StateId) -> Vec<StateId> {
    let mut states: Vec<_> = chart.up_to(innermost, ROOT).collect();
    states.reverse();
    states
}

/// Deadlines go by index, so the transitions of a state that wait for them must not have changed places.
fn delay_order<W, D>(chart: &Definition<W, D>, state: StateId, place: &mut Persist<'_>) -> Persisted {
    let timed = chart[state].rules.iter().filter(|rule| matches!(rule.trigger, Trigger::Timer(_)));
    let target = |index| {
        let rule = timed.clone().find(|rule| rule.trigger == Trigger::Timer(index));
        rule.and_then(|rule| rule.target).map_or_else(Name::default, |(target, _)| chart[target].name.clone())
    };
    let targets: Vec<_> = (0..chart[state].delays.len()).map(target).collect();
    for target in &targets {
        let mut saved = target.clone();
        place.text(&mut saved)?;
        if saved != *target && targets.contains(&saved) {
            return place.lose(format!("the delays of state `{}` have changed places", chart[state].name));
        }
    }
    Ok(())
}

/// Saves a state, or finds the one that was saved, or says why not.
fn find_state<W, D>(
    chart: &Definition<W, D>,
    mut id: StateId,
    place: &mut Persist<'_>,
) -> Result<Result<StateId, String>, Stopped> {
    let mut name = chart[id].name.clone();
    place.number(&mut id)?;
    place.text(&mut name)?;
    let has_name = |id: &StateId| chart.nodes.get(usize::from(*id)).is_some_and(|node| node.name == name);
    let mut all = [id].into_iter().chain((0..chart.nodes.len()).map(|id| id as StateId));
    Ok(all.find(has_name).ok_or_else(|| format!("there is no state `{name}` any more")))
}

fn state<W, D>(chart: &Definition<W, D>, id: &mut StateId, place: &mut Persist<'_>) -> Persisted {
    find_state(chart, *id, place)?.map(|found| *id = found).or_else(|why| place.lose(why))
}

fn history<W, D>(chart: &Definition<W, D>, history: &mut [StateId], place: &mut Persist<'_>) -> Persisted {
    let entry = |owner: usize| Some((owner as StateId, *history.get(usize::from(chart.nodes[owner].history?))?));
    let entries: Vec<_> = (0..chart.nodes.len()).filter_map(entry).filter(|entry| entry.1 != ROOT).collect();
    let mut count = entries.len();
    place.number(&mut count)?;
    for index in 0..count {
        let (owner, last) = entries.get(index).copied().unwrap_or_default();
        let (owner, last) = (find_state(chart, owner, place)?, find_state(chart, last, place)?);
        // The history of a state that is gone, or has none now, will never be asked for.
        let Some((owner, slot)) = owner.ok().and_then(|owner| Some((owner, chart[owner].history?))) else { continue };
        match last {
            Ok(last) if last != owner && chart.is_within(last, owner) => history[usize::from(slot)] = last,
            _ => {
                return place
                    .lose(format!("the state that `{}` was last left in is no longer inside it", chart[owner].name));
            }
        }
    }
    Ok(())
}

/// Both lists are empty unless a pause has stopped the machine in the middle of a step.
fn signals<W, D>(chart: &Definition<W, D>, extras: &mut Extras<W, D>, place: &mut Persist<'_>) -> Persisted {
    let (mut signals, mut hasty) = (extras.signals.len(), extras.hasty.len());
    place.number(&mut signals)?;
    for index in 0..signals {
        if place.is_loading() {
            extras.signals.push_back(Signal::Completed(ROOT));
        }
        let signal = &mut extras.signals[index];
        let event = if let Signal::Raised(event) = signal { Some(&**event) } else { None };
        let kind = event.map_or(std::any::TypeId::of::<()>(), |event| event.type_id());
        if let Some(event) = place.untyped((kind, "raised event"), event)? {
            *signal = Signal::Raised(Rc::from(event));
        }
        if let Signal::Completed(id) = signal {
            state(chart, id, place)?;
        }
    }
    place.number(&mut hasty)?;
    (0..hasty).try_for_each(|index| {
        extras.hasty.resize(extras.hasty.len().max(index + 1), ROOT);
        state(chart, &mut extras.hasty[index], place)
    })
}

fn seat<W, D: 'static>(
    chart: &Definition<W, D>,
    state: StateId,
    is_started: bool,
    extras: &mut Extras<W, D>,
    data: &D,
    place: &mut Persist<'_>,
) -> Persisted {
    let (conduct, index) = (&chart[state].conduct, usize::from(chart[state].seat));
    let Some(build) = &conduct.act else { return Ok(()) };
    if !place.flag(extras.crew.is_seated(index))? {
        return Ok(());
    }
    if !is_started {
        return place.damaged("a state's act runs before it has started");
    }
    let seed = place.registered(extras.seeds.get(index).and_then(Option::as_ref).filter(|_| conduct.reads_data))?;
    if place.is_loading() {
        if conduct.reads_data && seed.is_none() {
            return place.lose("its act is now built from the agent's data");
        }
        extras.crew.seat(index, Seat::new(build(seed.as_ref().unwrap_or(data)), false));
        seed.into_iter().for_each(|seed| extras.set_seed(index, seed));
    }
    extras.crew.persist_seat(index, place)
}

fn beside(strand: StrandId, listener: Option<Listener>, place: &mut Persist<'_>) -> Persisted {
    match (place.flag(!strand.is_none())?, strand.is_none()) {
        (false, true) => Ok(()),
        // The chart has gained it, and its task is loaded as if paused.
        (false, false) => {
            place.rt.strands[strand].paused = true;
            Ok(())
        }
        (true, true) => place.lose("its chart no longer has any transition on a message, or after a time"),
        (true, false) => place.on_strand(strand, &mut |place| {
            (place.tip.listener, place.tip.is_timer) = (listener, listener.is_none());
            Ok(())
        }),
    }
}

fn check<W, D: 'static>(chart: &Definition<W, D>, data: &mut D, place: &mut Persist<'_>) -> Persisted {
    place.value(data)?;
    for channel_of in &chart.channels {
        let channel = channel_of(&mut place.rt.bus);
        place.listens(place.rt.bus.kind(channel), Listener::Already)?;
    }
    // Data that a state's act is built from may hold only while that state is active.
    for node in chart.nodes.iter().filter(|node| !node.conduct.reads_data) {
        if let Some(mut act) = node.conduct.act.as_ref().map(|build| build(data)) {
            place.named(&node.name, |place| act.persist(place))?;
        }
    }
    Ok(())
}

fn audit_seats<W, D>(
    chart: &Definition<W, D>,
    active: &[StateId],
    extras: &mut Extras<W, D>,
    place: &mut Persist<'_>,
) -> Persisted {
    for node in active.iter().map(|&state| &chart[state]) {
        if node.conduct.act.is_some() && extras.crew.is_seated(node.seat.into()) {
            place.named(&node.name, |place| extras.crew.persist_seat(node.seat.into(), place))?;
        }
    }
    Ok(())
}
