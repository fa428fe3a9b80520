//! A panic ends one task, reaches the caller, and leaves the scheduler usable.

use crate::support::*;

#[derive(Clone)]
struct BoomOnDrop;

impl Drop for BoomOnDrop {
    fn drop(&mut self) {
        boom();
    }
}

fn explode() -> impl Act<World> {
    call(|_: &mut World| boom())
}

/// Plays `act` between two bystanders, with a message at 5 ms. Gives what it logged.
#[track_caller]
fn log_of_panicking(act: impl Act<World>) -> String {
    let (mut stage, _) = Stage::with(seq((idle(5), emit(1_u32), idle(4), count())));
    let id = stage.spawn(act);
    stage.spawn(seq((wait_event::<u32>(), idle(4), count())));
    stage.expect_boom(|stage| stage.try_tick(ms(10)));
    assert_eq!(stage.world.count, 2, "the tick finishes for the others");
    assert!(!stage.scheduler.is_alive(id) && stage.scheduler.is_empty());

    let log = stage.log();
    stage.spawn(after(1, "usable"));
    assert_eq!(stage.tick(1), "usable@11");
    log
}

#[test]
fn a_leaf_that_panics_is_cleaned_up_with_its_task() {
    let all = para((never().watched("a"), seq((idle(2), explode().watched("b"))), never().watched("c")));
    assert_eq!(log_of_panicking(all.watched("all")), "b:Failed@2 c:Cancelled@2 a:Cancelled@2 all:Failed@2");
}

#[test]
fn a_panic_in_the_first_call_cleans_up_what_had_started() {
    let all = para((never().watched("a"), explode(), never().watched("c")));
    assert_eq!(log_of_panicking(all.boxed().watched("all")), "a:Cancelled@0 all:Failed@0");
}

#[test]
fn a_panic_is_not_handled_or_retried() {
    assert_eq!(log_of_panicking(retry(3, ms(1), seq((note("try"), explode()))).caught()), "try@0");
}

#[test]
fn a_cleanup_that_panics_runs_once_and_stops_no_other() {
    let bad = |world: &mut World, _: Outcome| {
        world.log.push("bad".into());
        boom();
    };
    let first = race((never().watched("a"), never().finally(bad), idle(2)));
    assert_eq!(log_of_panicking(seq((first, note("next"))).watched("all")), "bad a:Cancelled@2 all:Failed@2");
    assert_eq!(log_of_panicking(seq((idle(2).finally(bad), note("next"))).watched("all")), "bad all:Failed@2");
}

#[test]
fn cancel_and_shutdown_pass_a_panic_on_after_the_other_cleanups() {
    let bad = || para((never().watched("a"), never().finally(|_, _| boom())));
    let (mut stage, id) = Stage::with(bad());
    stage.spawn(never().watched("b"));
    stage.spawn(bad());
    stage.tick(0);
    stage.expect_boom(|stage| stage.cancel(id));
    assert_eq!(stage.log(), "a:Cancelled@0");
    stage.expect_boom(|stage| stage.scheduler.shutdown(&mut stage.world));
    assert_eq!(stage.tick(0), "a:Cancelled@0 b:Cancelled@0");
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_filter_that_panics_ends_only_its_own_task() {
    let picky = wait_event_if(|_: &u32| panic!("boom"));
    assert_eq!(log_of_panicking(seq((picky, note("next"))).watched("a")), "a:Failed@5");
}

#[test]
fn handlers_conditions_builders_and_curves_may_panic() {
    let acts = [
        each_event(|_: &mut World, _: &u32| boom()).boxed(),
        until(|_: &World| panic!("boom")).boxed(),
        never().guard(|_| panic!("boom")).boxed(),
        with(|_| (), |()| -> BoxAct<World> { panic!("boom") }).boxed(),
        tween(|world: &mut World| &mut world.x, 1.0, ms(50)).ease(|_| panic!("boom")).boxed(),
        never().report_progress(|_, _| boom()).boxed(),
        explode().in_bucket(&Bucket::count("work", 1)).boxed(),
        explode().at_speed(Speed::times(2)).exclusive("camera").boxed(),
    ];
    for act in acts {
        let log = log_of_panicking(act.watched("a"));
        assert!(log.starts_with("a:Failed@") && !log.contains(' '), "{log}");
    }
}

#[test]
fn an_act_whose_drop_panics_stops_no_other() {
    let holder = |bomb: BoomOnDrop| {
        move |_: &mut World, _: &mut Cx<World>| {
            let _held = &bomb;
            Step::Done
        }
    };
    assert_eq!(log_of_panicking(seq((after(2, "a"), holder(BoomOnDrop)))), "a@2");
    assert_eq!(log_of_panicking(unique(holder(BoomOnDrop)).watched("a")), "a:Failed@0");

    let (mut stage, id) = Stage::with(holder(BoomOnDrop));
    stage.expect_boom(|stage| stage.cancel(id));
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_filter_whose_drop_panics_stops_no_other() {
    let mut bomb = Some(BoomOnDrop);
    let picky = unique(move |_: &mut World, cx: &mut Cx<World>| match bomb.take() {
        Some(bomb) => cx.suspend_on_event_if(move |_: &u32| {
            let _held = &bomb;
            true
        }),
        None => Step::Done,
    });
    assert_eq!(log_of_panicking(picky), "");
}

#[test]
fn a_message_whose_drop_panics_leaves_the_scheduler_usable() {
    let (mut stage, _) = Stage::with(hear_all("a"));
    stage.spawn(after(5, "timer"));
    stage.scheduler.post(BoomOnDrop);
    stage.scheduler.post(1_u32);
    stage.expect_boom(|stage| stage.try_tick(ms(10)));
    stage.scheduler.post(2_u32);
    assert_eq!(stage.tick(1), "a1@0 timer@5 a2@10");
}

#[test]
fn failures_of_a_tick_that_panicked_are_not_lost() {
    let (mut stage, _) = Stage::with(fail("no").named("a"));
    stage.spawn(explode());
    stage.spawn(explode());
    stage.expect_boom(|stage| stage.try_tick(ms(1)));
    assert_eq!(stage.failure(1).to_string(), "a: no");
}

#[test]
fn a_panic_wakes_joiners_and_releases_what_the_task_held() {
    let (mut stage, id) = Stage::with(seq((idle(2), explode())).exclusive("camera"));
    stage.spawn(join(id).then(|outcome| note(format!("{outcome:?}"))));
    stage.spawn(after(1, "heir").exclusive("camera"));
    stage.expect_boom(|stage| stage.try_tick(ms(5)));
    assert_eq!(stage.log(), "Some(Failed)@2 heir@3");
}

#[test]
fn a_panic_in_a_skip_reaches_the_caller_and_moves_no_other_clock() {
    let (mut stage, id) = Stage::with(seq((idle(500), explode())).watched("a"));
    stage.spawn(after(5, "bystander"));
    stage.tick(1);
    stage.expect_boom(|stage| stage.skip(id));
    assert_eq!(stage.log(), "a:Failed@500");
    assert_eq!(stage.tick(9), "bystander@5");
}
