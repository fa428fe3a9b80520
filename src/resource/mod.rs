//! Values that arrive later, from any thread.
//!
//! A resource has a result, written once, and a locked list of the schedulers and futures that watch
//! it. Each scheduler has a locked mailbox of the watches whose resources have settled.
//!
//! - Settling writes the result, then takes the list under its lock, then posts to each mailbox.
//! - Watching takes that lock, and adds itself only if it then finds no result.
//!
//! Whichever takes the lock second sees what the first did, so no wake-up is lost. A watch that is
//! no longer on the list has a letter on its way, and stays alive until a tick reads that letter.

mod bell;
mod handle;
mod loader;
mod settled;
mod watch;

pub(crate) use bell::Bell;
pub use handle::{Resolver, ResourceHandle, ResourceSettled, ResourceState};
pub use loader::Loading;
pub(crate) use loader::{Loaders, Ticket, panic_message};
pub use settled::{Settled, SettledClone};
pub(crate) use watch::Watches;
