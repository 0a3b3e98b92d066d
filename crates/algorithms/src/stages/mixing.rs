//! Quicker ways to eq. (3b) than walking every link, which some fixed weights allow.

use super::links::{Links, Walk};
use crate::rows::Rows;
use crate::simd::{Lanes, Pack, in_tiles};

/// The nodes that a dense product combines at once, so that they share each load.
const AT_ONCE: usize = 4;
/// Measured: from this size and this share of all possible links, a dense product is the faster.
const DENSE_NODES: usize = 48;
const DENSE_SHARE: f64 = 0.35;
/// Below this, walking a complete graph is as fast.
const COMMON_NODES: usize = 8;

#[derive(Default)]
pub(crate) enum Mixing {
    #[default]
    EveryLink,
    /// Only the links whose weight is not 0.
    SomeLinks { walk: Walk, weights: Vec<f64> },
    /// On a complete graph, all others give node i the same weight a_i, its `shares`. Then w_k = Σ a_i ψ_i + (c_kk − a_k) ψ_k.
    /// The walk is that of a star, with the common sum at its hub.
    CommonSum { shares: Vec<f64>, walk: Walk, weights: Vec<f64> },
    /// For each few nodes in turn, the weights that they give to each node.
    Dense(Vec<[f64; AT_ONCE]>),
}

impl Mixing {
    pub fn of(links: &Links) -> Self {
        if links.weights.is_empty() || links.can_fail() || links.differ {
            return Self::EveryLink;
        }
        let (nodes, used) = (links.nodes(), links.weights.iter().filter(|&&weight| weight != 0.0).count());
        // Where nodes send messages, what a node uses for itself is not what the others hear of it.
        let is_plain = links.message.is_none();
        if is_plain && let Some(common) = Self::common_sum(links) {
            common
        } else if is_plain && nodes >= DENSE_NODES && used as f64 >= DENSE_SHARE * (nodes * nodes) as f64 {
            Self::dense(links)
        } else if used < links.weights.len() {
            Self::some_links(links)
        } else {
            Self::EveryLink
        }
    }

    fn some_links(links: &Links) -> Self {
        let (mut walk, mut weights) = (Walk::default(), Vec::new());
        for &[node, first, end] in &links.tour {
            let slots = (first..end).filter(|&slot| slot == first || links.weights[slot as usize] != 0.0);
            walk.push(node, slots.clone().map(|slot| links.members[slot as usize]));
            weights.extend(slots.map(|slot| links.weights[slot as usize]));
        }
        Self::SomeLinks { walk, weights }
    }

    fn common_sum(links: &Links) -> Option<Self> {
        let nodes = links.nodes();
        if nodes < COMMON_NODES || links.members.len() < nodes * nodes {
            return None;
        }
        let share = |from| Some(links.weights[links.slot(from, (from + 1) % nodes)?]);
        let shares: Vec<f64> = (0..nodes).map(share).collect::<Option<_>>()?;
        let (mut walk, mut weights) = (Walk::default(), Vec::new());
        for node in 0..nodes {
            let mut slots = links.slots(node);
            weights.extend([links.weights[slots.next()?] - shares[node], 1.0]);
            walk.push(node as u32, [node as u32, 0]);
            slots.all(|slot| links.weights[slot] == shares[links.members[slot] as usize]).then_some(())?;
        }
        Some(Self::CommonSum { shares, walk, weights })
    }

    fn dense(links: &Links) -> Self {
        let nodes = links.nodes();
        let mut matrix = vec![[0.0; AT_ONCE]; nodes * nodes.div_ceil(AT_ONCE)];
        for ((&from, &to), &weight) in links.members.iter().zip(&links.listeners).zip(&links.weights) {
            matrix[to as usize / AT_ONCE * nodes + from as usize][to as usize % AT_ONCE] = weight;
        }
        Self::Dense(matrix)
    }
}

/// Σ a_i ψ_i, into the one row of `sum`.
pub(super) fn common_sum<L: Pack>(zero: L, shares: &[f64], rows: &Rows<L>, sum: &mut Rows<L>) {
    zero.vectorize(
        #[inline(always)]
        || {
            in_tiles!(L, rows.taps, [10 4 2 1], |start, VECTORS| {
                let mut sums = [zero.spread(); VECTORS];
                for (row, &share) in rows.all().chunks_exact(rows.stride).zip(shares) {
                    let tile = L::load_tile::<VECTORS>(&row[start..]);
                    for j in 0..VECTORS {
                        sums[j] += tile[j] * share;
                    }
                }
                L::store_tile(sums, &mut sum.all_mut()[start..]);
            });
        },
    );
}

/// `combined` = Cᵀ `rows`, for the matrix of [`Mixing::Dense`].
pub(super) fn dense_product<L: Pack>(zero: L, matrix: &[[f64; AT_ONCE]], rows: &Rows<L>, combined: &mut Rows<L>) {
    let (stride, nodes) = (rows.stride, rows.all().len() / rows.stride);
    zero.vectorize(
        #[inline(always)]
        || {
            in_tiles!(L, rows.taps, AT_ONCE, [5 4 2 1], |start, VECTORS| {
                for (weights, out) in matrix.chunks_exact(nodes).zip(combined.all_mut().chunks_mut(AT_ONCE * stride)) {
                    let mut sums: [[Lanes<L::Simd>; VECTORS]; AT_ONCE] = [[zero.spread(); VECTORS]; AT_ONCE];
                    for (row, weights) in rows.all().chunks_exact(stride).zip(weights) {
                        let tile = L::load_tile::<VECTORS>(&row[start..]);
                        for listener in 0..AT_ONCE {
                            for j in 0..VECTORS {
                                sums[listener][j] += tile[j] * weights[listener];
                            }
                        }
                    }
                    for (sums, out) in sums.into_iter().zip(out.chunks_exact_mut(stride)) {
                        L::store_tile(sums, &mut out[start..]);
                    }
                }
            });
        },
    );
}

#[cfg(test)]
mod tests {
    use difflab_topology::{Graph, Network, Weights, generate};

    use super::*;
    use crate::stream;

    fn mixing(network: Network, weights: fn(&Graph) -> Weights) -> Mixing {
        Mixing::of(&Links::new(&network.graph, Some(&weights(&network.graph)), None, true))
    }

    /// The tests against the scalar transcription rely on these choices.
    #[test]
    fn each_kind_of_graph_takes_its_shortcut() {
        let dense = generate::erdos_renyi(50, 0.5, &mut stream(1, "network", 0)).unwrap();
        assert!(matches!(mixing(dense, Weights::metropolis), Mixing::Dense(_)));
        assert!(matches!(mixing(generate::complete(9).unwrap(), Weights::metropolis), Mixing::CommonSum { .. }));
        assert!(matches!(mixing(generate::ring(9).unwrap(), Weights::none), Mixing::SomeLinks { .. }));
        assert!(matches!(mixing(generate::ring(9).unwrap(), Weights::metropolis), Mixing::EveryLink));
    }
}
