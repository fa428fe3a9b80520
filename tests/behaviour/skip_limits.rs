//! A skip never makes things up: it waits, or gives up and says so.

use cuetree::limits::SKIPPED_TIME;
use cuetree::{Name, SkipReport};

use crate::support::*;

fn waiting(path: &[&str], resource: Option<&str>) -> Skipped {
    Skipped::Waiting { path: path.iter().map(Name::new).collect(), resource: resource.map(Name::new) }
}

#[test]
fn a_skip_waits_for_a_resource_says_where_and_goes_on_by_itself() {
    let (level, resolver) = ResourceHandle::pending("level");
    let steps = seq((after(1000, "intro").named("intro"), wait_for(level).named("enter"), after(1000, "end")));
    let (mut stage, id) = Stage::with(steps.named("scene"));
    stage.spawn(each_event(move |world: &mut World, report: &SkipReport| {
        world.flag = *report == SkipReport { task: id, skipped: DONE };
    }));
    assert_eq!(stage.skip(id), waiting(&["scene", "enter"], Some("level")));
    assert_eq!(stage.ticks(2, 10), ["intro@1000", ""]);
    assert!(stage.scheduler.is_skip_waiting(id));
    resolver.resolve(());
    assert_eq!(stage.tick(10), "end@2020");
    assert!(stage.world.flag && !stage.scheduler.is_skip_waiting(id));
}

#[test]
fn a_skip_does_not_run_out_the_timeout_of_a_pending_resource() {
    let (level, resolver) = ResourceHandle::pending("level");
    let spinner = forever(after(10, "spin"));
    let (mut stage, id) =
        Stage::with(seq((wait_for(level).timeout(ms(5000)).with_background(spinner), after(900, "end"))));
    assert_eq!(stage.skip(id), waiting(&[], Some("level")));
    assert_eq!(stage.ticks(2, 10), ["spin@10", "spin@20"]);
    resolver.resolve(());
    assert_eq!(stage.tick(10), "end@920");
}

