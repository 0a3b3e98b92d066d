//! A sweep: the product of its axes. The keys of one axis move together, and the last axis moves fastest.

mod range;

use indexmap::IndexMap;
use serde_json::Value;

use crate::error::Fault;
use crate::{Values, settings};
pub use range::SweptValues;

/// The most points, which `docs/experiments.md` states.
const MAX_POINTS: usize = 20_000;

/// Keys that describe the whole study and not one point of it.
const UNSWEPT: [&str; 4] = ["sweep", "figure", "output", "title"];

/// A few words can ask for many values, so those of all ranges are bounded before any is made.
const MAX_RANGE_VALUES: usize = 50 * MAX_POINTS;

/// Whether a key takes only whole numbers. A rule's parameters never do, whatever they are called.
fn is_count(key: &str) -> bool {
    let sizes = ["seed", "runs", "iterations", "taps", "nodes", "rows", "columns", "nearest"];
    let instants = ["from", "to", "at"];
    let is_parameter = key.starts_with("algorithms.") && !key.contains(".schedule.") && !key.contains(".outages.");
    !is_parameter && [&sizes[..], &instants].concat().contains(&last_name(key))
}

/// The field's symbol for a key, where it has one.
fn symbol(key: &str) -> &str {
    let symbols = [("mu", "μ"), ("gamma", "γ"), ("delta_n", "Δn"), ("taps", "M"), ("nodes", "V")];
    symbols.into_iter().find(|symbol| symbol.0 == key).map_or(key, |symbol| symbol.1)
}

/// The axes of a sweep. Points are counted from 0.
#[derive(Debug, Clone, Default)]
pub struct Sweep {
    axes: Vec<IndexMap<String, Vec<Value>>>,
    /// The keys whose values are a range on a log scale.
    logarithmic: Vec<String>,
    /// The baseline, and the algorithms that are tuned to it and so change with it.
    baseline: String,
    followers: Vec<String>,
}

impl Sweep {
    /// The sweep of an experiment. Without one there is a single point.
    pub fn of(experiment: &Value) -> Result<Self, Fault> {
        let mut sweep = match &experiment["sweep"] {
            Value::Null => Self::default(),
            Value::Object(_) => return Err(Fault::new("sweep", "expected a list of axes; start each with `- `")),
            axes => Self::read(axes).map_err(|fault| fault.within("sweep"))?,
        };
        let mut points = 1_usize;
        for (index, axis) in sweep.axes.iter().enumerate() {
            let fault = |message: String| Err(Fault::new(format!("sweep[{index}]"), message));
            let lengths: Vec<_> = axis.values().map(Vec::len).collect();
            if lengths.first().is_none_or(|&first| first == 0 || lengths.iter().any(|&length| length != first)) {
                return fault(format!("the keys of an axis need equally many values, at least 1; found {lengths:?}"));
            }
            for key in axis.keys() {
                if UNSWEPT.contains(&key.split('.').next().unwrap_or_default()) {
                    return fault(format!("`{key}` belongs to the whole study and cannot be swept"));
                } else if sweep.axes[..index].iter().any(|earlier| earlier.contains_key(key)) {
                    return fault(format!("`{key}` is swept by an earlier axis too"));
                }
            }
            points = points.saturating_mul(lengths[0]);
        }
        if points > MAX_POINTS {
            return Err(Fault::new("sweep", format!("found {points} points; the limit is {MAX_POINTS}")));
        }
        let algorithms = experiment["algorithms"].as_object().into_iter().flatten();
        sweep.followers =
            algorithms.filter(|(_, tree)| names_baseline(&tree["goal"])).map(|(name, _)| name.clone()).collect();
        sweep.baseline = experiment["baseline"].as_str().unwrap_or_default().into();
        Ok(sweep)
    }

    /// The axes as they are written, with each range turned into its values.
    fn read(tree: &Value) -> Result<Self, Fault> {
        let (mut sweep, mut made) = (Self::default(), 0);
        for (index, written) in Fault::read::<Vec<IndexMap<String, Value>>>(tree)?.into_iter().enumerate() {
            let mut axis = IndexMap::new();
            for (key, tree) in written {
                let values = SweptValues::read(&tree).and_then(|values| match values {
                    SweptValues::List(values) => Ok(values),
                    SweptValues::Range(range) if made + range.steps() > MAX_RANGE_VALUES => Err(Fault::new(
                        "steps",
                        format!("the ranges pass {MAX_RANGE_VALUES} values in all; take fewer steps"),
                    )),
                    SweptValues::Range(range) => {
                        made += range.steps();
                        sweep.logarithmic.extend(range.is_log().then(|| key.clone()));
                        range.values(is_count(&key))
                    }
                });
                let values = values.map_err(|fault| fault.within(&format!("[{index}].{key}")))?;
                axis.insert(key, values);
            }
            sweep.axes.push(axis);
        }
        Ok(sweep)
    }

