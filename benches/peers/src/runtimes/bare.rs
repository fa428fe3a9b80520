//! Boxed closures with no ids, cancellation or errors: what a game would write for itself.

use super::wheel::Wheel;
use super::{BARE, Runtime};
use crate::world::World;

/// Called once a frame until it returns `true`.
pub type Node = Box<dyn FnMut(&mut World) -> bool>;

pub struct Closures {
    pub tasks: Vec<Node>,
    world: World,
}

impl Runtime for Closures {
    const NAME: &str = "bare closures";
    const GROUP: &str = BARE;

    fn new(world: World) -> Self {
        let tasks = Vec::new();
        Self { tasks, world }
    }

    fn frame(&mut self) {
        self.world.frame += 1;
        self.tasks.retain_mut(|task| !task(&mut self.world));
    }

    fn world(&self) -> &World {
        &self.world
    }
}

/// Returns how many frames to sleep.
type Sleeper = Box<dyn FnMut(&mut World) -> u32>;

pub struct BareWheel {
    wheel: Wheel<Sleeper>,
    world: World,
}

impl BareWheel {
    pub fn push(&mut self, task: impl FnMut(&mut World) -> u32 + 'static) {
        self.wheel.insert(1, Box::new(task));
    }
}

impl Runtime for BareWheel {
    const NAME: &str = "closures on a bare wheel";
    const GROUP: &str = BARE;

    fn new(world: World) -> Self {
        let wheel = Wheel::new();
        Self { wheel, world }
    }

    fn frame(&mut self) {
        self.world.frame += 1;
        self.wheel.advance(|wheel, mut task| wheel.insert(task(&mut self.world), task));
    }

    fn world(&self) -> &World {
        &self.world
    }
}
