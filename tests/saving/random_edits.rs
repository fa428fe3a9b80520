//! Random edits of random scripts, in which every effect has a name of its own.

use cuetree::prelude::*;
use cuetree::save::{Catalog, LoadError};
use fastrand::Rng;

use crate::{Log, catalog_of, pause, playing, saved_at, secs};

/// An act of this kind around those children, or a leaf with this number.
#[derive(Clone, Debug)]
struct Tree(Kind, u32, Vec<Tree>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Effect,
    Walk,
    Pause,
    Seq,
    Para,
    Graph,
    Finally,
    Holding,
}

struct Author(Rng, u32);

impl Author {
    fn tree(&mut self, depth: u32) -> Tree {
        use Kind::*;
        self.1 += 1;
        let (number, kinds) =
            (self.1, [Effect, Effect, Walk, Pause, Seq, Seq, Seq, Seq, Para, Graph, Finally, Holding]);
        let kind = kinds[self.0.usize(if depth == 0 {
            0..4
        } else if depth == 3 {
            4..12
        } else {
            0..12
        })];
        let count = if matches!(kind, Effect | Walk | Pause) { 0 } else { self.0.usize(1..5) };
        Tree(kind, number, (0..count).map(|_| self.tree(depth - 1)).collect())
    }

    /// The children of some act in `tree`.
    fn somewhere<'t>(&mut self, tree: &'t mut Tree) -> &'t mut Vec<Tree> {
        match self.0.choice((0..tree.2.len()).filter(|&child| !tree.2[child].2.is_empty()).collect::<Vec<_>>()) {
            Some(child) if self.0.bool() => self.somewhere(&mut tree.2[child]),
            _ => &mut tree.2,
        }
    }

    /// Adds, removes, moves, groups or ungroups steps.
    fn edit(&mut self, tree: &mut Tree) {
        let (edit, children) = (self.0.u8(..5), self.somewhere(tree));
        let at = self.0.usize(..=children.len());
        let step = match edit {
            1..5 if at < children.len() => children.remove(at),
            _ => self.tree(1),
        };
        match edit {
            1 => {}
            2 => drop(children.splice(at..at, step.2)),
            3 => {
                let steps = [step].into_iter().chain(children.split_off(at)).collect();
                children.push(Tree(Kind::Seq, 0, steps));
            }
            _ => {
                let children = self.somewhere(tree);
                children.insert(self.0.usize(..=children.len()), step);
            }
        }
    }
}

fn build(&Tree(kind, number, ref children): &Tree) -> BoxAct<Log> {
    let (acts, name) = (children.iter().map(build).collect::<Vec<_>>(), number.to_string());
    let log = move |what| call(move |log: &mut Log| log.push(format!("{what} {number}")));
    match kind {
        Kind::Effect => log("effect").named(name).boxed(),
        Kind::Walk => seq((log("set out"), pause(2), log("arrive"))).named(name).boxed(),
        Kind::Pause => pause(2),
        Kind::Seq => seq(acts).boxed(),
        Kind::Para => para(acts).boxed(),
        Kind::Graph => {
            let mut graph = Graph::new();
            acts.into_iter().for_each(|act| _ = graph.add_unnamed(act));
            graph.limit(2);
            graph.build().unwrap().boxed()
        }
        Kind::Finally => seq(acts).finally(|_, _| {}).boxed(),
        Kind::Holding => seq(acts).exclusive("stage").boxed(),
    }
}

fn played(scheduler: &mut Scheduler<Log>, seconds: u64) -> Log {
    let mut log = Log::new();
    scheduler.tick(&mut log, secs(seconds)).unwrap();
    log
}

fn whole(tree: &Tree, seconds: u64) -> Log {
    let mut scheduler = Scheduler::new();
    scheduler.spawn(build(tree));
    played(&mut scheduler, seconds)
}

#[test]
fn a_load_that_succeeds_repeats_no_effect_and_loses_none_and_a_restart_plays_to_the_end() {
    let (mut resumed, mut refused) = (0, 0);
    for seed in 0..std::env::var("CUETREE_SEEDS").map_or(500, |count| count.parse().unwrap()) {
        let mut author = Author(Rng::with_seed(seed), 0);
        let (old, time) = (author.tree(3), author.0.u64(..6));
        let mut new = old.clone();
        (0..author.0.u8(1..4)).for_each(|_| author.edit(&mut new));
        let (save, catalog, mut scheduler) = (saved_at(build(&old), time), catalog_of(build(&new)), Scheduler::new());
        let Some((id, _)) = save.tasks().next() else { continue };
        let context = format!("seed {seed} at {time}\n{old:?}\n{new:?}");
        let mut live = playing(build(&old), time);
        let restarts = live.replace(id, build(&new), &Catalog::new(), &mut Log::new()).unwrap();
        let replaced = played(&mut live, 10_000);
        match scheduler.load(&save, &catalog) {
            Ok(()) => {
                let (before, after) = (whole(&old, time), played(&mut scheduler, 10_000));
                assert!(restarts.is_empty() && replaced == after, "{context}");
                let (in_old, in_new) = (whole(&old, 10_000), whole(&new, 10_000));
                for effect in in_old.iter().filter(|effect| in_new.contains(effect)) {
                    let times = before.iter().chain(&after).filter(|other| *other == effect).count();
                    assert_eq!(times, 1, "`{effect}` in {context}");
                }
                resumed += 1;
            }
            Err(LoadError::Misplaced(_)) => {
                scheduler.load_or_restart(&save, &catalog).unwrap();
                played(&mut scheduler, 10_000);
                refused += 1;
            }
            Err(other) => panic!("{other} in {context}"),
        }
        assert!(scheduler.is_empty() && live.is_empty(), "it hangs in {context}");
    }
    assert!(resumed > 100 && refused > 100, "{resumed} resumed and {refused} were refused");
}
