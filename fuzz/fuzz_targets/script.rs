//! Reads a script, builds it and plays it. A copy that is saved and loaded on the way must tell the same story.
//!
//! Form feeds part the input into files: the script, `b.ron` and `c.json`.

#![no_main]

use cuetree::prelude::*;
use cuetree::save::{Catalog, Recipe};
use cuetree_script::{Script, Seconds, Signal, Vocabulary};
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq)]
struct Game {
    x: f32,
    is_lit: bool,
    /// A digest of what was said, and in what order.
    said: u64,
    signals: u32,
}

#[derive(Deserialize)]
enum Verb {
    Say(String),
    Walk { to: f32, time: Seconds, gait: Option<char> },
    Light,
    Roll(u8, Vec<i64>),
}

#[derive(Deserialize)]
enum Condition {
    IsLit,
    Past(f32),
}

#[derive(Deserialize)]
enum Cleanup {
    Darken,
}

#[derive(Clone)]
struct Words;

impl Vocabulary for Words {
    type World = Game;
    type Verb = Verb;
    type Condition = Condition;
    type Cleanup = Cleanup;
    type Act = BoxAct<Game>;

    fn act(&self, verb: &Verb) -> Result<BoxAct<Game>, BoxError> {
        let say = |length: usize| call(move |game: &mut Game| game.said = game.said.rotate_left(5) ^ length as u64);
        Ok(match verb {
            Verb::Say(line) => say(line.len()).boxed(),
            Verb::Walk { to: ..0.0, .. } | Verb::Walk { gait: Some('?'), .. } => return Err("no such walk".into()),
            Verb::Walk { to, time, .. } => tween(|game: &mut Game| &mut game.x, to.min(1e6), time.0).boxed(),
            Verb::Light => call(|game: &mut Game| game.is_lit = true).boxed(),
            Verb::Roll(sides, dice) => say(usize::from(*sides) + dice.len()).boxed(),
        })
    }

    fn holds(&self, condition: &Condition, game: &Game) -> bool {
        match *condition {
            Condition::IsLit => game.is_lit,
            Condition::Past(x) => game.x > x,
        }
    }

    fn clean_up(&self, Cleanup::Darken: &Cleanup, game: &mut Game) {
        game.is_lit = false;
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let files: Vec<_> = input.split(|&byte| byte == b'\x0c').collect();
    let names = [if input.starts_with(b"[{") { "a.json" } else { "a.ron" }, "b.ron", "c.json"];
    let read = |name: &str| names.iter().zip(&files).find(|file| *file.0 == name).map(|file| *file.1).ok_or("no file");
    match Script::<Words>::load(names[0], read).and_then(|script| script.act(&Words)) {
        Ok(act) => play(act, input),
        Err(error) => assert!(error.to_string().starts_with("error")),
    }
});

fn play(act: impl Act<Game>, input: &[u8]) {
    let (recipe, mut catalog) = (Recipe::new("scene", move |(): &()| act.clone()), Catalog::new());
    Signal::register(&mut catalog).task(&recipe);
    let (mut scheduler, mut game) = (Scheduler::new(), Game::default());
    let scene = scheduler.spawn(recipe.start(()));
    scheduler.spawn(fuse(scene));
    let _ = scheduler.tick(&mut game, Duration::from_millis(250) * (input.len() as u32 % 8));
    let _ = scheduler.inspect().to_string();

    let mut loaded = Scheduler::new();
    loaded.load(&scheduler.save(&catalog).unwrap(), &catalog).unwrap();
    loaded.spawn(fuse(scene));
    // A skip plays ten minutes of an endless loop, which would take most of the fuzzer's time.
    let may_loop = input.windows(5).any(|word| word == b"While" || word == b"Forev");
    let rest = |mut scheduler: Scheduler<Game>, mut game: Game| {
        let mut failures = Vec::new();
        for millis in [0, 16, 1_500] {
            failures.extend(scheduler.tick(&mut game, Duration::from_millis(millis)).err());
            scheduler.post(Signal::new("go"));
        }
        if !may_loop {
            scheduler.set_skip_step(Duration::from_secs(20));
            failures.extend(scheduler.skip(scene, &mut game).err());
        }
        scheduler.shutdown(&mut game);
        (game, failures.iter().map(TickError::to_string).collect::<Vec<_>>())
    };
    assert_eq!(rest(loaded, game.clone()), rest(scheduler, game));
}

/// Ends a script that keeps signalling itself, which would otherwise run to the limit of a million in every tick.
fn fuse(scene: TaskId) -> impl Act<Game> {
    each_event_cx(move |game: &mut Game, _: &Signal, cx| {
        game.signals += 1;
        if game.signals > 200 {
            cx.cancel(scene);
        }
    })
    .transient()
}
