//! A cooperative coroutine runtime for games.
//!
//! An [`Act`] is work that can stop and go on later. [`seq`], [`para`] and [`race`] compose acts into
//! trees, and a [`Scheduler`] runs the trees on the time that your game loop gives it. A tree is a
//! plain value, so it tells the same story at any frame rate, and can be skipped to its true end.
//!
//! ```
//! use cuetree::prelude::*;
//!
//! #[derive(Default)]
//! struct Game { input_locked: bool, x: f32 }
//!
//! #[derive(Clone)]
//! struct AnyKey;
//!
//! let scene = seq((
//!     call(|game: &mut Game| game.input_locked = true),
//!     race((wait(Duration::from_secs(3)), wait_event::<AnyKey>())),
//!     tween(|game: &mut Game| &mut game.x, 40.0, Duration::from_secs(2)),
//! ))
//! .finally(|game: &mut Game, _: Outcome| game.input_locked = false);
//!
//! let (mut scheduler, mut game) = (Scheduler::new(), Game::default());
//! scheduler.spawn(scene);
//! while !scheduler.is_empty() {
//!     scheduler.tick(&mut game, Duration::from_millis(16))?;
//! }
//! assert!(game.x == 40.0 && !game.input_locked);
//! # Ok::<(), TickError>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | do something | a closure, [`call`], [`try_call`], [`emit`], [`tween`], [`during`] |
//! | wait | [`wait`], [`wait_ticks`], [`until`], [`wait_event`], [`each_event`], [`wait_for`], [`load`], [`join`] |
//! | compose | [`seq`], [`para`], [`race`], [`select`], [`if_else`], [`with`], [`timeline`], [`stagger`], [`Graph`] |
//! | loop | [`repeat`], [`repeat_while`], [`forever`], [`retry`] |
//! | switch between states | [`Chart`] |
//! | use async | [`script`], [`future`], [`ResourceHandle::settled`] |
//! | clean up, time out, guard, name, box | the methods of [`ActExt`] |
//! | spawn, cancel, pause, skip, post | [`Scheduler`]; inside an act, [`Cx`]; from game code, [`Remote`] |
//! | run a frame's work on many threads | [`Pipeline`] |
//! | roll back, save and load | [`Scheduler::snapshot`]; with the `serde` feature, the `save` module |
//! | see what is running | [`Scheduler::inspect`], [`Trace`], [`Diagram`] |
//! | test a script | [`testing`] |
//! | write a leaf or a combinator | [`Act`], [`Slot`], [`Fork`] |

mod act;
mod adapt;
mod bus;
mod compose;
mod diagram;
mod error;
mod future;
mod graph;
mod id;
pub mod inspect;
mod leaf;
pub mod limits;
pub mod machine;
#[cfg(doctest)]
mod manual;
pub mod pipeline;
mod plan;
mod resource;
mod runtime;
#[cfg(feature = "serde")]
pub mod save;
mod scheduler;
mod store;
mod sync;
pub mod testing;
mod text;
mod time;
mod trace;
mod tween;

pub use act::{
    Act, Acts, BoxAct, Children, Cx, Fork, IntoChildren, IntoStep, Persist, Persisted, Progress, Remote, Slot, Step,
    Stopped, Suspension, Walk,
};
pub use adapt::{ActExt, Bucket, Named};
pub use bus::{Reader, SendError, Sender};
pub use compose::*;
pub use diagram::Diagram;
pub use error::{BoxError, Error, Fault, Outcome, TickError};
pub use future::{FutureAct, Host, ScriptAct, future, script, try_future};
pub use graph::{Graph, NewNode};
pub use id::{Group, Name, Target, TaskId};
pub use leaf::*;
pub use machine::{Chart, ChartError, Machine};
pub use pipeline::Pipeline;
pub use plan::{NodeId, NodeRef, Plan, PlanError};
pub use resource::{Loading, Resolver, ResourceHandle, ResourceSettled, ResourceState, Settled, SettledClone};
pub use runtime::{SkipReport, Skipped};
pub use scheduler::{SaveError, Scheduler, Snapshot};
pub use time::{Speed, set_wall_clock};
pub use trace::Trace;
pub use tween::{Lerp, Linear, Tween, during, ease, tween};

/// What most programs need: `use cuetree::prelude::*`.
///
/// It leaves out the parts of an act of your own, such as [`Walk`] and [`Slot`], whose names games use too.
pub mod prelude {
    pub use std::time::Duration;

    pub use crate::{
        Act, ActExt, BoxAct, BoxError, Bucket, Chart, ChartError, Cx, Error, Fault, Graph, Group, Host, Machine,
        Outcome, Para, Pipeline, PlanError, Race, Remote, Resolver, ResourceHandle, ResourceSettled, ResourceState,
        Scheduler, Sender, Seq, Skipped, Speed, Step, TaskId, TickError, call, call_cx, checkpoint, during, each_event,
        each_event_cx, ease, emit, forever, future, if_else, join, load, nothing, para, race, repeat, repeat_while,
        retry, retry_forever, script, select, seq, stagger, timeline, try_call, try_future, tween, unique, until, wait,
        wait_event, wait_event_if, wait_for, wait_ticks, with,
    };
}
