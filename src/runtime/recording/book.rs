//! The spans that are open, and the events that they become when they close.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Outcome;
use crate::id::{Name, TaskId};
use crate::runtime::{Site, WaitingFor};
use crate::trace::{Event, Events, Kind, Lane, Point, Span, Trace};

/// Tells one wait of a strand from the next.
type Identity = (bool, u64, u32);

#[derive(Clone)]
struct OpenStep {
    span: Span,
    /// It was running before the trace knew of it, and may not know that: it is a graph's node, or has been loaded.
    may_begin_again: bool,
}

/// What is open on one strand.
#[derive(Clone, Default)]
struct Track {
    /// Outermost first.
    steps: Vec<OpenStep>,
    wait: Option<(Span, Identity, WaitingFor)>,
}

#[derive(Clone)]
struct OpenTask {
    span: Span,
    has_title: bool,
    tracks: BTreeMap<u32, Track>,
    /// Steps from before the trace began, on strands that had no entry to know them by.
    strays: BTreeMap<Name, Vec<OpenStep>>,
    skipped_at: Option<u64>,
}

#[derive(Clone)]
pub(crate) struct Book {
    pub(super) now: u64,
    events: Events,
    /// By the owner of their lanes.
    tasks: BTreeMap<u64, OpenTask>,
    /// The latest message that an arrow was drawn for, and the lanes that it led to.
    heard: (u64, BTreeSet<Lane>),
}

impl Book {
    pub(super) fn new(events: usize, now: u64) -> Self {
        Self { now, events: Events::new(events), tasks: BTreeMap::new(), heard: (u64::MAX, BTreeSet::new()) }
    }

    pub(super) fn into_trace(mut self) -> Trace {
        self.close_all();
        Trace::of_scheduler(self.events)
    }

    pub(super) fn close_all(&mut self) {
        std::mem::take(&mut self.tasks).into_values().for_each(|task| self.close(task, None));
    }

    pub(super) fn point(&self, lane: Lane) -> Point {
        Point { lane, at: self.now }
    }

    pub(super) fn end_of(&self, task: TaskId) -> Point {
        self.point(Lane::of_task(task, 0))
    }

    pub(super) fn arrow(&mut self, from: Point, to: Lane, name: &str) {
        let arrow = self.events.open(to, Kind::WakeUp, Name::new(name), self.now);
        self.events.push(Event { span: arrow, cause: Some(from) });
    }

    pub(super) fn mark(&mut self, lane: Lane, name: &str) {
        let mark = self.events.open(lane, Kind::Mark, Name::new(name), self.now);
        self.events.close(mark, self.now, None);
    }

    /// A task that stops for a request is called again while its strands still show the message.
    pub(super) fn hears_first_of(&mut self, lane: Lane, serial: u64) -> bool {
        let (latest, lanes) = &mut self.heard;
        if std::mem::replace(latest, serial) != serial || lanes.first().is_some_and(|first| first.owner != lane.owner) {
            lanes.clear();
        }
        lanes.insert(lane)
    }

    pub(super) fn note_skip(&mut self, task: TaskId) {
        let lane = Lane::of_task(task, 0);
        if self.tasks.get_mut(&lane.owner).is_some_and(|task| task.skipped_at.replace(self.now) != Some(self.now)) {
            self.mark(lane, "skipped");
        }
    }
}

/// Tasks.
impl Book {
    pub(super) fn open_task(&mut self, task: TaskId, site: Option<Site>) {
        let lane = Lane::of_task(task, 0);
        let span = self.events.open(lane, Kind::Task(site), Name::new(task.to_string()), self.now);
        let open =
            OpenTask { span, has_title: false, tracks: BTreeMap::new(), strays: BTreeMap::new(), skipped_at: None };
        self.tasks.entry(lane.owner).or_insert(open);
    }

    pub(super) fn close_task(&mut self, task: TaskId, outcome: Option<Outcome>) {
        if let Some(task) = self.tasks.remove(&Lane::of_task(task, 0).owner) {
            self.close(task, outcome);
        }
    }

    fn close(&mut self, task: OpenTask, outcome: Option<Outcome>) {
        let spans_of =
            |track: Track| track.steps.into_iter().map(|step| step.span).chain(track.wait.map(|wait| wait.0));
        let inside = task
            .tracks
            .into_values()
            .flat_map(spans_of)
            .chain(task.strays.into_values().flatten().map(|step| step.span));
        inside.chain([task.span]).for_each(|span| self.events.close(span, self.now, outcome));
    }
}

