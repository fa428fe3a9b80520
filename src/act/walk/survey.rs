//! What a walk finds when it is asked for everything: the named steps, and the strands that run.

use super::Progress;
use crate::act::Began;
use crate::id::Name;
use crate::store::StrandId;

/// How far a named step has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum StepState {
    /// It has not been reached, or is a branch that was not taken.
    #[default]
    NotStarted,
    /// It has started and not ended.
    Running,
    /// It is done, has failed or was cancelled.
    Ended,
}

/// Which of its running children a fork needs, if none fails.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Ends {
    /// This is also all that is known of a user's combinator.
    #[default]
    WithAny,
    WithAll,
    With(usize),
}

pub(crate) struct SeenStep {
    pub(crate) name: Name,
    pub(crate) depth: usize,
    pub(crate) state: StepState,
    pub(crate) began: Began,
    pub(crate) progress: Option<Progress>,
    pub(crate) strand: StrandId,
}

#[derive(Default)]
pub(crate) struct SeenStrand {
    pub(crate) id: StrandId,
    pub(crate) parent: Option<usize>,
    pub(crate) branch: usize,
    /// The innermost running step that is on it or around it.
    pub(crate) step: Option<usize>,
    pub(crate) ends: Ends,
    pub(crate) has_children: bool,
    pub(crate) has_new_child: bool,
    pub(crate) is_looking: bool,
    /// What is on it is no leaf, or one that cannot end.
    pub(crate) is_passed_over: bool,
    pub(crate) waited: Option<u64>,
}

/// In both lists a parent comes before its children. Steps inside one that is not running are left out.
#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) steps: Vec<SeenStep>,
    pub(crate) strands: Vec<SeenStrand>,
    /// The step and the strand that are being walked.
    pub(super) step: Option<usize>,
    strand: Option<usize>,
    /// The state of a step that is not running.
    pub(super) off_strand: StepState,
}

impl Survey {
    pub(super) fn current(&mut self) -> &mut SeenStrand {
        &mut self.strands[self.strand.expect("a running act is on a strand")]
    }

    pub(super) fn enter_step(&mut self, name: &Name, began: Began, strand: Option<StrandId>) -> Option<usize> {
        let outer = self.step.map(|outer| &self.steps[outer]);
        if outer.is_some_and(|outer| outer.state != StepState::Running) {
            return None;
        }
        let depth = outer.map_or(0, |outer| outer.depth + 1);
        let state = if strand.is_some() { StepState::Running } else { self.off_strand };
        self.step = Some(self.steps.len());
        if strand.is_some() {
            self.current().step = self.step;
        }
        let strand = strand.unwrap_or_default();
        self.steps.push(SeenStep { name: name.clone(), depth, state, began, progress: None, strand });
        self.step
    }

    pub(super) fn measure(&mut self, step: usize, progress: Progress) {
        self.steps[step].progress = Some(progress);
    }

    pub(super) fn enter_strand(&mut self, id: StrandId, branch: usize) {
        let parent = self.strand.replace(self.strands.len());
        parent.inspect(|&parent| self.strands[parent].has_children = true);
        self.strands.push(SeenStrand { id, parent, branch, step: self.step, ..SeenStrand::default() });
    }

    pub(super) fn leave_strand(&mut self, is_passed_over: bool) {
        self.current().is_passed_over = is_passed_over;
        self.strand = self.current().parent;
    }
}
