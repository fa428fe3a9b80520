//! Many tasks or children of one type, and runs of messages. These are called in loops of their own, by the same rules.

use crate::support::*;

/// Logs each call, and does `third` in its third. It never ends.
fn worker(name: &'static str, third: fn(&mut World, &mut Cx<World>)) -> impl Act<World> {
    let mut calls = 0;
    move |world: &mut World, cx: &mut Cx<World>| {
        calls += 1;
        world.note(name, cx);
        if calls == 3 {
            third(world, cx);
        }
        Step::Continue
    }
}

#[test]
fn a_busy_act_has_its_request_served_before_the_next_is_called() {
    let (a, c) = (|| worker("a", |_, _| ()), || worker("c", |_, _| ()));
    let b = || worker("b", |world, cx| cx.cancel(world.ids[0]));
    let set_ups: [&dyn Fn(&mut Stage); 4] = [
        &|stage| _ = stage.spawn(para([a(), b(), c()])),
        &|stage| _ = stage.spawn(para((a(), b(), c()))),
        &|stage| _ = [a(), b(), c()].map(|act| stage.spawn(act)),
        &|stage| _ = (stage.spawn(a()), stage.spawn(b()), stage.spawn(c().boxed())),
    ];
    for set_up in set_ups {
        let (mut stage, _) = Stage::with(never().watched("rival"));
        set_up(&mut stage);
        assert_eq!(stage.ticks(3, 1), ["a@0 b@0 c@0", "a@1 b@1 c@1", "a@2 b@2 rival:Cancelled@2 c@2"]);
    }
}

#[test]
fn a_child_that_wakes_among_busy_ones_takes_its_place_and_no_others() {
    let sleeper = seq((wait_ticks(2), busy("b"))).boxed();
    let (mut stage, _) = Stage::with(para([busy("a").boxed(), sleeper, busy("c").boxed(), busy("d").boxed()]));
    assert_eq!(stage.ticks(3, 1), ["a@0 c@0 d@0", "a@1 c@1 d@1", "a@2 b@2 c@2 d@2"]);
}

#[test]
fn busy_children_of_an_array_keep_to_their_buckets_budget() {
    let uploads = seq((until(|world: &World| world.flag), repeat(9, count())));
    let (mut stage, _) = Stage::with(para([(); 3].map(|()| uploads.clone())).in_bucket(&Bucket::count("work", 4)));
    stage.ticks(3, 1);
    stage.world.flag = true;
    stage.tick(1);
    assert!((1..=4).contains(&stage.world.count), "{}", stage.world.count);
}

#[test]
fn a_busy_act_that_takes_a_thing_and_stays_busy_can_be_taken_over() {
    let holder = |thing| seq((until(|world: &World| world.flag), busy("held").watched("holder").exclusive(thing)));
    let (first, second) = (|| holder("camera"), || holder("voice"));
    let set_ups: [&dyn Fn(&mut Stage); 4] = [
        &|stage| _ = [first(), second()].map(|act| stage.spawn(act)),
        &|stage| _ = stage.spawn(para((first(), second()))),
        &|stage| _ = stage.spawn(para([first(), second()])),
        &|stage| {
            for act in [first(), second()] {
                let id = stage.spawn(act);
                stage.scheduler.pause(id);
                stage.tick(1);
                stage.scheduler.resume(id);
            }
        },
    ];
    for set_up in set_ups {
        let mut stage = Stage::new();
        set_up(&mut stage);
        stage.ticks(2, 0);
        stage.world.flag = true;
        stage.ticks(2, 0);
        stage.spawn(note("taker").take_over("voice"));
        stage.try_tick(ms(0)).unwrap();
        let log: Vec<_> = stage.world.log.iter().map(|entry| entry.split('@').next().unwrap()).collect();
        assert_eq!(log, ["held", "held", "holder:Cancelled", "taker"]);
    }
}

#[test]
fn busy_tasks_of_one_type_each_keep_their_own_clock() {
    let mut stage = Stage::new();
    for (name, speed) in [("a", 2), ("b", 3), ("c", 4)] {
        let id = stage.spawn(busy(name));
        stage.scheduler.set_speed(id, Speed::times(speed));
    }
    assert_eq!(stage.ticks(3, 1), ["a@0 b@0 c@0", "a@2 b@3 c@4", "a@4 b@6 c@8"]);
}

