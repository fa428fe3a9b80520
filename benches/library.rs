//! Times the library alone: `cargo bench`. The comparison with others is in `benches/peers`.

use cuetree::prelude::*;
use divan::Bencher;

type World = Vec<f32>;

const FRAME: Duration = Duration::from_nanos(16_666_667);
const SIZES: [usize; 3] = [100, 10_000, 1_000_000];
const ALL: Group = Group::named("all");

fn main() {
    divan::main();
}

fn count(slot: usize, mut calls: u32) -> impl Act<World> {
    move |world: &mut World, _: &mut Cx<World>| {
        world[slot] += 1.0;
        calls -= 1;
        if calls == 0 { Step::Done } else { Step::Continue }
    }
}

fn slide(slot: usize, seconds: u64) -> impl Act<World> {
    tween(move |world: &mut World| &mut world[slot], 1.0, Duration::from_secs(seconds)).ease(ease::in_out_sine)
}

fn period(slot: usize) -> Duration {
    Duration::from_micros(100_000 + slot as u64 * 7_919 % 900_000)
}

/// Times one frame of `size` things that never end.
fn frames(bencher: Bencher, size: usize, spawn: impl FnOnce(&mut Scheduler<World>)) {
    let (mut scheduler, mut world) = (Scheduler::new(), vec![0.0; size]);
    spawn(&mut scheduler);
    scheduler.tick(&mut world, FRAME).unwrap();
    bencher.counter(size).bench_local(|| scheduler.tick(&mut world, FRAME).unwrap());
}

/// Times spawning `size` things and running them to their ends.
fn lives(bencher: Bencher, size: usize, spawn: impl Fn(&mut Scheduler<World>)) {
    let (mut scheduler, mut world) = (Scheduler::new(), vec![0.0; size]);
    bencher.counter(size).bench_local(|| {
        spawn(&mut scheduler);
        while !scheduler.is_empty() {
            scheduler.tick(&mut world, FRAME).unwrap();
        }
    });
}

fn each<A: Act<World>>(size: usize, act: impl Fn(usize) -> A) -> impl Fn(&mut Scheduler<World>) {
    move |scheduler| (0..size).for_each(|slot| _ = scheduler.spawn(act(slot)))
}

fn script(slot: usize) -> impl Act<World> {
    seq((para((count(slot, 3), count(slot, 5))), wait_ticks(10), race((count(slot, 4), count(slot, 8)))))
}

#[divan::bench(args = SIZES)]
fn busy_frame(bencher: Bencher, size: usize) {
    frames(bencher, size, each(size, |slot| count(slot, u32::MAX)));
}

#[divan::bench(args = SIZES)]
fn boxed_busy_frame(bencher: Bencher, size: usize) {
    frames(bencher, size, each(size, |slot| count(slot, u32::MAX).boxed()));
}

#[divan::bench(args = SIZES)]
fn tween_frame(bencher: Bencher, size: usize) {
    frames(bencher, size, each(size, |slot| slide(slot, 1 << 30)));
}

/// A task that has been paused has a clock of its own from then on.
#[divan::bench(args = SIZES)]
fn tween_frame_after_a_pause(bencher: Bencher, size: usize) {
    frames(bencher, size, |scheduler| {
        (0..size).for_each(|slot| _ = scheduler.spawn_in(ALL, slide(slot, 1 << 30)));
        scheduler.pause_for(ALL, FRAME / 2);
    });
}

#[divan::bench(args = SIZES)]
fn timed_loop_frame(bencher: Bencher, size: usize) {
    frames(bencher, size, each(size, |slot| forever(seq((wait(period(slot)), count(slot, 1))))));
}

/// Each `KIND` is a type of its own, and so has a pool of its own.
fn spawn_kind<const KIND: u64>(scheduler: &mut Scheduler<World>, slot: usize) {
    let rest = wait(Duration::from_millis(40 + 13 * KIND + slot as u64 % 97));
    let work = move |world: &mut World, _: &mut Cx<World>| {
        world[slot] += KIND as f32;
        Step::Done
    };
    match KIND % 5 {
        0 => scheduler.spawn(forever(work)),
        1 => scheduler.spawn(forever(seq((rest, work)))),
        2 => scheduler.spawn(forever(seq((slide(slot, 1).timeout(9 * FRAME).or_else(|_| nothing()), rest, work)))),
        3 => scheduler.spawn(forever(seq((race((wait_event::<u8>(), rest)), work)))),
        _ => scheduler.spawn(forever(seq((para((count(slot, 4), rest)), work)))),
    };
}

/// Fifty types of act, shuffled: busy, sleeping, tweening, listening and forked.
#[divan::bench(args = SIZES)]
fn mixed_frame(bencher: Bencher, size: usize) {
    macro_rules! kinds {
        ($($tens:literal)*) => { [$(kinds!(@ $tens: 0 1 2 3 4 5 6 7 8 9)),*].concat() };
        (@ $tens:literal: $($ones:literal)*) => {
            [$(spawn_kind::<{ $tens + $ones }> as fn(&mut Scheduler<World>, usize)),*]
        };
    }
    let (kinds, mut random) = (kinds!(10 20 30 40 50), fastrand::Rng::with_seed(1));
    frames(bencher, size, |scheduler| (0..size).for_each(|slot| kinds[random.usize(..50)](scheduler, slot)));
}

