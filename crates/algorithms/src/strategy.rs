//! Strategies: the order in which nodes adapt, send and combine. Each is a list of stages, and is defined only here.

/// The built-in orders in which nodes adapt and combine. A formula can give another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Adapt, then combine the adapted estimates: eq. (3).
    Atc,
    /// Combine, then adapt from the combined estimate.
    Cta,
    /// Add to the combined estimate the correction computed at the node's own old estimate.
    Consensus,
    /// One estimate, moved by the mean of all nodes' corrections.
    Centralized,
    /// One estimate visits the nodes in order, and each adapts it.
    Incremental,
}

impl Strategy {
    /// Each with its name, and with what editors show of it.
    pub(crate) const ALL: [(Self, &str, &str); 5] = [
        (Self::Atc, "atc", "Adapt, then combine the adapted estimates."),
        (Self::Cta, "cta", "Combine, then adapt from the combined estimate."),
        (Self::Consensus, "consensus", "Add to the combined estimate the correction made at the node's old one."),
        (Self::Centralized, "centralized", "One estimate, moved by the mean of all nodes' corrections."),
        (Self::Incremental, "incremental", "One estimate visits the nodes in order, and each adapts it."),
    ];

    pub(crate) fn uses_links(self) -> bool {
        !matches!(self, Self::Centralized | Self::Incremental)
    }

    /// One instant, from w(n − 1) to w(n). Links fail once for all its stages. The test below holds the rules that a
    /// list must keep.
    #[rustfmt::skip]
    pub(crate) fn stages(self) -> &'static [Stage] {
        use Stage::{Adapt, Add, Average, Combine, Decide, Learn, Relay, Send, Subtract};
        match self {
            Self::Atc => &[
                Decide,
                Adapt { from: W, to: PSI },   // eq. (3a)
                Send(PSI),
                Combine { from: PSI, to: W }, // eq. (3b)
                Learn,
            ],
            Self::Cta => &[
                Decide,
                Combine { from: W, to: PHI },
                Adapt { from: PHI, to: W },
                Send(W),
                Learn,
            ],
            Self::Consensus => &[
                Decide,
                Combine { from: W, to: PHI },
                Subtract { term: W, from: PHI },
                Adapt { from: W, to: W },
                Add { term: PHI, to: W },
                Send(W),
                Learn,
            ],
            // All nodes start from one w, so the mean of their ψ is w moved by the mean correction.
            Self::Centralized => &[
                Decide,
                Adapt { from: W, to: PSI },
                Average { from: PSI, to: W },
                Learn,
            ],
            Self::Incremental => &[Decide, Relay, Learn],
        }
    }
}

/// `centralized`, for a rule that is one filter there.
pub(crate) const POOLED: &[Stage] = &[Stage::Decide, Stage::Pool, Stage::Learn];

/// A vector of taps at every node, by its number. Each starts at 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Buffer(pub usize);

/// w, the estimate. It is what is measured when the instant ends.
pub(crate) const W: Buffer = Buffer(0);
/// ψ, an estimate that has been adapted at this instant.
pub(crate) const PSI: Buffer = Buffer(1);
/// φ, a combined estimate.
pub(crate) const PHI: Buffer = Buffer(2);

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
    /// Sampled nodes send their samples to a centre, which adapts w on each in turn and gives it to all nodes.
    Pool,
    /// Each node in turn takes w from the one before it, the first from the last, and adapts it if it is sampled.
    Relay,
    /// `to` += `term`.
    Add { term: Buffer, to: Buffer },
    /// `from` −= `term`.
    Subtract { term: Buffer, from: Buffer },
    /// One stretch of a strategy's formula, between two calls of a part. `reads` has a bit for each buffer.
    Compute { stretch: usize, reads: u32, to: Option<Buffer> },
    /// The sampling rule sees this instant's errors.
    Learn,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_list_keeps_the_rules_of_stages() {
        for (strategy, ..) in Strategy::ALL {
            let (mut sent, mut combined) = (Vec::new(), Vec::new());
            for &stage in strategy.stages() {
                match stage {
                    Stage::Send(buffer) => sent.push(buffer),
                    Stage::Combine { from, to } => {
                        assert_ne!(from, to, "{strategy:?}: neighbours still need what is being overwritten");
                        combined.push(from);
                    }
                    Stage::Add { term, to: other } | Stage::Subtract { term, from: other } => assert_ne!(term, other),
                    Stage::Decide
                    | Stage::Adapt { .. }
                    | Stage::Average { .. }
                    | Stage::Pool
                    | Stage::Relay
                    | Stage::Compute { .. }
                    | Stage::Learn => {}
                }
            }
            assert_eq!(sent, combined, "{strategy:?}: what is combined must be sent, or it costs nothing");
        }
    }
}
