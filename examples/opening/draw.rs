//! Turning the world into rows of coloured text that fit the window.

use crossterm::style::Color;
use cuetree::inspect::LiveTree;
use textwrap::core::display_width;

use crate::assets::Point;
use crate::game::Game;
use crate::loading::Loading;

/// Narrower than the map, so that the camera has somewhere to go.
const MAX_COLUMNS: usize = 72;

/// The dialogue box keeps this many rows, so that the map does not jump when a line comes.
const DIALOGUE_ROWS: usize = 2;

pub type Row = Vec<(Color, String)>;

#[derive(Clone, Copy)]
pub struct Size {
    pub columns: usize,
    pub rows: usize,
}

pub fn loading(loading: &Loading, window: Size) -> Vec<Row> {
    let columns = window.columns.min(MAX_COLUMNS);
    let title = &loading.assets.title;
    let title_width = title.iter().map(|row| display_width(row)).max().unwrap_or(0);
    let mut rows = Vec::new();
    if title_width <= columns && title.len() + 2 <= window.rows {
        let margin = " ".repeat((columns - title_width) / 2);
        rows.extend(title.iter().map(|row| vec![(Color::Yellow, format!("{margin}{row}"))]));
        rows.push(Row::new());
    }
    rows.push(status("Loading ", loading.progress, columns));
    centred(rows, columns, window)
}

/// In a small window the status comes first, then the dialogue, and the map gets what is left.
pub fn scene(game: &Game, progress: f32, window: Size) -> Vec<Row> {
    let columns = window.columns.min(MAX_COLUMNS);
    let mut panel = vec![rule(game.sound.as_deref(), columns)];
    panel.extend(dialogue(game, columns));
    panel.truncate(window.rows.saturating_sub(1));
    panel.push(status("", progress, columns));

    let mut rows = map(game, Size { columns, rows: window.rows.saturating_sub(panel.len()) });
    rows.extend(panel);
    centred(rows, columns, window)
}

/// The tree gets half of the window, or all that the view leaves.
pub fn beside_tree(view: impl Fn(Size) -> Vec<Row>, tree: &LiveTree, window: Size) -> Vec<Row> {
    const BORDER: &str = " │ ";
    let columns = (window.columns.saturating_sub(display_width(BORDER)) / 2).min(MAX_COLUMNS);
    if columns < 2 {
        return view(window);
    }
    let (text, room) = (tree.to_string(), window.columns - columns - display_width(BORDER));
    let mut lines = text.lines();
    let mut rows = view(Size { columns, ..window });
    for row in &mut rows {
        let gap = " ".repeat(columns.saturating_sub(row.iter().map(|(_, text)| display_width(text)).sum()));
        let line = lines.next().unwrap_or("");
        let color = match line {
            _ if line.starts_with("task") => Color::Yellow,
            _ if line.ends_with(": ended") || line.ends_with(": not started") => Color::DarkGrey,
            _ if line.contains(": running") => Color::Cyan,
            _ => Color::Reset,
        };
        let mut width = 0;
        let fits = |letter: &char| {
            width += display_width(letter.encode_utf8(&mut [0; 4]));
            width <= room
        };
        row.extend([(Color::DarkGrey, gap + BORDER), (color, line.chars().take_while(fits).collect())]);
    }
    rows
}

/// Exactly the window's rows, with `rows` in the middle.
fn centred(rows: Vec<Row>, columns: usize, window: Size) -> Vec<Row> {
    let margin = (Color::Reset, " ".repeat((window.columns - columns) / 2));
    let mut screen = vec![Row::new(); window.rows.saturating_sub(rows.len()) / 2];
    screen.extend(rows.into_iter().map(|row| [margin.clone()].into_iter().chain(row).collect()));
    screen.resize(window.rows, Row::new());
    screen
}

