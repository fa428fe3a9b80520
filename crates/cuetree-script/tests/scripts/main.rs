//! Script files, through the public API.

mod errors;
mod files;
mod game;
mod generated;
mod limits;
mod reloading;
mod saving;
mod steps;
#[cfg(feature = "hot-reload")]
mod watching;
