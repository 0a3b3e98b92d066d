//! The `signals.input` key.

use difflab_algorithms::{Bounds, Filter, Input, Process, Regressor};
use difflab_topology::spectrum::{Band, largest_eigenvalue};

use super::recorded::Recording;
use super::{POWER, Scope};
use crate::error::{Context, Fault};
use crate::spec::{FilterSpec, InputSpec, RegressorSpec};

const CORRELATION: Bounds = Bounds::new("between -1 and 1", |x| x.abs() < 1.0);

pub fn regressor(spec: &InputSpec, scope: Scope) -> Result<Regressor, Fault> {
    let graph = &scope.network.graph;
    Ok(match &spec.regressor {
        RegressorSpec::DelayLine => Regressor::DelayLine,
        RegressorSpec::Independent => Regressor::Independent,
        RegressorSpec::GraphFilter | RegressorSpec::GraphSignal { .. } if graph.has_one_way_links() => {
            return Err(Fault::new("", "a graph's spectrum needs links that go both ways; give rows under `constant`"));
        }
        RegressorSpec::GraphFilter if graph.links() == 0 => return Err(Fault::new("", "a graph filter needs links")),
        RegressorSpec::GraphFilter => {
            Regressor::GraphFilter { graph: graph.clone(), scale: 1.0 / largest_eigenvalue(graph) }
        }
        RegressorSpec::Constant(rows) => Regressor::Constant(scope.rows(rows).at("constant")?),
        &RegressorSpec::GraphSignal { bandwidth } => {
            let band = scope.band(bandwidth).at("graph_signal.bandwidth")?;
            if let Band { whole_widths: Some([below, above]), .. } = *band {
                let whole = if below == 0 { above.to_string() } else { format!("{below} or {above}") };
                scope.inputs.note(format!(
                    "a bandwidth of {bandwidth} takes only some eigenvectors of a repeated eigenvalue, chosen by node \
                     order; {whole} would not"
                ));
            }
            Regressor::Constant(band.rows.clone())
        }
    })
}

/// The taps that constant regressors have.
pub fn width(regressor: &Regressor) -> Option<usize> {
    if let Regressor::Constant(rows) = regressor { Some(rows[0].len()) } else { None }
}

pub fn resolve(
    spec: &InputSpec,
    regressor: Regressor,
    recording: Option<Recording>,
    scope: Scope,
) -> Result<Input, Fault> {
    let (plain, is_constant) = (InputSpec::default(), width(&regressor).is_some());
    let is_coloured = spec.correlation != plain.correlation;
    let drawn = [
        ("variance", spec.variance != plain.variance),
        ("correlation", is_coloured),
        ("filter", spec.filter.is_some()),
        ("regressor", recording.is_some() && regressor != Regressor::DelayLine),
    ];
    if let Some((key, _)) = drawn.into_iter().find(|&(_, is_set)| is_set && (is_constant || recording.is_some())) {
        let kind = if recording.is_some() { "recorded" } else { "constant" };
        return Err(Fault::new(
            format!("input.{key}"),
            format!("this describes an input that is drawn, and this one is {kind}; remove it"),
        ));
    }
    let (process, regressor) = match (recording, &spec.filter) {
        (Some(Recording { samples, is_whole }), _) => {
            (Process::Recorded(samples), if is_whole { Regressor::Independent } else { Regressor::DelayLine })
        }
        (_, Some(_)) if is_coloured => return Err(Fault::new("input.filter", "give either this or `correlation`")),
        (_, Some(_)) if regressor == Regressor::Independent => {
            let advice = "a filter colours a sequence, and independent regressors are none; use `correlation`";
            return Err(Fault::new("input.filter", advice));
        }
        (_, Some(filter)) => (Process::Filtered(checked(filter, scope).at("input.filter")?), regressor),
        _ => (Process::Autoregressive(scope.per_node("input.correlation", &spec.correlation, CORRELATION)?), regressor),
    };
    let noise = spec.noise.as_ref().map(|variance| scope.per_node("input.noise", variance, POWER));
    Ok(Input {
        variance: scope.per_node("input.variance", &spec.variance, POWER)?,
        process,
        regressor,
        noise_variance: noise.transpose()?.filter(|each| each.iter().any(|&x| x > 0.0)).unwrap_or_default(),
    })
}

fn checked(FilterSpec { b, a }: &FilterSpec, scope: Scope) -> Result<Filter, Fault> {
    let [b, a] =
        [("b", b), ("a", a)].map(|(key, side)| side.as_ref().map_or(Ok(vec![1.0]), |side| scope.taps(side).at(key)));
    Filter::new(&b?, &a?).at("")
}

/// Regressors that are given whole must have the filter's taps, and enough for the system.
pub fn check_length(input: &Input, [taps, system]: [usize; 2], is_recorded: bool) -> Result<(), Fault> {
    let is_whole = is_recorded && input.regressor == Regressor::Independent;
    match width(&input.regressor).or(is_whole.then_some(taps)) {
        Some(width) if width != taps => {
            Err(Fault::new("taps", format!("found {taps}, but each regressor has {width} values")))
        }
        Some(width) if width != system => {
            Err(Fault::new("system", format!("found {system} values, but each regressor has {width}")))
        }
        _ => Ok(()),
    }
}
