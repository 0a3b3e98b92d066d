//! The bodies that a rule can have, and the names that each sees and assigns.

use crate::Input;

/// One list of equations in a rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Body {
    /// Moves the estimate at a sampled node.
    Adapt,
    /// Decides whether a node is sampled.
    Sample,
    /// Prepares the next decision.
    Learn,
    /// Makes a message of the vector that is exchanged.
    Send,
    /// Makes one vector of those that a node hears.
    Combine,
    /// Orders adapting and combining.
    Strategy,
}

/// The names that are known before a run starts.
pub(crate) const SETTING: [(&str, Input); 11] = [
    ("k", Input::Node),
    ("M", Input::Taps),
    ("V", Input::Nodes),
    ("degree", Input::Degree),
    ("noise_variance", Input::NoiseVariance),
    ("input_variance", Input::InputVariance),
    ("input_noise", Input::InputNoise),
    ("cluster", Input::Cluster),
    ("tap", Input::Tap),
    ("c", Input::Weight),
    ("own", Input::Own),
];

/// The names that every body sees beside those.
pub(crate) const INSTANT: [(&str, Input); 2] = [("n", Input::Time), ("up", Input::Up)];

impl Body {
    /// Every body.
    pub const ALL: [Self; 6] = [Self::Adapt, Self::Sample, Self::Learn, Self::Send, Self::Combine, Self::Strategy];

    /// Its key in a rule.
    pub fn key(self) -> &'static str {
        match self {
            Self::Adapt => "adapt",
            Self::Sample => "sample",
            Self::Learn => "learn",
            Self::Send => "send",
            Self::Combine => "combine",
            Self::Strategy => "strategy",
        }
    }

    /// The names that only some bodies see.
    pub(crate) fn sees(self) -> &'static [(&'static str, Input)] {
        use Input::{Desired, Error, Estimate, Exchanged, Message, Regressor, Sampled};
        match self {
            Self::Adapt => &[("w", Estimate), ("u", Regressor), ("d", Desired), ("e", Error)],
            Self::Sample => &[("w", Estimate), ("u", Regressor)],
            Self::Learn => &[("w", Estimate), ("u", Regressor), ("sampled", Sampled), ("e", Error)],
            Self::Send | Self::Combine => &[("x", Exchanged), ("message", Message), ("w", Estimate)],
            Self::Strategy => &[("w", Estimate)],
        }
    }

    /// The name that it must assign, with a line that does so.
    pub(crate) fn result(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Adapt => Some(("w", "w = w + mu * e * u")),
            Self::Sample => Some(("sampled", "sampled = uniform() < 0.5")),
            Self::Learn => None,
            Self::Send => Some(("message", "message = x")),
            Self::Combine => Some(("x", "x = mix(x)")),
            Self::Strategy => Some(("w", "w = combine(adapt(w))")),
        }
    }

    /// What would work in place of a `name` that only other bodies see.
    pub(crate) fn instead_of(self, name: &str) -> &'static str {
        match (self, name) {
            (Self::Sample, "e" | "d") => {
                "a node decides before it measures; keep the last error in `state`, and set it in `learn`, as in \
                 `held = where(sampled, e^2, held)`"
            }
            (Self::Sample, "sampled") => "assign it first; to know the last decision, copy it to a `state` in `learn`",
            (Self::Adapt, "sampled") => "`adapt` runs only where the node is sampled, so leave it out",
            (Self::Learn, "d") => "use the error `e`, which is 0 where the node is not sampled",
            (_, "x" | "message") => "here the estimate is `w`, and the regressor is `u`",
            _ => "copy it to a `state` in a body that sees it; the bodies of one rule share its state",
        }
    }
}
