//! Declaring a machine's states.

use std::fmt::{self, Debug};
use std::hash::Hash;

use super::definition::{ChannelOf, Conduct, Delay, Observer, Rule};
use super::picture::Caption;
use super::{Agent, ChartError, Machine, TransitionFrom};
use crate::act::{Act, BoxAct};

/// The states and transitions of a machine for the world `W`.
///
/// States are values of `S`, usually an enum. `D` is the data that each agent has for itself, such as
/// its index in the world. States and transitions may be declared in any order; among the transitions
/// of one state, the first declared wins.
///
/// ```
/// use cuetree::prelude::*;
///
/// #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
/// enum Door { Shut, Open }
///
/// #[derive(Clone)]
/// struct Push;
///
/// let mut chart = Chart::<[Door; 2], Door, usize>::new();
/// chart.state(Door::Shut);
/// chart.state(Door::Open);
/// chart.from(Door::Shut).on::<Push>().to(Door::Open);
/// chart.from(Door::Open).after(Duration::from_secs(3)).to(Door::Shut);
/// chart.on_change(|doors, me, state| doors[*me.data] = state);
/// let door = chart.build()?;
///
/// let (mut scheduler, mut doors) = (Scheduler::new(), [Door::Shut; 2]);
/// let tasks = [0, 1].map(|index| scheduler.spawn(door.start(index)));
/// scheduler.post_to(tasks[1], Push);
/// scheduler.tick(&mut doors, Duration::from_secs(1))?;
/// assert_eq!(doors, [Door::Shut, Door::Open]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a chart does nothing until it is built and started"]
pub struct Chart<W: 'static, S, D = ()> {
    pub(super) states: Vec<Declared<W, S, D>>,
    pub(super) transitions: Vec<Drawn<W, S, D>>,
    pub(super) initial: Option<S>,
    pub(super) observers: Vec<Observer<W, D, S>>,
}

pub(super) struct Declared<W: 'static, S, D> {
    pub(super) state: S,
    pub(super) parent: Option<S>,
    pub(super) initial: Option<S>,
    pub(super) history_default: Option<S>,
    pub(super) conduct: Conduct<W, D>,
}

pub(super) struct Drawn<W: 'static, S, D> {
    /// `None` is any state.
    pub(super) source: Option<S>,
    pub(super) rule: Rule<W, D, S>,
    pub(super) delay: Option<Delay<W, D>>,
    pub(super) channel: Option<ChannelOf>,
    pub(super) caption: Caption,
}

impl<W, S: Copy + Eq + Hash + Debug + 'static, D: Clone + 'static> Chart<W, S, D> {
    /// A chart with no states.
    pub fn new() -> Self {
        Self { states: Vec::new(), transitions: Vec::new(), initial: None, observers: Vec::new() }
    }

    /// Declares a state.
    pub fn state(&mut self, state: S) -> StateBuilder<'_, W, S, D> {
        let declared =
            Declared { state, parent: None, initial: None, history_default: None, conduct: Conduct::default() };
        StateBuilder(self.states.push_mut(declared))
    }

    /// Sets the state to start in, at any depth. The default is the first top-level state.
    pub fn initial(&mut self, state: S) {
        self.initial = Some(state);
    }

    /// Begins a transition that can fire while `state`, or a state inside it, is active.
    pub fn from(&mut self, state: S) -> TransitionFrom<'_, W, S, D> {
        TransitionFrom { chart: self, source: Some(state) }
    }

    /// Begins a transition from whichever state is active, which every state's own transitions beat.
    ///
    /// One on a condition does not fire while its target is active. As long as that condition holds,
    /// later ones do not take the machine out of the target either, except to end it. A delay counts
    /// from the machine's start, and `on_done` is for every state.
    pub fn from_any(&mut self) -> TransitionFrom<'_, W, S, D> {
        TransitionFrom { chart: self, source: None }
    }

    /// Calls `observer` with the innermost active state, at the start and after each transition that
    /// has a target. This is how the world learns what state an agent is in.
    pub fn on_change(&mut self, observer: impl Fn(&mut W, &mut Agent<'_, '_, W, D>, S) + 'static) {
        self.observers.push(Box::new(observer));
    }

    /// Checks the chart, and makes the machine that agents share.
    ///
    /// # Errors
    ///
    /// The first fault found, with the names of the states in it.
    pub fn build(self) -> Result<Machine<W, D>, ChartError> {
        super::build::define(self).map(Machine::new)
    }
}

impl<W, S: Copy + Eq + Hash + Debug + 'static, D: Clone + 'static> Default for Chart<W, S, D> {
    fn default() -> Self {
        Self::new()
    }
}

impl<W, S: Debug, D> Debug for Chart<W, S, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let states: Vec<_> = self.states.iter().map(|declared| &declared.state).collect();
        f.debug_struct("Chart").field("states", &states).field("transitions", &self.transitions.len()).finish()
    }
}

/// A state that has just been declared. See [`Chart::state`].
pub struct StateBuilder<'a, W: 'static, S, D>(&'a mut Declared<W, S, D>);

impl<W, S: Debug, D> Debug for StateBuilder<'_, W, S, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StateBuilder").field(&self.0.state).finish()
    }
}

impl<W, S, D> StateBuilder<'_, W, S, D> {
    /// Nests the state in `parent`, which is active whenever this one is.
    pub fn inside(self, parent: S) -> Self {
        self.0.parent = Some(parent);
        self
    }

    /// Sets the state, at any depth inside this one, that entering it leads to. The default is its first child.
    pub fn initial(self, state: S) -> Self {
        self.0.initial = Some(state);
        self
    }

    /// Sets where a transition to this state's history leads while there is none. The default is its initial state.
    pub fn history_default(self, state: S) -> Self {
        self.0.history_default = Some(state);
        self
    }

    /// Adds an action for each time the state is entered.
    pub fn on_entry(self, action: impl Fn(&mut W, &mut Agent<'_, '_, W, D>) + 'static) -> Self {
        self.0.conduct.entry.push(Box::new(action));
        self
    }

    /// Adds an action for each time the state is left, also when the machine ends, fails or is cancelled.
    /// It comes after the state's act has been cancelled.
    pub fn on_exit(self, action: impl Fn(&mut W, &mut Agent<'_, '_, W, D>) + 'static) -> Self {
        self.0.conduct.exit.push(Box::new(action));
        self
    }

    /// Sets the act of which a fresh copy runs while the state is active.
    ///
    /// It starts once the machine has no more transitions to take at that instant, so not in a state that
    /// is only passed through. If it is done and no transition fires, the state stays active.
    pub fn run(self, act: impl Act<W>) -> Self {
        let state = self.run_with(move |_| act.clone());
        state.0.conduct.reads_data = false;
        state
    }

    /// As [`run`](Self::run), with an act that is built from the agent's data each time. A
    /// [`future`](crate::future()) needs this form, because it cannot be copied.
    pub fn run_with<A: Act<W>>(self, build: impl Fn(&D) -> A + 'static) -> Self {
        self.0.conduct.act = Some(Box::new(move |data| BoxAct::new(build(data))));
        self.0.conduct.reads_data = true;
        self
    }

    /// Makes the state final. It is complete when its act is done, or at once if it has none.
    ///
    /// At the top level, no transition leaves it and the machine is then done. Inside another state,
    /// that state is then done, which fires its [`on_done`](TransitionFrom::on_done).
    pub fn final_state(self) -> Self {
        self.0.conduct.is_final = true;
        self
    }
}
