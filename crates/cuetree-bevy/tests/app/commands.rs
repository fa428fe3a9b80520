//! Controlling tasks from outside a tick and from within one.

use crate::*;

fn reports(game: &mut Game) -> Vec<Skipped> {
    game.world().resource_mut::<Messages<SkipReported>>().drain().map(|report| report.0.skipped).collect()
}

#[test]
fn an_act_that_is_not_send_is_built_in_a_closure() {
    fn scene() -> BoxAct<World> {
        note("boxed").boxed()
    }
    let mut game = Game::new();
    game.start(scene);
    assert_eq!(game.frames(1).log(), ["boxed"]);
}

#[test]
fn a_cancel_runs_its_cleanups_at_once() {
    let mut game = Game::new();
    let task = game.start(idle("scene"));
    game.frames(1).order(|commands| commands.cancel(&task));
    assert_eq!(game.log(), ["scene Cancelled"]);
    game.order(|commands| commands.cancel(&task));
    assert!(game.frames(1).log().is_empty());
    assert!(!game.read(move |tasks| tasks.is_alive(&task)));
}

#[test]
fn a_handle_works_in_the_batch_that_starts_its_task() {
    let mut game = Game::new();
    let paused = game.order(|commands| {
        let [cancelled, paused, skipped] = ["a", "b", "c"].map(|name| commands.start(note(name)).handle());
        commands.cancel(cancelled);
        commands.pause(&paused);
        commands.skip(skipped);
        paused
    });
    assert_eq!(game.frames(2).log(), ["c"]);
    game.order(|commands| commands.resume(paused));
    assert_eq!(game.frames(1).log(), ["b"]);
}

#[test]
fn groups_pause_and_speed_up() {
    const FOES: Group = Group::named("foes");
    let mut game = Game::new();
    game.order(|commands| {
        commands.start(seq((wait(ms(400)), note("foe")))).in_group(FOES);
        commands.start(seq((wait(ms(450)), note("hero"))));
        commands.set_speed(FOES, Speed::times(2));
        commands.pause_for(FOES, ms(100));
    });
    assert!(game.read(|tasks| tasks.is_paused(FOES)));
    assert!(game.frames(2).log().is_empty());
    assert_eq!(game.frames(1).log(), ["foe"]);
    assert_eq!(game.frames(2).log(), ["hero"]);
}

#[test]
fn a_skip_needs_no_tick_and_is_reported() {
    let mut game = Game::with(CuetreePlugin::in_schedule(FixedUpdate), |_| {});
    let task = game.start(seq((wait(ms(9000)), note("key"))));
    game.frames(1).virtual_time().pause();
    game.order(|commands| commands.skip(task));
    assert_eq!(game.log(), ["key"]);
    assert_eq!(reports(&mut game), [Skipped::Ended(Outcome::Done)]);
}

#[test]
fn a_skip_that_waits_reports_twice_and_one_that_fails_says_so() {
    let mut game = Game::new();
    let task = game.start(seq((wait_event::<u8>(), wait(ms(9000)), try_call(|_: &mut World| Err("broken")))));
    game.order(|commands| commands.skip(task));
    assert!(matches!(reports(&mut game)[..], [Skipped::Waiting { .. }]));
    game.order(|commands| commands.post(1_u8));
    assert_eq!(reports(game.frames(1)), [Skipped::Ended(Outcome::Failed)]);
    assert!(only_error().contains("broken"));
}

#[test]
fn a_system_that_an_act_runs_can_start_cancel_pause_and_skip() {
    let mut game = Game::new();
    let cancelled = game.start(idle("a"));
    let skipped = game.start(seq((wait(ms(9000)), note("b skipped"))));
    let paused = game.start(seq((wait(ms(150)), note("c"))));
    let direct = move |mut commands: Commands| {
        commands.cancel(&cancelled);
        commands.skip(&skipped);
        commands.pause(&paused);
        commands.start(call_cx(|world: &mut World, cx| log(world, format!("new at {:?}", cx.now()))));
    };
    game.start(seq((wait(ms(130)), run_system(direct), note("next step"))));
    let mut log = game.frames(5).log();
    assert_eq!(log.iter().position(|line| line == "a Cancelled"), Some(0));
    assert!(log.iter().position(|line| line == "b skipped") < log.iter().position(|line| line == "next step"));
    log.sort();
    assert_eq!(log, ["a Cancelled", "b skipped", "new at 130ms", "next step"]);
}

