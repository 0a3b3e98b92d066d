//! The columns of a table as the rows of its transpose.

use std::ops::Range;

use super::row::{Batch, Builder, Row};
use crate::Request;

/// The cells in a batch of a transpose that is not read whole.
const BATCH_CELLS: usize = 1 << 17;

pub(super) struct Columns {
    rows: Vec<Row>,
    /// Those that have not been given yet.
    ahead: Range<usize>,
    in_a_batch: usize,
    request: Request,
}

impl Columns {
    pub fn new(mut rows: Vec<Row>, columns: Range<usize>, is_whole: bool, request: &Request) -> Self {
        rows.iter_mut().for_each(|row| row.set_margin(0));
        // The first batch decides the layout, and so needs some rows however long they are.
        let in_a_batch = if is_whole { usize::MAX } else { (BATCH_CELLS / rows.len()).max(100) };
        Self { rows, ahead: columns, in_a_batch, request: request.clone() }
    }

    /// The next batch, or `None` at the end.
    pub fn batch(&mut self) -> Option<Batch> {
        (!self.ahead.is_empty()).then(|| {
            let mut table = Builder::new(&self.request);
            for column in self.ahead.by_ref().take(self.in_a_batch) {
                table.add_cells(column + 1, self.rows.iter().map(|row| row.cell(column)));
            }
            table.finish()
        })
    }
}
