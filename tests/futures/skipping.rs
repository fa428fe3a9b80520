//! Skipping a script that awaits futures beside acts.

use std::task::Wake;

use futures_lite::future::{or, poll_fn, yield_now, zip};

use super::*;

#[test]
fn a_skip_does_not_run_out_a_time_limit_on_a_future() {
    let gate = Gate::default();
    let download = gate.clone();
    let mut rig = Rig::new(script(async move |host: &Host<Log>| {
        let limit = async { host.run(wait(ms(5_000))).await.and(Err(Error::new("too slow"))) };
        or(async { (download.await, Ok(())).1 }, limit).await?;
        // The gate still has the waker, and that must not hold the skip up again.
        host.run(seq((wait(ms(9_000)), say("end")))).await
    }));
    assert!(matches!(rig.skip(), Skipped::Waiting { resource: Some(name), .. } if name == "future"));
    assert_eq!(rig.tick(1), "");
    gate.open();
    assert_eq!(rig.tick(1), "end");
}

#[test]
fn a_future_that_keeps_only_its_first_waker_is_still_woken() {
    let gate = Gate::default();
    let (mut inner, mut first) = (gate.clone(), None);
    let lazy = poll_fn(move |context| {
        let first = first.get_or_insert_with(|| context.waker().clone());
        Pin::new(&mut inner).poll(&mut Context::from_waker(first))
    });
    let mut rig = Rig::new(unique(script(async move |host: &Host<Log>| {
        or(async { (lazy.await, Ok(())).1 }, host.run(watched("act", wait(ms(99))))).await
    })));
    assert_eq!(rig.tick(1), "");
    gate.open();
    assert_eq!(rig.tick(1), "act:Cancelled");
}

#[test]
fn a_yield_beside_an_act_lasts_until_the_next_tick() {
    let mut rig = Rig::new(script(async |host: &Host<Log>| {
        let yielding = async {
            yield_now().await;
            host.run(say("next")).await
        };
        zip(yielding, host.run(wait(ms(99)))).await.0
    }));
    assert_eq!([rig.tick(1), rig.tick(1)], ["", "next"]);
}

#[test]
fn a_combinator_that_keeps_the_waker_for_its_acts_holds_up_no_skip() {
    struct Forward(Waker);

    impl Wake for Forward {
        fn wake(self: Arc<Self>) {
            self.0.wake_by_ref();
        }
    }

    let mut rig = Rig::new(script(async |host: &Host<Log>| {
        let mut act = host.run(wait(ms(9_000)));
        poll_fn(|context| {
            let own = Waker::from(Arc::new(Forward(context.waker().clone())));
            Pin::new(&mut act).poll(&mut Context::from_waker(&own))
        })
        .await?;
        // Once that combinator is gone, a future counts again.
        zip(Gate::default(), host.run(seq((say("past"), wait(ms(9_000)), say("outrun"))))).await.1
    }));
    assert!(matches!(rig.skip(), Skipped::Waiting { .. }));
    assert_eq!(rig.log(), "past");
}
