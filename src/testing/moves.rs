//! A run that follows a schedule: which moves it has, and what they do.

use std::time::Duration;

use super::failure::judge;
use super::schedule::{Move, Schedule, Verb};
use super::{Ending, Failure, Rehearsal, Take, Verdict};
use crate::error::{Error, Fault};
use crate::id::{Name, TaskId};
use crate::inspect::WaitingFor;
use crate::store::Map;

/// A pause until a change lasts at least this long if none comes, and otherwise until the timers have fired.
const PAUSE_FOR_CHANGE: Duration = Duration::from_secs(5);

/// What time alone would do.
#[derive(Default)]
struct Outlook {
    needs_frames: bool,
    /// The soonest and the latest.
    deadlines: Option<(Duration, Duration)>,
    outside_waits: Vec<(TaskId, WaitingFor)>,
}

pub(super) struct Trial<'r, W: 'static> {
    take: Take<'r, W>,
    pub(super) schedule: Schedule,
    /// The next tick is the first, or the one that sees the latest move. Other moves can join it.
    is_tick_owed: bool,
    pub(super) most_pauses: usize,
}

impl<'r, W> Trial<'r, W> {
    pub(super) fn new(rehearsal: &'r Rehearsal<'r, W>) -> Self {
        let take = Take { is_hurried: true, ..Take::new(rehearsal) };
        Self { take, schedule: Schedule::default(), is_tick_owed: true, most_pauses: rehearsal.bounds.pauses }
    }

    /// The resources that the kit has in hand: the supplier's, and then the loads, each with its number.
    fn resources(&self) -> Vec<(Option<u64>, Name)> {
        let supplied = self.take.stage.supplier.0.borrow();
        let loads = self.take.stage.scheduler.rt.loaders.queued().into_iter();
        supplied
            .iter()
            .map(|(name, _)| (None, name.clone()))
            .chain(loads.map(|(load, name)| (Some(load), name)))
            .collect()
    }

    fn unsent(&self) -> Vec<(usize, Name)> {
        let cues = self.take.stage.cues.iter().enumerate();
        cues.filter(|(_, cue)| cue.times_sent == 0).map(|(index, cue)| (index, cue.name.clone())).collect()
    }

    fn outlook(&self) -> Outlook {
        let (mut outlook, tree) = (Outlook::default(), self.take.tree());
        for task in tree.tasks.iter().filter(|task| !task.is_paused) {
            for wait in task.all_waits() {
                use WaitingFor::*;
                if let Some(left) = wait.due_in {
                    let (soonest, latest) = outlook.deadlines.unwrap_or((left, left));
                    outlook.deadlines = Some((soonest.min(left), latest.max(left)));
                }
                match wait.what {
                    Tick | Ticks { .. } | Alarm { .. } | Bucket(_) | Call => outlook.needs_frames = true,
                    Time { .. } | Timeout { .. } | Condition | Nothing => {}
                    ref outside => outlook.outside_waits.push((task.id, outside.clone())),
                }
            }
        }
        // Nothing tells when the rest of the game acts, or a timed pause ends.
        outlook.needs_frames |= self.take.rehearsal.player.is_some() || tree.tasks.iter().any(|task| task.is_paused);
        outlook
    }

    pub(super) fn pay_tick(&mut self) -> Result<(), Failure> {
        if std::mem::take(&mut self.is_tick_owed) { self.take.tick(Duration::ZERO) } else { Ok(()) }
    }

    /// The moves that can come next, within the bounds: joined ones while a tick is owed, and otherwise the rest.
    pub(super) fn options(&self) -> Vec<Move> {
        let (bounds, made, is_joined) = (&self.take.rehearsal.bounds, &self.schedule.0, self.is_tick_owed);
        let mut options = Vec::new();
        if self.take.is_over() {
            return options;
        }
        let (resources, mut seen) = (self.resources(), Map::default());
        let settlings =
            resources.iter().flat_map(|(_, name)| [(Verb::Arrive, name.clone()), (Verb::Fail, name.clone())]);
        for (verb, name) in settlings.chain(self.unsent().into_iter().map(|(_, name)| (Verb::Send, name))) {
            let count: &mut usize = seen.entry((verb as u8, name.clone())).or_default();
            let namesakes = std::mem::replace(count, *count + 1);
            let failures = || made.iter().filter(|made| made.verb == Verb::Fail && made.name == name).count();
            if verb != Verb::Fail || failures() < bounds.failures {
                options.push(Move { verb, name, namesakes, is_joined });
            }
        }
        if !is_joined && self.may_pause() {
            options.extend(self.pauses().map(|verb| Move { verb, name: Name::default(), namesakes: 0, is_joined }));
        }
        options
    }

