//! Snapshots. `reference/round_trips.rs` has the random programs.

use cuetree::prelude::*;
use cuetree::{Slot, Snapshot};

const SECOND: Duration = Duration::from_secs(1);

fn add(amount: u32) -> impl Act<u32> {
    call(move |sum: &mut u32| *sum += amount)
}

fn refusal(act: impl Act<u32>, ticks: u32) -> cuetree::SaveError {
    let mut scheduler = Scheduler::new();
    scheduler.spawn(wait(9 * SECOND));
    let id = scheduler.spawn(act);
    (0..ticks).for_each(|_| scheduler.tick(&mut 0, SECOND).unwrap());
    let refusal = scheduler.snapshot().unwrap_err();
    assert_eq!(refusal.task(), Some(id));
    refusal
}

#[test]
fn a_replay_has_the_same_ids_and_a_restore_has_no_effect() {
    let (mut scheduler, mut sum) = (Scheduler::new(), 0);
    scheduler.spawn(seq((wait(2 * SECOND), add(1))).finally(|sum, _| *sum += 10));
    scheduler.tick(&mut sum, SECOND).unwrap();
    let snapshot = scheduler.snapshot().unwrap();
    let runs = [(); 3].map(|()| {
        let id = scheduler.spawn(wait(9 * SECOND).finally(|sum, _| *sum += 100));
        scheduler.tick(&mut sum, SECOND).unwrap();
        scheduler.restore(&snapshot);
        (id, scheduler.now(), scheduler.len(), std::mem::take(&mut sum))
    });
    assert_eq!(runs, [(runs[0].0, SECOND, 1, 11); 3]);
}

#[test]
fn readers_go_back_and_a_later_one_starts_at_what_is_undelivered() {
    let mut scheduler = Scheduler::<()>::new();
    let (behind, ahead) = (scheduler.reader::<u8>(), scheduler.reader::<u8>());
    scheduler.post(1_u8);
    scheduler.tick(&mut (), SECOND).unwrap();
    scheduler.post(2_u8);
    assert_eq!(scheduler.read(&ahead), [1, 2]);
    let snapshot = scheduler.snapshot().unwrap();

    scheduler.post_all([3_u8, 4]);
    scheduler.post('x');
    let (later, of_new_type) = (scheduler.reader::<u8>(), scheduler.reader::<char>());
    [&behind, &ahead, &later].into_iter().for_each(|reader| _ = scheduler.read(reader));
    scheduler.tick(&mut (), SECOND).unwrap();
    scheduler.restore(&snapshot);
    assert_eq!([&behind, &ahead, &later].map(|reader| scheduler.read(reader).to_vec()), [&[1, 2][..], &[], &[2]]);
    assert_eq!(scheduler.read(&of_new_type), []);
}

#[test]
fn what_senders_have_sent_is_not_rolled_back_and_remotes_go_on_working() {
    let (mut scheduler, mut sum) = (Scheduler::new(), 0);
    let (sender, remote) = (scheduler.sender::<u32>(), scheduler.remote());
    scheduler.spawn(each_event(|sum: &mut u32, amount: &u32| *sum += amount));
    remote.post(1_u32);
    let snapshot = scheduler.snapshot().unwrap();
    remote.post(10_u32);
    remote.spawn(add(10));
    sender.send(100).unwrap();
    scheduler.restore(&snapshot);
    remote.post(1000_u32);
    scheduler.tick(&mut sum, SECOND).unwrap();
    assert_eq!(sum, 1101);
}

#[test]
fn a_pending_resource_is_named_with_its_step() {
    let (map, _resolver) = ResourceHandle::<()>::pending("map");
    let waiting = map.clone();
    let by_closure = move |_: &mut u32, cx: &mut Cx<u32>| cx.suspend_on(&waiting);
    let (_hold, held) = std::sync::mpsc::channel::<()>();
    let held = std::sync::Arc::new(std::sync::Mutex::new(held));
    let loading = load("map", move |_| held.lock().unwrap().recv());
    for (act, ticks) in
        [(wait_for(map.clone()).boxed(), 0), (wait_for(map).boxed(), 1), (by_closure.boxed(), 1), (loading.boxed(), 1)]
    {
        let refusal = refusal(seq((add(1), act.named("fetch"))).named("level"), ticks);
        assert_eq!((refusal.resource(), refusal.path().join("/")), (Some("map"), "level/fetch".to_owned()));
    }
}

