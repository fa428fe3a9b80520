//! Moving a running task into an edited tree.

use cuetree::prelude::*;
use cuetree::save::Catalog;
use cuetree::{Persist, Persisted, Slot};

use crate::{Log, pause, rest, say, secs};

fn tidied(name: &'static str, act: impl Act<Log>) -> BoxAct<Log> {
    act.finally(move |log, outcome| log.push(format!("{name}:{outcome:?}"))).named(name).boxed()
}

/// Replaces after three seconds. Gives where it restarted, what that did, and the rest.
fn replaced(old: impl Act<Log>, new: impl Act<Log>) -> (Vec<Option<String>>, String, String) {
    let (mut scheduler, mut log) = (Scheduler::new(), Log::new());
    let id = scheduler.spawn(old);
    scheduler.spawn(seq((pause(1), say("next").exclusive("stage"))));
    scheduler.tick(&mut Log::new(), secs(3)).unwrap();
    let restarts = scheduler.replace(id, new, &Catalog::new(), &mut log).unwrap();
    (restarts.iter().map(|at| at.restart().map(str::to_owned)).collect(), log.join(" "), rest(&mut scheduler))
}

fn scene(lines: Vec<BoxAct<Log>>) -> impl Act<Log> {
    let talk =
        seq((say("before"), tidied("talk", seq(lines)))).at_speed(Speed::NORMAL).in_bucket(&Bucket::count("work", 9));
    let mut chart = Chart::<Log, &str>::new();
    chart
        .state("on")
        .final_state()
        .run(para((talk, tidied("beside", pause(4)))))
        .on_exit(|log, _| log.push("exit".into()));
    tidied("all", chart.build().unwrap().start(()).exclusive("stage"))
}

#[test]
fn an_edit_that_leaves_the_place_runs_nothing_and_keeps_what_is_held() {
    let (restarts, now, later) = replaced(scene(vec![pause(5), say("old")]), scene(vec![pause(6), say("new")]));
    assert_eq!((restarts, now.as_str()), (vec![], ""));
    assert_eq!(later, "beside:Done new@6 talk:Done exit all:Done next@6");
}

#[test]
fn an_edit_inside_a_named_step_cancels_and_restarts_only_that() {
    let (restarts, now, later) = replaced(scene(vec![pause(5)]), scene(vec![say("new"), pause(5)]));
    assert_eq!((restarts, now.as_str()), (vec![Some("talk".into())], "talk:Cancelled"));
    assert_eq!(later, "new@3 beside:Done talk:Done exit all:Done next@8");
}

#[test]
fn a_step_that_cannot_be_saved_starts_again() {
    let line = String::from("captured");
    let lines = || {
        let line = line.clone();
        vec![say("start"), race((until(move |log: &Log| log.contains(&line)), pause(5))).exclusive("voice").boxed()]
    };
    let (restarts, now, later) = replaced(scene(lines()), scene(lines()));
    assert_eq!((restarts, now.as_str()), (vec![Some("talk".into())], "talk:Cancelled"));
    assert_eq!(later, "start@3 beside:Done talk:Done exit all:Done next@8");
}

#[test]
fn with_nothing_to_go_by_the_whole_task_is_cancelled_and_starts_again() {
    let (restarts, now, later) = replaced(scene(vec![pause(5)]), tidied("other", pause(1)));
    assert_eq!((restarts, now.as_str()), (vec![None], "beside:Cancelled talk:Cancelled exit all:Cancelled"));
    assert_eq!(later, "next@3 other:Done");
}

#[test]
fn the_task_keeps_its_id_its_pause_and_its_joiners() {
    let (mut scheduler, mut log) = (Scheduler::new(), Log::new());
    let id = scheduler.spawn(pause(5));
    scheduler.spawn(seq((join(id), say("joined"))));
    scheduler.tick(&mut log, secs(3)).unwrap();
    scheduler.pause_for(id, secs(10));
    scheduler.replace(id, pause(7), &Catalog::new(), &mut log).unwrap();
    assert_eq!(rest(&mut scheduler), "joined@17");
    assert!(scheduler.replace(id, pause(1), &Catalog::new(), &mut log).unwrap_err().to_string().contains("has ended"));
}

#[test]
fn a_part_that_has_been_cleaned_up_is_not_entered_at_a_checkpoint() {
    let lines = || seq((say("lock"), checkpoint("locked"), say("b"), pause(5)));
    let (restarts, now, later) = replaced(tidied("old", lines()), tidied("new", lines()));
    assert_eq!((restarts, now.as_str()), (vec![None], "old:Cancelled"));
    assert_eq!(later, "lock@3 b@3 new:Done");
}

#[test]
fn an_act_around_a_restart_can_tell_that_its_successor_is_to_clean_up() {
    #[derive(Clone)]
    struct Locked<A>(Slot<A>, bool);

    impl<A: Act<Log>> Act<Log> for Locked<A> {
        fn run(&mut self, log: &mut Log, cx: &mut Cx<Log>) -> Step {
            self.0.run(log, cx)
        }

        fn cancel(&mut self, log: &mut Log, cx: &mut Cx<Log>) {
            self.0.cancel(log, cx);
            log.extend(self.1.then(|| "unlock".into()));
        }

        fn persist(&mut self, place: &mut Persist) -> Persisted {
            place.wrapper("locked")?;
            self.1 &= !place.is_handing_over();
            self.0.persist(place)
        }
    }

    let scene = |lines: Vec<_>| {
        Locked(Slot::new(seq((tidied("talk", seq(lines)),))), true).timeout(secs(6)).or_else(|_| nothing())
    };
    let (_, now, later) = replaced(scene(vec![pause(9)]), scene(vec![say("new"), pause(9)]));
    assert_eq!((now.as_str(), later.as_str()), ("talk:Cancelled", "new@3 talk:Cancelled unlock"));
}

#[test]
fn a_replacement_costs_the_same_however_many_tasks_queue_in_its_bucket() {
    let bytes = |tasks| {
        let (mut scheduler, mut log, catalog) = (Scheduler::new(), Log::new(), Catalog::new());
        let work = || repeat(9, say("turn")).in_bucket(&Bucket::count("work", 1));
        let ids: Vec<_> = (0..tasks).map(|_| scheduler.spawn(work())).collect();
        scheduler.tick(&mut log, secs(1)).unwrap();
        let mut replace = |id| _ = scheduler.replace(id, work(), &catalog, &mut log).unwrap();
        // The first may grow the scheduler's tables.
        replace(ids[1]);
        allocation_counter::measure(|| replace(ids[2])).bytes_total
    };
    assert!(bytes(1_000) < 2 * bytes(10));
}
