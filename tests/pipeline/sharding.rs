//! One node for each shard, and the two ways to deal items out.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc;

use cuetree::pipeline::{Builder, ByKey, ByRange, NodeCx, NodeStep, Shards, ShardsMut, System};
use cuetree::prelude::*;

use crate::{DT, THREADS, on, refusal};

fn edges(pipeline: &Pipeline) -> Vec<String> {
    let plan = pipeline.plan();
    plan.edges().iter().map(|edge| format!("{}>{}", plan.name(edge.from), plan.name(edge.to))).collect()
}

#[test]
fn a_shard_waits_only_for_its_own_number() {
    let mut builder = Pipeline::builder();
    builder.insert_shards([0_u8; 2]).insert_shards([0_u16; 2]);
    builder.add_sharded("a", |_: &mut u8| ());
    builder.add_sharded("b", |_: &u8| ());
    builder.add_sharded("c", |_: &mut u16| ()).after(["b"]);
    builder.add_sharded("d", || ()).shards(1).after(["c"]);
    assert_eq!(edges(&on(1, builder)), ["a[0]>b[0]", "a[1]>b[1]", "b[0]>c[0]", "b[1]>c[1]", "c[0]>d[0]", "c[1]>d[0]"]);
}

#[test]
fn the_next_stage_of_one_shard_runs_while_another_shard_is_still_in_the_first() {
    let (release, released) = mpsc::channel();
    let mut builder = Pipeline::builder();
    builder.insert_shards([None, Some(released)]);
    builder.add_sharded("first", |gate: &mut Option<mpsc::Receiver<()>>| {
        gate.iter().for_each(|gate| gate.recv().unwrap())
    });
    builder.add_sharded("second", move |_: &mut Option<mpsc::Receiver<()>>, cx: NodeCx| match cx.shard() {
        0 => release.send(()).unwrap(),
        _ => cx.post("released"),
    });
    assert_eq!(crate::said(&mut on(2, builder)), ["released"]);
}

#[test]
fn shards_that_write_whole_data_take_turns_and_gatherers_see_all() {
    #[derive(Clone)]
    struct Double;

    impl System for Double {
        const NAME: &str = "double";
        type Data<'a> = &'a mut u32;

        fn run(&mut self, value: &mut u32) -> NodeStep {
            *value *= 2;
            NodeStep::Done
        }
    }

    for threads in THREADS {
        let mut builder = Pipeline::builder();
        builder.insert_shards([1_u32, 2, 3]).insert(String::new());
        builder.add_sharded_system(Double).before(["rotate"]);
        builder.add("rotate", |mut all: ShardsMut<u32>| (all[0], all[1], all[2]) = (all[2], all[0], all[1]));
        builder.add_sharded("list", |value: &u32, text: &mut String, cx: NodeCx| {
            *text += &format!("{}/{}={value} ", cx.shard(), cx.shards());
        });
        builder.add("sum", |all: Shards<u32>, text: &mut String| *text += &all.iter().sum::<u32>().to_string());
        let mut pipeline = on(threads, builder);
        pipeline.shards_mut::<u32>().unwrap().iter_mut().for_each(|value| *value += 10);
        pipeline.run(&(), DT).unwrap();
        assert_eq!(pipeline.get::<String>().unwrap(), "0/3=26 1/3=22 2/3=24 72");
        assert_eq!(pipeline.shards::<u32>().unwrap().get(0), Some(&26));
        assert!(pipeline.get::<u32>().is_none() && pipeline.get_mut::<u8>().is_none());
    }
}

/// Adds `move` after all that `declare` adds, and gives the shards of `u64` after one frame.
fn collisions(threads: usize, declare: fn(&mut Builder)) -> Vec<u64> {
    let mut builder = Pipeline::builder();
    builder.insert_shards([0_u32; 3]).insert_shards([0_u64; 3]);
    declare(&mut builder);
    builder.add_sharded("move", |place: &mut u32| *place += 1);
    let mut pipeline = on(threads, builder);
    pipeline.run(&(), DT).unwrap();
    pipeline.shards::<u64>().unwrap().iter().copied().collect()
}

#[test]
fn no_shard_overtakes_a_rival_in_an_earlier_stage_that_was_added_later() {
    fn collide(seen: &mut u64, places: Shards<u32>) {
        *seen += u64::from(places.iter().sum::<u32>());
    }
    let declared: fn(&mut Builder) = |builder| _ = builder.add_sharded("collide", collide).after(["move"]);
    let by_way_of_data: fn(&mut Builder) = |builder| {
        builder.add_sharded("damp", |seen: &mut u64| *seen = 0).after(["move"]);
        builder.add_sharded("collide", collide);
    };
    for threads in THREADS {
        assert_eq!([declared, by_way_of_data].map(|declare| collisions(threads, declare)), [[3; 3]; 2]);
    }
}

