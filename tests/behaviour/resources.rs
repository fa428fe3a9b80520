//! Handles, resolvers, and the acts that wait for them.

use crate::support::*;

fn announcer() -> impl Act<World> {
    each_event_cx(|world: &mut World, settled: &ResourceSettled, cx| {
        world.note(format!("{}:{}", settled.name, settled.result.is_ok()), cx);
    })
}

#[test]
fn waiters_wake_at_the_first_instant_of_the_next_tick_and_one_message_tells_of_it() {
    let (level, resolver) = ResourceHandle::pending("level");
    let (mut stage, _) = Stage::with(announcer());
    stage.spawn(wait_for(level.clone()).then(|&name: &&str| note(name)));
    stage.spawn(seq((wait_for(level.clone()), note("second"))));
    stage.tick(10);
    assert_eq!((level.state(), level.get()), (ResourceState::Pending, None));
    std::thread::spawn(|| resolver.resolve("castle")).join().unwrap();
    assert_eq!((level.state(), level.get()), (ResourceState::Ready, Some(&"castle")));
    assert_eq!(stage.ticks(2, 10), ["castle@10 second@10 level:true@10", ""]);
}

#[test]
fn a_resource_that_an_act_settles_also_wakes_its_waiters_in_the_next_tick() {
    let (level, resolver) = ResourceHandle::pending("level");
    let (mut stage, _) = Stage::with(seq((wait_for(level.clone()), note("early"))));
    stage.spawn(seq((idle(2), unique(call(|_: &mut World| resolver.resolve(()))))));
    stage.spawn(seq((idle(3), wait_for(level), note("late"))));
    assert_eq!(stage.ticks(2, 10), ["late@3", "early@10"]);
}

#[test]
fn only_schedulers_that_had_a_waiter_post_the_message() {
    let (level, resolver) = ResourceHandle::pending("level");
    let mut stages = [(); 4].map(|()| Stage::with(announcer()).0);
    let waiters = [0, 1, 2].map(|number| stages[number].spawn(wait_for(level.clone())));
    stages.iter_mut().for_each(|stage| _ = stage.tick(0));
    stages[2].cancel(waiters[2]);
    resolver.resolve(());
    assert_eq!(stages.map(|mut stage| stage.tick(0)), ["level:true@0", "level:true@0", "", ""]);
}

#[test]
fn a_failed_resource_fails_its_waiters_with_its_name_and_cause() {
    let (level, resolver) = ResourceHandle::<()>::pending("level");
    let (mut stage, _) = Stage::with(wait_for(level.clone()).named("enter"));
    stage.spawn(announcer());
    stage.tick(0);
    resolver.fail(std::io::Error::other("disk on fire"));
    let error = stage.failure(0);
    assert_eq!(error.to_string(), "enter: resource `level` failed: disk on fire");
    assert!(error.downcast_ref::<std::io::Error>().is_some());
    assert_eq!((stage.log().as_str(), level.state(), level.get()), ("level:false@0", ResourceState::Failed, None));

    stage.spawn(wait_for(level).named("again"));
    assert_eq!(stage.failure(0).path(), ["again"]);
}

#[test]
fn a_resolver_dropped_unused_fails_its_resource() {
    let (level, resolver) = ResourceHandle::<()>::pending("level");
    let (mut stage, _) = Stage::with(wait_for(level));
    let owner = stage.spawn(seq((never(), unique(call(|_: &mut World| resolver.resolve(()))))));
    stage.tick(0);
    stage.cancel(owner);
    let error = stage.failure(0).to_string();
    assert!(error.contains("`level`") && error.contains("dropped"), "{error}");
}

#[test]
fn suspend_on_waits_continues_or_fails_as_the_resource_stands() {
    let suspends = |handle: ResourceHandle<()>| {
        move |world: &mut World, cx: &mut Cx<World>| {
            world.note("call", cx);
            cx.suspend_on(&handle)
        }
    };
    let (level, resolver) = ResourceHandle::pending("level");
    let (mut stage, _) = Stage::with(suspends(level));
    assert_eq!(stage.ticks(3, 1), ["call@0", "", ""]);
    resolver.resolve(());
    assert_eq!(stage.ticks(2, 1), ["call@3", "call@4"]);

    let (sound, resolver) = ResourceHandle::pending("sound");
    resolver.fail("no");
    stage.spawn(suspends(sound));
    assert!(matches!(stage.failure(0).downcast_ref(), Some(Fault::Resource { name, .. }) if name == "sound"));
}

#[test]
fn a_wait_begun_again_after_a_timeout_still_wakes() {
    let (level, resolver) = ResourceHandle::pending("level");
    let (mut stage, _) = Stage::with(seq((retry_forever(ms(1), wait_for(level).timeout(ms(2))), note("in"))));
    stage.spawn(announcer());
    stage.tick(10);
    resolver.resolve(());
    assert_eq!(stage.tick(10), "in@10 level:true@10");
}
