//! Programs as acts on the real scheduler.

use std::cell::RefCell;
use std::rc::Rc;

use cuetree::prelude::*;
#[cfg(feature = "serde")]
use cuetree::save::{Catalog, Recipe, during, each_event, until};
use cuetree::{Persist, Persisted};

use crate::program::{Entry, Order, RESOURCES, Request, Spec, UNIT, World};

pub const CLEANUP: u64 = 100;
pub const BEGUN: u64 = 200;
const THINGS: [&str; 2] = ["camera", "stage"];

fn units(count: u64) -> Duration {
    Duration::from_nanos(count * UNIT)
}

fn note(world: &mut World, cx: &Cx<World>, label: u32, detail: u64) {
    world.log.push(Entry::Did(label, cx.now().as_nanos() as u64, detail));
}

/// What acts need beside the world, which is kept comparable.
pub struct Shared {
    ids: RefCell<Vec<TaskId>>,
    /// The tree of each of those.
    specs: RefCell<Vec<Spec>>,
    handles: Vec<ResourceHandle<()>>,
    /// Whether the start of each act that has a cleanup is logged too.
    logs_starts: bool,
}

impl Shared {
    fn id(&self, task: usize) -> TaskId {
        let ids = self.ids.borrow();
        ids[task % ids.len()]
    }

    #[cfg(feature = "serde")]
    fn recipe(self: &Rc<Self>) -> Recipe<World, usize> {
        let shared = self.clone();
        Recipe::new("tree", move |&task: &usize| shared.build(&shared.specs.borrow()[task]))
    }

    fn launch(self: &Rc<Self>, tree: &Spec, spawn: impl FnOnce(BoxAct<World>) -> TaskId) {
        self.specs.borrow_mut().push(tree.clone());
        #[cfg(feature = "serde")]
        let act = self.recipe().start(self.ids.borrow().len()).boxed();
        #[cfg(not(feature = "serde"))]
        let act = self.build(tree);
        let id = spawn(act);
        self.ids.borrow_mut().push(id);
    }

    /// Messages move it between two inner states, out of the outer one, and back to its history.
    fn machine(label: u32, [outer, first, second]: [BoxAct<World>; 3]) -> impl Act<World> {
        let mut chart = Chart::<World, &str, u64>::new();
        chart.state("outer").run(outer).on_exit(move |world, me| note(world, me.cx, label, 50));
        let count = move |&seen: &u64| call_cx(move |world: &mut World, cx| note(world, cx, label, 1_000 + seen));
        chart.state("first").inside("outer").run_with(move |seen| seq((first.clone(), wait(units(1)), count(seen))));
        chart.state("second").inside("outer").run(second);
        chart.state("away").on_entry(|_, me| me.raise('r'));
        chart.state("over").final_state();
        chart.from("first").on::<u32>().when(|_, _, &message| message == 1).to("second");
        chart.from("first").on_done().to("second");
        chart.from("second").after(units(3)).to("first");
        chart.from("outer").on::<u32>().when(|_, _, &message| message == 2).to("away");
        chart.from("outer").on::<u32>().action(|_, me, _| *me.data += 1).stay();
        chart.from("away").on::<char>().action(|_, me, _| *me.data += 1).stay();
        chart.from("away").after(units(2)).to_history("outer");
        chart.from_any().after(units(30)).to("over");
        chart.on_change(move |world, me, state| note(world, me.cx, label, state.len() as u64));
        chart.build().expect("the chart is sound").start(0)
    }

    fn ask(self: &Rc<Self>, request: &Request, world: &mut World, cx: &mut Cx<World>) {
        match *request {
            _ if !world.burn() => {}
            Request::Cancel(task) => cx.cancel(self.id(task)),
            Request::Pause(task) => cx.pause(self.id(task)),
            Request::Resume(task) => cx.resume(self.id(task)),
            Request::PauseFor(task, time) => cx.pause_for(self.id(task), units(time)),
            Request::Speed(task, halves) => cx.set_speed(self.id(task), Speed::ratio(halves, 2)),
            Request::Spawn(ref tree) => self.launch(tree, |act| cx.spawn(act)),
            Request::Post(message) => cx.post(message),
            Request::Skip(task) => cx.skip(self.id(task)),
        }
    }

