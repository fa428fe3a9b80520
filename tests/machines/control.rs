//! Cancelling, pausing, skipping and panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cuetree::SkipReport;

use super::*;

fn timed() -> Sketch {
    let mut chart = sketch("a b c");
    chart.from("a").after(ms(10)).to("b");
    key(&mut chart, "a", 'b').to("b");
    chart.from("b").on::<u32>().to("c");
    chart
}

#[test]
fn cancelling_leaves_each_state_once_and_it_stays_dead() {
    let mut chart = timed();
    state(&mut chart, "a.x").run(watched("act", wait(ms(5))));
    let mut rig = Rig::started(chart);
    rig.scheduler.cancel(rig.task, &mut rig.world);
    assert_eq!(rig.log(), "act:Cancelled -a.x -a");
    assert_eq!(rig.press("b") + &rig.tick(99), "");
}

#[test]
fn a_request_is_served_when_the_transition_is_complete() {
    let mut chart = sketch("a b c");
    key(&mut chart, "a", 't').action(|_, me, _| me.cx.cancel(me.cx.id())).to("b");
    chart.from("b").always().to("c");
    assert_eq!(Rig::started(chart).press("t"), "-a +b -b");
}

#[test]
fn a_machine_that_pauses_itself_carries_on_where_it_was() {
    let mut chart = sketch("a b c");
    key(&mut chart, "a", 't').action(|_, me, _| me.cx.pause(me.cx.id())).to("b");
    chart.from("b").always().to("c");
    let mut rig = Rig::started(chart);
    assert_eq!(rig.press("t") + &rig.tick(5), "-a +b");
    rig.scheduler.resume(rig.task);
    assert_eq!(rig.tick(0), "-b +c");
}

#[test]
fn a_pause_stops_the_delays() {
    let mut rig = Rig::started(timed());
    rig.tick(4);
    rig.scheduler.pause(rig.task);
    assert_eq!(rig.tick(100), "");
    rig.scheduler.resume(rig.task);
    assert_eq!(rig.tick(5), "");
    assert_eq!(rig.tick(1), "-a +b");
}

#[test]
fn a_pause_keeps_every_message_but_input_even_for_later_states() {
    let mut rig = Rig::started(timed());
    rig.scheduler.pause(rig.task);
    rig.scheduler.post_input('b');
    rig.scheduler.post(0_u32);
    rig.tick(1);
    rig.scheduler.resume(rig.task);
    assert_eq!(rig.tick(1), "");

    rig.scheduler.pause(rig.task);
    rig.scheduler.post_to(rig.task, 'b');
    rig.scheduler.post(0_u32);
    assert_eq!(rig.tick(1), "");
    rig.scheduler.resume(rig.task);
    assert_eq!(rig.tick(1), "-a +b -b +c");
}

#[test]
fn a_machine_paused_by_an_earlier_listener_hears_the_message_later() {
    let mut rig = Rig::of(each_event_cx(|_: &mut World, _: &char, cx| cx.pause(Group::named("rest"))));
    rig.scheduler.spawn_in(Group::named("rest"), timed().build().unwrap().start(()));
    assert_eq!(rig.press("b"), "+a");
    rig.scheduler.resume(Group::named("rest"));
    assert_eq!(rig.tick(0), "-a +b");
}

#[test]
fn delays_follow_the_speed_of_the_act() {
    let mut rig = Rig::of(timed().build().unwrap().start(()).at_speed(Speed::times(2)));
    assert_eq!(rig.tick(4), "+a");
    assert_eq!(rig.tick(1), "-a +b");
}

