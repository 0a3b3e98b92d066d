//! A plan with its rules built and its models chosen.

mod models;
mod pilot;
mod prediction;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use indexmap::IndexSet;
use rayon::prelude::*;

use difflab_algorithms::{Algorithm, Control, Quantity, Registry, Signals, Simulation, Tally};
use difflab_formula::normal_name;
use difflab_results::ModelName;
use difflab_results::measure::Entry;

use models::Subject;
use pilot::{Basis, PILOT_RUNS};
use prediction::Predictor;
pub(crate) use prediction::{Proceed, Unconfirmed};

use crate::error::{Context, Fault};
use crate::plan::{Plan, Purpose};
use crate::{Mode, limits};

pub(crate) struct Job {
    pub plan: Plan,
    /// `None` if there is nothing to simulate.
    pub simulation: Option<Simulation>,
    models: Vec<Predictor>,
    /// Check the models that need it, if the experiment's own simulation cannot: on its signals, and on those with
    /// Gaussian noise. The last checks under stress.
    pilots: [Option<Pilot>; 2],
    stress: Option<Pilot>,
    /// Why some algorithms have no prediction.
    pub notes: Vec<String>,
}

/// A short simulation, and the places in the plan of the algorithms that it runs.
struct Pilot {
    simulation: Simulation,
    algorithms: Vec<usize>,
}

impl Job {
    pub fn new(plan: Plan, registry: &Registry) -> Result<Self, Fault> {
        let (mut algorithms, mut models, mut unpredicted) = (Vec::new(), Vec::new(), Vec::new());
        let Some(signals) = plan.signals.as_ref().filter(|_| !plan.algorithms.is_empty()) else {
            return Ok(Self { plan, simulation: None, models, pilots: [None, None], stress: None, notes: Vec::new() });
        };
        let build = |entry: &Entry| {
            Algorithm::new(&entry.parts, registry, &plan.network, signals, plan.seed)
                .at(&format!("algorithms.{}", entry.name))
        };
        for (index, entry) in plan.algorithms.iter().enumerate() {
            let key = format!("algorithms.{}", entry.name);
            let algorithm = build(entry)?;
            let subject = Subject { plan: &plan, parts: &entry.parts, algorithm: &algorithm, registry };
            let translate = |&name: &ModelName| {
                subject.translate(name).map(|(model, setting, basis)| Predictor {
                    algorithm: index,
                    name,
                    model,
                    setting,
                    basis,
                })
            };
            for name in &entry.models {
                models.push(translate(name).at("models").at(&key)?);
            }
            if plan.mode == Mode::Predict && entry.models.is_empty() {
                let tried = subject.candidates().iter().map(translate);
                match tried
                    .reduce(|best, next| best.or_else(|cause| next.map_err(|_| cause)))
                    .expect("there is a candidate")
                {
                    Ok(model) => models.push(model),
                    Err(cause) => unpredicted.push(Fault::new(key, format!("no model applies: {cause}"))),
                }
            }
            algorithms.push(algorithm);
        }
        if let (true, Some(fault)) = (models.is_empty() && plan.purpose != Purpose::Check, unpredicted.first()) {
            return Err(fault.clone());
        }

        if plan.mode != Mode::Predict {
            check_record(&plan, &algorithms, signals.taps)?;
        }

        let simulate = |signals, algorithms, runs| Simulation {
            steady: plan.steady[0]..=plan.steady[1],
            // As with batches, a few draws give enough evidence. Networks differ, so more of them join in.
            has_twins: plan.draw < 4 || plan.draw.is_multiple_of(8),
            ..Simulation::new(signals, algorithms, plan.signal_seed(), runs, plan.iterations)
        };
        let simulation = (plan.mode != Mode::Predict)
            .then(|| Simulation { record: plan.record.clone(), ..simulate(signals.clone(), algorithms, plan.runs) });
        // The first draw stands for all.
        let has_pilots = plan.draw == 0 && plan.purpose != Purpose::Guide;
        let pilot_of = |wanted: &dyn Fn(&Predictor) -> bool, prepare: fn(&Signals) -> Signals, iterations| {
            let unconfirmed =
                models.iter().filter(|model| has_pilots && model.basis.needs_simulation() && wanted(model));
            let mut algorithms: Vec<usize> = unconfirmed.map(|model| model.algorithm).collect();
            algorithms.dedup();
            let built: Vec<_> = algorithms.iter().map(|&at| build(&plan.algorithms[at])).collect::<Result<_, _>>()?;
            let simulation =
                (!built.is_empty()).then(|| Simulation { iterations, ..simulate(prepare(signals), built, PILOT_RUNS) });
            Ok::<_, Fault>(simulation.map(|simulation| Pilot { simulation, algorithms }))
        };
        let (is_large, is_gaussian) = (
            simulation.is_some() && plan.runs * plan.draws >= PILOT_RUNS,
            *signals == pilot::without_impulses(signals),
        );
        let has_own_pilot = |model: &Predictor| is_large && (is_gaussian || model.follows_the_noise());
        let pilots = [
            pilot_of(&|model| !has_own_pilot(model) && model.follows_the_noise(), Signals::clone, plan.iterations)?,
            pilot_of(
                &|model| !has_own_pilot(model) && !model.follows_the_noise(),
                pilot::without_impulses,
                plan.iterations,
            )?,
        ];
        let stress = pilot_of(
            &|model| {
                model.basis == Basis::Simulation
                    && pilot::needs_stress(&model.setting, has_own_pilot(model), plan.iterations)
            },
            pilot::stressed,
            plan.iterations.max(pilot::STRESS_ITERATIONS),
        )?;
        let job = Self {
            plan,
            simulation,
            models,
            pilots,
            stress,
            notes: unpredicted.iter().map(Fault::to_string).collect(),
        };
        if let Some(bytes) =
            job.simulations().map(Simulation::bytes_per_batch).find(|&bytes| bytes > limits::BATCH_BYTES)
        {
            let (needed, limit) = (bytes / 1e9, limits::BATCH_BYTES / 1e9);
            let advice = "use fewer nodes, taps, iterations or algorithms, or record less";
            return Err(Fault::new(
                "",
                format!("a thread would need {needed:.1} GB, and the limit is {limit} GB; {advice}"),
            ));
        }
        Ok(job)
    }

