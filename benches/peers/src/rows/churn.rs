//! Row 5: spawn tasks that finish in their first frame.

use cuetree::prelude::*;

use super::{SIZES, grouped, lives_a_sample, whole_life};
use crate::harness::{Case, Contender, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{Async, Bonsai, Closures, Cue, Executor, Leaf, Runtime};
use crate::runtimes::{BARE, CUETREE, LIBRARIES, each_runtime, host};
use crate::world::World;

pub fn cases() -> Vec<Case> {
    SIZES.map(case).into()
}

fn case(tasks: u32) -> Case {
    Case {
        title: format!("churn, {} tasks a frame", grouped(tasks)),
        slots: tasks,
        unit: Unit::ns("task", lives_a_sample(tasks)),
        contenders: each_runtime!(contender(tasks), Stamp),
        targets: vec![Target::Time(CUETREE, Goal::Faster(4.0), LIBRARIES), Target::Time(CUETREE, Goal::Ahead, BARE)],
        count_heap: false,
    }
}

fn contender<R: Churn>(tasks: u32) -> Contender {
    whole_life(tasks, 1, R::spawn)
}

trait Churn: Runtime {
    fn spawn(&mut self, slot: u32);
}

impl Churn for Cue {
    fn spawn(&mut self, slot: u32) {
        let task = move |world: &mut World, _: &mut Cx<World>| {
            world.stamp(slot);
            Step::Done
        };
        self.scheduler.spawn(task);
    }
}

impl Churn for Closures {
    fn spawn(&mut self, slot: u32) {
        self.tasks.push(Box::new(move |world| {
            world.stamp(slot);
            true
        }));
    }
}

impl<E: Executor> Churn for Async<E> {
    fn spawn(&mut self, slot: u32) {
        let task = async move { host::with(|host| host.world.stamp(slot)) };
        self.executor.spawn(task);
    }
}

#[derive(Clone)]
struct Stamp(u32);

impl Leaf for Stamp {
    type Board = ();

    fn run(&self, (): &mut (), world: &mut World) -> bool {
        world.stamp(self.0);
        true
    }
}

impl Churn for Bonsai<Stamp> {
    fn spawn(&mut self, slot: u32) {
        self.spawn_leaf(Stamp(slot), ());
    }
}
