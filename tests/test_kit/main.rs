//! Each check of the test kit passes a sound script, and catches a planted bug.

mod checks;
mod exploring;
mod rewinding;

use cuetree::prelude::*;

const SECOND: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, PartialEq)]
struct Game {
    x: f32,
    input_locked: bool,
    log: Vec<&'static str>,
}

#[derive(Clone)]
struct Key;

fn note(what: &'static str) -> impl Act<Game> {
    call(move |game: &mut Game| game.log.push(what))
}

fn lock(is_locked: bool) -> impl Act<Game> {
    call(move |game: &mut Game| game.input_locked = is_locked)
}

fn walk() -> impl Act<Game> {
    tween(|game: &mut Game| &mut game.x, 40.0, SECOND / 2).named("walk")
}

fn scene() -> impl Act<Game> {
    seq((lock(true), walk(), note("key"), wait(SECOND / 3).named("bow"))).finally(|game, _| game.input_locked = false)
}

#[track_caller]
fn assert_says(failure: &impl ToString, parts: &[&str]) {
    let text = failure.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}
