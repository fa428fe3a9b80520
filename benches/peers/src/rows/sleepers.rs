//! Row 4: each task loops over a random sleep of 60-600 frames. Also as the children of one
//! `para` and of one graph, where a frame must cost no more for the children that sleep.

use std::time::Duration;

use cuetree::prelude::*;

use super::{SIZES, grouped};
use crate::harness::{Case, Contender, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{Async, BareWheel, Bonsai, Cue, Executor, Leaf, Runtime};
use crate::runtimes::{BARE, CUETREE, EXTRA, FRAME, LIBRARIES, each_executor, host};
use crate::world::World;

const SHORTEST: u32 = 60;
const LONGEST: u32 = 600;
/// Longer than any measurement.
const NEVER: u32 = 1 << 30;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::from(SIZES.map(separate_tasks));
    cases.extend(SIZES.map(one_percent_busy));
    for parent in [Parent::Para, Parent::Graph] {
        cases.extend(SIZES.map(|children| growth(parent, children / 100)));
    }
    cases
}

/// At least the longest sleep, so that the warm-up sample spreads out the first wakes.
fn frames_a_sample(tasks: u32) -> u32 {
    LONGEST.max(3_000_000 / tasks)
}

/// What a task captures. Its own generator makes its sleeps the same in any order of waking.
#[derive(Clone, Copy)]
struct Sleeper {
    slot: u32,
    random: u32,
}

impl Sleeper {
    fn new(slot: u32) -> Self {
        let random = fastrand::Rng::with_seed(slot.into()).u32(..);
        Self { slot, random }
    }

    /// Does the work of one wake, and returns how many frames to sleep.
    #[inline]
    fn wake(&mut self, world: &mut World) -> u32 {
        world.stamp(self.slot);
        // A linear congruential step, scaled by its high bits, which are the random ones.
        self.random = self.random.wrapping_mul(1_664_525);
        self.random = self.random.wrapping_add(1_013_904_223);
        SHORTEST + (((self.random >> 16) * (LONGEST - SHORTEST + 1)) >> 16)
    }
}

fn separate_tasks(tasks: u32) -> Case {
    let by_duration = each_sleeper(tasks, |cue: &mut Cue, mut sleeper| {
        // The nanosecond puts the deadline inside the frame in which `sleep_ticks` would wake.
        let task = move |world: &mut World, cx: &mut Cx<World>| {
            cx.sleep(FRAME * sleeper.wake(world) + Duration::from_nanos(1))
        };
        cue.scheduler.spawn(task);
    });
    let mut contenders = vec![
        contender::<Cue>(tasks),
        by_duration.form("by Duration").in_group(EXTRA),
        contender::<BareWheel>(tasks),
        contender::<Bonsai<Countdown>>(tasks),
    ];
    contenders.extend(each_executor!(contender(tasks)));
    Case {
        title: format!("sleepers, {} tasks", grouped(tasks)),
        slots: tasks,
        unit: Unit::us("frame", frames_a_sample(tasks)),
        contenders,
        targets: vec![
            Target::Time(CUETREE, Goal::Faster(2.0), LIBRARIES),
            Target::Time("cuetree, by Duration", Goal::Unset, LIBRARIES),
        ],
        count_heap: false,
    }
}

fn contender<R: Sleep>(tasks: u32) -> Contender {
    each_sleeper(tasks, R::spawn)
}

fn each_sleeper<R: Runtime>(tasks: u32, spawn: fn(&mut R, Sleeper)) -> Contender {
    R::steady(frames_a_sample(tasks), move |runtime| {
        (0..tasks).for_each(|slot| spawn(runtime, Sleeper::new(slot)));
    })
}

trait Sleep: Runtime {
    fn spawn(&mut self, sleeper: Sleeper);
}

impl Sleep for Cue {
    fn spawn(&mut self, mut sleeper: Sleeper) {
        let task = move |world: &mut World, cx: &mut Cx<World>| cx.sleep_ticks(sleeper.wake(world));
        self.scheduler.spawn(task);
    }
}

impl Sleep for BareWheel {
    fn spawn(&mut self, mut sleeper: Sleeper) {
        self.push(move |world| sleeper.wake(world));
    }
}

