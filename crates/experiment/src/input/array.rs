//! Numeric matrices.

use crate::limits;

/// A matrix, by its entries that are not zero.
pub(crate) struct Array {
    pub rows: usize,
    pub columns: usize,
    pub entries: Vec<(usize, usize, f64)>,
}

impl Array {
    /// All entries, row by row.
    pub fn dense(&self) -> Result<Vec<f64>, String> {
        if self.rows as f64 * self.columns as f64 * 8.0 > limits::FILE_BYTES as f64 {
            let limit = limits::FILE_BYTES >> 20;
            return Err(format!("a {} × {} array is larger than the limit of {limit} MiB", self.rows, self.columns));
        }
        let mut dense = vec![0.0; self.rows * self.columns];
        self.entries.iter().for_each(|&(row, column, value)| dense[row * self.columns + column] = value);
        Ok(dense)
    }
}

/// A matrix as text. Every number has a decimal point or an exponent, so no row can be taken for a header.
pub(crate) fn csv(columns: usize, values: &[f64]) -> String {
    let (mut text, mut buffer) = (String::new(), zmij::Buffer::new());
    for (index, &value) in values.iter().enumerate() {
        text.push_str(buffer.format(value));
        text.push(if (index + 1) % columns == 0 { '\n' } else { ',' });
    }
    text
}
