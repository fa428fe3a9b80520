//! Grows a map of roads and rivers in the terminal behind a progress bar, and saves it as a picture.
//!
//! ```sh
//! cargo run --release -p cuetree-wfc --example watch_it_grow -- --seed 3 --picture map.png
//! ```

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use cuetree::prelude::*;
use cuetree_wfc::{Grid, Map, Problem, Solver, Square, Symmetry, Tile, TileSet, Variant, Wrap, generate};
use indicatif::{ProgressBar, ProgressStyle};

const WIDTH: u32 = 64;
const HEIGHT: u32 = 20;
const FRAME: Duration = Duration::from_millis(33);

/// Each tile is drawn in cells of this many pixels: `.` grass, `#` road, `~` water, `H` a roof.
const DRAWING: usize = 3;
const PIXELS: usize = 5;

struct Design {
    name: &'static str,
    weight: f64,
    symmetry: Symmetry,
    /// One character for each variant.
    glyphs: &'static str,
    drawing: [&'static str; DRAWING],
}

const fn design(
    name: &'static str,
    weight: f64,
    symmetry: Symmetry,
    glyphs: &'static str,
    drawing: [&'static str; DRAWING],
) -> Design {
    Design { name, weight, symmetry, glyphs, drawing }
}

const DESIGNS: [Design; 9] = [
    design("grass", 24.0, Symmetry::X, " ", ["...", "...", "..."]),
    design("road", 4.0, Symmetry::I, "─│", ["...", "###", "..."]),
    design("bend", 0.4, Symmetry::L, "└┘┐┌", [".#.", ".##", "..."]),
    design("fork", 0.3, Symmetry::T, "┬├┴┤", ["...", "###", ".#."]),
    design("house", 0.3, Symmetry::T, "⌂⌂⌂⌂", ["HHH", "HHH", ".#."]),
    design("river", 2.0, Symmetry::I, "═║", ["...", "~~~", "..."]),
    design("meander", 0.6, Symmetry::L, "╚╝╗╔", [".~.", ".~~", "..."]),
    design("bridge", 1.0, Symmetry::I, "╫╪", [".~.", "###", ".~."]),
    design("pond", 0.02, Symmetry::T, "oooo", ["~~~", "~~~", ".~."]),
];

impl Design {
    fn of(variant: &Variant) -> &'static Self {
        DESIGNS.iter().find(|design| design.name == variant.name()).expect("every tile is made from a design")
    }

    fn at(&self, x: usize, y: usize) -> u8 {
        self.drawing[y].as_bytes()[x]
    }

    /// What crosses the middle of each side. A house or a pond is entered only from the south.
    fn sides(&self) -> [u8; 4] {
        let fills_tile = self.at(0, 0) != b'.';
        let side = |x, y| if fills_tile && y < 2 { b'.' } else { self.at(x, y) };
        [side(1, 0), side(2, 1), side(1, 2), side(0, 1)]
    }
}

#[derive(Parser)]
#[command(name = "watch_it_grow", about = "Grows a map in the terminal, and saves it as a picture")]
struct Args {
    /// One seed gives one map
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// Where to save the picture
    #[arg(long, default_value = "map.png")]
    picture: PathBuf,
}

/// The world: all that the loading screen shows.
#[derive(Default)]
struct Screen {
    map: String,
}

fn sketch(screen: &mut Screen, solver: &Solver<Square>) {
    screen.map.clear();
    for cell in solver.problem().grid().cells() {
        let variant = solver.candidates(cell).only().map(|tile| &solver.problem().tile_set()[tile]);
        screen
            .map
            .push(variant.and_then(|variant| Design::of(variant).glyphs.chars().nth(variant.index())).unwrap_or('░'));
        if (cell.0 + 1).is_multiple_of(WIDTH) {
            screen.map.push('\n');
        }
    }
}

fn colour(variant: &Variant, x: usize, y: usize) -> [u8; 3] {
    // Finds the spot of the drawing that ends up here, by undoing the turns. None of the designs is mirrored.
    let (x, y) = (0..variant.turns()).fold((x, y), |(x, y), _| (DRAWING - 1 - y, x));
    match Design::of(variant).at(x, y) {
        b'#' => [222, 200, 150],
        b'~' => [66, 130, 200],
        b'H' => [176, 64, 52],
        _ => [104, 160, 84],
    }
}

fn save_picture(map: &Map<Square>, path: &Path) -> Result<(), png::EncodingError> {
    let side = DRAWING * PIXELS;
    let mut pixels = Vec::new();
    for row in map.rows() {
        for y in 0..side {
            for &tile in row {
                pixels.extend((0..side).flat_map(|x| colour(&map.tile_set()[tile], x / PIXELS, y / PIXELS)));
            }
        }
    }
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), WIDTH * side as u32, HEIGHT * side as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()
}

fn run(args: &Args) -> Result<(), Box<dyn Error>> {
    let tile =
        |design: &Design| (Tile::new(design.name).weight(design.weight).symmetry(design.symmetry), design.sides());
    let tiles = TileSet::from_sides(DESIGNS.iter().map(tile))?;
    let problem = Problem::new(&Grid::square(WIDTH, HEIGHT, Wrap::NONE)?, &tiles)?;

    // A game would use `Bucket::time`, and be done in one frame. One piece a frame is slow enough to watch.
    let (act, level) = generate("level", &problem, args.seed);
    let (mut scheduler, mut screen) = (Scheduler::new(), Screen::default());
    let task = scheduler.spawn(act.watch(sketch).in_bucket(&Bucket::count("loading", 1)));

    let bar = ProgressBar::new(1000).with_style(ProgressStyle::with_template("{msg}\n{bar:59} {percent:>3}%")?);
    while let Some(progress) = scheduler.progress(task) {
        bar.set_position((progress * 1000.0) as u64);
        bar.set_message(screen.map.trim_end_matches('\n').to_owned());
        std::thread::sleep(FRAME);
        scheduler.tick(&mut screen, FRAME)?;
    }
    bar.finish_and_clear();
    print!("{}", screen.map);

    let map = level.get().ok_or("the act ended without a map")?;
    save_picture(map, &args.picture).map_err(|error| format!("{}: {error}", args.picture.display()))?;
    println!("Saved {}", args.picture.display());
    Ok(())
}

fn main() -> ExitCode {
    run(&Args::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
