//! What the opening's game offers to scripts.

use std::rc::Rc;

use cuetree::prelude::*;
use cuetree_script::{Seconds, Vocabulary};
use serde::Deserialize;

use crate::assets::{Assets, Point};
use crate::cutscene;
use crate::game::{Game, note};

#[derive(Deserialize)]
pub enum Verb {
    Note(String),
    /// Takes a cue from `dialogue.txt`.
    Say(String),
    Sound(String),
    FadeIn,
    /// Each `char` is a mark in `map.txt`.
    Pan {
        to: char,
        time: Seconds,
    },
    Walk {
        to: char,
        time: Seconds,
    },
    Muster {
        at: char,
    },
    RaiseGate,
    GiveLetter,
    LockInput,
}

#[derive(Deserialize)]
pub enum Condition {
    HasLetter,
    GateIsOpen,
}

#[derive(Deserialize)]
pub enum Cleanup {
    UnlockInput,
}

#[derive(Clone)]
pub struct Stage(pub Rc<Assets>);

impl Stage {
    fn mark(&self, mark: char) -> Result<Point, String> {
        let marks = &self.0.map.marks;
        marks.get(&mark).copied().ok_or_else(|| format!("the map has no mark {mark:?}, only {:?}", marks.keys()))
    }
}

impl Vocabulary for Stage {
    type World = Game;
    type Verb = Verb;
    type Condition = Condition;
    type Cleanup = Cleanup;
    type Act = BoxAct<Game>;

    fn act(&self, verb: &Verb) -> Result<BoxAct<Game>, BoxError> {
        Ok(match verb {
            Verb::Note(effect) => note(effect).boxed(),
            Verb::Say(cue) => match self.0.dialogue.get(cue) {
                Some(line) => cutscene::speak(line).boxed(),
                None => {
                    return Err(format!("the dialogue has no cue {cue:?}, only {:?}", self.0.dialogue.keys()).into());
                }
            },
            Verb::Sound(name) => cutscene::sound(name).boxed(),
            Verb::FadeIn => cutscene::fade_in().boxed(),
            Verb::Pan { to, time } => cutscene::pan(self.mark(*to)?, time.0).boxed(),
            Verb::Walk { to, time } => cutscene::walk(self.mark(*to)?, time.0).boxed(),
            Verb::Muster { at } => cutscene::muster(&self.0.routes, self.mark(*at)?).boxed(),
            Verb::RaiseGate => cutscene::raise_gate().boxed(),
            Verb::GiveLetter => call(|game: &mut Game| game.has_letter = false).boxed(),
            Verb::LockInput => call(|game: &mut Game| game.input_locked = true).boxed(),
        })
    }

    fn holds(&self, condition: &Condition, game: &Game) -> bool {
        match condition {
            Condition::HasLetter => game.has_letter,
            Condition::GateIsOpen => game.gate == 1.0,
        }
    }

    fn clean_up(&self, Cleanup::UnlockInput: &Cleanup, game: &mut Game) {
        game.input_locked = false;
    }
}
