//! One algorithm on one batch: its pipeline, run an instant at a time.

use std::sync::Arc;

use difflab_formula::{Body, Shape};

use crate::algorithm::Weighting;
use crate::formulas::bound::STEP_SIZE;
use crate::formulas::run::{self, Machine};
use crate::record::NamedState;
use crate::simd::Pack;
use crate::stages::adapt::{AdaptStage, take_errors};
use crate::stages::buffers::{Activity, Buffers, Vectors};
use crate::stages::context::{Against, Context, Instant};
use crate::stages::erased::recover;
use crate::stages::exchange::{self, Exchange};
use crate::stages::pipeline::Operation;
use crate::stages::sampling::SamplingStage;
use crate::stages::weigh::WeighStage;
use crate::strategy::{Buffer, W};
use crate::{Algorithm, Blame, Kind};

const NO_FORMULA: &str = "the pipeline runs a formula in place of a part that is one";

pub(super) struct Learner<'a, L: Pack> {
    zero: L,
    pub algorithm: &'a Algorithm,
    /// The parts that are Rust.
    sampling: Option<Box<dyn SamplingStage<L>>>,
    adapt: Option<Box<dyn AdaptStage<L>>>,
    /// One for each buffer, of which those that are sent have a rule.
    weigh: Vec<Option<Box<dyn WeighStage<L>>>>,
    machines: Vec<Machine<'a, L>>,
    pub exchange: Exchange<'a, L>,
    buffers: Buffers<L>,
    pub activity: Activity<L>,
}

/// About how many vectors a learner holds.
pub(super) fn vectors_held(algorithm: &Algorithm, taps: usize) -> f64 {
    let Algorithm { rules, links, pipeline, formulas, .. } = algorithm;
    let [node_state, link_state] = match &rules.weighting {
        Weighting::Changing(rule) => rule.state_widths().map(|width| width * pipeline.sent().count()),
        Weighting::Fixed(_) => [0, 0],
    };
    let states = rules.adapt.rust().map_or(0, |rule| rule.state_width())
        + rules.sampling.rust().map_or(0, |rule| rule.state_width());
    let buffers = (0..pipeline.buffers()).filter(|&number| pipeline.uses(Buffer(number))).count();
    let per_node = buffers * (taps + 2) + states + node_state + 2;
    let machines: f64 = formulas.iter().map(|compiled| run::vectors_held(compiled, links)).sum();
    let exchange = exchange::vectors_held(links, pipeline, taps);
    links.nodes() as f64 * per_node as f64
        + links.members.len() as f64 * link_state as f64
        + (exchange + 2 * links.share.len()) as f64
        + machines
}

impl<'a, L: Pack> Learner<'a, L> {
    pub fn new(zero: L, algorithm: &'a Algorithm, context: Context) -> Self {
        let Algorithm { rules, links, pipeline, formulas, .. } = algorithm;
        let (exchange, activity) = (Exchange::new(zero, links, pipeline, context), Activity::new(zero, context));
        let weigh = |number| match &rules.weighting {
            Weighting::Changing(rule) if pipeline.sent().any(|sent| sent.0 == number) => {
                Some(recover(rule.clone().stage(links, context)))
            }
            _ => None,
        };
        Self {
            zero,
            algorithm,
            sampling: rules.sampling.rust().map(|rule| recover(rule.clone().stage(links, context))),
            adapt: rules.adapt.rust().map(|rule| recover(rule.clone().stage(links, context))),
            weigh: (0..pipeline.buffers()).map(weigh).collect(),
            machines: formulas.iter().map(|rule| Machine::new(zero, rule, &exchange, &activity, context)).collect(),
            exchange,
            buffers: Buffers::new(zero, pipeline, context),
            activity,
        }
    }

    /// w, with each node's distance from the system.
    #[inline(always)]
    pub fn estimates(&self) -> &Vectors<L> {
        &self.buffers[W]
    }

    /// One instant, from w(n − 1) to w(n). With a `leader`, the sampling decisions and link failures are those that it
    /// has just had.
    pub fn step(&mut self, now: &Instant<L>, leader: Option<&Learner<L>>) {
        self.zero.vectorize(
            #[inline(always)]
            || {
                self.activity.multiplications = self.zero.constant(0.0);
                (self.activity.transmissions, self.activity.bits) = (0, 0.0);
                if now.time == 1 && !self.algorithm.start.is_empty() {
                    self.begin(now);
                }
                self.exchange.begin(now.time, leader.map(|leader| &leader.exchange));
                for &operation in &self.algorithm.pipeline.operations {
                    if leader.is_none() || !self.only_decides(operation) {
                        self.perform(operation, now);
                    }
                    if let Operation::Decide | Operation::Formula { body: Body::Sample, .. } = operation {
                        match leader {
                            Some(leader) => self.activity.sampled.copy_from_slice(&leader.activity.sampled),
                            None => {
                                self.exchange.presence.away.iter().for_each(|&node| self.activity.sampled[node] = 0)
                            }
                        }
                    }
                }
            },
        );
    }

