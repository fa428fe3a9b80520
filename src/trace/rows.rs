//! Sharing spans out among rows, on each of which they must nest.
//!
//! An owner's own lane is its first row. Its other lanes come and go, and each takes the first row that is free.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Span;
use crate::store::{IndexSet, Map, WideSet};

/// The row of each of one owner's spans, which are in the order that they started.
pub(super) fn assign<'a>(spans: impl Iterator<Item = &'a Span>) -> Vec<usize> {
    let (mut free, mut taken, mut rows) = (<WideSet>::default(), BinaryHeap::new(), 0);
    // By strand: its row, and the ends of the spans that are open there, outermost first.
    let mut strands = Map::<u32, (usize, Vec<u64>)>::default();
    let row_of = |span: &Span| {
        let (row, open) = strands.entry(span.lane.strand).or_default();
        while open.pop_if(|end| *end <= span.start).is_some() {}
        if open.last().is_none_or(|&end| end < span.end) && span.lane.strand != 0 {
            while let Some(&Reverse((_, row))) = taken.peek().filter(|Reverse((end, _))| *end <= span.start) {
                taken.pop();
                free.insert(row);
            }
            // What follows a wait is best seen straight after it.
            if !free.contains(*row) {
                *row = free.first_from(0).unwrap_or(rows + 1);
            }
            free.remove(*row);
            rows = rows.max(*row);
            taken.push(Reverse((span.end, *row)));
            open.clear();
        }
        open.push(span.end);
        *row
    };
    spans.map(row_of).collect()
}
