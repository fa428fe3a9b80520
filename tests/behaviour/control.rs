//! Guards, interrupts, selects, background work, and acts on a part of the world.

use crate::support::*;

fn while_alive(act: impl Act<World>) -> impl Act<World> {
    act.guard(|world| !world.flag)
}

#[test]
fn a_guard_looks_once_a_tick_without_calling_a_waiting_act() {
    let sleeper = |world: &mut World, cx: &mut Cx<World>| {
        world.note("call", cx);
        cx.sleep(ms(1000))
    };
    let (mut stage, _) = Stage::with(seq((while_alive(sleeper.watched("a")), note("next"))));
    assert_eq!(stage.ticks(3, 10), ["call@0", "", ""]);
    stage.world.flag = true;
    assert_eq!(stage.tick(10), "a:Cancelled@30 next@30");
}

#[test]
fn a_shopkeeper_killed_mid_tick_sells_nothing() {
    let (mut stage, _) = Stage::with(while_alive(hear_all("sold").watched("shop")));
    stage.spawn(while_alive(after(6, "restocked").watched("timer")));
    stage.spawn(seq((idle(2), emit(1_u32), idle(2), raise_flag(), emit(2_u32))));
    assert_eq!(stage.tick(10), "sold1@2 shop:Cancelled@4 timer:Cancelled@6");
}

#[test]
fn a_guard_that_does_not_hold_never_starts_its_act() {
    assert_eq!(story(seq((raise_flag(), while_alive(note("a").watched("a")), note("next")))), "next@0");
}

#[test]
fn a_guard_passes_on_the_end_of_its_act() {
    assert_eq!(story(while_alive(after(5, "a")).watched("guard")), "a@5 guard:Done@5");
    assert_eq!(story(while_alive(seq((idle(5), fail("no")))).caught()), "[no]@5");
}

#[test]
fn a_guard_looks_again_after_a_request_from_inside() {
    let (mut stage, _) = Stage::with(never().finally(|world, _| world.flag = true));
    stage.spawn(while_alive(seq((ask(|cx, ids| cx.cancel(ids[0])), note("sold"))).watched("shop")));
    assert_eq!(stage.tick(0), "shop:Cancelled@0");
}

#[test]
fn an_interrupt_cancels_the_act_and_then_reacts() {
    let patrol = forever(after(4, "step")).watched("patrol").interrupt(idle(9).watched("alarm"), after(2, "chase"));
    assert_eq!(story(patrol.watched("all")), "step@4 step@8 alarm:Done@9 patrol:Cancelled@9 chase@11 all:Done@11");
}

#[test]
fn an_act_that_ends_first_is_not_interrupted() {
    assert_eq!(story(after(4, "a").interrupt(idle(9).watched("alarm"), note("chase"))), "a@4 alarm:Cancelled@4");
}

#[test]
fn the_trigger_wins_a_tie() {
    assert_eq!(story(after(4, "a").interrupt(idle(4), note("chase"))), "chase@4");
    assert_eq!(story(note("a").watched("a").interrupt(nothing(), note("chase"))), "chase@0");
}

#[test]
fn a_failure_in_any_part_fails_an_interrupt() {
    let fails = |message| seq((idle(2), fail(message)));
    assert_eq!(story(fails("act").interrupt(never(), note("chase")).caught()), "[act]@2");
    assert_eq!(story(never().interrupt(fails("trigger"), note("chase")).caught()), "[trigger]@2");
    assert_eq!(story(never().interrupt(idle(1), fails("reaction")).caught()), "[reaction]@3");
}

#[test]
fn an_outer_interrupt_cuts_an_inner_reaction_short() {
    let inner = never().interrupt(idle(2), never().watched("flinch"));
    assert_eq!(story(inner.interrupt(idle(5), note("die"))), "flinch:Cancelled@5 die@5");
}

#[test]
fn select_runs_the_branch_of_the_first_trigger_after_cancelling_the_others() {
    let choice = select((
        (never().watched("a"), note("first").watched("first")),
        (idle(3).watched("b"), after(10, "second")),
        (idle(5).watched("c"), note("third")),
    ));
    assert_eq!(story(choice), "b:Done@3 c:Cancelled@3 a:Cancelled@3 second@13");
}

