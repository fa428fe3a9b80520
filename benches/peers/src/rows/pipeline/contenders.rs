//! Each library's way to run a graph once a frame on two threads.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use bevy_ecs::prelude::{IntoScheduleConfigs, Schedule, SystemSet};
use cuetree::pipeline::{Pipeline, Pool, Spread};
use rayon::prelude::*;

use super::dag::{Dag, Workload};
use super::{Rhythm, THREADS};
use crate::harness::Stopwatch;

/// Takes one sample and gives the checksum.
pub type Sampler = Box<dyn FnMut(&mut Stopwatch) -> u64>;

fn sampler(work: &'static Workload, rhythm: Rhythm, mut frame: impl FnMut() + 'static) -> Sampler {
    work.check(&mut frame);
    Box::new(move |watch| rhythm.sample(work, watch, &mut frame))
}

pub fn cuetree_frame(work: &'static Workload, spread: Spread) -> impl FnMut() + 'static {
    let mut builder = Pipeline::builder();
    for (node, after) in work.dag.after.iter().enumerate() {
        builder.add(node.to_string(), move || work.run(node)).after(after.iter().map(usize::to_string));
    }
    let mut pipeline = builder.build_on(&Pool::new(THREADS)).expect("the graph has no cycle");
    pipeline.set_spread(spread);
    move || pipeline.run(&(), Duration::ZERO).expect("no node fails")
}

pub fn cuetree(work: &'static Workload, rhythm: Rhythm) -> Sampler {
    sampler(work, rhythm, cuetree_frame(work, Spread::Auto))
}

pub fn cuetree_forced(work: &'static Workload, rhythm: Rhythm) -> Sampler {
    sampler(work, rhythm, cuetree_frame(work, Spread::Always))
}

pub fn serial(work: &'static Workload, rhythm: Rhythm) -> Sampler {
    let nodes = work.boxed_nodes();
    sampler(work, rhythm, move || nodes.iter().for_each(|node| node()))
}

fn rayon_pool() -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(THREADS).build().expect("threads can be started")
}

/// The whole game loop runs inside the pool, which spares rayon a hand-over in each frame.
fn in_rayon(work: &'static Workload, rhythm: Rhythm, frame: impl Fn() + Sync + 'static) -> Sampler {
    let pool = rayon_pool();
    pool.install(|| work.check(&frame));
    Box::new(move |watch| pool.install(|| rhythm.sample(work, watch, &frame)))
}

struct Counters {
    nodes: Vec<Box<dyn Fn() + Send + Sync>>,
    next: Vec<Vec<u32>>,
    needs: Vec<u32>,
    waiting: Vec<AtomicU32>,
}

impl Counters {
    /// Goes straight on with one ready successor, and spawns the others.
    fn run<'a>(&'a self, first: usize, scope: &rayon::Scope<'a>) {
        let mut next = Some(first);
        while let Some(node) = next.take() {
            self.nodes[node]();
            for later in self.next[node].iter().map(|&later| later as usize) {
                if self.needs[later] == 1 || self.waiting[later].fetch_sub(1, Ordering::AcqRel) == 1 {
                    self.waiting[later].store(self.needs[later], Ordering::Relaxed);
                    if let Some(other) = next.replace(later) {
                        scope.spawn(move |scope| self.run(other, scope));
                    }
                }
            }
        }
    }
}

pub fn rayon_scope(work: &'static Workload, rhythm: Rhythm) -> Sampler {
    let needs: Vec<_> = work.dag.after.iter().map(|after| after.len() as u32).collect();
    let roots: Vec<_> = (0..needs.len()).filter(|&node| needs[node] == 0).collect();
    let waiting = needs.iter().copied().map(AtomicU32::new).collect();
    let counters = Counters { nodes: work.boxed_nodes(), next: work.dag.successors(), needs, waiting };
    in_rayon(work, rhythm, move || {
        let counters = &counters;
        rayon::scope(|scope| {
            roots[1..].iter().for_each(|&root| scope.spawn(move |scope| counters.run(root, scope)));
            counters.run(roots[0], scope);
        });
    })
}