#[test]
fn a_skip_goes_on_when_the_wait_times_out_or_the_resource_fails() {
    let (level, resolver) = ResourceHandle::<()>::pending("level");
    let enter = || wait_for(level.clone()).timeout(ms(15)).or_else(|_| after(1000, "fallback"));
    let (mut stage, id) = Stage::with(seq((enter(), enter())));
    stage.skip(id);
    assert_eq!(stage.ticks(2, 10), ["", "fallback@1015"]);
    resolver.fail("no");
    stage.tick(0);
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_skip_waits_for_a_resource_that_a_joined_child_needs() {
    let (level, resolver) = ResourceHandle::pending("level");
    let child = call_cx(|world: &mut World, cx| world.ids.push(cx.spawn(seq((wait_for(level), after(500, "child"))))));
    let (mut stage, id) =
        Stage::with(seq((child, with(|world: &mut World| world.ids[1], |&id| join(id)), after(500, "end"))));
    assert!(matches!(stage.skip(id), Skipped::Waiting { .. }));
    resolver.resolve(());
    assert_eq!(stage.tick(0), "child@500 end@1000");
}

#[test]
fn a_skip_waits_for_each_message_from_outside() {
    let (mut stage, id) = Stage::with(repeat(2, seq((idle(1000), hear("key").named("prompt"), after(1000, "on")))));
    assert_eq!(stage.skip(id), waiting(&["prompt"], None));
    assert_eq!(stage.tick(10), "");
    stage.scheduler.post_input(1_u32);
    assert_eq!(stage.tick(0), "key1@1010 on@2010");
    stage.scheduler.post(2_u32);
    assert_eq!(stage.tick(0), "key2@3010 on@4010");
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_skip_waits_for_an_unrelated_task_and_for_the_camera() {
    let (mut stage, other) = Stage::with(idle(15));
    stage.spawn(idle(25).exclusive("camera"));
    let id =
        stage.spawn(seq((join(other).named("join"), after(1000, "joined"), after(1000, "shot").exclusive("camera"))));
    stage.tick(0);
    assert_eq!(stage.skip(id), waiting(&["join"], None));
    assert_eq!(stage.ticks(3, 10), ["", "joined@1015", "shot@2025"]);
}

#[test]
fn a_skip_waits_for_the_tasks_that_its_task_was_spawned_after() {
    let (mut stage, first) = Stage::with(after(15, "first"));
    let id = stage.scheduler.spawn_after([first], seq((idle(1000), count())));
    assert_eq!(stage.skip(id), waiting(&[], None));
    assert_eq!((stage.tick(10).as_str(), stage.world.count), ("", 0));
    assert_eq!((stage.tick(10).as_str(), stage.world.count), ("first@15", 1));
}

#[test]
fn cancelling_a_task_ends_its_waiting_skip() {
    let (mut stage, id) = Stage::with(seq((hear("key"), after(1000, "end"))).watched("scene"));
    stage.skip(id);
    assert_eq!(stage.cancel(id), "scene:Cancelled@0");
    assert!(!stage.scheduler.is_skip_waiting(id));
    stage.scheduler.post(1_u32);
    assert_eq!(stage.tick(10), "");
}

#[test]
fn a_skip_covers_ten_minutes() {
    let (mut stage, id) = Stage::with(after(600_000, "end"));
    assert_eq!((stage.skip(id), stage.log().as_str()), (DONE, "end@600000"));
}

#[test]
fn a_skip_of_an_endless_task_gives_up_and_the_task_plays_on() {
    let (mut stage, id) = Stage::with(forever(seq((idle(1000), count()))));
    assert_eq!(stage.skip(id), Skipped::GaveUp);
    assert_eq!(u64::from(stage.world.count), SKIPPED_TIME.as_secs());
    stage.tick(2000);
    assert_eq!(u64::from(stage.world.count), SKIPPED_TIME.as_secs() + 2);
}

#[test]
fn a_skip_does_not_make_a_condition_true() {
    let (mut stage, id) = Stage::with(seq((until(|world: &World| world.flag), count())));
    assert_eq!((stage.skip(id), stage.world.count), (Skipped::GaveUp, 0));
    stage.world.flag = true;
    stage.tick(0);
    assert_eq!(stage.world.count, 1);
}

#[test]
fn a_skip_gives_up_on_an_endless_echo() {
    let (mut stage, id) = Stage::with(forever(seq((emit(1_u32), wait_event::<u32>()))));
    assert_eq!(stage.skip(id), Skipped::GaveUp);
}

#[test]
fn tasks_that_skip_their_successors_for_ever_let_the_tick_end() {
    fn link(world: &mut World, cx: &mut Cx<World>) -> Step {
        world.count += 1;
        cx.skip(world.remote.spawn(seq((idle(1), link)).boxed()));
        Step::Done
    }
    let (mut stage, _) = Stage::with(link);
    stage.tick(0);
    let first = stage.world.count;
    stage.tick(0);
    assert!(first > 1 && stage.world.count > first);
}

#[test]
fn a_waiting_skip_of_a_paused_task_goes_on_by_itself() {
    let (level, resolver) = ResourceHandle::pending("level");
    let (mut stage, id) = Stage::with(seq((idle(1000), wait_for(level), idle(1000), count())));
    stage.scheduler.pause(id);
    assert_eq!(stage.skip(id), waiting(&[], Some("level")));
    stage.tick(10);
    resolver.resolve(());
    stage.tick(10);
    assert_eq!((stage.world.count, stage.scheduler.len()), (1, 0));
}

#[test]
fn steps_after_a_wait_are_skipped_and_not_played() {
    let (level, resolver) = ResourceHandle::pending("level");
    let sound = || note("sound").omit_on_skip();
    let timed_out = wait_for(level.clone()).timeout(ms(5)).or_else(move |_| sound());
    let (mut stage, id) =
        Stage::with(seq((timed_out, wait_for(level), sound(), wait_event::<u32>(), sound(), idle(1000))));
    stage.tick(0);
    stage.skip(id);
    assert_eq!(stage.tick(10), "");
    resolver.resolve(());
    assert_eq!(stage.tick(10), "");
    stage.scheduler.post_input(1_u32);
    assert_eq!((stage.tick(10).as_str(), stage.scheduler.len()), ("", 0));
}

#[test]
fn a_prompt_beside_an_endless_loop_is_left_for_the_player() {
    let ambience = || forever(seq((idle(1000), count())));
    let scenes = [hear("key").with_background(ambience()).boxed(), seq((spawn(ambience()), hear("key"))).boxed()];
    for scene in scenes {
        let (mut stage, id) = Stage::with(scene);
        stage.tick(0);
        // A loop could still post the message, so giving up is as right as waiting.
        assert!(matches!(stage.skip(id), Skipped::Waiting { .. } | Skipped::GaveUp));
        stage.scheduler.post_input(1_u32);
        assert!(stage.tick(0).starts_with("key1@"));
    }
}

#[test]
fn a_prompt_under_a_guard_or_a_progress_bar_is_still_a_wait_for_the_outside() {
    for prompt in [hear("key").guard(|_| true).boxed(), hear("key").shown().boxed()] {
        let (mut stage, id) = Stage::with(seq((prompt.named("prompt"), idle(1000))));
        stage.tick(0);
        assert_eq!(stage.skip(id), waiting(&["prompt"], None));
        stage.scheduler.post_input(1_u32);
        stage.tick(0);
        assert!(stage.scheduler.is_empty());
    }
}

#[test]
fn a_waiting_skip_names_the_node_of_a_graph() {
    let (level, _resolver) = ResourceHandle::<()>::pending("level");
    let mut graph = Graph::new();
    graph.add("music", never());
    graph.add("map", wait_for(level).named("read"));
    let (mut stage, id) = Stage::with(graph.build().unwrap().named("load"));
    assert_eq!(stage.skip(id), waiting(&["load", "map", "read"], Some("level")));
}

#[test]
fn a_skip_gives_up_on_one_wait_that_is_beyond_its_limit() {
    let mut scheduler = Scheduler::<()>::new();
    let id = scheduler.spawn(wait(Duration::MAX));
    assert_eq!(scheduler.skip(id, &mut ()).unwrap(), Skipped::GaveUp);
}

#[test]
fn a_skip_plays_a_long_queue_for_one_thing() {
    let bow = || seq((wait(ms(1)), call(|world: &mut World| world.count += 1))).exclusive("spotlight");
    let (mut stage, task) = Stage::with(para(vec![bow(); 30_000]));
    assert_eq!(stage.scheduler.skip(task, &mut stage.world).unwrap(), Skipped::Ended(Outcome::Done));
    assert_eq!(stage.world.count, 30_000);
}

#[test]
fn a_skip_waits_when_the_camera_passes_to_an_unrelated_task() {
    let shot = || wait(ms(10)).exclusive("camera");
    let (mut stage, task) = Stage::with(para((shot(), seq((wait(ms(5)), shot().named("second"))))));
    stage.spawn(shot());
    stage.tick(1);
    assert_eq!(stage.scheduler.skip(task, &mut stage.world).unwrap(), waiting(&["second"], None));
}

#[test]
fn a_skip_does_not_outrun_a_load_by_a_timer_that_a_child_sets_later() {
    let give_up = || after(500, "gave up");
    for late in [give_up().exclusive("camera").boxed(), seq((wait_event::<char>(), give_up())).boxed()] {
        let (level, _resolver) = ResourceHandle::<()>::pending("level");
        let child = race((wait_for(level).named("load"), late));
        let shot = seq((ask(move |cx, _| _ = cx.spawn(child)), idle(100), emit('!'))).exclusive("camera");
        let (mut stage, id) = Stage::with(seq((shot, idle(9000))));
        assert_eq!((stage.skip(id), stage.log().as_str()), (waiting(&["load"], Some("level")), ""));
    }
}

#[test]
fn a_skip_does_not_run_out_the_timeout_of_a_join_on_a_child_that_is_loading() {
    fn joined(child: impl Act<World>) -> impl Act<World> {
        let start = call_cx(|world: &mut World, cx| world.ids.push(cx.spawn(child)));
        seq((start, with(|world: &mut World| *world.ids.last().unwrap(), |&id| join(id))))
    }
    let (level, resolver) = ResourceHandle::pending("level");
    let (mut stage, id) = Stage::with(seq((joined(joined(wait_for(level))).timeout(ms(500)), after(900, "end"))));
    assert_eq!(stage.skip(id), waiting(&[], Some("level")));
    resolver.resolve(());
    assert_eq!(stage.tick(0), "end@900");
}