#[test]
fn select_takes_arrays_and_vecs_and_the_earlier_arm_wins_a_tie() {
    let arms = [(5, "a"), (3, "b"), (3, "c")].map(|(millis, name)| (idle(millis), note(name)));
    assert_eq!(story(select(arms.to_vec())), "b@3");
    assert_eq!(story(select(arms)), "b@3");
}

#[test]
fn a_choice_in_a_loop_hears_each_key_once() {
    let key = |key: char| (wait_event_if(move |pressed: &char| *pressed == key), note(key));
    let (mut stage, _) = Stage::with(forever(select([key('y'), key('n')])));
    "nxyn".chars().for_each(|key| stage.scheduler.post_input(key));
    assert_eq!(stage.tick(0), "n@0 y@0 n@0");
}

#[test]
fn select_fails_with_a_trigger_or_without_any() {
    assert_eq!(story(select(((never(), note("a")), (fail("no"), note("b")))).caught()), "[no]@0");
    let (mut stage, _) = Stage::with(select(Vec::<(BoxAct<World>, BoxAct<World>)>::new()));
    assert!(matches!(stage.failure(0).downcast_ref(), Some(Fault::EmptyRace)));
}

#[test]
fn background_work_ends_with_its_scope() {
    let music = || forever(after(4, "beat")).watched("music");
    assert_eq!(
        story(seq((idle(9).with_background(music()), after(9, "next")))),
        "beat@4 beat@8 music:Cancelled@9 next@18"
    );
    assert_eq!(
        story(race((never().watched("a").with_background(music()), idle(1)))),
        "music:Cancelled@1 a:Cancelled@1"
    );
}

#[test]
fn background_work_may_end_early_but_not_fail() {
    assert_eq!(story(after(9, "a").with_background(after(2, "b"))), "b@2 a@9");
    assert_eq!(
        story(idle(9).watched("a").with_background(seq((idle(2), fail("no")))).caught()),
        "a:Cancelled@2 [no]@2"
    );
}

#[test]
fn an_act_on_a_part_runs_cleans_up_and_reports_there() {
    let adds = forever(seq((wait(ms(2)), call(|count: &mut u32| *count += 1)))).finally(|count, _| *count *= 10);
    let (mut stage, id) = Stage::with(para((adds, wait(ms(10)))).on_part(|world: &mut World| &mut world.count));
    stage.tick(5);
    assert!(stage.progress(id) >= 0.25);
    stage.cancel(id);
    assert_eq!(stage.world.count, 20);
}

#[test]
fn a_task_spawned_on_a_part_of_a_part_runs_there() {
    let spawner = call_cx(|_: &mut u32, cx| {
        cx.spawn(call_cx(|_: &mut u32, cx| _ = cx.spawn(each_event(|sum: &mut u32, number: &u32| *sum += number))));
        cx.post(7_u32);
    });
    let (mut scheduler, mut world) = (Scheduler::new(), ([0, 0], 0));
    scheduler
        .spawn(spawner.on_part(|pair: &mut [u32; 2]| &mut pair[1]).on_part(|world: &mut ([u32; 2], u8)| &mut world.0));
    scheduler.tick(&mut world, ms(1)).unwrap();
    assert_eq!(world, ([0, 7], 0));
}

