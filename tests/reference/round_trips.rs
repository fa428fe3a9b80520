//! A program that is rolled back, saved and loaded after every order runs as one that never is.

use cuetree::Snapshot;
use cuetree::prelude::*;

use crate::chaos::surviving;
use crate::program::{Generator, Kinds, Order, RESOURCES};
use crate::real::Real;
use crate::{seeds, shrunk};

fn obey(real: &mut Real, seed: u64, turn: usize, order: &Order) {
    match order {
        Order::Ask(request) if turn.is_multiple_of(3) => real.ask_remotely(request),
        order => surviving(seed, || real.obey(order)),
    }
}

type Disturb<'a> = &'a mut dyn FnMut(&mut Real, u64) -> bool;

/// Runs the orders twice, once with `disturb` after each. Gives how often that did anything, or the first difference.
fn compare(seed: u64, orders: &[(usize, Order)], disturb: Disturb) -> Result<u64, String> {
    let (mut plain, mut disturbed, mut disturbances) = (Real::new(), Real::new(), 0);
    for (turn, order) in orders {
        let agreed = plain.world.log.len();
        if agreed > 5_000 {
            break;
        }
        let [expected, found] = [&mut plain, &mut disturbed].map(|real| {
            // Endless loops make skips give up, which is quicker in long steps.
            real.scheduler.set_skip_step(Duration::from_secs(60));
            obey(real, seed, *turn, order);
            let tasks: Vec<_> = real.ids().into_iter().map(|id| (id, real.scheduler.progress(id))).collect();
            (real.world.log[agreed..].to_vec(), real.world.level, real.scheduler.now(), tasks)
        });
        if found != expected {
            return Err(format!("expected {expected:?}\n   found {found:?}"));
        }
        disturbances += u64::from(disturb(&mut disturbed, seed + *turn as u64));
    }
    Ok(disturbances)
}

fn assert_undisturbed(count: u64, prepare: impl Fn(u64, &mut Vec<Order>), disturb: Disturb) {
    let mut disturbances = 0;
    for seed in seeds(count) {
        let mut orders = Generator::new(seed, Kinds::All).orders();
        prepare(seed, &mut orders);
        let orders: Vec<_> = orders.into_iter().enumerate().collect();
        disturbances += compare(seed, &orders, disturb)
            .unwrap_or_else(|_| panic!("seed {seed}:\n{}", shrunk(orders, |orders| compare(seed, orders, disturb))));
    }
    assert!(disturbances > 10 * seeds(count).end, "too little was disturbed to show anything");
}

#[test]
fn rolling_back_another_future_changes_nothing() {
    let mut snapshot = Snapshot::default();
    let settle_early = |seed: u64, orders: &mut Vec<Order>| {
        let settled = (0..RESOURCES).filter(|_| !seed.is_multiple_of(4)).map(|index| Order::Settle(index, index > 0));
        orders.splice(1..1, settled);
    };
    assert_undisturbed(150, settle_early, &mut |real, seed| {
        if let Err(refused) = real.scheduler.snapshot_into(&mut snapshot) {
            assert!(refused.resource().is_some(), "{refused}");
            return false;
        }
        let (world, tasks) = (real.world.clone(), real.ids().len());
        let future = Generator::new(!seed, Kinds::Modelled).orders();
        for (turn, order) in future.iter().enumerate().take(12).filter(|(_, order)| !matches!(order, Order::Settle(..)))
        {
            obey(real, seed, turn, order);
        }
        real.scheduler.restore(&snapshot);
        real.world = world;
        real.keep_tasks(tasks);
        true
    });
}

#[cfg(feature = "serde")]
#[test]
fn saving_and_loading_into_a_new_scheduler_changes_nothing() {
    assert_undisturbed(150, |_, _| {}, &mut |real, seed| {
        let catalog = real.catalog();
        let save = real.scheduler.save(&catalog).unwrap_or_else(|refused| panic!("{refused}"));
        let save = match seed % 2 {
            0 => serde_json::from_str(&serde_json::to_string(&save).unwrap()).unwrap(),
            _ => postcard::from_bytes(&postcard::to_allocvec(&save).unwrap()).unwrap(),
        };
        real.scheduler = Scheduler::new();
        real.scheduler.load(&save, &catalog).unwrap();
        true
    });
}

/// Buckets are left out because a replaced task goes to the back of its round, and remotes because
/// their requests are served first.
#[cfg(feature = "serde")]
#[test]
fn replacing_each_tree_by_its_like_changes_nothing() {
    let is_plain = |order: &Order| !["Bucket", "Speed"].iter().any(|kind| format!("{order:?}").contains(kind));
    let prepare = |_, orders: &mut Vec<Order>| {
        for (turn, order) in orders.iter_mut().enumerate() {
            if !is_plain(order) || (turn.is_multiple_of(3) && matches!(order, Order::Ask(_))) {
                *order = Order::Spawn(crate::program::Spec::Wait(9));
            }
        }
    };
    assert_undisturbed(150, prepare, &mut |real, _| {
        let catalog = real.catalog();
        for (task, id) in real.ids().into_iter().enumerate() {
            if real.scheduler.is_alive(id) {
                let restarts = real.scheduler.replace(id, real.tree(task), &catalog, &mut real.world).unwrap();
                assert!(restarts.is_empty(), "{restarts:?}");
            }
        }
        true
    });
}
