//! Numeric matrices.

use crate::limits;

/// `(row, column, value)`.
pub(crate) type Entry = (usize, usize, f64);

pub(crate) struct Array {
    pub rows: usize,
    pub columns: usize,
    values: Values,
    /// The samples in a second, if it is a sound.
    pub rate: Option<u32>,
}

enum Values {
    ByRows(Vec<f64>),
    ByColumns(Vec<f64>),
    /// The entries that are not zero. Those at one place add up.
    Sparse(Vec<Entry>),
}

impl Array {
    pub fn by_rows(rows: usize, columns: usize, values: Vec<f64>) -> Self {
        Self { rows, columns, values: Values::ByRows(values), rate: None }
    }

    pub fn by_columns(rows: usize, columns: usize, values: Vec<f64>) -> Self {
        Self::by_rows(columns, rows, values).transposed()
    }

    pub fn sparse(rows: usize, columns: usize, entries: Vec<Entry>) -> Self {
        Self { rows, columns, values: Values::Sparse(entries), rate: None }
    }

    /// The rows and the columns of an array of any shape, once its axes of length 1 are left out as far as needed.
    pub fn plane(shape: &[usize]) -> Result<[usize; 2], String> {
        let long: Vec<usize> = shape.iter().copied().filter(|&length| length != 1).collect();
        match (shape, &long[..]) {
            _ if shape.contains(&0) => Err("it is empty".into()),
            (&[rows, columns], _) | (_, &[rows, columns]) => Ok([rows, columns]),
            (_, []) => Ok([1, 1]),
            (_, &[rows]) => Ok([rows, 1]),
            _ => {
                let shape: Vec<_> = shape.iter().map(usize::to_string).collect();
                Err(format!(
                    "found an array of {}, expected a vector or a matrix; save one slice of it",
                    shape.join(" × ")
                ))
            }
        }
    }

    pub fn is_sparse(&self) -> bool {
        matches!(self.values, Values::Sparse(_))
    }

    pub fn transposed(self) -> Self {
        let values = match self.values {
            Values::ByRows(values) => Values::ByColumns(values),
            Values::ByColumns(values) => Values::ByRows(values),
            Values::Sparse(entries) => {
                Values::Sparse(entries.into_iter().map(|(row, column, x)| (column, row, x)).collect())
            }
        };
        Self { rows: self.columns, columns: self.rows, values, ..self }
    }

    /// Turns each stored value that `is_missing` into NaN.
    pub fn mark(&mut self, is_missing: impl Fn(f64) -> bool) {
        let mark = |value: &mut f64| *value = if is_missing(*value) { f64::NAN } else { *value };
        match &mut self.values {
            Values::ByRows(values) | Values::ByColumns(values) => values.iter_mut().for_each(mark),
            Values::Sparse(entries) => entries.iter_mut().map(|entry| &mut entry.2).for_each(mark),
        }
    }

    /// All entries, row by row.
    pub fn into_values(self) -> Result<Vec<f64>, String> {
        let Self { rows, columns, values, .. } = self;
        match values {
            Values::ByColumns(values) if rows > 1 && columns > 1 => {
                Ok((0..rows).flat_map(|row| values[row..].iter().step_by(rows)).copied().collect())
            }
            Values::ByRows(values) | Values::ByColumns(values) => Ok(values),
            Values::Sparse(entries) => {
                check_size(rows, columns)?;
                let mut values = vec![0.0; rows * columns];
                entries.into_iter().for_each(|(row, column, value)| values[row * columns + column] += value);
                Ok(values)
            }
        }
    }

    /// The same, where none may be missing or infinite.
    pub fn into_finite_values(self) -> Result<Vec<f64>, String> {
        let (columns, values) = (self.columns, self.into_values()?);
        values.iter().enumerate().try_for_each(|(at, &value)| check_finite((at / columns, at % columns, value)))?;
        Ok(values)
    }

    /// The entries that are not zero, row by row, but no more than `most`.
    pub fn into_entries(self, most: usize) -> Vec<Entry> {
        let Self { rows, columns, values, .. } = self;
        let filled = |values: Vec<f64>| values.into_iter().enumerate().filter(|(_, value)| *value != 0.0).take(most);
        let mut entries: Vec<Entry> = match values {
            Values::Sparse(entries) => entries,
            Values::ByRows(values) => filled(values).map(|(at, value)| (at / columns, at % columns, value)).collect(),
            Values::ByColumns(values) => filled(values).map(|(at, value)| (at % rows, at / rows, value)).collect(),
        };
        entries.sort_by_key(|&(row, column, _)| (row, column));
        entries.dedup_by(|later, first| {
            let is_same = (later.0, later.1) == (first.0, first.1);
            first.2 += if is_same { later.2 } else { 0.0 };
            is_same
        });
        entries.retain(|entry| entry.2 != 0.0);
        entries
    }
}

/// Refuses an array that is too large to be held in full.
pub(crate) fn check_size(rows: usize, columns: usize) -> Result<(), String> {
    if rows.saturating_mul(columns) > limits::RECORDED_VALUES {
        return Err(format!(
            "a {rows} × {columns} array is larger than the limit of {} values",
            limits::RECORDED_VALUES
        ));
    }
    Ok(())
}

pub(crate) fn check_finite((row, column, value): Entry) -> Result<(), String> {
    if value.is_finite() {
        return Ok(());
    }
    Err(format!("row {}, column {}: found {value}, expected a finite number", row + 1, column + 1))
}

/// The name of the node that a number in a matrix stands for.
pub(crate) fn node_of(number: f64) -> String {
    // Adding 0 turns −0 into 0.
    (number + 0.0).to_string()
}
