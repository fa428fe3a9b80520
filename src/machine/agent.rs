//! What an action can reach besides the world.

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;
use std::rc::Rc;

use super::definition::StateId;
use crate::act::{BoxAct, Crew, Cx};

/// The agent whose machine is calling an action.
///
/// ```
/// use cuetree::prelude::*;
///
/// #[derive(Clone)]
/// struct Rung;
///
/// let mut chart = Chart::<Vec<Duration>, &str, u32>::new();
/// chart.state("bell").on_entry(|_, me| me.raise(Rung));
/// chart.from("bell").on::<Rung>().action(|rings, me, _| rings.push(me.cx.now() * *me.data)).stay();
///
/// let (mut scheduler, mut rings) = (Scheduler::new(), Vec::new());
/// scheduler.spawn(chart.build()?.start(3));
/// scheduler.tick(&mut rings, Duration::ZERO)?;
/// assert_eq!(rings, [Duration::ZERO]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Agent<'a, 'b, W: 'static, D = ()> {
    /// What the machine was [started](super::Machine::start) with.
    pub data: &'a mut D,
    /// To post, spawn, cancel, or read the clock. Requests are served when the transition is complete.
    pub cx: &'a mut Cx<'b, W>,
    pub(super) extras: &'a mut Option<Box<Extras<W, D>>>,
}

impl<W, D> Agent<'_, '_, W, D> {
    /// Queues an event for this machine alone. Raised events are handled in order at this instant,
    /// each after the conditions, and all before any act starts or any message is heard.
    pub fn raise<E: Clone + 'static>(&mut self, event: E) {
        self.extras.get_or_insert_default().signals.push_back(Signal::Raised(Rc::new(event)));
    }
}

impl<W, D: fmt::Debug> fmt::Debug for Agent<'_, '_, W, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent").field("data", &self.data).field("cx", &self.cx).finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub(super) enum Signal {
    Raised(Rc<dyn Any>),
    /// This nested final state is complete, so its parent is done.
    Completed(StateId),
}

/// The part of an agent's state that a machine without acts, history or raised events does without.
pub(super) struct Extras<W: 'static, D> {
    pub(super) signals: VecDeque<Signal>,
    /// For each state that has a history, the innermost state that it was left in, or the root.
    pub(super) history: Vec<StateId>,
    /// The acts of the active states, outermost first.
    pub(super) crew: Crew<BoxAct<W>>,
    /// The states whose acts have ended without ever suspending, since the machine last came to rest.
    pub(super) hasty: Vec<StateId>,
    /// For a save: the data that the act in each seat was built from, if it reads any.
    pub(super) seeds: Vec<Option<D>>,
}

impl<W, D> Extras<W, D> {
    pub(super) fn set_seed(&mut self, seat: usize, data: D) {
        self.seeds.resize_with(self.seeds.len().max(seat + 1), || None);
        self.seeds[seat] = Some(data);
    }
}

impl<W, D> Default for Extras<W, D> {
    fn default() -> Self {
        Self {
            signals: VecDeque::new(),
            history: Vec::new(),
            crew: Crew::default(),
            hasty: Vec::new(),
            seeds: Vec::new(),
        }
    }
}

impl<W, D: Clone> Clone for Extras<W, D> {
    fn clone(&self) -> Self {
        let Self { signals, history, crew, hasty, seeds } = self;
        Self {
            signals: signals.clone(),
            history: history.clone(),
            crew: crew.clone(),
            hasty: hasty.clone(),
            seeds: seeds.clone(),
        }
    }
}
