//! The models. They share one recursion and differ in the sampling probabilities that they feed it.

mod assumptions;
mod drift;
mod dtras;
mod holding;
mod impulses;
mod mean_square;
mod step;

use std::ops::Range;

use fearless_simd::Level;

use crate::direct::{self, Failure, Plain, Solver};
use crate::progress::{Cancelled, Progress};
use crate::{Analysis, Curves, Error, Schedule, Setting, recursion, settling};
pub use assumptions::MAX_NODES;
pub use dtras::Dtras;

/// A model of how the nodes are sampled.
#[derive(Debug, Clone, PartialEq)]
pub enum Model {
    /// Each node is sampled at random, or always: eqs. (30) and (31). Exact for independent Gaussian regressors.
    MeanSquare {
        /// p_k, in [0, 1].
        probability: Schedule,
    },
    /// The paper's model of DTRAS: one step down from full sampling, eqs. (40), (41) and (45) to (47).
    Step(Dtras),
    /// This project's model of DTRAS, which follows the mean of eq. (10) at each node.
    Drift(Dtras),
}

impl Model {
    /// Refuses a setting that is outside the model's assumptions, or too large. Call it before the other methods.
    pub fn check(&self, setting: &Setting) -> Result<(), Error> {
        assumptions::check(setting)?;
        match self {
            Self::MeanSquare { .. } => Ok(()),
            Self::Step(dtras) => dtras.check(setting).and_then(|()| step::check(setting)),
            Self::Drift(dtras) => dtras.check(setting).and_then(|()| drift::check(setting)),
        }
    }

    /// The learning curves for n = 1..=`iterations`, the same bits on every machine, and each node's means over the
    /// places `window` in them.
    ///
    /// `proceed` gets the number of iterations done since its last call, every few milliseconds. If it returns false,
    /// the result is `None`.
    pub fn curves(
        &self,
        setting: &Setting,
        iterations: usize,
        window: Range<usize>,
        proceed: &(dyn Fn(usize) -> bool + Sync),
    ) -> Option<Curves> {
        let run = |sampling: &mut dyn recursion::Sampling| {
            recursion::run((setting, Level::new()), sampling, (iterations, window), &mut Progress::new(proceed)).ok()
        };
        match self {
            Self::MeanSquare { probability } => run(&mut &*probability),
            Self::Step(dtras) => run(&mut &step::schedule(dtras, setting)),
            Self::Drift(dtras) => run(&mut drift::Drift::new(dtras, setting)),
        }
    }

    /// The steady state and the stability limit, solved for directly. They may differ between machines by 10⁻⁹.
    ///
    /// `docs/theory.md` lists the sizes up to which they are known. Between matrix products, `proceed` gets the
    /// multiply-adds done since its last call. If it returns false, the result is `None`.
    pub fn analyse(&self, setting: &Setting, proceed: &(dyn Fn(usize) -> bool + Sync)) -> Option<Analysis> {
        self.solve(setting, &mut Progress::of_work(proceed)).ok()
    }

    /// A rough guess at the multiply-adds that [`Model::analyse`] will report.
    pub fn analysis_work(&self, setting: &Setting) -> f64 {
        match self.plain(setting) {
            Some(_) => direct::expected_work(setting, matches!(self, Self::Drift(_))),
            None => settling::expected_work(setting),
        }
    }

    /// A rough guess at the multiply-adds of one instant of [`Model::curves`].
    pub fn instant_work(setting: &Setting) -> f64 {
        recursion::Size::of(setting).work(setting)
    }

    /// The setting, if it has a direct solution.
    fn plain<'a>(&self, setting: &'a Setting) -> Option<Plain<'a>> {
        Plain::of(setting).filter(|_| matches!(self, Self::MeanSquare { .. }) || setting.noise.impulses.is_none())
    }

    fn solve(&self, setting: &Setting, progress: &mut Progress) -> Result<Analysis, Cancelled> {
        progress.report()?;
        let always = Schedule::constant(vec![1.0; setting.nodes()]);
        let fallback = if let Self::MeanSquare { probability } = self { probability } else { &always };
        let Some(solver) = self.plain(setting).map(Solver::new) else {
            let limit = match self {
                Self::MeanSquare { probability } => settling::limit(setting, || probability, progress),
                Self::Step(_) => unreachable!("its assumptions make a setting plain"),
                Self::Drift(dtras) => settling::limit(setting, || drift::Drift::new(dtras, setting), progress),
            }?;
            return Ok(Analysis {
                limit,
                max_step_scale: settling::max_step_scale(setting, fallback.last(), progress)?,
            });
        };
        let max_step_scale = solver.max_step_scale(fallback.last(), progress)?;
        // DTRAS answers a large error with full sampling, so it is stable only if that is.
        let mut fallback_holds = || match max_step_scale {
            Some(scale) if direct::is_stable(scale) => Ok(()),
            Some(_) => Err(Failure::Unstable),
            None => solver.steady(&always, progress).map(drop),
        };
        let steady = match self {
            Self::MeanSquare { probability } => solver.steady(probability, progress),
            Self::Step(dtras) => {
                fallback_holds().and_then(|()| solver.steady(&step::schedule(dtras, setting), progress))
            }
            Self::Drift(dtras) => fallback_holds().and_then(|()| drift::steady(dtras, setting, &solver, progress)),
        };
        let limit = direct::limit(steady, max_step_scale)?;
        Ok(Analysis { limit, max_step_scale })
    }
}
