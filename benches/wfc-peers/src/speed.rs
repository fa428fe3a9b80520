//! Time for a finished map, against the peers.

use std::path::Path;

use crate::contenders::Contender;
use crate::workload::Workload;
use crate::{Result, Targets, median, print_heading};

/// The set, the side, and the number of rounds.
const CASES: [(&str, u32, u64); 3] =
    [("Knots Standard", 64, 31), ("Knots Standard", 256, 15), ("Circuit Turnless", 64, 21)];
const TARGET_RATIO: f64 = 2.0;

pub fn measure(folder: &Path, targets: &mut Targets) -> Result<()> {
    print_heading(&["Workload", "Solver", "Median ms", "Finished", "Times ours"]);
    for (name, side, rounds) in CASES {
        let workload = Workload::load(folder, name, side, false)?;
        let mut contenders: Vec<_> = Contender::all(&workload)?.into_iter().map(|each| (each, Vec::new())).collect();
        for seed in 0..rounds {
            for (contender, attempts) in &mut contenders {
                attempts.extend(contender.attempts(seed..seed + 1)?);
            }
        }
        if !contenders[0].1.iter().all(|attempt| attempt.finished) {
            return Err(format!("cuetree-wfc did not finish every map of {workload}").into());
        }
        let ours = median(contenders[0].1.iter().map(|attempt| attempt.milliseconds).collect());
        for (index, (Contender { name, .. }, attempts)) in contenders.into_iter().enumerate() {
            // A peer is not charged for its failed attempts.
            let times: Vec<_> = attempts.iter().filter(|each| each.finished).map(|each| each.milliseconds).collect();
            let finished = format!("{} of {}", times.len(), attempts.len());
            if times.is_empty() {
                println!("| {workload} | {name} | | {finished} | |");
                continue;
            }
            let time = median(times);
            let ratio = time / ours;
            let verdict = if index == 0 {
                String::new()
            } else {
                format!("{ratio:.1}, {}", targets.judge(ratio >= TARGET_RATIO))
            };
            println!("| {workload} | {name} | {time:.2} | {finished} | {verdict} |");
        }
    }
    Ok(())
}
