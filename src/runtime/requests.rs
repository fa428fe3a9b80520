//! What acts and remotes have asked of the scheduler.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use super::{Change, Place, Site};
use crate::bus::{Bus, Origin, is_oversized};
use crate::id::{Group, Name, Target, TaskId};
use crate::store::{Map, TypeMap, counterpart};

#[derive(Clone)]
pub(crate) enum Command {
    Cancel(Target),
    /// Cancels a task some of whose code panicked, as failed.
    Abort(TaskId),
    Change(Target, Change),
    AddToGroup(Group, TaskId),
    /// Adds a task to the groups that it was spawned in.
    JoinGroups(TaskId),
    /// Moves the oldest staged message of one type to the bus.
    Post(fn(&mut Staged, &mut Bus, Origin)),
    /// Makes the `Post` that follows one for this task alone.
    AddressNext(TaskId),
    Skip(TaskId),
    EndSkip,
    /// Hands an exclusive thing to this ticket, whoever holds it.
    TakeOver(Name, u64),
}

/// How a task is to be spawned.
pub(crate) struct Terms {
    pub(crate) site: Site,
    pub(crate) after: Vec<TaskId>,
    pub(crate) group: Option<Group>,
    pub(crate) inherits_groups: bool,
    /// Commands were asked before it, which must not find it in its groups.
    pub(crate) follows_commands: bool,
}

impl Default for Terms {
    #[inline]
    #[track_caller]
    fn default() -> Self {
        let site = std::panic::Location::caller();
        Self { site, after: Vec::new(), group: None, inherits_groups: false, follows_commands: false }
    }
}

impl Terms {
    #[track_caller]
    pub(crate) fn in_group(group: Group) -> Self {
        Self { group: Some(group), ..Self::default() }
    }

    #[track_caller]
    pub(crate) fn after(tasks: impl IntoIterator<Item = TaskId>) -> Self {
        Self { after: tasks.into_iter().collect(), ..Self::default() }
    }
}

/// Moves the oldest staged act of one type into the scheduler's pools.
type Store = fn(&mut Staged, &mut dyn Any) -> Place;

/// Acts and messages on their way in: a queue for each type, so that none needs a box.
#[derive(Default)]
pub(crate) struct Staged(TypeMap<dyn AnyQueue>);

trait AnyQueue: Any {
    fn blank(&self) -> Box<dyn AnyQueue>;
    fn copy_from(&mut self, source: Option<&dyn Any>);
}

impl<T: Clone + 'static> AnyQueue for VecDeque<T> {
    fn blank(&self) -> Box<dyn AnyQueue> {
        Box::new(Self::new())
    }

    fn copy_from(&mut self, source: Option<&dyn Any>) {
        self.clone_from(counterpart(source).unwrap_or(&Self::new()));
    }
}

impl Staged {
    #[inline]
    fn queue<T: Clone + 'static>(&mut self) -> &mut VecDeque<T> {
        let number = self.0.number::<VecDeque<T>>(|| Box::new(VecDeque::<T>::new()));
        let queue: &mut dyn Any = &mut self.0[number];
        queue.downcast_mut().expect("queues are filed by type")
    }

    fn push<T: Clone + 'static>(&mut self, value: T) {
        self.queue().push_back(value);
    }

    pub(crate) fn pop<T: Clone + 'static>(&mut self) -> T {
        self.queue().pop_front().expect("each request stages one value")
    }
}

#[derive(Default)]
pub(crate) struct Queues {
    commands: VecDeque<Command>,
    /// Apart from the commands, because tasks must be added in the order of their ids. Only its groups
    /// can tell when a task that has not started was added.
    spawns: VecDeque<(TaskId, Store, Terms)>,
    staged: Staged,
    /// The most requests that have been queued at once: ever, and since the last `shrink`.
    peak: (usize, usize),
}

#[derive(Default)]
pub(crate) struct Requests {
    /// Read after every leaf: the tree is to return to the scheduler before it takes another step.
    pending: Cell<bool>,
    spawned: Cell<u64>,
    /// The scheduler has been dropped.
    closed: Cell<bool>,
    queues: RefCell<Queues>,
    /// What is paused, for remotes, which cannot see the runtime.
    pub(super) paused: RefCell<Map<Target, ()>>,
}

impl Requests {
    #[inline]
    pub(crate) fn is_pending(&self) -> bool {
        self.pending.get()
    }

    #[inline]
    pub(crate) fn set_pending(&self, pending: bool) {
        self.pending.set(pending);
    }

    #[inline]
    pub(crate) fn next_id(&self) -> TaskId {
        TaskId(self.spawned.replace(self.spawned.get() + 1))
    }

