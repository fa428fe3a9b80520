//! The acts that states run.

use super::*;

fn fails() -> impl Act<World> {
    seq((wait(ms(1)), try_call(|_: &mut World| Err("jammed")).named("lift")))
}

#[test]
fn nested_states_run_their_acts_outermost_first_and_end_them_innermost_first() {
    let mut chart = Sketch::new();
    state(&mut chart, "a").run(watched("outer", says_each_tick("1")));
    state(&mut chart, "a.x").run(watched("inner", says_each_tick("2")));
    state(&mut chart, "b");
    key(&mut chart, "a", 't').to("b");
    let mut rig = Rig::new(chart);
    assert_eq!(rig.tick(1), "+a +a.x 1 2");
    assert_eq!(rig.press("t"), "1 2 inner:Cancelled -a.x outer:Cancelled -a +b");
    assert_eq!(rig.tick(1), "");
}

#[test]
fn an_outer_act_is_called_once_a_tick_while_inner_states_change() {
    let mut chart = Sketch::new();
    state(&mut chart, "a").run(says_each_tick("outer"));
    state(&mut chart, "a.x").run(wait_ticks(1));
    state(&mut chart, "a.y").run(call_cx(|_: &mut World, cx| cx.resume(cx.id())));
    chart.from("a.x").on_done().to("a.y");
    chart.from("a.y").on_done().to("a.x");
    let mut rig = Rig::started(chart);
    for _ in 0..3 {
        assert_eq!(rig.tick(1), "outer -a.x +a.y -a.y +a.x");
    }
}

#[test]
fn a_state_that_is_only_passed_through_starts_no_act() {
    let mut chart = Sketch::new();
    state(&mut chart, "a").run(watched("act", say("ran")));
    state(&mut chart, "b");
    chart.from("a").always().to("b");
    assert_eq!(Rig::new(chart).tick(0), "+a -a +b");
}

#[test]
fn done_is_for_the_state_whose_act_it_was() {
    let mut chart = Sketch::new();
    state(&mut chart, "a").run(wait(ms(9)));
    state(&mut chart, "a.x").run(wait(ms(2)));
    state(&mut chart, "b");
    chart.from("a").on_done().to("b");
    let mut rig = Rig::started(chart);
    assert_eq!(rig.tick(8), "");
    assert_eq!(rig.tick(1), "-a.x -a +b");
}

#[test]
fn an_act_that_ends_with_its_delay_is_done() {
    let mut chart = Sketch::new();
    state(&mut chart, "a").run(wait(ms(5)));
    state(&mut chart, "done");
    state(&mut chart, "late");
    chart.from("a").after(ms(5)).to("late");
    chart.from_any().on_done().to("done");
    assert_eq!(Rig::started(chart).tick(5), "-a +done");
}

#[test]
fn a_state_that_repeats_its_act_is_paced_as_a_loop_is() {
    let rounds = |act: BoxAct<World>| {
        let mut chart = Sketch::new();
        chart.state("a").run(act);
        chart.from("a").on_done().to("a");
        let mut rig = Rig::new(chart);
        [rig.tick(10), rig.tick(10)]
    };
    assert_eq!(rounds(say("x").boxed()), ["x", "x"]);
    assert_eq!(rounds(seq((wait(ms(5)), say("x"))).boxed()), ["x x", "x x"]);
}

#[test]
fn a_failure_goes_outwards_to_the_first_state_that_handles_it() {
    let mut chart = sketch("a safe");
    state(&mut chart, "a.x").run(fails());
    chart.from("a.x").on_failure().when(|_, _, error| error.downcast_ref::<Fault>().is_some()).to("a");
    chart.from("a").on_failure().action(|world, _, error| world.log.push(format!("[{error}]"))).to("safe");
    assert_eq!(Rig::started(chart).tick(1), "-a.x -a [a > a.x > lift: jammed] +safe");
}

#[test]
fn an_unhandled_failure_leaves_every_state_and_names_them() {
    let mut chart = Sketch::new();
    state(&mut chart, "a").run(watched("outer", wait(ms(9))));
    state(&mut chart, "a.x").run(fails());
    let mut rig = Rig::started(chart);
    let failed = rig.scheduler.tick(&mut rig.world, ms(1)).unwrap_err();
    assert_eq!(failed.to_string(), "a > a.x > lift: jammed");
    assert_eq!(rig.log(), "-a.x outer:Cancelled -a");
}

#[test]
fn an_outer_act_that_fails_at_once_keeps_the_inner_from_starting() {
    let mut chart = Sketch::new();
    state(&mut chart, "a").run(try_call(|_: &mut World| Err("no")));
    state(&mut chart, "a.x").run(watched("inner", say("ran")));
    let mut rig = Rig::new(chart);
    assert!(rig.scheduler.tick(&mut rig.world, ms(1)).is_err());
    assert_eq!(rig.log(), "+a +a.x -a.x -a");
}

#[test]
fn a_machine_inside_a_state_hears_first_and_is_left_first() {
    let mut inner = sketch("p q");
    key(&mut inner, "p", 't').to("q");
    let mut outer = Sketch::new();
    state(&mut outer, "a").run(inner.build().unwrap().start(()));
    state(&mut outer, "b");
    key(&mut outer, "a", 't').to("b");
    assert_eq!(Rig::started(outer).press("t"), "-p +q -q -a +b");
}

#[test]
fn each_round_of_a_loop_is_a_fresh_machine_that_follows_at_once() {
    let mut chart = sketch("a");
    chart.state("end").final_state();
    chart.from("a").after(ms(4)).to("end");
    assert_eq!(Rig::of(forever(chart.build().unwrap().start(()))).tick(8), "+a -a +a -a +a");
}

#[test]
fn a_take_over_reaches_a_state_s_act_and_calls_nothing_else() {
    let mut chart = Sketch::new();
    state(&mut chart, "a").run(says_each_tick("outer"));
    state(&mut chart, "a.x").run(watched("walk", wait(ms(99))).exclusive("legs"));
    state(&mut chart, "a.y");
    chart.from("a.x").on_done().to("a.y");
    let mut rig = Rig::started(chart);
    rig.scheduler.spawn(say("taken").take_over("legs"));
    assert_eq!(rig.tick(1), "outer walk:Cancelled taken -a.x +a.y");
    assert_eq!(rig.tick(1), "outer");
}

#[test]
fn calls_that_only_pass_through_to_an_act_are_no_runaway() {
    let mut chart = Chart::<(), u8>::new();
    chart.state(0).run(|_: &mut (), cx: &mut Cx<()>| cx.sleep(Duration::from_micros(1)));
    let mut scheduler = Scheduler::new();
    scheduler.spawn(chart.build().unwrap().start(()));
    for _ in 0..3 {
        scheduler.tick(&mut (), Duration::from_micros((cuetree::limits::STEPS_PER_INSTANT / 2).into())).unwrap();
    }
    assert_eq!(scheduler.len(), 1);
}
