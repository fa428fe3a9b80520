//! The cutscene: a courier comes to a castle at night.
//!
//! Only the sounds say anything about skipping. All the rest can be skipped as it stands.

use cuetree::prelude::*;

use crate::assets::{Assets, Line, Point, Route};
use crate::game::{Game, note};
use crate::patrol::PATROLS;

pub fn cutscene(assets: &Assets) -> impl Act<Game> + use<> {
    let [start, halt, gate, keep] = ['S', 'H', 'G', 'K'].map(|mark| assets.map.marks[&mark]);
    let say = |cue: &str| speak(&assets.dialogue[cue]).named(cue);

    let arrival = timeline()
        .at(seconds(0.0), fade_in().named("fade in"))
        .at(seconds(0.5), say("night"))
        .at(seconds(1.5), seq((note("the camera pans to the road"), pan(start, seconds(3.0)))).named("pan"))
        .at(seconds(4.5), seq((note("the hero walks to the gate"), walk(halt, seconds(6.0)))).named("to the gate"))
        .at(seconds(5.5), say("road"));

    let parley = seq((
        // A sound that is left out takes no time, so the pause stands beside it.
        para((sound("knock, knock"), wait(seconds(1.0)))),
        say("challenge"),
        say("answer"),
        say("doubt"),
        call(|game: &mut Game| game.has_letter = false),
        note("the letter changes hands"),
    ));

    let entry = timeline()
        .at(seconds(0.0), say("order"))
        .at(seconds(1.5), muster(&assets.routes, gate).named("muster"))
        .at(seconds(2.5), para((raise_gate(), sound("chains rattle"))).named("raise the gate"))
        .at(seconds(4.5), seq((note("the hero walks to the keep"), walk(keep, seconds(4.5)))).named("to the keep"))
        .at(seconds(5.5), say("farewell"));

    seq((
        call(|game: &mut Game| game.input_locked = true),
        note("the cutscene starts"),
        // For the progress bar, each part weighs its length in seconds.
        arrival.named("arrival").weight(10.5),
        parley.named("parley").weight(11.5),
        entry.named("entry").weight(9),
        note("the cutscene ends"),
    ))
    .finally(|game, _| game.input_locked = false)
    .named("cutscene")
}

fn seconds(count: f64) -> Duration {
    Duration::from_secs_f64(count)
}

pub fn fade_in() -> impl Act<Game> {
    seq((note("the scene fades in"), tween(|game: &mut Game| &mut game.light, 1.0, seconds(2.0)).ease(ease::in_quad)))
}

pub fn pan(to: Point, time: Duration) -> impl Act<Game> {
    tween(|game: &mut Game| &mut game.camera, to, time).ease(ease::in_out_sine)
}

/// The camera follows.
pub fn walk(to: Point, time: Duration) -> impl Act<Game> {
    para((tween(|game: &mut Game| &mut game.hero, to, time), pan(to, time)))
}

pub fn raise_gate() -> impl Act<Game> {
    seq((note("the gate rises"), tween(|game: &mut Game| &mut game.gate, 1.0, seconds(2.0)).ease(ease::out_quad)))
}

/// Types a line out, and leaves it up to be read.
pub fn speak(line: &Line) -> impl Act<Game> + use<> {
    let line = line.clone();
    seq((
        note(&format!("{}: {}", line.speaker, line.words)),
        call(|game: &mut Game| game.line = Some(line)),
        tween(|game: &mut Game| &mut game.typed, 1.0, seconds(1.5)).from(0.0),
        wait(seconds(2.0)),
    ))
    .finally(|game, _| game.line = None)
}

/// A player who skips does not want every sound at once.
pub fn sound(name: &str) -> impl Act<Game> + use<> {
    let name = name.to_owned();
    seq((note(&format!("sound: {name}")), call(move |game: &mut Game| game.sound = Some(name)), wait(seconds(1.0))))
        .finally(|game, _| game.sound = None)
        .omit_on_skip()
}

/// Ends the patrols, and lines the road with the guards.
///
/// A skip does not move the patrols on, so the guards may be anywhere. Each tween starts from
/// wherever its guard stands, and so a skip and a full play end alike.
pub fn muster(routes: &[Route], gate: Point) -> impl Act<Game> + use<> {
    let runs = routes.iter().enumerate().map(|(guard, route)| {
        let side_of_wall = (route.stops[0][0] - gate[0]).signum();
        let post = [gate[0] + side_of_wall * (4 + guard / 2 * 3) as f32, gate[1] + [-2.0, 2.0][guard % 2]];
        tween(move |game: &mut Game| &mut game.guards[guard].position, post, seconds(2.0)).ease(ease::in_out_quad)
    });
    seq((
        call_cx(|_: &mut Game, cx| cx.cancel(PATROLS)),
        note("the guards run to the gate"),
        stagger(seconds(0.9 / routes.len() as f64), runs),
    ))
}
