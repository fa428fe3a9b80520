//! Turning a script into ordinary acts.

use std::sync::Arc;

use cuetree::Named;
use cuetree::prelude::*;

use crate::error::{ErrorKind, Problem, ScriptError};
use crate::node::{Leaf, Located, Node};
use crate::tree::{Block, Clause, File, Head, Kind, Step, Test, Word};
use crate::vocabulary::{Signal, Vocabulary};

#[inline]
pub(crate) fn script<V: Vocabulary>(
    files: &[File<V>],
    vocabulary: &V,
) -> Result<Named<V::World, Node<V>>, ScriptError> {
    let mut builder = Builder { files, file: &files[0], vocabulary, refusal: None };
    let act = builder.block(Word::START, &files[0].body).named(&files[0].source.name);
    builder.refusal.map_or(Ok(act), Err)
}

struct Builder<'a, V: Vocabulary> {
    files: &'a [File<V>],
    file: &'a File<V>,
    vocabulary: &'a V,
    /// The first verb that the vocabulary refused. The tree is then thrown away.
    refusal: Option<ScriptError>,
}

impl<V: Vocabulary> Builder<'_, V> {
    #[inline(always)]
    fn step(&mut self, step: &Step<V>) -> Node<V> {
        match &step.kind {
            Kind::Block(block) => self.block(step.word, block),
            _ => Node::Leaf(self.leaf(step)),
        }
    }

    #[inline(always)]
    fn leaf(&mut self, step: &Step<V>) -> Leaf<V> {
        match &step.kind {
            Kind::Verb(verb) => match self.vocabulary.act(verb) {
                Ok(act) => Leaf::Verb(Located::new(act, step.word)),
                Err(error) => self.refuse(step.word, &error).into_leaf(),
            },
            Kind::Wait(time) => Leaf::Wait(wait(*time)),
            Kind::WaitTicks(count) => Leaf::WaitTicks(wait_ticks(*count)),
            _ => self.other(step).into_leaf(),
        }
    }

    #[inline(never)]
    fn other(&mut self, step @ &Step { word, .. }: &Step<V>) -> Node<V> {
        match &step.kind {
            Kind::Verb(_) | Kind::Wait(_) | Kind::WaitTicks(_) | Kind::Block(_) => self.step(step),
            Kind::WaitUntil(test) => Node::of(until(self.test(test))),
            Kind::Signal(name) => Node::of(emit(Signal(name.clone()))),
            Kind::WaitSignal(name) => {
                let name = name.clone();
                Node::of(wait_event_if(move |signal: &Signal| signal.0 == name))
            }
            Kind::Fail(message) => {
                let message = message.clone();
                Node::of(Located::new(try_call(move |_: &mut V::World| Err(message.to_string())), word))
            }
            Kind::Call(call) => {
                let called = &self.files[self.file.calls[*call].file];
                let caller = std::mem::replace(&mut self.file, called);
                let act = self.block(word, &called.body);
                self.file = caller;
                Node::of(act.named(&called.source.name))
            }
        }
    }

    #[cold]
    fn refuse(&mut self, word: Word, error: &BoxError) -> Node<V> {
        self.refusal.get_or_insert_with(|| {
            Problem::new(ErrorKind::Vocabulary, word.span(), error.to_string()).within(&self.file.source)
        });
        Node::of(nothing())
    }

    fn test(&self, test: &Arc<Test<V>>) -> impl Fn(&V::World) -> bool + Clone + use<V> {
        let (test, vocabulary) = (test.clone(), self.vocabulary.clone());
        move |world| test.holds(&vocabulary, world)
    }

    fn each(&mut self, steps: &[Step<V>]) -> Vec<Node<V>> {
        steps.iter().map(|step| self.step(step)).collect()
    }

    fn in_turn(&mut self, steps: &[Step<V>]) -> Node<V> {
        Node::Seq(seq(self.each(steps)))
    }

    fn block(&mut self, word: Word, block: &Block<V>) -> Node<V> {
        let act = self.body(word, block);
        let act = block.clauses.iter().fold(act, |act, (word, clause)| self.clause(act, *word, clause));
        match &block.head {
            Head::Step(name) | Head::Checkpoint(name) => Node::of(act.named(name)),
            _ => act,
        }
    }

    fn body(&mut self, word: Word, Block { head, steps, .. }: &Block<V>) -> Node<V> {
        match head {
            // The block around an `At` or an `On` sees to its time or its trigger.
            Head::Seq | Head::At(_) | Head::On(_) | Head::Step(_) | Head::Checkpoint(_) => self.in_turn(steps),
            Head::Para if let [first, second] = &**steps => Node::Para(para((self.leaf(first), self.leaf(second)))),
            Head::Race if let [first, second] = &**steps => Node::Race(race((self.leaf(first), self.leaf(second)))),
            Head::Para => Node::of(para(self.each(steps))),
            Head::Race => Node::of(race(self.each(steps))),
            Head::Stagger(gap) => Node::of(stagger(*gap, self.each(steps))),
            Head::Timeline => Node::of(steps.iter().fold(timeline(), |timeline, step| match step.head() {
                Some(Head::At(time)) => timeline.at(*time, self.step(step)),
                _ => unreachable!("the reader lets only `At` into a `Timeline`"),
            })),
            Head::Select => {
                let arm = |step: &Step<V>| match step.head() {
                    Some(Head::On(trigger)) => (self.step(trigger), self.step(step)),
                    _ => unreachable!("the reader lets only `On` into a `Select`"),
                };
                Node::of(select(steps.iter().map(arm).collect::<Vec<_>>()))
            }
            Head::Repeat(count) => Node::of(repeat(*count, self.in_turn(steps))),
            Head::Forever => Node::of(forever(self.in_turn(steps))),
            Head::While(test) => Node::of(repeat_while(self.test(test), self.in_turn(steps))),
            Head::Retry(attempts, delay) => Node::of(retry(*attempts, *delay, self.in_turn(steps))),
            Head::If(test, otherwise) => {
                let then = self.in_turn(steps);
                let otherwise = match otherwise {
                    Some(block) => self.block(word, block),
                    None => self.in_turn(&[]),
                };
                Node::of(if_else(self.test(test), then, otherwise))
            }
            Head::Guard(test) => Node::of(self.in_turn(steps).guard(self.test(test))),
            Head::Timeout(limit) => Node::of(Located::new(self.in_turn(steps).timeout(*limit), word)),
            Head::OmitOnSkip => Node::of(self.in_turn(steps).omit_on_skip()),
            Head::StopSkip => Node::of(self.in_turn(steps).stops_skip()),
            Head::Exclusive(thing) => Node::of(self.in_turn(steps).exclusive(thing)),
            Head::TakeOver(thing) => Node::of(self.in_turn(steps).take_over(thing)),
            Head::Speed(speed) => Node::of(self.in_turn(steps).at_speed(*speed)),
        }
    }

    fn clause(&mut self, act: Node<V>, word: Word, clause: &Clause<V>) -> Node<V> {
        match clause {
            Clause::OnFail(block) => {
                let fallback = self.block(word, block);
                Node::of(act.or_else(move |_| fallback))
            }
            Clause::OnSkip(block) => Node::of(act.on_skip(self.block(word, block))),
            Clause::Meanwhile(block) => Node::of(act.with_background(self.block(word, block))),
            Clause::Interrupt(trigger, block) => Node::of(act.interrupt(self.step(trigger), self.block(word, block))),
            Clause::Finally(cleanups) => {
                let (cleanups, vocabulary) = (cleanups.clone(), self.vocabulary.clone());
                Node::of(act.finally(move |world, _| {
                    cleanups.iter().for_each(|cleanup| vocabulary.clean_up(cleanup, world));
                }))
            }
            Clause::Weight(weight) => Node::of(act.weight(*weight)),
        }
    }
}
