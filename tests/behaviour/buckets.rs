//! Subtrees that share a budget for each tick.

use crate::support::*;

fn turns(turns: u32) -> Bucket {
    Bucket::count("work", turns)
}

fn job(name: &'static str, steps: u32) -> impl Act<World> {
    repeat(steps, call(move |world: &mut World| world.log.push(name.into())))
}

#[test]
fn two_hundred_uploads_go_four_a_frame_and_none_runs_after_back() {
    let in_turn = repeat(200, count()).in_bucket(&turns(4)).boxed();
    let together = para(vec![count(); 200]).in_bucket(&turns(4)).boxed();
    let each_alone = para(vec![count().in_bucket(&turns(4)); 200]).boxed();
    for uploads in [in_turn, together, each_alone] {
        let (mut stage, id) = Stage::with(uploads.interrupt(wait_event::<char>(), nothing()));
        for frame in 1..=25 {
            stage.tick(16);
            assert_eq!(stage.world.count, 4 * frame);
        }
        assert_eq!(stage.progress(id), 0.5);
        stage.scheduler.post_input('b');
        stage.ticks(3, 16);
        assert_eq!((stage.world.count, stage.scheduler.len()), (100, 0));
    }
}

#[test]
fn subtrees_take_fair_turns_across_ticks() {
    let mut stage = Stage::new();
    for name in ["a", "b", "c"] {
        stage.spawn(job(name, 3).in_bucket(&turns(2)));
    }
    assert_eq!(stage.ticks(5, 1), ["a b", "c a", "b c", "a b", "c"]);
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_wide_subtree_gets_no_more_turns_than_a_narrow_one() {
    let (mut stage, _) = Stage::with(para(vec![job("wide", 1); 50]).in_bucket(&turns(4)));
    stage.spawn(job("narrow", 50).in_bucket(&turns(4)));
    assert_eq!(stage.ticks(2, 1), ["wide narrow wide narrow"; 2]);
}

#[test]
fn a_bucket_never_delays_other_acts() {
    let (mut stage, _) = Stage::with(para((job("work", 9).in_bucket(&turns(1)), busy("sibling"))));
    stage.spawn(seq((note("task"), after(5, "timer"))));
    stage.spawn(job("other", 9).in_bucket(&Bucket::count("other", 1)));
    assert_eq!(stage.tick(10), "sibling@0 task@0 work other timer@5");
}

#[test]
fn a_bucket_always_advances() {
    for bucket in [turns(0), Bucket::time("work", Duration::ZERO)] {
        let (mut stage, _) = Stage::with(job("a", 3).in_bucket(&bucket));
        assert_eq!(stage.ticks(3, 1), ["a"; 3]);
    }
}

#[test]
fn an_ample_budget_does_all_the_work_in_one_tick() {
    for bucket in [turns(1000), Bucket::time("work", Duration::MAX)] {
        let (mut stage, _) = Stage::with(repeat(1000, count()).in_bucket(&bucket));
        stage.tick(1);
        assert_eq!((stage.world.count, stage.scheduler.len()), (1000, 0));
    }
}

#[test]
fn the_budget_is_for_the_whole_tick_and_is_not_saved_up() {
    let (mut stage, _) = Stage::with(seq((wait_ticks(2), job("a", 1), idle(2), job("b", 4))).in_bucket(&turns(2)));
    assert_eq!(stage.ticks(5, 10), ["", "", "a b", "b b", "b"]);
}

#[test]
fn a_busy_act_in_a_bucket_is_still_called_only_once_a_tick() {
    let (mut stage, _) = Stage::with(busy("a").in_bucket(&turns(100)));
    assert_eq!(stage.ticks(2, 1), ["a@0", "a@1"]);
}

#[test]
fn a_long_job_asks_whether_its_slice_is_used_up() {
    let long = |world: &mut World, cx: &mut Cx<World>| {
        while world.count < 25 && !cx.is_slice_spent() {
            world.count += 1;
        }
        if world.count == 25 { Step::Done } else { Step::Continue }
    };
    let counts = |act: BoxAct<World>| {
        let (mut stage, _) = Stage::with(act);
        [(); 3].map(|()| {
            stage.tick(1);
            stage.world.count
        })
    };
    assert_eq!(counts(long.in_bucket(&turns(10)).boxed()), [10, 20, 25]);
    assert_eq!(counts(long.in_bucket(&Bucket::time("work", Duration::ZERO)).boxed()), [1, 2, 3]);
    assert_eq!(counts(long.boxed()), [25; 3]);
}

#[test]
fn two_endless_jobs_share_a_budget_evenly() {
    let (mut scheduler, mut done) = (Scheduler::new(), [0_u32; 2]);
    for job in 0..2 {
        let work = move |done: &mut [u32; 2], cx: &mut Cx<[u32; 2]>| {
            while !cx.is_slice_spent() {
                done[job] += 1;
            }
            Step::Continue
        };
        scheduler.spawn(work.in_bucket(&turns(100)));
    }
    (0..10).for_each(|_| scheduler.tick(&mut done, ms(1)).unwrap());
    assert_eq!(done, [500, 500]);
}

#[test]
fn a_paused_or_cancelled_subtree_leaves_its_turns_to_the_others() {
    let mut stage = Stage::new();
    let [a, b, _] = ["a", "b", "c"].map(|name| stage.spawn(job(name, 99).in_bucket(&turns(3))));
    assert_eq!(stage.tick(1), "a b c");
    stage.scheduler.pause(a);
    stage.cancel(b);
    assert_eq!(stage.tick(1), "c c c");
    stage.scheduler.resume(a);
    assert_eq!(stage.ticks(2, 1).concat().matches('a').count(), 3);
}

#[test]
fn messages_and_cleanups_do_not_wait_for_a_turn() {
    let listens = each_event(|world: &mut World, number: &u32| world.count += number);
    let (mut stage, id) = Stage::with(para((job("a", 9), listens)).watched("all").in_bucket(&turns(1)));
    stage.scheduler.post_all([1_u32, 2, 3]);
    assert_eq!((stage.tick(1).as_str(), stage.world.count), ("a", 6));
    assert_eq!(stage.cancel(id), "all:Cancelled@1");
}

#[test]
fn a_failure_or_a_guard_stops_the_work_that_is_queued() {
    let (mut stage, _) = Stage::with(para((count(), fail("no"), count())).in_bucket(&turns(9)).caught());
    assert_eq!((stage.tick(1).as_str(), stage.world.count), ("[no]@0", 1));
    stage.spawn(repeat(9, count()).in_bucket(&turns(9)).guard(|world| world.count < 4));
    stage.tick(1);
    assert_eq!((stage.world.count, stage.scheduler.len()), (4, 0));
}

#[test]
fn a_skip_has_no_budget() {
    let (mut stage, id) = Stage::with(seq((repeat(100_000, count()).in_bucket(&turns(1)), note("end"))));
    stage.spawn(job("other", 9).in_bucket(&turns(1)));
    stage.ticks(2, 0);
    assert_eq!(stage.skip(id), DONE);
    assert_eq!((stage.log().as_str(), stage.world.count), ("end@0", 100_000));
}

#[test]
fn pushed_progress_keeps_up_with_the_turns() {
    let (mut stage, _) = Stage::with(repeat(8, count()).in_bucket(&turns(2)).shown());
    for expected in [0.25, 0.5, 0.75, 1.0] {
        stage.tick(1);
        assert_eq!(stage.world.bar.last(), Some(&expected));
    }
}

#[test]
fn work_that_spawns_or_runs_on_a_part_or_in_a_graph_keeps_to_the_budget() {
    let mut graph = Graph::new();
    (0..9).for_each(|_| _ = graph.add_unnamed(count()));
    let spawns = call_cx(|world: &mut World, cx| {
        world.count += 1;
        cx.spawn(nothing());
    });
    let on_part = repeat(9, call(|count: &mut u32| *count += 1)).on_part(|world: &mut World| &mut world.count);
    for work in [graph.build().unwrap().boxed(), repeat(9, spawns).boxed(), on_part.boxed()] {
        let (mut stage, _) = Stage::with(work.in_bucket(&turns(2)));
        stage.ticks(2, 1);
        assert_eq!(stage.world.count, 4);
    }
}

#[test]
fn a_closure_that_a_message_wakes_in_a_bucket_gets_its_message() {
    let listener = |world: &mut World, cx: &mut Cx<World>| {
        world.count += cx.event::<u32>().copied().unwrap_or(0);
        cx.suspend_on_event::<u32>()
    };
    let (mut stage, _) = Stage::with(listener.in_bucket(&turns(1)));
    stage.spawn(job("a", 9).in_bucket(&turns(1)));
    stage.tick(1);
    stage.scheduler.post_all([1_u32, 2, 3]);
    stage.tick(1);
    assert_eq!(stage.world.count, 6);
}
