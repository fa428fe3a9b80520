//! What cannot be saved says where it is and what to do.

use cuetree::prelude::*;
use cuetree::save::{self, Catalog, Recipe};

use crate::{Log, catalog_of, pause, playing, recipe, say, secs};

#[derive(Clone)]
struct Secret;

#[derive(Clone)]
struct Counter(u32);

impl Act<Log> for Counter {
    fn run(&mut self, _: &mut Log, _: &mut Cx<Log>) -> Step {
        self.0 += 1;
        Step::Continue
    }
}

fn refusal(act: impl Act<Log>) -> String {
    playing(act.clone(), 3).save(&catalog_of(act)).unwrap_err().to_string()
}

/// Each with a part of its fix.
fn unsavable() -> Vec<(BoxAct<Log>, &'static str)> {
    let limit = std::hint::black_box(9);
    let mut chart = Chart::<Log, &str, Secret>::new();
    chart.state("idle");
    vec![
        (
            BoxAct::new(
                move |log: &mut Log, _: &mut Cx<Log>| if log.len() > limit { Step::Done } else { Step::Continue },
            ),
            "`save::stateful`",
        ),
        (until(move |log: &Log| log.len() > limit).boxed(), "`save::until`"),
        (each_event(move |log: &mut Log, _: &u8| log.truncate(limit)).boxed(), "`save::each_event`"),
        (each_event_cx(move |log: &mut Log, _: &u8, _| log.truncate(limit)).boxed(), "`save::each_event_cx`"),
        (during(secs(9), move |log: &mut Log, _| log.truncate(limit)).boxed(), "`save::during`"),
        (Counter(0).boxed(), "Counter` does not say what its state is; implement `Act::persist`"),
        (with(|_: &mut Log| Secret, |_| pause(9)).boxed(), "Secret`; register that type with `Catalog::value`"),
        (chart.build().unwrap().start(Secret).boxed(), "Secret`; register that type with `Catalog::value`"),
        (script(async |host: &Host<Log>| host.run(pause(9)).await).boxed(), "`.transient()`"),
    ]
}

#[test]
fn a_step_that_may_hide_state_refuses_only_while_it_runs_and_a_check_finds_it_before() {
    for (act, fix) in unsavable() {
        let scene = seq((pause(2), para((pause(1), act.clone())).named("inner"))).named("outer");
        let found = Catalog::new().check(scene.clone());
        assert!(found.len() == 1 && found[0].path() == ["outer", "inner"], "{found:?}");
        let refusal = refusal(scene.clone());
        assert!(refusal == format!("task 0 at {}", found[0]) && refusal.contains(fix), "{refusal}");
        assert!(refusal.starts_with("task 0 at outer > inner > step 2: "), "{refusal}");

        playing(scene.clone(), 1).save(&catalog_of(scene)).unwrap();
        let past = seq((race((act, pause(1))), pause(9)));
        playing(past.clone(), 3).save(&catalog_of(past)).unwrap();
    }
}

#[test]
fn a_check_lists_every_step_in_every_branch() {
    let all = || seq(unsavable().into_iter().map(|(act, _)| act).collect::<Vec<_>>());
    let scene = forever(if_else(|_: &Log| true, all(), select([(all(), all())])));
    assert_eq!(Catalog::new().check(scene).len(), 3 * unsavable().len());
}

#[test]
fn the_forms_that_take_fn_and_closures_that_capture_nothing_are_saved() {
    let limit = std::hint::black_box(9);
    let scene = para((
        save::closure(move |log: &mut Log, _| if log.len() > limit { Step::Done } else { Step::Continue }),
        save::until(move |log: &Log| log.len() > limit),
        save::each_event(move |log: &mut Log, _: &u8| log.truncate(limit)),
        save::each_event_cx(move |log: &mut Log, _: &u8, _| log.truncate(limit)),
        save::during(secs(9), move |log: &mut Log, _| log.truncate(limit)),
        repeat_while(move |log: &Log| log.len() < limit, pause(1)).guard(move |log| log.len() < limit),
        |_: &mut Log, cx: &mut Cx<Log>| cx.sleep(secs(2)),
    ));
    assert!(Catalog::new().check(scene.clone()).is_empty());
    playing(scene.clone(), 3).save(&catalog_of(scene)).unwrap();
}

#[test]
fn no_task_is_left_out_unless_it_is_marked() {
    let refusal_of = |spawn: &dyn Fn(&mut Scheduler<Log>) -> TaskId| {
        let mut scheduler = Scheduler::new();
        spawn(&mut scheduler);
        scheduler.save(&catalog_of(pause(1))).unwrap_err().to_string()
    };
    let keyed = || recipe(pause(1)).start(());
    assert!(refusal_of(&|s| s.spawn(pause(1).named("bell"))).starts_with("task 0: `bell` has no key"));
    assert!(refusal_of(&|s| s.spawn(keyed().finally(|_, _| {}))).contains("with nothing around that"));
    assert!(refusal_of(&|s| s.spawn(seq((pause(1).transient(), say("lost"))))).contains("has no key"));
    assert!(
        refusal_of(&|s| s.remote().spawn(Recipe::new("other", |()| pause(1)).start(()))).contains("`other` is not in")
    );
    assert!(
        refusal_of(&|s| s.spawn(Recipe::new("scene", |_: &u8| pause(1)).start(1))).contains("not the registered `()`")
    );
    let follower = |s: &mut Scheduler<Log>| {
        let music = s.spawn(pause(1).transient());
        s.spawn_after([music], keyed())
    };
    assert!(refusal_of(&follower).contains("after task 0, which is transient"));
}

#[test]
fn no_message_is_left_out() {
    let scene = wait_event::<Secret>().named("listen");
    assert!(Catalog::new().check(scene.clone())[0].to_string().contains("`Catalog::message`"));
    let (catalog, mut scheduler) = (catalog_of(scene.clone()), playing(scene, 1));
    let id = scheduler.save(&catalog).unwrap().tasks().next().unwrap().0;
    scheduler.pause(id);
    scheduler.post(Secret);
    assert!(
        scheduler.save(&catalog).unwrap_err().to_string().starts_with("the message type `saving::refusals::Secret`")
    );
    scheduler.tick(&mut Log::new(), secs(1)).unwrap();
    assert_eq!(scheduler.save(&catalog).unwrap_err().path(), ["listen"]);
}

#[test]
fn a_wait_that_cannot_be_rebuilt_is_refused() {
    let filtered = |_: &mut Log, cx: &mut Cx<Log>| cx.suspend_on_event_if(|n: &u8| *n > 1);
    assert!(refusal(filtered).contains("use `wait_event_if`"));
    let (map, _resolver) = ResourceHandle::<u8>::pending("map");
    assert!(refusal(save::closure(move |_: &mut Log, cx| cx.suspend_on(&map))).contains("`map`; register its type"));
}

#[test]
fn a_fallback_that_was_chosen_by_a_type_of_error_is_refused() {
    let parse = try_call(|_: &mut Log| "x".parse::<u8>().map(drop));
    let by_type =
        parse.clone().or_else(|error| pause(error.downcast_ref::<std::num::ParseIntError>().map_or(5, |_| 9)));
    assert!(refusal(by_type).contains("ParseIntError"));
    let by_text = parse.or_else(|error| pause(error.to_string().len() as u64));
    playing(by_text.clone(), 3).save(&catalog_of(by_text)).unwrap();
}
