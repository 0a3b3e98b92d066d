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
}

/// Where the NMSD goes as n → ∞.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Limit {
    /// To this power.
    Stable(f64),
    /// The recursion is unstable in the mean square.
    Unstable,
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
    /// adapts, or if it cannot be computed reliably.
    pub max_step_scale: Option<f64>,
}
