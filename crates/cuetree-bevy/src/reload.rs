//! Moving running tasks into edited scripts.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use bevy_asset::UntypedAssetId;
use bevy_ecs::prelude::*;
use cuetree::save::Catalog;
use cuetree::{ActExt, BoxAct, BoxError, Scheduler, TaskId};

use crate::error;
use crate::handle::TaskHandle;
use crate::stage::Stage;
use crate::start::{IntoAct, Start};

/// The non-send data that holds the [`Catalog`] for reloads. Register in it the values that running steps
/// hold, so that those steps go on and do not start again.
pub struct ReloadCatalog(pub Catalog<World>);

impl Default for ReloadCatalog {
    fn default() -> Self {
        let mut catalog = Catalog::new();
        cuetree_script::Signal::register(&mut catalog);
        Self(catalog)
    }
}

impl fmt::Debug for ReloadCatalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReloadCatalog").finish_non_exhaustive()
    }
}

/// One `play_script` in a tree.
pub(crate) trait Rebuild {
    /// Builds what its fresh copies will play from the asset as it is now. Says whether a copy is playing.
    fn rebuild(&self, world: &World) -> Result<bool, BoxError>;
}

#[derive(Default)]
pub(crate) struct Reloading(BTreeMap<TaskId, Reloadable>);

#[derive(Clone)]
struct Reloadable {
    unstarted: BoxAct<World>,
    handle: Option<TaskHandle>,
    /// Those that it has reached.
    scripts: Vec<(UntypedAssetId, Rc<dyn Rebuild>)>,
}

impl<A: IntoAct<M>, M> Start<'_, A, M> {
    /// When a file that the task is [playing](crate::play_script) is loaded again, moves the task into the
    /// edited script at the place that it has come to, as [`Scheduler::replace`] does.
    ///
    /// After an edit that is refused, the error is logged and the old script plays on.
    pub fn hot_reload(self) -> Self {
        self.spawned_by(|act, world, terms| {
            let unstarted = act.into_act().boxed();
            let handle = terms.handle.clone();
            let started = terms.spawn_boxed(world, unstarted.clone())?;
            let reloadable = Reloadable { unstarted, handle, scripts: Vec::new() };
            world.non_send_mut::<Reloading>().0.extend(started.map(|task| (task, reloadable)));
            Ok(started)
        })
    }
}

pub(crate) fn follow(world: &mut World, task: TaskId, asset: UntypedAssetId, script: Rc<dyn Rebuild>) {
    let Some(reloading) = world.get_non_send_mut::<Reloading>() else { return };
    if let Some(Reloadable { scripts, .. }) = reloading.into_inner().0.get_mut(&task) {
        // Only this list still holds one that was built for an earlier round of a loop.
        scripts.retain(|(_, other)| Rc::strong_count(other) > 1 && !Rc::ptr_eq(other, &script));
        scripts.push((asset, script));
    }
}

/// Lets go of the scripts of the tasks that have ended.
pub(crate) fn forget_ended(stage: NonSend<Stage>, mut reloading: NonSendMut<Reloading>) {
    if let Some(scheduler) = stage.view() {
        reloading.0.retain(|&task, _| scheduler.is_alive(task));
    }
}

pub(crate) fn take_up(world: &mut World, edited: UntypedAssetId) -> Result {
    let Some(Reloading(tasks)) = world.get_non_send() else { return Ok(()) };
    let affected = tasks.iter().filter(|(_, task)| task.scripts.iter().any(|script| script.0 == edited));
    let affected: Vec<_> = affected.map(|(&id, task)| (id, task.clone())).collect();
    let mut refusals = Vec::new();
    let catalog = world.remove_non_send::<ReloadCatalog>().unwrap_or_default();
    let replace_all = |scheduler: &mut Scheduler<World>, world: &mut World| {
        for (id, Reloadable { mut unstarted, handle, scripts }) in affected {
            if let Some(handle) = handle {
                unstarted = handle.track(unstarted).boxed();
            }
            let mut scripts = scripts.iter().filter(|script| script.0 == edited);
            let is_playing = scripts.try_fold(false, |any, script| script.1.rebuild(world).map(|plays| plays || any));
            let replaced = is_playing.and_then(|is_playing| match is_playing && scheduler.is_alive(id) {
                true => Ok(scheduler.replace(id, unstarted, &catalog.0, world)?),
                false => Ok(Vec::new()),
            });
            match replaced {
                Ok(restarts) => restarts.iter().for_each(|restart| log::info!("{restart}")),
                Err(refusal) => refusals.push(refusal.to_string()),
            }
        }
        Ok(())
    };
    let result = Stage::drive(world, replace_all, |_| {});
    world.insert_non_send(catalog);
    // A crowd that plays one file is refused for one reason.
    refusals.dedup();
    refusals.into_iter().for_each(|refusal| error::handle(BevyError::error(refusal), world));
    result
}
