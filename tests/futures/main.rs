//! Futures as acts, scripts, awaiting resources, and blocking until there is work.

mod blocking;
mod handles;
mod leaves;
mod scripts;
mod skipping;

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use cuetree::prelude::*;

type Log = Vec<String>;

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn say(text: &'static str) -> impl Act<Log> {
    call(move |log: &mut Log| log.push(text.into()))
}

fn watched(name: &'static str, act: impl Act<Log>) -> impl Act<Log> {
    act.finally(move |log: &mut Log, outcome| log.push(format!("{name}:{outcome:?}")))
}

/// A future that counts its polls, and is ready once it has been opened.
#[derive(Clone, Default)]
struct Gate(Arc<Mutex<GateState>>);

#[derive(Default)]
struct GateState {
    is_open: bool,
    polls: u32,
    waker: Option<Waker>,
}

impl Gate {
    fn wake(&self) {
        self.0.lock().unwrap().waker.as_ref().unwrap().wake_by_ref();
    }

    fn open(&self) {
        self.0.lock().unwrap().is_open = true;
        self.wake();
    }

    fn polls(&self) -> u32 {
        self.0.lock().unwrap().polls
    }

    fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl Future for Gate {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let mut gate = self.0.lock().unwrap();
        gate.polls += 1;
        gate.waker = Some(context.waker().clone());
        if gate.is_open { Poll::Ready(()) } else { Poll::Pending }
    }
}

struct Rig {
    scheduler: Scheduler<Log>,
    log: Log,
    task: TaskId,
}

impl Rig {
    fn new(act: impl Act<Log>) -> Self {
        let mut scheduler = Scheduler::new();
        Self { task: scheduler.spawn(act), scheduler, log: Log::new() }
    }

    /// What has been logged since this was last asked.
    fn log(&mut self) -> String {
        std::mem::take(&mut self.log).join(" ")
    }

    fn tick(&mut self, millis: u64) -> String {
        self.scheduler.tick(&mut self.log, ms(millis)).unwrap();
        self.log()
    }

    fn failure(&mut self, millis: u64) -> Error {
        self.scheduler.tick(&mut self.log, ms(millis)).unwrap_err().errors()[0].clone()
    }

    fn skip(&mut self) -> Skipped {
        self.scheduler.skip(self.task, &mut self.log).unwrap()
    }
}
