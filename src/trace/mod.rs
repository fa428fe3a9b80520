//! What a scheduler or a pipeline has recorded, and its form as Chrome's trace JSON.

mod events;
mod json;
mod rows;

use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub(crate) use events::{Event, Events, Kind, Lane, Point, Span};

use crate::id::Name;

/// A recording to open in [Perfetto](https://ui.perfetto.dev).
///
/// [`Scheduler::trace`](crate::Scheduler::trace) gives one on virtual time, and
/// [`Pipeline::trace`](crate::Pipeline::trace) one on the wall clock.
///
/// ```
/// use cuetree::prelude::*;
///
/// let mut scheduler = Scheduler::new();
/// scheduler.start_trace(100_000);
/// scheduler.spawn(wait(Duration::from_secs(2)).named("fuse"));
/// scheduler.tick(&mut (), Duration::from_secs(5))?;
///
/// let mut json = Vec::new();
/// scheduler.trace().write_json(&mut json)?;
/// assert!(String::from_utf8(json)?.contains(r#""name":"fuse","ts":0.000,"dur":2000000.000"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[must_use = "a trace is written by `save` or `write_json`"]
pub struct Trace {
    parts: Vec<Part>,
}

/// The recording of one scheduler or pipeline, which Perfetto shows as a process.
#[derive(Clone)]
struct Part {
    name: Name,
    source: Source,
    events: Events,
}

#[derive(Clone, Copy)]
enum Source {
    Scheduler,
    Pipeline,
}

impl Trace {
    pub(crate) fn of_scheduler(events: Events) -> Self {
        Self { parts: vec![Part { name: Name::new("scheduler"), source: Source::Scheduler, events }] }
    }

    pub(crate) fn of_pipeline(events: Events) -> Self {
        Self { parts: vec![Part { name: Name::new("pipeline"), source: Source::Pipeline, events }] }
    }

    /// Sets the heading that its rows stand under, in place of "scheduler" or "pipeline".
    pub fn named(mut self, name: impl AsRef<str>) -> Self {
        self.parts.iter_mut().for_each(|part| part.name = Name::new(&name));
        self
    }

    /// Puts another recording in the same file. Each keeps its own clock.
    pub fn merge(mut self, other: Self) -> Self {
        self.parts.extend(other.parts);
        self
    }

    /// How many spans, marks and arrows it has.
    pub fn len(&self) -> usize {
        self.parts.iter().map(|part| part.events.len()).sum()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many older ones were dropped to keep within the limit. The file's heading says so too.
    pub fn dropped(&self) -> u64 {
        self.parts.iter().map(|part| part.events.dropped()).sum()
    }

    /// Writes it in Chrome's trace event format.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        json::write(&self.parts, &mut out)?;
        out.flush()
    }

    /// As [`write_json`](Self::write_json), to a file.
    ///
    /// # Errors
    ///
    /// If the file cannot be written. The message gives its path.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let path = path.as_ref();
        File::create(path).and_then(|file| self.write_json(file)).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write the trace to {}: {error}", path.display()))
        })
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace").field("events", &self.len()).field("dropped", &self.dropped()).finish()
    }
}
