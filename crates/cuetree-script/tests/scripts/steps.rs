//! What each built-in step does.

use cuetree::prelude::*;
use cuetree_script::Signal;

use crate::game::{Game, Run, Script, Stage, load, parse, play, say};

#[track_caller]
fn plays(cases: &[(&str, &str)]) {
    for (steps, log) in cases {
        assert_eq!(play(&format!("[{steps}]")), *log, "{steps}");
    }
}

#[test]
fn steps_run_in_turn_and_side_by_side() {
    plays(&[
        ("", ""),
        (r#"Say("a"), Wait(0.1), Say("b"), Wait(2), Say("c"),"#, "a@0 b@0.1 c@2.1"),
        (r#"WaitTicks(3), Say("a")"#, "a@0.75"),
        (r#"Para(Seq(Wait(2), Say("a")), Hum(time: 1)), Say("b")"#, "hum@1 a@2 b@2"),
        (r#"Race(Hum(time: 2), Hum(time: 1, tune: "la")), Say("b")"#, "la@1 b@1"),
        (r#"Para(), Seq(), Timeline(), Wait(-0.0), Say("a")"#, "a@0"),
        (r#"Stagger(0.5, Say("a"), Say("b"), Say("c"))"#, "a@0 b@0.5 c@1"),
        (r#"Timeline(At(2, Say("c")), At(1, Say("a"), Wait(3), Say("d")), At(1, Say("b")))"#, "a@1 b@1 c@2 d@4"),
        (r#"Speed(2.5, Wait(5)), Say("a")"#, "a@2"),
    ]);
}

#[test]
fn loops_and_branches_ask_the_game() {
    plays(&[
        (r#"Repeat(3, Say("a"), Wait(1)), Repeat(0, Say("b"))"#, "a@0 a@1 a@2"),
        (r#"While(Below(2), Count, Hum(time: 1))"#, "hum@1 hum@2"),
        (r#"Race(Forever(Hum(time: 1)), Wait(2.5))"#, "hum@1 hum@2"),
        (r#"Repeat(2, If(Below(1), Say("a"), Else(Say("b"))), Count)"#, "a@0 b@0"),
        (r#"If(Not(Yes), Say("a")), If(All(Yes, Below(0)), Say("b")), If(Any(Below(0), Yes), Say("c"))"#, "c@0"),
        (r#"Para(Seq(Wait(0.6), Count), Seq(WaitUntil(Not(Below(1))), Say("a")))"#, "a@0.75"),
        (r#"Para(Seq(Wait(1.5), Count), Guard(Below(1), Forever(Hum(time: 1))))"#, "hum@1"),
    ]);
}

#[test]
fn failures_are_handled_or_name_the_file_and_the_step() {
    plays(&[
        (r#"Timeout(1, Wait(5), OnFail(Say("late"))), Say("b")"#, "late@1 b@1"),
        (r#"Timeout(1, Wait(1), OnFail(Say("late"))), Say("b")"#, "b@1"),
        (r#"Retry(3, 0.5, Say("a"), Count, If(Below(2), Trip))"#, "a@0 a@0.5"),
        ("Step(\"door\",\nWait(1),\nTrip), Count", "[test.ron > door > Trip at line 3: tripped]"),
        ("\nTimeout(1, Wait(2))", "[test.ron > Timeout at line 2: timed out after 1s]"),
        (r#"Fail("no way")"#, "[test.ron > Fail at line 1: no way]"),
    ]);
    let script = load(&[("a.ron", r#"[Step("one", Call("b.ron"))]"#), ("b.ron", "[\nStep(\"two\", Trip)]")]).unwrap();
    assert_eq!(Run::new(&script).finish(), "[a.ron > one > b.ron > two > Trip at line 2: tripped]");
}

#[test]
fn clauses_apply_to_their_block_in_the_order_written() {
    plays(&[
        (r#"Seq(Trip, Finally(Log("x"), Log("y")), OnFail(Say("a")))"#, "x y a@0"),
        (r#"Seq(Trip, OnFail(Say("a")), Finally(Log("x")))"#, "a@0 x"),
        (r#"Race(Seq(Wait(2), Finally(Log("x"))), Wait(1)), Say("a")"#, "x a@1"),
        (r#"Repeat(2, Say("a"), Finally(Log("x")))"#, "a@0 a@0 x"),
        (r#"Wait(2.5), Meanwhile(Forever(Hum(time: 1)))"#, "hum@1 hum@2"),
        (r#"Hum(time: 3), Interrupt(Wait(1), Say("ambush"))"#, "ambush@1"),
    ]);
    let mut run = Run::new(&parse("[Seq(Wait(1), Weight(3)), Wait(1)]"));
    run.ticks(4);
    assert_eq!(run.scheduler.progress(run.task), Some(0.75));
}

#[test]
fn things_are_held_in_turn_or_taken_over() {
    plays(&[
        (r#"Para(Exclusive("camera", Wait(2)), Exclusive("camera", Say("a")))"#, "a@2"),
        (r#"Para(Exclusive("camera", Hum(time: 2)), Seq(Wait(1), TakeOver("camera", Say("a"))))"#, "a@1"),
    ]);
}

#[test]
fn signals_pass_between_scripts_and_the_game() {
    plays(&[(r#"Para(Seq(WaitSignal("b"), Say("b")), Seq(Signal("a"), Wait(1), Signal("b")))"#, "b@1")]);

    let choice = r#"[Select(On(WaitSignal("yes"), Signal("gate")), On(WaitSignal("no")), On(Wait(5), Say("hello?")))]"#;
    assert_eq!(play(choice), "hello?@5");
    let mut run = Run::new(&parse(choice));
    run.scheduler.spawn(wait_event::<Signal>().then(|_| wait_event::<Signal>().then(|signal| say(signal.name()))));
    run.ticks(4).scheduler.post(Signal::new("yes"));
    assert_eq!(run.finish(), "gate@1");
}

#[test]
fn a_skip_obeys_the_marks() {
    let script = parse(
        r#"[
            Slide(7, 2),
            OmitOnSkip(Say("sound")),
            Seq(WaitSignal("arrived"), OnSkip(Say("teleport"))),
            StopsSkip(Wait(1), Say("choice")),
            Finally(Log("unlock")),
        ]"#,
    );
    let mut run = Run::new(&script);
    assert_eq!(run.ticks(1).skip().log(), "teleport@2");
    assert_eq!(run.game.x, 7.0);
    assert_eq!(run.finish(), "teleport@2 choice@3 unlock");
}

#[test]
fn copies_run_apart_and_outlive_their_script() {
    let (mut scheduler, mut game) = (Scheduler::new(), Game::default());
    let script = parse("[While(Yes, Wait(1), Count)]");
    for _ in 0..3 {
        scheduler.spawn(script.act(&Stage).unwrap());
        scheduler.tick(&mut game, Duration::from_secs(1)).unwrap();
    }
    drop(script);
    scheduler.tick(&mut game, Duration::from_secs(1)).unwrap();
    assert_eq!(game.count, 4 + 3 + 2);
}

#[test]
fn a_script_can_be_an_engines_asset() {
    fn assert_shared<T: Send + Sync + 'static>(_: &T) {}
    let script: Script = parse("[Count]");
    assert_shared(&script);
    assert_shared(&cuetree_script::Loader::<Stage>::new("a.ron"));
    assert_eq!(std::thread::spawn(move || Run::new(&script).ticks(1).game.count).join().unwrap(), 1);
}

#[test]
fn the_live_tree_shows_files_and_named_steps() {
    let files =
        [("a.ron", r#"[Step("fade", Wait(1)), Call("b.ron")]"#), ("b.ron", r#"[Step("ask", WaitSignal("x"))]"#)];
    let tree = Run::new(&load(&files).unwrap()).ticks(12).scheduler.inspect().to_string();
    for line in ["a.ron", "  fade: ended", "  b.ron: running for 2s", "    ask: running for 2s", "Signal"] {
        assert!(tree.contains(line), "{tree}");
    }
}
