//! Systems as acts.

use crate::*;

#[derive(Component)]
struct Guard;

#[test]
fn a_systems_commands_are_applied_before_the_next_step() {
    let mut game = Game::new();
    let count = |guards: Query<&Guard>, mut log: ResMut<Log>| log.0.push(guards.count().to_string());
    game.start(repeat(2, seq((run_system(|mut commands: Commands| _ = commands.spawn(Guard)), run_system(count)))));
    assert_eq!(game.frames(1).log(), ["1", "2"]);
}

#[test]
fn each_act_has_its_own_locals() {
    fn third_call(mut calls: Local<u32>) -> bool {
        *calls += 1;
        *calls == 3
    }
    let mut game = Game::new();
    let round = seq((run_system_until(third_call), note("round")));
    game.start(repeat(2, round.clone()));
    game.start(round);
    assert!(game.frames(2).log().is_empty());
    assert_eq!(game.frames(1).log(), ["round", "round"]);
    assert!(game.frames(1).log().is_empty());
    assert_eq!(game.frames(1).log(), ["round"]);
}

#[test]
fn change_detection_works_from_call_to_call() {
    let mut game = Game::new();
    game.start(run_system_until(|new: Query<(), Added<Guard>>, mut log: ResMut<Log>| {
        log.0.push(new.count().to_string());
        false
    }));
    game.frames(1).world().spawn(Guard);
    assert_eq!(game.frames(2).log(), ["0", "1", "0"]);
}

#[test]
fn a_system_that_bevy_would_skip_is_not_a_failure() {
    let mut game = Game::new();
    game.start(seq((run_system(|_: Single<&Guard>| {}), run_system_until(|_: Single<&Guard>| true), note("found"))));
    assert!(game.frames(2).log().is_empty());
    game.world().spawn(Guard);
    assert_eq!(game.frames(1).log(), ["found"]);
}

#[test]
fn a_systems_error_fails_the_act_and_keeps_its_severity() {
    #[derive(Resource)]
    struct Missing;
    let mut game = Game::new();
    game.start(run_system(|_: Res<Missing>| {}).or_else(|_| note("handled")));
    game.start(run_system_until(|| -> Result<bool> { Err(BevyError::warning("no path")) }).named("walk"));
    assert_eq!(game.frames(1).log(), ["handled"]);
    let errors = take_errors();
    assert!(errors[0].to_string().starts_with("walk: no path"));
    assert_eq!((errors.len(), errors[0].severity()), (1, Severity::Warning));
}

#[test]
fn time_follows_the_task_through_speed_and_skips() {
    fn for_two_seconds(time: Res<Time>, mut since: Local<Option<Duration>>, mut walked: Local<Duration>) -> bool {
        *walked += time.delta();
        assert_eq!(time.elapsed() - *since.get_or_insert(time.elapsed() - time.delta()), *walked);
        *walked >= ms(2000)
    }
    let mut game = Game::new();
    let walk = seq((run_system_until(for_two_seconds), note("arrived")));
    let fast = game.frames(9).start(walk.clone());
    game.order(|commands| commands.set_speed(fast, Speed::times(4)));
    assert!(game.frames(4).log().is_empty());
    assert_eq!(game.frames(1).log(), ["arrived"]);
    assert_eq!(game.world().resource::<Time>().delta(), FRAME);

    let skipped = game.start(walk);
    game.virtual_time().pause();
    game.frames(1).order(|commands| commands.skip(skipped));
    assert_eq!(game.log(), ["arrived"]);
    assert_eq!(game.world().resource::<Time>().elapsed(), ms(1400));
}

#[test]
fn systems_take_turns_in_a_bucket() {
    let mut game = Game::new();
    game.start(|| {
        repeat(5, run_system(|mut log: ResMut<Log>| log.0.push(String::new()))).in_bucket(&Bucket::count("work", 2))
    });
    assert_eq!([0; 3].map(|_| game.frames(1).log().len()), [2, 2, 1]);
}

#[test]
fn a_system_that_an_act_runs_reads_tasks_once_a_tick() {
    let mut game = Game::new();
    let walk = game.start(wait(ms(400)));
    let follow = move |tasks: Tasks, mut log: ResMut<Log>| {
        log.0.push(format!("{:?}", tasks.progress(&walk)));
        !tasks.is_alive(&walk)
    };
    game.start(seq((run_system_until(follow), note("arrived"))));
    assert_eq!(game.frames(3).log(), ["Some(0.25)", "Some(0.5)", "Some(0.75)"]);
    assert_eq!(game.frames(3).log(), ["None", "arrived"]);
}

#[test]
fn a_system_that_reads_tasks_can_fail_be_cancelled_and_cancel_its_own_task() {
    let count = |tasks: Tasks, mut log: ResMut<Log>| log.0.push(tasks.scheduler().unwrap().len().to_string());
    let mut game = Game::new();
    game.start(seq((race((run_system(count), wait(ms(50)))), run_system(count), note("once"))));
    assert_eq!(game.frames(3).log(), ["1", "once"]);

    game.start(run_system(|_: Tasks| -> Result { Err("broken".into()) }));
    game.frames(2);
    assert!(only_error().contains("broken"));

    const SCENE: Group = Group::named("scene");
    let quit = run_system(|_: Tasks, mut commands: Commands| commands.cancel(SCENE));
    game.order(|commands| drop(commands.start(para((idle("scene"), seq((quit, note("never")))))).in_group(SCENE)));
    assert_eq!(game.frames(3).log(), ["scene Cancelled"]);
}

#[test]
fn a_skip_goes_on_through_a_system_that_reads_tasks() {
    let mut game = Game::new();
    let walk = |_: Tasks, time: Res<Time>, mut walked: Local<Duration>| {
        *walked += time.delta();
        *walked >= ms(200)
    };
    let task = game.start(seq((wait(ms(9000)), run_system_until(walk), wait(ms(9000)), note("end"))));
    game.order(|commands| commands.skip(task));
    assert_eq!(game.frames(20).log(), ["end"]);
}

#[test]
fn a_resource_that_is_removed_under_an_act_fails_the_task() {
    #[derive(Resource)]
    struct Purse;
    let mut game = Game::new();
    game.world().insert_resource(Purse);
    let wages =
        || on_resource::<Purse>(wait(ms(150))).named("wages").finally(|world, how| log(world, format!("{how:?}")));
    let cancelled = game.start(wages);
    game.start(wages);
    game.frames(1).world().remove_resource::<Purse>();
    game.order(|commands| commands.cancel(cancelled));
    assert_eq!(game.frames(1).log(), ["Cancelled", "Failed"]);
    let errors: Vec<_> = take_errors().iter().map(ToString::to_string).collect();
    assert!(errors.len() == 2 && errors.iter().all(|it| it.starts_with("wages: ") && it.contains("Purse` is gone")));
    assert_eq!(game.tasks(), 0);
}
