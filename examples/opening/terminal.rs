//! Playing in real time: the screen, the keys and the frame loop.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::style::{Print, ResetColor, SetForegroundColor};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};
use cuetree::{BoxError, Scheduler};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::assets::Assets;
use crate::draw::{self, Row, Size};
use crate::game::Game;
use crate::loading::{self, Loading};
use crate::options::Options;
use crate::play::{Play, Recording};

/// The title and the last frame each stay up at least this long, so that they can be seen.
pub const LINGER: Duration = Duration::from_millis(1500);

pub fn run(options: &Options) -> Result<(), BoxError> {
    // The screen is dropped, and the terminal restored, before anything is printed.
    let ending = show(options, Screen::open(options.frame)?)?;
    Ok(ending.map_or(Ok(()), |game| writeln!(io::stdout(), "{}", game.summary()))?)
}

/// The world as the cutscene left it, or `None` if the player quit before that.
fn show(options: &Options, mut screen: Screen) -> Result<Option<Game>, BoxError> {
    let mut recording = Recording::start(options.trace.as_deref())?;
    let (mut scheduler, mut skip_at) = (loading::start(&options.assets)?, options.skip_at);
    recording.watch(&mut scheduler);
    let assets = show_title(&mut scheduler, &mut skip_at, &mut screen);
    recording.write("loading", &scheduler)?;
    let Some(assets) = assets? else { return Ok(None) };

    let mut play = Play::new(&assets, skip_at);
    recording.watch(&mut play.scheduler);
    let shown = show_cutscene(&mut play, &mut screen);
    recording.write("cutscene", &play.scheduler)?;
    shown.map(|()| play.is_over().then_some(play.game))
}

fn show_title(
    scheduler: &mut Scheduler<Loading>,
    skip_at: &mut Option<Duration>,
    screen: &mut Screen,
) -> Result<Option<Assets>, BoxError> {
    let mut loading = Loading::default();
    while !scheduler.is_empty() || (scheduler.now() < LINGER && *skip_at != Some(Duration::ZERO)) {
        match screen.frame_of(scheduler, |size| draw::loading(&loading, size))? {
            Next::Tick(dt) => scheduler.tick(&mut loading, dt)?,
            // A load cannot be skipped, so the key counts for the cutscene.
            Next::Skip => *skip_at = Some(Duration::ZERO),
            Next::Quit => return Ok(None),
        }
    }
    Ok(Some(loading.assets))
}

pub fn show_cutscene(play: &mut Play, screen: &mut Screen) -> Result<(), BoxError> {
    let mut lingered = Duration::ZERO;
    while lingered < LINGER {
        match screen.frame_of(&play.scheduler, |size| draw::scene(&play.game, play.progress(), size))? {
            Next::Tick(dt) if play.is_over() => lingered += dt,
            Next::Tick(dt) => play.tick(dt)?,
            Next::Skip => play.skip()?,
            Next::Quit => break,
        }
    }
    Ok(())
}

pub enum Next {
    Tick(Duration),
    Skip,
    Quit,
}

/// The terminal in raw mode. Dropping it restores the terminal.
pub struct Screen {
    frame: Duration,
    last_tick: Instant,
    shown: Vec<Row>,
    shows_tree: bool,
    is_told_to_stop: Arc<AtomicBool>,
}

impl Screen {
    pub fn open(frame: Duration) -> io::Result<Self> {
        let screen = Self {
            frame,
            last_tick: Instant::now(),
            shown: Vec::new(),
            shows_tree: false,
            is_told_to_stop: Arc::default(),
        };
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, screen.is_told_to_stop.clone())?;
        }
        // A panic's message would otherwise vanish with the alternate screen.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        Ok(screen)
    }

    /// Draws, with the scheduler's live tree beside that if the player has asked. Then waits for a key or a frame.
    pub fn frame_of<W: 'static>(
        &mut self,
        scheduler: &Scheduler<W>,
        draw: impl Fn(Size) -> Vec<Row>,
    ) -> io::Result<Next> {
        loop {
            let (columns, rows) = terminal::size()?;
            let size = Size { columns: columns.into(), rows: rows.into() };
            self.paint(if self.shows_tree {
                draw::beside_tree(&draw, &scheduler.inspect(), size)
            } else {
                draw(size)
            })?;
            if self.is_told_to_stop.load(Ordering::Relaxed) {
                return Ok(Next::Quit);
            }
            // A signal does not end the poll, so a long frame is waited for in pieces.
            let time_left = self.frame.saturating_sub(self.last_tick.elapsed());
            if event::poll(time_left.min(Duration::from_millis(100)))? {
                match event::read()? {
                    Event::Key(key) if let Some(next) = meaning(key) => return Ok(next),
                    Event::Key(KeyEvent { code: KeyCode::Char('t' | 'T'), kind: KeyEventKind::Press, .. }) => {
                        self.shows_tree ^= true;
                    }
                    Event::Resize(..) => self.shown.clear(),
                    _ => {}
                }
            }
            let dt = self.last_tick.elapsed();
            if dt >= self.frame {
                self.last_tick += dt;
                return Ok(Next::Tick(dt));
            }
        }
    }

    /// Writes the rows that have changed, all at once so that they do not flicker.
    fn paint(&mut self, rows: Vec<Row>) -> io::Result<()> {
        let mut bytes = Vec::new();
        for (y, row) in (0..).zip(&rows).filter(|&(y, row)| self.shown.get(usize::from(y)) != Some(row)) {
            queue!(bytes, cursor::MoveTo(0, y), Clear(ClearType::CurrentLine))?;
            for (color, text) in row {
                queue!(bytes, SetForegroundColor(*color), Print(text))?;
            }
        }
        self.shown = rows;
        io::stdout().write_all(&bytes)?;
        io::stdout().flush()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Does nothing the second time. If the terminal has gone, there is nobody to tell of an error.
fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ =
            execute!(io::stdout(), ResetColor, cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

fn meaning(key: KeyEvent) -> Option<Next> {
    match key.code {
        _ if key.kind != KeyEventKind::Press => None,
        KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => Some(Next::Quit),
        KeyCode::Char('q' | 'Q') | KeyCode::Esc => Some(Next::Quit),
        KeyCode::Char('s' | 'S' | ' ') | KeyCode::Enter => Some(Next::Skip),
        _ => None,
    }
}
