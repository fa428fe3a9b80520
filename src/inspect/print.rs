//! The live tree as text.

use std::fmt::{self, Display, Formatter};

use super::{LiveStep, LiveTask, LiveTree, LiveWait, StepState};
use crate::text::{OneLine, Rounded};
use crate::time::Speed;

/// A longer run of steps that are not running is cut to its first and last.
const LONGEST_IDLE_RUN: usize = 4;
/// Deeper steps are indented no further, so that the text grows no faster than the tree.
const DEEPEST_INDENT: usize = 40;

impl Display for LiveTree {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let count = self.tasks.len();
        write!(f, "{count} task{} at {}", if count == 1 { "" } else { "s" }, Rounded(self.now))?;
        for ring in &self.rings {
            f.write_str("\ndeadlock: ")?;
            ring.iter().try_for_each(|task| write!(f, "{task} waits for "))?;
            ring.iter().take(1).try_for_each(|first| first.fmt(f))?;
        }
        self.tasks.iter().try_for_each(|task| write!(f, "\n{task}"))
    }
}

impl Display for LiveTask {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.id, if self.has_started { "running" } else { "not started" })?;
        let notes =
            [(self.is_stuck, "can never finish"), (self.is_paused, "paused"), (self.is_skip_waiting, "a skip waits")];
        notes.iter().filter(|note| note.0).try_for_each(|note| write!(f, ", {}", note.1))?;
        if self.speed != Speed::NORMAL && !self.is_paused {
            write!(f, ", at speed {}", self.speed)?;
        }
        self.groups.iter().try_for_each(|group| write!(f, ", in `{}`", OneLine(&group.to_string())))?;
        self.spawned_at.iter().try_for_each(|site| write!(f, ", spawned at {site}"))?;
        self.waits.iter().try_for_each(|wait| line(f, 0, wait))?;

        let is_alike =
            |a: &LiveStep, b: &LiveStep| a.state != StepState::Running && (a.depth, a.state) == (b.depth, b.state);
        self.steps.chunk_by(is_alike).try_for_each(|run| match run {
            [first, between @ .., last] if run.len() > LONGEST_IDLE_RUN => {
                line(f, first.depth, first)?;
                line(f, first.depth, format_args!("({} more)", between.len()))?;
                line(f, last.depth, last)
            }
            _ => run.iter().try_for_each(|step| {
                line(f, step.depth, step)?;
                step.waits.iter().try_for_each(|wait| line(f, step.depth + 1, wait))
            }),
        })
    }
}

fn line(f: &mut Formatter<'_>, depth: usize, text: impl Display) -> fmt::Result {
    write!(f, "\n{:indent$}{text}", "", indent = 2 * (depth.min(DEEPEST_INDENT) + 1))
}

/// Its own line, without its waits.
impl Display for LiveStep {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let state = match self.state {
            StepState::NotStarted => "not started",
            StepState::Running => "running",
            StepState::Ended => "ended",
        };
        write!(f, "{}: {state}", OneLine(&self.name))?;
        self.running_for.iter().try_for_each(|&time| write!(f, " for {}", Rounded(time)))?;
        match self.progress.map(|progress| (progress * 100.0) as u32) {
            Some(percent @ 1..) if self.state == StepState::Running => write!(f, ", {percent}%"),
            _ => Ok(()),
        }
    }
}

impl Display for LiveWait {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use super::WaitingFor::{Alarm, Ticks, Time};
        self.what.fmt(f)?;
        if matches!(self.what, Alarm { .. } | Time { .. } | Ticks { .. }) {
            f.write_str(" more")?;
        }
        self.waited.iter().try_for_each(|&time| write!(f, " ({} so far)", Rounded(time)))
    }
}
