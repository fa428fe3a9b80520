//! cuetree alone in an `App`, at three sizes, with the median frame and the worst. Every task has an owner.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use cuetree_bevy::prelude::*;

const FRAME: Duration = Duration::from_millis(16);
pub const SIZES: [u32; 3] = [100, 10_000, 1_000_000];

/// Gives the time of each frame that counts.
type Load = fn(u32) -> Vec<Duration>;

const LOADS: [(&str, Load); 5] = [
    ("50 types of act, mixed", mixed),
    ("Despawning every owner", despawn::<true>),
    ("The same for entities with no tasks", despawn::<false>),
    ("An event for each owner", burst),
    ("Timers that all fire at one instant", timers),
];

pub fn print(sizes: &[u32]) {
    let heads: String = sizes.iter().map(|size| format!(" {size} |")).collect();
    println!("| One frame of |{heads}\n|---|{}", "--:|".repeat(sizes.len()));
    for (name, load) in LOADS {
        let cell = |&size: &u32| {
            let mut times = load(size);
            times.sort();
            format!(" {:.1?} ({:.1?}) |", times[times.len() / 2], times[times.len() - 1])
        };
        println!("| {name} |{}", sizes.iter().map(cell).collect::<String>());
    }
}

#[derive(Component)]
struct Height(f32);

#[derive(EntityEvent, Clone)]
struct Hit {
    entity: Entity,
}

#[derive(Message, Clone)]
struct Alarm;

#[derive(Resource)]
struct Cleanups(u32);

struct Game {
    app: App,
    owners: Vec<Entity>,
}

impl Game {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, CuetreePlugin::default()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
            .insert_resource(Cleanups(0))
            .forward_event::<Hit>()
            .forward_message::<Alarm>()
            .finish();
        app.update();
        Self { app, owners: Vec::new() }
    }

    /// Makes new owners, and plays their first frame.
    fn populate(&mut self, size: u32, mut start: impl FnMut(EntityCommands)) {
        self.owners = self.app.world_mut().spawn_batch((0..size).map(|_| Height(0.0))).collect();
        self.frame(|commands, owner| start(commands.entity(owner)));
    }

    /// Times a frame, together with the commands that `order` queues before it.
    fn frame(&mut self, mut order: impl FnMut(&mut Commands, Entity)) -> Duration {
        let start = Instant::now();
        let mut commands = self.app.world_mut().commands();
        self.owners.iter().for_each(|&owner| order(&mut commands, owner));
        self.app.world_mut().flush();
        self.app.update();
        start.elapsed()
    }

    fn frames(&mut self, count: u32, order: impl Fn(&mut Commands, Entity)) -> Vec<Duration> {
        (0..count).map(|_| self.frame(&order)).collect()
    }

    fn assert_heights(&self, height: f32) {
        assert!(
            self.owners.iter().all(|&owner| self.app.world().get::<Height>(owner).is_some_and(|it| it.0 == height))
        );
    }
}

fn grow<const BY: u64>(owner: Entity) -> impl Act<World> {
    call(move |world: &mut World| world.get_mut::<Height>(owner).expect("an owner outlives its tasks").0 += BY as f32)
}

fn rise(owner: Entity, time: Duration) -> impl Act<World> {
    tween_component(owner, |height: &mut Height| &mut height.0, 1.0, time)
}

/// Each `KIND` is a type of its own.
fn start_kind<const KIND: u64>(mut owner: EntityCommands) {
    let id = owner.id();
    let (rest, work) = (wait(Duration::from_millis(40 + 13 * KIND + id.to_bits() % 97)), grow::<KIND>(id));
    let cut_short = move || rise(id, 60 * FRAME).timeout(9 * FRAME).or_else(|_| nothing());
    match const { KIND % 5 } {
        0 => _ = owner.start(forever(work)),
        1 => _ = owner.start(forever(seq((rest, work)))),
        2 => _ = owner.start(move || forever(seq((cut_short(), rest, work)))),
        3 => _ = owner.start(forever(seq((race((wait_message::<Alarm>(), rest)), work)))),
        _ => _ = owner.start(forever(seq((para((rise(id, 4 * FRAME), rest)), work)))),
    }
}

fn mixed(size: u32) -> Vec<Duration> {
    macro_rules! kinds {
        ($($tens:literal)*) => { [$(kinds!(@ $tens: 0 1 2 3 4 5 6 7 8 9)),*].concat() };
        (@ $tens:literal: $($ones:literal)*) => { [$(start_kind::<{ $tens + $ones }> as fn(EntityCommands)),*] };
    }
    let (kinds, mut random, mut game) = (kinds!(10 20 30 40 50), fastrand::Rng::with_seed(1), Game::new());
    game.populate(size, |owner| kinds[random.usize(..50)](owner));
    game.frames(60, |_, _| {})
}

fn despawn<const HAS_TASKS: bool>(size: u32) -> Vec<Duration> {
    let mut game = Game::new();
    let storm = |_| {
        game.populate(size, |mut owner| {
            let act = rise(owner.id(), 600 * FRAME).finally(|world, _| world.resource_mut::<Cleanups>().0 += 1);
            HAS_TASKS.then(|| owner.start(act));
        });
        game.frame(|commands, owner| commands.entity(owner).despawn())
    };
    let times: Vec<_> = (0..5).map(storm).collect();
    assert_eq!(game.app.world().resource::<Cleanups>().0, 5 * size * u32::from(HAS_TASKS));
    times
}

fn burst(size: u32) -> Vec<Duration> {
    let mut game = Game::new();
    game.populate(size, |mut owner| {
        let id = owner.id();
        owner.start(forever(seq((wait_observed::<Hit>().on_entity(id), grow::<1>(id)))));
    });
    let times = game.frames(10, |commands, entity| commands.trigger(Hit { entity }));
    game.assert_heights(10.0);
    times
}

fn timers(size: u32) -> Vec<Duration> {
    let mut game = Game::new();
    game.populate(size, |mut owner| {
        let id = owner.id();
        owner.start(forever(seq((wait(FRAME), grow::<1>(id)))));
    });
    let times = game.frames(10, |_, _| {});
    game.assert_heights(11.0);
    times
}
