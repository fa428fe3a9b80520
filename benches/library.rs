//! Times the library alone: `cargo bench`. The comparison with others is in `benches/peers`.

use cuetree::prelude::*;
use divan::Bencher;

type World = Vec<f32>;

const FRAME: Duration = Duration::from_nanos(16_666_667);
const SIZES: [usize; 3] = [1_000, 100_000, 1_000_000];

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

#[divan::bench(args = SIZES)]
fn timed_loop_frame(bencher: Bencher, size: usize) {
    let period = |slot: usize| Duration::from_micros(100_000 + slot as u64 * 7_919 % 900_000);
    frames(bencher, size, each(size, |slot| forever(seq((wait(period(slot)), count(slot, 1))))));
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
    const ALL: Group = Group::named("all");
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