    /// The experiment's own simulation, and the pilots.
    fn simulations(&self) -> impl Iterator<Item = &Simulation> {
        self.simulation.iter().chain(self.pilots.iter().flatten().chain(&self.stress).map(|pilot| &pilot.simulation))
    }

    /// How many algorithms it simulates.
    pub fn simulated(&self) -> usize {
        self.simulation.as_ref().map_or(0, |simulation| simulation.algorithms.len())
    }

    /// Each model, with the place of its algorithm.
    pub fn models(&self) -> impl Iterator<Item = (usize, ModelName)> {
        self.models.iter().map(|model| (model.algorithm, model.name))
    }

    /// Whether it records something that a node has for each of its links.
    pub fn records_links(&self) -> bool {
        let names = || self.simulation.iter().flat_map(|own| &own.algorithms).flat_map(Algorithm::link_state_names);
        self.plan
            .record
            .quantities
            .iter()
            .any(|quantity| matches!(quantity, Quantity::State(name) if names().any(|own| own == name)))
    }

    /// About how much work an instant of one algorithm on one batch is.
    pub fn batch_work(&self) -> u64 {
        let graph = &self.plan.network.graph;
        let taps = self.plan.signals.as_ref().map_or(1, |signals| signals.taps);
        ((graph.slot_count() + 4 * graph.nodes()) * (taps + 4)) as u64
    }

