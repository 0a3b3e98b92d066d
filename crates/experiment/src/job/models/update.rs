//! The adapt rule in the terms of a model.

use std::sync::Arc;

use difflab_algorithms::adapt::{Lms, Nlms, SetMembership};
use difflab_algorithms::{Adapt, Algorithm, Equations, catalogue};
use difflab_formula::{Form, Input, Mistake, Operation};
use difflab_results::ModelName;
use difflab_theory::{Formula, Schedule, Setting, Update};

use super::{Refusal, Subject};

/// The exact model leaves out NLMS's ε, so it may be at most this share of the regressor's mean energy.
const NEGLIGIBLE_EPSILON: f64 = 1e-3;

impl Subject<'_> {
    pub(super) fn is_linear(self) -> bool {
        self.algorithm.adapt_rule::<Lms>().is_some() || self.algorithm.adapt_rule::<Nlms>().is_some()
    }

    /// The update with its step sizes.
    pub(super) fn update(self, name: ModelName, signals: &Setting) -> Result<(Update, Schedule), Refusal> {
        let of_formula = || Ok((Update::Formula(self.formula()?), Schedule::constant(vec![1.0; self.nodes()])));
        match name {
            ModelName::MeanSquare | ModelName::Step => self.linear(signals),
            ModelName::Formula => of_formula(),
            ModelName::Drift => self.linear(signals).or_else(|_| of_formula()),
        }
    }

    fn linear(self, signals: &Setting) -> Result<(Update, Schedule), Refusal> {
        let (update, step_size) = match (self.algorithm.adapt_rule::<Lms>(), self.algorithm.adapt_rule::<Nlms>()) {
            (Some(rule), _) => (Update::Lms, rule.step_size()),
            (_, Some(rule)) => {
                let matters = |variance: &f64| rule.epsilon > NEGLIGIBLE_EPSILON * variance * signals.taps() as f64;
                if signals.input_variance.iter().any(matters) {
                    return Err(Refusal::Assumes(
                        "that `epsilon` is under a thousandth of taps × input variance; the formula model does not",
                    ));
                }
                (Update::Nlms, rule.step_size())
            }
            _ => return Err(Refusal::Assumes("`lms` or `nlms` adaptation; for other rules, use formula or drift")),
        };
        Ok((update, self.schedule(step_size.expect("LMS and NLMS have one").stages())))
    }

    fn formula(self) -> Result<Formula, Refusal> {
        let twin = self.twin();
        let equations = twin.as_ref().unwrap_or(self.algorithm).adapt_equations().ok_or(Refusal::Assumes(
            "an adapt rule that is a formula, or `lms`, `nlms` or `set_membership`; this one is in Rust",
        ))?;
        let form = Form::of(equations.rule()).map_err(|mistake| outside(equations, &mistake))?;
        let given = form.program.values.iter().filter_map(|value| match value.operation {
            Operation::Input(Input::Error | Input::Energy) => None,
            Operation::Input(input) => Some((input, self.schedule(&equations.values(input)))),
            _ => None,
        });
        Ok(Formula { given: given.collect(), form })
    }

    /// The same algorithm with a formula in place of its Rust rule, if there is one for that.
    fn twin(self) -> Option<Algorithm> {
        let (algorithm, plan) = (self.algorithm, self.plan);
        let name = (algorithm.adapt_rule::<Lms>().map(|_| "lms"))
            .or(algorithm.adapt_rule::<Nlms>().map(|_| "nlms"))
            .or(algorithm.adapt_rule::<SetMembership>().map(|_| "set_membership"))?;
        let (_, text) = catalogue::TWINS.iter().find(|(other, _)| *other == name)?;
        // The original has checked the parameters.
        let mut rule = catalogue::rule(text);
        rule.requirements.clear();
        let registry = self.registry.clone().formula(self.parts.adapt.split()?.0, Arc::new(rule));
        Algorithm::new(self.parts, &registry, &plan.network, plan.signals.as_ref()?, plan.seed).ok()
    }
}

/// Names the line that keeps a rule from the formula model.
fn outside(equations: Equations, Mistake { path, span, message, advice }: &Mistake) -> Refusal {
    let place = match span.clone().zip(equations.rule().definition.adapt.as_deref()) {
        Some((span, text)) => {
            let start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
            let line = text[start..].split(['\n', '#']).next().unwrap_or_default().trim();
            format!("`{}` in the line `{line}`", &text[span])
        }
        None => format!("`{}`", path.join(".")),
    };
    Refusal::Other(format!("the rule {} has no theory because of {place}: {message}; {advice}", equations.name()))
}
