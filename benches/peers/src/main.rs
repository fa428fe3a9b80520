//! Times cuetree against other libraries and against bare loops, and checks the ratios.
//!
//! Absolute times drift with the machine's load, so every target is a ratio between contenders
//! that took turns within one run.

mod harness;
mod heap;
mod report;
mod rows;
mod runtimes;
mod worker;
mod world;

use std::collections::BTreeSet;
use std::error::Error;
use std::process::ExitCode;

use clap::Parser;

use report::Table;
use rows::ROWS;

/// Times cuetree against other libraries and against bare loops.
///
/// Exits with 1 if --check finds a missed target, and with 2 on any error.
#[derive(Parser)]
struct Args {
    /// Rows to run, such as 3, 1-4 or 1,5-6 [default: all]
    #[arg(long, value_parser = parse_rows)]
    rows: Option<BTreeSet<usize>>,

    /// Fail if a target is missed
    #[arg(long)]
    check: bool,

    /// For profiling: run only contenders whose name contains NAME, in this process, with no ratios
    #[arg(long, value_name = "NAME", conflicts_with = "check")]
    only: Option<String>,

    /// Time nothing: simulate the pipeline's scheduling on 2, 8 and 32 threads
    #[arg(long, exclusive = true)]
    scaling: bool,

    /// See the `worker` module.
    #[arg(long, hide = true, exclusive = true, num_args = 3)]
    worker: Vec<usize>,
}

fn parse_rows(list: &str) -> Result<BTreeSet<usize>, String> {
    let numbers: Vec<_> = ROWS.iter().map(|row| row.0).collect();
    let row = |text: &str| match text.trim().parse() {
        Ok(row) if numbers.contains(&row) => Ok(row),
        _ => Err(format!("`{text}` is not among the rows {numbers:?}; write a list such as 3, 1-4 or 1,5-6")),
    };
    let mut rows = BTreeSet::new();
    for part in list.split(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let (first, last) = (row(first)?, row(last)?);
        if first > last {
            return Err(format!("`{part}` runs backwards; write {last}-{first}"));
        }
        rows.extend(first..=last);
    }
    Ok(rows)
}

fn serve(row: usize, case: usize, contender: usize) -> Result<(), Box<dyn Error>> {
    let cases = ROWS.iter().find(|listed| listed.0 == row).ok_or("no such row")?.1();
    let case = cases.get(case).filter(|case| contender < case.contenders.len());
    Ok(worker::serve(case.ok_or("no such contender")?.start(contender))?)
}

/// Returns the number of missed targets.
fn compare(args: &Args) -> Result<usize, Box<dyn Error>> {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; pass --release for times that mean anything");
    }
    let mut table = Table::default();
    let mut ran = false;
    for &(row, cases) in ROWS {
        if args.rows.as_ref().is_some_and(|rows| !rows.contains(&row)) {
            continue;
        }
        for (index, mut case) in cases().into_iter().enumerate() {
            if let Some(only) = &args.only {
                case.contenders.retain(|c| c.name.contains(only));
                case.targets.clear();
            }
            if case.contenders.is_empty() {
                continue;
            }
            ran = true;
            println!("Row {row}: {} ({})", case.title, case.unit.label);
            let start = |contender| match args.only {
                Some(_) => Ok(case.start(contender)),
                None => worker::start([row, index, contender])
                    .map_err(|error| format!("cannot start a worker process: {error}")),
            };
            let samplers = (0..case.contenders.len()).map(start);
            let results = harness::measure(&case, samplers.collect::<Result<_, _>>()?)?;
            report::print_medians(&results);
            table.add(row, &case, &results);
        }
    }
    match &args.only {
        None => print!("{table}"),
        Some(_) if ran => {}
        Some(only) => {
            return Err(format!("no contender in these rows has `{only}` in its name").into());
        }
    }
    Ok(table.missed())
}

fn main() -> ExitCode {
    let args = Args::parse();
    if args.scaling {
        rows::pipeline::scaling::print();
        return ExitCode::SUCCESS;
    }
    let missed = match args.worker[..] {
        [row, case, contender] => serve(row, case, contender).map(|()| 0),
        _ => compare(&args),
    };
    match missed {
        Ok(missed) if args.check && missed > 0 => ExitCode::FAILURE,
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::parse_rows;

    #[test]
    fn rows_are_numbers_ranges_and_lists() {
        assert_eq!(parse_rows("3"), Ok([3].into()));
        assert_eq!(parse_rows("5-6,1,5"), Ok([1, 5, 6].into()));
    }

    #[test]
    fn bad_rows_are_refused() {
        for bad in ["", "0", "999", "4-2", "1-", "1,,2", "1-2-3", "busy"] {
            assert!(parse_rows(bad).is_err(), "{bad:?} was accepted");
        }
    }
}
