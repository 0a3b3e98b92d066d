//! Round values along an axis, and how they are written. plotters' own would differ between platforms, as they
//! rest on the system's logarithm.

use libm::{exp10, log10};

/// Rounding must not push a tick off the end of its axis.
const SLACK: f64 = 1e-6;

pub struct Tick {
    pub value: f64,
    /// `None` for a minor tick.
    pub label: Option<String>,
}

/// `digit` × 10^`exponent`, where the digit is 1, 2 or 5.
#[derive(Clone, Copy)]
pub struct Step {
    digit: i64,
    exponent: i32,
}

impl Step {
    pub fn at_least(size: f64) -> Self {
        let exponent = log10(size).floor() as i32;
        let mut steps = [1, 2, 5].map(|digit| Self { digit, exponent }).into_iter();
        steps.find(|step| step.size() >= size * (1.0 - SLACK)).unwrap_or(Self { digit: 1, exponent: exponent + 1 })
    }

    pub fn size(self) -> f64 {
        self.digit as f64 * exp10(self.exponent.into())
    }
}

/// The multiples of `step` from `low` to `high`.
pub fn linear([low, high]: [f64; 2], step: Step) -> Vec<Tick> {
    let (first, last) = ((low / step.size() - SLACK).ceil() as i64, (high / step.size() + SLACK).floor() as i64);
    let plain = step.exponent >= -5 && low.abs().max(high.abs()) < 1e6;
    let tick = |multiple: i64| {
        let value = multiple as f64 * step.size();
        let label = if plain { decimal(value, step.exponent) } else { power(multiple * step.digit, step.exponent) };
        Tick { value, label: Some(label) }
    };
    (first..=last).map(tick).collect()
}

/// Ticks between two base-10 logarithms, with labels no less than `spacing` decades apart.
pub fn logarithmic([low, high]: [f64; 2], spacing: f64) -> Vec<Tick> {
    let stride = Step::at_least(spacing.max(1.0)).size().round() as i32;
    let labelled: &[i64] = if spacing <= 0.3 && high - low < 2.3 { &[1, 2, 5] } else { &[1] };
    let digits = if spacing > 0.8 && high - low > 4.0 { 1 } else { 9 };
    let plain = low > -3.5 && high < 4.0;
    let mut ticks = Vec::new();
    for exponent in low.floor() as i32..=high.ceil() as i32 {
        let major = exponent % stride == 0;
        for digit in (1..=digits).filter(|_| major || stride <= 5) {
            let value = digit as f64 * exp10(exponent.into());
            if (low - SLACK..=high + SLACK).contains(&log10(value)) {
                let write = || if plain { decimal(value, exponent) } else { power(digit, exponent) };
                ticks.push(Tick { value, label: (major && labelled.contains(&digit)).then(write) });
            }
        }
    }
    ticks
}

/// With digits down to 10^`exponent`.
fn decimal(value: f64, exponent: i32) -> String {
    format!("{value:.*}", (-exponent).max(0) as usize).replace('-', "−")
}

/// `whole` × 10^`exponent`, as in 2.5×10⁶.
fn power(whole: i64, exponent: i32) -> String {
    let digits = whole.unsigned_abs().to_string();
    let raised = |c: char| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻');
    let exponent: String = (exponent + digits.len() as i32 - 1).to_string().chars().map(raised).collect();
    let sign = if whole < 0 { "−" } else { "" };
    match (&digits[..1], digits[1..].trim_end_matches('0')) {
        ("0", _) => "0".to_owned(),
        ("1", "") => format!("{sign}10{exponent}"),
        (first, "") => format!("{sign}{first}×10{exponent}"),
        (first, rest) => format!("{sign}{first}.{rest}×10{exponent}"),
    }
}
