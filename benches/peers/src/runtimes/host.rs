//! What async tasks get besides an executor: the world, frame timers and flags to park on.
//!
//! These sit in a thread-local, the cheapest safe way for a future to reach them: a task holds
//! no `Rc`, and is `Send` for the executors that ask.

use std::cell::RefCell;
use std::future::poll_fn;
use std::mem::{self, ManuallyDrop};
use std::task::{Context, Poll, Waker};

use futures_lite::FutureExt;

use super::wheel::Wheel;
use super::{Executor, Resume, Runtime};
use crate::world::World;

pub struct Host {
    pub world: World,
    pub flags: Vec<Flag>,
    wheel: Wheel<Waker>,
}

#[derive(Clone, Default)]
pub struct Flag {
    pub value: Option<u32>,
    pub waker: Option<Waker>,
}

thread_local! {
    // Constant and never dropped, so that an access needs no check for first use.
    static HOST: ManuallyDrop<RefCell<Host>> = const {
        ManuallyDrop::new(RefCell::new(Host {
            world: World::EMPTY,
            flags: Vec::new(),
            wheel: Wheel::EMPTY,
        }))
    };
}

#[inline]
pub fn with<T>(work: impl FnOnce(&mut Host) -> T) -> T {
    HOST.with(|host| work(&mut host.borrow_mut()))
}

#[inline]
fn wake_after(frames: u32, cx: &Context) {
    with(|host| host.wheel.insert(frames, cx.waker().clone()));
}

/// Polls `future` once a frame. Wrapping a whole join costs one wake a frame, not one a branch.
pub fn each_frame<E: Executor>(
    mut future: impl Future<Output: Send> + Send + Unpin,
) -> impl Future<Output = ()> + Send {
    poll_fn(move |cx| {
        if future.poll(cx).is_ready() {
            return Poll::Ready(());
        }
        match E::RESUME {
            Resume::Wheel => wake_after(1, cx),
            Resume::SelfWake => cx.waker().wake_by_ref(),
            Resume::Always => {}
        }
        Poll::Pending
    })
}

/// Nothing else wakes a sleeping task, so it need not look at the clock.
pub fn sleep<E: Executor>(mut frames: u32) -> impl Future<Output = ()> + Send {
    poll_fn(move |cx| {
        if frames == 0 {
            return Poll::Ready(());
        }
        match E::RESUME {
            Resume::Wheel | Resume::SelfWake => wake_after(mem::take(&mut frames), cx),
            Resume::Always => frames -= 1,
        }
        Poll::Pending
    })
}

pub struct Async<E> {
    // Dropped first, so that the executor can still free the tasks that the wakers keep alive.
    host: Host,
    pub executor: E,
}

impl<E: Executor> Runtime for Async<E> {
    const NAME: &str = E::NAME;
    const GROUP: &str = E::GROUP;

    fn new(world: World) -> Self {
        let host = Host { world, flags: Vec::new(), wheel: Wheel::new() };
        let executor = E::new();
        Self { host, executor }
    }

    fn frame(&mut self) {
        self.frame_after(|| {});
    }

    fn frame_after(&mut self, wake: impl FnOnce()) {
        self.executor.run(|| {
            wake();
            with(|host| {
                host.world.frame += 1;
                host.wheel.advance(|_, waker| waker.wake());
            });
        });
    }

    fn world(&self) -> &World {
        &self.host.world
    }

    fn enter(&mut self, sample: impl FnOnce(&mut Self)) {
        with(|host| mem::swap(host, &mut self.host));
        sample(self);
        with(|host| mem::swap(host, &mut self.host));
    }
}
