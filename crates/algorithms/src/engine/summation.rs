//! The one order in which the tallies of batches are added.

use super::tally::Tally;

/// B batches fall into blocks of about √B. Each block is summed from left to right, and so are the blocks.
///
/// That holds two tallies however many runs there are. A batch or a block can be computed anywhere, and added to the
/// same bits.
pub struct Summation {
    batches: usize,
    block: usize,
    /// The batch that comes next.
    next: usize,
    /// The sum of the whole blocks so far, and that of the present one.
    closed: Option<Tally>,
    open: Option<Tally>,
}

impl Summation {
    /// For a simulation of so many `batches`, starting at the batch `first`.
    pub fn new(batches: usize, first: usize) -> Self {
        Self { batches, block: batches.isqrt().max(1), next: first, closed: None, open: None }
    }

    /// The batches in a block.
    pub fn block(&self) -> usize {
        self.block
    }

    /// Adds the tally of the next so many `batches`, which must be one batch, one block or all. The last block counts
    /// as a whole one.
    pub fn add(&mut self, tally: Tally, batches: usize) {
        let is_block = self.open.is_none() && batches == self.block;
        assert!(batches == 1 || is_block || (self.next == 0 && batches == self.batches), "it would change the order");
        self.open = merged(self.open.take(), Some(tally));
        self.next += batches;
        if self.next.is_multiple_of(self.block) {
            self.closed = merged(self.closed.take(), self.open.take());
        }
    }

    /// `None` if nothing was added.
    pub fn finish(self) -> Option<Tally> {
        merged(self.closed, self.open)
    }
}

fn merged(earlier: Option<Tally>, later: Option<Tally>) -> Option<Tally> {
    earlier.into_iter().chain(later).reduce(|earlier, later| earlier.merge(&later))
}
