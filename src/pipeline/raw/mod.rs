//! The crate's only `unsafe` code: plain references to shared data, and lending to lasting threads.
//!
//! Safe code outside keeps part of the argument, and must be changed with the same care: `conflicts`
//! and `layout` keep point 1, and `queues` point 3. Row 13 of the benchmarks has the gain over locks.
//!
//! # Safety argument
//!
//! 1. **Conflicting nodes have a path between them.** A node reaches a datum only through a handle
//!    that [`Binder`] gave it, and `Binder` records a [`Claim`] for every handle. A node whose own
//!    claims conflict is refused. `conflicts::order` joins every other conflicting pair by a path.
//! 2. **A node happens after all that it has a path from.** On one thread, nodes run in plan order.
//!    On several, a node becomes ready only by the last decrement of its counter, which acquires
//!    every earlier one, and it changes threads only through a deque, which releases on push and
//!    acquires on steal. Nodes that fail or sit out pass through the counters like any other.
//! 3. **A node runs once in a frame.** Its counter reaches zero once, and a deque gives each entry
//!    to one taker. So its closure, too, is borrowed by one thread at a time.
//! 4. **References do not outlive the call.** Closures and systems must accept every lifetime.
//! 5. **A frame is over when it returns.** A worker reads the lent job only after it has taken a
//!    node, and reports its nodes as done only after it has left the job. The caller stays until
//!    all are reported, and cannot unwind before that: user code is caught, and anything else
//!    aborts. A frame takes `&mut Engine`, so between frames the borrow checker guards the data.
//! 6. **Threads see only what may cross.** Data and closures are `Send`; the world, and data that
//!    is read through `&T`, are `Sync`.
//!
//! Under loom every [`Guarded`](cell::Guarded) is a checked cell, so the models test 1, 2, 3 and 5.
#![allow(unsafe_code)]

mod cell;
mod crew;
mod data;
mod engine;
mod param;

pub(super) use crew::Seat;
pub(super) use data::{Binder, Claim, Data, Misfit};
pub use data::{Shards, ShardsMut};
pub(super) use engine::{Engine, Shape};
pub(super) use param::{Body, bind};
pub use param::{Param, Work};
