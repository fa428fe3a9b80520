//! Running loads with no threads, when the test kit says so.

use super::Loaders;
use crate::error::Error;
use crate::id::Name;
use crate::sync::lock;

impl Loaders {
    /// The loads that have not begun, oldest first. With `max_threads` at zero, none begins by itself.
    pub(crate) fn queued(&self) -> Vec<(u64, Name)> {
        lock(&self.shared.queue).jobs.iter().map(|(&number, (name, _))| (number, name.clone())).collect()
    }

    /// Runs a queued load on this thread, or fails it.
    pub(crate) fn run_queued(&self, number: u64, failure: Option<Error>) {
        let queued = lock(&self.shared.queue).jobs.remove(&number);
        if let Some((_, job)) = queued {
            job(failure);
        }
    }
}
