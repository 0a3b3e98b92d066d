//! A user's files in, labelled arrays and graphs out. It knows nothing of experiments.
//!
//! [`Files`] holds the bytes. The *format* of a file says how they become a table, a matrix or a graph, and the method
//! that is called on an [`InputFile`] says what *content* is expected of it.
//!
//! ```
//! use difflab_readers::Files;
//!
//! let links = ("links.csv".into(), b"source,target\nroof,hall\nhall,cellar\n"[..].into());
//! let noise = ("noise.csv".into(), b"node;variance\ncellar;0,3\nhall;0,2\nroof;0,1\n"[..].into());
//! let files = Files::new(".".into(), [links, noise].into());
//!
//! let network = files.open("links.csv").edges()?;
//! assert_eq!(network.labels, ["roof", "hall", "cellar"]);
//! assert_eq!(files.open("noise.csv").vector(Some(&network))?, [0.1, 0.2, 0.3]);
//! # Ok::<(), difflab_readers::Error>(())
//! ```

mod array;
mod contents;
mod files;
mod formats;
mod inspect;
pub mod limits;
mod names;
mod request;
mod table;
mod text;

pub use contents::{Positions, Series, Square, describe};
pub use files::{Error, Files, InputFile};
pub use formats::npy::to_npy;
pub use names::{network_of_pairs, node_name};
pub use request::{Header, Marker, Request};
pub use text::{read_bytes, read_text};