    /// The work of one algorithm of a simulation.
    fn work_of(&self, simulation: &Simulation) -> u64 {
        ((simulation.batches() * simulation.iterations) as u64).saturating_mul(self.batch_work())
    }

    pub fn algorithm_work(&self) -> u64 {
        self.simulation.as_ref().map_or(0, |simulation| self.work_of(simulation))
    }

    /// The work of the pilots that some algorithms are part of.
    fn piloting(&self, is_wanted: impl Fn(usize) -> bool) -> u64 {
        let work = |pilot: &Pilot| {
            self.work_of(&pilot.simulation) * pilot.algorithms.iter().filter(|&&own| is_wanted(own)).count() as u64
        };
        self.pilots.iter().chain([&self.stress]).flatten().map(work).sum()
    }

    pub fn pilot_work(&self) -> u64 {
        self.piloting(|_| true)
    }

    /// The work of one model, with its pilots.
    pub fn model_work(&self, place: usize) -> u64 {
        self.models[place].work(&self.plan).saturating_add(self.piloting(|own| own == self.models[place].algorithm))
    }

    pub fn work(&self) -> u64 {
        let simulated = self.algorithm_work().saturating_mul(self.simulated() as u64).saturating_add(self.pilot_work());
        self.models.iter().map(|model| model.work(&self.plan)).fold(simulated, u64::saturating_add)
    }

    /// About how large the sums of one algorithm are.
    pub fn tally_bytes(&self, algorithm: usize) -> f64 {
        let copies = if self.plan.draws > 1 { 2.0 } else { 1.0 };
        self.simulation
            .as_ref()
            .map_or(0.0, |simulation| copies * simulation.tally_bytes(&simulation.algorithms[algorithm]))
    }

    /// About how many numbers the result tables will hold.
    pub fn result_values(&self) -> f64 {
        let (plan, taps) = (&self.plan, self.plan.signals.as_ref().map_or(0, |signals| signals.taps));
        let simulated = self.simulated();
        let per_instant =
            simulated * (10 + plan.record.nodes.len() * (1 + self.recorded_columns())) + 6 * self.models.len();
        // Two tables name every node, and eight bytes of text count as a number.
        let names: usize = plan.network.labels.iter().map(|label| 8 + label.len()).sum();
        let links = if plan.keeps_weights { 5 * plan.network.graph.slot_count() } else { 0 };
        let per_algorithm = plan.network.labels.len() * (taps + 8) + 2 * names / 8 + links;
        plan.iterations.div_ceil(plan.every) as f64 * per_instant as f64
            + (simulated * per_algorithm + self.models.len() * (8 * plan.network.labels.len() + names / 8)) as f64
    }

    /// The columns of the table of trajectories, which has those of all algorithms and nodes.
    fn recorded_columns(&self) -> usize {
        let Some(Simulation { algorithms, signals, record, .. }) = &self.simulation else { return 0 };
        let has_states =
            record.quantities.iter().any(|quantity| matches!(quantity, Quantity::State(_) | Quantity::Combination));
        let nodes = &record.nodes[..if has_states { record.nodes.len() } else { record.nodes.len().min(1) }];
        let pairs = algorithms.iter().flat_map(|algorithm| nodes.iter().map(move |&node| (algorithm, node)));
        let columns = pairs
            .flat_map(|(algorithm, node)| record.columns(algorithm, node, signals.taps, &self.plan.network.labels));
        columns.map(|(_, name)| name).collect::<HashSet<_>>().len()
    }

    /// About how many the export of the first run adds.
    pub fn exported_values(&self) -> f64 {
        let (plan, graph) = (&self.plan, &self.plan.network.graph);
        let Some(signals) = plan.signals.as_ref().filter(|_| plan.mode == Mode::SimulateAndExport) else { return 0.0 };
        let failing = plan.algorithms.iter().filter(|entry| entry.parts.has_failing_links()).count();
        let systems = signals.most_clusters() * signals.regressor_length();
        let per_instant =
            graph.nodes() * (signals.taps + 2 + 4 * plan.algorithms.len()) + 2 * failing * graph.links() + systems;
        2.0 * per_instant as f64 * plan.iterations as f64
    }

