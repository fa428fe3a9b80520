//! Checking a chart and numbering its states.

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;
use std::rc::Rc;

use super::chart::{Declared, Drawn};
use super::definition::{Conduct, Definition, Node, Observer, ROOT, Rule, StateId, Trigger, Way};
use super::{Chart, ChartError};
use crate::id::Name;
use crate::store::Map;

/// A state that is a string is named by its text.
fn name_of(state: &impl Debug) -> Name {
    let name = format!("{state:?}");
    Name::new(name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(&name))
}

struct Builder<W: 'static, S, D> {
    definition: Definition<W, D>,
    numbers: Map<S, StateId>,
    /// By state, whether a final state is directly inside it.
    holds_final: Vec<bool>,
}

pub(super) fn define<W, S: Copy + Eq + Hash + Debug + 'static, D: 'static>(
    chart: Chart<W, S, D>,
) -> Result<Definition<W, D>, ChartError> {
    let Chart { mut states, transitions, initial, observers } = chart;
    let mut builder = Builder::number(&mut states)?;
    let outermost_first = builder.nest(&states)?;
    builder.set_initials(initial, &states)?;
    let mut events = HashSet::new();
    for drawn in transitions {
        if let (Trigger::Event(event), Some(channel)) = (drawn.rule.trigger, drawn.channel)
            && events.insert(event)
        {
            builder.definition.channels.push(channel);
        }
        builder.draw(drawn)?;
    }

    let mut definition = builder.definition;
    outermost_first.into_iter().for_each(|state| inherit(&mut definition, state));
    let values: Rc<[S]> = states.iter().map(|declared| declared.state).collect();
    let numbered = |observer: Observer<W, D, S>| -> Observer<W, D, StateId> {
        let values = values.clone();
        Box::new(move |world, agent, state| observer(world, agent, values[usize::from(state) - 1]))
    };
    definition.observers = observers.into_iter().map(numbered).collect();
    Ok(definition)
}

/// Works out what a state has from those around it.
fn inherit<W, D>(definition: &mut Definition<W, D>, state: StateId) {
    let (mut seat, mut first_timer, mut has_conditions) = (0, 0, false);
    if state != ROOT {
        let parent = &definition[definition[state].parent];
        seat = parent.seat + u16::from(parent.conduct.act.is_some());
        (first_timer, has_conditions) = (parent.first_timer + parent.delays.len(), parent.has_conditions);
    }
    let node = &mut definition.nodes[usize::from(state)];
    has_conditions |= node.rules.iter().any(|rule| rule.trigger == Trigger::Condition);
    (node.seat, node.first_timer, node.has_conditions) = (seat, first_timer, has_conditions && !node.ends_machine());
    definition.has_timers |= !node.delays.is_empty();
    definition.has_acts |= node.conduct.act.is_some();
}

impl<W, S: Copy + Eq + Hash + Debug, D> Builder<W, S, D> {
    fn number(states: &mut [Declared<W, S, D>]) -> Result<Self, ChartError> {
        if states.is_empty() {
            return Err(ChartError::Empty);
        }
        let (mut nodes, mut numbers) = (vec![Node::new(Name::default(), Conduct::default())], Map::default());
        for declared in states {
            let number = StateId::try_from(nodes.len()).map_err(|_| ChartError::TooManyStates)?;
            if numbers.insert(declared.state, number).is_some() {
                return Err(ChartError::Duplicate(name_of(&declared.state)));
            }
            nodes.push(Node::new(name_of(&declared.state), std::mem::take(&mut declared.conduct)));
        }
        let holds_final = vec![false; nodes.len()];
        let (channels, observers) = (Vec::new(), Vec::new());
        let definition = Definition { nodes, channels, observers, histories: 0, has_timers: false, has_acts: false };
        Ok(Self { definition, numbers, holds_final })
    }

    fn node(&mut self, state: StateId) -> &mut Node<W, D> {
        &mut self.definition.nodes[usize::from(state)]
    }

    fn name(&self, state: StateId) -> Name {
        self.definition[state].name.clone()
    }

    /// The number of `state`, which is used as `role` of the state `of`.
    fn find(&self, state: S, role: &str, of: StateId) -> Result<StateId, ChartError> {
        self.numbers.get(&state).copied().ok_or_else(|| ChartError::Unknown {
            state: name_of(&state),
            used_as: if of == ROOT { format!("{role} the chart") } else { format!("{role} `{}`", self.name(of)) },
        })
    }

