//! Going on in an edited script.

use std::collections::HashSet;

use cuetree::save::Catalog;
use fastrand::Rng;

use crate::game::{Run, Script, Stage, load, parse};

/// Plays `old` for a second and then `new`. Gives the log, in which `|` marks the edit, and `!` a restart.
fn switch(old: &Script, new: &Script) -> String {
    let mut run = Run::new(old);
    run.ticks(4).game.log.push("|".into());
    let restarts = run.scheduler.replace(run.task, new.act(&Stage).unwrap(), &Catalog::new(), &mut run.game).unwrap();
    run.game.log.extend(restarts.iter().map(|_| "!".into()));
    run.finish()
}

#[track_caller]
fn edits(old: &str, cases: &[(&str, &str, &str)]) {
    for (before, after, log) in cases {
        assert!(old.contains(before));
        assert_eq!(switch(&parse(old), &parse(&old.replacen(before, after, 1))), *log, "{before} -> {after}");
    }
}

const SCENE: &str = r#"[
    Say("a"),
    Step("walk", Say("b"), Wait(2), Say("c"), Finally(Log("stop"))),
    Say("d"),
    Finally(Log("end")),
]"#;

#[test]
fn new_times_text_and_lines_around_the_step_leave_it_where_it_is() {
    edits(
        SCENE,
        &[
            ("Wait(2)", "Wait(5)", "a@0 b@0 | c@5 stop d@5 end"),
            ("Wait(2)", "Wait(0.5)", "a@0 b@0 | c@1 stop d@1 end"),
            ("\"c\"", "\"x\"", "a@0 b@0 | x@2 stop d@2 end"),
            ("\"stop\"", "\"halt\"", "a@0 b@0 | c@2 halt d@2 end"),
            ("Say(\"a\"),", "Say(\"x\"), Wait(9),\n Say(\"a\"),", "a@0 b@0 | c@2 stop d@2 end"),
            ("Say(\"d\")", "Hum(time: 1), Say(\"d\")", "a@0 b@0 | c@2 stop hum@3 d@3 end"),
        ],
    );
}

#[test]
fn new_lines_inside_the_step_start_it_again_after_its_cleanup() {
    edits(
        SCENE,
        &[
            ("Wait(2)", "Say(\"x\"), Wait(2)", "a@0 b@0 | stop ! b@1 x@1 c@3 stop d@3 end"),
            ("Wait(2)", "Hum(time: 2)", "a@0 b@0 | stop ! b@1 hum@3 c@3 stop d@3 end"),
        ],
    );
}

#[test]
fn a_step_that_starts_again_leaves_the_one_beside_it_alone() {
    let old = r#"[Para(Step("left", Say("a"), Hum(time: 2)), Step("right", Say("b"), Wait(2), Say("c")))]"#;
    edits(old, &[("Hum", "Count, Hum", "a@0 b@0 | ! a@1 c@2 hum@3")]);
}

#[test]
fn without_the_step_it_starts_from_a_checkpoint_or_from_the_top() {
    edits(SCENE, &[("walk", "run", "a@0 b@0 | stop end ! a@1 b@1 c@3 stop d@3 end")]);
    let marked = SCENE.replace("Step(", "Checkpoint(\"road\"), Step(");
    edits(&marked, &[("walk", "run", "a@0 b@0 | stop ! b@1 c@3 stop d@3 end")]);
}

