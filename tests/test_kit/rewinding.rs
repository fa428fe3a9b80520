use std::cell::Cell;
use std::rc::Rc;

use cuetree::prelude::*;
use cuetree::testing::Rehearsal;

use crate::{Game, Key, SECOND, assert_says, note, scene, walk};

/// Counts its rounds in a cell, which its copies share and no save has.
fn with_hidden_state() -> impl Act<Game> {
    let rounds = Rc::new(Cell::new(0.0));
    let count = call(move |game: &mut Game| game.x = rounds.replace(rounds.get() + 1.0));
    repeat(3, seq((wait(SECOND / 4), count))).named("count")
}

/// With a load and an input, which a rewind must give again.
fn sound() -> impl Act<Game> {
    seq((walk(), load("song", |_| Ok::<_, String>(())), wait_event::<Key>(), note("read"), scene()))
}

#[test]
fn a_sound_scene_can_be_rolled_back_wherever_nothing_is_loading() {
    let rehearsal = Rehearsal::new(|stage| {
        stage.message("key", Key);
        (Game::default(), sound())
    });
    let rehearsal = rehearsal.frame_rate(10);
    assert_eq!(rehearsal.check_snapshots(Game::clone).unwrap(), rehearsal.check_cancels(|_| ()).unwrap() - 1);
}

#[test]
fn state_that_copies_share_is_caught_by_snapshots() {
    let failure = Rehearsal::new(|_| (Game::default(), with_hidden_state())).check_snapshots(Game::clone).unwrap_err();
    assert_says(&failure, &["copied after tick 0, at 0s, and brought back", ">     x: 2.0,", ">     x: 5.0,"]);
}

#[test]
fn a_step_that_cannot_be_copied_is_named() {
    let rehearsal = Rehearsal::new(|_| (Game::default(), seq((walk(), unique(call(|_: &mut Game| {})).named("once")))));
    assert_says(&rehearsal.check_snapshots(Game::clone).unwrap_err(), &["once", "unique"]);

    let loading = Rehearsal::new(|stage| (Game::default(), wait_for(stage.resource("map", ()))));
    assert_says(&loading.check_snapshots(Game::clone).unwrap_err(), &["cannot be copied at any tick"]);
}

#[cfg(feature = "serde")]
mod save_files {
    use cuetree::save::{Catalog, Recipe};
    use cuetree::testing::Failure;

    use super::*;

    fn check<A: Act<Game>>(script: fn() -> A) -> Result<u64, Failure> {
        let (recipe, mut catalog) = (Recipe::new("script", move |(): &()| script()), Catalog::new());
        catalog.task(&recipe);
        let rehearsal = Rehearsal::new(|stage| {
            stage.input("key", Key);
            (Game::default(), recipe.start(()))
        });
        rehearsal.frame_rate(10).check_saves(&catalog, Game::clone)
    }

    #[test]
    fn a_sound_scene_can_be_saved_anywhere() {
        assert!(check(sound).unwrap() >= 15);
    }

    #[test]
    fn state_that_a_save_lacks_is_caught() {
        let failure = check(with_hidden_state).unwrap_err();
        assert_says(&failure, &["saved after tick 3, at 300ms, and brought back", ">     x: 1.0,", "count: running"]);
    }

    #[test]
    fn a_value_that_the_catalog_lacks_is_caught_where_it_is_held() {
        let failure = check(|| seq((walk(), with(|_: &mut Game| Key, |_| walk())))).unwrap_err();
        assert_says(&failure, &["saved after tick 5", "Key"]);
    }
}
