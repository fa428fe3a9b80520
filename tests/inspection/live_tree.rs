use cuetree::Slot;
use cuetree::inspect::{StepState, WaitingFor};
use cuetree::prelude::*;

use crate::{Knock, SECOND, pause, play};

/// The printed tree without its first line and the places in this file.
fn printed(scheduler: &Scheduler<()>) -> String {
    let tree = scheduler.inspect().to_string();
    tree.lines().skip(1).map(|line| format!("\n{}", line.split(", spawned at").next().unwrap())).collect()
}

fn after(seconds: u32, act: impl Act<()>) -> String {
    let mut scheduler = Scheduler::new();
    scheduler.spawn(act);
    play(&mut scheduler, seconds);
    printed(&scheduler)
}

#[test]
fn every_kind_of_wait_is_named_with_its_time() {
    let (map, _resolver) = ResourceHandle::<()>::pending("map");
    let (never, _kept) = ResourceHandle::<()>::pending("never");
    let mut scheduler = Scheduler::new();
    let holder = scheduler.spawn(pause(9).exclusive("camera"));
    scheduler.spawn(seq((
        pause(1),
        para((
            wait_for(map),
            wait_event::<Knock>(),
            wait_event_if(|key: &Option<Knock>| key.is_some()).timeout(5 * SECOND),
            join(holder),
            pause(1).exclusive("camera"),
            wait_ticks(3),
            until(|_: &()| false),
            during(4 * SECOND, |_: &mut (), _| {}),
            future(async move { drop(never.settled().await) }),
            forever(call(|_: &mut ()| {})).omit_on_skip(),
            repeat(9, call(|_: &mut ()| {})).in_bucket(&Bucket::count("uploads", 1)),
            pause(7).guard(|_| true).report_progress(|_, _| {}),
        )),
    )));
    play(&mut scheduler, 3);
    assert_eq!(
        printed(&scheduler),
        "
task 0: running
  sleeps for 6s more (3s so far)
task 1: running
  waits for resource `map` (2s so far)
  waits for message `Knock` (2s so far)
  waits for message `Option<Knock>` that passes a filter (2s so far)
  times out in 3s
  waits for task 0 (2s so far)
  waits for `camera`, which task 0 holds (2s so far)
  sleeps for 3 ticks more
  is busy
  is busy for 2s more
  waits for a future (2s so far)
  is busy
  waits for a turn in bucket `uploads`
  looks at a condition in each tick
  sleeps for 5s more (2s so far)"
    );
}

#[test]
fn steps_nest_and_show_their_states() {
    let walk = para((pause(4).named("legs"), seq((pause(1).named("wave"), wait_event::<Knock>())).named("arms")));
    let scene = seq((pause(1).named("fade").named("intro"), walk.named("walk"), pause(1).named("bow").named("end")));
    assert_eq!(
        after(3, scene.named("scene")),
        "
task 0: running
  scene: running for 3s, 50%
    intro: ended
    walk: running for 2s, 50%
      legs: running for 2s, 50%
        sleeps for 2s more (2s so far)
      arms: running for 2s, 50%
        waits for message `Knock` (1s so far)
        wave: ended
    end: not started"
    );
}

#[test]
fn each_round_of_a_loop_counts_afresh() {
    let tree = after(7, forever(race((wait_event::<Knock>(), pause(3))).named("round")));
    assert!(tree.contains("round: running for 1s, 33%\n    waits for message `Knock` (1s so far)"), "{tree}");
}

#[test]
fn a_graph_shows_its_nodes_and_a_machine_its_states() {
    let mut chart = Chart::<(), &str>::new();
    chart.state("alive");
    chart.state("patrol").inside("alive").run(pause(5).named("walk"));
    chart.from("alive").on::<Knock>().to("alive");
    chart.from("alive").on::<u8>().to("alive");
    chart.from("patrol").after(4 * SECOND).to("patrol");
    let mut graph = Graph::new();
    graph.add("map", pause(1));
    graph.add("guard", chart.build().unwrap().start(())).after(["map"]);
    graph.add("exit", pause(1)).after(["guard"]);
    assert_eq!(
        after(2, graph.build().unwrap()),
        "
task 0: running
  map: ended
  guard: running
    alive: running
      patrol: running
        waits for message `Knock` or `u8`
        sleeps for 3s more
        walk: running for 1s, 20%
          sleeps for 4s more (1s so far)
  exit: not started"
    );
}

#[test]
fn a_script_shows_what_it_awaits_and_a_part_of_the_world_is_seen_through() {
    let story = script(async |host: &Host<()>| host.run(wait_event::<Knock>().named("door")).await);
    let tree = after(1, story.on_part(|world: &mut ()| world));
    assert_eq!(tree, "\ntask 0: running\n  door: running for 1s\n    waits for message `Knock` (1s so far)");
}

#[test]
fn the_waits_inside_a_combinator_that_does_not_walk_are_still_found() {
    #[derive(Clone)]
    struct Opaque<A>(Slot<A>);
    impl<A: Act<()>> Act<()> for Opaque<A> {
        fn run(&mut self, world: &mut (), cx: &mut Cx<()>) -> Step {
            self.0.run(world, cx)
        }
    }
    let tree = after(1, Opaque(Slot::new(para((wait_event::<Knock>(), race((pause(3), pause(4))))))));
    let waits = "waits for message `Knock` (1s so far)\n  sleeps for 2s more\n  sleeps for 3s more";
    assert_eq!(tree, format!("\ntask 0: running\n  {waits}"));
}

