//! Polling a future with a scheduler's waker, and waiting for that to be woken.

use std::task::{Context, Poll};

use futures_lite::FutureExt;
use futures_lite::future::BoxedLocal;

use crate::act::{Cx, Step};
use crate::resource::Bell;
use crate::runtime::Cause;

/// A wait for the waker that a pending future has kept.
pub(super) struct Waking {
    bell: Box<Bell>,
    is_armed: bool,
}

impl Waking {
    /// Is done at the first instant of the tick after the wake.
    pub(super) fn run<W>(&mut self, holds_up_skips: bool, cx: &mut Cx<'_, W>) -> Step {
        if std::mem::replace(&mut self.is_armed, true) {
            return Step::Done;
        }
        let watch = cx.rt.watches.watch_bell(&mut cx.rt.strands, &self.bell, holds_up_skips);
        Step::on(cx.rt.watch_cause(watch))
    }
}

/// Polls `future`, whose last wait, if any, must have ended. Leaves the next wait in `waking`, or
/// `None` if no waker was kept.
#[inline]
pub(super) fn poll<T, W>(
    future: &mut BoxedLocal<T>,
    waking: &mut Option<Waking>,
    cx: &mut Cx<'_, W>,
    prepare: impl FnOnce(&Context<'_>),
) -> Poll<T> {
    let bell = match waking.take() {
        Some(Waking { bell, .. }) => {
            bell.hush();
            bell
        }
        None => cx.rt.watches.lend_bell(),
    };
    let mut context = Context::from_waker(bell.waker());
    prepare(&context);
    let poll = future.poll(&mut context);
    if bell.is_unused() {
        cx.rt.watches.return_bell(bell);
    } else if poll.is_pending() {
        *waking = Some(Waking { bell, is_armed: false });
    }
    poll
}

/// The step of an act that nothing can wake.
pub(super) fn never<W>(cx: &mut Cx<'_, W>) -> Step {
    cx.rt.end_wait(cx.strand);
    Step::on(Cause::Branches { busy: false, waiting: true })
}
