//! What a file holds, and how each key of an experiment would read it.

use difflab_topology::NodeOrder;

use crate::contents::{count, describe};
use crate::formats::{Format, Holding};
use crate::names::{Nodes, some_of};
use crate::table::dialect;
use crate::table::sheet::Reach;
use crate::{Error, Files, Header, InputFile, Request};

impl Files {
    /// A few lines on a file, or on each of its variables or sheets.
    pub fn inspect(&self, request: &Request) -> Result<Vec<String>, Error> {
        let file = self.open(request.clone());
        let opened = file.identify().map_err(|cause| file.error(cause))?;
        let (format, mut lines) = (opened.format, vec![format!("{} is {}.", request.file, opened.format.name())]);
        let is_chosen = if format == Format::Excel { request.sheet.is_some() } else { request.variable.is_some() };
        let parts = if is_chosen { Vec::new() } else { opened.parts().map_err(|cause| file.error(cause))? };
        if parts.is_empty() {
            lines.extend(inspect(&file).map_err(|cause| file.error(cause))?);
        }
        for part in parts {
            let (key, part_only) = match format {
                Format::Excel => ("sheet", Request { sheet: Some(part.clone()), ..request.clone() }),
                _ => ("variable", Request { variable: Some(part.clone()), ..request.clone() }),
            };
            lines.push(format!("{key}: {part}"));
            let found = inspect(&self.open(part_only)).unwrap_or_else(|cause| vec![cause]);
            lines.extend(found.into_iter().map(|line| format!("  {line}")));
        }
        Ok(lines)
    }
}

/// Its shape, and then its reading as each content that has such a shape.
fn inspect(file: &InputFile) -> Result<Vec<String>, String> {
    let mut headings = Vec::new();
    let glance = |may_be_one_column| file.holding(Reach { is_whole: false, may_be_one_column, most_rows: None });
    let (shape, rows, columns, has_words) = match glance(true).or_else(|_| glance(false))?.1 {
        Holding::Graph(_) => return reading(file, "`graphml`", |file| file.graph().map(drop)),
        Holding::Array(array) => {
            (format!("{} × {} numbers", array.rows, array.columns), array.rows, array.columns, false)
        }
        Holding::Table(mut sheet) => {
            let headed = sheet.headed(Nodes::default(), &|_| ());
            // Where all is words, only the content can tell a header.
            let header = headed.ok().filter(|headed| !headed.body.is_empty()).map(|found| match &found.headings[..] {
                [] => ", with no header".into(),
                headings => format!(", with a header on line {} ({})", found.line, some_of(headings)),
            });
            let header = header.unwrap_or_default();
            headings = sheet.headed(Nodes::default(), &|_| ()).map(|found| found.headings).unwrap_or_default();
            let (mut rows, has_words) = (sheet.rows().len(), sheet.rows()[sheet.rows().len() - 1].has_text());
            while let Some(batch) = sheet.more()? {
                rows += batch.rows.len();
            }
            (format!("{} of {}{header}", count(rows, "row"), count(sheet.width, "cell")), rows, sheet.width, has_words)
        }
    };
    let mut lines = vec![format!("It has {shape}.")];
    let (mut read, mut refused) = (Vec::new(), Vec::new());
    let contents: [(&str, bool, Content); 5] = [
        ("`edges`", (2..=8).contains(&columns) && rows <= 1_000_000, is_edges),
        ("`adjacency`", rows.abs_diff(columns) <= 1 && columns > 1, |file| file.adjacency().map(drop)),
        ("`positions`", (2..=8).contains(&columns) && rows <= 100_000, is_positions),
        ("values or a system", columns.min(rows) <= 2 && rows <= 100_000, |file| file.vector(None).map(drop)),
        ("a recording", rows.max(columns) > 1 && (!has_words || columns > 1), |file| file.series(None).map(drop)),
    ];
    for (key, _, content) in contents.into_iter().filter(|(_, fits, _)| *fits) {
        match reading(file, key, content) {
            Ok(found) => read.extend(found),
            Err(cause) => refused.push((format!("Not as {key}: {cause}"), content)),
        }
    }
    // A refusal matters if nothing else reads, or if a key would settle it.
    refused.retain(|&(_, content)| read.is_empty() || is_settled_by_a_key(file, content, &headings));
    lines.extend(read.into_iter().chain(refused.into_iter().map(|(line, _)| line)));
    Ok(lines)
}

fn is_settled_by_a_key(file: &InputFile, content: Content, headings: &[String]) -> bool {
    let request = || file.request.clone();
    let tries = [
        Request { header: Some(Header::First), ..request() },
        Request { missing: Some(Vec::new()), ..request() },
        Request { symmetrize: true, ..request() },
        Request { variable: headings.last().cloned(), ..request() },
    ];
    tries.into_iter().any(|request| content(&file.files.open(request)).is_ok())
}

type Content = fn(&InputFile) -> Result<(), Error>;

fn is_edges(file: &InputFile) -> Result<(), Error> {
    let network = file.edges()?;
    let has_fractions = network.labels.iter().any(|label| dialect::number(label).is_some_and(|x| x.fract() != 0.0));
    if has_fractions { Err(file.error(format!("it would have {}", describe(&network)))) } else { Ok(()) }
}

fn is_positions(file: &InputFile) -> Result<(), Error> {
    let positions = file.positions()?;
    NodeOrder::of(positions.labels.iter().map(String::as_str)).map_err(|error| file.error(error))?;
    file.report(positions.describe());
    Ok(())
}

/// What a content says of a file, with its notes.
fn reading(file: &InputFile, key: &str, content: Content) -> Result<Vec<String>, String> {
    file.files.forget_remarks();
    content(file).map_err(|error| error.cause)?;
    let readings = file.files.remarks(true).into_iter().map(|(_, text)| format!("As {key}: {text}"));
    Ok(readings.chain(file.files.remarks(false).into_iter().map(|(_, text)| format!("  note: {text}"))).collect())
}
