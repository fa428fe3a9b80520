//! Seeded random graphs and accesses, against a naive planner and across thread counts.

use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use cuetree::pipeline::{Builder, NodeCx, NodeStep, Pool, Shards, ShardsMut};
use cuetree::prelude::*;
use fastrand::Rng;

use crate::{DT, on};

struct Cell<const N: usize>(u64);
struct Part(u64);
const PARTS: usize = 3;

/// Depends on the order of its uses.
fn stir(into: &mut u64, value: u64) {
    *into = (into.rotate_left(7) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
}

/// A node as the naive planner sees it. Bits 0-3 of its sets are the cells, and bits 4-6 the parts.
#[derive(Clone)]
struct Access {
    name: String,
    stage: usize,
    reads: u8,
    writes: u8,
}

impl Access {
    fn conflicts(&self, other: &Self) -> bool {
        self.writes & (other.reads | other.writes) | self.reads & other.writes != 0
    }
}

static RUNS_ON_WORKERS: AtomicU64 = AtomicU64::new(0);

/// Posts what it saw, and now and then fails.
fn report(cx: NodeCx, seen: u64) -> NodeStep {
    // With few cores and such light nodes, the caller would otherwise run nearly everything itself.
    if seen.is_multiple_of(16) {
        thread::yield_now();
    }
    if thread::current().name() == Some("cuetree worker") {
        RUNS_ON_WORKERS.fetch_add(1, Ordering::Relaxed);
    }
    cx.post(seen);
    if seen.is_multiple_of(211) { cx.fail("unlucky") } else { NodeStep::Done }
}

fn add_stage(builder: &mut Builder, random: &mut Rng, stage: usize, after: &[usize]) -> Vec<Access> {
    let (name, salt, after) = (stage.to_string(), random.u64(..), after.iter().map(usize::to_string));
    let whole = |reads, writes| vec![Access { name: name.clone(), stage, reads, writes }];
    let sharded = |access: &dyn Fn(u8) -> (u8, u8)| {
        let shard = |shard: usize| (format!("{name}[{shard}]"), access(16_u8 << shard));
        (0..PARTS).map(shard).map(|(name, (reads, writes))| Access { name, stage, reads, writes }).collect()
    };
    macro_rules! kinds {
        ($(($read:literal, $write:literal)),*) => {
            match (random.usize(..4), random.u8(..9)) {
                $(
                    ($read, 0 | 1) => {
                        let work = move |from: &Cell<$read>, into: &mut Cell<$write>, cx: NodeCx| {
                            stir(&mut into.0, from.0 ^ salt);
                            report(cx, into.0)
                        };
                        builder.add(&name, work).after(after);
                        whole(1 << $read, 1 << $write)
                    }
                    ($read, 2 | 3) => {
                        builder.add(&name, move |from: &Cell<$read>, cx: NodeCx| report(cx, from.0 ^ salt)).after(after);
                        whole(1 << $read, 0)
                    }
                    ($read, 4) => {
                        let work = move |from: &Cell<$read>, into: &mut Part| stir(&mut into.0, from.0 ^ salt);
                        builder.add_sharded(&name, work).after(after);
                        sharded(&|part| (1 << $read, part))
                    }
                    ($read, 5) => {
                        builder.add_sharded(&name, |from: &Part, into: &mut Cell<$write>| stir(&mut into.0, from.0)).after(after);
                        sharded(&|part| (part, 1 << $write))
                    }
                )*
                (_, 8) => {
                    let work = |all: Shards<Part>, cx: NodeCx| report(cx, all[(cx.shard() + 1) % PARTS].0);
                    builder.add_sharded(&name, work).shards(PARTS).after(after);
                    sharded(&|_| (0x70, 0))
                }
                (_, 6) => {
                    let work = |all: Shards<Part>, cx: NodeCx| report(cx, all.iter().fold(0, |sum, part| sum ^ part.0));
                    builder.add(&name, work).after(after);
                    whole(0x70, 0)
                }
                _ => {
                    let work = move |mut all: ShardsMut<Part>| all.iter_mut().for_each(|part| stir(&mut part.0, salt));
                    builder.add(&name, work).after(after);
                    whole(0, 0x70)
                }
            }
        };
    }
    kinds!((0, 1), (1, 2), (2, 3), (3, 0))
}

/// The builder, its nodes in declaration order, and what each stage comes after.
fn generate(seed: u64) -> (Builder, Vec<Access>, Vec<Vec<usize>>) {
    let mut random = Rng::with_seed(seed);
    let mut ranks: Vec<_> = (0..random.usize(2..30)).collect();
    // Half of the graphs have edges against the declaration order: a few, or many.
    for _ in 0..[0, 0, 1, 30][random.usize(..4)] {
        let (one, other) = (random.usize(..ranks.len()), random.usize(..ranks.len()));
        ranks.swap(one, other);
    }
    let mut builder = Pipeline::builder();
    builder.insert(Cell::<0>(1)).insert(Cell::<1>(2)).insert(Cell::<2>(3)).insert(Cell::<3>(4));
    builder.insert_shards((0..PARTS as u64).map(Part));
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    for stage in 0..ranks.len() {
        let after: Vec<_> =
            (0..ranks.len()).filter(|&other| ranks[other] < ranks[stage] && random.u8(..12) == 0).collect();
        nodes.extend(add_stage(&mut builder, &mut random, stage, &after));
        edges.push(after);
    }
    (builder, nodes, edges)
}

/// Adds an edge to a table of which node has a path to which.
fn join(paths: &mut [Vec<bool>], from: usize, to: usize) {
    let mut onward = paths[to].clone();
    onward[to] = true;
    for (_, row) in paths.iter_mut().enumerate().filter(|(node, row)| *node == from || row[from]) {
        row.iter_mut().zip(&onward).for_each(|(known, new)| *known |= new);
    }
}

#[test]
fn the_plan_orders_exactly_what_a_naive_planner_does() {
    for seed in 0..400 {
        let (builder, nodes, after) = generate(seed);
        let pairs = || (0..nodes.len()).flat_map(|to| (0..nodes.len()).map(move |from| (from, to)));
        let mut expected = vec![vec![false; nodes.len()]; nodes.len()];
        let mut planned = expected.clone();
        let mut stages = vec![vec![false; after.len()]; after.len()];
        for (from, to) in pairs().filter(|&(from, to)| after[nodes[to].stage].contains(&nodes[from].stage)) {
            join(&mut stages, nodes[from].stage, nodes[to].stage);
            let shards = [from, to].map(|node| nodes[node].name.split_once('[').map(|(_, shard)| shard));
            if !matches!(shards, [Some(one), Some(other)] if one != other) {
                join(&mut expected, from, to);
            }
        }
        let mut rivals: Vec<_> = pairs().filter(|&(from, to)| from < to && nodes[from].conflicts(&nodes[to])).collect();
        rivals.sort_by_key(|&(from, to)| (nodes[to].stage, nodes[from].stage));
        for (from, to) in rivals {
            let (earlier, later) = (nodes[from].stage, nodes[to].stage);
            if earlier != later && stages[later][earlier] {
                join(&mut expected, to, from);
            } else {
                join(&mut stages, earlier, later);
                join(&mut expected, from, to);
            }
        }
        let pipeline = on(1, builder);
        pipeline.plan().edges().iter().for_each(|edge| join(&mut planned, edge.from.index(), edge.to.index()));
        assert!(planned == expected, "seed {seed}:\n{}", pipeline.plan());
    }
}

/// Every message, error and final value.
fn story(mut pipeline: Pipeline, frames: usize) -> (Vec<u64>, Vec<String>) {
    let (mut values, mut errors) = (Vec::new(), Vec::new());
    for _ in 0..frames {
        errors.extend(pipeline.run(&(), DT).err().map(|failed| failed.to_string()));
        values.extend(pipeline.take_posted::<u64>());
    }
    values.extend([pipeline.get::<Cell<0>>().unwrap().0, pipeline.get::<Cell<1>>().unwrap().0]);
    values.extend([pipeline.get::<Cell<2>>().unwrap().0, pipeline.get::<Cell<3>>().unwrap().0]);
    values.extend(pipeline.shards::<Part>().unwrap().iter().map(|part| part.0));
    (values, errors)
}

#[test]
fn one_two_and_eight_threads_give_the_same_bytes() {
    let mut failures = 0;
    for seed in 0..60 {
        let alone = story(on(1, generate(seed).0), 30);
        failures += alone.1.len();
        assert!(story(on(2, generate(seed).0), 30) == alone, "seed {seed}, 2 threads");
        assert!(story(on(8, generate(seed).0), 30) == alone, "seed {seed}, 8 threads");
        assert!(story(generate(seed).0.build_on(&Pool::new(2)).unwrap(), 30) == alone, "seed {seed}, Auto");
    }
    assert!(failures > 0, "no graph tried a failing frame");
}

#[test]
#[ignore = "a soak; run it in release"]
fn a_million_frames_on_eight_threads() {
    const FRAMES: usize = 100_000;
    for seed in 0..10 {
        assert!(story(on(8, generate(seed).0), FRAMES) == story(on(1, generate(seed).0), FRAMES), "seed {seed}");
    }
    let shared = RUNS_ON_WORKERS.load(Ordering::Relaxed);
    println!("workers ran {shared} reporting nodes");
    assert!(shared > 0, "the soak never left the calling thread");
}
