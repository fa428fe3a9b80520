//! Finding the place in a `seq` again, or a place in it to start over from.
//!
//! A load that meets an edit has changed its tree by then. So it notes where to start over and goes
//! on only to find more, and the tree is then built and loaded again, with those restarts.

use super::outline::{Outline, Pairs};
use super::{Child, Inside, Mode, Persist, Persisted, Problem, Token};
use crate::act::Stage;
use crate::id::Name;
use crate::runtime::records::Trouble;

/// Where a tree goes on when its place is lost.
#[derive(Clone, Debug)]
pub(crate) enum Resumption {
    Checkpoint(Name),
    /// The start of the named step that was running.
    Step(Name),
}

#[derive(Clone, Debug)]
pub(crate) struct Restart {
    /// The index of the sequence's `Open`.
    open: usize,
    child: usize,
    pub(crate) from: Resumption,
    pub(crate) problem: Problem,
}

impl Persist<'_> {
    pub(crate) fn sequence(
        &mut self,
        count: usize,
        current: &mut usize,
        stage: &mut Stage,
        child: Child<'_>,
    ) -> Persisted {
        if self.mode == Mode::Identify {
            return self.step("seq");
        }
        self.wrapper("seq")?;
        match self.mode {
            Mode::Save => self.save_sequence(count, current, stage, child),
            Mode::Load => self.load_sequence(count, current, stage, child),
            Mode::Seek => {
                *current = self.outline(count, child).checkpoint(&self.sought).unwrap_or(0);
                stage.persist(self, &mut |place| child(*current, place))
            }
            _ => self.survey(count, &|index| index >= *current, child),
        }
    }

    /// Moves a fresh tree to the checkpoint `name`. Says whether it is sure to pass just one of that name.
    pub(crate) fn seek(&mut self, name: &str, tree: Inside<'_>) -> bool {
        let is_there = self.outline(1, &mut |_, place| tree(place)).checkpoint(name).is_some();
        if is_there {
            let mode = std::mem::replace(&mut self.mode, Mode::Seek);
            self.sought = Name::new(name);
            // Nothing stops a seek.
            let _ = tree(self);
            self.mode = mode;
        }
        is_there
    }

    fn restart_at(&self, open: usize) -> Option<&Restart> {
        self.restarts.binary_search_by_key(&open, |restart| restart.open).ok().map(|index| &self.restarts[index])
    }

    fn save_sequence(&mut self, count: usize, current: &mut usize, stage: &mut Stage, child: Child<'_>) -> Persisted {
        self.pair_children(count, child)?;
        self.number(current)?;
        let open = self.written.len();
        self.written.push(Token::Open);
        let is_restarted = self.restart_at(open).is_some();
        self.restarts_met += usize::from(is_restarted);
        let handover = self.handover.take_if(|_| is_restarted);
        let result = self.at_child(*current, &mut |place| stage.persist(place, &mut |place| child(*current, place)));
        self.handover = self.handover.take().or(handover);
        match self.problems.pop_if(|_| self.is_live) {
            Some(Problem { trouble: Trouble::Refused(why), .. }) => {
                self.written.truncate(open + 1);
                self.written.push(Token::Unsaved(why));
                self.tip.starts_over = true;
            }
            other => {
                self.problems.extend(other);
                result?;
            }
        }
        self.written.push(Token::Close);
        Ok(())
    }

    fn load_sequence(&mut self, count: usize, current: &mut usize, stage: &mut Stage, child: Child<'_>) -> Persisted {
        let (outline, saved) = (self.outline(count, child), self.saved_outline()?);
        let pairs = Pairs { now: saved.pair(&outline), saved: Some(saved) };
        let mut was = 0_usize;
        self.number(&mut was)?;
        let open = self.read;
        if !matches!(self.next()?, Token::Open) || was >= saved.len() {
            return self.report(Trouble::Damaged("a sequence is past its end"));
        }
        if let Some(Restart { child: index, from, .. }) = self.restart_at(open).cloned() {
            (*current, *stage) = (index, Stage::New);
            if let Resumption::Checkpoint(name) = from {
                self.seek(&name, &mut |place| stage.persist(place, &mut |place| child(index, place)));
            }
            return self.pass_over(open);
        }
        let (inner_restarts, path) = (self.restarts.len(), self.path.len());
        let has_crossed =
            |now| pairs.now.iter().enumerate().any(|(old, new)| new.is_some_and(|new| (old < was) != (new < now)));
        let result = match pairs.now[was] {
            None => self.lose_child(&pairs, was),
            Some(now) if has_crossed(now) => {
                self.at_child(was, &mut |place| place.lose("a named step has moved past it"))
            }
            Some(now) => {
                *current = now;
                self.at_child(was, &mut |place| stage.persist(place, &mut |place| child(now, place))).and_then(|()| {
                    if matches!(self.saved.get(self.read), Some(Token::Close)) { Ok(()) } else { self.changed() }
                })
            }
        };
        let Err(stopped) = result else {
            self.read += 1;
            return Ok(());
        };
        let Some((child, from)) = self.resumption(&pairs, saved, &outline, was) else { return Err(stopped) };
        let Some(problem) = self.problems.pop_if(|problem| matches!(problem.trouble, Trouble::Lost(_))) else {
            return Err(stopped);
        };
        self.restarts.truncate(inner_restarts);
        self.restarts.push(Restart { open, child, from, problem });
        self.path.truncate(path);
        self.pass_over(open)
    }

    /// The child to start over from, in a sequence that was at `was`.
    fn resumption(&self, pairs: &Pairs<'_>, saved: &Outline, now: &Outline, was: usize) -> Option<(usize, Resumption)> {
        let step = pairs.now[was].filter(|_| self.is_live).zip(saved.name_of(was));
        step.map(|(child, name)| (child, Resumption::Step(name.clone()))).or_else(|| {
            let mut passed = saved.checkpoints_before(was);
            passed.find_map(|name| Some((now.checkpoint(name)?, Resumption::Checkpoint(name.clone()))))
        })
    }

    /// Reads on to just after the `Close` for the `Open` at `open`.
    fn pass_over(&mut self, open: usize) -> Persisted {
        let mut depth = 0;
        let length = self.saved[open..].iter().position(|token| {
            depth += i64::from(matches!(token, Token::Open)) - i64::from(matches!(token, Token::Close));
            depth == 0
        });
        let Some(length) = length else { return self.report(Trouble::Damaged("a sequence has no end")) };
        (self.read, self.tip.starts_over) = (open + length + 1, true);
        Ok(())
    }

    /// Visits a running child. Says whether its tree is being replaced and nothing in it is to be
    /// cancelled, so that its parent is to count it as ended.
    pub(crate) fn is_handed_over(&mut self, child: Inside<'_>) -> Result<bool, super::Stopped> {
        let met = self.restarts_met;
        child(self)?;
        Ok(self.handover.is_some() && self.restarts_met == met)
    }
}
