//! A pipeline under a scheduler.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cuetree::pipeline::{Builder, NodeCx, run_pipeline};
use cuetree::prelude::*;

use crate::{DT, THREADS, on, says};

struct Game {
    frame: Pipeline,
    log: Vec<String>,
}

fn game(threads: usize, builder: Builder) -> (Scheduler<Game>, Game) {
    let mut scheduler = Scheduler::new();
    scheduler.spawn(each_event(|game: &mut Game, word: &&str| game.log.push(word.to_string())));
    scheduler.spawn(each_event(|game: &mut Game, number: &usize| game.log.push(number.to_string())));
    (scheduler, Game { frame: on(threads, builder), log: Vec::new() })
}

fn frame() -> impl Act<Game> {
    run_pipeline(|game: &mut Game| (&mut game.frame, &()))
}

#[test]
fn messages_reach_the_bus_in_plan_order_across_types_and_once() {
    for threads in THREADS {
        let mut builder = Pipeline::builder();
        builder.add("last", says("last")).after(["shards"]);
        let post = |cx: NodeCx| {
            cx.post(cx.shard());
            cx.post("and");
            cx.post(cx.shard() + 10);
        };
        builder.add_sharded("shards", post).shards(3);
        let (mut scheduler, mut game) = game(threads, builder);
        scheduler.spawn(forever(frame()));
        for _ in 0..100 {
            scheduler.tick(&mut game, DT).unwrap();
            assert_eq!(std::mem::take(&mut game.log).join(" "), "0 and 10 1 and 11 2 and 12 last");
        }
    }
}

#[test]
fn a_failed_frame_fails_the_act_and_still_delivers() {
    let mut builder = Pipeline::builder();
    builder.add("physics", |cx: NodeCx| cx.fail("exploded"));
    builder.add("sound", says("bang"));
    let (mut scheduler, mut game) = game(2, builder);
    scheduler.spawn(forever(frame()).named("level"));
    assert_eq!(scheduler.tick(&mut game, DT).unwrap_err().to_string(), "level > physics: exploded");
    assert_eq!(game.log, ["bang"]);
}

#[test]
fn a_panic_goes_on_to_the_caller_of_tick_and_the_next_frame_works() {
    let mut builder = Pipeline::builder();
    builder.insert(true);
    builder.add("physics", |is_armed: &mut bool| assert!(!std::mem::take(is_armed), "boom"));
    builder.add("sound", says("bang"));
    let (mut scheduler, mut game) = game(2, builder);
    scheduler.spawn(frame());
    let panic = catch_unwind(AssertUnwindSafe(|| scheduler.tick(&mut game, DT))).unwrap_err();
    assert_eq!(panic.downcast_ref::<String>().unwrap(), "node `physics` panicked: boom");
    scheduler.spawn(frame());
    scheduler.tick(&mut game, DT).unwrap();
    assert_eq!(game.log, ["bang", "bang"]);
}

#[test]
fn an_owned_pipeline_borrows_the_whole_world_and_keeps_its_data_between_rounds() {
    let mut builder = Pipeline::builder();
    builder.insert(0_usize);
    builder.add("sum", |sum: &mut usize, cx: NodeCx<Vec<usize>>| {
        assert_eq!(cx.dt(), DT);
        *sum += cx.world().iter().sum::<usize>();
        cx.post(*sum);
    });
    let (mut scheduler, mut world) = (Scheduler::new(), vec![1]);
    scheduler.spawn(each_event(|world: &mut Vec<usize>, &sum: &usize| world.push(sum)));
    scheduler.spawn(forever(on(2, builder).into_act()));
    (0..3).for_each(|_| scheduler.tick(&mut world, DT).unwrap());
    assert_eq!(world, [1, 1, 3, 8]);
}

#[test]
fn messages_that_nobody_takes_last_one_frame() {
    let mut builder = Pipeline::builder();
    builder.add("a", says("a"));
    let mut pipeline = on(1, builder);
    (0..3).for_each(|_| pipeline.run(&(), DT).unwrap());
    assert_eq!([(); 2].map(|()| pipeline.take_posted::<&str>().count()), [1, 0]);
}

#[test]
fn taking_one_message_leaves_the_others() {
    let mut builder = Pipeline::builder();
    builder.add_sharded("a", |cx: NodeCx| (0..2).for_each(|number| cx.post((cx.shard(), number)))).shards(2);
    let mut pipeline = on(1, builder);
    pipeline.run(&(), DT).unwrap();
    assert_eq!(pipeline.take_posted().next(), Some((0_usize, 0)));
    assert_eq!(Vec::from_iter(pipeline.take_posted::<(usize, i32)>()), [(0, 1), (1, 0), (1, 1)]);
}
