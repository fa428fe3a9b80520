//! What a save holds beside the places of its tasks.

use cuetree::prelude::*;
use cuetree::save::{self, Catalog, LoadError, Recipe};
use serde::{Deserialize, Serialize};

use crate::{Log, catalog_of, loaded, pause, playing, recipe, rest, saved_at, say, secs, through_json};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Choice(String, f32);

#[test]
fn a_step_is_rebuilt_from_its_value_message_or_error_and_nothing_is_asked_again() {
    let later = |line: String| seq((pause(5), say(line)));
    let value = with(|log: &mut Log| (log.push("asked".into()), 7).1, move |n: &i32| later(n.to_string()));
    let message = wait_event::<Choice>().then(move |choice| later(format!("{choice:?}")));
    let error = pause(9)
        .timeout(secs(1))
        .named("wait")
        .or_else(move |error| later(format!("{error} {}", matches!(error.downcast_ref(), Some(Fault::TimedOut(_))))));
    let scene = para((value, message, error, emit(Choice("門 \"x\"".into(), f32::NAN))));
    let mut catalog = catalog_of(scene.clone());
    catalog.message::<Choice>("choice");
    let save = through_json(&playing(scene, 3).save(&catalog).unwrap());
    let expected = "7@5 Choice(\"門 \\\"x\\\"\", NaN)@5 wait: timed out after 1s true@6";
    assert_eq!(rest(&mut loaded(&save, &catalog).unwrap()), expected);
}

#[test]
fn a_closure_keeps_its_state_in_a_value() {
    let count = save::stateful(vec![1_u8], |seen: &mut Vec<u8>, log: &mut Log, cx| {
        seen.push(seen.len() as u8 + 1);
        log.push(format!("{seen:?}"));
        if seen.len() == 4 { Step::Done } else { cx.sleep(secs(2)) }
    });
    assert_eq!(rest(&mut loaded(&saved_at(count.clone(), 3), &catalog_of(count)).unwrap()), "[1, 2, 3, 4]");
}

#[test]
fn a_tween_goes_on_from_where_it_started_and_not_from_where_it_stands() {
    let slide = Recipe::new("slide", |&to: &f32| tween(|x: &mut f32| x, to, secs(4)).ease(ease::in_quad));
    let (mut catalog, mut scheduler, mut x) = (Catalog::new(), Scheduler::new(), 100.0);
    catalog.task(&slide);
    scheduler.spawn(slide.start(260.0));
    scheduler.tick(&mut x, secs(2)).unwrap();
    let save = scheduler.save(&catalog).unwrap();
    scheduler.load(&save, &catalog).unwrap();
    scheduler.tick(&mut x, secs(1)).unwrap();
    assert_eq!(x, 190.0);
}

#[test]
fn a_load_that_was_under_way_is_begun_again() {
    let scene = load("map", |_| Ok::<_, BoxError>(7_u8)).then(|&n| say(n));
    let mut scheduler = loaded(&saved_at(scene.clone(), 0), &catalog_of(scene)).unwrap();
    let mut log = Log::new();
    while !scheduler.is_empty() {
        scheduler.tick(&mut log, secs(0)).unwrap();
    }
    assert_eq!(log, ["7@0"]);
}

#[test]
fn resources_are_asked_for_again_by_name() {
    let catalog_with = |handle: &ResourceHandle<u64>| {
        let (held, found) = (handle.clone(), handle.clone());
        let scene = with(move |_: &mut Log| held, |handle| wait_for(handle.clone()).then(|&n| seq((pause(n), say(n)))));
        let mut catalog = catalog_of(scene.clone());
        catalog.resource("number", move |name| (name == found.name()).then(|| found.clone()));
        (scene, catalog)
    };
    let [(first, _unused), (second, resolver), (third, late), (other, _other)] =
        ["map", "map", "map", "other"].map(ResourceHandle::pending);
    let (scene, catalog) = catalog_with(&first);
    let waiting = playing(scene, 1).save(&catalog).unwrap();
    assert_eq!(waiting.resources().collect::<Vec<_>>(), ["map"]);
    assert!(loaded(&waiting, &catalog_with(&other).1).unwrap_err().to_string().contains("there is no `map`"));

    let mut scheduler = loaded(&waiting, &catalog_with(&second).1).unwrap();
    resolver.resolve(5);
    scheduler.tick(&mut Log::new(), secs(1)).unwrap();
    let built = scheduler.save(&catalog).unwrap();
    let catalog = catalog_with(&third).1;
    assert!(matches!(loaded(&built, &catalog), Err(LoadError::NotReady(name)) if name == "map"));
    late.resolve(5);
    assert_eq!(rest(&mut loaded(&built, &catalog).unwrap()), "5@6");
}

