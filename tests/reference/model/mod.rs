//! A naive interpreter of the tick contract: the tasks, and the order in which they run.
//!
//! It keeps no index and no queue of timers. To find out what comes next, it looks at everything.

mod tree;

use std::collections::{BTreeSet, VecDeque};

use cuetree::Outcome;
use tree::{Mark, Node, Wait};

use crate::program::{Entry, Order, RESOURCES, Request, Spec, UNIT, World};

#[derive(Clone, Copy)]
struct Message {
    value: u32,
    serial: usize,
    is_input: bool,
}

struct Task {
    root: usize,
    outcome: Option<Outcome>,
    leader: Option<usize>,
    /// It starts after the tasks already due, if it starts in the middle of a tick.
    is_late: bool,
    clock: u64,
    halves: u64,
    paused: bool,
    holds: u32,
    /// Input that was posted while it was paused.
    deaf_to: BTreeSet<usize>,
    /// The last tick in which its busy acts were called, or had no call due.
    called_in: u64,
    /// It stopped in the middle of a step.
    interrupted: bool,
}

impl Task {
    fn is_paused(&self) -> bool {
        self.paused || self.holds > 0
    }

    fn can_run(&self) -> bool {
        self.outcome.is_none() && self.leader.is_none() && !self.is_paused()
    }

    fn halves(&self) -> u64 {
        if self.is_paused() { 0 } else { self.halves }
    }
}

#[derive(Default)]
pub struct Model {
    pub world: World,
    nodes: Vec<Node>,
    tasks: Vec<Task>,
    now: u64,
    end: u64,
    ticks: u64,
    /// While a tick runs: whether this pass calls busy acts, and the first task that has not had its turn.
    pass: Option<(bool, usize)>,
    due: BTreeSet<usize>,
    /// Resumed after their turn: for their busy acts, and for what else they have to do.
    behind: BTreeSet<usize>,
    recalled: BTreeSet<usize>,
    fresh: BTreeSet<usize>,
    /// Nodes to wake after the tasks that are due.
    released: Vec<usize>,
    requests: VecDeque<Request>,
    messages: VecDeque<Message>,
    posted: usize,
    /// The end and the task of each timed pause.
    holds: Vec<(u64, usize)>,
    resources: [Option<bool>; RESOURCES],
    /// For each exclusive thing, its holder and then those in line.
    lines: [Vec<usize>; 2],
    /// The guards that have looked since the tree was last entered.
    entered: BTreeSet<usize>,
    errors: Vec<String>,
}

impl Model {
    pub fn len(&self) -> usize {
        self.tasks.iter().filter(|task| task.outcome.is_none()).count()
    }

    pub fn obey(&mut self, order: &Order) {
        match *order {
            Order::Tick(time) => self.tick(time * UNIT),
            Order::Spawn(ref tree) => self.spawn(tree, None, false),
            Order::Ask(Request::Spawn(ref tree)) => self.spawn(tree, None, false),
            Order::SpawnAfter(task, ref tree) => {
                let leader = Some(task % self.tasks.len()).filter(|&task| self.tasks[task].outcome.is_none());
                self.spawn(tree, leader, true);
            }
            Order::Ask(ref request) => {
                self.ask(request);
                self.serve();
            }
            Order::Input(value) => self.post(value, true),
            Order::Settle(index, is_ready) => _ = self.resources[index].get_or_insert(is_ready),
            Order::Skip(_) => unreachable!("a skip is compared with playing"),
        }
    }

    fn spawn(&mut self, tree: &Spec, leader: Option<usize>, is_late: bool) {
        let task = self.tasks.len();
        let root = self.add(tree, task, None);
        self.nodes[root].mark = Some(Mark::Start);
        let (clock, deaf_to) = (self.now, BTreeSet::new());
        self.tasks.push(Task {
            root,
            outcome: None,
            leader,
            is_late,
            clock,
            halves: 2,
            paused: false,
            holds: 0,
            deaf_to,
            called_in: 0,
            interrupted: false,
        });
        self.recall(task);
    }

    fn post(&mut self, value: u32, is_input: bool) {
        self.posted += 1;
        self.messages.push_back(Message { value, serial: self.posted, is_input });
        for task in self.tasks.iter_mut().filter(|task| is_input && task.is_paused()) {
            task.deaf_to.insert(self.posted);
        }
    }

    fn ask(&mut self, request: &Request) {
        let mut request = request.clone();
        match &mut request {
            Request::Spawn(tree) => self.spawn(tree, None, true),
            Request::Post(value) => self.post(*value, false),
            Request::Cancel(task)
            | Request::Pause(task)
            | Request::Resume(task)
            | Request::PauseFor(task, _)
            | Request::Speed(task, _)
            | Request::Skip(task) => *task %= self.tasks.len(),
        }
        if !matches!(request, Request::Post(_)) {
            self.requests.push_back(request);
        }
    }

