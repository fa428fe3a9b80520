//! Rows 12-15: a static graph, run once a frame on two threads.
//!
//! The settings are environment variables, which each contender's process inherits:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `PEERS_TASKFLOW` | The program built from `taskflow.cpp`. Without it, Taskflow is left out. |
//! | `PEERS_GRAPHS` | A folder of `.tsv` graphs to add to rows 14 and 15; see [`Dag::read`]. |
//! | `PEERS_CASE` | Runs only the cases whose title contains this. |

mod contenders;
mod dag;
mod locks;
pub mod scaling;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use cuetree::pipeline::Spread;

use self::contenders::Sampler;
use self::dag::{Dag, Workload};
use crate::harness::{Case, Contender, Stopwatch, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::CUETREE;

const THREADS: usize = 2;
const PAUSE: Duration = Duration::from_millis(16);
/// Before each sample. If the harness or the last contender still held the other core, the system
/// would wake a worker on its caller's core, and leave it there for most of the sample.
const SETTLE: Duration = Duration::from_millis(1);
/// From this much work on, in nanoseconds, a frame is held against the bound.
const HEAVY: u64 = 500_000;

const PEERS: &str = "peers";
const FORCED: &str = "cuetree, both threads forced";
const RAYON: &str = "rayon";
const TASKFLOW: &str = "Taskflow";
const SERIAL: &str = "serial loop";
const BOUND: &str = "bound";
const LATE_BOUND: &str = "bound + 5% + one wake-up";

/// The frames of one sample.
#[derive(Clone, Copy)]
struct Rhythm {
    warm_up: u32,
    frames: u32,
    /// Before each timed frame, off the clock.
    pause: Duration,
}

impl Rhythm {
    const GAME: Self = Self { warm_up: 0, frames: 2, pause: PAUSE };

    fn back_to_back(dag: &Dag) -> Self {
        let frames = (4_000_000 / (dag.work() + 200 * dag.len() as u64)).max(1) as u32;
        Self { warm_up: frames.min(2) - 1, frames, pause: Duration::ZERO }
    }

    fn sample(self, work: &Workload, watch: &mut Stopwatch, mut frame: impl FnMut()) -> u64 {
        sleep(SETTLE);
        (0..self.warm_up).for_each(|_| frame());
        if self.pause.is_zero() {
            watch.time(|| (0..self.frames).for_each(|_| frame()));
        } else {
            for _ in 0..self.frames {
                sleep(self.pause);
                watch.time(&mut frame);
            }
        }
        work.checksum()
    }
}

/// A case in the making.
struct Race {
    case: Case,
    dag: Dag,
    rhythm: Rhythm,
}

impl Race {
    fn alone(dag: Dag, title: String, rhythm: Rhythm) -> Self {
        let unit = Unit::us("frame", rhythm.frames);
        let case = Case { title, slots: 0, unit, contenders: Vec::new(), targets: Vec::new(), count_heap: false };
        Self { case, dag, rhythm }
    }

    /// cuetree with its defaults, against every peer.
    fn new(dag: Dag, rhythm: Rhythm, goal: Goal) -> Self {
        let title = format!("{}{}", dag.title, if taskflow().is_some() { "" } else { " (Taskflow is missing)" });
        let mut race = Self::alone(dag, title, rhythm)
            .with(CUETREE, CUETREE, contenders::cuetree)
            .with(PEERS, "rayon, scope", contenders::rayon_scope)
            .with(PEERS, "rayon, levels", contenders::rayon_levels)
            .with(PEERS, "shred", contenders::shred)
            .with(PEERS, "bevy_ecs", contenders::bevy);
        for (program, form) in taskflow().into_iter().flat_map(|program| [(program.clone(), "run"), (program, "corun")])
        {
            let start = move |work: &Workload, rhythm| contenders::taskflow(&program, form, &work.dag, rhythm);
            race = race.with(PEERS, &format!("{TASKFLOW}, {form}"), start);
        }
        race.aiming(CUETREE, goal, PEERS)
    }

    fn with(
        mut self,
        group: &'static str,
        name: &str,
        start: impl Fn(&'static Workload, Rhythm) -> Sampler + 'static,
    ) -> Self {
        let (dag, rhythm) = (self.dag.clone(), self.rhythm);
        self.case.contenders.push(Contender::new(group, name, move |_| start(Workload::leak(dag.clone()), rhythm)));
        self
    }

    fn aiming(mut self, subject: &'static str, goal: Goal, peer: &'static str) -> Self {
        self.case.targets.push(Target::Time(subject, goal, peer));
        self
    }

    fn with_serial(self) -> Self {
        self.with(SERIAL, SERIAL, contenders::serial).aiming(CUETREE, Goal::Unset, SERIAL)
    }

    /// Row 12 holds the forced pipeline against rayon and Taskflow apart, so each becomes a group.
    fn with_forced(mut self, default: Goal) -> Self {
        self = self.with(FORCED, FORCED, contenders::cuetree_forced);
        for (family, forced) in [(RAYON, Goal::Ahead), (TASKFLOW, Goal::Faster(2.0))] {
            let members = self.case.contenders.iter_mut().filter(|contender| contender.name.starts_with(family));
            if members.map(|member| member.group = family).count() > 0 {
                self = self.aiming(CUETREE, default, family).aiming(FORCED, forced, family);
            }
        }
        self
    }

    fn with_bound(self) -> Self {
        match (self.dag.work() >= HEAVY, self.rhythm.pause.is_zero()) {
            (false, _) => self.with_serial(),
            (true, true) => self.with(BOUND, BOUND, bound).aiming(CUETREE, Goal::Within(1.05), BOUND),
            (true, false) => self.with(BOUND, LATE_BOUND, late_bound).aiming(CUETREE, Goal::Within(1.0), BOUND),
        }
    }
}

impl From<Race> for Case {
    fn from(race: Race) -> Self {
        race.case
    }
}

fn taskflow() -> Option<PathBuf> {
    env::var_os("PEERS_TASKFLOW").map(PathBuf::from)
}

/// The serial loop's time, which has the nodes' true costs, scaled to the shortest possible schedule.
fn bound(work: &'static Workload, rhythm: Rhythm) -> Sampler {
    let share = work.dag.bound(THREADS) as f64 / work.dag.work() as f64;
    let mut serial = contenders::serial(work, rhythm);
    Box::new(move |watch| {
        let mut whole = Stopwatch::default();
        let checksum = serial(&mut whole);
        watch.add(whole.total().mul_f64(share));
        checksum
    })
}

/// Row 14's target, and the time that a thread which has slept for a pause takes to get a message.
fn late_bound(work: &'static Workload, rhythm: Rhythm) -> Sampler {
    let mut bound = bound(work, Rhythm { pause: Duration::ZERO, ..rhythm });
    let ((ring, rung), (answer, answers)) = (mpsc::channel::<Instant>(), mpsc::channel());
    std::thread::spawn(move || rung.iter().try_for_each(|sent| answer.send(sent.elapsed())));
    Box::new(move |watch| {
        sleep(rhythm.pause);
        ring.send(Instant::now()).expect("the sleeper outlives its channel");
        // This thread keeps its core, as one does that goes on to run nodes.
        let delay = std::iter::repeat_with(|| answers.try_recv()).find_map(Result::ok).unwrap_or_default();
        let mut early = Stopwatch::default();
        let checksum = bound(&mut early);
        watch.add(early.total().mul_f64(1.05) + delay * rhythm.frames);
        checksum
    })
}

/// The processor time of all threads while the game sleeps, against the length of that sleep.
fn idle() -> Race {
    const USED: &str = "cuetree, processor time";
    const SLEPT: &str = "time asleep";
    let sampler = |is_used| {
        move |work: &'static Workload, rhythm: Rhythm| -> Sampler {
            let mut frame = contenders::cuetree_frame(work, Spread::Always);
            Box::new(move |watch| {
                for _ in 0..rhythm.frames {
                    frame();
                    let (start, used) = (Instant::now(), ProcessTime::now());
                    sleep(rhythm.pause);
                    watch.add(if is_used { used.elapsed() } else { start.elapsed() });
                }
                work.checksum()
            })
        }
    };
    // The frame is short because a running thread's time is booked late, and so counts as idle here.
    Race::alone(Dag::frame(), "idle between spread frames".to_owned(), Rhythm::GAME)
        .with(USED, USED, sampler(true))
        .with(SLEPT, SLEPT, sampler(false))
        .aiming(USED, Goal::Within(0.01), SLEPT)
}

fn shapes() -> [Dag; 4] {
    [Dag::wavefront(), Dag::layered(), Dag::frame(), Dag::chain()]
}

/// The acyclic graphs in `PEERS_GRAPHS`.
fn outside_graphs() -> Vec<Dag> {
    let read = |folder: &Path| -> Result<Vec<Dag>, Box<dyn std::error::Error>> {
        let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "tsv"));
        paths.sort();
        paths.iter().filter_map(|path| Dag::read(path).transpose()).collect()
    };
    let Some(folder) = env::var_os("PEERS_GRAPHS").map(PathBuf::from) else { return Vec::new() };
    read(&folder).unwrap_or_else(|error| {
        eprintln!("error: cannot read the graphs in {}: {error}", folder.display());
        std::process::exit(2)
    })
}

