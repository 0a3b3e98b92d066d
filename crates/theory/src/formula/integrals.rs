//! The integrals of a form over the error and over ‖u‖², for one power s of the error's Gaussian part.
//!
//! Let x be the part of u/σ_u along w̃, and t = σ_u² ‖w̃‖², so that e = √t x + v. With ε = e/√s, ρ² = t/s and
//! Q = ‖u‖²/σ_u², a chi-square of M degrees, the density of ε given Q is a series in Hermite polynomials:
//!
//! ```text
//! E{f}        = Σ_n ρ^2n ⟨f He_2n(ε) c_n(Q)⟩                          c_n = (−1/2)^n L_n^(M/2−1)(Q/2) / (M/2)_n
//! E{f x} / √t = Σ_n ρ^2n ⟨f He_2n+1(ε) (c_n + (2n + 2) c_n+1)⟩ / √s
//! ```
//!
//! ⟨·⟩ takes ε as standard normal and independent of Q. So the terms depend on s alone, and serve every split of s into
//! error and noise. If the formula does not read ‖u‖², the series end after two terms.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use difflab_formula::{Form, Input};

use super::batch::Batch;
use super::panels::{self, POINTS_PER_PANEL};

/// The most terms of a series, and the Hermite polynomials that they take.
const TERMS: usize = 14;
type Hermite = [f64; 2 * TERMS];
/// Beyond so many standard deviations a Gaussian has ended.
const WIDTH: i32 = 9;
/// The panels halve in width so many times towards e = 0.
const HALVINGS: i32 = 10;

/// The places of the means in a list of them: E{g uᵀw̃} and E{l g uᵀw̃} over t, E{g² Q}, E{l} and E{l²}. The first three
/// powers of each state's change follow.
pub const PULL: usize = 0;
pub const LEAKED_PULL: usize = 1;
pub const SPREAD: usize = 2;
pub const LEAK: usize = 3;
pub const LEAK_SQUARED: usize = 4;
pub const CHANGES: usize = 5;

/// Points ε above 0, each with the weights of ⟨f He_m⟩.
struct Mesh {
    edges: Vec<f64>,
    points: Vec<f64>,
    weights: Vec<Hermite>,
}

impl Mesh {
    /// `blur` is the reach of a uniform noise that is added to ε.
    fn new(edges: Vec<f64>, blur: f64) -> Self {
        let weighted = |(point, weight): (f64, f64)| {
            if blur == 0.0 {
                return hermite(point).map(|value| weight * value);
            }
            // φ He_m is the slope of −φ He_m−1.
            let (near, far) = (hermite(point - blur), hermite(point + blur));
            let mass = (libm::erfc((point - blur) * FRAC_1_SQRT_2) - libm::erfc((point + blur) * FRAC_1_SQRT_2)) / 2.0;
            std::array::from_fn(|m| weight / (2.0 * blur) * if m == 0 { mass } else { near[m - 1] - far[m - 1] })
        };
        let (points, weights) = panels::points(&edges).map(|point| (point.0, weighted(point))).unzip();
        Self { edges, points, weights }
    }

    fn standard(blur: f64) -> Self {
        let graded = (0..=HALVINGS).map(|halving| libm::ldexp(blur.max(1.0), -halving));
        let even = (-WIDTH..=WIDTH).map(|step| blur + f64::from(step)).filter(|&edge| edge > 1.0);
        Self::new(panels::merged(&[0.0], &graded.chain(even).collect::<Vec<_>>()), blur)
    }
}

/// φ(x) He_m(x).
fn hermite(x: f64) -> Hermite {
    let mut values = [libm::exp(-x * x / 2.0) / (2.0 * PI).sqrt(); 2 * TERMS];
    values[1] *= x;
    (2..2 * TERMS).for_each(|m| values[m] = x * values[m - 1] - (m - 1) as f64 * values[m - 2]);
    values
}

/// One value of Q, with its weights in the series of E{f}, of E{f x} and of E{f Q}.
struct Energy {
    value: f64,
    even: [f64; TERMS],
    odd: [f64; TERMS],
    scaled: [f64; TERMS],
}

