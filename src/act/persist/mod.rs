//! One visit to a tree that saves it, loads it, or finds out whether that could be done.
//!
//! Saving writes a flat list of tokens, and loading reads them in the same order. Both follow only the
//! acts that are running. The other kinds of visit pass through every act.

#![cfg_attr(not(feature = "serde"), allow(dead_code, unused_imports, reason = "only a save file needs the most of it"))]

mod loss;
mod outline;
mod sequence;
mod strands;
mod values;

use std::any::Any;
use std::fmt;
use std::rc::Rc;

pub(crate) use loss::{Loss, note_loss, note_possible_loss, watch_for_loss};
use outline::{Outline, Sketch};
pub(crate) use sequence::{Restart, Resumption};

use crate::id::{Name, TaskId};
use crate::runtime::records::{Arrivals, Codecs, Tip, Trouble, Value, WaitRecord, record};
use crate::runtime::{ClockId, LaneId, Ranks, Runtime};

/// What [`Act::persist`](super::Act::persist) gives. Pass an error on with `?`.
pub type Persisted = Result<(), Stopped>;

/// Says that a [`Persist`] is to go no further. That knows why.
#[derive(Debug)]
pub struct Stopped(());

pub(crate) type Child<'c> = &'c mut dyn FnMut(usize, &mut Persist<'_>) -> Persisted;
pub(crate) type Inside<'c> = &'c mut dyn FnMut(&mut Persist<'_>) -> Persisted;

record! {
    pub(crate) enum Token {
        Step(Name),
        Number(u64),
        Text(Name),
        Value(Value),
        Children(Outline),
        Wait(Box<WaitRecord>),
        /// Around the current child of a `seq`, which a restart passes over.
        Open,
        Close,
        /// Stands for a child that could not be saved, and says why. Only `replace` writes it.
        Unsaved(String),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Finds a task's key.
    Identify,
    /// Sums up a child's shape and names.
    Outline,
    /// Lists what could ever refuse a save.
    Check,
    /// Finds what a copy would lose.
    Audit,
    /// Moves a fresh tree to a checkpoint.
    Seek,
    Save,
    Load,
}

/// How a task is to be treated in a save.
pub(crate) enum Identity {
    Transient,
    /// Its key, its arguments, and the checkpoint that it was made to begin at.
    Keyed(Name, Rc<dyn Any>, Option<Name>),
}

#[derive(Clone)]
enum Segment {
    Named(Name),
    Child(usize),
}

impl Segment {
    fn name(&self) -> Option<&Name> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }
}

/// Trouble, and where in a tree it is.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) path: Vec<Name>,
    /// The names, and then the way on from the last of them.
    pub(crate) step: String,
    pub(crate) trouble: Trouble,
}

impl From<Trouble> for Problem {
    fn from(trouble: Trouble) -> Self {
        Self { path: Vec::new(), step: String::new(), trouble }
    }
}

/// What a tree has opened and will not close: its successor opens that again, or it cannot be cancelled.
#[derive(Default)]
pub(crate) struct Handover {
    pub(crate) lanes: Vec<LaneId>,
    pub(crate) clocks: Vec<ClockId>,
}

impl Handover {
    /// The tree's waits must have ended.
    pub(crate) fn close(self, rt: &mut Runtime) {
        self.lanes.into_iter().for_each(|lane| rt.close_lane(lane));
        self.clocks.into_iter().for_each(|clock| rt.close_clock(clock));
    }
}

/// A visit that saves or loads where a tree stands. See [`Act::persist`](super::Act::persist).
pub struct Persist<'a> {
    pub(crate) mode: Mode,
    pub(crate) rt: &'a mut Runtime,
    codecs: &'a Codecs,
    task: TaskId,
    pub(crate) written: Vec<Token>,
    saved: &'a [Token],
    /// How many of those have been read.
    read: usize,
    pub(crate) tip: Tip,
    path: Vec<Segment>,
    /// How many boxes are around the act.
    pub(crate) depth: u16,
    sketch: Sketch,
    /// The checkpoint that is sought.
    sought: Name,
    /// A named step counts as a checkpoint.
    pub(crate) seeks_steps: bool,
    /// The next closure takes `Fn`, so it hides no state.
    pub(crate) is_vouched_for: bool,
    is_wrapped: bool,
    pub(crate) identity: Option<Identity>,
    pub(crate) problems: Vec<Problem>,
    pub(crate) ranks: Ranks,
    pub(crate) resources: Vec<Name>,
    pub(crate) arrivals: Arrivals,
    /// Where sequences do not go on from the saved place, by the index of their `Open`.
    pub(crate) restarts: Vec<Restart>,
    restarts_met: usize,
    /// A live tree is being replaced, so a named step can be cancelled and begun again.
    pub(crate) is_live: bool,
    /// Set for the last visit to a tree that is being replaced, outside the parts that are to be cancelled.
    pub(crate) handover: Option<Handover>,
}

