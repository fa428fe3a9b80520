//! Using a thing that only one act may use at a time.

use crate::act::{Act, Cx, Persist, Persisted, Progress, Slot, Step, Walk, clone_in_place};
use crate::id::Name;
use crate::runtime::{Cause, Command};

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    New,
    InLine(u64),
    Holding(u64),
    /// An act around this one holds the thing.
    Covered,
    /// It has ended, or another took the thing.
    Over,
}

pub(super) struct Exclusive<A> {
    act: Slot<A>,
    thing: Name,
    takes_over: bool,
    standing: Standing,
}
clone_in_place!([A: Clone] Exclusive<A> { act, thing, takes_over, standing });

impl<A> Exclusive<A> {
    pub(super) fn new(act: A, thing: &str, takes_over: bool) -> Self {
        Self { act: Slot::new(act), thing: Name::new(thing), takes_over, standing: Standing::New }
    }

    fn ticket(&self) -> Option<u64> {
        if let Standing::InLine(ticket) | Standing::Holding(ticket) = self.standing { Some(ticket) } else { None }
    }

    fn leave<W>(&mut self, cx: &mut Cx<'_, W>) {
        if let Some(ticket) = self.ticket() {
            cx.rt.unclaim(&self.thing, ticket);
            cx.rt.trace_hand_over(cx.position, &self.thing);
        }
        self.standing = Standing::Over;
    }
}

impl<W, A: Act<W>> Act<W> for Exclusive<A> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        match self.standing {
            Standing::New if cx.rt.is_inside_holder(&self.thing) => self.standing = Standing::Covered,
            Standing::New => {
                cx.strand = cx.rt.strands.ensure_early(cx.strand);
                let ticket = cx.rt.claim(&self.thing, cx.id(), cx.strand);
                if cx.rt.holds(&self.thing, ticket) {
                    self.standing = Standing::Holding(ticket);
                    return self.run(world, cx);
                }
                self.standing = Standing::InLine(ticket);
                if self.takes_over {
                    cx.requests.push(Command::TakeOver(self.thing.clone(), ticket));
                    return Step::YIELD;
                }
                return Step::on(Cause::Claim(ticket));
            }
            Standing::InLine(ticket) | Standing::Holding(ticket) if cx.rt.holds(&self.thing, ticket) => {
                self.standing = Standing::Holding(ticket);
                cx.rt.enter_claim(ticket);
                let step = self.act.run(world, cx);
                cx.rt.leave_claim();
                if step.outcome().is_some() {
                    self.leave(cx);
                }
                return step;
            }
            Standing::InLine(ticket) => {
                if cx.rt.is_visiting() {
                    // The thing was taken between its being granted and the act's start.
                    cx.rt.return_to_line(&self.thing, ticket, cx.id(), cx.strand);
                }
                return Step::on(Cause::Claim(ticket));
            }
            Standing::Holding(_) => {
                self.cancel(world, cx);
                return Step::YIELD;
            }
            // Two loops that take a thing from each other must not keep the tick from ending.
            Standing::Over => return if cx.rt.allows_one_more() { Step::Done } else { Step::Continue },
            Standing::Covered => {}
        }
        self.act.run(world, cx)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.act.cancel(world, cx);
        self.leave(cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.act.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.wrapper("exclusive")?;
        place.label(&self.thing)?;
        let mut ticket = self.ticket();
        place.optional(&mut ticket)?;
        let number = ticket.unwrap_or(0);
        let all =
            [Standing::New, Standing::InLine(number), Standing::Holding(number), Standing::Covered, Standing::Over];
        place.one_of(&all, &mut self.standing)?;
        if let Some(ticket) = self.ticket() {
            let holds = place.flag(place.rt.holds(&self.thing, ticket))?;
            if place.is_loading() {
                place.arrivals.claims.push((self.thing.clone(), !holds, ticket, place.tip.strand));
            }
        }
        if place.is_handing_over() {
            self.standing = Standing::Over;
        }
        self.act.persist(place)
    }
}
