//! A scheduler's side of the resources and wakers that it waits for.

use std::any::TypeId;
use std::hint::black_box;

use slab::Slab;

use super::Bell;
use super::handle::{ResourceHandle, ResourceSettled, ResourceState};
use crate::id::Name;
use crate::store::{ListId, StrandId, Strands};
use crate::sync::{Arc, Mailbox, lock};

/// Fewer letters than this gain nothing from being looked at ahead (the wake row).
const WORTH_WARMING: usize = 32;

/// A resource of any type, or a bell.
pub(super) trait Watched {
    /// Takes a scheduler's watch off it. Says `false` if a letter is on its way.
    fn withdraw(&self, mailbox: &Arc<Mailbox>, watch: u32) -> bool;
    /// A bell has none.
    fn name(&self) -> Option<&Name> {
        None
    }
    fn name_if_pending(&self) -> Option<Name>;
    /// Adds its announcement, if it has one.
    fn announce(&self, _: &mut Vec<ResourceSettled>) {}

    /// The type of a resource's handles.
    fn handle_type(&self) -> Option<TypeId> {
        None
    }
}

struct Watch {
    resource: Arc<dyn Watched>,
    waiters: ListId,
    /// It belongs to a run that has been rolled back, and only its letter is still to come.
    is_void: bool,
}

/// One watch for each resource that a scheduler waits for, however many of its acts do.
pub(crate) struct Watches {
    watches: Slab<Watch>,
    mailbox: Arc<Mailbox>,
    /// Changes places with the mailbox's buffer.
    letters: Vec<u32>,
    /// Most polls keep no waker, and can all use this one.
    spare_bell: Option<Box<Bell>>,
}

impl Watches {
    pub(crate) fn new(mailbox: Arc<Mailbox>) -> Self {
        Self { watches: Slab::new(), mailbox, letters: Vec::new(), spare_bell: None }
    }

    /// The watch on `handle`'s resource, or `None` if that has settled.
    pub(crate) fn watch<T: 'static>(&mut self, strands: &mut Strands, handle: &ResourceHandle<T>) -> Option<u32> {
        let mut watchers = lock(&handle.0.watchers);
        if handle.state() != ResourceState::Pending {
            return None;
        }
        if let Some(mine) = watchers.watch_of(&self.mailbox) {
            return Some(mine);
        }
        let watch = self.insert(strands, handle.0.clone());
        watchers.add((self.mailbox.clone(), watch));
        Some(watch)
    }

    pub(crate) fn watch_bell(&mut self, strands: &mut Strands, bell: &Bell, holds_up_skips: bool) -> u32 {
        let watch = self.insert(strands, bell.clapper.clone());
        bell.arm(watch, holds_up_skips);
        watch
    }

    #[inline]
    fn insert(&mut self, strands: &mut Strands, resource: Arc<dyn Watched>) -> u32 {
        self.watches.insert(Watch { resource, waiters: strands.new_list(), is_void: false }) as u32
    }

    /// A quiet bell that nobody else can ring.
    #[inline]
    pub(crate) fn lend_bell(&mut self) -> Box<Bell> {
        self.spare_bell.take().unwrap_or_else(|| Box::new(Bell::new(self.mailbox.clone())))
    }

    /// The bell must be unused.
    #[inline]
    pub(crate) fn return_bell(&mut self, bell: Box<Bell>) {
        self.spare_bell = Some(bell);
    }

    #[inline]
    pub(crate) fn waiters(&self, watch: u32) -> ListId {
        self.watches[watch as usize].waiters
    }

    pub(crate) fn name(&self, watch: u32) -> Option<&Name> {
        self.watches[watch as usize].resource.name()
    }

    pub(crate) fn pending_name(&self, watch: u32) -> Option<Name> {
        self.watches[watch as usize].resource.name_if_pending()
    }

    pub(crate) fn handle_type(&self, watch: u32) -> Option<TypeId> {
        self.watches[watch as usize].resource.handle_type()
    }

    pub(crate) fn lists(&self) -> impl Iterator<Item = ListId> {
        self.watches.iter().map(|(_, watch)| watch.waiters)
    }

    /// Ends every watch, now that `strands` has been replaced by a table that knows of none.
    pub(crate) fn abandon(&mut self, strands: &mut Strands) {
        self.watches.retain(|number, watch| {
            let is_withdrawn = watch.resource.withdraw(&self.mailbox, number as u32);
            if !is_withdrawn {
                (watch.waiters, watch.is_void) = (strands.new_list(), true);
            }
            !is_withdrawn
        });
    }

    /// Ends `watch` if nothing waits on it.
    pub(crate) fn release(&mut self, strands: &mut Strands, number: u32) {
        if let Some(watch) = self.watches.get(number as usize)
            && strands.first(watch.waiters).is_none()
            && watch.resource.withdraw(&self.mailbox, number)
        {
            strands.free_list(watch.waiters);
            self.watches.remove(number as usize);
        }
    }

    #[inline]
    pub(crate) fn has_letters(&self) -> bool {
        self.mailbox.has_letters()
    }

    /// Ends the watch of each resource that has settled, and gives its waiters and its announcement.
    #[inline]
    pub(crate) fn take_in(
        &mut self,
        strands: &mut Strands,
        waiters: &mut Vec<StrandId>,
        announcements: &mut Vec<ResourceSettled>,
    ) {
        self.mailbox.collect(&mut self.letters);
        // Short loops, in which the cache misses overlap: each reads what the one before has led to.
        if self.letters.len() >= WORTH_WARMING {
            let watches = self.letters.iter().map(|&number| &self.watches[number as usize]);
            black_box(watches.clone().fold(0, |read, watch| read ^ watch.waiters));
            black_box(watches.fold(false, |read, watch| read ^ strands[strands.first(watch.waiters)].woken));
        }
        for number in self.letters.drain(..) {
            let watch = self.watches.remove(number as usize);
            strands.drain(watch.waiters, |_, id| waiters.push(id));
            strands.free_list(watch.waiters);
            if !watch.is_void {
                watch.resource.announce(announcements);
            }
        }
    }
}

impl Drop for Watches {
    fn drop(&mut self) {
        for (number, watch) in &self.watches {
            watch.resource.withdraw(&self.mailbox, number as u32);
        }
    }
}
