//! The stated limits, which `docs/formulas.md` lists.

/// The bytes of one body.
pub const BYTES: usize = 20_000;
/// How deep brackets and signs may nest.
pub const NESTING: usize = 64;
/// The names, numbers and signs in one equation.
pub const EQUATION: usize = 1000;
/// The operations of one body.
pub const OPERATIONS: usize = 2000;
/// The entries under each of `parameters`, `require`, `state` and `link_state`.
pub const NAMES: usize = 64;
/// The calls of `adapt` and `combine` in one strategy.
pub const CALLS: usize = 8;
