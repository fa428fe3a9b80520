//! Delivery, filters, readers and senders.

use cuetree::SendError;

use crate::support::*;

fn hear_chars() -> impl Act<World> {
    each_event_cx(|world: &mut World, key: &char, cx| world.note(key, cx))
}

#[test]
fn messages_arrive_one_at_a_time_in_posting_order_across_types() {
    let (mut stage, _) = Stage::with(hear_all("a"));
    stage.spawn(hear_chars());
    stage.spawn(hear_all("b"));
    stage.scheduler.post(1_u32);
    stage.scheduler.post_input('x');
    stage.scheduler.post(2_u32);
    assert_eq!(stage.tick(0), "a1@0 b1@0 x@0 a2@0 b2@0");
}

#[test]
fn every_waiter_wakes_in_spawn_order_whenever_it_began_to_wait() {
    let log = story_of(|stage| {
        stage.spawn(para((seq((idle(3), hear("a"))), seq((idle(2), hear("b"))))));
        stage.spawn(hear("c"));
        stage.spawn(seq((idle(5), emit(1_u32))));
    });
    assert_eq!(log, "a1@5 b1@5 c1@5");
}

#[test]
fn a_wait_begun_between_the_post_and_the_delivery_hears_it() {
    assert_eq!(story(seq((emit(1_u32), hear("own")))), "own1@0");
}

#[test]
fn a_later_wait_never_sees_a_message() {
    let (mut stage, _) = Stage::with(seq((hear("first"), hear("second"))));
    stage.spawn(seq((idle(1), hear("late"))));
    stage.scheduler.post(1_u32);
    assert_eq!(stage.ticks(2, 5), ["first1@0", ""]);
}

#[test]
fn a_wait_that_a_message_starts_in_a_later_branch_does_not_see_it() {
    let (mut stage, _) = Stage::with(seq((race((hear("a"), hear("loser"))), para((hear("b"), hear("c"))))));
    stage.scheduler.post_all([1_u32, 2]);
    assert_eq!(stage.tick(0), "a1@0 b2@0 c2@0");
}

#[test]
fn a_reply_goes_behind_what_was_already_posted() {
    let (mut stage, _) = Stage::with(each_event_cx(|_: &mut World, _: &u32, cx| cx.post('r')));
    stage.spawn(para((hear_all("n"), hear_chars())));
    stage.scheduler.post_all([1_u32, 2]);
    assert_eq!(stage.tick(0), "n1@0 n2@0 r@0 r@0");
}

#[test]
fn a_listener_cancelled_by_an_earlier_one_does_not_hear_the_message() {
    let (mut stage, _) = Stage::with(seq((wait_event::<u32>(), ask(|cx, ids| cx.cancel(ids[1])))));
    stage.spawn(hear("b"));
    stage.spawn(hear("c"));
    stage.scheduler.post(1_u32);
    assert_eq!(stage.tick(0), "c1@0");
}

#[test]
fn requests_made_while_hearing_lose_no_message() {
    let spawner = each_event_cx(|_: &mut World, &number: &u32, cx| _ = cx.spawn(note(number)));
    let (mut stage, _) = Stage::with(para((spawner, hear_all("n"))));
    stage.scheduler.post_all([1_u32, 2]);
    assert_eq!(stage.tick(0), "n1@0 1@0 n2@0 2@0");
}

#[test]
fn a_filter_lets_only_its_messages_through() {
    let (mut stage, _) = Stage::with(forever(wait_event_if(|n: &u32| n.is_multiple_of(2)).then(|&n| note(n))));
    stage.scheduler.post_all(1..=5_u32);
    assert_eq!(stage.tick(0), "2@0 4@0");
}

#[test]
fn a_closure_sees_the_message_only_in_the_call_that_it_brings_about() {
    let listener = |world: &mut World, cx: &mut Cx<World>| {
        let heard = cx.event::<u32>().copied();
        world.note(format!("{heard:?}"), cx);
        if heard.is_some() { Step::Continue } else { cx.suspend_on_event::<u32>() }
    };
    let (mut stage, _) = Stage::with(listener);
    stage.scheduler.post_all([1_u32, 2]);
    assert_eq!(stage.ticks(3, 1), ["None@0 Some(1)@0", "None@1", ""]);
}

#[test]
fn messages_need_not_be_send_and_are_dropped_once_delivered() {
    let message = std::rc::Rc::new(());
    let (mut stage, id) = Stage::with(wait_event::<std::rc::Rc<()>>());
    stage.scheduler.post_all([message.clone(), message.clone()]);
    stage.tick(0);
    assert!(!stage.scheduler.is_alive(id));
    assert_eq!(std::rc::Rc::strong_count(&message), 1);
}

#[test]
fn readers_at_different_rates_each_see_every_message_once() {
    let mut stage = Stage::new();
    let (fast, slow) = (stage.scheduler.reader::<u32>(), stage.scheduler.reader::<u32>());
    stage.spawn(forever(call_cx(|world: &mut World, cx| {
        cx.post(world.count);
        world.count += 1;
    })));
    for tick in 0..300_u32 {
        stage.tick(1);
        assert_eq!(stage.scheduler.read(&fast), [tick]);
        if tick % 100 == 99 {
            assert_eq!(stage.scheduler.read(&slow), (tick - 99..=tick).collect::<Vec<_>>());
        }
    }
    assert_eq!(stage.scheduler.read(&slow), []);
}

