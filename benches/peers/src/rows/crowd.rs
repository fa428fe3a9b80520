//! Row 2: row 1's tasks as the children of one `para` over a `Vec`.

use cuetree::prelude::*;

use super::busy::{UPDATES, act, one_type};
use super::{SIZES, grouped};
use crate::harness::{Case, Unit};
use crate::report::{Goal, Target};
use crate::runtimes::{Async, BARE, BareFutures, CUETREE, Closures, Cue, Runtime};

pub fn cases() -> Vec<Case> {
    SIZES.map(case).into()
}

fn case(children: u32) -> Case {
    let crowd = Cue::steady(UPDATES / children, move |cue| {
        let children: Vec<_> = (0..children).map(act::<0>).collect();
        cue.scheduler.spawn(para(children));
    });
    Case {
        title: format!("crowd, {} children", grouped(children)),
        slots: children,
        unit: Unit::ns("child a frame", UPDATES),
        contenders: vec![crowd, one_type::<Closures>(children), one_type::<Async<BareFutures>>(children)],
        targets: vec![Target::Time(CUETREE, Goal::Faster(2.0), BARE)],
        count_heap: false,
    }
}