impl fmt::Debug for Persist<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Persist").field("mode", &self.mode).finish_non_exhaustive()
    }
}

impl<'a> Persist<'a> {
    pub(crate) fn new(mode: Mode, rt: &'a mut Runtime, codecs: &'a Codecs) -> Self {
        Self {
            mode,
            rt,
            codecs,
            task: TaskId(0),
            written: Vec::new(),
            saved: &[],
            read: 0,
            tip: Tip::default(),
            path: Vec::new(),
            depth: 0,
            sketch: Sketch::default(),
            sought: Name::default(),
            seeks_steps: false,
            is_vouched_for: false,
            is_wrapped: false,
            identity: None,
            problems: Vec::new(),
            ranks: Ranks::default(),
            resources: Vec::new(),
            arrivals: Arrivals::default(),
            restarts: Vec::new(),
            restarts_met: 0,
            is_live: false,
            handover: None,
        }
    }

    /// Turns to the root of a task, whose tokens are `saved` if it is to be loaded.
    pub(crate) fn begin(&mut self, mode: Mode, task: TaskId, saved: &'a [Token]) {
        (self.mode, self.task, self.saved, self.read, self.restarts_met) = (mode, task, saved, 0, 0);
        (self.is_wrapped, self.is_vouched_for, self.identity) = (false, false, None);
        self.path.clear();
    }

    /// Whether the act is being loaded, and so is to take its state from the calls that it makes.
    pub fn is_loading(&self) -> bool {
        self.mode == Mode::Load
    }

    /// Whether [`replace`](crate::Scheduler#method.replace) is handing the act's state to its successor in another
    /// tree. The act may yet be cancelled, to reach a child that starts again, and must then clean up nothing of its own.
    pub fn is_handing_over(&self) -> bool {
        self.handover.is_some()
    }

    /// Whether state is being saved or loaded, so that only running acts are visited.
    pub(crate) fn transfers(&self) -> bool {
        matches!(self.mode, Mode::Save | Mode::Load)
    }

    /// Says what kind of act this is. Call it first, and always with the same word: a save goes on
    /// only in an act of the kind that it was made in.
    pub fn step(&mut self, kind: &str) -> Persisted {
        self.sketch.is_certain = false;
        if self.mode == Mode::Identify { Err(Stopped(())) } else { self.wrapper(kind) }
    }

    /// As [`step`](Self::step), for an act that always runs its one child, once. A checkpoint inside it
    /// still counts after its end.
    pub fn wrapper(&mut self, kind: &str) -> Persisted {
        self.is_wrapped = true;
        match self.mode {
            Mode::Outline => self.sketch.add(kind.as_bytes()),
            Mode::Save => self.written.push(Token::Step(Name::new(kind))),
            Mode::Load => match self.next()? {
                Token::Step(saved) if saved == kind => {}
                Token::Step(saved) => return self.lose(format!("a `{saved}` has become a `{kind}`")),
                _ => return self.changed(),
            },
            Mode::Identify | Mode::Check | Mode::Audit | Mode::Seek => {}
        }
        Ok(())
    }

    /// Says something that the act must have in common with the one that was saved.
    pub(crate) fn label(&mut self, label: &str) -> Persisted {
        if self.mode == Mode::Outline {
            self.sketch.add(label.as_bytes());
        }
        let mut saved = Name::new(label);
        self.text(&mut saved)?;
        if saved == label { Ok(()) } else { self.lose(format!("`{saved}` has become `{label}`")) }
    }

