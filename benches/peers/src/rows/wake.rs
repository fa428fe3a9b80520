//! Row 6: each task waits on its own resource, uses the value and ends. In each of 100 frames,
//! 1% of the resources settle, in random order.
//!
//! Settling and the frame are timed; making the resources and parking the tasks are not.

use std::future::poll_fn;
use std::task::Poll;

use cuetree::prelude::*;
use futures::FutureExt;

use super::{SIZES, grouped, lives_a_sample};
use crate::harness::{Case, Contender, Stopwatch, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::host::{self, Flag};
use crate::runtimes::{Async, CUETREE, Cue, Executor, Runtime, each_executor};
use crate::world::{World, seeded};

const FRAMES: u32 = 100;
pub const VALUE: u32 = 7;

pub const FLAGS: &str = "bare flags";
pub const CHANNELS: &str = "one-shot channels";

pub fn cases() -> Vec<Case> {
    SIZES.map(case).into()
}

pub fn case(tasks: u32) -> Case {
    let mut contenders = vec![contender::<Cue>(tasks, Handle)];
    let mut add = |group, form, peers: [Contender; 4]| {
        contenders.extend(peers.map(|peer| peer.form(form).in_group(group)));
    };
    add(FLAGS, "flag", each_executor!(contender(tasks, BareFlag)));
    add(CHANNELS, "futures oneshot", each_executor!(contender(tasks, FuturesOneshot)));
    add(CHANNELS, "oneshot crate", each_executor!(contender(tasks, OneshotCrate)));
    Case {
        title: format!("wake, {} tasks", grouped(tasks)),
        slots: tasks,
        unit: Unit::ns("wake", lives_a_sample(tasks)),
        contenders,
        targets: vec![Target::Time(CUETREE, Goal::Faster(2.0), CHANNELS), Target::Time(CUETREE, Goal::Ahead, FLAGS)],
        count_heap: false,
    }
}

pub fn contender<R: Runtime>(tasks: u32, signal: impl Signal<R>) -> Contender {
    R::contender(move |_| {
        let mut order: Vec<_> = (0..tasks as usize).collect();
        seeded().shuffle(&mut order);
        move |runtime: &mut R, watch: &mut Stopwatch| {
            for _ in 0..lives_a_sample(tasks) / tasks {
                let park = |slot| Some(signal.spawn_waiter(runtime, slot));
                let mut by_slot: Vec<_> = (0..tasks).map(park).collect();
                runtime.frame();
                // Lined up beforehand, so that finding a sender is not a cache miss of ours.
                let senders: Vec<_> = order.iter().flat_map(|&i| by_slot[i].take()).collect();
                let mut senders = senders.into_iter();
                watch.time(|| {
                    for _ in 0..FRAMES {
                        let due = senders.by_ref().take((tasks / FRAMES) as usize);
                        runtime.frame_after(|| due.for_each(|sender| signal.settle(sender)));
                    }
                });
            }
        }
    })
}

#[inline]
pub fn receive(world: &mut World, slot: u32, value: u32) {
    world.add(slot, value.wrapping_mul(world.frame));
}

/// Something that a task of runtime `R` can wait on.
pub trait Signal<R>: Copy + 'static {
    type Sender;

    fn spawn_waiter(self, runtime: &mut R, slot: u32) -> Self::Sender;

    fn settle(self, sender: Self::Sender);
}

#[derive(Clone, Copy)]
struct Handle;

impl Signal<Cue> for Handle {
    type Sender = Resolver<u32>;

    fn spawn_waiter(self, cue: &mut Cue, slot: u32) -> Self::Sender {
        let (handle, resolver) = ResourceHandle::<u32>::pending("value");
        let task = move |world: &mut World, cx: &mut Cx<World>| match handle.get() {
            Some(&value) => {
                receive(world, slot, value);
                Step::Done
            }
            None => cx.suspend_on(&handle),
        };
        cue.scheduler.spawn(task);
        resolver
    }

    fn settle(self, resolver: Self::Sender) {
        resolver.resolve(VALUE);
    }
}

fn spawn_receiver<E: Executor>(runtime: &mut Async<E>, slot: u32, value: impl Future<Output = u32> + Send + 'static) {
    // `map` stores the future once, where an `async` block would store it twice.
    let task = value.map(move |value| host::with(|host| receive(&mut host.world, slot, value)));
    runtime.executor.spawn(task);
}

/// A slot in a `Vec`: no allocation, no atomics, and no use from another thread.
#[derive(Clone, Copy)]
struct BareFlag;

impl<E: Executor> Signal<Async<E>> for BareFlag {
    type Sender = u32;

    fn spawn_waiter(self, runtime: &mut Async<E>, slot: u32) -> u32 {
        host::with(|host| host.flags.resize(host.world.slots.len(), Flag::default()));
        let value = poll_fn(move |cx| {
            host::with(|host| {
                let flag = &mut host.flags[slot as usize];
                flag.value.take().map(Poll::Ready).unwrap_or_else(|| {
                    flag.waker = Some(cx.waker().clone());
                    Poll::Pending
                })
            })
        });
        spawn_receiver(runtime, slot, value);
        slot
    }

    fn settle(self, slot: u32) {
        host::with(|host| {
            let flag = &mut host.flags[slot as usize];
            flag.value = Some(VALUE);
            flag.waker.take().expect("the task is parked").wake();
        });
    }
}

/// The two channels have one shape and no common trait.
macro_rules! channel_signal {
    ($signal:ident, $($module:ident)::+) => {
        #[derive(Clone, Copy)]
        struct $signal;

        impl<E: Executor> Signal<Async<E>> for $signal {
            type Sender = $($module)::+::Sender<u32>;

            fn spawn_waiter(self, runtime: &mut Async<E>, slot: u32) -> Self::Sender {
                let (sender, receiver) = $($module)::+::channel();
                let value = receiver.into_future().map(|sent| sent.expect("every sender sends"));
                spawn_receiver(runtime, slot, value);
                sender
            }

            fn settle(self, sender: Self::Sender) {
                sender.send(VALUE).expect("the task is waiting");
            }
        }
    };
}

channel_signal!(FuturesOneshot, futures::channel::oneshot);
channel_signal!(OneshotCrate, oneshot);
