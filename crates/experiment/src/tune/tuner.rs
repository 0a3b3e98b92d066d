//! The tuning of one algorithm: its knobs, its goal, and what has been tried.

use serde_json::Value;

use difflab_results::Tuned;
use difflab_results::rows::Summary;

use super::goal::Goal;
use super::knob::Knob;
use super::search::{Candidate, Search};

/// How often a winner may give way, and by how many dB the first step back is at least worse. Each doubles that.
const STEPS_BACK: u32 = 4;
const FIRST_STEP_BACK: f64 = 0.1;

pub struct Tuner {
    pub name: String,
    /// The algorithm without its goal.
    pub tree: Value,
    pub knobs: Vec<Knob>,
    pub goal: Goal,
    /// A position at which the algorithm can be built.
    pub fallback: Vec<f64>,
    /// A candidate that settles later than this might not on other signals.
    pub latest_settling: f64,
    /// Whether a model is being searched, before any simulation.
    pub is_guided: bool,
    pub start: Option<Vec<f64>>,
    pub tried: Vec<Candidate>,
    /// Why there can be no search.
    pub obstacle: Option<String>,
    pub steps_back: u32,
}

impl Tuner {
    fn search(&self) -> Search<'_> {
        Search { knobs: &self.knobs, goal: &self.goal, start: self.start.as_deref(), tried: &self.tried }
    }

    /// The positions to try next. When a model has been searched, they start from its best.
    pub fn proposals(&mut self) -> Vec<Vec<f64>> {
        if self.obstacle.is_some() {
            return Vec::new();
        }
        let proposals = self.search().proposals();
        if !(proposals.is_empty() && self.is_guided) {
            return proposals;
        }
        let start = self.search().winner().map(|winner| winner.position.clone());
        (self.start, self.tried, self.is_guided) = (start, Vec::new(), false);
        self.search().proposals()
    }

    pub fn record(&mut self, position: Vec<f64>, row: Option<&Summary>) {
        let scores = row.filter(|row| row.converged).and_then(|row| self.goal.scores(row));
        let is_late = row.is_some_and(|row| row.settle_n > self.latest_settling);
        self.tried.push(Candidate { position, row: row.cloned().map(Box::new), scores, is_late });
    }

    /// The best values often lie at the edge of what settles, and may be beyond it on other signals. Then the winner and those
    /// that are about as good give way, if another meets the goal too. Says whether they did.
    pub fn step_back(&mut self) -> bool {
        let Some(best) = self.search().winner().and_then(|winner| winner.scores.clone()) else { return false };
        let edge = self.goal.merit(&best) + FIRST_STEP_BACK * f64::from(1 << self.steps_back);
        let goal = &self.goal;
        let is_safer = |scores: &Vec<f64>| goal.shortfall(scores) == 0.0 && goal.merit(scores) > edge;
        let has_choice = self.tried.iter().filter_map(|own| own.scores.as_ref()).any(is_safer);
        if goal.is_determined || self.steps_back == STEPS_BACK || !has_choice {
            return false;
        }
        self.tried.iter_mut().for_each(|own| own.scores = own.scores.take().filter(is_safer));
        self.steps_back += 1;
        true
    }

    /// The algorithm at a position.
    pub fn at(&self, position: &[f64]) -> Value {
        let mut tree = self.tree.clone();
        self.knobs.iter().zip(position).for_each(|(knob, &position)| knob.set(&mut tree, knob.value(position)));
        tree
    }

    /// The winner's position. If no candidate has settled, that which got furthest is run, to show why.
    pub fn position(&self) -> Vec<f64> {
        let level = |candidate: &Candidate| {
            let row = candidate.row.as_ref()?;
            [row.window_nmsd_db, row.window_nmse_db].into_iter().find(|level| !level.is_nan())
        };
        let furthest = self.tried.iter().filter_map(|own| Some((own, level(own)?))).min_by(|a, b| a.1.total_cmp(&b.1));
        self.search().winner().or(furthest.map(|(own, _)| own)).map_or(&self.fallback, |own| &own.position).clone()
    }

    /// What came of it at a point of the sweep.
    pub fn outcome(&self, point: usize) -> Tuned {
        let (search, position) = (self.search(), self.position());
        let values = || self.knobs.iter().zip(&position).map(|(knob, &position)| (knob, knob.value(position)));
        let listed = |keep: &dyn Fn(&Knob, f64) -> bool| {
            let kept = values().filter(|&(knob, value)| keep(knob, value));
            kept.map(|(knob, value)| format!("{} = {value}", knob.key())).collect::<Vec<_>>().join(", ")
        };
        let missed = match (search.winner().and_then(|winner| winner.row.as_ref()), listed(&Knob::ends_at)) {
            (None, _) => {
                let cause = self.obstacle.clone().unwrap_or_else(|| self.why_none_won());
                format!("{cause}. It is shown untuned, with {}", listed(&|_, _| true))
            }
            (Some(row), ends) => match self.goal.misses(row).join("; ") {
                misses if misses.is_empty() => misses,
                misses if !ends.is_empty() => format!("{misses}, at the end of the range with {ends}"),
                misses => match self.tried.iter().filter(|own| own.is_unsettled()).count() {
                    0 => misses,
                    count => format!(
                        "{misses}; {count} other candidates did not settle in good time, so more iterations may help"
                    ),
                },
            },
        };
        let at_ends = values().filter(|&(knob, value)| knob.ends_at(value)).map(|(knob, _)| knob.key()).collect();
        let values = values().filter(|_| search.winner().is_some()).map(|(knob, value)| (knob.key(), value)).collect();
        Tuned { point: point + 1, algorithm: self.name.clone(), values, at_ends, candidates: self.tried.len(), missed }
    }

    fn why_none_won(&self) -> String {
        let mut settled = self.tried.iter().filter_map(|own| own.row.as_deref()).filter(|row| row.converged);
        match settled.find_map(|row| self.goal.columns().find(|column| column.number(row).is_nan())) {
            Some(column) => format!("no candidate that settles has a {}", column.name),
            None => format!(
                "none of {} candidates settles; try more iterations or runs, or another range",
                self.tried.len()
            ),
        }
    }
}
