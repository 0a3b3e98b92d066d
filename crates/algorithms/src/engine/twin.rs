//! Evidence that an algorithm has forgotten its start.
//!
//! A curve that falls slowly looks flat. So well before the steady window, but after the last planned change, *twins* of the
//! algorithm start from somewhere else. They are fed the same signals, sampling decisions and link failures, and reach
//! the algorithm's level in the window only if it no longer matters where one began. They rest while there is nothing
//! to learn from them, so that they cost little.

use super::best_fit::best_fit;
use super::learner::Learner;
use super::powers::Powers;
use super::simulation::Simulation;
use super::tally::{Pairs, TwinKind, TwinTally};
use crate::random::Draws;
use crate::simd::Pack;
use crate::stages::context::{Context, Instant};
use crate::{Algorithm, Level, Rate, Signals, Source};

/// A twin has met the algorithm once their levels stay this close, instant by instant, over a whole stretch.
const CLOSE: f64 = 0.02;
/// They cannot meet soon while the algorithm's level is this many times that of the twin from the answer.
const FAR: f64 = 30.0;

/// The twins of an algorithm in a batch. Four batches give enough evidence, and one in eight keeps the cost low.
pub(super) fn kinds(algorithm: &Algorithm, simulation: &Simulation, batch: usize) -> Vec<TwinKind> {
    let excites_all_taps = simulation.signals.generated().is_some_and(|generated| generated.input.is_white());
    let wanted = [
        (TwinKind::FromAnswer, true),
        (TwinKind::Displaced, !excites_all_taps),
        (TwinKind::FreshState, algorithm.adapts_with_state() && !algorithm.drifts()),
        (TwinKind::FreshClock, algorithm.drifts()),
    ];
    let is_twinned = simulation.has_twins && batch.is_multiple_of(8) && batch < 32;
    wanted.into_iter().filter(|&(_, wanted)| wanted && is_twinned).map(|(kind, _)| kind).collect()
}

struct Twin<'a, L: Pack> {
    kind: TwinKind,
    learner: Learner<'a, L>,
    /// From then on it would only repeat the algorithm.
    has_met: bool,
    /// Sums over the runs and over the present stretch: of its level, and of the distance to the algorithm's.
    level: f64,
    gap: f64,
    /// Each run's level, summed over the steady window.
    window_level: L,
    window_gap: f64,
    /// [`Twin::state_gap`] when it started.
    first_state_gap: f64,
    /// [`Twin::state_kept`] when the steady window ended.
    last_state_kept: f64,
}

impl<L: Pack> Twin<'_, L> {
    /// By how much the adapt rule's state is larger or smaller than the algorithm's.
    fn state_gap(&self, leader: &Learner<L>) -> f64 {
        if self.kind.is_fresh() { (self.learner.adapt_state_size() - leader.adapt_state_size()).abs() } else { 0.0 }
    }

    /// The share of that gap which is left.
    fn state_kept(&self, leader: &Learner<L>) -> f64 {
        if self.has_met || self.first_state_gap == 0.0 { 0.0 } else { self.state_gap(leader) / self.first_state_gap }
    }
}

/// The twins of one algorithm on one batch.
pub(super) struct Twins<'a, L: Pack> {
    simulation: &'a Simulation,
    twins: Vec<Twin<'a, L>>,
    /// For each node, what stands for the system where there is none.
    best_fits: Vec<Vec<f64>>,
    displacements: Draws<L>,
    birth: usize,
    /// They rest until the algorithm's level over a stretch is down to this, and then start again.
    waiting_for: Option<f64>,
    stretch_length: usize,
    /// The instants of the present stretch so far, and the algorithm's level summed over them and the runs.
    instants: usize,
    own_level: f64,
    /// The algorithm's mean level in the last stretch.
    last_level: f64,
    own_window_level: L,
}

impl<'a, L: Pack> Twins<'a, L> {
    /// `None` if this batch has no twins.
    pub fn new(zero: L, simulation: &'a Simulation, algorithm: &'a Algorithm, context: Context) -> Option<Self> {
        let twin = |kind| {
            let learner = Learner::new(zero, algorithm, context);
            Twin {
                kind,
                learner,
                has_met: false,
                level: 0.0,
                gap: 0.0,
                window_level: zero,
                window_gap: 0.0,
                first_state_gap: 0.0,
                last_state_kept: 0.0,
            }
        };
        let twins: Vec<_> = kinds(algorithm, simulation, context.batch).into_iter().map(twin).collect();
        let window_start = *simulation.steady.start();
        let changes = simulation.signals.change_times().into_iter();
        let changes = changes.chain(algorithm.scheduled_changes.iter().copied()).filter(|&at| at <= window_start);
        // An early start gives twins time to arrive. But they share, and so hide, what a rule's state does to the error
        // after their start, as when a step size collapses or sampling stops.
        let has_state = algorithm.adapts_with_state() || algorithm.drifts() || algorithm.rate() != Rate::Constant;
        (!twins.is_empty()).then(|| Self {
            simulation,
            twins,
            best_fits: best_fits(simulation, algorithm),
            displacements: Draws::normal(zero, context.seed, "displaced twin", context.batch),
            birth: changes.fold(window_start.div_ceil(if has_state { 2 } else { 5 }), usize::max),
            waiting_for: None,
            stretch_length: (window_start / 16).max(16),
            instants: 0,
            own_level: 0.0,
            last_level: 0.0,
            own_window_level: zero,
        })
    }

