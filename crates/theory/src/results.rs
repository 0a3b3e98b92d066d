//! What a model answers. Every value is a power, not a level in dB.

/// Network means along time; index n − 1 holds instant n. No value is NaN or infinite.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Curves {
    /// Eq. (12), after update n.
    pub nmsd: Vec<f64>,
    /// The error power before update n, at every node, sampled or not.
    pub nmse: Vec<f64>,
    /// The part of `nmse` that is not noise.
    pub emse: Vec<f64>,
    /// The share of nodes sampled.
    pub sampled: Vec<f64>,
    /// Whether the curves end early, because the error power passed 10¹² times the signals' scale.
    pub diverged: bool,
    /// Each node's means over the window. Empty if the curves end early.
    pub nodes: Nodes,
    /// Why they must not be believed, if there is a reason.
    pub doubt: Option<Doubt>,
}

/// The quantities of [`Curves`], with a value for each node.
#[derive(Debug, Clone, Default, PartialEq)]
#[expect(missing_docs, reason = "the curves explain them")]
pub struct Nodes {
    pub msd: Vec<f64>,
    pub emse: Vec<f64>,
    pub mse: Vec<f64>,
    pub sampled: Vec<f64>,
}

/// Why the model of a formula cannot hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// The gain grows faster than the error, and one large error may make a run diverge.
    Runaway,
    /// The rule passes on so much of a heavy-tailed noise, or has such a pole at e = 0, that a mean is infinite.
    InfiniteMean,
    /// The formula gives NaN or an infinity for some errors.
    Undefined,
}

/// Where the NMSD goes as n → ∞.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Limit {
    /// To this power.
    Stable(f64),
    /// The recursion is unstable in the mean square.
    Unstable,
    /// It diverges from its start, although it has a steady state.
    Unreached,
    /// There is no limit, or it cannot be computed reliably.
    Unknown,
}

/// What can be said without iterating, for the last stage of every schedule.
#[derive(Debug, Clone, PartialEq)]
pub struct Analysis {
    /// The steady NMSD. For DTRAS it is that at the model's steady sampling rate.
    pub limit: Limit,
    /// The common factor on the step sizes at which mean-square stability ends. For DTRAS it is that of full
    /// sampling, which a growing error brings back. `None` if no step size is unstable, as when no node
    /// adapts, for a formula, or if it cannot be computed reliably.
    pub max_step_scale: Option<f64>,
}