#[test]
fn pauses_speeds_groups_and_unstarted_tasks_are_shown() {
    let mut scheduler = Scheduler::new();
    let paused = scheduler.spawn_in(Group::of("guard", 7), para((pause(5), wait_ticks(5))));
    let slow = scheduler.spawn(pause(5));
    scheduler.spawn_after([paused, slow], pause(1).named("later"));
    play(&mut scheduler, 1);
    scheduler.pause(Group::of("guard", 7));
    scheduler.set_speed(slow, Speed::ratio(1, 2));
    play(&mut scheduler, 2);
    scheduler.remote().spawn(pause(1));
    assert_eq!(
        printed(&scheduler),
        "
task 0: running, paused, in `guard 7`
  sleeps for 4s more (1s so far)
  sleeps for 5 ticks more
task 1: running, at speed 1/2
  sleeps for 3s more (2s so far)
task 2: not started
  waits for task 0
  waits for task 1
  later: not started
task 3: not started"
    );
}

#[test]
fn a_wait_that_began_in_a_skip_counts_from_the_skip() {
    let mut scheduler = Scheduler::new();
    let scene = scheduler.spawn(seq((pause(60), wait_event::<Knock>().named("door"))));
    play(&mut scheduler, 1);
    scheduler.skip(scene, &mut ()).unwrap();
    play(&mut scheduler, 2);
    assert_eq!(
        printed(&scheduler),
        "\ntask 0: running, a skip waits\n  door: running for 2s\n    waits for message `Knock` (2s so far)"
    );
}

#[test]
fn each_task_knows_the_line_that_spawned_it() {
    let (mut scheduler, group) = (Scheduler::new(), Group::named("all"));
    let remote = scheduler.remote();
    let mut lines = Vec::new();
    for _ in 0..40 {
        // All are of one type, and their places in its pool are used again.
        let short = scheduler.spawn(pause(1));
        lines.push((scheduler.spawn(pause(9)), line!()));
        scheduler.cancel(short, &mut ());
        lines.push((scheduler.spawn_in(group, pause(9)), line!()));
        lines.push((scheduler.spawn_after([], pause(9)), line!()));
        lines.push((remote.spawn(pause(9)), line!()));
        lines.push((remote.spawn_in(group, pause(9)), line!()));
    }
    let (_, by_act) = (scheduler.spawn(call_cx(|_: &mut (), cx| _ = cx.spawn(pause(9)))), line!());
    play(&mut scheduler, 1);
    let tree = scheduler.inspect();
    for (task, line) in lines.into_iter().chain([(tree.tasks.last().unwrap().id, by_act)]) {
        let site = tree.task(task).unwrap().spawned_at.unwrap();
        assert_eq!((site.file(), site.line()), (file!(), line), "{task}");
    }
}

#[test]
fn the_tree_is_data_too() {
    let mut scheduler = Scheduler::new();
    let scene = scheduler.spawn(seq((pause(1).named("fade"), wait_event::<Knock>().named("door"))));
    play(&mut scheduler, 4);
    let tree = scheduler.inspect();
    let task = tree.task(scene).unwrap();
    let door = task.step("door").unwrap();
    assert_eq!((tree.now, task.progress, task.step("fade").unwrap().state), (4 * SECOND, 0.5, StepState::Ended));
    let knock = WaitingFor::Message { types: vec![std::any::type_name::<Knock>()], is_filtered: false };
    assert_eq!((&door.waits[0].what, door.waits[0].waited), (&knock, Some(3 * SECOND)));
}

#[test]
fn names_cannot_break_a_line_or_drive_the_terminal() {
    let (handle, _resolver) = ResourceHandle::<()>::pending("\x1b[2J");
    assert_eq!(
        after(0, wait_for(handle).named("門\n\"<番>\"")),
        "\ntask 0: running\n  門\\n\"<番>\": running for 0s\n    waits for resource `\\u{1b}[2J` (0s so far)"
    );
}

#[test]
fn a_long_script_prints_short() {
    let steps: Vec<_> = (0..10_000).map(|number| pause(1).named(format!("line {number}"))).collect();
    assert_eq!(
        after(5_000, seq(steps)),
        "
task 0: running
  line 0: ended
  (4998 more)
  line 4999: ended
  line 5000: running for 0s
    sleeps for 1s more (0s so far)
  line 5001: not started
  (4997 more)
  line 9999: not started"
    );
}

#[test]
fn a_deadline_is_due_by_the_clock_of_the_scheduler() {
    let mut scheduler = Scheduler::new();
    let id = scheduler.spawn(para((pause(4).at_speed(Speed::ratio(1, 2)), wait_event::<Knock>())));
    play(&mut scheduler, 2);
    let due = |scheduler: &Scheduler<()>| -> Vec<_> {
        scheduler.inspect().tasks[0].waits.iter().map(|wait| wait.due_in).collect()
    };
    assert_eq!(due(&scheduler), [Some(6 * SECOND), None]);
    scheduler.pause(id);
    assert_eq!(due(&scheduler), [None, None]);
}
