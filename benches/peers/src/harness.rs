//! Runs a case's contenders in turn and takes their medians.

use std::io;
use std::time::{Duration, Instant};

use crate::heap;
use crate::report::Target;
use crate::world::World;

/// A case takes samples for this long, within the limits on rounds below.
const BUDGET: Duration = Duration::from_millis(1200);
const MIN_ROUNDS: usize = 5;
const MAX_ROUNDS: usize = 201;

/// One workload at one size.
pub struct Case {
    pub title: String,
    /// The size of each contender's world.
    pub slots: u32,
    pub unit: Unit,
    pub contenders: Vec<Contender>,
    pub targets: Vec<Target>,
    /// Whether to measure heap use too, taking each slot to be one task.
    pub count_heap: bool,
}

impl Case {
    /// Starts a contender in this process.
    pub fn start(&self, contender: usize) -> Sampler {
        (self.contenders[contender].build)(World::new(self.slots))
    }
}

/// Turns a sample's time into the figure that is printed.
pub struct Unit {
    pub label: String,
    symbol: &'static str,
    nanos: f64,
}

impl Unit {
    /// Nanoseconds for each `what`, of which a sample has `count`.
    pub fn ns(what: &str, count: u32) -> Self {
        Self::new("ns", 1.0, what, count)
    }

    pub fn us(what: &str, count: u32) -> Self {
        Self::new("µs", 1e3, what, count)
    }

    pub fn ms(what: &str, count: u32) -> Self {
        Self::new("ms", 1e6, what, count)
    }

    fn new(symbol: &'static str, nanos: f64, what: &str, count: u32) -> Self {
        Self { label: format!("{symbol} a {what}"), symbol, nanos: nanos * f64::from(count) }
    }

    pub fn symbol(&self) -> &'static str {
        self.symbol
    }
}

/// Sums the timed parts of a sample, so that a workload can prepare and verify off the clock.
#[derive(Default)]
pub struct Stopwatch(Duration);

impl Stopwatch {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = std::hint::black_box(work());
        self.0 += start.elapsed();
        result
    }

    /// For a time that was taken elsewhere.
    pub fn add(&mut self, time: Duration) {
        self.0 += time;
    }

    pub fn total(&self) -> Duration {
        self.0
    }
}

pub struct Sample {
    pub time: Duration,
    pub checksum: u64,
}

/// A running contender, whose state stays warm from one sample to the next.
pub type Sampler = Box<dyn FnMut() -> io::Result<Sample>>;

pub struct Contender {
    pub name: String,
    /// A target names a group to be held against its fastest member.
    pub group: &'static str,
    /// Deferred, so that a process builds only its own and the heap count sees the set-up.
    build: Box<dyn Fn(World) -> Sampler>,
}

impl Contender {
    /// `build` returns a function that takes one sample and gives the world's checksum.
    pub fn new<S>(group: &'static str, name: &str, build: impl Fn(World) -> S + 'static) -> Self
    where
        S: FnMut(&mut Stopwatch) -> u64 + 'static,
    {
        let build = move |world| -> Sampler {
            let mut sample = build(world);
            Box::new(move || {
                let mut watch = Stopwatch::default();
                let checksum = sample(&mut watch);
                let time = watch.0;
                Ok(Sample { time, checksum })
            })
        };
        Self { name: name.to_owned(), group, build: Box::new(build) }
    }

    /// Tells apart two forms of one contender.
    pub fn form(mut self, form: &str) -> Self {
        self.name = format!("{}, {form}", self.name);
        self
    }

    pub fn in_group(self, group: &'static str) -> Self {
        Self { group, ..self }
    }

    fn heap_use(&self, tasks: u32) -> HeapUse {
        let world = World::new(tasks);
        let (cold, mut sampler) = heap::count(|| {
            let mut sampler = (self.build)(world);
            let _ = sampler();
            sampler
        });
        let (warm, _) = heap::count(&mut sampler);
        HeapUse { bytes_a_task: cold.peak_bytes as f64 / f64::from(tasks), warm_allocations: warm.allocations }
    }
}

pub struct Measured<'a> {
    pub contender: &'a Contender,
    /// In the case's unit.
    pub median: f64,
    pub heap: Option<HeapUse>,
}

pub struct HeapUse {
    /// The peak from a new runtime through its first sample, without the world.
    pub bytes_a_task: f64,
    /// In the whole second sample.
    pub warm_allocations: usize,
}

/// Takes a sampler for each contender. Fails if their worlds ever differ.
pub fn measure(case: &Case, samplers: Vec<Sampler>) -> Result<Vec<Measured<'_>>, String> {
    let medians = median_times(case, samplers)?;
    let measured = case.contenders.iter().zip(medians);
    Ok(measured
        .map(|(contender, median)| Measured {
            contender,
            median: median.as_nanos() as f64 / case.unit.nanos,
            heap: case.count_heap.then(|| contender.heap_use(case.slots)),
        })
        .collect())
}

fn median_times(case: &Case, mut samplers: Vec<Sampler>) -> Result<Vec<Duration>, String> {
    round(case, &mut samplers)?; // Warm-up.

    let start = Instant::now();
    let mut rounds = Vec::new();
    while rounds.len() < MIN_ROUNDS || (rounds.len() < MAX_ROUNDS && start.elapsed() < BUDGET) {
        rounds.push(round(case, &mut samplers)?);
    }
    let median = |index: usize| {
        let mut times: Vec<_> = rounds.iter().map(|round| round[index]).collect();
        times.sort_unstable();
        (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2
    };
    Ok((0..samplers.len()).map(median).collect())
}

/// One sample of each contender, so that a slow spell of the machine falls on all of them.
fn round(case: &Case, samplers: &mut [Sampler]) -> Result<Vec<Duration>, String> {
    let (mut times, mut checksums) = (Vec::new(), Vec::new());
    for (contender, sampler) in case.contenders.iter().zip(samplers) {
        let sample = sampler().map_err(|error| format!("{} failed: {error}", contender.name))?;
        times.push(sample.time);
        checksums.push(sample.checksum);
    }
    if checksums.iter().all(|&sum| sum == checksums[0]) {
        return Ok(times);
    }
    let mut message = format!("the contenders did different work in `{}`:", case.title);
    for (contender, sum) in case.contenders.iter().zip(checksums) {
        message += &format!("\n  checksum {sum:016x} from {}", contender.name);
    }
    Err(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differing_checksums_are_an_error() {
        let giving = |name, sum| Contender::new("", name, move |_| move |_: &mut Stopwatch| sum);
        let case = Case {
            title: "case".into(),
            slots: 0,
            unit: Unit::ns("task", 1),
            contenders: vec![giving("right", 1), giving("wrong", 2)],
            targets: Vec::new(),
            count_heap: false,
        };
        let samplers = vec![case.start(0), case.start(1)];
        assert!(measure(&case, samplers).is_err_and(|error| error.contains("from wrong")));
    }
}
