//! Cancelling, pausing and speeding up all that one owner started.

use crate::support::*;

const BOSS: Group = Group::of("enemy", 1);
const MINION: Group = Group::of("enemy", 2);
const GAME: Group = Group::named("game");

/// Makes one request in each of the three ways, and checks that a pair of tasks then logs `expected`.
macro_rules! from_everywhere {
    ($method:ident($($argument:expr),*) $(and $world:ident)?, $expected:expr) => {
        let ways: [fn(&mut Stage); 3] = [
            |stage| stage.scheduler.$method($($argument),* $(, &mut stage.$world)?),
            |stage| stage.world.remote.$method($($argument),*),
            |stage| _ = stage.spawn(ask(|cx, _| cx.$method($($argument),*))),
        ];
        for (number, way) in ways.into_iter().enumerate() {
            let (mut stage, _) = Stage::with(hear_all("n"));
            stage.scheduler.spawn_in(BOSS, seq((idle(10), emit(1_u32))));
            stage.scheduler.spawn_in(MINION, seq((idle(12), emit(2_u32))));
            stage.tick(2);
            way(&mut stage);
            assert_eq!(stage.tick(50), $expected, "way {number}");
        }
    };
}

#[test]
fn groups_obey_the_scheduler_a_remote_and_an_act_alike() {
    from_everywhere!(cancel(BOSS) and world, "n2@12");
    from_everywhere!(pause(BOSS), "n2@12");
    from_everywhere!(pause_for(BOSS, ms(5)), "n2@12 n1@15");
    from_everywhere!(set_speed(BOSS, Speed::times(2)), "n1@6 n2@12");
}

#[test]
fn a_group_is_cancelled_last_to_first_with_what_its_members_spawned() {
    let mut stage = Stage::new();
    stage.scheduler.spawn_in(BOSS, seq((spawn(spawn(never().watched("grandchild"))), never())).watched("a"));
    stage.world.remote.spawn_in(BOSS, never().watched("b"));
    stage.spawn(never().watched("other"));
    stage.tick(0);
    assert_eq!(stage.cancel(BOSS), "grandchild:Cancelled@0 b:Cancelled@0 a:Cancelled@0");
    stage.scheduler.spawn_in(BOSS, note("reborn"));
    assert_eq!(stage.tick(0), "reborn@0");
}

#[test]
fn a_member_can_cancel_its_own_group() {
    let mut stage = Stage::new();
    stage.scheduler.spawn_in(BOSS, seq((idle(1), spawn(note("child")), ask(|cx, _| cx.cancel(BOSS)), note("next"))));
    stage.scheduler.spawn_in(BOSS, after(1, "b").watched("b"));
    assert_eq!(stage.tick(5), "b:Cancelled@1");
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_task_runs_only_while_neither_it_nor_any_of_its_groups_is_paused() {
    let mut stage = Stage::new();
    let id = stage.scheduler.spawn_in(BOSS, busy("a"));
    stage.scheduler.add_to_group(GAME, id);
    let targets: [cuetree::Target; 3] = [id.into(), BOSS.into(), GAME.into()];
    for first in 0..3 {
        targets.iter().for_each(|&target| stage.scheduler.pause(target));
        for offset in 0..3 {
            assert!(stage.scheduler.is_paused(id));
            assert_eq!(stage.tick(1), "");
            stage.scheduler.resume(targets[(first + offset) % 3]);
        }
        assert_eq!(stage.tick(1), format!("a@{first}"));
    }
}

#[test]
fn a_groups_pause_and_speed_hold_for_later_members() {
    let (mut stage, running) = Stage::with(after(10, "joined"));
    stage.scheduler.pause(GAME);
    stage.scheduler.set_speed(GAME, Speed::times(2));
    stage.scheduler.spawn_in(GAME, after(10, "spawned"));
    stage.tick(4);
    stage.scheduler.add_to_group(GAME, running);
    assert_eq!(stage.tick(50), "");
    stage.scheduler.resume(GAME);
    assert_eq!([stage.tick(2), stage.tick(1), stage.tick(1), stage.tick(1)], ["", "joined@10", "", "spawned@10"]);
}

#[test]
fn a_task_added_to_a_group_twice_is_one_member() {
    let (mut stage, id) = Stage::with(after(8, "a"));
    stage.scheduler.set_speed(BOSS, Speed::times(2));
    stage.scheduler.add_to_group(BOSS, id);
    stage.world.remote.add_to_group(BOSS, id);
    assert_eq!(stage.ticks(2, 2), ["", "a@8"]);
}

#[test]
fn hit_stop_on_one_group_does_not_undo_the_pause_of_another() {
    let mut stage = Stage::new();
    let id = stage.scheduler.spawn_in(BOSS, after(1, "a"));
    stage.scheduler.add_to_group(GAME, id);
    stage.scheduler.pause_for(BOSS, ms(5));
    stage.scheduler.pause(GAME);
    assert_eq!(stage.tick(10), "");
    assert!(!stage.scheduler.is_paused(BOSS));
    stage.scheduler.resume(GAME);
    assert_eq!(stage.tick(1), "a@1");
}

#[test]
fn a_paused_group_hears_no_input_and_keeps_other_messages() {
    let mut stage = Stage::new();
    stage.scheduler.spawn_in(GAME, hear_all("n"));
    stage.tick(0);
    stage.scheduler.pause(GAME);
    stage.scheduler.post(1_u32);
    stage.tick(0);
    stage.scheduler.post_input(2_u32);
    stage.scheduler.resume(GAME);
    stage.scheduler.post_input(3_u32);
    assert_eq!(stage.tick(0), "n1@0 n3@0");
}

#[test]
fn a_task_spawned_by_a_cleanup_of_a_cancelled_group_runs() {
    let mut stage = Stage::new();
    stage.scheduler.spawn_in(BOSS, never().finally_cx(|_, _, cx| _ = cx.spawn(note("explosion"))));
    stage.tick(0);
    stage.cancel(BOSS);
    assert_eq!(stage.tick(0), "explosion@0");
}

#[test]
fn a_task_spawned_after_its_groups_cancel_lives() {
    let group = Group::of("entity", 1);
    let mut stage = Stage::new();
    stage.scheduler.spawn_in(group, after(5, "old"));
    let remote = stage.scheduler.remote();
    remote.cancel(group);
    remote.spawn_in(group, after(5, "new"));
    assert_eq!(stage.tick(5), "new@5");

    // A member replaces itself, and its heir is a member too.
    let heir = seq((note("heir"), after(5, "late")));
    stage.scheduler.spawn_in(
        group,
        call_cx(move |_: &mut World, cx| {
            cx.cancel(group);
            cx.spawn(heir);
        }),
    );
    assert_eq!(stage.tick(0), "heir@5");
    stage.cancel(group);
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_child_inherits_a_group_that_its_spawner_has_just_asked_to_join() {
    let group = Group::named("late");
    let (mut stage, _) = Stage::with(call_cx(move |_: &mut World, cx| {
        cx.add_to_group(group, cx.id());
        cx.spawn(never());
    }));
    stage.tick(0);
    stage.cancel(group);
    assert!(stage.scheduler.is_empty());
}

#[test]
fn owner_zero_is_not_the_named_group() {
    assert_ne!(Group::of("enemy", 0), Group::named("enemy"));
}
