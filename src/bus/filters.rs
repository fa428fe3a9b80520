//! The filters of waits on messages. They are stored here, by type, so that a message which fails
//! one wakes no act, a paused wait keeps only what would end it, and no wait allocates.

use std::any::Any;
use std::marker::PhantomData;

use slab::Slab;

use crate::store::{TypeMap, counterpart};

/// Which shelf a filter is on, and its key there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FilterId(pub(crate) u64);

impl FilterId {
    /// Every message passes.
    pub(crate) const NONE: Self = Self(u64::MAX);

    fn parts(self) -> (u32, usize) {
        ((self.0 >> 32) as u32, self.0 as u32 as usize)
    }
}

struct Shelf<E, F>(Slab<F>, PhantomData<fn(&E)>);

trait AnyShelf: Any {
    fn passes(&self, key: usize, message: &dyn Any) -> bool;
    fn remove(&mut self, key: usize);
    fn blank(&self) -> Box<dyn AnyShelf>;
    fn copy_from(&mut self, source: Option<&dyn Any>);
}

impl<E: 'static, F: Fn(&E) -> bool + Clone + 'static> AnyShelf for Shelf<E, F> {
    fn passes(&self, key: usize, message: &dyn Any) -> bool {
        message.downcast_ref().is_some_and(&self.0[key])
    }

    fn remove(&mut self, key: usize) {
        self.0.remove(key);
    }

    fn blank(&self) -> Box<dyn AnyShelf> {
        Box::new(Self(Slab::new(), PhantomData))
    }

    fn copy_from(&mut self, source: Option<&dyn Any>) {
        self.0.clone_from(counterpart::<Self>(source).map_or(&Slab::new(), |source| &source.0));
    }
}

#[derive(Default)]
pub(crate) struct Filters(TypeMap<dyn AnyShelf>);

impl Filters {
    pub(crate) fn insert<E: 'static, F: Fn(&E) -> bool + Clone + 'static>(&mut self, filter: F) -> FilterId {
        let number = self.0.number::<Shelf<E, F>>(|| Box::new(Shelf::<E, F>(Slab::new(), PhantomData)));
        let shelf: &mut dyn Any = &mut self.0[number];
        let shelf: &mut Shelf<E, F> = shelf.downcast_mut().expect("shelves are filed by type");
        FilterId(u64::from(number) << 32 | shelf.0.insert(filter) as u64)
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        for (shelf, source) in self.0.align(&source.0, |shelf| shelf.blank()) {
            shelf.copy_from(source.map(|source| source as _));
        }
    }

    pub(crate) fn passes(&self, id: FilterId, message: &dyn Any) -> bool {
        let (shelf, key) = id.parts();
        self.0[shelf].passes(key, message)
    }

    pub(crate) fn remove(&mut self, id: FilterId) {
        let (shelf, key) = id.parts();
        self.0[shelf].remove(key);
    }
}
