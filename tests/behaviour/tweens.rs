//! Tweens, `during`, timelines and staggering.

use cuetree::Lerp;

use crate::support::*;

type Curve = fn(f64) -> f64;

/// The value after each quarter of a tween.
fn quarters<T: Lerp>(from: T, to: T) -> [T; 4] {
    let (mut scheduler, mut value) = (Scheduler::new(), from);
    scheduler.spawn(tween(|value: &mut T| value, to, ms(40)));
    [(); 4].map(|()| {
        scheduler.tick(&mut value, ms(10)).unwrap();
        value.clone()
    })
}

#[test]
fn floats_arrays_and_tuples_move() {
    assert_eq!(quarters(4.0_f32, 0.0), [3.0, 2.0, 1.0, 0.0]);
    assert_eq!(quarters([0.0_f64, 8.0], [4.0, 0.0]), [[1.0, 6.0], [2.0, 4.0], [3.0, 2.0], [4.0, 0.0]]);
    assert_eq!(quarters((0.0_f32, [0.0_f64; 2]), (4.0, [8.0, -4.0]))[0], (1.0, [2.0, -1.0]));
}

#[cfg(feature = "glam")]
#[test]
fn glam_vectors_move_and_quaternions_turn_at_an_even_rate() {
    use glam::{DVec2, Quat, Vec3};

    assert_eq!(quarters(Vec3::ZERO, Vec3::new(4.0, 8.0, -4.0))[0], Vec3::new(1.0, 2.0, -1.0));
    assert_eq!(quarters(DVec2::ZERO, DVec2::ONE)[1], DVec2::splat(0.5));
    let turns = quarters(Quat::IDENTITY, Quat::from_rotation_z(2.0));
    assert!(turns[0].abs_diff_eq(Quat::from_rotation_z(0.5), 1e-5));
    assert_eq!(turns[3], Quat::from_rotation_z(2.0));
}

#[test]
fn a_tween_starts_from_where_the_value_stands_when_it_starts() {
    let (mut stage, _) = Stage::with(seq((idle(15), slide(30.0, 20))));
    stage.tick(10);
    stage.world.x = 10.0;
    stage.tick(10);
    assert_eq!(stage.world.x, 15.0);
}

#[test]
fn a_tween_can_start_from_a_given_value_in_every_round() {
    let (mut stage, _) = Stage::with(forever(tween(|world: &mut World| &mut world.x, 20.0, ms(40)).from(12.0)));
    stage.tick(10);
    assert_eq!(stage.world.x, 14.0);
    stage.tick(50);
    assert_eq!(stage.world.x, 16.0);
}

#[test]
fn a_tween_lands_exactly_at_its_own_instant_whatever_its_curve() {
    let curves: [Curve; 4] = [ease::out_elastic, ease::in_sine, ease::in_out_back, |_| 0.5];
    for curve in curves {
        let fall = tween(|world: &mut World| &mut world.x, 0.1, ms(37)).from(1e9).ease(curve);
        assert_eq!(story(seq((fall, with(|world: &mut World| world.x, |&x| note(x))))), "0.1@37");
    }
}

#[test]
fn a_tween_hands_leftover_time_on() {
    let (mut stage, _) = Stage::with(seq((slide(10.0, 4), slide(10.0, 0), slide(34.0, 24))));
    stage.tick(16);
    assert_eq!(stage.world.x, 22.0);
}

#[test]
fn a_tween_of_no_length_is_done_at_once() {
    let (mut stage, _) = Stage::with(slide(3.0, 0));
    stage.tick(0);
    assert_eq!((stage.world.x, stage.scheduler.len()), (3.0, 0));
}

#[test]
fn a_custom_curve_is_followed_and_may_overshoot() {
    let (mut stage, _) = Stage::with(tween(|world: &mut World| &mut world.x, 10.0, ms(40)).ease(|time| time * 6.0));
    stage.tick(10);
    assert_eq!(stage.world.x, 15.0);
}

#[test]
fn a_cancelled_tween_leaves_the_value_where_it_is() {
    let (mut stage, id) = Stage::with(slide(40.0, 40));
    stage.tick(10);
    stage.cancel(id);
    stage.tick(50);
    assert_eq!(stage.world.x, 10.0);
}

#[test]
fn a_tween_moves_in_the_tick_in_which_a_timed_pause_ends() {
    let (mut stage, id) = Stage::with(slide(80.0, 80));
    stage.tick(10);
    stage.scheduler.pause_for(id, ms(10));
    stage.tick(30);
    assert_eq!(stage.world.x, 30.0);
}

