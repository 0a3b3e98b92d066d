//! An algorithm's `goal`, and how near a row of the summary comes to it.
//!
//! Every column is compared in decibels, so that a miss of 3% in a rate weighs about as much as one of 0.1 dB in a level.

use indexmap::IndexMap;
use serde_json::Value;

use difflab_formula::nearest;
use difflab_results::rows::Summary;
use difflab_results::statistics::decibels;
use difflab_results::{Column, Row, Unit};

use crate::error::{Context, Fault};

const BASELINE: &str = "baseline";
/// How far a level and any other column may be from its target, in dB, for a goal to be met.
const LEVEL_TOLERANCE: f64 = 0.1;
const RATE_TOLERANCE: f64 = 0.128;
/// The search goes on until it is this near a target, and stays this far inside a limit.
const CLOSE: f64 = 0.015;
/// What missing a condition by 1 dB costs, in dB of the objective.
const PENALTY: f64 = 10.0;
/// The weight of the level where targets leave nothing else to choose.
const TIE_BREAK: f64 = 0.02;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Relation {
    Equal,
    AtMost,
    AtLeast,
}

#[derive(Clone)]
struct Condition {
    column: Column<Summary>,
    relation: Relation,
    /// `None` stands for the baseline's value, until that is known.
    target: Option<f64>,
}

#[derive(Clone)]
pub struct Goal {
    /// The column to lower, with its weight. A negative weight raises it.
    objective: (Column<Summary>, f64),
    conditions: Vec<Condition>,
    /// Whether the targets alone fix the parameters.
    pub is_determined: bool,
}

impl Goal {
    /// For so many `knobs`. Without an objective of its own, it lowers the `level`.
    pub fn read(tree: &Value, knobs: usize, level: Column<Summary>) -> Result<Self, Fault> {
        let examples = "`{steady_nmsd_db: baseline}`, `{steady_sampled: {max: 0.1}}` or `{minimize: reach_n}`";
        let written = tree.as_object().filter(|map| !map.is_empty());
        let written =
            written.ok_or_else(|| Fault::new("", format!("found {tree}, expected a goal such as {examples}")))?;
        let (mut objective, mut conditions) = (None, Vec::new());
        for (key, value) in written {
            let weight = match key.as_str() {
                "minimize" | "minimise" => 1.0,
                "maximize" | "maximise" => -1.0,
                _ => {
                    conditions.extend(Condition::read(column(key).at(key)?, value).at(key)?);
                    continue;
                }
            };
            if objective.replace((column(&Fault::read::<String>(value).at(key)?).at(key)?, weight)).is_some() {
                return Err(Fault::new(key, "a goal has one objective; give the other column a `max` or a `min`"));
            }
        }
        let is_determined =
            conditions.iter().filter(|condition| condition.relation == Relation::Equal).count() >= knobs;
        let objective = objective.unwrap_or((level, if is_determined { TIE_BREAK } else { 1.0 }));
        Ok(Self { objective, conditions, is_determined })
    }

    /// The objective's column, and then that of each condition.
    pub fn columns(&self) -> impl Iterator<Item = Column<Summary>> {
        [self.objective.0].into_iter().chain(self.conditions.iter().map(|condition| condition.column))
    }

    pub fn needs_baseline(&self) -> bool {
        self.conditions.iter().any(|condition| condition.target.is_none())
    }

    /// Takes the baseline's values, or says which it lacks.
    pub fn take_baseline(&mut self, row: Option<&Summary>) -> Result<(), String> {
        for Condition { column, target, .. } in
            self.conditions.iter_mut().filter(|condition| condition.target.is_none())
        {
            let reason = row.and_then(|row| row.reason).map_or(String::new(), |reason| format!(" ({})", reason.key()));
            let value = row.map(|row| column.number(row)).filter(|value| value.is_finite());
            *target = Some(value.ok_or_else(|| format!("the baseline has no {}{reason}", column.name))?);
        }
        Ok(())
    }

    /// A row's [columns](Self::columns) in dB, if it has them all.
    pub fn scores(&self, row: &Summary) -> Option<Vec<f64>> {
        self.columns()
            .map(|column| Some(in_decibels(column, column.number(row))).filter(|score| score.is_finite()))
            .collect()
    }

    fn excesses(&self, scores: &[f64]) -> impl Iterator<Item = (&Condition, f64)> {
        self.conditions.iter().zip(&scores[1..]).map(|(condition, &score)| (condition, condition.excess(score)))
    }

    /// What the search lowers.
    pub fn merit(&self, scores: &[f64]) -> f64 {
        let missed = |(condition, excess): (&Condition, f64)| match condition.relation {
            Relation::Equal => excess,
            Relation::AtMost | Relation::AtLeast => (excess + CLOSE).max(0.0),
        };
        self.objective.1 * scores[0] + PENALTY * self.excesses(scores).map(missed).sum::<f64>()
    }

