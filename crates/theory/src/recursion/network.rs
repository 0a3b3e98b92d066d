//! The moments of a whole network, and one instant of them in each order of adapting and combining.

use std::ops::Range;

use fearless_simd::Level;

use super::Rates;
use super::covariance::{Map, Scratch};
use super::exchange::Exchange;
use super::layout::Layout;
use super::moments::Moments;
use super::samples::Samples;
use crate::formula::{Error, Rule};
use crate::modes::Mode;
use crate::progress::{Cancelled, Progress};
use crate::{Order, Setting};

pub struct Network<'a> {
    setting: &'a Setting,
    pub layout: Layout,
    pub modes: Vec<Moments>,
    pub rule: Option<Rule<'a>>,
    /// Which of the setting's systems are in force.
    systems: usize,
    /// Whether noise and the random walk act. Without them, an instant is linear in the moments.
    pub is_driven: bool,
    samples: Vec<Samples>,
    /// For each estimate, the nodes whose samples it uses, and its place among their users.
    sources: Vec<Vec<(usize, usize)>>,
    exchange: Exchange,
    combination: Map,
    /// The mean of adapting in each mode, and whether that is up to date.
    adaptations: Vec<Map>,
    is_fresh: bool,
    level: Level,
    scratch: Scratch,
    room: Vec<f64>,
    /// Each node's EMSE and MSE at the last instant, and its MSD after that.
    pub excess: Vec<f64>,
    pub mse: Vec<f64>,
    pub msd: Vec<f64>,
}

impl<'a> Network<'a> {
    /// Before the first instant.
    pub fn new(setting: &'a Setting, level: Level) -> Self {
        let (layout, nodes) = (Layout::new(setting), setting.nodes());
        let modes: Vec<Moments> = Mode::all(setting).into_iter().map(|mode| Moments::zeros(mode, layout)).collect();
        let (exchange, taps) = (Exchange::new(setting, layout), modes[0].mode.taps);
        let largest_weight = match setting.order {
            Order::AdaptThenCombine | Order::CombineThenAdapt if setting.links == Default::default() => {
                setting.weights.values().iter().copied().fold(0.0, f64::max)
            }
            Order::Centralized => 1.0 / nodes as f64,
            _ => 1.0,
        };
        let mut network = Self {
            setting,
            layout,
            rule: setting.formula().map(|formula| Rule::new(setting, formula, largest_weight)),
            systems: 0,
            is_driven: true,
            samples: Vec::new(),
            sources: Vec::new(),
            combination: exchange.map(taps),
            exchange,
            adaptations: modes.iter().map(|_| Map::default()).collect(),
            is_fresh: false,
            level,
            scratch: Scratch::new(layout.vectors() * taps),
            room: Vec::new(),
            excess: vec![0.0; nodes],
            mse: vec![0.0; nodes],
            msd: vec![0.0; nodes],
            modes,
        };
        let start = layout.jump(setting, None, &setting.systems[0]);
        network.modes.iter_mut().for_each(|moments| moments.shift(&start));
        network.drop_needless_means();
        network
    }

    fn drop_needless_means(&mut self) {
        if self.systems + 1 == self.setting.systems.len() && self.rule.is_none() {
            self.modes.iter_mut().for_each(|moments| moments.means.clear());
        }
    }

    /// Takes the systems and the parameters of instant `n`, and says whether any are new.
    pub fn prepare(&mut self, n: usize, progress: &mut Progress) -> Result<bool, Cancelled> {
        let (setting, before) = (self.setting, self.systems);
        while let Some(new) = setting.systems.get(self.systems + 1).filter(|new| new.from <= n) {
            let jump = self.layout.jump(setting, Some(&setting.systems[self.systems]), new);
            let map = Map::of_vectors(jump.sums.iter().map(|sum| sum.terms()), self.modes[0].mode.taps);
            for moments in &mut self.modes {
                moments.advance(&map, (self.level, &mut self.scratch), progress)?;
                moments.shift(&jump);
            }
            self.systems += 1;
            self.drop_needless_means();
        }
        let is_new = self.systems > before || self.samples.is_empty() || setting.changes_at(n);
        if is_new {
            self.samples = Samples::all(setting, (self.layout, &self.modes), &setting.systems[self.systems], n);
            self.sources = vec![Vec::new(); self.layout.vectors()];
            for (node, samples) in self.samples.iter().enumerate() {
                samples.uses.iter().enumerate().for_each(|(place, by)| self.sources[by.estimate].push((node, place)));
            }
            self.rule.iter_mut().for_each(|rule| rule.retune(n));
            self.is_fresh = false;
        }
        Ok(is_new)
    }

