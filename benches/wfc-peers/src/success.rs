//! How many maps of the hard sets each solver finishes.

use std::path::Path;

use crate::contenders::Contender;
use crate::workload::Workload;
use crate::{Result, Targets, median, print_heading};

const SEEDS: u64 = 100;
/// The set, the side, whether it wraps, and how many seeds each peer gets. A peer's attempt at 256² takes seconds.
const CASES: [(&str, u32, bool, u64); 5] = [
    ("Castle", 64, false, SEEDS),
    ("Summer", 64, false, SEEDS),
    ("Castle", 64, true, SEEDS),
    ("Summer", 64, true, SEEDS),
    ("Circuit Turnless", 256, false, 2),
];

pub fn measure(folder: &Path, targets: &mut Targets) -> Result<()> {
    print_heading(&["Workload", "cuetree-wfc", "Median ms", "Slowest ms", "wfc", "ghx, fewest tiles", "ghx, entropy"]);
    for (name, side, wraps, peer_seeds) in CASES {
        let workload = Workload::load(folder, name, side, wraps)?;
        print!("| {workload} |");
        for (index, mut contender) in Contender::all(&workload)?.into_iter().enumerate() {
            let seeds = if index == 0 { SEEDS } else { peer_seeds };
            let attempts = (0..seeds).map(|seed| contender.attempt(seed)).collect::<Result<Vec<_>>>()?;
            let finished = attempts.iter().filter(|attempt| attempt.finished).count();
            print!(" {finished} of {seeds}");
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
