//! Tasks that belong to an entity.

use crate::*;

fn owner_of<M>(game: &mut Game, act: impl cuetree_bevy::IntoAct<M>) -> (Entity, TaskHandle) {
    game.order(|commands| {
        let mut entity = commands.spawn_empty();
        (entity.id(), entity.start(act).handle())
    })
}

#[test]
fn a_despawn_cancels_the_entitys_tasks_and_those_they_spawned() {
    let mut game = Game::new();
    let spawner = call_cx(|_: &mut World, cx| _ = cx.spawn(idle("spawned")));
    let (guard, _) = owner_of(&mut game, seq((spawner, idle("own"))));
    owner_of(&mut game, idle("another's"));
    game.frames(1).world().despawn(guard);
    assert_eq!(game.log(), ["spawned Cancelled", "own Cancelled"]);
    assert_eq!(game.tasks(), 1);
}

#[test]
fn a_parents_despawn_reaches_its_children() {
    let mut game = Game::new();
    let (child, _) = owner_of(&mut game, idle("child"));
    let parent = game.world().spawn_empty().add_child(child).id();
    game.frames(1).order(|commands| commands.entity(parent).despawn());
    assert_eq!(game.log(), ["child Cancelled"]);
}

#[test]
fn an_act_that_despawns_its_owner_takes_no_other_step() {
    let mut game = Game::new();
    let entity = game.world().spawn_empty().id();
    let die = seq((call(move |world: &mut World| _ = world.despawn(entity)), note("never")));
    game.order(|commands| drop(commands.entity(entity).start(para((idle("beside"), die)))));
    assert_eq!(game.frames(1).log(), ["beside Cancelled"]);
}

#[test]
fn a_joiner_sees_that_the_owner_has_gone() {
    let mut game = Game::new();
    let (walker, walk) = owner_of(&mut game, wait(ms(9000)));
    let id = walk.id().unwrap();
    game.start(move || join(id).then(|&how| call(move |world: &mut World| log(world, format!("{how:?}")))));
    game.frames(1).world().despawn(walker);
    assert!(game.frames(1).log()[0].contains("Cancelled"));
}

#[test]
fn a_task_for_an_entity_that_is_gone_never_starts() {
    let mut game = Game::new();
    let task = game.order(|commands| {
        let mut entity = commands.spawn_empty();
        entity.despawn();
        entity.start(idle("never")).handle()
    });
    assert!(game.frames(1).log().is_empty());
    assert_eq!(game.read(move |tasks| (tasks.is_alive(&task), tasks.progress(&task))), (false, None));
}

#[test]
fn an_entity_names_all_its_tasks_and_its_pause_goes_with_it() {
    let mut game = Game::new();
    let (guard, _) = owner_of(&mut game, idle("first"));
    game.frames(1).order(|commands| {
        commands.pause(guard);
        commands.entity(guard).start(note("later"));
    });
    assert!(game.frames(2).log().is_empty());
    game.order(|commands| commands.cancel(guard));
    assert_eq!(game.log(), ["first Cancelled"]);
    assert!(game.read(move |tasks| tasks.is_paused(guard)));
    game.world().despawn(guard);
    assert!(!game.read(move |tasks| tasks.is_paused(guard)));
}

#[test]
fn neither_a_clone_nor_a_successor_inherits_tasks() {
    let mut game = Game::new();
    let (original, _) = owner_of(&mut game, idle("original"));
    let clone = game.frames(1).world().entity_mut(original).clone_and_spawn();
    game.world().despawn(clone);
    assert!(game.log().is_empty());
    for _ in 0..300 {
        let (passing, _) = owner_of(&mut game, wait(ms(9000)));
        game.world().despawn(passing);
        let (staying, _) = owner_of(&mut game, wait(ms(9000)));
        game.order(|commands| commands.cancel(passing));
        assert_eq!(game.tasks(), 2);
        game.world().despawn(staying);
    }
}

#[test]
fn twenty_thousand_owners_come_and_go() {
    let mut game = Game::new();
    let owners: Vec<_> = (0..20_000).map(|_| owner_of(&mut game, idle("")).0).collect();
    game.frames(1).order(|commands| owners.iter().for_each(|&owner| commands.entity(owner).despawn()));
    assert_eq!((game.log().len(), game.tasks()), (20_000, 0));
}
