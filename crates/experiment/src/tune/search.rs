//! Which values to try next. It follows from the candidates so far alone.
//!
//! A few candidates are spread over the ranges, or set where a model points. Each later one is the best place on a
//! [surface](super::surface) through those that have settled. A place counts as settled if the nearest candidate is, so
//! the edge of stability is found by halving.

use difflab_results::Reason;
use difflab_results::rows::Summary;

use super::goal::Goal;
use super::knob::Knob;
use super::surface::{Surface, distance};

/// The most candidates for one parameter, and for each of several.
const BUDGET_OF_ONE: usize = 11;
const BUDGET_OF_EACH: usize = 22;
/// Positions that are closer than this count as the same.
const SAME: f64 = 2e-4;
/// The first step from where a model points.
const FIRST_STEP: f64 = 0.03;

/// Values that have been tried.
#[derive(Clone)]
pub struct Candidate {
    /// From 0 to 1 in each range.
    pub position: Vec<f64>,
    /// `None` if the algorithm cannot be built with them.
    pub row: Option<Box<Summary>>,
    /// `None` unless it has settled, and has all that the goal asks about.
    pub scores: Option<Vec<f64>>,
    /// Whether it settles so late that it might not on other signals. It then wins only if it alone meets the goal.
    pub is_late: bool,
}

impl Candidate {
    /// Whether it might have settled in good time with more iterations or runs.
    pub fn is_unsettled(&self) -> bool {
        self.is_late || (!self.has_failed() && self.row.as_ref().is_some_and(|row| !row.converged))
    }

    fn has_failed(&self) -> bool {
        self.row
            .as_ref()
            .is_none_or(|row| row.has_diverged() || row.is_unstable() || row.reason == Some(Reason::Bursts))
    }
}

pub struct Search<'a> {
    pub knobs: &'a [Knob],
    pub goal: &'a Goal,
    /// Where a model points.
    pub start: Option<&'a [f64]>,
    pub tried: &'a [Candidate],
}

pub fn budget(knobs: usize) -> usize {
    if knobs == 1 { BUDGET_OF_ONE } else { BUDGET_OF_EACH * knobs }
}

/// Points that fill a cube evenly however many are taken: the multiples of irrational steps.
pub fn spread(axes: usize) -> impl Iterator<Item = Vec<f64>> {
    let ratio = (0..60).fold(2.0, |ratio: f64, _| libm::pow(1.0 + ratio, 1.0 / (axes + 1) as f64));
    let steps: Vec<f64> = (1..=axes).map(|axis| libm::pow(ratio, -(axis as f64))).collect();
    (0..u32::MAX).map(move |count| steps.iter().map(|step| (0.5 + f64::from(count) * step).fract()).collect())
}

