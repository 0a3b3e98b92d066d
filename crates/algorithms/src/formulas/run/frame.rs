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
    /// From one row of the destination to the next.
    pub stride: usize,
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

/// The part of a register that holds a tile, in whole vectors.
#[inline(always)]
fn span<L: Pack>(place: Place, stride: usize, tile: &Tile) -> Range<usize> {
    let (rows, stride) = (tile.rows(place.shape), if place.shape.is_vector { stride } else { 1 });
    let (start, length) = match place.extent {
        Extent::Uniform => (0, 1),
        Extent::Tile => (0, rows.len() * stride),
        _ => (rows.start * stride, rows.len() * stride),
    };
    start..start + length.next_multiple_of(L::SPAN)
}

impl<'a, L: Pack> Frame<'a, L> {
    /// The frame, and the tile's part of the destination.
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
        let (stride, span) =
            (if step.to.shape.is_vector { out.stride } else { 1 }, span::<L>(step.to, out.stride, tile));
        (Self { zero, step, tile, around, before, after, stride }, &mut out.all_mut()[span])
    }

    #[inline(always)]
    fn register(&self, place: Place) -> &'a Rows<L> {
        match place.register.checked_sub(self.before.len() + 1) {
            Some(index) => &self.after[index],
            None => &self.before[place.register],
        }
    }

    /// A source that lies as the destination does, or one vector of a uniform number.
    #[inline(always)]
    pub fn straight(&self, source: usize) -> &'a [L] {
        let place = self.step.from[source].place;
        &self.register(place).all()[span::<L>(place, self.stride, self.tile)]
    }

    /// A source for rows that are those of the destination.
    #[inline(always)]
    pub fn view(&self, source: usize) -> View<'a, L> {
        self.view_from(source, self.step.to.shape.on_links)
    }

    /// A source for rows that are links, or else nodes.
    #[inline(always)]
    pub fn view_from(&self, source: usize, links: bool) -> View<'a, L> {
        let (place, is_theirs) = (self.step.from[source].place, self.step.from[source].is_theirs);
        let (register, signal, network) = (self.register(place), self.around.regressors, self.around.exchange.links);
        let (values, stride) = match place.extent {
            Extent::Signal => (signal.lines, signal.stride),
            Extent::Uniform => (register.all(), 0),
            _ => (register.all(), if place.shape.is_vector { register.stride } else { 1 }),
        };
        let first = if place.extent == Extent::Tile { self.tile.rows(place.shape).start } else { 0 };
        let nodes = if is_theirs { &network.members } else { &network.listeners };
        View { values, stride, first, nodes: (links && !place.shape.on_links && stride > 0).then_some(nodes) }
    }

    /// The destination's rows in this tile.
    #[inline(always)]
    pub fn rows(&self) -> Range<usize> {
        self.tile.rows(self.step.to.shape)
    }

    /// M.
    #[inline(always)]
    pub fn taps(&self) -> usize {
        self.around.taps
    }

    /// The runs in which each row of the destination may change.
    #[inline(always)]
    pub fn mask(&self) -> Mask<'a> {
        let (activity, links) = (self.around.activity, self.around.exchange.links);
        let sampled = if self.step.is_masked { &activity.sampled[..] } else { &[] };
        Mask { sampled, nodes: self.step.to.shape.on_links.then_some(&links.listeners), live: activity.live }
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