    fn serve(&mut self) {
        while let Some(request) = self.requests.pop_front() {
            self.entered.clear();
            match request {
                Request::Cancel(task) if self.tasks[task].outcome.is_none() => {
                    self.cancel(self.tasks[task].root);
                    self.finish(task, Outcome::Cancelled);
                }
                Request::Pause(task) => self.change(task, |task| task.paused = true),
                Request::Resume(task) => self.change(task, |task| task.paused = false),
                Request::PauseFor(task, time) if time > 0 && self.tasks[task].outcome.is_none() => {
                    self.holds.push((self.now + time * UNIT, task));
                    self.change(task, |task| task.holds += 1);
                }
                Request::Speed(task, halves) => self.change(task, |task| task.halves = halves.into()),
                _ => {}
            }
        }
    }

    fn change(&mut self, task: usize, change: impl FnOnce(&mut Task)) {
        let was_paused = self.tasks[task].is_paused();
        change(&mut self.tasks[task]);
        match (was_paused, self.tasks[task].is_paused()) {
            (false, true) => {
                let awaited_call =
                    self.behind.remove(&task) | (self.due.remove(&task) && self.pass.is_some_and(|pass| pass.0));
                self.tasks[task].called_in = if awaited_call { 0 } else { self.ticks };
                self.fresh.remove(&task);
                self.unmark_for_pause(task);
            }
            (true, false) if self.tasks[task].outcome.is_none() => {
                let is_busy = self.tasks[task].interrupted || self.any_node(task, Node::is_busy);
                match self.pass.filter(|_| is_busy && self.tasks[task].called_in != self.ticks) {
                    Some((true, passed)) if task >= passed => _ = self.due.insert(task),
                    Some(_) if self.now < self.end => {
                        self.behind.insert(task);
                        return;
                    }
                    _ => {}
                }
                self.recall(task);
            }
            _ => {}
        }
    }

    /// If a task has something to do, has it run as soon as the order allows.
    fn recall(&mut self, task: usize) {
        let Some((_, passed)) = self.pass.filter(|_| self.tasks[task].can_run()) else { return };
        let is_new = self.nodes[self.tasks[task].root].mark == Some(Mark::Start);
        if is_new && self.tasks[task].is_late {
            self.fresh.insert(task);
        } else if self.tasks[task].interrupted || self.any_node(task, |node| node.mark.is_some()) {
            if task >= passed { &mut self.due } else { &mut self.recalled }.insert(task);
        }
    }

    fn finish(&mut self, task: usize, outcome: Outcome) {
        self.tasks[task].outcome = Some(outcome);
        for node in self.waiting(|wait| *wait == Wait::Task(task)) {
            self.nodes[node].detail = outcome as u64;
            self.released.push(node);
        }
        for follower in 0..self.tasks.len() {
            if self.tasks[follower].leader == Some(task) && outcome == Outcome::Done {
                self.tasks[follower].leader = None;
                self.recall(follower);
            } else if self.tasks[follower].leader == Some(task) {
                self.requests.push_front(Request::Cancel(follower));
            }
        }
    }

    fn wake(&mut self, node: usize) {
        (self.nodes[node].wait, self.nodes[node].mark) = (None, Some(Mark::Call));
        if self.tasks[self.nodes[node].task].can_run() {
            self.due.insert(self.nodes[node].task);
        }
    }

    fn move_to(&mut self, instant: u64) {
        self.tasks.iter_mut().for_each(|task| task.clock += (instant - self.now) * task.halves() / 2);
        self.now = instant;
    }

    /// When a node's timer fires, on the scheduler's clock.
    fn deadline(&self, node: usize) -> Option<u64> {
        let Some(Wait::Until(deadline) | Wait::Last(deadline)) = self.nodes[node].wait else { return None };
        let task = &self.tasks[self.nodes[node].task];
        let left = deadline.saturating_sub(task.clock);
        if left == 0 && !task.is_paused() {
            Some(self.now)
        } else {
            Some(self.now + (2 * left).checked_div(task.halves())?)
        }
    }

