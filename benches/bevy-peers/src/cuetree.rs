//! cuetree, with a command for each task, for each task of an entity, and for all of them.

use bevy::prelude::*;
use cuetree_bevy::prelude::*;

use crate::work::{Board, Contender, Sleeper, Workload};

#[derive(Clone, Copy)]
pub enum Cuetree {
    Free,
    Owned,
    Batched,
}

impl Contender for Cuetree {
    fn set_up(self, app: &mut App) {
        app.add_plugins(CuetreePlugin::default());
    }

    fn start(self, workload: Workload, commands: &mut Commands, agents: &'static [Entity]) {
        let stamp = |slot| call(move |board: &mut Board| board.stamp(slot));
        let count = |slot, mut left| {
            move |board: &mut Board, _: &mut Cx<Board>| {
                if board.count_down(slot, &mut left) { Step::Done } else { Step::Continue }
            }
        };
        match workload {
            Workload::Script => self.start_each(commands, agents, move |slot| {
                let count = |left| count(slot, left);
                seq((para((count(3), count(5))), wait_ticks(10), race((count(4), count(8))), stamp(slot)))
            }),
            Workload::Sleepers => self.start_each(commands, agents, |slot| {
                let mut sleeper = Sleeper::new(slot);
                move |board: &mut Board, cx: &mut Cx<Board>| cx.sleep_ticks(sleeper.wake(board))
            }),
            Workload::Churn => self.start_each(commands, agents, stamp),
        }
    }
}

impl Cuetree {
    fn start_each<A: Act<Board> + Send>(
        self,
        commands: &mut Commands,
        agents: &[Entity],
        act: impl Fn(u32) -> A + Send + 'static,
    ) {
        let acts = (0..agents.len() as u32).map(move |slot| on_resource(act(slot)));
        match self {
            Self::Free => acts.for_each(|act| _ = commands.start(act)),
            Self::Owned => acts.zip(agents).for_each(|(act, &agent)| _ = commands.entity(agent).start(act)),
            Self::Batched => commands.start_batch(acts),
        }
    }
}
