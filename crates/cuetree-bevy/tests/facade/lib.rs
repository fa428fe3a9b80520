//! The headless part of Bevy under its usual names, so that tests and guides read as a game does.
//! The `bevy` crate itself asks for a newer compiler than its parts do.

pub use {bevy_app as app, bevy_asset as asset, bevy_ecs as ecs, bevy_state as state, bevy_time as time};

pub mod prelude {
    pub use bevy_app::prelude::*;
    pub use bevy_asset::prelude::*;
    pub use bevy_ecs::prelude::*;
    pub use bevy_math::prelude::*;
    pub use bevy_reflect::prelude::*;
    pub use bevy_state::prelude::*;
    pub use bevy_time::prelude::*;
    pub use bevy_transform::prelude::*;

    pub use crate::MinimalPlugins;
}

/// Stands in for Bevy's group of that name.
pub struct MinimalPlugins;

impl app::Plugin for MinimalPlugins {
    fn build(&self, app: &mut app::App) {
        app.add_plugins((app::TaskPoolPlugin::default(), time::TimePlugin));
    }
}
