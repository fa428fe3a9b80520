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