#[test]
fn a_step_is_found_again_when_what_is_around_it_has_changed() {
    edits(
        r#"[Say("a"), Step("outer", Say("o"), Step("s", Say("b"), Wait(2), Finally(Log("stop")))), Say("d")]"#,
        &[
            (r#"Say("d")"#, r#"Say("d"), Finally(Log("end"))"#, "a@0 o@0 b@0 | stop ! b@1 stop d@3 end"),
            ("outer", "renamed", "a@0 o@0 b@0 | stop ! b@1 stop d@3"),
        ],
    );
    edits(
        r#"[Say("a"), Checkpoint("s", Say("b"), Wait(2)), Finally(Log("end"))]"#,
        &[(r#"Finally(Log("end"))"#, "", "a@0 b@0 | end ! a@1 b@1")],
    );
}

#[test]
fn verbs_whose_acts_look_alike_are_not_mistaken_for_each_other() {
    let old = r#"[Step("s", Say("a"), Wait(2), お辞儀)]"#;
    edits(old, &[(r#"Say("a"), Wait(2), お辞儀"#, r#"お辞儀, Wait(2), Say("a")"#, "a@0 | ! bow@1 a@3")]);
}

#[test]
fn a_timeline_takes_new_times_and_never_loses_an_entry() {
    edits(
        r#"[Step("s", Timeline(At(0.5, Say("a")), At(2, Say("b")), At(3, Say("c"))))]"#,
        &[
            ("At(2,", "At(2.5,", "a@0.5 | b@2.5 c@3"),
            ("At(3,", "At(0.25,", "a@0.5 | ! c@1.25 a@1.5 b@3"),
            ("At(0.5,", "At(2.5,", "a@0.5 | ! b@3 a@3.5 c@4"),
        ],
    );
}

#[test]
fn a_verb_that_cannot_be_saved_starts_its_step_again() {
    let old = r#"[Say("a"), Step("s", Say("b"), Fidget(9)), Say("c")]"#;
    edits(old, &[("\"c\"", "\"x\"", "a@0 b@0 | ! b@1 x@3")]);
}

#[test]
fn an_edit_in_a_called_file_is_taken_up_there() {
    let with = |called| load(&[("a", r#"[Say("a"), Call("b"), Say("d")]"#), ("b", called)]).unwrap();
    let old = with(r#"[Step("s", Wait(2))]"#);
    assert_eq!(switch(&old, &with(r#"[Say("b"), Step("s", Wait(3)), Say("c")]"#)), "a@0 | c@3 d@3");
    assert_eq!(switch(&old, &with(r#"[Say("b"), Wait(1)]"#)), "a@0 | ! b@1 d@2");
}

/// A random tree of named steps that log their starts and their cleanups. `edits` changes it here and there.
fn scene(shape: &mut Rng, edits: &mut Option<Rng>, depth: u32) -> String {
    let (id, time, block) = (shape.u32(..), shape.u32(1..12), shape.usize(..7));
    let edit = edits.as_mut().map_or(u8::MAX, |edits| edits.u8(..16));
    let steps: Vec<_> = (0..shape.u8(1..4)).filter(|_| depth > 0).map(|_| scene(shape, edits, depth - 1)).collect();
    let open = ["Seq(", "Para(", "Race(", "Repeat(2,", "If(Yes,", "Speed(2,", "Exclusive(\"x\","][block];
    let wait = format!("Wait({})", f64::from(time) / if edit == 0 { 16.0 } else { 8.0 });
    let (name, extra) = (if edit == 1 { "renamed" } else { "" }, if edit == 2 { "Count," } else { "" });
    let keyword = if id.is_multiple_of(3) { "Checkpoint" } else { "Step" };
    let steps = if edit == 3 { String::new() } else { steps.join(",") };
    format!(r#"{keyword}("{id}{name}", Say("+{id}"), {extra} {open} {wait}, {steps}), Finally(Log("-{id}")))"#)
}

#[test]
fn after_any_edit_each_step_that_started_is_cleaned_up_once() {
    let mut restarts = 0;
    for seed in 0..200 {
        let version = |mut edits| parse(&format!("[{}]", scene(&mut Rng::with_seed(seed), &mut edits, 2)));
        let mut run = Run::new(&version(None));
        for edit in 0..3 {
            if !run.ticks(2).scheduler.is_empty() {
                let act = version(Some(Rng::with_seed(seed * 3 + edit))).act(&Stage).unwrap();
                restarts += run.scheduler.replace(run.task, act, &Catalog::new(), &mut run.game).unwrap().len();
            }
        }
        let log = run.ticks(1000).finish();
        let mut running = HashSet::new();
        for entry in log.split(' ') {
            let (sign, id) = entry.split('@').next().unwrap().split_at(1);
            assert!(if sign == "+" { running.insert(id) } else { running.remove(id) }, "seed {seed}, {entry}: {log}");
        }
        assert!(running.is_empty(), "seed {seed}: {log}");
    }
    assert!(restarts > 50, "{restarts}");
}
