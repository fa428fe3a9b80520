//! Fills a grid from an XML tile set, and prints the map.
//!
//! ```sh
//! cargo run --release -p cuetree-wfc --all-features --example tiles -- SET.xml --size 64x64 --seed 1
//! ```

use std::error::Error;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use cuetree_wfc::{Grid, Problem, SolveError, TileSet, Wrap};

/// Prints a map made from a simple-tiled XML set: a row a line, cells as `name index` between commas.
///
/// Exits with 1 if no map exists, 2 on bad input, and 3 if the effort limit is spent.
#[derive(Parser)]
#[command(name = "tiles")]
struct Args {
    /// The tile set
    #[arg(value_name = "SET.xml")]
    set: PathBuf,

    /// Columns and rows
    #[arg(long, default_value = "32x32", value_name = "WxH", value_parser = parse_size)]
    size: (u32, u32),

    /// One seed gives one map
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// Use only the tiles of this subset
    #[arg(long, value_name = "NAME")]
    subset: Option<String>,

    /// Make the map wrap both ways
    #[arg(long)]
    periodic: bool,

    /// Give up after this many steps [default: 50 million, plus 5,000 a cell]
    #[arg(long, value_name = "STEPS")]
    effort: Option<u64>,
}

fn parse_size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or("write columns and rows as in 64x48, each at least 1")
}

fn run(args: &Args) -> Result<(), Box<dyn Error>> {
    let in_file = |error: &dyn Error| format!("{}: {error}", args.set.display());
    let file = File::open(&args.set).map_err(|error| in_file(&error))?;
    let tiles = TileSet::from_xml(file, args.subset.as_deref()).map_err(|error| in_file(&error))?;
    let grid = Grid::square(args.size.0, args.size.1, if args.periodic { Wrap::ALL } else { Wrap::NONE })?;
    let mut problem = Problem::new(&grid, &tiles)?;
    if let Some(steps) = args.effort {
        problem.set_effort_limit(steps);
    }
    let map = problem.solve(args.seed)?;

    let mut out = BufWriter::new(io::stdout().lock());
    match write!(out, "{map}").and_then(|()| out.flush()) {
        // The reader has seen enough, as `head` does.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

fn main() -> ExitCode {
    let Err(error) = run(&Args::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::from(match error.downcast_ref() {
        Some(SolveError::Impossible { .. }) => 1,
        Some(SolveError::EffortSpent { .. }) => 3,
        _ => 2,
    })
}
