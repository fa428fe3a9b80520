//! Work that runs in every frame, as a graph that is planned once and executed on many threads.
//!
//! A node's parameters say which data it reads and writes. [`Builder::build`] orders the nodes that
//! would conflict, so a frame needs no locks on data, no look-ups and no allocation, and gives the
//! same result on any number of threads.
//!
//! ```
//! use cuetree::pipeline::{ByRange, Shards};
//! use cuetree::prelude::*;
//!
//! struct Positions(Vec<f32>);
//! struct Wind(f32);
//! struct Furthest(f32);
//!
//! let mut builder = Pipeline::builder();
//! builder.insert(Wind(0.0)).insert(Furthest(0.0));
//! builder.insert_shards(ByRange::new(4, 1000).split(vec![0.0; 1000]).into_iter().map(Positions));
//!
//! builder.add("weather", |wind: &mut Wind| wind.0 += 2.0);
//! builder.add_sharded("drift", |positions: &mut Positions, wind: &Wind| {
//!     positions.0.iter_mut().for_each(|x| *x += wind.0);
//! });
//! builder.add("measure", |shards: Shards<Positions>, furthest: &mut Furthest| {
//!     furthest.0 = shards.iter().flat_map(|shard| &shard.0).copied().fold(0.0, f32::max);
//! });
//!
//! let mut pipeline = builder.build()?;
//! assert_eq!(pipeline.plan().levels()[1], ["drift[0]", "drift[1]", "drift[2]", "drift[3]"]);
//! pipeline.run(&(), Duration::from_millis(16))?;
//! assert_eq!(pipeline.get::<Furthest>().unwrap().0, 2.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod act;
mod bell;
mod builder;
mod conflicts;
mod cx;
mod error;
mod journal;
mod layout;
#[cfg(doctest)]
mod misuse;
mod outbox;
mod pace;
mod picture;
mod plan;
mod pool;
mod priority;
mod queues;
mod raw;
mod recording;
mod shard;
mod system;

use std::fmt;
use std::time::{Duration, Instant};

pub use act::run_pipeline;
pub use builder::{Builder, NewNode};
pub use cx::{IntoNodeStep, NodeCx, NodeStep, NodeWait};
pub use error::{BuildError, FrameError};
pub use pace::Spread;
pub use plan::{Edge, PipelinePlan, Reason};
pub use pool::Pool;
pub use raw::{Param, Shards, ShardsMut, Work};
pub use shard::{ByKey, ByRange};
pub use system::{Order, System};

use self::layout::Layout;
use self::pace::{Choice, Pace, Profile};
use self::raw::Engine;
use crate::resource::panic_message;
use crate::sync::stealing::IS_MODELLED;
use crate::time::nanos;

/// A planned graph of nodes, together with their data. See the [module](self) for an example.
///
/// `W` is a world of your own, which each frame borrows and nodes reach by [`NodeCx::world`].
pub struct Pipeline<W = ()> {
    engine: Engine<W>,
    spread: Spread,
    was_spread: bool,
    pace: Pace,
    /// When the latest timed frame ended.
    ended: Option<Instant>,
    plan: PipelinePlan,
    pool: Pool,
    recorder: Option<Box<recording::Recorder>>,
}

