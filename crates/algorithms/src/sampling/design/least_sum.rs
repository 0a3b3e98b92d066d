//! The sampling probabilities of least sum that meet a rate and an MSD:
//!
//! ```text
//! minimise Σ p_k   with   λ_min(H) ≥ rate,   (μ / 2V) tr(H⁻¹G) ≤ MSD,   0 ≤ p_k ≤ 1
//! ```
//!
//! G = Σ p_k σ_vk² r_k r_kᵀ. That MSD is LMS's for small steps, at a centre or with doubly stochastic weights.

use schemars::JsonSchema;
use serde::Deserialize;

use super::barrier::Problem;
use crate::{Bounds, Error, Rule, Setup};

/// Each of Newton's steps takes the cube of this many.
const MAX_NODES: usize = 500;

/// For constant regressors: random sampling with the probabilities of least sum that meet a rate and an MSD.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The least eigenvalue of H = Σ p r rᵀ. For a graph signal, sampling all nodes gives 1.
    rate: f64,
    /// The highest steady MSD of LMS, in dB.
    msd_db: Option<f64>,
}

/// Those probabilities.
pub struct LeastSum(Vec<f64>);

impl From<LeastSum> for Vec<f64> {
    fn from(design: LeastSum) -> Self {
        design.0
    }
}

impl Rule for LeastSum {
    type Parameters = Parameters;

    fn new(Parameters { rate, msd_db }: Parameters, setup: &Setup) -> Result<Self, Error> {
        let (rows, rate) = (super::rows(setup)?, Bounds::POSITIVE.check("rate", rate)?);
        if rows.len() > MAX_NODES {
            return Err(Error::new("", format!("found {} nodes; the limit for this rule is {MAX_NODES}", rows.len())));
        }
        let fastest = super::information(rows, std::iter::repeat(1.0), 0.0).eigen().values[0];
        if rate >= fastest * (1.0 - 1e-6) {
            return Err(Error::new(
                "rate",
                format!("found {rate}, but it must be below {fastest:.4}, that of sampling all nodes"),
            ));
        }
        let mut probabilities = vec![(1.0 + rate / fastest) / 2.0; rows.len()];
        let Some(msd_db) = msd_db else {
            return Ok(Self(Problem { rows, rate, noise: &[] }.least_sum(probabilities, f64::INFINITY)));
        };
        let factor = step_size(setup)? / (2 * rows.len()) as f64;
        setup.known_noise()?;
        let noise = setup.signals.generated().map_or(Vec::new(), |generated| generated.noise.power(1));
        let (problem, limit) = (Problem { rows, rate, noise: &noise }, libm::exp10(msd_db / 10.0) / factor);
        if let Err(least) = problem.lower_the_trace(&mut probabilities, limit) {
            let least = 10.0 * libm::log10(least * factor);
            let advice = "ask for less, or lower the rate or the step size";
            return Err(Error::new(
                "msd_db",
                format!("found {msd_db}, but the least at this rate is {least:.2} dB; {advice}"),
            ));
        }
        Ok(Self(problem.least_sum(probabilities, limit)))
    }
}

fn step_size(setup: &Setup) -> Result<f64, Error> {
    let is_constant = |steps: &&crate::NodeValues| {
        steps.stages().len() == 1 && steps.first().iter().all(|mu| *mu == steps.first()[0])
    };
    let steps = setup.step_size.filter(is_constant).map(|steps| steps.first()[0]).filter(|mu| *mu > 0.0);
    steps.filter(|_| setup.adapts_by_lms && setup.signals.input_noise().is_none()).ok_or_else(|| {
        Error::new(
            "msd_db",
            "this is the MSD of `lms`, with one step size for all nodes and instants and no noise on the input",
        )
    })
}
