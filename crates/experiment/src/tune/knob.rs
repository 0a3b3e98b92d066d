//! A parameter that is written as `{tune: [low, high]}`.

use serde_json::{Value, json};

use crate::error::Fault;

const KEY: &str = "tune";
/// Values are rounded to about this share of the range, so that they are short to copy.
const RESOLUTION: f64 = 1e-4;

#[derive(Debug, Clone)]
pub struct Knob {
    /// The keys and list positions that lead to it within its algorithm.
    path: Vec<String>,
    low: f64,
    high: f64,
    pub is_whole: bool,
}

impl Knob {
    /// Those of an algorithm.
    pub fn all(tree: &Value) -> Result<Vec<Self>, Fault> {
        let children: Vec<(String, &Value)> = match tree {
            // A rule's own parameter may have this name too, and is then no pair.
            Value::Object(map) if map.len() == 1 && map.get(KEY).is_some_and(|range| !range.is_number()) => {
                return Self::read(&map[KEY]).map(|knob| vec![knob]);
            }
            Value::Object(map) if map.get(KEY).is_some_and(Value::is_array) => {
                return Err(Fault::new(KEY, "expected only this key, as in `{tune: [0.001, 0.1]}`"));
            }
            Value::Object(map) => map.iter().map(|(key, child)| (key.clone(), child)).collect(),
            Value::Array(items) => items.iter().enumerate().map(|(place, child)| (place.to_string(), child)).collect(),
            _ => Vec::new(),
        };
        let mut knobs = Vec::new();
        for (key, child) in children {
            let below = Self::all(child).map_err(|fault| fault.within(&key))?;
            knobs.extend(below.into_iter().map(|knob| Self { path: [vec![key.clone()], knob.path].concat(), ..knob }));
        }
        Ok(knobs)
    }

    fn read(range: &Value) -> Result<Self, Fault> {
        match Fault::read::<[f64; 2]>(range) {
            Ok([low, high]) if low < high && (high - low).is_finite() => {
                Ok(Self { path: Vec::new(), low, high, is_whole: false })
            }
            _ => {
                Err(Fault::new(KEY, format!("found {range}, expected two numbers `[low, high]`, the lower one first")))
            }
        }
    }

    pub fn key(&self) -> String {
        self.path.join(".")
    }

    pub fn could_be_whole(&self) -> bool {
        self.low.fract() == 0.0 && self.high.fract() == 0.0
    }

    /// Puts a value in its place in the algorithm.
    pub fn set(&self, tree: &mut Value, value: f64) {
        let place = self.path.iter().fold(tree, |tree, step| match step.parse::<usize>() {
            Ok(position) if tree.is_array() => &mut tree[position],
            _ => &mut tree[step],
        });
        *place = if value.fract() == 0.0 && value.abs() < 9e15 { json!(value as i64) } else { json!(value) };
    }

    /// The scale on which the range is searched. A step size matters by its ratios, and a forgetting factor by those of
    /// its distance from 1.
    fn warped(&self, value: f64) -> f64 {
        match (self.low > 0.0, self.high < 1.0) {
            (true, true) => libm::log(value / (1.0 - value)),
            (true, false) => libm::log(value),
            (false, _) => value,
        }
    }

    fn unrounded(&self, position: f64) -> f64 {
        let warped = self.warped(self.low) + position * (self.warped(self.high) - self.warped(self.low));
        match (self.low > 0.0, self.high < 1.0) {
            (true, true) => 1.0 / (1.0 + libm::exp(-warped)),
            (true, false) => libm::exp(warped),
            (false, _) => warped,
        }
    }

    /// The value at a position from 0 to 1.
    pub fn value(&self, position: f64) -> f64 {
        let value = self.unrounded(position);
        if self.is_whole {
            return value.round();
        }
        let places = -libm::log10(self.unrounded(position + RESOLUTION) - value).floor();
        let rounded: f64 = format!("{value:.*}", places.clamp(0.0, 330.0) as usize).parse().expect("it is a number");
        rounded.clamp(self.low, self.high)
    }

    /// The nearest position that has a value.
    pub fn snapped(&self, position: f64) -> f64 {
        let (position, ends) = (position.clamp(0.0, 1.0), || [self.low, self.high].map(|end| self.warped(end)));
        if self.is_whole { (self.warped(self.value(position)) - ends()[0]) / (ends()[1] - ends()[0]) } else { position }
    }

    /// Whether a value is an end of the range.
    pub fn ends_at(&self, value: f64) -> bool {
        value == self.low || value == self.high
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_range_has_its_middle_and_keeps_its_ends() {
        for (range, middle) in [([0.1, 1000.0], 10.0), ([-3.0, 5.0], 1.0), ([0.5, 0.99], 0.90868), ([1e-9, 1e-7], 1e-8)]
        {
            let knob = Knob::read(&json!(range)).unwrap();
            assert_eq!([0.0, 1.0].map(|position| knob.value(position)), range);
            assert!((knob.value(0.5) / middle - 1.0).abs() < 1e-4, "{range:?}");
        }
    }
}
