//! Progress never falls, and is 1 only when done.

use crate::support::*;

/// The progress after each tick of 10 ms, in hundredths, until the act ends.
fn readings(act: impl Act<World>) -> Vec<u32> {
    let (mut stage, id) = Stage::with(act);
    assert_eq!(stage.progress(id), 0.0);
    let read = || {
        stage.tick(10);
        stage.scheduler.progress(id).inspect(|done| assert!((0.0..1.0).contains(done), "{done}"))
    };
    std::iter::from_fn(read).take(50).map(|done| (done * 100.0).round() as u32).collect()
}

#[test]
fn waits_and_tweens_count_their_time() {
    assert_eq!(readings(idle(40)), [25, 50, 75]);
    assert_eq!(readings(slide(1.0, 40)), [25, 50, 75]);
    assert_eq!(readings(during(ms(40), |_, _| ())), [25, 50, 75]);
    assert_eq!(readings(idle(80).at_speed(Speed::times(2))), [25, 50, 75]);
}

#[test]
fn composites_add_their_children_up_by_weight() {
    assert_eq!(readings(seq((idle(10), idle(20).weight(4)))), [20, 60]);
    assert_eq!(readings(para((idle(10), idle(20).weight(4)))), [60]);
    assert_eq!(readings(repeat(4, idle(10))), [25, 50, 75]);
    assert_eq!(readings(race((idle(100), idle(40)))), [25, 50, 75]);
    assert_eq!(readings(seq((idle(10).weight(0), idle(20)))), [0, 50]);
}

#[test]
fn a_graph_counts_nodes_that_have_not_started() {
    let mut graph = Graph::new();
    graph.add("b", idle(20).weight(4)).after(["a"]);
    graph.add("a", idle(10));
    assert_eq!(readings(graph.build().unwrap()), [20, 60]);
}

#[test]
fn adapters_pass_progress_through() {
    let wrapped = idle(40).named("a").boxed().watched("a").timeout(ms(50)).guard(|_| true).exclusive("camera");
    let wrapped = wrapped.with_background(idle(10)).in_bucket(&Bucket::count("work", 1)).caught().stops_skip();
    assert_eq!(readings(wrapped.omit_on_skip().interrupt(never(), nothing())), [25, 50, 75]);
}

#[test]
fn an_act_not_built_yet_reserves_its_weight() {
    let found = with(|_| 3, |&count| seq(vec![wait(ms(10)); count])).weight(3);
    assert_eq!(readings(seq((idle(10), found))), [25, 50, 75]);
}

#[test]
fn progress_does_not_fall_when_work_starts_over() {
    let fails_late = || seq((idle(30).weight(9), fail("no")));
    let acts = [
        retry(3, ms(10), fails_late()).caught().boxed(),
        fails_late().or_else(|_| idle(50)).boxed(),
        idle(40).interrupt(idle(30), idle(50)).boxed(),
        select(((idle(30), idle(50)), (idle(40), idle(10)))).boxed(),
        forever(idle(30)).boxed(),
    ];
    for act in acts {
        let read = readings(act.clone());
        assert!(read.is_sorted(), "{read:?}");
        let (mut stage, _) = Stage::with(act.shown());
        stage.ticks(20, 10);
        assert!(stage.world.bar.is_sorted(), "{:?}", stage.world.bar);
    }
}

#[test]
fn acts_of_no_length_or_weight_give_a_number_below_one() {
    let acts = [
        seq((idle(0), slide(1.0, 0), seq(()), repeat(0, idle(1)), never().weight(0))).boxed(),
        never().weight(0).boxed(),
        seq((note("a").weight(1e30), never())).boxed(),
        para((idle(5).weight(f64::MAX), idle(500).weight(f64::MAX))).boxed(),
        wait(Duration::MAX).boxed(),
    ];
    for act in acts {
        assert!(!readings(act).is_empty());
    }
}

#[test]
fn pushed_progress_reaches_one_only_when_the_act_is_done() {
    let bar_of = |act: BoxAct<World>| {
        let (mut stage, _) = Stage::with(race((act.shown().caught(), wait_ticks(5))));
        stage.finish(ms(10));
        stage.world.bar
    };
    assert_eq!(bar_of(seq((wait_ticks(1), wait_ticks(1).weight(3))).boxed()), [0.0, 0.25, 1.0]);
    assert_eq!(bar_of(seq((wait_ticks(1), never())).boxed()), [0.0, 0.5]);
    assert!(!bar_of(seq((wait_ticks(1), fail("no"))).boxed()).contains(&1.0));
    assert_eq!(bar_of(seq(()).boxed()).last(), Some(&1.0));
}

#[test]
fn a_paused_task_keeps_its_progress() {
    let (mut stage, id) = Stage::with(idle(40));
    stage.tick(10);
    stage.scheduler.pause(id);
    stage.tick(100);
    assert_eq!(stage.progress(id), 0.25);
}

#[test]
#[should_panic(expected = "weight")]
fn a_weight_that_is_not_a_number_is_refused() {
    Stage::with(never().weight(f64::NAN));
}

#[test]
fn reporting_does_not_change_a_loops_pace() {
    let mut is_second = true;
    let two_ticks = move |_: &mut World, _: &mut Cx<World>| {
        is_second ^= true;
        if is_second { Step::Done } else { Step::Continue }
    };
    let (mut stage, _) = Stage::with(forever(seq((two_ticks.report_progress(|_, _| {}), count()))));
    stage.ticks(10, 10);
    assert_eq!(stage.world.count, 5);
}

#[test]
fn only_the_branch_that_was_taken_counts() {
    assert_eq!(readings(if_else(|_: &World| true, idle(40), idle(20))), [25, 50, 75]);
    assert_eq!(readings(select(((idle(20), idle(20)), (idle(25), nothing())))), [40, 50, 75]);
}

#[test]
fn a_repeat_counts_the_round_under_way_and_weighs_as_all_its_rounds() {
    assert_eq!(readings(repeat(2, idle(20))), [25, 50, 75]);
    assert_eq!(readings(seq((repeat(3, idle(10).weight(2)), idle(20).weight(4)))), [20, 40, 60, 80]);
}