    fn require_inside(&self, state: StateId, outer: StateId) -> Result<StateId, ChartError> {
        let not_inside = || ChartError::NotInside { state: self.name(state), outer: self.name(outer) };
        (state != outer && self.definition.is_within(state, outer)).then_some(state).ok_or_else(not_inside)
    }

    /// Sets each state's parent and depth, and gives the states, each after its parent.
    fn nest(&mut self, states: &[Declared<W, S, D>]) -> Result<Vec<StateId>, ChartError> {
        let mut children = vec![Vec::new(); self.definition.nodes.len()];
        for (declared, state) in states.iter().zip(1..=StateId::MAX) {
            let parent = declared.parent.map_or(Ok(ROOT), |parent| self.find(parent, "the parent of", state))?;
            if self.definition[parent].conduct.is_final {
                return Err(ChartError::FinalGoesOn(self.name(parent)));
            }
            self.node(state).parent = parent;
            self.node(parent).initial.get_or_insert(state);
            self.holds_final[usize::from(parent)] |= self.definition[state].conduct.is_final;
            children[usize::from(parent)].push(state);
        }
        let (mut order, mut next) = (vec![ROOT], 0);
        while let Some(&parent) = order.get(next) {
            for &child in &children[usize::from(parent)] {
                self.node(child).depth = self.definition[parent].depth + 1;
                order.push(child);
            }
            next += 1;
        }
        match (1..=states.len() as StateId).find(|&state| self.definition[state].depth == 0) {
            Some(adrift) => Err(ChartError::NestingCycle(self.cycle_above(adrift))),
            None => Ok(order),
        }
    }

    fn cycle_above(&self, adrift: StateId) -> Vec<Name> {
        let mut seen = HashSet::new();
        let first = self.definition.up_to(adrift, ROOT).find(|&state| !seen.insert(state)).unwrap_or(adrift);
        let others = self.definition.up_to(self.definition[first].parent, first);
        std::iter::once(first).chain(others).map(|state| self.name(state)).collect()
    }

    fn set_initials(&mut self, initial: Option<S>, states: &[Declared<W, S, D>]) -> Result<(), ChartError> {
        let declared = states.iter().map(|declared| (declared.initial, declared.history_default));
        for ((initial, history_default), outer) in
            std::iter::once((initial, None)).chain(declared).zip(0..=StateId::MAX)
        {
            let inside = |state: Option<S>, role| {
                state.map(|state| self.require_inside(self.find(state, role, outer)?, outer)).transpose()
            };
            let initial = inside(initial, "the initial state of")?;
            let history_default = inside(history_default, "the history default of")?;
            let node = self.node(outer);
            (node.initial, node.history_default) = (initial.or(node.initial), history_default);
        }
        Ok(())
    }

    fn draw(&mut self, Drawn { source, rule, delay, caption, .. }: Drawn<W, S, D>) -> Result<(), ChartError> {
        let Rule { mut trigger, guard, effect, target } = rule;
        let source = source.map_or(Ok(ROOT), |source| self.find(source, "the source of a transition in", ROOT))?;
        let conduct = &self.definition[source].conduct;
        if conduct.is_final {
            return Err(ChartError::FinalGoesOn(self.name(source)));
        }
        let can_be_done = source == ROOT || conduct.act.is_some() || self.holds_final[usize::from(source)];
        if trigger == Trigger::Done && !can_be_done {
            return Err(ChartError::NeverDone(self.name(source)));
        }
        let target = target.map(|(target, way)| self.aim(source, target, way)).transpose()?;
        let node = self.node(source);
        if let Some(delay) = delay {
            trigger = Trigger::Timer(node.delays.len());
            node.delays.push(delay);
        }
        node.rules.push(Rule { trigger, guard, effect, target });
        node.captions.push(caption);
        Ok(())
    }

    fn aim(&mut self, source: StateId, target: S, way: Way) -> Result<(StateId, Way), ChartError> {
        let role = if source == ROOT { "the target of a transition in" } else { "the target of a transition from" };
        let target = self.find(target, role, source)?;
        let node = &self.definition[target];
        match way {
            Way::Inner if source == ROOT => return Err(ChartError::InnerFromAny(self.name(target))),
            Way::Inner => drop(self.require_inside(target, source)?),
            Way::Shallow | Way::Deep if node.initial.is_none() => return Err(ChartError::NoHistory(self.name(target))),
            Way::Shallow | Way::Deep if node.history.is_none() => {
                self.node(target).history = Some(self.definition.histories);
                self.definition.histories += 1;
            }
            _ => {}
        }
        Ok((target, way))
    }
}
