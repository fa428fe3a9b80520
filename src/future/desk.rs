//! Where a script leaves jobs for its host, and finds the answers.
//!
//! The script uses it only while it is polled, and the host only between polls.

use std::any::Any;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use crate::act::{Cx, Progress, Step, Walk};
use crate::error::Error;

/// An act that need not be `Clone`.
pub(super) trait Job<W>: Any {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step;

    fn cancel(&mut self, _: &mut W, _: &mut Cx<'_, W>) {}

    fn walk(&self, _: &mut Walk<'_, W>) -> Progress {
        Progress::UNSTARTED
    }
}

/// What awaiting a job gives.
pub(super) trait Answer {
    type Output;

    /// `job` is of this type, and has ended.
    fn answer(job: Box<dyn Any>, error: Option<Error>) -> Self::Output;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Free,
    Asked,
    /// The host has the job.
    Running,
    Answered,
    /// Its future was dropped, and the host has yet to cancel it.
    Abandoned,
}

struct Entry<W> {
    state: State,
    job: Option<Box<dyn Job<W>>>,
    error: Option<Error>,
    /// Kept only if it is not the host's own, as inside a `FuturesUnordered`.
    waker: Option<Waker>,
}

impl<W> Entry<W> {
    const FREE: Self = Self { state: State::Free, job: None, error: None, waker: None };

    /// The entry must hold no job.
    #[inline(always)]
    fn leave(&mut self, job: Box<dyn Job<W>>, state: State) {
        self.state = state;
        fill(&mut self.job, job);
    }
}

/// Fills an empty place, with no code to drop what was there.
#[inline(always)]
pub(super) fn fill<T>(place: &mut Option<T>, value: T) {
    debug_assert!(place.is_none());
    std::mem::forget(place.replace(value));
}

/// The number of the entry that needs no table. Most scripts never use another.
pub(super) const FIRST: u32 = 0;

/// The entries after the first.
struct Table<W> {
    entries: Vec<Entry<W>>,
    /// The lowest is reused first, so the branches of a `zip` keep their order from job to job.
    free: BinaryHeap<Reverse<u32>>,
    /// Those that may have been asked for or abandoned since the host last looked.
    changed: Vec<u32>,
}

pub(super) struct Desk<W> {
    first: Entry<W>,
    table: Option<Box<Table<W>>>,
    /// The address by which the host's own waker is known.
    own_waker: usize,
    /// How many entries keep a waker.
    foreign_wakers: u32,
}

/// What a poll has done to an entry.
pub(super) enum Change<W> {
    Asked(Box<dyn Job<W>>),
    Abandoned,
}

impl<W> Default for Desk<W> {
    #[inline]
    fn default() -> Self {
        Self { first: Entry::FREE, table: None, own_waker: 0, foreign_wakers: 0 }
    }
}

impl<W: 'static> Desk<W> {
    #[inline]
    pub(super) fn set_own_waker(&mut self, waker: &Waker) {
        self.own_waker = waker.data().addr();
    }

    /// Whether a job is awaited inside a combinator that has wakers of its own.
    pub(super) fn has_foreign_wakers(&self) -> bool {
        self.foreign_wakers > 0
    }

    /// Notes who is to be woken for an entry's answer.
    #[inline(always)]
    fn note_waker(&mut self, number: u32, waker: &Waker) {
        let is_foreign = waker.data().addr() != self.own_waker;
        if is_foreign || self.has_foreign_wakers() {
            self.replace_waker(number, is_foreign.then(|| waker.clone()));
        }
    }

    #[inline(never)]
    fn replace_waker(&mut self, number: u32, waker: Option<Waker>) -> Option<Waker> {
        self.foreign_wakers += u32::from(waker.is_some());
        let old = std::mem::replace(&mut self.entry(number).waker, waker);
        self.foreign_wakers -= u32::from(old.is_some());
        old
    }

    #[inline(always)]
    fn entry(&mut self, number: u32) -> &mut Entry<W> {
        if number == FIRST {
            return &mut self.first;
        }
        &mut self.table.as_mut().expect("the table has the other entries").entries[number as usize - 1]
    }

    #[inline(always)]
    fn ask(&mut self, job: Box<dyn Job<W>>, waker: &Waker) -> u32 {
        let number = if self.first.state == State::Free { FIRST } else { self.further_entry() };
        self.entry(number).leave(job, State::Asked);
        self.note_waker(number, waker);
        number
    }

