//! A skip ends with the world as it would be after playing.

use cuetree::SkipReport;

use crate::support::*;

fn cutscene() -> impl Act<World> {
    seq((slide(80.0, 2000), raise_flag(), idle(3000), count(), note("end"))).watched("scene")
}

fn reporter() -> impl Act<World> {
    each_event(|world: &mut World, report: &SkipReport| world.log.push(format!("{:?}", report.skipped)))
}

#[test]
fn a_skip_gives_the_played_end_state_and_moves_no_other_clock() {
    let (mut stage, scene) = Stage::with(cutscene());
    stage.spawn(para((busy("loop"), after(25, "timer"), seq((wait_ticks(2), note("ticks"))))));
    stage.tick(10);
    assert_eq!(stage.skip(scene), DONE);
    assert_eq!((stage.world.x, stage.world.flag, stage.world.count), (80.0, true, 1));
    assert_eq!((stage.log().as_str(), stage.scheduler.now()), ("end@5000 scene:Done@5000", ms(10)));
    assert_eq!(stage.ticks(2, 10), ["loop@10", "loop@20 ticks@20 timer@25"]);
}

#[test]
fn an_act_or_a_remote_skips_before_the_next_step_and_gets_a_report() {
    let by_cx = ask(|cx, ids| cx.skip(ids[0])).boxed();
    let by_remote = call(|world: &mut World| world.remote.skip(world.ids[0])).boxed();
    for skipper in [by_cx, by_remote] {
        let (mut stage, _) = Stage::with(cutscene());
        stage.spawn(seq((idle(3), skipper, note("next"), after(1, "later"))));
        stage.spawn(para((busy("loop"), reporter())));
        assert_eq!(stage.tick(10), "loop@0 end@5000 scene:Done@5000 next@3 Ended(Done) later@4");
        assert_eq!((stage.world.x, stage.world.count), (80.0, 1));
    }
}

#[test]
fn a_remote_skips_at_the_next_tick() {
    let (mut stage, scene) = Stage::with(cutscene());
    stage.spawn(reporter());
    stage.world.remote.skip(scene);
    stage.world.remote.skip(scene);
    assert_eq!(stage.tick(0), "end@5000 scene:Done@5000 Ended(Done) Gone");
}

#[test]
fn a_task_can_skip_itself() {
    let skip_key = seq((wait_event::<char>(), ask(|cx, _| cx.skip(cx.id())), note("asked")));
    let (mut stage, _) = Stage::with(cutscene().with_background(skip_key));
    stage.tick(10);
    stage.scheduler.post_input('s');
    assert_eq!(stage.tick(10), "asked@10 end@5000 scene:Done@5000");
    assert_eq!((stage.world.x, stage.world.count), (80.0, 1));
}

#[test]
fn a_skipped_task_can_skip_and_cancel_others() {
    let (mut stage, first) =
        Stage::with(seq((idle(100), ask(|cx, ids| cx.skip(ids[1])), ask(|cx, ids| cx.cancel(ids[2])))));
    stage.spawn(after(900, "second"));
    stage.spawn(never().watched("third"));
    stage.tick(1);
    assert_eq!(stage.skip(first), DONE);
    stage.world.log.sort();
    assert_eq!(stage.log(), "second@900 third:Cancelled@1");
}

#[test]
fn a_paused_task_is_skipped_too() {
    let group = Group::named("game");
    let mut stage = Stage::new();
    let scene =
        stage.scheduler.spawn_in(group, para((hear("kept"), seq((spawn(after(50, "child")), after(100, "end"))))));
    stage.scheduler.spawn_in(group, busy("other"));
    stage.tick(1);
    stage.scheduler.pause(group);
    stage.scheduler.pause(scene);
    stage.scheduler.pause_for(scene, ms(9000));
    stage.scheduler.post(1_u32);
    stage.tick(20);
    assert_eq!(stage.skip(scene), DONE);
    assert_eq!(stage.tick(1), "kept1@1 child@50 end@100");
}

#[test]
fn busy_acts_and_tick_counts_are_run_through_in_steps() {
    let walk = |world: &mut World, _: &mut Cx<World>| {
        world.count += 1;
        if world.count == 61 { Step::Done } else { Step::Continue }
    };
    let (mut stage, id) = Stage::with(seq((walk, call_cx(|world: &mut World, cx| world.x = cx.now().as_secs_f64()))));
    assert_eq!(stage.skip(id), DONE);
    assert!((stage.world.x - 1.0).abs() < 1e-6, "sixty steps took {} s", stage.world.x);

    stage.scheduler.set_skip_step(ms(10));
    let id = stage.spawn(seq((wait_ticks(3), note("ticks"), race((busy("a"), idle(25))))));
    assert_eq!(stage.skip(id), DONE);
    assert_eq!(stage.log(), "ticks@30 a@30 a@40 a@50");
}

