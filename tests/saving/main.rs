//! Save files. `reference/round_trips.rs` has the random programs.

#![cfg(feature = "serde")]

mod damage;
mod descendants;
mod edits;
mod ended_parts;
mod holdings;
mod messages;
mod random_edits;
mod refusals;
mod replacing;
mod sample;

use cuetree::prelude::*;
use cuetree::save::{Catalog, LoadError, Recipe, Save};

type Log = Vec<String>;

fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// Logs `line`, and the second on the task's clock.
fn say(line: impl ToString) -> BoxAct<Log> {
    let line = line.to_string();
    call_cx(move |log: &mut Log, cx| log.push(format!("{line}@{}", cx.now().as_secs()))).boxed()
}

fn pause(count: u64) -> BoxAct<Log> {
    wait(secs(count)).boxed()
}

fn recipe(act: impl Act<Log>) -> Recipe<Log, ()> {
    Recipe::new("scene", move |()| act.clone())
}

fn catalog_of(act: impl Act<Log>) -> Catalog<Log> {
    let mut catalog = Catalog::new();
    catalog.task(&recipe(act));
    catalog
}

fn playing(act: impl Act<Log>, seconds: u64) -> Scheduler<Log> {
    let mut scheduler = Scheduler::new();
    scheduler.spawn(recipe(act).start(()));
    scheduler.tick(&mut Log::new(), secs(seconds)).unwrap();
    scheduler
}

fn through_json(save: &Save) -> Save {
    serde_json::from_str(&serde_json::to_string(save).unwrap()).unwrap()
}

fn saved_at(act: impl Act<Log>, seconds: u64) -> Save {
    through_json(&playing(act.clone(), seconds).save(&catalog_of(act)).unwrap())
}

/// What happens in the next hundred seconds.
fn rest(scheduler: &mut Scheduler<Log>) -> String {
    let mut log = Log::new();
    scheduler.tick(&mut log, secs(100)).unwrap();
    log.join(" ")
}

fn loaded(save: &Save, catalog: &Catalog<Log>) -> Result<Scheduler<Log>, LoadError> {
    let mut scheduler = Scheduler::new();
    scheduler.load(save, catalog).map(|()| scheduler)
}
