//! Queueing for a thing that only one act may use, and taking it over.

use crate::support::*;

fn shot(name: &'static str, millis: u64) -> impl Act<World> {
    seq((note(name), idle(millis))).watched(name)
}

fn queued(name: &'static str, millis: u64) -> impl Act<World> {
    shot(name, millis).exclusive("camera")
}

fn takes_over_at(start: u64, name: &'static str, millis: u64) -> impl Act<World> {
    seq((idle(start), shot(name, millis).take_over("camera")))
}

#[test]
fn the_line_is_first_come_first_served_and_hands_over_at_the_same_instant() {
    let log = story_of(|stage| {
        stage.spawn(seq((idle(2), queued("c", 5))));
        stage.spawn(seq((idle(1), queued("b", 5))));
        stage.spawn(queued("a", 5));
        stage.spawn(shot("other", 1).exclusive("dialogue"));
    });
    assert_eq!(log, "a@0 other@0 other:Done@1 a:Done@5 b@5 b:Done@10 c@10 c:Done@15");
}

#[test]
fn branches_of_one_task_queue_too() {
    assert_eq!(story(para((queued("a", 5), queued("b", 5)))), "a@0 a:Done@5 b@5 b:Done@10");
}

#[test]
fn a_holder_that_fails_or_is_cancelled_hands_over() {
    let fails = seq((idle(2), fail("no"))).exclusive("camera").or_else(|_| nothing());
    let log = story(para((fails, race((queued("b", 50), idle(5))), queued("c", 1))));
    assert_eq!(log, "b@2 b:Cancelled@5 c@5 c:Done@6");
}

#[test]
fn cancelling_a_waiter_releases_nothing() {
    let (mut stage, _) = Stage::with(queued("a", 10));
    let waiter = stage.spawn(queued("b", 10));
    stage.spawn(queued("c", 10));
    stage.tick(1);
    assert_eq!(stage.cancel(waiter), "");
    assert_eq!(stage.tick(10), "a:Done@10 c@10");
}

#[test]
fn a_waiter_cancelled_just_as_its_turn_comes_passes_it_on() {
    let (mut stage, holder) = Stage::with(queued("a", 10));
    let waiter = stage.spawn(queued("b", 10));
    stage.spawn(queued("c", 10));
    stage.tick(1);
    stage.cancel(holder);
    assert_eq!(stage.cancel(waiter), "");
    assert_eq!(stage.tick(1), "c@1");
}

#[test]
fn a_looping_script_starves_nobody() {
    let turn = |name| seq((note(name), idle(5))).exclusive("camera");
    let (mut stage, _) = Stage::with(forever(turn("loop")));
    stage.spawn(seq((idle(1), repeat(2, turn("guest")))));
    assert_eq!(stage.tick(25), "loop@0 guest@5 loop@10 guest@15 loop@20 loop@25");
}

#[test]
fn loops_that_hand_over_at_once_let_the_tick_end() {
    let (mut stage, _) = Stage::with(idle(1).exclusive("camera"));
    stage.spawn(forever(count().exclusive("camera")));
    stage.spawn(forever(count().exclusive("camera")));
    stage.ticks(3, 10);
    assert!((6..=8).contains(&stage.world.count), "{}", stage.world.count);
}

#[test]
fn a_holder_may_ask_again_inside_and_keeps_the_thing() {
    let nested = seq((queued("in", 2), shot("over", 1).take_over("camera"), idle(2))).exclusive("camera");
    assert_eq!(story(para((nested, queued("b", 1)))), "in@0 in:Done@2 over@2 over:Done@3 b@5 b:Done@6");
}

#[test]
fn a_paused_holder_keeps_the_thing() {
    let (mut stage, holder) = Stage::with(queued("a", 5));
    stage.spawn(queued("b", 5));
    stage.tick(1);
    stage.scheduler.pause_for(holder, ms(10));
    assert_eq!(stage.tick(15), "a:Done@5 b@15");
}

#[test]
fn a_paused_waiter_does_not_start() {
    let (mut stage, _) = Stage::with(queued("a", 5));
    let waiter = stage.spawn(queued("b", 5));
    stage.tick(1);
    stage.scheduler.pause(waiter);
    assert_eq!(stage.tick(10), "a:Done@5");
    stage.scheduler.resume(waiter);
    assert_eq!(stage.tick(1), "b@1");
}

