//! Gives each contender a process, and so a heap, of its own.
//!
//! In a shared heap, one contender's frees scatter the next one's allocations: that made bare
//! futures four times slower in row 3. Threads would not do, since a second thread makes
//! `malloc` take locks. Only one worker runs at a time: it gets a byte, takes one sample, and
//! answers with a line.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use crate::harness::{Sample, Sampler};

/// Starts this program again with `--worker` and the indices of a row, a case and a contender.
pub fn start(indices: [usize; 3]) -> io::Result<Sampler> {
    let mut child = Command::new(std::env::current_exe()?)
        .arg("--worker")
        .args(indices.map(|index| index.to_string()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let answers = BufReader::new(child.stdout.take().expect("piped above"));
    let mut worker = Worker { child, answers };
    Ok(Box::new(move || worker.sample()))
}

/// The worker's side. Returns when its input is closed.
pub fn serve(mut sampler: Sampler) -> io::Result<()> {
    for request in io::stdin().lock().bytes() {
        request?;
        let Sample { time, checksum } = sampler()?;
        writeln!(io::stdout(), "{} {checksum}", time.as_nanos())?;
    }
    Ok(())
}

struct Worker {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    fn sample(&mut self) -> io::Result<Sample> {
        let requests = self.child.stdin.as_mut().expect("open until dropped");
        requests.write_all(b"\n")?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        match line.trim_end().split_once(' ').map(|(a, b)| (a.parse(), b.parse())) {
            Some((Ok(nanos), Ok(checksum))) => Ok(Sample { time: Duration::from_nanos(nanos), checksum }),
            _ => Err(io::Error::other("its process gave no sample")),
        }
    }
}

impl Drop for Worker {
    /// `wait` closes the worker's input. Waiting keeps its exit out of the next case's times.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
