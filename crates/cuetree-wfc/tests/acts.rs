//! The act keeps to its bucket, reports progress, can be cancelled, and delivers through its resource.

mod common;

use std::sync::mpsc;

use common::{bridged_loops, colours, loops, square_problem};
use cuetree::prelude::*;
use cuetree_wfc::{Cancelled, Map, Problem, SolveError, Solver, Square, TileSet, Wrap, generate};

type Level = ResourceHandle<Map<Square>>;

fn hard() -> Problem<Square> {
    square_problem(&bridged_loops(), 32, Wrap::ALL)
}

/// The act in a bucket, and on a worker.
fn both_ways(problem: &Problem<Square>) -> [(BoxAct<()>, Level); 2] {
    let [(sliced, first), (threaded, second)] = [(); 2].map(|()| generate("level", problem, 4));
    [(sliced.in_bucket(&Bucket::count("loading", 4)).boxed(), first), (threaded.on_worker().boxed(), second)]
}

/// Ticks until the act ends. Returns its progress before each tick.
fn play<W: 'static>(act: impl Act<W>, world: &mut W) -> Result<Vec<f32>, TickError> {
    let (mut scheduler, mut readings) = (Scheduler::new(), Vec::new());
    let task = scheduler.spawn(act);
    while let Some(reading) = scheduler.progress(task) {
        readings.push(reading);
        scheduler.tick(world, Duration::ZERO)?;
        std::thread::yield_now();
    }
    Ok(readings)
}

#[test]
fn it_delivers_the_seeds_map_with_progress_that_never_falls() {
    for (act, level) in both_ways(&hard()) {
        let readings = play(act, &mut ()).unwrap();
        assert!(readings.is_sorted() && readings[0] == 0.0);
        assert_eq!(level.get().unwrap().tiles(), hard().solve(4).unwrap().tiles());
    }
}

#[test]
fn each_turn_does_only_its_share_of_steps_from_the_very_first() {
    let (act, _level) = generate("level", &hard(), 4);
    let act = act.watch(|steps: &mut Vec<u64>, solver: &Solver<Square>| steps.push(solver.effort().steps));
    let mut steps = Vec::new();
    let readings = play(act.in_bucket(&Bucket::count("loading", 3)), &mut steps).unwrap();
    let (last, turns) = steps.split_last().unwrap();
    assert!(turns.iter().zip(0..).all(|(&steps, turn)| steps == turn * 3 * 128), "{steps:?}");
    assert_eq!(*last, hard().solve(4).unwrap().effort().steps);
    assert!(readings.len() == steps.len() && readings[readings.len() - 1] > 0.9);
}

#[test]
fn making_the_act_allocates_nothing_for_its_cells() {
    let tiles = loops();
    let used = allocation_counter::measure(|| drop(generate("level", &square_problem(&tiles, 512, Wrap::NONE), 0)));
    assert!(used.bytes_total < 2000, "{used:?}");
}

#[test]
fn two_maps_in_one_bucket_advance_together() {
    let (bucket, mut scheduler) = (Bucket::count("loading", 8), Scheduler::new());
    let tasks = [1, 2].map(|seed| scheduler.spawn(generate("level", &hard(), seed).0.in_bucket(&bucket)));
    scheduler.tick(&mut (), Duration::ZERO).unwrap();
    let [first, second] = tasks.map(|task| scheduler.progress(task).unwrap());
    assert!(first > 0.0 && first == second, "{first} {second}");
}

#[test]
fn an_impossible_problem_fails_the_act_and_the_resource() {
    for (act, level) in both_ways(&square_problem(&colours(2), 5, Wrap::ALL)) {
        let failure = play(act, &mut ()).unwrap_err();
        for error in [&failure.errors()[0], level.error().unwrap()] {
            assert!(matches!(error.downcast_ref(), Some(SolveError::Impossible { .. })), "{error}");
        }
        assert!(level.error().unwrap().to_string().starts_with("resource `level` failed: no map obeys"));
    }
}

#[test]
fn cancelling_fails_the_resource_and_frees_the_solver() {
    let (act, level) = generate("level", &square_problem(&loops(), 512, Wrap::NONE), 0);
    let mut scheduler = Scheduler::new();
    let task = scheduler.spawn(act.in_bucket(&Bucket::count("loading", 1)));
    scheduler.tick(&mut (), Duration::ZERO).unwrap();
    let change = allocation_counter::measure(|| scheduler.cancel(task, &mut ()));
    assert!(change.bytes_current < -512 * 512 * 70, "{change:?}");
    assert_eq!(level.error().unwrap().downcast_ref(), Some(&Cancelled));
}

#[test]
fn a_worker_reports_progress_and_stops_when_cancelled() {
    // The worker can ask the rule only as fast as this thread listens, and drops the sender when it stops.
    let (asked, questions) = mpsc::sync_channel(0);
    let tiles = TileSet::from_rule(["only"], move |_, _| asked.send(()).is_ok()).unwrap();
    let (act, level) = generate("level", &square_problem(&tiles, 100, Wrap::NONE), 0);
    drop(tiles);
    let mut scheduler = Scheduler::new();
    let task = scheduler.spawn(act.on_worker());
    scheduler.tick(&mut (), Duration::ZERO).unwrap();
    questions.recv().unwrap();
    assert!(scheduler.progress(task).unwrap() > 0.0);

    scheduler.cancel(task, &mut ());
    assert_eq!(level.error().unwrap().downcast_ref(), Some(&Cancelled));
    assert!(questions.iter().count() < 1000, "the whole map takes nearly 50,000");
}

#[test]
fn a_panic_on_the_worker_fails_the_resource() {
    let tiles = TileSet::from_rule(["only"], |_, _| panic!("a broken rule")).unwrap();
    let (act, level) = generate("level", &square_problem(&tiles, 2, Wrap::NONE), 0);
    play(act.on_worker(), &mut ()).unwrap_err();
    assert!(level.error().unwrap().to_string().contains("a broken rule"));
}

#[test]
fn a_skip_finishes_the_map_at_once() {
    let [(act, level), _] = both_ways(&hard());
    let mut scheduler = Scheduler::new();
    let task = scheduler.spawn(act);
    scheduler.tick(&mut (), Duration::ZERO).unwrap();
    let _ = scheduler.skip(task, &mut ()).unwrap();
    assert_eq!(level.get().unwrap().tiles(), hard().solve(4).unwrap().tiles());
}

#[test]
fn copies_all_run_and_share_the_resource() {
    for (act, level) in both_ways(&hard()) {
        play(repeat(2, act), &mut ()).unwrap();
        assert_eq!(level.state(), ResourceState::Ready);
    }
}

#[test]
fn an_act_that_is_never_reached_counts_as_cancelled() {
    for (act, level) in both_ways(&hard()) {
        let mut scheduler = Scheduler::new();
        let task = scheduler.spawn(seq((wait_ticks(5), act)));
        scheduler.tick(&mut (), Duration::ZERO).unwrap();
        scheduler.cancel(task, &mut ());
        assert_eq!(level.error().unwrap().downcast_ref(), Some(&Cancelled));
    }
}

#[test]
fn a_copy_has_progress_of_its_own() {
    for (act, _level) in both_ways(&hard()) {
        play(act.clone(), &mut ()).unwrap();
        assert_eq!(play(act, &mut ()).unwrap()[0], 0.0);
    }
}