    /// Takes the instant that `leader` has just taken, and in which it reached these `powers`.
    #[inline]
    pub fn follow(&mut self, now: &Instant<L>, leader: &Learner<L>, powers: &Powers<L>) {
        let end = *self.simulation.steady.end();
        if now.time + self.stretch_length <= self.birth || now.time > end {
            return;
        }
        let are_running = now.time > self.birth && self.waiting_for.is_none();
        for twin in self.twins.iter_mut().filter(|twin| are_running && !twin.has_met) {
            twin.learner.step(now, Some(leader));
        }
        self.own_window_level.vectorize(
            #[inline(always)]
            || self.measure(now, powers, leader, are_running),
        );
        if now.time == self.birth || (now.time > self.birth && self.instants == self.stretch_length) {
            self.review(now, leader);
        }
        if now.time == end {
            self.twins.iter_mut().for_each(|twin| twin.last_state_kept = twin.state_kept(leader));
        }
    }

    #[inline(always)]
    fn measure(&mut self, now: &Instant<L>, powers: &Powers<L>, leader: &Learner<L>, are_running: bool) {
        let (signals, live) = (&self.simulation.signals, leader.activity.live);
        let (own, in_window) = (powers.level(signals.level()), self.simulation.steady.contains(&now.time));
        self.instants += 1;
        self.own_level += own.total(live);
        if in_window {
            self.own_window_level += own;
        }
        for twin in self.twins.iter_mut().filter(|_| are_running) {
            let level = if twin.has_met { own } else { Powers::of(now, &twin.learner).level(signals.level()) };
            twin.level += level.total(live);
            let gap = (own - level).abs().total(live);
            twin.gap += gap;
            if in_window {
                twin.window_level += level;
                twin.window_gap += gap;
            }
        }
    }

    /// Decides, at the end of a stretch, what the twins do in the next.
    fn review(&mut self, now: &Instant<L>, leader: &Learner<L>) {
        let (own_level, from_answer) = (std::mem::take(&mut self.own_level), self.twins[0].level);
        let runs = f64::from(leader.activity.live.count_ones());
        self.last_level = own_level / (std::mem::take(&mut self.instants) as f64 * runs);
        if now.time == self.birth || self.waiting_for.is_some_and(|level| own_level <= level) {
            self.start(now, leader);
        } else if self.waiting_for.is_none() {
            for twin in &mut self.twins {
                twin.has_met |= twin.gap < CLOSE * own_level && twin.state_kept(leader) <= 0.5;
            }
            // A twin that has not moved yet, for want of a sample, says nothing of the steady level.
            self.waiting_for = Some(FAR * from_answer).filter(|&level| level > 0.0 && own_level > level);
        }
        self.twins.iter_mut().for_each(|twin| (twin.level, twin.gap) = (0.0, 0.0));
    }

    fn start(&mut self, now: &Instant<L>, leader: &Learner<L>) {
        let signals = &self.simulation.signals;
        // The displacement doubles the level. Without a system that is the NMSE, which it reaches through the input.
        let input_power = || signals.input_variance().iter().sum::<f64>() / signals.nodes() as f64;
        let energy =
            self.last_level / if signals.level() == Level::Nmsd { 1.0 } else { input_power().max(f64::MIN_POSITIVE) };
        let size = (energy / signals.taps as f64).sqrt();
        let displacement: Vec<L> = (0..signals.taps).map(|_| self.displacements.next() * size).collect();

        for twin in &mut self.twins {
            twin.learner.start_at(now, |node, tap| match (twin.kind, self.best_fits.get(node)) {
                (TwinKind::Displaced, _) => leader.estimates().rows[node][tap] + displacement[tap],
                (_, Some(best_fit)) => displacement[tap].constant(best_fit[tap]),
                (_, None) => now.systems.head(node)[tap],
            });
            twin.learner.take_state_of(leader, now.time, twin.kind.is_fresh());
            (twin.has_met, twin.first_state_gap) = (false, twin.state_gap(leader));
        }
        self.waiting_for = None;
    }

    pub fn finish(self) -> Vec<TwinTally> {
        let tally = |twin: &Twin<L>| {
            let runs = 0..twin.learner.activity.live.count_ones() as usize;
            let levels = Pairs::of(runs.map(|run| [self.own_window_level.run(run), twin.window_level.run(run)]));
            TwinTally { kind: twin.kind, levels, distance: twin.window_gap, state_kept: twin.last_state_kept }
        };
        self.twins.iter().map(tally).collect()
    }
}

/// For a recording without a system, the filter that fits best at each node and all those that it learns from.
fn best_fits(simulation: &Simulation, algorithm: &Algorithm) -> Vec<Vec<f64>> {
    let Signals { taps, system: None, source: Source::Recorded(recorded), .. } = &simulation.signals else {
        return Vec::new();
    };
    let (usable, mut fits) = (recorded.usable(*taps), vec![Vec::new(); recorded.nodes]);
    for group in &algorithm.groups {
        let fit = best_fit(recorded, &usable, *taps, group, simulation.steady.start() / 2..*simulation.steady.end());
        group.iter().for_each(|&node| fits[node].clone_from(&fit));
    }
    fits
}
