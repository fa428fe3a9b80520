//! The built-in acts that run other acts.

mod branch;
mod loops;
mod para;
mod seq;
mod then;

pub use branch::{Arms, if_else, select};
pub use loops::{forever, repeat, repeat_while, retry, retry_forever};
pub use para::{Para, Race, Timeline, para, race, stagger, timeline};
pub use seq::{Seq, seq};
pub use then::with;
pub(crate) use then::{Source, or_else, then};
