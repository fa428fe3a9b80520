//! How many maps of the hard sets each solver finishes.

use std::path::Path;

use crate::contenders::Contender;
use crate::workload::Workload;
use crate::{Result, Targets, median, print_heading};

const SEEDS: u64 = 100;
/// The set, the side, and whether it wraps.
pub type Case = (&'static str, u32, bool);
pub const HARD: &[Case] = &[("Castle", 64, false), ("Summer", 64, false), ("Castle", 64, true), ("Summer", 64, true)];
pub const LARGE: &[Case] = &[("Circuit Turnless", 256, false), ("Circuit", 256, false)];

pub fn measure(folder: &Path, cases: &[Case], targets: &mut Targets) -> Result<()> {
    print_heading(&["Workload", "cuetree-wfc", "Median ms", "Slowest ms", "wfc", "ghx, fewest tiles", "ghx, entropy"]);
    for &(name, side, wraps) in cases {
        let workload = Workload::load(folder, name, side, wraps)?;
        print!("| {workload} |");
        for (index, mut contender) in Contender::all(&workload)?.into_iter().enumerate() {
            let attempts = contender.attempts(0..SEEDS)?;
            let finished = attempts.iter().filter(|attempt| attempt.finished).count();
            print!(" {finished} of {}", attempts.len());
            if index == 0 {
                let times: Vec<_> = attempts.iter().map(|attempt| attempt.milliseconds).collect();
                let slowest = times.iter().copied().fold(0.0, f64::max);
                print!(", {} | {:.1} | {slowest:.1}", targets.judge(finished == attempts.len()), median(times));
            }
            print!(" |");
        }
        println!();
    }
    Ok(())
}
