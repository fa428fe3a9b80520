//! Cutscene files for [`cuetree`]: write, check and reload scripts without recompiling.
//!
//! The game declares its verbs in a [`Vocabulary`]. A file composes them, and a [`Script`] turns the
//! file into ordinary acts.
//!
//! ```
//! use cuetree::prelude::*;
//! use cuetree_script::{Never, Script, Vocabulary};
//!
//! #[derive(serde::Deserialize)]
//! enum Verb { Say(String) }
//!
//! #[derive(Clone)]
//! struct Stage;
//!
//! impl Vocabulary for Stage {
//!     type World = Vec<String>;
//!     type Verb = Verb;
//!     type Condition = Never;
//!     type Cleanup = Never;
//!     type Act = BoxAct<Vec<String>>;
//!
//!     fn act(&self, Verb::Say(line): &Verb) -> Result<Self::Act, BoxError> {
//!         let line = line.clone();
//!         Ok(call(|said: &mut Vec<String>| said.push(line)).boxed())
//!     }
//!     fn holds(&self, never: &Never, _: &Vec<String>) -> bool { match *never {} }
//!     fn clean_up(&self, never: &Never, _: &mut Vec<String>) { match *never {} }
//! }
//!
//! let script = Script::parse("door.ron", r#"[Repeat(2, Say("knock"), Wait(0.5)), Say("who's there?")]"#)?;
//!
//! let (mut scheduler, mut said) = (Scheduler::new(), Vec::new());
//! scheduler.spawn(script.act(&Stage)?);
//! scheduler.tick(&mut said, Duration::from_secs(1))?;
//! assert_eq!(said, ["knock", "knock", "who's there?"]);
//! # Ok::<(), BoxError>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | load from a folder, from text, or from any source of bytes | [`Script::open`], [`Script::parse`], [`Script::load`] |
//! | load from an async source | [`Loader`] |
//! | take a time in a verb | [`Seconds`] |
//! | talk to a running script | [`Signal`] |
//! | go on in an edited script | [`Scheduler::replace`](cuetree::Scheduler::replace) |
//!
//! The `hot-reload` feature adds `Watcher`, which notices edits.

mod build;
mod error;
mod folder;
pub mod limits;
mod loader;
mod measure;
mod node;
mod path;
mod read;
mod script;
mod seconds;
mod source;
mod tree;
mod vocabulary;
#[cfg(feature = "hot-reload")]
mod watch;

pub use error::{ErrorKind, ScriptError};
pub use loader::Loader;
pub use script::Script;
pub use seconds::Seconds;
pub use vocabulary::{Never, Signal, Vocabulary};
#[cfg(feature = "hot-reload")]
pub use watch::Watcher;

/// Runs the guide's examples as tests.
#[cfg(all(doctest, feature = "hot-reload"))]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Guide;
