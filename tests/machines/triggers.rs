//! Messages, conditions and delays.

use super::*;

#[test]
fn messages_of_several_types_are_heard_in_posting_order_with_their_payloads() {
    let mut chart = sketch("a");
    chart.from("a").on::<u32>().action(|world, _, number| world.log.push(number.to_string())).stay();
    chart.from("a").on::<String>().action(|world, _, text| world.log.push(text.clone())).stay();
    let mut rig = Rig::started(chart);
    rig.scheduler.post(1_u32);
    rig.scheduler.post(String::from("two"));
    rig.scheduler.post('x');
    rig.scheduler.post_all([3_u32, 4, 5, 6]);
    assert_eq!(rig.tick(0), "1 two 3 4 5 6");
}

#[test]
fn a_new_state_does_not_hear_the_message_that_led_to_it() {
    let mut chart = sketch("b c");
    state(&mut chart, "a").run(wait_event::<char>());
    chart.initial("a");
    chart.from("a").on_done().to("b");
    chart.from("b").on::<char>().to("c");
    chart.from("c").on::<char>().to("b");
    let mut rig = Rig::started(chart);
    assert_eq!(rig.press("x"), "-a +b");
    assert_eq!(rig.press("x"), "-b +c");
}

#[test]
fn an_outer_state_still_hears_a_message_that_ended_an_inner_act() {
    let mut chart = sketch("a");
    state(&mut chart, "a.x").run(wait_event::<char>());
    state(&mut chart, "a.y");
    chart.from("a.x").on_done().to("a.y");
    chart.from("a").on::<char>().action(|world, _, _| world.log.push("outer".into())).stay();
    assert_eq!(Rig::started(chart).press("x"), "-a.x +a.y outer");
}

#[test]
fn a_condition_is_looked_at_before_the_acts_so_one_state_acts_in_each_tick() {
    let mut chart = Sketch::new();
    state(&mut chart, "a").run(says_each_tick("walk"));
    state(&mut chart, "b").run(says_each_tick("run"));
    chart.from("a").when(|world, _| world.flag).to("b");
    let mut rig = Rig::started(chart);
    assert_eq!(rig.tick(1), "walk");
    rig.world.flag = true;
    assert_eq!(rig.tick(1), "-a +b run");
    assert_eq!(rig.tick(1), "run");
}

#[test]
fn a_condition_from_any_state_rests_in_its_target() {
    let mut chart = sketch("a b b.x");
    chart.from_any().when(|world, _| world.flag).to("b");
    let mut rig = Rig::started(chart);
    rig.world.flag = true;
    assert_eq!(rig.tick(1), "-a +b +b.x");
    assert_eq!(rig.tick(1), "");
}

#[test]
fn conditions_that_go_round_fail_the_machine_and_the_tick_returns() {
    for makes_requests in [false, true] {
        let mut chart = Chart::<(), &str>::new();
        chart.state("ping").on_entry(move |_, me| {
            if makes_requests {
                me.cx.resume(me.cx.id());
            }
        });
        chart.from("ping").always().to("ping");
        let mut scheduler = Scheduler::new();
        scheduler.spawn(chart.build().unwrap().start(()));
        let failed = scheduler.tick(&mut (), ms(1)).unwrap_err();
        assert!(matches!(failed.errors()[0].downcast_ref(), Some(Fault::RunawayMachine(state)) if state == "ping"));
    }
}

#[test]
fn raised_events_and_zero_delays_that_go_round_fail_too() {
    for by_delay in [false, true] {
        let mut chart = Chart::<(), u8>::new();
        chart.state(0).on_entry(|_, me| me.raise(()));
        match by_delay {
            true => chart.from(0).after(Duration::ZERO).to(0),
            false => chart.from(0).on::<()>().to(0),
        }
        let mut scheduler = Scheduler::new();
        scheduler.spawn(chart.build().unwrap().start(()));
        let failed = scheduler.tick(&mut (), ms(1)).unwrap_err();
        assert!(matches!(failed.errors()[0].downcast_ref(), Some(Fault::RunawayMachine(_))));
    }
}

