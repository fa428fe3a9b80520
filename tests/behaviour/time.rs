//! Ticks, timers, and the order of things within a tick.

use crate::support::*;

fn note_dt() -> impl Act<World> {
    call_cx(|world: &mut World, cx| world.note(format!("{:?}", cx.dt()), cx))
}

#[test]
fn a_wait_hands_the_rest_of_the_tick_on() {
    let (mut stage, _) = Stage::with(seq((idle(2), note_dt(), after(100, "end"))));
    assert_eq!(stage.tick(16), "14ms@2");
    assert_eq!(stage.tick(85), "");
    assert_eq!(stage.tick(1), "end@102");
}

#[test]
fn a_tick_includes_its_last_instant() {
    let (mut stage, _) = Stage::with(seq((idle(16), note_dt())));
    assert_eq!(stage.tick(16), "0ns@16");
}

#[test]
fn a_timer_is_exact_to_the_nanosecond() {
    let (mut stage, id) = Stage::with(idle(1000));
    stage.try_tick(Duration::from_nanos(999_999_999)).unwrap();
    assert!(stage.scheduler.is_alive(id));
    stage.try_tick(Duration::from_nanos(1)).unwrap();
    assert!(!stage.scheduler.is_alive(id));
    assert_eq!(stage.scheduler.now(), ms(1000));
}

#[test]
fn a_timed_loop_does_not_drift() {
    let (mut stage, _) = Stage::with(forever(seq((idle(125), count()))));
    for frame in 1..=3600 {
        stage.try_tick(Duration::from_secs(frame) / 60 - stage.scheduler.now()).unwrap();
    }
    assert_eq!(stage.world.count, 480);
}

#[test]
fn a_tick_of_no_length_is_still_a_tick() {
    let (mut stage, _) = Stage::with(para((busy("a"), seq((wait_ticks(2), note("b"))))));
    assert_eq!(stage.ticks(3, 0), ["a@0", "a@0", "a@0 b@0"]);
}

#[test]
fn the_clock_saturates() {
    let (mut stage, _) = Stage::with(seq((wait(Duration::MAX), count(), idle(5), count(), slide(3.0, 5))));
    for _ in 0..4 {
        stage.try_tick(Duration::MAX).unwrap();
        assert_eq!(stage.scheduler.now(), Duration::from_nanos(u64::MAX));
    }
    assert_eq!((stage.world.count, stage.world.x), (2, 3.0));
}

#[test]
fn an_endless_wait_begun_late_does_not_wrap_round() {
    let (mut stage, id) = Stage::with(seq((idle(5), wait(Duration::MAX))));
    stage.ticks(3, 1_000_000_000);
    assert!(stage.scheduler.is_alive(id));
}

#[test]
fn timers_from_nanoseconds_to_years_fire_in_order() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut deadlines: Vec<_> = (0..2000).map(|n| Duration::from_nanos(random.u64(..2 << (n % 56)))).collect();
    let (mut scheduler, mut fired) = (Scheduler::new(), Vec::new());
    for &deadline in &deadlines {
        scheduler.spawn(seq((wait(deadline), call_cx(|fired: &mut Vec<Duration>, cx| fired.push(cx.now())))));
    }
    deadlines.sort();
    for power in 0..58 {
        scheduler.tick(&mut fired, Duration::from_nanos(1 << power)).unwrap();
        assert_eq!(fired, deadlines[..deadlines.partition_point(|&deadline| deadline <= scheduler.now())]);
    }
    assert!(scheduler.is_empty());
}

#[test]
fn the_first_instant_calls_tasks_in_spawn_order_and_then_delivers() {
    let (handle, resolver) = ResourceHandle::pending("level");
    let (mut stage, _) = Stage::with(hear("message"));
    stage.spawn(after(11, "timer"));
    stage.spawn(seq((wait_ticks(1), note("ticks"))));
    let paused = stage.spawn(note("resumed"));
    stage.spawn(seq((wait_for(handle), note("resource"))));
    stage.spawn(busy("busy"));
    stage.scheduler.pause(paused);
    stage.tick(10);

    stage.scheduler.post(1_u32);
    stage.spawn(note("new"));
    resolver.resolve(());
    stage.scheduler.resume(paused);
    assert_eq!(stage.tick(10), "ticks@10 resumed@0 resource@10 busy@10 new@10 message1@10 timer@11");
}

#[test]
fn timers_of_one_instant_fire_in_spawn_order_then_child_order() {
    let log = story_of(|stage| {
        stage.spawn(para((seq((idle(9), after(1, "a"))), seq((idle(5), after(5, "b"))))));
        stage.spawn(after(10, "c"));
        stage.spawn(after(9, "early"));
    });
    assert_eq!(log, "early@9 a@10 b@10 c@10");
}