#[test]
fn a_panic_deep_in_a_crowd_costs_no_other_task_its_call() {
    let mut stage = Stage::new();
    for number in 0..200 {
        stage.spawn(move |world: &mut World, _: &mut Cx<World>| {
            if number == 100 && world.flag {
                boom();
            }
            world.count += 1;
            Step::Continue
        });
    }
    stage.tick(1);
    stage.world.flag = true;
    stage.expect_boom(|stage| stage.try_tick(ms(1)));
    assert_eq!((stage.world.count, stage.scheduler.len()), (200 + 199, 199));
}

#[test]
fn a_listener_that_panics_in_a_run_of_messages_ends_alone() {
    let mut stage = Stage::new();
    let ids = ["a", "b", "c"].map(|name| {
        stage.spawn(each_event(move |world: &mut World, &number: &u32| match (name, number) {
            ("b", 2) => boom(),
            (_, ..4) => world.log.push(format!("{name}{number}")),
            _ => world.count += 1,
        }))
    });
    stage.tick(0);
    stage.scheduler.post_all(1..104_u32);
    stage.expect_boom(|stage| stage.try_tick(ms(0)));
    assert_eq!((stage.log().as_str(), stage.world.count), ("a1 b1 c1 a2 c2 a3 c3", 200));
    assert_eq!(ids.map(|id| stage.scheduler.is_alive(id)), [true, false, true]);
}

#[test]
fn a_few_that_wake_among_thousands_are_called_in_spawn_order() {
    let (mut scheduler, mut woken) = (Scheduler::new(), Vec::new());
    let is_early = |number: &u32| number % 50 == 7;
    for number in 0..12_000 {
        let report = call_cx(move |woken: &mut Vec<u32>, cx| {
            woken.push(number);
            // A request makes the pass start again from here.
            if number == 507 {
                cx.cancel(cx.id());
            }
        });
        scheduler.spawn(seq((wait(ms(if is_early(&number) { 1 } else { 9 })), report)));
    }
    scheduler.tick(&mut woken, ms(1)).unwrap();
    assert_eq!(woken, (0..12_000).filter(is_early).collect::<Vec<_>>());
}

#[test]
fn an_alarm_that_has_rung_brings_no_second_call_after_a_pause() {
    let alarmed = |world: &mut World, cx: &mut Cx<World>| {
        world.count += 1;
        if cx.now().is_zero() { cx.continue_for(ms(3)) } else { Step::Continue }
    };
    for (tasks, speed) in [(1, 1), (3, 1), (1, 2)] {
        let mut stage = Stage::new();
        for _ in 0..tasks {
            let id = stage.spawn(alarmed);
            (speed > 1).then(|| stage.scheduler.set_speed(id, Speed::times(speed)));
            stage.spawn(seq((idle(4), ask(move |cx, _| cx.pause(id)), ask(move |cx, _| cx.resume(id)))));
        }
        stage.tick(5);
        assert_eq!(stage.world.count, 2 * tasks);
    }
}

#[test]
fn tasks_that_ended_as_they_paused_themselves_are_not_called_again() {
    let mut stage = Stage::new();
    for _ in 0..3 {
        stage.spawn(|world: &mut World, cx: &mut Cx<World>| {
            world.count += 1;
            cx.pause(cx.id());
            Step::Done
        });
    }
    stage.tick(0);
    stage.world.ids.iter().for_each(|&id| stage.scheduler.resume(id));
    stage.tick(0);
    assert_eq!((stage.world.count, stage.scheduler.len()), (3, 0));
}

#[test]
fn a_long_row_that_wakes_together_takes_no_sleeper_along() {
    for (row, speed) in [(64..128, 1), (10..300, 1), (64..128, 2)] {
        let mut stage = Stage::new();
        for number in 0..400 {
            let nap = ms(if row.contains(&number) { 2 } else { 9 });
            let id = stage.spawn(move |world: &mut World, cx: &mut Cx<World>| {
                world.count += 1;
                if cx.now().is_zero() { cx.sleep(nap) } else { Step::Done }
            });
            (speed > 1).then(|| stage.scheduler.set_speed(id, Speed::times(speed)));
        }
        stage.tick(2);
        assert_eq!(stage.world.count as usize, 400 + row.len());
    }
}
