use std::cell::RefCell;
use std::rc::Rc;

use cuetree::prelude::*;

use crate::{Knock, pause, play};

/// Spawns `count` tasks that can name one another, and plays for a second.
fn tasks<A: Act<()>>(count: usize, build: impl Fn(usize, &[TaskId]) -> A + Clone + 'static) -> Scheduler<()> {
    let (mut scheduler, ids) = (Scheduler::new(), Rc::new(RefCell::new(Vec::new())));
    for number in 0..count {
        let (known, build) = (ids.clone(), build.clone());
        ids.borrow_mut().push(scheduler.spawn(with(|_: &mut ()| (), move |()| build(number, &known.borrow()))));
    }
    play(&mut scheduler, 1);
    scheduler
}

/// Whether two tasks are stuck, if the first joins the second inside `around`, and the second joins the first.
fn is_stuck_in<A: Act<()>>(around: impl Fn(BoxAct<()>) -> A + Clone + 'static) -> bool {
    let join_other = |number: usize, ids: &[TaskId]| join(ids[1 - number]).boxed();
    let build = move |number, ids: &[TaskId]| match number {
        0 => around(join_other(0, ids)).boxed(),
        _ => join_other(1, ids),
    };
    let tree = tasks(2, build).inspect();
    assert_eq!((tree.tasks.len(), tree.stuck().count()), (2, 2 * tree.rings.len()), "{tree}");
    !tree.rings.is_empty()
}

#[test]
fn a_ring_of_joins_is_reported_with_the_tasks_that_need_it() {
    let mut scheduler =
        tasks(5, |number, ids| if number == 4 { pause(9).boxed() } else { join(ids[[2, 0, 1, 0][number]]).boxed() });
    let first = scheduler.inspect().tasks[0].id;
    scheduler.spawn_after([first], pause(1));
    let tree = scheduler.inspect();
    assert_eq!(tree.tasks.iter().map(|task| task.is_stuck).collect::<Vec<_>>(), [true, true, true, true, false, true]);
    let text = tree.to_string();
    assert!(text.contains(
        "\ndeadlock: task 0 waits for task 2 waits for task 1 waits for task 0\ntask 0: running, can never finish"
    ));

    scheduler.cancel(first, &mut ());
    assert_eq!(scheduler.inspect().stuck().count(), 0);
}

#[test]
fn a_task_that_joins_itself_is_a_ring() {
    let tree = tasks(1, |_, ids| join(ids[0])).inspect();
    assert_eq!(tree.rings, [[tree.tasks[0].id]]);
}

#[test]
fn a_ring_is_stuck_only_if_nothing_around_it_can_end_it() {
    assert!(is_stuck_in(|join| para((join, forever(pause(1))))));
    assert!(is_stuck_in(|join| join.with_background(forever(pause(1)))));
    assert!(is_stuck_in(|join| join.report_progress(|_, _| {}).omit_on_skip()));
    assert!(is_stuck_in(|join| race((join.clone(), join))));

    assert!(!is_stuck_in(|join| race((join, pause(5)))));
    assert!(!is_stuck_in(|join| join.timeout(Duration::from_secs(5))));
    assert!(!is_stuck_in(|join| join.interrupt(wait_event::<Knock>(), nothing())));
    assert!(!is_stuck_in(|join| join.guard(|_| true)));
    assert!(!is_stuck_in(|join| pause(5).with_background(join)));
}

#[test]
fn things_taken_in_opposite_orders_are_a_ring() {
    let take = |number: usize| {
        let things = ["camera", "voice"];
        seq((wait(Duration::from_millis(1)), pause(1).exclusive(things[1 - number]))).exclusive(things[number])
    };
    assert_eq!(tasks(2, move |number, _| take(number)).inspect().rings.len(), 1);
    // A holder that a race will cancel lets go.
    let hurried =
        tasks(2, move |number, _| if number == 0 { race((take(0), pause(5))).boxed() } else { take(1).boxed() });
    assert_eq!(hurried.inspect().stuck().count(), 0);
    // Waiting in line behind a sibling is no ring.
    let siblings = tasks(1, |_, _| para([0, 1].map(|_| pause(5).exclusive("voice"))));
    assert_eq!(siblings.inspect().stuck().count(), 0);
}

#[test]
fn each_of_very_many_waiters_knows_its_thing_and_its_holder() {
    const THINGS: usize = 30_000;
    let mut scheduler = tasks(2 * THINGS, |number, _| pause(5).exclusive(&format!("door {}", number % THINGS)));
    let snapshot = scheduler.snapshot().unwrap();
    play(&mut scheduler, 20);
    scheduler.restore(&snapshot);
    scheduler.start_trace(1);
    for (number, task) in scheduler.inspect().tasks[THINGS..].iter().enumerate() {
        assert_eq!(task.waits[0].what.to_string(), format!("waits for `door {number}`, which task {number} holds"));
    }
}

#[test]
fn what_nothing_can_wake_is_stuck() {
    let machine = |has_condition: bool| {
        let mut chart = Chart::<(), &str>::new();
        chart.state("pit");
        has_condition.then(|| chart.from("pit").when(|_, _| false).to("pit"));
        chart.build().unwrap().start(())
    };
    let mut scheduler = Scheduler::new();
    scheduler.spawn(future(std::future::pending::<()>()));
    scheduler.spawn(script(async |_: &Host<()>| std::future::pending().await));
    scheduler.spawn(machine(false));
    scheduler.spawn(machine(true));
    play(&mut scheduler, 1);
    let tree = scheduler.inspect();
    assert_eq!(tree.tasks.iter().map(|task| task.is_stuck).collect::<Vec<_>>(), [true, true, true, false]);
    assert_eq!((tree.to_string().matches("has nothing that could wake it").count(), tree.rings.len()), (3, 0));
}

#[test]
fn a_very_long_ring_needs_no_deep_stack() {
    let tree = tasks(50_000, |number, ids| join(ids[(number + 1) % ids.len()])).inspect();
    assert_eq!((tree.rings.len(), tree.rings[0].len()), (1, 50_000));
}
