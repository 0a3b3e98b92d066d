//! The stated limits on files, which `docs/experiments.md` lists.

/// The size of a file, and of a variable once it is unpacked.
pub const FILE_BYTES: u64 = 256 << 20;
/// The lines of a table of any kind.
pub const TABLE_LINES: usize = 30_000_000;
/// The cells in one line.
pub const LINE_CELLS: usize = 1_000_000;
/// The values of a recording, missing ones included.
pub const RECORDED_VALUES: usize = 50_000_000;
