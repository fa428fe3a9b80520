//! The bridge to async: futures as acts, and `async` blocks as scripts.

mod desk;
mod host;
mod leaf;
mod script;
mod waking;

pub use host::Host;
pub use leaf::{FutureAct, future, try_future};
pub use script::{ScriptAct, script};

use crate::act::persist::note_loss;
use crate::act::{Persist, Persisted};
use crate::runtime::records::Trouble;

/// For a `clone` that leaves a future out, if `is_there`.
#[inline]
fn note_future(is_there: bool) {
    let why = "async code cannot be copied; write it as acts, or run it on a scheduler that is not rolled back";
    note_loss(|| is_there.then(|| Trouble::Refused(why.into())));
}

fn refuse_future(act: &impl Clone, place: &mut Persist<'_>) -> Persisted {
    place.step("async")?;
    place.audit(act)?;
    place.refuse("async code cannot be saved while it runs; write it as acts, or put it in a `.transient()` task")
}
