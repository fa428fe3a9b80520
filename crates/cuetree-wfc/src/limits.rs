//! The sizes past which input is refused, before anything is allocated for it.

/// The most cells in a grid: 4096 by 4096.
pub const MAX_CELLS: usize = 1 << 24;

/// The most tiles in a set, counting each rotation and reflection.
pub const MAX_TILES: usize = 4096;

/// The most bytes that a solver's tables for its cells may take: 2 GiB.
pub const MAX_SOLVER_BYTES: u64 = 1 << 31;

/// The longest XML tile set, in bytes: 8 MiB.
#[cfg(feature = "xml")]
pub const MAX_XML_BYTES: usize = 8 << 20;

/// The most namespace declarations in an XML tile set. The format needs none, and the parser's memory grows
/// with the square of their number.
#[cfg(feature = "xml")]
pub const MAX_XML_NAMESPACES: usize = 256;

/// The most attributes of one XML element. The format needs three, and the parser's time grows with the square
/// of their number.
#[cfg(feature = "xml")]
pub const MAX_XML_ATTRIBUTES: usize = 64;