    /// Whether nothing but the sampling decisions follows from an operation.
    fn only_decides(&self, operation: Operation) -> bool {
        let decides = |body| matches!(body, Body::Sample | Body::Learn);
        match operation {
            Operation::Formula { machine, body, .. } if decides(body) => {
                self.algorithm.formulas[machine].routines.iter().all(|routine| routine.body.is_some_and(decides))
            }
            _ => matches!(operation, Operation::Decide | Operation::Learn),
        }
    }

    #[inline(always)]
    fn perform(&mut self, operation: Operation, now: &Instant<L>) {
        let Self { buffers, exchange, activity, .. } = self;
        match operation {
            Operation::Decide => self.sampling.as_mut().expect(NO_FORMULA).decide(now, &buffers[W].rows, activity),
            Operation::SwapErrors => std::mem::swap(&mut activity.errors, &mut activity.errors_aside),
            Operation::TakeErrors(buffer) => take_errors(now, &buffers[buffer].products, &mut activity.errors),
            Operation::TakeProducts(buffer, needs) => buffers[buffer].take_products(self.zero, now.against(needs)),
            Operation::Copy { from, to } => {
                let [from, to] = buffers.pair(from, to);
                to.rows.all_mut().copy_from_slice(from.rows.all());
            }
            Operation::Swap { from, to } => {
                let [from, to] = buffers.pair(from, to);
                std::mem::swap(&mut from.rows, &mut to.rows);
            }
            Operation::Adapt(buffer) => {
                self.adapt.as_mut().expect(NO_FORMULA).run(now, exchange, &mut buffers[buffer].rows, activity)
            }
            Operation::Send(buffer) => exchange.send(buffer, &buffers[buffer].rows, activity),
            Operation::Receive(buffer) => {
                exchange.channel(buffer).receive(&self.algorithm.links, &buffers[buffer].rows)
            }
            Operation::Combine { from: buffer, to, needs } => {
                if let Some(weigh) = &mut self.weigh[buffer.0] {
                    weigh.run(now.time, exchange, (buffer, &buffers[buffer].rows), &buffers[W].rows, activity);
                }
                let [from, to] = buffers.pair(buffer, to);
                exchange.combine((buffer, &from.rows), to, now.against(needs), None);
                exchange.charge_combination(activity);
            }
            Operation::Average(buffer) => exchange.average(&mut buffers[buffer].rows, activity),
            Operation::Pool => self.adapt.as_mut().expect(NO_FORMULA).pool(now, &mut buffers[W].rows, activity),
            Operation::Relay => {
                self.adapt.as_mut().expect(NO_FORMULA).relay(now, &mut buffers[W].rows, activity);
                exchange.charge_round(activity);
            }
            Operation::Add { term, to } => {
                let [term, to] = buffers.pair(term, to);
                for (sum, &term) in to.rows.all_mut().iter_mut().zip(term.rows.all()) {
                    *sum += term;
                }
            }
            Operation::Subtract { term, from } => {
                let [term, from] = buffers.pair(term, from);
                for (rest, &term) in from.rows.all_mut().iter_mut().zip(term.rows.all()) {
                    *rest -= term;
                }
            }
            Operation::Learn => {
                self.sampling.as_mut().expect(NO_FORMULA).learn(now, &buffers[W].rows, exchange, activity)
            }
            Operation::Formula { machine, routine, .. } => {
                self.machines[machine].run(routine, now, buffers, exchange, activity)
            }
            Operation::Compute { .. } | Operation::Forge(_) => unreachable!("{NO_FORMULA}"),
        }
    }

    /// Sets w(0), before the first instant `now`.
    #[cold]
    fn begin(&mut self, now: &Instant<L>) {
        let (zero, start) = (self.zero, &self.algorithm.start);
        let before = Instant { next_regressors: now.regressors, ..*now };
        self.start_at(&before, |node, tap| zero.constant(start[node % start.len()][tap]));
    }

    /// The weight c_ik in a slot, as it was last used. NaN if a formula combines in another way, or a centre does.
    pub fn weight(&self, slot: usize) -> L {
        let by_formula = self.machines.iter().find_map(Machine::weights);
        match (by_formula, self.algorithm.rules.combine.is_some() || self.algorithm.links.has_centre) {
            (Some([]), _) | (None, false) => self.exchange.weight(slot),
            (Some(own), _) => self.exchange.moved_weights().get(slot).copied().unwrap_or(own[slot]),
            (None, true) => self.zero.constant(f64::NAN),
        }
    }

