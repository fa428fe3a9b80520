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
                *current = self.outline(count, child).checkpoints().get(self.sought.as_str()).copied().unwrap_or(0);
                stage.persist(self, &mut |place| child(*current, place))
            }
            _ => self.survey(count, &|index| index >= *current, child),
        }
    }

    /// Moves a fresh tree to the checkpoint `name`. Says whether it is sure to pass just one of that name.
    pub(crate) fn seek(&mut self, name: &str, tree: Inside<'_>) -> bool {
        self.sought = Name::new(name);
        let is_there = self.outline(1, &mut |_, place| tree(place)).checkpoints().contains_key(name);
        if is_there {
            let mode = std::mem::replace(&mut self.mode, Mode::Seek);
            // Nothing stops a seek.
            let _ = tree(self);
            self.mode = mode;
        }
        is_there
    }

    /// The checkpoint that a seek is moving the tree to.
    pub(crate) fn sought(&self) -> Option<&Name> {
        (self.mode == Mode::Seek).then_some(&self.sought)
    }

    /// Where a task that was lost outside all its sequences can start over in `tree`.
    pub(crate) fn last_checkpoint(&mut self, tree: Inside<'_>) -> Option<Name> {
        let outermost =
            self.saved.iter().position(|token| matches!(token, Token::Children(_))).filter(|_| !self.is_live)?;
        last_passed(&self.saved[outermost..], &self.outline(1, &mut |_, place| tree(place)), true).map(|(_, name)| name)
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
        let (start, outline, saved) = (self.read, self.outline(count, child), self.saved_outline()?);
        let pairs = Pairs { now: saved.pair(&outline), saved: Some(saved) };
        let mut was = 0_usize;
        self.number(&mut was)?;
        let open = self.read;
        if !matches!(self.next()?, Token::Open) || was >= saved.len() {
            return self.damaged("a sequence is past its end");
        }
        if let Some(Restart { child: index, from, .. }) = self.restart_at(open).cloned() {
            (*current, *stage) = (index, Stage::New);
            if let Resumption::Checkpoint(name) = from {
                self.seek(&name, &mut |place| stage.persist(place, &mut |place| child(index, place)));
            }
            return self.pass_over(open);
        }
        let (inner_restarts, path) = (self.restarts.len(), self.path.len());
        let result = match pairs.now[was] {
            None => self.lose_child(&pairs, was),
            Some(now) if let Some(name) = saved.crossing(was, &outline, now) => {
                self.at_child(was, &mut |place| place.lose(format!("`{name}` has moved past it")))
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
        let step = pairs.now[was].filter(|_| self.is_live).zip(saved.name_of(was));
        let resumption = step.map(|(child, name)| (child, Resumption::Step(name.clone()))).or_else(|| {
            last_passed(&self.saved[start..], &outline, !self.is_live)
                .map(|(child, name)| (child, Resumption::Checkpoint(name)))
        });
        let Some((child, from)) = resumption else { return Err(stopped) };
        let Some(problem) = self.problems.pop_if(|problem| matches!(problem.trouble, Trouble::Lost(_))) else {
            return Err(stopped);
        };
        self.restarts.truncate(inner_restarts);
        self.restarts.push(Restart { open, child, from, problem });
        self.path.truncate(path);
        self.pass_over(open)
    }

    /// Reads on to just after the `Close` for the `Open` at `open`.
    fn pass_over(&mut self, open: usize) -> Persisted {
        let Some(rest) = through_close(&self.saved[open..]) else {
            return self.damaged("a sequence has no end");
        };
        (self.read, self.tip.starts_over) = (open + rest.len(), true);
        Ok(())
    }

    /// Visits a running child. Says whether its tree is being replaced and nothing in it is to be
    /// cancelled, so that its parent is to count it as ended.
    pub(crate) fn is_handed_over(&mut self, child: Inside<'_>) -> Result<bool, super::Stopped> {
        let met = self.restarts_met;
        child(self)?;
        Ok(self.is_handing_over() && self.restarts_met == met)
    }
}

/// Up to and with the `Close` for the first `Open`.
fn through_close(tokens: &[Token]) -> Option<&[Token]> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i64::from(matches!(token, Token::Open)) - i64::from(matches!(token, Token::Close));
        depth == 0 && matches!(token, Token::Close)
    })?;
    Some(&tokens[..=close])
}

/// The last checkpoint that was passed, and the child of `now` that has it. `tokens` begin at the outline of a
/// sequence. Those in its current child count only if that is `resumable`: one that is cancelled has had its cleanups.
fn last_passed(tokens: &[Token], now: &Outline, resumable: bool) -> Option<(usize, Name)> {
    let [Token::Children(saved), Token::Number(was), Token::Open, ..] = tokens else { return None };
    let (old, new) = (saved.checkpoints(), now.checkpoints());
    let sequences = through_close(tokens)?.windows(3).rev().filter_map(|window| match window {
        [Token::Children(outline), Token::Number(current), Token::Open] => Some((outline, *current as usize)),
        _ => None,
    });
    // One in a loop or a fork must not be taken for another of its name that is still ahead.
    let mut passed = sequences.flat_map(|(outline, current)| outline.checkpoints_before(current)).filter(|name| {
        old.get(name.as_str()).is_some_and(|&child| (child as u64) < was.saturating_add(resumable.into()))
    });
    passed.find_map(|name| Some((*new.get(name.as_str())?, name.clone())))
}
