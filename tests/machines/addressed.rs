//! Messages for one task.

use super::*;

fn hearer(name: &'static str) -> impl Act<World> {
    each_event(move |world: &mut World, number: &u32| world.log.push(format!("{name}{number}")))
}

fn machine(name: &'static str) -> impl Act<World> {
    let mut chart = Sketch::new();
    chart.state("a");
    chart.from("a").on::<u32>().action(move |world, _, number| world.log.push(format!("{name}{number}"))).stay();
    chart.build().unwrap().start(())
}

#[test]
fn every_wait_of_the_task_hears_it_and_no_other_task_does() {
    let other_type = wait_event::<char>().then(|_| say("wrong"));
    let mut rig = Rig::of(para((machine("a"), hearer("b"), other_type, machine("c"))));
    rig.scheduler.spawn(machine("x"));
    rig.scheduler.spawn(hearer("y"));
    rig.scheduler.post_to(rig.task, 1_u32);
    assert_eq!(rig.tick(0), "a1 b1 c1");
}

#[test]
fn it_keeps_its_place_among_messages_for_all() {
    let mut rig = Rig::of(hearer("a"));
    let other = rig.scheduler.spawn(hearer("b"));
    rig.scheduler.post_all([1_u32, 2]);
    rig.scheduler.post_to(other, 3_u32);
    rig.scheduler.post_to(rig.task, 4_u32);
    rig.scheduler.post_all([5_u32, 6]);
    assert_eq!(rig.tick(0), "a1 b1 a2 b2 b3 a4 a5 b5 a6 b6");
}

#[test]
fn acts_and_remotes_address_messages_in_the_order_asked() {
    let mut rig = Rig::of(machine("a"));
    let (task, remote) = (rig.task, rig.scheduler.remote());
    rig.scheduler.spawn(machine("x"));
    rig.scheduler.spawn(call_cx(move |_: &mut World, cx| {
        cx.post_to(task, 1_u32);
        remote.post_to(task, 2_u32);
        cx.post_to(task, 3_u32);
    }));
    assert_eq!(rig.tick(0), "a1 a2 a3");
}

#[test]
fn one_for_a_task_that_has_ended_reaches_nobody() {
    let mut rig = Rig::of(machine("a"));
    rig.scheduler.spawn(machine("b"));
    rig.tick(0);
    rig.scheduler.post_to(rig.task, 1_u32);
    rig.scheduler.post(2_u32);
    rig.scheduler.cancel(rig.task, &mut rig.world);
    assert_eq!(rig.tick(0), "b2");
}

#[test]
fn a_paused_task_never_hears_addressed_input() {
    let mut rig = Rig::of(machine("a"));
    rig.scheduler.post_input_to(rig.task, 1_u32);
    assert_eq!(rig.tick(0), "a1");
    rig.scheduler.pause(rig.task);
    rig.scheduler.post_input_to(rig.task, 2_u32);
    rig.scheduler.resume(rig.task);
    assert_eq!(rig.tick(0), "");
}

#[test]
fn a_skip_leaves_other_tasks_their_messages() {
    let mut rig = Rig::of(machine("a"));
    let scene = rig.scheduler.spawn(race((hearer("s"), wait(ms(50)))));
    rig.tick(0);
    rig.scheduler.post_to(rig.task, 1_u32);
    rig.scheduler.post_to(scene, 2_u32);
    rig.scheduler.skip(scene, &mut rig.world).unwrap();
    assert_eq!(rig.tick(0), "s2 a1");
}

/// While a trace is recorded, each message has a pass of its own, and no task is read ahead.
#[test]
fn a_crowd_hears_the_same_with_a_trace_as_without() {
    type Heard = Vec<(usize, u32, Duration)>;
    struct Crowd {
        ids: Vec<TaskId>,
        heard: Heard,
    }

    fn react(crowd: &mut Crowd, cx: &mut Cx<Crowd>, me: usize, number: u32) {
        crowd.heard.push((me, number, cx.now()));
        let other = crowd.ids[(me * 31 + number as usize) % crowd.ids.len()];
        match number % 40 {
            0..4 => cx.post_to(other, number / 7 + 4),
            4 => cx.cancel(other),
            5 => cx.pause(other),
            6 | 7 => cx.resume(other),
            8 => _ = cx.spawn(call(move |crowd: &mut Crowd| crowd.heard.push((me, 0, Duration::ZERO)))),
            9 if number.is_multiple_of(9) => std::panic::resume_unwind(Box::new(())),
            _ => {}
        }
    }

    let play = |is_traced: bool| {
        let mut chart = Chart::<Crowd, bool, usize>::new();
        for state in [false, true] {
            chart.state(state).on_entry(|crowd, me| crowd.heard.push((*me.data, 1, me.cx.now())));
            chart.from(state).on::<u32>().action(|crowd, me, &number| react(crowd, me.cx, *me.data, number)).to(true);
        }
        chart.from(true).after(Duration::from_millis(25)).to(false);
        let (machine, mut scheduler) = (chart.build().unwrap(), Scheduler::new());
        let spawn = |me: usize| match me % 4 {
            0 => scheduler.spawn(wait_event::<u32>()),
            1 => scheduler.spawn(para((machine.start(me), machine.start(me)))),
            _ => scheduler.spawn(machine.start(me)),
        };
        let mut crowd = Crowd { ids: (0..6_000).map(spawn).collect(), heard: Vec::new() };
        for (me, &id) in crowd.ids.iter().enumerate().step_by(4) {
            scheduler.spawn(seq((join(id), call(move |crowd: &mut Crowd| crowd.heard.push((me, 2, Duration::ZERO))))));
        }
        if is_traced {
            scheduler.start_trace(1);
        }
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..12 {
            (0..300).for_each(|_| scheduler.post_to(crowd.ids[random.usize(..6_000)], random.u32(..10_000)));
            let tick = || scheduler.tick(&mut crowd, Duration::from_millis(10)).unwrap();
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(tick));
        }
        crowd.heard
    };
    let heard = play(false);
    assert!(heard.iter().filter(|entry| entry.1 > 2).count() > 2_500);
    assert!(heard == play(true));
}
