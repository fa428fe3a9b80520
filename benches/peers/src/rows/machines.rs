//! Row 9: guards whose state machines have timed transitions. In each frame, 1% hear a noise.
//!
//! A guard patrols and rests in turn, both inside a calm state. A noise makes a calm or searching
//! guard alert, and one that is alert goes on to search and then to patrol. Each entry stamps the
//! guard's slot. The second case has one transition for each message, and no timer ever fires.

use std::time::Duration;

use cuetree::prelude::{Chart, TaskId};
use statig::blocking::InitializedStateMachine;
use statig::prelude::*;

use super::grouped;
use crate::harness::{Case, Contender, Stopwatch, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{CUETREE, Cue, FRAME, Runtime};
use crate::world::{World, seeded};

const GUARDS: u32 = 100_000;
const NOISES: u32 = GUARDS / 100;
/// Longer than any state lasts, so that the warm-up sample spreads the guards over the states.
const FRAMES: u32 = 400;
const STATIG: &str = "statig";
const BY_HAND: &str = "a hand-written match";

pub fn cases() -> Vec<Case> {
    let frame = Case {
        title: format!("machines, {} guards", grouped(GUARDS)),
        slots: GUARDS,
        unit: Unit::us("frame", FRAMES),
        contenders: vec![
            patrols::<Charts>(CUETREE, CUETREE),
            patrols::<Ticked>(STATIG, "statig, a tick event"),
            patrols::<Scanned>(STATIG, "statig, a scan of deadlines"),
            patrols::<Matches>(BY_HAND, BY_HAND),
        ],
        targets: vec![
            Target::Time(CUETREE, Goal::Faster(2.0), STATIG),
            Target::Time(CUETREE, Goal::Faster(2.0), "statig, a tick event"),
            Target::Time(CUETREE, Goal::Unset, BY_HAND),
        ],
        count_heap: true,
    };
    let transition = Case {
        title: format!("one transition, {} guards", grouped(NOISES)),
        slots: NOISES,
        unit: Unit::ns("transition", NOISES * FRAMES),
        contenders: vec![
            alarms::<Charts>(CUETREE, CUETREE),
            alarms::<Scanned>(STATIG, STATIG),
            alarms::<Matches>(BY_HAND, BY_HAND),
        ],
        targets: vec![Target::Time(CUETREE, Goal::Unset, STATIG), Target::Time(CUETREE, Goal::Unset, BY_HAND)],
        count_heap: false,
    };
    vec![frame, transition]
}

/// In a frame, the noises come first and then the timers.
trait Guards: 'static {
    fn new(world: World) -> Self;
    fn frame(&mut self, noises: &[u32]);
    fn world(&self) -> &World;
}

fn contender<G: Guards>(group: &'static str, name: &str, choose: fn(&mut fastrand::Rng, u32) -> u32) -> Contender {
    Contender::new(group, name, move |world| {
        let (mut guards, mut random, mut noises) = (G::new(world), seeded(), Vec::new());
        move |watch: &mut Stopwatch| {
            for _ in 0..FRAMES {
                noises.clear();
                noises.extend((0..NOISES).map(|index| choose(&mut random, index)));
                watch.time(|| guards.frame(&noises));
            }
            guards.world().checksum()
        }
    })
}

fn patrols<G: Guards>(group: &'static str, name: &str) -> Contender {
    contender::<G>(group, name, |random, _| random.u32(..GUARDS))
}

