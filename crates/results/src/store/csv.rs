//! Result tables as CSV, with numbers that read back exactly.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use crate::tables::POINT;
use crate::{Block, Error, Row, Table, Values};

/// Rows are formatted in pieces of this many, side by side.
const PIECE: usize = 1024;
const PIECES_AT_ONCE: usize = 64;

/// Whether a spreadsheet would run this text as a formula, once any guarding apostrophes are gone.
fn looks_like_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r']) && bare.parse::<f64>().is_err()
}

fn push_text(text: &str, out: &mut Vec<u8>) {
    let (guard, quoted) = (if looks_like_formula(text) { "'" } else { "" }, text.contains([',', '"', '\n', '\r']));
    let cell = if quoted { format!("\"{guard}{}\"", text.replace('"', "\"\"")) } else { format!("{guard}{text}") };
    out.extend(cell.bytes());
}

fn push_number(value: f64, out: &mut Vec<u8>) {
    if !value.is_nan() {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format(value);
        out.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
    }
}

pub fn write(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let mut line = Vec::new();
    for name in &table.header {
        push_text(name, &mut line);
        line.push(b',');
    }
    line.pop();
    line.push(b'\n');
    out.write_all(&line)?;

    let pieces: Vec<_> =
        table.blocks.iter().flat_map(|block| (0..block.lines).step_by(PIECE).map(move |at| (block, at))).collect();
    for pieces in pieces.chunks(PIECES_AT_ONCE) {
        let texts: Vec<_> = pieces.par_iter().map(|&(block, start)| lines(block, start)).collect();
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

fn lines(block: &Block, start: usize) -> Vec<u8> {
    // Each varying column with the text that comes before it, which is the same on every row.
    let (mut varying, mut fixed) = (Vec::new(), Vec::new());
    for values in &block.values {
        match values {
            Values::Number(value) => push_number(*value, &mut fixed),
            Values::Empty | Values::Flag(_) | Values::Text(_) => push_text(&values.text(), &mut fixed),
            Values::Numbers(_) | Values::Texts(_) => varying.push((std::mem::take(&mut fixed), values)),
        }
        fixed.push(b',');
    }
    fixed.pop();
    fixed.push(b'\n');
    let rows = start..block.lines.min(start + PIECE);
    let mut out = Vec::with_capacity(rows.len() * (20 * varying.len() + 40));
    for row in rows {
        for (before, column) in &varying {
            match before[..] {
                [comma] => out.push(comma),
                _ => out.extend_from_slice(before),
            }
            match column {
                Values::Numbers(values) => push_number(values[row], &mut out),
                Values::Texts(texts) => push_text(&texts[row], &mut out),
                _ => unreachable!("it was written as fixed text"),
            }
        }
        out.extend_from_slice(&fixed);
    }
    out
}

/// Reads the table that [`write`] wrote into a folder. Lines that differ only in what are lists make one row. A column
/// that the file lacks, because an earlier version wrote it, is undefined.
pub fn read<R: Row>(folder: &Path) -> Result<Vec<R>, Error> {
    let path = folder.join(R::FILE);
    let fail = |cause: &dyn std::fmt::Display| Error::unreadable(&path, cause);
    let mut reader = csv::Reader::from_path(&path).map_err(|error| fail(&error))?;
    let header = reader.headers().map_err(|error| fail(&error))?.clone();
    // After `point` come the swept keys, whose values follow from it.
    let point = header.iter().position(|name| name == POINT);
    let columns: Vec<_> = header.iter().take(point.unwrap_or(usize::MAX)).map(R::column).collect();
    let mut blank = R::default();
    let others = R::COLUMNS.iter().find(|column| (column.field_mut)(&mut blank).as_named().is_some());
    let is_list: Vec<bool> = columns
        .iter()
        .map(|column| column.map_or(others.is_some(), |c| (c.field)(&blank).length().is_some()))
        .collect();
    let single: Vec<usize> = (0..columns.len()).filter(|&place| !is_list[place]).chain(point).collect();

    let (mut rows, mut line, mut first) = (Vec::<R>::new(), csv::StringRecord::new(), csv::StringRecord::new());
    while reader.read_record(&mut line).map_err(|error| fail(&error))? {
        let misfit = |place: usize| {
            let (number, name) = (line.position().map_or(0, csv::Position::line), &header[place]);
            fail(&format!("line {number}: found `{}`, which is no value of `{name}`", &line[place]))
        };
        let continues = is_list.contains(&true) && !rows.is_empty() && single.iter().all(|&at| line[at] == first[at]);
        if !continues {
            rows.push(R::default());
            first.clone_from(&line);
        }
        let row = rows.last_mut().expect("one was started");
        for (place, column) in columns.iter().enumerate().filter(|&(place, _)| is_list[place] || !continues) {
            let text = &line[place];
            let text = text.strip_prefix('\'').filter(|_| looks_like_formula(text)).unwrap_or(text);
            let read = match (column, others) {
                (Some(column), _) => (column.field_mut)(row).read(text),
                (None, Some(others)) => {
                    (others.field_mut)(row).as_named().and_then(|named| named.read_into(&header[place], text))
                }
                (None, None) => Some(()),
            };
            read.ok_or_else(|| misfit(place))?;
        }
        if let Some(place) = point.filter(|_| !continues) {
            let counted_from_one = line[place].parse::<usize>().ok();
            *row.point_mut() = counted_from_one.and_then(|point| point.checked_sub(1)).ok_or_else(|| misfit(place))?;
        }
    }
    Ok(rows)
}
