//! Row 16: a snapshot and a restore of row 3's scripts, caught at every stage of their lives.

use cuetree::Snapshot;

use super::grouped;
use super::script::{Action, FRAMES, Script};
use crate::harness::{Case, Contender, Stopwatch, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{Bonsai, CUETREE, Cue, LIBRARIES};

pub fn cases() -> Vec<Case> {
    [10_000, 100_000].map(case).into()
}

fn case(tasks: u32) -> Case {
    let cuetree = contender(tasks, Snapshot::default, |cue: &mut Cue, snapshot, is_restore| match is_restore {
        false => cue.scheduler.snapshot_into(snapshot).expect("the scripts hold nothing that cannot be copied"),
        true => cue.scheduler.restore(snapshot),
    });
    let bonsai = contender(tasks, Vec::new, |bonsai: &mut Bonsai<Action>, trees, is_restore| match is_restore {
        false => trees.clone_from(&bonsai.trees),
        true => bonsai.trees.clone_from(trees),
    });
    Case {
        title: format!("rollback, {} scripts", grouped(tasks)),
        slots: tasks,
        unit: Unit::us("snapshot and restore", 1),
        contenders: vec![cuetree, bonsai],
        targets: vec![Target::Time(CUETREE, Goal::Faster(10.0), LIBRARIES), Target::NoWarmAllocation(CUETREE)],
        count_heap: true,
    }
}

/// Two frames run between the snapshot and the restore, off the clock, and end some scripts.
fn contender<R: Script, S: 'static>(tasks: u32, empty: fn() -> S, copy: fn(&mut R, &mut S, bool)) -> Contender {
    R::contender(move |runtime: &mut R| {
        for wave in 0..FRAMES - 1 {
            (wave..tasks).step_by(FRAMES as usize - 1).for_each(|slot| runtime.spawn(slot));
            runtime.frames(1);
        }
        let mut snapshot = empty();
        move |runtime: &mut R, watch: &mut Stopwatch| {
            watch.time(|| copy(runtime, &mut snapshot, false));
            runtime.frames(2);
            watch.time(|| copy(runtime, &mut snapshot, true));
        }
    })
}
