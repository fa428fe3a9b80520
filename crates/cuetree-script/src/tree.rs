//! A file once it has been read.

use std::sync::Arc;
use std::time::Duration;

use cuetree::{Name, Speed};

use crate::source::Source;
use crate::vocabulary::Vocabulary;

pub(crate) struct File<V: Vocabulary> {
    pub(crate) source: Source,
    pub(crate) body: Block<V>,
    /// In the order that they are written, which is how `Kind::Call` counts them.
    pub(crate) calls: Vec<Call>,
}

pub(crate) struct Call {
    /// From the script folder.
    pub(crate) name: String,
    pub(crate) word: Word,
    /// Which of the script's files it is. The loader fills it in.
    pub(crate) file: usize,
}

/// The word that a step starts with, and where it stands.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    /// A reference to a reference is half the size, and every running verb has one.
    pub(crate) text: &'static &'static str,
    pub(crate) offset: u32,
    pub(crate) line: u32,
}

impl Word {
    /// For a file's own list, which has no word.
    pub(crate) const START: Self = Self { text: &"", offset: 0, line: 1 };

    pub(crate) fn span(self) -> std::ops::Range<usize> {
        self.offset as usize..self.offset as usize + self.text.len()
    }
}

pub(crate) struct Step<V: Vocabulary> {
    pub(crate) word: Word,
    pub(crate) kind: Kind<V>,
}

impl<V: Vocabulary> Step<V> {
    pub(crate) fn head(&self) -> Option<&Head<V>> {
        match &self.kind {
            Kind::Block(block) => Some(&block.head),
            _ => None,
        }
    }
}

pub(crate) enum Kind<V: Vocabulary> {
    Verb(V::Verb),
    Wait(Duration),
    WaitTicks(u32),
    WaitUntil(Arc<Test<V>>),
    Signal(Name),
    WaitSignal(Name),
    Fail(Name),
    Call(usize),
    Block(Box<Block<V>>),
}

pub(crate) struct Block<V: Vocabulary> {
    pub(crate) head: Head<V>,
    pub(crate) steps: Vec<Step<V>>,
    pub(crate) clauses: Vec<(Word, Clause<V>)>,
}

/// What a block does with its steps.
pub(crate) enum Head<V: Vocabulary> {
    Seq,
    Para,
    Race,
    Stagger(Duration),
    /// Its steps are `At` blocks, in order of time.
    Timeline,
    /// Its time, and which it is as they are written, from 1.
    At(Duration, u32),
    /// Its steps are `On` blocks.
    Select,
    On(Step<V>),
    Step(Name),
    Checkpoint(Name),
    Repeat(u32),
    Forever,
    While(Arc<Test<V>>),
    Retry(u32, Duration),
    If(Arc<Test<V>>, Option<Box<Block<V>>>),
    Guard(Arc<Test<V>>),
    Timeout(Duration),
    OmitOnSkip,
    StopsSkip,
    Exclusive(Name),
    TakeOver(Name),
    Speed(Speed),
}

/// What may end a block, and applies to all of it.
pub(crate) enum Clause<V: Vocabulary> {
    OnFail(Block<V>),
    OnSkip(Block<V>),
    Meanwhile(Block<V>),
    Interrupt(Step<V>, Block<V>),
    Finally(Arc<[V::Cleanup]>),
    Weight(f64),
}

pub(crate) enum Test<V: Vocabulary> {
    Own(V::Condition),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl<V: Vocabulary> Test<V> {
    pub(crate) fn holds(&self, vocabulary: &V, world: &V::World) -> bool {
        match self {
            Self::Own(condition) => vocabulary.holds(condition, world),
            Self::Not(test) => !test.holds(vocabulary, world),
            Self::All(tests) => tests.iter().all(|test| test.holds(vocabulary, world)),
            Self::Any(tests) => tests.iter().any(|test| test.holds(vocabulary, world)),
        }
    }
}
