//! What a file holds, and how each key of an experiment would read it.

use crate::contents::{count, describe};
use crate::formats::{Format, Holding};
use crate::names::{Nodes, some_of};
use crate::table::sheet::Reach;
use crate::{Error, Files, InputFile, Request};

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
    let glance = |may_be_one_column| file.holding(Reach { is_whole: false, may_be_one_column, most_rows: None });
    let (shape, rows, columns, has_words) = match glance(true).or_else(|_| glance(false))?.1 {
        Holding::Graph(_) => return Ok(reading(file, "`graphml`", |file| file.graph().map(drop))),
        Holding::Array(array) => {
            (format!("{} × {} numbers", array.rows, array.columns), array.rows, array.columns, false)
        }
        Holding::Table(mut sheet) => {
            let headed = sheet.headed(Nodes::default(), &|_| ());
            let header = headed.ok().filter(|headed| !headed.headings.is_empty() && !headed.body.is_empty());
            let header = header.map_or("no header".into(), |found| {
                format!("a header on line {} ({})", found.line, some_of(&found.headings))
            });
            let (mut rows, has_words) = (sheet.rows().len(), sheet.rows()[sheet.rows().len() - 1].has_text());
            while let Some(batch) = sheet.more()? {
                rows += batch.rows.len();
            }
            (
                format!("{} of {}, with {header}", count(rows, "row"), count(sheet.width, "cell")),
                rows,
                sheet.width,
                has_words,
            )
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
        let found = reading(file, key, content);
        if found[0].starts_with("As") { read.extend(found) } else { refused.extend(found) }
    }
    // A refusal matters if nothing else reads, or if a key would settle it.
    refused.retain(|line| {
        read.is_empty()
            || ["`header: ", "`missing: -", "`missing: []", "`symmetrize: ", "`variable`: ["]
                .iter()
                .any(|key| line.contains(key))
    });
    lines.extend(read.into_iter().chain(refused));
    Ok(lines)
}

type Content = fn(&InputFile) -> Result<(), Error>;

fn is_edges(file: &InputFile) -> Result<(), Error> {
    let network = file.edges()?;
    let has_fractions = network.labels.iter().any(|label| label.parse::<f64>().is_ok_and(|x| x.fract() != 0.0));
    if has_fractions { Err(file.error(format!("it would have {}", describe(&network)))) } else { Ok(()) }
}

fn is_positions(file: &InputFile) -> Result<(), Error> {
    file.positions().map(|positions| file.report(positions.describe()))
}

/// What a content says of a file, with its notes.
fn reading(file: &InputFile, key: &str, content: Content) -> Vec<String> {
    file.files.forget_remarks();
    if let Err(error) = content(file) {
        return vec![format!("Not as {key}: {}", error.cause)];
    }
    let without_name = |line: String| line.split_once(": ").map_or(line.clone(), |(_, rest)| rest.into());
    let readings = file.files.readings().into_iter().map(|line| format!("As {key}: {}", without_name(line)));
    readings.chain(file.files.notes().into_iter().map(|note| format!("  note: {}", without_name(note)))).collect()
}
