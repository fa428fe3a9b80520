//! A swarm of 100,000 entities chases a beacon. Prints the plan, and the speed-up over one thread.
//!
//! `cargo run --release --example frame_pipeline`

use std::time::Instant;

use cuetree::pipeline::{Builder, ByRange, NodeCx, Pool, Shards};
use cuetree::prelude::*;

const ENTITIES: usize = 100_000;
/// Fixed, and not the number of cores, so that every machine sums the same floats in the same order.
const SHARDS: usize = 8;
const FRAMES: u32 = 300;
const DT: Duration = Duration::from_micros(16_667);
const VIEW: f32 = 60.0;

type Point = [f32; 2];

struct Positions(Vec<Point>);
struct Velocities(Vec<Point>);
/// Each entity's angle and its place in the wing beat.
struct Poses(Vec<(f32, f32)>);
#[derive(Default)]
struct Sprites(Vec<(Point, f32)>);

#[derive(Default)]
struct Beacon {
    time: f32,
    at: Point,
}

#[derive(Debug, Default, PartialEq)]
struct Screen {
    sprites: usize,
    checksum: u32,
}

fn input(beacon: &mut Beacon, cx: NodeCx) {
    beacon.time += cx.dt().as_secs_f32();
    beacon.at = [100.0 * beacon.time.cos(), 100.0 * beacon.time.sin()];
}

fn steer(velocities: &mut Velocities, positions: &Positions, beacon: &Beacon, cx: NodeCx) {
    let pull = 80.0 * cx.dt().as_secs_f32();
    for (velocity, position) in velocities.0.iter_mut().zip(&positions.0) {
        let way = [beacon.at[0] - position[0], beacon.at[1] - position[1]];
        let distance = way[0].hypot(way[1]).max(1.0);
        *velocity = [0, 1].map(|axis| 0.99 * velocity[axis] + pull * way[axis] / distance);
    }
}

fn physics(positions: &mut Positions, velocities: &Velocities, cx: NodeCx) {
    let dt = cx.dt().as_secs_f32();
    for (position, velocity) in positions.0.iter_mut().zip(&velocities.0) {
        *position = [0, 1].map(|axis| position[axis] + dt * velocity[axis]);
    }
}

fn animate(poses: &mut Poses, velocities: &Velocities) {
    for ((angle, beat), [x, y]) in poses.0.iter_mut().zip(&velocities.0) {
        *beat = (*beat + 0.002 * x.hypot(*y)).fract();
        *angle = y.atan2(*x) + 0.2 * (std::f32::consts::TAU * *beat).sin();
    }
}

fn cull(sprites: &mut Sprites, positions: &Positions, poses: &Poses, beacon: &Beacon) {
    let is_seen = |position: &Point| (0..2).all(|axis| (position[axis] - beacon.at[axis]).abs() < VIEW);
    let all = positions.0.iter().zip(&poses.0).map(|(&position, &(angle, _))| (position, angle));
    sprites.0.clear();
    sprites.0.extend(all.filter(|(position, _)| is_seen(position)));
}

fn render(screen: &mut Screen, sprites: Shards<Sprites>) {
    screen.sprites = sprites.iter().map(|shard| shard.0.len()).sum();
    for ([x, y], angle) in sprites.iter().flat_map(|shard| &shard.0) {
        screen.checksum = screen.checksum.rotate_left(5) ^ (x + y + angle).to_bits();
    }
}

fn swarm() -> Builder {
    let ranges = ByRange::new(SHARDS, ENTITIES);
    let mut random = fastrand::Rng::with_seed(1);
    let scattered = (0..ENTITIES).map(|_| [(); 2].map(|()| 1000.0 * (random.f32() - 0.5)));

    let mut builder = Pipeline::builder();
    builder.insert(Beacon::default()).insert(Screen::default());
    builder.insert_shards(ranges.split(scattered).into_iter().map(Positions));
    builder.insert_shards(ranges.split(vec![[0.0; 2]; ENTITIES]).into_iter().map(Velocities));
    builder.insert_shards(ranges.split(vec![(0.0, 0.0); ENTITIES]).into_iter().map(Poses));
    builder.insert_shards((0..SHARDS).map(|_| Sprites::default()));

    // No edge is declared: the order follows from what each node reads and writes.
    builder.add("input", input);
    builder.add_sharded("steer", steer);
    builder.add_sharded("physics", physics);
    builder.add_sharded("animate", animate);
    builder.add_sharded("cull", cull);
    builder.add("render", render);
    builder
}

fn time_a_frame(pipeline: &mut Pipeline) -> Result<Duration, Error> {
    let start = Instant::now();
    for _ in 0..FRAMES {
        pipeline.run(&(), DT)?;
    }
    Ok(start.elapsed() / FRAMES)
}

fn main() -> Result<(), Error> {
    let (mut alone, mut spread) = (swarm().build_on(&Pool::new(1))?, swarm().build()?);
    println!("{ENTITIES} entities in {SHARDS} shards\n");
    for (number, level) in spread.plan().levels().iter().enumerate() {
        println!("level {number}: {}", level.join(" "));
    }
    println!("\nWhy does render wait for input?\n{}\n", spread.plan().why("render", "input").unwrap_or_default());

    let (slow, fast) = (time_a_frame(&mut alone)?, time_a_frame(&mut spread)?);
    assert_eq!(alone.get::<Screen>(), spread.get::<Screen>());
    println!("critical path: {}", spread.critical_path().join(" > "));
    println!("after {FRAMES} frames, both show {:?}", spread.get::<Screen>().expect("it was inserted"));
    println!("one thread: {slow:.2?} a frame");
    println!("a pool of {}: {fast:.2?} a frame, {:.2}x", spread.pool().threads(), slow.div_duration_f64(fast));
    Ok(())
}
