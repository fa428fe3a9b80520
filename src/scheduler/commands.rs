//! Serving what acts and remotes have asked for.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Scheduler;
use crate::act::Cx;
use crate::bus::Origin;
use crate::error::Outcome;
use crate::id::{Target, TaskId};
use crate::runtime::{Command, Flags, OnLines, Runtime};

impl<W> OnLines for Scheduler<W> {
    fn runtime(&mut self) -> &mut Runtime {
        &mut self.rt
    }
}

impl<W: 'static> Scheduler<W> {
    /// Adds the tasks that a remote has asked for, so that the table stays in the order of their ids.
    #[inline]
    pub(crate) fn admit_asked(&mut self) {
        if self.requests.is_pending() {
            self.admit(None);
        }
    }

    pub(crate) fn admit(&mut self, spawner: Option<usize>) {
        let spawner = spawner.filter(|&position| self.rt.tasks.is_live(position));
        while let Some((id, place, terms)) = self.requests.pop_spawn(&mut self.pools) {
            self.rt.admit(id, place, terms, spawner);
        }
    }

    /// Serves every request, and has the task at `caller`, which made them, carry on. Says `false`
    /// if the skip that is going on has ended.
    pub(crate) fn serve(&mut self, world: &mut W, caller: Option<usize>) -> bool {
        self.admit(caller);
        while let Some(command) = self.requests.pop_command() {
            match command {
                Command::Cancel(target) => self.cancel_all(target, world),
                Command::Abort(id) => self.end_task(id, Outcome::Failed, world),
                Command::Change(target, change) => self.rt.change(target, change),
                Command::AddToGroup(group, id) => self.rt.add_to_group(group, id),
                Command::JoinGroups(id) => self.rt.join_groups(id),
                Command::Post(post) => {
                    let origin = if self.rt.is_in_tick() { Origin::Act } else { Origin::Outside };
                    self.requests.with_staged(|staged| post(staged, &mut self.rt.bus, origin));
                }
                Command::AddressNext(id) => self.rt.address_next(id),
                Command::Skip(id) => self.skip_as_asked(id, caller, world),
                Command::EndSkip => self.is_skip_stopped = true,
                Command::TakeOver(thing, ticket) => {
                    if let Some(position) = self.rt.take_over(&thing, ticket) {
                        self.visit(position, world);
                    }
                }
            }
            self.admit(None);
        }
        self.requests.set_pending(false);
        if let Some(position) = caller {
            self.rt.carry_on(position);
        }
        !self.is_skip_stopped && self.rt.skipped_outcome().is_none()
    }

    pub(super) fn cancel_all(&mut self, target: Target, world: &mut W) {
        for id in self.rt.tasks_of(target).into_iter().rev() {
            self.end_task(id, Outcome::Cancelled, world);
        }
    }

    fn end_task(&mut self, id: TaskId, outcome: Outcome, world: &mut W) {
        let Some(position) = self.rt.tasks.position(id) else { return };
        self.on_line_of(position, |this| {
            let task = this.rt.tasks[position];
            if task.flags.has(Flags::STARTED) && !this.rt.is_held(task.strand) {
                let mut cx = Cx::new(&mut this.rt, &this.requests, position);
                cx.scope.panicked = outcome == Outcome::Failed;
                cx.stop(|cx| this.pools[task.pool].cancel(task.key, world, cx));
                this.admit(Some(position));
            }
            this.rt.trace_task_end(position, outcome);
            this.rt.unschedule(position);
            this.rt.finish(position, outcome);
            this.rt.contain(position, |_| this.pools[task.pool].remove(task.key));
        });
    }

    /// Calls a task out of turn, along the route that `Runtime::take_over` laid.
    fn visit(&mut self, position: usize, world: &mut W) {
        self.on_line_of(position, |this| {
            let task = this.rt.tasks[position];
            this.rt.set_visiting(true);
            let cx = &mut Cx::new(&mut this.rt, &this.requests, position);
            match catch_unwind(AssertUnwindSafe(|| this.pools[task.pool].run(task.key, world, cx))) {
                Ok(step) => this.rt.end_visit(position, task.strand, step),
                Err(panic) => this.rt.unwound(position, panic),
            }
            this.rt.set_visiting(false);
            this.rt.route.clear();
            this.admit(Some(position));
        });
    }
}
