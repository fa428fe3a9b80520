//! The work that every contender does, and the app that it does it in.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};

/// What the tasks update. Equal slots show that they did the same work in the same frames.
#[derive(Resource)]
pub struct Board {
    pub slots: Vec<u32>,
    /// Frames begun so far.
    pub frame: u32,
}

impl Board {
    /// One frame of a count. Says whether it was the last.
    #[inline]
    pub fn count_down(&mut self, slot: u32, left: &mut u32) -> bool {
        self.slots[slot as usize] = self.slots[slot as usize].wrapping_add(1);
        *left -= 1;
        *left == 0
    }

    #[inline]
    pub fn stamp(&mut self, slot: u32) {
        self.slots[slot as usize] = self.slots[slot as usize].wrapping_add(self.frame);
    }
}

/// Has a generator of its own, so that its sleeps are the same in any order of waking.
#[derive(Clone, Copy)]
pub struct Sleeper {
    slot: u32,
    random: u64,
}

impl Sleeper {
    pub fn new(slot: u32) -> Self {
        Self { slot, random: slot.into() }
    }

    /// Does the work of one wake, and gives the frames to sleep.
    #[inline]
    pub fn wake(&mut self, board: &mut Board) -> u32 {
        board.stamp(self.slot);
        let mut random = fastrand::Rng::with_seed(self.random);
        let frames = random.u32(60..=600);
        self.random = random.get_seed();
        frames
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    /// `seq(para(count 3, count 5), wait_ticks(10), race(count 4, count 8), call)`, from start to end.
    Script,
    /// Loops over a random sleep of 60 to 600 frames.
    Sleepers,
    /// Ends in its first frame.
    Churn,
}

/// A way to run tasks. Each is started through `Commands`, by a system.
pub trait Contender: Copy + Send + Sync + 'static {
    fn set_up(self, app: &mut App);

    /// An entity for one slot's tasks. It is made off the clock, and used again and again.
    fn agent(world: &mut World) -> Entity {
        world.spawn_empty().id()
    }

    /// Starts a task for each slot.
    fn start(self, workload: Workload, commands: &mut Commands, agents: &'static [Entity]);
}

/// Makes the next frame start a task for each slot.
#[derive(Resource)]
pub struct StartNow(pub bool);

pub fn app_for<C: Contender>(contender: C, workload: Workload, tasks: u32) -> App {
    let mut app = App::new();
    app.add_plugins(TimePlugin)
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
        .insert_resource(Board { slots: vec![0; tasks as usize], frame: 0 })
        .insert_resource(StartNow(false));
    contender.set_up(&mut app);
    let agents = &*Vec::leak((0..tasks).map(|_| C::agent(app.world_mut())).collect());
    app.add_systems(PreUpdate, move |mut commands: Commands, mut board: ResMut<Board>, mut now: ResMut<StartNow>| {
        board.frame += 1;
        if std::mem::take(&mut now.0) {
            contender.start(workload, &mut commands, agents);
        }
    });
    app.finish();
    app.update();
    app
}

/// The cost of a frame with no tasks, which is part of every figure.
#[derive(Clone, Copy)]
pub struct EmptyApp;

impl Contender for EmptyApp {
    fn set_up(self, _: &mut App) {}

    fn start(self, _: Workload, _: &mut Commands, _: &'static [Entity]) {}
}
