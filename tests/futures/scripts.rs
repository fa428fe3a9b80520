//! `script` and its host.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Wake;

use cuetree::limits::STEPS_PER_INSTANT;
use futures_lite::future::{or, poll_fn, zip};

use super::*;

async fn note(host: &Host<Log>, text: impl ToString) {
    let text = text.to_string();
    host.call_cx(move |log, cx| log.push(format!("{text}@{}", cx.now().as_millis()))).await;
}

#[test]
fn a_script_goes_on_at_the_instant_each_act_ends_at_any_frame_rate() {
    for step in [1, 7, 35] {
        let mut rig = Rig::new(script(async |host: &Host<Log>| {
            for round in 1..=3 {
                host.run(wait(ms(5 * round))).await?;
                if host.call(|log| log.len()).await != 1 || round == 3 {
                    note(host, round).await;
                }
            }
            Ok(())
        }));
        (0..35 / step).for_each(|_| rig.scheduler.tick(&mut rig.log, ms(step)).unwrap());
        assert_eq!(rig.log(), "1@5 3@30");
        assert!(rig.scheduler.is_empty());
    }
}

#[test]
fn an_act_s_error_can_be_handled_or_passed_on() {
    let fails = || try_call(|_: &mut Log| Err("jammed")).named("lift");
    let scene = script(async move |host: &Host<Log>| {
        note(host, host.run(fails()).await.unwrap_err()).await;
        host.run(fails()).await?;
        note(host, "unreached").await;
        Ok(())
    });
    let mut rig = Rig::new(scene.named("scene"));
    assert_eq!(rig.failure(0).to_string(), "scene > lift: jammed");
    assert_eq!(rig.log(), "lift: jammed@0");
}

#[test]
fn a_loop_over_messages_misses_none() {
    let mut rig = Rig::new(script(async |host: &Host<Log>| {
        host.event_if(|&number: &u32| number == 2).await;
        loop {
            note(host, host.event::<u32>().await).await;
        }
    }));
    rig.scheduler.post_all([1_u32, 2, 3, 4]);
    rig.scheduler.post_to(rig.task, 5_u32);
    assert_eq!(rig.tick(0), "3@0 4@0 5@0");
}

#[test]
fn a_resource_gives_its_value_or_its_error() {
    let ((level, resolver), (music, _)) = (ResourceHandle::pending("level"), ResourceHandle::<u8>::pending("music"));
    let mut rig = Rig::new(script(async move |host: &Host<Log>| {
        note(host, host.wait_for(&level).await?).await;
        host.wait_for(&music).await.map(drop)
    }));
    rig.tick(4);
    resolver.resolve("castle");
    assert!(rig.failure(0).to_string().contains("`music`"));
    assert_eq!(rig.log(), "castle@4");
}

#[test]
fn branches_run_side_by_side_and_a_busy_one_is_called_once_a_tick() {
    let mut rig = Rig::new(script(async |host: &Host<Log>| {
        let counts = async {
            for count in 1..=2 {
                host.run(wait_ticks(1)).await?;
                note(host, count).await;
            }
            Ok(())
        };
        or(host.run(forever(say("busy"))), counts).await
    }));
    assert_eq!([rig.tick(1), rig.tick(1), rig.tick(1), rig.tick(1)], ["busy", "busy 1@1", "busy 2@2", ""]);
}

#[test]
fn a_dropped_act_is_cleaned_up_before_the_next_starts_and_an_unstarted_one_never_runs() {
    let mut rig = Rig::new(script(async |host: &Host<Log>| {
        let slow = |name| host.run(watched(name, wait(ms(9))));
        or(async { zip(slow("a"), slow("b")).await.0 }, host.run(wait(ms(2)))).await?;
        or(host.run(say("first")), slow("second")).await?;
        drop(slow("unawaited"));
        Ok(())
    }));
    assert_eq!(rig.tick(2), "b:Cancelled a:Cancelled first");
}