impl<W: Sync + 'static> Pipeline<W> {
    /// An empty builder.
    pub fn builder() -> Builder<W> {
        Builder::new()
    }

    fn new(Layout { bodies, data, shape, plan }: Layout<W>, pool: Pool) -> Self {
        let nodes = bodies.len();
        let seat = if nodes > 1 { pool.enlist(nodes) } else { None };
        let (engine, pace) = (Engine::new(bodies, data, shape, seat), Pace::new(nodes, pool.threads()));
        Self { engine, spread: Spread::Auto, was_spread: false, pace, ended: None, plan, pool, recorder: None }
    }

    /// Runs one frame, and returns when every node has had its turn. This thread works too.
    ///
    /// Messages stay for [`take_posted`](Self::take_posted) until the next frame begins. To have them
    /// posted to a scheduler, run the frame with [`run_pipeline`].
    ///
    /// # Errors
    ///
    /// If nodes failed. The nodes that the plan puts after them were left out, and all others ran.
    /// The next frame starts afresh.
    ///
    /// # Panics
    ///
    /// If a node panicked, with the node's name and its message. The frame ends as after an error,
    /// and the pipeline stays usable.
    #[inline]
    pub fn run(&mut self, world: &W, dt: Duration) -> Result<(), FrameError> {
        self.run_nodes(world, dt);
        self.conclude()
    }

    #[inline]
    fn run_nodes(&mut self, world: &W, dt: Duration) {
        self.engine.journal.open();
        if self.recorder.is_some() {
            self.run_traced(world, dt);
        } else if self.pace.skips_clock() || self.is_alone() {
            self.was_spread = false;
            self.engine.run_alone::<false>(world, dt);
        } else if IS_MODELLED {
            self.was_spread = true;
            self.engine.run_spread::<false>(world, dt);
        } else {
            self.run_timed(world, dt);
        }
    }

    #[inline]
    fn is_alone(&self) -> bool {
        self.spread == Spread::Never || self.engine.seat().is_none()
    }

    fn run_timed(&mut self, world: &W, dt: Duration) {
        let start = Instant::now();
        let gap = self.ended.map_or(u64::MAX, |ended| nanos(start - ended));
        let Choice { spread, profile } = self.pace.choose(self.spread, gap);
        match (spread, profile || self.recorder.is_some()) {
            (false, false) => self.engine.run_alone::<false>(world, dt),
            (false, true) => self.engine.run_alone::<true>(world, dt),
            (true, false) => self.engine.run_spread::<false>(world, dt),
            (true, true) => self.engine.run_spread::<true>(world, dt),
        }
        let end = Instant::now();
        let profile = profile.then(|| {
            let work = self.engine.learn_costs();
            Profile { work, ranked_work: self.engine.priorities().work(), span: self.engine.priorities().span() }
        });
        self.pace.record(self.spread, spread, nanos(end - start), profile);
        self.was_spread = spread;
        // Ranking a large graph takes a while, and must not pass for a pause between frames.
        self.ended = Some(if profile.is_some() { Instant::now() } else { end });
    }

    #[inline]
    fn conclude(&mut self) -> Result<(), FrameError> {
        if self.engine.journal.has_setbacks() { self.report() } else { Ok(()) }
    }

    #[cold]
    fn report(&mut self) -> Result<(), FrameError> {
        let faults = self.engine.journal.close();
        let named = faults.errors.into_iter().map(|(node, error)| error.within(self.plan.name_at(node)));
        let failed = Some(FrameError(named.collect())).filter(|failed| !failed.errors().is_empty());
        if let Some((node, panic)) = faults.panic {
            let also = failed.map(|failed| format!("; also, {failed}")).unwrap_or_default();
            panic!("node `{}` panicked: {}{also}", self.plan.name_at(node), panic_message(&*panic));
        }
        failed.map_or(Ok(()), Err)
    }
}

/// Data and messages, between frames.
impl<W> Pipeline<W> {
    /// The value of type `T`. `None` if there is none, or if it is sharded.
    pub fn get<T: Sync + 'static>(&self) -> Option<&T> {
        self.engine.data.get()
    }

    /// As [`get`](Self::get), to change.
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.engine.data.get_mut()
    }

    /// The shards of type `T`. A value that is not sharded counts as one shard.
    pub fn shards<T: Sync + 'static>(&self) -> Option<Shards<'_, T>> {
        self.engine.data.shards()
    }

    /// As [`shards`](Self::shards), to change.
    pub fn shards_mut<T: 'static>(&mut self) -> Option<ShardsMut<'_, T>> {
        self.engine.data.shards_mut()
    }

    /// Takes the messages of type `E` that were posted in the latest [`run`](Self::run), in plan order.
    /// Those that the iterator does not reach stay for another call.
    pub fn take_posted<E: 'static>(&mut self) -> impl Iterator<Item = E> {
        self.engine.journal.outboxes().flat_map(|outbox| outbox.take())
    }
}

/// The plan and the threads.
impl<W> Pipeline<W> {
    /// The order of the nodes, and the reasons for it.
    pub fn plan(&self) -> &PipelinePlan {
        &self.plan
    }

    /// Each node that was suspended when the latest frame ended, with its resource's name, in plan order.
    pub fn suspended(&self) -> impl Iterator<Item = (&str, &str)> {
        self.engine.journal.waits().map(|(node, resource)| (self.plan.name_at(node), resource))
    }

    /// The chain of nodes that takes longest, and so bounds the frame on any number of threads.
    ///
    /// It goes by measured costs. Before the first frame, on one thread and under [`Spread::Never`]
    /// nothing is measured, and all nodes count the same.
    pub fn critical_path(&self) -> Vec<&str> {
        self.engine.critical_path().map(|node| self.plan.name_at(node)).collect()
    }

    /// Sets when frames use the pool's workers. The default is [`Spread::Auto`].
    pub fn set_spread(&mut self, spread: Spread) {
        self.spread = spread;
        self.pace = Pace::new(self.plan.order_ids().len(), self.pool.threads());
    }

    /// Whether the latest frame was offered to the pool's workers.
    pub fn was_spread(&self) -> bool {
        self.was_spread
    }

    /// The pool that the pipeline runs on, which others can share.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }
}

impl<W> Drop for Pipeline<W> {
    fn drop(&mut self) {
        self.engine.seat().into_iter().for_each(|seat| self.pool.dismiss(seat));
    }
}

impl<W> fmt::Debug for Pipeline<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipeline")
            .field("levels", &self.plan.levels())
            .field("pool", &self.pool)
            .finish_non_exhaustive()
    }
}
