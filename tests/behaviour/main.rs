//! The tick contract and the built-in acts, as a user meets them.

#[path = "../support/mod.rs"]
mod support;

mod alike;
mod buckets;
mod composition;
mod control;
mod crowds;
mod custom_acts;
mod ending;
mod exclusive;
mod graph;
mod groups;
mod keys;
mod limits;
mod loading;
mod lone_turns;
mod messages;
mod opening;
mod panics;
mod pausing;
mod printing;
mod progress;
mod resources;
mod skip_edges;
mod skip_limits;
mod skipping;
mod snapshot_refusals;
mod spawning;
mod speeds;
mod state_acts;
mod time;
mod tweens;