    fn tick(&mut self, dt: u64) {
        (self.end, self.ticks) = (self.now + dt, self.ticks + 1);
        for node in self.waiting(|wait| matches!(wait, Wait::Ticks(_) | Wait::Resource(_))) {
            match self.nodes[node].wait {
                Some(Wait::Resource(index)) if self.resources[index].is_some() => self.wake(node),
                _ if self.tasks[self.nodes[node].task].is_paused() => {}
                Some(Wait::Ticks(1)) => self.wake(node),
                Some(Wait::Ticks(left)) => self.nodes[node].wait = Some(Wait::Ticks(left - 1)),
                _ => {}
            }
        }
        self.due = (0..self.tasks.len()).filter(|&task| self.tasks[task].can_run()).collect();
        self.pass = Some((true, 0));
        loop {
            while let Some(task) = self.due.pop_first() {
                self.run(task);
            }
            self.pass = Some((false, 0));
            if self.prepare_pass() {
                continue;
            }
            let timers = self.waiting(|_| true).into_iter().filter_map(|node| self.deadline(node));
            match timers.chain(self.holds.iter().map(|hold| hold.0)).min().filter(|&next| next <= self.end) {
                Some(next) => self.move_to(next),
                None => break,
            }
        }
        self.move_to(self.end);
        self.pass = None;
        self.world.log.extend(self.errors.drain(..).map(Entry::Failed));
    }

    /// Says whether anything is left at this instant.
    fn prepare_pass(&mut self) -> bool {
        if !self.behind.is_empty() {
            (self.due, self.pass) = (std::mem::take(&mut self.behind), Some((true, 0)));
        } else if !self.released.is_empty() || !self.recalled.is_empty() {
            self.due = std::mem::take(&mut self.recalled);
            let live = self.waiting(|_| true);
            std::mem::take(&mut self.released)
                .into_iter()
                .filter(|node| live.contains(node))
                .for_each(|node| self.wake(node));
        } else if let Some(task) = self.fresh.pop_first() {
            self.due.insert(task);
        } else {
            return self.replay() || self.deliver() || self.fire_timers();
        }
        true
    }

    fn listeners(&self) -> Vec<usize> {
        self.waiting(|wait| matches!(wait, Wait::Message(_)))
    }

    fn hear(&mut self, node: usize, message: Message) {
        let wait = self.nodes[node].wait.clone();
        self.wake(node);
        (self.nodes[node].wait, self.nodes[node].heard) = (wait, Some(message));
    }

    fn replay(&mut self) -> bool {
        let next = |this: &Self, node: usize| {
            let node = &this.nodes[node];
            node.kept.front().filter(|_| !this.tasks[node.task].is_paused()).map(|message| message.serial)
        };
        let Some(oldest) = self.listeners().into_iter().filter_map(|node| next(self, node)).min() else { return false };
        for node in self.listeners() {
            if next(self, node) == Some(oldest)
                && let Some(message) = self.nodes[node].kept.pop_front()
            {
                self.hear(node, message);
            }
        }
        true
    }

    fn deliver(&mut self) -> bool {
        let Some(message) = self.messages.pop_front() else { return false };
        for node in self.listeners() {
            let Node { task, wait: Some(Wait::Message(factor)), ref spec, ref mut kept, .. } = self.nodes[node] else {
                continue;
            };
            if !message.value.is_multiple_of(factor) || self.tasks[task].deaf_to.contains(&message.serial) {
                continue;
            }
            if !self.tasks[task].is_paused() {
                self.hear(node, message);
            } else if !message.is_input && (kept.is_empty() || matches!(spec, Spec::HearAll(_))) {
                kept.push_back(message);
            }
        }
        true
    }

    fn fire_timers(&mut self) -> bool {
        let ended: Vec<_> = self.holds.extract_if(.., |hold| hold.0 <= self.now).collect();
        ended.iter().for_each(|&(_, task)| self.change(task, |task| task.holds -= 1));
        if !ended.is_empty() {
            return true;
        }
        let mut fired = self.waiting(|_| true);
        fired.retain(|&node| self.deadline(node) == Some(self.now));
        let (last, plain): (Vec<_>, Vec<_>) =
            fired.iter().partition(|&&node| matches!(self.nodes[node].wait, Some(Wait::Last(_))));
        let goes_now = if plain.is_empty() { &last[..last.len().min(1)] } else { &plain };
        goes_now.iter().for_each(|&node| self.wake(node));
        !fired.is_empty()
    }

    fn run(&mut self, task: usize) {
        let is_frame = self.pass.is_some_and(|pass| pass.0);
        self.pass = Some((is_frame, task + 1));
        if !self.tasks[task].can_run() {
            return;
        }
        if is_frame {
            self.mark_busy(task);
        }
        self.entered.clear();
        self.tasks[task].interrupted = false;
        while self.tasks[task].can_run() && self.take_step(task) {
            self.tasks[task].interrupted = self.any_node(task, |node| node.mark.is_some());
            self.serve();
        }
    }
}
