//! Planning and running graphs.

use crate::support::*;

/// Nodes as `(name, milliseconds, dependencies)`. Each logs its start, and its end if it is cancelled.
fn graph_of(nodes: &[(&'static str, u64, &[&str])]) -> Graph<World> {
    let mut graph = Graph::new();
    for &(name, millis, dependencies) in nodes {
        let work = seq((note(name), idle(millis))).finally_cx(move |world, outcome, cx| {
            if outcome == Outcome::Cancelled {
                world.note(format!("{name}:Cancelled"), cx);
            }
        });
        graph.add(name, work).after(dependencies.iter().copied());
    }
    graph
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

#[test]
fn a_plan_has_levels_in_the_order_added() {
    let graph = graph_of(&[
        ("end", 0, &["z", "y", "a"]),
        ("z", 0, &["b"]),
        ("y", 0, &["a"]),
        ("a", 0, &[]),
        ("b", 0, &[]),
        ("c", 0, &[]),
    ]);
    let plan = graph.plan().unwrap();
    assert_eq!(plan.levels(), [vec!["a", "b", "c"], vec!["z", "y"], vec!["end"]]);
    assert_eq!(plan.order(), ["a", "b", "c", "z", "y", "end"]);
    assert_eq!(plan.max_parallelism(), 3);
}

#[test]
fn an_empty_graph_has_an_empty_plan_and_is_done_at_once() {
    let plan = graph_of(&[]).plan().unwrap();
    assert_eq!((plan.order().len(), plan.levels().len(), plan.max_parallelism()), (0, 0, 0));
    assert_eq!(story(graph_of(&[]).build().unwrap().watched("all")), "all:Done@0");
}

#[test]
fn dependencies_may_be_strings_ids_or_given_twice() {
    let mut graph = Graph::new();
    let first = graph.add_unnamed(after(2, "first")).id();
    graph.add(String::from("b"), after(1, "b")).after([first]);
    graph.add("c", note("c")).after(names(&["b", "b"])).after(names(&["b"]).iter()).after([first]);
    assert_eq!(story(graph.build().unwrap()), "first@2 b@3 c@3");
}

#[test]
fn a_duplicate_is_named() {
    let graph = graph_of(&[("a", 0, &[]), ("b", 0, &[]), ("b", 0, &[]), ("a", 0, &[])]);
    let error = graph.plan().unwrap_err();
    assert_eq!(error, PlanError::Duplicate { name: "b".into() });
    assert!(error.to_string().contains("`b`"));
    assert_eq!(graph.build().err(), Some(error));
}

#[test]
fn an_unknown_dependency_is_named_with_the_node_that_wanted_it() {
    let error = graph_of(&[("a", 0, &[]), ("b", 0, &["a", "typo"])]).plan().unwrap_err();
    assert_eq!(error, PlanError::UnknownDependency { wanted_by: "b".into(), dependency: "typo".into() });
    assert!(error.to_string().contains("`b`") && error.to_string().contains("`typo`"));
}

#[test]
fn an_id_that_the_graph_never_gave_is_unknown() {
    let foreign = graph_of(&[("a", 0, &[])]).add("b", never()).id();
    let mut graph = Graph::new();
    graph.add_unnamed(never()).after([foreign]);
    assert_eq!(
        graph.plan().unwrap_err(),
        PlanError::UnknownDependency { wanted_by: "#0".into(), dependency: "#1".into() }
    );
}

#[test]
fn a_node_after_itself_is_a_cycle() {
    let error = graph_of(&[("behind", 0, &["a"]), ("free", 0, &[]), ("a", 0, &["free", "a"])]).plan().unwrap_err();
    assert_eq!(error, PlanError::Cycle { cycle: names(&["a"]), stuck: names(&["behind"]) });
    assert!(error.to_string().contains("`a`") && error.to_string().contains("`behind`"));
}

#[test]
fn overlapping_cycles_give_the_same_real_cycle_every_time() {
    let nodes: [(_, _, &[&str]); 6] = [
        ("tail", 0, &["c"]),
        ("a", 0, &["free", "b"]),
        ("b", 0, &["c", "d"]),
        ("c", 0, &["a", "d"]),
        ("d", 0, &["b"]),
        ("free", 0, &[]),
    ];
    let error = graph_of(&nodes).plan().unwrap_err();
    assert!((0..20).all(|_| graph_of(&nodes).plan().unwrap_err() == error));
    let PlanError::Cycle { cycle, stuck } = error else { panic!("{error}") };
    for (name, next) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
        assert!(nodes.iter().any(|node| node.0 == name && node.2.contains(&next.as_str())), "{cycle:?}");
    }
    let mut blocked = [cycle, stuck].concat();
    blocked.sort();
    assert_eq!(blocked, ["a", "b", "c", "d", "tail"]);
}

#[test]
fn a_node_starts_the_instant_its_own_dependencies_are_done() {
    let graph =
        graph_of(&[("last", 1, &["slow", "next"]), ("slow", 20, &[]), ("quick", 2, &[]), ("next", 3, &["quick"])]);
    assert_eq!(story(graph.build().unwrap().watched("all")), "slow@0 quick@0 next@2 last@20 all:Done@21");
}

#[test]
fn nodes_released_together_start_in_the_order_added() {
    let graph = graph_of(&[("x", 0, &["root"]), ("y", 0, &["root"]), ("root", 5, &[]), ("z", 0, &["root"])]);
    assert_eq!(story(graph.build().unwrap()), "root@0 x@5 y@5 z@5");
}

#[test]
fn a_suspended_node_holds_back_only_its_dependents() {
    let mut graph = graph_of(&[("held", 0, &["key"]), ("a", 1, &[]), ("b", 0, &["a"])]);
    graph.add("key", wait_event::<char>());
    let (mut stage, _) = Stage::with(graph.build().unwrap());
    assert_eq!(stage.tick(10), "a@0 b@1");
    stage.scheduler.post('x');
    assert_eq!(stage.tick(10), "held@10");
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_failed_node_cancels_the_running_ones_and_names_itself() {
    let mut graph = graph_of(&[("a", 9, &[]), ("b", 9, &[]), ("dependent", 0, &["bad"])]);
    graph.add("bad", seq((idle(2), fail("no"))));
    let log = story(graph.build().unwrap().named("load").caught());
    assert_eq!(log, "a@0 b@0 b:Cancelled@2 a:Cancelled@2 [load > bad: no]@2");
}

#[test]
fn cancelling_a_graph_cancels_its_running_nodes_last_to_first() {
    let graph = graph_of(&[("a", 9, &["done"]), ("b", 9, &[]), ("done", 1, &[]), ("later", 0, &["b"])]);
    assert_eq!(story(race((graph.build().unwrap(), idle(5)))), "b@0 done@0 a@1 b:Cancelled@5 a:Cancelled@5");
}

#[test]
fn a_limit_holds_nodes_back_and_lets_them_go_in_the_order_added() {
    let mut graph = graph_of(&[("a", 3, &[]), ("b", 10, &[]), ("c", 2, &["a"]), ("d", 0, &[]), ("e", 1, &[])]);
    graph.limit(2);
    assert_eq!(story(graph.build().unwrap().watched("all")), "a@0 b@0 c@3 d@5 e@5 all:Done@10");
}

#[test]
fn a_node_that_fails_in_the_only_place_ends_the_run() {
    let mut graph = Graph::new();
    graph.limit(1).add("bad", seq((idle(2), fail("no"))));
    graph.add("queued", note("queued"));
    assert_eq!(story(graph.build().unwrap().caught()), "[bad: no]@2");
}

#[test]
#[should_panic]
fn a_limit_of_zero_is_refused() {
    graph_of(&[]).limit(0);
}

#[test]
fn graphs_nest_loop_and_make_requests() {
    let mut outer = Graph::new();
    outer.add("spawner", spawn(note("child"))).after(["inner"]);
    outer.add("inner", graph_of(&[("b", 1, &["a"]), ("a", 2, &[])]).build().unwrap());
    outer.add("end", after(1, "end")).after(["spawner"]);
    assert_eq!(story(repeat(2, outer.build().unwrap())), "a@0 b@2 child@3 end@4 a@4 b@6 child@7 end@8");
}
