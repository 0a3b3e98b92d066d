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
    /// Whether the caller hears of multiply-adds, and not of steps.
    reports_work: bool,
}

impl<'a> Progress<'a> {
    pub fn new(proceed: &'a (dyn Fn(usize) -> bool + Sync)) -> Self {
        Self { proceed, steps: 0, work: 0, reports_work: false }
    }

    /// For a solve, which has no steps to count.
    pub fn of_work(proceed: &'a (dyn Fn(usize) -> bool + Sync)) -> Self {
        Self { reports_work: true, ..Self::new(proceed) }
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
        let (steps, work) = (std::mem::take(&mut self.steps), std::mem::take(&mut self.work));
        if (self.proceed)(if self.reports_work { work } else { steps }) { Ok(()) } else { Err(Cancelled) }
    }
}
