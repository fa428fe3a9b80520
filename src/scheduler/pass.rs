//! One pass: calling the tasks that are due, in spawn order.
//!
//! `line.passed` is set before each call, so it names the task that made a request or panicked.

use std::hint::{black_box, cold_path};
use std::ops::ControlFlow::{Break, Continue};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Scheduler;
use crate::act::{Cx, Due, Pools, Step};
use crate::runtime::{Flags, Pass, Requests, Runtime};
use crate::store::{IndexSet, StrandId, WORD, try_each_bit};

/// From about this many tasks on, one that wakes is unlikely to be in the cache (the wake and machines rows).
pub(super) const TOO_MANY_TO_CACHE: usize = 4096;
pub(super) const WARMED_AT_ONCE: usize = 64;
/// A pool that stops after fewer tasks than this is not asked to go on with the same word (the script row).
const SHORTEST_SWEEP: usize = 4;
/// How far a pass looks for full words to hand to a pool in one call (the busy row).
const WORDS_AT_ONCE: usize = 16;

impl<W: 'static> Scheduler<W> {
    /// Calls due tasks until none is left, or one makes a request or panics.
    #[inline]
    pub(super) fn call_due(&mut self, world: &mut W) {
        if self.rt.is_tracing() {
            return self.call_due_traced(world);
        }
        if self.rt.line.turn.is_some() && self.rt.line.passed == 0 && self.deliver_run(world) {
            return;
        }
        let call = || call_words(&mut self.pools, world, &mut self.rt, &self.requests);
        if let Err(panic) = catch_unwind(AssertUnwindSafe(call)) {
            let position = self.rt.line.passed - 1;
            if let Some((base, _)) = self.rt.line.due.first_word() {
                self.rt.line.due.remove_range(base..position + 1);
            }
            self.rt.unwound(position, panic);
        }
    }
}

/// Whether at most four bits are set. The processor fetches tasks that are closer together by itself.
#[inline]
fn is_sparse(word: u64) -> bool {
    (0..4).fold(word, |rest, _| rest & rest.wrapping_sub(1)) == 0
}

#[inline(never)]
fn call_words<W: 'static>(pools: &mut Pools<W>, world: &mut W, rt: &mut Runtime, requests: &Requests) {
    let busy = if rt.line.pass == Pass::Frame { Flags::BUSY } else { Flags::NONE };
    // A pass starts again here after each request, and must not warm the same tasks each time.
    let mut warm_until = match rt.tasks.len() >= TOO_MANY_TO_CACHE && rt.line.due.spans_several_words() {
        true => rt.line.passed + usize::from(rt.line.passed > 0) * WARMED_AT_ONCE * WORD,
        false => usize::MAX,
    };
    let mut cx = Cx::plain(rt, requests, 0);
    while let Some((base, word)) = cx.rt.line.due.first_word() {
        if base >= warm_until && is_sparse(word) {
            warm_until = warm_due(pools, cx.rt, base);
        }
        if word & (word - 1) == 0 {
            call_one(pools, world, &mut cx, base + word.trailing_zeros() as usize, busy);
            cx.rt.line.due.remove_word(base, word);
        } else if !call_alike(pools, world, &mut cx, base, word, busy) {
            call_mixed(pools, world, &mut cx, base, busy);
        }
        if requests.is_pending() {
            return;
        }
    }
}

/// If a word is likely to hold tasks of one kind only, has their pool call them, and those in the full words
/// that follow. Says `false` if the rest of the word is to be called one by one.
#[inline(never)]
fn call_alike<W: 'static>(
    pools: &mut Pools<W>,
    world: &mut W,
    cx: &mut Cx<'_, W>,
    base: usize,
    bits: u64,
    busy: Flags,
) -> bool {
    let Cx { rt, requests, .. } = cx;
    let (first, last) = (base + bits.trailing_zeros() as usize, base + bits.ilog2() as usize);
    let task = rt.tasks[first];
    let is_busy = task.flags.has(Flags::BUSY);
    if task.kind() != rt.tasks[last].kind() || task.flags.has(Flags::YIELDED) || is_busy != task.flags.has(busy) {
        return false;
    }
    let span = rt.task_span(first);
    let due = if task.flags.has(Flags::CLOCKED) {
        // Tasks that have been through the same pauses read the same time.
        let differs = |position| if rt.task_span(position) == span { Continue(()) } else { Break(position - base) };
        let count = try_each_bit(base..base + WORD, rt.tasks.end(), bits, differs).break_value().unwrap_or(WORD);
        Due { positions: base..base + WORD, bits: bits & u64::MAX >> (WORD - count), span }
    } else {
        Due { positions: base..base + WORD * rt.line.due.full_words(base, WORDS_AT_ONCE).max(1), bits, span }
    };
    if !is_busy {
        pools[task.pool].rouse(world, rt, requests, &due);
    } else if let Some((step, strand)) = pools[task.pool].sweep(world, rt, requests, &due) {
        take_answer(pools, rt, rt.line.passed - 1, strand, step);
    }
    let passed = rt.line.passed;
    rt.line.due.remove_range(first..passed);
    passed - first >= SHORTEST_SWEEP || requests.is_pending()
}