    /// Runs some algorithms on some batches of a simulation. `proceed` hears how much more of [`Job::work`] is done. `None` means cancelled.
    pub fn simulate(
        &self,
        simulation: &Simulation,
        algorithms: &[&Algorithm],
        batches: Range<usize>,
        control: Control,
        proceed: Proceed,
    ) -> Option<Tally> {
        let batch_work = self.batch_work();
        let proceed = &|instants: usize| proceed(instants as u64 * batch_work);
        simulation.run_these(algorithms, batches, Control { proceed, ..control })
    }

    /// Computes the models at some places, likewise.
    pub fn predict(&self, places: &[usize], control: Control, proceed: Proceed) -> Option<Vec<Unconfirmed>> {
        let models: Vec<&Predictor> = places.iter().map(|&place| &self.models[place]).collect();
        let run_pilot = |pilot: &Option<Pilot>| {
            let Some(Pilot { simulation, algorithms }) = pilot else { return Some(HashMap::new()) };
            let is_wanted = |&place: &usize| models.iter().any(|model| model.algorithm == algorithms[place]);
            let wanted: Vec<usize> = (0..algorithms.len()).filter(is_wanted).collect();
            let built: Vec<_> = wanted.iter().map(|&place| &simulation.algorithms[place]).collect();
            let tally = self.simulate(simulation, &built, 0..simulation.batches(), control, proceed)?;
            Some(wanted.iter().map(|&place| algorithms[place]).zip(tally.algorithms).collect())
        };
        let (predictions, (piloted, stressed)) = rayon::join(
            || models.par_iter().map(|model| model.predict(&self.plan, proceed)).collect::<Option<Vec<_>>>(),
            || {
                rayon::join(
                    || self.pilots.par_iter().map(run_pilot).collect::<Option<Vec<_>>>(),
                    || run_pilot(&self.stress),
                )
            },
        );
        let (mut predictions, piloted, stressed) = (predictions?, piloted?, stressed?);
        for (found, model) in predictions.iter_mut().zip(models) {
            let tally = piloted[usize::from(!model.follows_the_noise())].get(&model.algorithm);
            found.is_near_bursts = stressed.get(&model.algorithm).is_some_and(pilot::bursts);
            found.pilot = tally.map(|tally| found.compare(&self.plan, tally, PILOT_RUNS));
        }
        Some(predictions)
    }
}

/// Each state that is recorded must be one that some algorithm has, and have columns of its own.
fn check_record(plan: &Plan, algorithms: &[Algorithm], taps: usize) -> Result<(), Fault> {
    let states = algorithms.iter().flat_map(Algorithm::state_names);
    let known: IndexSet<&str> = Quantity::COMMON.map(|(name, _)| name).into_iter().chain(states).collect();
    // In a sweep, a rule may serve at some points only.
    let is_declared = |name: &str| {
        let mut names = plan.rules.values().flat_map(|rule| rule.state.keys().chain(rule.link_state.keys()));
        names.any(|other| normal_name(other) == name)
    };
    for quantity in &plan.record.quantities {
        if let Quantity::State(name) = quantity
            && !known.contains(name.as_str())
            && !is_declared(name)
        {
            let known = known.into_iter().collect::<Vec<_>>().join("`, `");
            let message =
                format!("unknown choice `{name}`, expected one of `{known}`; a formula's value must be in its `state`");
            return Err(Fault::new("record.quantities", message));
        }
    }
    let clash = algorithms.iter().find_map(|algorithm| plan.record.clash(algorithm, taps));
    clash.map_or(Ok(()), |name| {
        Err(Fault::new("record.quantities", format!("`{name}` has two meanings; rename the state")))
    })
}
