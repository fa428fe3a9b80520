//! Failure, timeouts, cancelling and cleanup.

use std::num::ParseIntError;

use crate::support::*;

#[test]
fn a_failure_cleans_up_itself_then_its_siblings_last_to_first_then_its_parent() {
    let pair = para((never().watched("c1"), never().watched("c2"))).watched("c");
    let all = para((never().watched("a"), seq((idle(5), fail("no"))).watched("b"), pair, idle(1).watched("d")));
    assert_eq!(
        story(all.watched("all").caught()),
        "d:Done@1 b:Failed@5 c2:Cancelled@5 c1:Cancelled@5 c:Cancelled@5 a:Cancelled@5 all:Failed@5 [no]@5"
    );
}

#[test]
fn the_winner_of_a_race_cleans_up_first() {
    let first = race((never().watched("a"), idle(5).watched("b"), never().watched("c"))).watched("race");
    assert_eq!(story(seq((first, note("next")))), "b:Done@5 c:Cancelled@5 a:Cancelled@5 race:Done@5 next@5");
}

#[test]
fn a_race_fails_if_its_first_child_to_end_does() {
    assert_eq!(story(race((after(9, "slow"), seq((idle(2), fail("no"))))).caught()), "[no]@2");
}

#[test]
fn a_tick_finishes_for_the_others_and_returns_every_failure_with_its_path() {
    let (mut stage, late) = Stage::with(seq((idle(5), fail("late").named("step"))).named("scene"));
    let early = stage.spawn(fail("early").named("guard"));
    stage.spawn(after(9, "bystander"));
    let failed = stage.try_tick(ms(10)).unwrap_err();
    let errors: Vec<_> = failed.errors().iter().map(|error| (error.task(), error.to_string())).collect();
    assert_eq!(errors, [(Some(early), "guard: early".into()), (Some(late), "scene > step: late".into())]);
    assert_eq!(failed.errors()[1].path(), ["scene", "step"]);
    let text = Box::<dyn std::error::Error + Send + Sync>::from(failed).to_string();
    assert!(text.contains("guard: early") && text.contains("scene > step: late"), "{text}");
    assert_eq!(stage.tick(1), "bystander@9");
}

#[test]
fn a_spawned_task_that_nobody_watches_still_reports_its_failure() {
    let (mut stage, _) = Stage::with(spawn(fail("no").named("child")).caught());
    assert_eq!(stage.failure(0).to_string(), "child: no");
}

#[test]
fn errors_keep_their_type() {
    let (mut stage, _) = Stage::with(|_: &mut World, _: &mut Cx<World>| -> Result<Step, Error> {
        "x".parse::<u8>()?;
        Ok(Step::Done)
    });
    assert!(stage.failure(0).downcast_ref::<ParseIntError>().is_some());
    stage.spawn(|_: &mut World, cx: &mut Cx<World>| cx.fail(std::fmt::Error));
    assert!(stage.failure(0).downcast_ref::<std::fmt::Error>().is_some());
}

#[test]
fn or_else_runs_only_after_a_failure_and_can_fail_itself() {
    assert_eq!(story(note("fine").caught()), "fine@0");
    assert_eq!(story(fail("first").or_else(|_| seq((idle(2), fail("second")))).caught()), "[second]@2");
    let (mut stage, id) = Stage::with(never().caught());
    stage.tick(0);
    assert_eq!(stage.cancel(id), "");
}

#[test]
fn a_timeout_cancels_its_act_and_fails() {
    assert_eq!(story(never().watched("a").timeout(ms(5)).caught()), "a:Cancelled@5 [timed out after 5ms]@5");
    let (mut stage, _) = Stage::with(never().timeout(Duration::ZERO));
    assert!(matches!(stage.failure(0).downcast_ref(), Some(Fault::TimedOut(Duration::ZERO))));
}

#[test]
fn an_act_that_ends_exactly_at_its_timeout_is_done() {
    assert_eq!(story(after(5, "timer").timeout(ms(5))), "timer@5");
    assert_eq!(story(note("instant").timeout(Duration::ZERO)), "instant@0");
    assert_eq!(story(seq((slide(1.0, 5), note("tween"))).timeout(ms(5))), "tween@5");
    let log = story_of(|stage| {
        stage.spawn(hear("message").timeout(ms(5)));
        let sender = stage.spawn(seq((idle(5), spawn(emit(1_u32)))));
        stage.spawn(seq((join(sender), note("join"))).timeout(ms(5)));
    });
    assert_eq!(log, "join@5 message1@5");
}

#[test]
fn an_inner_timeout_of_the_same_length_can_be_handled_in_time() {
    assert_eq!(story(never().timeout(ms(5)).or_else(|_| note("inner")).timeout(ms(5))), "inner@5");
}

#[test]
fn cancelling_cleans_up_only_what_started_and_only_once() {
    let steps = seq((note("a").watched("a"), busy("b").watched("b"), note("c").watched("c")));
    let (mut stage, id) = Stage::with(steps.watched("all"));
    assert_eq!(stage.tick(5), "a@0 a:Done@0 b@0");
    assert_eq!(stage.cancel(id), "b:Cancelled@5 all:Cancelled@5");
    assert_eq!(stage.cancel(id), "");
    assert_eq!(stage.tick(5), "");
}