#[test]
fn every_shard_sees_the_whole_sum_of_the_stage_that_it_comes_after() {
    let mut builder = Pipeline::builder();
    builder.insert(0_usize);
    builder.add_sharded("share", |sum: &usize, cx: NodeCx| cx.post(*sum)).shards(3).after(["sum"]);
    builder.add_sharded("sum", |sum: &mut usize| *sum += 1).shards(3);
    let mut pipeline = on(2, builder);
    pipeline.run(&(), DT).unwrap();
    assert_eq!(Vec::from_iter(pipeline.take_posted::<usize>()), [3; 3]);
}

#[test]
fn the_plan_says_why_of_a_sharded_node_by_its_plain_name() {
    let mut builder = Pipeline::<()>::builder();
    builder.insert_shards([0_u8; 2]);
    builder.add_sharded("a", |_: &mut u8| ());
    builder.add_sharded("b", |_: &u8| ());
    builder.add_sharded("c", |_: &u8| ());
    let pipeline = on(1, builder);
    let why = |one, other| pipeline.plan().why(one, other);
    assert_eq!(why("b", "a").unwrap(), "`b[0]` reads `u8` after `a[0]` writes it");
    assert_eq!(why("a", "c[1]").unwrap(), "`c[1]` reads `u8` after `a[1]` writes it");
    assert_eq!([why("b", "c"), why("a", "a"), why("a", "d")], [None, None, None]);
}

#[test]
fn a_lent_world_can_be_sharded_by_range() {
    let mut builder = Pipeline::builder();
    let count = |cx: NodeCx<Vec<AtomicU32>>| {
        for index in ByRange::new(cx.shards(), cx.world().len()).range(cx.shard()) {
            cx.world()[index].fetch_add(1, Ordering::Relaxed);
        }
    };
    builder.add_sharded("count", count).shards(7);
    let mut pipeline = on(8, builder);
    for len in [0, 3, 100] {
        let world = (0..len).map(AtomicU32::new).collect();
        pipeline.run(&world, DT).unwrap();
        assert!(world.into_iter().map(AtomicU32::into_inner).eq(1..=len));
    }
}

#[test]
fn wrong_shard_counts_are_refused() {
    let message = |declare: fn(&mut Builder)| {
        refusal(|builder| declare(builder.insert_shards([0_u8; 2]).insert_shards([0_u16; 3]))).to_string()
    };
    assert!(message(|b| _ = b.add("a", |_: &u8| ())).contains("is not sharded"));
    assert!(message(|b| _ = b.add_sharded("a", |_: &u8, _: &u16| ())).starts_with("`a` has 2 shards but `u16` has 3"));
    assert!(message(|b| _ = b.add_sharded("a", |_: &u8| ()).shards(5)).starts_with("`a` has 5 shards but `u8` has 2"));
    assert!(message(|b| _ = b.add_sharded("a", || ())).starts_with("`a` has no shards"));
    assert!(message(|b| _ = b.add_sharded("a", || ()).shards(0)).starts_with("`a` has no shards"));
    assert!(message(|b| _ = b.add_sharded("a", |_: &mut u8, _: Shards<u8>| ())).contains("twice"));
    let too_many = message(|b| _ = b.add_sharded("a", || ()).shards(100_000));
    assert!(too_many.starts_with("`a` has 100000 shards, and the limit is 4096"), "{too_many}");
    assert!(message(|b| _ = b.insert_shards([0_u32; 0])).contains("zero shards"));
}

#[test]
fn ranges_cover_every_index_once_and_evenly() {
    for (shards, len) in (1..10).flat_map(|shards| (0..30).map(move |len| (shards, len))) {
        let ranges = ByRange::new(shards, len);
        let split = ranges.split(0..len);
        assert!(split.concat().into_iter().eq(0..len));
        assert!(split[0].len() - split[shards - 1].len() <= 1);
        assert!((0..len).all(|index| ranges.locate(index).is_some_and(|(shard, at)| split[shard][at] == index)));
        assert_eq!(ranges.locate(len), None);
    }
}

#[test]
#[should_panic = "exactly 3 items"]
fn ranges_drop_no_item() {
    ByRange::new(2, 3).split(0..4);
}

#[test]
fn keys_spread_evenly_whatever_their_stride_and_never_move() {
    for stride in [1, 8, 1 << 32] {
        let split = ByKey::new(8).split((0..8000).map(|id| id * stride), |&id| id);
        assert!(split.iter().all(|shard| (880..1120).contains(&shard.len())), "stride {stride}");
    }
    // The first output of SplitMix64 from seed 0 is 0xe220a8397b1dcdaf.
    assert_eq!(ByKey::new(1 << 16).shard_of(0x9e37_79b9_7f4a_7c15), 0xe220);
}
