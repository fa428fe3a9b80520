use std::cell::Cell;

use cuetree::prelude::*;
use cuetree::testing::{Failure, Rehearsal};

use crate::{Game, Key, SECOND, assert_says, lock, note, scene, walk};

fn of<A: Act<Game>>(script: impl Fn() -> A + 'static) -> Rehearsal<'static, Game> {
    Rehearsal::new(move |_| (Game::default(), script()))
}

#[test]
fn a_sound_scene_passes_every_check() -> Result<(), Failure> {
    let rehearsal = of(scene);
    assert_eq!(rehearsal.run()?, Game { x: 40.0, input_locked: false, log: vec!["key"] });
    rehearsal.check_frame_rates([0.1, 7.0, 59.94, 1000.0], Game::clone)?;
    assert_eq!(rehearsal.check_skips(Game::clone)?, 50);
    assert_eq!(rehearsal.check_cancels(|game| !game.input_locked)?, 50);
    Ok(())
}

#[test]
fn a_script_that_does_not_end_fails_with_its_tree() {
    let failure = of(|| seq((walk(), wait_event::<Key>().named("door")))).run().unwrap_err();
    assert_says(&failure, &["nothing is left that could move it on", "door: running", "message `Key`", file!()]);
    assert!(failure.tree().unwrap().tasks[0].step("door").is_some());

    let endless = of(|| until(|game: &Game| game.x > 0.0).named("gate")).time_limit(3 * SECOND);
    assert_says(&endless.run().unwrap_err(), &["has not ended after 3s", "gate: running for 3s\n    is busy"]);
}

#[test]
fn a_failure_or_a_panic_in_any_task_fails_the_run() {
    let failing = of(|| {
        seq((call_cx(|_: &mut Game, cx| _ = cx.spawn(try_call(|_: &mut Game| Err("no")).named("child"))), walk()))
    });
    assert_says(&failing.run().unwrap_err(), &["a task failed: child: no"]);
    assert_says(&of(|| call(|_: &mut Game| panic!("planted"))).run().unwrap_err(), &["an act panicked: planted"]);
}

#[test]
fn a_step_for_each_frame_is_caught_by_frame_rates() {
    let by_frames = |game: &mut Game, _: &mut Cx<Game>| {
        game.x += 1.0;
        Step::Continue
    };
    let failure = of(move || race((by_frames, wait(SECOND)))).check_frame_rates([60, 30], Game::clone).unwrap_err();
    assert_says(&failure, &["at 30 frames a second", ">     x: 60.0,", ">     x: 30.0,"]);
}

#[test]
fn tasks_beside_the_script_are_seen_at_the_instant_that_it_ends() {
    let rehearsal = Rehearsal::new(|stage| {
        stage.scheduler().spawn(forever(seq((wait(SECOND / 10), note("drip")))));
        (Game::default(), scene())
    });
    rehearsal.check_frame_rates([0.2, 3.0], Game::clone).unwrap();
}

#[test]
fn an_effect_inside_what_a_skip_leaves_out_is_caught() {
    let planted = of(|| seq((walk(), seq((wait(SECOND), note("key"))).omit_on_skip())));
    assert_says(&planted.check_skips(Game::clone).unwrap_err(), &["skipped after tick 0, at 0s", "\"key\""]);

    // This one shows only if the skip comes in the middle.
    let twice = of(|| seq((walk(), seq((note("key"), wait(SECOND).named("jingle"))).on_skip(note("key")))));
    assert_says(&twice.check_skips(Game::clone).unwrap_err(), &["after tick 30, at 500ms", "jingle: running"]);
}

#[test]
fn a_skip_that_gives_up_is_caught() {
    let long = of(|| wait(700 * SECOND)).time_limit(800 * SECOND).frame_rate(0.01);
    assert_says(&long.check_skips(Game::clone).unwrap_err(), &["the skip gave up"]);
}

#[test]
fn an_unlock_that_is_no_cleanup_is_caught_by_cancels() {
    let planted = of(|| seq((wait(SECOND), lock(true), walk(), lock(false))));
    let failure = planted.check_cancels(|game| assert!(!game.input_locked, "input is locked")).unwrap_err();
    assert_says(&failure, &["cancelled after tick 60, at 1s, the check failed: input is locked", "walk: running"]);
    let as_result = planted.check_cancels(|game| if game.input_locked { Err("locked") } else { Ok(()) });
    assert_says(&as_result.unwrap_err(), &["the check failed: locked"]);
    assert_says(&of(|| lock(true)).check_cancels(|game| !game.input_locked).unwrap_err(), &["played to its end"]);
}

#[test]
fn a_set_up_that_differs_from_run_to_run_is_named_as_the_cause() {
    let runs = Cell::new(0.0);
    let rehearsal = Rehearsal::new(|_| (Game { x: runs.replace(runs.get() + 1.0), ..Game::default() }, wait(SECOND)));
    assert_says(&rehearsal.check_skips(Game::clone).unwrap_err(), &["played twice in just the same way"]);
    assert_says(&of(scene).check_skips(|_| f32::NAN).unwrap_err(), &["NaN"]);
}

#[test]
fn the_player_answers_only_when_the_script_needs_it() {
    for has_patrols in [false, true] {
        let rehearsal = Rehearsal::new(|stage| {
            stage.input("back", 'b');
            stage.input("key", Key);
            has_patrols.then(|| stage.scheduler().spawn(forever(wait(SECOND))));
            let map = stage.resource("map", ());
            let intro = seq((walk(), wait_for(map), load("song", |_| Ok::<_, String>(()))));
            let line = || seq((wait_event::<Key>().stops_skip(), note("read")));
            (Game::default(), seq((intro.interrupt(wait_event::<char>(), note("back")), line(), line())))
        });
        let rehearsal = rehearsal.frame_rate(4);
        assert_eq!(rehearsal.run().unwrap().log, ["read", "read"]);
        rehearsal.check_skips(Game::clone).unwrap();
    }
}

#[test]
fn the_rest_of_the_game_can_play_along() {
    let rehearsal = of(|| seq((lock(true), wait_event::<Key>(), lock(false))));
    let player = |game: &mut Game, scheduler: &mut Scheduler<Game>| {
        game.input_locked.then(|| scheduler.post_input(Key));
    };
    assert!(!rehearsal.each_tick(player).run().unwrap().input_locked);
}

#[test]
fn a_run_waits_for_a_real_thread_but_not_for_ever() {
    for is_busy in [false, true] {
        let rehearsal = Rehearsal::new(|_| {
            let (map, resolver) = ResourceHandle::pending("map");
            std::thread::spawn(move || {
                std::thread::sleep(SECOND / 20);
                resolver.resolve(());
            });
            (Game::default(), wait_for(map).with_background(until(move |_: &Game| !is_busy)))
        });
        rehearsal.time_limit(SECOND).patience(60 * SECOND).run().unwrap();
    }
    let (never, _resolver) = ResourceHandle::<()>::pending("never");
    let failure = of(move || wait_for(never.clone())).patience(Duration::ZERO).run().unwrap_err();
    assert_says(&failure, &["waits for resource `never`"]);
}

#[test]
#[should_panic(expected = "a frame rate must be from 0.001 to 1,000,000, but is 0")]
fn a_rate_of_zero_is_refused() {
    let _ = of(scene).check_frame_rates([0], Game::clone);
}
