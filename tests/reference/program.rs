//! Random programs, and the world that they leave their traces in.

use fastrand::Rng;

/// Nanoseconds in the unit of time. It can be halved many times, so a changed speed stays exact.
pub const UNIT: u64 = 1 << 22;
pub const RESOURCES: usize = 3;
pub const FLAGS: usize = 3;

/// Something asked of the scheduler. A task is named by its number in spawn order, modulo how many there are.
#[derive(Clone, Debug)]
pub enum Request {
    Cancel(usize),
    Pause(usize),
    Resume(usize),
    PauseFor(usize, u64),
    /// In halves.
    Speed(usize, u32),
    Spawn(Box<Spec>),
    Post(u32),
    Skip(usize),
}

/// A tree of acts. Each `u32` that comes first is a label for the log.
#[derive(Clone, Debug)]
pub enum Spec {
    Log(u32),
    Fail(u32),
    Raise(usize),
    Ask(Request),
    Busy(u32, u32),
    During(u32, u64),
    Wait(u64),
    Ticks(u32),
    Until(usize),
    /// For a message that is a multiple of this.
    Hear(u32, u32),
    HearAll(u32),
    Resource(usize),
    Join(u32, usize),
    Seq(Vec<Spec>),
    Para(Vec<Spec>),
    Race(Vec<Spec>),
    /// Nodes with their dependencies, and the limit.
    Graph(Vec<(Spec, Vec<usize>)>, usize),
    Repeat(Option<u32>, Box<Spec>),
    IfElse(usize, Box<[Spec; 2]>),
    Select(Vec<(Spec, Spec)>),
    Finally(u32, Option<Request>, Box<Spec>),
    Timeout(u64, Box<Spec>),
    OrElse(Box<[Spec; 2]>),
    Guard(usize, Box<Spec>),
    Background(Box<[Spec; 2]>),
    Exclusive(usize, Box<Spec>),
    // The interpreter does not know the rest.
    Panic,
    TakeOver(usize, Box<Spec>),
    Bucket(Box<Spec>),
    AtSpeed(u32, Box<Spec>),
    OnSkip(Box<[Spec; 2]>),
    StopsSkip(Box<Spec>),
    Reporting(Box<Spec>),
    Tween(u64),
    /// A closure that sleeps, listens and then waits for a resource.
    Restless(u32, usize),
    Retry(u64, Box<Spec>),
    /// Built from the fuel that is left.
    With(u32, Box<Spec>),
    Named(u32, Box<Spec>),
    /// The acts of an outer state and of the two inside it.
    Machine(u32, Box<[Spec; 3]>),
}

/// What the game does between ticks.
#[derive(Clone, Debug)]
pub enum Order {
    Tick(u64),
    Spawn(Spec),
    SpawnAfter(usize, Spec),
    Ask(Request),
    Input(u32),
    Settle(usize, bool),
    Skip(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    /// A label, the time on the task's clock, and a detail.
    Did(u32, u64, u64),
    /// A label, and some of the time that a `during` hands out.
    Spent(u32, u64),
    /// Nothing handled the failure with this text.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct World {
    pub log: Vec<Entry>,
    pub flags: [bool; FLAGS],
    /// Requests that acts may still make, so that no program runs away.
    pub fuel: u32,
    pub level: f32,
}

impl Default for World {
    fn default() -> Self {
        Self { log: Vec::new(), flags: [false; FLAGS], fuel: 60, level: 0.0 }
    }
}

impl World {
    pub fn burn(&mut self) -> bool {
        self.fuel.checked_sub(1).inspect(|&left| self.fuel = left).is_some()
    }