#[test]
fn a_transient_task_is_left_out_and_counts_as_cancelled() {
    let follow = Recipe::new("follow", |&music: &TaskId| {
        para((join(music).then(|outcome| say(format!("{outcome:?}"))), say("mine").exclusive("voice")))
    });
    let (mut catalog, mut scheduler) = (Catalog::new(), Scheduler::new());
    catalog.task(&follow);
    let music = scheduler.spawn(future(std::future::pending::<()>()).exclusive("voice").transient().named("music"));
    let follower = scheduler.spawn(follow.start(music));
    scheduler.tick(&mut Log::new(), secs(1)).unwrap();
    let save = scheduler.save(&catalog).unwrap();
    assert_eq!(save.tasks().collect::<Vec<_>>(), [(follower, "follow")]);
    let mut scheduler = loaded(&save, &catalog).unwrap();
    assert_eq!(rest(&mut scheduler), "Some(Cancelled)@1 mine@1");
    assert!(scheduler.spawn(nothing()) > follower);
}

#[test]
fn readers_take_up_where_they_stood_and_must_all_be_there() {
    let (catalog, mut scheduler) = (Catalog::new(), Scheduler::<Log>::new());
    let (_behind, ahead) = (scheduler.reader::<u8>(), scheduler.reader::<u8>());
    scheduler.post(1_u8);
    rest(&mut scheduler);
    scheduler.post(2_u8);
    scheduler.read(&ahead);
    scheduler.post(3_u8);
    let save = through_json(&scheduler.save(&catalog).unwrap());

    let mut scheduler = Scheduler::new();
    let behind = scheduler.reader::<u8>();
    assert!(
        scheduler.load(&save, &catalog).unwrap_err().to_string().contains("2 readers of `u8`, and the scheduler 1")
    );
    let ahead = scheduler.reader::<u8>();
    scheduler.load(&save, &catalog).unwrap();
    rest(&mut scheduler);
    assert_eq!([behind, ahead].map(|reader| scheduler.read(&reader).to_vec()), [&[1, 2, 3][..], &[3]]);
}

#[test]
fn a_load_drops_the_old_tasks_quietly_and_keeps_remotes_senders_and_snapshots() {
    let scene = each_event(|log: &mut Log, n: &u8| log.push(n.to_string()));
    let mut scheduler = playing(pause(9).finally(|log, _| log.push("old".into())), 1);
    let (remote, sender, before) = (scheduler.remote(), scheduler.sender::<u8>(), scheduler.snapshot().unwrap());
    scheduler.load(&saved_at(scene.clone(), 3), &catalog_of(scene)).unwrap();
    remote.post(1_u8);
    sender.send(2).unwrap();
    assert_eq!((scheduler.now(), rest(&mut scheduler).as_str()), (secs(3), "1 2"));
    scheduler.restore(&before);
    assert_eq!(rest(&mut scheduler), "old");
}

#[test]
fn boxes_nested_to_the_limit_are_saved_on_a_small_stack() {
    let run = || {
        let deep = (0..250).fold(seq((pause(5), say("core"))).boxed(), |inner, _| para([seq([inner])]).boxed());
        let mut scheduler = Scheduler::new();
        scheduler.spawn(recipe(deep.clone()).start(()));
        scheduler.tick(&mut Log::new(), secs(3)).unwrap();
        let catalog = catalog_of(deep);
        rest(&mut loaded(&through_json(&scheduler.save(&catalog).unwrap()), &catalog).unwrap())
    };
    assert_eq!(std::thread::Builder::new().stack_size(256 * 1024).spawn(run).unwrap().join().unwrap(), "core@5");
}
