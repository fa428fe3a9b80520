//! Time for each cell as the map grows.

use std::path::Path;

use crate::contenders::Contender;
use crate::workload::Workload;
use crate::{Result, median, print_heading};

const SETS: [(&str, bool); 5] =
    [("Knots Standard", false), ("Circuit Turnless", false), ("Castle", false), ("Castle", true), ("Summer", false)];
/// Each has ten times the cells of the one before, and comes with its number of seeds.
const SIDES: [(u32, u64); 4] = [(64, 21), (202, 7), (640, 3), (2024, 1)];

pub fn measure(folder: &Path) -> Result<()> {
    print_heading(&["Nanoseconds a cell", "64²", "202²", "640²", "2024²"]);
    for (name, wraps) in SETS {
        print!("| {name}{} |", if wraps { ", wrapped" } else { "" });
        for (side, seeds) in SIDES {
            let workload = Workload::load(folder, name, side, wraps)?;
            let mut ours = Contender::ours(&workload)?;
            let attempts = ours.attempts(0..seeds)?;
            if !attempts.iter().all(|attempt| attempt.finished) {
                return Err(format!("cuetree-wfc did not finish every map of {workload}").into());
            }
            let time = median(attempts.iter().map(|attempt| attempt.milliseconds).collect());
            print!(" {:.0} |", time * 1e6 / f64::from(side * side));
        }
        println!();
    }
    Ok(())
}
