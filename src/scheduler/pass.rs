//! One pass: calling the tasks that are due, in spawn order.
//!
//! `line.passed` is set before each call, so it names the task that made a request or panicked.

use std::any::Any;
use std::hint::{black_box, cold_path};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Scheduler;
use crate::act::{Cx, Pools, Step, Suspension};
use crate::runtime::{Cause, Flags, Pass, Requests, Runtime, Task};
use crate::store::{IndexSet, StrandId, WORD};

/// From about this many tasks on, one that wakes is unlikely to be in the cache (the wake and machines rows).
pub(super) const TOO_MANY_TO_CACHE: usize = 4096;
pub(super) const WARMED_AT_ONCE: usize = 64;

impl<W: 'static> Scheduler<W> {
    /// Calls due tasks until none is left, or one makes a request or panics.
    #[inline]
    pub(super) fn call_due(&mut self, world: &mut W) {
        if self.rt.is_tracing() {
            return self.call_due_traced(world);
        }
        if self.rt.line.turn.is_some() && self.deliver_run(world) {
            return;
        }
        let call = || call_words(&mut self.pools, world, &mut self.rt, &self.requests);
        if let Err(panic) = catch_unwind(AssertUnwindSafe(call)) {
            let position = self.rt.line.passed - 1;
            if let Some((base, _)) = self.rt.line.due.first_word() {
                self.rt.line.due.remove_word(base, bits_before(position + 1 - base));
            }
            self.rt.unwound(position, panic);
        }
    }

    /// If the current message and the next few are all for the same `each_event` tasks, delivers them
    /// with no pass for each. Says whether it did.
    #[inline(never)]
    fn deliver_run(&mut self, world: &mut W) -> bool {
        let Self { pools, rt, requests, hearers, .. } = self;
        let count = rt.messages_alike(hearers);
        let Some(turn) = rt.line.turn.filter(|_| count > 0) else { return false };
        if !hearers.iter().all(|(_, task)| pools[task.pool].hear(task.key, world, None)) {
            return false;
        }
        // How many messages after the current one it has come, and how many tasks have heard that one.
        let mut reached = (0, 0);
        let deliver = || {
            hear_each(pools, world, requests, hearers, &mut reached, count, |after| rt.bus.untyped_after(turn, after))
        };
        let panic = catch_unwind(AssertUnwindSafe(deliver)).err();
        rt.turn_past(reached.0);
        for &(position, _) in &hearers[..reached.1] {
            rt.has_heard(position);
            rt.line.passed = position + 1;
        }
        if let Some(panic) = panic {
            rt.unwound(rt.line.passed - 1, panic);
        }
        true
    }
}

#[inline(never)]
fn hear_each<'a, W: 'static>(
    pools: &mut Pools<W>,
    world: &mut W,
    requests: &Requests,
    hearers: &[(usize, Task)],
    reached: &mut (usize, usize),
    count: usize,
    message: impl Fn(usize) -> &'a dyn Any,
) {
    for after in 0..=count {
        let message = message(after);
        *reached = (after, 0);
        for (_, task) in hearers {
            reached.1 += 1;
            pools[task.pool].hear(task.key, world, Some(message));
            if requests.is_pending() {
                return;
            }
        }
    }
}

/// Whether at most four bits are set. The processor fetches tasks that are closer together by itself.
#[inline]
fn is_sparse(word: u64) -> bool {
    (0..4).fold(word, |rest, _| rest & rest.wrapping_sub(1)) == 0
}

/// The lowest `count` bits, of at most 64.
#[inline]
fn bits_before(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}

#[inline(never)]
fn call_words<W: 'static>(pools: &mut Pools<W>, world: &mut W, rt: &mut Runtime, requests: &Requests) {
    let is_frame = rt.line.pass == Pass::Frame;
    // A pass starts again here after each request, and must not warm the same tasks each time.
    let mut warm_until = match rt.tasks.len() >= TOO_MANY_TO_CACHE && rt.line.due.spans_several_words() {
        true => rt.line.passed + usize::from(rt.line.passed > 0) * WARMED_AT_ONCE * WORD,
        false => usize::MAX,
    };
    while let Some((base, word)) = rt.line.due.first_word() {
        if base >= warm_until && is_sparse(word) {
            warm_until = warm_due(pools, rt, base);
        }
        let mut due = word;
        // A word that is likely to hold tasks of one kind only goes to their pool, which calls them faster.
        if is_frame
            && word & (word - 1) != 0
            && let (first, last) = (base + word.trailing_zeros() as usize, base + word.ilog2() as usize)
            && let task = rt.tasks[first]
            && task.kind() == rt.tasks[last].kind()
        {
            rt.line.passed = first;
            let unrecorded = match task.flags {
                Flags::NONE => pools[task.pool].start(world, rt, requests, base, word),
                flags if task.is_only_busy() && !flags.has(Flags::CLOCKED) => {
                    pools[task.pool].sweep(world, rt, requests, base, word)
                }
                _ => None,
            };
            if let Some((step, strand)) = unrecorded {
                record(pools, rt, requests, rt.line.passed - 1, strand, step);
            }
            due &= !bits_before(rt.line.passed - base);
        }
        if due != 0 && !requests.is_pending() {
            due = call_word(pools, world, rt, requests, base, due);
        }
        rt.line.due.remove_word(base, word & !due);
        if requests.is_pending() {
            return;
        }
    }
}

