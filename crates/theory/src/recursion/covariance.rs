//! The matrix B, laid out so that Cᵀ X C costs V × links in SIMD and stays in cache.
//!
//! B is cut into panels of columns. Multiplying by Cᵀ mixes the rows of one panel at a time; doing that, transposing
//! and doing it again gives Cᵀ X C. Lanes never meet in a sum, so every SIMD level gives the same bits.

use difflab_topology::Weights;
use fearless_simd::{f64x8, prelude::*};

use crate::progress::{Cancelled, Progress};

const LANES: usize = 8;
/// Enough sums in flight to hide the latency of addition, and few enough for the registers of any CPU.
const VECTORS: usize = 3;
const WIDTH: usize = LANES * VECTORS;
/// Beyond this size B leaves the cache. A panel is then fetched in order, which is faster than link by link.
const CACHED_NODES: usize = 512;

/// One row of one panel.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Row([[f64; LANES]; VECTORS]);

/// The non-zero weights, column by column.
pub struct Columns {
    ends: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Columns {
    pub fn new(weights: &Weights) -> Self {
        let (mut ends, mut entries) = (Vec::new(), Vec::new());
        for k in 0..weights.nodes() {
            entries.extend(weights.column(k).filter(|&(_, weight)| weight != 0.0));
            ends.push(entries.len());
        }
        Self { ends, entries }
    }

    /// `output = Cᵀ input`, for one panel.
    #[inline(always)]
    fn mix<S: Simd>(&self, simd: S, input: &[Row], output: &mut [Row]) {
        let mut start = 0;
        for (&end, output) in self.ends.iter().zip(output) {
            let mut sums = [f64x8::splat(simd, 0.0); VECTORS];
            for &(i, weight) in &self.entries[start..end] {
                for v in 0..VECTORS {
                    sums[v] += f64x8::load_array_ref(simd, &input[i].0[v]) * weight;
                }
            }
            for v in 0..VECTORS {
                sums[v].store_array(&mut output.0[v]);
            }
            start = end;
        }
    }
}

/// A V × V matrix, padded with zeros.
pub struct Covariance {
    nodes: usize,
    /// Rows in a panel.
    height: usize,
    rows: Vec<Row>,
}

/// Room for the intermediate products of [`Covariance::advance`].
pub struct Scratch {
    transposed: Covariance,
    panel: Vec<Row>,
    keep: Vec<Row>,
}

impl Scratch {
    pub fn new(nodes: usize) -> Self {
        let transposed = Covariance::zeros(nodes);
        let (panel, keep) = (vec![Row::default(); transposed.height], vec![Row::default(); nodes.div_ceil(WIDTH)]);
        Self { transposed, panel, keep }
    }
}

impl Covariance {
    pub fn zeros(nodes: usize) -> Self {
        let height = nodes.next_multiple_of(LANES);
        Self { nodes, height, rows: vec![Row::default(); height * nodes.div_ceil(WIDTH)] }
    }

    #[inline(always)]
    pub fn diagonal(&self, k: usize) -> f64 {
        self.rows[k / WIDTH * self.height + k].0.as_flattened()[k % WIDTH]
    }

    /// Replaces each entry by `map(i, j, entry)`.
    #[inline(always)]
    pub fn update(&mut self, map: impl Fn(usize, usize, f64) -> f64) {
        for (panel, rows) in self.rows.chunks_exact_mut(self.height).enumerate() {
            let (first, width) = (panel * WIDTH, WIDTH.min(self.nodes - panel * WIDTH));
            for (i, row) in rows[..self.nodes].iter_mut().enumerate() {
                for (j, entry) in row.0.as_flattened_mut()[..width].iter_mut().enumerate() {
                    *entry = map(i, first + j, *entry);
                }
            }
        }
    }

    /// B ← Cᵀ X C, where X has the given diagonal and is `keep[i] keep[j] B[i][j]` elsewhere.
    #[inline(always)]
    pub fn advance<S: Simd>(
        &mut self,
        simd: S,
        (keep, diagonal): (&[f64], &[f64]),
        columns: &Columns,
        scratch: &mut Scratch,
        progress: &mut Progress,
    ) -> Result<(), Cancelled> {
        let (nodes, height) = (self.nodes, self.height);
        let work = WIDTH * (columns.entries.len() + 2 * height);
        for (row, keep) in scratch.keep.iter_mut().zip(keep.chunks(WIDTH)) {
            row.0.as_flattened_mut()[..keep.len()].copy_from_slice(keep);
        }
        for (panel, rows) in self.rows.chunks_exact_mut(height).enumerate() {
            let across = scratch.keep[panel];
            for (row, &down) in rows.iter_mut().zip(keep) {
                for v in 0..VECTORS {
                    let factor = f64x8::load_array_ref(simd, &across.0[v]) * down;
                    (f64x8::load_array_ref(simd, &row.0[v]) * factor).store_array(&mut row.0[v]);
                }
            }
            for (j, k) in (panel * WIDTH..nodes).take(WIDTH).enumerate() {
                rows[k].0.as_flattened_mut()[j] = diagonal[k];
            }
            columns.mix(simd, rows, &mut scratch.panel);
            scratch.transposed.store_transposed(simd, &scratch.panel, panel * WIDTH);
            progress.work(work)?;
        }
        for (input, output) in scratch.transposed.rows.chunks_exact(height).zip(self.rows.chunks_exact_mut(height)) {
            if height > CACHED_NODES {
                scratch.panel.copy_from_slice(input);
            }
            columns.mix(simd, if height > CACHED_NODES { &scratch.panel } else { input }, output);
            progress.work(work)?;
        }
        Ok(())
    }

    /// Writes a panel's columns as the rows from `first` on.
    #[inline(always)]
    fn store_transposed<S: Simd>(&mut self, simd: S, panel: &[Row], first: usize) {
        for (block, input) in panel.as_chunks::<LANES>().0.iter().enumerate() {
            let target = &mut self.rows[block / VECTORS * self.height..][first..self.height];
            for (v, output) in target.as_chunks_mut::<LANES>().0.iter_mut().take(VECTORS).enumerate() {
                let mut tile = [f64x8::splat(simd, 0.0); LANES];
                for i in 0..LANES {
                    tile[i] = f64x8::load_array_ref(simd, &input[i].0[v]);
                }
                // Three perfect shuffles transpose an 8 × 8 tile.
                for _ in 0..3 {
                    let before = tile;
                    for i in 0..LANES / 2 {
                        (tile[2 * i], tile[2 * i + 1]) = before[i].interleave(before[i + LANES / 2]);
                    }
                }
                for i in 0..LANES {
                    tile[i].store_array(&mut output[i].0[block % VECTORS]);
                }
            }
        }
    }
}
