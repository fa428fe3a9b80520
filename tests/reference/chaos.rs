//! What must hold for any program, also with skips, panics, take-overs and buckets in it.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cuetree::prelude::*;

use crate::program::{Entry, Generator, Kinds, Order, Spec};
use crate::real::{BEGUN, CLEANUP, Planned, Real};
use crate::seeds;

pub fn surviving(seed: u64, code: impl FnOnce()) {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(code)) {
        assert!(panic.is::<Planned>(), "seed {seed}: the scheduler panicked by itself");
    }
}

#[test]
fn every_act_that_started_is_cleaned_up_once_and_nothing_stays_held() {
    for seed in seeds(1_000) {
        let mut real = Real::with_starts_logged(true);
        // Endless loops make skips give up, which is quicker in long steps.
        real.scheduler.set_skip_step(Duration::from_secs(20));
        let mut progress = BTreeMap::new();
        for order in Generator::new(seed, Kinds::All).orders() {
            if real.world.log.len() > 20_000 {
                break;
            }
            surviving(seed, || real.obey(&order));
            for (id, now) in real.ids().into_iter().filter_map(|id| Some((id, real.scheduler.progress(id)?))) {
                assert!((progress.insert(id, now).unwrap_or(0.0)..1.0).contains(&now), "seed {seed}");
            }
        }
        surviving(seed, || real.scheduler.shutdown(&mut real.world));
        assert!(real.scheduler.is_empty(), "seed {seed}");

        let mut open = BTreeMap::<u32, u32>::new();
        for entry in &real.world.log {
            match *entry {
                Entry::Did(label, _, BEGUN) => *open.entry(label).or_default() += 1,
                Entry::Did(label, _, detail) if (CLEANUP..BEGUN).contains(&detail) => {
                    let running = open.entry(label).or_default();
                    *running = running
                        .checked_sub(1)
                        .unwrap_or_else(|| panic!("seed {seed}: {label} was cleaned up unstarted"));
                }
                _ => {}
            }
        }
        assert!(open.values().all(|&running| running == 0), "seed {seed}: {open:?} were not cleaned up");

        let needs_all =
            (0..2).fold(Spec::Bucket(Box::new(Spec::Log(0))), |act, thing| Spec::Exclusive(thing, Box::new(act)));
        real.obey(&Order::Spawn(needs_all));
        real.obey(&Order::Tick(0));
        assert!(real.scheduler.is_empty(), "seed {seed}: something is still held");
    }
}
