//! The stated limits. Each is far above real use, and turns a hang or a crash into a delay or an error.

/// Messages delivered and tasks started, at one instant, because of what acts did in the same tick.
/// The rest wait, in order, for the next tick.
pub const CAUSED_PER_INSTANT: u32 = 1_000_000;

/// Times that timers may wake one task in one tick. The sleep that would exceed it fails with
/// [`Fault::RunawayTimers`](crate::Fault::RunawayTimers).
pub const TIMER_WAKES_PER_TICK: u32 = 1_000_000;

/// Steps that one machine or script takes without letting time pass. A machine then fails with
/// [`Fault::RunawayMachine`](crate::Fault::RunawayMachine), and a script goes on in the next tick.
pub const STEPS_PER_INSTANT: u32 = 1_000_000;

/// Messages that one tick takes from one [`Sender`](crate::Sender)'s queue. The rest stay queued.
pub const INTAKE_PER_TICK: usize = 1_000_000;

/// Boxed acts nested in one another. A deeper one fails with
/// [`Fault::TooDeep`](crate::Fault::TooDeep) when it is reached.
pub const BOX_DEPTH: u16 = 256;

/// Time that one skip may pass over before it gives up.
pub const SKIPPED_TIME: std::time::Duration = std::time::Duration::from_secs(10 * 60);

/// Tasks in a save file, and records of steps in one of its tasks. A larger file is refused as it is read.
pub const SAVED_ENTRIES: usize = 1 << 24;

/// Skips that acts ask for during one skip, and that are made straight after it. The rest wait, in
/// order, for the next tick.
pub const NESTED_SKIPS: usize = 64;

/// Shards of one node of a pipeline. More are refused with
/// [`BuildError::TooManyShards`](crate::pipeline::BuildError::TooManyShards).
pub const SHARDS: usize = 4_096;
