//! With `CUETREE_PICTURES=DIR`, each diagram is also written there, for `.ci/pictures` to draw with the real tools.

use cuetree::Diagram;
use cuetree::pipeline::{Pool, Shards};
use cuetree::prelude::*;

use crate::{Knock, SECOND};

const AWKWARD_NAMES: [&str; 14] = [
    "say \"hello\"",
    "<b>not bold</b> & &amp; <script>",
    "two\nlines",
    "門番の台詞 🚪",
    "C:\\new\\N \\",
    "end",
    "**stars** _and_ `ticks`",
    "a --> b; %% #35; |x| [y] {z}",
    "$$x^2$$ fa:fa-user",
    "direction TB",
    "- item",
    "1. first",
    "https://example.com/a_b",
    "bell\u{7}",
];

/// `labels` is text that the drawn picture must show, line by line.
fn keep(name: &str, diagram: &Diagram, labels: &[&str]) {
    if let Some(folder) = std::env::var_os("CUETREE_PICTURES") {
        let labels = labels.join("\n").replace('\u{7}', "\\u{7}");
        for (ending, text) in [("dot", diagram.to_graphviz()), ("mmd", diagram.to_mermaid()), ("txt", labels)] {
            std::fs::write(std::path::Path::new(&folder).join(format!("{name}.{ending}")), text).unwrap();
        }
    }
}

#[test]
fn a_graph_has_each_edge_once() {
    let mut graph = Graph::<()>::new();
    graph.add("level", nothing()).after(["map", "map"]);
    let unnamed = graph.add_unnamed(nothing()).id();
    graph.add("map", nothing()).after([unnamed]);
    let diagram = graph.diagram().unwrap();
    keep("graph", &diagram, &["level", "#1", "map"]);
    assert_eq!(diagram.to_mermaid(), "flowchart LR\nn0(\"level\")\nn1(\"#35;1\")\nn2(\"map\")\nn2 --> n0\nn1 --> n2\n");
    assert!(diagram.to_graphviz().ends_with("n2 [label=\"map\"]\nn2 -> n0 []\nn1 -> n2 []\n}\n"));

    graph.add("lost", nothing()).after(["nowhere"]);
    assert!(graph.diagram().is_err());
    keep("empty", &Graph::<()>::new().diagram().unwrap(), &[]);
}

#[test]
fn names_stay_text() {
    let mut graph = Graph::<()>::new();
    let mut chart = Chart::<(), u8>::new();
    chart.state(0);
    for (number, name) in (1..).zip(AWKWARD_NAMES) {
        graph.add(name, nothing());
        chart.state(number);
        chart.from(0).always().label(name).to(number);
    }
    let mut builder = Pipeline::<()>::builder();
    builder.insert_shards([0_u8, 0]);
    AWKWARD_NAMES.iter().for_each(|name| _ = builder.add_sharded(name, |_: &u8| {}));
    keep("names-of-frames", &builder.build_on(&Pool::new(1)).unwrap().diagram(), &AWKWARD_NAMES);
    let guards = AWKWARD_NAMES.map(|name| format!("[{name}]"));
    keep("names-of-edges", &chart.build().unwrap().diagram(), &guards.each_ref().map(String::as_str));

    let diagram = graph.diagram().unwrap();
    keep("names-of-nodes", &diagram, &AWKWARD_NAMES);
    let (graphviz, mermaid) = (diagram.to_graphviz(), diagram.to_mermaid());
    for line in [r#"n0 [label="say \"hello\""]"#, r#"n2 [label="two\nlines"]"#, r#"n4 [label="C:\\new\\N \\"]"#] {
        assert!(graphviz.lines().any(|written| written == line), "{graphviz}");
    }
    assert!(graphviz.contains("&amp; &amp;amp;") && graphviz.contains("門番の台詞") && mermaid.contains("門番の台詞"));
    assert_eq!(mermaid.lines().count(), 1 + AWKWARD_NAMES.len());
    for label in mermaid.lines().skip(1).map(|line| line.split('"').collect::<Vec<_>>()) {
        assert!(
            label.len() == 3 && !label[1].replace("<br>", "").contains(['<', '&', '*', '`', '$', '%', ':']),
            "{label:?}"
        );
    }
}