#[test]
fn the_thirty_curves_run_from_zero_to_one_through_known_points() {
    use ease::*;
    let families: [([Curve; 3], f64); 10] = [
        ([in_sine, out_sine, in_out_sine], 1.0 - 0.5_f64.sqrt()),
        ([in_quad, out_quad, in_out_quad], 0.25),
        ([in_cubic, out_cubic, in_out_cubic], 0.125),
        ([in_quart, out_quart, in_out_quart], 0.0625),
        ([in_quint, out_quint, in_out_quint], 0.03125),
        ([in_expo, out_expo, in_out_expo], 0.03125),
        ([in_circ, out_circ, in_out_circ], 1.0 - 0.75_f64.sqrt()),
        ([in_back, out_back, in_out_back], (1.0 - 1.70158) / 8.0),
        ([in_elastic, out_elastic, in_out_elastic], -1.0 / 64.0),
        ([in_bounce, out_bounce, in_out_bounce], 15.0 / 64.0),
    ];
    for (family, (curves, halfway_in)) in families.into_iter().enumerate() {
        for (curve, halfway) in curves.into_iter().zip([halfway_in, 1.0 - halfway_in, 0.5]) {
            for (time, expected) in [(0.0, 0.0), (0.5, halfway), (1.0, 1.0)] {
                assert!((curve(time) - expected).abs() < 1e-12, "family {family} at {time}: {}", curve(time));
            }
        }
    }
}

fn ten_legs() -> impl Act<World> {
    repeat(10, during(ms(110), |world: &mut World, dt| world.x += 600.0 * dt.as_secs_f64()))
}

#[test]
fn ten_legs_travel_660_at_every_frame_rate() {
    for fps in [1, 7, 10, 24, 30, 60, 100, 144, 1000] {
        for legs in [ten_legs().boxed(), ten_legs().at_speed(Speed::ratio(7, 3)).guard(|_| true).boxed()] {
            let (mut stage, _) = Stage::with(legs);
            stage.finish(Duration::from_secs(1) / fps);
            assert!((stage.world.x - 660.0).abs() < 1e-9, "{} at {fps} fps", stage.world.x);
        }
    }
}

#[test]
fn ten_legs_travel_660_when_skipped_half_way() {
    let (mut stage, id) = Stage::with(ten_legs());
    stage.tick(500);
    assert_eq!(stage.skip(id), DONE);
    assert!((stage.world.x - 660.0).abs() < 1e-9, "{}", stage.world.x);
}

#[test]
fn ten_legs_travel_660_through_hit_stops_and_changes_of_speed_within_ticks() {
    let meddlers = [
        ask(|cx, ids| cx.pause_for(ids[0], ms(13))).boxed(),
        seq((
            ask(|cx, ids| cx.set_speed(ids[0], Speed::times(3))),
            idle(9),
            ask(|cx, ids| cx.set_speed(ids[0], Speed::ratio(1, 2))),
        ))
        .boxed(),
    ];
    for meddler in meddlers {
        for dt in TICK_LENGTHS {
            let (mut stage, _) = Stage::with(ten_legs());
            stage.spawn(repeat(20, seq((idle(37), meddler.clone()))));
            stage.finish(dt);
            assert!((stage.world.x - 660.0).abs() < 1e-9, "{} with ticks of {dt:?}", stage.world.x);
        }
    }
}

#[test]
fn during_clips_dt_to_its_span() {
    let parts = |millis| during(ms(millis), |world: &mut World, dt| world.log.push(format!("{dt:?}")));
    let (mut stage, _) = Stage::with(seq((idle(4), parts(0), parts(19), note("end"))));
    assert_eq!([stage.tick(10), stage.tick(0), stage.tick(10), stage.tick(10)], ["6ms", "", "10ms", "3ms end@23"]);
}

#[test]
fn a_timeline_starts_acts_at_offsets_from_its_own_start() {
    let cues = timeline().at(ms(9), note("c")).at(ms(0), after(20, "a")).at(ms(9), note("d")).at(ms(2), note("b"));
    assert_eq!(story(seq((idle(10), cues, timeline(), note("end")))), "b@12 c@19 d@19 a@30 end@30");
}

#[test]
fn a_cancelled_timeline_starts_nothing_more() {
    let cues = timeline().at(ms(1), never().watched("early")).at(ms(9), never().watched("late"));
    assert_eq!(story(seq((race((cues, idle(5))), idle(10)))), "early:Cancelled@5");
}

#[test]
fn stagger_starts_each_act_a_gap_after_the_one_before() {
    let lamps = |gap, count| stagger(ms(gap), (0..count).map(|lamp| after(10, lamp))).watched("all");
    assert_eq!(story(lamps(3, 3)), "0@10 1@13 2@16 all:Done@16");
    assert_eq!(story(lamps(0, 2)), "0@10 1@10 all:Done@10");
    assert_eq!(story(lamps(3, 0)), "all:Done@0");
}

#[test]
fn on_a_timeline_what_ends_goes_before_what_starts() {
    let (mut stage, _) = Stage::with(timeline().at(ms(100), slide(0.0, 100)).at(ms(0), slide(100.0, 100)));
    stage.ticks(2, 75);
    assert_eq!(stage.world.x, 50.0);
}
