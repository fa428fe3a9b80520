//! Users' own leaves and combinators are the equals of the built-in ones.

use cuetree::{Acts, Children, Fork, Progress, Slot, Walk};

use crate::support::*;

/// Rings three times, 4 ms apart.
#[derive(Clone, Default)]
struct Bell {
    rung: u32,
}

impl Act<World> for Bell {
    fn run(&mut self, world: &mut World, cx: &mut Cx<World>) -> Step {
        self.rung += 1;
        world.note("ring", cx);
        if self.rung == 3 { Step::Done } else { cx.sleep(ms(4)) }
    }

    fn cancel(&mut self, world: &mut World, cx: &mut Cx<World>) {
        world.note("muffled", cx);
    }

    fn walk(&self, _: &mut Walk<World>) -> Progress {
        Progress::of(self.rung.into(), 3.0)
    }
}

/// Runs its children in turn until one does not fail.
#[derive(Clone)]
struct Fallback<A>(Vec<Slot<A>>, usize);

fn fallback<A>(children: impl IntoIterator<Item = A>) -> Fallback<A> {
    Fallback(children.into_iter().map(Slot::new).collect(), 0)
}

impl<W, A: Act<W>> Act<W> for Fallback<A> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<W>) -> Step {
        loop {
            match self.0[self.1].run(world, cx) {
                Step::Failed(_) if self.1 + 1 < self.0.len() => self.1 += 1,
                step => return step,
            }
        }
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<W>) {
        self.0[self.1].cancel(world, cx);
    }
}

/// Is done when this many children are, whatever becomes of the rest.
#[derive(Clone)]
struct Quorum<C: Children>(Fork<C>, usize);

impl<W, C: Acts<W>> Act<W> for Quorum<C> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<W>) -> Step {
        self.0.run(world, cx, |_, result| {
            self.1 -= usize::from(result.is_ok());
            (self.1 == 0).then_some(Ok(()))
        })
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<W>) {
        self.0.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<W>) -> Progress {
        self.0.walk(walk).sum()
    }
}

#[test]
fn a_leaf_is_cancelled_only_if_it_has_started_and_not_ended() {
    assert_eq!(
        story(race((seq((Bell::default(), Bell::default(), Bell::default())), idle(9)))),
        "ring@0 ring@4 ring@8 ring@8 muffled@9"
    );
}

#[test]
fn a_leaf_reports_its_own_progress() {
    let (mut stage, id) = Stage::with(Quorum(Fork::new((Bell::default().weight(3), never())), 2));
    stage.tick(5);
    assert_eq!(stage.progress(id), 0.5);
}

#[test]
fn a_leaf_can_end_on_an_alarm_as_a_tween_does() {
    let mut end = None;
    let glow = move |world: &mut World, cx: &mut Cx<World>| {
        world.note("glow", cx);
        match end {
            None => {
                end = Some(cx.now() + ms(25));
                cx.continue_for(ms(25))
            }
            Some(end) if cx.now() < end => Step::Continue,
            Some(_) => Step::Done,
        }
    };
    assert_eq!(Stage::with(glow).0.finish(ms(10)), "glow@0 glow@10 glow@20 glow@25");
}

#[test]
fn a_suspension_that_is_made_and_not_returned_has_no_effect() {
    let (level, resolver) = ResourceHandle::pending("level");
    let (mut stage, _) = Stage::with(move |world: &mut World, cx: &mut Cx<World>| {
        world.note("call", cx);
        let _unused = (cx.sleep(ms(1)), cx.suspend_on(&level), cx.suspend_on_event_if(|_: &u32| true));
        cx.sleep(ms(50))
    });
    stage.tick(10);
    resolver.resolve(());
    stage.scheduler.post(1_u32);
    assert_eq!(stage.tick(40), "call@50");
}

#[test]
fn a_combinator_of_slots_needs_no_code_for_requests() {
    let log = story_of(|stage| {
        let victim = stage.spawn(never().watched("victim"));
        let kills_and_fails = move |world: &mut World, cx: &mut Cx<World>| {
            world.note("kill", cx);
            cx.cancel(victim);
            cx.fail("no")
        };
        let children = [seq((idle(2), fail("no"))).boxed(), kills_and_fails.boxed(), Bell::default().boxed()];
        stage.spawn(race((fallback(children), idle(7))));
    });
    assert_eq!(log, "kill@2 victim:Cancelled@2 ring@2 ring@6 muffled@7");
}

#[test]
fn a_combinator_of_a_fork_cancels_the_rest_when_it_decides() {
    let votes = (
        never().watched("a"),
        fail("no"),
        after(3, "c"),
        seq((spawn(note("child")), after(5, "d"))),
        never().watched("e"),
    );
    assert_eq!(story(Quorum(Fork::new(votes), 2)), "child@0 c@3 d@5 e:Cancelled@5 a:Cancelled@5");
}

#[test]
fn a_holder_inside_users_combinators_can_be_taken_over() {
    let holder = fallback([Quorum(Fork::new([Bell::default().exclusive("bell")]), 1)]);
    let log = story(para((holder, seq((idle(1), note("mine").take_over("bell"))))));
    assert_eq!(log, "ring@0 muffled@1 mine@1");
}

/// Does one thing before its child starts, and logs that child's end.
#[derive(Clone)]
struct Usher<A>(Option<fn(&mut World, &mut Cx<World>)>, Slot<A>);

impl<A: Act<World>> Act<World> for Usher<A> {
    fn run(&mut self, world: &mut World, cx: &mut Cx<World>) -> Step {
        if let Some(prepare) = self.0.take() {
            prepare(world, cx);
        }
        let step = self.1.run(world, cx);
        if matches!(step, Step::Done | Step::Failed(_)) {
            world.note("ended", cx);
        }
        step
    }
}

#[test]
fn a_parents_request_is_served_before_its_slot_starts() {
    let (mut stage, _) = Stage::with(never().watched("rival"));
    stage.spawn(Usher(Some(|world, cx| cx.cancel(world.ids[0])), Slot::new(note("child"))));
    assert_eq!(stage.tick(1), "rival:Cancelled@0 child@0 ended@0");
}

#[test]
fn a_childs_request_is_served_before_its_parent_hears_of_its_end() {
    for fails in [false, true] {
        let (mut stage, rival) = Stage::with(never().watched("rival"));
        let child = move |_: &mut World, cx: &mut Cx<World>| {
            cx.cancel(rival);
            if fails { cx.fail("no") } else { Step::Done }
        };
        stage.spawn(Usher(None, Slot::new(child)));
        assert_eq!(stage.try_tick(ms(1)).is_err(), fails);
        assert_eq!(stage.log(), "rival:Cancelled@0 ended@0");
    }
}
