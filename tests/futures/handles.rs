//! Awaiting a resource without a scheduler.

use futures_lite::future::{block_on, poll_once, zip};

use super::*;

#[test]
fn every_waiter_on_any_thread_gets_the_value() {
    let (handle, resolver) = ResourceHandle::pending("level");
    let mut polled = handle.settled();
    assert!(block_on(poll_once(&mut polled)).is_none());
    let owned = handle.clone().into_future();
    let waiter = std::thread::spawn(move || block_on(owned).unwrap());
    let (borrowed, ()) = block_on(zip(polled, async { resolver.resolve(7) }));
    assert_eq!((borrowed.unwrap(), waiter.join().unwrap()), (&7, 7));
}

#[test]
fn a_dropped_resolver_is_an_error_that_names_the_resource() {
    let (handle, resolver) = ResourceHandle::<u8>::pending("level");
    let (result, ()) = block_on(zip(async { (&handle).await }, async { drop(resolver) }));
    assert_eq!(result.unwrap_err().to_string(), "resource `level` failed: its resolver was dropped unused");
}

#[test]
fn the_waker_of_the_latest_poll_is_the_one_woken() {
    let (handle, resolver) = ResourceHandle::pending("level");
    let mut settled = handle.into_future();
    assert!(block_on(poll_once(&mut settled)).is_none());
    let mut rig = Rig::new(try_future(settled).then(|&text| say(text)));
    rig.tick(1);
    resolver.resolve("ready");
    assert_eq!(rig.tick(1), "ready");
}

#[test]
fn abandoned_waits_leave_nothing_behind() {
    let (handle, _resolver) = ResourceHandle::<u8>::pending("never");
    let abandon = || (0..1_000).for_each(|_| assert!(block_on(poll_once(handle.settled())).is_none()));
    abandon();
    assert_eq!(allocation_counter::measure(abandon).count_total, 0);
}
