//! Targets, and the printed medians and ratios.

use std::fmt;

use crate::harness::{Case, Measured};

/// "Level with" allows this much, since two runs of the same code differ by a few percent.
const LEVEL: f64 = 1.05;

/// A bound on the subject's time divided by the peer's.
#[derive(Clone, Copy)]
pub enum Goal {
    /// `Faster(2.0)` is half the time.
    Faster(f64),
    Ahead,
    Level,
    Within(f64),
    /// The ratio is only reported.
    Unset,
}

impl Goal {
    fn is_met(self, ratio: f64) -> Option<bool> {
        match self {
            Self::Faster(times) => Some(ratio <= 1.0 / times),
            Self::Ahead => Some(ratio < 1.0),
            Self::Level => Some(ratio <= LEVEL),
            Self::Within(times) => Some(ratio <= times),
            Self::Unset => None,
        }
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Faster(times) => write!(f, "{times}x: ≤ {:.2}", 1.0 / times),
            Self::Ahead => write!(f, "ahead: < 1"),
            Self::Level => write!(f, "level: ≤ {LEVEL}"),
            Self::Within(times) => write!(f, "within: ≤ {times}"),
            Self::Unset => write!(f, "none"),
        }
    }
}

/// Each `&str` is a contender's name, or a group's, which stands for its fastest member.
pub enum Target {
    /// The subject, the goal and the peer.
    Time(&'static str, Goal, &'static str),
    BytesATask(&'static str, f64),
    NoWarmAllocation(&'static str),
}

pub fn print_medians(results: &[Measured]) {
    for result in results {
        let (name, median) = (&result.contender.name, figure(result.median));
        print!("  {name:<40}{median:>10}");
        if let Some(heap) = &result.heap {
            let (bytes, allocations) = (heap.bytes_a_task, heap.warm_allocations);
            print!("{bytes:>9.1} B a task{allocations:>9} allocations in a warm sample");
        }
        println!();
    }
    println!();
}

/// At least three significant digits.
fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

fn fastest<'a>(results: &'a [Measured], name: &str) -> &'a Measured<'a> {
    results
        .iter()
        .filter(|result| result.contender.name == name || result.contender.group == name)
        .min_by(|a, b| a.median.total_cmp(&b.median))
        .unwrap_or_else(|| panic!("a target names `{name}`, which is not in its case"))
}

/// The Markdown table of every target.
#[derive(Default)]
pub struct Table {
    /// The cells before the verdict, and whether the target, if any, was met.
    lines: Vec<(String, Option<bool>)>,
}

impl Table {
    pub fn add(&mut self, row: usize, case: &Case, results: &[Measured]) {
        let timed = |result: &Measured| {
            let (name, median) = (&result.contender.name, figure(result.median));
            format!("{name}: {median} {}", case.unit.symbol())
        };
        let heap = |name| {
            let heap = fastest(results, name).heap.as_ref();
            heap.expect("a case with a heap target counts the heap")
        };
        for target in &case.targets {
            let (cells, met) = match *target {
                Target::Time(subject, goal, peer) => {
                    let (subject, peer) = (fastest(results, subject), fastest(results, peer));
                    let ratio = subject.median / peer.median;
                    let (subject, peer) = (timed(subject), timed(peer));
                    let cells = format!("{subject} | {peer} | {ratio:.3} | {goal}");
                    (cells, goal.is_met(ratio))
                }
                Target::BytesATask(name, most) => {
                    let bytes = heap(name).bytes_a_task;
                    let cells = format!("{name}: {bytes:.1} B a task | | | ≤ {most} B");
                    (cells, Some(bytes <= most))
                }
                Target::NoWarmAllocation(name) => {
                    let count = heap(name).warm_allocations;
                    let cells = format!("{name}: {count} allocations once warm | | | 0");
                    (cells, Some(count == 0))
                }
            };
            let cells = format!("{row} | {} | {cells}", case.title);
            self.lines.push((cells, met));
        }
    }

    pub fn missed(&self) -> usize {
        self.count(false)
    }

    fn count(&self, met: bool) -> usize {
        self.lines.iter().filter(|line| line.1 == Some(met)).count()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("| Row | Case | Measured | Against | Time ratio | Target | Result |\n")?;
        f.write_str("|--:|---|---|---|--:|---|---|\n")?;
        for (cells, met) in &self.lines {
            let verdict = met.map_or("-", |met| if met { "met" } else { "MISSED" });
            writeln!(f, "| {cells} | {verdict} |")?;
        }
        writeln!(f, "\n{} met, {} missed.", self.count(true), self.missed())
    }
}
