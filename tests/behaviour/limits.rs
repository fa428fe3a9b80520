//! `tick` always returns.

use cuetree::limits::{CAUSED_PER_INSTANT, INTAKE_PER_TICK, TIMER_WAKES_PER_TICK};

use crate::support::*;

const _: () = assert!(CAUSED_PER_INSTANT >= 1_000_000 && TIMER_WAKES_PER_TICK >= 1_000_000);

/// Checks that the numbers from zero arrive in order, and counts them.
fn counts_in_order() -> impl Act<World> {
    each_event(|world: &mut World, &number: &u32| {
        assert_eq!(number, world.count);
        world.count += 1;
    })
}

#[test]
fn an_endless_echo_stops_at_the_limit_and_timers_still_fire_on_time() {
    let (mut stage, _) = Stage::with(each_event_cx(|world: &mut World, _: &u32, cx| {
        world.count += 1;
        cx.post(1_u32);
    }));
    stage.spawn(after(5, "timer"));
    stage.spawn(emit(1_u32));
    assert_eq!(stage.tick(10), "timer@5");
    assert_eq!(stage.world.count, CAUSED_PER_INSTANT);
}

#[test]
fn messages_past_the_limit_wait_in_order_for_the_next_tick() {
    let (mut stage, _) = Stage::with(counts_in_order());
    let flood = ask(|cx, _| (0..CAUSED_PER_INSTANT + 5).for_each(|number| cx.post(number)));
    stage.spawn(seq((flood, idle(5), emit(CAUSED_PER_INSTANT + 5))));
    stage.tick(10);
    assert_eq!(stage.world.count, CAUSED_PER_INSTANT);
    stage.scheduler.post(CAUSED_PER_INSTANT + 6);
    stage.tick(10);
    assert_eq!(stage.world.count, CAUSED_PER_INSTANT + 7);
}

#[test]
fn the_limit_is_for_each_instant() {
    let (mut stage, _) = Stage::with(each_event(|world: &mut World, (): &()| world.count += 1));
    let burst = CAUSED_PER_INSTANT / 2 + 1;
    stage.spawn(repeat(2, seq((idle(1), ask(move |cx, _| (0..burst).for_each(|_| cx.post(())))))));
    stage.tick(10);
    assert_eq!(stage.world.count, 2 * burst);
}

#[test]
fn spawns_past_the_limit_wait_for_the_next_tick() {
    fn link(world: &mut World, cx: &mut Cx<World>) -> Step {
        world.count += 1;
        if world.count < CAUSED_PER_INSTANT + 9 {
            cx.spawn(link);
        }
        Step::Done
    }
    let (mut stage, _) = Stage::with(link);
    stage.spawn(after(5, "timer"));
    assert_eq!((stage.tick(10).as_str(), stage.world.count), ("timer@5", CAUSED_PER_INSTANT + 1));
    stage.tick(10);
    assert_eq!((stage.world.count, stage.scheduler.len()), (CAUSED_PER_INSTANT + 9, 0));
}

#[track_caller]
fn assert_runaway(act: impl Act<World>) {
    let (mut stage, _) = Stage::with(act);
    stage.spawn(after(900, "bystander"));
    assert!(matches!(stage.failure(1000).downcast_ref(), Some(Fault::RunawayTimers)));
    assert!(stage.world.count.abs_diff(TIMER_WAKES_PER_TICK) <= 1, "{}", stage.world.count);
    assert_eq!((stage.log().as_str(), stage.scheduler.len()), ("bystander@900", 0));
}

#[test]
fn a_task_whose_timers_fire_too_often_fails() {
    assert_runaway(|world: &mut World, cx: &mut Cx<World>| {
        world.count += 1;
        cx.sleep(Duration::ZERO)
    });
}

#[test]
fn a_spawned_task_inherits_its_spawners_count_of_timers() {
    fn link() -> BoxAct<World> {
        let nap = |world: &mut World, cx: &mut Cx<World>| {
            world.count += 1;
            cx.sleep(Duration::from_nanos(1))
        };
        let mut naps = 0;
        let naps_then_spawns = move |world: &mut World, cx: &mut Cx<World>| {
            naps += 1;
            if naps <= 1000 {
                return nap(world, cx);
            }
            cx.spawn(link());
            Step::Done
        };
        naps_then_spawns.boxed()
    }
    assert_runaway(link());
}

#[test]
fn the_count_of_timers_starts_afresh_in_each_tick() {
    let (mut stage, id) = Stage::with(|_: &mut World, cx: &mut Cx<World>| cx.sleep(Duration::from_nanos(1)));
    for _ in 0..2 {
        stage.try_tick(Duration::from_nanos(u64::from(TIMER_WAKES_PER_TICK) / 2 + 9)).unwrap();
    }
    assert!(stage.scheduler.is_alive(id));
}

