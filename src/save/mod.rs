//! Save files: writing where each task stands, and going on from there in another process.
//!
//! A [`Recipe`] builds a task from serializable arguments. A [`Catalog`] lists the recipes, and the
//! types of the values and messages that tasks may hold. [`Scheduler::save`](crate::Scheduler::save)
//! gives a [`Save`], which you write in any serde format beside your world.
//!
//! ```
//! use cuetree::prelude::*;
//! use cuetree::save::{Catalog, Recipe, Save};
//!
//! let knock = Recipe::new("knock", |&times: &u32| {
//!     repeat(times, seq((wait(Duration::from_secs(1)), call(|knocks: &mut u32| *knocks += 1))))
//! });
//! let mut catalog = Catalog::new();
//! catalog.task(&knock);
//!
//! let (mut scheduler, mut knocks) = (Scheduler::new(), 0);
//! scheduler.spawn(knock.start(3));
//! scheduler.tick(&mut knocks, Duration::from_millis(1500))?;
//! let file = serde_json::to_string(&(scheduler.save(&catalog)?, knocks))?;
//!
//! let (save, mut knocks): (Save, u32) = serde_json::from_str(&file)?;
//! let mut scheduler = Scheduler::new();
//! scheduler.load(&save, &catalog)?;
//! scheduler.tick(&mut knocks, Duration::from_millis(1500))?;
//! assert!(knocks == 3 && scheduler.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod catalog;
mod error;
mod file;
mod forms;
mod loading;
mod recipe;
mod replacing;
mod saving;
mod serde_impls;

pub use catalog::Catalog;
pub use error::{LoadError, Misplaced};
pub use file::{FORMAT_VERSION, Save};
pub use forms::{closure, during, each_event, each_event_cx, stateful, until};
pub use loading::from_checkpoint;
pub use recipe::Recipe;

pub use crate::scheduler::SaveError;
