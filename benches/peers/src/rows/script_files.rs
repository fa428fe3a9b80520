//! Row 17: row 3 from a script file, and loading a file of 10,000 steps.

use std::cell::Cell;
use std::fmt::Write;
use std::marker::PhantomData;
use std::rc::Rc;

use cuetree::prelude::*;
use cuetree_script::{Never, Script, Seconds, Vocabulary};
use serde::Deserialize;

use super::script::{Action, FRAMES, contender, count, count_down};
use super::{SIZES, grouped, lives_a_sample};
use crate::harness::{Case, Contender, Stopwatch, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{BARE, Bonsai, CUETREE, Cue, EXTRA, LIBRARIES, Runtime};
use crate::world::{World, seeded};

const ROW_3: &str = "[Para(Count(3), Count(5)), WaitTicks(10), Race(Count(4), Count(8)), Stamp]";

pub fn cases() -> Vec<Case> {
    SIZES.map(running).into_iter().chain([10_000, 100_000].map(loading)).collect()
}

fn running(tasks: u32) -> Case {
    Case {
        title: format!("script from a file, {} tasks", grouped(tasks)),
        slots: tasks,
        unit: Unit::ns("script", lives_a_sample(tasks)),
        contenders: vec![
            from_file::<Deed>(tasks).form("verbs as an enum"),
            from_file::<BoxAct<World>>(tasks).form("boxed verbs").in_group(EXTRA),
            contender::<Cue>(tasks).form("compiled").in_group(EXTRA),
            contender::<Bonsai<Action>>(tasks),
        ],
        targets: vec![
            Target::Time(CUETREE, Goal::Faster(4.0), LIBRARIES),
            Target::Time("cuetree, boxed verbs", Goal::Unset, LIBRARIES),
        ],
        count_heap: true,
    }
}

fn from_file<A: FromVerb>(tasks: u32) -> Contender {
    Cue::contender(move |_| {
        let script = Script::parse("row3.ron", ROW_3).expect("the script is valid");
        move |cue: &mut Cue, watch: &mut Stopwatch| {
            watch.time(|| {
                for _ in 0..lives_a_sample(tasks) / tasks {
                    for slot in 0..tasks {
                        let act = script.act(&Actor::<A>(slot, PhantomData)).expect("no verb is refused");
                        cue.scheduler.spawn(act);
                    }
                    cue.frames(FRAMES);
                }
            });
        }
    })
}

#[derive(Deserialize)]
enum Verb {
    Count(u32),
    Stamp,
}

/// The slot that one copy of the script works on.
#[derive(Clone)]
struct Actor<A>(u32, PhantomData<A>);

impl<A: FromVerb> Vocabulary for Actor<A> {
    type World = World;
    type Verb = Verb;
    type Condition = Never;
    type Cleanup = Never;
    type Act = A;

    #[inline]
    fn act(&self, verb: &Verb) -> Result<A, BoxError> {
        Ok(A::new(verb, self.0))
    }

    fn holds(&self, never: &Never, _: &World) -> bool {
        match *never {}
    }

    fn clean_up(&self, never: &Never, _: &mut World) {
        match *never {}
    }
}

trait FromVerb: Act<World> {
    fn new(verb: &Verb, slot: u32) -> Self;
}

impl FromVerb for BoxAct<World> {
    #[inline]
    fn new(verb: &Verb, slot: u32) -> Self {
        match *verb {
            Verb::Count(left) => count(slot, left).boxed(),
            Verb::Stamp => call(move |world: &mut World| world.stamp(slot)).boxed(),
        }
    }
}

/// The same form as bonsai-bt's actions have.
#[derive(Clone)]
enum Deed {
    Count { slot: u32, left: u32 },
    Stamp { slot: u32 },
}

impl FromVerb for Deed {
    #[inline]
    fn new(verb: &Verb, slot: u32) -> Self {
        match *verb {
            Verb::Count(left) => Self::Count { slot, left },
            Verb::Stamp => Self::Stamp { slot },
        }
    }
}

impl Act<World> for Deed {
    #[inline]
    fn run(&mut self, world: &mut World, _: &mut Cx<World>) -> Step {
        match self {
            Self::Count { slot, left } => {
                if !count_down(world, *slot, left) {
                    return Step::Continue;
                }
            }
            Self::Stamp { slot } => world.stamp(*slot),
        }
        Step::Done
    }
}

/// Only the load is timed. Each contender then adds up the numbers and the text that it has read.
fn loading(steps: u32) -> Case {
    let (text, bare_text) = (scene(steps, ["(", ", ", ")"]), scene(steps, ["([", ", [", "])"]));
    let ours = Contender::new(CUETREE, CUETREE, move |_| {
        let text = text.clone();
        move |watch: &mut Stopwatch| {
            let script = watch.time(|| Script::parse("scene.ron", &text)).expect("the script is valid");
            let tally = Tally::default();
            drop(script.act(&tally).expect("no verb is refused"));
            tally.0.get()
        }
    });
    let bare = Contender::new(BARE, "bare ron", move |_| {
        let text = bare_text.clone();
        move |watch: &mut Stopwatch| sum(&watch.time(|| ron::from_str::<Vec<Derived>>(&text)).expect("it is valid"))
    });
    Case {
        title: format!("load a file of {} steps", grouped(steps)),
        slots: 0,
        unit: Unit::ms("load", 1),
        contenders: vec![ours, bare],
        targets: vec![Target::Time(CUETREE, Goal::Within(1.5), BARE)],
        count_heap: false,
    }
}

/// Named beats of ten steps. A derived enum needs brackets around a list, and a script does not.
fn scene(steps: u32, [open, after_name, close]: [&str; 3]) -> String {
    let (mut random, mut text) = (seeded(), String::from("[\n"));
    for beat in 0..steps / 10 {
        let mut number = || random.u32(1..100);
        let walk = format!("Walk(to: {}, time: {}.5)", number(), number());
        let _ = writeln!(
            text,
            "    Step(\"beat {beat}\"{after_name}\n        Say(\"Line {} of the play, which is about this long.\"),\n        \
             Para{open}{walk}, Wait(0.{}){close},\n        Race{open}WaitSignal(\"key\"), WaitTicks({}){close},\n        \
             Wait({}.25),\n        Bow,\n    {close},",
            number(),
            number(),
            number(),
            number(),
        );
    }
    text + "]\n"
}

#[derive(Deserialize)]
enum Direction {
    Say(String),
    Walk { to: u32, time: Seconds },
    Bow,
}

#[derive(Clone, Default)]
struct Tally(Rc<Cell<u64>>);

impl Vocabulary for Tally {
    type World = ();
    type Verb = Direction;
    type Condition = Never;
    type Cleanup = Never;
    type Act = cuetree::WaitTicks;

    fn act(&self, verb: &Direction) -> Result<Self::Act, BoxError> {
        self.0.update(|sum| match verb {
            Direction::Say(line) => sum + line.len() as u64,
            Direction::Walk { to, time } => sum + u64::from(*to) + time.0.as_secs(),
            Direction::Bow => sum + 1,
        });
        Ok(wait_ticks(0))
    }

    fn holds(&self, never: &Never, (): &()) -> bool {
        match *never {}
    }

    fn clean_up(&self, never: &Never, (): &mut ()) {
        match *never {}
    }
}

/// The same steps with nothing but `derive`: no checks, and no places for errors.
#[derive(Deserialize)]
#[expect(dead_code, reason = "only the verbs are added up")]
enum Derived {
    Step(String, Vec<Self>),
    Para(Vec<Self>),
    Race(Vec<Self>),
    Wait(f64),
    WaitTicks(u32),
    WaitSignal(String),
    Say(String),
    Walk { to: u32, time: f64 },
    Bow,
}

fn sum(steps: &[Derived]) -> u64 {
    let one = |step: &Derived| match step {
        Derived::Step(_, steps) | Derived::Para(steps) | Derived::Race(steps) => sum(steps),
        Derived::Say(line) => line.len() as u64,
        Derived::Walk { to, time } => u64::from(*to) + *time as u64,
        Derived::Bow => 1,
        Derived::Wait(_) | Derived::WaitTicks(_) | Derived::WaitSignal(_) => 0,
    };
    steps.iter().map(one).sum()
}
