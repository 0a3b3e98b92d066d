//! Tables, as people save them.
//!
//! [`lines`] and [`scanner`] make [`row`]s of text, by its [`dialect`]. A [`sheet`] is those rows without the titles and
//! the margins, and [`header`] says which of them names the columns.

mod columns;
pub(crate) mod dialect;
pub(crate) mod header;
mod lines;
mod marks;
pub(crate) mod row;
pub(crate) mod scanner;
pub(crate) mod sheet;
mod split;

/// Tells the user about something in a file that was passed over or taken in one of two ways.
pub(crate) type Note<'a> = &'a dyn Fn(String);
