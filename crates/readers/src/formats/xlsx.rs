//! One sheet of an Excel workbook, as the cells of a table.

use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use super::choose;
use crate::table::row::{Batch, Builder};
use crate::{Header, Request, limits};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

fn damaged(error: XlsxError) -> String {
    format!("this workbook is damaged: {error}")
}

/// The sheets that hold something.
pub(super) fn sheets(bytes: &[u8]) -> Result<Vec<String>, String> {
    Ok(filled_sheets(&mut Xlsx::new(Cursor::new(bytes)).map_err(damaged)?))
}

fn filled_sheets(workbook: &mut Workbook) -> Vec<String> {
    let names = workbook.sheet_names();
    let is_filled = |name: &String| {
        // A sheet that is a chart has no cells to read.
        let Ok(mut cells) = workbook.worksheet_cells_reader(name) else { return false };
        std::iter::from_fn(|| cells.next_cell().ok().flatten()).any(|cell| *cell.get_value() != DataRef::Empty)
    };
    names.into_iter().filter(is_filled).collect()
}

pub(super) fn read(bytes: &[u8], request: &Request) -> Result<Batch, String> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let (all, filled) = (workbook.sheet_names(), filled_sheets(&mut workbook));
    let by_place = |name: &str| {
        all.get(name.parse::<usize>().ok()?.checked_sub(1)?).filter(|_| !all.iter().any(|other| other == name))
    };
    let named = request.sheet.as_deref().map(|name| by_place(name).map_or(name, String::as_str));
    let mut cells = workbook.worksheet_cells_reader(choose(&filled, named, "sheet")?).map_err(damaged)?;

    let first_line = if let Some(Header::Line(line)) = request.header { line } else { 1 };
    let (mut table, mut row, mut line, mut count) = (Builder::new(request), Vec::<String>::new(), first_line, 0);
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let (own_line, column) = (cell.get_position().0 as usize + 1, cell.get_position().1 as usize);
        let text = text(cell.get_value());
        if text.is_empty() || own_line < first_line {
            continue;
        }
        count +=
            own_line.saturating_sub(line) + (column + 1).saturating_sub(if own_line == line { row.len() } else { 0 });
        if own_line < line || count > limits::RECORDED_VALUES {
            return Err(format!(
                "its rows are out of order, or it has more than the limit of {} cells",
                limits::RECORDED_VALUES
            ));
        }
        while line < own_line {
            table.add_cells(line, std::mem::take(&mut row));
            line += 1;
        }
        row.resize(row.len().max(column + 1), String::new());
        row[column] = text;
    }
    table.add_cells(line, &row);
    Ok(table.finish())
}

/// A number keeps its bits, and a date is written so that it sorts.
fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if *number != 0.0 && !(1e-5..1e15).contains(&number.abs()) => format!("{number:e}"),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => text.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, thousandths) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{thousandths:03}")
        }
    }
}
