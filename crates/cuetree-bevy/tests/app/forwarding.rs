//! Bevy's messages and observer events.

use crate::*;

#[derive(Message, Clone)]
struct Knock(u32);

#[derive(Message, Clone)]
struct Key;

#[derive(EntityEvent, Clone)]
struct Hit {
    entity: Entity,
    damage: u32,
}

const SCHEDULES: [fn() -> CuetreePlugin; 2] = [CuetreePlugin::default, || CuetreePlugin::in_schedule(FixedUpdate)];

fn game_in(plugin: CuetreePlugin) -> Game {
    Game::with(plugin, |app| {
        for _ in 0..2 {
            app.forward_message::<Knock>().forward_input::<Key>().forward_event::<Hit>();
        }
    })
}

fn log_knocks() -> impl Act<World> {
    each_event(|world: &mut World, knock: &Knock| log(world, knock.0))
}

#[test]
fn every_waiter_sees_a_message_and_so_do_bevys_readers() {
    let mut game = game_in(CuetreePlugin::default());
    game.0.add_systems(PostUpdate, |mut knocks: MessageReader<Knock>, mut log: ResMut<Log>| {
        log.0.extend(knocks.read().map(|knock| format!("reader {}", knock.0)));
    });
    game.start(seq((wait_message::<Knock>(), note("any"))));
    game.start(wait_message::<Knock>().then(|&Knock(n)| call(move |world: &mut World| log(world, n))));
    game.start(seq((wait_message::<Knock>().matching(|knock| knock.0 == 2), note("second"))));
    game.frames(1).world().write_message_batch([Knock(1), Knock(2)]);
    assert_eq!(game.frames(3).log(), ["any", "1", "second", "reader 1", "reader 2"]);
}

#[test]
fn the_first_wait_hears_what_is_sent_right_after_its_start() {
    let mut game = game_in(CuetreePlugin::default());
    game.order(|commands| {
        commands.start(seq((para((wait_message::<Knock>(), wait_observed::<Hit>())), note("heard"))));
        commands.write_message(Knock(1));
        commands.spawn_empty().trigger(|entity| Hit { entity, damage: 1 });
    });
    assert_eq!(game.frames(1).log(), ["heard"]);
}

#[test]
fn a_message_that_bevy_still_holds_is_not_heard_late_or_twice() {
    let mut game = game_in(CuetreePlugin::default());
    game.start(forever(seq((wait_message::<Knock>(), note("once")))));
    game.world().write_message(Knock(1));
    game.frames(1).start(seq((wait_message::<Knock>(), note("late"))));
    assert!(!game.world().resource::<Messages<Knock>>().is_empty());
    assert_eq!(game.frames(3).log(), ["once"]);
}

#[test]
fn each_message_arrives_once_at_any_fixed_rate() {
    for step in [7, 100, 950] {
        let mut game = game_in(CuetreePlugin::in_schedule(FixedUpdate));
        game.world().insert_resource(Time::<Fixed>::from_duration(ms(step)));
        game.start(log_knocks());
        for n in 0..40 {
            game.frames(1).world().write_message(Knock(n));
        }
        assert_eq!(game.frames(10).log(), (0..40).map(|n| n.to_string()).collect::<Vec<_>>());
    }
}

#[test]
fn messages_outlast_a_tick_that_is_switched_off() {
    #[derive(Resource)]
    struct Off;
    let mut game = game_in(CuetreePlugin::default());
    game.0.configure_sets(Update, CuetreeSystems.run_if(not(resource_exists::<Off>)));
    game.start(log_knocks());
    game.frames(1).world().insert_resource(Off);
    game.world().write_message(Knock(7));
    assert!(game.frames(9).world().resource::<Messages<Knock>>().is_empty());
    game.world().remove_resource::<Off>();
    assert_eq!(game.frames(1).log(), ["7"]);
}

#[test]
fn a_paused_task_keeps_messages_and_hears_no_input() {
    let mut game = game_in(CuetreePlugin::default());
    let task = game.start(para((log_knocks(), seq((wait_message::<Key>(), note("key"))))));
    game.frames(1).order(|commands| {
        commands.pause(&task);
        commands.write_message(Knock(1)).write_message(Key);
    });
    game.frames(5).order(|commands| commands.resume(&task));
    assert_eq!(game.frames(1).log(), ["1"]);
}

#[test]
fn the_key_that_ends_bevys_pause_answers_no_dialogue() {
    for plugin in SCHEDULES {
        let mut game = game_in(plugin());
        game.0.add_systems(PreUpdate, |mut keys: MessageReader<Key>, mut time: ResMut<Time<Virtual>>| {
            keys.read().for_each(|_| time.unpause());
        });
        game.start(seq((wait_message::<Key>(), note("answered"))));
        game.frames(1).virtual_time().pause();
        game.frames(2).world().write_message(Key);
        assert!(game.frames(3).log().is_empty());
        game.order(|commands| commands.post_input(Key));
        assert_eq!(game.frames(1).log(), ["answered"]);
    }
}

#[test]
fn observer_events_reach_every_waiter_and_can_be_told_apart() {
    let mut game = game_in(CuetreePlugin::default());
    let [boss, imp] = [(); 2].map(|()| game.world().spawn_empty().id());
    game.start(seq((wait_observed::<Hit>(), note("any"))));
    game.start(wait_observed().on_entity(boss).then(|&Hit { damage, .. }| call(move |world| log(world, damage))));
    game.frames(1).world().trigger(Hit { entity: imp, damage: 1 });
    assert_eq!(game.frames(1).log(), ["any"]);
    let strike = trigger_event(Hit { entity: boss, damage: 9 });
    game.start(seq((wait(ms(50)), strike, wait(ms(1)), note("after"))));
    assert_eq!(game.frames(1).log(), ["9", "after"]);
}

#[test]
fn a_type_that_is_not_forwarded_fails_and_names_the_fix() {
    let mut game = Game::new();
    game.start(wait_message::<Knock>());
    game.frames(1);
    assert!(only_error().contains("app.forward_message::<app::forwarding::Knock>()"));
    game.start(wait_observed::<Hit>().then(|_| nothing()));
    game.frames(1);
    assert!(only_error().contains("app.forward_event::<app::forwarding::Hit>()"));
}

#[test]
fn filters_add_up() {
    let mut game = game_in(CuetreePlugin::default());
    let [boss, imp] = [(); 2].map(|()| game.world().spawn_empty().id());
    let heavy = wait_observed::<Hit>().on_entity(boss).matching(|hit| hit.damage > 5);
    game.start(heavy.then(|&Hit { damage, .. }| call(move |world| log(world, damage))));
    for (entity, damage) in [(imp, 7), (boss, 1), (boss, 9)] {
        game.world().trigger(Hit { entity, damage });
    }
    assert_eq!(game.frames(1).log(), ["9"]);
}
