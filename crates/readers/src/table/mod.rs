//! Tables in text, as people save them.

pub(crate) mod dialect;
pub(crate) mod header;
pub(crate) mod sheet;

/// Tells the user about something in a file that was passed over or taken in one of two ways.
pub(crate) type Note<'a> = &'a dyn Fn(String);