    /// One instant.
    pub fn advance(&mut self, rates: Rates, progress: &mut Progress) -> Result<(), Cancelled> {
        for (k, (samples, &probability)) in self.samples.iter_mut().zip(rates.probability).enumerate() {
            self.is_fresh &= samples.probability == probability;
            (samples.probability, samples.healed) = (probability, rates.healed.get(k).copied().unwrap_or(0.0));
        }
        if self.setting.random_walk > 0.0 && self.is_driven {
            let clusters = self.setting.systems[self.systems].rows.len();
            self.modes.iter_mut().for_each(|moments| moments.walk(self.layout, clusters, self.setting.random_walk));
        }
        let all = 0..self.setting.nodes();
        match self.setting.order {
            Order::AdaptThenCombine => self.adapt(all.clone(), progress).and_then(|()| self.combine(progress))?,
            Order::CombineThenAdapt => self.combine(progress).and_then(|()| self.adapt(all.clone(), progress))?,
            Order::Centralized => self.adapt(all.clone(), progress)?,
            Order::Consensus => {
                self.add_exchange();
                self.adapt(all.clone(), progress)?;
            }
            Order::Incremental => {
                for k in all {
                    self.is_fresh = false;
                    self.adapt(k..k + 1, progress)?;
                    self.msd[k] = self.deviation(k);
                }
                return Ok(());
            }
        }
        all.for_each(|k| self.msd[k] = self.deviation(k));
        Ok(())
    }

    /// E‖w̃‖² of a node's estimate as it is now.
    #[inline(always)]
    pub fn deviation(&self, node: usize) -> f64 {
        let error = &self.samples[node].deviation;
        self.modes.iter().map(|moments| moments.inner(error, error)).sum()
    }

    /// The share of its error that a node's sample removes, in the mean over the taps.
    pub fn pull(&self, node: usize) -> f64 {
        let (samples, setting) = (&self.samples[node], self.setting);
        let per_step = if self.rule.is_some() { samples.gains.pull } else { setting.seen_variance(node) };
        samples.uses.first().map_or(0.0, |own| own.step * per_step)
    }

    fn add_exchange(&mut self) {
        for moments in &mut self.modes {
            self.exchange.add_chance(moments);
            if self.is_driven {
                self.exchange.add_noise(moments);
            }
        }
    }

    fn combine(&mut self, progress: &mut Progress) -> Result<(), Cancelled> {
        self.add_exchange();
        let (map, level) = (&self.combination, self.level);
        self.modes.iter_mut().try_for_each(|moments| moments.advance(map, (level, &mut self.scratch), progress))
    }

    /// Takes the samples of some nodes.
    fn adapt(&mut self, nodes: Range<usize>, progress: &mut Progress) -> Result<(), Cancelled> {
        // With the constant, the loops over taps vanish.
        match self.modes[0].mode.taps {
            1 => self.take_samples(nodes, 1),
            taps => self.take_samples(nodes, taps),
        }
        progress.work(self.rule.as_mut().map_or(0, |rule| std::mem::take(&mut rule.work)))?;
        for (moments, map) in self.modes.iter_mut().zip(&self.adaptations) {
            progress.work(100 * moments.added.len())?;
            moments.advance(map, (self.level, &mut self.scratch), progress)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn take_samples(&mut self, nodes: Range<usize>, taps: usize) {
        for (k, samples) in nodes.clone().zip(&mut self.samples[nodes.clone()]) {
            let powers = samples.powers(&self.modes, taps);
            self.excess[k] = powers[0] + powers[1];
            self.mse[k] = self.excess[k] + samples.noise_power;
            if let Some(rule) = &mut self.rule {
                let bias = self.setting.seen_variance(k) * self.modes[0].squared_mean(&samples.error);
                samples.gains = rule.sample(
                    k,
                    Error { power: powers[0], bias, added: powers[1], healed: samples.healed },
                    samples.probability,
                );
                samples.add_formula_scatter(&mut self.modes[0], self.layout);
            } else if samples.probability > 0.0 {
                let noise = if self.is_driven {
                    samples.noise_power - samples.healed * samples.impulse_power + powers[1]
                } else {
                    0.0
                };
                samples.add_scatter(self.setting, &mut self.modes, taps, noise, &mut self.room);
            }
        }
        if self.is_fresh && self.rule.is_none() {
            return;
        }
        let for_formula = self.rule.is_some().then_some(self.layout);
        for (mode, map) in self.adaptations.iter_mut().enumerate() {
            map.clear();
            for (vector, tap) in (0..self.layout.vectors()).flat_map(|vector| (0..taps).map(move |tap| (vector, tap))) {
                let weights = if self.setting.order == Order::Consensus {
                    &self.exchange.weights[vector][..]
                } else {
                    &[(vector, 1.0)]
                };
                weights.iter().for_each(|&(other, weight)| map.add(other * taps + tap, weight));
                let sources = match &self.sources[vector][..] {
                    all if self.setting.order == Order::Incremental => all.get(nodes.clone()).unwrap_or_default(),
                    all => all,
                };
                for &(node, place) in sources {
                    let samples = &self.samples[node];
                    samples.add_mean(&samples.uses[place], (mode, taps, tap), for_formula, map);
                }
                map.end_row();
            }
        }
        self.is_fresh = true;
    }
}
