//! A vector of taps for each node, laid out for whole-vector loads.

use std::ops::{Index, IndexMut};

use crate::simd::Pack;

/// The same index or stride, known to fit in 32 bits. A product of two such needs no check for overflow.
#[inline(always)]
pub(crate) fn narrow(value: usize) -> usize {
    value as u32 as usize
}

/// Each row starts on a cache line, and is padded with zeros to whole vectors.
#[derive(Clone)]
pub(crate) struct Rows<L> {
    values: Vec<L>,
    start: usize,
    pub taps: usize,
    pub stride: usize,
}

impl<L: Pack> Rows<L> {
    #[inline(always)]
    pub fn stride_for(taps: usize) -> usize {
        // Rows a large power of two apart would compete for the same cache sets.
        let vectors = taps.div_ceil(L::SPAN);
        (vectors + usize::from(vectors.is_multiple_of(16))) * L::SPAN
    }

    pub fn zeros(zero: L, rows: usize, taps: usize) -> Self {
        let stride = Self::stride_for(taps);
        let mut values = vec![zero; rows * stride + L::SPAN - 1];
        let start = values.as_ptr().align_offset(64).min(L::SPAN - 1);
        values.truncate(start + rows * stride);
        Self { values, start, taps, stride }
    }

    /// All rows with their padding.
    #[inline(always)]
    pub fn all(&self) -> &[L] {
        &self.values[self.start..]
    }

    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [L] {
        &mut self.values[self.start..]
    }

    /// [`Rows::all`] from a place on.
    #[inline(always)]
    pub fn rest(&self, from: usize) -> &[L] {
        &self.values[if L::SPAN > 1 { self.start + from } else { from }..]
    }

    #[inline(always)]
    pub fn part_mut(&mut self, from: usize, length: usize) -> &mut [L] {
        &mut self.values[if L::SPAN > 1 { self.start + from } else { from }..][..length]
    }

    /// One row with its padding.
    #[inline(always)]
    pub fn padded(&self, row: usize) -> &[L] {
        &self.values[self.start + row * self.stride..][..self.taps.next_multiple_of(L::SPAN)]
    }
}

impl<L> Index<usize> for Rows<L> {
    type Output = [L];

    #[inline(always)]
    fn index(&self, row: usize) -> &[L] {
        &self.values[self.start + row * self.stride..][..self.taps]
    }
}

impl<L> IndexMut<usize> for Rows<L> {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut [L] {
        &mut self.values[self.start + row * self.stride..][..self.taps]
    }
}
