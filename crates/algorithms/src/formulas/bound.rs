//! A formula rule with the values of its parameters, checked against one experiment.

use std::sync::Arc;

use serde_json::{Map, Value};

use difflab_formula::{At, Body, Evaluator, Fallback, Input, Inputs, Operation, Output, Program, Rule};
use difflab_formula::{Binary, nearest, normal_name};

use crate::{Bounds, Error, Kind, NodeValues, PerNode, Rate, Setup};

/// The names of a state that is the step size. All but the first also name such a parameter.
pub(crate) const STEP_SIZE: [&str; 3] = ["step_size", "mu", "μ"];

pub(crate) struct Bound {
    pub name: String,
    pub rule: Arc<Rule>,
    pub parameters: Vec<NodeValues>,
    /// The instants at which some parameter takes new values, from 1.
    pub changes: Vec<usize>,
    pub taps: usize,
    /// Whether the estimates depend on n other than through a cycle, as with a step size of 1 / n.
    pub drifts: bool,
    degrees: Vec<f64>,
    noise_variance: Option<NodeValues>,
    input_variance: Vec<f64>,
    input_noise: Vec<f64>,
    clusters: Option<NodeValues>,
    /// w(0), as a row for all nodes or one for each.
    pub start: Vec<Vec<f64>>,
}

impl Bound {
    /// `given` are the parameters that the algorithm names, and `bodies` those that it runs.
    pub fn new(
        name: &str,
        rule: Arc<Rule>,
        given: &Map<String, Value>,
        bodies: &[Body],
        setup: &Setup,
    ) -> Result<Self, Error> {
        let graph = &setup.network.graph;
        let reads = |input| programs(&rule, bodies, given).any(|program| program.reads(input));
        let noise = reads(Input::NoiseVariance).then(|| setup.noise_schedule().cloned()).transpose();
        let mut bound = Self {
            name: name.into(),
            parameters: Vec::new(),
            changes: vec![1],
            taps: setup.signals.taps,
            drifts: drifts(&rule, bodies),
            degrees: (0..graph.nodes()).map(|k| graph.neighbourhood(k).len() as f64).collect(),
            noise_variance: noise?,
            input_noise: setup.signals.input_noise().unwrap_or_default().into(),
            clusters: reads(Input::Cluster).then(|| setup.signals.cluster_schedule()),
            start: if reads(Input::Start) { setup.start.into() } else { Vec::new() },
            input_variance: if reads(Input::InputVariance) { setup.signals.input_variance() } else { Vec::new() },
            rule: rule.clone(),
        };
        check_states(&rule, bodies)?;
        bound.read_parameters(given, setup)?;
        bound.check_requirements(setup)?;
        Ok(bound)
    }

    fn read_parameters(&mut self, given: &Map<String, Value>, setup: &Setup) -> Result<(), Error> {
        let names = || self.rule.parameters.iter().map(|parameter| parameter.name.as_str());
        if let Some(key) = given.keys().find(|key| !names().any(|name| name == normal_name(key))) {
            let advice = match (nearest(key, names()), names().collect::<Vec<_>>().join("`, `")) {
                (Some(name), _) => format!("did you mean `{name}`?"),
                (_, all) if all.is_empty() => "this rule lists no `parameters`".into(),
                (_, all) => format!("this rule's parameters are `{all}`"),
            };
            return Err(Error::new(key, format!("unknown key `{key}`; {advice}")));
        }
        for parameter in &self.rule.parameters {
            let written = match (own_value(given, &parameter.name), &parameter.fallback) {
                (Some(value), _) | (None, Fallback::Written(value)) => value.clone(),
                (None, Fallback::Computed(program)) => self.computed(&parameter.name, program)?,
                (None, Fallback::Required) => return Err(Error::new("", format!("missing key `{}`", parameter.name))),
            };
            let written = written.as_bool().map_or(written, |flag| f64::from(flag).into());
            let values = setup.per_node(&parameter.name, &Error::read::<PerNode>(&written)?, Bounds::ANY)?;
            self.changes.extend(values.stages().iter().map(|stage| stage.from));
            self.parameters.push(values);
        }
        let settings = self.noise_variance.iter().chain(&self.clusters);
        self.changes.extend(settings.flat_map(NodeValues::stages).map(|stage| stage.from));
        self.changes.sort_unstable();
        self.changes.dedup();
        Ok(())
    }

    /// A default that is a formula, at each node.
    fn computed(&self, name: &str, program: &Program) -> Result<Value, Error> {
        let values: Vec<f64> = (0..self.nodes()).map(|k| self.result(program, 1, k)).collect();
        let advice = match program.reads(Input::InputNoise) {
            true => "set `signals.input.noise`, or give it a value",
            false => "give it a finite value, such as 1e300 for no limit",
        };
        match values.iter().find(|value| !value.is_finite()) {
            Some(value) => Err(Error::new(name, format!("its default is {value} here; {advice}"))),
            None => Ok(values.into()),
        }
    }

