//! A contender on a thread of its own, where the others' allocations do not scatter its heap.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use crate::work::{Board, Contender, StartNow, Workload, app_for};

#[derive(Clone, Copy)]
pub struct Sample {
    pub time: Duration,
    pub checksum: u64,
}

pub struct Runner {
    orders: Sender<(bool, u32)>,
    samples: Receiver<Sample>,
}

impl Runner {
    pub fn new(contender: impl Contender, workload: Workload, tasks: u32) -> Self {
        let ((orders, next_orders), (report, samples)) = (channel(), channel());
        std::thread::spawn(move || {
            let mut app = app_for(contender, workload, tasks);
            for (starts_tasks, frames) in next_orders {
                app.world_mut().resource_mut::<StartNow>().0 = starts_tasks;
                let start = Instant::now();
                (0..frames).for_each(|_| app.update());
                let time = start.elapsed();
                let checksum =
                    BuildHasherDefault::<DefaultHasher>::new().hash_one(&app.world().resource::<Board>().slots);
                report.send(Sample { time, checksum }).expect("every sample is waited for");
            }
        });
        Self { orders, samples }
    }

    /// Plays `frames`, and starts a task for each slot in the first if `starts_tasks`.
    pub fn sample(&self, starts_tasks: bool, frames: u32) -> Sample {
        self.orders.send((starts_tasks, frames)).expect("the contender has panicked");
        self.samples.recv().expect("the contender has panicked")
    }
}
