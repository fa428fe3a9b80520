//! The interpreter's trees. Whatever is due is marked on its node, and the leftmost mark goes first.

use std::collections::VecDeque;

use cuetree::Outcome;

use super::{Message, Model};
use crate::program::{Entry, Request, Spec, UNIT};
use crate::real::CLEANUP;

type Ending = Result<(), String>;

#[derive(Clone, PartialEq)]
pub enum Mark {
    Start,
    /// What it waited for has come.
    Call,
    /// It is busy, and a tick has begun.
    Tick,
    /// It has ended, and its parent is to hear so.
    End(Ending),
}

#[derive(Clone, PartialEq)]
pub enum Wait {
    Until(u64),
    Last(u64),
    Ticks(u32),
    Message(u32),
    Resource(usize),
    Task(usize),
    Line,
}

#[derive(Clone, Copy, PartialEq)]
enum Life {
    New,
    Running,
    Over,
}

pub struct Node {
    pub spec: Spec,
    pub task: usize,
    parent: Option<usize>,
    children: Vec<usize>,
    life: Life,
    pub mark: Option<Mark>,
    pub wait: Option<Wait>,
    busy: bool,
    /// Calls or rounds so far, time handed out, or how a joined task ended.
    pub detail: u64,
    /// The end of a `during`.
    deadline: u64,
    has_suspended: bool,
    pub heard: Option<Message>,
    pub kept: VecDeque<Message>,
}

impl Node {
    pub fn is_busy(&self) -> bool {
        self.busy
    }
}

/// A timeout's timer is a child of its own, which has this spec.
const DEADLINE: Spec = Spec::Panic;

impl Model {
    pub(super) fn add(&mut self, spec: &Spec, task: usize, parent: Option<usize>) -> usize {
        self.nodes.push(Node {
            spec: spec.clone(),
            task,
            parent,
            children: Vec::new(),
            life: Life::New,
            mark: None,
            wait: None,
            busy: false,
            detail: 0,
            deadline: 0,
            has_suspended: false,
            heard: None,
            kept: VecDeque::new(),
        });
        self.nodes.len() - 1
    }

    fn add_child(&mut self, parent: usize, spec: &Spec) -> usize {
        let child = self.add(spec, self.nodes[parent].task, Some(parent));
        self.nodes[parent].children.push(child);
        child
    }

