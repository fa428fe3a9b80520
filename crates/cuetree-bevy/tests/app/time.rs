//! The tick, its clock, and its failures.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::*;

fn chime(period: Duration) -> impl Act<World> {
    forever(seq((wait(period), call_cx(|world: &mut World, cx| log(world, cx.now().as_millis())))))
}

#[test]
fn update_and_fixed_update_tell_the_same_story() {
    let story = |plugin| {
        let mut game = Game::with(plugin, |_| {});
        game.start(chime(ms(330)));
        game.frames(11).log()
    };
    assert_eq!(story(CuetreePlugin::default()), ["330", "660", "990"]);
    assert_eq!(story(CuetreePlugin::in_schedule(FixedUpdate)), ["330", "660", "990"]);
}

#[test]
fn a_fixed_tick_is_one_fixed_step() {
    let mut game = Game::with(CuetreePlugin::in_schedule(FixedUpdate), |app| {
        app.insert_resource(Time::<Fixed>::from_duration(ms(40)));
    });
    game.start(|world: &mut World, cx: &mut Cx<World>| {
        log(world, cx.dt().as_millis());
        Step::Continue
    });
    assert_eq!(game.frames(2).log(), ["40"; 5]);
}

#[test]
fn bevys_pause_and_speed_apply() {
    for plugin in [CuetreePlugin::default(), CuetreePlugin::in_schedule(FixedUpdate)] {
        let mut game = Game::with(plugin, |_| {});
        game.start(seq((wait(ms(950)), note("rang"))));
        game.frames(2).virtual_time().pause();
        game.frames(50).virtual_time().unpause();
        game.virtual_time().set_relative_speed(2.0);
        assert!(game.frames(3).log().is_empty());
        assert_eq!(game.frames(1).log(), ["rang"]);
    }
}

#[test]
fn each_failure_reaches_the_error_handler() {
    let mut game = Game::new();
    let parse = game.start(try_call(|_: &mut World| "x".parse::<u8>().map(drop)).named("parse").named("boot"));
    game.start(idle("other").timeout(ms(50)).named("ask"));
    game.frames(1);
    let errors = take_errors();
    let failures: Vec<_> = errors.iter().map(|error| &error.downcast_ref::<TaskFailed>().unwrap().0).collect();
    assert_eq!(failures[0].to_string(), "boot > parse: invalid digit found in string");
    assert_eq!(failures[0].task(), parse.id());
    assert_eq!(failures[1].to_string(), "ask: timed out after 50ms");
    assert_eq!(failures.len(), 2);
}

#[test]
fn the_scheduler_outlives_a_panic() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, CuetreePlugin::default())).init_resource::<Log>();
    let mut game = Game(app);
    game.start(call(|_: &mut World| panic!("in an act")));
    let survivor = game.start(idle("survivor"));
    assert!(catch_unwind(AssertUnwindSafe(|| game.0.update())).is_err());
    game.order(|commands| commands.cancel(survivor));
    assert_eq!(game.log(), ["survivor Cancelled"]);
}

#[test]
fn cleanups_run_when_the_app_exits() {
    let mut game = Game::new();
    game.start(idle("autosave"));
    game.start(seq((wait(ms(250)), call(|world: &mut World| _ = world.write_message(AppExit::Success)))));
    assert!(game.frames(2).log().is_empty());
    assert_eq!(game.frames(1).log(), ["autosave Cancelled"]);
}

#[test]
fn a_missing_plugin_is_named() {
    let mut app = App::new();
    app.set_error_handler(keep_error);
    let mut game = Game(app);
    game.start(note("never"));
    assert!(only_error().contains("CuetreePlugin"));
    game.0.add_plugins(CuetreePlugin::default()).update();
    assert!(only_error().contains("TimePlugin"));
}