fn map(game: &Game, view: Size) -> Vec<Row> {
    let tiles = &game.map.tiles;
    let width = tiles.iter().map(Vec::len).max().unwrap_or(0);
    let seen = |middle: f32, view: usize, whole: usize| {
        let first = (middle.round() as usize).saturating_sub(view / 2).min(whole.saturating_sub(view));
        first..whole.min(first + view)
    };
    let row = |y: usize| {
        let mut row = Row::new();
        for x in seen(game.camera[0], view.columns, width) {
            let (color, glyph) = cell(game, [x as f32, y as f32], tiles[y].get(x).copied().unwrap_or(' '));
            match row.last_mut() {
                Some((last, text)) if *last == color || glyph == ' ' => text.push(glyph),
                _ => row.push((color, glyph.into())),
            }
        }
        row
    };
    seen(game.camera[1], view.rows, tiles.len()).map(row).collect()
}

fn cell(game: &Game, place: Point, tile: char) -> (Color, char) {
    let is_here = |position: Point| position.map(f32::round) == place;
    // The light spreads from the camera, and the gate's three rows of bars rise out of the way.
    let is_dark =
        (place[0] - game.camera[0]).hypot(2.0 * (place[1] - game.camera[1])) >= game.light * MAX_COLUMNS as f32;
    let [gate_x, gate_y] = game.map.marks[&'G'];
    let bars = gate_y - 1.0..gate_y - 1.0 + 3.0 * (1.0 - game.gate);
    match tile {
        _ if is_dark && game.light < 1.0 => (Color::Reset, ' '),
        _ if is_here(game.hero) => (Color::Yellow, '@'),
        _ if game.guards.iter().any(|guard| is_here(guard.position)) => (Color::Red, 'G'),
        _ if place[0] == gate_x && bars.contains(&place[1]) => (Color::DarkYellow, 'H'),
        '^' | ',' => (Color::DarkGreen, tile),
        '~' => (Color::Blue, tile),
        '.' | '=' => (Color::DarkYellow, tile),
        _ => (Color::Reset, tile),
    }
}

/// A line across the view, with a caption for the sound that is playing.
fn rule(sound: Option<&str>, columns: usize) -> Row {
    let caption = sound.map_or(String::new(), |sound| format!(" *{sound}* "));
    vec![(Color::DarkGrey, format!("{caption:─^columns$}").chars().take(columns).collect())]
}

/// The whole line is wrapped before it is typed out, so that no word jumps to the next row.
fn dialogue(game: &Game, columns: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    if let Some(line) = &game.line {
        let mut name_left = line.speaker.chars().count() + 1;
        let mut words_left = ((line.words.chars().count() + 1) as f32 * game.typed).ceil() as usize;
        for text in textwrap::wrap(&format!("{}: {}", line.speaker, line.words), columns) {
            let mut letters = text.chars();
            let mut take = |left: &mut usize| letters.by_ref().take(*left).inspect(|_| *left -= 1).collect();
            rows.push(vec![(Color::Cyan, take(&mut name_left)), (Color::Reset, take(&mut words_left))]);
        }
    }
    rows.resize(rows.len().max(DIALOGUE_ROWS), Row::new());
    rows
}

/// A progress bar and the keys. Where both do not fit, the keys stay.
fn status(label: &str, progress: f32, columns: usize) -> Row {
    let keys = "S skip  T tree  Q quit";
    let percent = format!(" {:3}%   ", (progress * 100.0) as u32);
    let Some(length) = columns.checked_sub(label.len() + percent.len() + keys.len()) else {
        return vec![(Color::DarkGrey, keys.chars().take(columns).collect())];
    };
    let filled = (progress * length as f32) as usize;
    vec![
        (Color::Reset, label.into()),
        (Color::Green, "█".repeat(filled)),
        (Color::DarkGrey, "░".repeat(length - filled)),
        (Color::Reset, percent),
        (Color::DarkGrey, keys.into()),
    ]
}
