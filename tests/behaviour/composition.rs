//! `seq`, `para`, `race`, loops, branches, and steps built from values.

use crate::support::*;

#[test]
fn a_seq_of_instant_acts_takes_one_tick() {
    let (mut stage, _) = Stage::with(seq((note("a"), note("b"), note("c"))));
    assert_eq!(stage.tick(16), "a@0 b@0 c@0");
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_para_calls_its_children_in_order_and_is_done_when_all_are() {
    let all = para((after(9, "a"), note("b"), after(3, "c"), note("d")));
    assert_eq!(story(all.watched("all")), "b@0 d@0 c@3 a@9 all:Done@9");
}

#[test]
fn a_race_cancels_the_losers_before_the_next_step() {
    let dance = forever(idle(70)).watched("dance");
    assert_eq!(story(seq((race((idle(5000), dance)), note("next")))), "dance:Cancelled@5000 next@5000");
}

#[test]
fn the_earlier_child_wins_a_tie_and_the_later_is_not_called() {
    let tie = race((seq((idle(4), after(1, "a"))), after(5, "b").watched("b")));
    assert_eq!(story(tie), "a@5 b:Cancelled@5");
}

#[test]
fn a_timer_beats_a_message_of_the_same_instant() {
    assert_eq!(story(para((seq((idle(5), emit(1_u32))), race((hear("message"), after(5, "timer")))))), "timer@5");
}

#[test]
fn a_decided_composite_starts_no_more_children() {
    assert_eq!(story(race((never().watched("a"), note("b"), note("c").watched("c")))), "b@0 a:Cancelled@0");
    assert_eq!(story(para((fail("no"), note("b").watched("b"))).caught()), "[no]@0");
    assert_eq!(story(seq((fail("no"), note("b").watched("b"))).caught()), "[no]@0");
}

#[test]
fn a_finished_child_is_never_called_again() {
    let once = |world: &mut World, cx: &mut Cx<World>| {
        world.note("once", cx);
        Step::Done
    };
    let (mut stage, _) = Stage::with(para((once, busy("busy"))));
    assert_eq!(stage.ticks(2, 1), ["once@0 busy@0", "busy@1"]);
}

#[test]
fn empty_composites_are_done_at_once() {
    let none = Vec::<BoxAct<World>>::new;
    let empty =
        seq((seq(()), para(()), seq(none()), para(none()), para([(); 0].map(|()| never())), repeat(0, never())));
    assert_eq!(story(empty.watched("all")), "all:Done@0");
}

#[test]
fn an_empty_race_fails() {
    let (mut stage, _) = Stage::with(race(Vec::<BoxAct<World>>::new()));
    assert!(matches!(stage.failure(0).downcast_ref(), Some(Fault::EmptyRace)));
    stage.spawn(race(()));
    assert!(matches!(stage.failure(0).downcast_ref(), Some(Fault::EmptyRace)));
}

#[test]
fn tuples_of_sixteen_arrays_and_vecs_behave_alike() {
    let step = |number: u64| after(16 - number, number);
    macro_rules! stories {
        ($compose:ident) => {{
            let array: [_; 16] = std::array::from_fn(|number| step(number as u64));
            let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = array.clone();
            let tuple = (a, b.boxed(), c, d, e, f, g, h, i, j, k, l, m, n, o, p.named("last"));
            [story($compose(tuple)), story($compose(array.to_vec())), story($compose(array))]
        }};
    }
    let in_turn: Vec<_> = (0..16).map(|n| format!("{n}@{}", (16 - n..=16).sum::<u64>())).collect();
    let together: Vec<_> = (0..16).rev().map(|n| format!("{n}@{}", 16 - n)).collect();
    assert_eq!(stories!(seq), [in_turn.join(" ").as_str(); 3]);
    assert_eq!(stories!(para), [together.join(" ").as_str(); 3]);
    assert_eq!(stories!(race), ["15@1"; 3]);
}

#[test]
fn wide_composites_keep_child_order() {
    for width in [31, 32, 33, 63, 64, 65, 129, 4097] {
        let children: Vec<_> = (0..width).map(|n| after(1 + n % 3, n)).collect();
        let expected: Vec<_> =
            (0..3).flat_map(|first| (first..width).step_by(3).map(move |n| format!("{n}@{}", first + 1))).collect();
        assert_eq!(Stage::with(para(children)).0.finish(ms(2)), expected.join(" "));
    }
    let array: [_; 70] = std::array::from_fn(|n| after(100 - n as u64, n));
    assert_eq!(story(race(array)), "69@31");
}

#[test]
fn each_round_is_a_fresh_clone() {
    let mut calls = 0;
    let round = move |world: &mut World, cx: &mut Cx<World>| {
        calls += 1;
        world.note(calls, cx);
        if calls == 2 { Step::Done } else { cx.sleep(ms(1)) }
    };
    assert_eq!(story(repeat(2, round)), "1@0 2@1 1@1 2@2");
}

#[test]
fn repeat_is_a_seq() {
    let (mut stage, _) = Stage::with(repeat(3, note("a").watched("a")));
    assert_eq!(stage.tick(0), ["a@0 a:Done@0"; 3].join(" "));
    assert_eq!(story(repeat(3, seq((after(1, "a"), fail("no")))).caught()), "a@1 [no]@1");
}

#[test]
fn a_round_that_never_suspended_is_followed_in_the_next_tick() {
    let (mut stage, _) = Stage::with(forever(seq((note("a"), idle(0), wait_ticks(0), para((idle(0), idle(0)))))));
    stage.spawn(repeat_while(|_| true, note("b")));
    stage.spawn(retry_forever(Duration::ZERO, seq((note("c"), fail("no")))));
    assert_eq!(stage.ticks(2, 10), ["a@0 b@0 c@0", "a@10 b@10 c@10"]);
}

#[test]
fn saying_continue_is_not_suspending() {
    let mut calls = 0;
    let two_ticks = move |world: &mut World, cx: &mut Cx<World>| {
        calls += 1;
        world.note(calls, cx);
        if calls == 2 { Step::Done } else { Step::Continue }
    };
    assert_eq!(Stage::with(forever(two_ticks)).0.ticks(4, 1), ["1@0", "2@1", "1@2", "2@3"]);
}

#[test]
fn a_round_that_suspended_is_followed_at_once() {
    let (mut stage, _) = Stage::with(forever(seq((note("a"), wait_ticks(1)))));
    assert_eq!(stage.ticks(3, 10), ["a@0", "a@10", "a@20"]);

    let (mut stage, _) = Stage::with(forever(para((note("a"), race((idle(4), never()))))));
    assert_eq!(stage.tick(10), "a@0 a@4 a@8");

    let (mut stage, _) = Stage::with(forever(hear("a")));
    stage.scheduler.post_all([1_u32, 2, 3]);
    assert_eq!(stage.tick(0), "a1@0 a2@0 a3@0");
}

#[test]
fn a_round_won_at_once_beside_a_wait_does_not_spin() {
    let (mut stage, _) = Stage::with(forever(race((idle(5), count()))));
    stage.ticks(3, 1);
    assert_eq!(stage.world.count, 3);
}

#[test]
fn a_while_loop_looks_before_each_round() {
    let rounds = |limit| repeat_while(move |world: &World| world.count < limit, seq((count(), after(2, "a"))));
    assert_eq!(story(rounds(3).watched("loop")), "a@2 a@4 a@6 loop:Done@6");
    assert_eq!(story(rounds(0).watched("loop")), "loop:Done@0");
}

#[test]
fn if_else_looks_once_when_it_is_reached() {
    let branch = || if_else(|world: &World| world.flag, after(5, "yes").watched("yes"), after(5, "no").watched("no"));
    let log = story(para((seq((branch(), branch())), seq((idle(1), raise_flag())))));
    assert_eq!(log, "no@5 no:Done@5 yes@10 yes:Done@10");
}

#[test]
fn with_reads_the_world_when_it_is_reached_in_each_round() {
    let next = |world: &mut World| {
        world.count += 1;
        world.count
    };
    assert_eq!(story(repeat(3, with(next, |&count| after(count.into(), count)))), "1@1 2@3 3@6");
}

#[test]
fn a_copy_of_a_unique_act_fails_with_its_path() {
    let (handle, resolver) = ResourceHandle::pending("answer");
    let answer = unique(call(|_: &mut World| resolver.resolve(42))).named("answer");
    let (mut stage, _) = Stage::with(answer.clone());
    let error = stage.failure(0);
    assert!(matches!(error.downcast_ref(), Some(Fault::CopiedUnique)));
    assert_eq!(error.path(), ["answer"]);

    stage.spawn(answer);
    stage.tick(0);
    assert_eq!(handle.get(), Some(&42));
}

#[test]
fn a_unique_act_can_be_built_afresh_in_each_round() {
    let fresh = |_: &()| {
        let (_, resolver) = ResourceHandle::pending("answer");
        unique(call_cx(|world: &mut World, cx| {
            resolver.resolve(());
            world.note("a", cx);
        }))
    };
    assert_eq!(story(repeat(2, with(|_| (), fresh))), "a@0 a@0");
}

#[test]
fn a_loops_condition_is_asked_once_a_round() {
    for millis in [0, 10] {
        let left = std::cell::RefCell::new(0..4);
        let (mut stage, _) =
            Stage::with(repeat_while(move |_| left.borrow_mut().next().is_some(), seq((idle(millis), count()))));
        stage.finish(ms(10));
        assert_eq!(stage.world.count, 4);
    }
}