pub fn rayon_levels(work: &'static Workload, rhythm: Rhythm) -> Sampler {
    let (nodes, mut levels) = (work.boxed_nodes(), Vec::new());
    for (node, depth) in work.dag.depths(|_| 1).into_iter().enumerate() {
        levels.resize(levels.len().max(depth as usize), Vec::new());
        levels[depth as usize - 1].push(node);
    }
    in_rayon(work, rhythm, move || {
        for level in &levels {
            match level[..] {
                [only] => nodes[only](),
                _ => level.par_iter().for_each(|&node| nodes[node]()),
            }
        }
    })
}

pub fn shred(work: &'static Workload, rhythm: Rhythm) -> Sampler {
    struct Node(&'static Workload, usize);

    impl shred::System<'_> for Node {
        type SystemData = ();

        fn run(&mut self, (): ()) {
            self.0.run(self.1);
        }
    }

    let pool = Arc::new(rayon_pool());
    let names: Vec<_> = (0..work.dag.len()).map(|node| node.to_string()).collect();
    let mut builder = shred::DispatcherBuilder::new().with_pool(pool.clone());
    for (node, after) in work.dag.after.iter().enumerate() {
        builder.add(Node(work, node), &names[node], &after.iter().map(|&node| &*names[node]).collect::<Vec<_>>());
    }
    let Ok(mut dispatcher) = builder.build().try_into_sendable() else { unreachable!("no system is thread-local") };
    let world = shred::World::empty();
    work.check(|| dispatcher.dispatch(&world));
    Box::new(move |watch| pool.install(|| rhythm.sample(work, watch, || dispatcher.dispatch(&world))))
}

pub fn bevy(work: &'static Workload, rhythm: Rhythm) -> Sampler {
    #[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
    struct Node(usize);

    bevy_tasks::ComputeTaskPool::get_or_init(|| bevy_tasks::TaskPoolBuilder::new().num_threads(THREADS).build());
    let (mut schedule, mut world) = (Schedule::default(), bevy_ecs::world::World::new());
    for (node, after) in work.dag.after.iter().enumerate() {
        let system = (move || work.run(node)).in_set(Node(node));
        schedule.add_systems(after.iter().fold(system, |system, &earlier| system.after(Node(earlier))));
    }
    sampler(work, rhythm, move || schedule.run(&mut world))
}

/// `program` is built from `taskflow.cpp`, which describes what the two say to each other.
pub fn taskflow(program: &Path, form: &str, dag: &Dag, rhythm: Rhythm) -> Sampler {
    let numbers = [THREADS as u32, rhythm.warm_up, rhythm.frames, rhythm.pause.as_micros() as u32];
    let mut command = Command::new(program);
    command.arg(form).args(numbers.map(|number| number.to_string())).stdin(Stdio::piped()).stdout(Stdio::piped());
    #[expect(clippy::zombie_processes, reason = "it ends with this process, when its input closes")]
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {}: {error}", program.display()));
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("piped above");
    let mut answers = BufReader::new(output).lines();
    let mut graph = dag.len().to_string();
    for (cost, after) in dag.costs.iter().zip(&dag.after) {
        graph += &format!("\n{cost} {}", after.len());
        graph.extend(after.iter().map(|earlier| format!(" {earlier}")));
    }
    writeln!(input, "{graph}").expect("Taskflow reads the graph");
    Box::new(move |watch| {
        writeln!(input, "s").expect("Taskflow is still running");
        let answer = answers.next().and_then(Result::ok).expect("Taskflow answers");
        let [nanos, checksum] = [0, 1].map(|field| answer.split(' ').nth(field)?.parse::<u64>().ok());
        watch.add(Duration::from_nanos(nanos.expect("Taskflow gives a time")));
        checksum.expect("Taskflow gives a checksum")
    })
}
