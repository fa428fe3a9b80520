//! Chrome's trace event format.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use super::{Kind, Part, Source, Span, rows};
use crate::store::Map;

/// A JSON string.
struct Text<T>(T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.to_string().chars().try_for_each(|letter| match letter {
            '"' | '\\' => write!(f, "\\{letter}"),
            // Some tools paste a trace into a page's script.
            ..' ' | '<' | '\u{2028}' | '\u{2029}' => write!(f, "\\u{:04x}", u32::from(letter)),
            _ => f.write_char(letter),
        })?;
        f.write_char('"')
    }
}

/// Nanoseconds in the format's microseconds.
struct Micros(u64);

impl Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    separator: &'static str,
    /// Viewers take processes and threads from one range of numbers.
    ids: usize,
    arrows: usize,
}

/// A span, and the arrow that starts or ends at it.
struct Slice {
    span: Span,
    arrow: Option<usize>,
}

pub(super) fn write(parts: &[Part], out: &mut dyn Write) -> io::Result<()> {
    out.write_all(b"{\"displayTimeUnit\":\"ms\",\"traceEvents\":[")?;
    let mut writer = Writer { out, separator: "\n", ids: 0, arrows: 0 };
    parts.iter().try_for_each(|part| writer.part(part))?;
    out.write_all(b"\n]}\n")
}

impl Writer<'_> {
    fn event(&mut self, fields: fmt::Arguments<'_>) -> io::Result<()> {
        write!(self.out, "{}{{{fields}}}", std::mem::replace(&mut self.separator, ",\n"))
    }

    fn heading(&mut self, what: &str, (pid, tid): (usize, usize), name: impl Display) -> io::Result<()> {
        let place = format!(r#""ph":"M","pid":{pid},"tid":{tid}"#);
        self.event(format_args!(r#"{place},"name":"{what}_name","args":{{"name":{}}}"#, Text(name)))?;
        self.event(format_args!(r#"{place},"name":"{what}_sort_index","args":{{"sort_index":{tid}}}"#))
    }

    fn part(&mut self, part: &Part) -> io::Result<()> {
        self.ids += 1;
        let pid = self.ids;
        let clock = match part.source {
            Source::Scheduler => "virtual time",
            Source::Pipeline => "wall time",
        };
        let loss = match part.events.dropped() {
            0 => String::new(),
            dropped => format!(", {dropped} older events dropped"),
        };
        self.heading("process", (pid, pid), format_args!("{} ({clock}{loss})", part.name))?;

        let mut slices = self.slices(part);
        slices.sort_by_key(|Slice { span, .. }| (span.lane.owner, span.start, span.order));
        let mut placed = Vec::with_capacity(slices.len());
        for own in slices.chunk_by(|a, b| a.span.lane.owner == b.span.lane.owner) {
            let rows = rows::assign(own.iter().map(|slice| &slice.span));
            let (first, title) = (self.ids + 1, title(part.source, own));
            for row in 0..=rows.iter().copied().max().unwrap_or(0) {
                self.ids += 1;
                let name = if row == 0 { title.clone() } else { format!("{title} (beside)") };
                self.heading("thread", (pid, self.ids), name)?;
            }
            placed.extend(own.iter().zip(rows).map(|(slice, row)| (slice, first + row)));
        }
        // A viewer must meet a cause before what it woke.
        placed.sort_by_key(|(slice, _)| (slice.span.start, slice.span.order));
        placed.into_iter().try_for_each(|(slice, tid)| self.slice(slice, (pid, tid)))
    }

    /// Every span, and one more for each cause, however many it woke.
    fn slices(&mut self, part: &Part) -> Vec<Slice> {
        let (mut slices, mut causes) = (Vec::with_capacity(part.events.len()), Map::default());
        for event in part.events.iter() {
            let arrow = event.cause.map(|cause| {
                *causes.entry((cause, &event.span.name)).or_insert_with(|| {
                    self.arrows += 1;
                    let (lane, start, end, kind) = (cause.lane, cause.at, cause.at, Kind::Cause);
                    let span = Span { lane, start, end, kind, order: event.span.order - 1, ..event.span.clone() };
                    slices.push(Slice { span, arrow: Some(self.arrows) });
                    self.arrows
                })
            });
            slices.push(Slice { span: event.span.clone(), arrow });
        }
        slices
    }

    fn slice(&mut self, Slice { span, arrow }: &Slice, (pid, tid): (usize, usize)) -> io::Result<()> {
        let (category, detail) = match span.kind {
            Kind::Task(site) => ("task", site.map(|site| format!(r#""spawned at":{}"#, Text(site)))),
            Kind::Step => ("step", None),
            Kind::Wait => ("wait", None),
            Kind::Cause => ("cause", None),
            Kind::WakeUp => ("wake-up", None),
            Kind::Mark => ("mark", None),
            Kind::Frame(number) => ("frame", Some(format!(r#""frame":{number}"#))),
            Kind::Node => ("node", None),
        };
        let outcome = span.outcome.map(|outcome| format!(r#""outcome":"{outcome:?}""#));
        let args = detail.into_iter().chain(outcome).collect::<Vec<_>>().join(",");
        let way = if span.kind == Kind::Cause { "flow_out" } else { "flow_in" };
        let flow = arrow.map(|arrow| format!(r#","bind_id":"{arrow:#x}","{way}":true"#)).unwrap_or_default();
        let (name, start, length) = (Text(&span.name), Micros(span.start), Micros(span.end - span.start));
        self.event(format_args!(
            r#""ph":"X","pid":{pid},"tid":{tid},"cat":"{category}","name":{name},"ts":{start},"dur":{length}{flow},"args":{{{args}}}"#
        ))
    }
}

fn title(source: Source, own: &[Slice]) -> String {
    let task = own.iter().find(|slice| matches!(slice.span.kind, Kind::Task(_)));
    match (source, own[0].span.lane.owner) {
        (Source::Pipeline, 0) => "caller".to_owned(),
        (Source::Pipeline, worker) => format!("worker {worker}"),
        (Source::Scheduler, 0) => "outside".to_owned(),
        (Source::Scheduler, owner) => {
            task.map_or_else(|| format!("task {}", owner - 1), |task| task.span.name.to_string())
        }
    }
}
