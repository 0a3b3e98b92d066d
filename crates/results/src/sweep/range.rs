//! A range in place of a swept key's list of values. The comments on its keys show through the JSON Schema.

use libm::{exp10, log10};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Number, Value};

use super::MAX_POINTS;
use crate::error::Fault;

/// All that the arithmetic here gets right.
const EXACT_DIGITS: i32 = 13;
/// What a value keeps that no short decimal says exactly, such as a third.
const ROUNDED_DIGITS: i32 = 6;
/// Up to here, a float holds every whole number.
const LARGEST_WHOLE: f64 = (1_u64 << 53) as f64;

/// The values of a swept key: a list, or a range.
#[derive(Debug, Clone, JsonSchema)]
#[serde(untagged)]
pub enum SweptValues {
    /// Each value.
    List(Vec<Value>),
    /// Evenly spaced numbers.
    Range(Range),
}

/// Evenly spaced numbers.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Range {
    /// The first value.
    from: f64,
    /// The last value.
    to: f64,
    /// How many values there are, with both ends.
    #[schemars(range(min = 2, max = MAX_POINTS))]
    steps: usize,
    #[serde(default)]
    scale: Spacing,
}

/// Whether neighbours have equal differences or equal ratios.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Spacing {
    #[default]
    Linear,
    Log,
}

impl SweptValues {
    pub(super) fn read(tree: &Value) -> Result<Self, Fault> {
        match tree {
            Value::Array(values) => Ok(Self::List(values.clone())),
            Value::Object(_) => Fault::read(tree).and_then(Range::checked).map(Self::Range),
            other => Err(Fault::new("", format!("found `{other}`, expected a list or a range {{from, to, steps}}"))),
        }
    }
}

impl Range {
    fn checked(self) -> Result<Self, Fault> {
        let Self { from, to, steps, .. } = self;
        let mut ends = [("from", from), ("to", to)].into_iter();
        if !(2..=MAX_POINTS).contains(&steps) {
            Err(Fault::new("steps", format!("found {steps}, expected 2 to {MAX_POINTS} values, counting both ends")))
        } else if from == to {
            Err(Fault::new("to", format!("both ends are {to}; for one value, write the list [{to}]")))
        } else if let Some((key, end)) = ends.clone().find(|(_, end)| self.is_log() && *end <= 0.0) {
            Err(Fault::new(key, format!("found {end}, but a log scale needs both ends above 0")))
        } else if let Some((key, end)) = ends.find(|(_, end)| end.abs() > 1e300) {
            Err(Fault::new(key, format!("found {end:e}, expected at most 1e300 in size")))
        } else {
            Ok(self)
        }
    }

    pub(super) fn is_log(&self) -> bool {
        self.scale == Spacing::Log
    }

    pub(super) fn steps(&self) -> usize {
        self.steps
    }

    /// For a key that `is_count`, those between the ends are rounded to whole numbers.
    pub(super) fn values(&self, is_count: bool) -> Result<Vec<Value>, Fault> {
        let Self { from, to, steps, .. } = *self;
        if is_count && from.abs().max(to.abs()) >= LARGEST_WHOLE {
            return Err(Fault::new("", "a range cannot count exactly beyond 9e15; list the values"));
        }
        let inner = (1..steps - 1).map(|step| if is_count { self.at(step).round() } else { self.tidy(step) });
        let values: Vec<f64> = [from].into_iter().chain(inner).chain([to]).collect();
        match values.windows(2).find(|pair| if from < to { pair[0] >= pair[1] } else { pair[0] <= pair[1] }) {
            None => Ok(values.into_iter().map(number).collect()),
            Some(pair) => {
                let cause = if is_count { "this key takes whole numbers" } else { "the ends are too close" };
                let message =
                    format!("{cause}, so {steps} steps would repeat {}; take fewer, or list the values", pair[0]);
                Err(Fault::new("steps", message))
            }
        }
    }

    fn at(&self, step: usize) -> f64 {
        let between = |from: f64, to: f64| from + (to - from) * step as f64 / (self.steps - 1) as f64;
        if self.is_log() { exp10(between(log10(self.from), log10(self.to))) } else { between(self.from, self.to) }
    }

    /// The short decimal that the value is but for rounding errors, or else one that is near it.
    fn tidy(&self, step: usize) -> f64 {
        let value = self.at(step);
        // On a linear scale, errors are relative to the ends, even where the value is 0.
        let size = if self.is_log() { value } else { self.from.abs().max(self.to.abs()) };
        let place = |number: f64| log10(number.abs().max(f64::MIN_POSITIVE)).floor() as i32;
        let last_exact = place(size) + 1 - EXACT_DIGITS;
        let exact = rounded(value, last_exact);
        if exact == rounded(value, last_exact + 3) && exact != rounded(self.at(step + 1), last_exact + 3) {
            return exact;
        }
        // However fine the steps, none changes by more than a thousandth.
        let last = (place(value) + 1 - ROUNDED_DIGITS).min(place(self.at(step + 1) - value) - 3);
        rounded(value, last.max(last_exact))
    }
}

/// To a multiple of 10^`exponent`. Reading decimal text gives the very float that a user would have typed.
fn rounded(value: f64, exponent: i32) -> f64 {
    let multiple = (value / exp10(exponent.into())).round();
    if multiple.is_finite() { format!("{multiple}e{exponent}").parse().unwrap_or(value) } else { value }
}

fn number(value: f64) -> Value {
    let is_whole = value.fract() == 0.0 && value.abs() < LARGEST_WHOLE;
    if is_whole { Number::from(value as i64).into() } else { value.into() }
}
