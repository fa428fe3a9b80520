//! The built-in acts that have no children.

mod call;
mod event;
mod join;
mod load;
mod unique;
mod wait;

pub use call::{Call, CallCx, TryCall, call, call_cx, checkpoint, emit, nothing, try_call};
pub use event::{WaitEvent, each_event, each_event_cx, wait_event, wait_event_if};
pub use join::{Join, join};
pub use load::{Load, WaitFor, load, wait_for};
pub use unique::{Leaf, unique};
pub use wait::{Wait, WaitTicks, until, wait, wait_ticks};

/// `Debug` for a type whose fields are closures.
macro_rules! opaque_debug {
    ($($name:ident<$($parameter:ident),*>),*) => {$(
        impl<$($parameter),*> std::fmt::Debug for $name<$($parameter),*> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}
pub(crate) use opaque_debug;
