//! What a guard does until the cutscene calls them away.

use cuetree::prelude::*;

use crate::assets::{Point, Route};
use crate::game::{Game, note};

/// Every patrol is in this group, so that one call ends them all.
pub const PATROLS: Group = Group::named("patrols");

const MILLISECONDS_A_COLUMN: f32 = 200.0;
const REST: Duration = Duration::from_millis(900);

/// Walks guard number `guard` round their route, with a rest at each stop.
pub fn patrol(guard: usize, route: &Route) -> impl Act<Game> + use<> {
    let next_stops = route.stops.iter().cycle().skip(1);
    let legs = route.stops.iter().zip(next_stops).map(|(&from, &to)| {
        seq((
            tween(move |game: &mut Game| &mut game.guards[guard].position, to, walking_time(from, to)),
            note(&format!("{} looks round at {to:?}", route.guard)),
            wait(REST),
        ))
    });
    forever(seq(legs.collect::<Vec<_>>())).named(&route.guard)
}

fn walking_time(from: Point, to: Point) -> Duration {
    // A terminal's cell is about twice as high as it is wide.
    let (across, down) = (to[0] - from[0], 2.0 * (to[1] - from[1]));
    Duration::from_millis(((across * across + down * down).sqrt() * MILLISECONDS_A_COLUMN) as u64)
}
