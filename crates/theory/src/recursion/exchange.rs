//! What combining does to the moments: eq. (3b) on links that may fail, be noisy, or carry only some taps.
//!
//! Each tap becomes x_k + Σ_i γ_ik c_ik (x_i − x_k + noise), where the gate γ_ik is 1 if it arrives. The gates' means give
//! the mean weights. Two gates vary together only if they share a link or a sender.

use super::covariance::Map;
use super::layout::{Layout, Sum};
use super::moments::Moments;
use crate::Setting;

/// Two gates that vary together.
struct Pair {
    /// The sender and the listener of each.
    arcs: [[u32; 2]; 2],
    /// Their covariance times their weights, at one tap and between two.
    same_tap: f64,
    other_taps: f64,
}

pub struct Exchange {
    /// The mean weights of each vector.
    pub weights: Vec<Vec<(usize, f64)>>,
    pairs: Vec<Pair>,
    /// The variance that each node's taps gain.
    noise: Vec<(usize, f64)>,
}

impl Exchange {
    pub fn new(setting: &Setting, layout: Layout) -> Self {
        let (up, taps, links) = (1.0 - setting.links.failure, setting.taps() as f64, &setting.links);
        let sent = |i: usize| links.taps_sent.get(i).map_or(1.0, |count| count / taps);
        let weight =
            |i: usize, k: usize| setting.weights.graph().slot(i, k).map_or(0.0, |at| setting.weights.values()[at]);
        let mut exchange = Self { weights: Vec::new(), pairs: Vec::new(), noise: Vec::new() };
        for k in 0..layout.vectors() {
            if k >= layout.estimates || layout.estimates == 1 {
                exchange.weights.push(vec![(k, 1.0)]);
                continue;
            }
            let column = || setting.weights.column(k);
            let lost: f64 = column().filter(|&(i, _)| i != k).map(|(i, c)| c * (1.0 - up * sent(i))).sum();
            let mean = column().map(|(i, c)| (i, if i == k { c + lost } else { c * up * sent(i) }));
            exchange.weights.push(mean.filter(|&(_, c)| c != 0.0).collect());
        }
        for &(i, k, variance) in links.noise.iter().filter(|(i, k, _)| i != k) {
            exchange.noise.push((k, up * sent(i) * weight(i, k) * weight(i, k) * variance));
        }
        for i in (0..layout.estimates).filter(|&i| up * sent(i) < 1.0) {
            let listeners = || setting.weights.column(i).map(|(k, _)| k).filter(move |&k| k != i);
            let (one, two) = (sent(i), sent(i) * (sent(i) * taps - 1.0) / (taps - 1.0).max(1.0));
            for k in listeners() {
                // `both` is the chance that both links are up, and `entries` that both taps are sent.
                let mut add = |[j, l]: [usize; 2], both: f64, entries: [f64; 2]| {
                    let (weights, apart) = (weight(i, k) * weight(j, l), up * up * sent(i) * sent(j));
                    let [same_tap, other_taps] = entries.map(|entries| weights * (both * entries - apart));
                    let arcs = [[i, k], [j, l]].map(|arc| arc.map(|node| node as u32));
                    exchange.pairs.extend((same_tap != 0.0).then_some(Pair { arcs, same_tap, other_taps }));
                };
                add([i, k], up, [one, two]);
                add([k, i], up, [sent(i) * sent(k); 2]);
                listeners().filter(|&l| l != k && one < 1.0).for_each(|l| add([i, l], up * up, [one, two]));
            }
        }
        exchange
    }

    /// About how many pairs of gates a setting has.
    pub fn pair_count(setting: &Setting) -> usize {
        let degrees = (0..setting.nodes()).map(|k| setting.weights.graph().neighbourhood(k).len());
        match (setting.links.taps_sent.is_empty(), setting.links.failure > 0.0) {
            (false, _) => degrees.map(|degree| degree * degree).sum(),
            (true, can_fail) => usize::from(can_fail) * 2 * degrees.sum::<usize>(),
        }
    }

    /// The mean weights, for a mode of so many taps.
    pub fn map(&self, taps: usize) -> Map {
        Map::of_vectors(self.weights.iter().map(Vec::as_slice), taps)
    }

    /// Notes what the gates and the noise add.
    pub fn add_chance(&self, moments: &mut Moments) {
        let taps = moments.mode.taps;
        for &Pair { arcs, same_tap, other_taps } in &self.pairs {
            let [[i, k], [j, l]] = arcs.map(|arc| arc.map(|node| node as usize));
            let (left, right) = (Sum::of(i).plus(Some(k), -1.0), Sum::of(j).plus(Some(l), -1.0));
            for (a, b) in (0..taps).flat_map(|a| (0..taps).map(move |b| (a, b))) {
                let added = if a == b { same_tap } else { other_taps } * moments.product((&left, a), (&right, b));
                moments.added.push((k * taps + a, l * taps + b, added));
            }
        }
    }

    pub fn add_noise(&self, moments: &mut Moments) {
        let (taps, copies) = (moments.mode.taps, moments.mode.copies as f64);
        for &(k, variance) in &self.noise {
            moments.added.extend((k * taps..(k + 1) * taps).map(|row| (row, row, copies * variance)));
        }
    }
}
