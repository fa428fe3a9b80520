//! Playing a script, on virtual time or in the terminal, and going on in it after an edit.

use std::io::Write;
use std::time::Duration;

use crossterm::style::Color;
use cuetree::BoxError;
use cuetree::save::Catalog;
use cuetree_script::{Script, Watcher};

use crate::draw::{self, Row, Size};
use crate::play::Play;
use crate::report;
use crate::request::Request;
use crate::stage::Stage;
use crate::terminal::{LINGER, Next, Screen};

/// A script may loop for ever, or wait for a signal that nothing here sends.
const LONGEST_HEADLESS: Duration = Duration::from_secs(60 * 60);

pub fn run(request: &Request, stage: &Stage, out: &mut impl Write) -> Result<(), BoxError> {
    let mut show = Show::open(request, stage)?;
    if request.headless {
        let result = show.headless();
        show.play.game.write_effects(out)?;
        return result;
    }
    show.in_terminal(Screen::open(request.frame)?)?;
    if show.play.is_over() {
        writeln!(out, "{}", show.play.game.summary())?;
    }
    Ok(())
}

pub struct Show<'a> {
    request: &'a Request,
    stage: &'a Stage,
    pub play: Play,
    watcher: Option<Watcher>,
}

impl<'a> Show<'a> {
    pub fn open(request: &'a Request, stage: &'a Stage) -> Result<Self, BoxError> {
        let (folder, name) = request.locate(&request.files[0])?;
        let (watcher, script) = match request.watch {
            true => Watcher::open(folder, &name).map(|(watcher, script)| (Some(watcher), script))?,
            false => (None, Script::open(folder, &name)?),
        };
        Ok(Self { request, stage, play: Play::of(script.act(stage)?, &stage.0, request.skip_at), watcher })
    }

    /// Takes up an edit, if there has been one, and says how. After an error the old script plays on.
    pub fn reload(&mut self) -> Result<Option<String>, BoxError> {
        let Some(script) = self.watcher.as_mut().and_then(Watcher::poll) else { return Ok(None) };
        let (act, play) = (script?.act(self.stage)?, &mut self.play);
        if play.is_over() {
            *play = Play::of(act, &self.stage.0, self.request.skip_at);
            return Ok(Some("reloaded: playing again".into()));
        }
        let restarts = play.scheduler.replace(play.cutscene, act, &Catalog::new(), &mut play.game)?;
        Ok(Some(restarts.iter().fold("reloaded".into(), |news, restart| format!("{news}\n{restart}"))))
    }

    fn headless(&mut self) -> Result<(), BoxError> {
        while !self.play.is_over() {
            if self.request.watch {
                std::thread::sleep(self.request.frame);
                self.reload().unwrap_or_else(|error| Some(report(&error))).inspect(|news| eprintln!("{news}"));
            } else if self.play.scheduler.now() >= LONGEST_HEADLESS {
                return Err("the script has not ended after an hour of game time".into());
            }
            self.play.tick(self.request.frame)?;
        }
        Ok(())
    }

    /// A watched script stays on the screen after its end or its failure, for the next edit.
    fn in_terminal(&mut self, mut screen: Screen) -> Result<(), BoxError> {
        let (mut lingered, mut news) = (Duration::ZERO, (Color::Reset, String::new()));
        while lingered < LINGER || self.request.watch {
            let play = &mut self.play;
            let played = match screen.frame_of(&play.scheduler, |size| view(play, &news, size))? {
                Next::Tick(dt) if play.is_over() => {
                    lingered += dt;
                    Ok(())
                }
                Next::Tick(dt) => play.tick(dt),
                Next::Skip => play.skip(),
                Next::Quit => break,
            };
            match played.map_err(BoxError::from).and_then(|()| self.reload()) {
                Ok(None) => {}
                Ok(Some(reloaded)) => news = (Color::Green, reloaded),
                Err(error) if self.request.watch => news = (Color::Red, report(&error)),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// The news takes up to half of the window, above the scene.
fn view(play: &Play, (color, news): &(Color, String), size: Size) -> Vec<Row> {
    let lines = news.lines().flat_map(|line| textwrap::wrap(line, size.columns.max(1))).take(size.rows / 2);
    let mut rows: Vec<Row> = lines.map(|line| vec![(*color, line.into())]).collect();
    rows.extend(draw::scene(&play.game, play.progress(), Size { rows: size.rows - rows.len(), ..size }));
    rows
}
