//! Strategies: the order in which nodes adapt, send and combine. Each is a list of stages, and is defined only here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The order in which nodes adapt and combine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    /// Adapt, then combine the adapted estimates: eq. (3).
    #[default]
    Atc,
    /// Combine, then adapt from the combined estimate.
    Cta,
    /// Add to the combined estimate the correction computed at the node's own old estimate.
    Consensus,
    /// One estimate, moved by the mean of all nodes' corrections.
    Centralized,
}

impl Strategy {
    /// One instant, from w(n − 1) to w(n). Links fail once for all its stages. The test below holds the rules that a
    /// list must keep.
    #[rustfmt::skip]
    pub(crate) fn stages(self) -> &'static [Stage] {
        use Buffer::{Phi, Psi, W};
        use Stage::{Adapt, Add, Average, Combine, Decide, Learn, Send, Subtract};
        match self {
            Self::Atc => &[
                Decide,
                Adapt { from: W, to: Psi },   // eq. (3a)
                Send(Psi),
                Combine { from: Psi, to: W }, // eq. (3b)
                Learn,
            ],
            Self::Cta => &[
                Decide,
                Combine { from: W, to: Phi },
                Adapt { from: Phi, to: W },
                Send(W),
                Learn,
            ],
            Self::Consensus => &[
                Decide,
                Combine { from: W, to: Phi },
                Subtract { term: W, from: Phi },
                Adapt { from: W, to: W },
                Add { term: Phi, to: W },
                Send(W),
                Learn,
            ],
            // All nodes start from one w, so the mean of their ψ is w moved by the mean correction.
            Self::Centralized => &[
                Decide,
                Adapt { from: W, to: Psi },
                Average { from: Psi, to: W },
                Learn,
            ],
        }
    }

    /// Whether nodes combine over the links of the network. Otherwise they talk to a centre.
    pub(crate) fn uses_links(self) -> bool {
        self.stages().iter().any(|stage| matches!(stage, Stage::Combine { .. }))
    }

    /// Whether all that nodes combine is freshly adapted, which weights that follow the data rely on.
    pub(crate) fn combines_adapted(self) -> bool {
        self.stages().iter().all(|stage| !matches!(stage, Stage::Combine { from, .. } if *from != Buffer::Psi))
    }
}

/// A vector of taps at every node. Each starts at 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Buffer {
    /// w, the estimate. It is what is measured when the instant ends.
    W,
    /// ψ, an estimate that has been adapted at this instant.
    Psi,
    /// φ, a combined estimate.
    Phi,
}

impl Buffer {
    pub const ALL: [Self; 3] = [Self::W, Self::Psi, Self::Phi];
}

/// One step that all nodes take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// The sampling rule says which nodes take a sample: ζ_k(n).
    Decide,
    /// `to` is `from`, moved by the adapt rule where a node is sampled. The error e_k(n) is that of `from`.
    Adapt { from: Buffer, to: Buffer },
    /// Nodes broadcast a buffer. Under censoring only the sampled ones do.
    Send(Buffer),
    /// `to` = Σ c_ik `from`_i: the node's own, and what its neighbours last sent of theirs.
    Combine { from: Buffer, to: Buffer },
    /// Sampled nodes send `from` to a centre, which gives all nodes the mean over the network.
    Average { from: Buffer, to: Buffer },
    /// `to` += `term`.
    Add { term: Buffer, to: Buffer },
    /// `from` −= `term`.
    Subtract { term: Buffer, from: Buffer },
    /// The sampling rule sees this instant's errors.
    Learn,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The schema lists them, so that a new one cannot be left out.
    fn all_strategies() -> Vec<Strategy> {
        let schema = schemars::schema_for!(Strategy);
        let variants = schema.as_value()["oneOf"].as_array().unwrap().iter();
        variants.map(|variant| serde_json::from_value(variant["const"].clone()).unwrap()).collect()
    }

    #[test]
    fn every_list_keeps_the_rules_of_stages() {
        assert!(all_strategies().contains(&Strategy::Atc));
        for strategy in all_strategies() {
            let (mut sent, mut combined) = (Vec::new(), Vec::new());
            for &stage in strategy.stages() {
                match stage {
                    Stage::Send(buffer) => sent.push(buffer),
                    Stage::Combine { from, to } => {
                        assert_ne!(from, to, "{strategy:?}: neighbours still need what is being overwritten");
                        combined.push(from);
                    }
                    Stage::Add { term, to: other } | Stage::Subtract { term, from: other } => assert_ne!(term, other),
                    Stage::Decide | Stage::Adapt { .. } | Stage::Average { .. } | Stage::Learn => {}
                }
            }
            assert_eq!(sent, combined, "{strategy:?}: what is combined must be sent, or it costs nothing");
            assert!(sent.len() <= 1, "{strategy:?}: under censoring, `Exchange` remembers one message for each node");
        }
    }
}
