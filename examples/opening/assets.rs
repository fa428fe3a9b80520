//! The asset files and their formats.
//!
//! | File | Holds |
//! |---|---|
//! | `title.txt` | A picture. |
//! | `map.txt` | A picture in which letters mark places: `S`, `H`, `G` and `K`, and any others for the patrols. |
//! | `patrols.txt` | A `guard = marks` line for each guard. |
//! | `dialogue.txt` | A `cue = speaker: words` line for each cue. |

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use textwrap::core::display_width;

/// A column and a row of the map.
pub type Point = [f32; 2];

/// The marks that the cutscene needs: the hero's start and halt, the gate, and the keep.
const STAGE_MARKS: [char; 4] = ['S', 'H', 'G', 'K'];

/// The lines that the cutscene needs.
const CUES: [&str; 7] = ["night", "road", "challenge", "answer", "doubt", "order", "farewell"];

#[derive(Default)]
pub struct Assets {
    pub title: Vec<String>,
    pub map: Map,
    pub routes: Vec<Route>,
    pub dialogue: Dialogue,
}

/// One character a tile. An ASCII letter is not drawn: it marks a place.
#[derive(Clone, Default)]
pub struct Map {
    pub tiles: Vec<Vec<char>>,
    pub marks: BTreeMap<char, Point>,
}

/// A guard, and the places that they walk between. There is at least one.
pub struct Route {
    pub guard: String,
    pub stops: Vec<Point>,
}

pub type Dialogue = BTreeMap<String, Line>;

#[derive(Clone)]
pub struct Line {
    pub speaker: String,
    pub words: String,
}

/// What is wrong with a file. The `load` around it adds the file's name.
#[derive(Debug)]
pub enum AssetError {
    Unreadable(std::io::Error),
    NotUnicode,
    BadLine(usize, String),
    Lacks(String),
}

use AssetError::{BadLine, Lacks};

impl fmt::Display for AssetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(error) => error.fmt(f),
            Self::NotUnicode => f.write_str("it is not Unicode text; save it as UTF-8"),
            BadLine(number, fault) => write!(f, "line {number}: {fault}"),
            Lacks(what) => write!(f, "it has no {what}"),
        }
    }
}

impl std::error::Error for AssetError {}

/// A file's lines, each with its number.
pub type Lines = Vec<(usize, String)>;

pub fn read(path: &Path) -> Result<Lines, AssetError> {
    let bytes = std::fs::read(path).map_err(AssetError::Unreadable)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(AssetError::NotUnicode);
    }
    let check = |(number, line): (usize, &str)| match line.chars().find(|&c| c.is_control() && c != '\t') {
        Some(control) => Err(BadLine(number, format!("{control:?} cannot be shown; save the file as plain UTF-8"))),
        None => Ok((number, line.trim_end().to_owned())),
    };
    (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])).map(check).collect()
}

/// The rows of a picture, without the blank ones above and below.
fn picture(lines: &Lines) -> Result<&[(usize, String)], AssetError> {
    if let Some((number, _)) = lines.iter().find(|(_, row)| row.contains('\t')) {
        return Err(BadLine(*number, "a tab has no fixed width; use spaces".into()));
    }
    let is_drawn = |(_, row): &(usize, String)| !row.is_empty();
    let ends = lines.iter().position(is_drawn).zip(lines.iter().rposition(is_drawn));
    ends.map(|(first, last)| &lines[first..=last]).ok_or(Lacks("picture".into()))
}

/// Calls `entry` with both sides of each `key = value` line. Blank lines and `#` comments are left out.
fn entries(lines: &Lines, mut entry: impl FnMut(&str, &str) -> Result<(), String>) -> Result<(), AssetError> {
    for (number, line) in lines {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        if !line.is_empty() && !line.starts_with('#') {
            let result = match split(&line, &['=']) {
                Some((key, value)) => entry(key, value),
                None => Err(format!("expected `name = value`, found `{line}`")),
            };
            result.map_err(|fault| BadLine(*number, fault))?;
        }
    }
    Ok(())
}

/// The two sides of the first separator, if neither is blank.
fn split<'a>(text: &'a str, separators: &[char]) -> Option<(&'a str, &'a str)> {
    let (left, right) = text.split_once(separators)?;
    Some((left.trim(), right.trim())).filter(|(left, right)| !left.is_empty() && !right.is_empty())
}

pub fn title(lines: &Lines) -> Result<Vec<String>, AssetError> {
    Ok(picture(lines)?.iter().map(|(_, row)| row.clone()).collect())
}

pub fn map(lines: &Lines) -> Result<Map, AssetError> {
    let mut map = Map::default();
    for (y, (number, row)) in picture(lines)?.iter().enumerate() {
        let mut tiles: Vec<char> = row.chars().collect();
        for (x, tile) in tiles.iter_mut().enumerate() {
            if display_width(&tile.to_string()) != 1 {
                return Err(BadLine(*number, format!("the tile {tile:?} is not one column wide")));
            }
            if tile.is_ascii_alphabetic() {
                if map.marks.insert(*tile, [x as f32, y as f32]).is_some() {
                    return Err(BadLine(*number, format!("the mark `{tile}` is used twice")));
                }
                *tile = ' ';
            }
        }
        map.tiles.push(tiles);
    }
    match STAGE_MARKS.iter().find(|mark| !map.marks.contains_key(mark)) {
        Some(mark) => Err(Lacks(format!("mark `{mark}`"))),
        None => Ok(map),
    }
}

pub fn routes(lines: &Lines, map: &Map) -> Result<Vec<Route>, AssetError> {
    let find = |mark: &str| {
        let place = mark.parse().ok().and_then(|mark| map.marks.get(&mark));
        place.copied().ok_or_else(|| format!("the map has no mark `{mark}`"))
    };
    let mut routes = Vec::new();
    entries(lines, |guard, marks| {
        routes.push(Route { guard: guard.into(), stops: marks.split(' ').map(find).collect::<Result<_, _>>()? });
        Ok(())
    })?;
    if routes.is_empty() { Err(Lacks("guards".into())) } else { Ok(routes) }
}

pub fn dialogue(lines: &Lines) -> Result<Dialogue, AssetError> {
    let mut dialogue = Dialogue::new();
    entries(lines, |cue, line| {
        if !CUES.contains(&cue) {
            return Err(format!("`{cue}` is not one of the cues {}", CUES.join(", ")));
        }
        // Chinese and Japanese keyboards type the second colon.
        let (speaker, words) =
            split(line, &[':', '：']).ok_or_else(|| format!("expected `speaker: words`, found `{line}`"))?;
        match dialogue.insert(cue.into(), Line { speaker: speaker.into(), words: words.into() }) {
            Some(_) => Err(format!("the cue `{cue}` is used twice")),
            None => Ok(()),
        }
    })?;
    match CUES.iter().find(|&&cue| !dialogue.contains_key(cue)) {
        Some(cue) => Err(Lacks(format!("line for the cue `{cue}`"))),
        None => Ok(dialogue),
    }
}
