//! Declaring a transition: its source, its trigger, a guard and an action, and last its target.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::time::Duration;

use super::chart::Drawn;
use super::definition::{Delay, Effect, Guard, Rule, Trigger, Way};
use super::{Agent, Chart};
use crate::bus::Bus;
use crate::error::Error;
use crate::id::Name;
use crate::time::nanos;

/// A transition that has a source, and needs a trigger. See [`Chart::from`].
#[derive(Debug)]
#[must_use = "a transition needs a trigger, such as `on` or `after`, and then `to` or `stay`"]
pub struct TransitionFrom<'a, W: 'static, S, D> {
    pub(super) chart: &'a mut Chart<W, S, D>,
    pub(super) source: Option<S>,
}

/// Marks a [`Transition`] whose guard and action get no value from the trigger.
#[derive(Debug)]
pub enum Plain {}

/// Marks a [`Transition`] whose guard and action get an `E` from the trigger.
#[derive(Debug)]
pub struct Carrying<E>(PhantomData<E>);

impl<'a, W, S, D: 'static> TransitionFrom<'a, W, S, D> {
    fn by<T>(self, trigger: Trigger) -> Transition<'a, W, S, D, T> {
        let rule = Rule { trigger, guard: None, effect: None, target: None };
        let drawn = Drawn { source: self.source, rule, delay: None, channel: None, caption: Default::default() };
        Transition { chart: self.chart, drawn, carries: PhantomData }
    }

    /// Fires on an event of type `E`: a message for all or for this task, or one that was [raised](Agent::raise).
    pub fn on<E: Clone + 'static>(self) -> Transition<'a, W, S, D, Carrying<E>> {
        let mut transition = self.by(Trigger::Event(TypeId::of::<E>()));
        transition.drawn.channel = Some(Bus::channel_of::<E>);
        transition.drawn.caption.event = std::any::type_name::<E>();
        transition
    }

    /// Fires on any raised event, and on any message of a type that this chart has an [`on`](Self::on) for.
    pub fn on_any(self) -> Transition<'a, W, S, D, Plain> {
        self.by(Trigger::AnyEvent)
    }

    /// Fires when `condition` holds. The machine looks after each transition and then once a tick, so
    /// it is busy while such a state is active.
    pub fn when(self, condition: impl Fn(&W, &D) -> bool + 'static) -> Transition<'a, W, S, D, Plain> {
        self.always().when(condition)
    }

    /// Fires as soon as the state is active: the last arm of a choice.
    pub fn always(self) -> Transition<'a, W, S, D, Plain> {
        self.by(Trigger::Condition)
    }

    /// Fires once, at the instant when the state has been active for `delay`.
    pub fn after(self, delay: Duration) -> Transition<'a, W, S, D, Plain> {
        let mut transition = self.timed(Delay::Nanos(nanos(delay)));
        transition.drawn.caption.delay = Some(delay);
        transition
    }

    /// As [`after`](Self::after), with a delay that is chosen after each entry, perhaps at random.
    pub fn after_with(self, delay: impl Fn(&mut W, &mut D) -> Duration + 'static) -> Transition<'a, W, S, D, Plain> {
        self.timed(Delay::Chosen(Box::new(delay)))
    }

    fn timed(self, delay: Delay<W, D>) -> Transition<'a, W, S, D, Plain> {
        let mut transition = self.by(Trigger::Timer(0));
        transition.drawn.delay = Some(delay);
        transition
    }

    /// Fires when the state's own act is done, or a final state directly inside it is complete.
    pub fn on_done(self) -> Transition<'a, W, S, D, Plain> {
        self.by(Trigger::Done)
    }

    /// Fires when the act of this state, or of one inside it, fails. Without one, the machine fails.
    pub fn on_failure(self) -> Transition<'a, W, S, D, Carrying<Error>> {
        self.by(Trigger::Failure)
    }
}

