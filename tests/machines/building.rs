//! What `build` refuses.

use super::*;

fn refusal(names: &'static str, edit: impl FnOnce(&mut Sketch)) -> String {
    let mut chart = sketch(names);
    edit(&mut chart);
    chart.build().unwrap_err().to_string()
}

#[test]
fn duplicate_and_missing_states_are_named() {
    assert_eq!(Sketch::new().build().unwrap_err(), ChartError::Empty);
    assert_eq!(refusal("a b a", |_| {}), "state `a` is declared twice");
    let unknown = |role: &str| format!("state `z` is {role}, but is not declared");
    assert_eq!(refusal("z.x", |_| {}), unknown("the parent of `z.x`"));
    assert_eq!(refusal("a", |chart| chart.initial("z")), unknown("the initial state of the chart"));
    assert_eq!(refusal("a", |chart| _ = chart.state("b").initial("z")), unknown("the initial state of `b`"));
    assert_eq!(refusal("a", |chart| _ = chart.state("b").history_default("z")), unknown("the history default of `b`"));
    assert_eq!(refusal("a", |chart| key(chart, "a", 't').to("z")), unknown("the target of a transition from `a`"));
    assert_eq!(refusal("a", |chart| key(chart, "z", 't').to("a")), unknown("the source of a transition in the chart"));
}

#[test]
fn broken_nesting_is_named() {
    let ring = |chart: &mut Sketch| {
        chart.state("tail").inside("p");
        chart.state("p").inside("q");
        chart.state("q").inside("p");
    };
    assert_eq!(refusal("a", ring), "a state is inside itself: `p` is inside `q` is inside `p`");
    assert_eq!(refusal("a", |chart| _ = chart.state("p").inside("p")), "a state is inside itself: `p` is inside `p`");
    assert_eq!(refusal("a", |chart| _ = chart.state("b").initial("a")), "state `a` must be inside `b`, but is not");
    assert_eq!(refusal("a", |chart| key(chart, "a", 't').to_inner("a")), "state `a` must be inside `a`, but is not");
}

#[test]
fn transitions_that_could_never_work_are_refused() {
    assert!(refusal("a", |chart| key(chart, "a", 't').to_history("a")).contains("`a` holds no states"));
    assert!(refusal("a", |chart| chart.from("a").on_done().to("a")).contains("`a` has an `on_done`"));
    assert!(refusal("a", |chart| chart.from_any().always().to_inner("a")).contains("`to_inner(a)` needs a source"));
    assert!(refusal("z.x", |chart| _ = chart.state("z").final_state()).contains("final state `z`"));
    let leaves_final = |chart: &mut Sketch| {
        chart.state("z").final_state();
        chart.from("z").always().to("a");
    };
    assert!(refusal("a", leaves_final).contains("final state `z`"));
}

#[test]
fn the_most_states_that_fit_may_all_be_nested() {
    let chain = |count: u32| {
        let mut chart = Chart::<u32, u32>::new();
        chart.state(0);
        for state in 1..count {
            chart.state(state).inside(state - 1).on_entry(|depth, _| *depth += 1).on_exit(|depth, _| *depth -= 1);
        }
        chart.build()
    };
    assert_eq!(chain(65_536).unwrap_err(), ChartError::TooManyStates);

    let (mut scheduler, mut depth) = (Scheduler::new(), 0);
    let task = scheduler.spawn(chain(65_535).unwrap().start(()));
    scheduler.tick(&mut depth, ms(1)).unwrap();
    assert_eq!((depth, scheduler.progress(task)), (65_534, Some(0.0)));
    scheduler.cancel(task, &mut depth);
    assert_eq!(depth, 0);
}
