//! Graphviz's DOT language.

use super::{CRITICAL_FILL, CRITICAL_LINE, Diagram, Link, Look, lines};

const PREAMBLE: &str = r##"digraph {
graph [rankdir=LR, compound=true, nodesep=0.2, ranksep=0.45, fontname="Helvetica", fontsize=12]
graph [style="rounded,filled", color="#90a4ae", fillcolor="#607d8b10"]
node [shape=box, style="rounded,filled", color="#455a64", fillcolor="#e8f0fe", fontname="Helvetica", fontsize=12, height=0.3]
edge [color="#455a64", arrowsize=0.7, fontname="Helvetica", fontsize=10]
"##;

const STAND_IN: &str = r#", style="rounded,dashed""#;

/// Graphviz reads at most 16 KB in one pair of quotes.
const LONGEST_PIECE: usize = 2000;

pub(super) fn write(diagram: &Diagram) -> String {
    let mut text = PREAMBLE.to_owned();
    // An edge to a frame goes to the first figure in it, and is cut off at the border. A label would be left
    // lying where the edge was, so an edge that has one goes to a stand-in for the frame.
    let (mut anchors, mut stand_ins) = (vec![None; diagram.figures.len()], vec![None; diagram.figures.len()]);
    for link in diagram.links.iter().filter(|link| !link.label.is_empty()) {
        (stand_ins[link.from], stand_ins[link.to]) = (Some(link.from), Some(link.to));
    }
    for (number, figure) in diagram.figures.iter().enumerate().filter(|(_, figure)| figure.look == Look::StandIn) {
        figure.frame.inspect(|&frame| stand_ins[frame] = Some(number));
    }
    for next in diagram.in_order() {
        let Some((number, figure)) = next.map(|number| (number, &diagram.figures[number])) else {
            text += "}\n";
            continue;
        };
        figure.frame.map(|frame| anchors[frame].get_or_insert(number));
        let label = quoted(&figure.label);
        let look = match figure.look {
            Look::Frame => {
                text += &format!("subgraph cluster{number} {{\nlabel={label}\n");
                if stand_ins[number] == Some(number) {
                    let name = quoted(figure.label.lines().next().unwrap_or(""));
                    text += &format!("n{number} [label={name}{STAND_IN}]\n");
                }
                continue;
            }
            Look::Plain => String::new(),
            Look::Critical => format!(r#", color="{CRITICAL_LINE}", fillcolor="{CRITICAL_FILL}", penwidth=2"#),
            Look::Final => ", peripheries=2".to_owned(),
            Look::Start => r##", shape=point, width=0.12, fillcolor="#455a64""##.to_owned(),
            Look::History => ", shape=circle, margin=0.02, fillcolor=white".to_owned(),
            Look::StandIn => STAND_IN.to_owned(),
        };
        text += &format!("n{number} [label={label}{look}]\n");
    }
    for Link { from, to, label, is_dashed, is_critical } in &diagram.links {
        let ends = if label.is_empty() { &anchors } else { &stand_ins };
        let attributes = [
            (!label.is_empty()).then(|| format!("label={}", quoted(label))),
            anchors[*from].filter(|_| label.is_empty()).map(|_| format!("ltail=cluster{from}")),
            anchors[*to].filter(|_| label.is_empty()).map(|_| format!("lhead=cluster{to}")),
            is_dashed.then(|| "style=dashed".to_owned()),
            is_critical.then(|| format!(r#"color="{CRITICAL_LINE}", penwidth=2"#)),
        ];
        let attributes = attributes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        text += &format!("n{} -> n{} [{attributes}]\n", ends[*from].unwrap_or(*from), ends[*to].unwrap_or(*to));
    }
    text + "}\n"
}

fn quoted(label: &str) -> String {
    let mut text = String::from('"');
    for (count, letter) in (1..).zip(lines(label).collect::<Vec<_>>().join("\n").chars()) {
        match letter {
            '"' => text += "\\\"",
            '\\' => text += "\\\\",
            '\n' => text += "\\n",
            '&' => text += "&amp;",
            _ => text.push(letter),
        }
        if count % LONGEST_PIECE == 0 {
            text += "\" + \"";
        }
    }
    text + "\""
}
