//! The bridge to async: futures as acts, and `async` blocks as scripts.

mod desk;
mod host;
mod leaf;
mod script;
mod waking;

pub use host::Host;
pub use leaf::{FutureAct, future, try_future};
pub use script::{Script, script};
