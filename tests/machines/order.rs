//! Which transition wins, and what it leaves and enters.

use super::*;

#[test]
fn it_starts_in_the_first_state_and_its_first_children() {
    assert_eq!(Rig::new(sketch("a.x.p a.x a.y a b")).tick(0), "+a +a.x +a.x.p");
}

#[test]
fn an_initial_state_may_be_at_any_depth() {
    let mut chart = sketch("a b.x b.y b.y.p b.y.q");
    state(&mut chart, "b").initial("b.y.q");
    key(&mut chart, "b", 'b').to("b");
    chart.initial("b.y");
    let mut rig = Rig::new(chart);
    assert_eq!(rig.tick(0), "+b +b.y +b.y.p");
    assert_eq!(rig.press("b"), "-b.y.p -b.y -b +b +b.y +b.y.q");
}

#[test]
fn a_transition_exits_then_acts_then_enters_and_keeps_what_holds_both_ends() {
    let mut chart = sketch("a a.x a.x.p a.y a.y.p");
    key(&mut chart, "a.x.p", 't').action(|world, _, _| world.log.push("action".into())).to("a.y.p");
    assert_eq!(Rig::started(chart).press("t"), "-a.x.p -a.x action +a.y +a.y.p");
}

#[test]
fn the_innermost_state_wins_and_then_the_first_declared() {
    let mut chart = sketch("a a.x b c d e");
    chart.from_any().on::<char>().to("e");
    key(&mut chart, "a", 't').to("b");
    key(&mut chart, "a.x", 't').to("c");
    key(&mut chart, "a.x", 't').to("d");
    assert_eq!(Rig::started(chart).press("t"), "-a.x -a +c");
}

#[test]
fn a_guard_that_fails_passes_the_event_outwards() {
    let mut chart = sketch("a a.x b c");
    key(&mut chart, "a.x", 't').when(|world, _, _| world.flag).to("b");
    key(&mut chart, "a", 't').to("c");
    assert_eq!(Rig::started(chart).press("t"), "-a.x -a +c");
}

#[test]
fn going_to_itself_restarts_a_state_and_staying_does_not() {
    let mut chart = Sketch::new();
    state(&mut chart, "a").run(watched("act", seq((say("start"), wait(ms(99))))));
    key(&mut chart, "a", 'r').to("a");
    key(&mut chart, "a", 's').action(|world, _, _| world.log.push("stay".into())).stay();
    let mut rig = Rig::started(chart);
    assert_eq!(rig.press("s"), "stay");
    assert_eq!(rig.press("r"), "act:Cancelled -a +a start");
}

#[test]
fn only_an_inner_transition_keeps_its_source() {
    let mut chart = sketch("a a.x a.y");
    key(&mut chart, "a", 'i').to_inner("a.y");
    key(&mut chart, "a", 'e').to("a.y");
    key(&mut chart, "a.y", 'u').to("a");
    let mut rig = Rig::started(chart);
    assert_eq!(rig.press("i"), "-a.x +a.y");
    assert_eq!(rig.press("e"), "-a.y -a +a +a.y");
    assert_eq!(rig.press("u"), "-a.y -a +a +a.x");
}

#[test]
fn a_transition_from_any_state_is_one_from_the_active_state() {
    let mut chart = sketch("a a.x a.y");
    chart.from_any().on::<char>().to("a.y");
    assert_eq!(Rig::started(chart).press("tt"), "-a.x +a.y -a.y +a.y");
}

fn with_history() -> Rig {
    let mut chart = sketch("out a.x a.y a.y.p a.y.q a.z");
    state(&mut chart, "a").history_default("a.z");
    key(&mut chart, "out", 's').to_history("a");
    key(&mut chart, "out", 'd').to_deep_history("a");
    key(&mut chart, "a", 'q').to_inner("a.y.q");
    key(&mut chart, "a", 'o').to("out");
    key(&mut chart, "a", 'h').to_deep_history("a");
    Rig::started(chart)
}