    /// Whether a key's values are a range on a log scale.
    pub(crate) fn is_log(&self, key: &str) -> bool {
        self.logarithmic.iter().any(|own| own == key)
    }

    /// Whether there is no sweep.
    pub fn is_empty(&self) -> bool {
        self.axes.is_empty()
    }

    /// The number of points: 1 without a sweep.
    pub fn points(&self) -> usize {
        self.axes.iter().map(|axis| axis[0].len()).product()
    }

    /// Every swept key.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.axes.iter().flat_map(IndexMap::keys)
    }

    /// The first key of each axis.
    pub(crate) fn leading_keys(&self) -> impl Iterator<Item = &String> {
        self.axes.iter().filter_map(|axis| axis.keys().next())
    }

    /// The values that a key takes, and its axis.
    pub(crate) fn values(&self, key: &str) -> Option<(&[Value], usize)> {
        self.axes.iter().enumerate().find_map(|(index, axis)| Some((&axis.get(key)?[..], index)))
    }

    /// A point's position along each axis.
    pub(crate) fn position(&self, mut point: usize) -> Vec<usize> {
        let mut position = vec![0; self.axes.len()];
        for (place, axis) in position.iter_mut().zip(&self.axes).rev() {
            (*place, point) = (point % axis[0].len(), point / axis[0].len());
        }
        position
    }

    /// Every swept key, with its value at a point.
    pub fn settings(&self, point: usize) -> Vec<(&str, &Value)> {
        let axes = self.axes.iter().zip(self.position(point));
        axes.flat_map(|(axis, place)| axis.iter().map(move |(key, values)| (key.as_str(), &values[place]))).collect()
    }

    /// A point in a few words: the first key of each axis, by its shortest distinct name. It leaves out the axis
    /// `except`, and those that change only other algorithms than this one.
    pub(crate) fn describe(&self, point: usize, algorithm: &str, except: Option<usize>) -> Vec<String> {
        let is_of = |key: &str, name: &str| format!("{key}.").starts_with(&format!("algorithms.{name}."));
        let is_followed = |key: &str| is_of(key, &self.baseline) && self.followers.iter().any(|own| own == algorithm);
        let matters = |key: &String| !key.starts_with("algorithms.") || is_of(key, algorithm) || is_followed(key);
        let axes = self.axes.iter().zip(self.position(point)).enumerate().filter(|(index, _)| Some(*index) != except);
        axes.filter_map(|(_, (axis, place))| {
            axis.iter().find(|(key, _)| matters(key)).map(|(key, values)| (key, &values[place]))
        })
        .map(|(key, value)| {
            let owner = if is_followed(key) { "baseline's " } else { "" };
            format!("{owner}{} = {}", symbol(self.short_name(key)), settings::show(value))
        })
        .collect()
    }

    /// A key's value at a point, as a table holds it.
    pub fn cell(&self, key: &str, point: usize) -> Values<'_> {
        let Some((values, axis)) = self.values(key) else { return Values::Empty };
        let value = &values[self.position(point)[axis]];
        value.as_f64().map_or_else(|| Values::Text(settings::show(value).into()), Values::Number)
    }

    pub(crate) fn short_name<'a>(&self, key: &'a str) -> &'a str {
        let own_axis = self.values(key).map(|(_, axis)| axis);
        let others =
            self.axes.iter().enumerate().filter(|(index, _)| Some(*index) != own_axis).flat_map(|(_, a)| a.keys());
        if others.into_iter().any(|other| last_name(other) == last_name(key)) { key } else { last_name(key) }
    }
}

fn names_baseline(goal: &Value) -> bool {
    goal == "baseline" || goal.as_object().is_some_and(|keys| keys.values().any(names_baseline))
}

/// The end of a dotted key, from its last step that is not a position in a list.
fn last_name(key: &str) -> &str {
    let named = key.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    &key[named.rfind('.').map_or(0, |dot| dot + 1)..]
}
