//! A scheduler's side of the resources that it waits for.

use slab::Slab;

use super::handle::{ResourceHandle, ResourceSettled, ResourceState, Watchers};
use crate::id::Name;
use crate::store::{ListId, StrandId, Strands};
use crate::sync::{Arc, AtomicBool, Mutex, Ordering, lock};

/// A resource of any type.
pub(super) trait Watched {
    fn watchers(&self) -> &Mutex<Watchers>;
    fn name_if_pending(&self) -> Option<Name>;
    fn announcement(&self) -> ResourceSettled;
}

/// The watches whose resources have settled, in that order.
pub(super) struct Mailbox {
    letters: Mutex<Vec<u32>>,
    /// Spares a quiet tick the lock. Written only under the lock, which orders the letters.
    has_letters: AtomicBool,
}

impl Mailbox {
    #[inline]
    pub(super) fn send(&self, watch: u32) {
        let mut letters = lock(&self.letters);
        letters.push(watch);
        self.has_letters.store(true, Ordering::Relaxed);
    }
}

struct Watch {
    resource: Arc<dyn Watched>,
    waiters: ListId,
}

/// One watch for each resource that a scheduler waits for, however many of its acts do.
pub(crate) struct Watches {
    watches: Slab<Watch>,
    mailbox: Arc<Mailbox>,
    /// Changes places with the mailbox's buffer.
    letters: Vec<u32>,
}

impl Default for Watches {
    fn default() -> Self {
        let mailbox = Mailbox { letters: Mutex::new(Vec::new()), has_letters: AtomicBool::new(false) };
        Self { watches: Slab::new(), mailbox: Arc::new(mailbox), letters: Vec::new() }
    }
}

impl Watches {
    /// The watch on `handle`'s resource, or `None` if that has settled.
    pub(crate) fn watch<T: 'static>(&mut self, strands: &mut Strands, handle: &ResourceHandle<T>) -> Option<u32> {
        let mut watchers = lock(&handle.0.watchers);
        if handle.state() != ResourceState::Pending {
            return None;
        }
        if let Some(mine) = self.find_in(&watchers) {
            return Some(watchers[mine].1);
        }
        let watch = self.watches.insert(Watch { resource: handle.0.clone(), waiters: strands.new_list() }) as u32;
        watchers.push((self.mailbox.clone(), watch));
        Some(watch)
    }

    fn find_in(&self, watchers: &Watchers) -> Option<usize> {
        watchers.iter().position(|(mailbox, _)| Arc::ptr_eq(mailbox, &self.mailbox))
    }

    /// Takes this scheduler off the resource's list. Says `false` if a letter is on its way.
    fn withdraw(&self, watch: &Watch) -> bool {
        let mut watchers = lock(watch.resource.watchers());
        self.find_in(&watchers).map(|mine| watchers.remove(mine)).is_some()
    }

    #[inline]
    pub(crate) fn waiters(&self, watch: u32) -> ListId {
        self.watches[watch as usize].waiters
    }

    pub(crate) fn pending_name(&self, watch: u32) -> Option<Name> {
        self.watches[watch as usize].resource.name_if_pending()
    }

    /// Ends `watch` if nothing waits on it.
    pub(crate) fn release(&mut self, strands: &mut Strands, number: u32) {
        if let Some(watch) = self.watches.get(number as usize)
            && strands.first(watch.waiters).is_none()
            && self.withdraw(watch)
        {
            strands.free_list(watch.waiters);
            self.watches.remove(number as usize);
        }
    }

    #[inline]
    pub(crate) fn has_letters(&self) -> bool {
        self.mailbox.has_letters.load(Ordering::Relaxed)
    }

    /// Hands over the waiters and the announcement of each resource that has settled.
    pub(crate) fn take_in(
        &mut self,
        strands: &mut Strands,
        mut wake: impl FnMut(&mut Strands, StrandId),
    ) -> impl Iterator<Item = ResourceSettled> {
        {
            let mut letters = lock(&self.mailbox.letters);
            std::mem::swap(&mut *letters, &mut self.letters);
            self.mailbox.has_letters.store(false, Ordering::Relaxed);
        }
        let watches = &mut self.watches;
        self.letters.drain(..).map(move |number| {
            let watch = watches.remove(number as usize);
            strands.drain(watch.waiters, &mut wake);
            strands.free_list(watch.waiters);
            watch.resource.announcement()
        })
    }
}

impl Drop for Watches {
    fn drop(&mut self) {
        for (_, watch) in &self.watches {
            self.withdraw(watch);
        }
    }
}
