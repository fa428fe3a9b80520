//! The table of waits.
//!
//! A strand is one line of execution: a task's root, or one child of a fork. It waits for at most
//! one thing at a time, and gets an entry here only once it first does. Entries point up to their
//! task, so a wake-up marks exactly the children that lead to it. They are threaded on intrusive
//! lists (a timer slot, a message type, a resource), so a wait starts and stops in constant time,
//! with no allocation and nothing left behind.

mod beside;

use std::ops::{Index, IndexMut};

use super::{clone_in_place, push_tight};

/// An entry of [`Strands`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StrandId(u32);

impl StrandId {
    /// A strand that has no entry. It indexes a dummy, which spares list code its branches.
    pub(crate) const NONE: Self = Self(0);

    #[inline]
    pub(crate) fn is_none(self) -> bool {
        self == Self::NONE
    }

    #[inline]
    pub(crate) fn number(self) -> u32 {
        self.0
    }
}

/// A list of strands.
pub(crate) type ListId = u32;

/// Set in `previous` when it names the list itself.
const HEAD: u32 = 1 << 31;
/// The `branch` of a task's root.
const ROOT: u32 = u32::MAX;
/// The `branch` of a strand that waits beside its parent.
const BESIDE: u32 = ROOT - 1;
/// A fork's record keeps its buffers for reuse up to this many children.
const REUSED_WIDTH: usize = 64;

/// What a strand waits for, and so what its `key` and `subject` hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum State {
    /// Nothing, or its cause has arrived.
    #[default]
    Idle,
    /// The deadline in `key`, on the wheel. A `subject` gives that deadline on the act's own clock.
    Timer,
    /// The deadline in `key`, which is near enough to be queued in order.
    TimerSoon,
    /// A timer that is due, and goes last at this instant.
    TimerLast,
    /// The tick in `key`. While paused, `key` is the ticks left.
    Ticks,
    /// A message on channel `subject` that passes the filter in `key`.
    Listening,
    /// As `Listening`, and the message being delivered is for it.
    Heard,
    /// The resource of watch `subject`, since the instant in `key`.
    Watching,
    /// The end of the task in `key`.
    Joining,
    /// The task that it joined has ended, with the outcome in `subject`.
    Joined,
    /// The start of a skip.
    SkipSignal,
    /// The exclusive thing that the ticket in `key` is for.
    Claiming,
    /// Its ticket has come up.
    Granted,
    /// A turn in the bucket lane in `subject`.
    Queued,
    /// Its turn has come.
    Served,
    /// The children in fork record `subject`.
    Forked,
    /// Its act has ended, and the result is held until the scheduler has served a request.
    Held,
}

impl State {
    /// Whether the passing of time alone cannot end this wait.
    #[inline]
    pub(crate) fn is_for_outside(self) -> bool {
        matches!(self, Self::Listening | Self::Watching | Self::Joining | Self::Claiming)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Strand {
    previous: u32,
    next: StrandId,
    /// The fork's strand, or for a root the task's position.
    parent: u32,
    branch: u32,
    pub(crate) key: u64,
    pub(crate) subject: u32,
    pub(crate) state: State,
    /// Its cause has arrived, or that of a strand below it, and it has not been called since.
    pub(crate) woken: bool,
    pub(crate) paused: bool,
    pub(crate) manner: Manner,
}

/// What sets a wait apart from others in the same state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Manner {
    #[default]
    Plain,
    /// A timer that fires after all else at its instant.
    Last,
    /// The same, of an act that only looks on, so it does not make a loop's round one that suspended.
    Onlooking,
    /// A timer of a busy act, which `Continue` leaves set.
    Alarm,
    /// A listener that keeps every message in a pause.
    KeepsAll,
    /// A wait for a skip, by an act that lets none pass.
    StopsSkip,
}

impl Strand {
    #[inline]
    pub(crate) fn is_waiting(&self) -> bool {
        !self.woken && !matches!(self.state, State::Idle | State::Forked | State::Held)
    }
}

#[derive(Default)]
struct ForkRecord {
    branches: Vec<StrandId>,
    woken: Vec<u32>,
    /// The frame in which the fork was last interrupted, and how many children it had passed.
    bookmark: (u64, usize),
}
clone_in_place!([] ForkRecord { branches, woken, bookmark });

pub(crate) struct Strands {
    entries: Vec<Strand>,
    vacant: StrandId,
    heads: Vec<StrandId>,
    vacant_lists: Vec<ListId>,
    forks: Vec<ForkRecord>,
    vacant_forks: Vec<u32>,
    /// Entries made in the current call that no task leads to yet, outermost first. A panic strands them.
    unattached: Vec<StrandId>,
    /// For each strand, the next that waits beside it or its host.
    beside: Vec<StrandId>,
}
clone_in_place!([] Strands { entries, vacant, heads, vacant_lists, forks, vacant_forks, unattached, beside });

impl Default for Strands {
    fn default() -> Self {
        Self {
            entries: vec![Strand::default()],
            vacant: StrandId::NONE,
            heads: Vec::new(),
            vacant_lists: Vec::new(),
            forks: Vec::new(),
            vacant_forks: Vec::new(),
            unattached: Vec::new(),
            beside: Vec::new(),
        }
    }
}

impl Index<StrandId> for Strands {
    type Output = Strand;

