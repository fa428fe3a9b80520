//! A game with every kind of step that can be saved, and saves of it.

use cuetree::Reader;
use cuetree::prelude::*;
use cuetree::save::{self, Catalog, Recipe, Save};
use fastrand::Rng;

pub type Game = [f32; 1];

pub const CREW: Group = Group::of("crew", 7);
const SECOND: Duration = Duration::from_secs(1);
const SCENES: u8 = 14;

thread_local! {
    static SCENE: Recipe<Game, u8> = Recipe::new("scene", |&number| scene(number));
    static JOIN: Recipe<Game, TaskId> = Recipe::new("join", |&task| join(task).then(|_| pause(1)));
    pub static CATALOG: Catalog<Game> = {
        let mut catalog = Catalog::new();
        SCENE.with(|scene| JOIN.with(|join| _ = catalog.task(scene).task(join)));
        catalog
    };
}

pub fn scheduler() -> (Scheduler<Game>, Reader<char>) {
    let mut scheduler = Scheduler::new();
    scheduler.set_skip_step(60 * SECOND);
    let reader = scheduler.reader();
    (scheduler, reader)
}

fn pause(seconds: u32) -> BoxAct<Game> {
    wait(seconds * SECOND).boxed()
}

fn door() -> impl Act<Game> {
    let mut chart = Chart::<Game, &str, u8>::new();
    chart.state("shut");
    chart.state("locked").inside("shut");
    chart.state("ajar").inside("shut").on_entry(|_, me| me.raise('r'));
    chart.state("open").run_with(|&seconds| pause(1 + u32::from(seconds)));
    chart.from("locked").after(SECOND).to("ajar");
    chart.from("shut").after(2 * SECOND).to("open");
    chart.from("open").on::<char>().action(|_, me, _| *me.data ^= 1).stay();
    chart.from("open").on_done().to_history("shut");
    chart.build().unwrap().start(2)
}

fn graph() -> impl Act<Game> {
    let mut graph = Graph::new();
    graph.add("a", pause(1));
    graph.add("b", pause(3)).after(["a"]);
    graph.add("c", pause(2));
    graph.add("d", pause(1)).after(["b", "c"]);
    graph.build().unwrap()
}

fn scene(number: u8) -> BoxAct<Game> {
    let key = wait_event_if(|key: &char| *key == 'z');
    let count = save::stateful(0, |count: &mut u8, _: &mut Game, cx| {
        *count = count.saturating_add(1);
        if *count < 3 { cx.suspend_on_event::<char>() } else { Step::Done }
    });
    let slide = tween(|game: &mut Game| &mut game[0], 1.0, 5 * SECOND).boxed();
    match number % SCENES {
        0 => door().timeout(7 * SECOND).boxed(),
        1 => graph().report_progress(|_, _| {}).boxed(),
        2 => para((each_event(|_: &mut Game, _: &char| {}), count)).boxed(),
        3 => repeat(4, seq((checkpoint("round"), retry(2, SECOND, pause(2).timeout(SECOND))))).boxed(),
        4 => para(vec![slide, during(4 * SECOND, |_, _| {}).boxed(), wait_ticks(3).boxed()]).boxed(),
        5 => seq((pause(2).named("slow"), emit('e'))).at_speed(Speed::ratio(1, 2)).exclusive("stage").boxed(),
        6 => seq((pause(1), pause(2).take_over("stage").stops_skip())).boxed(),
        7 => para([(); 5].map(|()| call(|_| {}))).in_bucket(&Bucket::count("work", 1)).boxed(),
        8 => with(|_| 4_u8, |&time| if_else(|_| true, pause(time.into()), nothing())).finally(|_, _| {}).boxed(),
        9 => pause(9).timeout(SECOND).or_else(|_| pause(4)).on_skip(pause(1)).guard(|_| true).boxed(),
        10 => key.then(|_| pause(2)).boxed(),
        11 => select(((key, pause(2)), (pause(2), stagger(SECOND, [pause(2), pause(1)])))).boxed(),
        12 => pause(5).with_background(forever(pause(1))).interrupt(key, pause(1)).boxed(),
        _ => race((timeline().at(SECOND, pause(3)), until(|game: &Game| game[0] > 0.5))).weight(3).boxed(),
    }
}

pub fn random_save(random: &mut Rng) -> Save {
    let ((mut scheduler, _reader), mut game) = (scheduler(), Game::default());
    let start = |random: &mut Rng| SCENE.with(|scene| scene.start(random.u8(..SCENES)));
    let mut tasks = vec![scheduler.spawn(start(random)), scheduler.spawn_in(CREW, start(random))];
    for _ in 0..random.u8(..12) {
        let task = *random.choice(&tasks).unwrap();
        match random.u8(..18) {
            0 => tasks.push(scheduler.spawn(start(random))),
            1 => tasks.push(scheduler.spawn_after([task], start(random))),
            2 => tasks.push(scheduler.spawn(JOIN.with(|join| join.start(task)))),
            3 => scheduler.pause(task),
            4 => scheduler.pause_for(CREW, 3 * SECOND),
            5 => scheduler.set_speed(task, Speed::ratio(3, 2)),
            6 => scheduler.post('a'),
            7 => scheduler.post_input('z'),
            8 => scheduler.post_to(task, 'z'),
            9 => scheduler.remote().post('r'),
            10 => scheduler.remote().pause_for(task, SECOND),
            11 => scheduler.cancel(task, &mut game),
            12 => drop(scheduler.skip(task, &mut game)),
            _ => drop(scheduler.tick(&mut game, Duration::from_millis(random.u64(..1_500)))),
        }
    }
    CATALOG.with(|catalog| scheduler.save(catalog)).unwrap()
}
