//! bevy-sequential-actions.
//!
//! An action can only look at the world while it runs, so a system does the counting. Its component stays
//! on the agent, which saves moving between archetypes. The library has no `para` or `race`, and one action
//! stands for each pair of counts.

use bevy::prelude::*;
use bevy_sequential_actions::*;

use crate::work::{Board, Contender, Sleeper, Workload};

#[derive(Clone, Copy)]
pub enum Sequential {
    /// A command for each task.
    Each,
    /// One command, which adds them all to the world.
    Batched,
}

impl Contender for Sequential {
    fn set_up(self, app: &mut App) {
        app.add_plugins(SequentialActionsPlugin).add_systems(Update, count.run_if(resource_exists::<HasScripts>));
    }

    fn agent(world: &mut World) -> Entity {
        world.spawn((SequentialActions, Counts::default())).id()
    }

    fn start(self, workload: Workload, commands: &mut Commands, agents: &'static [Entity]) {
        if workload == Workload::Script {
            commands.insert_resource(HasScripts);
        }
        match self {
            Self::Each => add_all(workload, commands, agents),
            Self::Batched => commands.queue(move |world: &mut World| add_all(workload, world, agents)),
        }
    }
}

fn add_all(workload: Workload, proxy: &mut impl ActionsProxy, agents: &[Entity]) {
    for (slot, &agent) in (0..).zip(agents) {
        let stamp = move |_: Entity, world: &mut World| {
            world.resource_mut::<Board>().stamp(slot);
            true
        };
        let counts = |left, is_race| Counts { slot, left, is_race };
        let mut actions = proxy.actions(agent);
        match workload {
            Workload::Script => actions.add((counts([3, 5], false), Wait(10), counts([4, 8], true), stamp)),
            Workload::Sleepers => actions.add(Doze { sleeper: Sleeper::new(slot), until: 0 }),
            Workload::Churn => actions.add(stamp),
        };
    }
}

/// Spares the other workloads the counting system.
#[derive(Resource)]
struct HasScripts;

#[derive(Component, Clone, Copy, Default)]
struct Counts {
    slot: u32,
    left: [u32; 2],
    is_race: bool,
}

impl Counts {
    fn step(&mut self, board: &mut Board) {
        for index in 0..2 {
            if self.left[index] > 0 && board.count_down(self.slot, &mut self.left[index]) && self.is_race {
                self.left = [0; 2];
            }
        }
    }
}

fn count(mut agents: Query<&mut Counts>, mut board: ResMut<Board>) {
    agents.iter_mut().for_each(|mut counts| counts.bypass_change_detection().step(&mut board));
}

impl Action for Counts {
    fn is_finished(&self, agent: Entity, world: &World) -> bool {
        world.get::<Self>(agent).is_some_and(|counts| counts.left == [0; 2])
    }

    fn on_start(&mut self, agent: Entity, world: &mut World) -> bool {
        // The race starts after this frame's `Update`.
        if self.is_race {
            self.step(&mut world.resource_mut());
        }
        *world.get_mut(agent).expect("every agent has counts") = *self;
        false
    }

    fn on_stop(&mut self, _: Option<Entity>, _: &mut World, _: StopReason) {}
}

/// A number of frames, and once it has started the frame in which it ends.
struct Wait(u32);

impl Action for Wait {
    fn is_finished(&self, _: Entity, world: &World) -> bool {
        world.resource::<Board>().frame >= self.0
    }

    fn on_start(&mut self, _: Entity, world: &mut World) -> bool {
        self.0 += world.resource::<Board>().frame;
        false
    }

    fn on_stop(&mut self, _: Option<Entity>, _: &mut World, _: StopReason) {}
}

struct Doze {
    sleeper: Sleeper,
    until: u32,
}

impl Action for Doze {
    fn is_finished(&self, _: Entity, world: &World) -> bool {
        world.resource::<Board>().frame >= self.until
    }

    fn on_start(&mut self, _: Entity, world: &mut World) -> bool {
        let mut board = world.resource_mut::<Board>();
        self.until = board.frame + self.sleeper.wake(&mut board);
        false
    }

    fn on_stop(&mut self, _: Option<Entity>, _: &mut World, _: StopReason) {}

    /// Loops by queueing its own box again.
    fn on_drop(self: Box<Self>, agent: Option<Entity>, world: &mut World, reason: DropReason) {
        if let (Some(agent), DropReason::Done) = (agent, reason) {
            world.actions(agent).start(false).add(self as BoxedAction);
        }
    }
}
