//! Times crowds of running script files: `cargo bench -p cuetree-script`.

use cuetree::prelude::*;
use cuetree_script::{Never, Seconds, Signal, Vocabulary};
use divan::Bencher;
use serde::Deserialize;

type World = Vec<f32>;
type Script = cuetree_script::Script<Actor>;

const FRAME: Duration = Duration::from_millis(16);
const SIZES: [usize; 3] = [100, 10_000, 1_000_000];
const CAST: Group = Group::named("cast");

fn main() {
    divan::main();
}

#[derive(Deserialize)]
enum Verb {
    Work,
    Slide(Seconds),
}

#[derive(Deserialize)]
enum Cleanup {
    Rest,
}

#[derive(Clone)]
struct Actor(usize);

impl Vocabulary for Actor {
    type World = World;
    type Verb = Verb;
    type Condition = Never;
    type Cleanup = Cleanup;
    type Act = BoxAct<World>;

    fn act(&self, verb: &Verb) -> Result<BoxAct<World>, BoxError> {
        let slot = self.0;
        Ok(match verb {
            Verb::Work => call(move |world: &mut World| world[slot] += 1.0).boxed(),
            Verb::Slide(time) => tween(move |world: &mut World| &mut world[slot], 1.0, time.0).boxed(),
        })
    }

    fn holds(&self, never: &Never, _: &World) -> bool {
        match *never {}
    }

    fn clean_up(&self, Cleanup::Rest: &Cleanup, world: &mut World) {
        world[self.0] = -1.0;
    }
}

struct Game {
    scheduler: Scheduler<World>,
    world: World,
}

impl Game {
    /// Each actor has played the first frame of one of `files`, picked at random.
    fn new(size: usize, files: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let scripts: Vec<_> = files.into_iter().map(|text| Script::parse("actor.ron", text).unwrap()).collect();
        let mut game = Self { scheduler: Scheduler::new(), world: vec![0.0; size] };
        let mut random = fastrand::Rng::with_seed(1);
        for slot in 0..size {
            game.scheduler.spawn_in(CAST, scripts[random.usize(..scripts.len())].act(&Actor(slot)).unwrap());
        }
        game.frame();
        game
    }

    fn frame(&mut self) {
        self.scheduler.tick(&mut self.world, FRAME).unwrap();
    }
}

/// Fifty files, shuffled: busy, sleeping, tweening, listening and forked.
#[divan::bench(args = SIZES, sample_count = 60, sample_size = 1)]
fn mixed_frame(bencher: Bencher, size: usize) {
    let file = |kind: u32| {
        let rest = format!("Wait({})", f64::from(170 + 13 * kind) / 1e3);
        match kind % 5 {
            0 => "[Forever(Work)]".to_owned(),
            1 => format!("[Forever({rest}, Work)]"),
            2 => format!("[Forever(Timeout(0.15, Slide(1), OnFail()), {rest}, Work)]"),
            3 => format!(r#"[Forever(Race(WaitSignal("alarm"), {rest}), Work)]"#),
            _ => format!("[Forever(Para(Slide(0.06), {rest}), Work)]"),
        }
    };
    let mut game = Game::new(size, (0..50).map(file));
    bencher.counter(size).bench_local(|| game.frame());
}

/// The frame in which an act cancels every script.
#[divan::bench(args = SIZES, sample_count = 5, sample_size = 1)]
fn cancel_storm(bencher: Bencher, size: usize) {
    let game = || Game::new(size, ["[Para(Slide(9), Wait(9)), Finally(Rest)]"]);
    bencher.counter(size).with_inputs(game).bench_local_refs(|game| {
        game.scheduler.spawn(call_cx(|_, cx| cx.cancel(CAST)));
        game.frame();
        assert!(game.scheduler.is_empty() && game.world[0] == -1.0);
    });
}

/// About ten scripts wait for each name, and every name is signalled in one frame.
#[divan::bench(args = SIZES, sample_count = 10, sample_size = 1)]
fn signal_burst(bencher: Bencher, size: usize) {
    let signals: Vec<_> = (0..size / 10).map(|door| Signal::new(format!("door {door}"))).collect();
    let mut game = Game::new(size, signals.iter().map(|it| format!("[Forever(WaitSignal({:?}), Work)]", it.name())));
    bencher.counter(size).bench_local(|| {
        signals.iter().for_each(|signal| game.scheduler.post(signal.clone()));
        game.frame();
    });
    assert!(game.world.iter().all(|&work| work > 0.0));
}

#[divan::bench(args = SIZES, sample_count = 10, sample_size = 1)]
fn timers_on_one_instant(bencher: Bencher, size: usize) {
    let mut game = Game::new(size, ["[Forever(Wait(0.016), Work)]"]);
    bencher.counter(size).bench_local(|| game.frame());
}