#[test]
fn a_skip_plays_a_machine_to_its_end_with_its_own_messages() {
    let mut chart = sketch("a");
    state(&mut chart, "b").run(seq((wait(ms(500)), call_cx(|_: &mut World, cx| cx.post_to(cx.id(), 'e')))));
    state(&mut chart, "end").final_state();
    chart.from("a").after(ms(9_000)).to("b");
    key(&mut chart, "b", 'e').to("end");
    let mut rig = Rig::started(chart);
    rig.scheduler.spawn(each_event(|world: &mut World, _: &char| world.log.push("overheard".into())));
    assert_eq!(rig.scheduler.skip(rig.task, &mut rig.world).unwrap(), Skipped::Ended(Outcome::Done));
    assert_eq!(rig.tick(1), "-a +b -b +end -end");
}

#[test]
fn a_skip_names_the_state_that_waits_for_the_outside_and_then_goes_on() {
    let mut chart = sketch("a a.x b");
    chart.state("end").final_state();
    key(&mut chart, "a.x", 't').to("b");
    chart.from("b").after(ms(9_000)).to("end");
    let mut rig = Rig::of(chart.build().unwrap().start(()).named("guard"));
    rig.tick(0);
    let Skipped::Waiting { path, .. } = rig.scheduler.skip(rig.task, &mut rig.world).unwrap() else { panic!() };
    assert_eq!(path, ["guard", "a", "a.x"]);
    assert_eq!(rig.press("t") + &rig.tick(0), "-a.x -a +b -b");
    assert!(rig.scheduler.is_empty());
}

#[test]
fn after_a_panic_in_any_action_each_entered_state_is_left_once() {
    for (place, expected) in [
        ("first entry", "+a +a.x -a.x -a"),
        ("exit", "+a +a.x -a.x -a"),
        ("action", "+a +a.x -a.x -a"),
        ("entry", "+a +a.x -a.x -a +b -b"),
    ] {
        let panics_at = move |here| assert_ne!(here, place);
        let mut chart = sketch("a");
        state(&mut chart, "a.x").on_entry(move |_, _| panics_at("first entry")).on_exit(move |_, _| panics_at("exit"));
        state(&mut chart, "b").on_entry(move |_, _| panics_at("entry"));
        chart.from("a").after(ms(5)).to("b");
        key(&mut chart, "a", 't').action(move |_, _, _| panics_at("action")).to("b");
        let mut rig = Rig::of(para((chart.build().unwrap().start(()), wait(ms(99)))));
        assert!(catch_unwind(AssertUnwindSafe(|| rig.press("t"))).is_err());
        assert_eq!(rig.log(), expected, "{place}");

        rig.scheduler.spawn(timed().build().unwrap().start(()));
        assert_eq!(rig.press("t") + " " + &rig.tick(10), "+a -a +b", "{place}");
    }
}

#[test]
fn a_machine_that_its_holder_forgets_to_cancel_leaves_no_wait_behind() {
    #[derive(Clone)]
    struct Careless<A>(A);

    impl<A: Act<World>> Act<World> for Careless<A> {
        fn run(&mut self, world: &mut World, cx: &mut Cx<World>) -> Step {
            self.0.run(world, cx)
        }
    }

    let mut rig = Rig::of(Careless(timed().build().unwrap().start(())));
    rig.tick(0);
    rig.scheduler.cancel(rig.task, &mut rig.world);
    rig.scheduler.spawn(seq((wait_ticks(9), say("woken early"))));
    assert_eq!(rig.press("b") + &rig.tick(99), "");
}

#[test]
fn a_skip_waits_while_only_a_condition_can_move_the_machine_on() {
    let mut chart = sketch("a b");
    chart.state("end").final_state();
    chart.from("a").when(|world, _| world.flag).to("b");
    chart.from("b").after(ms(9_000)).to("end");
    let mut rig = Rig::started(chart);
    let skipped = rig.scheduler.skip(rig.task, &mut rig.world).unwrap();
    assert!(matches!(skipped, Skipped::Waiting { path, .. } if path == ["a"]));
    rig.scheduler.spawn(each_event(|world: &mut World, _: &SkipReport| world.log.push("report".into())));
    assert_eq!(rig.tick(1), "");
    rig.world.flag = true;
    assert_eq!(rig.tick(1), "-a +b -b report");
}