impl Search<'_> {
    /// The positions to try next. There are none when the search is over.
    pub fn proposals(&self) -> Vec<Vec<f64>> {
        let left = budget(self.knobs.len()).saturating_sub(self.tried.len());
        if self.settled().any(|(_, scores)| self.goal.is_reached(scores)) {
            return Vec::new();
        }
        let mut chosen = Vec::new();
        for position in self.first_positions().into_iter().map(|position| self.snapped(position)) {
            if self.clearance(&position, &chosen) > SAME {
                chosen.push(position);
            }
        }
        if chosen.is_empty() {
            chosen = self.improvements();
        }
        chosen.into_iter().take(left).collect()
    }

    /// The candidate that meets the goal best, or else comes nearest. One that has not settled never does.
    pub fn winner(&self) -> Option<&Candidate> {
        let rank = |candidate: &Candidate| {
            let scores = candidate.scores.as_ref()?;
            let (shortfall, late) = (self.goal.shortfall(scores), f64::from(candidate.is_late));
            Some([if shortfall > 0.0 { 1.0 + late } else { 0.0 }, shortfall, late, self.goal.merit(scores)])
        };
        let ranked = self.tried.iter().filter_map(|candidate| Some((candidate, rank(candidate)?)));
        ranked.min_by(|(_, a), (_, b)| a.partial_cmp(b).expect("scores are finite")).map(|(candidate, _)| candidate)
    }

    /// Whether the search may go on near a candidate. An objective is not followed among the late ones.
    fn is_open(&self, candidate: &Candidate) -> bool {
        let is_needed = || {
            self.winner().is_some_and(|winner| {
                winner.is_late || winner.scores.as_ref().is_some_and(|scores| self.goal.shortfall(scores) > 0.0)
            })
        };
        candidate.scores.is_some() && (!candidate.is_late || self.goal.is_determined || is_needed())
    }

    fn settled(&self) -> impl Iterator<Item = (&[f64], &[f64])> {
        self.tried.iter().filter_map(|candidate| Some((&candidate.position[..], candidate.scores.as_deref()?)))
    }

    fn snapped(&self, mut position: Vec<f64>) -> Vec<f64> {
        position.iter_mut().zip(self.knobs).for_each(|(position, knob)| *position = knob.snapped(*position));
        position
    }

    fn first_positions(&self) -> Vec<Vec<f64>> {
        let axes = self.knobs.len();
        match self.start.filter(|_| self.goal.is_determined) {
            Some(start) if self.tried.is_empty() => vec![start.into()],
            Some(start) if self.tried[0].scores.is_some() => {
                let step = |axis: usize| if start[axis] > 0.5 { -FIRST_STEP } else { FIRST_STEP };
                (0..axes)
                    .map(|axis| (0..axes).map(|other| start[other] + f64::from(other == axis) * step(axis)).collect())
                    .collect()
            }
            _ => {
                let everywhere = match axes {
                    1 => vec![vec![0.5], vec![0.2], vec![0.8]],
                    _ => spread(axes).take(6 * axes).collect(),
                };
                self.start.map(Vec::from).into_iter().chain(everywhere).collect()
            }
        }
    }

    /// The distance to the nearest position that has been tried or `chosen`.
    fn clearance(&self, at: &[f64], chosen: &[Vec<f64>]) -> f64 {
        let others = self.tried.iter().map(|candidate| &candidate.position).chain(chosen);
        others.map(|other| distance(at, other)).fold(f64::INFINITY, f64::min)
    }

    /// The two candidates that are nearest.
    fn neighbours(&self, at: &[f64]) -> [&Candidate; 2] {
        let mut nearest = [(f64::INFINITY, &self.tried[0]); 2];
        for found in self.tried.iter().map(|candidate| (distance(at, &candidate.position), candidate)) {
            if found.0 < nearest[0].0 {
                nearest = [found, nearest[0]];
            } else if found.0 < nearest[1].0 {
                nearest[1] = found;
            }
        }
        nearest.map(|(_, candidate)| candidate)
    }

    fn improvements(&self) -> Vec<Vec<f64>> {
        let (surface, mut chosen) = (Surface::new(&self.settled().collect::<Vec<_>>()), Vec::new());
        let unspent = 1.0 - self.tried.len() as f64 / budget(self.knobs.len()) as f64;
        // Each keeps its distance from all others. The wider ones make up for what the surface does not know.
        let clearances = if self.knobs.len() == 1 { vec![0.0] } else { vec![0.0, 0.012, 0.02 + 0.12 * unspent] };
        for least in clearances {
            let merit = |at: &[f64]| {
                let is_open = self.clearance(at, &chosen) >= least && self.is_open(self.neighbours(at)[0]);
                surface.as_ref().filter(|_| is_open).map(|surface| self.goal.merit(&surface.scores(at)))
            };
            let is_new = |at: &Vec<f64>| self.clearance(at, &chosen) > SAME;
            let best = self.lowest(merit).filter(is_new).or_else(|| self.least_known(&chosen).filter(is_new));
            chosen.extend(best);
        }
        chosen
    }

    /// A position far from all others. Between a candidate that is too slow and one that fails, some may well settle.
    fn least_known(&self, chosen: &[Vec<f64>]) -> Option<Vec<f64>> {
        self.lowest(|at| {
            let promise = match self.neighbours(at) {
                [nearest, _] if nearest.scores.is_some() => 3.0,
                [nearest, next] if nearest.has_failed() != next.has_failed() || next.scores.is_some() => 2.0,
                _ => 1.0,
            };
            Some(-promise * self.clearance(at, chosen))
        })
    }

    /// Where a function is least, by ever smaller clouds of positions around the best so far.
    fn lowest(&self, function: impl Fn(&[f64]) -> Option<f64>) -> Option<Vec<f64>> {
        let (axes, mut best) = (self.knobs.len(), None::<(f64, Vec<f64>)>);
        let consider = |best: &mut Option<(f64, Vec<f64>)>, position: Vec<f64>| {
            let position = self.snapped(position);
            let value = function(&position).filter(|value| best.as_ref().is_none_or(|(least, _)| value < least));
            value.into_iter().for_each(|value| *best = Some((value, position.clone())));
        };
        let mut cloud = spread(axes);
        let everywhere = cloud.by_ref().take(128 * axes).chain(self.settled().map(|(position, _)| position.into()));
        everywhere.for_each(|position| consider(&mut best, position));
        for radius in (0..18).map(|round| 0.15 * libm::pow(0.66, f64::from(round))) {
            for offsets in cloud.by_ref().take(6 * axes * axes) {
                let centre = best
                    .as_ref()
                    .map(|(_, position)| &position[..])
                    .or(self.winner().map(|winner| &winner.position[..]))?;
                let position =
                    centre.iter().zip(offsets).map(|(centre, offset)| centre + radius * (2.0 * offset - 1.0)).collect();
                consider(&mut best, position);
            }
        }
        best.map(|(_, position)| position)
    }
}
