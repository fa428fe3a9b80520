//! One run of a script, and what the outside does when no schedule says.

use std::time::Duration;

use super::failure::caught;
use super::{Failure, Rehearsal, Stage};
use crate::error::{Error, TickError};
use crate::id::TaskId;
use crate::inspect::{LiveTask, LiveTree, WaitingFor};
use crate::scheduler::Scheduler;
use crate::text::Rounded;

/// How long the script stands still while other tasks move, before it is sent what it waits for.
const PROMPT_AFTER: Duration = Duration::from_secs(10);
/// How often the time limit starts afresh because another thread has answered at last.
const EXTENSIONS: u32 = 16;

pub(super) struct Take<'r, W: 'static> {
    pub(super) rehearsal: &'r Rehearsal<'r, W>,
    pub(super) stage: Stage<W>,
    pub(super) world: W,
    pub(super) script: TaskId,
    pub(super) frame: Duration,
    /// An instant at which a tick is cut short.
    pub(super) cut: Option<Duration>,
    /// Frames in which nothing would happen are played as one tick.
    pub(super) is_hurried: bool,
    /// The failures that nothing handled.
    pub(super) errors: Vec<Error>,
    pub(super) course: Course,
}

/// What a run remembers of its own past.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub(super) ticks: u64,
    pub(super) give_up_at: Duration,
    extensions: u32,
    /// When the script was last seen to be able to move.
    moved_at: Duration,
    /// No task could move before the last tick, in which conditions have had one more look.
    was_quiet: bool,
}

impl<'r, W> Take<'r, W> {
    pub(super) fn new(rehearsal: &'r Rehearsal<'r, W>) -> Self {
        let mut stage = Stage::new();
        let (world, script) = (rehearsal.set_up)(&mut stage);
        stage.hold_loads();
        let now = stage.scheduler.now();
        let give_up_at = now.saturating_add(rehearsal.time_limit);
        let course = Course { ticks: 0, give_up_at, extensions: 0, moved_at: now, was_quiet: false };
        let (frame, errors) = (rehearsal.frame, Vec::new());
        Self { rehearsal, stage, world, script, frame, cut: None, is_hurried: false, errors, course }
    }

    pub(super) fn now(&self) -> Duration {
        self.stage.scheduler.now()
    }

    pub(super) fn is_over(&self) -> bool {
        !self.stage.scheduler.is_alive(self.script)
    }

    pub(super) fn tree(&self) -> LiveTree {
        self.stage.scheduler.inspect()
    }

    /// Runs acts, and keeps their failures.
    pub(super) fn attempt<T>(
        &mut self,
        code: impl FnOnce(&mut Scheduler<W>, &mut W) -> Result<T, TickError>,
    ) -> Result<Option<T>, Failure> {
        let result = caught(|| code(&mut self.stage.scheduler, &mut self.world));
        let result = result.map_err(|panic| Failure::new(format!("an act panicked: {panic}")))?;
        Ok(result.map_err(|failed| self.errors.extend(failed.0)).ok())
    }

    /// Has the other tasks hear what a skip or a cleanup has posted.
    pub(super) fn flush(&mut self) -> Result<(), Failure> {
        self.attempt(|scheduler, world| scheduler.tick(world, Duration::ZERO)).map(drop)
    }

    /// Plays one frame, or in a hurry as many as fit in `most` with nothing to do.
    pub(super) fn tick(&mut self, most: Duration) -> Result<(), Failure> {
        let (player, mut dt) = (self.rehearsal.player.as_ref(), self.frame);
        if self.is_hurried && player.is_none() {
            let idle = self.stage.scheduler.idle_time(dt).unwrap_or_default().min(most);
            dt *= u32::try_from(idle.as_nanos() / dt.as_nanos()).unwrap_or(u32::MAX).max(1);
        }
        let to_cut = self.cut.and_then(|cut| cut.checked_sub(self.now())).filter(|left| !left.is_zero());
        self.course.ticks += 1;
        let tick = |scheduler: &mut Scheduler<W>, world: &mut W| {
            player.inspect(|player| player(world, scheduler));
            scheduler.tick(world, to_cut.map_or(dt, |left| left.min(dt)))
        };
        self.attempt(tick).map(drop)
    }

    /// Supplies what the script needs, and plays a frame.
    pub(super) fn step(&mut self) -> Result<(), Failure> {
        if self.course.ticks > 0 {
            let has_supplied = self.settle_all() || self.prompt();
            let is_idle = self.rehearsal.player.is_none() && self.stage.scheduler.idle_time(self.frame).is_none();
            let is_late = self.now() >= self.course.give_up_at;
            if is_late || (is_idle && !has_supplied && !self.may_prompt()) {
                self.wait_or_give_up(is_late, has_supplied)?;
            }
        }
        let time_left = self.course.give_up_at.saturating_sub(self.now());
        let may_leap_past_cue = self.is_hurried && !self.stage.cues.is_empty();
        self.tick(if may_leap_past_cue { time_left.min(self.time_to_prompt()) } else { time_left })
    }

    fn settle_all(&mut self) -> bool {
        let (loaders, resources) = (&self.stage.scheduler.rt.loaders, self.stage.supplier.0.take());
        let loads = loaders.queued();
        let any = !resources.is_empty() || !loads.is_empty();
        resources.into_iter().for_each(|(_, settle)| settle(None));
        loads.into_iter().for_each(|(number, _)| loaders.run_queued(number, None));
        any
    }

