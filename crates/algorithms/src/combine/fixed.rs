//! The fixed weights of `difflab_topology::Weights`, as rules.

use schemars::JsonSchema;
use serde::Deserialize;

use difflab_topology::{Graph, Weights};

use crate::{Error, FixedWeights, NoParameters, Rule, Setup};

macro_rules! fixed_rule {
    ($doc:literal, $name:ident, $parameters:ty, $build:expr) => {
        #[doc = $doc]
        pub struct $name(Weights);

        impl Rule for $name {
            type Parameters = $parameters;
            const DESCRIPTION: Option<&str> = Some($doc);

            fn new(parameters: $parameters, setup: &Setup) -> Result<Self, Error> {
                let build: fn($parameters, &Setup) -> Result<Weights, Error> = $build;
                build(parameters, setup).map(Self)
            }
        }

        impl FixedWeights for $name {
            fn weights(self) -> Weights {
                self.0
            }
        }
    };
}

fixed_rule!("No cooperation: each node keeps its own estimate.", NoCooperation, NoParameters, |_, setup| Ok(
    Weights::none(&setup.network.graph)
));
fixed_rule!("Equal weights.", Uniform, NoParameters, |_, setup| Ok(Weights::uniform(&setup.network.graph)));
fixed_rule!("Metropolis weights.", Metropolis, NoParameters, |_, setup| two_way(setup).map(Weights::metropolis));
fixed_rule!(
    "Weights in proportion to the size of each member's neighbourhood.",
    RelativeDegree,
    NoParameters,
    |_, setup| Ok(Weights::relative_degree(&setup.network.graph))
);
fixed_rule!("Doubly stochastic weights, also on one-way links.", Balanced, NoParameters, |_, setup| Weights::balanced(
    &setup.network.graph
)
.map_err(|error| Error::new("", error)));
fixed_rule!("Hastings weights, which favour nodes with little noise.", Hastings, NoParameters, hastings);
fixed_rule!("Weights in inverse proportion to μ² σ_u² σ_v².", RelativeVariance, NoParameters, relative_variance);
fixed_rule!("Metropolis weights among the nodes of each cluster.", WithinClusters, NoParameters, within_clusters);
fixed_rule!(
    "Your matrix, as a list of rows or a file. Row i and column k hold the weight that node k gives node i.",
    Matrix,
    MatrixParameters,
    matrix
);

fn two_way<'a>(setup: &Setup<'a>) -> Result<&'a Graph, Error> {
    let cause = "these weights need links that go both ways; on one-way links, use `uniform`, `balanced` or `relative_variance`";
    Some(&setup.network.graph).filter(|graph| !graph.has_one_way_links()).ok_or_else(|| Error::new("", cause))
}

fn within_clusters(_: NoParameters, setup: &Setup) -> Result<Weights, Error> {
    let (graph, signals) = (two_way(setup)?, setup.signals);
    let kept = |clusters: &[usize]| graph.edges().map(|(a, b)| clusters.get(a) == clusters.get(b)).collect::<Vec<_>>();
    let first = kept(&signals.clusters);
    if let Some((time, _)) = signals.groupings().find(|(_, clusters)| kept(clusters) != first) {
        let formula = "same = their(cluster) == cluster; x = total(same * their(x)) / total(same)";
        let advice = format!("write a rule that follows them, with `combine: {formula}`");
        return Err(Error::new(
            "",
            format!("these weights are fixed, and the clusters change at n = {time}; {advice}"),
        ));
    } else if !first.is_empty() && !first.contains(&true) {
        let advice = "group the nodes under `signals.system.clusters`, or write `combine: none`";
        return Err(Error::new("", format!("no two neighbours are in one cluster; {advice}")));
    }
    Ok(Weights::metropolis_within(graph, |node| signals.cluster(node)))
}

fn hastings(_: NoParameters, setup: &Setup) -> Result<Weights, Error> {
    Ok(Weights::hastings(two_way(setup)?, setup.known_noise()?))
}

/// A scheduled step size counts with its first values, and an adapt rule without one as equal at all nodes.
fn relative_variance(_: NoParameters, setup: &Setup) -> Result<Weights, Error> {
    let (noise, input) = (setup.known_noise()?, setup.signals.input_variance());
    let step = setup.step_size.map_or_else(|| vec![1.0; noise.len()], |step| step.first().into());
    setup.no_zero("input variance", &input)?;
    setup.no_zero("step size", &step)?;
    let variance: Vec<f64> = (0..noise.len()).map(|i| step[i] * step[i] * input[i] * noise[i]).collect();
    Ok(Weights::relative_variance(&setup.network.graph, &variance))
}

/// A matrix whose row i and column k holds the weight that node k gives node i.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = crate::with_file_keys, extend("required" = [], "type" = ["object", "array"]))]
pub struct MatrixParameters {
    /// `[row, column, weight]`, counted from 1. Front ends turn a file or a list of rows into these.
    entries: Vec<(usize, usize, f64)>,
}

fn matrix(parameters: MatrixParameters, setup: &Setup) -> Result<Weights, Error> {
    let nodes = 1..=setup.network.graph.nodes();
    if let Some((row, column, _)) = parameters.entries.iter().find(|e| !nodes.contains(&e.0) || !nodes.contains(&e.1)) {
        return Err(Error::new(
            "",
            format!("found row {row}, column {column}, but both must be from 1 to {}", nodes.end()),
        ));
    }
    let entries: Vec<_> = parameters.entries.iter().map(|&(row, column, c)| (row - 1, column - 1, c)).collect();
    Weights::from_entries(setup.network, &entries).map_err(|error| Error::new("", error))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::one_step::{self, assert_close};

    #[test]
    fn the_middle_node_of_three() {
        // The neighbourhoods have 2, 3 and 2 members, and the noise variances are 0.1, 0.2 and 0.4.
        assert_close(&one_step::weights::<NoCooperation>(json!({})), &[0.0, 1.0, 0.0]);
        assert_close(&one_step::weights::<Uniform>(json!({})), &[1.0 / 3.0; 3]);
        assert_close(&one_step::weights::<Metropolis>(json!({})), &[1.0 / 3.0; 3]);
        assert_close(&one_step::weights::<RelativeDegree>(json!({})), &[2.0 / 7.0, 3.0 / 7.0, 2.0 / 7.0]);
        // 0.2 / max(0.6, 0.2) and 0.2 / max(0.6, 0.8).
        assert_close(&one_step::weights::<Hastings>(json!({})), &[1.0 / 3.0, 5.0 / 12.0, 0.25]);
        // In proportion to 10, 5 and 2.5.
        assert_close(&one_step::weights::<RelativeVariance>(json!({})), &[4.0 / 7.0, 2.0 / 7.0, 1.0 / 7.0]);
        let entries = json!({"entries": [[1, 1, 1], [1, 2, 0.25], [2, 2, 0.75], [3, 3, 1]]});
        assert_close(&one_step::weights::<Matrix>(entries), &[0.25, 0.75, 0.0]);
    }
}