#[test]
fn messages_are_delivered_after_all_timers_of_their_instant_and_before_the_next() {
    let log = story_of(|stage| {
        stage.spawn(hear("heard"));
        stage.spawn(seq((idle(10), emit(1_u32))));
        stage.spawn(after(10, "same"));
        stage.spawn(after(11, "next"));
    });
    assert_eq!(log, "same@10 heard1@10 next@11");
}

#[test]
fn timers_joins_and_messages_tell_one_story_at_any_frame_rate() {
    let log = story_of(|stage| {
        let bell = stage.spawn(repeat(3, seq((idle(7), emit(1_u32)))));
        stage.spawn(repeat(2, seq((hear("ring"), after(3, "echo")))));
        stage.spawn(seq((join(bell), note("joined"), spawn(after(2, "child")))));
    });
    assert_eq!(log, "ring1@7 echo@10 ring1@14 echo@17 joined@21 child@23");
}

#[test]
fn a_busy_act_is_called_once_a_tick_whatever_wakes_its_siblings() {
    let (mut stage, _) =
        Stage::with(para((busy("a"), forever(seq((idle(1), emit(1_u32)))), forever(wait_event::<u32>()))));
    assert_eq!(stage.ticks(3, 10), ["a@0", "a@10", "a@20"]);
}

#[test]
fn an_act_that_starts_mid_tick_is_next_called_at_the_start_of_the_next() {
    let (mut stage, _) = Stage::with(seq((idle(4), busy("a"))));
    assert_eq!(stage.ticks(2, 10), ["a@4", "a@10"]);
}

#[test]
fn a_suspended_act_is_not_called_among_busy_siblings() {
    let sleeper = |world: &mut World, cx: &mut Cx<World>| {
        world.count += 1;
        cx.sleep(ms(1000))
    };
    let children = (0..1000).map(|n| if n % 100 == 0 { busy("a").boxed() } else { sleeper.boxed() });
    let (mut stage, _) = Stage::with(para(children.collect::<Vec<_>>()));
    stage.ticks(99, 10);
    assert_eq!(stage.world.count, 990);
    stage.tick(10);
    assert_eq!(stage.world.count, 1980);
}

#[test]
fn waits_of_zero_are_done_at_once() {
    let (mut stage, _) = Stage::with(seq((idle(0), wait_ticks(0), note("first"))));
    stage.spawn(note("second"));
    assert_eq!(stage.tick(0), "first@0 second@0");
}

#[test]
fn wait_ticks_counts_from_the_tick_in_which_it_began() {
    for ticks in [1, 2, 300] {
        let (mut stage, _) = Stage::with(seq((wait_ticks(ticks), note("before"))));
        stage.spawn(seq((idle(4), wait_ticks(ticks), note("inside"))));
        stage.spawn(seq((idle(10), wait_ticks(ticks), note("last"))));
        stage.spawn(seq((wait_event::<u32>(), wait_ticks(ticks), note("message"))));
        stage.scheduler.post(1_u32);
        assert_eq!(stage.ticks(ticks as usize, 10).concat(), "");
        let at = ticks * 10;
        assert_eq!(stage.tick(10), format!("before@{at} inside@{at} last@{at} message@{at}"));
    }
}

#[test]
fn until_looks_when_it_starts_and_then_once_a_tick() {
    let looks = std::rc::Rc::new(std::cell::Cell::new(0));
    let counter = looks.clone();
    let flagged = until(move |world: &World| {
        counter.set(counter.get() + 1);
        world.flag
    });
    let (mut stage, _) = Stage::with(seq((idle(3), flagged.clone(), note("seen"), flagged, note("again"))));
    stage.spawn(seq((idle(15), raise_flag())));
    assert_eq!((stage.ticks(2, 10).concat().as_str(), looks.get()), ("", 2));
    assert_eq!((stage.tick(10).as_str(), looks.get()), ("seen@20 again@20", 4));
}

#[test]
fn order_does_not_depend_on_which_tasks_came_and_went() {
    let mut stage = Stage::new();
    let old: Vec<_> = (0..200).map(|_| stage.spawn(never())).collect();
    stage.spawn(after(5, 0));
    stage.tick(0);
    for (number, &id) in (1..=200).zip(old.iter().rev()) {
        stage.cancel(id);
        match number % 2 {
            0 => stage.spawn(after(5, number)),
            _ => stage.spawn(after(5, number).boxed()),
        };
        stage.tick(0);
    }
    assert_eq!(stage.tick(5), (0..=200).map(|number| format!("{number}@5")).collect::<Vec<_>>().join(" "));
}
