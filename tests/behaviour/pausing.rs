//! What stands still in a pause, and what is kept for afterwards.

use crate::support::*;

/// A stage on which `act` has started and is now paused.
fn paused(act: impl Act<World>) -> (Stage, TaskId) {
    let (mut stage, id) = Stage::with(act);
    stage.tick(0);
    stage.scheduler.pause(id);
    (stage, id)
}

#[test]
fn a_pause_stops_the_clock() {
    let (mut stage, id) = Stage::with(after(5000, "end"));
    stage.tick(1000);
    stage.scheduler.pause(id);
    assert_eq!(stage.tick(10_000), "");
    stage.scheduler.resume(id);
    assert_eq!(stage.tick(3999), "");
    assert_eq!(stage.tick(1), "end@5000");
}

#[test]
fn a_pause_stops_tick_counts_tweens_timeouts_and_busy_acts() {
    let ticks = seq((wait_ticks(2), note("ticks")));
    let (mut stage, id) = paused(para((busy("a"), ticks, slide(20.0, 20))).timeout(ms(50)));
    assert_eq!((stage.ticks(9, 10).concat().as_str(), stage.world.x), ("", 0.0));
    stage.scheduler.resume(id);
    assert_eq!((stage.tick(10).as_str(), stage.world.x), ("a@0", 10.0));
    assert_eq!((stage.tick(10).as_str(), stage.world.x), ("a@10 ticks@10", 20.0));
}

#[test]
fn pauses_do_not_count_up() {
    let (mut stage, id) = paused(busy("a"));
    stage.scheduler.pause(id);
    assert!(stage.scheduler.is_paused(id));
    stage.scheduler.resume(id);
    stage.scheduler.resume(id);
    assert!(!stage.scheduler.is_paused(id));
    assert_eq!(stage.tick(1), "a@0");
}

#[test]
fn a_pause_and_resume_within_ticks_cost_exactly_the_time_between() {
    let log = story_of(|stage| {
        let id = stage.spawn(seq((after(10, "own"), emit(1_u32))));
        stage.spawn(seq((
            idle(3),
            ask(move |cx, _| cx.pause(id)),
            idle(20),
            ask(move |cx, _| cx.resume(id)),
            hear("n"),
        )));
    });
    assert_eq!(log, "own@10 n1@30");
}

#[test]
fn a_task_that_pauses_itself_takes_no_step_until_it_resumes() {
    let (mut stage, id) = Stage::with(para((seq((ask(|cx, _| cx.pause(cx.id())), note("a"))), note("b"))));
    assert_eq!(stage.ticks(2, 5), ["", ""]);
    stage.scheduler.resume(id);
    assert_eq!(stage.tick(5), "a@0 b@0");
}

#[test]
fn a_timer_that_was_due_when_the_pause_came_fires_on_resuming() {
    let (mut stage, _) = Stage::with(seq((idle(5), ask(|cx, ids| cx.pause(ids[1])))));
    let id = stage.spawn(after(5, "a"));
    assert_eq!(stage.tick(10), "");
    stage.scheduler.resume(id);
    assert_eq!(stage.tick(0), "a@5");
}

#[test]
fn a_pause_and_resume_at_one_instant_call_a_busy_act_once() {
    let blink = ask(|cx, ids| {
        cx.pause(ids[0]);
        cx.pause(ids[2]);
        cx.resume(ids[0]);
        cx.resume(ids[2]);
    });
    let (mut stage, _) = Stage::with(busy("a"));
    stage.spawn(forever(blink));
    stage.spawn(busy("b"));
    assert_eq!(stage.ticks(2, 1), ["a@0 b@0", "a@1 b@1"]);
}

#[test]
fn a_wait_keeps_the_first_message_that_would_end_it() {
    let even = wait_event_if(|n: &u32| n.is_multiple_of(2)).then(|&n| note(n));
    let (mut stage, id) = paused(para((even, forever(hear("any")))));
    stage.scheduler.post_all(1..=4_u32);
    assert_eq!(stage.ticks(100, 1).concat(), "");
    stage.scheduler.resume(id);
    assert_eq!(stage.ticks(2, 1), ["any1@0 2@0", ""]);
}

#[test]
fn each_event_keeps_all_and_they_arrive_in_posting_order_before_new_ones() {
    let keys = each_event(|world: &mut World, key: &char| world.log.push(key.to_string()));
    let (mut stage, id) = paused(para((hear_all("n"), keys)));
    stage.scheduler.post('x');
    stage.scheduler.post(1_u32);
    stage.tick(1);
    stage.scheduler.post('y');
    stage.scheduler.post(2_u32);
    stage.tick(1);
    stage.scheduler.post(3_u32);
    stage.scheduler.resume(id);
    assert_eq!(stage.tick(1), "x n1@0 y n2@0 n3@0");
}

#[test]
fn of_two_kept_messages_the_first_posted_wins_a_race() {
    let (mut stage, id) = paused(race((hear("number"), wait_event::<char>().then(|&key| note(key)))));
    stage.scheduler.post('x');
    stage.scheduler.post(1_u32);
    stage.tick(1);
    stage.scheduler.resume(id);
    assert_eq!(stage.tick(1), "x@0");
}

#[test]
fn a_task_paused_in_the_middle_of_a_delivery_keeps_that_message() {
    let (mut stage, _) = Stage::with(seq((wait_event::<u32>(), ask(|cx, ids| cx.pause(ids[1])))));
    let id = stage.spawn(hear_all("n"));
    stage.scheduler.post_all([1_u32, 2]);
    assert_eq!(stage.tick(1), "");
    stage.scheduler.resume(id);
    assert_eq!(stage.tick(1), "n1@0 n2@0");
}