    #[inline]
    fn index(&self, id: StrandId) -> &Strand {
        &self.entries[id.0 as usize]
    }
}

impl IndexMut<StrandId> for Strands {
    #[inline]
    fn index_mut(&mut self, id: StrandId) -> &mut Strand {
        &mut self.entries[id.0 as usize]
    }
}

/// Entries.
impl Strands {
    /// Gives `id` an entry if it has none.
    #[inline]
    pub(crate) fn ensure(&mut self, id: &mut StrandId) -> StrandId {
        if id.is_none() {
            if self.vacant.is_none() {
                self.vacant = StrandId(self.entries.len() as u32);
                push_tight(&mut self.entries, Strand::default());
            }
            *id = self.vacant;
            self.vacant = std::mem::take(&mut self[*id]).next;
        }
        *id
    }

    /// As `ensure`, from inside a call, whose caller is to attach the entry when it returns.
    pub(crate) fn ensure_early(&mut self, mut id: StrandId) -> StrandId {
        if id.is_none() {
            self.ensure(&mut id);
            self.unattached.push(id);
        }
        id
    }

    /// Takes the innermost entry that is still to be attached.
    pub(crate) fn pop_unattached(&mut self) -> Option<StrandId> {
        self.unattached.pop()
    }

    /// The entry must be idle.
    #[inline]
    pub(crate) fn free(&mut self, id: StrandId) {
        self[id].next = std::mem::replace(&mut self.vacant, id);
    }

    #[inline]
    pub(crate) fn make_root(&mut self, id: StrandId, position: usize) {
        self.unattached.clear();
        let strand = &mut self[id];
        (strand.parent, strand.branch) = (position as u32, ROOT);
    }

    /// Marks the way from its task down to `id`. Gives the task's position if it is now due.
    #[inline(always)]
    pub(crate) fn wake(&mut self, mut id: StrandId) -> Option<usize> {
        loop {
            let strand = &mut self[id];
            if std::mem::replace(&mut strand.woken, true) {
                return None;
            }
            let (parent, branch) = (strand.parent, strand.branch);
            if branch == ROOT {
                return (!strand.paused).then_some(parent as usize);
            }
            id = StrandId(parent);
            if branch != BESIDE {
                self.note_woken(id, branch);
            }
        }
    }

    #[inline(never)]
    fn note_woken(&mut self, fork: StrandId, branch: u32) {
        let record = self[fork].subject as usize;
        self.forks[record].woken.push(branch);
    }

    /// The branch taken at each fork above `id`, innermost first, and last the task's position.
    pub(crate) fn ancestry(&self, id: StrandId) -> impl Iterator<Item = u32> {
        let parent = |id: &StrandId| (self[*id].branch != ROOT).then(|| StrandId(self[*id].parent));
        std::iter::successors(Some(id), parent).map(|id| match self[id].branch {
            ROOT => self[id].parent,
            branch => branch,
        })
    }

