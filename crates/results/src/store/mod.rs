//! Storing: the result folder, and tables as CSV. Nothing here knows how results are drawn.

pub(crate) mod csv;
mod files;
mod folder;
mod journal;
mod lock;
mod reading;

pub use folder::Folder;
pub(crate) use folder::Staging;
pub use reading::read_whole;