#[test]
fn a_task_cancelled_before_it_starts_has_no_cleanup() {
    let (mut stage, id) = Stage::with(note("a").watched("a"));
    assert_eq!(stage.cancel(id), "");
    stage.spawn(ask(|cx, _| cx.cancel(cx.spawn(note("b").watched("b")))));
    assert_eq!(stage.tick(0), "");
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_cancelled_task_stays_dead_when_its_cause_arrives() {
    let (handle, resolver) = ResourceHandle::pending("level");
    let (mut stage, other) = Stage::with(idle(5));
    let waits =
        [idle(5).boxed(), wait_ticks(1).boxed(), hear("a").boxed(), wait_for(handle).boxed(), join(other).boxed()];
    let ids = waits.map(|wait| stage.spawn(seq((wait, note("woke")))));
    stage.tick(0);
    for id in ids {
        stage.cancel(id);
        stage.spawn(seq((never(), note("heir"))));
    }
    stage.scheduler.post(1_u32);
    resolver.resolve(());
    assert_eq!(stage.ticks(2, 10), ["", ""]);
}

#[test]
fn a_cancel_takes_effect_before_the_next_step_of_the_task_that_asked() {
    let (mut stage, _) = Stage::with(never().finally(|world, _| world.count = 0));
    stage.spawn(seq((ask(|cx, ids| cx.cancel(ids[0])), call(|world: &mut World| world.count = 7))));
    stage.tick(0);
    assert_eq!((stage.world.count, stage.scheduler.len()), (7, 0));
}

#[test]
fn a_cancel_takes_effect_before_the_next_sibling_and_calls_no_leaf_twice() {
    let killer = |world: &mut World, cx: &mut Cx<World>| {
        cx.cancel(world.ids[0]);
        world.note("killer", cx);
        Step::Continue
    };
    let (mut stage, _) = Stage::with(never().watched("victim"));
    stage.spawn(para((busy("a"), killer, busy("b"))));
    assert_eq!(stage.ticks(2, 1), ["a@0 killer@0 victim:Cancelled@0 b@0", "a@1 killer@1 b@1"]);
}

#[test]
fn a_task_that_cancels_itself_takes_no_further_step() {
    let quit = seq((ask(|cx, _| cx.cancel(cx.id())), note("next")));
    let (mut stage, _) = Stage::with(para((never().watched("a"), quit, note("c"))).watched("all"));
    assert_eq!(stage.tick(0), "a:Cancelled@0 all:Cancelled@0");
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_task_cancelled_while_it_is_due_is_not_called() {
    let (mut stage, _) = Stage::with(seq((idle(5), ask(|cx, ids| cx.cancel(ids[1])))));
    stage.spawn(after(5, "victim").watched("victim"));
    assert_eq!(stage.tick(5), "victim:Cancelled@5");
}

#[test]
fn a_cleanup_may_cancel_its_own_task_and_another() {
    let (mut stage, _) = Stage::with(busy("before"));
    let cancels = |other: usize| {
        move |world: &mut World, _: Outcome, cx: &mut Cx<World>| {
            cx.cancel(cx.id());
            cx.cancel(world.ids[other]);
        }
    };
    stage.spawn(seq((wait_ticks(1).finally_cx(cancels(2)), note("next"))).watched("a"));
    stage.spawn(never().finally_cx(cancels(1)).watched("b"));
    stage.spawn(busy("after"));
    stage.tick(1);
    assert_eq!(stage.tick(1), "before@1 a:Cancelled@1 b:Cancelled@1 after@1");
}

#[test]
fn a_cleanup_cancels_another_task_at_once_between_ticks() {
    let (mut stage, id) = Stage::with(never().finally_cx(|world, _, cx| cx.cancel(world.ids[1])).watched("a"));
    stage.spawn(never().watched("b"));
    stage.tick(0);
    assert_eq!(stage.cancel(id), "a:Cancelled@0 b:Cancelled@0");
}

#[test]
fn shutdown_cleans_up_last_to_first_and_leaves_nothing() {
    let (mut stage, _) = Stage::with(never().watched("a"));
    let paused = stage.spawn(never().watched("b").finally_cx(|_, _, cx| _ = cx.spawn(note("heir"))));
    stage.tick(0);
    stage.scheduler.pause(paused);
    stage.spawn(never().watched("unstarted"));
    stage.scheduler.shutdown(&mut stage.world);
    assert!(stage.scheduler.is_empty());
    assert_eq!(stage.tick(0), "b:Cancelled@0 a:Cancelled@0");
}

#[test]
fn dropping_a_scheduler_drops_its_acts_without_cleanup() {
    let capture = std::rc::Rc::new(());
    let held = capture.clone();
    let (mut stage, _) = Stage::with(never().watched("a").finally(|_, _| drop(held)));
    stage.tick(0);
    drop(stage.scheduler);
    assert!(stage.world.log.is_empty());
    assert_eq!(std::rc::Rc::strong_count(&capture), 1);
}

#[test]
fn a_failure_that_a_cancel_overtakes_keeps_its_task_and_path() {
    let leaf = |_: &mut World, cx: &mut Cx<World>| {
        cx.cancel(cx.id());
        cx.fail("boom")
    };
    let (mut stage, id) = Stage::with(seq((leaf.named("inner"),)).named("outer"));
    let error = stage.failure(0);
    assert_eq!((error.to_string().as_str(), error.task()), ("outer > inner: boom", Some(id)));
}
