//! Rules by name.

use std::sync::Arc;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use difflab_topology::Weights;

use crate::stages::adapt::AnyAdapt;
use crate::stages::sampling::AnySampling;
use crate::stages::weigh::AnyCombine;
use crate::{Adapt, Choice, Combine, Error, FixedWeights, Kind, Rule, Sampling, Setup, adapt, combine, sampling};

/// A built combination rule.
pub(crate) enum Weighting {
    Fixed(Weights),
    Changing(Arc<dyn AnyCombine>),
}

struct Entry<T> {
    build: fn(&Value, &Setup) -> Result<T, Error>,
    schema: fn(&mut SchemaGenerator) -> Schema,
}

/// The rules of one kind.
pub(crate) struct Shelf<T>(IndexMap<String, Entry<T>>);

impl<T> Shelf<T> {
    fn add<R: Rule>(&mut self, name: &str, build: fn(&Value, &Setup) -> Result<T, Error>) {
        let entry = Entry { build, schema: R::Parameters::json_schema };
        assert!(self.0.insert(name.into(), entry).is_none(), "a rule named `{name}` is already registered");
    }

    pub fn build(&self, choice: &Choice, setup: &Setup) -> Result<T, Error> {
        let names = || self.0.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let (name, parameters) = match &choice.0 {
            Value::String(name) => (name, &Value::Null),
            Value::Object(map) if map.len() == 1 => map.iter().next().expect("it has one entry"),
            other => {
                let message = format!("found {other}, expected one rule as `name` or `{{name: {{key: value}}}}`");
                return Err(Error::new("", format!("{message}; the names are {}", names())));
            }
        };
        let unknown = || Error::new("", format!("unknown rule `{name}`, expected one of {}", names()));
        let entry = self.0.get(name).ok_or_else(unknown)?;
        let none = json!({});
        (entry.build)(if parameters.is_null() { &none } else { parameters }, setup).map_err(|error| error.within(name))
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Value {
        let rules: IndexMap<_, _> = self.0.iter().map(|(name, entry)| (name, (entry.schema)(generator))).collect();
        let bare: Vec<_> = rules.iter().filter(|(_, rule)| rule.get("required").is_none()).map(|rule| rule.0).collect();
        let map = json!({
            "type": "object", "properties": rules, "additionalProperties": false, "minProperties": 1, "maxProperties": 1,
        });
        if bare.is_empty() { map } else { json!({"anyOf": [{"enum": bare}, map]}) }
    }
}

fn build<R: Rule>(parameters: &Value, setup: &Setup) -> Result<R, Error> {
    R::new(Error::read(parameters)?, setup)
}

/// The rules that an experiment file can name. [`Registry::default`] holds the built-in ones.
///
/// Registering a name twice for one kind of rule panics.
pub struct Registry {
    pub(crate) adapt: Shelf<Arc<dyn AnyAdapt>>,
    pub(crate) sampling: Shelf<Arc<dyn AnySampling>>,
    pub(crate) combine: Shelf<Weighting>,
}

impl Default for Registry {
    fn default() -> Self {
        Self { adapt: Shelf(IndexMap::new()), sampling: Shelf(IndexMap::new()), combine: Shelf(IndexMap::new()) }
            .adapt::<adapt::Lms>("lms")
            .adapt::<adapt::Nlms>("nlms")
            .adapt::<adapt::Leaky>("leaky")
            .adapt::<adapt::ZeroAttracting>("zero_attracting")
            .adapt::<adapt::VariableStep>("variable_step")
            .adapt::<adapt::SetMembership>("set_membership")
            .adapt::<adapt::SignError>("sign_error")
            .adapt::<adapt::Correntropy>("correntropy")
            .adapt::<adapt::Rls>("rls")
            .sampling::<sampling::Always>("always")
            .sampling::<sampling::Random>("random")
            .sampling::<sampling::RoundRobin>("round_robin")
            .sampling::<sampling::As>("as")
            .sampling::<sampling::Dtras>("dtras")
            .fixed_weights::<combine::NoCooperation>("none")
            .fixed_weights::<combine::Uniform>("uniform")
            .fixed_weights::<combine::Metropolis>("metropolis")
            .fixed_weights::<combine::Hastings>("hastings")
            .fixed_weights::<combine::RelativeDegree>("relative_degree")
            .fixed_weights::<combine::RelativeVariance>("relative_variance")
            .fixed_weights::<combine::Matrix>("matrix")
            .combine::<combine::Adaptive>("adaptive")
    }
}

impl Registry {
    /// Adds a rule for `adapt:`.
    pub fn adapt<R: Adapt>(mut self, name: &str) -> Self {
        self.adapt.add::<R>(name, |parameters, setup| Ok(Arc::new(build::<R>(parameters, setup)?)));
        self
    }

    /// Adds a rule for `sampling:`.
    pub fn sampling<R: Sampling>(mut self, name: &str) -> Self {
        self.sampling.add::<R>(name, |parameters, setup| Ok(Arc::new(build::<R>(parameters, setup)?)));
        self
    }

    /// Adds a rule for `combine:` whose weights follow the data.
    pub fn combine<R: Combine>(mut self, name: &str) -> Self {
        self.combine
            .add::<R>(name, |parameters, setup| Ok(Weighting::Changing(Arc::new(build::<R>(parameters, setup)?))));
        self
    }

    /// Adds a rule for `combine:` and `share:` whose weights are set once.
    pub fn fixed_weights<R: FixedWeights>(mut self, name: &str) -> Self {
        self.combine.add::<R>(name, |parameters, setup| Ok(Weighting::Fixed(build::<R>(parameters, setup)?.weights())));
        self
    }

    /// The registered names of one kind.
    pub fn names(&self, kind: Kind) -> Vec<&str> {
        match kind {
            Kind::Adapt => self.adapt.0.keys().map(String::as_str).collect(),
            Kind::Sampling => self.sampling.0.keys().map(String::as_str).collect(),
            Kind::Combine => self.combine.0.keys().map(String::as_str).collect(),
        }
    }

    /// Adds the definitions that the draft 7 JSON Schema of [`Parts`](crate::Parts) refers to.
    pub fn define_schemas(&self, generator: &mut SchemaGenerator) {
        let schemas = [self.adapt.schema(generator), self.sampling.schema(generator), self.combine.schema(generator)];
        for (kind, schema) in [Kind::Adapt, Kind::Sampling, Kind::Combine].into_iter().zip(schemas) {
            generator.definitions_mut().insert(kind.definition(), schema);
        }
    }
}
