//! The settings that have a direct solution: the paper's, with per-node values, coloured input and a moving system.

use difflab_topology::Weights;

use crate::{Links, Order, Regressors, Schedule, Setting, Update};

/// LMS or NLMS under ATC or CTA, on one system and from one start.
pub struct Plain<'a> {
    pub whole: &'a Setting,
    pub weights: &'a Weights,
    pub combines_first: bool,
    pub is_normalised: bool,
    pub step_size: &'a Schedule,
    pub input_variance: &'a [f64],
    /// The noise power that stays.
    pub noise_variance: Vec<f64>,
    /// The last system, less the start.
    pub error: Vec<f64>,
    pub random_walk: f64,
}

impl<'a> Plain<'a> {
    pub fn of(whole: &'a Setting) -> Option<Self> {
        let Setting {
            weights,
            links,
            share,
            order,
            update,
            step_size,
            start,
            regressors,
            input_variance,
            input_noise,
            noise,
            systems,
            random_walk,
        } = whole;
        let is_plain = *links == Links::default()
            && share.is_none()
            && matches!(order, Order::AdaptThenCombine | Order::CombineThenAdapt | Order::Centralized)
            && matches!(update, Update::Lms | Update::Nlms)
            && matches!(regressors, Regressors::Gaussian(_))
            && start.windows(2).all(|pair| pair[0] == pair[1])
            && input_noise.is_empty()
            && whole.most_clusters() == 1;
        let less_start = |(tap, value): (usize, &f64)| value - start.first().map_or(0.0, |start| start[tap]);
        is_plain.then(|| Self {
            whole,
            weights,
            combines_first: *order == Order::CombineThenAdapt,
            is_normalised: *update == Update::Nlms,
            step_size,
            input_variance,
            noise_variance: noise.power(usize::MAX),
            error: systems[systems.len() - 1].rows[0].iter().enumerate().map(less_start).collect(),
            random_walk: *random_walk,
        })
    }

    pub fn nodes(&self) -> usize {
        self.weights.nodes()
    }

    pub fn taps(&self) -> usize {
        self.error.len()
    }
}
