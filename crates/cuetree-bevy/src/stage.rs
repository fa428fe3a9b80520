//! Where the scheduler lives, and the two ways to reach it.
//!
//! While the scheduler runs acts it is borrowed, and whatever those acts set off (systems, observers,
//! hooks) reaches it through its remote. At any other time it is used directly.

use std::cell::{Ref, RefCell};
use std::rc::{Rc, Weak};

use bevy_ecs::prelude::*;
use bevy_ecs::world::WorldId;
use cuetree::{Reader, Remote, Scheduler, SkipReport, TickError};

use crate::error;
use crate::handle::TaskHandle;

/// A Bevy message that says how far a skip came. One that has to wait reports again when it goes on.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
pub struct SkipReported(pub SkipReport);

/// Shared, so that it stays in the world while it runs acts on that world, and through their panics.
#[derive(Clone)]
pub(crate) struct Stage(Rc<Parts>);

struct Parts {
    scheduler: RefCell<Scheduler<World>>,
    remote: Remote<World>,
    skips: Reader<SkipReport>,
    errands: RefCell<Vec<Errand>>,
    /// The tasks whose progress has been asked for from within an act.
    followed: RefCell<Vec<TaskHandle>>,
}

thread_local! {
    /// The stage that was last looked up. Bevy's own look-up clones the thread's handle, for every command (the churn row).
    static LATEST: RefCell<Option<(WorldId, Weak<Parts>)>> = const { RefCell::new(None) };
}

/// What an act leaves to be done once the scheduler is free.
type Errand = Box<dyn FnOnce(&mut World)>;

/// Makes a call that the scheduler and its remote both have, on whichever is free.
macro_rules! ask {
    ($stage:expr, $method:ident($($argument:expr),*)) => {
        match $stage.free_scheduler() {
            Ok(mut scheduler) => scheduler.$method($($argument),*),
            Err(remote) => remote.$method($($argument),*),
        }
    };
}
pub(crate) use ask;

impl Stage {
    pub(crate) fn new() -> Self {
        let mut scheduler = Scheduler::new();
        let (remote, skips) = (scheduler.remote(), scheduler.reader());
        Self(Rc::new(Parts {
            scheduler: RefCell::new(scheduler),
            remote,
            skips,
            errands: RefCell::default(),
            followed: RefCell::default(),
        }))
    }

    #[inline]
    pub(crate) fn of(world: &World) -> Result<Self> {
        let latest = LATEST.with_borrow(|latest| latest.as_ref().filter(|(id, _)| *id == world.id())?.1.upgrade());
        latest.map_or_else(|| Self::look_up(world), |parts| Ok(Self(parts)))
    }

    #[cold]
    fn look_up(world: &World) -> Result<Self> {
        let stage: &Self = world.get_non_send().ok_or("tasks need `app.add_plugins(CuetreePlugin::default())`")?;
        LATEST.set(Some((world.id(), Rc::downgrade(&stage.0))));
        Ok(stage.clone())
    }

    /// The scheduler, or its remote if it is running acts.
    #[inline]
    pub(crate) fn free_scheduler(&self) -> Result<std::cell::RefMut<'_, Scheduler<World>>, &Remote<World>> {
        self.0.scheduler.try_borrow_mut().map_err(|_| &self.0.remote)
    }

    pub(crate) fn view(&self) -> Option<Ref<'_, Scheduler<World>>> {
        self.0.scheduler.try_borrow().ok()
    }

    pub(crate) fn remote(&self) -> &Remote<World> {
        &self.0.remote
    }

    /// Has the task's progress read before each tick.
    pub(crate) fn follow(&self, task: TaskHandle) {
        self.0.followed.borrow_mut().push(task);
    }

    pub(crate) fn read_followed(&self) {
        if let Some(scheduler) = self.view() {
            self.0.followed.borrow_mut().retain(|task| task.is_shared() && task.read(&scheduler).is_some());
        }
    }

    /// Runs `errand` when the tick, skip or cancel that is going on is over.
    pub(crate) fn when_free(&self, errand: impl FnOnce(&mut World) + 'static) {
        self.0.errands.borrow_mut().push(Box::new(errand));
    }

    /// Does something that runs acts, and tells Bevy what came of it. Within an act, calls `nested`.
    pub(crate) fn drive(
        world: &mut World,
        run: impl FnOnce(&mut Scheduler<World>, &mut World) -> Result<(), TickError>,
        nested: impl FnOnce(&Remote<World>),
    ) -> Result {
        let stage = Self::of(world)?;
        let result = match stage.free_scheduler() {
            Ok(mut scheduler) => {
                let result = run(&mut scheduler, world);
                for report in scheduler.read(&stage.0.skips) {
                    world.write_message(SkipReported(report.clone()));
                }
                result
            }
            Err(remote) => {
                nested(remote);
                return Ok(());
            }
        };
        world.flush();
        if let Err(failed) = result {
            error::report(&failed, world);
        }
        if !stage.0.errands.borrow().is_empty() {
            stage.0.errands.take().into_iter().for_each(|errand| errand(world));
        }
        Ok(())
    }

    pub(crate) fn cancel(world: &mut World, target: cuetree::Target) -> Result {
        let cancel = |scheduler: &mut Scheduler<World>, world: &mut World| {
            scheduler.cancel(target, world);
            Ok(())
        };
        Self::drive(world, cancel, |remote| remote.cancel(target))
    }
}
