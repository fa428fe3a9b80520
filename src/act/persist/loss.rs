//! Noticing that a clone has left something out.
//!
//! `Clone` takes no argument and cannot fail, so an act that owns what cannot be copied says so here.
//! A snapshot therefore need not visit its trees, and sees into acts that cannot be visited.

use std::cell::Cell;

use crate::runtime::records::Trouble;

thread_local! {
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
    static LOSS: Cell<Option<Trouble>> = const { Cell::new(None) };
}

/// For a `clone`. `loss` is asked only while a snapshot is being taken.
#[inline]
pub(crate) fn note_loss(loss: impl FnOnce() -> Option<Trouble>) {
    if IS_WATCHED.get() {
        LOSS.set(LOSS.take().or_else(loss));
    }
}

/// Gives the first thing that `copy` left out.
pub(crate) fn watch_for_loss(copy: &mut dyn FnMut()) -> Option<Trouble> {
    LOSS.take();
    IS_WATCHED.set(true);
    copy();
    IS_WATCHED.set(false);
    LOSS.take()
}
