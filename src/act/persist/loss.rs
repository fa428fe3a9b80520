//! Noticing that a clone has left something out.
//!
//! `Clone` takes no argument and cannot fail, so an act that owns what cannot be copied says so here.
//! A snapshot therefore need not visit its trees, and sees into acts that cannot be visited.

use std::cell::Cell;

use crate::runtime::records::Trouble;

pub(crate) enum Loss {
    Certain(Trouble),
    /// It matters only if the act is yet to run.
    Possible(Trouble),
}

thread_local! {
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
    static LOSS: Cell<Option<Loss>> = const { Cell::new(None) };
}

#[inline]
fn note(loss: impl FnOnce() -> Option<Loss>) {
    if IS_WATCHED.get() {
        LOSS.set(match LOSS.take() {
            certain @ Some(Loss::Certain(_)) => certain,
            earlier => loss().or(earlier),
        });
    }
}

/// For a `clone`. `loss` is asked only while a snapshot is being taken.
#[inline]
pub(crate) fn note_loss(loss: impl FnOnce() -> Option<Trouble>) {
    note(|| loss().map(Loss::Certain));
}

/// The same for an act that cannot tell whether it has ended.
#[inline]
pub(crate) fn note_possible_loss(loss: impl FnOnce() -> Option<Trouble>) {
    note(|| loss().map(Loss::Possible));
}

/// Gives the worst thing that `copy` left out.
pub(crate) fn watch_for_loss(copy: &mut dyn FnMut()) -> Option<Loss> {
    LOSS.take();
    IS_WATCHED.set(true);
    copy();
    IS_WATCHED.set(false);
    LOSS.take()
}
