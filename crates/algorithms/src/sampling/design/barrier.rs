//! The search behind [`least_sum`](super::least_sum): Newton's method, inside logarithmic barriers that are lowered step
//! by step. The bound on the rate is convex. That on f = tr(H⁻¹G) is not, so with it the optimum is a local one.

use difflab_topology::spectrum::{Eigen, Symmetric, add_scaled, dot};

use super::information;

/// The goal's weight against the barriers starts at 1, and grows tenfold so often.
const ROUNDS: usize = 10;
const NEWTON_STEPS: usize = 60;

pub(super) struct Problem<'a> {
    pub rows: &'a [Vec<f64>],
    pub rate: f64,
    /// σ_v² of each node. Empty if f has no bound.
    pub noise: &'a [f64],
}

/// What is minimised beside the barriers.
#[derive(Clone, Copy)]
enum Goal {
    /// ln f.
    Trace,
    /// Σ p, with f below this.
    Sum(f64),
}

/// A function's value, gradient and Hessian.
struct Expansion {
    value: f64,
    gradient: Vec<f64>,
    hessian: Symmetric,
}

impl Problem<'_> {
    /// Moves `p` until f is below `limit`, or else gives the least f that it found.
    pub fn lower_the_trace(&self, p: &mut Vec<f64>, limit: f64) -> Result<(), f64> {
        let mut weight = 1.0;
        for _ in 0..ROUNDS {
            if self.trace(p, false).value < limit {
                return Ok(());
            }
            *p = self.minimise(std::mem::take(p), Goal::Trace, weight);
            weight *= 10.0;
        }
        Err(self.trace(p, false).value)
    }

    /// From a `p` that meets all bounds strictly.
    pub fn least_sum(&self, mut p: Vec<f64>, limit: f64) -> Vec<f64> {
        let mut weight = 1.0 / self.rate.min(1.0);
        for _ in 0..ROUNDS - 2 {
            p = self.minimise(p, Goal::Sum(limit), weight);
            weight *= 10.0;
        }
        p
    }

    fn minimise(&self, mut p: Vec<f64>, goal: Goal, weight: f64) -> Vec<f64> {
        for _ in 0..NEWTON_STEPS {
            let here = self.expand(&p, goal, weight, true).expect("it is inside the barriers");
            let step = descent(&here);
            let slope = dot(&step, &here.gradient);
            let mut tries = (0..40).map(|halvings| libm::exp2(-f64::from(halvings))).filter(|_| slope > 1e-7);
            let better = tries.find_map(|length| {
                let mut moved = p.clone();
                add_scaled(&mut moved, -length, &step);
                (self.expand(&moved, goal, weight, false)?.value < here.value - 0.1 * length * slope).then_some(moved)
            });
            let Some(better) = better else { break };
            p = better;
        }
        p
    }

    /// The weighted goal and the barriers. `None` outside those.
    fn expand(&self, p: &[f64], goal: Goal, weight: f64, with_slopes: bool) -> Option<Expansion> {
        let margin = information(self.rows, p.iter().copied(), -self.rate).eigen();
        (margin.values[0] > 0.0 && p.iter().all(|&p| 0.0 < p && p < 1.0)).then_some(())?;
        let size = if with_slopes { p.len() } else { 0 };
        let barriers = margin.values.iter().copied().chain(p.iter().map(|p| p * (1.0 - p)));
        let mut sum = Expansion::zero(-barriers.map(libm::log).sum::<f64>(), size);
        let whitened = whiten(&self.rows[..size], &margin);
        for k in 0..size {
            (0..size).for_each(|l| sum.hessian[k][l] = square(dot(&whitened[k], &whitened[l])));
            sum.hessian[k][k] += 1.0 / square(p[k]) + 1.0 / square(1.0 - p[k]);
            sum.gradient[k] = 1.0 / (1.0 - p[k]) - 1.0 / p[k] - dot(&whitened[k], &whitened[k]);
        }
        if let Goal::Sum(_) = goal {
            sum.value += weight * p.iter().sum::<f64>();
            sum.gradient.iter_mut().for_each(|slope| *slope += weight);
        }
        if !self.noise.is_empty() {
            let f = self.trace(p, with_slopes);
            let outer = match goal {
                Goal::Trace => [weight * libm::log(f.value), weight / f.value, -weight / square(f.value)],
                Goal::Sum(limit) => {
                    let room = Some(limit - f.value).filter(|room| *room > 0.0)?;
                    [-libm::log(room), 1.0 / room, 1.0 / square(room)]
                }
            };
            sum.add_function_of(&f, outer);
        }
        Some(sum)
    }

    /// With a = r_kᵀH⁻¹r_l and b = r_kᵀH⁻¹GH⁻¹r_l, f has the slopes σ_k² a_kk − b_kk and the curvatures
    /// 2ab − (σ_k² + σ_l²) a².
    fn trace(&self, p: &[f64], with_slopes: bool) -> Expansion {
        let whitened = whiten(self.rows, &information(self.rows, p.iter().copied(), 0.0).eigen());
        let noisy = information(&whitened, p.iter().zip(self.noise).map(|(p, noise)| p * noise), 0.0);
        let (taps, size) = (self.rows[0].len(), if with_slopes { p.len() } else { 0 });
        let mut f = Expansion::zero((0..taps).map(|j| noisy[j][j]).sum(), size);
        for k in 0..size {
            let image: Vec<f64> = (0..taps).map(|j| dot(&noisy[j], &whitened[k])).collect();
            f.gradient[k] = self.noise[k] * dot(&whitened[k], &whitened[k]) - dot(&image, &whitened[k]);
            for l in 0..size {
                let (a, b) = (dot(&whitened[k], &whitened[l]), dot(&image, &whitened[l]));
                f.hessian[k][l] = a * (2.0 * b - (self.noise[k] + self.noise[l]) * a);
            }
        }
        f
    }
}

impl Expansion {
    fn zero(value: f64, size: usize) -> Self {
        Self { value, gradient: vec![0.0; size], hessian: Symmetric::diagonal(size, 0.0) }
    }

    /// Adds g(`inner`), given g and its first two derivatives there.
    fn add_function_of(&mut self, inner: &Self, [value, slope, curvature]: [f64; 3]) {
        self.value += value;
        add_scaled(&mut self.gradient, slope, &inner.gradient);
        (0..self.gradient.len()).for_each(|k| add_scaled(&mut self.hessian[k], slope, &inner.hessian[k]));
        self.hessian.add_outer(curvature, &inner.gradient);
    }
}

/// Newton's step, with the Hessian's diagonal raised until that is positive definite.
fn descent(here: &Expansion) -> Vec<f64> {
    let dampings = [0.0].into_iter().chain((-8..30).map(|power| libm::exp10(power.into())));
    let mut steps = dampings.filter_map(|damping| {
        let mut hessian = here.hessian.clone();
        (0..here.gradient.len()).for_each(|k| hessian[k][k] += damping * (1.0 + here.hessian[k][k].abs()));
        hessian.solve(here.gradient.clone())
    });
    steps.next().unwrap_or_else(|| vec![0.0; here.gradient.len()])
}

/// A^(−1/2) r for each row r, in the basis of A's eigenvectors.
fn whiten(rows: &[Vec<f64>], Eigen { values, vectors }: &Eigen) -> Vec<Vec<f64>> {
    let whiten =
        |row: &Vec<f64>| values.iter().zip(vectors).map(|(value, vector)| dot(vector, row) / value.sqrt()).collect();
    rows.iter().map(whiten).collect()
}

fn square(x: f64) -> f64 {
    x * x
}
