//! State machines, and messages for one task.

mod acts;
mod addressed;
mod building;
mod control;
mod cost;
mod forms;
mod generated;
mod order;
mod triggers;

use cuetree::machine::{Carrying, StateBuilder, Transition};
use cuetree::prelude::*;

#[derive(Default)]
struct World {
    log: Vec<String>,
    flag: bool,
}

type Sketch = Chart<World, &'static str>;

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Declares a state that logs `+name` and `-name`. Its parent is the name before the last dot.
fn state<'a>(chart: &'a mut Sketch, name: &'static str) -> StateBuilder<'a, World, &'static str, ()> {
    let state = chart.state(name).on_entry(move |world, _| world.log.push(format!("+{name}")));
    let state = state.on_exit(move |world, _| world.log.push(format!("-{name}")));
    match name.rsplit_once('.') {
        Some((parent, _)) => state.inside(parent),
        None => state,
    }
}

fn sketch(names: &'static str) -> Sketch {
    let mut chart = Sketch::new();
    for name in names.split_whitespace() {
        state(&mut chart, name);
    }
    chart
}

/// A transition on one letter.
fn key<'a>(
    chart: &'a mut Sketch,
    source: &'static str,
    letter: char,
) -> Transition<'a, World, &'static str, (), Carrying<char>> {
    chart.from(source).on::<char>().when(move |_, _, &heard| heard == letter)
}

fn say(text: &'static str) -> impl Act<World> {
    call(move |world: &mut World| world.log.push(text.into()))
}

fn says_each_tick(text: &'static str) -> impl Act<World> {
    forever(say(text))
}

fn watched(name: &'static str, act: impl Act<World>) -> impl Act<World> {
    act.finally(move |world: &mut World, outcome| world.log.push(format!("{name}:{outcome:?}")))
}

struct Rig {
    scheduler: Scheduler<World>,
    world: World,
    task: TaskId,
}

impl Rig {
    fn of(act: impl Act<World>) -> Self {
        let mut scheduler = Scheduler::new();
        Self { task: scheduler.spawn(act), scheduler, world: World::default() }
    }

    fn new(chart: Sketch) -> Self {
        Self::of(chart.build().unwrap().start(()))
    }

    fn started(chart: Sketch) -> Self {
        let mut rig = Self::new(chart);
        rig.tick(0);
        rig
    }

    /// What has been logged since this was last asked.
    fn log(&mut self) -> String {
        std::mem::take(&mut self.world.log).join(" ")
    }

    fn tick(&mut self, millis: u64) -> String {
        self.scheduler.tick(&mut self.world, ms(millis)).unwrap();
        self.log()
    }

    fn press(&mut self, letters: &str) -> String {
        self.scheduler.post_all(letters.chars());
        self.tick(0)
    }
}
