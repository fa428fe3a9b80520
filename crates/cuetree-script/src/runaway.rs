//! Stopping a loop whose own signals keep it going while no time passes.
//!
//! The scheduler would play a million rounds of it in every tick. Putting each round off to the next tick would
//! lose the signals in between, so the loop fails.

use cuetree::{Act, Cx, Error, Persist, Persisted, Progress, Step, Walk};

use crate::limits::WAKES_PER_INSTANT;
use crate::node::locate;
use crate::tree::Word;

/// It keeps nothing from one tick to the next, so a save has nothing of it.
pub(crate) struct Watched<A> {
    act: A,
    word: Word,
    /// The tick and the time that the counts are for.
    instant: (u64, u64),
    wakes: u64,
    /// The messages on their way at the first wake. A burst is no runaway, however large.
    backlog: u64,
}

impl<A> Watched<A> {
    pub(crate) fn new(act: A, word: Word) -> Self {
        Self { act, word, instant: (u64::MAX, 0), wakes: 0, backlog: 0 }
    }
}

impl<A: Clone> Clone for Watched<A> {
    fn clone(&self) -> Self {
        Self::new(self.act.clone(), self.word)
    }

    fn clone_from(&mut self, source: &Self) {
        self.act.clone_from(&source.act);
        (self.word, self.instant.0) = (source.word, u64::MAX);
    }
}

impl<W, A: Act<W>> Act<W> for Watched<A> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let instant = (cx.tick(), cx.span().start);
        self.wakes = if std::mem::replace(&mut self.instant, instant) == instant { self.wakes + 1 } else { 0 };
        if self.wakes == 1 {
            self.backlog = cx.backlog();
        }
        if self.wakes > WAKES_PER_INSTANT + self.backlog {
            self.act.cancel(world, cx);
            let error = Error::new(format!(
                "signals have woken this loop {WAKES_PER_INSTANT} times while no time passed; put a `Wait` or a `WaitTicks` in it"
            ));
            return Step::Failed(locate(error, self.word.text, self.word.line));
        }
        self.act.run(world, cx)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.act.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.act.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        self.act.persist(place)
    }
}
