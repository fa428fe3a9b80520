//! A world that keeps a log, acts that write to it, and a scheduler to play them on.
//!
//! A log entry reads `what@when`, with the time in milliseconds on the act's own clock.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

pub use cuetree::prelude::*;

pub struct World {
    pub log: Vec<String>,
    pub flag: bool,
    pub count: u32,
    pub x: f64,
    pub bar: Vec<f32>,
    /// Every task that the stage has spawned, so that an act can name a later one.
    pub ids: Vec<TaskId>,
    pub remote: Remote<World>,
}

impl World {
    pub fn note(&mut self, what: impl Display, cx: &Cx<World>) {
        self.log.push(format!("{what}@{}", cx.now().as_nanos() as f64 / 1e6));
    }
}

pub struct Stage {
    pub scheduler: Scheduler<World>,
    pub world: World,
}

impl Stage {
    pub fn new() -> Self {
        let scheduler = Scheduler::new();
        let remote = scheduler.remote();
        Self {
            scheduler,
            world: World { log: vec![], flag: false, count: 0, x: 0.0, bar: vec![], ids: vec![], remote },
        }
    }

    pub fn with(act: impl Act<World>) -> (Self, TaskId) {
        let mut stage = Self::new();
        let id = stage.spawn(act);
        (stage, id)
    }

    pub fn spawn(&mut self, act: impl Act<World>) -> TaskId {
        let id = self.scheduler.spawn(act);
        self.world.ids.push(id);
        id
    }

    /// What was logged since the last look.
    pub fn log(&mut self) -> String {
        std::mem::take(&mut self.world.log).join(" ")
    }

    pub fn try_tick(&mut self, dt: Duration) -> Result<(), TickError> {
        self.scheduler.tick(&mut self.world, dt)
    }

    /// Runs a tick in which nothing may fail, and gives the log.
    #[track_caller]
    pub fn tick(&mut self, millis: u64) -> String {
        self.try_tick(ms(millis)).unwrap();
        self.log()
    }

    /// The log of each of `count` ticks.
    #[track_caller]
    pub fn ticks(&mut self, count: usize, millis: u64) -> Vec<String> {
        (0..count).map(|_| self.tick(millis)).collect()
    }

    /// Runs a tick in which exactly one task must fail.
    #[track_caller]
    pub fn failure(&mut self, millis: u64) -> Error {
        let failed = self.try_tick(ms(millis)).unwrap_err();
        assert_eq!(failed.errors().len(), 1, "{failed}");
        failed.errors()[0].clone()
    }

    pub fn cancel(&mut self, target: impl Into<cuetree::Target>) -> String {
        self.scheduler.cancel(target, &mut self.world);
        self.log()
    }

    #[track_caller]
    pub fn skip(&mut self, id: TaskId) -> Skipped {
        self.scheduler.skip(id, &mut self.world).unwrap()
    }

    #[track_caller]
    pub fn progress(&self, id: TaskId) -> f32 {
        self.scheduler.progress(id).unwrap()
    }

    /// Runs ticks of `dt` until every task has ended, and gives the log.
    #[track_caller]
    pub fn finish(&mut self, dt: Duration) -> String {
        for _ in 0..100_000 {
            self.try_tick(dt).unwrap();
            if self.scheduler.is_empty() {
                return self.log();
            }
        }
        panic!("the tasks never ended: {}", self.log());
    }

    /// Runs ticks of no length until other threads have brought `done` about, or a task fails.
    pub fn spin_until(&mut self, done: impl Fn(&Self) -> bool) -> Result<(), TickError> {
        // Only turns a hang into a failure.
        let give_up = Instant::now() + Duration::from_secs(120);
        while !done(self) {
            assert!(Instant::now() < give_up, "a wake-up was lost");
            self.try_tick(Duration::ZERO)?;
            std::thread::yield_now();
        }
        Ok(())
    }

    pub fn finish_loading(&mut self) -> Result<(), TickError> {
        self.spin_until(|stage| stage.scheduler.is_empty())
    }

    /// Runs `code`, which must pass on the panic of [`boom`].
    #[track_caller]
    pub fn expect_boom<T>(&mut self, code: impl FnOnce(&mut Self) -> T) {
        let panic = catch_unwind(AssertUnwindSafe(|| drop(code(self)))).expect_err("the panic reaches the caller");
        assert_eq!(panic.downcast_ref::<&str>(), Some(&"boom"));
    }
}

