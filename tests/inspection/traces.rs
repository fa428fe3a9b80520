use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cuetree::Trace;
use cuetree::prelude::*;
use serde_json::Value;

use crate::{Knock, SECOND, pause, play};

/// A span of a trace that has been read back. Times are in seconds.
#[derive(Debug)]
pub struct Slice {
    pub row: String,
    pub kind: String,
    pub name: String,
    pub start: f64,
    pub end: f64,
    pub event: Value,
}

/// Also checks that the spans of each row nest, as a viewer needs them to.
pub fn read(trace: &Trace) -> Vec<Slice> {
    let mut json = Vec::new();
    trace.write_json(&mut json).unwrap();
    let file: Value = serde_json::from_slice(&json).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let nanos = |value: &Value| (value.as_f64().unwrap() * 1e3).round();
    let (mut rows, mut slices) = (BTreeMap::new(), Vec::new());
    for event in file["traceEvents"].as_array().unwrap() {
        let tid = event["tid"].as_u64().unwrap();
        if event["name"] == "thread_name" {
            rows.insert(tid, (text(&event["args"]["name"]), Vec::new()));
        } else if event["ph"] == "X" {
            let ((row, open), start) = (rows.get_mut(&tid).unwrap(), nanos(&event["ts"]));
            let end = start + nanos(&event["dur"]);
            open.retain(|&outer| outer > start);
            assert!(open.iter().all(|&outer| outer >= end), "{event} does not nest");
            open.push(end);
            let (kind, name, event) = (text(&event["cat"]), text(&event["name"]), event.clone());
            slices.push(Slice { row: row.clone(), kind, name, start: start / 1e9, end: end / 1e9, event });
        }
    }
    slices
}

fn spans(trace: &Trace, kind: &str) -> Vec<String> {
    let line = |slice: &Slice| {
        let outcome = slice.event["args"]["outcome"].as_str().unwrap_or("-");
        format!("{} {}..{} {outcome}", slice.name, slice.start, slice.end)
    };
    read(trace).iter().filter(|slice| slice.kind == kind).map(line).collect()
}

fn arrows(trace: &Trace) -> Vec<String> {
    let slices = read(trace);
    let arrow = |(place, to): (usize, &Slice)| {
        let is_cause = |from: &&Slice| from.event["flow_out"] == true && from.event["bind_id"] == to.event["bind_id"];
        let from = slices[..place].iter().find(is_cause).unwrap();
        format!("{}: {} at {} > {} at {}", to.name, from.row, from.start, to.row, to.start)
    };
    slices.iter().enumerate().filter(|(_, slice)| slice.event["flow_in"] == true).map(arrow).collect()
}

fn tracing() -> Scheduler<()> {
    let mut scheduler = Scheduler::new();
    scheduler.start_trace(10_000);
    scheduler
}

#[test]
fn steps_are_spans_on_virtual_time_at_any_frame_rate() {
    for ticks in [1, 10, 1000] {
        let mut scheduler = tracing();
        let fail = seq((pause(1), try_call(|_: &mut ()| Err("no")))).named("risk").or_else(|_| nothing());
        let walk = race((pause(2).named("legs"), pause(5).named("arms")));
        scheduler.spawn(seq((call(|_: &mut ()| {}).named("lock"), walk, fail, pause(99).named("end"))).named("scene"));
        (0..ticks).for_each(|_| scheduler.tick(&mut (), 10 * SECOND / ticks).unwrap());
        let trace = scheduler.trace();
        let steps = ["scene 0..10 -", "lock 0..0 Done", "legs 0..2 Done", "arms 0..2 Cancelled", "risk 2..3 Failed"];
        assert_eq!(spans(&trace, "step"), [&steps[..], &["end 3..10 -"]].concat());
        assert_eq!(spans(&trace, "task"), ["task 0: scene 0..10 -"]);
        let waits = ["sleeps for 2s 0..2 -", "sleeps for 5s 0..2 -", "sleeps for 1s 2..3 -", "sleeps for 99s 3..10 -"];
        assert_eq!(spans(&trace, "wait"), waits);
    }
}

#[test]
fn a_hand_over_that_was_never_taken_leaves_no_arrow() {
    let mut scheduler = tracing();
    scheduler.spawn(pause(1).exclusive("voice"));
    scheduler.spawn(pause(3).exclusive("camera"));
    let speak = race((pause(1), pause(9).exclusive("voice")));
    scheduler.spawn(seq((speak, pause(1), race((pause(9).exclusive("camera"), pause(5))))));
    play(&mut scheduler, 4);
    assert_eq!(arrows(&scheduler.trace()), ["hand over `camera`: task 1 at 3 > task 2 (beside) at 3"]);
}

