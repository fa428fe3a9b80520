//! Runs [`cuetree`] acts in Bevy, with Bevy's `World` as their world.
//!
//! ```
//! use bevy::prelude::*;
//! use cuetree_bevy::prelude::*;
//!
//! fn open_door(mut commands: Commands) {
//!     let door = commands.spawn(Transform::default()).id();
//!     commands.entity(door).start(seq((
//!         wait(Duration::from_secs(1)),
//!         tween_component(door, |door: &mut Transform| &mut door.translation.y, 3.0, Duration::from_secs(2)),
//!     )));
//! }
//!
//! App::new().add_plugins((MinimalPlugins, CuetreePlugin::default())).add_systems(Startup, open_door).update();
//! ```
//!
//! | To | Use |
//! |---|---|
//! | tick the scheduler | [`CuetreePlugin`] |
//! | start, cancel, pause or skip | [`TaskCommands`], [`EntityTaskCommands`] |
//! | see how far a task has come | [`Tasks`] |
//! | run a system, or observers | [`run_system`], [`run_system_until`], [`trigger_event`] |
//! | hear messages and observer events | [`ForwardExt`], [`wait_message`], [`wait_observed`] |
//! | run an act on one resource | [`on_resource`] |
//! | tween | [`tween_component`], [`tween_resource`] |
#![cfg_attr(feature = "state", doc = "| use states | [`set_state`], [`wait_state`], [`Start::cancel_on_exit`] |")]
#![cfg_attr(feature = "asset", doc = "| wait for assets | [`load_asset`], [`wait_asset`], [`asset_resource`] |")]
#![cfg_attr(
    feature = "script",
    doc = "| play script files | [`ScriptPlugin`], [`play_script`], [`Start::hot_reload`] |"
)]

#[cfg(feature = "asset")]
mod asset;
mod commands;
mod error;
mod forward;
mod handle;
mod owner;
mod plugin;
#[cfg(feature = "script")]
mod reload;
mod resource;
#[cfg(feature = "script")]
mod script;
mod stage;
mod start;
#[cfg(feature = "state")]
mod state;
#[cfg(feature = "asset")]
mod survey;
mod system;
mod tween;

#[cfg(all(doctest, feature = "script", feature = "state"))]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
mod manual {}

#[cfg(feature = "asset")]
pub use asset::{WaitAsset, asset_resource, load_asset, wait_asset};
pub use commands::{EntityTaskCommands, TaskCommands};
pub use cuetree;
#[cfg(feature = "script")]
pub use cuetree_script;
pub use error::{SystemFailed, TaskFailed};
pub use forward::{ForwardExt, WaitForwarded, wait_message, wait_observed};
pub use handle::{TaskHandle, TaskTarget, Tasks};
pub use plugin::{CuetreePlugin, CuetreeSystems};
#[cfg(feature = "script")]
pub use reload::ReloadCatalog;
pub use resource::on_resource;
#[cfg(feature = "script")]
pub use script::{BevyVocabulary, ScriptAsset, ScriptPlugin, play_script};
pub use stage::SkipReported;
pub use start::{IntoAct, Start};
#[cfg(feature = "state")]
pub use state::{set_state, wait_state};
pub use system::{run_system, run_system_until, trigger_event};
pub use tween::{FieldTween, tween_component, tween_resource};

/// What most games need, with all of `cuetree::prelude`. No name in it is one of `bevy::prelude`.
pub mod prelude {
    pub use cuetree::prelude::*;

    pub use crate::{
        CuetreePlugin, CuetreeSystems, EntityTaskCommands, ForwardExt, SkipReported, TaskCommands, TaskFailed,
        TaskHandle, Tasks, on_resource, run_system, run_system_until, trigger_event, tween_component, tween_resource,
        wait_message, wait_observed,
    };
    #[cfg(feature = "script")]
    pub use crate::{ScriptAsset, ScriptPlugin, play_script};
    #[cfg(feature = "asset")]
    pub use crate::{asset_resource, load_asset, wait_asset};
    #[cfg(feature = "state")]
    pub use crate::{set_state, wait_state};
}
