//! Rules by name.

use std::sync::Arc;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use difflab_formula::{Rule as Formula, nearest};
use difflab_topology::Weights;

use crate::formulas::{self, catalogue};
use crate::stages::adapt::AnyAdapt;
use crate::stages::sampling::AnySampling;
use crate::stages::weigh::AnyCombine;
use crate::{Adapt, Choice, Combine, Error, FixedWeights, Kind, NoParameters, Rule, Sampling, Setup, Strategy};
use crate::{adapt, combine, sampling};

/// A rule in Rust, built from its parameters.
pub(crate) enum Built {
    Adapt(Arc<dyn AnyAdapt>),
    Sampling(Arc<dyn AnySampling>),
    Weights(Weights),
    Combine(Arc<dyn AnyCombine>),
    Strategy(Strategy),
}

type Build = fn(&Value, &Setup) -> Result<Built, Error>;

#[derive(Clone)]
enum Code {
    Rust(Build, fn(&mut SchemaGenerator) -> Schema),
    Strategy(Strategy, &'static str),
    Formula(Arc<Formula>),
}

#[derive(Clone)]
struct Entry {
    code: Code,
    is_built_in: bool,
}

/// A rule that an algorithm names.
pub(crate) struct Chosen<'a> {
    pub name: &'a str,
    pub parameters: &'a Value,
    code: &'a Code,
}

impl Chosen<'_> {
    pub fn formula(&self) -> Option<&Arc<Formula>> {
        if let Code::Formula(rule) = self.code { Some(rule) } else { None }
    }

    /// `None` if it is a formula.
    pub fn build(&self, setup: &Setup) -> Result<Option<Built>, Error> {
        let none = json!({});
        let parameters = if self.parameters.is_null() { &none } else { self.parameters };
        let built = match *self.code {
            Code::Rust(build, _) => build(parameters, setup),
            Code::Strategy(strategy, _) => Error::read::<NoParameters>(parameters).map(|_| Built::Strategy(strategy)),
            Code::Formula(_) => return Ok(None),
        };
        built.map(Some).map_err(|error| error.within(self.name))
    }
}

fn build<R: Rule>(parameters: &Value, setup: &Setup) -> Result<R, Error> {
    R::new(Error::read(parameters)?, setup)
}

fn schema<R: Rule>(generator: &mut SchemaGenerator) -> Schema {
    let mut schema = R::Parameters::json_schema(generator);
    if let Some(description) = R::DESCRIPTION {
        schema.insert("description".into(), description.into());
    }
    schema
}

/// The rules that an experiment file can name. [`Registry::default`] holds the built-in ones.
///
/// A rule of yours hides a built-in one of the same kind and name. Registering two of yours so panics.
#[derive(Clone)]
pub struct Registry {
    /// One for each [`Kind`].
    shelves: [IndexMap<String, Entry>; Kind::ALL.len()],
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self { shelves: Default::default() }
            .adapt::<adapt::Lms>("lms")
            .adapt::<adapt::Nlms>("nlms")
            .adapt::<adapt::SetMembership>("set_membership")
            .adapt::<adapt::Rls>("rls")
            .adapt::<adapt::AffineProjection>("affine_projection")
            .adapt::<adapt::GraphRls>("graph_rls")
            .sampling::<sampling::Always>("always")
            .sampling::<sampling::Random>("random")
            .sampling::<sampling::As>("as")
            .sampling::<sampling::Dtras>("dtras")
            .probabilities::<sampling::Greedy>("greedy")
            .probabilities::<sampling::LeastSum>("least_sum")
            .fixed_weights::<combine::NoCooperation>("none")
            .fixed_weights::<combine::Uniform>("uniform")
            .fixed_weights::<combine::Metropolis>("metropolis")
            .fixed_weights::<combine::Hastings>("hastings")
            .fixed_weights::<combine::RelativeDegree>("relative_degree")
            .fixed_weights::<combine::RelativeVariance>("relative_variance")
            .fixed_weights::<combine::WithinClusters>("within_clusters")
            .fixed_weights::<combine::Balanced>("balanced")
            .fixed_weights::<combine::Matrix>("matrix")
            .combine::<combine::Adaptive>("adaptive");
        for (strategy, name, description) in Strategy::ALL {
            registry.add(Kind::Strategy, name, Code::Strategy(strategy, description));
        }
        registry = catalogue::checked().fold(registry, |registry, (name, rule)| registry.formula(name, rule));
        registry.shelves.iter_mut().flat_map(IndexMap::values_mut).for_each(|entry| entry.is_built_in = true);
        registry
    }
}

impl Registry {
    /// Adds a rule for `adapt:`.
    pub fn adapt<R: Adapt>(self, name: &str) -> Self {
        self.rust::<R>(Kind::Adapt, name, |parameters, setup| {
            Ok(Built::Adapt(Arc::new(build::<R>(parameters, setup)?)))
        })
    }

