//! What the pipeline's `unsafe` code gains: the same graph on the same executor, with its data
//! declared, and with each value behind a lock that is never waited for.

use std::sync::RwLock;
use std::time::Duration;

use cuetree::pipeline::{Builder, NodeCx, Pipeline, Pool, Spread};

use super::{SETTLE, THREADS};
use crate::harness::{Case, Contender, Stopwatch, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::CUETREE;

const LOCKED: &str = "cuetree, data behind locks";
const STAGES: usize = 20;
const SHARDS: usize = 50;
const FRAMES: u32 = 100;
const STEP: u32 = 3;

/// As a pipeline's own values are.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(RwLock<T>);

struct Locks {
    step: Padded<u32>,
    sums: [Padded<u64>; SHARDS],
}

fn stir(sum: &mut u64, step: &u32) {
    *sum = sum.rotate_left(1).wrapping_add(u64::from(*step));
}

fn sampler<W: Sync + 'static>(
    builder: Builder<W>,
    world: W,
    spread: Spread,
    checksum: fn(&Pipeline<W>, &W) -> u64,
) -> impl FnMut(&mut Stopwatch) -> u64 {
    let mut pipeline = builder.build_on(&Pool::new(THREADS)).expect("the graph has no cycle");
    pipeline.set_spread(spread);
    move |watch| {
        std::thread::sleep(SETTLE);
        watch.time(|| (0..FRAMES).for_each(|_| pipeline.run(&world, Duration::ZERO).expect("no node fails")));
        checksum(&pipeline, &world)
    }
}

fn declared(spread: Spread) -> impl FnMut(&mut Stopwatch) -> u64 {
    let mut builder = Pipeline::builder();
    builder.insert(STEP).insert_shards([0_u64; SHARDS]);
    (0..STAGES).for_each(|stage| _ = builder.add_sharded(stage.to_string(), stir));
    sampler(builder, (), spread, |pipeline, ()| {
        pipeline.shards::<u64>().expect("inserted above").iter().copied().fold(0, u64::wrapping_add)
    })
}

fn locked(spread: Spread) -> impl FnMut(&mut Stopwatch) -> u64 {
    const SOUND: &str = "no node panics";
    let work = |cx: NodeCx<Locks>| {
        let Locks { step, sums } = cx.world();
        stir(&mut sums[cx.shard()].0.write().expect(SOUND), &step.0.read().expect(SOUND));
    };
    let mut builder = Pipeline::builder();
    for stage in 0..STAGES {
        let earlier = stage.checked_sub(1).map(|earlier| earlier.to_string());
        builder.add_sharded(stage.to_string(), work).shards(SHARDS).after(earlier);
    }
    let locks = Locks { step: Padded(STEP.into()), sums: std::array::from_fn(|_| Padded::default()) };
    sampler(builder, locks, spread, |_, locks| {
        locks.sums.iter().map(|sum| *sum.0.read().expect(SOUND)).fold(0, u64::wrapping_add)
    })
}

pub fn case(spread: Spread) -> Case {
    Case {
        title: format!("1,000 nodes that read one value and write another, Spread::{spread:?}"),
        slots: 0,
        unit: Unit::us("frame", FRAMES),
        contenders: vec![
            Contender::new(CUETREE, CUETREE, move |_| declared(spread)),
            Contender::new(LOCKED, LOCKED, move |_| locked(spread)),
        ],
        targets: vec![Target::Time(CUETREE, Goal::Unset, LOCKED)],
        count_heap: false,
    }
}
