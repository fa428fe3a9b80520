//! The acts of a machine's states and of an async script obey the rules of any other child.

use crate::support::*;

/// A machine whose states each run one act, and are each inside the one before.
fn nested<const N: usize>(acts: [BoxAct<World>; N]) -> impl Act<World> {
    let mut chart = Chart::<World, usize>::new();
    for (depth, act) in acts.into_iter().enumerate() {
        let state = chart.state(depth).run(act);
        if depth > 0 {
            state.inside(depth - 1);
        }
    }
    chart.from(0).on::<char>().stay();
    chart.build().unwrap().start(())
}

#[test]
fn only_the_act_that_panicked_is_told_that_it_failed() {
    let exploding = seq((idle(1), call(|_: &mut World| boom()))).watched("middle");
    let acts = [never().watched("outer").boxed(), exploding.boxed(), never().watched("inner").boxed()];
    let (mut stage, _) = Stage::with(nested(acts));
    stage.expect_boom(|stage| stage.try_tick(ms(1)));
    assert_eq!(stage.log(), "inner:Cancelled@1 middle:Failed@1 outer:Cancelled@1");
}

#[test]
fn an_act_that_ends_as_it_cancels_its_machine_is_not_cancelled() {
    #[derive(Clone)]
    struct Quit;
    impl Act<World> for Quit {
        fn run(&mut self, _: &mut World, cx: &mut Cx<World>) -> Step {
            cx.cancel(cx.id());
            Step::Done
        }

        fn cancel(&mut self, world: &mut World, cx: &mut Cx<World>) {
            world.note("cancelled after its end", cx);
        }
    }
    assert_eq!(Stage::with(nested([Quit.boxed()]).watched("machine")).0.tick(1), "machine:Cancelled@0");
}

#[test]
fn a_busy_act_that_began_in_mid_tick_is_not_called_again_for_a_message() {
    let (mut stage, _) = Stage::with(seq((idle(2), nested([busy("act").boxed()]))));
    stage.spawn(seq((idle(3), emit('x'))));
    assert_eq!(stage.ticks(2, 5), ["act@2", "act@5"]);
}

#[test]
fn a_machine_that_is_paused_before_its_act_starts_can_be_looked_at() {
    let mut chart = Chart::<World, &str>::new();
    chart.state("outer").run(never());
    chart.state("first").inside("outer");
    chart.state("second").inside("outer").on_entry(|_, me| me.cx.pause(me.cx.id())).run(note("ran"));
    chart.from("first").after(ms(1)).to("second");
    let (mut stage, id) = Stage::with(chart.build().unwrap().start(()));
    assert_eq!(stage.tick(1), "");
    assert!(stage.scheduler.inspect().task(id).is_some());
    stage.scheduler.resume(id);
    assert_eq!(stage.tick(1), "ran@1");
}

#[test]
fn a_round_that_waited_for_acts_side_by_side_is_followed_at_once() {
    let both = script(async |host: &Host<World>| {
        let (first, second) = futures_lite::future::zip(host.run(idle(2)), host.run(after(3, "round"))).await;
        first.and(second)
    });
    assert_eq!(Stage::with(forever(both)).0.tick(10), "round@3 round@6 round@9");
}

#[test]
fn a_script_that_nothing_can_wake_is_stuck_once_its_acts_have_ended() {
    let (mut stage, id) = Stage::with(script(async |host: &Host<World>| {
        let _ = futures_lite::future::zip(host.run(idle(1)), host.run(idle(2))).await;
        std::future::pending().await
    }));
    stage.tick(5);
    assert_eq!(stage.scheduler.inspect().stuck().map(|task| task.id).collect::<Vec<_>>(), [id]);
}