    pub(crate) fn task_position(&self, id: StrandId) -> usize {
        self.ancestry(id).last().expect("every strand has a root") as usize
    }

    /// Adds `id` and every strand below it to `found`.
    pub(crate) fn collect(&self, id: StrandId, found: &mut Vec<StrandId>) {
        let mut next = found.len();
        found.extend((!id.is_none()).then_some(id));
        while let Some(&id) = found.get(next) {
            found.extend(self.branches(id).iter().chain([&self.next_beside(id)]).filter(|branch| !branch.is_none()));
            next += 1;
        }
    }
}

/// Forks.
impl Strands {
    #[inline]
    pub(crate) fn record(&self, fork: StrandId) -> Option<usize> {
        let strand = self.entries.get(fork.0 as usize)?;
        (strand.state == State::Forked).then_some(strand.subject as usize)
    }

    /// The entries of the children of `fork`, as far as the last that has had one.
    #[inline]
    pub(crate) fn branches(&self, fork: StrandId) -> &[StrandId] {
        self.record(fork).and_then(|record| self.forks.get(record)).map_or(&[], |record| &record.branches)
    }

    #[inline]
    pub(crate) fn branch(&self, fork: StrandId, index: usize) -> StrandId {
        self.branch_in(self.record(fork), index)
    }

    #[inline]
    pub(crate) fn branch_in(&self, record: Option<usize>, index: usize) -> StrandId {
        record.and_then(|record| self.forks.get(record)?.branches.get(index)).copied().unwrap_or_default()
    }

    /// The children of `fork` that were woken since it was last entered.
    pub(crate) fn woken_branches(&self, fork: StrandId) -> impl Iterator<Item = StrandId> {
        let woken = self.record(fork).into_iter().flat_map(|record| &self.forks[record].woken);
        woken.map(move |&index| self.branch(fork, index as usize))
    }

    /// `fork` must be idle or forked.
    fn ensure_record(&mut self, fork: &mut StrandId) -> usize {
        *fork = self.ensure_early(*fork);
        let fork = *fork;
        self.record(fork).unwrap_or_else(|| {
            let record = self.vacant_forks.pop().unwrap_or_else(|| {
                push_tight(&mut self.forks, ForkRecord::default());
                self.forks.len() as u32 - 1
            });
            (self[fork].state, self[fork].subject) = (State::Forked, record);
            record as usize
        })
    }

    /// Gives the fork's entry, which is new if it had none.
    #[cold]
    #[must_use]
    pub(crate) fn set_bookmark(&mut self, mut fork: StrandId, frame: u64, passed: usize) -> StrandId {
        let record = self.ensure_record(&mut fork);
        self.forks[record].bookmark = (frame, passed);
        fork
    }

    /// Forgets the entry of a child of `fork`, and gives it.
    pub(crate) fn take_branch(&mut self, fork: StrandId, index: usize) -> StrandId {
        let record = self[fork].subject as usize;
        std::mem::take(&mut self.forks[record].branches[index])
    }

    /// Records `child` as the entry of a child of `fork`. Gives the fork's entry, which is new if it had none.
    #[must_use]
    pub(crate) fn set_branch(&mut self, mut fork: StrandId, index: usize, child: StrandId) -> StrandId {
        self.unattached.pop_if(|id| *id == child);
        let record = self.ensure_record(&mut fork);
        let branches = &mut self.forks[record].branches;
        if branches.len() <= index {
            branches.resize(index + 1, StrandId::NONE);
        }
        branches[index] = child;
        (self[child].parent, self[child].branch) = (fork.0, index as u32);
        fork
    }

    /// Hands over the children of `fork` that were woken since the last call, and gives how many
    /// children it has already passed in `frame`.
    #[inline]
    pub(crate) fn enter(&mut self, fork: StrandId, frame: u64, mut each: impl FnMut(usize)) -> usize {
        let Some(record) = self.record(fork) else { return 0 };
        self[fork].woken = false;
        let record = &mut self.forks[record];
        record.woken.drain(..).for_each(|index| each(index as usize));
        if record.bookmark.0 == frame { record.bookmark.1 } else { 0 }
    }

