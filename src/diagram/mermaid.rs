//! Mermaid's flowcharts. Its state diagrams cannot hold every name.

use super::{CRITICAL_FILL, CRITICAL_LINE, Diagram, Link, Look, lines};

pub(super) fn write(diagram: &Diagram) -> String {
    let (mut text, mut styles) = (String::from("flowchart LR\n"), String::new());
    for next in diagram.in_order() {
        let Some((number, figure)) = next.map(|number| (number, &diagram.figures[number])) else {
            text += "end\n";
            continue;
        };
        let label = quoted(&figure.label);
        text += &match figure.look {
            Look::Frame => format!("subgraph n{number} [{label}]\ndirection LR\n"),
            Look::Plain | Look::Critical | Look::StandIn => format!("n{number}({label})\n"),
            Look::Final => format!("n{number}((({label})))\n"),
            Look::Start | Look::History => format!("n{number}(({label}))\n"),
        };
        let style = match figure.look {
            Look::Critical => &format!("fill:{CRITICAL_FILL},stroke:{CRITICAL_LINE},stroke-width:2px,color:#000"),
            Look::Start => "fill:#455a64,stroke:#455a64",
            Look::StandIn => "fill:none,stroke-dasharray:4",
            Look::Frame => "fill:#607d8b10,stroke:#90a4ae",
            _ => continue,
        };
        styles += &format!("style n{number} {style}\n");
    }
    for (number, Link { from, to, label, is_dashed, is_critical }) in diagram.links.iter().enumerate() {
        let label = if label.is_empty() { String::new() } else { format!("|{}|", quoted(label)) };
        text += &format!("n{from} {}{label} n{to}\n", if *is_dashed { "-.->" } else { "-->" });
        if *is_critical {
            styles += &format!("linkStyle {number} stroke:{CRITICAL_LINE},stroke-width:3px\n");
        }
    }
    text + &styles
}

/// A label passes through Mermaid's own syntax, Markdown, KaTeX and HTML, so nearly every sign is written as a number.
fn quoted(label: &str) -> String {
    let escape = |line: String| {
        let letters: Vec<_> = line.chars().collect();
        let is_word = |place: Option<usize>| {
            place.and_then(|place| letters.get(place)).is_some_and(|letter| letter.is_alphanumeric())
        };
        let spell = |(place, &letter): (usize, &char)| {
            let is_in_word = is_word(place.checked_sub(1)) && is_word(Some(place + 1));
            let is_safe =
                letter.is_alphanumeric() || (letter == ' ' && place > 0) || (is_in_word && "._-".contains(letter));
            if is_safe { letter.to_string() } else { format!("#{};", u32::from(letter)) }
        };
        // Mermaid takes any line that has `direction LR` in it for that statement.
        letters.iter().enumerate().map(spell).collect::<String>().replace("direction ", "direction#32;")
    };
    let text = lines(label).map(escape).collect::<Vec<_>>().join("<br>");
    format!("\"{}\"", if text.is_empty() { " " } else { &text })
}
