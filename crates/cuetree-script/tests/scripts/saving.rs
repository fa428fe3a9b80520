//! Rolling back and saving in the middle of a script.

use cuetree::prelude::*;
use cuetree::save::{Catalog, LoadError, Recipe};
use cuetree_script::Signal;
use fastrand::Rng;

use crate::game::{Game, Run, Script, Stage, load, parse};
use crate::generated::step;

/// Every built-in step and clause, each running at the end of some tick.
fn everything() -> Script {
    let main = r#"[
        Checkpoint("one", Slide(4, 1), WaitTicks(2), Call("bow.ron"), Call("bow.ron"), Weight(2)),
        Para(WaitUntil(Not(Below(1))), Seq(Wait(0.6), Count)),
        Para(Seq(WaitSignal("go"), Say("went")), Seq(Wait(0.5), Signal("stop"), Wait(0.5), Signal("go")), Count),
        Race(Forever(Hum(time: 0.3)), Wait(1)),
        Timeline(At(1, Hum(time: 0.5, tune: "late")), At(0.4, Step("early", Slide(9, 1)))),
        Stagger(0.3, Say("a"), Hum(time: 0.5), Say("b")),
        Select(On(WaitSignal("never")), On(Wait(0.5), Hum(time: 0.5))),
        While(Below(4), If(Below(3), Hum(time: 0.4), Else(Hum(time: 0.4, tune: "else"))), Count),
        Repeat(2, Hum(time: 0.4), Finally(Log("repeated"))),
        Retry(2, 0.5, Hum(time: 0.3), Fail("no"), OnFail(Hum(time: 0.6, tune: "fallback"))),
        Timeout(0.7, Guard(Yes, Wait(9)), OnFail(Step("late", Hum(time: 0.5)))),
        OmitOnSkip(StopsSkip(Speed(0.5, Hum(time: 0.3))), OnSkip(Say("skipped"))),
        Para(Exclusive("x", Wait(9)), Exclusive("x", Hum(time: 0.5)), Seq(Wait(0.5), TakeOver("x", Wait(0.5)))),
        Seq(Wait(9), Meanwhile(Forever(Hum(time: 0.4))), Interrupt(Wait(1), Hum(time: 0.5, tune: "ambush"))),
        Finally(Log("end")),
    ]"#;
    load(&[("main.ron", main), ("bow.ron", r#"[Step("bow", Wait(0.6), お辞儀)]"#)]).unwrap()
}

fn scripts() -> impl Iterator<Item = Script> {
    let random = (0..150).map(|seed| parse(&format!("[{}]", step(&mut Rng::with_seed(seed), 3).ron)));
    [everything()].into_iter().chain(random)
}

fn catalog(script: &Script) -> (Catalog<Game>, Run) {
    let script = script.clone();
    let recipe = Recipe::new("scene", move |(): &()| script.act(&Stage).unwrap());
    let mut catalog = Catalog::new();
    Signal::register(&mut catalog).task(&recipe);
    (catalog, Run::of(recipe.start(())))
}

/// The same game in a new scheduler, by way of a file.
fn reopen(run: &mut Run, saved_with: &Catalog<Game>, loaded_with: &Catalog<Game>) -> Result<Run, LoadError> {
    let file = serde_json::to_string(&run.scheduler.save(saved_with).unwrap()).unwrap();
    let mut scheduler = Scheduler::new();
    scheduler.load(&serde_json::from_str(&file).unwrap(), loaded_with)?;
    Ok(Run { scheduler, game: run.game.clone(), task: run.task })
}

/// Plays each script with `disturb` between every two ticks, and expects the run that has none.
fn assert_undisturbed_by(disturb: impl Fn(&mut Run, &Script, &Catalog<Game>)) {
    for (number, script) in scripts().enumerate() {
        let ((catalog, mut run), (_, mut plain)) = (catalog(&script), catalog(&script));
        while !plain.scheduler.is_empty() {
            disturb(&mut run, &script, &catalog);
            assert_eq!(run.ticks(1).game, plain.ticks(1).game, "script {number}");
        }
        assert!(run.scheduler.is_empty());
    }
}

#[test]
fn a_script_can_be_saved_and_loaded_at_every_tick() {
    let story = Run::new(&everything()).finish();
    assert!(story.contains(" ambush@") && story.ends_with(" end"), "{story}");
    let refusals = Signal::register(&mut Catalog::new()).check(everything().act(&Stage).unwrap());
    assert!(refusals.is_empty(), "{refusals:?}");
    assert_undisturbed_by(|run, _, catalog| *run = reopen(run, catalog, catalog).unwrap());
}

#[test]
fn a_script_can_be_rolled_back_at_every_tick() {
    assert_undisturbed_by(|run, _, _| {
        let (snapshot, game) = (run.scheduler.snapshot().unwrap(), run.game.clone());
        run.ticks(8).scheduler.restore(&snapshot);
        run.game = game;
    });
}

#[test]
fn a_script_can_be_replaced_with_itself_at_every_tick() {
    assert_undisturbed_by(|run, script, catalog| {
        let act = script.act(&Stage).unwrap();
        if run.scheduler.now().is_zero() {
            *run = Run::new(script);
        }
        assert!(run.scheduler.replace(run.task, act, catalog, &mut run.game).unwrap().is_empty());
    });
}

#[test]
fn a_signal_that_is_not_delivered_yet_is_saved() {
    let (catalog, mut run) = catalog(&parse(r#"[WaitSignal("go"), Say("went")]"#));
    run.ticks(2).scheduler.post(Signal::new("go"));
    assert_eq!(reopen(&mut run, &catalog, &catalog).unwrap().finish(), "went@0.5");
}

#[test]
fn a_verb_that_cannot_be_saved_is_named() {
    let (catalog, mut run) = catalog(&parse(r#"[Step("idle", Fidget(9))]"#));
    let error = run.ticks(1).scheduler.save(&catalog).map(drop).unwrap_err();
    assert_eq!(error.path(), ["test.ron", "idle"]);
}

#[test]
fn an_old_save_goes_on_by_name_or_from_a_checkpoint() {
    let (old, mut run) = catalog(&parse(r#"[Say("a"), Checkpoint("gate", Say("b"), Step("talk", Hum(time: 2)))]"#));
    run.ticks(4);

    let moved = r#"[Say("new"), Say("a"), Checkpoint("gate", Count, Say("b"), Step("talk", Hum(time: 3)), Say("c"))]"#;
    assert_eq!(reopen(&mut run, &old, &catalog(&parse(moved)).0).unwrap().finish(), "a@0 b@0 hum@3 c@3");

    let (new, _) = catalog(&parse(r#"[Say("a"), Checkpoint("gate", Say("b"), Step("chat", Hum(time: 2)))]"#));
    assert!(matches!(reopen(&mut run, &old, &new), Err(LoadError::Misplaced(_))));
    let save = run.scheduler.save(&old).unwrap();
    run.scheduler.load_or_restart(&save, &new).unwrap();
    assert_eq!(run.finish(), "a@0 b@0 b@1 hum@3");
}

#[test]
fn the_deepest_script_can_be_saved() {
    let levels = cuetree_script::limits::NESTING as usize;
    let open: String = (0..levels).map(|level| format!("Checkpoint(\"{level}\",")).collect();
    let (catalog, mut run) = catalog(&parse(&format!("[{open} Hum(time: 1) {}]", ")".repeat(levels))));
    assert_eq!(reopen(run.ticks(1), &catalog, &catalog).unwrap().finish(), "hum@1");
}
