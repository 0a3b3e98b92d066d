//! Numeric matrices.

use crate::limits;

/// `(row, column, value)`.
pub(crate) type Entry = (usize, usize, f64);

pub(crate) struct Array {
    pub rows: usize,
    pub columns: usize,
    values: Values,
}

enum Values {
    /// All entries, row by row.
    Dense(Vec<f64>),
    /// Those that are not zero, in that order.
    Sparse(Vec<Entry>),
}

impl Array {
    pub fn dense(columns: usize, values: Vec<f64>) -> Self {
        Self { rows: values.len() / columns, columns, values: Values::Dense(values) }
    }

    pub fn sparse(rows: usize, columns: usize, entries: Vec<Entry>) -> Self {
        Self { rows, columns, values: Values::Sparse(entries) }
    }

    /// All entries, row by row.
    pub fn into_values(self) -> Result<Vec<f64>, String> {
        let entries = match self.values {
            Values::Dense(values) => return Ok(values),
            Values::Sparse(entries) => entries,
        };
        if self.rows as f64 * self.columns as f64 * 8.0 > limits::FILE_BYTES as f64 {
            let limit = limits::FILE_BYTES >> 20;
            return Err(format!("a {} × {} array is larger than the limit of {limit} MiB", self.rows, self.columns));
        }
        let mut values = vec![0.0; self.rows * self.columns];
        entries.into_iter().for_each(|(row, column, value)| values[row * self.columns + column] = value);
        Ok(values)
    }

    /// The same, where none may be missing or infinite.
    pub fn into_finite_values(self) -> Result<Vec<f64>, String> {
        let (columns, values) = (self.columns, self.into_values()?);
        values.iter().enumerate().try_for_each(|(at, &value)| check_finite((at / columns, at % columns, value)))?;
        Ok(values)
    }

    /// The entries that are not zero, but no more than `most`.
    pub fn into_entries(self, most: usize) -> Result<Vec<Entry>, String> {
        let entries: Vec<Entry> = match self.values {
            Values::Sparse(entries) => entries,
            Values::Dense(values) => {
                let filled = values.into_iter().enumerate().filter(|(_, value)| *value != 0.0);
                filled.take(most).map(|(at, value)| (at / self.columns, at % self.columns, value)).collect()
            }
        };
        entries.iter().copied().try_for_each(check_finite)?;
        Ok(entries)
    }
}

fn check_finite((row, column, value): Entry) -> Result<(), String> {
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
