//! `idle_time` and `wait_for_work`. The sleep protocol itself is modelled in `loom_futures.rs`.

use super::*;

const FRAME: Duration = Duration::from_millis(16);

fn idle_after_a_tick(act: impl Act<Log>) -> Option<Duration> {
    let mut rig = Rig::new(act);
    assert_eq!(rig.scheduler.idle_time(FRAME), Some(Duration::ZERO));
    rig.tick(1);
    rig.scheduler.idle_time(FRAME)
}

#[test]
fn the_idle_time_is_that_to_the_next_thing_due() {
    assert_eq!(idle_after_a_tick(wait_event::<u8>()), None);
    assert_eq!(idle_after_a_tick(future(futures_lite::future::yield_now())), Some(Duration::ZERO));
    assert_eq!(idle_after_a_tick(wait(ms(3))), Some(ms(2)));
    assert_eq!(idle_after_a_tick(para([900, 501, 502].map(|time| wait(ms(time))))), Some(ms(500)));
    let crowd: Vec<_> = (0..10_000).map(|index| wait(ms(10_500 - index))).collect();
    assert_eq!(idle_after_a_tick(para(crowd)), Some(ms(500)));
    assert_eq!(idle_after_a_tick(forever(say("busy"))), Some(FRAME));
    assert_eq!(idle_after_a_tick(para((wait_ticks(9), wait(ms(5))))), Some(ms(4)));
    assert_eq!(idle_after_a_tick(repeat(9, say("turn")).in_bucket(&Bucket::count("one", 1))), Some(FRAME));
    assert_eq!(idle_after_a_tick(call_cx(|_: &mut Log, cx| cx.pause_for(cx.id(), ms(40)))), Some(ms(39)));
}

#[test]
fn a_far_timer_is_reached_exactly_in_few_ticks() {
    let (mut rig, mut ticks) = (Rig::new(wait(Duration::from_secs(3_600))), 0);
    while let Some(idle) = rig.scheduler.idle_time(FRAME) {
        rig.scheduler.tick(&mut rig.log, idle).unwrap();
        ticks += 1;
    }
    assert!(rig.scheduler.is_empty() && ticks < 250, "{ticks}");
    assert_eq!(rig.scheduler.now(), Duration::from_secs(3_600));
}

#[test]
fn whatever_the_game_asks_between_ticks_is_work() {
    let asks: [fn(&mut Rig); 4] = [
        |rig| rig.scheduler.post('x'),
        |rig| rig.scheduler.sender().send('x').unwrap(),
        |rig| rig.scheduler.remote().cancel(rig.task),
        |rig| rig.scheduler.resume(rig.task),
    ];
    for ask in asks {
        let mut rig = Rig::new(wait_event::<u8>());
        rig.tick(1);
        rig.scheduler.pause(rig.task);
        rig.scheduler.post(0_u8);
        rig.tick(1);
        assert_eq!(rig.scheduler.idle_time(FRAME), None);
        ask(&mut rig);
        assert_eq!(rig.scheduler.idle_time(FRAME), Some(Duration::ZERO));
    }
}

#[test]
fn a_headless_loop_ticks_once_for_each_thing_from_outside() {
    let ((handle, resolver), gate) = (ResourceHandle::pending("level"), Gate::default());
    let mut rig = Rig::new(seq((wait_event::<u8>(), wait_for(handle), future(gate.clone()))));
    let sender = rig.scheduler.sender::<u8>();
    let outside: [Box<dyn FnOnce() + Send>; 3] =
        [Box::new(move || sender.send(1).unwrap()), Box::new(|| resolver.resolve(())), Box::new(move || gate.open())];
    rig.tick(0);
    for thing in outside {
        assert!(!rig.scheduler.is_empty());
        std::thread::spawn(thing);
        let dt = rig.scheduler.wait_for_work(FRAME);
        rig.scheduler.tick(&mut rig.log, dt).unwrap();
    }
    assert!(rig.scheduler.is_empty());
    // With no tasks, this must return.
    rig.scheduler.wait_for_work(FRAME);
}

#[test]
fn a_wait_that_the_outside_starts_counts_from_its_arrival_and_not_from_before_the_sleep() {
    for has_timer in [false, true] {
        let mut rig = Rig::new(seq((wait_event::<u8>(), wait(ms(1)), say("early"))));
        if has_timer {
            rig.scheduler.spawn(wait(Duration::from_secs(3_600)));
        }
        rig.tick(0);
        let sender = rig.scheduler.sender::<u8>();
        // The delay only gives the fault room to show: the test passes however the threads are timed.
        std::thread::spawn(move || {
            std::thread::sleep(ms(20));
            sender.send(1).unwrap();
        });
        let dt = rig.scheduler.wait_for_work(FRAME);
        rig.scheduler.tick(&mut rig.log, dt).unwrap();
        assert_eq!(rig.log(), "");
        assert_eq!(rig.scheduler.idle_time(FRAME), Some(ms(1)));
    }
}

#[test]
fn timers_fire_at_their_own_instants_after_a_sleep() {
    let note = call_cx(|log: &mut Log, cx| log.push(format!("{:?}", cx.now())));
    let mut rig = Rig::new(repeat(3, seq((wait(ms(2)), note))));
    rig.tick(0);
    while !rig.scheduler.is_empty() {
        let dt = rig.scheduler.wait_for_work(FRAME);
        rig.scheduler.tick(&mut rig.log, dt).unwrap();
    }
    assert_eq!(rig.log(), "2ms 4ms 6ms");
}
