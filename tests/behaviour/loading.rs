//! Loaders on worker threads, retries and manifests.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Barrier, mpsc};

use crate::support::*;

fn asset(name: &str, size: u32) -> impl Act<World> + use<> {
    load(name, move |_| Ok::<_, String>(size)).store(|world: &mut World, size| world.count += size)
}

/// A load that fails the first `failures` times that its loader runs.
fn flaky(failures: u32) -> impl Act<World> {
    let runs = Arc::new(AtomicU32::new(0));
    let loader = move |_: &cuetree::Loading| match runs.fetch_add(1, Ordering::Relaxed) + 1 {
        run if run <= failures => Err(format!("run {run}")),
        run => Ok(run),
    };
    load("flaky", loader).then(|&run| note(format!("run{run}")))
}

#[test]
fn a_loader_runs_on_another_thread_and_hands_its_value_over_by_ownership() {
    struct NotClone(std::thread::ThreadId);
    let loader = load("id", |_| Ok::<_, String>(NotClone(std::thread::current().id())));
    let store = |world: &mut World, value: NotClone| world.flag = value.0 != std::thread::current().id();
    let (mut stage, _) = Stage::with(loader.store(store));
    stage.finish_loading().unwrap();
    assert!(stage.world.flag);
}

#[test]
fn loaders_run_side_by_side() {
    let meeting = Arc::new(Barrier::new(3));
    let meets = load("part", move |_| Ok::<_, String>(meeting.wait())).store(|world: &mut World, _| world.count += 1);
    let (mut stage, _) = Stage::with(para(vec![meets; 3]));
    stage.finish_loading().unwrap();
    assert_eq!(stage.world.count, 3);
}

#[test]
fn one_bad_asset_of_three_ends_the_loading_with_its_name() {
    let missing = load("hero.png", |_| Err::<(), _>("not found")).boxed();
    let panicking = load("hero.png", |_| -> Result<(), String> { panic!("corrupt") }).boxed();
    for (bad, cause) in [(missing, "not found"), (panicking, "corrupt")] {
        let (mut stage, _) = Stage::with(seq((para((asset("a", 1), bad, asset("b", 1))), note("next"))));
        stage.scheduler.set_loader_threads(1);
        let error = stage.finish_loading().unwrap_err().to_string();
        assert!(error.contains("hero.png") && error.contains(cause), "{error}");
        assert!(stage.scheduler.is_empty());

        stage.spawn(seq((asset("c", 1), note("usable"))));
        stage.finish_loading().unwrap();
        assert_eq!(stage.log(), "usable@0");
    }
}

#[test]
fn a_sequence_that_failed_starts_clean_the_next_time() {
    let loading = seq((asset("a", 1), flaky(1), asset("b", 10)));
    let (mut stage, _) = Stage::with(loading.clone());
    stage.finish_loading().unwrap_err();
    stage.spawn(loading);
    stage.finish_loading().unwrap();
    assert_eq!((stage.log().as_str(), stage.world.count), ("run2@0", 12));
}

#[test]
fn a_cancelled_loader_is_told_so_or_never_runs() {
    let (report, reports) = mpsc::channel();
    let gate = Arc::new(Barrier::new(2));
    let reporter = |name: &'static str, gate: Option<Arc<Barrier>>| {
        let report = report.clone();
        load(name, move |loading| {
            report.send((name, loading.is_wanted())).unwrap();
            gate.map(|gate| gate.wait());
            report.send((name, loading.is_wanted()))
        })
    };
    let (mut stage, id) = Stage::with(para((reporter("running", Some(gate.clone())), reporter("queued", None))));
    stage.spawn(seq((never(), reporter("unreached", None))));
    stage.scheduler.set_loader_threads(1);
    stage.tick(0);
    assert_eq!(reports.recv(), Ok(("running", true)));
    stage.cancel(id);
    gate.wait();

    let last = stage.spawn(reporter("last", None));
    stage.spin_until(|stage| !stage.scheduler.is_alive(last)).unwrap();
    assert_eq!(reports.try_iter().collect::<Vec<_>>(), [("running", false), ("last", true), ("last", true)]);
}