fn loaded_graphs() -> impl Iterator<Item = Dag> {
    [1, 20].into_iter().flat_map(|micros| shapes().map(|dag| dag.with_cost(micros))).chain(outside_graphs())
}

fn hot(dag: Dag, goal: Goal) -> Race {
    let rhythm = Rhythm::back_to_back(&dag);
    Race::new(dag, rhythm, goal)
}

fn chosen(races: impl IntoIterator<Item = impl Into<Case>>) -> Vec<Case> {
    let wanted = env::var("PEERS_CASE").unwrap_or_default();
    races.into_iter().map(Into::into).filter(|case| case.title.contains(&wanted)).collect()
}

pub fn overhead() -> Vec<Case> {
    let twice = Goal::Faster(2.0);
    chosen([Dag::wavefront(), Dag::layered()].map(|dag| hot(dag, twice).with_forced(twice).with_serial()))
}

pub fn narrow() -> Vec<Case> {
    let races = [Dag::frame(), Dag::chain()].map(|dag| hot(dag, Goal::Ahead).with_serial().case);
    chosen(races.into_iter().chain([Spread::Never, Spread::Always].map(locks::case)))
}

pub fn loaded() -> Vec<Case> {
    chosen(loaded_graphs().map(|dag| hot(dag, Goal::Level).with_bound()))
}

pub fn paced() -> Vec<Case> {
    let empty = shapes().map(|dag| Dag { title: format!("{}, empty", dag.title), ..dag });
    let races = empty.into_iter().chain(loaded_graphs()).map(|dag| Race::new(dag, Rhythm::GAME, Goal::Ahead));
    chosen(races.map(Race::with_bound).chain([idle()]))
}
