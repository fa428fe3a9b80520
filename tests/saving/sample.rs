//! Saves of format 1, which every release must open. Never write them again: add others for a new format.

use cuetree::prelude::*;
use cuetree::save::{self, Catalog, Recipe, Save};

use crate::{Log, loaded, pause, say, secs};

pub const SAMPLE: &str = include_str!("samples/format-1.json");
const BINARY_SAMPLE: &[u8] = include_bytes!("samples/format-1.postcard");

const CREW: Group = Group::of("crew", 7);

fn door() -> impl Act<Log> {
    let mut chart = Chart::<Log, &str, u64>::new();
    chart.state("shut");
    chart.state("locked").inside("shut");
    chart.state("ajar").inside("shut").on_entry(|log, _| log.push("ajar".into()));
    chart.state("open").run_with(|&seconds| pause(seconds));
    chart.from("locked").after(secs(1)).to("ajar");
    chart.from("shut").after(secs(2)).to("open");
    chart.from("open").on::<char>().action(|_, me, _| *me.data += 1).stay();
    chart.from("open").on_done().to_history("shut");
    chart.build().unwrap().start(4).timeout(secs(7)).or_else(|error| say(error))
}

fn part(name: &str) -> BoxAct<Log> {
    let mut graph = Graph::new();
    graph.add("a", pause(1));
    graph.add("b", seq((pause(3), say("b")))).after(["a"]);
    graph.add("c", say("c")).after(["b"]);
    let count = save::stateful(0, |count: &mut u32, log: &mut Log, cx| {
        *count += 1;
        log.push(format!("count {count}"));
        if *count < 3 { cx.suspend_on_event::<char>() } else { Step::Done }
    });
    let hear = each_event(|log: &mut Log, letter: &char| log.push(format!("heard {letter}")));
    let tween = tween(|_: &mut Log| Box::leak(Box::new(0.0_f32)), 1.0, secs(5));
    let fallback = pause(9).timeout(secs(1)).or_else(|error| seq((pause(4), say(error))));
    match name {
        "door" => door().boxed(),
        "graph" => graph.build().unwrap().report_progress(|_, _| {}).boxed(),
        "ears" => para((hear, count)).boxed(),
        "loops" => repeat(4, seq((checkpoint("round"), retry(2, secs(1), pause(2)), say("round")))).boxed(),
        "motion" => seq((para((tween, during(secs(4), |_: &mut Log, _| {}), wait_ticks(3))), say("moved"))).boxed(),
        "slow" => seq((pause(2), say("slow"))).at_speed(Speed::ratio(1, 2)).exclusive("stage").boxed(),
        "queued" => say("my turn").exclusive("stage").stops_skip().boxed(),
        "work" => para([1, 2, 3, 4].map(say)).in_bucket(&Bucket::count("work", 1)).boxed(),
        "built" => with(|_: &mut Log| 4, |&time| if_else(|_: &Log| true, pause(time), nothing()))
            .finally(|log, _| log.push("tidy".into()))
            .boxed(),
        "fallback" => fallback.named("risk").on_skip(nothing()).guard(|_| true).boxed(),
        _ => wait_event_if(|letter: &char| *letter == 'z').then(|&letter| say(letter)).boxed(),
    }
}

fn recipes() -> (Recipe<Log, String>, Recipe<Log, TaskId>) {
    (
        Recipe::new("part", |name: &String| part(name)),
        Recipe::new("join", |&task| join(task).then(|how| say(format!("{how:?}")))),
    )
}

pub fn catalog() -> Catalog<Log> {
    let mut catalog = Catalog::new();
    catalog.task(&recipes().0).task(&recipes().1);
    catalog
}

/// The scheduler that the samples were saved from.
fn original() -> Scheduler<Log> {
    let (mut scheduler, mut log, (part, joiner)) = (Scheduler::new(), Log::new(), recipes());
    let names = ["door", "graph", "loops", "motion", "slow", "queued", "work", "built", "fallback", "key", "key"];
    let ids = names.map(|name| scheduler.spawn(part.start(name.into())));
    scheduler.spawn_in(CREW, part.start("ears".into()));
    scheduler.spawn_after([ids[1]], joiner.start(ids[2]));
    [ids[0], ids[10]].into_iter().for_each(|task| _ = scheduler.spawn(joiner.start(task)));
    scheduler.tick(&mut log, secs(2)).unwrap();
    scheduler.pause_for(CREW, secs(3));
    scheduler.set_speed(ids[2], Speed::times(2));
    scheduler.post('a');
    scheduler.tick(&mut log, secs(1)).unwrap();
    scheduler.skip(ids[9], &mut log).unwrap();
    scheduler.cancel(ids[10], &mut log);
    scheduler.post_input('i');
    scheduler.post_to(ids[9], 'z');
    scheduler.remote().post('r');
    scheduler.remote().set_speed(ids[1], Speed::ratio(1, 2));
    scheduler
}

fn story(mut scheduler: Scheduler<Log>) -> String {
    let mut log = Log::new();
    (0..9).for_each(|_| scheduler.tick(&mut log, secs(1)).unwrap());
    log.join(", ")
}

#[test]
fn the_samples_of_format_1_play_on_as_their_scheduler_did() {
    let expected = story(original());
    assert_eq!(
        expected,
        "Some(Cancelled)@3, z@3, 3@3, round@6, slow@2, tidy, my turn@4, 4@4, heard a, count 2, heard r, b@4, c@4, \
         round@8, moved@5, timed out after 1s@5, None@5, ajar, timed out after 7s@7, Some(Done)@7"
    );
    let saves: [Save; 2] = [serde_json::from_str(SAMPLE).unwrap(), postcard::from_bytes(BINARY_SAMPLE).unwrap()];
    saves.iter().for_each(|save| assert_eq!(story(loaded(save, &catalog()).unwrap()), expected));
}