#[test]
fn a_handler_that_pauses_its_own_task_misses_nothing() {
    let one_at_a_time = each_event_cx(|world: &mut World, number: &u32, cx| {
        world.note(number, cx);
        cx.pause(cx.id());
    });
    let (mut stage, id) = Stage::with(one_at_a_time);
    stage.scheduler.post_all(1..=3_u32);
    for expected in ["1@0", "2@0", "3@0", ""] {
        assert_eq!(stage.tick(0), expected);
        stage.scheduler.resume(id);
    }
}

#[test]
fn input_delivered_in_a_pause_is_never_heard() {
    let (mut stage, id) = paused(para((hear("once"), hear_all("all"))));
    stage.scheduler.post_input(1_u32);
    stage.tick(0);
    stage.scheduler.resume(id);
    stage.scheduler.post_input(2_u32);
    assert_eq!(stage.tick(0), "once2@0 all2@0");
}

#[test]
fn the_key_that_closes_the_pause_menu_answers_no_dialogue() {
    let (mut stage, dialogue) = paused(hear_all("dialogue"));
    stage.scheduler.post_input(1_u32);
    stage.scheduler.resume(dialogue);
    assert_eq!(stage.tick(0), "");

    stage.scheduler.pause(dialogue);
    stage.spawn(seq((hear("menu"), ask(move |cx, _| cx.resume(dialogue)))));
    stage.scheduler.post_input(2_u32);
    stage.scheduler.post_input(3_u32);
    stage.scheduler.post(4_u32);
    assert_eq!(stage.tick(0), "menu2@0 dialogue4@0");
}

#[test]
fn the_key_that_closes_the_pause_menu_answers_no_dialogue_through_a_remote() {
    let (mut stage, dialogue) = paused(hear_all("dialogue"));
    stage.scheduler.post_input(1_u32);
    stage.world.remote.resume(dialogue);
    assert_eq!(stage.tick(0), "");
}

#[test]
fn resources_and_joins_that_end_in_a_pause_are_seen_afterwards() {
    let (level, resolver) = ResourceHandle::pending("level");
    let (mut stage, other) = Stage::with(idle(5));
    let joined = join(other).then(|outcome| note(format!("{outcome:?}")));
    let id = stage.spawn(para((seq((wait_for(level), note("level"))), joined)));
    stage.tick(1);
    stage.scheduler.pause(id);
    resolver.resolve(());
    assert_eq!(stage.ticks(2, 10), ["", ""]);
    stage.scheduler.resume(id);
    assert_eq!(stage.tick(0), "level@1 Some(Done)@1");
}

#[test]
fn a_paused_task_can_be_cancelled_and_drops_what_it_kept() {
    let message = std::rc::Rc::new(());
    let (mut stage, id) = paused(each_event(|_, _: &std::rc::Rc<()>| ()).watched("a"));
    stage.scheduler.post(message.clone());
    stage.tick(5);
    assert_eq!(stage.cancel(id), "a:Cancelled@0");
    stage.tick(5);
    assert_eq!(std::rc::Rc::strong_count(&message), 1);
}

#[test]
fn a_timed_pause_ends_at_its_own_instant() {
    let log = story_of(|stage| {
        let id = stage.spawn(seq((after(10, "own"), emit(1_u32))));
        stage.spawn(seq((idle(3), ask(move |cx, _| cx.pause_for(id, ms(7))), hear("n"))));
    });
    assert_eq!(log, "own@10 n1@17");
}

#[test]
fn overlapping_timed_pauses_last_until_the_latest_end() {
    let log = story_of(|stage| {
        let id = stage.spawn(seq((idle(1), emit(1_u32))));
        stage.spawn(hear("n"));
        stage.scheduler.pause_for(id, ms(20));
        stage.world.remote.pause_for(id, ms(5));
    });
    assert_eq!(log, "n1@21");
}

#[test]
fn a_task_can_stop_itself_for_a_time_even_for_none() {
    let log = story_of(|stage| {
        let stop = |millis| ask(move |cx, _| cx.pause_for(cx.id(), ms(millis)));
        stage.spawn(seq((stop(0), emit(1_u32), stop(8), emit(2_u32))));
        stage.spawn(repeat(2, hear("n")));
    });
    assert_eq!(log, "n1@0 n2@8");
}

#[test]
fn hit_stop_and_the_pause_menu_do_not_undo_each_other() {
    let (mut stage, id) = paused(after(1, "a"));
    stage.scheduler.pause_for(id, ms(5));
    assert_eq!(stage.tick(10), "");
    stage.scheduler.pause_for(id, ms(5));
    stage.scheduler.resume(id);
    assert_eq!(stage.tick(5), "");
    assert_eq!(stage.tick(1), "a@1");
}

#[test]
fn a_batch_that_follows_input_of_its_type_is_kept_for_a_paused_task() {
    let (mut stage, id) = Stage::with(hear_all("heard"));
    stage.tick(0);
    stage.scheduler.pause(id);
    stage.scheduler.post_input(1_u32);
    stage.scheduler.post_all([2_u32, 3]);
    stage.tick(0);
    stage.scheduler.resume(id);
    assert_eq!(stage.tick(0), "heard2@0 heard3@0");
}
