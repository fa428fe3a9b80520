//! Runs the Rust blocks of the user guide as doctests.

#[doc = include_str!("../docs/guide.md")]
mod guide {}

#[doc = include_str!("../docs/cutscenes.md")]
mod cutscenes {}

#[doc = include_str!("../docs/loading.md")]
mod loading {}

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../docs/pipeline.md")]
mod pipeline {}

#[doc = include_str!("../docs/machines.md")]
mod machines {}

#[doc = include_str!("../docs/async.md")]
mod async_bridge {}

#[cfg(feature = "serde")]
#[doc = include_str!("../docs/saving.md")]
mod saving {}

#[doc = include_str!("../docs/coming-from.md")]
mod coming_from {}

#[doc = include_str!("../docs/inspecting.md")]
mod inspecting {}

#[doc = include_str!("../docs/testing.md")]
mod testing {}