    fn check_requirements(&self, setup: &Setup) -> Result<(), Error> {
        for requirement in &self.rule.requirements {
            let inputs = requirement.program.values.iter().filter_map(|value| match value.operation {
                Operation::Input(input) => Some((input, &value.span)),
                _ => None,
            });
            let is_uniform = inputs.clone().all(|(input, _)| self.is_uniform(input));
            let nodes = if is_uniform { 1 } else { self.nodes() };
            let mut cases = self.changes.iter().flat_map(|&time| (0..nodes).map(move |node| (time, node)));
            let fails = |&(time, node): &(usize, usize)| {
                let outcome = self.result(&requirement.program, time, node);
                outcome == 0.0 || outcome.is_nan()
            };
            let Some((time, node)) = cases.find(fails) else { continue };
            // The parameter that the condition names first is the one that it is about.
            let named = self.rule.parameters.iter().enumerate();
            let named = named.filter(|&(place, _)| requirement.program.reads(Input::Parameter(place)));
            let culprit = named.min_by_key(|(_, parameter)| requirement.text.find(&parameter.name));
            let found = culprit.map(|(place, _)| format!("found {}", self.parameters[place].at(time, node)));
            let place = if is_uniform { String::new() } else { format!(" at node {}", setup.network.labels[node]) };
            let when = if time == 1 { String::new() } else { format!(" from n = {time}") };
            let found = found.unwrap_or_else(|| "it does not fit this experiment".into());
            let message = format!("{found}{place}{when}, but the rule requires {}", requirement.text);
            return Err(Error::new(culprit.map_or("", |(_, parameter)| &parameter.name), message));
        }
        Ok(())
    }

    pub fn nodes(&self) -> usize {
        self.degrees.len()
    }

    fn result(&self, program: &Program, time: usize, node: usize) -> f64 {
        let inputs = Alone { rule: self, time, estimate: 0.0, state: None };
        Evaluator::new(program, &inputs).value(program.result().expect("it has one"), At { node, ..At::default() })
    }

    /// A number of the setting, or a state as it would start at that time.
    pub fn given(&self, input: Input, time: usize, node: usize) -> f64 {
        Alone { rule: self, time, estimate: 0.0, state: None }.read(input, At { node, ..At::default() })
    }

    /// An input that is one number at a node and depends on no signal. `None` for any other.
    pub fn setting(&self, input: Input, time: usize, node: usize) -> Option<f64> {
        Some(match input {
            Input::Time => time as f64,
            Input::Node => (node + 1) as f64,
            Input::Taps => self.taps as f64,
            Input::Nodes => self.nodes() as f64,
            Input::Degree => self.degrees[node],
            Input::NoiseVariance => self.noise_variance.as_ref()?.at(time, node),
            Input::InputNoise => self.input_noise.get(node).copied().unwrap_or(0.0),
            Input::Cluster => self.clusters.as_ref()?.at(time, node),
            Input::InputVariance => self.input_variance[node],
            Input::Parameter(place) => self.parameters[place].at(time, node),
            _ => return None,
        })
    }

    /// Whether an input is the same at all nodes.
    pub fn is_uniform(&self, input: Input) -> bool {
        match input {
            Input::Parameter(place) => self.parameters[place]
                .stages()
                .iter()
                .all(|stage| stage.values.iter().all(|value| value.to_bits() == stage.values[0].to_bits())),
            _ => matches!(input, Input::Time | Input::Taps | Input::Nodes | Input::Tap),
        }
    }

    /// The instants after the first at which a parameter takes another value.
    pub fn scheduled_changes(&self) -> impl Iterator<Item = usize> {
        let pairs = self.parameters.iter().flat_map(|values| values.stages().windows(2));
        pairs.filter(|pair| pair[0].values != pair[1].values).map(|pair| pair[1].from)
    }

    /// The parameter `mu`, which counts as the step size.
    pub fn step_size(&self) -> Option<&NodeValues> {
        let place = self.rule.parameters.iter().position(|parameter| STEP_SIZE[1..].contains(&parameter.name.as_str()));
        place.map(|place| &self.parameters[place])
    }

    /// The rate is constant if the decision follows from chance, the setting and a cycle of n.
    pub fn rate(&self) -> Rate {
        let program = self.rule.body(Body::Sample).expect("it is a sampling rule");
        let changes = |input: Input| match input {
            Input::Uniform(_) | Input::Normal(_) | Input::Up => false,
            Input::Parameter(place) => self.parameters[place].stages().len() > 1,
            _ => !input.is_setting(),
        };
        if follow_beyond_cycles(program, changes)[program.result().expect("it has one")] {
            Rate::Varies
        } else {
            Rate::Constant
        }
    }