    /// Visits a child that has a name, by which a save finds it again.
    pub fn named(&mut self, name: &str, mut child: impl FnMut(&mut Persist<'_>) -> Persisted) -> Persisted {
        self.visit_named(name, &mut child)
    }

    fn visit_named(&mut self, name: &str, child: Inside<'_>) -> Persisted {
        self.wrapper("named")?;
        self.label(name)?;
        if self.seeks_steps && self.sought == name {
            if self.mode == Mode::Outline {
                self.sketch.add_checkpoint(name);
            }
            return Ok(());
        }
        if self.mode != Mode::Outline {
            return self.within(Segment::Named(Name::new(name)), child);
        }
        // An edit inside a named step does not change the shape of what is around it.
        self.sketch.add_name(name);
        let was_muted = std::mem::replace(&mut self.sketch.is_muted, true);
        let result = child(self);
        self.sketch.is_muted = was_muted;
        result
    }

    /// Adds a name to the path for the rest of this strand.
    pub(crate) fn enter_name(&mut self, name: &Name) {
        self.path.push(Segment::Named(name.clone()));
    }

    /// On a strand, the path stays at its deepest until the wait has been dealt with.
    fn within(&mut self, segment: Segment, inside: Inside<'_>) -> Persisted {
        let outer = self.path.len();
        self.path.push(segment);
        let result = inside(self);
        if !self.transfers() && self.mode != Mode::Identify {
            self.path.truncate(outer);
        }
        result
    }

    pub(crate) fn at_child(&mut self, index: usize, inside: Inside<'_>) -> Persisted {
        self.within(Segment::Child(index), inside)
    }

    /// After an attempt to identify a task.
    pub(crate) fn outermost_name(&self) -> Option<&Name> {
        self.path.iter().find_map(Segment::name)
    }

    pub(crate) fn identify(&mut self, identity: impl FnOnce() -> Identity) -> Persisted {
        if self.mode != Mode::Identify {
            return Ok(());
        }
        self.identity = Some(identity()).filter(|identity| !self.is_wrapped || matches!(identity, Identity::Transient));
        Err(Stopped(()))
    }

    /// Says that the act cannot be saved while it runs. `why` should give the fix too.
    pub fn refuse(&mut self, why: impl fmt::Display) -> Persisted {
        match self.mode {
            Mode::Check | Mode::Save => self.report(Trouble::Refused(why.to_string())),
            Mode::Load => self.lose(format!("it can no longer be resumed: {why}")),
            Mode::Identify | Mode::Outline | Mode::Audit | Mode::Seek => Ok(()),
        }
    }

    /// Refuses for a closure that may change what it has captured. `twin` is its savable form.
    pub(crate) fn closure<F>(&mut self, twin: &str) -> Persisted {
        if std::mem::take(&mut self.is_vouched_for) || size_of::<F>() == 0 {
            return Ok(());
        }
        self.refuse(format_args!("its closure has captured something that may be state; use {twin}"))
    }

    /// In an audit, stops if a copy of `act` would lose something.
    #[inline]
    pub(crate) fn audit<A: Clone>(&mut self, act: &A) -> Persisted {
        self.audit_copy(&mut || drop(act.clone()))
    }

    fn audit_copy(&mut self, copy: &mut dyn FnMut()) -> Persisted {
        let loss = (self.mode == Mode::Audit).then(|| watch_for_loss(copy));
        loss.flatten().map_or(Ok(()), |(Loss::Certain(loss) | Loss::Possible(loss))| self.report(loss))
    }

    pub(crate) fn lose(&mut self, why: impl Into<String>) -> Persisted {
        self.report(Trouble::Lost(why.into()))
    }

    /// Stops at something that no program could have saved.
    pub(crate) fn damaged(&mut self, why: &'static str) -> Persisted {
        self.report(Trouble::Damaged(why))
    }

    fn changed<T>(&mut self) -> Result<T, Stopped> {
        Err(self.stop(Trouble::Lost("it keeps other state than it did".into())))
    }

    /// Only a check goes on after trouble.
    pub(crate) fn report(&mut self, trouble: Trouble) -> Persisted {
        let stopped = self.stop(trouble);
        if self.mode == Mode::Check { Ok(()) } else { Err(stopped) }
    }

    fn stop(&mut self, trouble: Trouble) -> Stopped {
        let path: Vec<_> = self.path.iter().filter_map(Segment::name).cloned().collect();
        let unnamed = self.path.rsplit(|segment| segment.name().is_some()).next().unwrap_or_default();
        let onward = unnamed.iter().filter_map(|segment| match segment {
            Segment::Child(index) => Some(format!("step {}", index + 1)),
            Segment::Named(_) => None,
        });
        let step = path.iter().map(Name::to_string).chain(onward).collect::<Vec<_>>().join(" > ");
        self.problems.push(Problem { path, step, trouble });
        Stopped(())
    }

    /// What a visit has met, even if an act did not pass that on.
    pub(crate) fn conclude(&mut self, _: Persisted) -> Result<(), Problem> {
        self.problems.drain(..).next().map_or(Ok(()), Err)
    }

    fn next(&mut self) -> Result<&'a Token, Stopped> {
        match self.saved.get(self.read) {
            Some(Token::Unsaved(why)) => Err(self.stop(Trouble::Lost(why.clone()))),
            None | Some(Token::Close) => self.changed(),
            Some(token) => {
                self.read += 1;
                Ok(token)
            }
        }
    }
}
