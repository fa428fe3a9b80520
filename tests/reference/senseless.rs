//! A save whose checksum is right but whose contents no program wrote is refused, or plays without a panic or a hang.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cuetree::prelude::*;
use cuetree::save::Save;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::program::{Generator, Kinds, Order, Request, Spec, UNIT, World};
use crate::real::{Planned, Real};
use crate::seeds;

/// The JSON pointers to the parts of `value`, but for those whose change would only look like an edit.
fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => (0..).zip(items).for_each(|(index, item)| pointers(item, format!("{at}/{index}"), all)),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| !["shapes", "args", "key", "Step", "Text"].contains(&key.as_str()))
            .for_each(|(key, field)| pointers(field, format!("{at}/{key}"), all)),
        _ => {}
    }
    let is_empty = value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    all.extend((!is_empty && !value.is_object() || at.ends_with("/wait") || at.ends_with("/clock")).then_some(at));
}

fn waits(number: u64) -> Vec<Value> {
    let mut waits = vec![json!({"Ticks": number}), json!({"Join": number}), json!({"Claim": number})];
    waits.extend([json!({"Turn": number}), json!({"Resource": ["resource", "0"]}), json!({"Joined": "Failed"})]);
    waits.extend(["None", "Granted", "Served", "Held"].map(Value::from));
    for manner in ["Plain", "KeepsAll", "StopsSkip"] {
        let timer = json!({"Timer": [number * UNIT, manner]});
        waits.extend([timer, json!({"Message": ["u32", manner, []]}), json!({"Skip": manner})]);
    }
    waits
}

/// Changes one part, and says how.
fn spoil(file: &mut Value, random: &mut Rng) -> String {
    let mut all = Vec::new();
    pointers(&file["state"], "/state".into(), &mut all);
    let at = &all[random.usize(..all.len())];
    let last = |pointer: &str| pointer.rsplit('/').find(|part| part.parse::<usize>().is_err()).map(str::to_owned);
    let alike: Vec<_> = all.iter().filter(|other| last(other) == last(at)).collect();
    let other = file.pointer(alike[random.usize(..alike.len())]).unwrap().clone();
    let part = file.pointer_mut(at).unwrap();
    let was = part.to_string();
    match part {
        _ if at.ends_with("/wait") => {
            let waits = waits(random.u64(..4));
            *part = random.choice(waits).unwrap();
        }
        Value::Bool(flag) => *flag = !*flag,
        Value::Number(number) => {
            let near = number.as_u64().unwrap_or(0).wrapping_add(random.u64(..3)).wrapping_sub(1);
            *part = json!(random.choice([0, 1, 2, 3, 4, 5, 7, near, near, u32::MAX.into(), 1 << 62, u64::MAX]));
        }
        Value::Array(items) if !items.is_empty() && random.u8(..4) > 0 => {
            let (one, two) = (random.usize(..items.len()), random.usize(..items.len()));
            match random.u8(..3) {
                0 => drop(items.remove(one)),
                1 => items.insert(one, items[two].clone()),
                _ => items.swap(one, two),
            }
        }
        _ => *part = other,
    }
    format!("{at}: {was:.40} became {:.40}", part.to_string())
}

/// Gives the file the checksum that `docs/save-format.md` describes.
fn sealed(mut file: Value) -> Option<Save> {
    file["sum"] = json!(0);
    let bytes = postcard::to_allocvec(&serde_json::from_value::<Save>(file.clone()).ok()?).unwrap();
    file["sum"] = json!(crc32fast::hash(&bytes[1..bytes.len() - 1]));
    serde_json::from_value(file).ok()
}

fn obey(real: &mut Real, orders: &[Order]) {
    real.scheduler.set_skip_step(Duration::from_secs(60));
    for order in orders {
        match catch_unwind(AssertUnwindSafe(|| real.obey(order))) {
            Err(panic) if !panic.is::<Planned>() => std::panic::resume_unwind(panic),
            _ if real.world.log.len() > 5_000 => break,
            _ => {}
        }
    }
}

