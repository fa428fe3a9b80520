//! Row 11: rows 3 and 6, with cuetree's tasks written as async scripts. The peers are those rows' own.

use cuetree::prelude::*;

use super::script::count;
use super::wake::{CHANNELS, FLAGS, Signal, VALUE, receive};
use super::{SIZES, grouped, lives_a_sample, script as row_3, wake as row_6, whole_life};
use crate::harness::{Case, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{Bonsai, CUETREE, Cue, LIBRARIES, each_executor};
use crate::world::World;

pub fn cases() -> Vec<Case> {
    SIZES.map(script_case).into_iter().chain(SIZES.map(wake_case)).collect()
}

fn script_case(tasks: u32) -> Case {
    use row_3::contender;
    let mut contenders =
        vec![whole_life(tasks, row_3::FRAMES, spawn_script), contender::<Bonsai<row_3::Action>>(tasks)];
    contenders.extend(each_executor!(contender(tasks)));
    Case {
        title: format!("async script, {} tasks", grouped(tasks)),
        slots: tasks,
        unit: Unit::ns("script", lives_a_sample(tasks)),
        contenders,
        targets: vec![Target::Time(CUETREE, Goal::Ahead, LIBRARIES)],
        count_heap: true,
    }
}

fn spawn_script(cue: &mut Cue, slot: u32) {
    cue.scheduler.spawn(script(async move |host: &Host<World>| {
        host.run(para((count(slot, 3), count(slot, 5)))).await?;
        host.run(wait_ticks(10)).await?;
        host.run(race((count(slot, 4), count(slot, 8)))).await?;
        host.call(move |world| world.stamp(slot)).await;
        Ok(())
    }));
}

fn wake_case(tasks: u32) -> Case {
    let mut case = row_6::case(tasks);
    case.title = format!("async {}", case.title);
    case.contenders.retain(|contender| contender.group != CUETREE);
    case.contenders.insert(0, row_6::contender::<Cue>(tasks, AwaitedHandle));
    case.targets = vec![Target::Time(CUETREE, Goal::Ahead, CHANNELS), Target::Time(CUETREE, Goal::Ahead, FLAGS)];
    case
}

#[derive(Clone, Copy)]
struct AwaitedHandle;

impl Signal<Cue> for AwaitedHandle {
    type Sender = Resolver<u32>;

    fn spawn_waiter(self, cue: &mut Cue, slot: u32) -> Self::Sender {
        let (handle, resolver) = ResourceHandle::<u32>::pending("value");
        cue.scheduler.spawn(script(async move |host: &Host<World>| {
            let value = *host.wait_for(&handle).await?;
            host.call(move |world| receive(world, slot, value)).await;
            Ok(())
        }));
        resolver
    }

    fn settle(self, resolver: Self::Sender) {
        resolver.resolve(VALUE);
    }
}
