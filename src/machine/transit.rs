//! Choosing a transition and taking it.

use std::any::Any;

use smallvec::SmallVec;

use super::agent::{Agent, Extras, Signal};
use super::definition::{Definition, Delay, ROOT, Rule, StateId, Trigger, Way};
use crate::act::Cx;
use crate::time::nanos;

/// The deadline of a delay that has run out.
pub(super) const SPENT: u64 = u64::MAX;

/// Where one agent stands.
pub(super) struct Position<W: 'static, D> {
    pub(super) data: D,
    /// The innermost active state.
    pub(super) active: StateId,
    /// The innermost state whose act, if it has one, has been started.
    pub(super) started: StateId,
    /// The innermost state that has been active since the machine last came to rest. States inside
    /// it are too new for the message that is being delivered.
    pub(super) settled: StateId,
    /// A transition has been taken, or a tick has begun, since the conditions were last looked at.
    pub(super) is_stirred: bool,
    /// A final state at the top level is complete.
    pub(super) is_over: bool,
    /// On the machine's clock, for each delay of each active state, outermost first.
    pub(super) deadlines: SmallVec<[u64; 2]>,
    pub(super) extras: Option<Box<Extras<W, D>>>,
}

impl<W, D: Clone> Clone for Position<W, D> {
    fn clone(&self) -> Self {
        Self { data: self.data.clone(), deadlines: self.deadlines.clone(), extras: self.extras.clone(), ..*self }
    }
}

/// A transition and its source.
pub(super) type Choice<'a, W, D> = (StateId, &'a Rule<W, D>);

impl<W, D> Position<W, D> {
    pub(super) fn new(data: D) -> Self {
        let deadlines = SmallVec::new();
        Self {
            data,
            active: ROOT,
            started: ROOT,
            settled: ROOT,
            is_stirred: false,
            is_over: false,
            deadlines,
            extras: None,
        }
    }

