//! A small game that logs what happens and when.

use cuetree::prelude::*;
use cuetree_script::{ScriptError, Seconds, Vocabulary};
use serde::Deserialize;

pub type Script = cuetree_script::Script<Stage>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Game {
    pub log: Vec<String>,
    pub count: u32,
    pub x: f32,
}

#[derive(Deserialize)]
pub enum Verb {
    Say(String),
    Count,
    Trip,
    Slide(f32, Seconds),
    Hum {
        time: Seconds,
        tune: Option<String>,
    },
    #[serde(rename = "お辞儀")]
    Bow,
    Refused,
    /// Takes that many ticks, and cannot be saved meanwhile.
    Fidget(u32),
    Pose(#[allow(dead_code)] Vec<Limb>),
    Data(#[allow(dead_code)] serde_json::Value),
}

#[derive(Deserialize)]
#[allow(dead_code)]
pub struct Limb {
    angle: Option<f32>,
}

#[derive(Deserialize)]
pub enum Condition {
    Below(u32),
    Yes,
}

#[derive(Deserialize)]
pub enum Cleanup {
    Log(String),
}

#[derive(Clone)]
pub struct Stage;

pub fn say(text: &str) -> impl Act<Game> + use<> {
    let text = text.to_owned();
    call_cx(move |game: &mut Game, cx| game.log.push(format!("{text}@{}", cx.now().as_secs_f64())))
}

impl Vocabulary for Stage {
    type World = Game;
    type Verb = Verb;
    type Condition = Condition;
    type Cleanup = Cleanup;
    type Act = BoxAct<Game>;

    fn act(&self, verb: &Verb) -> Result<BoxAct<Game>, BoxError> {
        Ok(match verb {
            Verb::Say(text) => say(text).boxed(),
            Verb::Count => call(|game: &mut Game| game.count += 1).boxed(),
            Verb::Trip => try_call(|_: &mut Game| Err("tripped")).boxed(),
            Verb::Slide(to, time) => tween(|game: &mut Game| &mut game.x, *to, time.0).boxed(),
            Verb::Hum { time, tune } => seq((wait(time.0), say(tune.as_deref().unwrap_or("hum")))).boxed(),
            Verb::Bow => say("bow").boxed(),
            Verb::Refused => return Err("not in this level".into()),
            &Verb::Fidget(mut left) => BoxAct::new(move |_: &mut Game, _: &mut Cx<Game>| {
                left -= 1;
                if left == 0 { Step::Done } else { Step::Continue }
            }),
            Verb::Pose(_) | Verb::Data(_) => nothing().boxed(),
        })
    }

    fn holds(&self, condition: &Condition, game: &Game) -> bool {
        match condition {
            Condition::Below(limit) => game.count < *limit,
            Condition::Yes => true,
        }
    }

    fn clean_up(&self, Cleanup::Log(text): &Cleanup, game: &mut Game) {
        game.log.push(text.clone());
    }
}

pub const TICK: Duration = Duration::from_millis(250);

pub fn parse(text: &str) -> Script {
    Script::parse("test.ron", text).unwrap()
}

/// The first file is the script's own.
pub fn load(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Result<Script, ScriptError> {
    Script::load(files[0].0.as_ref(), |name| {
        files.iter().find(|file| file.0.as_ref() == name).map(|file| &file.1).ok_or("no such file")
    })
}

pub struct Run {
    pub scheduler: Scheduler<Game>,
    pub game: Game,
    pub task: TaskId,
}

impl Run {
    pub fn new(script: &Script) -> Self {
        Self::of(script.act(&Stage).unwrap())
    }

    pub fn of(act: impl Act<Game>) -> Self {
        let mut scheduler = Scheduler::new();
        Self { task: scheduler.spawn(act), scheduler, game: Game::default() }
    }

    /// A failure goes in the log.
    pub fn ticks(&mut self, count: u32) -> &mut Self {
        for _ in 0..count {
            if let Err(error) = self.scheduler.tick(&mut self.game, TICK) {
                self.game.log.push(format!("[{error}]"));
            }
        }
        self
    }

    pub fn skip(&mut self) -> &mut Self {
        self.scheduler.skip(self.task, &mut self.game).unwrap();
        self
    }

    pub fn log(&self) -> String {
        self.game.log.join(" ")
    }

    pub fn finish(&mut self) -> String {
        self.ticks(100);
        assert!(self.scheduler.is_empty(), "it has not ended: {}", self.log());
        self.log()
    }
}

pub fn play(text: &str) -> String {
    Run::new(&parse(text)).finish()
}
