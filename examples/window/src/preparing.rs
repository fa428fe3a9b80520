//! What happens behind the loading bar: the opening's files, and then the script and the land.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use cuetree::prelude::*;
use cuetree_script::Script;

use crate::Options;
use crate::assets::Assets;
use crate::land::Land;
use crate::loading::{self, Loading};
use crate::play::Play;
use crate::stage::Stage;

/// The part of the bar that the opening's files fill.
const FILES: f32 = 0.1;

pub struct Preparing {
    files: (Scheduler<Loading>, Loading),
    /// Starts when the map is there.
    rest: Option<(Scheduler<Rest>, Rest)>,
    script: PathBuf,
    seed: u64,
}

struct Rest {
    land: Land,
    script: Option<Script<Stage>>,
    progress: f32,
}

impl Preparing {
    pub fn new(options: &Options) -> Result<Self, PlanError> {
        let files = (loading::start(&options.assets)?, Loading::default());
        Ok(Self { files, rest: None, script: options.script.clone(), seed: options.seed })
    }

    pub fn tick(&mut self, dt: Duration) -> Result<Option<(Play, Land)>, BoxError> {
        let (scheduler, loading) = &mut self.files;
        scheduler.tick(loading, dt)?;
        let (scheduler, rest) = match &mut self.rest {
            Some(rest) => rest,
            None if scheduler.is_empty() => self.rest.insert(start_rest(&loading.assets, &self.script, self.seed)?),
            None => return Ok(None),
        };
        scheduler.tick(rest, dt)?;
        let Some(script) = rest.script.take_if(|_| scheduler.is_empty()) else { return Ok(None) };
        let stage = Stage(Rc::new(std::mem::take(&mut loading.assets)));
        Ok(Some((Play::of(script.act(&stage)?, &stage.0, None), rest.land.clone())))
    }

    pub fn progress(&self) -> f32 {
        FILES * self.files.1.progress + (1.0 - FILES) * self.rest.as_ref().map_or(0.0, |rest| rest.1.progress)
    }

    /// As far as it has grown.
    pub fn land(&self) -> Option<&Land> {
        self.rest.as_ref().map(|rest| &rest.1.land)
    }
}

fn start_rest(assets: &Assets, script: &Path, seed: u64) -> Result<(Scheduler<Rest>, Rest), BoxError> {
    let (folder, name) = script.parent().zip(script.file_name()).ok_or("the script's path names no file")?;
    let (folder, name) = (folder.to_owned(), name.to_string_lossy().into_owned());
    let read = load(name.clone(), move |_| Script::open(folder, &name));
    let (land, grow) = Land::around(&assets.map, seed)?;
    let both = para((
        read.store(|rest: &mut Rest, script| rest.script = Some(script)),
        grow.on_part(|rest: &mut Rest| &mut rest.land).weight(30),
    ));
    let mut scheduler = Scheduler::new();
    scheduler.spawn(both.report_progress(|rest, done| rest.progress = done));
    Ok((scheduler, Rest { land, script: None, progress: 0.0 }))
}
