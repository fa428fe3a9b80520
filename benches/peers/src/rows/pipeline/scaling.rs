//! A simulation, not a measurement: the pipeline's scheduling policy on more cores than there are.
//!
//! The ranks and bands come from the crate's own code. The deques and the stealing are modelled
//! here, with a fixed price for each node, each edge and each steal. Steals from one victim take
//! turns. Workers are awake, and memory bandwidth and caches are not modelled.

#[path = "../../../../../src/pipeline/priority.rs"]
#[expect(dead_code, reason = "only the ranks are needed here")]
mod priority;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use self::priority::{BANDS, Priorities, STOLEN_AT_ONCE};
use super::dag::Dag;

/// Assumed prices in nanoseconds. An edge is one cache miss; a thief also reads every other's mask.
const NODE: u64 = 20;
const EDGE: u64 = 30;
const STEAL: u64 = 200;
const LOOK: u64 = 10;

type Deques = [VecDeque<u32>; BANDS];

fn highest(deques: &Deques) -> Option<usize> {
    deques.iter().rposition(|deque| !deque.is_empty())
}

/// The length of a frame, and its number of steals.
fn simulate(dag: &Dag, threads: usize) -> (u64, u64) {
    let mut next = dag.successors();
    let mut priorities = Priorities::new(dag.len());
    priorities.observe(dag.costs.iter().copied());
    priorities.rank(|node| &next[node]);
    next.iter_mut().for_each(|nodes| priorities.sort(nodes));
    let mut waiting: Vec<_> = dag.after.iter().map(Vec::len).collect();
    let mut roots: Vec<_> = (0..dag.len() as u32).filter(|&node| waiting[node as usize] == 0).collect();
    priorities.sort(&mut roots);

    let push = |deques: &mut Deques, node: u32| deques[usize::from(priorities.band(node as usize))].push_back(node);
    let mut deques = vec![Deques::default(); threads];
    roots.into_iter().for_each(|root| push(&mut deques[0], root));
    let (mut free, mut robbed_until) = (Vec::from_iter((0..threads).rev()), vec![0; threads]);
    let (mut running, mut now, mut steals) = (BinaryHeap::new(), 0, 0);
    loop {
        // The thread that has just finished looks first.
        while let Some(&thread) = free.last() {
            let (node, start) = if let Some(band) = highest(&deques[thread]) {
                (deques[thread][band].pop_back(), now)
            } else {
                let victims = (1..threads).rev().map(|offset| (thread + offset) % threads);
                let offers = victims.filter_map(|victim| Some((victim, highest(&deques[victim])?)));
                let Some((victim, band)) = offers.max_by_key(|&(_, band)| band) else { break };
                let count = deques[victim][band].len().div_ceil(2).min(STOLEN_AT_ONCE);
                deques[thread][band] = deques[victim][band].drain(..count).collect();
                steals += 1;
                robbed_until[victim] = robbed_until[victim].max(now + LOOK * threads as u64) + STEAL;
                robbed_until[thread] = robbed_until[thread].max(robbed_until[victim]);
                (deques[thread][band].pop_back(), robbed_until[victim])
            };
            let node = node.expect("the band holds something") as usize;
            running.push(Reverse((start + NODE + dag.costs[node] + EDGE * next[node].len() as u64, thread, node)));
            free.pop();
        }
        let Some(Reverse((end, thread, node))) = running.pop() else { return (now, steals) };
        now = end;
        free.push(thread);
        for &later in &next[node] {
            waiting[later as usize] -= 1;
            if waiting[later as usize] == 0 {
                push(&mut deques[thread], later);
            }
        }
    }
}

pub fn print() {
    const THREADS: [usize; 3] = [2, 8, 32];
    println!("SIMULATED frame time, its ratio to max(work / threads, critical path), and steals\n");
    println!("| Graph |{}", THREADS.map(|threads| format!(" {threads} threads |")).concat());
    println!("|---|{}", "--:|".repeat(THREADS.len()));
    for dag in super::loaded_graphs() {
        let cell = |threads| {
            let (time, steals) = simulate(&dag, threads);
            format!(" {:.0} µs, {:.2}, {steals} |", time as f64 / 1e3, time as f64 / dag.bound(threads) as f64)
        };
        println!("| {} |{}", dag.title, THREADS.map(cell).concat());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_thread_pays_for_all_and_many_never_beat_the_bound() {
        let dag = Dag::layered().with_cost(20);
        assert_eq!(simulate(&dag, 1), (dag.work() + 1000 * NODE + 950 * 3 * EDGE, 0));
        assert!((dag.bound(8)..dag.work() / 4).contains(&simulate(&dag, 8).0));
    }
}
