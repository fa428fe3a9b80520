//! A test kit for your scripts: play one on virtual time, in every way that it can go.
//!
//! A [`Rehearsal`] knows how to set the script up. Each check plays it afresh as often as it needs to.
//!
//! ```
//! use cuetree::prelude::*;
//! use cuetree::testing::Rehearsal;
//!
//! #[derive(Clone, Debug, Default, PartialEq)]
//! struct Game { x: f32, input_locked: bool }
//!
//! fn scene() -> impl Act<Game> {
//!     seq((
//!         call(|game: &mut Game| game.input_locked = true),
//!         tween(|game: &mut Game| &mut game.x, 40.0, Duration::from_secs(1)),
//!     ))
//!     .finally(|game: &mut Game, _: Outcome| game.input_locked = false)
//! }
//!
//! let rehearsal = Rehearsal::new(|_| (Game::default(), scene()));
//! assert_eq!(rehearsal.run()?.x, 40.0);
//! rehearsal.check_frame_rates([7, 30, 144], Game::clone)?;
//! rehearsal.check_skips(Game::clone)?;
//! rehearsal.check_cancels(|game| !game.input_locked)?;
//! # Ok::<(), cuetree::testing::Failure>(())
//! ```

mod checks;
mod explore;
mod failure;
mod moves;
mod rewind;
mod schedule;
mod stage;
mod take;

use std::fmt;
use std::time::Duration;

pub use self::explore::{Bounds, Ending, Exploration};
pub use self::failure::{Failure, Verdict};
pub use self::stage::{Stage, Supplier};
use self::take::Take;
use crate::act::Act;
use crate::id::TaskId;
use crate::limits::SKIPPED_TIME;
use crate::runtime::Terms;
use crate::scheduler::Scheduler;

type SetUp<'a, W> = dyn Fn(&mut Stage<W>) -> (W, TaskId) + 'a;
type Player<'a, W> = dyn Fn(&mut W, &mut Scheduler<W>) + 'a;

/// A script under test, and how to play it. See the [module](self) for an example.
///
/// A run lasts until the script ends. No loader thread is started: a [`load`](crate::load) runs on the
/// test's thread after the tick that reached it, so every run is repeatable.
#[must_use = "a rehearsal does nothing until it is run or checked"]
pub struct Rehearsal<'a, W: 'static> {
    set_up: Box<SetUp<'a, W>>,
    player: Option<Box<Player<'a, W>>>,
    frame: Duration,
    time_limit: Duration,
    patience: Duration,
    bounds: Bounds,
}

impl<'a, W> Rehearsal<'a, W> {
    /// `set_up` makes a fresh world and script for each run, and must make the same each time. On the
    /// [`Stage`] it can declare what comes from outside, and spawn other tasks.
    #[track_caller]
    pub fn new<A: Act<W>>(set_up: impl Fn(&mut Stage<W>) -> (W, A) + 'a) -> Self {
        let site = std::panic::Location::caller();
        let set_up = move |stage: &mut Stage<W>| {
            let (world, script) = set_up(stage);
            (world, stage.scheduler().spawn_on(script, Terms { site, ..Terms::default() }))
        };
        Self {
            set_up: Box::new(set_up),
            player: None,
            frame: frame_at(60.0),
            time_limit: SKIPPED_TIME,
            patience: Duration::from_secs(5),
            bounds: Bounds::default(),
        }
    }

    /// Sets the ticks a second. The default is 60. A check at every tick takes time by its square.
    ///
    /// # Panics
    ///
    /// Unless `rate` is from 0.001 to 1,000,000.
    pub fn frame_rate(mut self, rate: impl Into<f64>) -> Self {
        self.frame = frame_at(rate.into());
        self
    }

    /// Sets the virtual time in which the script must end. The default is ten minutes.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = limit;
        self
    }

    /// Sets how long a run waits, on the wall clock, for a resource or a future that is not the kit's,
    /// before it gives up. The default is five seconds.
    pub fn patience(mut self, patience: Duration) -> Self {
        self.patience = patience;
        self
    }

    /// Calls `player` before each tick, to do what the rest of the game would.
    pub fn each_tick(mut self, player: impl Fn(&mut W, &mut Scheduler<W>) + 'a) -> Self {
        self.player = Some(Box::new(player));
        self
    }

    /// Sets how far [`explore`](Self::explore) goes.
    pub fn bounds(mut self, bounds: Bounds) -> Self {
        self.bounds = bounds;
        self
    }

    /// Plays the script to its end, and gives the world.
    ///
    /// # Errors
    ///
    /// With the live tree, if it does not end within the time limit. Also if any task fails or panics.
    pub fn run(&self) -> Result<W, Failure> {
        Take::new(self).into_end()
    }
}

impl<W> fmt::Debug for Rehearsal<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frame, time_limit, bounds, .. } = self;
        let mut fields = f.debug_struct("Rehearsal");
        fields.field("frame", frame).field("time_limit", time_limit).field("bounds", bounds).finish_non_exhaustive()
    }
}

/// Rounded up, so that a second takes no more ticks than the rate says.
fn frame_at(rate: f64) -> Duration {
    assert!((1e-3..=1e6).contains(&rate), "a frame rate must be from 0.001 to 1,000,000, but is {rate}");
    Duration::from_nanos((1e9 / rate).ceil() as u64)
}
