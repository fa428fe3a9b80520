//! A few tasks that keep getting in one another's way. A new task, an addressed message or a lone timer is called
//! with no pass, but never ahead of what goes before it within one instant. A traced scheduler makes every pass.

use std::rc::Rc;

use fastrand::Rng;

use crate::support::*;

struct Room {
    random: Rng,
    tasks: Vec<TaskId>,
    calls: Vec<(TaskId, Duration, Option<u8>)>,
}

const CALLS: usize = 150;

fn meddler(room: &mut Room, cx: &mut Cx<Room>) -> Step {
    room.calls.push((cx.id(), cx.now(), cx.event().copied()));
    if room.calls.len() > CALLS {
        return Step::Done;
    }
    let Room { random, tasks, .. } = room;
    let mut other = cx.id();
    for _ in 0..random.u8(..6) {
        other = tasks[random.usize(tasks.len().saturating_sub(8)..tasks.len())];
        match random.u8(..12) {
            0 | 1 => cx.pause(other),
            2..7 => cx.resume(other),
            7 => tasks.push(cx.spawn(meddler)),
            8 => cx.post(random.u8(..)),
            9 | 10 => cx.post_to(other, random.u8(..)),
            _ => cx.pause_for(other, Duration::from_millis(1)),
        }
    }
    match random.u8(..12) {
        0 => Step::Done,
        1..4 => Step::Continue,
        4 | 5 => cx.suspend_on_task(other),
        6..9 => cx.suspend_on_each_event::<u8>(),
        _ => cx.sleep(Duration::from_micros(random.u64(1..3_000))),
    }
}

fn calls(seed: u64, is_traced: bool) -> Vec<(TaskId, Duration, Option<u8>)> {
    let mut scheduler = Scheduler::new();
    if is_traced {
        scheduler.start_trace(16);
    }
    let tasks = (0..8).map(|_| scheduler.spawn(meddler)).collect();
    let mut room = Room { random: Rng::with_seed(seed), tasks, calls: Vec::new() };
    for tick in 0..16 {
        if tick % 3 == 0 {
            room.tasks.iter().for_each(|&task| scheduler.resume(task));
        }
        scheduler.tick(&mut room, Duration::from_millis(4)).unwrap();
    }
    room.calls
}

#[test]
fn a_lone_turn_jumps_no_queue() {
    let mut total = 0;
    for seed in 0..200 {
        let plain = calls(seed, false);
        assert_eq!(plain, calls(seed, true), "seed {seed}");
        total += plain.len();
    }
    assert!(total > 200 * CALLS / 2, "the tasks do too little to show anything: {total}");
}

#[test]
fn resumed_tasks_go_before_a_new_one() {
    let mut stage = Stage::new();
    let was_busy = stage.spawn(busy("busy"));
    stage.tick(1);
    let paused = [was_busy, stage.spawn(note("unstarted"))];
    paused.into_iter().for_each(|id| stage.scheduler.pause(id));
    stage.spawn(seq((
        idle(1),
        ask(move |cx, _| {
            cx.spawn(note("new"));
            paused.into_iter().for_each(|id| cx.resume(id));
        }),
    )));
    assert_eq!(stage.tick(2), "busy@1 unstarted@1 new@2");
}

#[test]
fn a_joiner_goes_before_an_addressed_message_also_when_a_listener_has_just_been_paused() {
    let (mut stage, _) = Stage::with(seq((
        wait_event::<u32>(),
        ask(|cx, ids| {
            cx.pause(ids[1]);
            cx.cancel(ids[2]);
        }),
    )));
    stage.spawn(hear("paused"));
    let joined = stage.spawn(never());
    stage.spawn(seq((join(joined), note("joiner"))));
    let addressee = stage.spawn(seq((wait_event::<char>(), note("addressee"))));
    stage.tick(0);
    stage.scheduler.post(1_u32);
    stage.scheduler.post_to(addressee, 'x');
    assert_eq!(stage.tick(0), "joiner@0 addressee@0");
}

#[test]
fn a_kept_message_is_dropped_also_when_an_addressed_one_follows_it() {
    let (mut stage, listener) = Stage::with(each_event(|world: &mut World, _: &Rc<()>| world.count += 1));
    let (addressee, message) = (stage.spawn(hear("addressee")), Rc::new(()));
    stage.tick(0);
    stage.scheduler.pause(listener);
    stage.scheduler.post(message.clone());
    stage.tick(0);
    stage.scheduler.resume(listener);
    stage.scheduler.post_to(addressee, 1_u32);
    assert_eq!(stage.tick(0), "addressee1@0");
    assert_eq!((stage.world.count, Rc::strong_count(&message)), (1, 1));
}
