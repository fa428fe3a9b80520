//! The table of tasks, in spawn order.
//!
//! A task's position in it is its bit in the sets of due and busy tasks, so reading those sets in
//! order is spawn order, with no sorting. Ended tasks leave gaps, which are closed between ticks.

use std::ops::{BitOr, Index, IndexMut};

use super::Runtime;
use crate::id::TaskId;
use crate::store::{IndexSet, SlabKey, StrandId, clone_in_place, push_tight};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags(u16);

impl Flags {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const STARTED: Self = Self(1);
    /// It is to be called in every tick.
    pub(crate) const BUSY: Self = Self(1 << 1);
    /// It stopped in the middle of a step, and is to carry on as soon as it may.
    pub(crate) const YIELDED: Self = Self(1 << 2);
    /// Its waits are off the timeline, as in a pause.
    pub(crate) const FROZEN: Self = Self(1 << 3);
    /// Its clock differs from the timeline's.
    pub(crate) const CLOCKED: Self = Self(1 << 4);
    /// It waits for other tasks before it starts.
    pub(crate) const GATED: Self = Self(1 << 5);
    /// It starts after the tasks already due, not among them.
    pub(crate) const LATE: Self = Self(1 << 6);
    /// It takes part in the skip that is going on.
    pub(crate) const SKIPPED: Self = Self(1 << 7);
    /// Some side table knows it, and must hear of its end.
    pub(crate) const NOTED: Self = Self(1 << 8);
    /// It has `Ties`.
    pub(crate) const TIED: Self = Self(1 << 9);

    #[inline]
    pub(crate) fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    #[inline]
    pub(crate) fn only(self, mask: Self) -> Self {
        Self(self.0 & mask.0)
    }

