//! The graph that loads the assets on worker threads.

use std::path::{Path, PathBuf};

use cuetree::prelude::*;

use crate::assets::{self, AssetError, Assets, Lines};

/// The world while it loads.
#[derive(Default)]
pub struct Loading {
    pub assets: Assets,
    pub progress: f32,
}

/// Loads every file in `folder`.
pub fn load_all(folder: &Path) -> Result<impl Act<Loading> + use<>, PlanError> {
    let mut graph = Graph::new();
    graph.add("title", file(folder.join("title.txt"), assets::title, |assets| &mut assets.title));
    graph.add("dialogue", file(folder.join("dialogue.txt"), assets::dialogue, |assets| &mut assets.dialogue));
    graph.add("map", file(folder.join("map.txt"), assets::map, |assets| &mut assets.map));
    graph.add("patrols", routes(folder.join("patrols.txt"))).after(["map"]);

    let load_all = graph.build()?.on_part(|loading: &mut Loading| &mut loading.assets);
    Ok(load_all.report_progress(|loading, done| loading.progress = done))
}

/// A scheduler that is empty once every file in `folder` has been loaded.
pub fn start(folder: &Path) -> Result<Scheduler<Loading>, PlanError> {
    let mut scheduler = Scheduler::new();
    scheduler.spawn(load_all(folder)?);
    Ok(scheduler)
}

/// Loads everything, with nothing to look at meanwhile.
#[allow(dead_code, reason = "it is for the other examples that use this file")]
pub fn finish(folder: &Path, frame: Duration) -> Result<Assets, BoxError> {
    run(&mut start(folder)?, frame)
}

/// The same, for a scheduler from `start`.
pub fn run(scheduler: &mut Scheduler<Loading>, frame: Duration) -> Result<Assets, BoxError> {
    let mut loading = Loading::default();
    while !scheduler.is_empty() {
        // Files take real time, and their workers need the core more than this loop does.
        scheduler.wait_for_work(frame);
        scheduler.tick(&mut loading, frame)?;
    }
    Ok(loading.assets)
}

/// Routes name the map's marks, so this load is built only when the map is there.
fn routes(path: PathBuf) -> impl Act<Assets> {
    with(
        |assets: &mut Assets| assets.map.clone(),
        |map| {
            let map = map.clone();
            file(path, move |lines| assets::routes(lines, &map), |assets| &mut assets.routes)
        },
    )
}

/// Reads and parses a file on a worker, and puts the value in its `place` on the game's thread.
fn file<T: Send + 'static>(
    path: PathBuf,
    parse: impl FnOnce(&Lines) -> Result<T, AssetError> + Clone + Send + 'static,
    place: fn(&mut Assets) -> &mut T,
) -> impl Act<Assets> {
    load(path.display().to_string(), move |_| parse(&assets::read(&path)?))
        .store(move |assets: &mut Assets, value| *place(assets) = value)
}
