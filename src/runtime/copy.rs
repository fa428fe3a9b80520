//! Copying all that a rollback takes back.

use super::Runtime;
use crate::id::Name;
use crate::store::StrandId;

impl Runtime {
    /// Both must be between ticks, and nothing in `source` may wait on a watch.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            line,
            tasks,
            strands,
            requests,
            bus,
            filters,
            watches,
            routes,
            listeners,
            waits,
            clocks,
            controls,
            endings,
            members,
            kin,
            claims,
            buckets,
            skips,
            errors,
            sites,
            wait_starts,
            // What links it to the outside stays.
            ports: _,
            loaders: _,
            mailbox: _,
            recorder: _,
            // These are empty between ticks.
            panic: _,
            route: _,
        } = source;
        self.line.clone_from(line);
        self.tasks.clone_from(tasks);
        self.strands.clone_from(strands);
        watches.lists().for_each(|list| self.strands.free_list(list));
        self.watches.abandon(&mut self.strands);
        self.bus.copy_from(bus);
        self.filters.copy_from(filters);
        self.routes.clone_from(routes);
        self.listeners.clone_from(listeners);
        self.waits.clone_from(waits);
        self.clocks.clone_from(clocks);
        self.controls.clone_from(controls);
        self.endings.clone_from(endings);
        self.members.clone_from(members);
        self.kin.clone_from(kin);
        self.claims.clone_from(claims);
        self.buckets.clone_from(buckets);
        self.skips.clone_from(skips);
        self.errors.clone_from(errors);
        self.sites.clone_from(sites);
        self.wait_starts.clone_from(wait_starts);
        self.requests.copy_from(requests);
        self.show_pauses();
    }

    /// A strand that waits for a resource or a waker, and the resource's name. A copy could not wait with it.
    pub(crate) fn watcher(&mut self) -> Option<(StrandId, Option<Name>)> {
        self.drop_unused_causes();
        let waiters = self.watches.lists().flat_map(|list| self.strands.on_list(list));
        let first = waiters.min_by_key(|&id| self.strands.task_position(id))?;
        Some((first, self.watches.name(self.strands[first].subject).cloned()))
    }
}