    #[inline]
    pub(crate) fn set(&mut self, flags: Self, on: bool) {
        self.0 = if on { self.0 | flags.0 } else { self.0 & !flags.0 };
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Where a task's act is stored: the pool of its type, and its key there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) pool: u16,
    pub(crate) key: u32,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Task {
    pub(crate) id: TaskId,
    pub(crate) key: u32,
    pub(crate) strand: StrandId,
    /// How often timers have woken it, or its spawners, in this tick.
    pub(crate) timer_wakes: u32,
    pub(crate) pool: u16,
    pub(crate) flags: Flags,
}

impl Task {
    /// Whether it has started, and is called only for what it waits for.
    #[inline]
    pub(crate) fn is_at_rest(&self) -> bool {
        self.flags.only(Flags::STARTED | Flags::BUSY | Flags::YIELDED) == Flags::STARTED
    }

    #[inline]
    pub(crate) fn is_live(&self) -> bool {
        self.pool != GONE
    }

    /// Its pool and its flags, to compare in one step.
    #[inline]
    pub(crate) fn kind(&self) -> u32 {
        u32::from(self.pool) | u32::from(self.flags.0) << 16
    }
}

/// A task's entries in the tables that only some tasks are in.
#[derive(Clone, Copy, Default)]
pub(super) struct Ties {
    /// Its first membership of a group.
    pub(super) groups: Option<SlabKey>,
    /// Its place among spawners and what they spawned.
    pub(super) kin: Option<SlabKey>,
    /// Its own clock.
    pub(super) clock: Option<SlabKey>,
}

/// The `pool` of a gap.
const GONE: u16 = u16::MAX;

#[derive(Default)]
pub(crate) struct Tasks {
    table: Vec<Task>,
    /// By position, as far as the last task that has any.
    ties: Vec<Ties>,
    gaps: usize,
    /// If there are gaps, the position of the first.
    first_gap: usize,
}
clone_in_place!([] Tasks { table, ties, gaps, first_gap });

impl Index<usize> for Tasks {
    type Output = Task;

    #[inline]
    fn index(&self, position: usize) -> &Task {
        &self.table[position]
    }
}

impl IndexMut<usize> for Tasks {
    #[inline]
    fn index_mut(&mut self, position: usize) -> &mut Task {
        &mut self.table[position]
    }
}

impl Tasks {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.table.len() - self.gaps
    }

    /// The position after the last, gaps included.
    #[inline]
    pub(crate) fn end(&self) -> usize {
        self.table.len()
    }

    /// As indexing, but with no panic, so that an unused answer costs nothing.
    #[inline]
    pub(crate) fn flags(&self, position: usize) -> Flags {
        self.table.get(position).map_or(Flags::NONE, |task| task.flags)
    }

    #[inline]
    pub(crate) fn is_live(&self, position: usize) -> bool {
        self[position].is_live()
    }

    #[inline]
    pub(super) fn ties(&self, position: usize) -> Ties {
        self.ties.get(position).copied().unwrap_or_default()
    }

    #[inline]
    pub(super) fn ties_mut(&mut self, position: usize) -> &mut Ties {
        self.table[position].flags.set(Flags::TIED, true);
        while self.ties.len() <= position {
            push_tight(&mut self.ties, Ties::default());
        }
        &mut self.ties[position]
    }

    /// The task must have had ties.
    #[inline]
    pub(super) fn take_ties(&mut self, position: usize) -> Ties {
        std::mem::take(&mut self.ties[position])
    }

    /// `id` must be above all that were added before.
    #[inline]
    pub(crate) fn push(&mut self, id: TaskId, Place { pool, key }: Place) -> usize {
        push_tight(&mut self.table, Task { id, key, strand: StrandId::NONE, timer_wakes: 0, pool, flags: Flags::NONE });
        self.table.len() - 1
    }

    #[inline]
    pub(super) fn remove(&mut self, position: usize) {
        let task = &mut self[position];
        (task.pool, task.flags) = (GONE, Flags::NONE);
        if self.gaps == 0 || position < self.first_gap {
            self.first_gap = position;
        }
        self.gaps += 1;
    }

    /// The positions that a task may be at. Ids rise by at least one a position, so it is at the first
    /// if no later task has gone, and at the last if no earlier one has.
    #[inline]
    fn bounds(&self, id: TaskId) -> Option<(usize, usize)> {
        let steps = |from: TaskId, to: TaskId| Some(usize::try_from(to.0.checked_sub(from.0)?).unwrap_or(usize::MAX));
        let (ahead, behind) = (steps(self.table.first()?.id, id)?, steps(id, self.table.last()?.id)?);
        Some(((self.table.len() - 1).saturating_sub(behind), ahead.min(self.table.len() - 1)))
    }

    /// Where the task is, if it is anywhere.
    #[inline]
    pub(crate) fn entry_of(&self, id: TaskId) -> Option<usize> {
        match self.bounds(id)? {
            (first, last) if first == last => Some(first),
            (first, last) => self.search(first, last, id),
        }
    }

    #[inline(never)]
    fn search(&self, first: usize, last: usize, id: TaskId) -> Option<usize> {
        let at_an_end = [first, last].into_iter().find(|&position| self[position].id == id);
        at_an_end.or_else(|| Some(first + self.table[first..last].binary_search_by_key(&id, |task| task.id).ok()?))
    }

    /// Where the task is, unless it has ended.
    #[inline]
    pub(crate) fn position(&self, id: TaskId) -> Option<usize> {
        self.entry_of(id).filter(|&position| self[position].id == id && self.is_live(position))
    }

    /// With their positions.
    pub(crate) fn live(&self) -> impl Iterator<Item = (usize, Task)> {
        self.table.iter().copied().enumerate().filter(|(_, task)| task.pool != GONE)
    }

    pub(crate) fn ids(&self) -> impl DoubleEndedIterator<Item = TaskId> {
        self.table.iter().filter(|task| task.pool != GONE).map(|task| task.id)
    }
}

impl Runtime {
    /// Closes the gaps once that moves no more tasks than have ended. Positions change.
    #[inline]
    pub(crate) fn compact(&mut self) {
        let Tasks { table, gaps, first_gap, .. } = &self.tasks;
        if *gaps > 0 && 2 * gaps >= table.len() - first_gap {
            self.close_gaps();
        }
    }

    fn close_gaps(&mut self) {
        let Tasks { table, ties, gaps, first_gap } = &mut self.tasks;
        let live = table.len() - std::mem::take(gaps);
        let mut from = *first_gap;
        for to in *first_gap..live {
            while table[from].pool == GONE {
                from += 1;
            }
            let task = table[from];
            table[to] = task;
            if task.flags.has(Flags::TIED) {
                ties.swap(to, from);
            }
            if !task.strand.is_none() {
                self.strands.make_root(task.strand, to);
            }
            for set in [&mut self.line.due, &mut self.line.busy, &mut self.line.fresh] {
                if !set.is_empty() && set.contains(from) {
                    set.remove(from);
                    set.insert(to);
                }
            }
            from += 1;
        }
        table.truncate(live);
    }
}
