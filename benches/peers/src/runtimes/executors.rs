//! The async libraries, and a bare `Vec` of boxed futures, each in its fastest form.

use std::future::pending;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Wake, Waker};

use async_executor::StaticExecutor;
use futures::task::LocalSpawnExt;

use super::{BARE, LIBRARIES};

/// How a task gets to run again in the next frame.
pub enum Resume {
    /// It leaves its waker on the timing wheel.
    Wheel,
    /// It wakes itself, which is cheaper, as the executor polls a task at most once a run.
    SelfWake,
    /// Every task is polled every frame.
    Always,
}

pub trait Executor: 'static {
    const NAME: &str;
    const GROUP: &str = LIBRARIES;
    const RESUME: Resume = Resume::Wheel;

    fn new() -> Self;

    fn spawn(&mut self, task: impl Future<Output = ()> + Send + 'static);

    /// Calls `wake`, then polls until no task is ready.
    fn run(&mut self, wake: impl FnOnce());
}

/// The static kind keeps no locked list of its tasks, as `LocalExecutor` does.
pub struct AsyncExecutor(&'static StaticExecutor);

impl Executor for AsyncExecutor {
    const NAME: &str = "async-executor";

    fn new() -> Self {
        Self(Box::leak(Box::new(StaticExecutor::new())))
    }

    fn spawn(&mut self, task: impl Future<Output = ()> + Send + 'static) {
        self.0.spawn(task).detach();
    }

    fn run(&mut self, wake: impl FnOnce()) {
        wake();
        while self.0.try_tick() {}
    }
}

impl Drop for AsyncExecutor {
    /// A task whose last waker is gone is queued once more to be freed.
    fn drop(&mut self) {
        self.run(|| {});
    }
}

pub struct LocalPool {
    pool: futures::executor::LocalPool,
    spawner: futures::executor::LocalSpawner,
}

impl Executor for LocalPool {
    const NAME: &str = "LocalPool";

    fn new() -> Self {
        let pool = futures::executor::LocalPool::new();
        let spawner = pool.spawner();
        Self { pool, spawner }
    }

    fn spawn(&mut self, task: impl Future<Output = ()> + Send + 'static) {
        self.spawner.spawn_local(task).expect("the pool is alive");
    }

    fn run(&mut self, wake: impl FnOnce()) {
        wake();
        self.pool.run_until_stalled();
    }
}

/// Polled by hand, which spares it a runtime's `block_on` and parking in every frame.
pub struct LocalSet {
    set: tokio::task::LocalSet,
    more: Arc<MoreWork>,
    waker: Waker,
}

/// The set yields after every 61 tasks, and wakes its caller to ask for another poll.
#[derive(Default)]
struct MoreWork(AtomicBool);

impl Wake for MoreWork {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

impl Executor for LocalSet {
    const NAME: &str = "tokio LocalSet";

    fn new() -> Self {
        let set = tokio::task::LocalSet::new();
        let more = Arc::<MoreWork>::default();
        let waker = more.clone().into();
        Self { set, more, waker }
    }

    fn spawn(&mut self, task: impl Future<Output = ()> + Send + 'static) {
        self.set.spawn_local(task);
    }

    fn run(&mut self, wake: impl FnOnce()) {
        // Inside the set, a wake goes straight to its local queue.
        let mut frame = pin!(self.set.run_until(async {
            wake();
            pending::<()>().await;
        }));
        loop {
            self.more.0.store(false, Relaxed);
            let _ = frame.as_mut().poll(&mut Context::from_waker(&self.waker));
            if !self.more.0.load(Relaxed) {
                break;
            }
        }
    }
}

pub struct Cosync(cosync::Cosync<()>);

impl Executor for Cosync {
    const NAME: &str = "cosync";
    // `Cosync::run` returns when the first task it left pending comes round again, so it spins
    // if that one parks while another wakes itself. No workload mixes the two in one frame.
    const RESUME: Resume = Resume::SelfWake;

    fn new() -> Self {
        Self(cosync::Cosync::new())
    }

    fn spawn(&mut self, task: impl Future<Output = ()> + Send + 'static) {
        self.0.queue(|_| task);
    }

    fn run(&mut self, wake: impl FnOnce()) {
        wake();
        self.0.run(&mut ());
    }
}

pub struct BareFutures(Vec<Pin<Box<dyn Future<Output = ()>>>>);

impl Executor for BareFutures {
    const NAME: &str = "bare futures";
    const GROUP: &str = BARE;
    const RESUME: Resume = Resume::Always;

    fn new() -> Self {
        Self(Vec::new())
    }

    fn spawn(&mut self, task: impl Future<Output = ()> + Send + 'static) {
        self.0.push(Box::pin(task));
    }

    fn run(&mut self, wake: impl FnOnce()) {
        wake();
        let mut cx = Context::from_waker(Waker::noop());
        self.0.retain_mut(|task| task.as_mut().poll(&mut cx).is_pending());
    }
}
