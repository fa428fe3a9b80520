//! Two players and one chest. Only one of them may get the sword.
//!
//! `RUSTFLAGS="--cfg loom" cargo test --release` runs the models in `tests/`.

#[cfg(not(loom))]
use std::sync::atomic::{AtomicBool, Ordering};

use cuetree::pipeline::{NodeCx, Pool};
use cuetree::prelude::*;
#[cfg(loom)]
use loom::sync::atomic::{AtomicBool, Ordering};

/// The game's own `Sync` world. The plan knows nothing of what nodes do with it.
#[derive(Default)]
pub struct Chest {
    is_open: AtomicBool,
}

impl Chest {
    /// The planted race: both players can look before either opens.
    pub fn look_then_open(&self) -> bool {
        let was_open = self.is_open.load(Ordering::Acquire);
        self.is_open.store(true, Ordering::Release);
        !was_open
    }

    /// The fix: one step.
    pub fn open(&self) -> bool {
        !self.is_open.swap(true, Ordering::AcqRel)
    }
}

/// A player got the sword.
#[derive(Clone)]
pub struct Looted;

/// A frame in which both players try the chest.
pub fn looting(open: fn(&Chest) -> bool) -> Pipeline<Chest> {
    let mut builder = Pipeline::builder();
    let loot = move |cx: NodeCx<Chest>| {
        if open(cx.world()) {
            cx.post(Looted);
        }
    };
    builder.add_sharded("loot", loot).shards(2);
    builder.build_on(&Pool::new(2)).expect("one node always has a plan")
}