#[test]
fn a_reader_in_a_loop_carries_on_and_takes_nothing_from_waiters() {
    let mut stage = Stage::new();
    let reader = stage.scheduler.reader::<u32>();
    let read = call_cx(move |world: &mut World, cx| world.log.push(format!("{:?}", cx.read(&reader))));
    stage.spawn(forever(seq((idle(10), read))));
    stage.spawn(hear("a"));
    stage.scheduler.post_all([1_u32, 2]);
    assert_eq!(stage.tick(5), "a1@0");
    stage.scheduler.post(3_u32);
    assert_eq!(stage.tick(15), "[1, 2, 3] []");
}

#[test]
fn a_reader_keeps_unread_messages_alive_until_it_is_dropped() {
    let (mut stage, message) = (Stage::new(), std::rc::Rc::new(()));
    let reader = stage.scheduler.reader::<std::rc::Rc<()>>();
    stage.scheduler.post(message.clone());
    stage.ticks(3, 1);
    assert_eq!(std::rc::Rc::strong_count(&message), 2);
    let late = stage.scheduler.reader::<std::rc::Rc<()>>();
    assert!(stage.scheduler.read(&late).is_empty());
    drop(reader);
    stage.tick(1);
    assert_eq!(std::rc::Rc::strong_count(&message), 1);
}

#[test]
#[should_panic(expected = "scheduler")]
fn a_reader_of_another_scheduler_is_refused() {
    let reader = Stage::new().scheduler.reader::<u32>();
    Stage::new().scheduler.read(&reader);
}

#[test]
fn what_threads_send_comes_behind_direct_posts_in_the_order_sent() {
    let (mut stage, _) = Stage::with(para((hear_all("n"), hear_chars())));
    let (numbers, keys) = (stage.scheduler.sender::<u32>(), stage.scheduler.bounded_sender::<char>(4));
    let send = move || {
        numbers.send(1).unwrap();
        keys.send('x').unwrap();
        numbers.send(2).unwrap();
    };
    std::thread::spawn(send).join().unwrap();
    stage.scheduler.post(3_u32);
    stage.spawn(emit(4_u32));
    assert_eq!(stage.tick(0), "n3@0 n1@0 x@0 n2@0 n4@0");
}

#[test]
fn messages_from_several_threads_each_arrive_once_in_order() {
    let (mut scheduler, mut next) = (Scheduler::new(), [0; 3]);
    scheduler.spawn(each_event(|next: &mut [u32; 3], &(thread, number): &(usize, u32)| {
        assert_eq!(number, next[thread]);
        next[thread] += 1;
    }));
    let threads = [0_usize, 1, 2].map(|thread| {
        let sender = scheduler.sender();
        std::thread::spawn(move || (0..5000_u32).for_each(|number| sender.send((thread, number)).unwrap()))
    });
    while !threads.iter().all(|thread| thread.is_finished()) {
        scheduler.tick(&mut next, ms(1)).unwrap();
    }
    threads.into_iter().for_each(|thread| thread.join().unwrap());
    scheduler.tick(&mut next, ms(1)).unwrap();
    assert_eq!(next, [5000; 3]);
}

#[test]
fn a_bounded_sender_reports_when_it_is_full_and_a_tick_makes_room() {
    let (mut stage, _) = Stage::with(hear_all("n"));
    let sender = stage.scheduler.bounded_sender::<u32>(2);
    let results = [sender.send(1), sender.clone().send(2), sender.send(3)];
    assert_eq!(results, [Ok(()), Ok(()), Err(SendError::Full(3))]);
    assert_eq!(stage.tick(0), "n1@0 n2@0");
    sender.send(4).unwrap();
    drop(sender);
    assert_eq!(stage.tick(0), "n4@0");
}

#[test]
fn a_sender_hands_the_message_back_once_the_scheduler_is_gone() {
    let mut scheduler = Scheduler::<()>::new();
    let senders = [scheduler.sender::<u32>(), scheduler.bounded_sender(1)];
    drop(scheduler);
    assert_eq!(senders.map(|sender| sender.send(1)), [Err(SendError::Closed(1)); 2]);
}

#[test]
fn a_task_that_one_listener_spawns_starts_before_the_next_message_of_a_run() {
    let (mut scheduler, mut log) = (Scheduler::new(), Vec::new());
    scheduler.spawn(|_: &mut Vec<u32>, cx: &mut Cx<Vec<u32>>| match cx.event::<u32>() {
        None => cx.suspend_on_event::<u32>(),
        Some(_) => {
            cx.spawn(call(|log: &mut Vec<u32>| log.push(99)));
            cx.sleep(Duration::from_secs(1))
        }
    });
    scheduler.spawn(each_event(|log: &mut Vec<u32>, &number: &u32| log.push(number)));
    scheduler.post_all(0..6_u32);
    scheduler.tick(&mut log, Duration::ZERO).unwrap();
    assert_eq!(log, [0, 99, 1, 2, 3, 4, 5]);
}

#[test]
fn each_wait_has_its_own_filter() {
    let multiple_of = |divisor: u32| wait_event_if(move |number: &u32| number.is_multiple_of(divisor));
    let mut stage = Stage::new();
    stage.spawn(multiple_of(3).then(|number| note(format!("three:{number}"))));
    stage.spawn(wait_event_if(|&number: &u32| number > 4).then(|number| note(format!("large:{number}"))));
    stage.spawn(multiple_of(2).then(|number| note(format!("two:{number}"))));
    stage.scheduler.post_all(1..9_u32);
    assert_eq!(stage.tick(0), "two:2@0 three:3@0 large:5@0");
}