#[test]
fn a_very_long_name_is_written_in_pieces() {
    let (mut graph, name) = (Graph::<()>::new(), "a line of the credits\n".repeat(1000));
    graph.add(&name, nothing());
    keep("long", &graph.diagram().unwrap(), &["a line of the credits"]);
    assert!(graph.diagram().unwrap().to_graphviz().split('"').all(|piece| piece.len() < 16_000));
}

#[test]
fn a_pipeline_shows_shards_conflicts_and_the_critical_path() {
    struct Positions;
    let mut builder = Pipeline::<()>::builder();
    builder.insert_shards([Positions, Positions]);
    builder.add_sharded("move", |_: &mut Positions| {});
    builder.add("draw", |_: Shards<Positions>| {});
    builder.add("show", || {}).after(["draw"]);
    builder.add("music", || {});
    let pipeline = builder.build_on(&Pool::new(1)).unwrap();
    assert_eq!(pipeline.critical_path(), ["move[0]", "draw", "show"]);
    let diagram = pipeline.diagram();
    keep("pipeline", &diagram, &["move", "shard 1", "Positions", "music"]);
    let mermaid = diagram.to_mermaid();
    let figures = "subgraph n0 [\"move\"]\ndirection LR\nn1(\"shard 0\")\nn2(\"shard 1\")\nend\nn3(\"draw\")";
    assert!(
        mermaid.contains(figures) && mermaid.contains("n1 -.->|\"Positions\"| n3\nn2 -.-> n3\nn3 --> n4\n"),
        "{mermaid}"
    );
    let red = mermaid.lines().filter(|line| line.contains("#c62828")).map(|line| line.split(' ').nth(1).unwrap());
    assert_eq!(red.collect::<Vec<_>>(), ["n1", "n3", "n4", "0", "2"]);
}

#[test]
fn a_machine_shows_nesting_history_and_triggers() {
    let mut chart = Chart::<(), &str>::new();
    chart.state("swipe").inside("fight").run(nothing());
    chart.state("fight");
    chart.state("flying").inside("fight");
    chart.state("dive").inside("flying");
    chart.state("staggered");
    chart.state("dead").final_state();
    chart.from("swipe").on_done().when(|_, _| true).to("flying");
    chart.from("dive").on_failure().to("swipe");
    chart.from("fight").on::<Knock>().to("staggered");
    chart.from("fight").after_with(|_, _| SECOND).to_inner("swipe");
    chart.from("flying").on_any().stay();
    chart.from("flying").on::<u8>().to("flying");
    chart.from("staggered").after(SECOND * 3 / 2).to_deep_history("fight");
    chart.from_any().when(|_, _| true).label("no health").to("dead");
    let diagram = chart.build().unwrap().diagram();
    let labels =
        ["done [guard]", "failed", "Knock", "after a delay", "any event: stay", "after 1.5s", "H*", "[no health]"];
    keep("machine", &diagram, &labels);
    let graphviz = diagram.to_graphviz();
    assert!(labels.iter().all(|label| graphviz.contains(&format!("{label}\""))), "{graphviz}");
    assert!(
        graphviz.contains("n1 -> n3 [lhead=cluster2]") && graphviz.matches("label=\"fight\"").count() == 2,
        "{graphviz}"
    );
    assert_eq!(diagram.to_mermaid().matches("subgraph").count(), 2);
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let mut chart = Chart::<(), u32>::new();
    chart.state(0);
    (1..20_000).for_each(|state| _ = chart.state(state).inside(state - 1));
    assert_eq!(chart.build().unwrap().diagram().to_mermaid().matches("\nend").count(), 19_999);
}