/// Calls the tasks of one word until one makes a request. Gives the bits that are left.
#[inline(always)]
fn call_word<W: 'static>(
    pools: &mut Pools<W>,
    world: &mut W,
    rt: &mut Runtime,
    requests: &Requests,
    base: usize,
    mut due: u64,
) -> u64 {
    let busy = if rt.line.pass == Pass::Frame { Flags::BUSY } else { Flags::NONE };
    let mut cx = Cx::plain(rt, requests, base);
    while due != 0 {
        let position = base + due.trailing_zeros() as usize;
        due &= due - 1;
        if !call_one(pools, world, &mut cx, requests, position, busy) {
            break;
        }
    }
    due
}

/// Says `false` if the task made a request. `busy` is the flag of those whose `Continue` is no news in this pass.
#[inline(always)]
pub(super) fn call_one<W: 'static>(
    pools: &mut Pools<W>,
    world: &mut W,
    cx: &mut Cx<'_, W>,
    requests: &Requests,
    position: usize,
    busy: Flags,
) -> bool {
    let task = cx.rt.tasks[position];
    (cx.rt.line.passed, cx.position, cx.strand) = (position + 1, position, task.strand);
    if task.flags.has(Flags::YIELDED | Flags::CLOCKED) {
        cold_path();
        call_unusual(pools, world, cx.rt, requests, position);
    } else {
        let was_at_rest = task.flags.only(Flags::STARTED | Flags::BUSY) == Flags::STARTED;
        match pools[task.pool].run(task.key, world, cx) {
            Step::Continue if task.flags.has(busy) && cx.strand == task.strand && !requests.is_pending() => {
                return true;
            }
            Step::Suspended(Suspension(Cause::Branches { busy: false, .. }))
                if was_at_rest && cx.strand == task.strand => {}
            // Made anew, because copying a step stalls on the store of its tag.
            Step::Done => record(pools, cx.rt, requests, position, cx.strand, Step::Done),
            step => record(pools, cx.rt, requests, position, cx.strand, step),
        }
    }
    !requests.is_pending()
}

/// Brings tasks into the cache, with their acts and strands. In loops as short as these the misses
/// overlap, where in a pass each waits for the one before.
#[inline(never)]
pub(super) fn warm<W: 'static>(pools: &Pools<W>, rt: &Runtime, positions: &[u32]) {
    let tasks = positions.iter().map(|&position| &rt.tasks[position as usize]);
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
        (positions[count], count) = (position as u32, count + 1);
        if count == WARMED_AT_ONCE { ControlFlow::Break(position) } else { ControlFlow::Continue(()) }
    });
    warm(pools, rt, &positions[..count]);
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
    let stays_busy = matches!(step, Step::Continue) && task.is_only_busy() && cx.rt.line.pass == Pass::Frame;
    if !stays_busy || cx.strand != task.strand {
        record(pools, cx.rt, requests, position, cx.strand, step);
    }
}

/// Acts on what a task said, and drops its act if it has ended.
#[inline(always)]
fn record<W: 'static>(
    pools: &mut Pools<W>,
    rt: &mut Runtime,
    requests: &Requests,
    position: usize,
    strand: StrandId,
    step: Step,
) {
    /// Each commonest step has a copy of its own, in which the rest folds away.
    #[inline(never)]
    fn apart<W: 'static>(
        pools: &mut Pools<W>,
        rt: &mut Runtime,
        position: usize,
        mut strand: StrandId,
        answer: impl FnOnce() -> (Step, bool),
    ) {
        let (task, (step, interrupted)) = (rt.tasks[position], answer());
        let rest = rt.rest(position, &mut strand, step, interrupted);
        if rt.settle(position, strand, rest) {
            pools[task.pool].remove(task.key);
        }
    }
    match step {
        Step::Done if !requests.is_pending() => apart(pools, rt, position, strand, || (Step::Done, false)),
        Step::Continue => apart(pools, rt, position, strand, || (Step::Continue, false)),
        Step::Suspended(Suspension(Cause::Ticks(count))) => {
            apart(pools, rt, position, strand, move || (Step::on(Cause::Ticks(count)), false))
        }
        step => apart(pools, rt, position, strand, || (step, requests.is_pending())),
    }
}
