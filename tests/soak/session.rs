//! The game loop, which meddles with its tasks at random in every frame.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use cuetree::Reader;
use cuetree::prelude::*;
use fastrand::Rng;

use crate::cast::{Cast, booked};
use crate::clocks::{self, Clocks, HALF_SPEED};

const SECOND: Duration = Duration::from_secs(1);
const FRAMES: u32 = 60;
const ENTITIES: u64 = 48;

#[derive(Default)]
pub struct Game {
    pub clocks: Clocks,
    pub ledger: Ledger,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Ledger {
    pub started: u64,
    pub done: u64,
    pub cancelled: u64,
    /// Those that panicked are among them.
    pub failed: u64,
    pub panicked: u64,
    ticks: u64,
    errors_returned: u64,
    panics_passed_on: u64,
    posted: u64,
    heard: u64,
    read: u64,
}

/// What a planned panic carries. Any other is a failed assertion.
pub struct Planned;

#[derive(Clone)]
pub struct Word {
    pub number: u64,
    pub text: String,
}

/// Each has a group that no other has had or will have, and one task at first.
struct Entity {
    group: Group,
    task: TaskId,
}

pub struct Session {
    scheduler: Scheduler<Game>,
    game: Game,
    random: Rng,
    cast: Cast,
    entities: Vec<Entity>,
    assets: [Option<Resolver<String>>; 8],
    words: (Sender<Word>, Reader<Word>),
    spawned: u64,
}

impl Session {
    pub fn new() -> Self {
        let mut scheduler = Scheduler::new();
        clocks::start(&mut scheduler);
        // Its pauses must cost it no message.
        let listener = each_event(|game: &mut Game, word: &Word| {
            assert_eq!(word.number, game.ledger.heard);
            game.ledger.heard += 1;
        });
        scheduler.spawn_in(HALF_SPEED, listener);
        let task = scheduler.spawn(nothing());
        Self {
            words: (scheduler.sender(), scheduler.reader()),
            scheduler,
            game: Game::default(),
            random: Rng::with_seed(1),
            cast: Cast::new(),
            entities: (0..ENTITIES).map(|owner| Entity { group: Group::of("entity", owner), task }).collect(),
            assets: Default::default(),
            spawned: ENTITIES,
        }
    }

    pub fn play(&mut self, seconds: u64) {
        for _ in 0..seconds {
            for frame in 0..FRAMES {
                if frame == FRAMES / 2 {
                    self.scheduler.pause_for(HALF_SPEED, SECOND / 4);
                }
                self.replace_an_entity();
                self.replace_an_entity();
                self.meddle();
                self.post();
                self.tick(SECOND * (frame + 1) / FRAMES - SECOND * frame / FRAMES);
            }
            let ledger = self.game.ledger;
            assert_eq!(self.scheduler.now(), Duration::from_secs(ledger.ticks / u64::from(FRAMES)));
            assert_eq!((ledger.heard, ledger.read), (ledger.posted, ledger.posted));
            self.game.clocks.assert_true(self.scheduler.now(), ledger.ticks);
        }
    }

    pub fn finish(mut self) -> Ledger {
        self.scheduler.shutdown(&mut self.game);
        // A tick that passes a panic on leaves its failures for the next.
        self.guarded(|scheduler, game| scheduler.tick(game, Duration::ZERO));
        let ledger = self.game.ledger;
        assert!(self.scheduler.is_empty());
        assert_eq!(ledger.started, ledger.done + ledger.failed + ledger.cancelled, "{ledger:?}");
        assert_eq!(ledger.failed, ledger.errors_returned + ledger.panicked, "{ledger:?}");
        let rarest = ledger.done.min(ledger.cancelled).min(ledger.errors_returned).min(ledger.panics_passed_on);
        assert!(rarest > ledger.ticks / 50, "one way of ending hardly happened: {ledger:?}");
        ledger
    }

    fn replace_an_entity(&mut self) {
        let index = self.random.usize(..self.entities.len());
        let old = self.entities[index].group;
        self.scheduler.cancel(old, &mut self.game);
        // A group's settings outlast its members, until they are set back.
        self.scheduler.resume(old);
        self.scheduler.set_speed(old, Speed::times(1));

        self.spawned += 1;
        let (group, other) = (Group::of("entity", self.spawned), self.any_entity().task);
        let asset = self.next_asset();
        let act = booked(self.cast.draw(&mut self.random, other, asset));
        let task = match self.random.u8(..8) {
            0 => self.scheduler.spawn_after([other], act),
            1 => self.scheduler.spawn(act),
            _ => self.scheduler.spawn_in(group, act),
        };
        self.scheduler.add_to_group(group, task);
        self.entities[index] = Entity { group, task };
    }

    fn any_entity(&mut self) -> &Entity {
        self.random.choice(&self.entities).unwrap()
    }

    /// A pending resource. An older one is resolved, failed or abandoned in its place.
    fn next_asset(&mut self) -> ResourceHandle<String> {
        let (handle, resolver) = ResourceHandle::pending(format!("asset {}", self.spawned));
        match (self.assets[self.random.usize(..self.assets.len())].replace(resolver), self.random.u8(..8)) {
            (Some(old), 0) => old.fail("a planned failure"),
            (Some(old), 2..) => old.resolve("some pixels".into()),
            _ => {}
        }
        handle
    }

    fn meddle(&mut self) {
        let &Entity { group, task } = self.any_entity();
        let time = Duration::from_micros(self.random.u64(..200_000));
        match self.random.u8(..12) {
            0 => self.scheduler.pause(group),
            1 => self.scheduler.resume(group),
            2 => self.scheduler.pause(task),
            3 => self.scheduler.remote().resume(task),
            4 => self.scheduler.pause_for(group, time),
            5 => self.scheduler.pause_for(task, time * 100_000),
            6 => self.scheduler.set_speed(group, Speed::ratio(self.random.u32(..4), 3)),
            7 => self.scheduler.remote().cancel(task),
            8 => drop(self.scheduler.remote().spawn_in(group, booked(wait(time)))),
            9 => self.scheduler.post_to(task, '!'),
            10 => drop(self.scheduler.progress(task)),
            _ => self.guarded(|scheduler, game| scheduler.skip(task, game).map(drop)),
        }
    }

    fn post(&mut self) {
        let word = Word { number: self.game.ledger.posted, text: "a word on the heap".into() };
        self.game.ledger.posted += 1;
        match self.random.u8(..3) {
            0 => self.scheduler.post(word),
            1 => self.scheduler.remote().post(word),
            _ => assert!(self.words.0.send(word).is_ok()),
        }
    }

    fn tick(&mut self, dt: Duration) {
        self.guarded(|scheduler, game| scheduler.tick(game, dt));
        self.game.ledger.ticks += 1;
        self.game.ledger.read += self.scheduler.read(&self.words.1).len() as u64;
    }

    fn guarded(&mut self, work: impl FnOnce(&mut Scheduler<Game>, &mut Game) -> Result<(), TickError>) {
        match catch_unwind(AssertUnwindSafe(|| work(&mut self.scheduler, &mut self.game))) {
            Ok(Ok(())) => {}
            Ok(Err(failed)) => self.game.ledger.errors_returned += failed.errors().len() as u64,
            Err(panic) if panic.is::<Planned>() => self.game.ledger.panics_passed_on += 1,
            Err(panic) => resume_unwind(panic),
        }
    }
}
