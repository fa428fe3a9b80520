//! The thread protocols under every interleaving.
//!
//! Run with `RUSTFLAGS="--cfg loom" cargo test --release --features loom --test loom`.
#![cfg(all(loom, feature = "loom"))]

use cuetree::SendError;
use cuetree::prelude::*;
use loom::thread;

type Log = Vec<u32>;

const ANNOUNCED: u32 = 0;

fn tick(scheduler: &mut Scheduler<Log>, log: &mut Log) {
    scheduler.tick(log, Duration::ZERO).unwrap();
}

fn logs_value(handle: &ResourceHandle<u32>) -> impl Act<Log> + use<> {
    wait_for(handle.clone()).then(|&value| call(move |log: &mut Log| log.push(value)))
}

fn logs_numbers() -> Scheduler<Log> {
    let mut scheduler = Scheduler::new();
    scheduler.spawn(each_event(|log: &mut Log, &number: &u32| log.push(number)));
    scheduler
}

#[test]
fn resolve_against_wait_wakes_the_waiter_once() {
    loom::model(|| {
        let (handle, resolver) = ResourceHandle::pending("level");
        let (mut scheduler, mut log) = (Scheduler::new(), Log::new());
        scheduler.spawn(each_event(|log: &mut Log, _: &ResourceSettled| log.push(ANNOUNCED)));
        let waiter = scheduler.spawn(logs_value(&handle));
        let worker = thread::spawn(|| resolver.resolve(7));
        tick(&mut scheduler, &mut log);
        let had_to_wait = scheduler.is_alive(waiter);
        tick(&mut scheduler, &mut log);
        worker.join().unwrap();
        tick(&mut scheduler, &mut log);
        assert_eq!(log, if had_to_wait { vec![7, ANNOUNCED] } else { vec![7] });
    });
}

#[test]
fn two_resolves_against_a_tick_lose_no_wake_up() {
    loom::model(|| {
        let (mut scheduler, mut log) = (Scheduler::new(), Log::new());
        let resolvers = [1, 2].map(|value| {
            let (handle, resolver) = ResourceHandle::pending("level");
            scheduler.spawn(logs_value(&handle));
            (resolver, value)
        });
        tick(&mut scheduler, &mut log);
        let workers = resolvers.map(|(resolver, value)| thread::spawn(move || resolver.resolve(value)));
        tick(&mut scheduler, &mut log);
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        tick(&mut scheduler, &mut log);
        log.sort();
        assert_eq!(log, [1, 2]);
    });
}

#[test]
fn resolve_against_cancel_wakes_neither_the_waiter_nor_its_successor() {
    loom::model(|| {
        let (handle, resolver) = ResourceHandle::pending("level");
        let (other, other_resolver) = ResourceHandle::pending("other");
        let (mut scheduler, mut log) = (Scheduler::new(), Log::new());
        let waiter = scheduler.spawn(logs_value(&handle));
        tick(&mut scheduler, &mut log);
        let worker = thread::spawn(|| resolver.resolve(7));
        scheduler.cancel(waiter, &mut log);
        scheduler.spawn(logs_value(&other));
        tick(&mut scheduler, &mut log);
        worker.join().unwrap();
        tick(&mut scheduler, &mut log);
        assert_eq!((log.len(), handle.get()), (0, Some(&7)));

        other_resolver.resolve(8);
        tick(&mut scheduler, &mut log);
        assert_eq!(log, [8]);
    });
}

#[test]
fn resolve_against_dropping_the_scheduler_still_wakes_another_and_frees_the_value() {
    loom::model(|| {
        let value = std::sync::Arc::new(());
        let (handle, resolver) = ResourceHandle::pending("level");
        let [dropped, mut kept] = [(); 2].map(|()| {
            let mut scheduler = Scheduler::new();
            scheduler.spawn(wait_for(handle.clone()));
            tick(&mut scheduler, &mut Log::new());
            scheduler
        });
        let sent = value.clone();
        let worker = thread::spawn(|| resolver.resolve(sent));
        drop((handle, dropped));
        worker.join().unwrap();
        tick(&mut kept, &mut Log::new());
        assert!(kept.is_empty());
        assert_eq!(std::sync::Arc::strong_count(&value), 1);
    });
}

#[test]
fn dropping_the_resolver_against_wait_fails_the_waiter_once() {
    loom::model(|| {
        let (handle, resolver) = ResourceHandle::pending("level");
        let (mut scheduler, mut log) = (Scheduler::new(), Log::new());
        scheduler.spawn(logs_value(&handle));
        let worker = thread::spawn(|| drop(resolver));
        let first = scheduler.tick(&mut log, Duration::ZERO);
        worker.join().unwrap();
        let failures: Vec<_> =
            [first, scheduler.tick(&mut log, Duration::ZERO)].into_iter().filter_map(Result::err).collect();
        assert!(matches!(&failures[..], [only] if only.to_string().contains("`level`")), "{failures:?}");
        assert!(scheduler.is_empty() && log.is_empty());
    });
}

#[test]
fn a_sender_against_a_tick_keeps_one_threads_order_across_senders() {
    loom::model(|| {
        let (mut scheduler, mut log) = (logs_numbers(), Log::new());
        let (first, second) = (scheduler.sender::<u32>(), scheduler.bounded_sender::<u32>(1));
        let worker = thread::spawn(move || {
            first.send(1).unwrap();
            second.send(2).unwrap();
            first.send(3).unwrap();
        });
        tick(&mut scheduler, &mut log);
        worker.join().unwrap();
        tick(&mut scheduler, &mut log);
        assert_eq!(log, [1, 2, 3]);
    });
}

#[test]
fn two_senders_against_a_tick_deliver_exactly_what_a_full_queue_did_not_refuse() {
    loom::model(|| {
        let (mut scheduler, mut log) = (logs_numbers(), Log::new());
        let sender = scheduler.bounded_sender::<u32>(1);
        let workers =
            [(sender.clone(), 1), (sender, 2)].map(|(sender, number)| thread::spawn(move || sender.send(number)));
        tick(&mut scheduler, &mut log);
        let refused: Vec<_> = workers.into_iter().filter_map(|worker| worker.join().unwrap().err()).collect();
        tick(&mut scheduler, &mut log);
        assert!(matches!(refused[..], [] | [SendError::Full(_)]), "{refused:?}");
        log.extend(refused.into_iter().map(SendError::into_inner));
        log.sort();
        assert_eq!(log, [1, 2]);
    });
}
