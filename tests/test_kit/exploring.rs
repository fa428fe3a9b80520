use std::cell::RefCell;
use std::collections::BTreeSet;

use cuetree::prelude::*;
use cuetree::testing::{Bounds, Ending, Rehearsal, Supplier};

use crate::{Game, Key, SECOND, assert_says, lock, note, walk};

fn file(name: &'static str) -> impl Act<Game> {
    load(name, |_| Ok::<_, String>(())).store(move |game: &mut Game, ()| game.log.push(name))
}

/// The schedule that fails, which must fail in the same way when it is replayed.
#[track_caller]
fn culprit(rehearsal: &Rehearsal<Game>, check: impl Fn(&Ending<Game>) -> bool) -> String {
    let failure = rehearsal.explore(&check).unwrap_err();
    let schedule = failure.schedule().unwrap();
    assert_says(&failure, &[&format!(".replay({schedule:?}, check)")]);
    let again = rehearsal.replay(schedule, &check).unwrap_err().to_string();
    assert!(failure.to_string().ends_with(&again), "{failure}\n{again}");
    schedule.to_owned()
}

#[test]
fn every_order_of_arrivals_and_failures_is_tried() {
    let step = |name| file(name).or_else(move |_| seq((note("no"), note(name))));
    let rehearsal = Rehearsal::new(|_| (Game::default(), para(["a", "b", "c"].map(step))));
    let stories = RefCell::new(BTreeSet::new());
    let done = rehearsal.explore(|end| _ = stories.borrow_mut().insert(end.world.log.clone())).unwrap();
    // Three things in any order, each with two outcomes.
    assert_eq!(stories.borrow().len(), 6 * 8);
    // Each move after the first can also come in the frame of the one before.
    assert_eq!(done.in_order, 1 + 6 + 6 * 4 * 2 + 6 * 4 * 2 * 4);
    assert_eq!(
        done.to_string(),
        "exhaustive: all 247 schedules with at most 2 pauses, and 3 failures of each resource"
    );
}

#[test]
fn a_missing_dependency_is_caught() {
    let level = |waits_for_map: bool| {
        Rehearsal::new(move |_| {
            let place = try_call(|game: &mut Game| game.log.contains(&"map").then_some(()).ok_or("no map yet"));
            let mut graph = Graph::new();
            graph.add("map", file("map"));
            graph.add("hero", file("hero"));
            graph.add("place", place).after(["hero"]).after(waits_for_map.then_some("map"));
            (Game::default(), graph.build().unwrap())
        })
    };
    level(false).run().unwrap();
    assert_eq!(culprit(&level(false), |_| true), "arrive hero");
    assert_says(&level(false).explore(|_| ()).unwrap_err(), &["no shorter one fails", "place: no map yet"]);
    assert!(level(true).explore(|end| end.errors.len() == end.failed.len().min(1)).unwrap().is_exhaustive);
}

#[test]
fn a_failure_that_leaves_input_locked_is_caught_even_behind_retries() {
    let rehearsal =
        Rehearsal::new(|_| (Game::default(), seq((walk(), lock(true), retry(3, SECOND, file("map")), lock(false)))));
    assert_eq!(culprit(&rehearsal, |end| !end.world.input_locked), "fail map; fail map; fail map");
}

#[test]
fn a_message_that_comes_too_early_is_caught() {
    let rehearsal = Rehearsal::new(|stage| {
        stage.message("ready", Key);
        (Game::default(), seq((file("map"), wait_event::<Key>().named("handshake"))))
    });
    rehearsal.run().unwrap();
    assert_eq!(culprit(&rehearsal, |_| true), "start + send ready");
    assert_says(&rehearsal.explore(|_| ()).unwrap_err(), &["has not ended", "handshake: running"]);
}

#[test]
fn an_input_that_comes_too_early_is_given_again() {
    let rehearsal = Rehearsal::new(|stage| {
        stage.input("key", Key);
        (Game::default(), seq((file("map"), wait_event::<Key>())))
    });
    assert!(rehearsal.explore(|end| !end.failed.is_empty() || end.sent == ["key"]).unwrap().is_exhaustive);
}

