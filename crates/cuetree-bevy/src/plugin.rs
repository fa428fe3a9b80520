//! The systems that drive the scheduler.

use std::sync::LazyLock;

use bevy_app::{App, AppExit, Last, OnAppExitSystems, Plugin, Update};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_platform::time::Instant;
use bevy_time::Time;

use crate::forward;
use crate::stage::{SkipReported, Stage};

/// Ticks one scheduler, whose world is Bevy's, by the `Time` of its schedule. That is virtual time, so
/// Bevy's pause and speed apply. It needs Bevy's `TimePlugin`.
///
/// Each failure that no act handles goes to Bevy's error handler as a [`TaskFailed`](crate::TaskFailed).
/// When the app exits, the tasks that are left are cancelled, so their cleanups run.
#[derive(Clone, Copy, Debug)]
pub struct CuetreePlugin {
    schedule: InternedScheduleLabel,
}

impl CuetreePlugin {
    /// Ticks in `schedule`, such as `FixedUpdate`. The default is `Update`.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for CuetreePlugin {
    fn default() -> Self {
        Self::in_schedule(Update)
    }
}

/// The set that holds the tick. Order systems around it, or give it a run condition.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CuetreeSystems;

impl Plugin for CuetreePlugin {
    fn build(&self, app: &mut App) {
        app.insert_non_send(Stage::new())
            .add_message::<SkipReported>()
            .add_systems(self.schedule, tick.in_set(CuetreeSystems))
            // Bevy drops a message after two frames, and the next tick may be further off.
            .add_systems(Last, forward::gather.ambiguous_with_all())
            .add_systems(Last, shut_down.in_set(OnAppExitSystems).run_if(on_message::<AppExit>));
        #[cfg(feature = "state")]
        crate::state::build(app);
        #[cfg(feature = "script")]
        app.init_non_send::<crate::ReloadCatalog>()
            .init_non_send::<crate::reload::Reloading>()
            .add_systems(Last, crate::reload::forget_ended);

        // For time buckets in a browser.
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        cuetree::set_wall_clock(|| START.elapsed());
    }
}

fn tick(world: &mut World) -> Result {
    let dt = world.get_resource::<Time>().ok_or("`CuetreePlugin` needs Bevy's `TimePlugin`")?.delta();
    forward::gather(world)?;
    Stage::of(world)?.read_followed();
    #[cfg(feature = "asset")]
    crate::asset::settle(world);
    // There is no tick within a tick: an act that runs this schedule does not run the tasks again.
    Stage::drive(world, |scheduler, world| scheduler.tick(world, dt), |_| {})
}

fn shut_down(world: &mut World) -> Result {
    let shut_down = |scheduler: &mut cuetree::Scheduler<World>, world: &mut World| {
        scheduler.shutdown(world);
        Ok(())
    };
    Stage::drive(world, shut_down, |_| {})
}