    /// The first transition of `state` itself that `fires` and whose guard holds.
    #[inline]
    pub(super) fn choose_in<'a>(
        &self,
        chart: &'a Definition<W, D>,
        state: StateId,
        fires: impl Fn(Trigger) -> bool,
        world: &W,
        carried: &dyn Any,
    ) -> Option<Choice<'a, W, D>> {
        if state == ROOT && chart[self.active].ends_machine() {
            return None;
        }
        // The active target of an earlier condition from any state, which would fire again if that were left.
        let mut held_in = ROOT;
        for rule in chart[state].rules.iter().filter(|rule| fires(rule.trigger)) {
            if rule.guard.as_ref().is_some_and(|guard| !guard(world, &self.data, carried)) {
                continue;
            }
            match rule.target.filter(|_| state == ROOT && rule.trigger == Trigger::Condition) {
                Some((target, _)) if !chart.is_within(target, held_in) && !chart[target].ends_machine() => {}
                Some((target, _)) if chart.is_within(self.active, target) => held_in = target,
                _ => return Some((state, rule)),
            }
        }
        None
    }

    /// As `choose_in`, from `state` outwards.
    #[inline]
    pub(super) fn choose<'a>(
        &self,
        chart: &'a Definition<W, D>,
        mut state: StateId,
        fires: impl Fn(Trigger) -> bool,
        world: &W,
        carried: &dyn Any,
    ) -> Option<Choice<'a, W, D>> {
        loop {
            let choice = self.choose_in(chart, state, &fires, world, carried);
            if choice.is_some() || state == ROOT {
                return choice;
            }
            state = chart[state].parent;
        }
    }

    #[inline]
    pub(super) fn choose_for_event<'a>(
        &self,
        chart: &'a Definition<W, D>,
        state: StateId,
        world: &W,
        event: &dyn Any,
    ) -> Option<Choice<'a, W, D>> {
        let own = Trigger::Event(event.type_id());
        self.choose(chart, state, |trigger| trigger == own || trigger == Trigger::AnyEvent, world, event)
    }

    #[inline]
    fn agent<'a, 'b>(&'a mut self, cx: &'a mut Cx<'b, W>) -> Agent<'a, 'b, W, D> {
        Agent { data: &mut self.data, cx, extras: &mut self.extras }
    }

    /// Enters the first states.
    pub(super) fn begin(&mut self, chart: &Definition<W, D>, world: &mut W, cx: &mut Cx<'_, W>) {
        if chart.histories > 0 {
            self.extras.get_or_insert_default().history.resize(chart.histories.into(), ROOT);
        }
        self.set_deadlines(chart, world, cx);
        self.arrive(chart, ROOT, world, cx);
    }

    /// `carried` is `None` for the message that is being delivered.
    pub(super) fn take(
        &mut self,
        chart: &Definition<W, D>,
        (source, rule): Choice<'_, W, D>,
        carried: Option<&dyn Any>,
        world: &mut W,
        cx: &mut Cx<'_, W>,
    ) {
        self.is_stirred = true;
        if let Some((target, way)) = rule.target {
            let source = if source == ROOT { self.active } else { source };
            let kept = match way {
                Way::Inner => source,
                _ => chart.common(chart[source].parent, chart[self.resolve(chart, target, way)].parent),
            };
            let innermost = self.active;
            while self.active != kept {
                self.leave(chart, innermost, world, cx);
            }
        }
        if let Some(effect) = &rule.effect {
            effect(world, &mut self.agent(cx), carried);
        }
        // Asked again, because leaving the target has just changed its history.
        if let Some((target, way)) = rule.target {
            self.arrive(chart, self.resolve(chart, target, way), world, cx);
        }
    }

    /// The state that a transition to `target` stands for.
    #[inline]
    fn resolve(&self, chart: &Definition<W, D>, target: StateId, way: Way) -> StateId {
        if matches!(way, Way::Plain | Way::Inner) {
            return target;
        }
        let node = &chart[target];
        match node.history.zip(self.extras.as_ref()).map_or(ROOT, |(index, extras)| extras.history[usize::from(index)])
        {
            ROOT => node.history_default.or(node.initial).unwrap_or(target),
            innermost if way == Way::Deep => innermost,
            innermost => chart.up_to(innermost, target).last().unwrap_or(target),
        }
    }

    /// Leaves the active state, on the way out from `innermost`.
    #[inline]
    pub(super) fn leave(&mut self, chart: &Definition<W, D>, innermost: StateId, world: &mut W, cx: &mut Cx<'_, W>) {
        let (state, node) = (self.active, &chart[self.active]);
        // This comes before any user code, so that a panic cannot make it leave the state twice.
        for mark in [&mut self.active, &mut self.started, &mut self.settled] {
            *mark = if *mark == state { node.parent } else { *mark };
        }
        self.deadlines.truncate(node.first_timer);
        if let Some(extras) = &mut self.extras {
            if let Some(index) = node.history {
                extras.history[usize::from(index)] = innermost;
            }
            if node.conduct.act.is_some() {
                let act = extras.crew.dismiss(node.seat.into(), world, cx);
                cx.rt.contain(cx.position, |_| drop(act));
            }
        }
        cx.trace_end(&node.name, None);
        for action in &node.conduct.exit {
            action(world, &mut self.agent(cx));
        }
    }

    /// Enters the states from the active one down to `target`, and then its initial ones.
    #[inline(always)]
    fn arrive(&mut self, chart: &Definition<W, D>, target: StateId, world: &mut W, cx: &mut Cx<'_, W>) {
        let innermost = chart.descend(target);
        if chart[innermost].parent != self.active {
            self.enter_down_to(chart, chart[innermost].parent, world, cx);
        }
        self.enter(chart, innermost, world, cx);
        for observer in &chart.observers {
            observer(world, &mut self.agent(cx), innermost);
        }
        let conduct = &chart[innermost].conduct;
        if conduct.is_final && conduct.act.is_none() {
            self.complete(chart);
        }
    }

    #[inline(never)]
    fn enter_down_to(&mut self, chart: &Definition<W, D>, state: StateId, world: &mut W, cx: &mut Cx<'_, W>) {
        let mut around = SmallVec::<[StateId; 8]>::new();
        chart.up_to(state, self.active).for_each(|state| around.push(state));
        around.iter().rev().for_each(|&state| self.enter(chart, state, world, cx));
    }

    #[inline(always)]
    fn enter(&mut self, chart: &Definition<W, D>, state: StateId, world: &mut W, cx: &mut Cx<'_, W>) {
        self.active = state;
        cx.trace_begin(&chart[state].name);
        for action in &chart[state].conduct.entry {
            action(world, &mut self.agent(cx));
        }
        self.set_deadlines(chart, world, cx);
    }

    #[inline]
    fn set_deadlines(&mut self, chart: &Definition<W, D>, world: &mut W, cx: &mut Cx<'_, W>) {
        for delay in &chart[self.active].delays {
            let delay = match delay {
                Delay::Nanos(nanos) => *nanos,
                Delay::Chosen(choose) => nanos(choose(world, &mut self.data)),
            };
            self.deadlines.push(cx.span().start.saturating_add(delay));
        }
    }

    /// The active state is final, and has nothing left to do.
    pub(super) fn complete(&mut self, chart: &Definition<W, D>) {
        if chart[self.active].ends_machine() {
            self.is_over = true;
        } else {
            self.extras.get_or_insert_default().signals.push_back(Signal::Completed(self.active));
        }
    }

    /// Spends the first delay that has run out by `now`, innermost state first, and gives its state and index.
    #[inline]
    pub(super) fn next_due(&mut self, chart: &Definition<W, D>, now: u64) -> Option<(StateId, usize)> {
        let is_due = |deadline: &u64| *deadline <= now && *deadline != SPENT;
        let last = self.deadlines.iter().rposition(is_due)?;
        let state = chart.up_to(self.active, ROOT).find(|&state| chart[state].first_timer <= last).unwrap_or(ROOT);
        let own = &mut self.deadlines[chart[state].first_timer..];
        let index = own.iter().position(is_due)?;
        own[index] = SPENT;
        Some((state, index))
    }
}
