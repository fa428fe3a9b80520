//! A machine as a diagram.

use super::Machine;
use super::definition::{Definition, ROOT, Rule, StateId, Trigger, Way};
use crate::diagram::{Diagram, Link, Look};
use crate::id::Name;
use crate::store::Map;
use crate::text::{Rounded, short_type_name};

/// What a diagram can say of a transition, beyond its rule.
#[derive(Clone, Default)]
pub(super) struct Caption {
    pub(super) event: &'static str,
    pub(super) delay: Option<std::time::Duration>,
    pub(super) label: Option<Name>,
}

fn describe<W, D>(rule: &Rule<W, D>, caption: &Caption) -> String {
    let trigger = match rule.trigger {
        Trigger::Condition => String::new(),
        Trigger::Event(_) => short_type_name(caption.event),
        Trigger::AnyEvent => "any event".to_owned(),
        Trigger::Timer(_) => {
            caption.delay.map_or("after a delay".to_owned(), |delay| format!("after {}", Rounded(delay)))
        }
        Trigger::Done => "done".to_owned(),
        Trigger::Failure => "failed".to_owned(),
    };
    let label = caption.label.as_deref().or(rule.guard.as_ref().map(|_| "guard"));
    match (trigger.is_empty(), label) {
        (true, None) => "always".to_owned(),
        (true, Some(label)) => format!("[{label}]"),
        (false, None) => trigger,
        (false, Some(label)) => format!("{trigger} [{label}]"),
    }
}

struct Sketch<'a, W: 'static, D> {
    chart: &'a Definition<W, D>,
    diagram: Diagram,
    /// By state. The root has none.
    figures: Vec<Option<usize>>,
    /// The figures that are drawn only if a transition needs them, by state and label.
    extras: Map<(StateId, &'a str), usize>,
}

impl<W, D> Machine<W, D> {
    /// A picture of the states and transitions. [`Transition::label`](super::Transition::label) gives words to a guard.
    ///
    /// A dot marks each initial state, and `H` or `H*` a history. A dashed box stands for any state, or for
    /// the state that it is in. Transitions that [`stay`](super::Transition::stay) are listed under the state's name.
    pub fn diagram(&self) -> Diagram {
        let chart = self.definition();
        let figures = vec![None; chart.nodes.len()];
        let mut sketch = Sketch { chart, diagram: Diagram::new(), figures, extras: Map::default() };
        let mut states: Vec<_> = (ROOT..=StateId::MAX).take(chart.nodes.len()).collect();
        states.sort_by_key(|&state| chart[state].depth);
        let starts: Vec<_> = states.iter().map(|&state| sketch.add(state)).collect();
        for (&state, start) in states.iter().zip(starts) {
            sketch.connect(state, start);
        }
        sketch.diagram
    }
}

impl<'a, W, D> Sketch<'a, W, D> {
    /// Gives the dot of its initial state, if it holds any.
    fn add(&mut self, state: StateId) -> Option<usize> {
        let node = &self.chart[state];
        let stays = node.rules.iter().zip(&node.captions).filter(|(rule, _)| rule.target.is_none());
        let stays: String = stays.map(|(rule, caption)| format!("\n{}: stay", describe(rule, caption))).collect();
        if state != ROOT {
            let look = match node.initial {
                Some(_) => Look::Frame,
                None if node.conduct.is_final => Look::Final,
                None => Look::Plain,
            };
            let frame = self.figures[usize::from(node.parent)];
            self.figures[usize::from(state)] = Some(self.diagram.add(format!("{}{stays}", node.name), look, frame));
        } else if !node.rules.is_empty() {
            self.extras.insert((ROOT, ""), self.diagram.add(format!("any state{stays}"), Look::StandIn, None));
        }
        node.initial.map(|_| self.diagram.add("", Look::Start, self.figures[usize::from(state)]))
    }

    fn extra(&mut self, state: StateId, kind: &'a str) -> usize {
        let (label, look) =
            if kind.is_empty() { (&*self.chart[state].name, Look::StandIn) } else { (kind, Look::History) };
        let frame = self.figures[usize::from(state)];
        *self.extras.entry((state, kind)).or_insert_with(|| self.diagram.add(label, look, frame))
    }

    /// Neither tool draws an arrow between a frame and what is in it.
    fn end(&mut self, state: StateId, other: StateId) -> usize {
        let holds_other = self.chart[state].initial.is_some() && self.chart.is_within(other, state);
        self.figures[usize::from(state)].filter(|_| !holds_other).unwrap_or_else(|| self.extra(state, ""))
    }

    fn connect(&mut self, state: StateId, start: Option<usize>) {
        let node = &self.chart[state];
        if let Some((from, initial)) = start.zip(node.initial) {
            let to = self.end(initial, state);
            self.diagram.link(Link { from, to, ..Link::default() });
        }
        for (rule, caption) in node.rules.iter().zip(&node.captions) {
            let Some((target, way)) = rule.target else { continue };
            let to = match way {
                Way::Plain | Way::Inner => self.end(target, state),
                Way::Shallow => self.extra(target, "H"),
                Way::Deep => self.extra(target, "H*"),
            };
            let (from, label) = (self.end(state, target), describe(rule, caption));
            self.diagram.link(Link { from, to, label, is_dashed: way == Way::Inner, is_critical: false });
        }
    }
}