/// Every guard hears a noise in every frame.
fn alarms<G: Guards>(group: &'static str, name: &str) -> Contender {
    contender::<G>(group, name, |_, index| index)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Mood {
    Calm,
    Patrol,
    Rest,
    Alert,
    Search,
}

impl Mood {
    /// How many frames it lasts, and what follows.
    #[inline]
    fn timeout(self) -> (u32, Self) {
        match self {
            Self::Calm | Self::Patrol => (180, Self::Rest),
            Self::Rest => (60, Self::Patrol),
            Self::Alert => (45, Self::Search),
            Self::Search => (90, Self::Patrol),
        }
    }

    #[inline]
    fn stamp(self, world: &mut World, slot: u32) {
        world.add(slot, world.frame.wrapping_mul(self as u32));
    }

    /// Does the work of entering it, and gives the frame in which it ends.
    #[inline]
    fn enter(self, world: &mut World, slot: u32) -> u32 {
        self.stamp(world, slot);
        world.frame + self.timeout().0
    }
}

#[derive(Clone)]
struct Noise;

struct Charts {
    cue: Cue,
    tasks: Vec<TaskId>,
}

impl Guards for Charts {
    fn new(world: World) -> Self {
        let mut chart = Chart::<World, Mood, u32>::new();
        chart.state(Mood::Calm);
        for mood in [Mood::Patrol, Mood::Rest, Mood::Alert, Mood::Search] {
            let state = chart.state(mood).on_entry(move |world, me| mood.stamp(world, *me.data));
            if matches!(mood, Mood::Patrol | Mood::Rest) {
                state.inside(Mood::Calm);
            }
            // The nanosecond puts the deadline after the noises of the frame in which the peers' falls.
            let (frames, next) = mood.timeout();
            chart.from(mood).after(FRAME * frames + Duration::from_nanos(1)).to(next);
        }
        for mood in [Mood::Calm, Mood::Alert, Mood::Search] {
            chart.from(mood).on::<Noise>().to(Mood::Alert);
        }
        let guard = chart.build().expect("the chart is sound");

        let mut cue = Cue::new(world);
        let tasks = (0..cue.world.slots.len() as u32).map(|slot| cue.scheduler.spawn(guard.start(slot))).collect();
        cue.scheduler.tick(&mut cue.world, FRAME).expect("no guard fails");
        Self { cue, tasks }
    }

    fn frame(&mut self, noises: &[u32]) {
        noises.iter().for_each(|&slot| self.cue.scheduler.post_to(self.tasks[slot as usize], Noise));
        self.cue.frame();
    }

    fn world(&self) -> &World {
        &self.cue.world
    }
}

struct Matches {
    world: World,
    /// Each guard's mood, and the frame in which that ends.
    guards: Vec<(Mood, u32)>,
}

impl Guards for Matches {
    fn new(mut world: World) -> Self {
        let slots = 0..world.slots.len() as u32;
        Self { guards: slots.map(|slot| (Mood::Patrol, Mood::Patrol.enter(&mut world, slot))).collect(), world }
    }

    fn frame(&mut self, noises: &[u32]) {
        let world = &mut self.world;
        world.frame += 1;
        for &slot in noises {
            self.guards[slot as usize] = (Mood::Alert, Mood::Alert.enter(world, slot));
        }
        let frame = world.frame;
        for (slot, guard) in (0..).zip(&mut self.guards).filter(|(_, guard)| guard.1 == frame) {
            let next = guard.0.timeout().1;
            *guard = (next, next.enter(world, slot));
        }
    }

    fn world(&self) -> &World {
        &self.world
    }
}

struct Guard {
    slot: u32,
    deadline: u32,
}

enum Event {
    Tick,
    Noise,
}

#[state_machine(initial = "State::patrol()")]
impl Guard {
    #[superstate]
    fn calm(event: &Event) -> Outcome<State> {
        match event {
            Event::Noise => Transition(State::alert()),
            Event::Tick => Handled,
        }
    }

    #[state(superstate = "calm", entry_action = "enter_patrol")]
    fn patrol(&mut self, context: &mut World, event: &Event) -> Outcome<State> {
        self.timed(context, event, State::rest(), Super)
    }

    #[state(superstate = "calm", entry_action = "enter_rest")]
    fn rest(&mut self, context: &mut World, event: &Event) -> Outcome<State> {
        self.timed(context, event, State::patrol(), Super)
    }

    #[state(entry_action = "enter_alert")]
    fn alert(&mut self, context: &mut World, event: &Event) -> Outcome<State> {
        self.timed(context, event, State::search(), Transition(State::alert()))
    }

    #[state(entry_action = "enter_search")]
    fn search(&mut self, context: &mut World, event: &Event) -> Outcome<State> {
        self.timed(context, event, State::patrol(), Transition(State::alert()))
    }

    #[action]
    fn enter_patrol(&mut self, context: &mut World) {
        self.deadline = Mood::Patrol.enter(context, self.slot);
    }

    #[action]
    fn enter_rest(&mut self, context: &mut World) {
        self.deadline = Mood::Rest.enter(context, self.slot);
    }

    #[action]
    fn enter_alert(&mut self, context: &mut World) {
        self.deadline = Mood::Alert.enter(context, self.slot);
    }

    #[action]
    fn enter_search(&mut self, context: &mut World) {
        self.deadline = Mood::Search.enter(context, self.slot);
    }
}

impl Guard {
    #[inline]
    fn timed(&self, world: &World, event: &Event, next: State, on_noise: Outcome<State>) -> Outcome<State> {
        match event {
            Event::Tick if world.frame == self.deadline => Transition(next),
            Event::Tick => Handled,
            Event::Noise => on_noise,
        }
    }
}

/// statig has no timers. With `SCAN`, the loop looks at each deadline and spares the machine the tick.
struct Statigs<const SCAN: bool> {
    world: World,
    guards: Vec<InitializedStateMachine<Guard>>,
}

type Ticked = Statigs<false>;
type Scanned = Statigs<true>;

impl<const SCAN: bool> Guards for Statigs<SCAN> {
    fn new(mut world: World) -> Self {
        let slots = 0..world.slots.len() as u32;
        let start = |slot| Guard { slot, deadline: 0 }.uninitialized_state_machine().init_with_context(&mut world);
        Self { guards: slots.map(start).collect(), world }
    }

    fn frame(&mut self, noises: &[u32]) {
        let world = &mut self.world;
        world.frame += 1;
        for &slot in noises {
            self.guards[slot as usize].handle_with_context(&Event::Noise, world);
        }
        let frame = world.frame;
        for guard in self.guards.iter_mut().filter(|guard| !SCAN || guard.inner().deadline == frame) {
            guard.handle_with_context(&Event::Tick, world);
        }
    }

    fn world(&self) -> &World {
        &self.world
    }
}
