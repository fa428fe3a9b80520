//! What a guard does until the cutscene calls them away.

use cuetree::prelude::*;

use crate::assets::{Point, Route};
use crate::game::Game;

/// Every patrol is in this group, so that one call ends them all.
pub const PATROLS: Group = Group::named("patrols");

const MILLISECONDS_A_COLUMN: f32 = 200.0;
const REST: Duration = Duration::from_millis(900);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Duty {
    Walk,
    LookRound,
}

/// What each guard has for themself.
#[derive(Clone)]
pub struct Beat {
    pub guard: usize,
    /// The stop that they are at or have just left comes first.
    pub stops: Vec<Point>,
}

impl Beat {
    pub fn new(guard: usize, route: &Route) -> Self {
        Self { guard, stops: route.stops.clone() }
    }
}

/// The machine that all guards share: each walks round their route, with a rest at each stop.
pub fn patrol() -> Machine<Game, Beat> {
    let mut chart = Chart::<Game, Duty, Beat>::new();
    chart.state(Duty::Walk).run_with(|&Beat { guard, ref stops }| {
        let (from, to) = (stops[0], stops[1 % stops.len()]);
        tween(move |game: &mut Game| &mut game.guards[guard].position, to, walking_time(from, to))
    });
    chart.state(Duty::LookRound).on_entry(|game, me| {
        let effect = format!("{} looks round at {:?}", game.guards[me.data.guard].name, me.data.stops[0]);
        game.effects.push((me.cx.now(), effect));
    });
    chart.from(Duty::Walk).on_done().action(|_, me| me.data.stops.rotate_left(1)).to(Duty::LookRound);
    chart.from(Duty::LookRound).after(REST).to(Duty::Walk);
    chart.build().expect("the chart names only its own states")
}

fn walking_time(from: Point, to: Point) -> Duration {
    // A terminal's cell is about twice as high as it is wide.
    let (across, down) = (to[0] - from[0], 2.0 * (to[1] - from[1]));
    Duration::from_millis(((across * across + down * down).sqrt() * MILLISECONDS_A_COLUMN) as u64)
}
