//! Running the cutscene beside the patrols, and skipping and recording it.

use std::io;
use std::path::Path;

use cuetree::Trace;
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
    /// It is over at this time, even in the middle of the cutscene.
    pub stop_at: Option<Duration>,
}

impl Play {
    pub fn new(assets: &Assets, skip_at: Option<Duration>) -> Self {
        Self::of(cutscene(assets), assets, skip_at)
    }

    /// The same with another cutscene, such as one from a script file.
    pub fn of(cutscene: impl Act<Game>, assets: &Assets, skip_at: Option<Duration>) -> Self {
        let mut play = Self::alone(cutscene, assets, skip_at);
        start_patrols(&mut play.scheduler, assets);
        play
    }

    /// The same with no patrols yet.
    pub fn alone(cutscene: impl Act<Game>, assets: &Assets, skip_at: Option<Duration>) -> Self {
        let mut scheduler = Scheduler::new();
        let cutscene = scheduler.spawn(cutscene);
        Self { game: Game::new(assets), scheduler, cutscene, skip_at, stop_at: None }
    }

    /// Plays one frame. The frame that reaches `skip_at` is cut there, so that the skip comes at the
    /// same instant at every frame rate.
    pub fn tick(&mut self, dt: Duration) -> Result<(), TickError> {
        let now = self.scheduler.now();
        let dt = self.stop_at.map_or(dt, |at| dt.min(at.saturating_sub(now)));
        match self.skip_at.take_if(|at| *at <= now + dt) {
            Some(at) => self.scheduler.tick(&mut self.game, at.saturating_sub(now)).and_then(|()| self.skip()),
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
        !self.scheduler.is_alive(self.cutscene) || self.stop_at.is_some_and(|at| self.scheduler.now() >= at)
    }
}

pub fn start_patrols(scheduler: &mut Scheduler<Game>, assets: &Assets) {
    let patrol = patrol();
    for (guard, route) in assets.routes.iter().enumerate() {
        scheduler.spawn_in(PATROLS, patrol.start(Beat::new(guard, route)).named(&route.guard));
    }
}

/// The file for `--trace`. With none, it does nothing.
pub struct Recording<'a> {
    file: Option<&'a Path>,
    trace: Trace,
}

impl<'a> Recording<'a> {
    /// A file that cannot be written is an error now, and not after the cutscene.
    pub fn start(file: Option<&'a Path>) -> io::Result<Self> {
        file.map_or(Ok(()), |file| Trace::default().save(file))?;
        Ok(Self { file, trace: Trace::default() })
    }

    pub fn watch<W: 'static>(&self, scheduler: &mut Scheduler<W>) {
        if self.file.is_some() {
            scheduler.start_trace(100_000);
        }
    }

    /// Adds what a scheduler has done to the file.
    pub fn write<W: 'static>(&mut self, name: &str, scheduler: &Scheduler<W>) -> io::Result<()> {
        self.trace = std::mem::take(&mut self.trace).merge(scheduler.trace().named(name));
        self.file.map_or(Ok(()), |file| self.trace.save(file))
    }
}
