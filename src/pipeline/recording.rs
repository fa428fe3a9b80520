//! Recording which thread ran which node, and when.

use std::time::{Duration, Instant};

use super::Pipeline;
use crate::id::Name;
use crate::sync::{Mutex, lock, thread};
use crate::time::nanos;
use crate::trace::{Events, Kind, Lane, Trace};

/// Where a node's latest run is noted. The end of the frame orders the note before its reading.
#[derive(Default)]
pub(crate) struct Stamp(Mutex<Option<(thread::ThreadId, Instant, Instant)>>);

impl Stamp {
    #[cold]
    pub(super) fn set(&self, start: Instant) {
        *lock(&self.0) = Some((thread::current().id(), start, Instant::now()));
    }
}

pub(super) struct Recorder {
    events: Events,
    epoch: Instant,
    frames: u64,
    /// In the order that they were first seen.
    workers: Vec<thread::ThreadId>,
    /// In plan order.
    names: Vec<Name>,
}

/// Tracing.
impl<W> Pipeline<W> {
    /// Starts to record each frame and node on the wall clock, with a row for each thread. An earlier
    /// recording is dropped. Only the latest `events` are kept. On wasm, nothing is recorded.
    ///
    /// ```
    /// use cuetree::prelude::*;
    ///
    /// let mut builder = Pipeline::builder();
    /// builder.add("physics", || {});
    /// let mut pipeline = builder.build()?;
    /// pipeline.start_trace(100_000);
    /// pipeline.run(&(), Duration::ZERO)?;
    /// assert_eq!(pipeline.stop_trace().len(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If `events` is zero.
    pub fn start_trace(&mut self, events: usize) {
        let events = Events::new(events);
        if !cfg!(target_family = "wasm") {
            let names: Vec<_> = self.plan.order().into_iter().map(Name::new).collect();
            *self.engine.stamps() = names.iter().map(|_| Stamp::default()).collect();
            self.recorder =
                Some(Box::new(Recorder { events, epoch: Instant::now(), frames: 0, workers: Vec::new(), names }));
        }
    }

    /// What has been recorded. Recording goes on.
    pub fn trace(&self) -> Trace {
        self.recorder.as_ref().map_or_else(Trace::default, |recorder| Trace::of_pipeline(recorder.events.clone()))
    }

    /// Stops recording, and gives the trace.
    pub fn stop_trace(&mut self) -> Trace {
        *self.engine.stamps() = Vec::new();
        self.recorder.take().map_or_else(Trace::default, |recorder| Trace::of_pipeline(recorder.events))
    }
}

impl<W: Sync + 'static> Pipeline<W> {
    #[cold]
    #[inline(never)]
    pub(super) fn run_traced(&mut self, world: &W, dt: Duration) {
        let start = Instant::now();
        if self.is_alone() {
            self.was_spread = false;
            self.engine.run_alone::<true>(world, dt);
        } else {
            self.run_timed(world, dt);
        }
        let (end, caller) = (Instant::now(), thread::current().id());
        let Some(Recorder { events, epoch, frames, workers, names }) = self.recorder.as_deref_mut() else { return };
        let time = |instant: Instant| nanos(instant - *epoch);
        let frame = events.open(Lane { owner: 0, strand: 0 }, Kind::Frame(*frames), Name::new("frame"), time(start));
        for (stamp, name) in self.engine.stamps().iter().zip(names) {
            let Some((thread, start, end)) = lock(&stamp.0).take() else { continue };
            if thread != caller && !workers.contains(&thread) {
                workers.push(thread);
            }
            let owner = workers.iter().position(|&worker| worker == thread).map_or(0, |worker| worker as u64 + 1);
            let node = events.open(Lane { owner, strand: 0 }, Kind::Node, name.clone(), time(start));
            events.close(node, time(end), None);
        }
        events.close(frame, time(end), None);
        *frames += 1;
    }
}
