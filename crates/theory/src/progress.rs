//! Reporting progress and noticing cancellation, at a pace set by the work done.

/// Multiply-adds between two reports: about a millisecond.
const INTERVAL: usize = 4_000_000;

/// The caller asked to stop.
#[derive(Debug)]
pub struct Cancelled;

pub struct Progress<'a> {
    proceed: &'a (dyn Fn(usize) -> bool + Sync),
    steps: usize,
    work: usize,
}

impl<'a> Progress<'a> {
    pub fn new(proceed: &'a (dyn Fn(usize) -> bool + Sync)) -> Self {
        Self { proceed, steps: 0, work: 0 }
    }

    /// Counts one iteration of a recursion.
    pub fn step(&mut self) {
        self.steps += 1;
    }

    /// Counts multiply-adds, and reports if that is due.
    #[inline]
    pub fn work(&mut self, amount: usize) -> Result<(), Cancelled> {
        self.work = self.work.saturating_add(amount);
        if self.work < INTERVAL { Ok(()) } else { self.report() }
    }

    pub fn report(&mut self) -> Result<(), Cancelled> {
        self.work = 0;
        if (self.proceed)(std::mem::take(&mut self.steps)) { Ok(()) } else { Err(Cancelled) }
    }
}
