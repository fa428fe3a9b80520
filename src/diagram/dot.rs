//! Graphviz's DOT language.

use super::{CRITICAL_FILL, CRITICAL_LINE, Diagram, Link, Look, lines};

const PREAMBLE: &str = r##"digraph {
graph [rankdir=LR, compound=true, nodesep=0.15, ranksep=0.45, fontname="Helvetica", fontsize=12]
graph [style="rounded,filled", color="#90a4ae", fillcolor="#607d8b10"]
node [shape=box, style="rounded,filled", color="#455a64", fillcolor="#e8f0fe", fontname="Helvetica", fontsize=12, height=0.3]
edge [color="#455a64", arrowsize=0.7, fontname="Helvetica", fontsize=10]
"##;

/// Graphviz reads at most 16 KB in one pair of quotes.
const LONGEST_PIECE: usize = 2000;

pub(super) fn write(diagram: &Diagram) -> String {
    let mut text = PREAMBLE.to_owned();
    // An edge to a frame goes to the first figure in it, and is cut off at the border.
    let mut anchors = vec![None; diagram.figures.len()];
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
                continue;
            }
            Look::Plain => String::new(),
            Look::Critical => format!(r#", color="{CRITICAL_LINE}", fillcolor="{CRITICAL_FILL}", penwidth=2"#),
            Look::Final => ", peripheries=2".to_owned(),
            Look::Start => r##", shape=point, width=0.12, fillcolor="#455a64""##.to_owned(),
            Look::History => ", shape=circle, margin=0.02, fillcolor=white".to_owned(),
            Look::StandIn => r#", style="rounded,dashed""#.to_owned(),
        };
        text += &format!("n{number} [label={label}{look}]\n");
    }
    for Link { from, to, label, is_dashed, is_critical } in &diagram.links {
        let attributes = [
            (!label.is_empty()).then(|| format!("label={}", quoted(label))),
            anchors[*from].map(|_| format!("ltail=cluster{from}")),
            anchors[*to].map(|_| format!("lhead=cluster{to}")),
            is_dashed.then(|| "style=dashed".to_owned()),
            is_critical.then(|| format!(r#"color="{CRITICAL_LINE}", penwidth=2"#)),
        ];
        let attributes = attributes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        text += &format!("n{} -> n{} [{attributes}]\n", anchors[*from].unwrap_or(*from), anchors[*to].unwrap_or(*to));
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
