//! A checked chart: numbered states in a tree, each with its transitions.

use std::any::{Any, TypeId};
use std::ops::Index;
use std::time::Duration;

use super::Agent;
use super::picture::Caption;
use crate::act::BoxAct;
use crate::bus::Bus;
use crate::id::Name;

/// A state's place in the order of declaration, counted from one.
pub(super) type StateId = u16;
/// Holds the top-level states, and the transitions from any state. It is never entered or left.
pub(super) const ROOT: StateId = 0;

pub(super) type Action<W, D> = Box<dyn Fn(&mut W, &mut Agent<'_, '_, W, D>)>;
/// Gets what the trigger carries, or `None` for the message that is being delivered.
pub(super) type Effect<W, D> = Box<dyn Fn(&mut W, &mut Agent<'_, '_, W, D>, Option<&dyn Any>)>;
pub(super) type Guard<W, D> = Box<dyn Fn(&W, &D, &dyn Any) -> bool>;
pub(super) type Activity<W, D> = Box<dyn Fn(&D) -> BoxAct<W>>;
pub(super) type Choose<W, D> = Box<dyn Fn(&mut W, &mut D) -> Duration>;
pub(super) type Observer<W, D, S> = Box<dyn Fn(&mut W, &mut Agent<'_, '_, W, D>, S)>;
pub(super) type ChannelOf = fn(&mut Bus) -> u32;

pub(super) enum Delay<W, D> {
    Nanos(u64),
    Chosen(Choose<W, D>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trigger {
    /// None: it is taken whenever its guard holds.
    Condition,
    Event(TypeId),
    AnyEvent,
    /// The end of its state's delay with this index.
    Timer(usize),
    Done,
    Failure,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Plain,
    /// The source is not left.
    Inner,
    Shallow,
    Deep,
}

pub(super) struct Rule<W: 'static, D, S = StateId> {
    pub(super) trigger: Trigger,
    pub(super) guard: Option<Guard<W, D>>,
    pub(super) effect: Option<Effect<W, D>>,
    /// `None` leaves and enters nothing.
    pub(super) target: Option<(S, Way)>,
}

/// What the user gave a state to do.
pub(super) struct Conduct<W: 'static, D> {
    pub(super) entry: Vec<Action<W, D>>,
    pub(super) exit: Vec<Action<W, D>>,
    pub(super) act: Option<Activity<W, D>>,
    /// The act is built from the agent's data.
    pub(super) reads_data: bool,
    pub(super) is_final: bool,
}

impl<W, D> Default for Conduct<W, D> {
    fn default() -> Self {
        Self { entry: Vec::new(), exit: Vec::new(), act: None, reads_data: false, is_final: false }
    }
}

pub(super) struct Node<W: 'static, D> {
    pub(super) name: Name,
    pub(super) parent: StateId,
    pub(super) depth: u16,
    /// A state at any depth inside it. `None` if it holds none.
    pub(super) initial: Option<StateId>,
    pub(super) history_default: Option<StateId>,
    /// Its index in an agent's history, if a transition goes to that.
    pub(super) history: Option<u16>,
    /// How many states around it have acts.
    pub(super) seat: u16,
    /// How many delays the states around it have.
    pub(super) first_timer: usize,
    /// It, or a state around it, has a transition on a condition.
    pub(super) has_conditions: bool,
    pub(super) conduct: Conduct<W, D>,
    pub(super) delays: Vec<Delay<W, D>>,
    pub(super) rules: Vec<Rule<W, D>>,
    /// One for each rule.
    pub(super) captions: Vec<Caption>,
}

impl<W, D> Node<W, D> {
    pub(super) fn new(name: Name, conduct: Conduct<W, D>) -> Self {
        Self {
            name,
            parent: ROOT,
            depth: 0,
            initial: None,
            history_default: None,
            history: None,
            seat: 0,
            first_timer: 0,
            has_conditions: false,
            conduct,
            delays: Vec::new(),
            rules: Vec::new(),
            captions: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn ends_machine(&self) -> bool {
        self.conduct.is_final && self.parent == ROOT
    }
}

pub(super) struct Definition<W: 'static, D> {
    pub(super) nodes: Vec<Node<W, D>>,
    /// One for each type of event that a transition names.
    pub(super) channels: Vec<ChannelOf>,
    pub(super) observers: Vec<Observer<W, D, StateId>>,
    pub(super) histories: u16,
    pub(super) has_timers: bool,
    pub(super) has_acts: bool,
}

impl<W, D> Index<StateId> for Definition<W, D> {
    type Output = Node<W, D>;

    #[inline]
    fn index(&self, state: StateId) -> &Node<W, D> {
        &self.nodes[usize::from(state)]
    }
}

impl<W, D> Definition<W, D> {
    /// `state` and those around it, innermost first, up to and without `outer`, which must be among them.
    #[inline]
    pub(super) fn up_to(&self, state: StateId, outer: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&state| Some(self[state].parent)).take_while(move |&state| state != outer)
    }

    /// The innermost state that is or holds both.
    #[inline]
    pub(super) fn common(&self, mut a: StateId, mut b: StateId) -> StateId {
        while a != b {
            let deeper = if self[a].depth >= self[b].depth { &mut a } else { &mut b };
            *deeper = self[*deeper].parent;
        }
        a
    }

    /// Whether `inner` is `outer`, or inside it.
    pub(super) fn is_within(&self, inner: StateId, outer: StateId) -> bool {
        self.common(inner, outer) == outer
    }

    /// The innermost state that entering `state` leads to.
    #[inline]
    pub(super) fn descend(&self, mut state: StateId) -> StateId {
        while let Some(initial) = self[state].initial {
            state = initial;
        }
        state
    }
}