#[test]
fn every_piece_nests_in_and_around_every_other() {
    type Wrap = fn(BoxAct<World>) -> BoxAct<World>;
    // None of these changes what its act does, or when.
    let wraps: [Wrap; 20] = [
        |act| seq((nothing(), act)).boxed(),
        |act| para((idle(1), act)).boxed(),
        |act| race((never(), act)).boxed(),
        |act| repeat(1, act).boxed(),
        |act| retry(1, ms(1), act).boxed(),
        |act| with(|_| (), |()| act).boxed(),
        |act| if_else(|_| false, never(), act).boxed(),
        |act| select([(nothing(), act)]).boxed(),
        |act| timeline().at(ms(0), act).boxed(),
        |act| act.timeout(ms(1000)).boxed(),
        |act| while_alive(act).boxed(),
        |act| act.interrupt(never(), note("never")).boxed(),
        |act| never().interrupt(nothing(), act).boxed(),
        |act| act.with_background(forever(nothing())).boxed(),
        |act| act.on_part(|world: &mut World| world).shown().boxed(),
        |act| act.at_speed(Speed::ratio(1, 2)).at_speed(Speed::times(2)).boxed(),
        |act| act.exclusive("camera").boxed(),
        |act| act.take_over("camera").boxed(),
        |act| act.in_bucket(&Bucket::count("work", 1000)).boxed(),
        |act| {
            let mut graph = Graph::new();
            graph.add("act", act).after(["first"]);
            graph.add("first", nothing());
            graph.build().unwrap().boxed()
        },
    ];
    let scene =
        seq((after(3, "a"), spawn(after(1, "child")), slide(1.0, 6), emit(1_u32), hear("n"), idle(9).watched("z")));
    for (outer, wrap_outer) in wraps.iter().enumerate() {
        for (inner, wrap_inner) in wraps.iter().enumerate() {
            println!("wrap {inner} in wrap {outer}");
            let wrapped = wrap_outer(wrap_inner(scene.clone().boxed()));
            assert_eq!(story(seq((wrapped.clone(), note("end")))), "a@3 child@4 n1@9 z:Done@18 end@18");
            assert_eq!(story(race((wrapped, idle(13)))), "a@3 child@4 n1@9 z:Cancelled@13");
        }
    }
}

#[test]
fn a_part_that_is_gone_fails_its_task_and_frees_what_it_held() {
    let on_bar = |act: BoxAct<f32>| act.try_on_part(|world: &mut World| world.bar.first_mut());
    let holder = || on_bar(para((wait(ms(5)).exclusive("camera"), wait(ms(9)))).boxed()).named("pan").boxed();
    for act in [holder(), race((holder(), wait(ms(3)))).boxed()] {
        let act = seq((act.or_else(|_| nothing()), call(|world: &mut World| world.flag = true)));
        let (mut stage, _) = Stage::with(act.finally(|world, how| world.log.push(format!("{how:?}"))));
        stage.spawn(call(|world: &mut World| world.log.push("next".into())).exclusive("camera"));
        stage.world.bar.push(0.0);
        stage.tick(1);
        stage.world.bar.clear();
        assert_eq!(stage.failure(20).to_string(), "pan: `f32` is gone, and an act on it had not ended");
        assert_eq!(stage.log(), "Failed next");
        assert!(stage.scheduler.is_empty() && !stage.world.flag);
    }
}

#[test]
fn a_remote_sees_what_is_paused() {
    const CAST: Group = Group::named("cast");
    let mut stage = Stage::new();
    let task = stage.scheduler.spawn_in(CAST, wait(ms(50)));
    let seen = |stage: &Stage| (stage.world.remote.is_paused(task), stage.world.remote.is_paused(CAST));
    stage.scheduler.pause_for(CAST, ms(5));
    let snapshot = stage.scheduler.snapshot().unwrap();
    assert_eq!(seen(&stage), (true, true));
    stage.tick(9);
    assert_eq!(seen(&stage), (false, false));
    stage.scheduler.pause(task);
    assert_eq!(seen(&stage), (true, false));
    stage.scheduler.restore(&snapshot);
    assert_eq!(seen(&stage), (true, true));
    stage.cancel(task);
    assert_eq!(seen(&stage), (false, true));
}

#[test]
fn the_live_tree_shows_the_branch_that_was_taken_as_running() {
    let (mut stage, id) = Stage::with(if_else(|_: &World| true, idle(9).named("taken"), idle(9).named("other")));
    stage.tick(4);
    let tree = stage.scheduler.inspect();
    let waits = |name| tree.task(id).unwrap().step(name).map_or(0, |step| step.waits.len());
    assert_eq!((waits("taken"), waits("other")), (1, 0));
}