    fn build(self: &Rc<Self>, spec: &Spec) -> BoxAct<World> {
        let (one, shared) = (|spec: &Spec| self.build(spec), self.clone());
        let all = |specs: &[Spec]| specs.iter().map(one).collect::<Vec<_>>();
        let log = |label, detail| call_cx(move |world: &mut World, cx| note(world, cx, label, detail));
        match spec.clone() {
            Spec::Log(label) => log(label, 0).boxed(),
            Spec::Fail(label) => try_call(move |_: &mut World| Err(label.to_string())).boxed(),
            Spec::Raise(flag) => call(move |world: &mut World| world.flags[flag] = true).boxed(),
            Spec::Ask(request) => call_cx(move |world: &mut World, cx| shared.ask(&request, world, cx)).boxed(),
            Spec::Busy(label, calls) => Busy { label, calls }.boxed(),
            Spec::During(label, time) => during(units(time), move |world: &mut World, dt| {
                world.log.push(Entry::Spent(label, dt.as_nanos() as u64))
            })
            .boxed(),
            Spec::Wait(time) => wait(units(time)).boxed(),
            Spec::Ticks(count) => wait_ticks(count).boxed(),
            Spec::Until(flag) => until(move |world: &World| world.flags[flag]).boxed(),
            Spec::Hear(label, 1) => wait_event::<u32>().then(move |&message| log(label, message.into())).boxed(),
            Spec::Hear(label, factor) => {
                let filter = move |message: &u32| message.is_multiple_of(factor);
                wait_event_if(filter).then(move |&message| log(label, message.into())).boxed()
            }
            Spec::HearAll(label) => each_event(move |world: &mut World, &message: &u32| {
                world.log.push(Entry::Did(label, 0, message.into()))
            })
            .boxed(),
            Spec::Resource(index) => wait_for(self.handles[index].clone()).boxed(),
            Spec::Join(label, task) => {
                let tell = move |outcome: &Option<Outcome>| log(label, outcome.map_or(3, |outcome| outcome as u64));
                with(move |_| shared.id(task), move |&id| join(id).then(tell)).boxed()
            }
            // Tuples and `Vec`s take different ways through a fork.
            Spec::Seq(specs) => match &specs[..] {
                [first, second] => seq((one(first), one(second))).boxed(),
                specs => seq(all(specs)).boxed(),
            },
            Spec::Para(specs) => match &specs[..] {
                [first, second, third] => para((one(first), one(second), one(third))).boxed(),
                specs => para(all(specs)).boxed(),
            },
            Spec::Race(specs) => match &specs[..] {
                [first, second] => race((one(first), one(second))).boxed(),
                specs => race(all(specs)).boxed(),
            },
            Spec::Graph(nodes, limit) => {
                let mut graph = Graph::new();
                for (node, (spec, after)) in nodes.iter().enumerate() {
                    graph.add(node.to_string(), one(spec)).after(after.iter().map(usize::to_string));
                }
                graph.limit(limit);
                graph.build().expect("the generator makes no cycle").boxed()
            }
            Spec::Repeat(Some(count), spec) => repeat(count, one(&spec)).boxed(),
            Spec::Repeat(None, spec) => forever(one(&spec)).boxed(),
            Spec::IfElse(flag, arms) => {
                if_else(move |world: &World| world.flags[flag], one(&arms[0]), one(&arms[1])).boxed()
            }
            Spec::Select(arms) => select(arms.iter().map(|arm| (one(&arm.0), one(&arm.1))).collect::<Vec<_>>()).boxed(),
            Spec::Finally(label, request, spec) => {
                let act = if self.logs_starts { Begun(Some(label), one(&spec)).boxed() } else { one(&spec) };
                let cleanup = move |world: &mut World, outcome: Outcome, cx: &mut Cx<World>| {
                    note(world, cx, label, CLEANUP + outcome as u64);
                    request.inspect(|request| shared.ask(request, world, cx));
                };
                act.finally_cx(cleanup).named(label.to_string()).boxed()
            }
            Spec::Timeout(time, spec) => one(&spec).timeout(units(time)).boxed(),
            Spec::OrElse(pair) => {
                let fallback = one(&pair[1]);
                one(&pair[0]).or_else(|_| fallback).boxed()
            }
            Spec::Guard(flag, spec) => one(&spec).guard(move |world| !world.flags[flag]).boxed(),
            Spec::Background(pair) => one(&pair[0]).with_background(one(&pair[1])).boxed(),
            Spec::Exclusive(thing, spec) => one(&spec).exclusive(THINGS[thing]).boxed(),
            Spec::Panic => call(|_: &mut World| std::panic::resume_unwind(Box::new(Planned))).boxed(),
            Spec::TakeOver(thing, spec) => {
                if_else(|world: &World| world.fuel > 0, one(&spec).take_over(THINGS[thing]), nothing())
                    .finally(|world, _| _ = world.burn())
                    .boxed()
            }
            Spec::Bucket(spec) => one(&spec).in_bucket(&Bucket::count("turns", 2)).boxed(),
            Spec::AtSpeed(thirds, spec) => one(&spec).at_speed(Speed::ratio(thirds, 3)).boxed(),
            Spec::OnSkip(pair) => one(&pair[0]).on_skip(one(&pair[1])).boxed(),
            Spec::StopsSkip(spec) => one(&spec).stops_skip().boxed(),
            Spec::Reporting(spec) => one(&spec).report_progress(|_, done| assert!((0.0..=1.0).contains(&done))).boxed(),
            Spec::Tween(time) => tween(|world: &mut World| &mut world.level, time as f32, units(time)).boxed(),
            Spec::Restless(label, index) => Restless { label, calls: 0, handle: self.handles[index].clone() }.boxed(),
            Spec::Retry(delay, spec) => retry(3, units(delay), one(&spec)).boxed(),
            Spec::With(label, spec) => {
                let act = one(&spec);
                with(|world: &mut World| world.fuel, move |&fuel| seq((act, log(label, fuel.into())))).boxed()
            }
            Spec::Named(name, spec) => one(&spec).named(name.to_string()).boxed(),
            Spec::Machine(label, acts) => Self::machine(label, acts.each_ref().map(one)).boxed(),
        }
    }
}