    /// The log without what depends on how time is cut into ticks.
    pub fn story(&self) -> (Vec<&Entry>, Vec<&Entry>) {
        self.log
            .iter()
            .filter(|entry| !matches!(entry, Entry::Spent(..)))
            .partition(|entry| matches!(entry, Entry::Did(..)))
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Kinds {
    /// Only what timers and messages from acts drive.
    Timed,
    Modelled,
    All,
}

pub struct Generator {
    random: Rng,
    kinds: Kinds,
    labels: u32,
}

impl Generator {
    pub fn new(seed: u64, kinds: Kinds) -> Self {
        Self { random: Rng::with_seed(seed), kinds, labels: 0 }
    }

    fn label(&mut self) -> u32 {
        self.labels += 1;
        self.labels
    }

    fn request(&mut self, depth: u32) -> Request {
        let task = self.random.usize(..8);
        match self.random.u8(..if self.kinds == Kinds::All { 14 } else { 12 }) {
            _ if self.kinds == Kinds::Timed => Request::Post(self.random.u32(..6)),
            0 => Request::Cancel(task),
            1 => Request::Pause(task),
            2 | 3 => Request::Resume(task),
            4 => Request::PauseFor(task, self.random.u64(..8)),
            5 => Request::Speed(task, [0, 1, 2, 4][self.random.usize(..4)]),
            6 | 7 => Request::Spawn(Box::new(self.tree(depth.min(2)))),
            8..12 => Request::Post(self.random.u32(..6)),
            _ => Request::Skip(task),
        }
    }

    fn leaf(&mut self, depth: u32) -> Spec {
        let label = self.label();
        let choices = match self.kinds {
            Kinds::Timed => 20,
            Kinds::Modelled => 34,
            Kinds::All => 39,
        };
        match self.random.u8(..choices) {
            0..5 => Spec::Log(label),
            5..11 => Spec::Wait(self.random.u64(..6)),
            11..13 => Spec::During(label, self.random.u64(..6)),
            13..16 => Spec::Ask(self.request(depth)),
            16 => Spec::Fail(label),
            17 => Spec::Raise(self.random.usize(..FLAGS)),
            18..20 => Spec::Hear(label, self.random.u32(1..3)),
            20..23 => Spec::Busy(label, self.random.u32(1..5)),
            23..25 => Spec::Ticks(self.random.u32(..4)),
            25 => Spec::Until(self.random.usize(..FLAGS)),
            26..28 => Spec::HearAll(label),
            28 => Spec::Resource(self.random.usize(..RESOURCES)),
            29..31 => Spec::Join(label, self.random.usize(..8)),
            31..34 => Spec::Ask(self.request(depth)),
            34 => Spec::Panic,
            35..37 => Spec::Tween(self.random.u64(..9)),
            _ => Spec::Restless(label, self.random.usize(..RESOURCES)),
        }
    }

    fn trees(&mut self, depth: u32) -> Vec<Spec> {
        let count = if self.random.u8(..30) == 0 { 0 } else { self.random.usize(1..5) };
        (0..count).map(|_| self.tree(depth)).collect()
    }

    fn graph(&mut self, depth: u32) -> Spec {
        let nodes = self.trees(depth);
        let mut ranks: Vec<_> = (0..nodes.len()).collect();
        self.random.shuffle(&mut ranks);
        let mut after =
            |node: usize| (0..ranks.len()).filter(|&other| ranks[other] < ranks[node] && self.random.bool()).collect();
        let nodes = nodes.into_iter().enumerate().map(|(node, spec)| (spec, after(node))).collect();
        Spec::Graph(nodes, self.random.usize(1..5))
    }

    pub fn tree(&mut self, depth: u32) -> Spec {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.random.u8(..6) > 0) else { return self.leaf(0) };
        let one = |this: &mut Self| Box::new(this.tree(depth));
        let two = |this: &mut Self| Box::new([this.tree(depth), this.tree(depth)]);
        let choices = match self.kinds {
            Kinds::Timed => 22,
            Kinds::Modelled => 26,
            Kinds::All => 42,
        };
        match self.random.u8(..choices) {
            0..6 => Spec::Seq(self.trees(depth)),
            6..9 => Spec::Para(self.trees(depth)),
            9..11 => Spec::Race(self.trees(depth)),
            11 => self.graph(depth),
            12 => Spec::Repeat(Some(self.random.u32(..4)), one(self)),
            13 => Spec::IfElse(self.random.usize(..FLAGS), two(self)),
            14 => Spec::Select(self.trees(depth).into_iter().map(|trigger| (trigger, self.tree(depth))).collect()),
            15..18 => Spec::Finally(self.label(), (self.random.u8(..4) == 0).then(|| self.request(depth)), one(self)),
            18 => Spec::Timeout(self.random.u64(1..8), one(self)),
            19 => Spec::OrElse(two(self)),
            20 => Spec::Background(two(self)),
            21 | 22 => Spec::Exclusive(self.random.usize(..2), one(self)),
            23 | 24 => Spec::Repeat(None, one(self)),
            25 => Spec::Guard(self.random.usize(..FLAGS), one(self)),
            26..29 => Spec::TakeOver(self.random.usize(..2), one(self)),
            29 | 30 => Spec::Bucket(one(self)),
            31 => Spec::AtSpeed(self.random.u32(..8), one(self)),
            32 | 33 => Spec::OnSkip(two(self)),
            34 => Spec::StopsSkip(one(self)),
            35 => Spec::Reporting(one(self)),
            36 => Spec::Retry(self.random.u64(..3), one(self)),
            37 => Spec::With(self.label(), one(self)),
            38 => Spec::Named(self.random.u32(..3), one(self)),
            _ => Spec::Machine(self.label(), Box::new([(); 3].map(|()| self.tree(depth)))),
        }
    }

    pub fn orders(&mut self) -> Vec<Order> {
        let mut orders: Vec<_> = (0..self.random.usize(1..5)).map(|_| Order::Spawn(self.tree(3))).collect();
        for _ in 0..40 {
            let task = self.random.usize(..8);
            match self.random.u8(..if self.kinds == Kinds::All { 26 } else { 24 }) {
                0..12 => orders.push(Order::Tick([0, 1, 1, 2, 3, 9][self.random.usize(..6)])),
                12 | 13 => orders.push(Order::Spawn(self.tree(4))),
                14 => orders.push(Order::SpawnAfter(task, self.tree(2))),
                15..20 => orders.push(Order::Ask(self.request(2))),
                20 => orders.push(Order::Input(self.random.u32(..6))),
                21 => orders.push(Order::Settle(self.random.usize(..RESOURCES), self.random.u8(..4) > 0)),
                22 => orders.extend((0..6).map(|message| Order::Ask(Request::Post(message)))),
                23 => orders.push(Order::Spawn(Spec::HearAll(self.label()))),
                _ => orders.push(Order::Skip(task)),
            }
        }
        orders
    }
}
