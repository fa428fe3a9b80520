//! Random charts tell one story however they are played.

use super::*;

const STATES: [&str; 9] = ["a", "a.x", "a.x.p", "a.x.q", "a.y", "b", "b.x", "b.y", "c"];
const LENGTH: u64 = 420;

fn chart(seed: u64) -> Sketch {
    let (mut random, mut chart) = (fastrand::Rng::with_seed(seed), Sketch::new());
    for name in STATES {
        let (pause, letter) = (wait(ms(random.u64(1..40))), random.char('a'..='c'));
        let act = match random.u8(..6) {
            0 => None,
            1 => Some(pause.boxed()),
            2 => Some(seq((pause, emit(letter), pause)).boxed()),
            3 => Some(race((wait_event::<char>(), pause)).boxed()),
            4 => Some(seq((pause, call_cx(|_: &mut World, cx| _ = cx.spawn(nothing())))).boxed()),
            _ => Some(seq((pause, try_call(|_: &mut World| Err("failed")))).boxed()),
        };
        let declared = state(&mut chart, name);
        let has_act = act.map(|act| declared.run(watched(name, act))).is_some();
        let mut target = || STATES[random.usize(..STATES.len())];
        let targets = [target(), target(), target()];
        chart.from(name).after(ms(random.u64(5..90))).to(targets[0]);
        key(&mut chart, name, random.char('a'..='e')).to(targets[1]);
        key(&mut chart, name, random.char('a'..='e')).to_deep_history("a");
        if has_act && random.bool() {
            chart.from(name).on_done().to(targets[2]);
        }
    }
    chart.from_any().on_failure().to_history("b");
    chart.on_change(|world, me, _| world.log.push(format!("@{}", me.cx.now().as_millis())));
    chart
}

/// Plays the chart until a timeout cancels it.
fn story(seed: u64, mut frame: impl FnMut(&mut Rig)) -> Vec<String> {
    let mut rig = Rig::of(chart(seed).build().unwrap().start(()).timeout(ms(LENGTH)).or_else(|_| nothing()));
    while !rig.scheduler.is_empty() {
        frame(&mut rig);
    }
    rig.world.log
}

fn advance(rig: &mut Rig, millis: u64) {
    rig.scheduler.tick(&mut rig.world, ms(millis)).unwrap();
}

#[test]
fn frame_rates_pauses_and_skips_change_nothing() {
    for seed in 0..150 {
        let expected = story(seed, |rig| advance(rig, LENGTH));
        for name in STATES {
            let count = |sign| expected.iter().filter(|line| **line == format!("{sign}{name}")).count();
            assert_eq!(count('+'), count('-'), "seed {seed}");
        }
        assert_eq!(story(seed, |rig| advance(rig, 7)), expected, "seed {seed}");
        let with_pauses = |rig: &mut Rig| {
            advance(rig, 13);
            rig.scheduler.pause(rig.task);
            advance(rig, 50);
            rig.scheduler.resume(rig.task);
        };
        assert_eq!(story(seed, with_pauses), expected, "seed {seed}");
        let with_skip = |rig: &mut Rig| {
            advance(rig, seed * 2);
            rig.scheduler.skip(rig.task, &mut rig.world).unwrap();
        };
        assert_eq!(story(seed, with_skip), expected, "seed {seed}");
    }
}
