//! What a machine costs in calls and in memory.

use std::cell::Cell;
use std::rc::Rc;

use super::*;

fn blinker() -> Machine<u32, u32> {
    let mut chart = Chart::<u32, bool, u32>::new();
    for state in [false, true] {
        chart.state(state).on_entry(|entries, _| *entries += 1);
        chart.from(state).after(ms(100)).to(!state);
        chart.from(state).on::<char>().to(!state);
    }
    chart.build().unwrap()
}

#[derive(Clone)]
struct Counted<A>(A, Rc<Cell<u32>>);

impl<A: Act<u32>> Act<u32> for Counted<A> {
    fn run(&mut self, world: &mut u32, cx: &mut Cx<u32>) -> Step {
        self.1.update(|calls| calls + 1);
        self.0.run(world, cx)
    }
}

#[test]
fn only_the_machine_that_a_message_is_for_is_called() {
    let (machine, calls, mut scheduler) = (blinker(), Rc::new(Cell::new(0)), Scheduler::new());
    let tasks: Vec<_> = (0..100).map(|id| scheduler.spawn(Counted(machine.start(id), calls.clone()))).collect();
    for _ in 0..9 {
        scheduler.post(0_u8);
        scheduler.tick(&mut 0, ms(10)).unwrap();
    }
    assert_eq!(calls.take(), 100);
    scheduler.post_to(tasks[7], 'x');
    scheduler.tick(&mut 0, ms(1)).unwrap();
    assert_eq!(calls.take(), 1);
}

#[test]
fn transitions_and_cancelled_machines_allocate_nothing_once_warm() {
    let (machine, mut scheduler, mut entries) = (blinker(), Scheduler::new(), 0);
    let task = scheduler.spawn(machine.start(0));
    scheduler.spawn(forever(race((machine.start(1), wait(ms(30))))));
    let mut play = || {
        for frame in 0..2_000 {
            if frame % 20 == 0 {
                scheduler.post_to(task, 'x');
            }
            scheduler.tick(&mut entries, ms(16)).unwrap();
        }
    };
    play();
    assert_eq!(allocation_counter::measure(play).count_total, 0);
    assert!(entries > 2_000);
}

#[test]
fn an_agent_holds_little_of_its_own() {
    assert!(size_of_val(&blinker().start(0)) <= 72);
}
