//! Row 3: the whole life, from spawn to drop, of
//! `seq(para(count 3, count 5), wait_ticks(10), race(count 4, count 8), call)`.

use std::future::poll_fn;
use std::task::Poll;

use bonsai_bt::{BT, Behavior};
use cuetree::prelude::*;
use futures_lite::future::{or, zip};

use super::{SIZES, grouped, lives_a_sample, whole_life};
use crate::harness::{Case, Contender, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{Async, BareFutures, Bonsai, Closures, Cue, Executor, Leaf, Node, Runtime};
use crate::runtimes::{CUETREE, LIBRARIES, each_runtime, host};
use crate::world::World;

/// The `para` ends in frame 5, the wait in 15, and the race, which starts there, in 18.
pub const FRAMES: u32 = 18;

pub fn cases() -> Vec<Case> {
    SIZES.map(case).into()
}

fn case(tasks: u32) -> Case {
    Case {
        title: format!("script, {} tasks", grouped(tasks)),
        slots: tasks,
        unit: Unit::ns("script", lives_a_sample(tasks)),
        contenders: each_runtime!(contender(tasks), Action),
        targets: vec![
            Target::Time(CUETREE, Goal::Faster(4.0), LIBRARIES),
            Target::Time(CUETREE, Goal::Level, BareFutures::NAME),
            Target::BytesATask(CUETREE, 144.0),
            Target::NoWarmAllocation(CUETREE),
        ],
        count_heap: true,
    }
}

pub fn contender<R: Script>(tasks: u32) -> Contender {
    whole_life(tasks, FRAMES, R::spawn)
}

/// One frame of a count. Returns whether it was the last.
#[inline]
pub fn count_down(world: &mut World, slot: u32, left: &mut u32) -> bool {
    world.add(slot, 1);
    *left -= 1;
    *left == 0
}

pub trait Script: Runtime {
    fn spawn(&mut self, slot: u32);
}

/// Is done after `left` frames.
#[inline]
pub fn count(slot: u32, mut left: u32) -> impl Act<World> {
    move |world: &mut World, _: &mut Cx<World>| {
        let done = count_down(world, slot, &mut left);
        if done { Step::Done } else { Step::Continue }
    }
}

impl Script for Cue {
    fn spawn(&mut self, slot: u32) {
        let count = |left| count(slot, left);
        self.scheduler.spawn(seq((
            para((count(3), count(5))),
            wait_ticks(10),
            race((count(4), count(8))),
            call(move |world: &mut World| world.stamp(slot)),
        )));
    }
}

impl<E: Executor> Script for Async<E> {
    fn spawn(&mut self, slot: u32) {
        fn count(slot: u32, mut left: u32) -> impl Future<Output = ()> + Unpin {
            poll_fn(move |_| {
                let done = host::with(|host| count_down(&mut host.world, slot, &mut left));
                if done { Poll::Ready(()) } else { Poll::Pending }
            })
        }
        self.executor.spawn(async move {
            host::each_frame::<E>(zip(count(slot, 3), count(slot, 5))).await;
            host::sleep::<E>(10).await;
            host::each_frame::<E>(or(count(slot, 4), count(slot, 8))).await;
            host::with(|host| host.world.stamp(slot));
        });
    }
}

impl Script for Closures {
    fn spawn(&mut self, slot: u32) {
        let count = |mut left| -> Node { Box::new(move |w| count_down(w, slot, &mut left)) };
        self.tasks.push(in_turn([
            all_of([count(3), count(5)]),
            idle(10),
            any_of([count(4), count(8)]),
            Box::new(move |world| {
                world.stamp(slot);
                true
            }),
        ]));
    }
}

// The bare tree's nodes. Arrays save each an allocation over a `Vec` of children.

fn in_turn<const N: usize>(mut steps: [Node; N]) -> Node {
    let mut next = 0;
    Box::new(move |world| {
        while next < N && steps[next](world) {
            next += 1;
        }
        next == N
    })
}

fn all_of<const N: usize>(children: [Node; N]) -> Node {
    let mut running = children.map(Some);
    Box::new(move |world| {
        for child in &mut running {
            child.take_if(|child| child(world));
        }
        running.iter().all(Option::is_none)
    })
}

fn any_of<const N: usize>(mut children: [Node; N]) -> Node {
    Box::new(move |world| children.iter_mut().any(|child| child(world)))
}

fn idle(frames: u32) -> Node {
    let mut left = 0..frames;
    Box::new(move |_| left.next().is_none())
}

#[derive(Clone)]
pub enum Action {
    /// Counts down this one of the board's counters.
    Count(u8),
    Call,
}

#[derive(Clone)]
pub struct Board {
    slot: u32,
    left: [u32; 4],
}

impl Leaf for Action {
    type Board = Board;

    fn run(&self, board: &mut Board, world: &mut World) -> bool {
        match *self {
            Self::Count(index) => count_down(world, board.slot, &mut board.left[index as usize]),
            Self::Call => {
                world.stamp(board.slot);
                true
            }
        }
    }
}

impl Script for Bonsai<Action> {
    fn spawn(&mut self, slot: u32) {
        let count = |index| Behavior::Action(Action::Count(index));
        let script = Behavior::Sequence(vec![
            Behavior::WhenAll(vec![count(0), count(1)]),
            Behavior::Wait(10.0),
            Behavior::Race(vec![count(2), count(3)]),
            Behavior::Action(Action::Call),
        ]);
        let left = [3, 5, 4, 8];
        self.trees.push(BT::new(script, Board { slot, left }));
    }
}
