//! Strands that wait beside another, so that one act can wait for several things without a fork.
//!
//! Such a strand wakes its host, whatever that waits for, and pauses and skips with it. The act that
//! opened it arms it.

use super::{BESIDE, StrandId, Strands};

impl Strands {
    /// Opens a strand beside `host`, which must have an entry.
    pub(crate) fn open_beside(&mut self, host: StrandId) -> StrandId {
        let id = self.ensure(&mut StrandId::default());
        (self[id].parent, self[id].branch) = (host.0, BESIDE);
        self.beside.resize(self.entries.len(), StrandId::NONE);
        self.beside[id.0 as usize] = std::mem::replace(&mut self.beside[host.0 as usize], id);
        id
    }

    /// Reads `host` and the first strand beside it, so that they are in the cache.
    #[inline]
    pub(crate) fn touch(&self, host: StrandId) -> bool {
        self[host].woken ^ self[self.next_beside(host)].woken
    }

    /// Reads what setting a machine's timer anew will write to: that timer's neighbours on the wheel.
    #[inline]
    pub(crate) fn touch_neighbours(&self, host: StrandId) -> u32 {
        let timer = &self[self.next_beside(self.next_beside(host))];
        self[timer.next].previous ^ self.entries.get(timer.previous as usize).map_or(0, |strand| strand.next.0)
    }

    /// Parts `id` from the rest of its chain, and gives the first of that.
    pub(crate) fn take_beside(&mut self, id: StrandId) -> StrandId {
        self.beside.get_mut(id.0 as usize).map(std::mem::take).unwrap_or_default()
    }

    /// The next strand in the chain that starts at a host, which has the one opened last first.
    #[inline]
    pub(crate) fn next_beside(&self, id: StrandId) -> StrandId {
        self.beside.get(id.0 as usize).copied().unwrap_or_default()
    }
}
