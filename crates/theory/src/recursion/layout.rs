//! Which vectors the recursion follows, and how each error is made of them.
//!
//! They are x = w°_1 − w for each estimate, w°_c − w°_1 for each further cluster, and w°_1 itself if an error depends on
//! it. Every step is linear in these.

use crate::{Order, Setting, Systems};

#[derive(Debug, Clone, Copy)]
pub struct Layout {
    /// One for each node, or one for all.
    pub estimates: usize,
    clusters: usize,
    has_origin: bool,
}

/// A sum of at most three vectors, each with a factor.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sum {
    terms: [(usize, f64); 3],
    count: usize,
}

impl Sum {
    pub fn of(vector: usize) -> Self {
        Self::default().plus(Some(vector), 1.0)
    }

    pub fn plus(mut self, vector: Option<usize>, factor: f64) -> Self {
        if let Some(vector) = vector.filter(|_| factor != 0.0) {
            self.terms[self.count] = (vector, factor);
            self.count += 1;
        }
        self
    }

    #[inline(always)]
    pub fn terms(&self) -> &[(usize, f64)] {
        &self.terms[..self.count]
    }
}

/// What a change of the systems does to the vectors: each becomes a sum of old ones, plus a constant.
pub struct Jump {
    pub sums: Vec<Sum>,
    /// The constants, each once, and the place of each vector's among them.
    pub constants: Vec<Vec<f64>>,
    pub places: Vec<usize>,
}

impl Layout {
    pub fn new(setting: &Setting) -> Self {
        let leaks = setting.formula().is_some_and(|formula| formula.form.leak.is_some());
        Self {
            estimates: if matches!(setting.order, Order::Centralized | Order::Incremental) {
                1
            } else {
                setting.nodes()
            },
            clusters: setting.most_clusters(),
            has_origin: leaks || !setting.input_noise.is_empty(),
        }
    }

    pub fn vectors(self) -> usize {
        self.estimates + self.clusters - 1 + usize::from(self.has_origin)
    }

    /// Whether there are vectors beside the estimates' errors.
    pub fn has_systems(self) -> bool {
        self.vectors() > self.estimates
    }

    /// The estimate that a node adapts.
    pub fn estimate_of(self, node: usize) -> usize {
        node.min(self.estimates - 1)
    }

    fn offset(self, cluster: usize) -> Option<usize> {
        (cluster > 0).then(|| self.estimates + cluster - 1)
    }

    fn origin(self) -> Option<usize> {
        self.has_origin.then(|| self.vectors() - 1)
    }

    /// `shrink` × a cluster's system, less an estimate.
    pub fn error(self, estimate: usize, cluster: usize, shrink: f64) -> Sum {
        Sum::of(estimate).plus(self.offset(cluster), shrink).plus(self.origin(), shrink - 1.0)
    }

    /// An estimate itself. This and the next need the origin.
    pub fn estimate(self, estimate: usize) -> Sum {
        Sum::default().plus(self.origin(), 1.0).plus(Some(estimate), -1.0)
    }

    pub fn system(self, cluster: usize) -> Sum {
        Sum::default().plus(self.origin(), 1.0).plus(self.offset(cluster), 1.0)
    }

    /// The mean product of two vectors' steps, when each of so many `clusters` takes one of unit power.
    #[inline(always)]
    pub fn walk(self, clusters: usize, a: usize, b: usize) -> f64 {
        let sign = |vector: usize| match vector.checked_sub(self.estimates) {
            Some(offset) if Some(vector) != self.origin() => -f64::from(offset + 1 < clusters),
            _ => 1.0,
        };
        sign(a) * sign(b) + f64::from(a == b && sign(a) < 0.0)
    }

    /// From the `old` systems to the `new`. Without old ones, from vectors of zeros to the start.
    pub fn jump(self, setting: &Setting, old: Option<&Systems>, new: &Systems) -> Jump {
        let zeros = vec![0.0; setting.taps()];
        let less = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>();
        let source = |cluster: usize| {
            let first = (0..setting.nodes()).find(|&k| new.cluster(k) == cluster);
            old.zip(first).map_or(0, |(old, first)| old.cluster(first))
        };
        let step = |cluster: usize| less(&new.rows[cluster], old.map_or(&zeros, |old| &old.rows[source(cluster)]));
        let (first, first_step) = (self.offset(source(0)), step(0));
        let mut jump = Jump { sums: Vec::new(), constants: Vec::new(), places: Vec::new() };
        let mut add = |sum: Sum, constant: Vec<f64>| {
            if jump.constants.last() != Some(&constant) {
                jump.constants.push(constant);
            }
            jump.sums.push(sum);
            jump.places.push(jump.constants.len() - 1);
        };
        for estimate in 0..self.estimates {
            // One estimate for all starts as the last node's, which an incremental round takes over.
            let row = if self.estimates == 1 { setting.start.last() } else { setting.start.get(estimate) };
            let start = row.or(setting.start.first()).filter(|_| old.is_none());
            add(Sum::of(estimate).plus(first, 1.0), less(&first_step, start.unwrap_or(&zeros)));
        }
        for cluster in 1..self.clusters {
            match cluster < new.rows.len() {
                true => add(
                    Sum::default().plus(self.offset(source(cluster)), 1.0).plus(first, -1.0),
                    less(&step(cluster), &first_step),
                ),
                false => add(Sum::default(), zeros.clone()),
            }
        }
        if let Some(origin) = self.origin() {
            add(Sum::of(origin).plus(first, 1.0), first_step);
        }
        jump
    }
}
