//! Times cuetree-wfc against other solvers, and checks its targets.
//!
//! Absolute times drift with the machine's load, so the speed targets are ratios between contenders that
//! took turns within one run.

mod contenders;
mod scale;
mod slices;
mod speed;
mod success;
mod workload;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// Time for a finished map, against the peers
    Speed,
    /// Maps finished out of 100 on the hard sets, against the peers
    Success,
    /// The same for Circuit at 256x256
    Large,
    /// How far the act overruns a 2 ms budget at 512x512
    Slices,
    /// Time for each cell as the map grows
    Scale,
}

/// Times cuetree-wfc against `wfc` and `ghx_proc_gen`.
///
/// Exits with 1 if --check finds a missed target, and with 2 on any error, such as an illegal map.
#[derive(Parser)]
struct Args {
    /// The folder with Knots.xml, Circuit.xml, Castle.xml and Summer.xml from mxgmn/WaveFunctionCollapse
    tilesets: PathBuf,

    /// The tables to make [default: all]
    #[arg(long, value_delimiter = ',')]
    tables: Vec<Table>,

    /// Fail if a target is missed
    #[arg(long)]
    check: bool,
}

/// Counts the targets that were missed.
#[derive(Default)]
struct Targets {
    missed: usize,
}

impl Targets {
    fn judge(&mut self, met: bool) -> &'static str {
        self.missed += usize::from(!met);
        if met { "met" } else { "MISSED" }
    }
}

/// The middle value, or the greater of two.
fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn print_heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn run(args: &Args) -> Result<Targets> {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; pass --release for times that mean anything");
    }
    let mut targets = Targets::default();
    for table in if args.tables.is_empty() { Table::value_variants() } else { &args.tables } {
        match table {
            Table::Speed => speed::measure(&args.tilesets, &mut targets)?,
            Table::Success => success::measure(&args.tilesets, success::HARD, &mut targets)?,
            Table::Large => success::measure(&args.tilesets, success::LARGE, &mut targets)?,
            Table::Slices => slices::measure(&args.tilesets, &mut targets)?,
            Table::Scale => scale::measure(&args.tilesets)?,
        }
    }
    Ok(targets)
}

fn main() -> ExitCode {
    let args = Args::parse();
    match run(&args) {
        Ok(Targets { missed }) if args.check && missed > 0 => {
            eprintln!("{missed} target(s) missed");
            ExitCode::from(1)
        }
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
