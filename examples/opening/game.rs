//! The world that the cutscene and the patrols change.

use std::io::{self, Write};

use cuetree::prelude::*;

use crate::assets::{Assets, Line, Map, Point};

#[derive(Clone)]
pub struct Game {
    pub map: Map,
    pub camera: Point,
    /// From 0, dark, to 1.
    pub light: f32,
    pub hero: Point,
    pub has_letter: bool,
    /// From 0, shut, to 1.
    pub gate: f32,
    pub guards: Vec<Guard>,
    pub line: Option<Line>,
    /// The share of the line that has been typed out.
    pub typed: f32,
    pub sound: Option<String>,
    pub input_locked: bool,
    /// What has happened, and when.
    pub effects: Vec<(Duration, String)>,
}

#[derive(Clone)]
pub struct Guard {
    pub name: String,
    pub position: Point,
}

impl Game {
    pub fn new(assets: &Assets) -> Self {
        let guards = assets.routes.iter().map(|route| Guard { name: route.guard.clone(), position: route.stops[0] });
        Self {
            map: assets.map.clone(),
            camera: assets.map.marks[&'K'],
            light: 0.0,
            hero: assets.map.marks[&'S'],
            has_letter: true,
            gate: 0.0,
            guards: guards.collect(),
            line: None,
            typed: 0.0,
            sound: None,
            input_locked: false,
            effects: Vec::new(),
        }
    }

    /// A `seconds<TAB>effect` line for each effect, and one for the summary.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let end = self.effects.last().map_or(Duration::ZERO, |&(time, _)| time);
        let effects = self.effects.iter().cloned().chain([(end, self.summary())]);
        effects.map(|(time, effect)| format!("{:.3}\t{effect}", time.as_secs_f64()))
    }

    pub fn write_effects(&self, out: &mut impl Write) -> io::Result<()> {
        self.lines().try_for_each(|line| writeln!(out, "{line}"))?;
        out.flush()
    }

    /// The world in one line. Numbers are not rounded, so a tween that missed its end would show.
    pub fn summary(&self) -> String {
        let guards: Vec<_> = self.guards.iter().map(|guard| format!("{} {:?}", guard.name, guard.position)).collect();
        format!(
            "world: hero {:?}, camera {:?}, light {}, gate {}, letter {}, dialogue {}, sound {}, input {}, {}",
            self.hero,
            self.camera,
            self.light,
            self.gate,
            if self.has_letter { "carried" } else { "delivered" },
            if self.line.is_some() { "open" } else { "closed" },
            self.sound.as_deref().unwrap_or("off"),
            if self.input_locked { "locked" } else { "free" },
            guards.join(", "),
        )
    }
}

/// Records an effect at its own instant, which does not depend on the frame rate.
pub fn note(effect: &str) -> impl Act<Game> + use<> {
    let effect = effect.to_owned();
    call_cx(|game: &mut Game, cx| game.effects.push((cx.now(), effect))).weight(0)
}