    /// By how many dB the conditions are missed beyond their tolerances.
    pub fn shortfall(&self, scores: &[f64]) -> f64 {
        self.excesses(scores).map(|(condition, excess)| (excess - condition.tolerance()).max(0.0)).sum()
    }

    /// Whether no search could do noticeably better.
    pub fn is_reached(&self, scores: &[f64]) -> bool {
        self.is_determined
            && self.excesses(scores).all(|(condition, excess)| excess <= condition.tolerance().min(CLOSE))
    }

    /// The conditions that a row misses, each with the value that it has.
    pub fn misses(&self, row: &Summary) -> Vec<String> {
        let miss = |condition: &Condition| {
            let Condition { column, relation, target } = *condition;
            let (found, words) = (column.number(row), ["", "at most ", "at least "][relation as usize]);
            let [target, nearest] = [target?, found].map(|value| column.unit.format(value));
            let text = format!("{} should be {words}{target}, and the nearest is {nearest}", column.name);
            (condition.excess(in_decibels(column, found)) > condition.tolerance()).then_some(text)
        };
        self.conditions.iter().filter_map(miss).collect()
    }
}

impl Condition {
    fn read(column: Column<Summary>, tree: &Value) -> Result<Vec<Self>, Fault> {
        let one = |relation, target: &Value| match target.as_f64() {
            Some(number) if number < 0.0 && column.unit != Unit::Decibels => {
                Err(Fault::new("", format!("found {number}, but this column is never below 0")))
            }
            Some(number) if number > 1.0 && column.unit == Unit::Share => {
                Err(Fault::new("", format!("found {number}, but this column is a share from 0 to 1")))
            }
            None if target != BASELINE => Err(Fault::new(
                "",
                format!("found {target}, expected a number, `{BASELINE}`, or those under `max` or `min`"),
            )),
            target => Ok(Self { column, relation, target }),
        };
        let limit = |(key, target): (&String, &Value)| match key.as_str() {
            "max" => one(Relation::AtMost, target).at(key),
            "min" => one(Relation::AtLeast, target).at(key),
            _ => Err(Fault::new(key, format!("unknown key `{key}`, expected `max` or `min`"))),
        };
        match Fault::read::<IndexMap<String, Value>>(tree) {
            Ok(_) if tree["min"].as_f64().zip(tree["max"].as_f64()).is_some_and(|(min, max)| min > max) => {
                Err(Fault::new("min", "it is above `max`, so nothing can meet both"))
            }
            Ok(limits) if !limits.is_empty() => limits.iter().map(limit).collect(),
            _ => one(Relation::Equal, tree).map(|condition| vec![condition]),
        }
    }

    /// How far a score is from the target or beyond the limit, in dB. It is negative inside a limit.
    fn excess(&self, score: f64) -> f64 {
        let above = score - in_decibels(self.column, self.target.expect("the baseline comes first"));
        match self.relation {
            Relation::Equal => above.abs(),
            Relation::AtMost => above,
            Relation::AtLeast => -above,
        }
    }

    fn tolerance(&self) -> f64 {
        match (self.relation, self.column.unit, self.target) {
            (Relation::AtMost | Relation::AtLeast, ..) => 0.0,
            (_, Unit::Decibels, _) => LEVEL_TOLERANCE,
            // An instant cannot be split.
            (_, Unit::Count, Some(target)) => RATE_TOLERANCE.max(decibels(1.0 + 0.6 / target.max(1.0))),
            _ => RATE_TOLERANCE,
        }
    }
}

fn in_decibels(column: Column<Summary>, value: f64) -> f64 {
    if column.unit == Unit::Decibels { value } else { decibels(value + 1e-12) }
}

/// The columns that say how well an algorithm does, or what it costs.
pub fn columns() -> impl Iterator<Item = Column<Summary>> {
    Summary::COLUMNS.iter().copied().filter(|column| {
        let words: Vec<&str> = column.name.split('_').collect();
        ["steady", "window", "total", "reach", "settle", "switch", "curve"].contains(&words[0])
            && !words.iter().any(|word| ["low", "high", "se"].contains(word))
    })
}

fn column(name: &str) -> Result<Column<Summary>, Fault> {
    columns().find(|column| column.name == name).ok_or_else(|| {
        let names = || columns().map(|column| column.name);
        let longer = names().find(|known| known.split('_').any(|word| word == name.trim_end_matches("_db")));
        let advice = match longer.or_else(|| nearest(name, names().chain(["minimize"]))) {
            Some(known) => format!("did you mean `{known}`?"),
            None => format!("it takes {}", names().collect::<Vec<_>>().join(", ")),
        };
        Fault::new("", format!("`{name}` is no column that a goal can use; {advice}"))
    })
}