    /// Of the cues that an act waits for, the one that has been sent least. Messages go before inputs.
    fn wanted_cue(&self) -> Option<usize> {
        let tree = self.tree();
        let waits = || tree.tasks.iter().filter(|task| !task.is_paused).flat_map(|task| task.all_waits());
        let is_wanted = |&index: &usize| {
            let cue = &self.stage.cues[index];
            let is_for_it =
                |what: &_| matches!(what, WaitingFor::Message { types, .. } if types.contains(&cue.type_name));
            (cue.is_input || cue.times_sent == 0) && waits().any(|wait| is_for_it(&wait.what))
        };
        (0..self.stage.cues.len()).filter(is_wanted).min_by_key(|&index| {
            let cue = &self.stage.cues[index];
            (cue.is_input, cue.times_sent)
        })
    }

    /// How long the script may still stand while others move. A cue must be in time for a timeout.
    fn time_to_prompt(&self) -> Duration {
        let stood = self.now() - self.course.moved_at;
        if self.stage.scheduler.can_move(Some(self.script)) || !self.may_prompt() {
            return PROMPT_AFTER;
        }
        let tree = self.tree();
        let deadlines = tree.task(self.script).into_iter().flat_map(LiveTask::all_waits).filter_map(|wait| wait.due_in);
        deadlines.map(|left| left.saturating_sub(self.frame)).fold(PROMPT_AFTER.saturating_sub(stood), Duration::min)
    }

    fn may_prompt(&self) -> bool {
        !self.stage.cues.is_empty() && self.wanted_cue().is_some()
    }

    /// Sends a cue if the script can go no further without.
    fn prompt(&mut self) -> bool {
        let (scheduler, now) = (&self.stage.scheduler, self.now());
        if self.stage.cues.is_empty() || scheduler.can_move(Some(self.script)) {
            (self.course.moved_at, self.course.was_quiet) = (now, false);
            return false;
        }
        let is_quiet = !scheduler.rt.has_work_now() && !scheduler.can_move(None);
        let stays_quiet = std::mem::replace(&mut self.course.was_quiet, is_quiet) && is_quiet;
        let is_time = stays_quiet || self.time_to_prompt().is_zero();
        let Some(cue) = is_time.then(|| self.wanted_cue()).flatten() else { return false };
        // What the script waits for may be on its way from another thread.
        if self.waits_for_threads() && self.await_threads() {
            return true;
        }
        self.send(cue);
        (self.course.moved_at, self.course.was_quiet) = (now, false);
        true
    }

    pub(super) fn send(&mut self, cue: usize) {
        let cue = &mut self.stage.cues[cue];
        cue.times_sent += 1;
        (cue.post)(&mut self.stage.scheduler);
    }

    /// Everything that the kit has in hand must have been settled.
    fn waits_for_threads(&self) -> bool {
        let is_foreign = |what: &_| matches!(what, WaitingFor::Resource(_) | WaitingFor::Future);
        self.tree().tasks.iter().flat_map(|task| task.all_waits()).any(|wait| is_foreign(&wait.what))
    }

    /// Says whether something has come.
    fn await_threads(&self) -> bool {
        let rt = &self.stage.scheduler.rt;
        let has_news = || rt.watches.has_letters() || rt.ports.has_messages();
        if !cfg!(target_family = "wasm") {
            let start = std::time::Instant::now();
            while let Some(left) = self.rehearsal.patience.checked_sub(start.elapsed()).filter(|_| !has_news()) {
                rt.mailbox.sleep(Some(left), || rt.ports.has_messages());
            }
        }
        has_news()
    }

    /// Virtual time runs far ahead of other threads, so they get real time before a run fails.
    fn wait_or_give_up(&mut self, is_late: bool, has_supplied: bool) -> Result<(), Failure> {
        let rt = &self.stage.scheduler.rt;
        let may_be_waiting = !has_supplied && (self.waits_for_threads() || !rt.ports.is_empty());
        let extended = self.course.give_up_at.saturating_add(self.rehearsal.time_limit);
        // A thread that keeps sending must not keep an endless script going for ever.
        let may_extend = self.course.extensions < EXTENSIONS && extended > self.now();
        if may_be_waiting && (!is_late || may_extend) && self.await_threads() {
            if is_late {
                (self.course.give_up_at, self.course.extensions) = (extended, self.course.extensions + 1);
            }
            return Ok(());
        }
        let reason = match is_late {
            true => format!("the script has not ended after {}", Rounded(self.now())),
            false => "the script has not ended, and nothing is left that could move it on".to_owned(),
        };
        let errors: String = self.errors.iter().map(|error| format!("\nbefore that, a task failed: {error}")).collect();
        Err(Failure::new(reason + &errors).with_tree(self.tree()))
    }

    pub(super) fn require_no_errors(&self) -> Result<(), Failure> {
        self.errors.first().map_or(Ok(()), |error| Err(Failure::new(format!("a task failed: {error}"))))
    }

    /// Plays on to the end of the script. No task may fail.
    pub(super) fn finish(&mut self) -> Result<(), Failure> {
        while !self.is_over() && self.errors.is_empty() {
            self.step()?;
        }
        self.require_no_errors()
    }

    pub(super) fn into_end(mut self) -> Result<W, Failure> {
        self.finish().map(|()| self.world)
    }
}
