//! From the surveys of the tasks to the live tree.

use std::time::Duration;

use super::deadlock::{Needs, Web};
use super::{LiveStep, LiveTask, LiveTree, LiveWait, StepState, WaitingFor};
use crate::act::{Ends, Progress, SeenStep, SeenStrand, Survey};
use crate::id::TaskId;
use crate::runtime::{Flags, Runtime, Site};
use crate::store::{State, StrandId};
use crate::time::Speed;

pub(crate) fn grow(rt: &Runtime, surveys: impl Iterator<Item = (usize, (Survey, Progress))>) -> LiveTree {
    let mut web = Web::default();
    let mut tasks: Vec<_> =
        surveys.map(|(position, (survey, progress))| describe(rt, position, survey, progress, &mut web)).collect();
    tasks.extend(rt.requests.spawn_sites().into_iter().map(|(id, site)| unstarted(id, Some(site))));
    let (stuck, rings) = web.solve();
    tasks.iter_mut().for_each(|task| task.is_stuck = stuck.binary_search(&task.id).is_ok());
    LiveTree { now: Duration::from_nanos(rt.scheduler_now()), tasks, rings }
}

fn unstarted(id: TaskId, spawned_at: Option<Site>) -> LiveTask {
    LiveTask {
        id,
        spawned_at,
        has_started: false,
        is_paused: false,
        is_skip_waiting: false,
        is_stuck: false,
        speed: Speed::NORMAL,
        groups: Vec::new(),
        progress: 0.0,
        waits: Vec::new(),
        steps: Vec::new(),
    }
}

fn ago(rt: &Runtime, instant: Option<u64>) -> Option<Duration> {
    instant.map(|instant| Duration::from_nanos(rt.scheduler_now().saturating_sub(instant)))
}

fn describe(rt: &Runtime, position: usize, mut survey: Survey, progress: Progress, web: &mut Web) -> LiveTask {
    let id = rt.tasks[position].id;
    let step = |seen: SeenStep| LiveStep {
        running_for: ago(rt, seen.began.instant()).filter(|_| seen.state == StepState::Running),
        progress: seen.progress.map(|progress| if seen.state == StepState::Ended { 1.0 } else { progress.reading() }),
        name: seen.name,
        depth: seen.depth,
        state: seen.state,
        waits: Vec::new(),
    };
    let mut task = LiveTask {
        has_started: rt.tasks[position].flags.has(Flags::STARTED),
        is_paused: rt.is_paused(id.into()),
        is_skip_waiting: rt.is_skip_waiting(id),
        speed: rt.task_speed(position),
        groups: rt.groups_of(id).collect(),
        progress: progress.reading(),
        steps: survey.steps.drain(..).map(step).collect(),
        ..unstarted(id, rt.sites.of(&rt.tasks[position]))
    };

    let root = web.len();
    if !task.has_started {
        web.add(id, StrandId::NONE, None, Needs::AllChildren);
        for leader in rt.leaders_of(id) {
            task.waits.push(LiveWait { what: WaitingFor::Task(leader), waited: None, due_in: None });
            web.add(id, StrandId::NONE, Some((root, true)), Needs::Task(leader));
        }
    }
    add_unwalked(rt, position, &mut survey.strands);
    for seen in &survey.strands {
        let counts = |parent: usize| !matches!(survey.strands[parent].ends, Ends::With(lead) if lead != seen.branch);
        let (what, needs) = standing(rt, position, seen);
        let is_deadline = matches!(what, Some(WaitingFor::Timeout { .. }));
        let parent = seen.parent.map(|parent| (root + parent, is_deadline || counts(parent)));
        web.add(id, seen.id, parent, needs);

        // An act that only looks on beside another is not worth telling of.
        let what = what.filter(|what| *what != WaitingFor::Nothing || parent.is_none_or(|(_, counts)| counts));
        let waited = ago(rt, rt.wait_start(seen.id)).or(seen.waited.map(Duration::from_nanos));
        let waits = seen.step.map_or(&mut task.waits, |step| &mut task.steps[step].waits);
        waits.extend(what.map(|what| LiveWait { what, waited, due_in: rt.due_in(position, seen.id) }));
        waits.extend(seen.is_looking.then_some(LiveWait { what: WaitingFor::Condition, waited: None, due_in: None }));
    }
    task
}

/// A user's combinator need not walk its children. The runtime still knows those that wait.
fn add_unwalked(rt: &Runtime, position: usize, strands: &mut Vec<SeenStrand>) {
    for parent in 0..strands.len() {
        let SeenStrand { id, step, has_children, is_passed_over, has_new_child, .. } = strands[parent];
        let has_more = rt.strands[id].state == State::Forked || !rt.strands.next_beside(id).is_none();
        // A strand that waits beside another is followed by the rest of its chain, which is not its own.
        if has_more && !(has_children || is_passed_over || has_new_child || strands[parent].branch == usize::MAX) {
            let mut below = Vec::new();
            rt.strands.collect(id, &mut below);
            below.retain(|&id| {
                rt.strands[id].state != State::Forked && (rt.strands[id].is_waiting() || rt.strands[id].woken)
            });
            below.extend(rt.tasks[position].flags.has(Flags::BUSY).then_some(StrandId::NONE));
            (strands[parent].has_children, strands[parent].has_new_child) = (true, below.is_empty());
            strands.extend(below.into_iter().map(|id| SeenStrand {
                id,
                parent: Some(parent),
                step,
                ..Default::default()
            }));
        }
    }
}

/// What a strand itself waits for, and what it needs in order to end.
fn standing(rt: &Runtime, position: usize, seen: &SeenStrand) -> (Option<WaitingFor>, Needs) {
    if seen.is_looking || seen.has_new_child || rt.is_held(seen.id) {
        return (None, Needs::Nothing);
    }
    if seen.has_children {
        return (None, if seen.ends == Ends::WithAll { Needs::AllChildren } else { Needs::AnyChild });
    }
    let what = if seen.is_passed_over { Some(WaitingFor::Nothing) } else { rt.waiting_for(position, seen.id) };
    let needs = match &what {
        None | Some(WaitingFor::Nothing) => Needs::AnyChild,
        Some(WaitingFor::Task(task)) => Needs::Task(*task),
        Some(WaitingFor::Exclusive { thing, .. }) => rt.holder_strand(thing).map_or(Needs::Nothing, Needs::Release),
        Some(_) => Needs::Nothing,
    };
    (what, needs)
}