    /// `edit` is dropped unused, outside the borrow, if the scheduler is gone.
    fn ask(&self, edit: impl FnOnce(&mut Queues)) {
        if !self.closed.get() {
            let mut queues = self.queues.borrow_mut();
            edit(&mut queues);
            queues.peak.1 = queues.peak.1.max(queues.commands.len() + queues.spawns.len());
            self.pending.set(true);
        }
    }

    pub(crate) fn push(&self, command: Command) {
        self.ask(|queues| queues.commands.push_back(command));
    }

    /// For what follows from the command being served, and so goes before the rest.
    pub(crate) fn push_urgent(&self, command: Command) {
        self.ask(|queues| queues.commands.push_front(command));
    }

    pub(crate) fn post<E: Clone + 'static>(&self, message: E) {
        self.ask(|queues| {
            queues.staged.push(message);
            queues.commands.push_back(Command::Post(|staged, bus, origin| bus.post(staged.pop::<E>(), origin)));
        });
    }

    pub(crate) fn spawn<A: Clone + 'static>(&self, act: A, store: Store, terms: Terms) -> TaskId {
        let id = self.next_id();
        self.ask(|queues| {
            queues.staged.push(act);
            let follows_commands = !queues.commands.is_empty();
            queues.commands.extend(follows_commands.then_some(Command::JoinGroups(id)));
            queues.spawns.push_back((id, store, Terms { follows_commands, ..terms }));
        });
        id
    }

    pub(crate) fn is_paused(&self, target: Target) -> bool {
        self.paused.borrow().contains_key(&target)
    }

    pub(super) fn show_pause(&self, target: Target, is_paused: bool) {
        let mut paused = self.paused.borrow_mut();
        _ = if is_paused { paused.insert(target, ()) } else { paused.remove(&target) };
    }

    pub(crate) fn spawns(&self) -> usize {
        self.queues.borrow().spawns.len()
    }

    pub(crate) fn spawn_sites(&self) -> Vec<(TaskId, Site)> {
        self.queues.borrow().spawns.iter().map(|(id, _, terms)| (*id, terms.site)).collect()
    }

    pub(crate) fn commands(&self) -> usize {
        self.queues.borrow().commands.len()
    }

    pub(crate) fn will_spawn(&self, id: TaskId) -> bool {
        self.queues.borrow().spawns.binary_search_by_key(&id, |spawn| spawn.0).is_ok()
    }

    /// Moves the oldest act that was asked for into `pools`.
    pub(crate) fn pop_spawn(&self, pools: &mut dyn Any) -> Option<(TaskId, Place, Terms)> {
        let mut queues = self.queues.borrow_mut();
        let (id, store, terms) = queues.spawns.pop_front()?;
        Some((id, store(&mut queues.staged, pools), terms))
    }

    pub(crate) fn pop_command(&self) -> Option<Command> {
        self.queues.borrow_mut().commands.pop_front()
    }

    pub(crate) fn with_staged(&self, take: impl FnOnce(&mut Staged)) {
        take(&mut self.queues.borrow_mut().staged);
    }

    /// Gives the buffers back if they are far larger than they have lately needed to be.
    pub(crate) fn shrink(&self) {
        let mut queues = self.queues.borrow_mut();
        let (ever, lately) = queues.peak;
        queues.peak = (ever.max(lately), 0);
        if is_oversized::<Command>(ever, lately) && !self.is_pending() {
            *queues = Queues::default();
        }
    }

    /// Takes the commands that are to wait until a skip has ended. There must be no spawn queued.
    pub(crate) fn set_aside(&self) -> Queues {
        self.pending.set(false);
        self.queues.take()
    }

    /// Puts them back. Whatever was asked since must have been served.
    pub(crate) fn restore(&self, queues: Queues) {
        self.pending.set(!queues.commands.is_empty());
        self.queues.replace(queues);
    }

    /// How many ids have been given out.
    pub(super) fn ids(&self) -> &Cell<u64> {
        &self.spawned
    }

    /// `source` must have no spawn queued.
    pub(super) fn copy_from(&self, source: &Self) {
        // Taken out, because what is dropped here may ask for more.
        let (mut own, other) = (self.queues.take(), source.queues.borrow());
        own.spawns.clear();
        own.commands.clone_from(&other.commands);
        for (queue, source) in own.staged.0.align(&other.staged.0, |queue| queue.blank()) {
            queue.copy_from(source.map(|source| source as _));
        }
        drop(self.queues.replace(own));
        self.pending.set(source.is_pending());
        self.spawned.set(source.spawned.get());
    }

    /// Drops what is queued, which may hold remotes and so keep this alive, and refuses more.
    pub(crate) fn close(&self) {
        self.closed.set(true);
        drop(self.queues.take());
    }
}
