//! The file formats, each known by how it starts. What is none of them is a [table in text](crate::table).

mod foreign;
mod gml;
pub(crate) mod graph;
mod graphml;
mod mat;
mod matrix_market;
pub(crate) mod npy;
mod npz;
mod wav;
mod xlsx;
mod zipped;

use std::io::{Cursor, Read};

use crate::array::Array;
use crate::table::scanner::Scanner;
use crate::table::sheet::{Reach, Sheet};
use crate::text::{cannot_read, decode, decoded};
use crate::{InputFile, Request};
use graph::Drawing;

/// The bytes from which a file's format and encoding are told.
const HEAD: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Table,
    Excel,
    Mat,
    Npy,
    Npz,
    Wav,
    MatrixMarket,
    GraphMl,
    Gml,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "a table in text",
            Self::Excel => "an Excel workbook",
            Self::Mat => "a MAT-file",
            Self::Npy => "a NumPy array",
            Self::Npz => "a NumPy archive",
            Self::Wav => "a WAV file",
            Self::MatrixMarket => "a Matrix Market file",
            Self::GraphMl => "a GraphML file",
            Self::Gml => "a GML file",
        }
    }

    fn check_keys(self, request: &Request) -> Result<(), String> {
        let (is_table, is_graph) =
            (matches!(self, Self::Table | Self::Excel), matches!(self, Self::GraphMl | Self::Gml));
        let unfit = [
            ("sheet", request.sheet.is_some() && self != Self::Excel),
            ("header", request.header.is_some() && !is_table),
            ("node_column", request.node_column.is_some() && !is_table),
            ("time_column", request.time_column.is_some() && !is_table),
            ("variable", request.variable.is_some() && matches!(self, Self::Npy | Self::MatrixMarket)),
            ("transpose", request.transpose && is_graph),
            ("missing", request.missing.is_some() && is_graph),
        ];
        match unfit.into_iter().find(|(_, is_unfit)| *is_unfit) {
            Some((key, _)) => Err(format!("this is {}, for which `{key}` means nothing; remove that key", self.name())),
            None => Ok(()),
        }
    }
}

/// What a file holds, before it is known what that is for.
pub(crate) enum Holding {
    Array(Array),
    Table(Box<Sheet>),
    Graph(Drawing),
}

/// A file whose format is known.
pub(crate) struct Opened {
    pub format: Format,
    head: Vec<u8>,
    rest: Box<dyn Read>,
}

impl InputFile<'_> {
    pub(crate) fn identify(&self) -> Result<Opened, String> {
        let (mut rest, mut head) = (self.bytes()?, Vec::new());
        rest.by_ref().take(HEAD).read_to_end(&mut head).map_err(cannot_read)?;
        let mut start = String::new();
        // The end of the piece may cut a letter in two.
        let _ = decoded(&head, &head[..head.len().min(1 << 16)]).read_to_string(&mut start);
        let start = start.trim_start();
        foreign::check(&self.request.file, &head, start)?;
        let format = match () {
            _ if head.starts_with(npy::MAGIC) => Format::Npy,
            _ if mat::claims(&head) => Format::Mat,
            _ if wav::claims(&head) => Format::Wav,
            _ if head.starts_with(b"PK\x03\x04") => {
                rest.read_to_end(&mut head).map_err(cannot_read)?;
                zipped::format(&head)?
            }
            _ if matrix_market::claims(start) => Format::MatrixMarket,
            _ if graphml::claims(start) => Format::GraphMl,
            _ if gml::claims(start) => Format::Gml,
            _ => foreign::check_ending(&self.request.file, start).map(|()| Format::Table)?,
        };
        Ok(Opened { format, head, rest })
    }

    /// The format, and what the file holds once the request's keys are applied.
    pub(crate) fn holding(&self, reach: Reach) -> Result<(Format, Holding), String> {
        let (opened, request) = (self.identify()?, &self.request);
        let (format, variable) = (opened.format, request.variable.as_deref());
        format.check_keys(request)?;
        let table = |sheet| Ok((format, Holding::Table(Box::new(sheet))));
        let mut array = match format {
            Format::Table => {
                let text = decoded(&opened.head, Cursor::new(opened.head.clone()).chain(opened.rest));
                return table(Sheet::of_text(Scanner::new(Box::new(text), request, reach)?, request, reach)?);
            }
            Format::Excel => return table(Sheet::of_cells(xlsx::read(&opened.whole()?, request)?, request, reach)?),
            Format::GraphMl => return Ok((format, Holding::Graph(graphml::read(&decode(&opened.whole()?)?)?))),
            Format::Gml => return Ok((format, Holding::Graph(gml::read(&decode(&opened.whole()?)?)?))),
            Format::Mat => mat::read(opened.whole()?, variable)?,
            Format::Npy => npy::read(Cursor::new(opened.head).chain(opened.rest))?,
            Format::Npz => npz::read(&opened.whole()?, variable)?,
            Format::Wav => wav::read(opened.whole()?, variable)?,
            Format::MatrixMarket => matrix_market::read(&decode(&opened.whole()?)?)?,
        };
        if !request.markers().is_empty() {
            array.mark(|value| request.markers().iter().any(|marker| marker.is(value)));
        }
        Ok((format, Holding::Array(if request.transpose { array.transposed() } else { array })))
    }
}

impl Opened {
    fn whole(mut self) -> Result<Vec<u8>, String> {
        self.rest.read_to_end(&mut self.head).map_err(cannot_read)?;
        Ok(self.head)
    }

    /// The variables or the sheets of a file that can have several.
    pub fn parts(self) -> Result<Vec<String>, String> {
        match self.format {
            Format::Mat => mat::variables(&self.whole()?),
            Format::Npz => npz::arrays(&self.whole()?),
            Format::Excel => xlsx::sheets(&self.whole()?),
            _ => Ok(Vec::new()),
        }
    }
}

/// The one of a file's `parts` that a `key` has `named`, or the only one.
fn choose<'a>(parts: &'a [String], named: Option<&str>, key: &str) -> Result<&'a str, String> {
    match (named, parts) {
        (_, []) => Err("it holds nothing, or is cut short".into()),
        (None, [only]) => Ok(only),
        (None, _) => Err(format!("choose one with `{key}`; it holds {}", parts.join(", "))),
        (Some(name), _) => {
            let found = parts.iter().find(|part| *part == name).map(String::as_str);
            found.ok_or_else(|| format!("there is no {key} `{name}`; it holds {}", parts.join(", ")))
        }
    }
}
