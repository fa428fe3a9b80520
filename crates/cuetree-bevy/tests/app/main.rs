//! The crate in a real, headless `App`. Every file imports both preludes by glob.

mod assets;
mod commands;
mod forwarding;
mod owners;
mod scripts;
mod states;
mod systems;
mod time;
mod tweens;

use std::sync::Mutex;

use bevy::ecs::error::ErrorContext;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use cuetree::prelude::*;
use cuetree_bevy::prelude::*;

const FRAME: Duration = Duration::from_millis(100);

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[derive(Resource, Default)]
struct Log(Vec<String>);

fn log(world: &mut World, text: impl ToString) {
    world.resource_mut::<Log>().0.push(text.to_string());
}

fn note(text: &'static str) -> impl Act<World> {
    call(move |world: &mut World| log(world, text))
}

/// Waits for an hour, and logs how it ended.
fn idle(name: &'static str) -> impl Act<World> {
    wait(Duration::from_secs(3600)).finally(move |world: &mut World, how| log(world, format!("{name} {how:?}")))
}

/// The error handler is a plain function, but the tick runs on the test's own thread.
fn keep_error(error: BevyError, _: ErrorContext) {
    ERRORS.with(|errors| errors.lock().unwrap().push(error));
}

thread_local!(static ERRORS: Mutex<Vec<BevyError>> = const { Mutex::new(Vec::new()) });

fn take_errors() -> Vec<BevyError> {
    ERRORS.with(|errors| std::mem::take(&mut *errors.lock().unwrap()))
}

fn only_error() -> String {
    let errors = take_errors();
    assert_eq!(errors.len(), 1, "{errors:?}");
    errors[0].to_string()
}

struct Game(App);

impl Game {
    fn new() -> Self {
        Self::with(CuetreePlugin::default(), |_| {})
    }

    /// Plays Bevy's first frame, in which no time passes.
    fn with(plugin: CuetreePlugin, set_up: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        app.set_error_handler(keep_error)
            .add_plugins((plugin, MinimalPlugins))
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
            .init_resource::<Log>();
        set_up(&mut app);
        app.finish();
        app.update();
        Self(app)
    }

    fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    fn order<T>(&mut self, order: impl FnOnce(&mut Commands) -> T) -> T {
        let result = order(&mut self.world().commands());
        self.world().flush();
        result
    }

    fn start<M>(&mut self, act: impl cuetree_bevy::IntoAct<M>) -> TaskHandle {
        self.order(|commands| commands.start(act).handle())
    }

    fn frames(&mut self, count: u32) -> &mut Self {
        (0..count).for_each(|_| self.0.update());
        self
    }

    /// What has been logged since the last look.
    fn log(&mut self) -> Vec<String> {
        std::mem::take(&mut self.world().resource_mut::<Log>().0)
    }

    fn read<T: 'static>(&mut self, read: impl Fn(&Tasks) -> T + Send + Sync + 'static) -> T {
        use bevy::ecs::system::RunSystemOnce;
        self.world().run_system_once(move |tasks: Tasks| read(&tasks)).unwrap()
    }

    fn tasks(&mut self) -> usize {
        self.read(|tasks| tasks.scheduler().unwrap().len())
    }

    fn virtual_time(&mut self) -> Mut<'_, Time<Virtual>> {
        self.world().resource_mut()
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        let errors = take_errors();
        assert!(errors.is_empty() || std::thread::panicking(), "unexpected errors: {errors:?}");
    }
}

#[test]
fn bevys_conditions_and_acts_keep_their_own_methods() {
    let mut game = Game::with(CuetreePlugin::default(), |app| {
        let greet = |world: &mut World| log(world, "system");
        app.add_systems(Update, greet.run_if(run_once.or_else(resource_exists::<Time<Fixed>>).and_then(run_once)));
    });
    game.start(try_call(|_: &mut World| Err("no")).or_else(|_| note("act")));
    assert_eq!(game.frames(1).log(), ["system", "act"]);
}
