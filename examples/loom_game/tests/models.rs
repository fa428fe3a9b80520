#![cfg(loom)]

use cuetree::pipeline::run_pipeline;
use cuetree::prelude::*;
use loom::thread;
use loom_game::{Chest, Looted, looting};

fn model(test: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(2);
    model.check(test);
}

fn one_sword(open: fn(&Chest) -> bool) {
    model(move || {
        let mut frame = looting(open);
        frame.run(&Chest::default(), Duration::ZERO).unwrap();
        assert_eq!(frame.take_posted::<Looted>().count(), 1, "the sword was duplicated");
    });
}

#[test]
#[should_panic = "the sword was duplicated"]
fn loom_finds_the_planted_race() {
    one_sword(Chest::look_then_open);
}

#[test]
fn the_fix_passes() {
    one_sword(Chest::open);
}

struct Game {
    frame: Pipeline<Chest>,
    chest: Chest,
    swords: u32,
}

#[derive(Clone)]
struct Start;

/// A scheduler, a sender, a resolver and a pipeline, on three threads.
#[test]
fn the_level_starts_whenever_its_file_and_the_start_message_arrive() {
    model(|| {
        let mut game = Game { frame: looting(Chest::open), chest: Chest::default(), swords: 0 };
        let (level, resolver) = ResourceHandle::pending("level");
        let mut scheduler = Scheduler::new();
        scheduler.spawn(each_event(|game: &mut Game, _: &Looted| game.swords += 1));
        let frame = run_pipeline(|game: &mut Game| (&mut game.frame, &game.chest));
        scheduler.spawn(seq((para((wait_for(level), wait_event::<Start>())), frame)));

        let sender = scheduler.sender();
        let network = thread::spawn(move || {
            resolver.resolve(());
            sender.send(Start).unwrap();
        });
        scheduler.tick(&mut game, Duration::ZERO).unwrap();
        network.join().unwrap();
        scheduler.tick(&mut game, Duration::ZERO).unwrap();
        assert_eq!(game.swords, 1);
    });
}