impl Energy {
    /// The whole distribution, for an f that does not depend on Q.
    fn whole(taps: f64) -> Self {
        let series = |first: [f64; 2]| std::array::from_fn(|n| first.get(n).copied().unwrap_or(0.0));
        Self { value: taps, even: series([1.0, 0.0]), odd: series([1.0, 0.0]), scaled: series([taps, 1.0]) }
    }

    /// The points between edges in ln Q/M.
    fn between(edges: &[f64], taps: f64) -> Vec<Self> {
        let (half, density) = (taps / 2.0, |log: f64| libm::exp(taps / 2.0 * (log - libm::expm1(log))));
        let total: f64 = panels::points(edges).map(|(log, weight)| weight * density(log)).sum();
        let point = |(log, weight): (f64, f64)| {
            let (value, mut c) = (taps * libm::exp(log), [weight * density(log) / total; TERMS + 1]);
            // Laguerre's recurrence, with the factors of c_n taken in.
            for n in 0..TERMS {
                let (order, before) = (n as f64, if n == 0 { 0.0 } else { c[n - 1] });
                c[n + 1] = ((value - 4.0 * order - taps) * c[n] - before) / (4.0 * (order + 1.0) * (half + order));
            }
            let (even, odd) =
                (std::array::from_fn(|n| c[n]), std::array::from_fn(|n| c[n] + (2 * n + 2) as f64 * c[n + 1]));
            Self { value, even, odd, scaled: even.map(|even| value * even) }
        };
        panels::points(edges).map(point).collect()
    }
}

pub struct Integrals<'a> {
    form: &'a Form,
    pub batch: Batch<'a>,
    taps: f64,
    gaussian: Mesh,
    /// The edges in ln Q/M. Empty if the formula does not read ‖u‖².
    energy_edges: Vec<f64>,
    energies: Vec<Energy>,
}

impl<'a> Integrals<'a> {
    pub fn new(form: &'a Form, taps: usize) -> Self {
        let (taps, mut energy_edges) = (taps as f64, Vec::new());
        let mut energies = vec![Energy::whole(taps)];
        if form.program.reads(Input::Energy) {
            // Few taps leave a long tail of weak regressors, which 1/‖u‖² lifts.
            let (deviation, tail) = ((2.0 / taps).sqrt(), 12.0 / (taps - 2.0));
            let top = libm::log1p(5.0 * deviation + 8.0 * deviation * deviation);
            energy_edges = vec![-5.0 * deviation - tail, -2.5 * deviation - tail / 6.0, 0.0, top / 2.0, top];
            if taps < 8.0 {
                // The later terms swing more often.
                energy_edges = panels::merged(&energy_edges, &[-deviation, top / 4.0, 0.75 * top]);
            }
            energies = Energy::between(&energy_edges, taps);
        }
        Self { form, batch: Batch::new(form), taps, gaussian: Mesh::standard(0.0), energy_edges, energies }
    }

    /// The terms of each series. With many taps, ‖u‖² says little of x, and few terms do.
    pub fn terms(&self) -> usize {
        if self.energy_edges.is_empty() { 2 } else { (4 * TERMS / self.taps as usize).clamp(4, TERMS) }
    }

    /// The values of ‖u‖² at which it integrates over e.
    pub fn lines(&self) -> usize {
        self.energies.len()
    }

    /// How many means there are.
    pub fn means(&self) -> usize {
        CHANGES + 3 * self.form.states.len()
    }

    /// Each mean's terms in turn. The batch has these `states`, and a uniform noise of this `reach` is added to e.
    pub fn at(&mut self, power: f64, states: &[f64], (input_variance, reach): (f64, f64)) -> Vec<f64> {
        let deviation = power.sqrt();
        let cut = self.energy_breaks(libm::hypot(deviation, reach), input_variance);
        let blurred = (reach > 1e-5 * deviation).then(|| Mesh::standard(reach / deviation));
        let (mesh, blur) = blurred.as_ref().map_or((&self.gaussian, 0.0), |mesh| (mesh, reach / deviation));
        let cut = (!cut.is_empty()).then(|| Energy::between(&panels::merged(&self.energy_edges, &cut), self.taps));
        let (terms, means) = (self.terms(), self.means());
        let mut all = vec![0.0; means * terms];
        for energy in cut.as_ref().unwrap_or(&self.energies) {
            for side in [1.0, -1.0] {
                let mut sums = vec![[0.0; 2 * TERMS]; means];
                let line = Line {
                    form: self.form,
                    terms,
                    states,
                    scale: side * deviation,
                    energy: input_variance * energy.value,
                };
                line.integrate(&mut self.batch, mesh, blur, &mut sums);
                for (mean, sums) in sums.iter().enumerate() {
                    for (n, term) in all[mean * terms..][..terms].iter_mut().enumerate() {
                        *term += match mean {
                            PULL | LEAKED_PULL => energy.odd[n] * sums[2 * n + 1] / line.scale,
                            SPREAD => energy.scaled[n] * sums[2 * n],
                            _ => energy.even[n] * sums[2 * n],
                        };
                    }
                }
            }
        }
        all
    }

