//! The models. They share one recursion and differ in the sampling probabilities that they feed it.

mod drift;
mod dtras;
mod holding;
mod mean_square;
mod step;

use crate::direct::{self, Failure, Solver};
use crate::progress::{Cancelled, Progress};
use crate::{Analysis, Curves, Error, Schedule, Setting, Update, recursion};
pub use dtras::Dtras;

/// The most nodes that a model takes. Coloured input needs a V × V matrix per tap, so M V² may be at most its square.
pub const MAX_NODES: usize = 4000;
/// The most taps with coloured input, whose eigenvectors take M² to compute.
const MAX_COLOURED_TAPS: usize = 4096;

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
        check_size(setting)?;
        if setting.update == Update::Nlms && !setting.is_white() {
            return Err(Error("the NLMS model assumes white input; set the correlation to 0, or use LMS".into()));
        }
        if setting.update == Update::Nlms && setting.taps() <= 2 {
            return Err(Error(format!(
                "the NLMS model needs at least 3 taps, since 1/‖u‖² has no finite mean with {}; add taps, or use LMS",
                setting.taps()
            )));
        }
        match self {
            Self::MeanSquare { .. } => Ok(()),
            Self::Step(dtras) => dtras.check(setting).and_then(|()| step::check(setting)),
            Self::Drift(dtras) => dtras.check(setting).and_then(|()| drift::check(setting)),
        }
    }

    /// The learning curves for n = 1..=`iterations`, the same bits on every machine.
    ///
    /// `proceed` gets the number of iterations done since its last call, every few milliseconds. If it returns false,
    /// the result is `None`.
    pub fn curves(
        &self,
        setting: &Setting,
        iterations: usize,
        proceed: &(dyn Fn(usize) -> bool + Sync),
    ) -> Option<Curves> {
        let run = |sampling: &mut dyn recursion::Sampling| {
            recursion::run(setting, sampling, iterations, &mut Progress::new(proceed)).ok()
        };
        match self {
            Self::MeanSquare { probability } => run(&mut &*probability),
            Self::Step(dtras) => run(&mut &step::schedule(dtras, setting)),
            Self::Drift(dtras) => run(&mut drift::Drift::new(dtras, setting)),
        }
    }

    /// The steady state and the stability limit, solved for directly. They may differ between machines by 10⁻⁹.
    ///
    /// With white input the limit is known up to 2000 nodes, and `max_step_scale` and the drift model's limit up to
    /// 1000; with coloured input, up to the same M V³. Between matrix products, `proceed` gets the multiply-adds
    /// done since its last call. If it returns false, the result is `None`.
    pub fn analyse(&self, setting: &Setting, proceed: &(dyn Fn(usize) -> bool + Sync)) -> Option<Analysis> {
        self.solve(setting, &mut Progress::of_work(proceed)).ok()
    }

    /// A rough guess at the multiply-adds that [`Model::analyse`] will report.
    pub fn analysis_work(&self, setting: &Setting) -> f64 {
        direct::expected_work(setting, matches!(self, Self::Drift(_)))
    }

    fn solve(&self, setting: &Setting, progress: &mut Progress) -> Result<Analysis, Cancelled> {
        progress.report()?;
        let solver = Solver::new(setting);
        let always = Schedule::constant(vec![1.0; setting.nodes()]);
        let fallback = if let Self::MeanSquare { probability } = self { probability } else { &always };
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

fn check_size(setting: &Setting) -> Result<(), Error> {
    let (nodes, taps) = (setting.nodes(), setting.taps());
    if nodes > MAX_NODES {
        return Err(Error(format!(
            "a model keeps a value for every pair of nodes and takes at most {MAX_NODES} nodes, not {nodes}; \
             use fewer, or only simulate"
        )));
    }
    let most_taps = (MAX_NODES * MAX_NODES / (nodes * nodes)).min(MAX_COLOURED_TAPS);
    if !setting.is_white() && taps > most_taps {
        return Err(Error(format!(
            "with coloured input a model keeps a value for every tap and pair of nodes, and {nodes} nodes allow at \
             most {most_taps} taps, not {taps}; use fewer nodes or taps, use white input, or only simulate"
        )));
    }
    Ok(())
}
