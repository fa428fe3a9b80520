//! Row 10: running tweens, each of which eases one `f32` in and out.

use std::time::Duration;

use cuetree::prelude::*;
use tween::{QuadInOut, Tweener};

use super::{SIZES, grouped};
use crate::harness::{Case, Contender, Stopwatch, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{CUETREE, FRAME};

const UPDATES: u32 = 1_000_000;
const END: f32 = 100.0;
const BOXED: &str = "boxed";
const PLAIN: &str = "plain loops";

type Values = Vec<f32>;

/// Longer than any measurement, so that every tween is running throughout.
fn seconds(slot: u32) -> f32 {
    4_000.0 + (slot % 1_000) as f32
}

pub fn cases() -> Vec<Case> {
    SIZES.map(case).into()
}

fn case(tweens: u32) -> Case {
    let tasks = |as_one| {
        contender(CUETREE, CUETREE, tweens, move || {
            let act = |slot: u32| {
                let duration = Duration::from_secs_f32(seconds(slot));
                tween(move |values: &mut Values| &mut values[slot as usize], END, duration).ease(ease::in_out_quad)
            };
            let mut scheduler = Scheduler::new();
            match as_one {
                true => _ = scheduler.spawn(para((0..tweens).map(act).collect::<Vec<_>>())),
                false => (0..tweens).for_each(|slot| _ = scheduler.spawn(act(slot))),
            }
            move |values| scheduler.tick(values, FRAME).expect("no tween fails")
        })
    };
    let mut contenders = vec![tasks(false).form("tasks"), tasks(true).form("crowd")];
    contenders.extend(both_forms("tween", tweens, |slot| {
        let mut tweener = Tweener::new(0.0, END, seconds(slot), QuadInOut);
        move |values, dt| {
            values[slot as usize] = tweener.move_by(dt);
            !tweener.is_finished()
        }
    }));
    contenders.extend(both_forms("keyframe", tweens, |slot| {
        let (mut time, length) = (0.0, seconds(slot));
        move |values, dt| {
            time += dt;
            let curve = keyframe::functions::EaseInOutQuad;
            values[slot as usize] = keyframe::ease_with_scaled_time(curve, 0.0, END, time, length);
            time < length
        }
    }));
    Case {
        title: format!("tweens, {} running", grouped(tweens)),
        slots: 0,
        unit: Unit::ns("tween a frame", UPDATES),
        contenders,
        targets: vec![
            Target::Time("cuetree, tasks", Goal::Faster(2.0), BOXED),
            Target::Time("cuetree, crowd", Goal::Level, PLAIN),
        ],
        count_heap: false,
    }
}

/// `make` gives a tween's update, which says whether it is still running.
fn both_forms<T>(name: &str, tweens: u32, make: impl Fn(u32) -> T + Copy + 'static) -> [Contender; 2]
where
    T: FnMut(&mut Values, f32) -> bool + 'static,
{
    type Boxed = Box<dyn FnMut(&mut Values, f32) -> bool>;
    fn running(mut all: Vec<impl FnMut(&mut Values, f32) -> bool>) -> impl FnMut(&mut Values) {
        move |values| {
            let dt = std::hint::black_box(FRAME).as_secs_f32();
            all.retain_mut(|update| update(values, dt));
        }
    }
    let boxed = move |slot| std::hint::black_box(Box::new(make(slot)) as Boxed);
    [
        contender(BOXED, name, tweens, move || running((0..tweens).map(boxed).collect())).form("boxed"),
        contender(PLAIN, name, tweens, move || running((0..tweens).map(make).collect())).form("plain loop"),
    ]
}

/// The contenders round differently, so the checksum counts the values that are near the curve.
fn contender<F>(group: &'static str, name: &str, tweens: u32, start: impl Fn() -> F + 'static) -> Contender
where
    F: FnMut(&mut Values) + 'static,
{
    Contender::new(group, name, move |_| {
        let (mut frame, mut values, mut time) = (start(), vec![0.0; tweens as usize], 0.0);
        move |watch: &mut Stopwatch| {
            let frames = UPDATES / tweens;
            watch.time(|| (0..frames).for_each(|_| frame(&mut values)));
            time += FRAME.as_secs_f64() * f64::from(frames);
            let is_near = |&(slot, value): &(u32, &f32)| {
                let exact = f64::from(END) * ease::in_out_quad(time / f64::from(seconds(slot)));
                (f64::from(*value) / exact - 1.0).abs() < 0.02
            };
            (0..).zip(&values).filter(is_near).count() as u64
        }
    })
}
