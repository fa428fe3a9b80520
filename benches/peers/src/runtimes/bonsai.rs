//! bonsai-bt: one behaviour tree a task. It has no way to park a tree, so all are ticked.

use bonsai_bt::{Action, BT, Event, RUNNING, Running, Success, UpdateArgs};

use super::{LIBRARIES, Runtime};
use crate::world::World;

pub trait Leaf: Clone + 'static {
    /// bonsai-bt's actions are immutable, so what they change lives in the tree's blackboard.
    type Board;

    /// Returns whether the action is done.
    fn run(&self, board: &mut Self::Board, world: &mut World) -> bool;
}

pub struct Bonsai<L: Leaf> {
    pub trees: Vec<BT<L, L::Board>>,
    world: World,
}

impl<L: Leaf> Bonsai<L> {
    #[inline]
    pub fn spawn_leaf(&mut self, leaf: L, board: L::Board) {
        self.trees.push(BT::new(Action(leaf), board));
    }
}

impl<L: Leaf> Runtime for Bonsai<L> {
    const NAME: &str = "bonsai-bt";
    const GROUP: &str = LIBRARIES;

    fn new(world: World) -> Self {
        let trees = Vec::new();
        Self { trees, world }
    }

    fn frame(&mut self) {
        self.world.frame += 1;
        // Time is in frames, and a finished action leaves none, so `Wait(n)` is `wait_ticks(n)`.
        let event = Event::from(UpdateArgs { dt: 1.0 });
        self.trees.retain_mut(|tree| {
            let status = tree.tick(&event, &mut |args, board| {
                let done = args.action.run(board, &mut self.world);
                if done { (Success, 0.0) } else { RUNNING }
            });
            matches!(status, Some((Running, _)))
        });
    }

    fn world(&self) -> &World {
        &self.world
    }
}
