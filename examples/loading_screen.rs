//! A loading screen: a manifest names the textures, a failed download is tried again, uploads go four
//! a frame, and Back stops it all. It runs twice, and the second time the player presses Back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cuetree::prelude::*;

#[derive(Default)]
struct Game {
    bar: f32,
    manifest: Vec<String>,
    uploaded: Vec<String>,
    screen: &'static str,
}

#[derive(Clone)]
struct Back;

const FRAME: Duration = Duration::from_millis(16);

/// Stands in for a server, and drops its first connection.
#[derive(Default)]
struct Server {
    is_awake: AtomicBool,
}

impl Server {
    fn manifest(&self) -> Result<Vec<String>, &'static str> {
        if !self.is_awake.swap(true, Ordering::Relaxed) {
            println!("  the connection dropped");
            return Err("connection reset");
        }
        Ok((1..=24).map(|number| format!("tile-{number}.png")).collect())
    }
}

/// Decodes on a worker thread, and then uploads on the game's.
fn texture(name: &str) -> impl Act<Game> + use<> {
    let file = name.to_owned();
    load(name, move |_| Ok::<_, std::io::Error>(format!("pixels of {file}")))
        .store(|game: &mut Game, pixels| game.uploaded.push(pixels))
}

fn loading_screen(server: Arc<Server>) -> impl Act<Game> {
    let show = |screen| call(move |game: &mut Game| game.screen = screen);
    let manifest = load("manifest", move |_| server.manifest()).store(|game: &mut Game, names| game.manifest = names);
    let textures = with(
        |game: &mut Game| game.manifest.clone(),
        |names| para(names.iter().map(|name| texture(name)).collect::<Vec<_>>()),
    );
    let level = seq((
        retry(3, 5 * FRAME, manifest),
        // The textures' share of the bar is set aside before their number is known.
        textures.in_bucket(&Bucket::count("uploads", 4)).weight(9),
    ))
    .report_progress(|game, done| game.bar = done);
    seq((level, show("level"))).interrupt(wait_event::<Back>(), show("menu"))
}

fn run(back_after_uploads: Option<usize>) -> Result<(), TickError> {
    let (mut scheduler, mut game) = (Scheduler::new(), Game::default());
    scheduler.spawn(loading_screen(Arc::default()));
    while !scheduler.is_empty() {
        if back_after_uploads.is_some_and(|count| game.uploaded.len() >= count) {
            println!("  Back");
            scheduler.post_input(Back);
        }
        let before = (game.bar, game.uploaded.len());
        scheduler.tick(&mut game, FRAME)?;
        if (game.bar, game.uploaded.len()) != before {
            println!("  [{:<24}] {} uploaded", "#".repeat((game.bar * 24.0) as usize), game.uploaded.len());
        }
        std::thread::sleep(FRAME);
    }
    println!("  now in the {}, with {} textures", game.screen, game.uploaded.len());
    Ok(())
}

fn main() -> Result<(), TickError> {
    println!("Loading to the end:");
    run(None)?;
    println!("Pressing Back:");
    run(Some(8))
}

#[test]
fn it_ends_in_the_level_or_the_menu_unless_a_download_fails() -> Result<(), cuetree::testing::Failure> {
    let rehearsal = cuetree::testing::Rehearsal::new(|stage| {
        stage.input("back", Back);
        (Game::default(), loading_screen(Arc::default()))
    });
    let bounds = cuetree::testing::Bounds { exhaustive: 500, seeded: 50, ..Default::default() };
    rehearsal.bounds(bounds).explore(|end| match end.world.screen {
        "level" => end.world.uploaded.len() == 24 && end.world.bar == 1.0,
        "menu" => end.sent == ["back"] && end.world.bar < 1.0,
        _ => !end.failed.is_empty() && end.errors.len() == 1,
    })?;
    Ok(())
}