#[test]
fn a_bug_that_needs_two_things_in_one_frame_is_caught() {
    let rehearsal = Rehearsal::new(|stage| {
        stage.input("back", Key);
        let enter = seq((file("map"), lock(true), wait_ticks(1), lock(false)));
        (Game::default(), enter.interrupt(wait_event::<Key>(), note("menu")))
    });
    assert_eq!(culprit(&rehearsal, |end| !end.world.input_locked), "arrive map + send back");
}

#[test]
fn a_slow_load_is_caught_behind_a_spinner() {
    let rehearsal = Rehearsal::new(|_| {
        let map = file("map").timeout(30 * SECOND).with_background(forever(wait(SECOND / 10)));
        (Game::default(), seq((lock(true), map, lock(false))))
    });
    let check = |end: &Ending<Game>| !end.world.input_locked || !end.failed.is_empty();
    assert_eq!(culprit(&rehearsal, check), "pause until a change");
}

#[test]
fn back_in_a_late_phase_is_caught() {
    let rehearsal = Rehearsal::new(|stage| {
        stage.input("back", Key);
        let fade_out = seq((lock(true), walk(), lock(false)));
        let level = seq((wait(SECOND), wait(SECOND), walk(), file("map"), wait(SECOND), fade_out));
        (Game::default(), level.interrupt(wait_event::<Key>(), note("menu")))
    });
    let schedule = culprit(&rehearsal, |end| !end.world.input_locked);
    assert_eq!(schedule, "pause until a change; arrive map; pause until a timer; send back");
}

#[test]
fn beyond_the_bound_it_goes_on_at_random_and_says_so() {
    const NAMES: [&str; 9] = ["a", "b", "c", "d", "e", "f", "g", "h", "i"];
    let bounds = Bounds { exhaustive: 100, seeded: 300, ..Bounds::default() };
    let rehearsal = Rehearsal::new(|_| (Game::default(), para(NAMES.map(file)))).bounds(bounds);
    let done = rehearsal.explore(|_| ()).unwrap();
    assert_says(&done, &["not exhaustive: the 100 shortest schedules (all up to length 1)", "then 300 random"]);

    let is_sound = |end: &Ending<Game>| {
        let late: Vec<_> = end.world.log.iter().filter(|name| NAMES[5..].contains(name)).collect();
        late != [&"i", &"h", &"g", &"f"]
    };
    assert_eq!(culprit(&rehearsal, is_sound), "arrive i; arrive h; arrive g");
    assert_says(&rehearsal.explore(is_sound).unwrap_err(), &["found at random from seed 0"]);
}

#[test]
fn a_bug_behind_more_pauses_than_the_bound_is_caught_at_random() {
    let scene = |unlocks: bool| {
        Rehearsal::new(move |stage| {
            stage.input("back", Key);
            let lines = repeat(8, wait(2 * SECOND));
            let scene = seq((lines, lock(true), wait(SECOND / 2), lock(false), wait(SECOND)));
            (Game::default(), scene.interrupt(wait_event::<Key>(), if_else(move |_| unlocks, lock(false), nothing())))
        })
    };
    let check = |end: &Ending<Game>| !end.world.input_locked;
    assert!(culprit(&scene(false), check).ends_with("send back"));
    let done = scene(true).explore(check).unwrap();
    assert!(done.is_exhaustive);
    assert_says(&done, &["at most 2 pauses", "then 1000 random ones from seed 0, with at most 16 pauses"]);
}

#[test]
fn a_pause_reaches_a_timeout_that_is_far_off_or_slowed() {
    for (seconds, speed) in [(400, Speed::NORMAL), (30, Speed::ratio(1, 4))] {
        let rehearsal = Rehearsal::new(|_| {
            (Game::default(), seq((lock(true), file("map").timeout(seconds * SECOND).at_speed(speed), lock(false))))
        });
        assert_eq!(culprit(&rehearsal, |end| !end.world.input_locked || !end.failed.is_empty()), "pause until a timer");
    }
}

