//! The runtime's state as the plain records of a save file.
//!
//! These types, and those that they hold, are the format: see `docs/save-format.md`. Add variants
//! only at the end, and raise the version for any other change.
//!
//! A task is loaded as if it were paused, and then put on the timeline as a resumed one is.

#![cfg_attr(not(feature = "serde"), allow(dead_code, unused_imports, reason = "only a save file needs these"))]

mod codecs;
mod messages;
mod tasks;
#[cfg(feature = "serde")]
pub(crate) mod text;
mod waits;

pub(crate) use codecs::{Carrier, Codec, Codecs, Rewatch};
pub(crate) use messages::Messages;
pub(crate) use tasks::{Common, TaskRecord};
pub(crate) use waits::{Arrivals, Listener, Tip, WaitRecord};

use crate::id::Name;

/// Derives what every record has.
macro_rules! record {
    ($($item:item)*) => {$(
        #[derive(Clone)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        $item
    )*};
}
pub(crate) use record;

record! {
    /// A user's value: the name that its type is registered under, and its text in RON.
    pub(crate) struct Value(pub(crate) Name, pub(crate) String);
}

/// Why something cannot be saved or loaded.
#[derive(Clone, Debug)]
pub(crate) enum Trouble {
    /// It cannot be saved or copied. The text gives the fix.
    Refused(String),
    /// The same, because this resource is pending.
    Pending(Name),
    /// The place that was saved is not to be found.
    Lost(String),
    /// Loading needs the value of this resource.
    NotReady(Name),
    /// The save does not fit this program, whatever its scripts look like.
    Unfit(String),
    /// No program could have written the save.
    Damaged(&'static str),
}