#[test]
fn arrows_lead_from_each_cause_to_what_it_woke() {
    let (map, resolver) = ResourceHandle::pending("map");
    let mut scheduler = tracing();
    let spawn = call_cx(|_: &mut (), cx| _ = cx.spawn(pause(1)));
    let first = scheduler.spawn(seq((pause(1).exclusive("voice"), pause(1), emit(Knock), pause(1), spawn)));
    scheduler.spawn(seq((nothing().exclusive("voice"), wait_event::<Knock>(), join(first), wait_for(map))));
    scheduler.spawn(para((wait_event::<Knock>(), wait_event::<char>())));
    play(&mut scheduler, 5);
    resolver.resolve(());
    scheduler.post_input('x');
    play(&mut scheduler, 1);
    assert_eq!(
        arrows(&scheduler.trace()),
        [
            "hand over `voice`: task 0 at 1 > task 1 at 1",
            "message `Knock`: task 0 at 2 > task 1 at 2",
            "message `Knock`: task 0 at 2 > task 2 (beside) at 2",
            "end of task 0: task 0 at 3 > task 1 at 3",
            "spawn task 3: task 0 at 3 > task 3 at 3",
            "resource `map`: outside at 5 > task 1 at 5",
            "message `char`: outside at 5 > task 2 (beside) at 5",
        ]
    );
}

#[test]
fn a_message_kept_in_a_pause_has_its_arrow_from_when_it_was_posted() {
    let mut scheduler = tracing();
    let listener = scheduler.spawn(each_event(|_: &mut (), _: &Knock| {}));
    scheduler.spawn(repeat(2, seq((pause(2), emit(Knock)))));
    play(&mut scheduler, 1);
    scheduler.pause_for(listener, 5 * SECOND);
    play(&mut scheduler, 9);
    let trace = scheduler.trace();
    assert_eq!(arrows(&trace), [2, 4].map(|at| format!("message `Knock`: task 1 at {at} > task 0 at 6")));
    assert_eq!(spans(&trace, "mark"), ["paused 1..1 -", "resumed 6..6 -"]);
}

#[test]
fn nodes_of_a_graph_and_states_of_a_machine_are_spans() {
    let mut chart = Chart::<(), &str>::new();
    chart.state("shut");
    chart.state("open").final_state().run(pause(1));
    chart.from("shut").on::<Knock>().to("open");
    let mut graph = Graph::new();
    graph.add("door", chart.build().unwrap().start(()));
    graph.add("visitor", seq((pause(2), emit(Knock))));
    graph.add("tea", nothing()).after(["door", "visitor"]);
    let mut scheduler = tracing();
    scheduler.spawn(graph.build().unwrap());
    play(&mut scheduler, 5);
    let trace = scheduler.trace();
    assert_eq!(
        spans(&trace, "step"),
        ["door 0..3 Done", "shut 0..2 -", "visitor 0..2 Done", "open 2..3 -", "tea 3..3 Done"]
    );
    assert_eq!(arrows(&trace).len(), 1);
}

#[test]
fn a_trace_that_starts_late_has_what_was_running() {
    let mut graph = Graph::new();
    graph.add("busy", until(|_: &()| false).named("look"));
    graph.add("asleep", pause(3));
    let mut scheduler = Scheduler::new();
    let task = scheduler.spawn(graph.build().unwrap().named("level"));
    play(&mut scheduler, 1);
    scheduler.start_trace(100);
    play(&mut scheduler, 3);
    scheduler.cancel(task, &mut ());
    let trace = scheduler.stop_trace();
    assert_eq!(
        spans(&trace, "step"),
        ["level 1..4 Cancelled", "busy 1..4 Cancelled", "look 1..4 Cancelled", "asleep 1..3 Done"]
    );
    assert_eq!(spans(&trace, "wait"), ["sleeps for 2s 1..3 -"]);
    assert!(scheduler.trace().is_empty());
}

#[test]
fn a_skip_takes_no_time_and_a_panic_closes_its_spans() {
    let mut scheduler = tracing();
    let scene = scheduler.spawn(seq((pause(30).named("a"), pause(30).named("b"))));
    scheduler.spawn(para((pause(9), seq((pause(2), call(|_: &mut ()| panic!("planted")))))).named("doomed"));
    play(&mut scheduler, 1);
    scheduler.skip(scene, &mut ()).unwrap();
    catch_unwind(AssertUnwindSafe(|| play(&mut scheduler, 2))).unwrap_err();
    let trace = scheduler.trace();
    assert_eq!(spans(&trace, "task"), ["task 0: a 0..1 Done", "task 1: doomed 0..2 Failed"]);
    assert_eq!(spans(&trace, "step"), ["a 0..1 Done", "doomed 0..2 Failed", "b 1..1 Done"]);
    assert_eq!(spans(&trace, "mark"), ["skipped 1..1 -"]);
}

