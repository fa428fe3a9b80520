//! A cutscene with tweens and a choice, first watched and then skipped. Both end in the same world.

use cuetree::prelude::*;

#[derive(Clone, Debug, Default, PartialEq)]
struct Game {
    hero: [f32; 2],
    zoom: f32,
    gold: i32,
    is_asking: bool,
    input_locked: bool,
}

#[derive(Clone, PartialEq)]
enum Answer {
    Pay,
    Refuse,
}

const SECOND: Duration = Duration::from_secs(1);

fn say(words: &'static str) -> impl Act<Game> {
    seq((call(move |_: &mut Game| println!("  \"{words}\"")), wait(2 * SECOND))).omit_on_skip()
}

fn walk(to: [f32; 2]) -> impl Act<Game> {
    tween(|game: &mut Game| &mut game.hero, to, 3 * SECOND).ease(ease::in_out_sine)
}

fn toll_bridge() -> impl Act<Game> {
    // A skip does not choose for the player. It stops at the question, and the next one skips the branch.
    let answered = |answer| wait_event_if(move |given: &Answer| *given == answer).stops_skip();
    let ask = |is_asking| call(move |game: &mut Game| game.is_asking = is_asking);
    let pay = seq((ask(false), call(|game: &mut Game| game.gold -= 5), say("Mind the step."), walk([60.0, 0.0])));
    let swim = seq((ask(false), say("Then swim."), walk([60.0, 25.0])));

    seq((
        call(|game: &mut Game| game.input_locked = true),
        para((walk([30.0, 0.0]), tween(|game: &mut Game| &mut game.zoom, 2.0, SECOND).from(1.0))),
        say("Five gold to cross."),
        ask(true),
        select(((answered(Answer::Pay), pay), (answered(Answer::Refuse), swim))),
        tween(|game: &mut Game| &mut game.zoom, 1.0, SECOND),
    ))
    .finally(|game, _| (game.input_locked, game.is_asking) = (false, false))
}

/// Plays the scene for a player who pays, and who may hold the skip key down.
fn play(skips: bool) -> Result<Game, TickError> {
    let (mut scheduler, mut game) = (Scheduler::new(), Game { gold: 20, ..Game::default() });
    let scene = scheduler.spawn(toll_bridge());
    while scheduler.is_alive(scene) {
        if game.is_asking {
            println!("  the player pays");
            scheduler.post_input(Answer::Pay);
        } else if skips {
            println!("  skip: {:?}", scheduler.skip(scene, &mut game)?);
        }
        scheduler.tick(&mut game, SECOND / 50)?;
    }
    println!("  after {:?}: {game:?}", scheduler.now());
    Ok(game)
}

fn main() -> Result<(), TickError> {
    println!("Watched:");
    let watched = play(false)?;
    println!("Skipped:");
    assert_eq!(play(true)?, watched);
    Ok(())
}

#[test]
fn the_scene_passes_the_test_kit_for_either_answer() -> Result<(), cuetree::testing::Failure> {
    for (answer, gold) in [(Answer::Pay, 15), (Answer::Refuse, 20)] {
        let rehearsal = cuetree::testing::Rehearsal::new(|stage| {
            stage.input("answer", answer.clone());
            (Game { gold: 20, ..Game::default() }, toll_bridge())
        });
        let rehearsal = rehearsal.frame_rate(5);
        assert_eq!(rehearsal.run()?.gold, gold);
        rehearsal.check_frame_rates([1, 144], Game::clone)?;
        rehearsal.check_skips(Game::clone)?;
        rehearsal.check_snapshots(Game::clone)?;
        rehearsal.check_cancels(|game| !game.input_locked && !game.is_asking)?;
    }
    Ok(())
}
