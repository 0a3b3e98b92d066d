//! Why a row of the summary has no steady values.

use serde::{Deserialize, Serialize};

/// What the column `reason` holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    /// A run, or the model, diverged.
    Diverged,
    /// A formula made NaN or an infinity.
    NotANumber,
    /// A recording has only missing values in the window.
    NoSamples,
    /// The system, a parameter or the sampling rate changes inside the window.
    Change,
    /// AS or DTRAS has yet to stop sampling.
    StillSampling,
    /// A twin that started elsewhere has another level.
    StartRemembered,
    /// Some nodes hear too few constant regressors ever to forget theirs.
    Unrecoverable,
    /// Without noise, rounding decides the level.
    Rounding,
    /// The halves of the window differ.
    Trend,
    /// The mean over the window is not precise.
    Noisy,
    /// A few runs carry that mean.
    Bursts,
    /// The noise has tails so heavy, and the rule passes so much of them on, that the mean is infinite.
    InfiniteMean,
    /// A model's curve is not yet at its limit.
    NotAtLimit,
    /// A model is only an approximation here, and simulation does not bear it out.
    Unconfirmed,
    /// A model's rule has a gain that grows faster than the error, and some runs may diverge.
    MayDiverge,
    /// A model has a steady state, and diverges before it gets there.
    OutOfReach,
}

impl Reason {
    const ALL: [Self; 16] = [
        Self::Diverged,
        Self::NotANumber,
        Self::NoSamples,
        Self::Change,
        Self::StillSampling,
        Self::StartRemembered,
        Self::Unrecoverable,
        Self::Rounding,
        Self::Trend,
        Self::Noisy,
        Self::Bursts,
        Self::InfiniteMean,
        Self::NotAtLimit,
        Self::Unconfirmed,
        Self::MayDiverge,
        Self::OutOfReach,
    ];

    /// What the column calls it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Diverged => "diverged",
            Self::NotANumber => "not a number",
            Self::NoSamples => "no usable sample",
            Self::Change => "change in window",
            Self::StillSampling => "still sampling",
            Self::StartRemembered => "start not forgotten",
            Self::Unrecoverable => "not recoverable",
            Self::Rounding => "rounding floor",
            Self::Trend => "trend",
            Self::Noisy => "too noisy",
            Self::Bursts => "bursts",
            Self::InfiniteMean => "infinite mean",
            Self::NotAtLimit => "not at limit",
            Self::Unconfirmed => "not confirmed",
            Self::MayDiverge => "may diverge",
            Self::OutOfReach => "out of reach",
        }
    }

    pub(crate) fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|reason| reason.key() == key)
    }

    /// The cause and the remedy, for the screen.
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Diverged => "it diverged",
            Self::NotANumber => "one of its formulas made NaN",
            Self::NoSamples => "the steady window holds no usable sample; choose other instants with `steady`",
            Self::Change => "the system, a parameter or the sampling rate changes there; move `steady` past that",
            Self::StillSampling => "it has yet to stop sampling, and may with more iterations",
            Self::StartRemembered => "it has not forgotten its start, and needs more iterations",
            Self::Unrecoverable => {
                "some nodes that learn one system together do not sample enough regressors to span its taps, so they cannot recover it"
            }
            Self::Rounding => "without noise it falls until rounding stops it",
            Self::Trend => "it is still rising or falling",
            Self::Noisy => {
                "that mean is too noisy for a steady level; use more runs or a longer window, or report it as the window's"
            }
            Self::Bursts => "rare bursts in a few runs carry that mean, so it has no interval; try a smaller step",
            Self::InfiniteMean => "here its true mean is infinite, so more runs only raise it; compare `curve_mean_db`",
            Self::NotAtLimit => "it needs more iterations",
            Self::MayDiverge => {
                "its gain grows faster than the error, so one large error may make a run diverge; try a smaller step"
            }
            Self::OutOfReach => {
                "it has a steady state, but diverges from this start; try a smaller step, or a nearer `start`"
            }
            Self::Unconfirmed => {
                "simulation differs from the model, or bursts near this step size, so rely on simulation. A model \
                 assumes independent regressors, which a delay line does not give, and is approximate for a formula or under impulses"
            }
        }
    }
}