/// The payload of a panic that a program asked for.
pub struct Planned;

#[derive(Clone)]
struct Busy {
    label: u32,
    calls: u32,
}

impl Act<World> for Busy {
    fn run(&mut self, world: &mut World, cx: &mut Cx<World>) -> Step {
        if let Some(step) = cx.wait_for_turn() {
            return step;
        }
        note(world, cx, self.label, cx.dt().as_nanos() as u64);
        self.calls = self.calls.saturating_sub(1);
        if self.calls == 0 { Step::Done } else { Step::Continue }
    }

    fn persist(&mut self, place: &mut Persist) -> Persisted {
        place.step("busy")?;
        place.number(&mut self.calls)
    }
}

#[derive(Clone)]
struct Restless {
    label: u32,
    calls: u8,
    handle: ResourceHandle<()>,
}

impl Act<World> for Restless {
    fn run(&mut self, world: &mut World, cx: &mut Cx<World>) -> Step {
        note(world, cx, self.label, cx.event::<u32>().map_or(9, |&message| message.into()));
        self.calls = self.calls.saturating_add(1);
        match self.calls {
            1 => cx.sleep(units(2)),
            2 => cx.suspend_on_event::<u32>(),
            3 => cx.suspend_on(&self.handle),
            _ => Step::Done,
        }
    }

    fn persist(&mut self, place: &mut Persist) -> Persisted {
        place.step("restless")?;
        place.number(&mut self.calls)
    }
}

/// Logs its first call.
#[derive(Clone)]
struct Begun(Option<u32>, BoxAct<World>);

impl Act<World> for Begun {
    fn run(&mut self, world: &mut World, cx: &mut Cx<World>) -> Step {
        self.0.take().inspect(|&label| note(world, cx, label, BEGUN));
        self.1.run(world, cx)
    }

    fn cancel(&mut self, world: &mut World, cx: &mut Cx<World>) {
        self.1.cancel(world, cx);
    }
}

pub struct Real {
    pub scheduler: Scheduler<World>,
    pub world: World,
    shared: Rc<Shared>,
    resolvers: Vec<Option<Resolver<()>>>,
}

impl Real {
    pub fn new() -> Self {
        Self::with_starts_logged(false)
    }

    pub fn with_starts_logged(logs_starts: bool) -> Self {
        let pending = |index: usize| ResourceHandle::pending(index.to_string());
        let (handles, resolvers) =
            (0..RESOURCES).map(pending).map(|(handle, resolver)| (handle, Some(resolver))).unzip();
        let shared = Rc::new(Shared { ids: RefCell::default(), specs: RefCell::default(), handles, logs_starts });
        Self { scheduler: Scheduler::new(), world: World::default(), shared, resolvers }
    }