    /// All of those, unless they never change or there are none.
    #[inline(always)]
    pub fn varying_weights(&self) -> &[L] {
        match (self.machines.iter().find_map(Machine::weights), self.algorithm.rules.combine.is_some()) {
            (Some([]), _) | (None, false) => self.exchange.varying_weights(),
            (Some(own), _) if self.exchange.moved_weights().is_empty() => &own[..self.algorithm.links.members.len()],
            (Some(_), _) => self.exchange.moved_weights(),
            (None, true) => &[],
        }
    }

    /// Sets each node's estimate tap by tap, as of the end of the instant `now`.
    pub fn start_at(&mut self, now: &Instant<L>, estimate: impl Fn(usize, usize) -> L) {
        let estimates = &mut self.buffers[W];
        for k in 0..self.activity.errors.len() {
            estimates.rows[k].iter_mut().enumerate().for_each(|(tap, w)| *w = estimate(k, tap));
        }
        self.exchange.assume_sent(&estimates.rows);
        estimates
            .take_products(self.zero, Against { systems: Some(now.systems), regressors: Some(now.next_regressors) });
    }

    /// Takes the state of a `leader` from whose estimates it has just been moved away, at the end of the instant `time`.
    ///
    /// It takes the vectors that formulas keep, and all state of the adapt rule and of rules that drift with n. If it
    /// starts `afresh`, it takes nothing of the adapt rule and no numbers, and counts n from 1 again.
    pub fn take_state_of(&mut self, leader: &Learner<L>, time: usize, afresh: bool) {
        if let (Some(own), Some(other), false) = (&mut self.adapt, &leader.adapt, afresh) {
            own.state_mut().copy_from_slice(other.state());
        }
        self.exchange.take_over(&leader.exchange);
        let (own, other, adapting) = (&self.buffers[W].rows, &leader.buffers[W].rows, leader.adapting_machine());
        for (index, (machine, leader)) in self.machines.iter_mut().zip(&leader.machines).enumerate() {
            let (adapts, drifts) = (Some(index) == adapting, self.algorithm.formulas[index].rule.drifts);
            let is_taken = |is_vector| if adapts { !afresh } else { is_vector || (drifts && !afresh) };
            machine.take_over(leader, is_taken, &self.algorithm.links, |node, tap| own[node][tap] - other[node][tap]);
            if afresh {
                machine.restart_clock(time);
            }
        }
    }

    fn adapting_machine(&self) -> Option<usize> {
        let adapt = self.algorithm.rules.adapt.formula()?;
        self.algorithm.formulas.iter().position(|compiled| Arc::ptr_eq(&compiled.rule, adapt))
    }

    /// The sum of the sizes of all finite numbers in the adapt rule's state.
    pub fn adapt_state_size(&self) -> f64 {
        let size = |value: &L| L::select(value.abs().lt(f64::INFINITY), value.abs(), 0.0).total(self.activity.live);
        let in_rust = self.adapt.iter().flat_map(|adapt| adapt.state());
        let in_formula = self
            .adapting_machine()
            .into_iter()
            .flat_map(|machine| self.machines[machine].states(&self.algorithm.links));
        in_rust.chain(in_formula).map(size).sum()
    }

    /// The numbers of a state at one node.
    pub fn state(&self, state: &NamedState, node: usize) -> impl Iterator<Item = &L> {
        let in_rust = match (state.machine, state.kind) {
            (Some(_), _) => None,
            (_, Kind::Adapt) => self.adapt.as_ref().map(|stage| stage.state()),
            _ => self.sampling.as_ref().map(|stage| stage.state()),
        };
        let in_rust = in_rust.map(|all| &all[node * (all.len() / self.activity.errors.len()) + state.place]);
        let in_formula =
            state.machine.map(|machine| self.machines[machine].state(state.place, node, &self.algorithm.links));
        in_rust.into_iter().chain(in_formula.into_iter().flatten())
    }

    /// A node's step size after its update. A formula's is its state `step_size` or `mu`, or else its parameter `mu`.
    pub fn step_size(&mut self, node: usize, time: usize) -> Option<L> {
        if let Some(adapt) = &mut self.adapt {
            return adapt.step_size(node, time);
        }
        let mut states = STEP_SIZE.into_iter().flat_map(|name| self.algorithm.states_named(name));
        match states.find(|state| state.kind == Kind::Adapt && state.shape == Shape::NUMBER) {
            Some(state) => self.state(state, node).next().copied(),
            None => Some(self.zero.constant(self.algorithm.rules.adapt.formula()?.step_size()?.at(time, node))),
        }
    }

    /// What the formulas found, if they were watched.
    pub fn blame(self) -> Option<Blame> {
        let watches = self.machines.into_iter().filter_map(|machine| machine.watch);
        watches.filter(|watch| watch.found.is_some()).min_by_key(|watch| watch.rank())?.found
    }
}
