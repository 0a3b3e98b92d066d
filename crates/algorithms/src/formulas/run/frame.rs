//! What one step sees of the registers, on one tile.

use std::ops::Range;

use super::Surroundings;
use super::tiles::Tile;
use crate::formulas::tape::{Extent, Place, Step};
use crate::rows::Rows;
use crate::simd::{Bits, Pack};

pub(super) struct Frame<'a, L: Pack> {
    pub zero: L,
    pub step: &'a Step,
    pub tile: &'a Tile,
    pub around: &'a Surroundings<'a, L>,
    /// The registers on either side of the destination.
    before: &'a [Rows<L>],
    after: &'a [Rows<L>],
}

/// A source, row by row.
#[derive(Clone, Copy)]
pub(super) struct View<'a, L> {
    values: &'a [L],
    /// 0 if all rows are the same.
    stride: usize,
    /// The row that `values` starts with.
    first: usize,
    /// If rows are links and the source is at nodes, which node each link reads.
    nodes: Option<&'a [u32]>,
}

impl<'a, L: Copy> View<'a, L> {
    #[inline(always)]
    fn start(&self, row: usize) -> usize {
        (self.nodes.map_or(row, |nodes| nodes[row] as usize) - self.first) * self.stride
    }

    #[inline(always)]
    pub fn number(&self, row: usize) -> L {
        self.values[self.start(row)]
    }

    #[inline(always)]
    pub fn taps(&self, row: usize, count: usize) -> &'a [L] {
        let start = self.start(row);
        &self.values[start..start + count]
    }

    /// The numbers of these rows, if they lie one after another.
    #[inline(always)]
    pub fn in_a_run(&self, rows: Range<usize>) -> Option<&'a [L]> {
        (self.nodes.is_none() && self.stride == 1).then(|| &self.values[rows.start - self.first..rows.end - self.first])
    }
}

/// Runs a kernel's `$work` compiled for the CPU's wide registers, and once for rows that are links and once for those
/// that are nodes, which need no look-up.
macro_rules! by_rows {
    ($frame:ident, |$on_links:ident| $work:expr) => {
        $frame.zero.vectorize(
            #[inline(always)]
            || {
                if $frame.step.to.shape.on_links {
                    let $on_links = true;
                    $work
                } else {
                    let $on_links = false;
                    $work
                }
            },
        )
    };
}
pub(super) use by_rows;

impl<'a, L: Pack> Frame<'a, L> {
    /// The frame, and the tile's part of the destination in whole vectors.
    #[inline(always)]
    pub fn new(
        zero: L,
        registers: &'a mut [Rows<L>],
        step: &'a Step,
        tile: &'a Tile,
        around: &'a Surroundings<L>,
    ) -> (Self, &'a mut [L]) {
        let (before, rest) = registers.split_at_mut(step.to.register);
        let (out, after) = rest.split_first_mut().expect("it is a register");
        let length = if step.to.extent == Extent::Uniform { L::SPAN } else { tile.length(step.to.shape) };
        (Self { zero, step, tile, around, before, after }, out.part_mut(tile.start(step.to), length))
    }

    #[inline(always)]
    fn register(&self, place: Place) -> &'a Rows<L> {
        self.before.get(place.register).unwrap_or_else(|| &self.after[place.register - self.before.len() - 1])
    }

    /// A source that lies as the destination does or is one uniform number, from where the tile starts.
    #[inline(always)]
    pub fn straight(&self, source: usize) -> &'a [L] {
        let place = self.step.from[source].place;
        self.register(place).rest(self.tile.start(place))
    }

    /// A source for rows that are links, or else nodes.
    #[inline(always)]
    pub fn view(&self, source: usize, on_links: bool) -> View<'a, L> {
        let (place, is_theirs) = (self.step.from[source].place, self.step.from[source].is_theirs);
        let (register, signal, links) = (self.register(place), self.around.regressors, self.around.exchange.links);
        let (values, stride) = match place.extent {
            Extent::Signal => (signal.lines, signal.stride),
            Extent::Uniform => (register.all(), 0),
            _ => (register.all(), if place.shape.is_vector { register.stride } else { 1 }),
        };
        let first = if place.extent == Extent::Tile { self.tile.rows(place.shape.on_links).start } else { 0 };
        let nodes = if is_theirs { &links.members } else { &links.listeners };
        View { values, stride, first, nodes: (on_links && !place.shape.on_links && stride > 0).then_some(nodes) }
    }

    /// The destination's rows in this tile.
    #[inline(always)]
    pub fn rows(&self) -> Range<usize> {
        self.tile.rows(self.step.to.shape.on_links)
    }

    /// From one of those to the next.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        if self.step.to.shape.is_vector { Rows::<L>::stride_for(self.taps()) } else { 1 }
    }

    /// M.
    #[inline(always)]
    pub fn taps(&self) -> usize {
        self.around.taps
    }

    /// The runs in which each row of the destination may change.
    #[inline(always)]
    pub fn mask(&self, on_links: bool) -> Mask<'a> {
        let (activity, links) = (self.around.activity, self.around.exchange.links);
        let sampled = if self.step.is_masked { &activity.sampled[..] } else { &[] };
        Mask { sampled, nodes: on_links.then_some(&links.listeners), live: activity.live }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Mask<'a> {
    /// Empty if every row may change.
    sampled: &'a [Bits],
    nodes: Option<&'a [u32]>,
    pub live: Bits,
}

impl Mask<'_> {
    #[inline(always)]
    pub fn of(&self, row: usize) -> Bits {
        self.sampled.get(self.nodes.map_or(row, |nodes| nodes[row] as usize)).copied().unwrap_or(self.live)
    }
}