    pub fn ids(&self) -> Vec<TaskId> {
        self.shared.ids.borrow().clone()
    }

    /// Forgets the tasks from this one on, after a rollback.
    pub fn keep_tasks(&self, count: usize) {
        self.shared.ids.borrow_mut().truncate(count);
        self.shared.specs.borrow_mut().truncate(count);
    }

    #[cfg(feature = "serde")]
    pub fn catalog(&self) -> Catalog<World> {
        let (mut catalog, handles) = (Catalog::new(), self.shared.handles.clone());
        catalog.task(&self.shared.recipe());
        catalog.resource("resource", move |name| handles.get(name.parse::<usize>().ok()?).cloned());
        catalog
    }

    /// A fresh copy of a task's tree.
    #[cfg(feature = "serde")]
    pub fn tree(&self, task: usize) -> BoxAct<World> {
        self.shared.build(&self.shared.specs.borrow()[task])
    }

    /// Asks through a remote, so that the request is still on its way afterwards.
    pub fn ask_remotely(&mut self, request: &Request) {
        let (remote, shared) = (self.scheduler.remote(), &self.shared);
        match *request {
            Request::Cancel(task) => remote.cancel(shared.id(task)),
            Request::Pause(task) => remote.pause(shared.id(task)),
            Request::Resume(task) => remote.add_to_group(Group::of("crew", 1), shared.id(task)),
            Request::PauseFor(_, time) => remote.pause_for(Group::of("crew", 1), units(time)),
            Request::Speed(task, halves) => remote.set_speed(shared.id(task), Speed::ratio(halves, 3)),
            Request::Spawn(ref tree) => shared.launch(tree, |act| remote.spawn_in(Group::of("crew", 1), act)),
            Request::Post(message) => remote.post(message),
            Request::Skip(task) => remote.skip(shared.id(task)),
        }
    }

    fn note_errors<T>(&mut self, result: Result<T, TickError>) {
        for error in result.err().iter().flat_map(TickError::errors) {
            let text = match error.downcast_ref() {
                Some(Fault::TimedOut(_)) => "timeout".to_owned(),
                Some(Fault::EmptyRace) => "empty".to_owned(),
                Some(Fault::Resource { .. }) => "resource".to_owned(),
                _ => error.cause().to_string(),
            };
            self.world.log.push(Entry::Failed(text));
        }
    }

    /// Skips in the middle of a tick.
    pub fn skip_from_an_act(&mut self, scene: TaskId) {
        self.scheduler.spawn(seq((wait(units(1)), call_cx(move |_, cx| cx.skip(scene)))));
        self.obey(&Order::Tick(2));
    }

    pub fn obey(&mut self, order: &Order) {
        let Self { scheduler, world, shared, resolvers } = self;
        match *order {
            Order::Tick(time) => {
                let result = scheduler.tick(world, units(time));
                self.note_errors(result);
            }
            Order::Skip(task) | Order::Ask(Request::Skip(task)) => {
                let result = scheduler.skip(shared.id(task), world);
                self.note_errors(result);
            }
            Order::Spawn(ref tree) => shared.launch(tree, |act| scheduler.spawn(act)),
            Order::Ask(Request::Spawn(ref tree)) => self.obey(&Order::Spawn((**tree).clone())),
            Order::SpawnAfter(task, ref tree) => {
                shared.launch(tree, |act| scheduler.spawn_after([shared.id(task)], act))
            }
            Order::Ask(Request::Cancel(task)) => scheduler.cancel(shared.id(task), world),
            Order::Ask(Request::Pause(task)) => scheduler.pause(shared.id(task)),
            Order::Ask(Request::Resume(task)) => scheduler.resume(shared.id(task)),
            Order::Ask(Request::PauseFor(task, time)) => scheduler.pause_for(shared.id(task), units(time)),
            Order::Ask(Request::Speed(task, halves)) => scheduler.set_speed(shared.id(task), Speed::ratio(halves, 2)),
            Order::Ask(Request::Post(message)) => scheduler.post(message),
            Order::Input(message) => scheduler.post_input(message),
            Order::Settle(index, is_ready) => match resolvers[index].take() {
                Some(resolver) if is_ready => resolver.resolve(()),
                Some(resolver) => resolver.fail("missing"),
                None => {}
            },
        }
    }
}
