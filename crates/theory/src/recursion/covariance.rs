//! The matrix B, laid out so that A B Aᵀ for a sparse A costs V × links in SIMD and stays in cache.
//!
//! B is cut into panels of columns. Multiplying by A mixes the rows of one panel at a time; doing that, transposing
//! and doing it again gives A B Aᵀ. Lanes never meet in a sum, so every SIMD level gives the same bits.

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

/// A sparse matrix A, row by row.
#[derive(Default)]
pub struct Map {
    ends: Vec<usize>,
    entries: Vec<(usize, f64)>,
    /// Whether some row holds anything but its diagonal entry.
    mixes: bool,
}

impl Map {
    /// Treats each of so many `taps` of the vectors alike.
    pub fn of_vectors<'a>(rows: impl Iterator<Item = &'a [(usize, f64)]>, taps: usize) -> Self {
        let mut map = Self::default();
        for (row, tap) in rows.flat_map(|row| (0..taps).map(move |tap| (row, tap))) {
            map.entries.extend(row.iter().map(|&(vector, factor)| (vector * taps + tap, factor)));
            map.end_row();
        }
        map
    }

    pub fn clear(&mut self) {
        self.ends.clear();
        self.entries.clear();
        self.mixes = false;
    }

    /// Adds to an entry of the open row.
    #[inline(always)]
    pub fn add(&mut self, column: usize, value: f64) {
        let start = self.ends.last().copied().unwrap_or(0);
        match self.entries[start..].iter_mut().find(|entry| entry.0 == column) {
            Some(entry) => entry.1 += value,
            None => self.entries.extend((value != 0.0).then_some((column, value))),
        }
    }

    #[inline(always)]
    pub fn end_row(&mut self) {
        let row = &self.entries[self.ends.last().copied().unwrap_or(0)..];
        self.mixes |= !matches!(row, [(column, _)] if *column == self.ends.len());
        self.ends.push(self.entries.len());
    }

    pub fn rows(&self) -> impl Iterator<Item = &[(usize, f64)]> {
        [&0].into_iter().chain(&self.ends).zip(&self.ends).map(|(&start, &end)| &self.entries[start..end])
    }

    /// `output = A input`, for matrices that are stored row by row.
    pub fn multiply(&self, input: &[f64], output: &mut Vec<f64>) {
        let width = input.len() / self.ends.len();
        output.clear();
        output.resize(input.len(), 0.0);
        for (row, output) in self.rows().zip(output.chunks_exact_mut(width)) {
            for &(i, factor) in row {
                output.iter_mut().zip(&input[i * width..]).for_each(|(sum, entry)| *sum += factor * entry);
            }
        }
    }

    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// `output = A input`, for one panel.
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

/// Room for the intermediate products of [`Covariance::transform`].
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
    pub fn get(&self, i: usize, j: usize) -> f64 {
        self.rows[j / WIDTH * self.height + i].0.as_flattened()[j % WIDTH]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, i: usize, j: usize) -> &mut f64 {
        &mut self.rows[j / WIDTH * self.height + i].0.as_flattened_mut()[j % WIDTH]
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

    /// B ← A B Aᵀ, for a diagonal A.
    #[inline(always)]
    fn scale<S: Simd>(&mut self, simd: S, map: &Map, scratch: &mut Scratch) {
        for (row, entries) in scratch.keep.iter_mut().zip(map.entries.chunks(WIDTH)) {
            row.0.as_flattened_mut().iter_mut().zip(entries).for_each(|(keep, entry)| *keep = entry.1);
        }
        for (rows, across) in self.rows.chunks_exact_mut(self.height).zip(&scratch.keep) {
            for (row, &(_, down)) in rows.iter_mut().zip(&map.entries) {
                for v in 0..VECTORS {
                    let factor = f64x8::load_array_ref(simd, &across.0[v]) * down;
                    (f64x8::load_array_ref(simd, &row.0[v]) * factor).store_array(&mut row.0[v]);
                }
            }
        }
    }

    /// B ← A B Aᵀ.
    #[inline(always)]
    pub fn transform<S: Simd>(
        &mut self,
        simd: S,
        map: &Map,
        scratch: &mut Scratch,
        progress: &mut Progress,
    ) -> Result<(), Cancelled> {
        if !map.mixes {
            self.scale(simd, map, scratch);
            return progress.work(self.nodes * self.nodes);
        }
        let (height, work) = (self.height, WIDTH * (map.size() + 2 * self.height));
        for (panel, rows) in self.rows.chunks_exact(height).enumerate() {
            map.mix(simd, rows, &mut scratch.panel);
            scratch.transposed.store_transposed(simd, &scratch.panel, panel * WIDTH);
            progress.work(work)?;
        }
        for (input, output) in scratch.transposed.rows.chunks_exact(height).zip(self.rows.chunks_exact_mut(height)) {
            if height > CACHED_NODES {
                scratch.panel.copy_from_slice(input);
            }
            map.mix(simd, if height > CACHED_NODES { &scratch.panel } else { input }, output);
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
