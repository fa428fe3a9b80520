//! Who spawned whom is saved, so a skip after a load takes the same tasks along.

use cuetree::prelude::*;
use cuetree::save::{Catalog, Recipe};

use crate::{Log, loaded, pause, say, secs, through_json};

#[test]
fn a_skip_after_a_load_plays_the_tasks_that_were_spawned_before_it() {
    let extra = Recipe::new("extra", |(): &()| seq((pause(3), say("extra"))));
    let cue = extra.clone();
    let scene = Recipe::new("scene", move |(): &()| {
        let extra = cue.start(());
        seq((call_cx(move |_: &mut Log, cx| _ = cx.spawn(extra)), pause(5), say("end")))
    });
    let (mut catalog, mut scheduler, mut log) = (Catalog::new(), Scheduler::new(), Log::new());
    catalog.task(&scene).task(&extra);
    let id = scheduler.spawn(scene.start(()));
    scheduler.tick(&mut log, secs(1)).unwrap();
    loaded(&through_json(&scheduler.save(&catalog).unwrap()), &catalog).unwrap().skip(id, &mut log).unwrap();
    assert_eq!(log, ["extra@3", "end@5"]);
}
