//! Reading a block: its arguments, then its steps, then its clauses.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use cuetree::{Name, Speed};
use serde::de::{DeserializeSeed, Deserializer, SeqAccess, Visitor};

use super::Reader;
use super::step::{Entry, Text};
use super::words::Keyword;
use crate::error::{ErrorKind, Problem};
use crate::seconds::{Number, Seconds};
use crate::tree::{Block, Clause, Head, Kind, Step, Test, Word};
use crate::vocabulary::Vocabulary;

/// Reads the list that a file is.
pub(super) struct ReadFile<'r, 'a, V>(pub(super) &'r mut Reader<'a>, pub(super) PhantomData<V>);

impl<'de, V: Vocabulary> DeserializeSeed<'de> for ReadFile<'_, '_, V> {
    type Value = Block<V>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Block<V>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, V: Vocabulary> Visitor<'de> for ReadFile<'_, '_, V> {
    type Value = Block<V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of steps")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Block<V>, A::Error> {
        List { reader: self.0, word: Word::START, list }.block(Head::Seq)
    }
}

/// Reads what is between the brackets after a keyword.
pub(super) struct ReadBlock<'r, 'a, V> {
    reader: &'r mut Reader<'a>,
    word: Word,
    keyword: Keyword,
    vocabulary: PhantomData<V>,
}

impl<'r, 'a, V> ReadBlock<'r, 'a, V> {
    pub(super) fn new(reader: &'r mut Reader<'a>, word: Word, keyword: Keyword) -> Self {
        Self { reader, word, keyword, vocabulary: PhantomData }
    }
}

impl<'de, V: Vocabulary> Visitor<'de> for ReadBlock<'_, '_, V> {
    type Value = Entry<V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of the arguments and steps of `{}`", self.word.text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Entry<V>, A::Error> {
        let Self { reader, word, keyword, .. } = self;
        let mut list = List { reader, word, list };
        let trigger = if keyword == Keyword::Interrupt { Some(list.trigger()?) } else { None };
        let head = list.head(keyword)?;
        let block = list.block(head)?;
        let clause = match (keyword, trigger) {
            (_, Some(trigger)) => Clause::Interrupt(trigger, block),
            (Keyword::OnFail, _) => Clause::OnFail(block),
            (Keyword::OnSkip, _) => Clause::OnSkip(block),
            (Keyword::Meanwhile, _) => Clause::Meanwhile(block),
            (Keyword::Else, _) => return Ok(Entry::Else(word, Box::new(block))),
            _ => return Ok(Entry::Step(Step { word, kind: Kind::Block(Box::new(block)) })),
        };
        Ok(Entry::Clause(word, Box::new(clause)))
    }
}

/// What is left to read of the block that `word` starts.
struct List<'r, 'a, A> {
    reader: &'r mut Reader<'a>,
    word: Word,
    list: A,
}

impl<'de, A: SeqAccess<'de>> List<'_, '_, A> {
    fn head<V: Vocabulary>(&mut self, keyword: Keyword) -> Result<Head<V>, A::Error> {
        Ok(match keyword {
            Keyword::Para => Head::Para,
            Keyword::Race => Head::Race,
            Keyword::Stagger => Head::Stagger(self.time()?),
            Keyword::Timeline => Head::Timeline,
            Keyword::At => Head::At(self.time()?, 0),
            Keyword::Select => Head::Select,
            Keyword::On => Head::On(self.trigger()?),
            Keyword::Step => Head::Step(self.step_name()?),
            Keyword::Checkpoint => Head::Checkpoint(self.step_name()?),
            Keyword::Repeat => Head::Repeat(self.argument(PhantomData)?),
            Keyword::Forever => Head::Forever,
            Keyword::While => Head::While(self.test()?),
            Keyword::Retry => match self.argument(PhantomData)? {
                0 => return Err(self.reader.misuse(self.word, "a `Retry` makes at least one attempt")),
                attempts => Head::Retry(attempts, self.time()?),
            },
            Keyword::If => Head::If(self.test()?, None),
            Keyword::Guard => Head::Guard(self.test()?),
            Keyword::Timeout => Head::Timeout(self.time()?),
            Keyword::OmitOnSkip => Head::OmitOnSkip,
            Keyword::StopsSkip => Head::StopsSkip,
            Keyword::Exclusive => Head::Exclusive(self.text()?),
            Keyword::TakeOver => Head::TakeOver(self.text()?),
            Keyword::Speed => Head::Speed(self.speed()?),
            _ => Head::Seq,
        })
    }