pub const DONE: Skipped = Skipped::Ended(Outcome::Done);

/// From many ticks for each wait to one tick for them all.
pub const TICK_LENGTHS: [Duration; 6] =
    [ms(1), ms(5), Duration::from_nanos(6_944_444), Duration::from_nanos(16_666_667), ms(100), ms(60_000)];

/// The log of the tasks that `set_up` spawns, which must be the same however time is cut into ticks.
#[track_caller]
pub fn story_of(set_up: impl Fn(&mut Stage)) -> String {
    let logs = TICK_LENGTHS.map(|dt| {
        let mut stage = Stage::new();
        set_up(&mut stage);
        stage.finish(dt)
    });
    for (log, dt) in logs.iter().zip(TICK_LENGTHS) {
        assert_eq!(log, &logs[0], "ticks of {dt:?} tell another story than ticks of 1ms");
    }
    logs[0].clone()
}

/// As [`story_of`] for one act, which must also tell the same story when it is skipped at any point.
#[track_caller]
pub fn story(act: impl Act<World>) -> String {
    let played = story_of(|stage| _ = stage.spawn(act.clone()));
    for ticks in 0..12 {
        let (mut stage, id) = Stage::with(act.clone());
        (0..ticks).for_each(|_| stage.try_tick(ms(4)).unwrap());
        let expected = if stage.scheduler.is_alive(id) { DONE } else { Skipped::Gone };
        assert_eq!(stage.skip(id), expected, "a skip after {ticks} ticks of 4ms");
        assert_eq!(stage.finish(ms(4)), played, "a skip after {ticks} ticks of 4ms tells another story");
    }
    played
}

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn boom() {
    panic!("boom");
}

pub fn note(what: impl Display + Clone + 'static) -> impl Act<World> {
    call_cx(move |world: &mut World, cx| world.note(what, cx))
}

pub fn idle(millis: u64) -> impl Act<World> {
    wait(ms(millis))
}

pub fn after(millis: u64, what: impl Display + Clone + 'static) -> impl Act<World> {
    seq((idle(millis), note(what)))
}

/// Waits for a message that nobody posts.
pub fn never() -> impl Act<World> {
    wait_event::<std::convert::Infallible>()
}

/// Logs each call, and never ends.
pub fn busy(what: &'static str) -> impl Act<World> {
    move |world: &mut World, cx: &mut Cx<World>| {
        world.note(what, cx);
        Step::Continue
    }
}

pub fn fail(message: &'static str) -> impl Act<World> {
    try_call(move |_: &mut World| Err(message))
}

pub fn count() -> impl Act<World> {
    call(|world: &mut World| world.count += 1)
}

pub fn raise_flag() -> impl Act<World> {
    call(|world: &mut World| world.flag = true)
}

/// Makes a request. It also gets the ids of the stage's tasks.
pub fn ask(request: impl FnOnce(&mut Cx<World>, &[TaskId]) + Clone + 'static) -> impl Act<World> {
    call_cx(move |world: &mut World, cx| request(cx, &world.ids))
}

pub fn spawn(act: impl Act<World>) -> impl Act<World> {
    ask(move |cx, _| _ = cx.spawn(act))
}

/// Logs the next `u32` message.
pub fn hear(who: &'static str) -> impl Act<World> {
    wait_event::<u32>().then(move |number| note(format!("{who}{number}")))
}

/// Logs every `u32` message.
pub fn hear_all(who: &'static str) -> impl Act<World> {
    each_event_cx(move |world: &mut World, number: &u32, cx| world.note(format!("{who}{number}"), cx))
}

pub fn slide(to: f64, millis: u64) -> impl Act<World> {
    tween(|world: &mut World| &mut world.x, to, ms(millis))
}

pub trait Logged: Act<World> {
    /// Logs how the act ends, as `name:Done@5`.
    fn watched(self, name: &'static str) -> impl Act<World> {
        self.finally_cx(move |world, outcome, cx| world.note(format!("{name}:{outcome:?}"), cx))
    }

    /// Handles a failure by logging it, as `[path: cause]@5`.
    fn caught(self) -> impl Act<World> {
        self.or_else(|error| note(format!("[{error}]")))
    }

    /// Pushes the act's progress to the world's bar.
    fn shown(self) -> impl Act<World> {
        self.report_progress(|world, done| world.bar.push(done))
    }
}

impl<A: Act<World>> Logged for A {}
