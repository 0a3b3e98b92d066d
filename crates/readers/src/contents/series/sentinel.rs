//! Numbers such as −999 that stand for missing values, in a file that does not say so.

use super::Series;
use crate::InputFile;

/// A column needs so many different values beside it before one can be called far from them.
const VARIETY: usize = 5;

/// A column's most extreme value on one side, and the next. The other side is seen with all signs turned.
#[derive(Clone, Copy)]
struct Edge {
    lowest: f64,
    count: usize,
    next: f64,
}

impl Edge {
    #[inline]
    fn add(&mut self, value: f64) {
        if value < self.next {
            if value < self.lowest {
                *self = Self { lowest: value, count: 1, next: self.lowest };
            } else if value == self.lowest {
                self.count += 1;
            } else {
                self.next = value;
            }
        }
    }
}

/// Nines, the ends of the whole numbers' ranges, and the huge fill values of netCDF and others.
fn is_usual(value: f64) -> bool {
    let (size, digits) = (value.abs(), (value.abs() as f32).to_string());
    let is_nines = size >= 99.0 && digits.chars().all(|digit| digit == '9' || digit == '.');
    is_nines || size >= 1e15 || [32767.0, 32768.0, 65535.0, 2147483647.0, 2147483648.0].contains(&size)
}

/// Refuses a recording in which a value very likely marks missing ones, and mentions one that may. Where
/// the user has named a marker, any other is only mentioned.
pub(super) fn check(series: &Series, names: Option<&[String]>, file: &InputFile) -> Result<(), String> {
    let mut edges = vec![[Edge { lowest: f64::INFINITY, count: 0, next: f64::INFINITY }; 2]; series.nodes];
    for row in series.values.chunks(series.nodes) {
        for ([low, high], &value) in edges.iter_mut().zip(row) {
            low.add(value);
            high.add(-value);
        }
    }
    let mut unsure = None;
    for (node, [low, high]) in edges.into_iter().enumerate() {
        for (own, other, sign) in [(low, high, 1.0), (high, low, -1.0)] {
            let (value, gap, spread) = (sign * own.lowest, own.next - own.lowest, -other.lowest - own.next);
            let is_round_and_negative = value <= -99.0 && value.fract() == 0.0;
            let is_far = gap > 2.0 * spread;
            let is_only_negative = sign > 0.0 && own.next >= 0.0 && own.count > 1 && value <= -99.0;
            let is_sure = match own.count {
                1 => is_usual(value) && is_far,
                3.. if is_usual(value) && gap > spread / 4.0 => true,
                _ => (is_usual(value) || is_round_and_negative) && (is_far || is_only_negative),
            };
            if !(is_sure || (is_far && (own.count > 1 || is_round_and_negative))) || !has_variety(series, node) {
                continue;
            }
            let column = names.map_or_else(|| format!("column {}", node + 1), |names| format!("`{}`", names[node]));
            let (value, times) =
                (shortest(value), if own.count == 1 { "once".into() } else { format!("{} times", own.count) });
            let found = format!(
                "{column} holds {value} ({times}), far from its other values; if that marks a missing value, add `missing: {value}`"
            );
            if is_sure && file.request.missing.is_none() {
                return Err(format!("{found}, and otherwise `missing: []`"));
            }
            unsure.get_or_insert(found);
        }
    }
    unsure.into_iter().for_each(|note| file.note(note));
    Ok(())
}

fn has_variety(series: &Series, node: usize) -> bool {
    let mut seen = Vec::new();
    series.values[node..].iter().step_by(series.nodes).filter(|value| !value.is_nan()).any(|value| {
        if !seen.contains(value) {
            seen.push(*value);
        }
        seen.len() > VARIETY
    })
}

/// A number as it was written before it was stored, perhaps in single precision.
fn shortest(value: f64) -> String {
    match (f64::from(value as f32) == value, value.abs() >= 1e15) {
        (true, true) => format!("{:e}", value as f32),
        (false, true) => format!("{value:e}"),
        (true, false) => (value as f32 + 0.0).to_string(),
        (false, false) => value.to_string(),
    }
}
