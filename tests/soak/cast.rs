//! The short-lived tasks. Each is some way of waiting, with an ending inside it.

use cuetree::prelude::*;
use fastrand::Rng;

use crate::session::{Game, Planned, Word};

const LONG: Duration = Duration::from_secs(3 * 60 * 60);

pub struct Cast {
    guard: Machine<Game, BoxAct<Game>>,
    uploads: Bucket,
}

impl Cast {
    pub fn new() -> Self {
        let mut chart = Chart::<Game, &str, BoxAct<Game>>::new();
        chart.state("calm");
        chart.state("patrol").inside("calm").on_entry(|_, me| me.raise('!'));
        chart.state("rest").inside("calm");
        chart.state("alert");
        chart.state("leaving").final_state().run_with(BoxAct::clone);
        chart.from("patrol").after(Duration::from_millis(30)).to("rest");
        chart.from("calm").on::<Word>().when(|_, _, word| word.number.is_multiple_of(5)).to("alert");
        chart.from("alert").after(Duration::from_millis(20)).to_history("calm");
        chart.from("rest").after(Duration::from_millis(40)).to("leaving");
        Self { guard: chart.build().unwrap(), uploads: Bucket::count("uploads", 2) }
    }

    /// `other` is a task to join, and `asset` a resource that is to settle soon.
    pub fn draw(&self, random: &mut Rng, other: TaskId, asset: ResourceHandle<String>) -> BoxAct<Game> {
        let (time, end) = (Duration::from_micros(random.u64(..300_000)), ending(random));
        let (name, digit) = (format!("a name too long to be stored inline, {}", random.u64(..)), random.u64(..10));
        let word = wait_event_if(move |word: &Word| word.number % 10 == digit);
        match random.u8(..13) {
            0 => para((seq((wait(time), end)), wait_ticks(random.u32(..9)), during(time, |_, _| {}))).boxed(),
            1 => race((wait(LONG), word.then(move |_| end), each_event(|_, _: &Word| {}))).boxed(),
            2 => self.guard.start(end).boxed(),
            3 => script(async move |host: &Host<Game>| {
                let heard = futures_lite::future::zip(host.event::<Word>(), host.run(wait(time))).await;
                host.wait_for(&asset).await?;
                host.run(end.clone().named(heard.0.text)).await
            })
            .boxed(),
            4 => {
                let mut graph = Graph::new();
                graph.add("asset", wait_for(asset));
                graph.add("delay", wait(time));
                graph.add("end", end).after(["delay"]);
                graph.build().unwrap().report_progress(|_, _| {}).boxed()
            }
            5 => seq((join(other).timeout(time).or_else(|_| nothing()), end)).boxed(),
            6 => seq((wait(time / 8), end)).exclusive("camera").boxed(),
            7 => seq((wait(time), end)).take_over(if digit < 5 { "camera" } else { &name }).boxed(),
            8 => seq((repeat(4, call(|_| {})), end)).in_bucket(&self.uploads).boxed(),
            9 => seq((retry(3, time / 4, wait_for(asset).timeout(time / 8)), end)).boxed(),
            10 => seq((wait(time), end)).at_speed(Speed::ratio(3, 2)).interrupt(word, wait_ticks(1)).boxed(),
            11 => seq((future(async move { drop(asset.settled().await) }), end)).boxed(),
            _ => call_cx(move |_, cx| _ = cx.spawn(booked(seq((wait(time), end))))).boxed(),
        }
        .named(name)
        .boxed()
    }
}

fn ending(random: &mut Rng) -> BoxAct<Game> {
    match random.u8(..16) {
        0 => call(|game: &mut Game| {
            game.ledger.panicked += 1;
            // Unlike `panic!`, this prints nothing, so the test's captured output does not grow.
            std::panic::resume_unwind(Box::new(Planned))
        })
        .boxed(),
        1..4 => try_call(|_| Err(String::from("a planned failure"))).boxed(),
        4 => call_cx(|_, cx| cx.cancel(cx.id())).boxed(),
        _ => emit('.').boxed(),
    }
}

/// Enters the start and the end of `act` in the ledger.
pub fn booked(act: impl Act<Game>) -> impl Act<Game> {
    seq((call(|game: &mut Game| game.ledger.started += 1), act)).finally(|game, outcome| match outcome {
        Outcome::Done => game.ledger.done += 1,
        Outcome::Failed => game.ledger.failed += 1,
        Outcome::Cancelled => game.ledger.cancelled += 1,
    })
}
