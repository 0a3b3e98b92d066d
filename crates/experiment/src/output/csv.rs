//! Result tables as CSV, with numbers that read back exactly.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use crate::{Block, Cell, Column, Error, Table};

/// Rows are formatted in pieces of this many, side by side.
const PIECE: usize = 1024;
const PIECES_AT_ONCE: usize = 64;
/// Columns that hold names, even where a name looks like a number.
const TEXT_COLUMNS: [&str; 3] = ["algorithm", "source", "label"];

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

/// `columns` come first, whether or not the table has them.
pub fn write(table: &Table, columns: &[&str], out: &mut dyn Write) -> io::Result<()> {
    let header: indexmap::IndexSet<&str> = columns.iter().copied().chain(table.header()).collect();
    let mut line = Vec::new();
    for name in &header {
        push_text(name, &mut line);
        line.push(b',');
    }
    line.pop();
    line.push(b'\n');
    out.write_all(&line)?;

    let header: Vec<&str> = header.into_iter().collect();
    let pieces: Vec<_> =
        table.blocks.iter().flat_map(|block| (0..block.length).step_by(PIECE).map(move |at| (block, at))).collect();
    for pieces in pieces.chunks(PIECES_AT_ONCE) {
        let texts: Vec<_> = pieces.par_iter().map(|&(block, start)| rows(block, start, &header)).collect();
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

fn rows(block: &Block, start: usize, header: &[&str]) -> Vec<u8> {
    // Each varying column with the text that comes before it, which is the same on every row.
    let (mut varying, mut fixed) = (Vec::new(), Vec::new());
    for name in header {
        match block.columns.get(*name) {
            None | Some(Column::Same(Cell::Empty)) => {}
            Some(Column::Same(Cell::Number(value))) => push_number(*value, &mut fixed),
            Some(Column::Same(cell)) => push_text(&cell.to_string(), &mut fixed),
            Some(column) => varying.push((std::mem::take(&mut fixed), column)),
        }
        fixed.push(b',');
    }
    fixed.pop();
    fixed.push(b'\n');
    let rows = start..block.length.min(start + PIECE);
    let mut out = Vec::with_capacity(rows.len() * (20 * varying.len() + 40));
    for row in rows {
        for (before, column) in &varying {
            match before[..] {
                [comma] => out.push(comma),
                _ => out.extend_from_slice(before),
            }
            match column {
                Column::Numbers(values) => push_number(values[row], &mut out),
                Column::Texts(texts) => push_text(&texts[row], &mut out),
                Column::Same(_) => unreachable!("it was written as fixed text"),
            }
        }
        out.extend_from_slice(&fixed);
    }
    out
}

fn cell(name: &str, text: &str) -> Cell {
    match (text, text.parse::<f64>()) {
        ("", _) => Cell::Empty,
        _ if looks_like_formula(text) => text.strip_prefix('\'').unwrap_or(text).into(),
        _ if TEXT_COLUMNS.contains(&name) => text.into(),
        ("true" | "false", _) if ["converged", "stable"].contains(&name) => Cell::Flag(text == "true"),
        (_, Ok(number)) => number.into(),
        _ => text.into(),
    }
}

/// Reads a table that [`write`] wrote. Rows that differ only in the `varying` columns make one block.
pub fn read(path: &Path, varying: &[&str]) -> Result<Table, Error> {
    let fail = |cause: &dyn std::fmt::Display| Error::input(path.display(), cause);
    let mut reader = csv::Reader::from_path(path).map_err(|error| fail(&error))?;
    let header = reader.headers().map_err(|error| fail(&error))?.clone();
    let varies: Vec<bool> = header.iter().map(|name| varying.contains(&name)).collect();
    let (mut table, mut row, mut first) = (Table::default(), csv::StringRecord::new(), csv::StringRecord::new());
    while reader.read_record(&mut row).map_err(|error| fail(&error))? {
        let continues = !first.is_empty()
            && !varying.is_empty()
            && row.iter().zip(&first).zip(&varies).all(|((a, b), &v)| v || a == b);
        if !continues {
            let mut block = Block::new(0);
            for ((name, text), &varies) in header.iter().zip(&row).zip(&varies) {
                if varies {
                    block.fill(name, [])
                } else {
                    block.set(name, cell(name, text))
                };
            }
            table.blocks.push(block);
            first.clone_from(&row);
        }
        let block = table.blocks.last_mut().expect("one was started");
        block.length += 1;
        for (column, text) in block.columns.values_mut().zip(&row) {
            if let Column::Numbers(values) = column {
                let line = row.position().map_or(0, csv::Position::line);
                let not_number = |_| fail(&format!("line {line}: found `{text}`, expected a number"));
                values.push(if text.is_empty() { f64::NAN } else { text.parse().map_err(not_number)? });
            }
        }
    }
    for column in table.blocks.iter_mut().flat_map(|block| block.columns.values_mut()) {
        if matches!(column, Column::Numbers(values) if values.iter().all(|value| value.is_nan())) {
            *column = Column::Same(Cell::Empty);
        }
    }
    Ok(table)
}