    fn start_children<'a>(&mut self, parent: usize, specs: impl IntoIterator<Item = &'a Spec>) {
        for spec in specs {
            let child = self.add_child(parent, spec);
            self.nodes[child].mark = Some(Mark::Start);
        }
    }

    /// `node` and all below it that are not over, parents first.
    fn subtree(&self, node: usize) -> Vec<usize> {
        let below = self.nodes[node].children.iter().flat_map(|&child| self.subtree(child));
        if self.nodes[node].life == Life::Over { Vec::new() } else { [node].into_iter().chain(below).collect() }
    }

    pub(super) fn any_node(&self, task: usize, test: impl Fn(&Node) -> bool) -> bool {
        self.subtree(self.tasks[task].root).into_iter().any(|node| test(&self.nodes[node]))
    }

    /// In spawn order, then child order.
    pub(super) fn waiting(&self, test: impl Fn(&Wait) -> bool) -> Vec<usize> {
        let nodes = self.tasks.iter().flat_map(|task| self.subtree(task.root));
        nodes.filter(|&node| self.nodes[node].wait.as_ref().is_some_and(&test)).collect()
    }

    pub(super) fn mark_busy(&mut self, task: usize) {
        for node in self.subtree(self.tasks[task].root) {
            if self.nodes[node].busy {
                self.nodes[node].mark.get_or_insert(Mark::Tick);
            }
        }
    }

    pub(super) fn unmark_for_pause(&mut self, task: usize) {
        for node in self.subtree(self.tasks[task].root) {
            let node = &mut self.nodes[node];
            let heard = node.heard.take();
            node.mark.take_if(|mark| *mark == Mark::Tick || heard.is_some());
            heard.filter(|message| !message.is_input).inspect(|&message| node.kept.push_front(message));
        }
    }

    fn note(&mut self, node: usize, label: u32, detail: u64) {
        self.world.log.push(Entry::Did(label, self.tasks[self.nodes[node].task].clock, detail));
    }

    fn ask_as_act(&mut self, request: &Request) {
        if self.world.burn() {
            self.ask(request);
        }
    }

    fn end(&mut self, node: usize, ending: Ending) {
        self.cancel_children(node);
        self.leave(node, if ending.is_ok() { Outcome::Done } else { Outcome::Failed });
        let node = &mut self.nodes[node];
        (node.mark, node.wait, node.busy) = (Some(Mark::End(ending)), None, false);
    }

    fn cancel_children(&mut self, node: usize) {
        self.nodes[node].children.clone().into_iter().rev().for_each(|child| self.cancel(child));
    }

    pub(super) fn cancel(&mut self, node: usize) {
        match (self.nodes[node].life, self.nodes[node].mark.take()) {
            (_, Some(Mark::End(ending))) => self.errors.extend(ending.err()),
            (Life::Running, _) => {
                self.cancel_children(node);
                self.leave(node, Outcome::Cancelled);
            }
            _ => {}
        }
        self.nodes[node].life = Life::Over;
    }

    /// What a node does however it ends.
    fn leave(&mut self, node: usize, outcome: Outcome) {
        match self.nodes[node].spec.clone() {
            Spec::Finally(label, request, _) => {
                self.note(node, label, CLEANUP + outcome as u64);
                request.inspect(|request| self.ask_as_act(request));
            }
            Spec::Exclusive(thing, _) => {
                let was_holder = self.lines[thing].first() == Some(&node);
                self.lines[thing].retain(|&other| other != node);
                self.released.extend(self.lines[thing].first().filter(|_| was_holder));
            }
            _ => {}
        }
    }

    /// `node` and those above it, outermost first.
    fn ancestry(&self, node: usize) -> Vec<usize> {
        let mut nodes: Vec<_> = std::iter::successors(Some(node), |&node| self.nodes[node].parent).collect();
        nodes.reverse();
        nodes
    }

    /// Acts on the leftmost mark. Says `false` if there is none.
    pub(super) fn take_step(&mut self, task: usize) -> bool {
        let nodes = self.subtree(self.tasks[task].root);
        let Some(&node) = nodes.iter().find(|&&node| self.nodes[node].mark.is_some()) else { return false };
        for above in self.ancestry(node) {
            if let Spec::Guard(flag, _) = self.nodes[above].spec
                && !matches!(self.nodes[above].mark, Some(Mark::End(_)))
                && self.entered.insert(above)
                && self.world.flags[flag]
            {
                self.end(above, Ok(()));
                return true;
            }
        }
        match self.nodes[node].mark.take() {
            Some(Mark::End(ending)) => self.report(node, ending),
            mark => {
                self.nodes[node].life = Life::Running;
                self.call(node, mark == Some(Mark::Start));
            }
        }
        // A round has suspended if it comes to rest with a part that waits.
        for above in self.ancestry(node) {
            let below: Vec<_> = self.subtree(above).into_iter().map(|node| &self.nodes[node]).collect();
            let waits = below.iter().any(|node| node.wait.as_ref().is_some_and(|wait| *wait != Wait::Line));
            self.nodes[above].has_suspended |= waits && below.iter().all(|node| node.mark.is_none());
        }
        true
    }

    fn call(&mut self, node: usize, is_first: bool) {
        let task = &self.tasks[self.nodes[node].task];
        let (now, dt) = (task.clock, (self.end - self.now) * task.halves() / 2);
        match self.nodes[node].spec.clone() {
            Spec::Log(label) => self.note(node, label, 0),
            Spec::Fail(label) => return self.end(node, Err(label.to_string())),
            Spec::Raise(flag) => self.world.flags[flag] = true,
            Spec::Ask(request) => self.ask_as_act(&request),
            Spec::Busy(label, calls) => {
                self.note(node, label, dt);
                self.nodes[node].detail += 1;
                self.nodes[node].busy = self.nodes[node].detail < calls.into();
            }
            Spec::During(label, time) => {
                let node = &mut self.nodes[node];
                node.deadline = if is_first { now + time * UNIT } else { node.deadline };
                let passed = time * UNIT - node.deadline.saturating_sub(now + dt);
                if passed > node.detail {
                    self.world.log.push(Entry::Spent(label, passed - std::mem::replace(&mut node.detail, passed)));
                }
                node.busy = now < node.deadline;
                node.wait = node.busy.then_some(Wait::Until(node.deadline));
            }
            Spec::Wait(time) => {
                self.nodes[node].wait = (is_first && time > 0).then_some(Wait::Until(now + time * UNIT))
            }
            Spec::Ticks(count) => self.nodes[node].wait = (is_first && count > 0).then_some(Wait::Ticks(count)),
            Spec::Until(flag) => self.nodes[node].busy = !self.world.flags[flag],
            Spec::Hear(label, factor) => {
                self.nodes[node].wait = is_first.then_some(Wait::Message(factor));
                self.nodes[node].heard.take().inspect(|message| self.note(node, label, message.value.into()));
            }
            Spec::HearAll(label) => {
                self.nodes[node].wait = Some(Wait::Message(1));
                self.world
                    .log
                    .extend(self.nodes[node].heard.take().map(|message| Entry::Did(label, 0, message.value.into())));
            }
            Spec::Resource(index) => match self.resources[index] {
                None => self.nodes[node].wait = Some(Wait::Resource(index)),
                Some(false) => return self.end(node, Err("resource".to_owned())),
                Some(true) => {}
            },
            Spec::Join(_, other) if is_first && self.tasks[other % self.tasks.len()].outcome.is_none() => {
                self.nodes[node].wait = Some(Wait::Task(other % self.tasks.len()));
            }
            Spec::Join(label, _) => self.note(node, label, if is_first { 3 } else { self.nodes[node].detail }),
            Spec::Panic if is_first => self.nodes[node].wait = Some(Wait::Last(now + self.nodes[node].deadline)),
            Spec::Panic => return self.end(node, Err("timeout".to_owned())),
            composite => return self.start_composite(node, &composite, is_first),
        }
        if !self.nodes[node].busy && self.nodes[node].wait.is_none() {
            self.end(node, Ok(()));
        }
    }

    fn start_composite(&mut self, node: usize, spec: &Spec, is_first: bool) {
        match spec {
            Spec::Seq(specs) => self.start_children(node, specs.first()),
            Spec::Race(specs) if specs.is_empty() => return self.end(node, Err("empty".to_owned())),
            Spec::Select(arms) if arms.is_empty() => return self.end(node, Err("empty".to_owned())),
            Spec::Para(specs) | Spec::Race(specs) => self.start_children(node, specs),
            Spec::Select(arms) => self.start_children(node, arms.iter().map(|arm| &arm.0)),
            Spec::Graph(nodes, _) => {
                nodes.iter().for_each(|(spec, _)| _ = self.add_child(node, spec));
                self.start_ready(node);
            }
            Spec::Repeat(Some(0), _) => {}
            Spec::Repeat(_, round) => {
                (self.nodes[node].busy, self.nodes[node].has_suspended) = (false, false);
                self.nodes[node].children.clear();
                self.start_children(node, [&**round]);
            }
            Spec::IfElse(flag, arms) => self.start_children(node, [&arms[usize::from(!self.world.flags[*flag])]]),
            Spec::Finally(_, _, act) => self.start_children(node, [&**act]),
            Spec::Timeout(time, act) => {
                self.start_children(node, [&**act, &DEADLINE]);
                self.nodes.last_mut().expect("it was just added").deadline = time * UNIT;
            }
            Spec::OrElse(pair) => self.start_children(node, [&pair[0]]),
            Spec::Guard(_, act) => {
                self.nodes[node].busy = true;
                self.start_children(node, is_first.then_some(&**act));
            }
            Spec::Background(pair) => self.start_children(node, &**pair),
            Spec::Exclusive(thing, act) => {
                let is_covered = self.lines[*thing].first().is_some_and(|holder| self.ancestry(node).contains(holder));
                if !is_covered {
                    self.lines[*thing].push(node);
                }
                if !is_covered && self.lines[*thing].len() > 1 {
                    return self.nodes[node].wait = Some(Wait::Line);
                }
                self.start_children(node, [&**act]);
            }
            _ => unreachable!("{spec:?} is not modelled"),
        }
        if self.nodes[node].children.is_empty() {
            self.end(node, Ok(()));
        }
    }

    fn start_ready(&mut self, graph: usize) {
        let (Spec::Graph(nodes, limit), children) =
            (self.nodes[graph].spec.clone(), self.nodes[graph].children.clone())
        else {
            return;
        };
        for (&child, (_, after)) in children.iter().zip(nodes) {
            let is_running = |node: &Node| node.life == Life::Running || node.mark.is_some();
            let running = children.iter().filter(|&&child| is_running(&self.nodes[child])).count();
            let is_ready = after.iter().all(|&earlier| self.nodes[children[earlier]].life == Life::Over);
            if self.nodes[child].life == Life::New && is_ready && running < limit {
                self.nodes[child].mark = Some(Mark::Start);
            }
        }
    }

    /// Tells the parent of `child` that it has ended.
    fn report(&mut self, child: usize, ending: Ending) {
        self.nodes[child].life = Life::Over;
        let Some(node) = self.nodes[child].parent else {
            self.finish(self.nodes[child].task, if ending.is_ok() { Outcome::Done } else { Outcome::Failed });
            return self.errors.extend(ending.err());
        };
        let children = self.nodes[node].children.clone();
        let index = children.iter().position(|&other| other == child).expect("it is its parent's child");
        let is_last = children.iter().all(|&other| self.nodes[other].life == Life::Over);
        self.nodes[node].detail += 1;
        match (&self.nodes[node].spec.clone(), &ending) {
            (Spec::OrElse(pair), Err(_)) if index == 0 => self.start_children(node, [&pair[1]]),
            (_, Err(_)) => self.end(node, ending),
            (Spec::Seq(specs), _) if index + 1 < specs.len() => self.start_children(node, [&specs[index + 1]]),
            (Spec::Para(_) | Spec::Graph(..), _) if !is_last => self.start_ready(node),
            (Spec::Background(_), _) if index == 1 => {}
            (Spec::Select(arms), _) if index < arms.len() => {
                self.cancel_children(node);
                self.start_children(node, [&arms[index].1]);
            }
            (Spec::Repeat(None, _), _) if !self.nodes[node].has_suspended => self.nodes[node].busy = true,
            (spec @ Spec::Repeat(count, _), _) if count.is_none_or(|count| self.nodes[node].detail < count.into()) => {
                self.start_composite(node, spec, false);
            }
            _ => self.end(node, ending),
        }
    }
}
