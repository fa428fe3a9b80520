//! Seeded random scripts, each also written in JSON and in Rust.

use cuetree::prelude::*;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::game::{Game, Run, Script, parse, say};

pub struct Triplet {
    pub ron: String,
    json: Value,
    act: BoxAct<Game>,
}

fn seconds(rng: &mut Rng) -> (f64, Duration) {
    let time = Duration::from_millis(rng.u64(0..12) * 125);
    (time.as_secs_f64(), time)
}

fn leaf(rng: &mut Rng) -> Triplet {
    let ((number, time), line, ticks) = (seconds(rng), rng.u32(..1000).to_string(), rng.u32(..3));
    let (ron, json, act) = match rng.u8(..12) {
        0..4 => (format!("Say({line:?})"), json!({"Say": line}), say(&line).boxed()),
        4..8 => (format!("Wait({number})"), json!({"Wait": number}), wait(time).boxed()),
        8 => (format!("WaitTicks({ticks})"), json!({"WaitTicks": ticks}), wait_ticks(ticks).boxed()),
        9 => ("Trip".into(), json!("Trip"), try_call(|_: &mut Game| Err("tripped")).boxed()),
        _ => ("Count".into(), json!("Count"), call(|game: &mut Game| game.count += 1).boxed()),
    };
    Triplet { ron, json, act }
}

/// A block with `arguments`, in RON and in JSON, then `steps`, and perhaps a clause.
fn block(word: &str, arguments: Vec<(String, Value)>, steps: &[Triplet], clause: Option<&Triplet>) -> (String, Value) {
    let parts = steps.iter().chain(clause).map(|step| (step.ron.clone(), step.json.clone()));
    let (ron, json): (Vec<_>, Vec<_>) = arguments.into_iter().chain(parts).unzip();
    (format!("{word}({})", ron.join(", ")), json!({word: json}))
}

pub fn step(rng: &mut Rng, depth: u32) -> Triplet {
    if depth == 0 || rng.u8(..4) == 0 {
        return leaf(rng);
    }
    let steps: Vec<_> = (0..rng.u8(1..5)).map(|_| step(rng, depth - 1)).collect();
    let acts: Vec<_> = steps.iter().map(|step| step.act.clone()).collect();
    let ((number, time), count, name) = (seconds(rng), rng.u32(..3), format!("step {}", rng.u64(..)));
    let one = |value: Value| vec![(value.to_string(), value)];
    let below = vec![(format!("Below({count})"), json!({"Below": count}))];
    let (word, arguments, act) = match rng.u8(..10) {
        0 | 1 => ("Para", vec![], para(acts).boxed()),
        2 | 3 => ("Race", vec![], race(acts).boxed()),
        4 => ("Repeat", one(json!(count)), repeat(count, seq(acts)).boxed()),
        5 => ("Timeout", one(json!(number)), seq(acts).timeout(time).boxed()),
        6 => ("Stagger", one(json!(number)), stagger(time, acts).boxed()),
        7 => ("If", below, if_else(move |game: &Game| game.count < count, seq(acts), nothing()).boxed()),
        8 => ("Step", one(json!(name)), seq(acts).boxed()),
        _ => ("Seq", vec![], seq(acts).boxed()),
    };
    let other = step(rng, depth - 1);
    let other_act = other.act.clone();
    let (clause, act) = match rng.u8(..6) {
        0..3 => (Some("OnFail"), act.or_else(|_| other_act).boxed()),
        3 => (Some("Meanwhile"), act.with_background(other_act).boxed()),
        _ => (None, act),
    };
    let clause = clause.map(|word| block(word, vec![], &[other], None));
    let clause = clause.map(|(ron, json)| Triplet { ron, json, act: nothing().boxed() });
    let (ron, json) = block(word, arguments, &steps, clause.as_ref());
    Triplet { ron, json, act }
}

/// What happened, without the paths in errors, which only a file has.
fn story(mut run: Run) -> (Vec<String>, u32) {
    let game = &run.ticks(200).game;
    (game.log.iter().map(|entry| entry.rsplit(": ").next().unwrap().into()).collect(), game.count)
}

#[test]
fn a_file_tells_the_story_that_the_same_tree_in_rust_does() {
    let mut effects = 0;
    for seed in 0..500 {
        let Triplet { ron, json, act } = step(&mut Rng::with_seed(seed), 4);
        let expected = story(Run::of(act));
        effects += expected.0.len();
        assert_eq!(story(Run::new(&parse(&format!("[{ron}]")))), expected, "{ron}");
        assert_eq!(story(Run::new(&Script::parse("a.json", format!("[{json}]")).unwrap())), expected, "{json}");
    }
    assert!(effects > 1000, "{effects}");
}

#[test]
fn a_mistyped_file_is_refused_at_a_place_or_runs() {
    let mut rng = Rng::with_seed(1);
    for round in 0..1500 {
        let Triplet { ron, json, .. } = step(&mut rng, 2);
        let (name, text) = if round % 3 == 0 { ("a.json", format!("[{json}]")) } else { ("a.ron", format!("[{ron}]")) };
        let mut text: Vec<char> = text.chars().collect();
        for _ in 0..rng.u8(1..4) {
            let at = rng.usize(..text.len());
            let typed = rng.choice("()[]{}\",:\\/*#'-.9e \t\n\r\0é日\u{301}\u{a0}\u{2028}".chars().collect::<Vec<_>>());
            text.splice(at..at + rng.usize(..2), typed.filter(|_| rng.bool()));
        }
        match Script::parse(name, text.iter().collect::<String>()) {
            Ok(script) => _ = Run::new(&script).ticks(3),
            Err(error) => assert!(error.position().is_some(), "{error}"),
        }
    }
}
