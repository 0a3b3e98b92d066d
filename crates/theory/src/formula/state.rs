//! A random number, such as a rule's state at one node, known by its first three moments.

/// A scatter under this share of the mean is rounding.
const NEGLIGIBLE: f64 = 1e-7;

/// The mean, and the second and third moments about it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct State {
    pub mean: f64,
    pub second: f64,
    pub third: f64,
}

impl State {
    /// One or two `(probability, value)` with these moments. Like any Gauss rule's points, they lie in the range that the
    /// state takes, and a state that takes only two values gets those.
    pub fn points(self) -> ([(f64, f64); 2], usize) {
        let deviation = self.second.max(0.0).sqrt();
        if deviation <= NEGLIGIBLE * self.mean.abs() || deviation < 1e-90 {
            return ([(1.0, self.mean); 2], 1);
        }
        let skew = self.third / (2.0 * self.second * deviation);
        let far = skew + (1.0 + skew * skew).sqrt().copysign(skew);
        let point = |probability: f64, offset: f64| {
            let (value, rounding) = (self.mean + offset * deviation, NEGLIGIBLE * self.mean.abs());
            // A flag or a count must stay whole, since a formula may compare it.
            (
                probability,
                if (value - value.round()).abs() < rounding.min(NEGLIGIBLE) { value.round() + 0.0 } else { value },
            )
        };
        let rare = 1.0 / (1.0 + far * far);
        ([point(1.0 - rare, -1.0 / far), point(rare, far)], 2)
    }

    /// The state after a step, from the first three moments of its next value about the present mean.
    pub fn moved(self, [first, second, third]: [f64; 3]) -> Self {
        Self {
            mean: self.mean + first,
            second: second - first * first,
            third: third - 3.0 * first * second + 2.0 * first * first * first,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_gets_its_own_two_values() {
        for chance in [0.01, 0.3, 0.5, 0.9] {
            let (mut points, count) = State::default().moved([chance; 3]).points();
            points.sort_by(|a, b| a.1.total_cmp(&b.1));
            assert_eq!((count, points[0].1, points[1].1), (2, 0.0, 1.0));
            assert!((points[1].0 - chance).abs() < 1e-12);
        }
    }
}