    /// Whether a body keeps a copy or a mean of the estimate in this state: it then follows a constant estimate.
    pub fn follows_estimate(&self, body: Body, state: usize) -> bool {
        let Some(program) = self.rule.body(body) else { return false };
        let next = |estimate: f64, held: f64| {
            let inputs = Alone { rule: self, time: 1, estimate, state: Some((state, held)) };
            let output = program.outputs.iter().find(|(output, _)| *output == Output::State(state));
            output.map_or(held, |&(_, id)| Evaluator::new(program, &inputs).value(id, At::default()))
        };
        (next(1.0, 1.0) - 1.0).abs() < 1e-9 && next(1.0, 0.0) != next(0.0, 0.0)
    }
}

/// For each value, whether it follows from a `source`. n does not count where it only makes a cycle, as in `mod(n, 4)`.
fn follow_beyond_cycles(program: &Program, source: impl Fn(Input) -> bool) -> Vec<bool> {
    let mut follows: Vec<bool> = Vec::new();
    for value in &program.values {
        follows.push(match value.operation {
            Operation::Input(input) => source(input),
            Operation::Binary(Binary::Mod) if is_count(program, value.operands[0]) => follows[value.operands[1]],
            _ => value.operands.iter().any(|&id| follows[id]),
        });
    }
    follows
}

/// See [`Bound::drifts`]. A rule that only samples does not: its twins are given the decisions.
fn drifts(rule: &Rule, bodies: &[Body]) -> bool {
    let follows_time = |program: &Program| {
        let follows = follow_beyond_cycles(program, |input| input == Input::Time);
        program.outputs.iter().any(|&(_, id)| follows[id])
    };
    let only_samples = bodies.iter().all(|body| matches!(body, Body::Sample | Body::Learn));
    !only_samples && bodies.iter().filter_map(|&body| rule.body(body)).any(follows_time)
}

/// A state that is read must not be left as it began because the algorithm does not name the body that assigns it.
fn check_states(rule: &Rule, bodies: &[Body]) -> Result<(), Error> {
    for (place, state) in rule.states.iter().enumerate() {
        let reads = |body: &Body| rule.body(*body).is_some_and(|program| program.reads(Input::State(place)));
        let assigns = |body: &&Body| rule.body(**body).is_some_and(|program| program.assigns_state(place));
        let is_stale = bodies.iter().any(reads) && !bodies.iter().any(|body| assigns(&body));
        if let Some(&body) = Body::ALL.iter().find(assigns).filter(|_| is_stale) {
            let kind = Kind::ALL.into_iter().find(|kind| kind.body() == body).unwrap_or(Kind::Sampling);
            let (name, body, key) = (&state.name, body.key(), kind.key());
            return Err(Error::new("", format!("only `{body}` assigns `{name}`; name the rule under `{key}:` too")));
        }
    }
    Ok(())
}

/// Whether a value is n, shifted or multiplied by something that is set.
fn is_count(program: &Program, id: usize) -> bool {
    let varying = program.varying();
    match (program[id].operation, &program[id].operands[..]) {
        (Operation::Binary(Binary::Add | Binary::Subtract | Binary::Multiply), &[a, b]) if varying[a] != varying[b] => {
            is_count(program, if varying[a] { a } else { b })
        }
        (operation, _) => operation == Operation::Input(Input::Time),
    }
}

fn own_value<'a>(given: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    given.iter().find(|(key, value)| normal_name(key) == name && !value.is_null()).map(|(_, value)| value)
}

/// The programs of a rule that run if an algorithm uses these bodies, and has `given` these parameters.
fn programs<'a>(
    rule: &'a Rule,
    bodies: &'a [Body],
    given: &'a Map<String, Value>,
) -> impl Iterator<Item = &'a Program> {
    let defaults = rule.parameters.iter().filter_map(|parameter| match &parameter.fallback {
        Fallback::Computed(program) => Some(program).filter(|_| own_value(given, &parameter.name).is_none()),
        Fallback::Required | Fallback::Written(_) => None,
    });
    let settings = rule.requirements.iter().map(|r| &r.program).chain(rule.states.iter().map(|state| &state.start));
    bodies.iter().filter_map(|&body| rule.body(body)).chain(settings).chain(defaults)
}

/// A node without neighbours or signals, with the same `estimate` in every tap, and with one state at a given value.
struct Alone<'a> {
    rule: &'a Bound,
    time: usize,
    estimate: f64,
    state: Option<(usize, f64)>,
}

impl Inputs for Alone<'_> {
    fn taps(&self) -> usize {
        self.rule.taps
    }

    fn members(&self, node: usize) -> Vec<usize> {
        vec![node]
    }

    fn read(&self, input: Input, at: At) -> f64 {
        match (input, self.state) {
            (Input::Estimate | Input::Exchanged | Input::Message | Input::Start, _) => self.estimate,
            (Input::Weight | Input::Own | Input::Up | Input::Sampled | Input::Degree, Some(_)) => 1.0,
            (Input::State(place), Some((probed, held))) if place == probed => held,
            (Input::State(place), _) => self.rule.result(&self.rule.rule.states[place].start, self.time, at.node),
            _ => self.rule.setting(input, self.time, at.node).unwrap_or(0.0),
        }
    }
}