    fn argument<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.list.next_element_seed(seed)?.ok_or_else(|| self.incomplete("an argument"))
    }

    fn time(&mut self) -> Result<Duration, A::Error> {
        self.argument(PhantomData).map(|Seconds(time)| time)
    }

    fn text(&mut self) -> Result<Name, A::Error> {
        self.argument(PhantomData).map(|Text(text)| text)
    }

    fn speed(&mut self) -> Result<Speed, A::Error> {
        const PARTS: u32 = 1_000_000;
        match (self.argument(Number { what: "a speed", max: 1000.0 })? * f64::from(PARTS)).round() as u32 {
            0 => Err(self.reader.misuse(self.word, "at a speed of zero, the block would never end")),
            parts => Ok(Speed::ratio(parts, PARTS)),
        }
    }

    fn step_name(&mut self) -> Result<Name, A::Error> {
        let name = self.text()?;
        let Some(first) = self.reader.names.insert(name.clone(), self.word) else { return Ok(name) };
        let problem = Problem::new(ErrorKind::DuplicateName, self.word.span(), format!("two steps are named {name:?}"));
        Err(self.reader.refuse(problem.also(first.span(), "the first is here")))
    }

    fn test<V: Vocabulary>(&mut self) -> Result<Arc<Test<V>>, A::Error> {
        self.list.next_element_seed(self.reader.one())?.map(Arc::new).ok_or_else(|| self.incomplete("a condition"))
    }

    fn trigger<V: Vocabulary>(&mut self) -> Result<Step<V>, A::Error> {
        match self.list.next_element_seed(self.reader.one())? {
            Some(Entry::Step(step)) => self.admit(&Head::Seq, &step).map(|()| step),
            _ => Err(self.incomplete("a step as its trigger")),
        }
    }

    #[cold]
    fn incomplete(&mut self, lack: &str) -> A::Error {
        let problem = Problem::new(ErrorKind::Syntax, self.word.span(), format!("`{}` needs {lack}", self.word.text));
        self.reader.refuse(problem.help(self.reader.usage(self.word)))
    }

    fn block<V: Vocabulary>(mut self, head: Head<V>) -> Result<Block<V>, A::Error> {
        let mut block = Block { head, steps: Vec::new(), clauses: Vec::new() };
        let mut closer: Option<Word> = None;
        while let Some(entry) = self.list.next_element_seed(self.reader.one())? {
            match (entry, closer) {
                (Entry::Step(step), None) => {
                    self.admit(&block.head, &step)?;
                    block.steps.push(step);
                }
                (Entry::Step(step), Some(closer)) => {
                    let message = format!("`{}` must come after the steps of its block", closer.text);
                    let problem = Problem::new(ErrorKind::Syntax, closer.span(), message);
                    return Err(self.reader.refuse(problem.also(step.word.span(), "this step follows it")));
                }
                (Entry::Clause(word, clause), _) => {
                    closer = Some(word);
                    block.clauses.push((word, *clause));
                }
                (Entry::Else(word, steps), _) => match (&mut block.head, closer.replace(word)) {
                    (Head::If(_, otherwise), None) => *otherwise = Some(steps),
                    _ => {
                        return Err(self
                            .reader
                            .misuse(word, "`Else` goes inside an `If`, once, straight after its steps"));
                    }
                },
            }
        }
        match block.head {
            Head::Race | Head::Select if block.steps.is_empty() => return Err(self.incomplete("a step that can win")),
            // It would do nothing, and most likely its `)` stands before the steps that it was meant for.
            Head::Repeat(_)
            | Head::While(_)
            | Head::Retry(..)
            | Head::If(_, None)
            | Head::Guard(_)
            | Head::Timeout(_)
            | Head::Stagger(_)
            | Head::Speed(_)
            | Head::OmitOnSkip
                if block.steps.is_empty() && block.clauses.is_empty() =>
            {
                return Err(self.incomplete("steps inside its brackets"));
            }
            Head::Timeline => order_by_time(&mut block.steps),
            _ => {}
        }
        Ok(block)
    }

    /// Checks that `step` may stand in a block with this head.
    #[inline]
    fn admit<V: Vocabulary>(&mut self, head: &Head<V>, step: &Step<V>) -> Result<(), A::Error> {
        let message = match (head, step.head()) {
            (Head::Timeline, Some(Head::At(..))) | (Head::Select, Some(Head::On(_))) => return Ok(()),
            (Head::Timeline, _) => "each step of a `Timeline` goes inside an `At(seconds, steps...)`",
            (Head::Select, _) => "each step of a `Select` goes inside an `On(trigger, steps...)`",
            (_, Some(Head::At(..))) => "`At` goes directly inside a `Timeline`",
            (_, Some(Head::On(_))) => "`On` goes directly inside a `Select`",
            _ => return Ok(()),
        };
        Err(self.reader.misuse(step.word, message))
    }
}

/// A timeline would sort its entries for each copy, and in quadratic time.
fn order_by_time<V: Vocabulary>(entries: &mut [Step<V>]) {
    for (written, entry) in (1..).zip(&mut *entries) {
        if let Kind::Block(block) = &mut entry.kind
            && let Head::At(_, number) = &mut block.head
        {
            *number = written;
        }
    }
    entries.sort_by_key(|entry| if let Some(Head::At(time, _)) = entry.head() { *time } else { Duration::ZERO });
}