#[test]
fn acts_can_ask_whether_they_are_being_skipped() {
    let tell = || call_cx(|world: &mut World, cx| world.note(cx.is_skipping(), cx));
    let (mut stage, id) = Stage::with(seq((tell(), idle(100), spawn(seq((tell(), idle(5), tell()))), idle(1), tell())));
    assert_eq!(stage.tick(1), "false@0");
    stage.skip(id);
    assert_eq!(stage.tick(5), "true@100 true@101 false@105");
}

#[test]
fn descendants_are_skipped_along_and_then_play_on() {
    let grandchild = seq((after(40, "grandchild"), after(70, "outlives")));
    let (mut stage, id) =
        Stage::with(seq((spawn(spawn(grandchild)), idle(50), spawn(after(10, "late")), after(50, "end"))));
    stage.tick(1);
    assert_eq!(stage.skip(id), DONE);
    assert_eq!(stage.log(), "grandchild@40 late@60 end@100");
    assert_eq!([stage.tick(9), stage.tick(1)], ["", "outlives@110"]);
}

#[test]
fn skipping_a_child_leaves_its_parent_and_siblings_alone() {
    let child = call_cx(|world: &mut World, cx| world.ids.push(cx.spawn(after(100, "child"))));
    let (mut stage, _) = Stage::with(seq((child, spawn(after(5, "sibling")), after(6, "parent"))));
    stage.tick(1);
    stage.skip(stage.world.ids[1]);
    assert_eq!([stage.log(), stage.tick(9)], ["child@100", "sibling@5 parent@6"]);
}

#[test]
fn skipped_tasks_hear_their_own_messages_once_and_the_rest_by_the_next_tick() {
    let (mut stage, id) =
        Stage::with(seq((spawn(hear_all("child")), idle(50), emit(1_u32), idle(50), emit(2_u32), idle(1))));
    stage.spawn(hear_all("other"));
    stage.tick(1);
    stage.skip(id);
    assert_eq!(stage.log(), "child1@50 child2@100");
    assert_eq!(stage.ticks(2, 1), ["other1@1 other2@1", ""]);
}

#[test]
fn a_message_posted_as_the_last_step_reaches_everyone_once() {
    let (mut stage, id) = Stage::with(seq((spawn(hear_all("child")), idle(50), emit(1_u32))));
    stage.spawn(hear_all("other"));
    stage.tick(1);
    stage.skip(id);
    (0..2).for_each(|_| stage.try_tick(ms(1)).unwrap());
    stage.world.log.sort();
    assert_eq!(stage.log(), "child1@50 other1@1");
}

#[test]
fn the_key_that_skips_answers_no_prompt() {
    let (mut stage, id) = Stage::with(race((hear("answer"), after(3000, "silence"))));
    stage.spawn(hear("other"));
    stage.tick(1);
    stage.scheduler.post_input(1_u32);
    assert_eq!(stage.skip(id), DONE);
    assert_eq!(stage.tick(1), "silence@3000 other1@1");
}

#[test]
fn joiners_and_followers_go_on_at_their_own_clocks() {
    let (mut stage, id) = Stage::with(idle(5000));
    stage.spawn(join(id).then(|outcome| note(format!("{outcome:?}"))));
    stage.scheduler.spawn_after([id], after(1, "follower"));
    stage.tick(10);
    stage.skip(id);
    assert_eq!(stage.tick(10), "Some(Done)@10 follower@11");
}

#[test]
fn a_failure_in_a_skip_is_returned_with_its_path() {
    let (mut stage, id) = Stage::with(never().timeout(ms(3000)).named("prompt").watched("scene"));
    let failed = stage.scheduler.skip(id, &mut stage.world).unwrap_err();
    assert_eq!(failed.to_string(), "prompt: timed out after 3s");
    assert_eq!(stage.tick(0), "scene:Failed@3000");
}

#[test]
fn a_task_that_cancels_itself_ends_its_skip() {
    let (mut stage, id) = Stage::with(seq((idle(50), ask(|cx, _| cx.cancel(cx.id())), note("next"))));
    assert_eq!((stage.skip(id), stage.log().as_str()), (Skipped::Ended(Outcome::Cancelled), ""));
}