    /// Frees an entry whose job has ended, and gives that and its error.
    #[inline(always)]
    fn collect(&mut self, number: u32, waker: &Waker) -> Option<(Box<dyn Job<W>>, Option<Error>)> {
        let entry = self.entry(number);
        if entry.state != State::Answered {
            self.note_waker(number, waker);
            return None;
        }
        let answer = (entry.job.take()?, entry.error.take());
        self.free(number);
        Some(answer)
    }

    #[inline(never)]
    fn further_entry(&mut self) -> u32 {
        let empty = || Box::new(Table { entries: Vec::new(), free: BinaryHeap::new(), changed: Vec::new() });
        let table = self.table.get_or_insert_with(empty);
        let Reverse(number) = table.free.pop().unwrap_or_else(|| {
            table.entries.push(Entry::FREE);
            Reverse(table.entries.len() as u32)
        });
        *table.changed.push_mut(number)
    }

    /// The entry must hold nothing.
    #[inline(always)]
    fn free(&mut self, number: u32) {
        self.entry(number).state = State::Free;
        if number != FIRST {
            self.reuse(number);
        }
    }

    #[inline(never)]
    fn reuse(&mut self, number: u32) {
        self.table.iter_mut().for_each(|table| table.free.push(Reverse(number)));
    }

    /// Takes the first entry's job, if asking for that is all that the last poll did.
    #[inline]
    pub(super) fn only_request(&mut self) -> Option<Box<dyn Job<W>>> {
        if self.first.state != State::Asked || self.table.as_ref().is_some_and(|table| !table.changed.is_empty()) {
            return None;
        }
        self.first.state = State::Running;
        self.first.job.take()
    }

    /// Hands over what the last poll did, last entry first.
    pub(super) fn take_changes(&mut self, mut each: impl FnMut(u32, Change<W>)) {
        self.table.iter_mut().for_each(|table| table.changed.sort_unstable());
        loop {
            let number = self.table.as_mut().and_then(|table| table.changed.pop()).unwrap_or(FIRST);
            let entry = self.entry(number);
            if entry.state == State::Abandoned {
                self.free(number);
                each(number, Change::Abandoned);
            } else if let Some(job) = entry.job.take_if(|_| entry.state == State::Asked) {
                entry.state = State::Running;
                each(number, Change::Asked(job));
            }
            if number == FIRST {
                return;
            }
        }
    }

    /// Leaves the answer to a running job, and gives the waker to wake.
    #[inline(always)]
    pub(super) fn answer(&mut self, number: u32, job: Box<dyn Job<W>>, error: Option<Error>) -> Option<Waker> {
        let entry = self.entry(number);
        entry.leave(job, State::Answered);
        error.into_iter().for_each(|error| fill(&mut entry.error, error));
        if self.has_foreign_wakers() { self.replace_waker(number, None) } else { None }
    }

    /// Gives back the entry of a future that is dropped, so that user code in it is dropped outside the borrow.
    fn withdraw(&mut self, number: u32) -> Entry<W> {
        let entry = std::mem::replace(self.entry(number), Entry { state: State::Abandoned, ..Entry::FREE });
        self.foreign_wakers -= u32::from(entry.waker.is_some());
        if entry.state != State::Running {
            self.free(number);
        } else if let Some(table) = self.table.as_mut().filter(|_| number != FIRST) {
            table.changed.push(number);
        }
        entry
    }
}

/// The future of one job. The job is asked for at the first poll, and cancelled when this is dropped.
pub(super) struct Awaited<'a, W: 'static, J> {
    desk: &'a RefCell<Desk<W>>,
    job: Option<Box<J>>,
    number: Option<u32>,
}

impl<'a, W, J> Awaited<'a, W, J> {
    #[inline]
    pub(super) fn new(desk: &'a RefCell<Desk<W>>, job: J) -> Self {
        Self { desk, job: Some(Box::new(job)), number: None }
    }
}

impl<W, J: Job<W> + Answer> Future for Awaited<'_, W, J> {
    type Output = J::Output;

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<J::Output> {
        if let Some(job) = self.job.take() {
            self.number = Some(self.desk.borrow_mut().ask(job, context.waker()));
            return Poll::Pending;
        }
        let number = self.number.expect("a future is not polled after it is ready");
        let Some((job, error)) = self.desk.borrow_mut().collect(number, context.waker()) else { return Poll::Pending };
        self.number = None;
        Poll::Ready(J::answer(job, error))
    }
}

impl<W, J> Drop for Awaited<'_, W, J> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        fn withdraw<W: 'static>(desk: &RefCell<Desk<W>>, number: u32) {
            // Bound to a name, so that it is dropped after the borrow has ended.
            let _entry = desk.borrow_mut().withdraw(number);
        }
        if let Some(number) = self.number {
            withdraw(self.desk, number);
        }
    }
}
