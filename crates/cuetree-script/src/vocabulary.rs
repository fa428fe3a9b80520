//! What a game offers to its scripts.

use std::hash::BuildHasher;

use cuetree::save::Catalog;
use cuetree::{Act, BoxError, Name};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A game's verbs, conditions and cleanups, and what they do.
///
/// Each of the three is an enum that derives `Deserialize`, with serde's default tagging, or else
/// [`Never`]. The value itself is whatever one running copy of a script needs: the assets, say, or
/// the actor that it moves. Each condition and cleanup keeps a clone of it.
pub trait Vocabulary: Clone + 'static {
    /// The world that scripts run in.
    type World: 'static;
    /// The steps that a script may use beside the built-in ones.
    type Verb: DeserializeOwned + 'static;
    /// What `If`, `While`, `Guard` and `WaitUntil` may ask.
    type Condition: DeserializeOwned + 'static;
    /// What `Finally` may do. Unlike a verb, a cleanup can neither take time nor fail.
    type Cleanup: DeserializeOwned + 'static;
    /// What a verb becomes: `BoxAct<World>`, or an enum of acts to save an allocation for each.
    type Act: Act<Self::World>;

    /// Builds a verb's act, before the script starts. An error refuses the script, at the verb's line.
    fn act(&self, verb: &Self::Verb) -> Result<Self::Act, BoxError>;

    /// Whether `condition` holds now.
    fn holds(&self, condition: &Self::Condition, world: &Self::World) -> bool;

    /// Does `cleanup`.
    fn clean_up(&self, cleanup: &Self::Cleanup, world: &mut Self::World);
}

/// The conditions or the cleanups of a [`Vocabulary`] that has none.
#[derive(Clone, Copy, Debug, Deserialize)]
pub enum Never {}

/// The message that `Signal("name")` posts and that `WaitSignal("name")` waits for.
///
/// The game posts it, and waits for it, like any other: `scheduler.post(Signal::new("lever"))`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Signal(pub(crate) Name);

impl Signal {
    /// The signal with this name.
    pub fn new(name: impl AsRef<str>) -> Self {
        Self(Name::new(name))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0
    }

    /// What waits are listed by.
    pub(crate) fn key(&self) -> u64 {
        foldhash::fast::FixedState::default().hash_one(self)
    }

    /// Lets a save hold signals that are not delivered yet, or that a pause has kept.
    pub fn register<W>(catalog: &mut Catalog<W>) -> &mut Catalog<W> {
        catalog.message::<Self>("cuetree_script::Signal")
    }
}
