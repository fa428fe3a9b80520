//! A snapshot is refused for what is yet to run, and names it. `rollback.rs` has the rest.

use crate::support::*;

/// Cannot be copied. It fails at once, or never ends.
fn only(name: &str, fails: bool) -> BoxAct<World> {
    unique(move |_: &mut World, cx: &mut Cx<World>| if fails { cx.fail("no") } else { Step::Continue })
        .named(name)
        .boxed()
}

/// The path of what stands in the way of a snapshot after one tick.
fn obstacle(act: impl Act<World>) -> Option<String> {
    let (mut stage, _) = Stage::with(act);
    stage.tick(1);
    stage.scheduler.snapshot().err().map(|refusal| refusal.path().join("/"))
}

#[test]
fn only_the_branch_that_was_taken_counts() {
    let (map, _resolver) = ResourceHandle::<()>::pending("map");
    let later = seq((idle(5), wait_for(map).named("branch")));
    let choice = |is_taken| if_else(move |_: &World| is_taken, later.clone(), never());
    assert_eq!(obstacle(choice(true)).unwrap(), "branch");
    assert_eq!(obstacle(choice(false)), None);
}

#[test]
fn an_act_counts_until_its_fallback_has_taken_its_place() {
    assert_eq!(obstacle(only("first", false).or_else(|_| never())).unwrap(), "first");
    let (map, _resolver) = ResourceHandle::<()>::pending("map");
    assert_eq!(obstacle(seq((only("first", true), wait_for(map))).or_else(|_| never())), None);
}

#[test]
fn what_a_loops_round_has_built_counts() {
    assert_eq!(obstacle(repeat(2, with(|_| (), |()| only("built", false)))).unwrap(), "built");
}
