//! State machines with nested states, in the order that SCXML gives them.
//!
//! Declare the states and transitions in a [`Chart`], which has an example, and build that into a [`Machine`].

// A chart is checked and numbered into a `Definition`, which all agents share. Each agent's
// `Run` holds only numbers: its state, its deadlines and its history.

mod agent;
mod build;
mod chart;
mod definition;
mod error;
mod picture;
mod run;
mod transit;
mod transition;

pub use agent::Agent;
pub use chart::{Chart, StateBuilder};
pub use error::ChartError;
pub use run::Machine;
pub use transition::{Carrying, Plain, Transition, TransitionFrom};