impl OpenTask {
    /// A task is called after the first step that is in no fork.
    fn entitle(&mut self, lane: Lane, step: &str) {
        if lane.strand == 0 && !std::mem::replace(&mut self.has_title, true) {
            self.span.name = Name::new(format!("{}: {step}", self.span.name));
        }
    }

    fn take_stray(&mut self, name: &str, is_it: impl FnOnce(&mut OpenStep) -> bool) -> Option<Span> {
        Some(self.strays.get_mut(name)?.pop_if(is_it)?.span)
    }

    fn take_from<T>(&mut self, strand: u32, take: impl FnOnce(&mut Track) -> Option<T>) -> Option<T> {
        let track = self.tracks.get_mut(&strand)?;
        let taken = take(track);
        if track.steps.is_empty() && track.wait.is_none() {
            self.tracks.remove(&strand);
        }
        taken
    }
}

/// Steps and waits.
impl Book {
    fn track(&self, lane: Lane) -> Option<&Track> {
        self.tasks.get(&lane.owner)?.tracks.get(&lane.strand)
    }

    pub(super) fn has_step(&self, lane: Lane) -> bool {
        self.track(lane).is_some_and(|track| !track.steps.is_empty())
    }

    pub(super) fn open_step(&mut self, lane: Lane, name: Name) {
        self.close_wait(lane);
        let Some(task) = self.tasks.get_mut(&lane.owner).filter(|_| !name.is_empty()) else { return };
        task.entitle(lane, &name);
        let stray = task.take_stray(&name, |stray| stray.may_begin_again);
        let steps = &mut task.tracks.entry(lane.strand).or_default().steps;
        if let Some(step) = steps.iter_mut().find(|step| step.may_begin_again && step.span.name == name) {
            return step.may_begin_again = false;
        }
        let span = stray.unwrap_or_else(|| self.events.open(lane, Kind::Step, name, self.now));
        steps.push(OpenStep { span: Span { lane, ..span }, may_begin_again: false });
    }

    /// For a step that the trace has not seen begin. With no `lane`, its strand has no entry.
    pub(super) fn open_running_step(&mut self, task: TaskId, lane: Option<Lane>, name: Name, may_begin_again: bool) {
        let stray = Lane::of_task(task, u32::MAX);
        let Some(task) = self.tasks.get_mut(&stray.owner) else { return };
        task.entitle(lane.unwrap_or(stray), &name);
        let span = self.events.open(lane.unwrap_or(stray), Kind::Step, name, self.now);
        let steps = match lane {
            Some(lane) => &mut task.tracks.entry(lane.strand).or_default().steps,
            None => task.strays.entry(span.name.clone()).or_default(),
        };
        steps.push(OpenStep { span, may_begin_again });
    }

    pub(super) fn close_step(&mut self, lane: Lane, name: &str, outcome: Option<Outcome>) {
        self.close_wait(lane);
        let Some(task) = self.tasks.get_mut(&lane.owner) else { return };
        let own = task.take_from(lane.strand, |track| track.steps.pop_if(|step| step.span.name == name));
        if let Some(span) = own.map(|step| step.span).or_else(|| task.take_stray(name, |_| true)) {
            self.events.close(span, self.now, outcome);
        }
    }

    pub(super) fn has_wait(&self, lane: Lane, identity: Identity) -> bool {
        self.track(lane).is_some_and(|track| track.wait.as_ref().is_some_and(|wait| wait.1 == identity))
    }

    /// Does nothing if that wait is open.
    pub(super) fn open_wait(&mut self, lane: Lane, identity: Identity, what: impl FnOnce() -> Option<WaitingFor>) {
        if !self.has_wait(lane, identity)
            && let Some((task, what)) = self.tasks.get_mut(&lane.owner).zip(what())
        {
            let span = self.events.open(lane, Kind::Wait, Name::new(what.to_string()), self.now);
            task.tracks.entry(lane.strand).or_default().wait = Some((span, identity, what));
        }
    }

    pub(super) fn close_wait(&mut self, lane: Lane) -> Option<WaitingFor> {
        let (span, _, what) = self.tasks.get_mut(&lane.owner)?.take_from(lane.strand, |track| track.wait.take())?;
        self.events.close(span, self.now, None);
        Some(what)
    }
}
