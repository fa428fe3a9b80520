//! Crowds are called in runs, and lone tasks with no pass. A traced scheduler takes neither short cut, so the
//! two must tell the same story.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use cuetree::Target;
use cuetree::prelude::*;
use fastrand::Rng;

struct Town {
    random: Rng,
    tasks: Vec<TaskId>,
    calls: Vec<(TaskId, Duration, Duration)>,
    /// One call in this many does more than stay busy.
    calm: u32,
}

impl Town {
    fn anyone(&mut self) -> Target {
        match self.random.bool() {
            true => self.tasks[self.random.usize(..self.tasks.len())].into(),
            false => Group::of("street", self.random.u64(..3)).into(),
        }
    }

    fn a_while(&mut self) -> Duration {
        // Coarse or fine, so that some deadlines tie and some do not.
        let grain = [1, 5_000_000][self.random.usize(..2)];
        Duration::from_nanos(self.random.u64(1..=60_000_000 / grain) * grain)
    }
}

/// Each `KIND` is a type of its own.
fn citizen<const KIND: u8>(town: &mut Town, cx: &mut Cx<Town>) -> Step {
    town.calls.push((cx.id(), cx.now(), cx.dt()));
    if town.random.u32(..town.calm) > 0 {
        return if KIND == 0 { Step::Continue } else { cx.sleep(town.a_while()) };
    }
    match town.random.u8(..12) {
        0 => return Step::Done,
        1 => return cx.fail("tripped"),
        2 => resume_unwind(Box::new(())),
        3 => return cx.sleep_ticks(town.random.u32(1..3)),
        4 => return cx.suspend_on_event::<u8>(),
        5 => return cx.sleep_last(town.a_while()),
        6 => cx.post(KIND),
        7 => town.tasks.extend([cx.spawn(citizen::<0>), cx.spawn(citizen::<1>)]),
        8 => cx.cancel(town.tasks[town.random.usize(..town.tasks.len())]),
        9 => cx.pause_for(town.anyone(), town.a_while()),
        10 => cx.set_speed(town.anyone(), Speed::times(town.random.u32(1..3))),
        _ => return cx.sleep(town.a_while()),
    }
    Step::Continue
}

fn story(seed: u64, size: usize, is_traced: bool) -> Vec<(TaskId, Duration, Duration)> {
    let mut random = Rng::with_seed(seed);
    let calm = [8, 100, 2_000][seed as usize % 3];
    let (mut scheduler, mut tasks) = (Scheduler::new(), Vec::new());
    if is_traced {
        scheduler.start_trace(16);
    }
    while tasks.len() < size {
        let (is_busy, street) = (random.bool(), random.u64(..6));
        for _ in 0..random.usize(1..size / 3) {
            let id = if is_busy { scheduler.spawn(citizen::<0>) } else { scheduler.spawn(citizen::<1>) };
            scheduler.add_to_group(Group::of("street", street), id);
            tasks.push(id);
        }
    }
    let mut town = Town { random, tasks, calls: Vec::new(), calm };
    for _ in 0..8 {
        _ = catch_unwind(AssertUnwindSafe(|| scheduler.tick(&mut town, Duration::from_millis(20))));
    }
    town.calls
}

#[test]
fn short_cuts_change_no_call() {
    for (seed, size) in (0..).zip([[30; 24].as_slice(), &[400; 9], &[5_000]].concat()) {
        let seed = if size > 1_000 { 2 } else { seed };
        let (plain, traced) = (story(seed, size, false), story(seed, size, true));
        let first_difference = plain.iter().zip(&traced).find(|(plain, traced)| plain != traced);
        assert_eq!((first_difference, plain.len()), (None, traced.len()), "seed {seed}, {size} tasks");
        assert!(plain.len() > size);
    }
}

#[test]
fn a_task_leaves_all_its_groups_and_the_other_members_stay() {
    let groups = [0, 1, 2].map(|number| Group::of("team", number));
    for ended in 0..3 {
        let (mut scheduler, mut cancelled) = (Scheduler::new(), Vec::new());
        let member = |number| wait_ticks(9).finally(move |cancelled: &mut Vec<usize>, _| cancelled.push(number));
        let tasks = [0, 1, 2].map(|number| scheduler.spawn(member(number)));
        for (group, order) in groups.into_iter().zip([[0, 1, 2, 1], [2, 1, 0, 2], [1, 2, 0, 0]]) {
            order.into_iter().for_each(|number| scheduler.add_to_group(group, tasks[number]));
        }
        scheduler.tick(&mut cancelled, Duration::ZERO).unwrap();
        scheduler.cancel(tasks[ended], &mut cancelled);
        scheduler.tick(&mut cancelled, Duration::ZERO).unwrap();
        scheduler.cancel(groups[ended], &mut cancelled);
        assert_eq!(cancelled, [[0, 2, 1], [1, 2, 0], [2, 1, 0]][ended]);
    }
}
