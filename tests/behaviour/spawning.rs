//! Spawning, joining, spawning after other tasks, and remotes.

use crate::support::*;

fn joiner(name: &'static str, task: TaskId) -> impl Act<World> {
    join(task).then(move |outcome| note(format!("{name}:{outcome:?}")))
}

#[test]
fn a_spawned_task_starts_after_the_tasks_due_and_before_the_next_message() {
    let log = story_of(|stage| {
        stage.spawn(seq((idle(5), emit(1_u32), spawn(seq((note("child"), hear("child")))), note("parent"))));
        stage.spawn(after(5, "due"));
    });
    assert_eq!(log, "parent@5 due@5 child@5 child1@5");
}

#[test]
fn a_task_spawned_by_one_message_hears_the_next() {
    let (mut stage, _) = Stage::with(seq((wait_event::<u32>(), spawn(hear("child")))));
    stage.scheduler.post_all([1_u32, 2]);
    assert_eq!(stage.tick(0), "child2@0");
}

#[test]
fn a_task_outlives_its_spawner() {
    let (mut stage, parent) = Stage::with(seq((spawn(after(5, "child")), never())));
    stage.tick(1);
    stage.cancel(parent);
    assert_eq!(stage.scheduler.len(), 1);
    assert_eq!(stage.tick(9), "child@5");
}

#[test]
fn a_stale_id_names_no_later_task() {
    let (mut stage, stale) = Stage::with(note("old"));
    stage.tick(0);
    let new = stage.spawn(after(5, "new"));
    assert_ne!(new, stale);
    stage.scheduler.pause(stale);
    stage.scheduler.set_speed(stale, Speed::times(0));
    stage.cancel(stale);
    assert_eq!((stage.skip(stale), stage.scheduler.progress(stale)), (Skipped::Gone, None));
    assert_eq!(stage.tick(5), "new@5");
}

#[test]
fn a_joiner_sees_how_the_task_ended() {
    let log = story_of(|stage| {
        let done = stage.spawn(idle(3));
        let walk = stage.spawn(never());
        stage.spawn(joiner("a", done));
        stage.spawn(joiner("b", walk));
        stage.spawn(seq((idle(7), ask(move |cx, _| cx.cancel(walk)), idle(1), joiner("late", done))));
    });
    assert_eq!(log, "a:Some(Done)@3 b:Some(Cancelled)@7 late:None@8");
}

#[test]
fn joining_does_not_handle_a_failure() {
    let (mut stage, id) = Stage::with(seq((idle(2), fail("no"))));
    stage.spawn(joiner("a", id));
    assert_eq!(stage.failure(5).task(), Some(id));
    assert_eq!(stage.log(), "a:Some(Failed)@2");
}

#[test]
fn a_cancel_between_ticks_wakes_the_joiner_in_the_next() {
    let (mut stage, walk) = Stage::with(never());
    stage.spawn(joiner("a", walk));
    stage.tick(5);
    assert_eq!(stage.cancel(walk), "");
    assert_eq!(stage.tick(5), "a:Some(Cancelled)@5");
}

#[test]
fn joiners_run_after_the_tasks_due_in_spawn_order_and_before_new_ones() {
    let log = story_of(|stage| {
        let target = stage.spawn(seq((idle(5), emit(1_u32), spawn(note("new")))));
        stage.spawn(hear("message"));
        stage.spawn(seq((idle(2), join(target), note("first"))));
        stage.spawn(seq((join(target), note("second"))));
        stage.spawn(after(5, "due"));
    });
    assert_eq!(log, "due@5 first@5 second@5 new@5 message1@5");
}

#[test]
fn an_act_can_join_the_task_that_it_has_just_spawned() {
    let child = call_cx(|world: &mut World, cx| world.ids.push(cx.spawn(note("child"))));
    let parent = seq((child, with(|world: &mut World| world.ids[1], |&id| joiner("parent", id))));
    assert_eq!(story(parent), "child@0 parent:Some(Done)@0");
}

#[test]
fn spawn_after_starts_at_the_instant_when_all_are_done() {
    let log = story_of(|stage| {
        let (a, b) = (stage.spawn(idle(7)), stage.spawn(idle(3)));
        let both = stage.scheduler.spawn_after([a, b, a], after(1, "both"));
        stage.scheduler.spawn_after([], note("free"));
        stage.spawn(ask(move |cx, _| _ = cx.spawn_after([both], note("cx"))));
        stage.world.remote.spawn_after([b], note("remote"));
    });
    assert_eq!(log, "free@0 remote@3 both@8 cx@8");
}

