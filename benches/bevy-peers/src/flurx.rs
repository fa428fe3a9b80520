//! bevy_flurx. Its leaves are runners on the bare world, which spares it setting up a system for each, and a
//! script is one chain of actions, which spares it waking its reactor between them.

use bevy::prelude::*;
use bevy_flurx::prelude::*;

use crate::work::{Board, Contender, Sleeper, Workload};

#[derive(Clone, Copy)]
pub struct Flurx;

impl Contender for Flurx {
    fn set_up(self, app: &mut App) {
        app.add_plugins(FlurxPlugin).init_schedule(Update);
    }

    /// A reactor is an entity of its own, which is despawned when it ends.
    fn start(self, workload: Workload, commands: &mut Commands, agents: &'static [Entity]) {
        (0..agents.len() as u32).for_each(|slot| Self::start_one(workload, commands, slot));
    }
}

impl Flurx {
    fn start_one(workload: Workload, commands: &mut Commands, slot: u32) {
        let stamp = move || {
            leaf(move |board| {
                board.stamp(slot);
                Some(())
            })
        };
        let count = move |mut left| leaf(move |board| board.count_down(slot, &mut left).then_some(()));
        match workload {
            Workload::Script => commands.spawn(Reactor::schedule(move |task| async move {
                let mut frames = 0..10;
                let wait = leaf(move |_| frames.next().is_none().then_some(()));
                let race = wait::either(count(4), count(8));
                task.will(Update, wait::both(count(3), count(5)).then(wait).then(race).then(stamp())).await;
            })),
            Workload::Sleepers => commands.spawn(Reactor::schedule(move |task| async move {
                let (mut sleeper, mut until) = (Sleeper::new(slot), 0);
                loop {
                    let doze = leaf(move |board| {
                        (board.frame >= until).then(|| {
                            let frames = sleeper.wake(board);
                            (sleeper, board.frame + frames)
                        })
                    });
                    (sleeper, until) = task.will(Update, doze).await;
                }
            })),
            Workload::Churn => {
                commands.spawn(Reactor::schedule(move |task| async move { task.will(Update, stamp()).await }))
            }
        };
    }
}

/// Calls `step` once a frame until it gives a value.
fn leaf<T: 'static>(step: impl FnMut(&mut Board) -> Option<T> + Send + Sync + 'static) -> ActionSeed<(), T> {
    ActionSeed::new(|(), output| Leaf { step, output })
}

struct Leaf<F, T> {
    step: F,
    output: Output<T>,
}

impl<T, F: FnMut(&mut Board) -> Option<T>> Runner for Leaf<F, T> {
    fn run(&mut self, world: &mut World, _: &mut CancellationHandlers) -> RunnerIs {
        let Some(value) = (self.step)(&mut world.resource_mut()) else { return RunnerIs::Running };
        self.output.set(value);
        RunnerIs::Completed
    }
}
