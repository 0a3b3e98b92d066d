//! What the stages of one algorithm read and write.

use std::ops::{Index, IndexMut};

use super::context::{Against, Context};
use super::pipeline::Pipeline;
use crate::rows::Rows;
use crate::simd::{Bits, Lanes, Pack};
use crate::strategy::Buffer;

/// Two inner products of a node's vector x, each still to be collected from its lanes.
#[derive(Clone, Copy)]
pub(crate) struct InnerProducts<L: Pack> {
    /// ‖w° − x‖².
    pub deviation: Lanes<L::Simd>,
    /// uᵀx.
    pub response: Lanes<L::Simd>,
}

/// One buffer. The [pipeline](super::pipeline) sees to it that `products` are those of `rows` whenever they are used.
pub(crate) struct Vectors<L: Pack> {
    pub rows: Rows<L>,
    pub products: Vec<InnerProducts<L>>,
}

impl<L: Pack> Vectors<L> {
    #[inline(never)]
    pub fn take_products(&mut self, zero: L, against: Against<L>) {
        zero.vectorize(
            #[inline(always)]
            || {
                for (k, products) in self.products.iter_mut().enumerate() {
                    let row = self.rows.padded(k);
                    if let Some(systems) = against.systems {
                        products.deviation = sum_of_vectors(
                            row,
                            systems.head(k),
                            #[inline(always)]
                            |x, system| (x - system) * (x - system),
                        );
                    }
                    if let Some(regressors) = against.regressors {
                        products.response = sum_of_vectors(
                            row,
                            &regressors.lines[k * regressors.stride..],
                            #[inline(always)]
                            |x, u| x * u,
                        );
                    }
                }
            },
        );
    }
}

/// Σ `term` over the vectors of a padded row and of another. Two at a time halve the wait for each addition.
#[inline(always)]
fn sum_of_vectors<L: Pack>(
    row: &[L],
    other: &[L],
    term: impl Fn(Lanes<L::Simd>, Lanes<L::Simd>) -> Lanes<L::Simd>,
) -> Lanes<L::Simd> {
    let (mut sum, other) = (row[0].constant(-0.0).spread(), &other[..row.len()]);
    for (own, other) in row.chunks_exact(2 * L::SPAN).zip(other.chunks_exact(2 * L::SPAN)) {
        sum += term(L::load(own), L::load(other)) + term(L::load(&own[L::SPAN..]), L::load(&other[L::SPAN..]));
    }
    if !row.len().is_multiple_of(2 * L::SPAN) {
        sum += term(L::load(&row[row.len() - L::SPAN..]), L::load(&other[row.len() - L::SPAN..]));
    }
    sum
}

/// The buffers by name. One that the strategy does not use has no rows.
pub(crate) struct Buffers<L: Pack>(Vec<Vectors<L>>);

impl<L: Pack> Buffers<L> {
    pub fn new(zero: L, pipeline: &Pipeline, context: Context) -> Self {
        let vectors = |number| {
            let nodes = if pipeline.uses(Buffer(number)) { context.nodes } else { 0 };
            let products = vec![InnerProducts { deviation: zero.spread(), response: zero.spread() }; nodes];
            Vectors { rows: Rows::zeros(zero, nodes, context.taps), products }
        };
        Self((0..pipeline.buffers()).map(vectors).collect())
    }

    /// Two buffers at once.
    #[inline(always)]
    pub fn pair(&mut self, first: Buffer, second: Buffer) -> [&mut Vectors<L>; 2] {
        self.0.get_disjoint_mut([first.0, second.0]).expect("a stage names two different buffers")
    }
}

impl<L: Pack> Index<Buffer> for Buffers<L> {
    type Output = Vectors<L>;

    #[inline(always)]
    fn index(&self, buffer: Buffer) -> &Vectors<L> {
        &self.0[buffer.0]
    }
}

impl<L: Pack> IndexMut<Buffer> for Buffers<L> {
    #[inline(always)]
    fn index_mut(&mut self, buffer: Buffer) -> &mut Vectors<L> {
        &mut self.0[buffer.0]
    }
}

/// What the nodes did at this instant.
pub(crate) struct Activity<L> {
    /// The lanes that hold a run.
    pub live: Bits,
    /// ζ_k(n).
    pub sampled: Vec<Bits>,
    /// e_k(n).
    pub errors: Vec<L>,
    /// Where those wait while a strategy adapts again.
    pub errors_aside: Vec<L>,
    /// The runs in which a sampling decision has been NaN.
    pub undecided: Bits,
    /// Of all nodes. Each stage adds its own, and only the sum over the runs counts. NaN if a rule does not state its cost.
    pub multiplications: L,
    /// Of all nodes and all runs.
    pub transmissions: u32,
    pub bits: f64,
}

/// What it costs to send a number as it is.
pub(crate) const NUMBER_BITS: f64 = 64.0;

impl<L: Pack> Activity<L> {
    pub fn new(zero: L, context: Context) -> Self {
        let (sampled, errors) = (vec![0; context.nodes], vec![zero; context.nodes]);
        Self {
            live: context.live,
            sampled,
            errors_aside: errors.clone(),
            errors,
            undecided: 0,
            multiplications: zero,
            transmissions: 0,
            bits: 0.0,
        }
    }

    /// Counts so many `transmissions`, each of so many plain `numbers`.
    #[inline(always)]
    pub fn send(&mut self, transmissions: u32, numbers: usize) {
        self.transmissions += transmissions;
        self.bits += f64::from(transmissions) * numbers as f64 * NUMBER_BITS;
    }

    /// A node without a `usable` sample is not sampled, whatever its rule says.
    pub fn skip_unusable(&mut self, usable: &[bool]) {
        self.sampled.iter_mut().zip(usable).filter(|(_, usable)| !**usable).for_each(|(sampled, _)| *sampled = 0);
    }
}