#[test]
fn taking_over_cleans_the_holder_up_first_and_leaves_the_line_as_it_is() {
    let log = story_of(|stage| {
        stage.spawn(seq((queued("a", 50), after(1, "on"))));
        stage.spawn(queued("b", 1));
        stage.spawn(takes_over_at(3, "boss", 5));
    });
    assert_eq!(log, "a@0 a:Cancelled@3 boss@3 on@4 boss:Done@8 b@8 b:Done@9");
}

#[test]
fn taking_over_a_free_thing_just_runs_and_can_be_taken_over() {
    let log = story_of(|stage| {
        stage.spawn(takes_over_at(2, "c", 1));
        stage.spawn(takes_over_at(0, "a", 9));
        stage.spawn(takes_over_at(2, "d", 1));
    });
    assert_eq!(log, "a@0 a:Cancelled@2 c@2 c:Cancelled@2 d@2 d:Done@3");
}

#[test]
fn a_paused_holder_is_cleaned_up_at_once_and_goes_on_only_when_resumed() {
    let (mut stage, holder) = Stage::with(para((busy("busy"), seq((queued("a", 50), note("on"))))));
    stage.spawn(takes_over_at(3, "boss", 1));
    stage.tick(1);
    stage.scheduler.pause(holder);
    assert_eq!(stage.tick(10), "a:Cancelled@1 boss@3 boss:Done@4");
    stage.scheduler.resume(holder);
    assert_eq!(stage.tick(1), "busy@1 on@1");
}

#[test]
fn a_branch_can_take_over_from_its_sibling_on_either_side() {
    let expected = "a@0 a:Cancelled@3 boss@3 boss:Done@4";
    assert_eq!(story(para((queued("a", 50), takes_over_at(3, "boss", 1)))), expected);
    assert_eq!(story(para((takes_over_at(3, "boss", 1), queued("a", 50)))), expected);
    assert_eq!(story(para((queued("a", 50), takes_over_at(0, "boss", 1)))), "a@0 a:Cancelled@0 boss@0 boss:Done@1");
}

#[test]
fn a_holder_deep_in_other_acts_is_found_and_its_siblings_are_left_alone() {
    let log = story_of(|stage| {
        let deep = with(|_| (), |()| race((never(), queued("a", 50).boxed().timeout(ms(99))))).guard(|_| true).shown();
        let deep = deep.on_part(|world: &mut World| world).in_bucket(&Bucket::count("work", 9)).exclusive("dialogue");
        stage.spawn(para((after(6, "sibling"), repeat(1, deep.interrupt(never(), nothing()).omit_on_skip()))));
        stage.spawn(takes_over_at(3, "boss", 1));
    });
    assert_eq!(log, "a@0 a:Cancelled@3 boss@3 boss:Done@4 sibling@6");
}

#[test]
fn a_displaced_act_lets_go_of_what_it_held_inside() {
    let log = story_of(|stage| {
        stage.spawn(never().exclusive("dialogue").exclusive("camera"));
        stage.spawn(after(1, "talk").exclusive("dialogue"));
        stage.spawn(takes_over_at(3, "boss", 5));
    });
    assert_eq!(log, "boss@3 talk@4 boss:Done@8");
}

#[test]
fn a_displaced_loop_queues_again() {
    let (mut stage, _) = Stage::with(forever(queued("a", 10)));
    stage.spawn(takes_over_at(3, "boss", 5));
    assert_eq!(stage.tick(10), "a@0 a:Cancelled@3 boss@3 boss:Done@8 a@8");
}

#[test]
fn a_waiter_whose_turn_has_just_come_is_not_lost_to_a_take_over() {
    let log = story_of(|stage| {
        stage.spawn(queued("a", 3));
        stage.spawn(takes_over_at(3, "boss", 5));
        stage.spawn(queued("b", 1));
    });
    assert_eq!(log, "a@0 a:Done@3 boss@3 boss:Done@8 b@8 b:Done@9");
}

#[test]
fn two_loops_that_take_over_from_each_other_let_the_tick_end() {
    let (mut stage, _) = Stage::with(after(5, "bystander"));
    for _ in 0..2 {
        // Counted, so that a fault shows as a failure and not as a hang.
        stage
            .spawn(repeat_while(|world: &World| world.count < 1_500_000, seq((count(), idle(50))).take_over("camera")));
    }
    assert_eq!(stage.tick(10), "bystander@5");
    assert!(stage.world.count < 1_500_000);
}
