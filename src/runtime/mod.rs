//! Everything a scheduler keeps that does not depend on the world's type: which tasks there are,
//! what each waits for, and which are due. It decides what runs next, and never calls an act.

mod buckets;
mod claims;
mod clocks;
mod control;
mod copy;
mod endings;
mod idleness;
mod keys;
mod kin;
mod listeners;
mod lone_turns;
mod members;
mod recording;
pub(crate) mod records;
mod requests;
mod routes;
mod sites;
mod skip_report;
mod skip_waits;
mod skipping;
mod tasks;
mod timeline;
mod waiting_for;
mod waits;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

pub(crate) use buckets::{Budget, LaneId, Ranks};
pub(crate) use clocks::ClockId;
pub(crate) use control::Change;
pub(crate) use keys::Key;
pub(crate) use recording::Book;
pub(crate) use requests::{Command, Requests, Terms};
pub(crate) use routes::Channels;
pub(crate) use sites::Site;
pub use skip_report::{SkipReport, Skipped};
pub(crate) use skip_waits::Obstacle;
pub(crate) use skipping::OnLines;
pub(crate) use tasks::{Flags, Place, Task};
pub(crate) use timeline::Pass;
pub use waiting_for::WaitingFor;
pub(crate) use waits::{Cause, Rest};

use crate::bus::{Bus, Filters, Ports};
use crate::error::Error;
use crate::resource::{Loaders, Watches};
use crate::store::Strands;
use crate::sync::{Arc, Mailbox};

pub(crate) struct Runtime {
    pub(crate) line: timeline::Timeline,
    pub(crate) tasks: tasks::Tasks,
    pub(crate) strands: Strands,
    pub(crate) requests: Rc<Requests>,
    pub(crate) bus: Bus,
    pub(crate) ports: Ports,
    pub(crate) loaders: Loaders,
    filters: Filters,
    pub(crate) watches: Watches,
    pub(crate) mailbox: Arc<Mailbox>,
    routes: routes::Routes,
    listeners: listeners::Listeners,
    waits: waits::Waits,
    clocks: clocks::Clocks,
    pub(crate) controls: control::Controls,
    endings: endings::Endings,
    members: members::Members,
    kin: kin::Kin,
    claims: claims::Claims,
    buckets: buckets::Buckets,
    skips: skipping::Skips,
    /// Failures that nothing handled, not yet reported.
    pub(crate) errors: Vec<Error>,
    /// The first panic not yet passed on to the caller.
    pub(crate) panic: Option<Box<dyn Any + Send>>,
    /// While one act is being visited out of turn, the branches left to take to it, last first.
    pub(crate) route: Vec<u32>,
    pub(crate) sites: sites::Sites,
    wait_starts: waiting_for::WaitStarts,
    /// It looks on, so a snapshot leaves it out.
    recorder: Option<Box<recording::Recorder>>,
}

impl Runtime {
    pub(crate) fn new(requests: Rc<Requests>) -> Self {
        let mut strands = Strands::default();
        let mailbox = Arc::<Mailbox>::default();
        Self {
            line: timeline::Timeline::new(&mut strands),
            tasks: Default::default(),
            strands,
            requests,
            bus: Default::default(),
            ports: Ports::new(mailbox.clone()),
            loaders: Default::default(),
            filters: Default::default(),
            watches: Watches::new(mailbox.clone()),
            mailbox,
            routes: Default::default(),
            listeners: Default::default(),
            waits: Default::default(),
            clocks: Default::default(),
            controls: Default::default(),
            endings: Default::default(),
            members: Default::default(),
            kin: Default::default(),
            claims: Default::default(),
            buckets: Default::default(),
            skips: Default::default(),
            errors: Vec::new(),
            panic: None,
            route: Vec::new(),
            sites: Default::default(),
            wait_starts: Default::default(),
            recorder: None,
        }
    }

    /// Runs user code that must not stop what is going on, such as one cleanup among several. If it
    /// panics, the task at `position` is ended afterwards.
    #[inline]
    pub(crate) fn contain<T>(&mut self, position: usize, code: impl FnOnce(&mut Self) -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(|| code(self))).map_err(|panic| self.contained(position, panic)).ok()
    }

    /// Drops a user's filter or message. A panic in that is no task's, and goes on after the tick.
    #[inline]
    fn discard(&mut self, code: impl FnOnce(&mut Self)) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| code(self))) {
            self.panic.get_or_insert(panic);
        }
    }

    #[cold]
    pub(crate) fn contained(&mut self, position: usize, panic: Box<dyn Any + Send>) {
        self.panic.get_or_insert(panic);
        self.requests.push_urgent(Command::Abort(self.tasks[position].id));
    }

    /// As `contained`, for a panic that unwound a call of the task, and with it whatever that was to record.
    #[cold]
    pub(crate) fn unwound(&mut self, position: usize, panic: Box<dyn Any + Send>) {
        while let Some(id) = self.strands.pop_unattached() {
            self.free_strand(id);
        }
        self.claims.leave_all();
        let is_live = self.tasks.is_live(position);
        self.tasks[position].flags.set(Flags::STARTED, is_live);
        self.contained(position, panic);
    }
}