#[divan::bench(args = SIZES)]
fn machine_frame(bencher: Bencher, size: usize) {
    let mut chart = Chart::<World, bool, usize>::new();
    for state in [false, true] {
        chart.state(state).on_entry(|world, me| world[*me.data] += 1.0);
        chart.from(state).after_with(|_, &mut slot| period(slot)).to(!state);
    }
    let machine = chart.build().unwrap();
    frames(bencher, size, each(size, |slot| machine.start(slot)));
}

#[divan::bench(args = SIZES)]
fn async_loop_frame(bencher: Bencher, size: usize) {
    let round = |slot| {
        cuetree::script(async move |host: &Host<World>| {
            loop {
                host.run(seq((wait(period(slot)), count(slot, 1)))).await?;
            }
        })
    };
    frames(bencher, size, each(size, round));
}

#[divan::bench(args = SIZES, sample_count = 20)]
fn timers_on_one_instant(bencher: Bencher, size: usize) {
    frames(bencher, size, each(size, |slot| forever(seq((wait(FRAME), count(slot, 1))))));
}

/// One frame in which as many messages reach one handler.
#[divan::bench(args = SIZES, sample_count = 20)]
fn message_burst(bencher: Bencher, size: usize) {
    let (mut scheduler, mut world) = (Scheduler::new(), vec![0.0; size]);
    scheduler.spawn(each_event(|world: &mut World, &slot: &usize| world[slot] += 1.0));
    bencher.counter(size).bench_local(|| {
        (0..size).for_each(|slot| scheduler.post(slot));
        scheduler.tick(&mut world, FRAME).unwrap();
    });
}

#[cfg(feature = "serde")]
#[divan::bench(args = [100, 10_000, 100_000], sample_count = 5)]
fn save_and_load(bencher: Bencher, size: usize) {
    use cuetree::save::{Catalog, Recipe};
    let scene = Recipe::new("scene", |&slot: &usize| seq((wait(FRAME), para((slide(slot, 9), wait(period(slot)))))));
    let (mut scheduler, mut catalog) = (Scheduler::new(), Catalog::new());
    catalog.task(&scene);
    each(size, |slot| scene.start(slot))(&mut scheduler);
    scheduler.tick(&mut vec![0.0; size], 2 * FRAME).unwrap();
    bencher.counter(size).bench_local(|| {
        let save = scheduler.save(&catalog).unwrap();
        scheduler.load(&save, &catalog).unwrap();
    });
}

#[divan::bench(args = SIZES, sample_count = 10)]
fn script_life(bencher: Bencher, size: usize) {
    lives(bencher, size, each(size, script));
}

#[divan::bench(args = [1_000, 100_000], sample_count = 10)]
fn traced_script_life(bencher: Bencher, size: usize) {
    lives(bencher, size, |scheduler| {
        scheduler.start_trace(100_000);
        each(size, script)(scheduler);
    });
}

#[divan::bench(args = [1_000, 100_000], sample_count = 10)]
fn inspect_scripts(bencher: Bencher, size: usize) {
    let (mut scheduler, mut world) = (Scheduler::new(), vec![0.0; size]);
    each(size, |slot| script(slot).named("script"))(&mut scheduler);
    scheduler.tick(&mut world, FRAME).unwrap();
    bencher.counter(size).bench_local(|| scheduler.inspect());
}

#[divan::bench(args = SIZES, sample_count = 10)]
fn spawn_from_an_act(bencher: Bencher, size: usize) {
    let spawner = call_cx(move |_: &mut World, cx| (0..size).for_each(|slot| _ = cx.spawn(count(slot, 1))));
    lives(bencher, size, |scheduler| _ = scheduler.spawn(spawner.clone()));
}

#[divan::bench(args = SIZES, sample_count = 10)]
fn graph_chain_life(bencher: Bencher, size: usize) {
    lives(bencher, size, |scheduler| {
        let mut graph = Graph::new();
        (0..size).fold(None, |last, slot| Some(graph.add_unnamed(count(slot, 1)).after(last).id()));
        scheduler.spawn(graph.build().unwrap());
    });
}

#[divan::bench(args = SIZES, sample_count = 10)]
fn cancel_a_group(bencher: Bencher, size: usize) {
    lives(bencher, size, |scheduler| {
        (0..size).for_each(|slot| _ = scheduler.spawn_in(ALL, slide(slot, 9).finally(|_, _| {})));
        scheduler.spawn(call_cx(|_, cx| cx.cancel(ALL)));
    });
}

/// Five minutes in 100 shots. In each, two tweens run throughout, so every 1/60 s is played.
#[divan::bench]
fn skip_five_minutes(bencher: Bencher) {
    let sound = wait(Duration::from_secs(1)).omit_on_skip();
    let shot = seq((para((slide(0, 3), slide(1, 3), sound)), call(|world: &mut World| world.fill(0.0))));
    let (mut scheduler, mut world) = (Scheduler::new(), vec![0.0; 2]);
    bencher.bench_local(|| {
        let scene = scheduler.spawn(repeat(100, shot.clone()).finally(|_, _| {}));
        assert_eq!(scheduler.skip(scene, &mut world).unwrap(), Skipped::Ended(Outcome::Done));
    });
}
