//! Why a graph has no plan.

use std::fmt;

/// A message lists at most this many names of one kind. The error's fields have them all.
const LISTED: usize = 20;

/// Why a graph has no plan. A node that has no name is called `#` and its index.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlanError {
    /// Two nodes have this name.
    Duplicate {
        /// The first name that was added twice.
        name: String,
    },
    /// A node is to run after one that was never added.
    UnknownDependency {
        /// The node that asked.
        wanted_by: String,
        /// What it asked for.
        dependency: String,
    },
    /// Some nodes wait for one another.
    Cycle {
        /// One real cycle: each node runs after the next, and the last after the first.
        cycle: Vec<String>,
        /// Every other node that can never start, in the order added.
        stuck: Vec<String>,
    },
}

fn list(names: &[String], separator: &str) -> String {
    let mut shown: Vec<_> = names.iter().take(LISTED).map(|name| format!("`{name}`")).collect();
    if names.len() > LISTED {
        shown.push(format!("{} more", names.len() - LISTED));
    }
    shown.join(separator)
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Duplicate { name } => write!(f, "two nodes are named `{name}`; rename one"),
            Self::UnknownDependency { wanted_by, dependency } => {
                write!(f, "`{wanted_by}` runs after `{dependency}`, which is not in the graph")
            }
            Self::Cycle { cycle, stuck } => {
                let first = list(&cycle[..cycle.len().min(1)], "");
                write!(f, "dependency cycle: {} after {first}", list(cycle, " after "))?;
                match stuck.is_empty() {
                    true => Ok(()),
                    false => write!(f, "; also stuck: {}", list(stuck, ", ")),
                }
            }
        }
    }
}

impl std::error::Error for PlanError {}