#[test]
fn pauses_do_not_use_up_the_time_limit() {
    let level = || seq((file("map").with_background(forever(wait(SECOND))), wait(3 * SECOND), note("in")));
    let rehearsal = Rehearsal::new(|_| (Game::default(), level())).time_limit(4 * SECOND);
    rehearsal.explore(|end| !end.failed.is_empty() || end.world.log == ["map", "in"]).unwrap();
}

#[test]
fn a_script_that_loads_for_ever_ends_a_random_schedule() {
    let endless = || forever(file("c").or_else(|_| nothing()));
    let level = || file("a").or_else(move |_| file("b").or_else(move |_| endless()));
    let bounds = Bounds { exhaustive: 1, ..Bounds::default() };
    let rehearsal = Rehearsal::new(|_| (Game::default(), level())).bounds(bounds).time_limit(SECOND);
    assert_eq!(rehearsal.explore(|_| ()).unwrap_err().schedule(), Some("fail a; fail b"));
}

#[test]
fn an_answer_comes_before_its_timeout_and_before_back() {
    #[derive(Clone)]
    struct Answer;

    for (rate, has_patrol) in [(60, false), (60, true), (4, true), (1, true)] {
        let rehearsal = Rehearsal::new(|stage| {
            stage.input("back", Key);
            stage.message("answer", Answer);
            has_patrol.then(|| stage.scheduler().spawn(forever(wait(7 * SECOND))));
            let login = seq((wait_event::<Answer>().timeout(5 * SECOND), note("in")));
            (Game::default(), login.interrupt(wait_event::<Key>(), note("menu")))
        });
        let rehearsal = rehearsal.frame_rate(rate);
        assert_eq!(rehearsal.run().unwrap().log, ["in"]);
        assert_eq!(rehearsal.replay("", |_| ()).unwrap().log, ["in"]);
        assert_eq!(culprit(&rehearsal, |end| end.errors.is_empty()), "pause until a timer");
    }
}

#[test]
fn resources_that_the_world_asks_for_are_explored() {
    let rehearsal = Rehearsal::new(|stage| {
        let ask = with(|server: &mut Supplier| server.resource("map", 7), |map| wait_for(map.clone()));
        (stage.supplier(), seq((wait(SECOND), retry(2, SECOND, ask))))
    });
    assert_eq!(rehearsal.explore(|end| end.errors.is_empty()).unwrap_err().schedule(), Some("fail map; fail map"));
}

#[test]
fn any_name_survives_the_trip_through_a_schedule() {
    for name in ["", " a; b + c #2 100%\n\"門\" ", "start", "C:\\assets\\map.txt"] {
        let rehearsal = Rehearsal::new(|_| {
            (Game::default(), para((seq((file(name), note("first"))), seq((file(name), note("second"))))))
        });
        let schedule = culprit(&rehearsal, |end| end.world.log.get(1) != Some(&"second"));
        assert!(schedule.starts_with("arrive") && schedule.ends_with(" #2") && !schedule.contains('\n'), "{schedule}");
    }
}

#[test]
fn a_schedule_that_does_not_fit_is_refused() {
    let rehearsal = Rehearsal::new(|_| (Game::default(), file("map")));
    assert_eq!(rehearsal.replay(" arrive map ;\r\n", |_| ()).unwrap().log, ["map"]);
    for (schedule, fault) in [
        ("arrive mop", "does not have the move `arrive mop`"),
        ("arrive map; send back", "does not have the move `send back`"),
        ("arrivemap", "\"arrivemap\" is not a move"),
        ("fail map #0", "is not a move"),
        ("fail %ff", "is not a move"),
        ("fail %門", "is not a move"),
    ] {
        assert_says(&rehearsal.replay(schedule, |_| ()).unwrap_err(), &[fault]);
    }
}
