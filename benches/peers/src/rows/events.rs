//! Row 7: 10,000 messages of 16 bytes a frame, each seen by four readers.

use std::array;
use std::hint::black_box;

use bevy_ecs::message::{Message, MessageCursor, Messages};
use cuetree::prelude::*;

use crate::harness::{Case, Contender, Stopwatch, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{BARE, CUETREE, Cue, LIBRARIES, Runtime};
use crate::world::World;

const MESSAGES: u32 = 10_000;
const READERS: usize = 4;
const FRAMES: u32 = 50;

/// Readers sum one field, so that the row times the queue and not their arithmetic.
#[derive(Clone, Copy, Message)]
#[expect(dead_code, reason = "the other fields give a message its size")]
struct Hit {
    source: u32,
    target: u32,
    damage: u32,
    frame: u32,
}

const _: () = assert!(size_of::<Hit>() == 16);

fn hits(frame: u32) -> impl Iterator<Item = Hit> {
    (0..MESSAGES).map(move |source| Hit { source, target: source + frame, damage: source ^ frame, frame })
}

#[inline]
fn tally<'a>(world: &mut World, reader: u32, hits: impl IntoIterator<Item = &'a Hit>) {
    let damage = hits.into_iter().map(|hit| hit.damage);
    world.add(reader, damage.fold(0, u32::wrapping_add));
}

#[derive(Clone, Copy)]
enum Posting {
    OneByOne,
    Batch,
}

impl Posting {
    #[inline]
    fn post(self, queue: &mut impl Queue, frame: u32) {
        match self {
            Self::OneByOne => hits(frame).for_each(|hit| queue.one(hit)),
            Self::Batch => queue.all(hits(frame)),
        }
    }
}

trait Queue {
    fn one(&mut self, hit: Hit);
    fn all(&mut self, hits: impl Iterator<Item = Hit>);
}

impl Queue for Scheduler<World> {
    fn one(&mut self, hit: Hit) {
        self.post(hit);
    }

    fn all(&mut self, hits: impl Iterator<Item = Hit>) {
        self.post_all(hits);
    }
}

impl Queue for Messages<Hit> {
    fn one(&mut self, hit: Hit) {
        self.write(hit);
    }

    fn all(&mut self, hits: impl Iterator<Item = Hit>) {
        self.write_batch(hits);
    }
}

impl Queue for Vec<Hit> {
    fn one(&mut self, hit: Hit) {
        self.push(hit);
    }

    fn all(&mut self, hits: impl Iterator<Item = Hit>) {
        self.extend(hits);
    }
}

pub fn cases() -> Vec<Case> {
    let case = |variant: &str, contenders, target| Case {
        title: format!("events, {variant}"),
        slots: READERS as u32,
        unit: Unit::ns("message", MESSAGES * FRAMES),
        contenders,
        targets: vec![target],
        count_heap: false,
    };
    let readers = |variant, posting| {
        let contenders = vec![cue_readers(posting), bevy(posting), plain_vec(posting)];
        let target = Target::Time(CUETREE, Goal::Faster(2.0), LIBRARIES);
        case(variant, contenders, target)
    };
    let within_2x = || Target::Time(CUETREE, Goal::Within(2.0), BARE);
    vec![
        readers("readers, posted one by one", Posting::OneByOne),
        readers("readers, posted as a batch", Posting::Batch),
        case("each_event, handlers of one type", vec![cue_listeners::<0, 0, 0>(), callbacks::<0, 0, 0>()], within_2x()),
        case(
            "each_event, handlers of four types",
            vec![cue_listeners::<1, 2, 3>(), callbacks::<1, 2, 3>()],
            within_2x(),
        ),
    ]
}

fn cue_frames(cue: &mut Cue, watch: &mut Stopwatch, posting: Posting, read: impl Fn(&mut Cue)) {
    watch.time(|| {
        for _ in 0..FRAMES {
            posting.post(&mut cue.scheduler, cue.world.frame);
            cue.frame();
            read(cue);
        }
    });
}

fn cue_readers(posting: Posting) -> Contender {
    Cue::contender(move |cue| {
        let readers: [_; READERS] = array::from_fn(|_| cue.scheduler.reader::<Hit>());
        move |cue: &mut Cue, watch: &mut Stopwatch| {
            cue_frames(cue, watch, posting, |cue| {
                for (slot, reader) in (0..).zip(&readers) {
                    tally(&mut cue.world, slot, cue.scheduler.read(reader));
                }
            });
        }
    })
}

/// The first handler is of kind 0, and the others of kinds `B`, `C` and `D`.
fn cue_listeners<const B: u32, const C: u32, const D: u32>() -> Contender {
    Cue::contender(|cue| {
        cue.scheduler.spawn(each_event(listener::<0>(0)));
        cue.scheduler.spawn(each_event(listener::<B>(1)));
        cue.scheduler.spawn(each_event(listener::<C>(2)));
        cue.scheduler.spawn(each_event(listener::<D>(3)));
        |cue: &mut Cue, watch: &mut Stopwatch| cue_frames(cue, watch, Posting::OneByOne, |_| {})
    })
}

fn listener<const KIND: u32>(slot: u32) -> impl FnMut(&mut World, &Hit) + Clone {
    move |world, hit| world.add(slot, hit.damage ^ KIND)
}

/// A peer that posts to a queue `Q`. `set_up` returns what reads and then clears it.
fn peer<Q: Queue + Default + 'static, D: FnMut(&mut Q, &mut World) + 'static>(
    group: &'static str,
    name: &str,
    posting: Posting,
    set_up: fn() -> D,
) -> Contender {
    Contender::new(group, name, move |mut world| {
        let (mut queue, mut deliver) = (Q::default(), set_up());
        move |watch: &mut Stopwatch| {
            watch.time(|| {
                for _ in 0..FRAMES {
                    posting.post(&mut queue, world.frame);
                    world.frame += 1;
                    deliver(&mut queue, &mut world);
                }
            });
            world.checksum()
        }
    })
}

/// The bare `Messages` with cursors: no ECS world, systems or schedule.
fn bevy(posting: Posting) -> Contender {
    peer(LIBRARIES, "bevy_ecs Messages", posting, || {
        let mut cursors: [MessageCursor<Hit>; READERS] = Default::default();
        move |messages: &mut Messages<Hit>, world: &mut World| {
            for (slot, cursor) in (0..).zip(&mut cursors) {
                tally(world, slot, cursor.read(messages));
            }
            messages.update();
        }
    })
}

fn plain_vec(posting: Posting) -> Contender {
    peer(BARE, "plain Vec", posting, || {
        |queue: &mut Vec<Hit>, world: &mut World| {
            for slot in 0..READERS as u32 {
                // Or the compiler would sum once for all four readers.
                tally(world, slot, black_box(queue.as_slice()));
            }
            queue.clear();
        }
    })
}

fn callbacks<const B: u32, const C: u32, const D: u32>() -> Contender {
    type Callback = Box<dyn FnMut(&mut World, &Hit)>;
    peer(BARE, "boxed callbacks", Posting::OneByOne, || {
        let mut callbacks: Vec<Callback> = vec![
            Box::new(listener::<0>(0)),
            Box::new(listener::<B>(1)),
            Box::new(listener::<C>(2)),
            Box::new(listener::<D>(3)),
        ];
        move |queue: &mut Vec<Hit>, world: &mut World| {
            for hit in queue.drain(..) {
                callbacks.iter_mut().for_each(|hear| hear(world, &hit));
            }
        }
    })
}