    /// Takes one child's entry from `fork`. With none left, gives its record back.
    pub(crate) fn dismantle(&mut self, fork: StrandId) -> Option<StrandId> {
        let number = self[fork].subject;
        let record = &mut self.forks[number as usize];
        let child = std::iter::from_fn(|| record.branches.pop()).find(|child| !child.is_none());
        if child.is_none() {
            record.woken.clear();
            record.bookmark = (0, 0);
            if record.branches.capacity() > REUSED_WIDTH {
                *record = ForkRecord::default();
            }
            self.vacant_forks.push(number);
        }
        child
    }
}

/// Lists.
impl Strands {
    /// Makes `count` lists with consecutive ids, and gives the first.
    pub(crate) fn new_lists(&mut self, count: usize) -> ListId {
        let first = self.heads.len();
        self.heads.reserve_exact(count);
        self.heads.resize(first + count, StrandId::NONE);
        first as ListId
    }

    #[inline]
    pub(crate) fn new_list(&mut self) -> ListId {
        self.vacant_lists.pop().unwrap_or_else(|| {
            push_tight(&mut self.heads, StrandId::NONE);
            self.heads.len() as ListId - 1
        })
    }

    /// The list must be empty.
    #[inline]
    pub(crate) fn free_list(&mut self, list: ListId) {
        self.vacant_lists.push(list);
    }

    #[inline]
    pub(crate) fn first(&self, list: ListId) -> StrandId {
        self.heads[list as usize]
    }

    #[inline]
    pub(crate) fn next(&self, id: StrandId) -> StrandId {
        self[id].next
    }

    #[inline]
    pub(crate) fn link(&mut self, list: ListId, id: StrandId) {
        let next = std::mem::replace(&mut self.heads[list as usize], id);
        self[next].previous = id.0;
        let strand = &mut self[id];
        (strand.previous, strand.next) = (list | HEAD, next);
    }

    pub(crate) fn is_linked(&self, id: StrandId) -> bool {
        self[id].previous != 0
    }

    /// The strands on `list`, latest first.
    pub(crate) fn on_list(&self, list: ListId) -> impl Iterator<Item = StrandId> {
        std::iter::successors(Some(self.first(list)), |&id| Some(self.next(id))).take_while(|id| !id.is_none())
    }

    /// Takes `id` off its list, if it is on one.
    #[inline]
    pub(crate) fn unlink(&mut self, id: StrandId) {
        let strand = &mut self[id];
        let (previous, next) = (std::mem::take(&mut strand.previous), strand.next);
        match previous {
            0 => return,
            HEAD.. => self.heads[(previous - HEAD) as usize] = next,
            _ => self[StrandId(previous)].next = next,
        }
        self[next].previous = previous;
    }

    /// As `drain` for `N` lists with consecutive ids, going down them abreast so that their cache misses overlap.
    #[inline(always)]
    pub(crate) fn drain_abreast<const N: usize>(&mut self, first: ListId, mut each: impl FnMut(&mut Self, StrandId)) {
        let mut ids: [_; N] = std::array::from_fn(|list| std::mem::take(&mut self.heads[first as usize + list]));
        while ids.iter().any(|id| !id.is_none()) {
            let next = ids.map(|id| self[id].next);
            for id in ids.into_iter().filter(|id| !id.is_none()) {
                self[id].previous = 0;
                each(self, id);
            }
            ids = next;
        }
    }

    /// Empties `list` and hands over each strand, which `each` may link anywhere.
    #[inline(always)]
    pub(crate) fn drain(&mut self, list: ListId, mut each: impl FnMut(&mut Self, StrandId)) {
        let mut id = std::mem::take(&mut self.heads[list as usize]);
        while !id.is_none() {
            let strand = &mut self[id];
            let next = strand.next;
            strand.previous = 0;
            each(self, id);
            id = next;
        }
    }
}
