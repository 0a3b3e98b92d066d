//! Evidence that an algorithm has forgotten its start.
//!
//! A curve that falls slowly looks flat. So halfway to the steady window, or at the last planned change, a *twin* of the
//! algorithm starts at the answer. It is fed the same signals, sampling decisions and link failures. Its error rises to
//! the steady level while the algorithm's falls to it, and the two agree in the window only if neither remembers where
//! it began. A twin rests while there is nothing to learn from it, so that it costs little.

use super::learner::Learner;
use super::meter::Powers;
use super::phase::Context;
use super::source::Instant;
use super::{Pairs, Simulation};
use crate::Algorithm;
use crate::simd::Pack;

/// The two have met once their levels stay this close, instant by instant, over a whole stretch.
const CLOSE: f64 = 0.02;
/// They cannot meet soon while the algorithm's level is this many times the twin's.
const FAR: f64 = 30.0;

/// What a twin's adapt rule starts from. Either kind alone misses some slow curves.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// The algorithm's own state. It finds an error that is frozen in by a step size which has collapsed.
    Heir,
    /// Fresh state. It finds a step size that is itself still on its way.
    Newborn,
}

impl Kind {
    /// The twins of an algorithm in a batch. Four batches give enough evidence, and one in eight keeps the cost low.
    pub fn all(algorithm: &Algorithm, batch: usize) -> &'static [Self] {
        match (batch.is_multiple_of(8) && batch < 32, algorithm.adapt.state_width()) {
            (false, _) => &[],
            (true, 0) => &[Self::Heir],
            (true, _) => &[Self::Heir, Self::Newborn],
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Running,
    /// It would only repeat the algorithm.
    Met,
    /// It rests until the algorithm's level is down to this, and then starts again.
    Waiting(f64),
}

/// Sums over the runs and over a stretch of instants.
#[derive(Clone, Copy, Default)]
struct Stretch {
    instants: usize,
    own_level: f64,
    twin_level: f64,
    gap: f64,
}

pub(super) struct Twin<'a, L: Pack> {
    simulation: &'a Simulation,
    kind: Kind,
    learner: Learner<'a, L>,
    /// What stands for the system where there is none.
    best_fit: Option<&'a [L]>,
    status: Status,
    birth: usize,
    stretch_length: usize,
    stretch: Stretch,
    /// Each run's levels, summed over the steady window.
    own_level: L,
    twin_level: L,
}

impl<'a, L: Pack> Twin<'a, L> {
    pub fn new(
        zero: L,
        kind: Kind,
        simulation: &'a Simulation,
        algorithm: &'a Algorithm,
        best_fit: Option<&'a [L]>,
        context: Context,
    ) -> Self {
        let window_start = *simulation.steady.start();
        let changes = simulation.signals.changes().iter().map(|change| change.at);
        let changes = changes.chain(algorithm.scheduled_changes.iter().copied()).filter(|&at| at <= window_start);
        Self {
            simulation,
            kind,
            learner: Learner::new(zero, algorithm, context),
            best_fit,
            status: Status::Running,
            birth: changes.fold(window_start.div_ceil(2), usize::max),
            stretch_length: (window_start / 16).max(16),
            stretch: Stretch::default(),
            own_level: zero,
            twin_level: zero,
        }
    }

    /// Takes the instant that `leader` has just taken, and in which it reached these `powers`.
    #[inline]
    pub fn follow(&mut self, now: &Instant<L>, leader: &Learner<L>, powers: &Powers<L>) {
        if now.time == self.birth {
            self.start(now, leader);
        } else if now.time > self.birth && now.time <= *self.simulation.steady.end() {
            if self.status == Status::Running {
                self.learner.step_like(now, leader);
            }
            self.own_level.vectorize(
                #[inline(always)]
                || self.measure(now, powers),
            );
            if self.stretch.instants == self.stretch_length {
                self.review(now, leader);
            }
        }
    }

    fn start(&mut self, now: &Instant<L>, leader: &Learner<L>) {
        self.learner.start_at(self.best_fit.unwrap_or(now.system), now);
        if self.kind == Kind::Heir {
            self.learner.adapt.state_mut().copy_from_slice(leader.adapt.state());
        }
        self.status = Status::Running;
    }

    #[inline(always)]
    fn measure(&mut self, now: &Instant<L>, powers: &Powers<L>) {
        let (signals, live) = (&self.simulation.signals, self.learner.board.live);
        let own = powers.level(signals);
        let twin = match self.status {
            Status::Running => Powers::of(now, &self.learner.board).level(signals),
            Status::Met => own,
            Status::Waiting(_) => own.constant(0.0),
        };
        self.stretch.instants += 1;
        self.stretch.own_level += own.total(live);
        self.stretch.twin_level += twin.total(live);
        self.stretch.gap += (own - twin).abs().total(live);
        if self.simulation.steady.contains(&now.time) {
            self.own_level += own;
            self.twin_level += twin;
        }
    }

    /// Decides, at the end of a stretch, what the twin does in the next.
    fn review(&mut self, now: &Instant<L>, leader: &Learner<L>) {
        let Stretch { own_level, twin_level, gap, .. } = std::mem::take(&mut self.stretch);
        match self.status {
            Status::Running if gap < CLOSE * own_level => self.status = Status::Met,
            // A twin that has not moved yet, for want of a sample, says nothing of the steady level.
            Status::Running if own_level > FAR * twin_level && twin_level > 0.0 => {
                self.status = Status::Waiting(FAR * twin_level)
            }
            Status::Waiting(level) if own_level <= level => self.start(now, leader),
            _ => {}
        }
    }

    /// The algorithm's level in the steady window, and the twin's, run by run.
    pub fn finish(self) -> Pairs {
        let runs = 0..self.learner.board.live.count_ones() as usize;
        Pairs::of(runs.map(|run| [self.own_level.run(run), self.twin_level.run(run)]))
    }
}
