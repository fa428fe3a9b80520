//! Scripts at each limit work, and those beyond it are refused.

use cuetree_script::limits::{BYTES, EXPANDED_BYTES, FILES, NESTING, STEPS};
use cuetree_script::{ErrorKind, ScriptError};

use crate::game::{Run, Script, Stage, load, parse, play};

const DEEPEST: usize = NESTING as usize;

fn nested(open: &str, levels: usize, inside: &str) -> String {
    format!("[{}{inside}{}]", open.repeat(levels), ")".repeat(levels))
}

#[track_caller]
fn assert_past(result: Result<Script, ScriptError>, limit: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.message().contains(limit), "{error}");
}

#[test]
fn the_deepest_script_runs() {
    for open in ["Seq(", "Para(", "Timeout(9,", "Repeat(1,", "If(Yes,", "Guard(Yes,", "Speed(1,", "OmitOnSkip("] {
        assert_eq!(play(&nested(open, DEEPEST, "Hum(time: 1)")), "hum@1", "{open}");
    }
    assert_eq!(play(&nested("Timeline(At(0,", DEEPEST / 2, &format!("お辞儀{}", ")".repeat(DEEPEST / 2)))), "bow@0");
    let json = format!("[{}{{\"Say\": \"a\"}}{}]", "{\"Seq\": [".repeat(DEEPEST), "]}".repeat(DEEPEST));
    assert_eq!(Run::new(&Script::parse("a.json", json).unwrap()).finish(), "a@0");
}

#[test]
fn deeper_nesting_of_any_kind_is_refused() {
    for levels in [DEEPEST + 1, 100_000] {
        for open in ["Seq(", "OnFail(", "Interrupt(", "If(Yes, Else("] {
            assert_past(Script::parse("a.ron", nested(open, levels, "Count")), "nested");
        }
        assert_past(Script::parse("a.ron", format!("[WaitUntil({}", "Not(".repeat(levels))), "nested");
        assert_past(Script::parse("a.ron", format!("[Count, {}]", "Weight(1),".repeat(levels))), "nested");
        assert_past(Script::parse("a.json", format!("[{}", "{\"Seq\": [".repeat(levels))), "nested");
    }
    assert_past(Script::parse("a.ron", format!("[Data({}", "[".repeat(100_000))), "nested");
    assert_past(Script::parse("a.json", format!("[{{\"Data\": {}", "[".repeat(100_000))), "nested");
}

#[test]
fn nesting_is_counted_across_calls() {
    let half = nested("Seq(", DEEPEST / 2, "Count");
    let with = |levels| {
        let deep_call = nested("Seq(", levels, r#"Call("b")"#).replacen('[', r#"[Call("b"), "#, 1);
        load(&[("a", &deep_call), ("b", &half)])
    };
    assert_eq!(Run::new(&with(DEEPEST / 2 - 1).unwrap()).ticks(1).game.count, 2);
    assert_past(with(DEEPEST / 2), "nested");

    let chain: Vec<_> = (0..500).map(|n| (n.to_string(), format!("[Call(\"{}\")]", (n + 1) % 500))).collect();
    assert_past(load(&chain), "nested");
}

#[test]
fn calls_and_repeats_that_multiply_are_refused() {
    let tenfold = |n| if n == 40 { "[]".into() } else { format!("[{}]", format!("Call(\"{}\"),", n + 1).repeat(10)) };
    assert_past(load(&(0..=40).map(|n| (n.to_string(), tenfold(n))).collect::<Vec<_>>()), "steps");
    assert_past(Script::parse("a.ron", nested("Repeat(4000000000,", 10, "Count")), "steps");
    assert_past(Script::parse("a.ron", format!("[Repeat({STEPS}, Count)]")), "steps");
    let most = parse(&format!("[Repeat({}, Count)]", STEPS - 1));
    assert_eq!(u64::from(Run::new(&most).ticks(1).game.count), STEPS - 1);
}

#[test]
fn calls_that_multiply_a_long_text_are_refused() {
    let long = format!("[Say(\"{}\")]", "a".repeat(1 << 20));
    let calling = |times| load(&[("a", &format!("[{}]", r#"Call("b"),"#.repeat(times))), ("b", &long)]);
    let most = (EXPANDED_BYTES >> 20) as usize - 1;
    assert!(calling(most).is_ok());
    assert_past(calling(most + 1), "256 MiB");
}

#[test]
fn size_is_counted_over_all_files() {
    let padded = |steps: &str, bytes| format!("[{steps}]") + &" ".repeat(bytes - steps.len() - 2);
    assert_past(load(&[("a", padded("", BYTES + 1))]), "MiB");
    assert_past(load(&[("a", padded(r#"Call("b")"#, 100)), ("b", padded("", BYTES - 99))]), "MiB");

    let calling = |count: usize| {
        let root = format!("[{}]", (1..count).map(|n| format!("Call(\"{n}\"),")).collect::<String>());
        Script::load("0", |name| Ok::<_, String>(if name == "0" { &root } else { "[]" }))
    };
    assert_eq!(calling(FILES).unwrap().files().count(), FILES);
    assert_past(calling(FILES + 1), "files");
}

#[test]
fn a_copy_allocates_for_its_blocks_and_verbs_and_copies_nothing_else() {
    let allocations = |text: &str| {
        let script = parse(text);
        allocation_counter::measure(|| drop(script.act(&Stage))).count_total
    };
    assert_eq!(allocations(&format!("[{}]", "Wait(1), WaitTicks(2),".repeat(5_000))), 1);
    assert_eq!(allocations(&format!("[WaitUntil(All({}))]", "Yes,".repeat(1_000))), allocations("[WaitUntil(Yes)]"));
}
