//! Clocks that run faster or slower than the scheduler's.

use crate::support::*;

const HALF: Speed = Speed::ratio(1, 2);
const DOUBLE: Speed = Speed::times(2);

#[test]
fn a_speed_applies_from_the_instant_it_was_set() {
    let log = story_of(|stage| {
        let id = stage.spawn(seq((after(20, "own"), emit(1_u32))));
        let set = |speed| ask(move |cx, _| cx.set_speed(id, speed));
        stage.spawn(seq((idle(4), set(DOUBLE), idle(3), set(HALF), hear("n"))));
    });
    assert_eq!(log, "own@20 n1@27");
}

#[test]
fn the_speeds_of_task_groups_and_subtree_multiply() {
    let log = story_of(|stage| {
        let group = Group::named("fast");
        let id = stage.scheduler.spawn_in(group, seq((idle(60), emit(1_u32))).at_speed(Speed::times(5)));
        stage.scheduler.set_speed(group, Speed::times(3));
        stage.scheduler.set_speed(id, HALF);
        stage.spawn(hear("n"));
    });
    assert_eq!(log, "n1@8");
}

#[test]
fn a_subtree_has_its_own_speed_and_leaves_the_rest_alone() {
    let fast = seq((after(10, "fast"), after(10, "inner").at_speed(HALF))).at_speed(DOUBLE);
    assert_eq!(story(para((seq((fast, after(1, "then"))), after(7, "plain")))), "fast@10 plain@7 inner@20 then@16");
}

#[test]
fn a_timeout_runs_on_the_clock_where_it_stands() {
    assert_eq!(story(seq((idle(10).at_speed(DOUBLE).timeout(ms(5)), note("done")))), "done@5");
    assert_eq!(story(never().timeout(ms(10)).at_speed(DOUBLE).caught()), "[timed out after 10ms]@5");
}

#[test]
fn an_awkward_ratio_does_not_drift() {
    for (speed, beats) in [(Speed::ratio(1, 3), 1000), (Speed::ratio(7, 3), 7000)] {
        let (mut stage, id) = Stage::with(forever(seq((idle(1), count()))));
        stage.scheduler.set_speed(id, speed);
        for frame in 1..=210 {
            stage.try_tick(Duration::from_secs(frame) / 70 - stage.scheduler.now()).unwrap();
        }
        assert_eq!(stage.world.count, beats);
    }
}

#[test]
fn speed_scales_dt_but_not_ticks() {
    let span = |world: &mut World, cx: &mut Cx<World>| {
        world.note(format!("{:?}", cx.dt()), cx);
        Step::Continue
    };
    let (mut stage, id) = Stage::with(para((span, seq((wait_ticks(1), note("ticks"))), slide(100.0, 100))));
    stage.scheduler.set_speed(id, DOUBLE);
    assert_eq!(stage.ticks(2, 10), ["20ms@0", "20ms@20 ticks@20"]);
    assert_eq!(stage.world.x, 40.0);
}

#[test]
fn at_speed_zero_the_clock_stands_and_the_task_still_runs() {
    let (mut stage, id) = Stage::with(para((after(5, "timer"), hear("n"))));
    stage.tick(2);
    stage.scheduler.set_speed(id, Speed::times(0));
    stage.tick(100);
    stage.scheduler.post(1_u32);
    assert_eq!(stage.tick(100), "n1@2");
    stage.scheduler.set_speed(id, Speed::NORMAL);
    assert_eq!(stage.tick(3), "timer@5");
}

#[test]
fn a_pause_stops_the_clocks_of_subtrees() {
    let (mut stage, id) = Stage::with(seq((after(20, "fast").at_speed(DOUBLE), note("then"))));
    stage.tick(4);
    stage.scheduler.pause_for(id, ms(100));
    assert_eq!(stage.tick(105), "");
    assert_eq!(stage.tick(1), "fast@20 then@10");
}

#[test]
fn a_new_task_starts_at_the_schedulers_clock() {
    let (mut stage, id) = Stage::with(seq((idle(10), spawn(after(10, "child")))));
    stage.scheduler.set_speed(id, DOUBLE);
    assert_eq!(stage.tick(20), "child@15");
}

#[test]
fn the_highest_speed_saturates() {
    let (mut stage, id) =
        Stage::with(seq((wait(Duration::from_secs(1 << 30)), count())).at_speed(Speed::times(u32::MAX)));
    stage.scheduler.set_speed(id, Speed::times(u32::MAX));
    stage.try_tick(Duration::MAX).unwrap();
    assert_eq!(stage.world.count, 1);
}