#[test]
fn history_has_a_default_until_the_state_is_left() {
    assert_eq!(with_history().press("s"), "-out +a +a.z");
    assert_eq!(with_history().press("d"), "-out +a +a.z");
}

#[test]
fn shallow_history_restores_one_level_and_deep_history_all() {
    for (letter, innermost) in [("s", "a.y.p"), ("d", "a.y.q")] {
        let mut rig = with_history();
        rig.press("sqo");
        assert_eq!(rig.press(letter), format!("-out +a +a.y +{innermost}"));
    }
}

#[test]
fn a_state_that_goes_to_its_own_history_comes_back_as_it_was() {
    let mut rig = with_history();
    rig.press("sq");
    assert_eq!(rig.press("h"), "-a.y.q -a.y -a +a +a.y +a.y.q");
}

#[test]
fn conditions_come_before_raised_events_and_those_before_messages() {
    let mut chart = sketch("a c d e f wrong");
    state(&mut chart, "b").on_entry(|_, me| {
        me.raise('1');
        me.raise('2');
    });
    key(&mut chart, "a", 't').to("b");
    chart.from("b").on_any().to("wrong");
    chart.from("b").always().to("c");
    for (source, letter, target) in [("c", '1', "d"), ("d", '2', "e"), ("e", 'm', "f")] {
        key(&mut chart, source, letter).to(target);
        chart.from(source).on_any().to("wrong");
    }
    assert_eq!(Rig::started(chart).press("tm"), "-a +b -b +c -c +d -d +e -e +f");
}

#[test]
fn a_raised_event_reaches_no_other_machine() {
    let mut chart = Chart::<Vec<u32>, u8, u32>::new();
    chart.state(0).on_entry(|_, me| me.raise(*me.data));
    chart.from(0).on::<u32>().action(|heard, me, number| heard.push(*me.data * 10 + number)).stay();
    let (machine, mut scheduler, mut heard) = (chart.build().unwrap(), Scheduler::new(), Vec::new());
    scheduler.spawn(para((machine.start(1), machine.start(2))));
    scheduler.tick(&mut heard, ms(1)).unwrap();
    assert_eq!(heard, [11, 22]);
}

#[test]
fn a_top_level_final_state_ends_the_act_at_that_instant() {
    let mut chart = sketch("a");
    state(&mut chart, "end").final_state();
    key(&mut chart, "a", 't').to("end");
    let mut rig = Rig::of(seq((chart.build().unwrap().start(()), say("next"))));
    assert_eq!(rig.press("t"), "+a -a +end -end next");
    assert!(rig.scheduler.is_empty());
}

#[test]
fn a_final_state_plays_its_act_and_nothing_interrupts_that() {
    let mut chart = sketch("a hurt");
    state(&mut chart, "dead").final_state().run(watched("fall", wait(ms(5))));
    key(&mut chart, "a", 'k').to("dead");
    chart.from_any().on::<char>().to("hurt");
    let mut rig = Rig::started(chart);
    assert_eq!(rig.press("kk"), "-a +dead");
    assert_eq!(rig.tick(5), "fall:Done -dead");
    assert!(rig.scheduler.is_empty());
}

#[test]
fn a_nested_final_state_makes_its_parent_done() {
    let mut chart = sketch("a a.x b");
    state(&mut chart, "a.end").final_state();
    key(&mut chart, "a.x", 't').to("a.end");
    chart.from("a").on_done().to("b");
    assert_eq!(Rig::started(chart).press("t"), "-a.x +a.end -a.end -a +b");
}

#[test]
fn observers_hear_of_each_new_innermost_state() {
    let mut chart = sketch("a a.x b");
    key(&mut chart, "a", 's').stay();
    key(&mut chart, "a", 't').to("b");
    chart.on_change(|world, _, state| world.log.push(format!("={state}")));
    assert_eq!(Rig::new(chart).press("st"), "+a +a.x =a.x -a.x -a +b =b");
}