#[test]
fn a_flooding_thread_cannot_keep_a_tick_from_returning() {
    let (mut stage, _) = Stage::with(counts_in_order());
    let sender = stage.scheduler.sender::<u32>();
    // More than these ticks may take in, yet bounded, so that a slow machine does not run out of memory.
    let numbers = 0..8 * INTAKE_PER_TICK as u32;
    let flood = std::thread::spawn(move || numbers.take_while(|&number| sender.send(number).is_ok()).count());
    stage.spin_until(|stage| stage.world.count > 0).unwrap();
    for _ in 0..2 {
        let before = stage.world.count;
        stage.tick(1);
        assert!((stage.world.count - before) as usize <= INTAKE_PER_TICK);
    }
    let heard = stage.world.count as usize;
    drop(stage);
    assert!(flood.join().unwrap() >= heard);
}

#[test]
fn what_a_tick_cannot_take_in_stays_queued_in_order() {
    let mut stage = Stage::new();
    let (sender, reader) = (stage.scheduler.sender::<usize>(), stage.scheduler.reader::<usize>());
    (0..INTAKE_PER_TICK + 2).for_each(|number| sender.send(number).unwrap());
    stage.tick(0);
    assert!(stage.scheduler.read(&reader).iter().copied().eq(0..INTAKE_PER_TICK));
    stage.tick(0);
    assert_eq!(stage.scheduler.read(&reader), [INTAKE_PER_TICK, INTAKE_PER_TICK + 1]);
}

#[test]
fn a_task_that_stops_itself_for_no_time_for_ever_lets_the_tick_end() {
    let stop = seq((count(), ask(|cx, _| cx.pause_for(cx.id(), Duration::ZERO))));
    let (mut stage, _) = Stage::with(forever(stop));
    stage.ticks(3, 1);
    assert_eq!(stage.world.count, 3);
}

#[test]
fn a_loop_that_spawns_and_joins_for_ever_lets_the_tick_end() {
    let round = |world: &mut World, cx: &mut Cx<World>| {
        world.count += 1;
        let child = cx.spawn(nothing());
        if world.count < 2 * CAUSED_PER_INSTANT { cx.suspend_on_task(child) } else { Step::Done }
    };
    let (mut stage, id) = Stage::with(round);
    stage.tick(1);
    assert!(stage.scheduler.is_alive(id));
}

#[test]
fn a_sleeping_loop_fails_at_the_end_of_time() {
    let (mut stage, _) = Stage::with(|_: &mut World, cx: &mut Cx<World>| cx.sleep(Duration::from_secs(86_400)));
    let failed = stage.try_tick(Duration::MAX).unwrap_err();
    assert!(matches!(failed.errors()[0].downcast_ref(), Some(Fault::RunawayTimers)));
}

#[test]
fn spawns_that_are_cancelled_before_they_start_count_too() {
    let mut stage = Stage::new();
    let remote = stage.scheduler.remote();
    let round = |&id: &TaskId| para((join(id), call_cx(move |_: &mut World, cx| cx.cancel(id)), count()));
    stage.spawn(forever(with(move |_| remote.spawn(never()), round)));
    stage.tick(0);
    assert_eq!(stage.world.count, cuetree::limits::CAUSED_PER_INSTANT);
}

#[test]
fn a_spawn_that_is_done_at_once_counts_once_towards_the_limit() {
    let tally = call(|world: &mut World| world.count += 1);
    let (mut stage, _) =
        Stage::with(ask(move |cx, _| (0..CAUSED_PER_INSTANT).for_each(|_| _ = cx.spawn(tally.clone()))));
    stage.tick(10);
    assert_eq!((stage.world.count, stage.scheduler.len()), (CAUSED_PER_INSTANT, 0));
}

#[test]
fn what_is_sent_behind_a_queue_that_is_over_the_limit_waits_with_it() {
    let mut stage = Stage::new();
    let (early, early_reader) = (stage.scheduler.sender::<u8>(), stage.scheduler.reader::<u8>());
    let (late, late_reader) = (stage.scheduler.sender::<i8>(), stage.scheduler.reader::<i8>());
    (0..=INTAKE_PER_TICK).for_each(|_| early.send(0).unwrap());
    (0..=INTAKE_PER_TICK).for_each(|_| late.send(0).unwrap());
    let taken = [(); 3].map(|()| {
        stage.tick(0);
        (stage.scheduler.read(&early_reader).len(), stage.scheduler.read(&late_reader).len())
    });
    assert_eq!(taken, [(INTAKE_PER_TICK, 0), (1, INTAKE_PER_TICK), (0, 1)]);
}

#[test]
fn a_queue_that_is_just_at_the_limit_holds_up_no_other() {
    let (mut stage, _) = Stage::with(hear("late"));
    let early = stage.scheduler.sender::<u8>();
    (0..INTAKE_PER_TICK).for_each(|_| early.send(0).unwrap());
    stage.scheduler.sender().send(1_u32).unwrap();
    assert_eq!(stage.tick(0), "late1@0");
}