#[test]
fn dropping_the_scheduler_does_not_wait_for_a_loader_and_tells_it() {
    let (report, reports) = mpsc::channel();
    let (open, gate) = mpsc::channel::<()>();
    let (mut stage, _) = Stage::with(unique(load("slow", move |loading| {
        report.send(loading.is_wanted()).unwrap();
        gate.recv().unwrap();
        report.send(loading.is_wanted())
    })));
    stage.tick(0);
    assert_eq!(reports.recv(), Ok(true));
    drop(stage);
    open.send(()).unwrap();
    assert_eq!(reports.recv(), Ok(false));
}

#[test]
fn retry_loads_afresh_each_time() {
    let (mut stage, _) = Stage::with(retry(3, Duration::ZERO, flaky(2)));
    stage.finish_loading().unwrap();
    assert_eq!(stage.log(), "run3@0");

    stage.spawn(retry(3, Duration::ZERO, flaky(9)));
    assert!(stage.finish_loading().unwrap_err().to_string().ends_with("run 3"));
}

#[test]
fn retry_waits_between_attempts_and_not_after_the_last() {
    let attempt = || seq((idle(1), fail("no"))).watched("try");
    assert_eq!(story(retry(3, ms(10), attempt()).caught()), "try:Failed@1 try:Failed@12 try:Failed@23 [no]@23");
    assert_eq!(story(retry(0, ms(10), attempt()).caught()), "try:Failed@1 [no]@1");
    let third_time = seq((count(), if_else(|world: &World| world.count < 3, fail("no"), note("yes"))));
    assert_eq!(story(retry_forever(ms(10), third_time)), "yes@20");
}

#[test]
fn a_retry_cancelled_in_its_delay_tries_no_more() {
    assert_eq!(
        story(seq((race((retry_forever(ms(10), fail("no").watched("try")), idle(5))), idle(20)))),
        "try:Failed@0"
    );
}

#[test]
fn a_manifest_names_further_assets_without_the_bar_falling() {
    let manifest = load("manifest", |_| Ok::<_, String>(vec!["a", "b", "c", "d"]))
        .then(|names| seq(names.iter().map(|name| asset(name, 10)).collect::<Vec<_>>()));
    let (mut stage, _) = Stage::with(seq((asset("font", 1), manifest)).shown());
    stage.finish_loading().unwrap();
    let bar = &stage.world.bar;
    assert!(bar.is_sorted_by(|a, b| a < b), "{bar:?}");
    assert_eq!((bar[0], bar[bar.len() - 1], stage.world.count), (0.0, 1.0, 41));
    assert!(bar.len() >= 6, "each asset moves the bar: {bar:?}");
}

#[test]
fn a_skip_waits_for_a_load_and_goes_on_by_itself() {
    let (mut stage, id) = Stage::with(seq((idle(1000), asset("map", 1), after(1000, "end"))));
    let skipped = stage.skip(id);
    // A quick worker may be done before the skip looks.
    assert!(matches!(&skipped, Skipped::Waiting { resource: Some(name), .. } if name == "map") || skipped == DONE);
    stage.finish_loading().unwrap();
    assert_eq!((stage.log().as_str(), stage.world.count), ("end@2000", 1));
}

#[test]
fn as_many_loaders_run_at_once_as_there_are_threads() {
    let all_there = Arc::new(Barrier::new(6));
    let meet = load("part", move |_| Ok::<_, String>(all_there.wait().is_leader()));
    let (mut stage, _) = Stage::with(para(vec![meet.then(|&is_last| repeat(is_last.into(), count())); 6]));
    stage.scheduler.set_loader_threads(6);
    stage.finish_loading().unwrap();
    assert_eq!(stage.world.count, 1);
}
