//! How many nodes a segment works on at once, and so how large its registers are.

use std::ops::Range;

use difflab_formula::Shape;

use crate::formulas::tape::{Extent, Kernel, Place, Segment, Tape};
use crate::rows::Rows;
use crate::simd::Pack;
use crate::stages::links::Links;

/// What a tile may hold of values that are used more than once: half of a core's nearest cache.
const TILE_BYTES: usize = 20 << 10;

/// Successive nodes, and their slots.
#[derive(Clone)]
pub(super) struct Tile {
    pub nodes: Range<usize>,
    pub slots: Range<usize>,
}

impl Tile {
    /// Where the values of this shape are.
    #[inline(always)]
    pub fn rows(&self, shape: Shape) -> Range<usize> {
        if shape.on_links { self.slots.clone() } else { self.nodes.clone() }
    }
}

/// The tiles of each segment.
pub(super) fn of_tape<L>(tape: &Tape, links: &Links, taps: usize) -> Vec<Vec<Tile>> {
    tape.segments.iter().map(|segment| of_segment(segment, links, taps, TILE_BYTES / size_of::<L>())).collect()
}

fn of_segment(segment: &Segment, links: &Links, taps: usize, room: usize) -> Vec<Tile> {
    let mut used: Vec<Place> = Vec::new();
    for step in segment.steps.iter().filter(|step| step.kernel != Kernel::Mix) {
        let mut own: Vec<Place> = step.from.iter().map(|source| source.place).chain([step.to]).collect();
        own.sort_by_key(|place| place.register);
        own.dedup();
        used.extend(own.into_iter().filter(|place| place.extent != Extent::Uniform));
    }
    used.sort_by_key(|place| place.register);
    let reused = used.chunk_by(|a, b| a == b).filter(|uses| uses.len() > 1).map(|uses| uses[0].shape);
    let [for_node, for_slot] = reused.fold([0, 0], |mut sizes, shape| {
        sizes[usize::from(shape.on_links)] += if shape.is_vector { taps } else { 1 };
        sizes
    });

    let size = |nodes: Range<usize>| {
        nodes.len() * for_node + (links.slots(nodes.end - 1).end - links.slots(nodes.start).start) * for_slot
    };
    let share = size(0..links.nodes()).div_ceil(size(0..links.nodes()).div_ceil(room).max(1));
    let (mut tiles, mut first) = (Vec::new(), 0);
    for end in 1..=links.nodes() {
        if end == links.nodes() || (share > 0 && size(first..end) >= share) {
            tiles.push(Tile { nodes: first..end, slots: links.slots(first).start..links.slots(end - 1).end });
            first = end;
        }
    }
    tiles
}

/// Memory for each register. One of numbers is a single row, with room for a last vector to overhang.
pub(super) fn registers<'a, L: Pack>(
    zero: L,
    places: &[Place],
    tapes: impl Iterator<Item = (&'a Tape, &'a Vec<Vec<Tile>>)>,
    links: &Links,
    taps: usize,
) -> Vec<Rows<L>> {
    let mut widest = vec![0; places.len()];
    for (segment, tiles) in tapes.flat_map(|(tape, tiles)| tape.segments.iter().zip(tiles)) {
        for to in segment.steps.iter().map(|step| step.to) {
            widest[to.register] =
                tiles.iter().map(|tile| tile.rows(to.shape).len()).fold(widest[to.register], usize::max);
        }
    }
    let register = |place: &Place| {
        let rows = match place.extent {
            Extent::Uniform => 1,
            Extent::Tile => widest[place.register],
            Extent::Network if place.shape.on_links => links.members.len(),
            Extent::Network => links.nodes(),
            Extent::Lent | Extent::Signal => 0,
        };
        if place.shape.is_vector { Rows::zeros(zero, rows, taps) } else { Rows::zeros(zero, 1, rows + L::SPAN - 1) }
    };
    places.iter().map(register).collect()
}
