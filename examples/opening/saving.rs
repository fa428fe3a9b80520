//! Stopping in the middle of the cutscene, and going on from there in another run.

use std::io::Write;
use std::path::Path;

use cuetree::prelude::*;
use cuetree::save::{Catalog, Recipe, Save};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::assets::{Assets, Line, Point};
use crate::cutscene::cutscene;
use crate::game::Game;
use crate::loading;
use crate::options::Options;
use crate::patrol::{Beat, PATROLS, patrol};
use crate::play::{Play, Recording};
use crate::terminal::{Screen, show_cutscene};

/// Plays from the start or a save, to the end or a save. With no screen, it prints the effects on the way.
pub fn run(options: &Options, screen: Option<Screen>, out: &mut impl Write) -> Result<(), BoxError> {
    let mut recording = Recording::start(options.trace.as_deref())?;
    let (mut play, catalog) = begin(&loading::finish(&options.assets, options.frame)?, options.skip_at);
    if let Some(path) = &options.load {
        load(path, &mut play, &catalog).map_err(|why| format!("cannot load {}: {why}", path.display()))?;
    }
    play.stop_at = options.save_at.as_ref().map(|&(time, _)| time);
    recording.watch(&mut play.scheduler);
    let mut printed = play.game.effects.len();
    if let Some(mut screen) = screen {
        show_cutscene(&mut play, &mut screen)?;
        printed = play.game.effects.len();
    } else {
        while !play.is_over() {
            play.tick(options.frame)?;
        }
    }
    recording.write("cutscene", &play.scheduler)?;
    if !play.is_over() {
        return Ok(());
    }
    if let Some((_, path)) = &options.save_at {
        save(path, &mut play, &catalog).map_err(|why| format!("cannot save {}: {why}", path.display()))?;
    }
    // The summary belongs to the half that ends the play.
    let count = play.game.effects.len() + usize::from(options.save_at.is_none());
    play.game.lines().take(count).skip(printed).try_for_each(|line| writeln!(out, "{line}"))?;
    Ok(out.flush()?)
}

/// The opening with each task spawned under a key.
fn begin(assets: &Assets, skip_at: Option<Duration>) -> (Play, Catalog<Game>) {
    let (scene, machine) = (cutscene(assets), patrol());
    let scene = Recipe::new("cutscene", move |()| scene.clone());
    let patrol = Recipe::new("patrol", move |(name, beat): &(String, Beat)| machine.start(beat.clone()).named(name));
    let mut catalog = Catalog::new();
    catalog.task(&scene).task(&patrol).value::<Beat>("beat");

    let mut play = Play::alone(scene.start(()), assets, skip_at);
    for (guard, route) in assets.routes.iter().enumerate() {
        play.scheduler.spawn_in(PATROLS, patrol.start((route.guard.clone(), Beat::new(guard, route))));
    }
    (play, catalog)
}

/// The scheduler's save, and the parts of the world that do not come from the assets.
#[derive(Serialize, Deserialize)]
struct File {
    tasks: Save,
    camera: Point,
    light: f32,
    hero: Point,
    has_letter: bool,
    gate: f32,
    guards: Vec<Point>,
    line: Option<(String, String)>,
    typed: f32,
    sound: Option<String>,
    input_locked: bool,
    effects: Vec<(Duration, String)>,
}

fn save(path: &Path, play: &mut Play, catalog: &Catalog<Game>) -> Result<(), BoxError> {
    let Game { map: _, camera, light, hero, has_letter, gate, guards, line, typed, sound, input_locked, effects } =
        play.game.clone();
    let guards = guards.iter().map(|guard| guard.position).collect();
    let (tasks, line) = (play.scheduler.save(catalog)?, line.map(|line| (line.speaker, line.words)));
    let file = File { tasks, camera, light, hero, has_letter, gate, guards, line, typed, sound, input_locked, effects };
    Ok(std::fs::write(path, serde_json::to_vec(&file)?)?)
}

fn load(path: &Path, play: &mut Play, catalog: &Catalog<Game>) -> Result<(), BoxError> {
    let file: File = serde_json::from_str(&encoding_rs::UTF_8.decode(&std::fs::read(path)?).0)?;
    let game = &mut play.game;
    if file.guards.len() != game.guards.len() {
        return Err(format!("it has {} guards, and the assets have {}", file.guards.len(), game.guards.len()).into());
    }
    play.scheduler.load(&file.tasks, catalog)?;
    game.guards.iter_mut().zip(file.guards).for_each(|(guard, position)| guard.position = position);
    (game.camera, game.light, game.hero, game.gate, game.typed) =
        (file.camera, file.light, file.hero, file.gate, file.typed);
    (game.has_letter, game.input_locked, game.sound, game.effects) =
        (file.has_letter, file.input_locked, file.sound, file.effects);
    game.line = file.line.map(|(speaker, words)| Line { speaker, words });
    Ok(())
}

impl Serialize for Beat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.guard, &self.stops).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Beat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(|(guard, stops)| Self { guard, stops })
    }
}