    /// Adds a rule for `sampling:`.
    pub fn sampling<R: Sampling>(self, name: &str) -> Self {
        self.rust::<R>(Kind::Sampling, name, |parameters, setup| {
            Ok(Built::Sampling(Arc::new(build::<R>(parameters, setup)?)))
        })
    }

    /// Adds a rule that only chooses the probabilities of random sampling.
    fn probabilities<R: Rule + Into<Vec<f64>>>(self, name: &str) -> Self {
        self.rust::<R>(Kind::Sampling, name, |parameters, setup| {
            let chosen: Vec<f64> = build::<R>(parameters, setup)?.into();
            Ok(Built::Sampling(Arc::new(sampling::Random { probability: chosen.into() })))
        })
    }

    /// Adds a rule for `combine:` whose weights follow the data.
    pub fn combine<R: Combine>(self, name: &str) -> Self {
        self.rust::<R>(Kind::Combine, name, |parameters, setup| {
            Ok(Built::Combine(Arc::new(build::<R>(parameters, setup)?)))
        })
    }

    /// Adds a rule for `combine:`, `weights:` and `share:` whose weights are set once.
    pub fn fixed_weights<R: FixedWeights>(self, name: &str) -> Self {
        self.rust::<R>(Kind::Combine, name, |parameters, setup| {
            Ok(Built::Weights(build::<R>(parameters, setup)?.weights()))
        })
    }

    /// Adds a formula, as each kind of rule for which it has a body. It hides any rule of that kind and name.
    pub fn formula(mut self, name: &str, rule: Arc<Formula>) -> Self {
        for kind in Kind::ALL.into_iter().filter(|kind| rule.body(kind.body()).is_some()) {
            self.add(kind, name, Code::Formula(rule.clone()));
        }
        self
    }

    fn rust<R: Rule>(mut self, kind: Kind, name: &str, build: Build) -> Self {
        let hidden = self.add(kind, name, Code::Rust(build, schema::<R>));
        assert!(hidden.is_none_or(|entry| entry.is_built_in), "a rule named `{name}` is already registered");
        self
    }

    fn add(&mut self, kind: Kind, name: &str, code: Code) -> Option<Entry> {
        self.shelves[kind as usize].insert(name.into(), Entry { code, is_built_in: false })
    }

    /// The registered names of one kind.
    pub fn names(&self, kind: Kind) -> Vec<&str> {
        self.shelves[kind as usize].keys().map(String::as_str).collect()
    }

    /// Whether a name means the built-in rule.
    pub fn is_built_in(&self, kind: Kind, name: &str) -> bool {
        self.shelves[kind as usize].get(name).is_some_and(|entry| entry.is_built_in)
    }

    pub(crate) fn find<'a>(&'a self, kind: Kind, choice: &'a Choice) -> Result<Chosen<'a>, Error> {
        let names = || self.names(kind).join(", ");
        let (name, parameters) = choice.split().ok_or_else(|| {
            let message = format!("found {}, expected one rule as `name` or `{{name: {{key: value}}}}`", choice.0);
            Error::new("", format!("{message}; the names are {}", names()))
        })?;
        if let Some(entry) = self.shelves[kind as usize].get(name) {
            return Ok(Chosen { name, parameters, code: &entry.code });
        }
        let other_kind = Kind::ALL.into_iter().find(|&other| self.names(other).contains(&name));
        let advice = match (other_kind, nearest(name, self.names(kind))) {
            (Some(other), _) => format!("; `{name}` goes under `{}:`", other.key()),
            _ if name.contains('=') => "; write equations under `rules`, and name that rule here".into(),
            (_, Some(known)) => format!("; did you mean `{known}`?"),
            _ => String::new(),
        };
        Err(Error::new("", format!("unknown rule `{name}`, expected one of {}{advice}", names())))
    }

    /// The JSON Schema of the parameters of each rule of one kind, by its name.
    pub fn schemas(&self, kind: Kind, generator: &mut SchemaGenerator) -> IndexMap<&str, Schema> {
        let mut schema = |entry: &Entry| match &entry.code {
            Code::Rust(_, schema) => schema(generator),
            Code::Formula(rule) => formulas::schema::of_rule(rule, generator),
            Code::Strategy(_, description) => {
                schemars::json_schema!({"description": description, "type": "object", "additionalProperties": false})
            }
        };
        self.shelves[kind as usize].iter().map(|(name, entry)| (name.as_str(), schema(entry))).collect()
    }

    /// Adds the definitions that the draft 7 JSON Schema of [`Parts`](crate::Parts) refers to.
    pub fn define_schemas(&self, generator: &mut SchemaGenerator) {
        for kind in Kind::ALL {
            let rules = self.schemas(kind, generator);
            let bare: Vec<_> =
                rules.iter().filter(|(_, rule)| rule.get("required").is_none()).map(|rule| rule.0).collect();
            let map = json!({
                "type": "object", "properties": rules, "additionalProperties": false, "minProperties": 1, "maxProperties": 1,
            });
            generator.definitions_mut().insert(kind.definition(), json!({"anyOf": [{"enum": bare}, map]}));
        }
    }
}
