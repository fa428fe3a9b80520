//! Tweens of components and resources.

use bevy::time::TimeUpdateStrategy;

use crate::*;

fn slide(entity: Entity, x: f32, duration: Duration) -> impl Act<World> {
    tween_component(entity, |transform: &mut Transform| &mut transform.translation, Vec3::X * x, duration)
}

fn x_of(game: &mut Game, entity: Entity) -> f32 {
    game.world().get::<Transform>(entity).unwrap().translation.x
}

#[test]
fn a_chain_is_in_the_same_place_at_any_frame_rate() {
    for frame in [10, 50, 250] {
        let mut game = Game::new();
        game.world().insert_resource(TimeUpdateStrategy::ManualDuration(ms(frame)));
        let door = game.world().spawn(Transform::from_xyz(2.0, 0.0, 0.0)).id();
        game.start(seq((slide(door, 4.0, ms(0)), slide(door, 7.7, ms(330)), slide(door, -8.3, ms(340)))));
        let half_a_second = 500 / frame as u32;
        assert!((x_of(game.frames(half_a_second), door) + 0.3).abs() < 1e-5);
        assert_eq!((x_of(game.frames(half_a_second), door), game.tasks()), (-8.3, 0));
    }
}

#[test]
fn easing_a_start_value_progress_and_a_skip() {
    let mut game = Game::new();
    let door = game.world().spawn(Transform::default()).id();
    let turn = tween_component(door, |door: &mut Transform| &mut door.rotation, Quat::from_rotation_y(2.0), ms(400));
    let task = game.start(turn.from(Quat::from_rotation_y(1.0)).ease(ease::in_quad));
    let rotation = |game: &mut Game| game.world().get::<Transform>(door).unwrap().rotation;
    assert!(rotation(game.frames(2)).abs_diff_eq(Quat::from_rotation_y(1.25), 1e-5));
    let handle = task.clone();
    assert_eq!(game.read(move |tasks| tasks.progress(&handle)), Some(0.5));
    game.order(|commands| commands.skip(task));
    assert_eq!(rotation(&mut game), Quat::from_rotation_y(2.0));
}

#[test]
fn a_tween_marks_its_component_as_changed_while_it_runs() {
    let mut game = Game::with(CuetreePlugin::default(), |app| {
        let count = |moved: Query<(), Changed<Transform>>, mut log: ResMut<Log>| log.0.push(moved.count().to_string());
        app.add_systems(Update, count.after(CuetreeSystems));
    });
    let door = game.world().spawn(Transform::default()).id();
    game.frames(2).log();
    game.start(slide(door, 1.0, ms(200)));
    assert_eq!(game.frames(3).log(), ["1", "1", "0"]);
}

#[test]
fn a_resource_is_tweened() {
    #[derive(Resource)]
    struct Volume(f32);
    let mut game = Game::new();
    let fade = tween_resource(|volume: &mut Volume| &mut volume.0, 0.0, ms(400));
    game.start(fade.clone());
    game.frames(1);
    assert!(only_error().contains("Volume"));
    game.world().insert_resource(Volume(1.0));
    game.start(fade);
    assert_eq!(game.frames(1).world().resource::<Volume>().0, 0.75);
}

#[test]
fn a_despawn_fails_a_tween_unless_the_entity_owns_it() {
    let mut game = Game::new();
    let door = game.world().spawn(Transform::default()).id();
    game.order(|commands| drop(commands.entity(door).start(slide(door, 1.0, ms(900)).named("owned"))));
    game.start(slide(door, 1.0, ms(900)).named("loose"));
    game.frames(1).world().despawn(door);
    game.frames(1);
    assert!(only_error().starts_with(&format!("loose: entity {door} is gone")));
}
