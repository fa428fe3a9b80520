//! The waker, awaited handles and the scheduler's sleep under every interleaving.
//!
//! | Weakening this | fails at least |
//! |---|---|
//! | the ordering of `Bell::hush` or of a ring | `every_wake`, `a_wake_is_not_lost`, `*_by_a_waker` |
//! | the letter in `Bell::arm`, or the load in `Bell::is_unused` | `every_wake`, `a_wake_is_not_lost`, `*_by_a_waker` |
//! | the answer of a bell's `withdraw` | `a_wake_against_a_cancel` |
//! | an awaited handle's second look, under the lock | `an_awaited_handle` |
//! | the fence in `Mailbox::nudge` or in `Mailbox::sleep` | `*_by_a_sender` |
//! | the look at the letters in `Mailbox::sleep` | `*_by_a_waker` |
//!
//! Run with `RUSTFLAGS="--cfg loom" cargo test --release --features loom --test loom_futures`.
#![cfg(all(loom, feature = "loom"))]

use std::cell::RefCell;
use std::future::poll_fn;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;

use cuetree::prelude::*;
use loom::sync::atomic::{AtomicUsize, Ordering};
use loom::thread::{self, JoinHandle};

#[derive(Clone, Default)]
struct Wakers(Rc<RefCell<Vec<JoinHandle<()>>>>);

impl Wakers {
    /// At its first poll, hands its waker to `count` threads. It is ready once it sees that all have
    /// counted themselves, which nothing but their wakes orders.
    fn future(&self, count: usize) -> impl Future<Output = ()> + use<> {
        let (threads, counted, mut unstarted) = (self.clone(), Arc::new(AtomicUsize::new(0)), count);
        poll_fn(move |context| {
            let is_ready = counted.load(Ordering::Relaxed) == count;
            for _ in 0..std::mem::take(&mut unstarted) {
                let (counted, waker) = (counted.clone(), context.waker().clone());
                threads.0.borrow_mut().push(thread::spawn(move || {
                    counted.fetch_add(1, Ordering::Relaxed);
                    waker.wake();
                }));
            }
            // Lets the threads run before the poll returns.
            counted.load(Ordering::Relaxed);
            if is_ready { Poll::Ready(()) } else { Poll::Pending }
        })
    }

    fn join(&self) {
        self.0.take().into_iter().for_each(|thread| thread.join().unwrap());
    }
}

fn tick(scheduler: &mut Scheduler<()>) {
    scheduler.tick(&mut (), Duration::ZERO).unwrap();
}

fn ends_once_woken(mut scheduler: Scheduler<()>, wakers: &Wakers) {
    tick(&mut scheduler);
    tick(&mut scheduler);
    wakers.join();
    tick(&mut scheduler);
    assert!(scheduler.is_empty());
}

/// loom reports a deadlock if a wake-up is lost.
fn run_headless(mut scheduler: Scheduler<()>) {
    while !scheduler.is_empty() {
        scheduler.wait_for_work(Duration::MAX);
        tick(&mut scheduler);
    }
}

#[test]
fn every_wake_is_followed_by_a_poll_that_sees_what_came_before_it() {
    for count in [1, 2] {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = (count > 1).then_some(3);
        model.check(move || {
            let (mut scheduler, wakers) = (Scheduler::new(), Wakers::default());
            scheduler.spawn(future(wakers.future(count)));
            ends_once_woken(scheduler, &wakers);
        });
    }
}

#[test]
fn a_wake_is_not_lost_while_a_script_is_polled_for_another_reason() {
    loom::model(|| {
        let (mut scheduler, wakers) = (Scheduler::new(), Wakers::default());
        let woken = wakers.future(1);
        scheduler.spawn(unique(script(async |host: &Host<()>| {
            futures_lite::future::zip(host.run(wait_ticks(1)), woken).await.0
        })));
        ends_once_woken(scheduler, &wakers);
    });
}

#[test]
fn a_wake_against_a_cancel_reaches_no_later_wait() {
    loom::model(|| {
        let (mut scheduler, wakers) = (Scheduler::new(), Wakers::default());
        let (handle, _resolver) = ResourceHandle::<()>::pending("later");
        let task = scheduler.spawn(future(wakers.future(1)));
        tick(&mut scheduler);
        scheduler.cancel(task, &mut ());
        let mut calls = 0;
        scheduler.spawn(move |_: &mut (), cx: &mut Cx<()>| {
            calls += 1;
            assert_eq!(calls, 1);
            cx.suspend_on(&handle)
        });
        tick(&mut scheduler);
        wakers.join();
        tick(&mut scheduler);
        assert_eq!(scheduler.len(), 1);
    });
}

#[test]
fn an_awaited_handle_is_woken_by_a_resolve_on_another_thread() {
    loom::model(|| {
        let ((handle, resolver), mut scheduler) = (ResourceHandle::pending("level"), Scheduler::new());
        scheduler.spawn(try_future(handle));
        let worker = thread::spawn(|| resolver.resolve(7));
        tick(&mut scheduler);
        worker.join().unwrap();
        tick(&mut scheduler);
        assert!(scheduler.is_empty());
    });
}

#[test]
fn a_sleeping_scheduler_is_woken_by_a_waker() {
    loom::model(|| {
        let mut scheduler = Scheduler::new();
        scheduler.spawn(future(Wakers::default().future(1)));
        run_headless(scheduler);
    });
}

#[test]
fn a_sleeping_scheduler_is_woken_by_a_sender() {
    loom::model(|| {
        let mut scheduler = Scheduler::new();
        scheduler.spawn(wait_event::<u8>());
        tick(&mut scheduler);
        let sender = scheduler.sender::<u8>();
        thread::spawn(move || sender.send(1).unwrap());
        run_headless(scheduler);
    });
}
