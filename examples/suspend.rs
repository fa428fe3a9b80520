//! One closure suspends on a resource handle, and another on a message.
//!
//! Each is called twice, however many ticks pass: once to suspend, and once when its cause arrives.

use std::thread;

use cuetree::prelude::*;

#[derive(Clone)]
struct Knock {
    visitor: &'static str,
}

/// The world: how often the two closures have been called.
type Calls = u32;

fn enter(level: ResourceHandle<String>) -> impl Act<Calls> {
    move |calls: &mut Calls, cx: &mut Cx<_>| {
        *calls += 1;
        let Some(name) = level.get() else { return cx.suspend_on(&level) };
        println!("{:?}: entered {name}", cx.now());
        Step::Done
    }
}

fn answer_door(calls: &mut Calls, cx: &mut Cx<Calls>) -> Step {
    *calls += 1;
    let Some(knock) = cx.event::<Knock>() else { return cx.suspend_on_event::<Knock>() };
    println!("{:?}: {} is at the door", cx.now(), knock.visitor);
    Step::Done
}

fn main() -> Result<(), TickError> {
    let (level, resolver) = ResourceHandle::pending("level");
    let (mut scheduler, mut calls) = (Scheduler::new(), 0);
    scheduler.spawn(enter(level));
    scheduler.spawn(answer_door);

    let mut play_a_second = |scheduler: &mut Scheduler<Calls>| {
        (0..50).try_for_each(|_| scheduler.tick(&mut calls, Duration::from_millis(20)))
    };
    play_a_second(&mut scheduler)?;
    thread::spawn(|| resolver.resolve("the castle".to_owned())).join().expect("resolving does not panic");
    play_a_second(&mut scheduler)?;
    scheduler.post(Knock { visitor: "a courier" });
    play_a_second(&mut scheduler)?;

    println!("{calls} calls in 150 ticks");
    Ok(())
}
