//! The scheduler against a naive interpreter of the tick contract, on seeded random programs.
//!
//! Set `CUETREE_SEEDS` to try more programs than the default.

mod chaos;
mod model;
mod observed;
mod program;
mod real;
mod round_trips;
#[cfg(feature = "serde")]
mod senseless;

use fastrand::Rng;
use model::Model;
use program::{Generator, Kinds, Order, Spec, World};
use real::Real;

fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("CUETREE_SEEDS").map_or(default, |count| count.parse().expect("CUETREE_SEEDS is a count"))
}

/// How many effects the orders had, or how the scheduler and the interpreter first differed.
fn compare(orders: &[Order]) -> Result<usize, String> {
    let (mut real, mut model) = (Real::new(), Model::default());
    for order in orders {
        let agreed = model.world.log.len();
        real.obey(order);
        model.obey(order);
        if real.world != model.world || real.scheduler.len() != model.len() {
            let side = |world: &World, tasks| format!("{:?}, {tasks} tasks left", &world.log[agreed..]);
            return Err(format!(
                " real: {}\nmodel: {}",
                side(&real.world, real.scheduler.len()),
                side(&model.world, model.len())
            ));
        }
    }
    Ok(model.world.log.len())
}

/// Leaves out every order that a difference does not need, but the first, which spawns a task to name.
fn shrunk<O: std::fmt::Debug, T: std::fmt::Debug>(
    mut orders: Vec<O>,
    mut compare: impl FnMut(&[O]) -> Result<T, String>,
) -> String {
    for index in (1..orders.len()).rev() {
        let order = orders.remove(index);
        if compare(&orders).is_ok() {
            orders.insert(index, order);
        }
    }
    let listed: String = orders.iter().map(|order| format!("{order:?}\n")).collect();
    listed + &compare(&orders).unwrap_err()
}

#[test]
fn random_programs_run_as_the_contract_says() {
    let mut effects = 0;
    for seed in seeds(2_000) {
        let orders = Generator::new(seed, Kinds::Modelled).orders();
        effects += compare(&orders).unwrap_or_else(|_| panic!("seed {seed}:\n{}", shrunk(orders, compare))) as u64;
    }
    assert!(effects > 20 * seeds(2_000).end, "the programs do too little to show anything");
}

/// What the interpreter does with `tree` in one long tick, if that ends it.
fn played(tree: &Spec) -> Option<World> {
    let mut model = Model::default();
    model.obey(&Order::Spawn(tree.clone()));
    model.obey(&Order::Tick(2_000));
    (model.len() == 0).then_some(model.world)
}

#[test]
fn timed_trees_tell_one_story_at_any_frame_rate() {
    for seed in seeds(1_000) {
        let tree = Generator::new(seed, Kinds::Timed).tree(4);
        let Some(expected) = played(&tree) else { continue };
        let (mut real, mut random) = (Real::new(), Rng::with_seed(seed));
        real.obey(&Order::Spawn(tree.clone()));
        while !real.scheduler.is_empty() {
            real.obey(&Order::Tick(random.u64(..7)));
        }
        assert_eq!(real.world.story(), expected.story(), "seed {seed}: {tree:#?}");
    }
}

#[test]
fn skipping_at_any_point_ends_as_playing_does() {
    let mut skips = 0;
    for seed in seeds(400) {
        let tree = Generator::new(seed, Kinds::Timed).tree(4);
        let Some(expected) = played(&tree) else { continue };
        for (ticks, by_act) in (0..).flat_map(|ticks| [(ticks, false), (ticks, true)]) {
            let mut real = Real::new();
            real.obey(&Order::Spawn(tree.clone()));
            (0..ticks).for_each(|_| real.obey(&Order::Tick(3)));
            let scene = real.ids()[0];
            if !real.scheduler.is_alive(scene) {
                break;
            }
            if by_act {
                real.skip_from_an_act(scene);
            } else {
                real.obey(&Order::Skip(0));
            }
            assert!(!real.scheduler.is_alive(scene), "seed {seed}, {ticks} ticks: {tree:#?}");
            // What the scene spawned plays on.
            real.obey(&Order::Tick(2_000));
            assert_eq!(real.world.story(), expected.story(), "seed {seed}, {ticks} ticks, {by_act}: {tree:#?}");
            skips += 1;
        }
    }
    assert!(skips > seeds(400).end, "too few trees were skipped to show anything");
}