#[test]
fn cancelling_cleans_up_the_awaited_acts_and_drops_the_script() {
    for (is_lone, expected) in [(true, "a:Cancelled"), (false, "b:Cancelled a:Cancelled")] {
        let (gate, only_one) = (Gate::default(), Box::new(Mutex::new(())));
        let held = gate.clone();
        let mut rig = Rig::new(unique(script(async move |host: &Host<Log>| {
            let _held = (held, only_one);
            let slow = |name| host.run(watched(name, wait(ms(9))));
            if is_lone { slow("a").await } else { or(slow("a"), slow("b")).await }
        })));
        rig.tick(1);
        rig.scheduler.cancel(rig.task, &mut rig.log);
        assert_eq!((rig.log().as_str(), gate.is_shared()), (expected, false));
    }
}

#[test]
fn a_script_that_cancels_itself_takes_no_further_step() {
    let mut rig = Rig::new(script(async |host: &Host<Log>| {
        let cancels = async {
            host.call_cx(|_, cx| cx.cancel(cx.id())).await;
            host.run(say("unreached")).await
        };
        or(host.run(watched("beside", wait(ms(9)))), cancels).await
    }));
    assert_eq!(rig.tick(1), "beside:Cancelled");
}

#[test]
fn a_wake_polls_the_script_and_leaves_its_running_act_alone() {
    let gate = Gate::default();
    let awaited = gate.clone();
    let mut rig = Rig::new(script(async move |host: &Host<Log>| {
        let through = async {
            awaited.await;
            note(host, "through").await;
        };
        zip(host.run(seq((wait_ticks(4), say("ticked")))), through).await.0
    }));
    rig.tick(1);
    gate.wake();
    assert_eq!(rig.tick(1) + &rig.tick(1), "");
    assert_eq!(gate.polls(), 4, "two polls, and a second look after each at whether the gate is still awaited");
    gate.open();
    assert_eq!([rig.tick(1), rig.tick(1)], ["through@3", "ticked"]);
}

#[test]
fn a_combinator_with_wakers_of_its_own_hears_of_an_end_at_that_instant() {
    struct Relay(AtomicBool, Waker);

    impl Wake for Relay {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::Relaxed);
            self.1.wake_by_ref();
        }
    }

    let mut rig = Rig::new(script(async |host: &Host<Log>| {
        let (mut inner, mut relay) = (pin!(host.run(wait(ms(3)))), None);
        let only_when_woken = poll_fn(|context| {
            let relay = relay.get_or_insert_with(|| Arc::new(Relay(AtomicBool::new(true), context.waker().clone())));
            match relay.0.swap(false, Ordering::Relaxed) {
                true => inner.as_mut().poll(&mut Context::from_waker(&relay.clone().into())),
                false => Poll::Pending,
            }
        });
        only_when_woken.await?;
        note(host, "done").await;
        Ok(())
    }));
    assert_eq!(rig.tick(9), "done@3");
}

#[test]
fn an_endless_loop_of_instant_steps_lets_the_tick_return() {
    for makes_requests in [false, true] {
        let (mut scheduler, mut steps) = (Scheduler::new(), 0);
        let task = scheduler.spawn(script(async move |host: &Host<u32>| {
            loop {
                let step = move |steps: &mut u32, cx: &mut Cx<u32>| {
                    *steps += 1;
                    if makes_requests {
                        cx.cancel(Group::named("nobody"));
                    }
                };
                host.call_cx(step).await;
            }
        }));
        scheduler.tick(&mut steps, ms(1)).unwrap();
        assert_eq!(steps, STEPS_PER_INSTANT);
        if !makes_requests {
            assert_eq!(scheduler.skip(task, &mut steps).unwrap(), Skipped::GaveUp);
            assert!(steps > STEPS_PER_INSTANT);
        }
    }
}

