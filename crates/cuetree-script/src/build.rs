//! Turning a script into ordinary acts.

use std::sync::Arc;

use cuetree::prelude::*;
use cuetree::{Named, checkpoint, save};

use crate::error::{ErrorKind, Problem, ScriptError};
use crate::node::{Leaf, Located, Node, Numbered, Root};
use crate::tree::{Block, Clause, File, Head, Kind, Step, Test, Word};
use crate::vocabulary::{Signal, Vocabulary};

#[inline]
pub(crate) fn script<V: Vocabulary>(
    files: &[File<V>],
    vocabulary: &V,
) -> Result<Named<V::World, Root<V>>, ScriptError> {
    let mut builder = Builder { files, file: &files[0], vocabulary, refusal: None };
    let act = builder.file();
    builder.refusal.map_or(Ok(act), Err)
}

/// A reload restarts only the named children of a `seq`, and a step may be the child of anything.
fn restartable<W: 'static>(step: Named<W, impl Act<W>>) -> BoxAct<W> {
    seq((step,)).boxed()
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
        if let Kind::Block(block) = &step.kind
            && let ([first, second], []) = (&*block.steps, &*block.clauses)
        {
            match block.head {
                Head::Para => return Node::Para(para((self.leaf(first), self.leaf(second)))),
                Head::Race => return Node::Race(race((self.leaf(first), self.leaf(second)))),
                _ => {}
            }
        }
        Node::Leaf(self.leaf(step))
    }

    #[inline(always)]
    fn leaf(&mut self, step: &Step<V>) -> Leaf<V> {
        match &step.kind {
            Kind::Verb(verb) => match self.vocabulary.act(verb) {
                Ok(act) => Leaf::Verb(Located::new(act, step.word)),
                Err(error) => Leaf::Boxed(self.refuse(step.word, error)),
            },
            Kind::Wait(time) => Leaf::Wait(wait(*time)),
            Kind::WaitTicks(count) => Leaf::WaitTicks(wait_ticks(*count)),
            _ => Leaf::Boxed(self.boxed(step)),
        }
    }

    #[inline(never)]
    fn boxed(&mut self, step @ &Step { word, .. }: &Step<V>) -> BoxAct<V::World> {
        match &step.kind {
            Kind::Verb(_) | Kind::Wait(_) | Kind::WaitTicks(_) => self.leaf(step).boxed(),
            Kind::WaitUntil(test) => save::until(self.test(test)).boxed(),
            Kind::Signal(name) => emit(Signal(name.clone())).boxed(),
            Kind::WaitSignal(name) => {
                let wanted = Signal(name.clone());
                let key = wanted.key();
                wait_event_if(move |signal| *signal == wanted).keyed(Signal::key, key).boxed()
            }
            Kind::Fail(message) => {
                let message = message.clone();
                Located::new(try_call(move |_: &mut V::World| Err(message.to_string())), word).boxed()
            }
            Kind::Call(call) => {
                let called = &self.files[self.file.calls[*call].file];
                let caller = std::mem::replace(&mut self.file, called);
                let act = self.file();
                self.file = caller;
                restartable(act)
            }
            Kind::Block(block) => self.block(word, block),
        }
    }

    #[inline(always)]
    fn file(&mut self) -> Named<V::World, Root<V>> {
        let File { body, source, .. } = self.file;
        let act = match *body.clauses {
            [] => Root::Plain(self.in_turn(&body.steps)),
            _ => Root::WithClauses(self.block(Word::START, body)),
        };
        act.named(&source.name)
    }

    #[cold]
    fn refuse(&mut self, word: Word, error: BoxError) -> BoxAct<V::World> {
        self.refusal.get_or_insert_with(|| {
            Problem::new(ErrorKind::Vocabulary, word.span(), error.to_string()).within(&self.file.source)
        });
        nothing().boxed()
    }

    fn test(&self, test: &Arc<Test<V>>) -> impl Fn(&V::World) -> bool + Clone + use<V> {
        let (test, vocabulary) = (test.clone(), self.vocabulary.clone());
        move |world| test.holds(&vocabulary, world)
    }

    fn each(&mut self, steps: &[Step<V>]) -> Vec<Node<V>> {
        steps.iter().map(|step| self.step(step)).collect()
    }

    #[inline]
    fn in_turn(&mut self, steps: &[Step<V>]) -> Seq<Vec<Node<V>>> {
        seq(self.each(steps))
    }

    fn block(&mut self, word: Word, block: &Block<V>) -> BoxAct<V::World> {
        let act = self.body(word, block);
        let act = block.clauses.iter().fold(act, |act, (word, clause)| self.clause(act, *word, clause));
        match &block.head {
            Head::Step(name) => restartable(act.named(name)),
            Head::Checkpoint(name) => seq((checkpoint(name), act)).named(name).boxed(),
            _ => act,
        }
    }

    fn body(&mut self, word: Word, Block { head, steps, .. }: &Block<V>) -> BoxAct<V::World> {
        match head {
            // The block around an `At` or an `On` sees to its time or its trigger.
            Head::Seq | Head::At(..) | Head::On(_) | Head::Step(_) | Head::Checkpoint(_) => self.in_turn(steps).boxed(),
            Head::Para => para(self.each(steps)).boxed(),
            Head::Race => race(self.each(steps)).boxed(),
            Head::Stagger(gap) => stagger(*gap, self.each(steps)).boxed(),
            Head::Timeline => steps
                .iter()
                .fold(timeline(), |timeline, step| match step.head() {
                    Some(Head::At(time, number)) => timeline.at(*time, Numbered(self.boxed(step), *number)),
                    _ => unreachable!("the reader lets only `At` into a `Timeline`"),
                })
                .boxed(),
            Head::Select => {
                let arm = |step: &Step<V>| match step.head() {
                    Some(Head::On(trigger)) => (self.leaf(trigger), self.boxed(step)),
                    _ => unreachable!("the reader lets only `On` into a `Select`"),
                };
                select(steps.iter().map(arm).collect::<Vec<_>>()).boxed()
            }
            Head::Repeat(count) => repeat(*count, self.in_turn(steps)).boxed(),
            Head::Forever => forever(self.in_turn(steps)).boxed(),
            Head::While(test) => repeat_while(self.test(test), self.in_turn(steps)).boxed(),
            Head::Retry(attempts, delay) => retry(*attempts, *delay, self.in_turn(steps)).boxed(),
            Head::If(test, otherwise) => {
                let then = self.in_turn(steps);
                let otherwise = match otherwise {
                    Some(block) => self.block(word, block),
                    None => self.in_turn(&[]).boxed(),
                };
                if_else(self.test(test), then, otherwise).boxed()
            }
            Head::Guard(test) => self.in_turn(steps).guard(self.test(test)).boxed(),
            Head::Timeout(limit) => Located::new(self.in_turn(steps).timeout(*limit), word).boxed(),
            Head::OmitOnSkip => self.in_turn(steps).omit_on_skip().boxed(),
            Head::StopsSkip => self.in_turn(steps).stops_skip().boxed(),
            Head::Exclusive(thing) => self.in_turn(steps).exclusive(thing).boxed(),
            Head::TakeOver(thing) => self.in_turn(steps).take_over(thing).boxed(),
            Head::Speed(speed) => self.in_turn(steps).at_speed(*speed).boxed(),
        }
    }

    fn clause(&mut self, act: BoxAct<V::World>, word: Word, clause: &Clause<V>) -> BoxAct<V::World> {
        match clause {
            Clause::OnFail(block) => {
                let fallback = self.block(word, block);
                act.or_else(move |_| fallback).boxed()
            }
            Clause::OnSkip(block) => act.on_skip(self.block(word, block)).boxed(),
            Clause::Meanwhile(block) => act.with_background(self.block(word, block)).boxed(),
            Clause::Interrupt(trigger, block) => act.interrupt(self.leaf(trigger), self.block(word, block)).boxed(),
            Clause::Finally(cleanups) => {
                let (cleanups, vocabulary) = (cleanups.clone(), self.vocabulary.clone());
                act.finally(move |world, _| {
                    cleanups.iter().for_each(|cleanup| vocabulary.clean_up(cleanup, world));
                })
                .boxed()
            }
            Clause::Weight(weight) => act.weight(*weight).boxed(),
        }
    }
}
