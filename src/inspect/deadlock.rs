//! Finding the tasks that can never finish.
//!
//! Each strand has two facts: that it can end, and that it can stop, by its own end or that of a fork
//! around it. Facts that need nothing hold, and make others hold. A task whose root cannot end is stuck.

use crate::id::TaskId;
use crate::store::{Map, StrandId};

/// What a strand needs in order to end.
#[derive(Clone, Copy)]
pub(super) enum Needs {
    /// Time or the outside will do.
    Nothing,
    /// With no children, it never ends.
    AnyChild,
    AllChildren,
    Task(TaskId),
    /// That the holder of an exclusive thing stops.
    Release(StrandId),
}

struct Knot {
    task: TaskId,
    /// The fork above it, and whether that can end by it.
    parent: Option<(usize, bool)>,
    needs: Needs,
}

/// The strands of all tasks, in spawn order and each after its parent.
#[derive(Default)]
pub(super) struct Web {
    knots: Vec<Knot>,
    roots: Map<TaskId, usize>,
    strands: Map<StrandId, usize>,
}

#[derive(Clone, Default)]
struct Fact {
    /// How many more of its grounds must hold.
    missing: usize,
    grounds: Vec<usize>,
    consequences: Vec<usize>,
}

fn ends(knot: usize) -> usize {
    2 * knot
}

fn stops(knot: usize) -> usize {
    2 * knot + 1
}

impl Web {
    pub(super) fn len(&self) -> usize {
        self.knots.len()
    }

    pub(super) fn add(&mut self, task: TaskId, strand: StrandId, parent: Option<(usize, bool)>, needs: Needs) {
        self.roots.entry(task).or_insert(self.knots.len());
        self.strands.insert(strand, self.knots.len());
        self.knots.push(Knot { task, parent, needs });
    }

    fn facts(&self) -> Vec<Fact> {
        let mut facts = vec![Fact::default(); 2 * self.knots.len()];
        let mut link = |ground: usize, fact: usize| {
            facts[fact].grounds.push(ground);
            facts[ground].consequences.push(fact);
        };
        for (index, knot) in self.knots.iter().enumerate() {
            link(ends(index), stops(index));
            if let Some((parent, counts)) = knot.parent {
                link(stops(parent), stops(index));
                counts.then(|| link(ends(index), ends(parent)));
            }
            match knot.needs {
                Needs::Task(task) => self.roots.get(&task).map(|&root| link(ends(root), ends(index))),
                Needs::Release(holder) => self.strands.get(&holder).map(|&holder| link(stops(holder), ends(index))),
                _ => None,
            };
        }
        for (index, knot) in self.knots.iter().enumerate() {
            facts[stops(index)].missing = 1;
            facts[ends(index)].missing = match knot.needs {
                Needs::Nothing => 0,
                Needs::AnyChild => 1,
                Needs::AllChildren | Needs::Task(_) | Needs::Release(_) => facts[ends(index)].grounds.len(),
            };
        }
        facts
    }

    /// The stuck tasks in spawn order, and the rings among them.
    pub(super) fn solve(&self) -> (Vec<TaskId>, Vec<Vec<TaskId>>) {
        let mut facts = self.facts();
        let mut holding: Vec<_> = (0..facts.len()).filter(|&fact| facts[fact].missing == 0).collect();
        while let Some(fact) = holding.pop() {
            for next in std::mem::take(&mut facts[fact].consequences) {
                holding.extend((facts[next].missing == 1).then_some(next));
                facts[next].missing = facts[next].missing.saturating_sub(1);
            }
        }
        let is_stuck_root = |&knot: &usize| self.knots[knot].parent.is_none() && facts[ends(knot)].missing > 0;
        let stuck: Vec<_> = (0..self.knots.len()).filter(is_stuck_root).collect();
        (stuck.iter().map(|&root| self.knots[root].task).collect(), self.rings(&facts, &stuck))
    }

    /// Searches depth first through the facts that do not hold. No fact is in two of the rings that it gives.
    fn rings(&self, facts: &[Fact], stuck: &[usize]) -> Vec<Vec<TaskId>> {
        let (mut rings, mut is_seen, mut depth) = (Vec::new(), vec![false; facts.len()], vec![None; facts.len()]);
        for &root in stuck {
            let mut path = Vec::new();
            let mut next = Some(ends(root));
            // The path below this depth has been in a ring.
            let mut floor = 0;
            loop {
                if let Some(fact) = next {
                    if !std::mem::replace(&mut is_seen[fact], true) {
                        depth[fact] = Some(path.len());
                        path.push((fact, facts[fact].grounds.iter().filter(|&&ground| facts[ground].missing > 0)));
                    } else if let Some(start) = depth[fact].filter(|&start| start >= floor) {
                        rings.push(ring(path[start..].iter().map(|(fact, _)| self.knots[fact / 2].task)));
                        floor = path.len();
                    }
                }
                let Some((fact, grounds)) = path.last_mut() else { break };
                next = grounds.next().copied();
                if next.is_none() {
                    depth[*fact] = None;
                    path.pop();
                    floor = floor.min(path.len());
                }
            }
        }
        rings.sort();
        rings.dedup();
        rings
    }
}

/// Each task once, from the oldest.
fn ring(tasks: impl Iterator<Item = TaskId>) -> Vec<TaskId> {
    let mut ring: Vec<_> = tasks.collect();
    ring.dedup();
    if ring.len() > 1 && ring.first() == ring.last() {
        ring.pop();
    }
    let oldest = (0..ring.len()).min_by_key(|&place| ring[place]).unwrap_or(0);
    ring.rotate_left(oldest);
    ring
}
