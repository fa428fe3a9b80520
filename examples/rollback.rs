//! Two fighters whose moves are scripts, under the sync test of the `ggrs` rollback library. In every
//! frame it goes back eight, plays them again, and compares checksums.
//!
//! ```text
//! cargo run --release --example rollback
//! ```

use std::hash::{DefaultHasher, Hash, Hasher};

use cuetree::Snapshot;
use cuetree::prelude::*;
use ggrs::{GgrsError, GgrsRequest, PredictRepeatLast, SessionBuilder};

const FRAMES: u32 = 10_000;
const ROLLBACK: usize = 8;
const FRAME: Duration = Duration::from_nanos(16_666_667);

#[derive(Clone, Default)]
struct Arena {
    positions: [f32; 2],
    damage: [u32; 2],
    /// The fireball that each has thrown last.
    fireballs: [Option<TaskId>; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Button {
    Dash,
    Throw,
    Parry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Stance {
    Ready,
    Dashing,
    Throwing,
    Reeling,
}

#[derive(Clone)]
struct Hit(usize);

fn side(player: usize) -> Group {
    Group::of("side", player as u64)
}

fn fireball(target: usize) -> impl Act<Arena> {
    // The closure's own state is rolled back too.
    let mut distance = 20;
    let fly = move |_: &mut Arena, _: &mut Cx<_>| {
        distance -= 1;
        if distance == 0 { Step::Done } else { Step::Continue }
    };
    let land = call_cx(move |arena: &mut Arena, cx| {
        arena.damage[target] += 1;
        cx.pause_for(side(1 - target), Duration::from_millis(70));
    });
    seq((fly, land, emit(Hit(target))))
}

fn fighter() -> Result<Machine<Arena, usize>, ChartError> {
    let mut chart = Chart::<Arena, Stance, usize>::new();
    chart.state(Stance::Ready);
    chart.state(Stance::Dashing).run_with(|&me| {
        let position = move |to| tween(move |arena: &mut Arena| &mut arena.positions[me], to, 11 * FRAME);
        with(
            move |arena: &mut Arena| (arena.positions[me] + 7.0) % 100.0,
            move |&to| position(to).ease(ease::out_cubic),
        )
    });
    chart.state(Stance::Throwing).run_with(|&me| {
        let throw = call_cx(move |arena: &mut Arena, cx| arena.fireballs[me] = Some(cx.spawn(fireball(1 - me))));
        repeat(2, seq((wait(Duration::from_millis(90)), throw)))
    });
    chart.state(Stance::Reeling);
    for (pressed, stance) in [(Button::Dash, Stance::Dashing), (Button::Throw, Stance::Throwing)] {
        chart.from(Stance::Ready).on::<Button>().when(move |_, _, &button| button == pressed).to(stance);
        chart.from(stance).on_done().to(Stance::Ready);
    }
    let parry = chart.from(Stance::Ready).on::<Button>();
    parry.action(|arena, me, _| arena.fireballs[1 - *me.data].into_iter().for_each(|id| me.cx.cancel(id))).stay();
    chart.from_any().on::<Hit>().when(|_, &me, hit| hit.0 == me).to(Stance::Reeling);
    chart.from(Stance::Reeling).after(Duration::from_millis(200)).to(Stance::Ready);
    chart.build()
}

struct Netcode;

impl ggrs::Config for Netcode {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    /// The scheduler's half is in a ring of snapshots, whose buffers are reused.
    type State = Arena;
    type Address = ();
}

fn checksum(arena: &Arena, scheduler: &Scheduler<Arena>) -> u128 {
    let mut hasher = DefaultHasher::new();
    (arena.positions.map(f32::to_bits), arena.damage, arena.fireballs, scheduler.len()).hash(&mut hasher);
    hasher.finish().into()
}

/// Fails if a frame that is played again has another checksum.
fn fight(frames: u32, rolls_scripts_back: bool) -> Result<Arena, Box<dyn std::error::Error>> {
    let session = SessionBuilder::<Netcode>::new().with_max_prediction_window(ROLLBACK + 1);
    let mut session = session.with_check_distance(ROLLBACK).start_synctest_session()?;
    let (mut scheduler, mut arena, machine) = (Scheduler::new(), Arena::default(), fighter()?);
    let fighters = [0, 1].map(|player| scheduler.spawn_in(side(player), machine.start(player)));
    let mut snapshots: [Snapshot<Arena>; ROLLBACK + 2] = Default::default();
    let slot = |frame: ggrs::Frame| frame as usize % (ROLLBACK + 2);
    let mut pads = fastrand::Rng::with_seed(1);

    for _ in 0..frames {
        (0..2).try_for_each(|player| -> Result<(), GgrsError> { session.add_local_input(player, pads.u8(..24)) })?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    scheduler.snapshot_into(&mut snapshots[slot(frame)])?;
                    cell.save(frame, Some(arena.clone()), Some(checksum(&arena, &scheduler)));
                }
                GgrsRequest::LoadGameState { cell, frame } => {
                    if rolls_scripts_back {
                        scheduler.restore(&snapshots[slot(frame)]);
                    }
                    arena = cell.load().ok_or("ggrs asked for a frame that it never saved")?;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    for (&fighter, (input, _)) in fighters.iter().zip(inputs) {
                        if let Some(&button) = [Button::Dash, Button::Throw, Button::Parry].get(usize::from(input)) {
                            scheduler.post_input_to(fighter, button);
                        }
                    }
                    scheduler.tick(&mut arena, FRAME)?;
                }
            }
        }
    }
    Ok(arena)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Arena { damage: [first, second], .. } = fight(FRAMES, true)?;
    println!("{FRAMES} frames, each rolled back {ROLLBACK}: every checksum agreed. Hits taken: {first} and {second}.");
    Ok(())
}

#[test]
fn checksums_agree_over_ten_thousand_frames() {
    assert!(fight(FRAMES, true).unwrap().damage.iter().all(|&hits| hits > 100));
}

#[test]
fn the_sync_test_notices_scripts_that_are_not_rolled_back() {
    let error = fight(200, false).err().unwrap();
    assert!(matches!(error.downcast_ref(), Some(GgrsError::MismatchedChecksum { .. })), "{error}");
}
