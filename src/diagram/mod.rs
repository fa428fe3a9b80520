//! Pictures of graphs, pipelines and machines, as text for Graphviz and Mermaid.

mod dot;
mod mermaid;

use crate::text::is_unprintable;

/// A picture of a [graph](crate::Graph::diagram), a [pipeline](crate::Pipeline::diagram) or a
/// [machine](crate::Machine::diagram). Whatever is in a name stays text.
///
/// ```
/// use cuetree::prelude::*;
///
/// let mut graph = Graph::<()>::new();
/// graph.add("textures", nothing());
/// graph.add("level", nothing()).after(["textures"]);
/// let diagram = graph.diagram()?;
/// assert!(diagram.to_graphviz().contains("n0 -> n1"));
/// assert_eq!(diagram.to_mermaid(), "flowchart LR\nn0(\"textures\")\nn1(\"level\")\nn0 --> n1\n");
/// # Ok::<(), PlanError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagram {
    figures: Vec<Figure>,
    links: Vec<Link>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Look {
    Plain,
    Critical,
    Final,
    /// The dot that an initial state's arrow starts at.
    Start,
    History,
    /// It stands for other figures.
    StandIn,
    /// It holds other figures, the first of which must be no frame.
    Frame,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Figure {
    label: String,
    look: Look,
    frame: Option<usize>,
}

/// Neither end may be inside the other.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Link {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) label: String,
    pub(crate) is_dashed: bool,
    pub(crate) is_critical: bool,
}

const CRITICAL_LINE: &str = "#c62828";
const CRITICAL_FILL: &str = "#ffe3e0";

impl Diagram {
    pub(crate) fn new() -> Self {
        Self { figures: Vec::new(), links: Vec::new() }
    }

    /// Gives the figure's number, which counts up from zero.
    pub(crate) fn add(&mut self, label: impl Into<String>, look: Look, frame: Option<usize>) -> usize {
        self.figures.push(Figure { label: label.into(), look, frame });
        self.figures.len() - 1
    }

    pub(crate) fn link(&mut self, link: Link) {
        self.links.push(link);
    }

    /// In the DOT language, for `dot -Tsvg`.
    pub fn to_graphviz(&self) -> String {
        dot::write(self)
    }

    /// As a Mermaid flowchart, which GitHub draws in a `mermaid` code block.
    pub fn to_mermaid(&self) -> String {
        mermaid::write(self)
    }

    /// Each figure's number, with `None` after the contents of a frame. Frames nest too deeply for recursion.
    fn in_order(&self) -> impl Iterator<Item = Option<usize>> {
        let (mut inside, mut stack) = (vec![Vec::new(); self.figures.len()], Vec::new());
        for (number, figure) in self.figures.iter().enumerate().rev() {
            figure.frame.map_or(&mut stack, |frame| &mut inside[frame]).push(Some(number));
        }
        std::iter::from_fn(move || {
            let next = stack.pop()?;
            if let Some(frame) = next.filter(|&number| self.figures[number].look == Look::Frame) {
                stack.push(None);
                stack.append(&mut inside[frame]);
            }
            Some(next)
        })
    }
}

/// A label's lines, with what cannot be drawn spelt out.
fn lines(label: &str) -> impl Iterator<Item = String> {
    let spell = |letter: char| if is_unprintable(letter) { letter.escape_default().to_string() } else { letter.into() };
    label.lines().map(move |line| line.chars().map(spell).collect())
}