    /// The breaks along ln Q/M at one error. One that moves with the error is smooth after the integral over that.
    fn energy_breaks(&mut self, error: f64, input_variance: f64) -> Vec<f64> {
        let logs: Vec<f64> = panels::points(&self.energy_edges).map(|(log, _)| log).collect();
        let mut look = |logs: &[f64]| {
            self.batch.run(logs.iter().map(|&log| (error, input_variance * self.taps * libm::exp(log))));
            self.batch.branches()
        };
        panels::breaks(&logs, &look(&logs), look)
    }
}

/// The errors on one side of 0, at one ‖u‖².
struct Line<'a> {
    form: &'a Form,
    states: &'a [f64],
    /// e over ε.
    scale: f64,
    energy: f64,
    terms: usize,
}

impl Line<'_> {
    fn run(&self, batch: &mut Batch, points: &[f64]) {
        batch.run(points.iter().map(|point| (self.scale * point, self.energy)));
    }

    fn integrate(&self, batch: &mut Batch, mesh: &Mesh, blur: f64, sums: &mut [Hermite]) {
        self.run(batch, &mesh.points);
        let breaks = panels::breaks(&mesh.points, &batch.branches(), |points| {
            self.run(batch, points);
            batch.branches()
        });
        if !breaks.is_empty() || batch.value(self.form.gain).len() != mesh.points.len() {
            self.run(batch, &mesh.points);
        }
        let mut pieces = Vec::new();
        for (panel, ends) in mesh.edges.windows(2).enumerate() {
            let inside: Vec<f64> = breaks.iter().copied().filter(|at| (ends[0]..ends[1]).contains(at)).collect();
            if inside.is_empty() {
                self.add(batch, mesh, panel * POINTS_PER_PANEL..(panel + 1) * POINTS_PER_PANEL, sums);
            } else {
                pieces.push(Mesh::new(panels::merged(ends, &inside), blur));
            }
        }
        for piece in pieces {
            self.run(batch, &piece.points);
            self.add(batch, &piece, 0..piece.points.len(), sums);
        }
    }

    fn add(&self, batch: &Batch, mesh: &Mesh, points: std::ops::Range<usize>, sums: &mut [Hermite]) {
        for point in points {
            let mut add = |mean: usize, value: f64| {
                sums[mean][..2 * self.terms]
                    .iter_mut()
                    .zip(&mesh.weights[point])
                    .for_each(|(sum, weight)| *sum += value * weight);
            };
            let gain = batch.value(self.form.gain)[point];
            add(PULL, gain);
            add(SPREAD, gain * gain);
            if let Some(leak) = self.form.leak.map(|leak| batch.value(leak)[point]) {
                add(LEAKED_PULL, leak * gain);
                add(LEAK, leak);
                add(LEAK_SQUARED, leak * leak);
            }
            for (place, (&(_, next), state)) in self.form.states.iter().zip(self.states).enumerate() {
                let change = batch.value(next)[point] - state;
                add(CHANGES + 3 * place, change);
                add(CHANGES + 3 * place + 1, change * change);
                add(CHANGES + 3 * place + 2, change * change * change);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use difflab_formula::{Definition, Rule};

    use super::*;

    /// E{g uᵀw̃}/t and E{g² ‖u‖²} for unit input power, an output error of the power t and Gaussian noise.
    fn integrated(text: &str, taps: usize, (t, noise): (f64, f64), reach: f64) -> [f64; 2] {
        let form =
            Form::of(&Rule::check(&Definition { adapt: Some(text.into()), ..Definition::default() }).unwrap()).unwrap();
        let mut integrals = Integrals::new(&form, taps);
        integrals.batch.fix(|_| unreachable!("it has no parameters"));
        let (all, terms) = (integrals.at(t + noise, &[], (1.0, reach)), integrals.terms());
        [PULL, SPREAD]
            .map(|mean| all[mean * terms..][..terms].iter().rev().fold(0.0, |sum, term| sum * t / (t + noise) + term))
    }

    #[test]
    fn jumps_and_kinks_match_their_closed_forms() {
        for (t, noise) in [(1.0, 0.0), (0.02, 0.01), (1e-6, 0.03)] {
            let (power, close) = (t + noise, |found: f64, expected: f64| (found / expected - 1.0).abs() < 1e-5);
            let (level, [pull, spread]) =
                (0.3 / f64::sqrt(power), integrated("w = w + (e > 0.3) * u", 7, (t, noise), 0.0));
            let (density, beyond) = (hermite(level)[0], libm::erfc(level * FRAC_1_SQRT_2) / 2.0);
            assert!(close(pull, density / power.sqrt()) && close(spread, 7.0 * beyond + t / power * level * density));
            assert!(close(integrated("w = w + clip(e, -0.3, 0.3) * u", 7, (t, noise), 0.0)[0], 1.0 - 2.0 * beyond));
            // Two jumps between one point of a panel and the next.
            let window = integrated("w = w + (e > 0.3 and e < 0.301) * u", 7, (t, noise), 0.0)[0];
            assert!((window * power.sqrt() / (density - hermite(level * 0.301 / 0.3)[0]) - 1.0).abs() < 1e-3);
        }
        // The slope of sign(e) is twice the density at 0.
        assert!((integrated("w = w + sign(e) * u", 7, (1e-4, 0.0), 0.25)[0] - 4.0).abs() < 1e-6);
    }

    /// By the midpoint rule over x, the rest of ‖u‖, and the noise.
    fn plainly(gain: impl Fn(f64, f64) -> f64, taps: usize, (t, noise): (f64, f64)) -> [f64; 2] {
        let normal = |count: i32| {
            (0..count).map(move |at| 12.0 * (f64::from(at) + 0.5) / f64::from(count) - 6.0).map(|x| (x, hermite(x)[0]))
        };
        let (mut sums, mut total) = ([0.0; 2], 0.0);
        for ((x, first), rest) in normal(301).flat_map(|x| (0..400).map(move |at| (x, (f64::from(at) + 0.5) / 50.0))) {
            let (second, energy) = (libm::pow(rest, taps as f64 - 2.0) * hermite(rest)[0], x * x + rest * rest);
            for (v, third) in normal(60) {
                let (weight, g) = (first * second * third, gain(t.sqrt() * x + noise.sqrt() * v, energy));
                (sums[0], sums[1], total) =
                    (sums[0] + weight * g * x / t.sqrt(), sums[1] + weight * g * g * energy, total + weight);
            }
        }
        sums.map(|sum| sum / total)
    }

    #[test]
    fn gains_that_read_the_regressor_s_energy_match_a_plain_sum() {
        type Gain = fn(f64, f64) -> f64;
        let cases: [(&str, Gain); 3] = [
            ("w = w + (e - clip(e, -0.5, 0.5)) * u / sumsq(u)", |e, energy| (e - e.clamp(-0.5, 0.5)) / energy),
            ("w = w + (sumsq(u) > 5) * e * u", |e, energy| f64::from(energy > 5.0) * e),
            ("w = w + sign(e) * min(abs(e) / sumsq(u), 0.1) * u", |e, energy| (e / energy).clamp(-0.1, 0.1)),
        ];
        for ((text, gain), (taps, powers)) in
            cases.iter().flat_map(|case| [(4, (0.3, 0.1)), (4, (1.0, 0.01)), (9, (1.0, 0.01))].map(|at| (case, at)))
        {
            let (found, expected) = (integrated(text, taps, powers, 0.0), plainly(gain, taps, powers));
            assert!(
                (0..2).all(|mean| (found[mean] / expected[mean] - 1.0).abs() < 0.005),
                "{text}: {found:?} against {expected:?}"
            );
        }
    }
}