#[test]
fn what_cannot_be_copied_is_refused_with_its_path_and_the_fix() {
    let owned = Pipeline::<u32>::builder().build().unwrap().into_act();
    let acts = [
        (unique(call(|_: &mut u32| {})).boxed(), "make it `Clone`"),
        (future(std::future::pending::<()>()).boxed(), "write it as acts"),
        (owned.boxed(), "use `run_pipeline`"),
    ];
    for (act, fix) in acts {
        let refusal = refusal(seq((wait(5 * SECOND), para((add(1), act)).named("later"))), 1).to_string();
        assert!(refusal.starts_with("task 1 at later > step 2: ") && refusal.contains(fix), "{refusal}");
    }
    let mut chart = Chart::<u32, &str>::new();
    chart.state("talking").run(script(async |host: &Host<u32>| host.run(wait(9 * SECOND)).await));
    assert_eq!(refusal(chart.build().unwrap().start(()), 1).path().len(), 1);
}

#[test]
fn a_combinator_that_cannot_be_visited_hides_nothing() {
    #[derive(Clone)]
    struct Opaque<A>(Slot<A>);
    impl<A: Act<u32>> Act<u32> for Opaque<A> {
        fn run(&mut self, sum: &mut u32, cx: &mut Cx<u32>) -> Step {
            self.0.run(sum, cx)
        }
    }
    let act = Opaque(Slot::new(unique(|_: &mut u32, _: &mut Cx<u32>| Step::Continue)));
    assert_eq!(refusal(act.named("outer"), 1).path(), ["outer"]);
}

#[test]
fn nor_does_a_closure() {
    let (built, spawned) = (unique(call(|_: &mut u32| {})), unique(call(|_: &mut u32| {})));
    assert_eq!(refusal(with(|_| (), move |()| built).named("builder"), 0).path(), ["builder"]);
    let mut scheduler = Scheduler::new();
    scheduler.spawn(wait(SECOND).finally_cx(move |_, _, cx| _ = cx.spawn(spawned)));
    assert!(scheduler.snapshot().unwrap_err().to_string().starts_with("a `unique` act cannot be copied"));
}

#[test]
fn what_has_ended_stands_in_no_way() {
    let ((never, _resolver), mut sum) = (ResourceHandle::<()>::pending("never"), 0);
    let mut scheduler = Scheduler::new();
    scheduler.spawn(seq((
        race((wait_for(never), wait(SECOND))),
        unique(call(|_: &mut u32| {})),
        wait(2 * SECOND),
        add(1),
    )));
    scheduler.tick(&mut sum, 2 * SECOND).unwrap();
    let snapshot = scheduler.snapshot().unwrap();
    scheduler.restore(&snapshot);
    scheduler.tick(&mut sum, SECOND).unwrap();
    assert_eq!(sum, 1);
}

#[test]
fn waits_on_resources_that_were_rolled_back_leave_nothing_behind() {
    let (mut scheduler, mut sum) = (Scheduler::new(), 0);
    scheduler.spawn(each_event(|sum: &mut u32, _: &ResourceSettled| *sum += 100));
    let snapshot = scheduler.snapshot().unwrap();
    let [(early, settles_before), (late, settles_after)] = ["early", "late"].map(ResourceHandle::pending);
    scheduler.spawn(seq((para((wait_for(early), wait_for(late))), add(10))));
    scheduler.tick(&mut sum, SECOND).unwrap();
    settles_before.resolve(());
    scheduler.restore(&snapshot);
    let again = scheduler.snapshot().unwrap();
    scheduler.restore(&again);
    settles_after.resolve(());
    scheduler.spawn(seq((wait(SECOND), add(1))));
    scheduler.tick(&mut sum, SECOND).unwrap();
    assert_eq!(sum, 1);
}

#[test]
#[should_panic(expected = "belongs to another scheduler")]
fn another_schedulers_snapshot_is_refused() {
    let snapshot = Scheduler::<()>::new().snapshot().unwrap();
    Scheduler::new().restore(&snapshot);
}

#[test]
#[should_panic(expected = "has failed")]
fn a_snapshot_that_failed_cannot_be_restored() {
    let mut scheduler = Scheduler::new();
    let mut snapshot = scheduler.snapshot().unwrap();
    scheduler.spawn(unique(call(|_: &mut u32| {})));
    scheduler.snapshot_into(&mut snapshot).unwrap_err();
    scheduler.restore(&snapshot);
}

#[test]
fn a_warm_rollback_allocates_nothing() {
    let (mut scheduler, mut sum, mut snapshot) = (Scheduler::new(), 0, Snapshot::default());
    for task in 0..300 {
        let round = seq((
            para((wait(SECOND), wait_ticks(2))),
            race((wait_event_if(|n: &u8| *n > 0), wait_ticks(task % 5))),
            add(1),
        ));
        scheduler.spawn(forever(round));
    }
    let mut frames = |count| {
        for _ in 0..count {
            scheduler.post(1_u8);
            scheduler.snapshot_into(&mut snapshot).unwrap();
            scheduler.tick(&mut sum, SECOND / 3).unwrap();
            scheduler.restore(&snapshot);
            scheduler.tick(&mut sum, SECOND / 3).unwrap();
        }
    };
    frames(100);
    assert_eq!(allocation_counter::measure(|| frames(100)).count_total, 0);
}
