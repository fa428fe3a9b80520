//! Running the cutscene beside the patrols, and skipping it.

use cuetree::prelude::*;

use crate::assets::Assets;
use crate::cutscene::cutscene;
use crate::game::Game;
use crate::patrol::{Beat, PATROLS, patrol};

pub struct Play {
    pub game: Game,
    /// Its clock starts with the cutscene, however long the load took.
    pub scheduler: Scheduler<Game>,
    pub cutscene: TaskId,
    skip_at: Option<Duration>,
}

impl Play {
    pub fn new(assets: &Assets, skip_at: Option<Duration>) -> Self {
        Self::of(cutscene(assets), assets, skip_at)
    }

    /// The same with another cutscene, such as one from a script file.
    pub fn of(cutscene: impl Act<Game>, assets: &Assets, skip_at: Option<Duration>) -> Self {
        let mut scheduler = Scheduler::new();
        let cutscene = scheduler.spawn(cutscene);
        let patrol = patrol();
        for (guard, route) in assets.routes.iter().enumerate() {
            scheduler.spawn_in(PATROLS, patrol.start(Beat::new(guard, route)).named(&route.guard));
        }
        Self { game: Game::new(assets), scheduler, cutscene, skip_at }
    }

    /// Plays one frame. The frame that reaches `skip_at` is cut there, so that the skip comes at the
    /// same instant at every frame rate.
    pub fn tick(&mut self, dt: Duration) -> Result<(), TickError> {
        let now = self.scheduler.now();
        match self.skip_at.take_if(|at| *at <= now + dt) {
            Some(at) => self.scheduler.tick(&mut self.game, at - now).and_then(|()| self.skip()),
            None => self.scheduler.tick(&mut self.game, dt),
        }
    }

    pub fn skip(&mut self) -> Result<(), TickError> {
        self.scheduler.skip(self.cutscene, &mut self.game).map(drop)
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        self.scheduler.progress(self.cutscene).unwrap_or(1.0)
    }

    pub fn is_over(&self) -> bool {
        !self.scheduler.is_alive(self.cutscene)
    }
}
