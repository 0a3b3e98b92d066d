//! Numbers in which a comma or a point may be grouping thousands.

use super::dialect;
use super::row::Batch;

/// What the numbers of a table have shown so far.
#[derive(Debug, Default)]
pub(super) struct Marks {
    /// The first number with each mark, and its line.
    comma: Option<(usize, String)>,
    point: Option<(usize, String)>,
    /// Whether some comma cannot be grouping thousands.
    has_decimal_comma: bool,
}

impl Marks {
    pub fn add(&mut self, batch: &Batch) -> Result<(), String> {
        let marked = |mark: char| {
            let rows = batch.rows.iter().filter(move |_| mark == '.' || batch.has_commas);
            let cells = rows.flat_map(|row| row.all_cells().map(move |cell| (row.line, cell)));
            cells.filter(move |(_, cell)| cell.contains(mark) && dialect::number(cell).is_some())
        };
        for (first, mark) in [(&mut self.comma, ','), (&mut self.point, '.')] {
            *first = first.take().or_else(|| marked(mark).next().map(|(line, cell)| (line, cell.into())));
        }
        self.has_decimal_comma =
            self.has_decimal_comma || !marked(',').all(|(_, cell)| dialect::could_group_thousands(cell));
        match (&self.comma, &self.point) {
            (Some((line, cell)), Some((other_line, other))) => Err(format!(
                "line {line} has `{cell}` but line {other_line} has `{other}`; use one decimal mark and no thousands separator"
            )),
            _ => Ok(()),
        }
    }

    /// Where semicolons separate the cells, a comma is a decimal one.
    pub fn check(&self, separator: Option<u8>) -> Result<(), String> {
        match &self.comma {
            Some((line, cell)) if !self.has_decimal_comma && separator != Some(b';') => Err(format!(
                "line {line}: the comma in `{cell}` could mark decimals or thousands; use a decimal point and no thousands \
                 separator"
            )),
            _ => Ok(()),
        }
    }
}
