//! Bevy's states.

use bevy::state::app::StatesPlugin;

use crate::*;

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Menu,
    Playing,
    Credits,
}

#[derive(SubStates, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[source(Screen = Screen::Playing)]
enum Phase {
    #[default]
    Day,
}

fn game_with(plugin: CuetreePlugin, set_up: impl FnOnce(&mut App)) -> Game {
    Game::with(plugin, |app| set_up(app.add_plugins(StatesPlugin).init_state::<Screen>().add_sub_state::<Phase>()))
}

fn game() -> Game {
    game_with(CuetreePlugin::default(), |_| {})
}

fn go_to(game: &mut Game, screen: Screen) -> &mut Game {
    game.world().resource_mut::<NextState<Screen>>().set(screen);
    game.frames(1)
}

#[test]
fn cleanups_run_before_the_state_is_torn_down() {
    let mut game = game_with(CuetreePlugin::default(), |app| {
        app.add_systems(OnExit(Screen::Menu), |world: &mut World| log(world, "exit"));
        app.add_systems(OnEnter(Screen::Menu), |mut commands: Commands| {
            let logo = commands.spawn(DespawnOnExit(Screen::Menu)).id();
            let look = move |world: &mut World, _| log(world, format!("logo: {}", world.get_entity(logo).is_ok()));
            commands.start(wait(ms(9000)).finally(look)).cancel_on_exit(Screen::Menu);
        });
    });
    for _ in 0..2 {
        assert!(game.frames(3).log().is_empty());
        assert_eq!(go_to(&mut game, Screen::Playing).log(), ["logo: true", "exit"]);
        go_to(&mut game, Screen::Menu);
    }
}

#[test]
fn a_state_that_goes_to_itself_is_left_only_if_bevy_says_so() {
    let mut game = game_with(CuetreePlugin::default(), |app| {
        let start = |mut commands: Commands| drop(commands.start(idle("music")).cancel_on_exit(Screen::Menu));
        app.add_systems(OnEnter(Screen::Menu), start);
    });
    game.world().resource_mut::<NextState<Screen>>().set_if_different(Screen::Menu);
    assert!(game.frames(2).log().is_empty());
    assert_eq!(go_to(&mut game, Screen::Menu).frames(2).log(), ["music Cancelled"]);
    assert_eq!(game.tasks(), 1);
}

#[test]
fn a_sub_state_goes_with_its_source() {
    let mut game = game();
    game.start(seq((wait_state(Phase::Day), note("day"))));
    game.order(|commands| drop(commands.start(idle("birds")).cancel_on_exit(Phase::Day)));
    assert!(game.frames(2).log().is_empty());
    assert_eq!(go_to(&mut game, Screen::Playing).log(), ["day"]);
    assert_eq!(go_to(&mut game, Screen::Credits).log(), ["birds Cancelled"]);
}

#[test]
fn a_task_goes_with_whichever_owner_goes_first() {
    let mut game = game();
    let [first, _] = ["first", "second"].map(|name| {
        game.order(|commands| {
            let mut entity = commands.spawn_empty();
            entity.start(idle(name)).cancel_on_exit(Screen::Menu);
            entity.id()
        })
    });
    game.frames(1).world().despawn(first);
    assert_eq!(game.log(), ["first Cancelled"]);
    assert_eq!(go_to(&mut game, Screen::Playing).log(), ["second Cancelled"]);
}

#[test]
fn an_act_sets_a_state_and_waits_for_it_even_in_a_skip() {
    let mut game = game();
    let visit = |screen| seq((set_state(screen), wait_state(screen), wait(ms(9000))));
    let task = game.start(seq((wait_state(Screen::Menu), visit(Screen::Playing), visit(Screen::Credits), note("end"))));
    game.order(|commands| commands.skip(task));
    assert_eq!(*game.frames(1).world().resource::<State<Screen>>(), Screen::Playing);
    assert_eq!(game.frames(1).log(), ["end"]);
    assert_eq!(*game.world().resource::<State<Screen>>(), Screen::Credits);
}

#[test]
fn a_visit_between_two_ticks_ends_earlier_waits_and_no_later_one() {
    let mut game = game_with(CuetreePlugin::in_schedule(FixedUpdate), |_| {});
    game.start(seq((wait_state(Screen::Playing), note("earlier"))));
    game.frames(1).virtual_time().pause();
    go_to(go_to(&mut game, Screen::Playing), Screen::Menu).frames(5).virtual_time().unpause();
    game.start(seq((wait_state(Screen::Playing), note("later"))));
    assert_eq!(game.frames(3).log(), ["earlier"]);
}

#[test]
fn a_state_that_was_never_added_is_named() {
    let mut game = Game::new();
    game.start(wait_state(Screen::Menu));
    game.start(set_state(Screen::Menu));
    game.order(|commands| drop(commands.start(note("never")).cancel_on_exit(Screen::Menu)));
    assert!(game.frames(1).log().is_empty());
    let errors = take_errors();
    assert_eq!(
        errors.iter().filter(|error| error.to_string().contains("init_state::<app::states::Screen>")).count(),
        3
    );
}

#[test]
fn one_entry_ends_one_wait() {
    let mut game = game();
    game.start(seq((wait_state(Screen::Playing), note("playing"), wait_state(Screen::Credits), note("credits"))));
    assert_eq!(go_to(game.frames(1), Screen::Playing).frames(2).log(), ["playing"]);
    assert_eq!(go_to(&mut game, Screen::Credits).log(), ["credits"]);
}
