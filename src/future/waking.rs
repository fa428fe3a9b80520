//! Polling a future with a scheduler's waker, and waiting for that to be woken.

use std::task::{Context, Poll, Wake, Waker};

use futures_lite::FutureExt;
use futures_lite::future::BoxedLocal;

use crate::act::{Cx, Step};
use crate::resource::Bell;
use crate::runtime::Cause;
use crate::sync::Arc;

/// A wait for the waker that a pending future has kept.
pub(super) struct Waking {
    bell: Box<Bell>,
    is_armed: bool,
    pub(super) holds_up_skips: bool,
}

/// A second waker for the same bell.
struct Relay(Waker);

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        self.0.wake_by_ref();
    }
}

impl Waking {
    /// Is done at the first instant of the tick after the wake.
    pub(super) fn run<W>(&mut self, cx: &mut Cx<'_, W>) -> Step {
        if std::mem::replace(&mut self.is_armed, true) {
            return Step::Done;
        }
        let watch = cx.rt.watches.watch_bell(&mut cx.rt.strands, &self.bell, self.holds_up_skips);
        Step::on(cx.rt.watch_cause(watch))
    }

    /// Finds out whether `future` still waits for a wake, or only a wait that it has left keeps the
    /// waker. A wait that goes on takes the waker of each new poll, so this polls with a new one.
    pub(super) fn probe<T>(&mut self, future: &mut BoxedLocal<T>, prepare: impl FnOnce(&Waker)) -> Poll<T> {
        // A future that yields would go on a tick early, and one that has been woken holds nothing up.
        if self.bell.has_rung() {
            return Poll::Pending;
        }
        let relay = Arc::new(Relay(self.bell.waker().clone()));
        let poll = poll_with(future, &relay.clone().into(), prepare);
        self.holds_up_skips = Arc::strong_count(&relay) > 1;
        poll
    }
}

/// Polls `future`, whose last wait, if any, must have ended. Leaves the next wait in `waking`, or
/// `None` if no waker was kept.
#[inline(always)]
pub(super) fn poll<T, W>(
    future: &mut BoxedLocal<T>,
    waking: &mut Option<Waking>,
    cx: &mut Cx<'_, W>,
    prepare: impl FnOnce(&Waker),
) -> Poll<T> {
    let bell = match waking.take() {
        Some(Waking { bell, .. }) => {
            bell.hush();
            bell
        }
        None => cx.rt.watches.lend_bell(),
    };
    let poll = poll_with(future, bell.waker(), prepare);
    if bell.is_unused() {
        cx.rt.watches.return_bell(bell);
    } else if poll.is_pending() {
        *waking = Some(Waking { bell, is_armed: false, holds_up_skips: true });
    }
    poll
}

#[inline]
fn poll_with<T>(future: &mut BoxedLocal<T>, waker: &Waker, prepare: impl FnOnce(&Waker)) -> Poll<T> {
    prepare(waker);
    future.poll(&mut Context::from_waker(waker))
}

/// The step of an act that nothing can wake.
pub(super) fn never<W>(cx: &mut Cx<'_, W>) -> Step {
    cx.rt.end_wait(cx.strand);
    Step::on(Cause::Branches { busy: false, waiting: true })
}