#[test]
fn spawn_after_is_dropped_unstarted_if_one_fails_or_is_cancelled() {
    let (mut stage, failing) = Stage::with(seq((idle(2), fail("no"))));
    let (cancelled, fine) = (stage.spawn(never()), stage.spawn(idle(4)));
    let a = stage.scheduler.spawn_after([fine, failing], note("a").watched("a"));
    stage.scheduler.spawn_after([a], note("b").watched("b"));
    stage.scheduler.spawn_after([cancelled], note("c").watched("c"));
    stage.spawn(joiner("joiner", a));
    assert_eq!(stage.failure(5).task(), Some(failing));
    assert_eq!(stage.cancel(cancelled), "joiner:Some(Cancelled)@2");
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_task_that_waits_for_others_can_be_cancelled_or_paused() {
    let (mut stage, first) = Stage::with(idle(2));
    let cancelled = stage.scheduler.spawn_after([first], note("cancelled"));
    let paused = stage.scheduler.spawn_after([first], count());
    stage.cancel(cancelled);
    stage.scheduler.pause(paused);
    assert_eq!((stage.tick(5).as_str(), stage.world.count), ("", 0));
    stage.scheduler.resume(paused);
    assert_eq!((stage.tick(5).as_str(), stage.world.count), ("", 1));
}

#[test]
fn a_remote_used_between_ticks_is_served_at_the_next() {
    let (mut stage, victim) = Stage::with(busy("victim").watched("victim"));
    stage.tick(1);
    let remote = stage.world.remote.clone();
    remote.cancel(victim);
    let id = remote.spawn(hear("a"));
    remote.post(1_u32);
    assert!(stage.scheduler.is_alive(id) && stage.scheduler.is_alive(victim));
    assert_eq!(stage.tick(1), "victim:Cancelled@1 a1@1");
}

#[test]
fn a_remote_used_in_a_leaf_is_served_when_that_returns() {
    let (mut stage, _) = Stage::with(never().watched("victim"));
    let asks = call(|world: &mut World| {
        world.remote.cancel(world.ids[0]);
        world.remote.spawn(hear("child"));
        world.remote.post(1_u32);
    });
    stage.spawn(seq((idle(3), asks, note("next"))));
    assert_eq!(stage.tick(5), "victim:Cancelled@3 next@3 child1@3");
}

#[test]
fn a_remote_works_in_a_cleanup() {
    let leaves_heir = never().finally(|world, _| _ = world.remote.spawn(note("heir")));
    assert_eq!(story(race((leaves_heir, idle(3)))), "heir@3");
}

#[test]
fn requests_are_served_in_the_order_asked() {
    let mut stage = Stage::new();
    let remote = stage.scheduler.remote();
    let (a, b) = (remote.spawn(note("a")), stage.spawn(note("b")));
    remote.spawn(note("c"));
    remote.pause(a);
    remote.resume(a);
    remote.resume(b);
    remote.pause(b);
    assert_eq!(stage.tick(0), "a@0 c@0");

    stage.spawn(hear_all("n"));
    stage.spawn(call_cx(|world: &mut World, cx| {
        cx.post(1_u32);
        world.remote.post(2_u32);
        cx.post(3_u32);
    }));
    assert_eq!(stage.tick(0), "n1@0 n2@0 n3@0");
}

#[test]
fn a_remote_that_outlives_its_scheduler_keeps_nothing() {
    let Stage { scheduler, world } = Stage::new();
    let capture = std::rc::Rc::new(());
    world.remote.post(capture.clone());
    drop(scheduler);
    world.remote.spawn(emit(capture.clone()));
    assert_eq!(std::rc::Rc::strong_count(&capture), 1);
}

#[test]
fn a_cancel_between_ticks_lets_a_remotes_earlier_requests_keep_their_order() {
    let (mut stage, listener) = Stage::with(hear_all("n"));
    let id = stage.spawn(never().finally(move |world, _| world.remote.resume(listener)));
    stage.tick(0);
    stage.world.remote.pause(listener);
    stage.cancel(id);
    stage.scheduler.post(1_u32);
    assert_eq!(stage.tick(0), "n1@0");
}

#[test]
fn a_task_that_a_remote_spawns_is_counted_at_once() {
    let (stage, _) = Stage::with(never());
    stage.world.remote.spawn(never());
    assert_eq!(stage.scheduler.len(), 2);
}

#[test]
fn a_remotes_request_waits_through_a_cancel_until_remotes_are_served() {
    let mut stage = Stage::new();
    let [asked, direct] = ["asked", "direct"].map(|name| stage.spawn(never().watched(name)));
    stage.tick(1);
    stage.world.remote.cancel(asked);
    assert_eq!(stage.cancel(direct), "direct:Cancelled@1");
    stage.scheduler.serve_remotes(&mut stage.world).unwrap();
    assert_eq!(stage.log(), "asked:Cancelled@1");
}