#[test]
fn only_the_latest_events_are_kept() {
    let mut scheduler = Scheduler::new();
    scheduler.start_trace(100);
    let child = || call_cx(|_: &mut (), cx| _ = cx.spawn(wait_event::<Knock>().exclusive("door")));
    scheduler.spawn(forever(seq((child(), child(), pause(1), emit(Knock), pause(1), emit(Knock))).named("round")));
    play(&mut scheduler, 3_000);
    play(&mut scheduler, 10_000);
    let trace = scheduler.trace();
    assert!(trace.len() == 100 && trace.dropped() > 50_000, "{trace:?}");
    assert_eq!(spans(&trace, "step").last().unwrap(), "round 13000..13000 -");
    // The scheduler's own tables grow within one long tick, and give that back later.
    (0..200).for_each(|_| play(&mut scheduler, 1));
    let steady = allocation_counter::measure(|| (0..10_000).for_each(|_| play(&mut scheduler, 1)));
    assert!(steady.bytes_current < 4096, "{steady:?}");
}

#[test]
fn names_stay_text() {
    let name = "\"</script>\\ \n\t\u{1}\u{2028} 門番 🚪";
    let mut scheduler = tracing();
    scheduler.spawn(pause(1).named(name));
    play(&mut scheduler, 1);
    let trace = scheduler.trace().named(name).merge(scheduler.trace());
    assert_eq!(spans(&trace, "step"), [format!("{name} 0..1 Done"), format!("{name} 0..1 Done")]);
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let error = Trace::default().save("no such folder/trace.json").unwrap_err();
    assert!(error.to_string().starts_with("cannot write the trace to no such folder/trace.json: "));
}

#[test]
fn a_trace_goes_on_after_a_rollback() {
    let mut scheduler = tracing();
    let scene = scheduler.spawn(seq((pause(3).named("a"), wait_event::<Knock>().named("b"))));
    play(&mut scheduler, 1);
    let snapshot = scheduler.snapshot().unwrap();
    play(&mut scheduler, 9);
    let first = scheduler.inspect();
    scheduler.restore(&snapshot);
    play(&mut scheduler, 9);
    assert_eq!(scheduler.inspect(), first);
    scheduler.cancel(scene, &mut ());
    let trace = scheduler.trace();
    assert_eq!(spans(&trace, "step"), ["a 0..3 Done", "b 3..10 -", "a 10..12 Done", "b 12..19 Cancelled"]);
    assert_eq!(spans(&trace, "mark"), ["restored 10..10 -"]);
}

#[cfg(feature = "serde")]
#[test]
fn a_trace_and_the_waits_count_from_a_load_or_a_replacement() {
    use cuetree::save::{Catalog, Recipe, until};

    let script = |other: TaskId| {
        let waits = para((wait_event::<Knock>(), join(other), until(|_: &()| false).named("look")));
        seq((pause(3).named("a"), waits.named("b"))).named("scene")
    };
    let (idle, scene) = (Recipe::new("idle", |(): &()| pause(99)), Recipe::new("scene", move |&other| script(other)));
    let mut catalog = Catalog::new();
    catalog.task(&idle).task(&scene);
    for is_replaced in [false, true] {
        let mut scheduler = tracing();
        let other = scheduler.spawn(idle.start(()));
        let task = scheduler.spawn(scene.start(other));
        play(&mut scheduler, 5);
        if is_replaced {
            assert!(scheduler.replace(task, scene.start(other), &catalog, &mut ()).unwrap().is_empty());
        } else {
            let save = scheduler.save(&catalog).unwrap();
            scheduler.load(&save, &catalog).unwrap();
        }
        play(&mut scheduler, 4);
        let tree = scheduler.inspect();
        let waited: Vec<_> = tree.task(task).unwrap().all_waits().map(|wait| wait.waited).collect();
        assert_eq!(waited, [Some(4 * SECOND), Some(4 * SECOND), None], "{tree}");
        scheduler.cancel(task, &mut ());
        let after = ["scene 5..9 Cancelled", "b 5..9 Cancelled", "look 5..9 Cancelled"];
        assert_eq!(spans(&scheduler.trace(), "step")[4..], after);
    }
}

#[test]
fn every_node_of_a_wide_graph_is_traced() {
    const WIDTH: usize = 20_000;
    let mut graph = Graph::new();
    for node in 0..WIDTH {
        let nap = wait(Duration::from_micros(node as u64));
        graph.add(node.to_string(), seq((wait_ticks(1), wait_event::<Knock>(), nap)));
    }
    let mut scheduler = Scheduler::new();
    scheduler.spawn(graph.build().unwrap());
    play(&mut scheduler, 0);
    scheduler.start_trace(10 * WIDTH);
    scheduler.post(Knock);
    play(&mut scheduler, 1);
    // Each node has its own span, its three waits and an arrow. One sleeps for no time, and there is the task.
    assert_eq!(scheduler.trace().len(), 5 * WIDTH);
    scheduler.trace().write_json(std::io::sink()).unwrap();
}
