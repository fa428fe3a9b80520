//! Row 1: every task updates its own slot in every frame.

use std::future::poll_fn;
use std::task::Poll;

use cuetree::prelude::*;

use super::{SIZES, grouped};
use crate::harness::{Case, Contender, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{Async, Bonsai, Closures, Cue, Executor, Leaf, Runtime};
use crate::runtimes::{BARE, CUETREE, LIBRARIES, each_runtime, host};
use crate::world::{World, seeded};

/// Updates in a sample: ten frames at the larger size.
pub const UPDATES: u32 = 1_000_000;

pub fn cases() -> Vec<Case> {
    let case = |variant, tasks, contenders, against_bare| Case {
        title: format!("busy, {variant}, {} tasks", grouped(tasks)),
        slots: tasks,
        unit: Unit::ns("task a frame", UPDATES),
        contenders,
        targets: vec![Target::Time(CUETREE, Goal::Faster(2.0), LIBRARIES), Target::Time(CUETREE, against_bare, BARE)],
        count_heap: false,
    };
    let one = SIZES.map(|tasks| {
        let contenders = each_runtime!(one_type(tasks), OneKind);
        case("one type", tasks, contenders, Goal::Level)
    });
    let four = SIZES.map(|tasks| {
        let contenders = each_runtime!(four_types(tasks), AnyKind);
        case("four types shuffled", tasks, contenders, Goal::Within(1.25))
    });
    one.into_iter().chain(four).collect()
}

pub fn one_type<R: Busy>(tasks: u32) -> Contender {
    R::steady(UPDATES / tasks, move |runtime| {
        (0..tasks).for_each(|slot| runtime.spawn::<0>(slot));
    })
}

fn four_types<R: Busy>(tasks: u32) -> Contender {
    R::steady(UPDATES / tasks, move |runtime| {
        let mut kinds: Vec<_> = (0..tasks).map(|slot| slot % 4).collect();
        seeded().shuffle(&mut kinds);
        for (slot, kind) in (0..).zip(kinds) {
            match kind {
                0 => runtime.spawn::<0>(slot),
                1 => runtime.spawn::<1>(slot),
                2 => runtime.spawn::<2>(slot),
                _ => runtime.spawn::<3>(slot),
            }
        }
    })
}

/// The kinds differ in code, so that the compiler cannot merge the four task types into one.
#[inline]
fn update(world: &mut World, slot: u32, kind: u8) {
    let value = &mut world.slots[slot as usize];
    *value = match kind {
        0 => value.wrapping_add(1),
        1 => value.wrapping_add(slot),
        2 => value.wrapping_mul(5).wrapping_add(1),
        _ => value.rotate_left(1).wrapping_add(3),
    };
}

pub fn act<const KIND: u8>(slot: u32) -> impl Act<World> {
    move |world: &mut World, _: &mut Cx<World>| {
        update(world, slot, KIND);
        Step::Continue
    }
}

pub trait Busy: Runtime {
    fn spawn<const KIND: u8>(&mut self, slot: u32);
}

impl Busy for Cue {
    fn spawn<const KIND: u8>(&mut self, slot: u32) {
        self.scheduler.spawn(act::<KIND>(slot));
    }
}

impl Busy for Closures {
    fn spawn<const KIND: u8>(&mut self, slot: u32) {
        self.tasks.push(Box::new(move |world| {
            update(world, slot, KIND);
            false
        }));
    }
}

impl<E: Executor> Busy for Async<E> {
    fn spawn<const KIND: u8>(&mut self, slot: u32) {
        self.executor.spawn(host::each_frame::<E>(poll_fn(move |_| {
            host::with(|host| update(&mut host.world, slot, KIND));
            Poll::<()>::Pending
        })));
    }
}

/// bonsai-bt's leaf for one type, which has no kind to branch on.
#[derive(Clone)]
struct OneKind(u32);

impl Leaf for OneKind {
    type Board = ();

    fn run(&self, (): &mut (), world: &mut World) -> bool {
        update(world, self.0, 0);
        false
    }
}

impl Busy for Bonsai<OneKind> {
    fn spawn<const KIND: u8>(&mut self, slot: u32) {
        self.spawn_leaf(OneKind(slot), ());
    }
}

#[derive(Clone)]
struct AnyKind(u32, u8);

impl Leaf for AnyKind {
    type Board = ();

    fn run(&self, (): &mut (), world: &mut World) -> bool {
        update(world, self.0, self.1);
        false
    }
}

impl Busy for Bonsai<AnyKind> {
    fn spawn<const KIND: u8>(&mut self, slot: u32) {
        self.spawn_leaf(AnyKind(slot, KIND), ());
    }
}