#[test]
fn delays_fire_at_the_same_instants_at_any_frame_rate() {
    for step in [1, 7, 50, 350] {
        let mut chart = sketch("a a.x a.y b");
        chart.from("a.x").after(ms(30)).to("a.y");
        chart.from("a.y").after(ms(45)).to("a.x");
        chart.from("a").after(ms(160)).to("b");
        chart.on_change(|world, me, _| world.log.push(format!("@{}", me.cx.now().as_millis())));
        let mut rig = Rig::new(chart);
        let log: Vec<_> = (0..350 / step).map(|_| rig.tick(step)).collect();
        let instants: Vec<_> =
            log.iter().flat_map(|line| line.split(' ')).filter(|word| word.starts_with('@')).collect();
        assert_eq!(instants, ["@0", "@30", "@75", "@105", "@150", "@160"], "ticks of {step} ms");
    }
}

#[test]
fn delays_that_end_together_go_innermost_first_and_then_as_declared() {
    let mut chart = sketch("a a.x a.y b");
    chart.from("a").after(ms(5)).to("b");
    chart.from("a.x").after(ms(5)).action(|world, _| world.log.push("first".into())).stay();
    chart.from("a.x").after(ms(5)).to("a.y");
    assert_eq!(Rig::started(chart).tick(5), "first -a.x +a.y -a.y -a +b");
}

#[test]
fn leaving_a_state_ends_its_delay_and_staying_does_not() {
    let mut chart = sketch("a b");
    chart.from("a").after(ms(10)).to("b");
    key(&mut chart, "a", 'r').to("a");
    key(&mut chart, "a", 's').stay();
    let mut rig = Rig::started(chart);
    rig.tick(6);
    rig.press("r");
    assert_eq!(rig.tick(6), "");
    rig.press("s");
    assert_eq!(rig.tick(4), "-a +b");
}

#[test]
fn a_delay_whose_guard_fails_is_spent() {
    let mut chart = sketch("a b");
    chart.from("a").after(ms(5)).when(|world, _| world.flag).to("b");
    let mut rig = Rig::started(chart);
    rig.tick(5);
    rig.world.flag = true;
    assert_eq!(rig.tick(50), "");
}

#[test]
fn each_agent_chooses_its_own_delay_after_each_entry() {
    let mut chart = Chart::<Vec<u128>, u8, u64>::new();
    chart.state(0).on_entry(|entered, me| {
        entered.push(me.cx.now().as_millis());
        *me.data *= 2;
    });
    chart.from(0).after_with(|_, delay| ms(*delay)).to(0);
    let (machine, mut scheduler, mut entered) = (chart.build().unwrap(), Scheduler::new(), Vec::new());
    scheduler.spawn(machine.start(1));
    scheduler.spawn(machine.start(5));
    scheduler.tick(&mut entered, ms(15)).unwrap();
    assert_eq!(entered, [0, 0, 2, 6, 10, 14]);
}

#[test]
fn a_delay_from_any_state_counts_from_the_start() {
    let mut chart = sketch("a b c");
    chart.from("a").after(ms(3)).to("b");
    chart.from_any().after(ms(5)).to("c");
    assert_eq!(Rig::started(chart).tick(5), "-a +b -b +c");
}

#[test]
fn of_two_conditions_from_any_state_the_first_holds_the_machine_in_its_target() {
    let mut chart = sketch("idle down down.hurt down.dead falling");
    chart.state("end").final_state();
    chart.from_any().when(|world, _| world.flag).to("down");
    chart.from_any().always().to("falling");
    chart.from_any().when(|world, _| world.flag).to("down.dead");
    chart.from_any().when(|world, _| world.log == ["quit"]).to("end");
    let mut rig = Rig::new(chart);
    rig.world.flag = true;
    assert_eq!(rig.tick(1), "+idle -idle +down +down.hurt -down.hurt +down.dead");
    assert_eq!(rig.tick(1), "");
    rig.world.flag = false;
    assert_eq!(rig.tick(1), "-down.dead -down +falling");
    rig.world.log.push("quit".into());
    assert_eq!(rig.tick(1), "quit -falling");
    assert!(rig.scheduler.is_empty());
}
