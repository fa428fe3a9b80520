//! Tasks that live through the whole session, and keep time in every way that the library can.

use cuetree::prelude::*;

use crate::session::Game;

/// Runs at 2/3 speed and is paused for a quarter of each second, so its clock runs at exactly half speed.
pub const HALF_SPEED: Group = Group::named("half speed");

/// No multiple of a frame, nor of any slot of the timer wheel.
const BEAT: Duration = Duration::from_nanos(70_000_001);

struct Metronome {
    name: &'static str,
    period: Duration,
    /// Its clock against the scheduler's.
    rate: (u32, u32),
}

const METRONOMES: [Metronome; 9] = [
    Metronome { name: "wait", period: BEAT, rate: (1, 1) },
    Metronome { name: "far wait", period: Duration::from_nanos(97_000_000_003), rate: (1, 1) },
    Metronome { name: "tween", period: BEAT, rate: (1, 1) },
    Metronome { name: "during", period: BEAT, rate: (1, 1) },
    Metronome { name: "machine", period: BEAT, rate: (1, 1) },
    Metronome { name: "script", period: BEAT, rate: (1, 1) },
    Metronome { name: "graph", period: BEAT, rate: (1, 1) },
    Metronome { name: "speed", period: BEAT, rate: (5, 7) },
    Metronome { name: "pauses", period: BEAT, rate: (1, 2) },
];

#[derive(Default)]
pub struct Clocks {
    beats: [u32; METRONOMES.len()],
    sevens_of_ticks: u64,
    summed: Duration,
    tweened: f64,
}

impl Clocks {
    /// Each beat has checked its own instant. This checks that none is missing, at a whole second.
    pub fn assert_true(&self, now: Duration, ticks: u64) {
        for (Metronome { name, period, rate }, beats) in METRONOMES.iter().zip(self.beats) {
            assert_eq!(u128::from(beats), (now * rate.0 / rate.1).as_nanos() / period.as_nanos(), "{name} at {now:?}");
        }
        assert_eq!((self.sevens_of_ticks, self.summed), ((ticks - 1) / 7, now));
    }
}

fn count_beat(name: &str, game: &mut Game, now: Duration) {
    let index = METRONOMES.iter().position(|metronome| metronome.name == name).unwrap();
    game.clocks.beats[index] += 1;
    assert_eq!(now, METRONOMES[index].period * game.clocks.beats[index], "{name} has drifted");
}

fn beat(name: &'static str) -> impl Act<Game> {
    call_cx(move |game: &mut Game, cx| count_beat(name, game, cx.now()))
}

pub fn start(scheduler: &mut Scheduler<Game>) {
    let waiting = |name, period| forever(seq((wait(period), beat(name))));
    scheduler.spawn(waiting("wait", BEAT));
    scheduler.spawn(waiting("far wait", METRONOMES[1].period));
    scheduler.spawn(waiting("speed", BEAT).at_speed(Speed::ratio(5, 7)));
    scheduler.set_speed(HALF_SPEED, Speed::ratio(2, 3));
    scheduler.spawn_in(HALF_SPEED, waiting("pauses", BEAT));

    scheduler.spawn(forever(seq((wait_ticks(7), call(|game: &mut Game| game.clocks.sevens_of_ticks += 1)))));
    scheduler.spawn(forever(seq((during(BEAT, |game: &mut Game, dt| game.clocks.summed += dt), beat("during")))));
    let landed = call(|game: &mut Game| assert_eq!(game.clocks.tweened, 0.3));
    let slide = tween(|game: &mut Game| &mut game.clocks.tweened, 0.3, BEAT).from(0.1);
    scheduler.spawn(forever(seq((slide, landed, beat("tween")))));

    let mut chart = Chart::<Game, (), ()>::new();
    chart.state(());
    chart.from(()).after(BEAT).action(|game, me| count_beat("machine", game, me.cx.now())).to(());
    scheduler.spawn(chart.build().unwrap().start(()));

    scheduler.spawn(script(async |host: &Host<Game>| {
        loop {
            host.run(seq((wait(BEAT), beat("script")))).await?;
        }
    }));

    let mut graph = Graph::new();
    graph.add("first", wait(BEAT / 3));
    graph.add("beside", wait(BEAT / 2));
    graph.add("rest", wait(BEAT - BEAT / 3)).after(["first"]);
    graph.add("beat", beat("graph")).after(["beside", "rest"]);
    scheduler.spawn(forever(graph.build().unwrap()));
}