#[test]
fn an_observer_can_cancel_the_task_that_set_it_off() {
    #[derive(Event, Clone)]
    struct Alarm;
    fn sneak_past(alarm: impl Act<World> + Send) -> Vec<String> {
        let mut game = Game::new();
        let task =
            game.start(seq((alarm, note("step"), wait(ms(50)))).finally(|world, how| log(world, format!("{how:?}"))));
        game.world().add_observer(move |_: On<Alarm>, mut commands: Commands| commands.cancel(&task));
        game.frames(1).log()
    }
    assert_eq!(sneak_past(trigger_event(Alarm)), ["Cancelled"]);
    assert_eq!(sneak_past(run_system(|mut commands: Commands| commands.trigger(Alarm))), ["Cancelled"]);
    // `World::trigger` leaves its observers' commands in the world's queue.
    let unflushed = seq((call(|world: &mut World| world.trigger(Alarm)), wait_ticks(1)));
    assert_eq!(sneak_past(unflushed), ["Cancelled"]);
}

#[test]
fn a_cleanup_can_use_commands() {
    let mut game = Game::new();
    let second = game.start(idle("second"));
    let first = game.start(idle("first").finally(move |world, _| {
        world.commands().cancel(second);
        world.commands().start(note("third"));
    }));
    game.frames(1).order(|commands| commands.cancel(first));
    assert_eq!(game.log(), ["first Cancelled", "second Cancelled"]);
    assert_eq!(game.frames(1).log(), ["third"]);
}

#[test]
fn systems_on_worker_threads_start_tasks() {
    let mut game = Game::with(CuetreePlugin::default(), |app| {
        for _ in 0..8 {
            app.add_systems(PreUpdate, |mut commands: Commands| drop(commands.start(note("ran"))));
        }
    });
    assert_eq!(game.frames(9).log().len(), 80);
}

#[test]
fn an_observer_that_an_act_sets_off_can_read_tasks() {
    #[derive(Event, Clone)]
    struct Look;
    let mut game = Game::new();
    let (short, long, paused) = (game.start(wait(ms(150))), game.start(wait(ms(1000))), game.start(wait(ms(1))));
    game.order(|commands| commands.pause(&paused));
    let by_id = TaskHandle::from(short.id().unwrap());
    game.0.add_observer(move |_: On<Look>, tasks: Tasks, mut log: ResMut<Log>| {
        assert!(tasks.scheduler().is_none() && tasks.is_paused(&paused) && !tasks.is_paused(&long));
        log.0.push(format!("{} {} {:?}", tasks.is_alive(&short), tasks.is_alive(&by_id), tasks.progress(&long)));
    });
    let by_closure = call(|world: &mut World| world.trigger(Look));
    game.start(seq((trigger_event(Look), wait(ms(160)), by_closure, wait(ms(100)), trigger_event(Look))));
    assert_eq!(game.frames(3).log(), ["true true Some(0.0)", "false true Some(0.1)", "false false Some(0.2)"]);
}

#[test]
fn a_batch_starts_in_order_from_outside_and_within() {
    let batch = || (0..3).map(|n| on_resource(call(move |log: &mut Log| log.0.push(n.to_string()))));
    let mut game = Game::new();
    game.order(|commands| commands.start_batch(batch()));
    game.start(run_system(move |mut commands: Commands| commands.start_batch(batch())));
    assert_eq!(game.frames(1).log(), ["0", "1", "2", "0", "1", "2"]);
}
