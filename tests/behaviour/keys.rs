//! Waits for the messages with one key.

use std::cell::Cell;

use crate::support::*;

#[derive(Clone)]
struct Knock(u64);

thread_local!(static LOOKS: Cell<u32> = const { Cell::new(0) });

fn door_of(knock: &Knock) -> u64 {
    LOOKS.set(LOOKS.get() + 1);
    knock.0
}

fn door(number: u64) -> impl Act<World> {
    let open = |&Knock(door): &Knock| call_cx(move |world: &mut World, cx| world.note(door, cx));
    wait_event().keyed(door_of, number).then(open)
}

#[test]
fn a_message_looks_only_at_the_waits_with_its_key() {
    let mut stage = Stage::new();
    (0..1000).for_each(|number| _ = stage.spawn(door(number)));
    (0..1000).for_each(|number| stage.scheduler.post(Knock(number)));
    stage.tick(1);
    assert!(stage.scheduler.is_empty() && LOOKS.get() <= 2000, "{}", LOOKS.get());
}

#[test]
fn keyed_waits_and_others_hear_in_spawn_order() {
    let (mut stage, _) = Stage::with(door(2));
    stage.spawn(each_event(|world: &mut World, knock: &Knock| world.log.push(format!("any{}", knock.0))));
    let odd = wait_event_if(|knock: &Knock| knock.0 % 2 == 1).keyed(|knock| knock.0 / 2, 1);
    stage.spawn(seq((odd, call(|world: &mut World| world.log.push("odd".into())))));
    stage.spawn(door(2));
    [0, 0, 0, 1, 2, 2, 3].into_iter().for_each(|door| stage.scheduler.post(Knock(door)));
    assert_eq!(stage.tick(1), "any0 any0 any0 any1 2@0 any2 2@0 any2 any3 odd");
}

#[test]
fn a_key_holds_through_a_pause_an_address_and_a_rollback() {
    let (mut stage, task) = Stage::with(door(2));
    stage.tick(1);
    let snapshot = stage.scheduler.snapshot().unwrap();
    stage.scheduler.post_to(task, Knock(1));
    assert_eq!(stage.tick(1), "");
    stage.scheduler.pause(task);
    [1, 2].into_iter().for_each(|door| stage.scheduler.post(Knock(door)));
    assert_eq!(stage.tick(1), "");
    stage.scheduler.resume(task);
    assert_eq!(stage.tick(1), "2@2");
    stage.scheduler.restore(&snapshot);
    stage.scheduler.post(Knock(2));
    assert_eq!(stage.tick(1), "2@1");
}

#[test]
fn a_cancelled_wait_leaves_the_others_with_its_key() {
    let (mut stage, first) = Stage::with(door(2));
    stage.spawn(door(2));
    stage.tick(1);
    stage.cancel(first);
    stage.scheduler.post(Knock(2));
    assert_eq!(stage.tick(1), "2@1");
    LOOKS.set(0);
    stage.scheduler.post(Knock(2));
    assert_eq!((stage.tick(1).as_str(), LOOKS.get()), ("", 0));
}

#[test]
fn a_panic_in_reading_a_key_ends_the_tasks_that_read_it_so() {
    let (mut stage, _) = Stage::with(door(0));
    for number in [1, 2] {
        let brittle = wait_event().keyed(|knock: &Knock| 6 / knock.0, number);
        stage.spawn(brittle.finally(|world: &mut World, how| world.log.push(format!("{how:?}"))));
    }
    stage.scheduler.post(Knock(0));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| stage.tick(1))).is_err());
    assert_eq!((stage.log().as_str(), stage.scheduler.len()), ("Failed Failed 0@0", 0));
}