/// A program that has been played for a while, and its save.
struct Saved {
    real: Real,
    world: World,
    tasks: usize,
    file: Value,
}

impl Saved {
    fn after(orders: &[Order]) -> Self {
        let mut real = Real::new();
        obey(&mut real, orders);
        let file = serde_json::to_value(real.scheduler.save(&real.catalog()).unwrap()).unwrap();
        Self { world: real.world.clone(), tasks: real.ids().len(), real, file }
    }

    /// Loads `file` in place of the true one and plays on. Says whether it loaded.
    fn survives(&mut self, file: Value, orders: &[Order], change: &str) -> bool {
        let (real, Some(save)) = (&mut self.real, sealed(file)) else { return false };
        (real.scheduler, real.world) = (Scheduler::new(), self.world.clone());
        real.keep_tasks(self.tasks);
        let (catalog, cancels) = (real.catalog(), (0..self.tasks).map(|task| Order::Ask(Request::Cancel(task))));
        let play = || {
            let has_loaded = real.scheduler.load_or_restart(&save, &catalog).is_ok();
            if has_loaded {
                let _ = (real.scheduler.inspect(), real.scheduler.save(&catalog), real.scheduler.snapshot());
                obey(real, orders);
                real.ids().into_iter().for_each(|id| _ = real.scheduler.progress(id));
                obey(real, &cancels.collect::<Vec<_>>());
            }
            has_loaded
        };
        catch_unwind(AssertUnwindSafe(play)).unwrap_or_else(|_| panic!("{change}"))
    }
}

#[test]
fn a_randomly_changed_save_is_refused_or_plays_on() {
    let mut played = 0;
    for seed in seeds(20) {
        let (orders, mut random) = (Generator::new(seed, Kinds::All).orders(), Rng::with_seed(seed));
        let (before, after) = orders.split_at(random.usize(5..30));
        let mut saved = Saved::after(before);
        for _ in 0..30 {
            let mut file = saved.file.clone();
            let changes: Vec<_> = (0..random.u8(1..4)).map(|_| spoil(&mut file, &mut random)).collect();
            played += u64::from(saved.survives(file, &after[..12], &format!("seed {seed}: {changes:#?}")));
        }
    }
    assert!(played > 5 * seeds(20).end, "too few were loaded to show anything");
}

#[test]
fn any_number_or_wait_in_a_step_may_be_wrong() {
    let pause = || Box::new(Spec::Wait(3));
    let (holder, taker) = (Spec::Exclusive(0, pause()), Spec::TakeOver(0, pause()));
    let trees = [
        Spec::Hear(1, 2),
        Spec::Repeat(Some(2), Box::new(Spec::IfElse(0, Box::new([*pause(), *pause()])))),
        Spec::Para(vec![holder.clone(), holder.clone(), Spec::Seq(vec![Spec::Wait(2), taker])]),
        Spec::Graph(vec![(Spec::Busy(1, 3), vec![]), (*pause(), vec![]), (*pause(), vec![0, 1])], 2),
        Spec::Machine(1, Box::new([holder, *pause(), *pause()])),
    ];
    let after = [Order::Tick(1), Order::Ask(Request::Post(0)), Order::Tick(1), Order::Skip(0), Order::Tick(9)];
    for tree in trees {
        let mut saved = Saved::after(&[Order::Spawn(tree.clone()), Order::Tick(1)]);
        let (mut all, mut played) = (Vec::new(), 0);
        pointers(&saved.file, String::new(), &mut all);
        for at in all {
            let values = match at.rsplit('/').next() {
                Some("Number") => [0, 1, 2, u32::MAX.into(), u64::MAX].map(Value::from).to_vec(),
                Some("wait") => waits(0),
                _ => continue,
            };
            for value in values {
                let (mut file, change) = (saved.file.clone(), format!("{at} became {value} in {tree:?}"));
                *file.pointer_mut(&at).unwrap() = value;
                played += u32::from(saved.survives(file, &after, &change));
            }
        }
        assert!(played > 10, "too few were loaded to show anything");
    }
}