impl<E: Executor> Sleep for Async<E> {
    fn spawn(&mut self, mut sleeper: Sleeper) {
        self.executor.spawn(async move {
            loop {
                host::sleep::<E>(host::with(|host| sleeper.wake(&mut host.world))).await;
            }
        });
    }
}

/// bonsai-bt's `Wait` has a fixed length, so a random sleep is an action that counts down.
#[derive(Clone)]
struct Countdown;

impl Leaf for Countdown {
    type Board = (Sleeper, u32);

    fn run(&self, (sleeper, left): &mut Self::Board, world: &mut World) -> bool {
        if *left == 0 {
            *left = sleeper.wake(world);
        }
        *left -= 1;
        false
    }
}

impl Sleep for Bonsai<Countdown> {
    fn spawn(&mut self, sleeper: Sleeper) {
        self.spawn_leaf(Countdown, (sleeper, 0));
    }
}

/// One child of a `para` or graph. It is one type, so that a `Vec` holds them unboxed.
#[derive(Clone, Copy)]
enum Child {
    Busy(u32),
    Sleeper(Sleeper),
    Dormant,
}

impl Child {
    /// Returns the frames until it next runs.
    #[inline]
    fn run(&mut self, world: &mut World) -> u32 {
        match self {
            Self::Busy(slot) => {
                world.add(*slot, 1);
                1
            }
            Self::Sleeper(sleeper) => sleeper.wake(world),
            Self::Dormant => NEVER,
        }
    }

    fn act(mut self) -> impl Act<World> {
        move |world: &mut World, cx: &mut Cx<World>| match self.run(world) {
            1 => Step::Continue,
            frames => cx.sleep_ticks(frames),
        }
    }
}

#[derive(Clone, Copy)]
enum Parent {
    Para,
    Graph,
}

impl Parent {
    fn name(self) -> &'static str {
        match self {
            Self::Para => "para",
            Self::Graph => "graph",
        }
    }

    fn contender(self, frames: u32, children: Vec<Child>) -> Contender {
        Cue::steady(frames, move |cue| {
            let acts = children.iter().map(|child| child.act());
            match self {
                Self::Para => cue.scheduler.spawn(para(acts.collect::<Vec<_>>())),
                Self::Graph => {
                    let mut graph = Graph::<World>::new();
                    for act in acts {
                        graph.add_unnamed(act);
                    }
                    cue.scheduler.spawn(graph.build().expect("it has no edges"))
                }
            };
        })
    }
}

fn one_percent_busy(count: u32) -> Case {
    let child = |slot| match slot % 100 {
        0 => Child::Busy(slot),
        _ => Child::Sleeper(Sleeper::new(slot)),
    };
    let frames = frames_a_sample(count);
    let under = |parent: Parent| {
        let children = (0..count).map(child).collect();
        parent.contender(frames, children).form(parent.name())
    };
    let bare = BareWheel::steady(frames, move |bare| {
        for mut child in (0..count).map(child) {
            bare.push(move |world| child.run(world));
        }
    });
    Case {
        title: format!("sleepers, {} children, 1% busy", grouped(count)),
        slots: count,
        unit: Unit::us("frame", frames),
        contenders: vec![under(Parent::Para), under(Parent::Graph), bare],
        targets: vec![
            Target::Time("cuetree, para", Goal::Unset, BARE),
            Target::Time("cuetree, graph", Goal::Unset, BARE),
        ],
        count_heap: false,
    }
}

/// The same busy children, spread evenly among ever more that never wake. The baseline has
/// sleepers too: a parent with none may take a faster path, which would hide the trend.
fn growth(parent: Parent, busy: u32) -> Case {
    let frames = 200_000 / busy;
    let with_asleep = |each: usize| {
        let mut children = Vec::new();
        for slot in 0..busy {
            children.push(Child::Busy(slot));
            children.extend(std::iter::repeat_n(Child::Dormant, each));
        }
        let contender = parent.contender(frames, children);
        contender.form(&format!("{each}x asleep"))
    };
    let flat = |subject| Target::Time(subject, Goal::Within(1.25), "cuetree, 1x asleep");
    Case {
        title: format!("{} with {} busy children", parent.name(), grouped(busy)),
        slots: busy,
        unit: Unit::us("frame", frames),
        contenders: [0, 1, 10, 100].map(with_asleep).into(),
        targets: vec![flat("cuetree, 10x asleep"), flat("cuetree, 100x asleep")],
        count_heap: false,
    }
}