/// Calls the due tasks of one word until one makes a request.
#[inline(never)]
fn call_mixed<W: 'static>(pools: &mut Pools<W>, world: &mut W, cx: &mut Cx<'_, W>, base: usize, busy: Flags) {
    let word = cx.rt.line.due.word(base);
    let mut due = word;
    while due != 0 {
        let position = base + due.trailing_zeros() as usize;
        due &= due - 1;
        if !call_one(pools, world, cx, position, busy) {
            break;
        }
    }
    cx.rt.line.due.remove_word(base, word & !due);
}

/// Says `false` if the task made a request. `busy` is the flag of those whose `Continue` is no news in this pass.
#[inline(always)]
pub(super) fn call_one<W: 'static>(
    pools: &mut Pools<W>,
    world: &mut W,
    cx: &mut Cx<'_, W>,
    position: usize,
    busy: Flags,
) -> bool {
    let (task, requests) = (cx.rt.tasks[position], cx.requests);
    (cx.rt.line.passed, cx.position, cx.strand) = (position + 1, position, task.strand);
    if task.flags.has(Flags::YIELDED | Flags::CLOCKED) {
        cold_path();
        call_unusual(pools, world, cx.rt, requests, position);
    } else {
        match pools[task.pool].run(task.key, world, cx) {
            Step::Continue if task.flags.has(busy) && cx.strand == task.strand => {}
            step => take_answer(pools, cx.rt, position, cx.strand, step),
        }
    }
    !requests.is_pending()
}

/// Brings tasks into the cache, with their acts and strands. In loops as short as these the misses
/// overlap, where in a pass each waits for the one before. Takes `WARMED_AT_ONCE` at most.
#[inline(never)]
pub(super) fn warm<W: 'static>(pools: &Pools<W>, rt: &Runtime, positions: impl Iterator<Item = usize>) {
    let mut listed = [0; WARMED_AT_ONCE];
    let count = listed.iter_mut().zip(positions).map(|(place, position)| *place = position as u32).count();
    let tasks = listed[..count].iter().map(|&position| &rt.tasks[position as usize]);
    // One kind of miss at a time, because the others depend on the first.
    black_box(tasks.clone().fold(0, |read, task| read ^ task.kind() ^ task.key));
    black_box(tasks.clone().fold(false, |read, task| read ^ rt.strands.touch(task.strand)));
    black_box(tasks.filter(|task| task.is_live()).fold(0, |read, task| read ^ pools[task.pool].touch(task.key)));
}

/// Warms the next due tasks. Gives the position to do that again at.
#[inline(never)]
fn warm_due<W: 'static>(pools: &Pools<W>, rt: &Runtime, from: usize) -> usize {
    let (mut positions, mut count) = ([0; WARMED_AT_ONCE], 0);
    let full = rt.line.due.try_each(from..usize::MAX, |position| {
        (positions[count], count) = (position, count + 1);
        if count == WARMED_AT_ONCE { Break(position) } else { Continue(()) }
    });
    warm(pools, rt, positions[..count].iter().copied());
    full.break_value().map_or(usize::MAX, |last| last / WORD * WORD)
}

/// Calls a task that has a clock of its own, or that stopped for a request.
#[inline(never)]
pub(super) fn call_unusual<W: 'static>(
    pools: &mut Pools<W>,
    world: &mut W,
    rt: &mut Runtime,
    requests: &Requests,
    position: usize,
) {
    let task = rt.tasks[position];
    let mut cx = Cx::new(rt, requests, position);
    let step = match cx.rt.is_held(task.strand) {
        true => cx.rt.take_held(task.strand).into(),
        false => pools[task.pool].run(task.key, world, &mut cx),
    };
    let was_only_busy = task.flags.only(Flags::BUSY | Flags::YIELDED) == Flags::BUSY;
    let stays_busy = matches!(step, Step::Continue) && was_only_busy && cx.rt.line.pass == Pass::Frame;
    if !stays_busy || cx.strand != task.strand {
        take_answer(pools, cx.rt, position, cx.strand, step);
    }
}

/// Acts on what a task said, and drops its act if it has ended.
#[inline(always)]
fn take_answer<W: 'static>(pools: &mut Pools<W>, rt: &mut Runtime, position: usize, strand: StrandId, step: Step) {
    let task = rt.tasks[position];
    if rt.take_answer(position, strand, step) {
        pools[task.pool].remove(task.key);
    }
}
