//! Where a script leaves jobs for its host, and finds the answers.
//!
//! The script uses it only while it is polled, and the host only between polls.

use std::any::Any;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use smallvec::SmallVec;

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

    fn answer(&mut self, result: Result<(), Error>) -> Self::Output;
}

enum Entry<W> {
    Free,
    /// A waker is kept only if it is not the host's own, as inside a `FuturesUnordered`.
    Asked(Box<dyn Job<W>>, Option<Waker>),
    Running(Option<Waker>),
    Answered(Box<dyn Job<W>>, Result<(), Error>),
    /// Its future was dropped, and the host has yet to cancel it.
    Abandoned,
}

pub(super) struct Desk<W> {
    entries: SmallVec<[Entry<W>; 1]>,
    /// The lowest is reused first, so the branches of a `zip` keep their order from job to job.
    free: BinaryHeap<Reverse<u32>>,
    pub(super) asked: SmallVec<[u32; 4]>,
    abandoned: BinaryHeap<u32>,
    /// The address by which the host's own waker is known.
    pub(super) own_waker: usize,
}

impl<W: 'static> Desk<W> {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            entries: SmallVec::new(),
            free: BinaryHeap::new(),
            asked: SmallVec::new(),
            abandoned: BinaryHeap::new(),
            own_waker: 0,
        }
    }

    #[inline]
    fn ask(&mut self, job: Box<dyn Job<W>>, waker: Option<Waker>) -> u32 {
        let entry = Entry::Asked(job, waker);
        let number = match self.free.pop() {
            Some(Reverse(number)) => {
                self.entries[number as usize] = entry;
                number
            }
            None => {
                self.entries.push(entry);
                self.entries.len() as u32 - 1
            }
        };
        self.asked.push(number);
        number
    }

    /// Frees an entry, and gives what it held.
    #[inline]
    fn clear(&mut self, number: u32) -> Entry<W> {
        if let Some(last) = (number as usize + 1 == self.entries.len()).then(|| self.entries.pop()).flatten() {
            return last;
        }
        self.free.push(Reverse(number));
        std::mem::replace(&mut self.entries[number as usize], Entry::Free)
    }

    /// The job of an entry in `asked`, unless its future has been dropped since.
    #[inline]
    pub(super) fn begin(&mut self, number: u32) -> Option<Box<dyn Job<W>>> {
        let entry = self.entries.get_mut(number as usize).filter(|entry| matches!(entry, Entry::Asked(..)))?;
        let Entry::Asked(job, waker) = std::mem::replace(entry, Entry::Free) else { return None };
        *entry = Entry::Running(waker);
        Some(job)
    }

    /// Leaves the answer to a running job, and gives the waker to wake.
    #[inline]
    pub(super) fn answer(&mut self, number: u32, job: Box<dyn Job<W>>, result: Result<(), Error>) -> Option<Waker> {
        match std::mem::replace(&mut self.entries[number as usize], Entry::Answered(job, result)) {
            Entry::Running(waker) => waker,
            _ => None,
        }
    }

    /// Frees the last entry whose job is to be cancelled, and gives its number.
    #[inline]
    pub(super) fn next_abandoned(&mut self) -> Option<u32> {
        self.abandoned.pop().inspect(|&number| drop(self.clear(number)))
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

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<J::Output> {
        let mut desk = self.desk.borrow_mut();
        let waker = |own| (context.waker().data().addr() != own).then(|| context.waker().clone());
        let own_waker = desk.own_waker;
        if let Some(job) = self.job.take() {
            self.number = Some(desk.ask(job, waker(own_waker)));
            return Poll::Pending;
        }
        let number = self.number.expect("a future is not polled after it is ready");
        if let Entry::Asked(_, kept) | Entry::Running(kept) = &mut desk.entries[number as usize] {
            *kept = waker(own_waker);
            return Poll::Pending;
        }
        self.number = None;
        let Entry::Answered(mut job, result) = desk.clear(number) else { unreachable!("its future holds the entry") };
        drop(desk);
        let job: &mut dyn Any = &mut *job;
        Poll::Ready(job.downcast_mut::<J>().expect("an entry keeps its job").answer(result))
    }
}

impl<W, J> Drop for Awaited<'_, W, J> {
    #[inline]
    fn drop(&mut self) {
        if let Some(number) = self.number {
            drop(withdraw(self.desk, number));
        }
    }
}

/// Gives the entry back, so that user code in it is dropped outside the borrow.
fn withdraw<W: 'static>(desk: &RefCell<Desk<W>>, number: u32) -> Entry<W> {
    let mut desk = desk.borrow_mut();
    if !matches!(desk.entries[number as usize], Entry::Running(_)) {
        return desk.clear(number);
    }
    desk.abandoned.push(number);
    std::mem::replace(&mut desk.entries[number as usize], Entry::Abandoned)
}