#[test]
fn on_skip_replaces_a_running_act_and_one_not_reached() {
    let walk = |name| never().watched(name).on_skip(after(5, "teleport"));
    let (mut stage, id) = Stage::with(seq((walk("running"), walk("unreached"))));
    stage.tick(10);
    assert_eq!(stage.skip(id), DONE);
    assert_eq!(stage.log(), "running:Cancelled@10 teleport@15 teleport@20");
}

#[test]
fn without_a_skip_the_skip_adapters_change_nothing() {
    let steps = seq((after(1, "a").on_skip(note("other")), after(1, "b").omit_on_skip(), after(1, "c").stops_skip()));
    assert_eq!(story_of(|stage| _ = stage.spawn(steps.clone())), "a@1 b@2 c@3");
}

#[test]
fn omit_on_skip_leaves_acts_out_wherever_they_are() {
    let sound = || seq((note("sound"), never())).omit_on_skip();
    let (mut stage, id) =
        Stage::with(seq((spawn(sound().watched("child")), para((sound(), repeat(3, sound()))), after(1, "end"))));
    stage.tick(10);
    assert_eq!(stage.skip(id), DONE);
    assert_eq!(stage.log(), "child:Done@10 end@11");
}

#[test]
fn skipping_one_task_does_not_replace_the_steps_of_another() {
    let (mut stage, id) = Stage::with(idle(100));
    stage.spawn(after(5, "played").on_skip(note("replaced")));
    stage.tick(1);
    stage.skip(id);
    assert_eq!(stage.tick(9), "played@5");
}

#[test]
fn a_skip_ends_at_a_choice_whose_branch_the_player_then_sees() {
    let choice = seq((note("prompt"), hear("chose"))).stops_skip();
    let (mut stage, id) = Stage::with(seq((after(1000, "intro"), choice, after(20, "branch"), after(1000, "outro"))));
    assert_eq!(stage.skip(id), Skipped::Stopped);
    assert_eq!(stage.tick(10), "intro@1000 prompt@1000");
    assert_eq!(stage.skip(id), Skipped::Stopped);
    assert!(!stage.scheduler.is_skip_waiting(id));
    stage.scheduler.post_input(1_u32);
    assert_eq!(stage.ticks(2, 10), ["chose1@1010", "branch@1030"]);
    assert_eq!(stage.skip(id), DONE);
}

#[test]
fn a_skip_that_stops_leaves_other_branches_where_they_would_be() {
    let (mut stage, id) =
        Stage::with(para((slide(100.0, 1000), seq((idle(500), never().stops_skip())), after(510, "timer"))));
    stage.scheduler.set_skip_step(ms(10));
    assert_eq!(stage.skip(id), Skipped::Stopped);
    assert_eq!((stage.tick(250).as_str(), stage.world.x), ("timer@510", 75.0));
}

#[test]
fn a_paused_task_is_paused_again_where_its_skip_stops() {
    let (mut stage, id) = Stage::with(seq((idle(100), after(5, "choice").stops_skip())));
    stage.scheduler.pause(id);
    assert_eq!(stage.skip(id), Skipped::Stopped);
    assert_eq!(stage.tick(10), "");
    stage.scheduler.resume(id);
    assert_eq!(stage.tick(10), "choice@105");
}

#[test]
fn a_skipped_task_hands_the_camera_on_and_can_take_it() {
    let (mut stage, id) = Stage::with(seq((idle(100).exclusive("camera"), idle(100).take_over("dialogue"))));
    stage.spawn(after(1, "heir").exclusive("camera"));
    stage.spawn(never().watched("talk").exclusive("dialogue"));
    stage.tick(10);
    assert_eq!(stage.skip(id), DONE);
    assert_eq!([stage.log(), stage.tick(10)], ["talk:Cancelled@10", "heir@11"]);
}

#[test]
fn a_skip_respects_speeds() {
    let (mut stage, id) = Stage::with(seq((spawn(after(60, "child")), spawn(after(40, "quick")), after(100, "end"))));
    stage.scheduler.set_speed(id, Speed::times(2));
    assert_eq!(stage.skip(id), DONE);
    assert_eq!([stage.log(), stage.tick(10)], ["quick@40 end@100", "child@60"]);
}

