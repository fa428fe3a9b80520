//! cuetree and its peers behind one way to run a frame. Each row writes its own tasks for them.

mod bare;
mod bonsai;
mod executors;
pub mod host;
mod wheel;

use std::time::Duration;

use cuetree::prelude::Scheduler;

use crate::harness::{Contender, Stopwatch};
use crate::world::World;

pub use bare::{BareWheel, Closures, Node};
pub use bonsai::{Bonsai, Leaf};
pub use executors::{AsyncExecutor, BareFutures, Cosync, Executor, LocalPool, LocalSet, Resume};
pub use host::Async;

// The groups that targets name.
pub const CUETREE: &str = "cuetree";
pub const LIBRARIES: &str = "libraries";
pub const BARE: &str = "bare loops";
/// Shown for comparison, and in no group's target.
pub const EXTRA: &str = "extra";

pub const FRAME: Duration = Duration::from_nanos(16_666_667);

pub trait Runtime: Sized + 'static {
    const NAME: &str;
    const GROUP: &str;

    fn new(world: World) -> Self;

    fn frame(&mut self);

    fn world(&self) -> &World;

    /// Wraps each sample, for a runtime whose tasks reach the world through a thread-local.
    fn enter(&mut self, sample: impl FnOnce(&mut Self)) {
        sample(self);
    }

    /// A frame that begins with `wake`, which a runtime may call where its wakers are cheapest.
    fn frame_after(&mut self, wake: impl FnOnce()) {
        wake();
        self.frame();
    }

    fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.frame();
        }
    }

    /// A contender that keeps one runtime for all its samples. `set_up` returns the sample.
    fn contender<S>(set_up: impl Fn(&mut Self) -> S + 'static) -> Contender
    where
        S: FnMut(&mut Self, &mut Stopwatch) + 'static,
    {
        Contender::new(Self::GROUP, Self::NAME, move |world| {
            let mut runtime = Self::new(world);
            let mut sample = set_up(&mut runtime);
            move |watch: &mut Stopwatch| {
                runtime.enter(|runtime| sample(runtime, watch));
                runtime.world().checksum()
            }
        })
    }

    /// Spawns endless tasks once, and times `frames` frames a sample.
    fn steady(frames: u32, spawn: impl Fn(&mut Self) + 'static) -> Contender {
        Self::contender(move |runtime| {
            spawn(runtime);
            move |runtime: &mut Self, watch: &mut Stopwatch| watch.time(|| runtime.frames(frames))
        })
    }
}

pub struct Cue {
    pub scheduler: Scheduler<World>,
    pub world: World,
}

impl Runtime for Cue {
    const NAME: &str = CUETREE;
    const GROUP: &str = CUETREE;

    fn new(world: World) -> Self {
        let scheduler = Scheduler::new();
        Self { scheduler, world }
    }

    fn frame(&mut self) {
        self.world.frame += 1;
        let ticked = self.scheduler.tick(&mut self.world, FRAME);
        ticked.expect("no workload has a task that fails");
    }

    fn world(&self) -> &World {
        &self.world
    }
}

/// Calls a generic function once for each async library, giving an array.
macro_rules! each_executor {
    ($contender:ident ($($argument:expr),*)) => {{
        use $crate::runtimes::{Async, AsyncExecutor, Cosync, LocalPool, LocalSet};
        [
            $contender::<Async<AsyncExecutor>>($($argument),*),
            $contender::<Async<LocalPool>>($($argument),*),
            $contender::<Async<LocalSet>>($($argument),*),
            $contender::<Async<Cosync>>($($argument),*),
        ]
    }};
}
pub(crate) use each_executor;

/// Calls a generic function for cuetree, the bare loops and every library, giving a `Vec`.
/// bonsai-bt's trees have leaves of type `$leaf`.
macro_rules! each_runtime {
    ($contender:ident ($($argument:expr),*), $leaf:ty) => {{
        use $crate::runtimes::{Async, BareFutures, Bonsai, Closures, Cue};
        let mut all = vec![
            $contender::<Cue>($($argument),*),
            $contender::<Closures>($($argument),*),
            $contender::<Async<BareFutures>>($($argument),*),
            $contender::<Bonsai<$leaf>>($($argument),*),
        ];
        all.extend($crate::runtimes::each_executor!($contender($($argument),*)));
        all
    }};
}
pub(crate) use each_runtime;