    fn may_pause(&self) -> bool {
        self.schedule.0.iter().filter(|made| made.verb.is_pause()).count() < self.most_pauses
    }

    /// The pauses in which something would happen.
    fn pauses(&self) -> impl Iterator<Item = Verb> {
        let Outlook { needs_frames, deadlines, .. } = self.outlook();
        let offers = [
            (Verb::Frame, needs_frames),
            (Verb::Timer, deadlines.is_some()),
            (Verb::Change, needs_frames || deadlines.is_some()),
        ];
        offers.into_iter().filter_map(|(verb, is_offered)| is_offered.then_some(verb))
    }

    /// Whether only the bound keeps a pause from coming next.
    pub(super) fn is_denied_a_pause(&self) -> bool {
        !self.take.is_over() && !self.may_pause() && self.pauses().next().is_some()
    }

    /// Plays until there is a choice to make, which no move needs to say.
    pub(super) fn reach_choice(&mut self) -> Result<(), Failure> {
        self.pay_tick()?;
        while !self.take.is_over() && self.resources().is_empty() && self.unsent().is_empty() {
            self.take.step()?;
        }
        Ok(())
    }

    /// Says `false` if the run has no such move.
    pub(super) fn make(&mut self, next: &Move) -> Result<bool, Failure> {
        if !next.is_joined {
            self.reach_choice()?;
        }
        if self.take.is_over() {
            return Ok(false);
        }
        match next.verb {
            Verb::Arrive | Verb::Fail => {
                let mut named = self.resources().into_iter().enumerate().filter(|(_, (_, name))| *name == next.name);
                let Some((place, (load, _))) = named.nth(next.namesakes) else { return Ok(false) };
                let failure = (next.verb == Verb::Fail).then(|| Error::new("the test made it fail"));
                match load {
                    Some(load) => self.take.stage.scheduler.rt.loaders.run_queued(load, failure),
                    None => {
                        let (_, settle) = self.take.stage.supplier.0.borrow_mut().remove(place);
                        settle(failure);
                    }
                }
            }
            Verb::Send => {
                let mut named = self.unsent().into_iter().filter(|(_, name)| *name == next.name);
                let Some((cue, _)) = named.nth(next.namesakes) else { return Ok(false) };
                self.take.send(cue);
            }
            Verb::Frame | Verb::Timer | Verb::Change => self.pause(next.verb)?,
        }
        self.is_tick_owed = !next.verb.is_pause();
        self.schedule.0.push(next.clone());
        Ok(true)
    }

    fn pause(&mut self, verb: Verb) -> Result<(), Failure> {
        let before = self.outlook();
        let (soonest, latest) = before.deadlines.unwrap_or_default();
        let length = match verb {
            Verb::Timer => soonest,
            Verb::Change => latest.max(PAUSE_FOR_CHANGE),
            _ => Duration::ZERO,
        };
        let start = self.take.now();
        let end = start.saturating_add(length.min(self.take.rehearsal.time_limit));
        loop {
            self.take.tick(end.saturating_sub(self.take.now()))?;
            let has_changed = || {
                let now = self.outlook();
                now.outside_waits != before.outside_waits || !(now.needs_frames || now.deadlines.is_some())
            };
            if self.take.is_over() || self.take.now() >= end || (verb == Verb::Change && has_changed()) {
                // The script is not to blame for the time that it was kept waiting.
                self.take.course.give_up_at = self.take.course.give_up_at.saturating_add(self.take.now() - start);
                return Ok(());
            }
        }
    }

    /// Plays the rest as a plain run would, and judges the end.
    pub(super) fn finish<V: Verdict>(mut self, check: impl Fn(&Ending<'_, W>) -> V) -> Result<W, Failure> {
        self.pay_tick()?;
        while !self.take.is_over() {
            self.take.step()?;
        }
        let moves = &self.schedule.0;
        let failed: Vec<_> =
            moves.iter().filter(|made| made.verb == Verb::Fail).map(|made| made.name.clone()).collect();
        let is_excused = |error: &Error| {
            !failed.is_empty() || matches!(error.downcast_ref(), Some(Fault::TimedOut(_)) if !moves.is_empty())
        };
        if let Some(error) = self.take.errors.iter().find(|error| !is_excused(error)) {
            return Err(Failure::new(format!("a task failed, though no resource did: {error}")));
        }
        let sent = self.take.stage.cues.iter().filter(|cue| cue.times_sent > 0).map(|cue| cue.name.clone()).collect();
        judge(|| check(&Ending { world: &self.take.world, errors: &self.take.errors, failed, sent }))?;
        Ok(self.take.world)
    }
}
