//! Failures on their way from Bevy into a tree, and back.

use std::error::Error as StdError;
use std::fmt;

use bevy_ecs::error::ErrorContext;
use bevy_ecs::prelude::*;
use cuetree::TickError;

/// A failure that no act handled, as Bevy's error handler gets it. Find it with `BevyError::downcast_ref`.
///
/// Its severity is Bevy's default, or that of the system's error which caused it.
#[derive(Clone, Debug)]
pub struct TaskFailed(pub cuetree::Error);

impl fmt::Display for TaskFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl StdError for TaskFailed {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self.0.cause())
    }
}

/// What a system that an act ran has failed with. Find it with [`cuetree::Error::downcast_ref`].
#[derive(Debug)]
pub struct SystemFailed(pub BevyError);

impl fmt::Display for SystemFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.to_string().trim_end())
    }
}

impl StdError for SystemFailed {}

pub(crate) fn report(failed: &TickError, world: &World) {
    for error in failed.errors() {
        let mut report = BevyError::from(TaskFailed(error.clone()));
        if let Some(SystemFailed(cause)) = error.downcast_ref() {
            report = report.with_severity(cause.severity());
        }
        handle(report, world);
    }
}

pub(crate) fn handle(error: BevyError, world: &World) {
    let context = ErrorContext::System { name: "cuetree".into(), last_run: world.last_change_tick() };
    world.fallback_error_handler()(error, context);
}
