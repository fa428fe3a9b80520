//! Why a chart cannot be built.

use std::fmt;

use super::definition::StateId;
use crate::id::Name;

/// What is wrong with a [`Chart`](super::Chart). States are named as `Debug` prints them.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChartError {
    /// No state was declared.
    Empty,
    /// More than 65,535 states were declared.
    TooManyStates,
    /// This state was declared twice.
    Duplicate(Name),
    /// A state was used and never declared.
    Unknown {
        /// The state.
        state: Name,
        /// Where it was used, such as "the parent of `Walk`".
        used_as: String,
    },
    /// Each of these states is inside the next, and the last is inside the first.
    NestingCycle(Vec<Name>),
    /// An initial state, a history default or the target of `to_inner` is outside the state that it is for.
    NotInside {
        /// The state that should be inside.
        state: Name,
        /// The state that should hold it.
        outer: Name,
    },
    /// A transition goes to the history of this state, which holds no others.
    NoHistory(Name),
    /// This final state holds other states, or has transitions.
    FinalGoesOn(Name),
    /// This state has an `on_done` transition, but neither an act nor a final state directly inside it.
    NeverDone(Name),
    /// `to_inner` to this state was used with `from_any`, which has no source to stay in.
    InnerFromAny(Name),
}

impl fmt::Display for ChartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("the chart has no states; declare one with `state`"),
            Self::TooManyStates => write!(f, "the chart has more than {} states", StateId::MAX),
            Self::Duplicate(state) => write!(f, "state `{state}` is declared twice"),
            Self::Unknown { state, used_as } => write!(f, "state `{state}` is {used_as}, but is not declared"),
            Self::NestingCycle(states) => {
                let ring: Vec<_> = states.iter().chain(states.first()).map(|state| format!("`{state}`")).collect();
                write!(f, "a state is inside itself: {}", ring.join(" is inside "))
            }
            Self::NotInside { state, outer } => write!(f, "state `{state}` must be inside `{outer}`, but is not"),
            Self::NoHistory(state) => write!(f, "state `{state}` holds no states, so it has no history; use `to`"),
            Self::FinalGoesOn(state) => write!(f, "final state `{state}` cannot hold states or have transitions"),
            Self::NeverDone(state) => {
                write!(f, "state `{state}` has an `on_done` transition, but no act and no final state inside it")
            }
            Self::InnerFromAny(state) => {
                write!(f, "`to_inner({state})` needs a source state; with `from_any`, use `to`")
            }
        }
    }
}

impl fmt::Debug for ChartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ChartError {}