#[test]
fn a_skip_in_mid_tick_counts_no_time_twice() {
    for skipper_first in [true, false] {
        let legs = repeat(3, during(ms(110), |world: &mut World, dt| world.count += dt.as_nanos() as u32));
        let skipper = seq((idle(23), ask(move |cx, ids| cx.skip(ids[usize::from(skipper_first)]))));
        let mut tasks = [legs.boxed(), skipper.boxed()];
        tasks.rotate_left(skipper_first.into());
        let mut stage = Stage::new();
        tasks.into_iter().for_each(|task| _ = stage.spawn(task));
        stage.ticks(3, 10);
        assert_eq!((stage.world.count, stage.scheduler.len()), (330_000_000, 0));
    }
}

#[test]
fn a_skip_asked_for_by_a_message_lets_the_scene_hear_that_message_once() {
    let skipper = || seq((wait_event::<u32>(), ask(|cx, ids| cx.skip(ids[1])))).boxed();
    for [before, behind] in [[skipper(), never().boxed()], [never().boxed(), skipper()]] {
        let (mut stage, _) = Stage::with(before);
        stage.spawn(after(100, "end").with_background(hear_all("scene")));
        stage.spawn(behind);
        stage.spawn(hear_all("other"));
        stage.scheduler.post_all([1_u32, 2]);
        assert_eq!(stage.tick(10), "scene1@0 scene2@0 end@100 other1@0 other2@0");
    }
}

#[test]
fn a_paused_descendant_stays_paused_and_keeps_each_message_once() {
    let child = call_cx(|world: &mut World, cx| world.ids.push(cx.spawn(para((hear_all("child"), after(5, "timer"))))));
    let (mut stage, id) = Stage::with(seq((child, idle(50), emit(1_u32), idle(50))));
    stage.tick(1);
    let child = stage.world.ids[1];
    stage.scheduler.pause(child);
    assert_eq!((stage.skip(id), stage.tick(10).as_str()), (DONE, ""));
    stage.scheduler.resume(child);
    assert_eq!(stage.tick(10), "child1@1 timer@5");
}

#[test]
fn hit_stop_inside_a_scene_is_skipped_through() {
    let stop = ask(|cx, _| cx.pause_for(cx.id(), ms(30)));
    assert_eq!(story(seq((spawn(after(20, "child")), idle(5), stop, after(5, "end")))), "child@20 end@10");
}

#[test]
fn a_cleanup_can_ask_for_a_skip() {
    let (mut stage, _) = Stage::with(cutscene());
    let prompt = stage.spawn(never().finally_cx(|world, _, cx| cx.skip(world.ids[0])));
    stage.tick(1);
    assert_eq!(stage.cancel(prompt), "end@5000 scene:Done@5000");
}

#[test]
fn a_reader_sees_the_messages_of_a_skip_once() {
    let (mut stage, id) = Stage::with(repeat(2, seq((emit(1_u32), idle(50)))));
    let reader = stage.scheduler.reader::<u32>();
    stage.skip(id);
    stage.tick(1);
    assert_eq!(stage.scheduler.read(&reader), [1, 1]);
}

#[test]
fn an_omitted_choice_does_not_stop_a_skip() {
    let (mut stage, id) =
        Stage::with(seq((hear("a").stops_skip().omit_on_skip(), idle(5), hear("b").stops_skip().omit_on_skip())));
    stage.tick(1);
    assert_eq!(stage.skip(id), DONE);
}

#[test]
fn a_descendant_that_outlives_a_skip_is_omitted_only_within_it() {
    let sound = |name| after(5, name).omit_on_skip();
    let (mut stage, id) = Stage::with(seq((spawn(seq((sound("within"), idle(110), sound("later")))), idle(100))));
    stage.skip(id);
    assert_eq!(stage.tick(20), "later@115");
}

#[test]
fn a_five_minute_scene_of_waits_is_skipped_without_stepping() {
    let looks = std::rc::Rc::new(std::cell::Cell::new(0));
    let counter = looks.clone();
    let sleeper = move |_: &mut World, cx: &mut Cx<World>| {
        counter.set(counter.get() + 1);
        cx.sleep(ms(100_000))
    };
    let (mut stage, id) = Stage::with(seq((idle(300_000).with_background(sleeper), wait_ticks(1), note("end"))));
    stage.scheduler.set_skip_step(ms(7));
    stage.tick(0);
    assert_eq!(stage.skip(id), DONE);
    // Steps of 7 ms would have ended the tick at 300,006.
    assert_eq!((stage.log().as_str(), looks.get()), ("end@300000", 3));
}