#[test]
fn it_pauses_and_skips_with_its_task_even_after_a_future_has_kept_its_waker() {
    let gate = Gate::default();
    let mut rig = Rig::new(script(async move |host: &Host<Log>| {
        or(async { (gate.clone().await, Ok(())).1 }, host.run(wait(ms(10)))).await?;
        note(host, "woke").await;
        host.run(wait(ms(9_000))).await?;
        note(host, "end").await;
        Ok(())
    }));
    rig.tick(5);
    rig.scheduler.pause(rig.task);
    assert_eq!(rig.tick(50), "");
    rig.scheduler.resume(rig.task);
    assert_eq!(rig.tick(5), "woke@10");
    assert_eq!((rig.skip(), rig.log().as_str()), (Skipped::Ended(Outcome::Done), "end@9010"));
}

#[test]
fn a_skip_names_the_awaited_step() {
    let asks = script(async |host: &Host<Log>| host.run(wait_event::<char>().named("choice")).await);
    assert!(matches!(Rig::new(asks.named("talk")).skip(), Skipped::Waiting { path, .. } if path == ["talk", "choice"]));
}

#[test]
fn an_unstarted_script_is_a_loop_s_round() {
    let round = script(async |host: &Host<Log>| {
        host.run(wait(ms(2))).await?;
        note(host, "x").await;
        Ok(())
    });
    assert_eq!(Rig::new(forever(round)).tick(5), "x@2 x@4");
}

#[test]
fn a_take_over_reaches_an_awaited_act() {
    for is_lone in [true, false] {
        let mut rig = Rig::new(script(async move |host: &Host<Log>| {
            let walk = host.run(watched("walk", wait(ms(99))).exclusive("legs"));
            if is_lone {
                walk.await?
            } else {
                or(host.run(wait(ms(50))), walk).await?
            }
            note(host, "on").await;
            Ok(())
        }));
        rig.tick(1);
        rig.scheduler.spawn(say("taken").take_over("legs"));
        assert_eq!(rig.tick(1), "walk:Cancelled taken on@1");
    }
}

#[test]
fn each_call_takes_a_turn_in_a_bucket() {
    let uploads = script(async |host: &Host<Log>| {
        loop {
            host.call(|log| log.push("x".into())).await;
        }
    });
    let mut rig = Rig::new(uploads.in_bucket(&Bucket::count("uploads", 2)));
    assert_eq!([rig.tick(1), rig.tick(1)], ["x x", "x x"]);
}

#[test]
fn a_panic_cleans_up_what_was_awaited() {
    let mut rig = Rig::new(script(async |host: &Host<Log>| {
        let panics = async {
            host.run(wait(ms(1))).await?;
            panic!("in the script")
        };
        or(host.run(watched("beside", wait(ms(9)))), panics).await
    }));
    assert!(catch_unwind(AssertUnwindSafe(|| rig.tick(1))).is_err());
    assert_eq!((rig.tick(9).as_str(), rig.scheduler.len()), ("beside:Cancelled", 0));
}

#[test]
fn endless_recursion_is_an_error() {
    fn deeper() -> BoxAct<Log> {
        script(async |host: &Host<Log>| host.run(deeper()).await).boxed()
    }
    assert!(matches!(Rig::new(deeper()).failure(0).downcast_ref(), Some(Fault::TooDeep)));
}

#[test]
fn overlapping_and_dropped_acts_leave_memory_flat() {
    let mut rig = Rig::new(script(async |host: &Host<Log>| {
        let mut older = host.run(wait(ms(3)));
        loop {
            let mut newer = host.run(wait(ms(3)));
            or(or(&mut newer, &mut older), host.run(wait(ms(1)))).await?;
            older = newer;
        }
    }));
    let mut play = || (0..1_000).for_each(|_| drop(rig.tick(10)));
    play();
    assert_eq!(allocation_counter::measure(play).bytes_current, 0);
}
