//! The stated limits. A script beyond one is refused before anything runs.

/// Bytes in a script and all the files that it calls.
pub const BYTES: usize = 8 << 20;

/// Files in a script, its own among them.
pub const FILES: usize = 1_000;

/// Levels of nesting, counted across calls. Each block, clause and call is one, and a condition may
/// have as many of its own.
pub const NESTING: u32 = 50;

/// Steps in a script, with each `Call` and each round of a `Repeat` or a `Retry` written out.
pub const STEPS: u64 = 1_000_000;

/// Bytes in a script, with each `Call` written out. A running copy holds a verb's text once for each call.
pub const EXPANDED_BYTES: u64 = 256 << 20;
