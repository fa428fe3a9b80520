//! Why a pipeline cannot be built, and why a frame failed.

use std::error::Error as StdError;
use std::fmt;

use super::raw::Misfit;
use crate::error::Error;
use crate::limits;
use crate::plan::PlanError;

/// Why a pipeline cannot be built. Types are given by their Rust names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuildError {
    /// A name is used twice, a node runs after an unknown one, or there is a cycle.
    Plan {
        /// What the planner found.
        error: PlanError,
        /// The name and the type of each system that has the duplicate name or is on the cycle.
        systems: Vec<(&'static str, &'static str)>,
    },
    /// A node is to run before one that was never added.
    UnknownSuccessor {
        /// The node that asked.
        wanted_by: String,
        /// What it asked for.
        successor: String,
    },
    /// A system's order names one that was never added.
    MissingSystem {
        /// The type that asked.
        wanted_by: &'static str,
        /// The type that it asked for.
        system: &'static str,
    },
    /// A node takes data that was never inserted.
    MissingData {
        /// The node.
        node: String,
        /// The type.
        data: &'static str,
    },
    /// Data of one type was inserted twice.
    DuplicateData {
        /// The type.
        data: &'static str,
    },
    /// Data was inserted as no shards at all.
    EmptyShards {
        /// The type.
        data: &'static str,
    },
    /// A node takes the same data twice, and writes it.
    Aliased {
        /// The node.
        node: String,
        /// The type.
        data: &'static str,
    },
    /// A node that is not sharded takes `&T` or `&mut T` of sharded data.
    NotSharded {
        /// The node.
        node: String,
        /// The type.
        data: &'static str,
    },
    /// A sharded node takes no sharded data and was given no count, or was given zero.
    NoShards {
        /// The node.
        node: String,
    },
    /// A node has more shards than [`limits::SHARDS`].
    TooManyShards {
        /// The node.
        node: String,
        /// Its number of shards.
        shards: usize,
    },
    /// A sharded node takes data with another number of shards than its own.
    ShardMismatch {
        /// The node.
        node: String,
        /// Its number of shards, as given or from an earlier parameter.
        shards: usize,
        /// The type.
        data: &'static str,
        /// The type's number of shards.
        data_shards: usize,
    },
}

impl BuildError {
    pub(super) fn misfit(node: &str, misfit: Misfit) -> Self {
        let node = node.to_owned();
        match misfit {
            Misfit::Missing(data) => Self::MissingData { node, data },
            Misfit::Sharded(data) => Self::NotSharded { node, data },
            Misfit::Aliased(data) => Self::Aliased { node, data },
            Misfit::Count(data, data_shards, shards) => Self::ShardMismatch { node, shards, data, data_shards },
        }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plan { error, systems } => {
                error.fmt(f)?;
                systems.iter().try_for_each(|(name, system)| write!(f, "; `{name}` is the system `{system}`"))
            }
            Self::UnknownSuccessor { wanted_by, successor } => {
                write!(f, "`{wanted_by}` runs before `{successor}`, which is not in the graph")
            }
            Self::MissingSystem { wanted_by, system } => {
                write!(f, "the order of `{wanted_by}` names `{system}`, which is not in the pipeline; add it")
            }
            Self::MissingData { node, data } => write!(f, "`{node}` takes `{data}`, which was never inserted"),
            Self::DuplicateData { data } => write!(f, "`{data}` was inserted twice; wrap one in a type of its own"),
            Self::EmptyShards { data } => write!(f, "`{data}` was inserted as zero shards; it needs at least one"),
            Self::Aliased { node, data } => write!(f, "`{node}` takes `{data}` twice and writes it; take it once"),
            Self::NotSharded { node, data } => write!(
                f,
                "`{node}` takes one shard of `{data}` but is not sharded; add it with `add_sharded`, or take \
                 `Shards` or `ShardsMut`"
            ),
            Self::NoShards { node } => {
                write!(f, "`{node}` has no shards; take `&T` or `&mut T` of sharded data, or give `shards` a count")
            }
            Self::TooManyShards { node, shards } => {
                write!(f, "`{node}` has {shards} shards, and the limit is {}; a few for each core do", limits::SHARDS)
            }
            Self::ShardMismatch { node, shards, data, data_shards } => {
                write!(f, "`{node}` has {shards} shards but `{data}` has {data_shards}; take it as `Shards`")
            }
        }
    }
}

impl StdError for BuildError {}

/// The nodes that failed in one frame, in plan order. Never empty.
#[derive(Clone)]
pub struct FrameError(pub(super) Vec<Error>);

impl FrameError {
    /// The failures. The path of each starts with its node's name.
    pub fn errors(&self) -> &[Error] {
        &self.0
    }

    /// What the pipeline's act fails with.
    pub(super) fn into_error(self) -> Error {
        match <[Error; 1]>::try_from(self.0) {
            Ok([only]) => only,
            Err(errors) => Self(errors).into(),
        }
    }
}

impl fmt::Display for FrameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.errors() {
            [only] => only.fmt(f),
            errors => {
                write!(f, "{} nodes failed", errors.len())?;
                errors.iter().try_for_each(|error| write!(f, "; {error}"))
            }
        }
    }
}

impl fmt::Debug for FrameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl StdError for FrameError {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self.0[0].cause())
    }
}
