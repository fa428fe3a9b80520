//! `future` and `try_future`.

use futures_lite::future::{pending, yield_now};

use super::*;

fn behind_a_gate() -> (Gate, Rig) {
    let gate = Gate::default();
    let mut rig = Rig::new(seq((future(gate.clone()).named("fetch"), say("through"))));
    rig.tick(1);
    (gate, rig)
}

#[test]
fn a_future_is_polled_only_when_woken_even_beside_a_busy_act() {
    let gate = Gate::default();
    let mut rig = Rig::new(para((future(gate.clone()), |_: &mut Log, _: &mut Cx<Log>| Step::Continue)));
    for wakes in [0, 0, 3, 0, 1, 0] {
        (0..wakes).for_each(|_| gate.wake());
        rig.tick(1);
    }
    assert_eq!(gate.polls(), 3);
}

#[test]
fn another_thread_wakes_it_for_the_next_tick_and_no_resource_is_announced() {
    let (gate, mut rig) = behind_a_gate();
    rig.scheduler.spawn(wait_event::<ResourceSettled>().then(|_| say("announced")));
    std::thread::spawn(move || gate.open()).join().unwrap();
    assert_eq!(rig.tick(0), "through");
}

#[test]
fn its_output_is_stored_or_built_on_and_its_error_fails_the_act() {
    let stored = future(async { String::from("stored") }).store(|log: &mut Log, text| log.push(text));
    let failing = try_future(async { "x".parse::<u8>() }).named("parse");
    let mut rig = Rig::new(seq((stored, future(async { "built" }).then(|&text| say(text)), failing)));
    assert_eq!(rig.failure(0).to_string(), "parse: invalid digit found in string");
    assert_eq!(rig.log(), "stored built");
}

#[test]
fn one_that_wakes_itself_is_polled_once_a_tick() {
    let mut rig = Rig::new(future(async { (yield_now().await, yield_now().await) }).then(|_| say("done")));
    assert_eq!([rig.tick(1), rig.tick(1), rig.tick(1)], ["", "", "done"]);
}

#[test]
fn cancelling_drops_it_and_a_late_wake_reaches_no_other() {
    let (old, mut rig) = behind_a_gate();
    rig.scheduler.cancel(rig.task, &mut rig.log);
    assert!(!old.is_shared());
    let new = Gate::default();
    rig.scheduler.spawn(future(new.clone()));
    rig.tick(1);
    old.open();
    assert_eq!((rig.tick(1), new.polls()), (String::new(), 1));
    drop(rig);
    new.wake();
}

#[test]
fn a_wake_in_a_pause_is_kept() {
    let (gate, mut rig) = behind_a_gate();
    rig.scheduler.pause(rig.task);
    gate.open();
    assert_eq!(rig.tick(1) + &rig.tick(1), "");
    rig.scheduler.resume(rig.task);
    assert_eq!(rig.tick(1), "through");
}

#[test]
fn a_skip_does_not_outrun_it() {
    let gate = Gate::default();
    let mut rig = Rig::new(seq((future(gate.clone()).named("fetch").timeout(ms(500)), wait(ms(9_000)), say("end"))));
    assert!(matches!(rig.skip(), Skipped::Waiting { path, resource: Some(_) } if path == ["fetch"]));
    gate.open();
    assert_eq!(rig.tick(1), "end");
}

#[test]
fn one_that_keeps_no_waker_waits_for_ever_at_no_cost() {
    let mut rig = Rig::new(para((future(pending::<()>()), script(async |_| pending().await))));
    assert!(matches!(rig.skip(), Skipped::Waiting { .. }));
    rig.tick(1);
    assert_eq!((rig.scheduler.len(), rig.scheduler.idle_time(ms(16))), (1, None));
}

#[test]
fn a_copy_fails_and_with_repeats_it() {
    let error = Rig::new(repeat(2, future(async {}))).failure(0);
    assert!(matches!(error.downcast_ref(), Some(Fault::CopiedFuture)));
    let round = with(|_: &mut Log| (), |_| future(async { "x" }).then(|&text| say(text)));
    assert_eq!(Rig::new(repeat(2, round)).tick(0), "x x");
}

#[test]
fn cancelled_waits_leave_memory_flat() {
    let gate = Gate::default();
    let round = with(|_: &mut Log| (), move |_| race((future(gate.clone()), wait(ms(1)))));
    let mut rig = Rig::new(forever(round));
    let mut play = || (0..1_000).for_each(|_| drop(rig.tick(10)));
    play();
    assert_eq!(allocation_counter::measure(play).bytes_current, 0);
}