/// A transition that has a trigger. It is added to the chart when it is given its target.
///
/// Taking it leaves the active states from the innermost out, runs its action, and enters the new
/// states from the outermost in. States that hold both its source and its target stay active.
#[must_use = "a transition is added only by `to`, `to_inner`, `to_history`, `to_deep_history` or `stay`"]
pub struct Transition<'a, W: 'static, S, D, T> {
    chart: &'a mut Chart<W, S, D>,
    drawn: Drawn<W, S, D>,
    carries: PhantomData<T>,
}

impl<W, S: std::fmt::Debug, D, T> std::fmt::Debug for Transition<'_, W, S, D, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Transition").field("source", &self.drawn.source).finish_non_exhaustive()
    }
}

impl<W, S, D: 'static> Transition<'_, W, S, D, Plain> {
    /// Adds a guard, which must hold for the transition to fire.
    pub fn when(self, guard: impl Fn(&W, &D) -> bool + 'static) -> Self {
        self.guarded(Box::new(move |world, data, _| guard(world, data)))
    }

    /// Adds an action, which comes between the exits and the entries.
    pub fn action(self, action: impl Fn(&mut W, &mut Agent<'_, '_, W, D>) + 'static) -> Self {
        self.with_effect(Box::new(move |world, agent, _| action(world, agent)))
    }
}

impl<W, S, D: 'static, E: Clone + 'static> Transition<'_, W, S, D, Carrying<E>> {
    /// Adds a guard, which must hold for the transition to fire.
    pub fn when(self, guard: impl Fn(&W, &D, &E) -> bool + 'static) -> Self {
        self.guarded(Box::new(move |world, data, event| guard(world, data, typed(Some(event)))))
    }

    /// Adds an action, which comes between the exits and the entries.
    pub fn action(self, action: impl Fn(&mut W, &mut Agent<'_, '_, W, D>, &E) + 'static) -> Self {
        self.with_effect(Box::new(move |world, agent, carried| match carried {
            Some(_) => action(world, agent, typed(carried)),
            None => {
                // The action borrows the context, and with it the bus.
                let message = typed::<E>(agent.cx.rt.current_message()).clone();
                action(world, agent, &message);
            }
        }))
    }
}

#[inline]
fn typed<E: 'static>(event: Option<&dyn Any>) -> &E {
    event.and_then(<dyn Any>::downcast_ref).expect("a transition is chosen by the type of its event")
}

impl<W, S, D: 'static, T> Transition<'_, W, S, D, T> {
    fn guarded(mut self, guard: Guard<W, D>) -> Self {
        self.drawn.rule.guard = Some(match self.drawn.rule.guard.take() {
            Some(first) => Box::new(move |world, data, event| first(world, data, event) && guard(world, data, event)),
            None => guard,
        });
        self
    }

    fn with_effect(mut self, effect: Effect<W, D>) -> Self {
        self.drawn.rule.effect = Some(match self.drawn.rule.effect.take() {
            Some(first) => Box::new(move |world, agent, event| {
                first(world, agent, event);
                effect(world, agent, event);
            }),
            None => effect,
        });
        self
    }

    /// Says in the machine's [diagram](super::Machine::diagram) when the transition fires, as a closure cannot.
    pub fn label(mut self, text: impl AsRef<str>) -> Self {
        self.drawn.caption.label = Some(Name::new(text));
        self
    }

    fn add(mut self, target: Option<(S, Way)>) {
        self.drawn.rule.target = target;
        self.chart.transitions.push(self.drawn);
    }

    /// Leaves the source and enters `target`. A state that goes to itself is left and entered afresh.
    pub fn to(self, target: S) {
        self.add(Some((target, Way::Plain)));
    }

    /// Enters `target`, which is inside the source, without leaving the source.
    pub fn to_inner(self, target: S) {
        self.add(Some((target, Way::Inner)));
    }

    /// Enters `target` and the child of it that was active when it was last left. Below that child,
    /// initial states apply.
    pub fn to_history(self, target: S) {
        self.add(Some((target, Way::Shallow)));
    }

    /// Enters `target` and all the states inside it that were active when it was last left.
    pub fn to_deep_history(self, target: S) {
        self.add(Some((target, Way::Deep)));
    }

    /// Only runs the action. Nothing is left or entered, and acts and delays run on.
    pub fn stay(self) {
        self.add(None);
    }
}
